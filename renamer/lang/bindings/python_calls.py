"""Finding calls in Python by the name of what is called, and the strings that reach their arguments."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from renamer.lang.python.syntax import above, field
from renamer.lang.python.templates import Template, spelled

if TYPE_CHECKING:
    from tree_sitter import Node

    from renamer.lang.python.program import Program
    from renamer.lang.python.scopes import Scope

Parameter = tuple[int | None, str]  # its position and its keyword

_GIVING_A_VALUE = ("assignment", "augmented_assignment", "for_statement", "for_in_clause")


def arguments(
    program: Program, path: str, wanted: Mapping[str, Sequence[Parameter]]
) -> Iterator[tuple[str, Node, Scope]]:
    """What a file passes for these parameters of the functions so called, each with that name."""
    source = program.source(path)
    for function, parameters in wanted.items():
        for site in source.sites(function.encode()) if function.encode() in source.data else ():
            call = next((node for node in site.parents[:2] if node.type == "call"), None)
            if call and field(call, "function").end_byte == site.node.end_byte:
                given = (source.argument(call, *parameter) for parameter in parameters)
                yield from ((function, node, site.scope) for node in given if node)


def is_put_together(template: Template) -> bool:
    """Whether a name is made of fixed text and something else."""
    return len(template) > 1 and bool(spelled(template))


def sources_of_value(program: Program, node: Node, scope: Scope) -> Iterator[tuple[Node, Scope]]:
    """The strings in an expression, and in what this file assigns to the variables in it."""
    waiting, seen = [(node, scope)], {node}
    while waiting:
        node, scope = waiting.pop()
        inner = []
        if node.type == "string":
            yield node, scope
            inner = [
                (field(part, "expression"), scope) for part in node.children if part.type == "interpolation"
            ]
        elif node.type == "identifier":
            for binding in program.names.bindings_seen(scope.source.text(node), scope, node.start_byte)[0]:
                statement = above(binding.node)
                if statement.type in _GIVING_A_VALUE and binding.scope.source is scope.source:
                    inner.append((field(statement, "right"), binding.scope))
        elif node.type in (
            "call",
            "attribute",
            "pair",
        ):  # `TEMPLATE.format(...)`, and a key but not its value
            inner = [(node.named_children[0], scope)]
            inner += (
                [(field(node, "arguments"), scope)]
                if scope.source.last_name(node) in ("dedent", "join")
                else []
            )
        else:
            inner = [(child, scope) for child in node.named_children]
        waiting += [(child, at) for child, at in inner if child not in seen]
        seen.update(child for child, _ in inner)
