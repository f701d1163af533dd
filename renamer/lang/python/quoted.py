"""Which strings stand where a type does."""

from __future__ import annotations

from typing import TYPE_CHECKING

from renamer.lang.python.annotations import subscripted
from renamer.lang.python.libraries import TYPING
from renamer.lang.python.scopes import Site
from renamer.lang.python.syntax import field, holds, words
from renamer.lang.python.values import Outside

if TYPE_CHECKING:
    from renamer.lang.python.program import Program

_WITHIN_TYPES = words("""
    type type_parameter generic_type subscript union_type binary_operator list tuple
    parenthesized_expression constrained_type concatenated_string splat_type
""")
_GENERICS = words("""
    Optional Union Annotated Callable Generic Protocol Sequence Mapping Iterable Iterator
    List Dict Set Tuple Type list dict set tuple type
""")


def is_annotation(program: Program, string: Site, within_one: bool) -> bool:
    """`within_one` says that the string is itself inside a quoted annotation."""
    site, scope = string, string.scope
    while site.parents and site.parents[0].type in _WITHIN_TYPES:
        site = site.parent
        base, arguments = subscripted(site.node) or (None, [])
        name = scope.source.last_name(base) if base else ""
        if name == "Literal" or (name == "Annotated" and not holds(arguments[0], string.node.start_byte)):
            return False
        within_one = within_one or (name in _GENERICS and not _is_a_variable(program, name, site))
    return bool(site.parents) and (within_one or _takes_a_type(program, site))


def _is_a_variable(program: Program, name: str, site: Site) -> bool:
    origins = program.names.look_up(name, site.scope, site.node.start_byte)
    return not all(isinstance(origin, Outside) for origin in origins)


def _takes_a_type(program: Program, site: Site) -> bool:
    node, parent, source = site.node, site.parents[0], site.scope.source
    if node.type == "type":  # the grammar also takes `type(x).y = "z"` for a `type` statement
        return not source.data.startswith(b"type(", parent.start_byte)
    if parent.type == "assignment" and (annotation := parent.child_by_field_name("type")):
        return source.last_name(annotation) == "TypeAlias"
    if parent.type == "argument_list" and site.parents[1].type == "class_definition":
        return node.type == "subscript"
    call = site.call_given
    function = source.last_name(call) if call else ""
    if call is None or function not in ("cast", "ForwardRef", "TypeVar", "NewType"):
        return False
    callees = program.types.of(field(call, "function"), site.scope)
    is_of_typing = any(isinstance(callee, Outside) and callee.route[0] in TYPING for callee in callees)
    return is_of_typing and (node == source.argument(call, 0)) == (function in ("cast", "ForwardRef"))
