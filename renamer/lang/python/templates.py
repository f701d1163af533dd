"""The texts that an expression may build."""

from __future__ import annotations

import re
from enum import Enum, auto
from itertools import islice, product
from typing import TYPE_CHECKING, NamedTuple

from renamer.lang.python.bindings import TARGET_GROUPS, Binding, Form
from renamer.lang.python.scopes import Scope, ScopeKind
from renamer.lang.python.syntax import above, field, parts_of, positional_arguments, unwrapped

if TYPE_CHECKING:
    from tree_sitter import Node

    from renamer.lang.python.program import Program

_MAX_DEPTH = 8
_MAX_CHOICES = 500
# What lists an object's own names, so that a look-up by them follows any rename.
_REFLECTION = (
    r"\b(?:dir|vars|fields|getmembers|locals|globals)\("
    r"|__(?:slots|all|dict|annotations|match_args)__|\._fields\b"
)
_FORWARDING = ("__getattr__", "__getattribute__", "__setattr__", "__delattr__", "__set_name__")


class Gap(Enum):
    ANY = auto()
    CLASS_NAME = auto()
    OWN_NAME = auto()  # of an attribute that the object has or was asked for


class Argument(NamedTuple):
    """Whatever callers pass."""

    function: Scope


class Text(NamedTuple):
    text: str
    start: int = -1  # where it is written, if it is a whole literal


Piece = Text | Gap | Argument
Template = tuple[Piece, ...]


def pattern_of(template: Template) -> re.Pattern[str]:
    return re.compile(
        "".join(re.escape(piece.text) if isinstance(piece, Text) else "(.*)" for piece in template)
    )


def fixed_text(template: Template) -> str:
    return "".join(piece.text for piece in template if isinstance(piece, Text))


class Templates:
    def __init__(self, program: Program) -> None:
        self._program = program

    def of(self, node: Node, scope: Scope, depth: int = 0) -> list[Template]:
        node, source = unwrapped(node), scope.source
        if depth > _MAX_DEPTH:
            return [(Gap.ANY,)]
        if (text := source.literal(node)) is not None:
            return [(Text(text, node.children[0].end_byte),)]
        match node.type:
            case "string" | "concatenated_string":
                return _combined([self._part(part, scope, depth) for part in parts_of(node)])
            case "binary_operator" if field(node, "operator").type == "+":
                return _combined([self.of(part, scope, depth + 1) for part in parts_of(node)])
            case "binary_operator" if form := source.literal(field(node, "left")):
                right = field(node, "right")
                given = parts_of(right) if right.type == "tuple" else [right]
                return self._formatted(re.split(r"%(?:\(\w+\))?[-\d.]*\w", form), given, scope, depth)
            case "conditional_expression" | "boolean_operator":
                parts = parts_of(node)
                return self.of(parts[0], scope, depth + 1) + self.of(parts[-1], scope, depth + 1)
            case "call":
                return self._call(node, scope, depth)
            case "identifier":
                return self._variable(node, scope, depth)
            case "attribute":
                return self._attribute(node, scope, depth)
        return [(Gap.ANY,)]

    def _part(self, node: Node, scope: Scope, depth: int) -> list[Template]:
        if node.type in ("string", "interpolation"):
            return self.of(node if node.type == "string" else field(node, "expression"), scope, depth + 1)
        return [(Text(scope.source.text(node)),) if node.type == "string_content" else ()]

    def _formatted(self, texts: list[str], given: list[Node], scope: Scope, depth: int) -> list[Template]:
        choices: list[list[Template]] = [[(Text(texts[0]),)]]
        for index, text in enumerate(texts[1:]):
            choices += [
                self.of(given[index], scope, depth + 1) if index < len(given) else [(Gap.ANY,)],
                [(Text(text),)],
            ]
        return _combined(choices)

    def _call(self, node: Node, scope: Scope, depth: int) -> list[Template]:
        source, function, given = scope.source, field(node, "function"), positional_arguments(node)
        if function.type == "attribute" and (form := source.literal(field(function, "object"))) is not None:
            if source.last_name(function) == "format":
                return self._formatted(re.split(r"\{[^{}]*\}", form), given, scope, depth)
            if source.last_name(function) == "join" and given and given[0].type in ("list", "tuple"):
                parts = parts_of(given[0])
                return self._formatted(["", *[form] * (len(parts) - 1), ""], parts, scope, depth)
        return [(Gap.CLASS_NAME if "__name__" in source.text(node) else Gap.ANY,)]

    def _attribute(self, node: Node, scope: Scope, depth: int) -> list[Template]:
        name, holder = scope.source.last_name(node), field(node, "object")
        if name in ("__name__", "__qualname__"):
            return [(Gap.CLASS_NAME,)]
        if name == "name" and self.of(holder, scope, depth + 1) == [(Gap.OWN_NAME,)]:
            return [(Gap.OWN_NAME,)]
        value = self._constant(node, scope)
        return self.of(*value, depth + 1) if value and value[0].type == "string" else [(Gap.ANY,)]

    def _constant(self, node: Node, scope: Scope) -> tuple[Node, Scope] | None:
        """The one expression in this file that is ever assigned to a name."""
        program, source = self._program, scope.source
        if node.type == "attribute":
            holders = program.types.of(field(node, "object"), scope)
            origins = program.members.origins(holders, source.last_name(node))
        else:
            origins = program.names.look_up(source.text(node), scope, node.start_byte)
        if (
            len(origins) != 1
            or not isinstance(only := origins[0], Binding)
            or only.scope.source is not source
        ):
            return None
        if only.owner.kind is ScopeKind.CLASS and program.classes.overriding(only.owner, only.name):
            return None
        statement = above(only.node)
        is_plain = statement.type == "assignment" and only.form is Form.ASSIGNED
        return (unwrapped(field(statement, "right")), only.scope) if is_plain else None

    def _variable(self, node: Node, scope: Scope, depth: int) -> list[Template]:
        name = scope.source.text(node)
        if name in ("__name__", "__package__"):
            module = scope.source.module
            return [
                (
                    Text(
                        ".".join(
                            module.parts if name == "__name__" or module.is_package else module.parts[:-1]
                        )
                    ),
                )
            ]
        bindings = self._program.names.bindings_seen(name, scope, node.start_byte)[0]
        return [template for binding in bindings for template in self._bound(binding, depth + 1)] or [
            (Gap.ANY,)
        ]

    def _bound(self, binding: Binding, depth: int) -> list[Template]:
        scope, target = binding.scope, binding.node
        if binding.form is Form.PARAMETER:
            return [(Gap.OWN_NAME if scope.name in _FORWARDING else Argument(scope),)]
        while above(target).type in TARGET_GROUPS:
            target = above(target)
        statement = above(target)
        if statement.type == "assignment" and target == binding.node:
            return self.of(field(statement, "right"), scope, depth)
        if statement.type not in ("for_statement", "for_in_clause"):
            return [(Gap.ANY,)]
        iterable = unwrapped(field(statement, "right"))
        if re.search(_REFLECTION, scope.source.text(iterable)):
            return [(Gap.OWN_NAME,)]
        if iterable.type in ("identifier", "attribute"):
            iterable, scope = self._constant(iterable, scope) or (iterable, scope)
        if target != binding.node or iterable.type not in ("list", "tuple", "set", "expression_list"):
            return [(Gap.ANY,)]
        return [template for item in parts_of(iterable) for template in self.of(item, scope, depth + 1)]


def _combined(choices: list[list[Template]]) -> list[Template]:
    combinations = list(islice(product(*choices), _MAX_CHOICES + 1))
    if len(combinations) > _MAX_CHOICES:
        combinations = [tuple(choice[0] if len(choice) == 1 else (Gap.ANY,) for choice in choices)]
    return [tuple(piece for part in parts for piece in part if piece != Text("")) for parts in combinations]
