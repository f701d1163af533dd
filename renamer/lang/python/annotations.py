"""The values that a type annotation describes."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from renamer.lang.python import containers
from renamer.lang.python.bindings import Binding, Form
from renamer.lang.python.scopes import Scope, ScopeKind
from renamer.lang.python.syntax import (
    above,
    content_of,
    field,
    parts_of,
    positional_arguments,
    unwrapped,
    words,
)
from renamer.lang.python.values import (
    UNKNOWN,
    Class,
    Container,
    Instance,
    Origin,
    Outside,
    Returning,
    Route,
    Stage,
    Value,
    Values,
    fixed_tuple,
    plain,
    sequence,
    union,
)

if TYPE_CHECKING:
    from tree_sitter import Node

    from renamer.lang.python.program import Program

# What a type variable, or `Self`, stands for in one call; () if nothing says.
Solver = Callable[[str], Values]

_STANDARD = words("builtins typing typing_extensions collections queue weakref types contextlib dataclasses")
_TRANSPARENT = words("Optional ClassVar Final Annotated Required NotRequired ReadOnly InitVar Awaitable")
_CONTEXT_MANAGERS = words("""
    ContextManager AbstractContextManager AsyncContextManager AbstractAsyncContextManager
""")
_PLAIN = ("str", "bytes", "int", "float", "bool", "complex", "bytearray")
_MAX_NESTING = 24


def subscripted(node: Node) -> tuple[Node, list[Node]] | None:
    """The `A` and the `[B, C]` of `A[B, C]`, which the grammar spells in two ways."""
    if node.type == "generic_type":
        return node.children[0], parts_of(node.children[-1])
    if node.type == "subscript":
        return field(node, "value"), node.children_by_field_name("subscript")
    return None


def quoted_expression(string: Node, scope: Scope) -> tuple[Node, Node] | None:
    """The root of the code in a quoted annotation, and its expression."""
    start, end = content_of(string)
    root = scope.source.fragment((start, end)) if start < end else None
    statements = parts_of(root) if root else []
    return (root, statements[0].children[0]) if root and statements and statements[0].child_count else None


def _unsolved(_: str) -> Values:
    return ()


class Annotations:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._nesting = 0

    def instances(self, node: Node, scope: Scope, solve: Solver = _unsolved) -> Values:
        """Also for the second argument of `isinstance`, and the classes after `except`."""
        if solve is _unsolved:
            return self._program.types.remembered(
                (node, "annotation"), lambda: self._read(node, scope, solve)
            )
        if self._nesting > _MAX_NESTING:
            return UNKNOWN
        self._nesting += 1
        values = self._read(node, scope, solve)
        self._nesting -= 1
        return values

    def _read(self, node: Node, scope: Scope, solve: Solver) -> Values:
        node = unwrapped(node)
        if node.type == "none":
            return ()
        if node.type == "string":
            quoted = quoted_expression(node, scope)
            return self.instances(quoted[1], scope, solve) if quoted else UNKNOWN
        if node.type in ("union_type", "binary_operator", "tuple"):
            return union(self.instances(part, scope, solve) for part in parts_of(node))
        base, arguments = subscripted(node) or (node, [])
        origins = self._program.members.origins_of(base, scope)
        return (
            union(self._applied(origin, arguments, scope, solve) for origin in origins)
            if origins
            else UNKNOWN
        )

    def _applied(self, origin: Origin, arguments: list[Node], scope: Scope, solve: Solver) -> Values:
        if isinstance(origin, Binding) and (aliased := self._aliased(origin, solve)) is not None:
            return aliased
        values = self._program.variables.of_origins([origin])
        return union(self._of_class(value, arguments, scope, solve) for value in values)

    def _aliased(self, binding: Binding, solve: Solver) -> Values | None:
        """What an alias or a type variable describes."""
        scope, parent = binding.scope, above(binding.node)
        if binding.form is Form.TYPE:
            if scope.kind is ScopeKind.TYPE_PARAMETERS:
                bound = parts_of(above(parent))[-1] if above(parent).type == "constrained_type" else None
                return solve(binding.name) or (self.instances(bound, scope) if bound else UNKNOWN)
            statement = next(
                node for node in scope.locate(binding.node).parents if node.type == "type_alias_statement"
            )
            return self.instances(field(statement, "right"), scope.child(statement))
        value = parent.child_by_field_name("right") if parent.type == "assignment" else None
        if value is None or binding.form is not Form.ASSIGNED:
            return None
        maker = scope.source.last_name(value) if value.type == "call" else ""
        if maker == "TypeVar":
            bound = scope.source.argument(value, None, "bound")
            limits = [bound] if bound else positional_arguments(value)[1:]
            return solve(binding.name) or union(self.instances(node, scope) for node in limits) or UNKNOWN
        if maker == "NewType":
            return self.instances(positional_arguments(value)[-1], scope)
        return None if maker else self.instances(value, scope)

    def _of_class(self, value: Value, arguments: list[Node], scope: Scope, solve: Solver) -> Values:
        if isinstance(value, Class):
            return (
                Instance(value.scope, False, tuple(self.instances(node, scope, solve) for node in arguments)),
            )
        if not isinstance(value, Outside) or value.stage is not Stage.NAMED:
            return UNKNOWN
        if (
            value.route[0] in _STANDARD
            and (form := self._form(value.route, arguments, scope, solve)) is not None
        ):
            return form
        return (Outside(value.route, Stage.DECLARED),)

    def _form(self, route: Route, arguments: list[Node], scope: Scope, solve: Solver) -> Values | None:
        """What a special form or a standard container describes."""

        def argument(index: int) -> Values:
            return self.instances(arguments[index], scope, solve) if index < len(arguments) else UNKNOWN

        match name := route[-1]:
            case _ if name in _PLAIN:
                return plain(name)
            case _ if name in _TRANSPARENT:
                return argument(0)
            case _ if name in containers.MAPPINGS:
                return (Container(route, argument(0), argument(1)),)
            case _ if name in containers.SEQUENCES:
                return (Container(route, argument(0)),)
            case _ if name in _CONTEXT_MANAGERS:
                return (Container(containers.CONTEXT_MANAGER, argument(0)),)
            case "Union":
                return union(map(argument, range(len(arguments))))
            case "Tuple" | "tuple":
                if not arguments or unwrapped(arguments[-1]).type == "ellipsis":
                    return (sequence(argument(0), "tuple"),)
                return (fixed_tuple(*map(argument, range(len(arguments)))),)
            case "Type" | "type":
                return tuple(map(class_of, argument(0)))
            case "Callable":
                return (Returning(argument(1)),)
            case "Coroutine":
                return argument(2)
            case "Literal":
                return union(self._program.types.of(node, scope) for node in arguments)
            case "Self":
                cls = scope.enclosing(ScopeKind.CLASS)
                return solve(name) or ((Instance(cls),) if cls else UNKNOWN)
            case "NoReturn" | "Never":
                return ()
            case "Any" | "object" | "TypeAlias" | "ModuleType" | "SimpleNamespace" | "Hashable":
                return UNKNOWN
        return None


def class_of(value: Value) -> Value:
    if isinstance(value, Instance):
        return Class(value.scope, value.exact)
    if isinstance(value, Outside) and value.stage in (Stage.INSTANCE, Stage.PLAIN):
        return Outside(value.route)
    return UNKNOWN[0]
