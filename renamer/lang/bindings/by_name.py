"""Kernels and C functions that are found by name at run time: `dlsym`, `cuModuleGetFunction`, CuPy."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from renamer.lang.bindings.border import Border, as_use
from renamer.lang.bindings.cpp_calls import Cursor, calls_in
from renamer.lang.layout import name_of
from renamer.model import Kind, Occurrence, Role, Symbol
from renamer.rules.symbols import ends_with

if TYPE_CHECKING:
    from tree_sitter import Node

    from renamer.lang.python.scopes import Scope

# The position of the name among each function's arguments.
_IN_CPP = {
    **dict.fromkeys(("dlsym", "GetProcAddress", "clCreateKernel"), 1),
    **dict.fromkeys(("nvrtcAddNameExpression", "nvrtcGetLoweredName"), 1),
    **dict.fromkeys(
        ("cuModuleGetFunction", "hipModuleGetFunction", "cuLibraryGetKernel", "cudaLibraryGetKernel"), 2
    ),
    **dict.fromkeys(
        ("cuModuleGetGlobal", "hipModuleGetGlobal", "cuLibraryGetGlobal", "cudaLibraryGetGlobal"), 3
    ),
}
_IN_PYTHON = {
    **dict.fromkeys(("get_function", "get_global", "get_kernel"), ((0, "name"),)),
    **dict.fromkeys(
        ("RawKernel", "in_dll", "dlsym", "cuModuleGetFunction", "cuModuleGetGlobal"), ((1, "name"),)
    ),
    **dict.fromkeys(("cuLibraryGetKernel", "nvrtcAddNameExpression", "nvrtcGetLoweredName"), ((1, "name"),)),
    "RawModule": ((None, "name_expressions"),),
    "load_inline": ((3, "functions"),),
}
_IN_HOST_LIBRARIES = ("dlsym", "GetProcAddress", "in_dll")
# Other things have methods of these names, so the file must also show what it works with.
_COMMON_NAMES = ("get_function", "get_global", "get_kernel")
_DEVICE_LIBRARY = re.compile(rb"\b(?:cupy|pycuda|nvrtc|cuda\.(?:core|bindings)|pyopencl|__global__)\b")
_NAME_EXPRESSION = re.compile(rb"&?((?:\w*::)*)(\w+)(?:<.*)?")
_CONVERSION = re.compile(r"%[-\d.l]*[a-z]")


class LookUp(NamedTuple):
    """The name that one call asks for."""

    path: str
    start: int
    end: int
    literals: Sequence[tuple[int, int]]  # the spans of the whole names that it may be
    patterns: Sequence[str]  # of the names that it may put together
    is_open: bool  # whether it may be yet another
    function: str = ""


def link_by_name(border: Border, paths: Sequence[str]) -> None:
    for path in paths:
        read = {"cpp": _in_cpp, "python": _in_python}.get(border.language_of(path))
        look_ups = list(read(border, path)) if read else []
        for look_up in look_ups:
            _follow(border, look_up)
        for asking in dict.fromkeys(look_up.path for look_up in look_ups if look_up.is_open):
            doubt_whole_strings(border, asking)


def _reached(border: Border, look_up: LookUp, name: str, scope: tuple[str, ...] = ()) -> tuple[Symbol, ...]:
    """What has C linkage. A device compiler can be asked to expose any other function too."""
    if look_up.function in _IN_HOST_LIBRARIES or (border.exported(name) and not scope):
        return border.exported(name)
    return tuple(symbol for symbol in border.functions(name) if ends_with(symbol.scope, scope))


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
    asking = border.tree.read(path)
    for holder in list(border.files):
        strings = border.strings(holder)
        if not strings or (holder != path and not _takes_in(asking, holder)):
            continue
        data = border.tree.read(holder)
        for found in strings:
            quote = data[found.start - 1 : found.start]
            is_whole = quote in (b'"', b"'") and data.startswith(quote, found.end)
            if is_whole and (targets := border.exported(found.name) or border.kernels(found.name)):
                border.put(as_use(found, targets, doubt=f"`{name_of(path)}` looks up names at run time"))


def _takes_in(data: bytes, path: str) -> bool:
    """Whether this source includes or imports a file so named."""
    name = re.escape(name_of(path).removesuffix(".py").encode(errors="replace"))
    statement = rb"(?:from|import)\b" if path.endswith(".py") else rb"#\s*include"
    return re.search(rb"(?m)^\s*%s.*\b%s\b" % (statement, name), data) is not None


def _in_cpp(border: Border, path: str) -> Iterator[LookUp]:
    for function, index in _IN_CPP.items():
        for call in calls_in(border.tree, path, function):
            if name := call.argument(index):
                found = [_cpp_name(name), *_through_wrapper(border, name)]
                yield from (look_up._replace(function=function) for look_up in found)


def _through_wrapper(border: Border, name: Cursor) -> Iterator[LookUp]:
    """What callers give to the function that passes its parameter on, or to the macro that quotes it."""
    is_quoted = name.step(-1).text == "#"
    if is_quoted:
        parameter = name.macro_parameter()
    else:
        name = _without_accessor(name)
        parameter = name.definition() if name.token.is_word else None
    if not parameter or parameter.text != name.text or not parameter.outer:
        return
    wrapper = parameter.outer.callee.text
    for path in (path for path in list(border.files) if wrapper and border.language_of(path) == "cpp"):
        for call in calls_in(border.tree, path, wrapper):
            given = call.argument(parameter.argument_index)
            if given and is_quoted and len(given.item) == 1:
                span = given.token.start, given.token.end
                yield LookUp(path, *span, [span], [], is_open=False)
            elif given and not is_quoted and (len(given.item) == 1 or not given.item[-1].is_word):
                yield _cpp_name(given)


def _without_accessor(name: Cursor) -> Cursor:
    is_accessor = name.text == "(" and name.callee.text in ("c_str", "data")
    return (name.receiver or name) if is_accessor else name


def _cpp_name(name: Cursor) -> LookUp:
    place = name.path, name.item[0].start, name.token.end
    name, data = _without_accessor(name), name.source.data
    if name.token.is_word:
        word = re.escape(name.text.encode("latin-1"))
        if defined := list(re.finditer(rb"""#\s*define\s+%s\s+"(\w+)"\s*$""" % word, data, re.MULTILINE)):
            return LookUp(*place, [match.span(1) for match in defined], [], is_open=False)
        if forms := re.findall(rb'''printf\w*\(\s*%s\s*,[^";]*"([^"]*)"''' % word, data):
            pieces = (_CONVERSION.split(form.decode("latin-1")) for form in forms)
            patterns = [".*".join(map(re.escape, each)) for each in pieces if any(each)]
            return LookUp(*place, [], patterns, is_open=len(patterns) < len(forms))
        name = name.definition() or name
    if name.text in ("(", "{") and len(name.arguments()) == 1:
        name = name.arguments()[0]
    first = max(
        (i for i, t in enumerate(name.tokens[: name.position]) if t.text in ("=", ",", ";")), default=-1
    )
    parts = [name._replace(position=index) for index in range(first + 1, name.position + 1)]
    if len(parts) == 1 and (span := name.value_span):
        return LookUp(*place, [span], [], is_open=False)
    parts = [part.argument(0) or part if part.text == "(" else part for part in parts if part.text != "+"]
    pattern = "".join(re.escape(part.value) or ".*" for part in parts)
    patterns = [pattern] if any(part.value for part in parts) else []
    return LookUp(*place, [], patterns, is_open=not patterns)


def _in_python(border: Border, path: str) -> Iterator[LookUp]:
    from renamer.lang.bindings.python_calls import arguments, sources_of_value

    program = border.python.program
    works_with_kernels = _DEVICE_LIBRARY.search(border.tree.read(path))
    for function, node, scope in arguments(program, path, _IN_PYTHON):
        is_list = function in ("RawModule", "load_inline")
        for name in sources_of_value(program, node, scope) if is_list else [(node, scope)]:
            look_up = _python_name(border, *name)._replace(function=function)
            if works_with_kernels or function not in _COMMON_NAMES:
                yield look_up
                yield from (each._replace(function=function) for each in _given_by_callers(border, *name))
            else:
                _doubt_kernels(border, look_up)


def _given_by_callers(border: Border, node: Node, scope: Scope) -> Iterator[LookUp]:
    """Where the name is a helper's parameter: what its callers pass."""
    from renamer.lang.python.templates import Argument, templates_of

    program = border.python.program
    for piece, *rest in filter(None, templates_of(program, node, scope)):
        if isinstance(piece, Argument) and not rest:
            helper = piece.parameter.scope
            index = helper.parameters.index(piece.parameter) - (helper.receiver is not None)
            for call in program.escapes.calls_of(helper):
                if given := call.scope.source.argument(call.node, index, piece.parameter.name):
                    yield _python_name(border, given, call.scope)


def _doubt_kernels(border: Border, look_up: LookUp) -> None:
    for found in border.strings(look_up.path):
        if (found.start, found.end) in look_up.literals and (kernels := border.kernels(found.name)):
            border.put(as_use(found, kernels, doubt=f"`{look_up.function}` may look up a kernel"))


def _python_name(border: Border, node: Node, scope: Scope) -> LookUp:
    from renamer.lang.bindings.python_calls import sources_of_value
    from renamer.lang.python.syntax import field
    from renamer.lang.python.templates import pattern_of, spelled, templates_of

    program, source = border.python.program, scope.source
    if node.type == "call" and source.last_name(node) == "encode":
        node = field(field(node, "function"), "object")
    strings = (string for string, _ in sources_of_value(program, node, scope))
    spans = [(string.children[0].end_byte, string.children[-1].start_byte) for string in strings]
    literals, patterns, is_open = [], [], False
    for template in templates_of(program, node, scope):
        name, bracket, _ = spelled(template, gap="?").partition("<")  # template arguments may vary
        if written := [span for span in spans if source.between(*span).partition("<")[:2] == (name, bracket)]:
            literals += written
        elif len(template) > 1 and spelled(template):
            patterns.append(pattern_of(template).pattern)
        else:
            is_open = True
    return LookUp(source.path, *node.byte_range, literals, patterns, is_open)
