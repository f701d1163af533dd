"""The names that Python gives to CuPy, PyCUDA, NVRTC and their like."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from renamer.lang.bindings.border import Border, as_use
from renamer.lang.bindings.look_up import LookUp
from renamer.lang.bindings.python_calls import arguments, is_put_together, sources_of_value
from renamer.lang.python.program import Program
from renamer.lang.python.scopes import Scope
from renamer.lang.python.syntax import above, field
from renamer.lang.python.templates import Argument, Template, Text, pattern_of, spelled, templates_of

_PARAMETERS = {
    **dict.fromkeys(("get_function", "get_global", "get_kernel"), ((0, "name"),)),
    **dict.fromkeys(
        ("RawKernel", "in_dll", "dlsym", "cuModuleGetFunction", "cuModuleGetGlobal"), ((1, "name"),)
    ),
    **dict.fromkeys(("cuLibraryGetKernel", "nvrtcAddNameExpression", "nvrtcGetLoweredName"), ((1, "name"),)),
    **dict.fromkeys(("RawModule", "compile"), ((None, "name_expressions"),)),
    "declare_device": ((0, "name"),),
    "Kernel": ((1, "name"),),
    "load_inline": ((3, "functions"),),
}
# Other things have methods of these names, so the file must also show what it works with.
_COMMON_NAMES = ("get_function", "get_global", "get_kernel", "Kernel")
_DEVICE_LIBRARY = re.compile(rb"\b(?:cupy|pycuda|nvrtc|cuda\.(?:core|bindings)|pyopencl|__global__)\b")
_TABLES = ("list", "tuple", "set", "pair")


def look_ups_in_python(border: Border, path: str) -> Iterator[LookUp]:
    program = border.python.program
    works_with_kernels = _DEVICE_LIBRARY.search(border.tree.read(path))
    for function, node, scope in arguments(program, path, _PARAMETERS):
        is_list = function in ("RawModule", "compile", "load_inline")
        names = sources_of_value(program, node, scope) if is_list else [(node, scope)]
        for name in (passed for each in names for passed in (each, *_given_by_callers(border, *each))):
            for look_up in (each._replace(function=function) for each in _python_names(border, *name)):
                if works_with_kernels or function not in _COMMON_NAMES:
                    yield look_up
                else:
                    _doubt_kernels(border, look_up)


def _given_by_callers(border: Border, node: Node, scope: Scope) -> Iterator[tuple[Node, Scope]]:
    """Where the name is a helper's parameter: what its callers pass."""
    program = border.python.program
    for piece, *rest in filter(None, templates_of(program, node, scope)):
        if isinstance(piece, Argument) and not rest:
            helper = piece.parameter.scope
            index = helper.parameters.index(piece.parameter) - (helper.receiver is not None)
            for call in program.escapes.calls_of(helper):
                if given := call.scope.source.argument(call.node, index, piece.parameter.name):
                    yield given, call.scope


def _doubt_kernels(border: Border, look_up: LookUp) -> None:
    for found in border.strings(look_up.path):
        if (found.start, found.end) in look_up.literals and (kernels := border.kernels(found.name)):
            border.put(as_use(found, kernels, doubt=f"`{look_up.function}` may look up a kernel"))


def _python_names(border: Border, node: Node, scope: Scope) -> Iterator[LookUp]:
    program, source = border.python.program, scope.source
    if node.type == "call" and source.last_name(node) == "encode":
        node = field(field(node, "function"), "object")
    of_unknown_origin = LookUp(source.path, *node.byte_range, [], [], is_open=True)
    for template in filter(None, templates_of(program, node, scope)):
        written = _literals(program, template, node, scope)
        for path, string in written:
            yield LookUp(path, *string.byte_range, [_value_span(string)], [], is_open=False)
            # A name taken from a table is often a key too, so the strings that equal it are in doubt.
            if string != node and above(string).type in _TABLES:
                yield of_unknown_origin
        if not written and is_put_together(template):
            yield of_unknown_origin._replace(patterns=[pattern_of(template).pattern], is_open=False)
        elif not written:
            yield of_unknown_origin


def _literals(program: Program, template: Template, node: Node, scope: Scope) -> list[tuple[str, Node]]:
    """The strings that spell the whole name in a template, each with its file."""
    source, first = scope.source, template[0]
    name = spelled(template, gap="?").partition("<")[:2]  # template arguments may vary
    near = [
        (source.path, string)
        for string, _ in sources_of_value(program, node, scope)
        if source.between(*_value_span(string)).partition("<")[:2] == name
    ]
    if near or len(template) > 1 or not isinstance(first, Text) or not first.place:
        return near
    site = program.source(first.place.path).scope.at(first.place.start, first.place.start + 1)
    return [(first.place.path, string) for string in site.parents[:1] if string.type == "string"]


def _value_span(string: Node) -> tuple[int, int]:
    return string.children[0].end_byte, string.children[-1].start_byte
