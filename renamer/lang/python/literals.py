"""Python's string literals, for `string` rules."""

from __future__ import annotations

from typing import TYPE_CHECKING

from renamer.lang.protocol import Literal
from renamer.lang.python.syntax import parse

if TYPE_CHECKING:
    from tree_sitter import Node

_NAMED_VALUES = ("default_parameter", "typed_default_parameter", "keyword_argument")


def literals(data: bytes, value: bytes) -> list[Literal]:
    """The literals in code whose whole value is spelled `value`."""
    found = []
    start = data.find(value)
    while start >= 0:
        end = start + len(value)
        quoted = data[start - 1 : start] in (b'"', b"'") and data[end : end + 1] == data[start - 1 : start]
        if quoted and (string := _whole_string(data, start, end)):
            function = _innermost(data, string, "function_definition")
            class_name = _innermost(data, string, "class_definition")
            found.append(Literal(start, end, string.end_byte, _parameter(data, string), function, class_name))
        start = data.find(value, start + 1)
    return found


def _whole_string(data: bytes, start: int, end: int) -> Node | None:
    """The literal with just these bytes between its quotes, unless a docstring or part of a longer one."""
    opening = parse(data).descendant_for_byte_range(start - 1, start)
    if not opening or opening.type != "string_start" or opening.end_byte != start:
        return None
    string = opening.parent
    if not string or not string.parent or string.children[-1].start_byte != end:
        return None
    if any(part.type == "interpolation" for part in string.children):
        return None
    stands_alone = string.parent.type in ("module", "block") or (
        string.parent.type == "expression_statement" and string.parent.child_count == 1
    )
    return None if stands_alone or string.parent.type == "concatenated_string" else string


def _parameter(data: bytes, string: Node) -> str:
    holder = string.parent
    while holder and holder.type == "parenthesized_expression":
        holder = holder.parent
    return _name(data, holder) if holder and holder.type in _NAMED_VALUES else ""


def _innermost(data: bytes, node: Node | None, definition: str) -> str:
    while node and node.type != definition:
        node = node.parent
    return _name(data, node) if node else ""


def _name(data: bytes, node: Node) -> str:
    name = node.child_by_field_name("name")
    return data[name.start_byte : name.end_byte].decode(errors="surrogateescape") if name else ""
