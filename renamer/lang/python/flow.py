"""Which assignments and type tests hold at a place."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from renamer.lang.python.bindings import Binding, Form
from renamer.lang.python.syntax import field, is_field, parts_of, positional_arguments, unwrapped

if TYPE_CHECKING:
    from tree_sitter import Node

    from renamer.lang.python.scopes import Scope

_LEAVING = ("return_statement", "raise_statement", "continue_statement", "break_statement")
_TESTS = (b"isinstance(", b"type(", b"match ")
_SAME = {"is": True, "==": True, "in": True, "is not": False, "!=": False, "not in": False}


def reaching(bindings: Sequence[Binding], at: int) -> tuple[list[Binding], bool]:
    """Those of one name's bindings that may hold at an offset of their scope, and whether one must."""
    far = [binding for binding in bindings if binding.scope is not binding.owner]
    near = [binding for binding in bindings if binding.scope is binding.owner] if far else bindings
    split = bisect_right(near, at, key=lambda binding: binding.effect)
    found, since = [], -1
    for index in range(split - 1, -1, -1):
        found.append(binding := near[index])
        if binding.block[0] <= at <= binding.block[1] and binding.form not in (Form.UPDATED, Form.ANNOTATED):
            since = binding.effect
            break
    again = [later for later in near[split:] if any(since < start <= at < end for start, end in later.loops)]
    return found[::-1] + again + far, since >= 0


def narrowed(use: Node, scope: Scope, since: int) -> Node | None:
    """The classes that a type test or a class pattern after offset `since` proves `use` to be of."""
    data, subject = scope.source.data, scope.source.data[use.start_byte : use.end_byte]
    if all(data.find(test + subject, since, use.end_byte + 200) < 0 for test in _TESTS):
        return None
    child = use
    while (parent := child.parent) and parent.end_byte > since and child != scope.node:
        for condition, holds in _conditions(child, parent):
            if condition.start_byte >= since and (classes := _tested(condition, holds, subject, data)):
                return classes
        if parent.type == "case_clause" and (classes := _matched(parent, subject, data)):
            return classes
        child = parent
    return None


def _conditions(child: Node, parent: Node) -> Iterator[tuple[Node, bool]]:
    """The tests that decide whether `child` runs, each with its outcome."""
    match parent.type:
        case "if_statement" | "elif_clause" | "while_statement":
            if not is_field(child, parent, "condition"):
                yield field(parent, "condition"), child.type == "block"
        case "boolean_operator" if is_field(child, parent, "right"):
            yield field(parent, "left"), field(parent, "operator").type == "and"
        case "conditional_expression":
            chosen, condition, *_ = parts_of(parent)
            if child != condition:
                yield condition, child == chosen
        case "block" | "module":
            for earlier in reversed([node for node in parent.children if node.end_byte <= child.start_byte]):
                if earlier.type == "assert_statement":
                    yield parts_of(earlier)[0], True
                elif earlier.type == "if_statement" and _leaves(field(earlier, "consequence")):
                    yield field(earlier, "condition"), False
        case _ if is_field(child, parent, "body"):
            yield from ((parts_of(node)[0], True) for node in parent.children if node.type == "if_clause")


def _leaves(block: Node) -> bool:
    return any(node.type in _LEAVING for node in block.children)


def _tested(condition: Node, holds: bool, subject: bytes, data: bytes) -> Node | None:
    waiting = [(condition, holds)]
    while waiting:
        node, holds = waiting.pop()
        node = unwrapped(node)
        if node.type == "not_operator":
            waiting.append((field(node, "argument"), not holds))
        elif node.type == "boolean_operator" and (field(node, "operator").type == "and") == holds:
            waiting += (field(node, "left"), holds), (field(node, "right"), holds)
        elif (
            node.type == "call"
            and holds
            and data.startswith(b"isinstance(" + subject + b",", node.start_byte)
        ):
            return positional_arguments(node)[-1]
        elif node.type == "comparison_operator" and node.child_count == 3:
            left, operator, right = node.children
            is_about_it = data[left.start_byte : left.end_byte] == b"type(" + subject + b")"
            names_classes = operator.type.endswith("in") == (right.type == "tuple")
            if is_about_it and names_classes and _SAME.get(operator.type) == holds:
                return right
    return None


def _matched(clause: Node, subject: bytes, data: bytes) -> Node | None:
    statement = clause.parent and clause.parent.parent
    if statement and data.startswith(b"match " + subject + b":", statement.start_byte):
        return pattern_class(parts_of(clause)[0])
    return None


def pattern_class(pattern: Node) -> Node | None:
    """The class that a `case` pattern asks for."""
    while pattern.type in ("case_pattern", "as_pattern") and pattern.named_child_count:
        pattern = pattern.named_children[0]
    return pattern.named_children[0] if pattern.type == "class_pattern" else None
