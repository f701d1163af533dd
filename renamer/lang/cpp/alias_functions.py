"""Aliases of functions and methods: each overload gets a deprecated twin that calls it."""

import re
from collections.abc import Callable, Iterator, Sequence

from renamer.lang.cpp.alias_subject import Alias, Names, NoAliasError, Subject, public
from renamer.lang.cpp.buffer import Token, Tokens, index_of, split, token_at
from renamer.lang.cpp.linkage import Linkage
from renamer.lang.cpp.scopes import Declaration, Level, Scope
from renamer.lang.cpp.words import BUILTIN_TYPES, looks_like_macro

_OVERRIDING = frozenset({"override", "final"})
_NEVER_MOVED = BUILTIN_TYPES - {"auto"} | {"*", "&", "[", "("}


def function_aliases(
    subjects: Sequence[Subject], names: Names, linkage: Linkage, is_incomplete: Callable[[Subject, str], bool]
) -> Iterator[Alias]:
    """`subjects` are the declarations of one function's overloads."""
    subjects = [subject for subject in subjects if _declares_overload(subject)]
    in_scope = [subject for subject in subjects if not subject.declaration.qualifier]
    if any("__global__" in subject.declaration.words or _is_variadic(subject) for subject in subjects):
        yield _by_address(in_scope or subjects, names)
    elif _can_mirror(subjects):
        # The compiled library keeps the old name too, and the twin is defined where types are complete.
        for subject in subjects:
            yield subject.below(
                _twin(subject, names, linkage, with_body=subject.declaration.body is not None)
            )
    else:
        for subject in _one_for_each_overload(in_scope):
            for word in _types_by_value(subject):
                if is_incomplete(subject, word):
                    raise NoAliasError(f"it would need the definition of `{word}`")
            yield subject.below(_twin(subject, names, linkage, with_body=True))


def _declares_overload(subject: Subject) -> bool:
    declaration = subject.declaration
    texts = [token.text for token in subject.tokens]
    is_instance = "template" in texts[:2] and not (subject.template_head and declaration.template_parameters)
    is_friend = "friend" in declaration.words and declaration.body is None
    is_dropped = is_instance and not declaration.qualifier
    return not (declaration.is_specialisation or is_dropped or is_friend or "delete" in texts)


def _can_mirror(subjects: Sequence[Subject]) -> bool:
    """Whether each declaration can simply be repeated: all are defined, and none is virtual or a template."""
    return any(subject.declaration.body for subject in subjects) and not any(
        subject.declaration.words & {"virtual", *_OVERRIDING}
        or subject.tokens[0].text == "template"
        or _is_in_template(subject.declaration.scope)
        for subject in subjects
    )


def _is_in_template(scope: Scope | None) -> bool:
    while scope and scope.level is not Level.TEMPLATE:
        scope = scope.parent
    return scope is not None


def _one_for_each_overload(subjects: Sequence[Subject]) -> Iterator[Subject]:
    """A prototype stands for its definition. An override inherits the alias."""
    subjects = [subject for subject in public(subjects) if not subject.declaration.words & _OVERRIDING]
    seen: dict[tuple[str, ...], bool] = {}
    for subject in sorted(subjects, key=lambda each: each.declaration.body is not None):
        signature = _signature(subject)
        is_defined = subject.declaration.body is not None
        if subject.is_member or seen.get(signature, True):
            yield subject
        seen.setdefault(signature, is_defined)


def _signature(subject: Subject) -> tuple[str, ...]:
    """The parameters' types, with template parameters by position."""
    declaration = subject.declaration
    assert declaration.inner
    places = {parameter.name: f"${n}" for n, parameter in enumerate(declaration.template_parameters)}
    places |= {parameter.name: "" for parameter in declaration.inner.fixed}
    written = (item[: index_of(item, ("=",))] for item in _parameters(subject))
    texts = (subject.buffer.code[item[0].start : item[-1].end] for item in written)
    return tuple("".join(places.get(word, word) for word in re.findall(r"\w+|\S", text)) for text in texts)


def _types_by_value(subject: Subject) -> Iterator[str]:
    result = subject.tokens[: _name_index(subject)]
    for tokens in (result, *_parameters(subject)):
        if tokens and index_of(tokens, ("*", "&", "&&")) == len(tokens):
            text = subject.buffer.code[tokens[0].start : tokens[-1].end]
            if "shared_ptr" not in text and "weak_ptr" not in text:
                yield from re.findall(r"\w++(?!\s*[*&])", text)


def _by_address(subjects: Sequence[Subject], names: Names) -> Alias:
    """A kernel or a function with `...` cannot pass its arguments on, so its alias is a pointer to it."""
    subject, *others = public(subjects)
    what = "a variadic function" if _is_variadic(subject) else "a kernel"
    if subject.is_c:
        return subject.below(f"#define {names.old} {warning(names)} {names.new}")
    if subject.template_head or any(len(_parameters(other)) != len(_parameters(subject)) for other in others):
        raise NoAliasError(f"{what} cannot pass on its arguments, and this one has no single address")
    if subject.is_member and "static" not in subject.declaration.words:
        raise NoAliasError("a variadic method cannot pass on its arguments")
    return subject.below(f"{names.deprecated()} static constexpr auto {names.old} = &{names.new};")


def warning(names: Names) -> str:
    """What makes a macro's use a warning."""
    return f'_Pragma("GCC warning \\"{names.old} is deprecated: use {names.new}\\"")'


def _name_index(subject: Subject) -> int:
    for index, token in enumerate(subject.tokens):
        if token.start == subject.place.start and token_at(subject.tokens, index + 1).text == "(":
            return index
    raise NoAliasError("its declaration is of a form that cannot be repeated")


def _parameters(subject: Subject) -> list[Tokens]:
    items = split(subject.buffer.inside(subject.tokens[_name_index(subject) + 1]))
    return [item for item in items if item and [token.text for token in item] != ["void"]]


def _is_variadic(subject: Subject) -> bool:
    return any(item[0].text == "..." for item in _parameters(subject))


def _twin(subject: Subject, names: Names, linkage: Linkage, with_body: bool) -> str:
    tokens, declaration = subject.tokens, subject.declaration
    at = _name_index(subject)
    end = index_of(tokens, ("{", ";", "=", "try", ","), at)
    first = 2 if subject.template_head else 0
    if token_at(tokens, end).text == "," or index_of(tokens[:at], (",", "requires")) < at:
        raise NoAliasError("its declaration is of a form that cannot be repeated")
    changes = {(tokens[at].start, tokens[at].end): names.old}
    for index, token in enumerate(tokens[first:end], first):
        if token.text in ("virtual", *_OVERRIDING) or (with_body and _is_plain_extern(tokens, index)):
            changes[token.start, tokens[index + 1].start] = ""
    body = _body(subject, names, changes) if with_body else ";"
    linkage_end = linkage.specifier_end(tokens[:at])
    start = max(linkage_end, tokens[first].start)
    by_macro = linkage_end >= 0 and subject.buffer.code[linkage_end - 1] != '"'
    added = [] if declaration.qualifier else [names.deprecated(gnu=subject.is_c or by_macro)]
    added += _specifiers(subject, with_body)
    while _is_attribute(subject, token_at(tokens, first)) and added[1:]:  # they come before any specifier
        first += 1
        start = max(start, tokens[first].start)
    head = subject.template(name_all=False)[0] or subject.copy(tokens[0].start, start)
    rest = subject.copy(start, tokens[end - 1].end, changes)
    seal = " final" if is_sealed(declaration) else ""
    return " ".join(filter(None, (head.rstrip(), *added, rest))) + seal + body


def _is_attribute(subject: Subject, token: Token) -> bool:
    return subject.buffer.code.startswith("[[", token.start)


def _is_plain_extern(tokens: Tokens, index: int) -> bool:
    return tokens[index].text == "extern" and not tokens[index + 1].text.startswith('"')


def is_sealed(declaration: Declaration) -> bool:
    """A `final` alias makes an override under the old name an error; else it would never be called."""
    owner = declaration.scope.real.owner
    return "virtual" in declaration.words and owner is not None and not owner.bases


def _specifiers(subject: Subject, with_body: bool) -> list[str]:
    declaration = subject.declaration
    if is_sealed(declaration):
        return ["virtual"]
    is_inline = any("inline" in word.lower() or word == "constexpr" for word in declaration.words)
    if not with_body or is_inline or subject.is_member or subject.template_head or declaration.qualifier:
        return []
    if declaration.body is None:
        return ["static inline" if subject.is_c and "static" not in declaration.words else "inline"]
    is_local = "static" in declaration.words or declaration.scope.is_private
    has_macro = any(map(looks_like_macro, declaration.words))  # which may say `inline`
    return ["inline"] if is_local and not has_macro else []  # or compilers warn that it is unused


def _body(subject: Subject, names: Names, changes: dict[tuple[int, int], str]) -> str:
    """The call. Parameters without a name get one, in `changes`."""
    declaration = subject.declaration
    explicit = "" if "friend" in declaration.words else subject.template(name_all=False)[1]
    receiver = _receiver(subject)
    callee = receiver + "template " * bool(receiver and explicit) + names.new + explicit
    call = f"{callee}({', '.join(_arguments(subject, changes))})"
    is_void = [part.text for part in declaration.type.name] == ["void"] and not declaration.type.pointers
    return f" {{ {call}; }}" if is_void else f" {{ return {call}; }}"


def _arguments(subject: Subject, changes: dict[tuple[int, int], str]) -> Iterator[str]:
    assert subject.declaration.inner
    parameters = zip(_parameters(subject), subject.declaration.inner.fixed, strict=False)
    for number, (item, parameter) in enumerate(parameters):
        written = item[: index_of(item, ("=",))]
        if parameter.name:
            name = subject.copy(parameter.start, parameter.start + len(parameter.name))
        else:
            name, offset = f"argument{number}", _where_name_goes(subject, written)
            changes[offset, offset] = f" {name}"
        texts = {token.text for token in written}
        is_plain = subject.is_c or ("&&" not in texts and not texts.isdisjoint(_NEVER_MOVED))
        yield (name if is_plain else f"static_cast<decltype({name})&&>({name})") + "..." * ("..." in texts)


def _receiver(subject: Subject) -> str:
    """A method qualified with `&&` can only be called on an rvalue."""
    declaration, tokens, at = subject.declaration, subject.tokens, _name_index(subject)
    qualifiers = {token.text for token in tokens[at + 2 : index_of(tokens, ("->", "{", ";"), at)]}
    owner = declaration.qualifier[-1] if declaration.qualifier else declaration.scope.real.owner
    if "&&" not in qualifiers or not owner:
        return ""
    class_name = subject.copy(owner.start, subject.buffer.after(owner.start)[1])
    return f"static_cast<{'const ' * ('const' in qualifiers)}{class_name}&&>(*this)."


def _where_name_goes(subject: Subject, parameter: Tokens) -> int:
    """In `int`, `int[2]` or `void (*)(int)`."""
    group = token_at(parameter, index_of(parameter, ("(",)))
    if group.text and token_at(inner := subject.buffer.inside(group), len(inner) - 1).text in ("*", "&"):
        return group.end - 1
    if group.text:
        raise NoAliasError("one of its parameters has no name, and cannot be given one")
    return parameter[index_of(parameter, ("[",)) - 1].end
