"""Kernels and C functions that are found by name at run time: `dlsym`, `cuModuleGetFunction`, CuPy."""

import re
from collections.abc import Iterable, Sequence

from renamer.lang.bindings.border import Border, as_use
from renamer.lang.bindings.look_up import LookUp
from renamer.lang.layout import name_of
from renamer.model import Kind, Occurrence, Role, Symbol
from renamer.rules.symbols import ends_with

_IN_HOST_LIBRARIES = ("dlsym", "GetProcAddress", "in_dll")
_NAME_EXPRESSION = re.compile(rb"&?((?:\w*::)*)(\w+)(?:<.*)?")


def link_by_name(border: Border, paths: Sequence[str]) -> None:
    for path in paths:
        look_ups = list(_read(border, path))
        for look_up in look_ups:
            _follow(border, look_up)
        for asking in dict.fromkeys(look_up.path for look_up in look_ups if look_up.is_open):
            doubt_whole_strings(border, asking)


def _read(border: Border, path: str) -> Iterable[LookUp]:
    if border.language_of(path) == "cpp":
        from renamer.lang.bindings.look_ups_cpp import look_ups_in_cpp

        return look_ups_in_cpp(border, path)
    if border.language_of(path) == "python":
        from renamer.lang.bindings.look_ups_python import look_ups_in_python

        return look_ups_in_python(border, path)
    return ()


def _reached(border: Border, look_up: LookUp, name: str, scope: tuple[str, ...] = ()) -> tuple[Symbol, ...]:
    """What has C linkage. A device compiler can be asked to expose any other function too."""
    if look_up.function in _IN_HOST_LIBRARIES or (border.exported(name) and not scope):
        return border.nearest(border.exported(name), look_up.path)
    return border.nearest(
        [each for each in border.functions(name) if ends_with(each.scope, scope)], look_up.path
    )


def _follow(border: Border, look_up: LookUp) -> None:
    data = border.tree.read(look_up.path)
    for start, end in look_up.literals:
        if expression := _NAME_EXPRESSION.fullmatch(data, start, end):
            _follow_expression(border, look_up, expression)
    mangled = [data[start:end] for start, end in look_up.literals if data.startswith(b"_Z", start)]
    for name in border.sought.qualifiers:
        if any(f"{len(name)}{name}".encode() in text for text in mangled):
            targets, doubt = border.functions(name), "a mangled name holds it"
        elif any(re.fullmatch(pattern, name) for pattern in look_up.patterns):
            targets, doubt = _reached(border, look_up, name), "the name may be put together here"
        else:
            continue
        border.put(Occurrence(*look_up[:3], name, Role.BUILT, targets, doubt=doubt))


def _follow_expression(border: Border, look_up: LookUp, expression: re.Match[bytes]) -> None:
    """The names in `kernel` or `space::kernel<Type>`."""
    scope = tuple(part.decode() for part in expression[1].split(b"::") if part)
    for found in list(border.files.get(look_up.path, {}).values()):
        if found.role is not Role.STRING and (found.role is not Role.USE or found.targets):
            continue
        if found.start == expression.start(2):
            border.put(as_use(found, _reached(border, look_up, found.name, scope)))
        elif expression.start() <= found.start < expression.end():
            border.put(as_use(found, border.declared(found.name, "cpp", (Kind.NAMESPACE, Kind.CLASS))))


def doubt_whole_strings(border: Border, path: str) -> None:
    """Where a file looks up a name of unknown origin, any string in it or in what it takes in may be that."""
    for holder in list(border.files):
        strings = border.strings(holder)
        if not strings or (holder != path and not border.takes_in(path, holder)):
            continue
        data = border.tree.read(holder)
        for found in strings:
            quote = data[found.start - 1 : found.start]
            is_whole = quote in (b'"', b"'") and data.startswith(quote, found.end)
            if is_whole and (targets := border.exported(found.name) or border.kernels(found.name)):
                border.put(as_use(found, targets, doubt=f"`{name_of(path)}` looks up names at run time"))
