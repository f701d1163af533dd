"""The texts that an expression may build."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from enum import Enum, auto
from itertools import chain, islice, product
from typing import TYPE_CHECKING, NamedTuple

from renamer.lang.python.bindings import Binding, Form, loop_of
from renamer.lang.python.scopes import Scope, ScopeKind
from renamer.lang.python.syntax import above, field, parts_of, positional_arguments, unwrapped, words
from renamer.lang.python.values import Class, Function, Instance
from renamer.model import Place

if TYPE_CHECKING:
    from tree_sitter import Node

    from renamer.lang.python.program import Program

# What lists an object's own names, so that a look-up by them follows any rename.
REFLECTION = (
    r"\b(?:dir|vars|fields|getmembers|locals|globals)\((?!\)\[)"
    r"|__(?:slots|all|dict|annotations|match_args)__|\._fields\b"
)
_MAX_DEPTH = 8
_MAX_CHOICES = 500
_FORWARDING = words("__getattr__ __getattribute__ __setattr__ __delattr__ __set_name__")
_RESPELLING = words("lower upper casefold title capitalize strip lstrip rstrip replace")
_DISPLAYS = words("list tuple set expression_list")


class Gap(Enum):
    ANY = auto()
    CLASS_NAME = auto()
    OWN_NAME = auto()  # of an attribute that the object has or was asked for


class Argument(NamedTuple):
    """Whatever callers pass."""

    parameter: Binding


class Text(NamedTuple):
    text: str
    place: Place | None = None  # where it is written, if it is a whole literal


Piece = Text | Gap | Argument
Template = tuple[Piece, ...]

_ANYTHING: Sequence[Template] = ((Gap.ANY,),)


def spelled(template: Template, gap: str = "") -> str:
    return "".join(piece.text if isinstance(piece, Text) else gap for piece in template)


def pattern_of(template: Template) -> re.Pattern[str]:
    """Each gap is a group."""
    return re.compile(re.escape(spelled(template, "\0")).replace("\0", "(.*)"))


def templates_of(program: Program, node: Node, scope: Scope) -> Sequence[Template]:
    return _Builder(program).of(node, scope)


class _Builder:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._depth = 0

    def of(self, node: Node, scope: Scope) -> Sequence[Template]:
        if self._depth > _MAX_DEPTH:
            return _ANYTHING
        self._depth += 1
        found = self._built(unwrapped(node), scope)
        self._depth -= 1
        return list(dict.fromkeys(found)) or _ANYTHING

    def _built(self, node: Node, scope: Scope) -> Sequence[Template]:
        if (text := scope.source.literal(node)) is not None:
            return [(Text(text, Place(scope.source.path, node.start_byte)),)]
        match node.type:
            case "string" | "concatenated_string":
                return _combined([self._part(part, scope) for part in parts_of(node)])
            case "binary_operator":
                return self._operation(node, scope)
            case "conditional_expression" | "boolean_operator":
                first, *_, last = parts_of(node)
                return [*self.of(first, scope), *self.of(last, scope)]
            case "call":
                return self._call(node, scope)
            case "identifier":
                return self._variable(node, scope)
            case "attribute":
                return self._attribute(node, scope)
            case "subscript":
                return self._listed(field(node, "value"), scope, "value")
        return _ANYTHING

    def _part(self, node: Node, scope: Scope) -> Sequence[Template]:
        if node.type == "string":
            return self.of(node, scope)
        if node.type == "interpolation":
            return self.of(field(node, "expression"), scope)
        return [(Text(scope.source.text(node)),) if node.type == "string_content" else ()]

    def _operation(self, node: Node, scope: Scope) -> Sequence[Template]:
        left, right = field(node, "left"), field(node, "right")
        if field(node, "operator").type == "+":
            return _combined([self.of(left, scope), self.of(right, scope)])
        given = parts_of(right) if right.type == "tuple" else [right]
        return self._formatted(left, r"%(?:\((\w+)\))?[-\d.]*\w", lambda index, _: given[index:], scope)

    def _formatted(
        self, form: Node, placeholder: str, given: Callable[[int, str], Sequence[Node | None]], scope: Scope
    ) -> Sequence[Template]:
        """A format string with its fields filled. `given` starts with the value for a position or a key."""
        found: list[Template] = []
        for template in self.of(form, scope):
            first, *rest = re.split(placeholder, spelled(template))
            choices: list[Sequence[Template]] = [[(Text(first),)]]
            for index, (key, text) in enumerate(zip(rest[::2], rest[1::2], strict=True)):
                value = next(iter(given(index, key or "")), None)
                choices += [self.of(value, scope) if value else _ANYTHING, [(Text(text),)]]
            found += _combined(choices) if rest else _ANYTHING
        return found

    def _call(self, node: Node, scope: Scope) -> Sequence[Template]:
        source, function, given = scope.source, field(node, "function"), positional_arguments(node)
        method = source.last_name(function) if function.type == "attribute" else ""
        holder = field(function, "object")
        if method == "format":

            def value(index: int, key: str) -> list[Node | None]:
                return [source.argument(node, int(key) if key.isdecimal() else None if key else index, key)]

            return self._formatted(holder, r"\{(\w*)[^{}]*\}", value, scope)
        if method == "join" and given and given[0].type in _DISPLAYS:
            pieces = [self.of(each, scope) for part in parts_of(given[0]) for each in (holder, part)]
            return _combined(pieces[1:])
        if method == "get":
            return [
                *self._listed(holder, scope, "value"),
                *(t for each in given[1:] for t in self.of(each, scope)),
            ]
        if method in _RESPELLING:
            return [_respelled(template, method) for template in self.of(holder, scope)]
        if returned := [template for template in self._returned(function, scope) if spelled(template)]:
            return returned
        of_a_class = any(Gap.CLASS_NAME in template for each in given for template in self.of(each, scope))
        return [(Gap.CLASS_NAME,)] if of_a_class else _ANYTHING

    def _returned(self, function: Node, scope: Scope) -> Sequence[Template]:
        """What a helper in the same file returns."""
        callees = (value for value in self._program.types.of(function, scope) if isinstance(value, Function))
        near = [callee.scope for callee in callees if callee.scope.source is scope.source]
        return [
            found for callee in near for node in callee.written.returns for found in self.of(node, callee)
        ]

    def _attribute(self, node: Node, scope: Scope) -> Sequence[Template]:
        name = scope.source.last_name(node)
        if name in ("__name__", "__qualname__"):
            return [(Gap.CLASS_NAME,)]
        if name == "name" and self.of(field(node, "object"), scope) == [(Gap.OWN_NAME,)]:
            return [(Gap.OWN_NAME,)]
        values = self._assigned(node, scope)
        is_text = all(value.type == "string" for value, _ in values)
        return [template for value in values for template in self.of(*value)] if is_text else _ANYTHING

    def _assigned(self, node: Node, scope: Scope) -> list[tuple[Node, Scope]]:
        """Every expression that is assigned to a name or an attribute; none, unless all are known."""
        program = self._program
        origins = program.members.origins_of(node, scope)
        for holder in program.types.of(field(node, "object"), scope) if node.type == "attribute" else ():
            if isinstance(holder, Instance | Class) and not holder.exact:
                origins = origins + program.classes.overriding(holder.scope, scope.source.last_name(node))
        bindings = [
            origin for origin in origins if isinstance(origin, Binding) and origin.form is Form.ASSIGNED
        ]
        statements = [(above(binding.node), binding.scope) for binding in bindings]
        found = [
            (unwrapped(field(each, "right")), where)
            for each, where in statements
            if each.type == "assignment"
        ]
        return found if len(found) == len(origins) else []

    def _listed(self, container: Node, scope: Scope, side: str) -> Sequence[Template]:
        """The items of a container that is written out; a dictionary's on one `side`, "key" or "value"."""
        found: list[Template] = []
        for display, where in self._assigned(container, scope) or [(container, scope)]:
            items = parts_of(display) if display.type in (*_DISPLAYS, "dictionary") else None
            if items is None or (not items and display.type != "tuple"):  # an empty one is filled later
                return _ANYTHING
            for item in items:
                found += self.of(field(item, side) if item.type == "pair" else item, where)
        return found

    def _variable(self, node: Node, scope: Scope) -> Sequence[Template]:
        name, module = scope.source.text(node), scope.source.module
        if name in ("__name__", "__package__"):
            return [(Text(".".join(module.parts if name == "__name__" else module.package)),)]
        bindings, _ = self._program.names.bindings_seen(name, scope, node.start_byte)
        return [template for binding in bindings for template in self._bound(binding)]

    def _bound(self, binding: Binding) -> Sequence[Template]:
        scope, statement = binding.scope, above(binding.node)
        if binding.form is Form.PARAMETER:
            return [(Gap.OWN_NAME if scope.name in _FORWARDING else Argument(binding),)]
        if statement.type == "assignment":
            return self.of(field(statement, "right"), scope)
        if not (loop := loop_of(binding)):
            return _ANYTHING
        iterable = unwrapped(field(loop, "right"))
        if loop == statement and Gap.ANY not in chain(*(listed := self._listed(iterable, scope, "key"))):
            return listed
        function = scope.enclosing(ScopeKind.FUNCTION)
        is_own = re.search(REFLECTION, scope.source.text(function.node if function else iterable))
        return [(Gap.OWN_NAME,)] if is_own else _ANYTHING


def _respelled(template: Template, method: str) -> Template:
    if method not in ("lower", "upper"):
        return template
    return tuple(Text(getattr(p.text, method)(), p.place) if isinstance(p, Text) else p for p in template)


def _combined(choices: Sequence[Sequence[Template]]) -> list[Template]:
    """Every way to join one of each choice."""
    ways = list(islice(product(*choices), _MAX_CHOICES + 1))
    if len(ways) > _MAX_CHOICES:
        ways = [tuple(choice[0] if len(choice) == 1 else (Gap.ANY,) for choice in choices)]
    return [tuple(piece for part in way for piece in part if piece != Text("")) for way in ways]
