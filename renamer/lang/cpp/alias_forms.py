"""The alias of each kind of declaration but functions."""

import re
from collections.abc import Iterator, Sequence

from renamer.lang.cpp.alias_functions import warning
from renamer.lang.cpp.alias_subject import Alias, Names, NoAliasError, Subject, public
from renamer.lang.cpp.buffer import index_of, token_at
from renamer.lang.cpp.macros import Macro
from renamer.lang.cpp.scopes import Form
from renamer.lang.cpp.words import BUILTIN_TYPES, looks_like_macro

_NO_ADDRESS_ON_HOST = frozenset({"thread_local", "__thread", "__device__", "__constant__", "__shared__"})


def enumerator_aliases(subjects: Sequence[Subject], names: Names) -> Iterator[Alias]:
    """Directly after the enumerator, with its value, so that the next one counts on from the same number."""
    for subject in subjects:
        tokens = subject.site.statement.tokens
        index = next(n for n, token in enumerate(tokens) if token.start == subject.place.start)
        comma = index_of(tokens, (",",), index)
        text = f"{names.old} {names.deprecated(subject.is_c)} = {names.new}"
        last = token_at(tokens, comma - 1)
        if comma < len(tokens) and subject.is_unconditional(last.end, tokens[comma].start):
            yield Alias(subject.place.path, tokens[comma].end, subject.place.start, f"{text},")
        else:
            ends = [
                token.end
                for token in tokens[index:comma]
                if subject.is_unconditional(subject.place.start, token.start)
            ]
            yield Alias(subject.place.path, ends[-1], subject.place.start, text, lead=",")


def type_aliases(subjects: Sequence[Subject], names: Names) -> Iterator[Alias]:
    own = [
        s
        for s in subjects
        if not (s.declaration.qualifier or s.declaration.is_specialisation or s.declaration.is_reference)
    ]
    own = public(own)
    defined = [subject for subject in own if subject.declaration.form is not Form.FORWARD]
    with_defaults = [subject for subject in own if "=" in subject.template()[0]]
    has_tag = any(subject.declaration.form is not Form.TYPEDEF for subject in own)
    statements = {(s.place.path, s.tokens[0].start): s for s in with_defaults or defined or own[:1]}
    for subject in statements.values():
        head, arguments = subject.template()
        if subject.is_c and has_tag:  # only a macro can follow `struct`
            yield subject.below(f"#define {names.old} {warning(names)} {names.new}")
        elif subject.is_c:
            yield subject.below(f"typedef {names.new} {names.old} {names.deprecated(gnu=True)};")
        elif index_of(subject.tokens, ("concept",)) < len(subject.tokens):
            yield subject.below(f"{head}concept {names.old} {names.deprecated()} = {names.new}{arguments};")
        else:
            yield subject.below(f"{head}using {names.old} {names.deprecated()} = {names.new}{arguments};")


def variable_aliases(subjects: Sequence[Subject], names: Names) -> Iterator[Alias]:
    own = public([s for s in subjects if not (s.declaration.qualifier or s.declaration.is_specialisation)])
    defined = [subject for subject in own if "extern" not in subject.declaration.words]
    for subject in defined if len(defined) == len(own) else own[:1]:
        declaration = subject.declaration
        if subject.is_member and "static" not in declaration.words:
            if subject.is_private:
                continue
            raise NoAliasError("a second name for a field would change the layout of its class")
        if subject.is_c:
            yield subject.below(f"#define {names.old} {warning(names)} {names.new}")
            continue
        if unfit := declaration.words & _NO_ADDRESS_ON_HOST:
            raise NoAliasError(f"nothing can stand for a `{min(unfit)}` variable")
        head, arguments = subject.template()
        kind = _type_of_alias(subject)
        yield subject.below(f"{head}{names.deprecated()} static {kind} {names.old} = {names.new}{arguments};")


def _type_of_alias(subject: Subject) -> str:
    """A copy of a constant, which device code can read too; else a reference."""
    declaration = subject.declaration
    texts = [token.text for token in subject.tokens[: index_of(subject.tokens, ("=", "{"))]]
    is_array = "[" in texts[index_of(subject.tokens, (declaration.name,)) :]
    if "constexpr" in declaration.words:
        return "constexpr auto&" if is_array or "&" in texts else "constexpr auto"
    if "&" in texts:
        return "inline auto&" if subject.is_member else "auto&"
    type_name = declaration.type.name[-1].text if declaration.type.name else ""
    is_integer = type_name in BUILTIN_TYPES - {"float", "double", "auto"} or type_name.endswith("_t")
    is_constant = "const" in declaration.words and is_integer and not declaration.type.pointers
    return "const auto" if is_constant and declaration.value else "constexpr auto&"


def namespace_aliases(subjects: Sequence[Subject], names: Names) -> Iterator[Alias]:
    """One in each header, since callers may include any."""
    seen = set()
    for subject in public(subjects):
        if subject.place.path in seen:
            continue
        seen.add(subject.place.path)
        start = subject.tokens[index_of(subject.tokens, ("namespace",)) + 1].start
        outer = (
            subject.copy(start, subject.place.start).rstrip(": ")
            if "::" in subject.buffer.code[start : subject.place.start]
            else ""
        )
        text = f"namespace {names.deprecated()} {names.old} {{ using namespace {names.new}; }}"
        yield subject.below(f"namespace {outer} {{ {text} }}" if outer else text)


def macro_aliases(macros: Sequence[Macro], names: Names) -> Iterator[Alias]:
    """`#if` cannot read a `_Pragma`, so a macro that may stand there is kept without a warning."""
    warns = not any(map(_may_be_a_condition, macros))
    text = " ".join(("#define", names.old, *[warning(names)] * warns, names.new))
    for macro in macros:
        line_end = macro.end - macro.source.data.endswith(b"\r", 0, macro.end)
        yield Alias(macro.path, line_end, macro.start, text)


def _may_be_a_condition(macro: Macro) -> bool:
    is_arithmetic = not re.search(r'[";{]|\d\.|\.\d', macro.source.text.code[macro.body_start : macro.end])
    return is_arithmetic and all(
        word in ("defined", "true", "false") or looks_like_macro(word) for word in macro.words
    )
