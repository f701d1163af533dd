"""The values of expressions."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING

from renamer.lang.python import containers
from renamer.lang.python.bindings import Binding, Form
from renamer.lang.python.flow import narrowed
from renamer.lang.python.scopes import COMPREHENSIONS, Scope, ScopeKind
from renamer.lang.python.standard import returns_plain
from renamer.lang.python.syntax import above, field, parts_of
from renamer.lang.python.values import (
    UNKNOWN,
    Class,
    Container,
    Function,
    Instance,
    Outside,
    Stage,
    Unknown,
    Value,
    Values,
    fixed_tuple,
    mapping,
    plain,
    sequence,
    union,
)

if TYPE_CHECKING:
    from tree_sitter import Node

    from renamer.lang.python.program import Program

MAX_DEPTH = 40  # of one question within another; each takes about a dozen frames of Python's stack
_SAMPLE = 200  # items of a display that are looked at
_LITERALS = {"string": "str", "concatenated_string": "str", "integer": "int", "float": "float"}
_LITERALS |= dict.fromkeys(("true", "false", "not_operator"), "bool")
_OPERATORS = {"+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod", "@": "matmul"}
_OPERATORS |= {"|": "or", "&": "and", "^": "xor", "**": "pow", "<<": "lshift", ">>": "rshift"}


class Types:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._known: dict[Hashable, Values] = {}
        self._passing: dict[Hashable, Values] = {}  # answers that hold only within the outermost question
        self._depth = 0
        self._cuts = 0

    def remembered(self, key: Hashable, work: Callable[[], Values]) -> Values:
        """`work()`, done once. A question that leads back to itself, or too far, has no known answer.

        What rests on such a cut is worked out afresh when it is next asked from the top.
        """
        if (known := self._known.get(key)) is not None:
            return known
        if key in self._passing or self._depth >= MAX_DEPTH:
            self._cuts += 1
            return self._passing.get(key, UNKNOWN)
        cuts, self._passing[key] = self._cuts, UNKNOWN
        self._depth += 1
        known = self._passing[key] = work()
        self._depth -= 1
        if cuts == self._cuts or not self._depth:
            self._known[key] = known
        if not self._depth:
            self._passing.clear()
        return known

    def of(self, node: Node, scope: Scope) -> Values:
        if name := _LITERALS.get(node.type):
            return plain(name)
        return self.remembered((node, scope), lambda: self._evaluate(node, scope))

    def _evaluate(self, node: Node, scope: Scope) -> Values:
        match node.type:
            case "identifier":
                return self._name(node, scope)
            case "attribute":
                holders = self.of(field(node, "object"), scope)
                found = self._program.members.values(holders, scope.source.text(field(node, "attribute")))
                return self._narrowed(found, node, scope, scope.node.start_byte)
            case "call":
                return self._program.calls.result(node, scope)
            case "subscript":
                return self._subscript(node, scope)
            case "none":
                return ()
            # The grammar can bind the star of `*a.b` to `a`.
            case "parenthesized_expression" | "await" | "type" | "list_splat" | "named_expression":
                return self.of(parts_of(node)[-1], scope)
            case "assignment":
                return self.of(field(node, "right"), scope)
            case "boolean_operator" | "conditional_expression":
                parts = parts_of(node)
                return union((self.of(parts[0], scope), self.of(parts[-1], scope)))
            case "binary_operator" | "augmented_assignment":
                return self._operation(node, scope)
            case "lambda":
                return (Function(scope.child(node)),)
        return self._display(node, scope)

    def dotted(self, route: Sequence[str], scope: Scope, at: int) -> Values:
        """The value of a dotted name that is given as text."""
        first, *rest = route
        values = self._program.variables.of_origins(self._program.names.look_up(first, scope, at)) or UNKNOWN
        for name in rest:
            values = self._program.members.values(values, name)
        return values

    def _name(self, node: Node, scope: Scope) -> Values:
        name = scope.source.text(node)
        origins = self._program.names.look_up(name, scope, node.start_byte)
        if not origins:
            return self._assumed(name) if scope.enclosing(ScopeKind.DOCTEST) else UNKNOWN
        effects = [o.effect for o in origins if isinstance(o, Binding) and o.scope is scope]
        since = max([scope.node.start_byte, *(effect for effect in effects if effect <= node.start_byte)])
        return self._narrowed(self._program.variables.of_origins(origins), node, scope, since)

    def _assumed(self, name: str) -> Values:
        """What an example means by a name that it never imports: the one module or global so called."""
        program = self._program
        if (module := program.modules.resolve((name,))) and module.files:
            return (module,)
        defined = [
            b for b in program.declarations.named(name).globals if b.form in (Form.CLASS, Form.FUNCTION)
        ]
        return program.variables.of_origins(defined) if len(program.names.symbols(defined)) == 1 else UNKNOWN

    def _narrowed(self, values: Values, node: Node, scope: Scope, since: int) -> Values:
        tested = narrowed(node, scope, since)
        if tested is None:
            return values
        proven = self._program.annotations.instances(tested, scope)
        if Unknown.VALUE in proven and above(tested).type == "comparison_operator":
            return values
        routes = {value.route[-1] for value in proven if isinstance(value, Outside | Container)}
        same = tuple(value for value in values if isinstance(value, Container) and value.route[-1] in routes)
        return same if same and len(routes) == len(proven) == 1 else proven

    def _display(self, node: Node, scope: Scope) -> Values:
        kind = node.type
        if kind in COMPREHENSIONS:
            body, inner = field(node, "body"), scope.child(node)
            if body.type == "pair":
                return (mapping(self.of(field(body, "key"), inner), self.of(field(body, "value"), inner)),)
            return (sequence(self.of(body, inner), "set" if kind == "set_comprehension" else "list"),)
        if kind not in ("list", "set", "tuple", "expression_list", "dictionary"):
            return UNKNOWN
        parts = parts_of(node)
        unseen = [UNKNOWN] * (len(parts) > _SAMPLE)
        if kind == "dictionary":
            pairs = [self._pair(part, scope) for part in parts[:_SAMPLE]]
            return (mapping(union([k for k, _ in pairs] + unseen), union([v for _, v in pairs] + unseen)),)
        items = [self._item(part, scope) for part in parts[:_SAMPLE]] + unseen
        if kind in ("list", "set"):
            return (sequence(union(items), kind),)
        is_fixed = not unseen and all(part.type != "list_splat" for part in parts)
        return (fixed_tuple(*items) if is_fixed else sequence(union(items), "tuple"),)

    def _item(self, node: Node, scope: Scope) -> Values:
        values = self.of(node, scope)
        return self.items(values) if node.type == "list_splat" else values

    def _pair(self, node: Node, scope: Scope) -> tuple[Values, Values]:
        if node.type == "pair":
            return self.of(field(node, "key"), scope), self.of(field(node, "value"), scope)
        return UNKNOWN, UNKNOWN

    def _operation(self, node: Node, scope: Scope) -> Values:
        operator = _OPERATORS.get(field(node, "operator").type.removesuffix("="), "")
        left, right = field(node, "left"), field(node, "right")
        results = []
        for value in self.of(left, scope):
            if isinstance(value, Instance):
                results.append(self.special(value, f"__{operator}__"))
            elif isinstance(value, Container):
                others = () if operator in ("mul", "sub") else self.of(right, scope)
                results.append((containers.merged(value, self.items(others), self.indexed(others, None)),))
            elif (
                isinstance(value, Outside)
                and value.stage is Stage.PLAIN
                and value.route[-1] not in ("int", "float")
            ):
                results.append((value,))
            else:  # a number leaves the operation to the other side
                is_plain = containers.is_plain((value,)) and containers.is_plain(self.of(right, scope))
                results.append((value,) if is_plain else UNKNOWN)
        return union(results) or UNKNOWN

    def _subscript(self, node: Node, scope: Scope) -> Values:
        index, holders = field(node, "subscript"), self.of(field(node, "value"), scope)
        if holders == (Outside(("sys", "modules")),):
            return self._program.calls.module_named(index, scope)
        if all(isinstance(value, Outside) and returns_plain(value.route) for value in holders or UNKNOWN):
            return plain("str")
        if index.type == "slice":
            return union(
                (sequence(value.items, value.route[-1]),)
                if isinstance(value, Container)
                else self._at(value, None)
                for value in holders
            )
        text = scope.source.text(index)
        return self.indexed(holders, int(text) if text.removeprefix("-").isdecimal() else None) or UNKNOWN

    def indexed(self, holders: Values, index: int | None) -> Values:
        return union(self._at(value, index) for value in holders)

    def _at(self, value: Value, index: int | None) -> Values:
        if isinstance(value, Class):
            return (Instance(value.scope, True),) if self._program.classes.is_enum(value.scope) else (value,)
        if isinstance(value, Function) and "jit" in value.scope.decorators:  # `kernel[grid](...)`
            return (value,)
        if isinstance(value, Instance) and self._program.classes.member(value.scope, "__getitem__"):
            return self.special(value, "__getitem__")
        if isinstance(value, Container) and value.entries is not None:
            return value.entries
        return self.unpacked((value,), index)

    def unpacked(self, values: Values, index: int | None) -> Values:
        """One item of a sequence; any item, for None."""
        found = []
        for value in values:
            places = value.places if isinstance(value, Container) else ()
            in_range = index is not None and -len(places) <= index < len(places)
            found.append(places[index] if index is not None and in_range else self.items((value,)))
        return union(found)

    def items(self, values: Values) -> Values:
        """What iterating gives."""
        return union(map(self._items, values))

    def _items(self, value: Value) -> Values:
        if isinstance(value, Container):
            return value.items
        if isinstance(value, Class) and self._program.classes.is_enum(value.scope):
            return (Instance(value.scope, True),)
        if isinstance(value, Instance):
            iterators = self.special(value, "__iter__")
            return union(
                self.special(found, "__next__") if isinstance(found, Instance) else self._items(found)
                for found in iterators
            )
        return (value,) if containers.is_plain((value,)) else UNKNOWN

    def entered(self, values: Values) -> Values:
        """What `with ... as` binds."""
        found = []
        for value in values:
            if isinstance(value, Instance):
                is_async = not self._program.classes.member(value.scope, "__enter__")
                found.append(self.special(value, "__aenter__" if is_async else "__enter__"))
            elif isinstance(value, Container) and value.route == containers.CONTEXT_MANAGER:
                found.append(value.items)
            else:
                is_itself = isinstance(value, Outside) and value.stage in (Stage.PLAIN, Stage.INSTANCE)
                found.append((value,) if is_itself else UNKNOWN)
        return union(found)

    def special(self, value: Instance, name: str) -> Values:
        """The result of a special method."""
        methods = self._program.members.values((value,), name)
        results = (
            self._program.calls.returned(m) if isinstance(m, Function) else (Unknown.VALUE,) for m in methods
        )
        return union(results) or UNKNOWN
