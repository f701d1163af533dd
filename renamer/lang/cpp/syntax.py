"""The pieces of a declaration, read from tokens: names, types, declarators and class heads.

Macros stand anywhere in real declarations, so these readers take what they recognise and step over the rest.
"""

import re
from typing import NamedTuple

from renamer.lang.cpp.buffer import ANGLES, NOTHING, Buffer, Token, Tokens, index_of, split, token_at
from renamer.lang.cpp.words import (
    ACCESS_WORDS,
    ATTRIBUTES,
    BUILTIN_TYPES,
    CLASS_KEYS,
    KEYWORDS,
    SPECIFIERS,
    TYPE_OF,
    looks_like_macro,
)


class Part(NamedTuple):
    """One step of a qualified name. A leading `::` is a part without text."""

    text: str
    start: int
    arguments: Token = NOTHING  # a template's, or those of `decltype` or a macro


Name = tuple[Part, ...]


class ClassHead(NamedTuple):
    key: str
    name: Name
    is_scoped: bool  # `enum class`
    bases: tuple[Name, ...]
    body: Token
    stands_alone: bool  # a forward declaration


class Specifiers(NamedTuple):
    """All that comes before the first declarator."""

    type: Name
    words: frozenset[str]
    head: ClassHead | None
    macros: list[Token]
    end: int  # the index of the first declarator


class Declarator(NamedTuple):
    name: Name
    pointers: int  # arrays count too
    parameters: Token
    is_indirect: bool  # `(*name)(int)`, which declares no function
    bindings: Token  # the brackets of a structured binding
    end: int  # the index past its parameters and bounds


LINKAGE = '"C"'  # among the specifiers
_POINTERS = frozenset({"*", "^"})
_DECLARATOR_MARKS = _POINTERS | {"&", "&&", "..."}
_FUNCTION_SUFFIXES = frozenset(
    {"const", "volatile", "noexcept", "throw", "override", "final", "try", "requires"}
)
_EXPORT_MACRO = re.compile(r"API|EXPORT|DLL|PUBLIC|VISIB")


def read_name(tokens: Tokens, index: int) -> tuple[Name, int]:
    """The qualified name that starts here, if any, and the index past it."""
    token = token_at(tokens, index)
    if not token.is_word and token.text not in ("::", "~"):
        return (), index
    parts = []
    at = end = index
    if token.text == "::":
        parts.append(Part("", tokens[at].start))
        at += 1
    while True:
        token = token_at(tokens, at)
        if token.text == "template" and parts:
            at += 1
            continue
        text, following = token.text, token_at(tokens, at + 1)
        if text == "~" and following.is_word:
            text, at = "~" + following.text, at + 1
        elif text == "operator":
            at = max(at, index_of(tokens, ("(", ";"), at) - 1)
        elif not token.is_word or (text in KEYWORDS and text not in TYPE_OF):
            break
        following = token_at(tokens, at + 1)
        is_called = text in TYPE_OF or _is_qualifying_macro(tokens, at)
        has_arguments = following.text == ("(" if is_called else ANGLES)
        parts.append(Part(text, token.start, following if has_arguments else NOTHING))
        end = at + 1 + has_arguments
        if token_at(tokens, end).text != "::" or _is_macro_before(tokens, end):
            break
        at = end + 1
    return (tuple(parts), end) if end > index else ((), index)


def _is_qualifying_macro(tokens: Tokens, index: int) -> bool:
    """As in `MEMBER_OF(void)::run()`."""
    arguments, colons = token_at(tokens, index + 1), token_at(tokens, index + 2)
    is_joined = arguments.text == "(" and colons.text == "::" and colons.start == arguments.end
    return is_joined and token_at(tokens, index).is_word and tokens[index].text not in KEYWORDS


def _is_macro_before(tokens: Tokens, colons: int) -> bool:
    """As in `API ::std::string`."""
    word, following = tokens[colons - 1], token_at(tokens, colons + 1)
    is_detached = word.end < tokens[colons].start and following.start == tokens[colons].end
    return is_detached and looks_like_macro(word.text)


def name_ending_at(tokens: Tokens, index: int) -> tuple[Name, int]:
    """The qualified name whose last word is at `index`, and the index of its first token."""
    first = index
    while True:
        at = first - 1 - (token_at(tokens, first - 1).text in ("template", "~"))
        if token_at(tokens, at).text != "::":
            break
        owner = at - 1 - (token_at(tokens, at - 1).text in (ANGLES, "("))
        word = token_at(tokens, owner)
        is_called = token_at(tokens, at - 1).text == "("
        is_name = word.is_word and word.text not in KEYWORDS and not _is_macro_before(tokens, at)
        if (
            word.text not in TYPE_OF
            and not _is_qualifying_macro(tokens, owner)
            and (is_called or not is_name)
        ):
            first = at
            break
        first = owner
    name, _ = read_name([token for token in tokens[first : index + 2] if token.text != "~"], 0)
    return name, first


def is_macro_like(name: Name) -> bool:
    return len(name) == 1 and name[0].arguments.text != ANGLES and looks_like_macro(name[0].text)


def skip_attribute(buffer: Buffer, tokens: Tokens, index: int) -> int:
    token = token_at(tokens, index)
    if token.text == "[" and buffer.code.startswith("[[", token.start):
        return index + 1
    if token.text in ATTRIBUTES:
        return index + 1 + (token_at(tokens, index + 1).text == "(")
    return index


def read_specifiers(buffer: Buffer, tokens: Tokens, index: int, own_class: str = "") -> Specifiers:
    """Read up to the first declarator. Inside a class, `own_class` tells its constructors from macros."""
    names: list[tuple[Name, int]] = []
    words: set[str] = set()
    macros: list[Token] = []
    head = None
    while index < len(tokens):
        token = tokens[index]
        if token.text in SPECIFIERS:
            words.add(token.text)
            following = token_at(tokens, index + 1).text
            words.update((LINKAGE,) if following.startswith('"') else ())
            index += 1 + (following.startswith('"') or (token.text == "explicit" and following == "("))
        elif token.text in BUILTIN_TYPES:
            if not (names and names[-1][0][0].text in BUILTIN_TYPES):
                names.append(((Part(token.text, token.start),), -1))
            index += 1
        elif token.text in CLASS_KEYS:
            macros += [tokens[at] for _, at in names if at >= 0]
            head, index = _read_class_head(buffer, tokens, index)
            names = [(head.name or (Part(token.text, token.start),), -1)]
        elif (past := skip_attribute(buffer, tokens, index)) > index:
            index = past
        else:
            name, past = read_name(tokens, index)
            if not name or _is_class_of_pointer(tokens, past):
                break
            if name[0].text != own_class and _is_macro_call(name, tokens, past, bool(names)):
                name, past = (Part(token.text, token.start, tokens[past]),), past + 1
            names.append((name, index))
            index = past
    if len(names) > 2 and _ends_in_macro([name for name, _ in names]):
        index = names.pop()[1]
    if names and names[-1][1] >= 0 and not _starts_declarator(buffer, tokens, index):
        index = names.pop()[1]
    plain = [name for name, _ in names if not is_macro_like(name)]
    uncalled = [name for name, _ in names if name[0].arguments is NOTHING]
    macros += [tokens[at] for name, at in names if at >= 0 and is_macro_like(name)]
    chosen = plain or uncalled or [name for name, _ in names] or [()]
    return Specifiers(chosen[-1], frozenset(words), head, macros, index)


def _is_class_of_pointer(tokens: Tokens, past: int) -> bool:
    """Whether the name that ends here is the `C` of `C::*`."""
    return token_at(tokens, past).text == "::" and token_at(tokens, past + 1).text == "*"


def _is_macro_call(name: Name, tokens: Tokens, past: int, follows_type: bool) -> bool:
    """Whether `NAME(...)` decorates the declaration or stands for its type, rather than being declared."""
    if not is_macro_like(name) or name[0].text in TYPE_OF or token_at(tokens, past).text != "(":
        return False
    following = token_at(tokens, past + 1)
    if not follows_type:
        return following.is_word or following.text in ("*", "&", "~")
    is_suffix = following.text in _FUNCTION_SUFFIXES or looks_like_macro(following.text)
    return following.is_word and not is_suffix


def _ends_in_macro(names: list[Name]) -> bool:
    """As in `int count GUARDED_BY(lock)`."""
    *before, declared, last = names
    if not is_macro_like(last) or is_macro_like(declared) or declared[0].text in BUILTIN_TYPES:
        return False
    return not all(map(is_macro_like, before)) or (len(declared) == 1 and declared[0].text[0].islower())


def _starts_declarator(buffer: Buffer, tokens: Tokens, index: int) -> bool:
    token = token_at(tokens, index)
    if token.text == "(":
        return _is_nested_declarator(buffer, tokens, index)
    return token.text in _DECLARATOR_MARKS or _is_class_of_pointer(tokens, read_name(tokens, index)[1])


def _is_nested_declarator(buffer: Buffer, tokens: Tokens, index: int) -> bool:
    following = token_at(tokens, index + 1)
    if following.text not in ("(", "[") or buffer.code.startswith("[[", following.start):
        return False
    inner = buffer.inside(tokens[index])
    if len(inner) == 1:
        return inner[0].is_word and following.text == "(" and inner[0].text not in KEYWORDS
    at = read_name(inner, 0)[1]
    is_bare = at == 0 or token_at(inner, at).text == "::" or looks_like_macro(inner[0].text)
    return is_bare and index_of(inner, ("*", "&", "&&", "^")) < len(inner) == index_of(
        inner, (",", ".", "->")
    )


def _read_class_head(buffer: Buffer, tokens: Tokens, index: int) -> tuple[ClassHead, int]:
    key = tokens[index].text
    is_scoped = key == "enum" and token_at(tokens, index + 1).text in CLASS_KEYS
    at = first = index + 1 + is_scoped
    names: list[tuple[Name, int]] = []
    while True:
        if (past := skip_attribute(buffer, tokens, at)) == at:
            name, past = read_name(tokens, at)
            if not name:
                break
            if is_macro_like(name) and token_at(tokens, past).text == "(":
                past += 1
            elif not names or name[0].text.strip("_").rpartition("_")[2].lower() not in ("final", "sealed"):
                names.append((name, past))
        at = past
    plain = [name for name, _ in names if not is_macro_like(name)]
    name = (plain or [name for name, _ in names] or [()])[-1]
    stop = token_at(tokens, at).text
    end = index_of(tokens, ("{", ";"), at) if stop == ":" else at
    body = token_at(tokens, end)
    is_decorated = len(names) > 1 and (key == "class" or bool(_EXPORT_MACRO.search(names[0][0][0].text)))
    if body.text == "{" and (
        len(names) < 2 or is_decorated or stop == ":" or _has_members(buffer, body, plain)
    ):
        bases = split(tokens[at + 1 : end]) if key != "enum" else []
        return ClassHead(key, name, is_scoped, tuple(map(_read_base, bases)), body, False), end + 1
    if body.text in (";", "") and (len(names) == 1 or (is_decorated and len(plain) == 1)):
        return ClassHead(key, name, is_scoped, (), NOTHING, True), end
    name, past = names[0] if names else ((), first)
    return ClassHead(key, name, is_scoped, (), NOTHING, False), past


def _has_members(buffer: Buffer, body: Token, plain_names: list[Name]) -> bool:
    """Tells `struct API Point {...}` from the variable in `struct point origin{...}`."""
    return len(plain_names) < 2 or ";" in buffer.code[body.start : body.end]


def _read_base(tokens: Tokens) -> Name:
    return read_name([token for token in tokens if token.text not in ACCESS_WORDS | {"virtual"}], 0)[0]


def read_declarator(buffer: Buffer, tokens: Tokens, index: int) -> Declarator:
    pointers, index = _read_pointers(buffer, tokens, index)
    token = token_at(tokens, index)
    parameters = bindings = NOTHING
    is_indirect = False
    if token.text == "(" and _is_nested_declarator(buffer, tokens, index):
        inner = read_declarator(buffer, buffer.inside(token), 0)
        name, parameters, index = inner.name, inner.parameters, index + 1
        is_indirect = parameters is NOTHING and buffer.inside(token)[0].start != (name or (token,))[0].start
        pointers += inner.pointers if token_at(tokens, index).text == "[" else 0
    elif token.text == "[":
        name, bindings, index = (), token, index + 1
    else:
        name, index = read_name(tokens, index)
    while (token := token_at(tokens, index)).text in ("(", "["):
        if token.text == "[":
            pointers += skip_attribute(buffer, tokens, index) == index
        elif parameters is NOTHING:
            parameters = token
        index += 1
    return Declarator(name, pointers, parameters, is_indirect, bindings, index)


def _read_pointers(buffer: Buffer, tokens: Tokens, index: int) -> tuple[int, int]:
    """Count the stars before a declarator's name, and step over all else that precedes it."""
    pointers = 0
    while index < len(tokens):
        text = tokens[index].text
        if text in _DECLARATOR_MARKS or text in SPECIFIERS:
            pointers += text in _POINTERS
            index += 1
        elif (past := skip_attribute(buffer, tokens, index)) > index:
            index = past
        else:
            name, past = read_name(tokens, index)
            following = token_at(tokens, past)
            decorates = (
                is_macro_like(name) or text == "restrict"
            ) and following.text not in _FUNCTION_SUFFIXES
            if name and _is_class_of_pointer(tokens, past):
                index = past + 1
            elif decorates and (following.text == "*" or (following.is_word and not _is_trailer(following))):
                index = past
            else:
                break
    return pointers, index


def _is_trailer(token: Token) -> bool:
    return token.text in ATTRIBUTES or looks_like_macro(token.text)


class TypeSyntax(NamedTuple):
    name: Name = ()
    pointers: int = 0


def read_type(buffer: Buffer, tokens: Tokens) -> TypeSyntax:
    """A type that stands by itself, as in a cast. Of a function's type, this is the result."""
    specifiers = read_specifiers(buffer, tokens, 0)
    name, index = specifiers.type, specifiers.end
    if not name or is_macro_like(name):
        written, index = read_name(tokens, index)
        name = written or name
    elif token_at(tokens, index).is_word:
        index = read_name(tokens, index)[1]
    return TypeSyntax(name, sum(token.text in ("*", "[") for token in tokens[index:]))
