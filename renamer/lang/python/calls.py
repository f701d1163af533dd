"""What calls return."""

from __future__ import annotations

import re
from functools import partial
from typing import TYPE_CHECKING

from renamer.lang.python import containers
from renamer.lang.python.annotations import Solver, subscripted
from renamer.lang.python.bindings import Binding, Form
from renamer.lang.python.members import is_property
from renamer.lang.python.scopes import Scope, ScopeKind
from renamer.lang.python.standard import TEXT_METHODS, Call, is_loader, returns_plain, standard_result
from renamer.lang.python.syntax import decorators_of, field, parts_of, unwrapped, words
from renamer.lang.python.values import (
    UNKNOWN,
    Class,
    Container,
    ContainerMethod,
    Function,
    Instance,
    Outside,
    Returning,
    Stage,
    Super,
    Unknown,
    Value,
    Values,
    plain,
    sequence,
    union,
)
from renamer.lang.python.variables import annotation_of

if TYPE_CHECKING:
    from tree_sitter import Node

    from renamer.lang.python.program import Program

# Decorators after which a function is still called as it is written, and returns what it says.
TRANSPARENT = words("""
    staticmethod classmethod abstractmethod overload override final wraps deprecated cache lru_cache
    fixture contextmanager asynccontextmanager setter getter deleter
""")


class Calls:
    def __init__(self, program: Program) -> None:
        self._program = program

    def result(self, node: Node, scope: Scope) -> Values:
        call = Call(self._program, node, scope)
        callees = self._program.types.of(field(node, "function"), scope)
        return union(self._result(callee, call) for callee in callees) if callees else UNKNOWN

    def is_own(self, call: Node, scope: Scope) -> bool:
        """Whether a call is of something that the repository defines."""
        callees = self._program.types.of(field(call, "function"), scope)
        return any(isinstance(callee, Function | Class) for callee in callees)

    def _result(self, callee: Value, call: Call) -> Values:
        match callee:
            case Class():
                return (Instance(callee.scope, callee.exact),)
            case Function():
                return self.returned(callee, call)
            case Instance():
                return self._program.types.special(callee, "__call__")
            case Returning():
                return callee.result
            case ContainerMethod():
                return containers.method_result(callee.container, callee.name, call.value(1))
            case Outside():
                return self._of_outside(callee, call)
        function = field(call.node, "function")
        method = call.scope.source.last_name(function) if function.type == "attribute" else ""
        is_of_text = method in TEXT_METHODS and not self._program.holding(f"def {method}(")
        return plain("str") if is_of_text else UNKNOWN

    def _of_outside(self, callee: Outside, call: Call) -> Values:
        route = callee.route
        if callee.stage is Stage.PLAIN or returns_plain(route):
            return (Outside(route[:-1] if callee.stage is Stage.PLAIN else route, Stage.PLAIN),)
        if is_loader(route):
            return (Outside(route, Stage.INSTANCE),)
        if callee.stage not in (Stage.NAMED, Stage.MEMBER):
            return UNKNOWN
        if (known := standard_result(route, call)) is not None:
            return known
        libraries = self._program.libraries
        is_class = libraries.is_class(route)
        if is_class or (is_class is None and route[-1][:1].isupper() and callee.stage is Stage.NAMED):
            return (Outside(route, Stage.INSTANCE),)
        functions = [value for value in libraries.open(route) if isinstance(value, Function)]
        declared = (
            union(self._declared_result(function, call) or UNKNOWN for function in functions) or UNKNOWN
        )
        is_from_numbers = callee.stage is Stage.NAMED and _is_given_only_numbers(call)
        is_own = is_from_numbers and self._program.modules.is_named(route[0])
        return (
            (Outside(route, Stage.INSTANCE),)
            if declared == UNKNOWN and is_from_numbers and not is_own
            else declared
        )

    def decorated(self, function: Scope) -> Values:
        """The object that a function's outermost decorator puts in its place, where that is an instance."""
        node, types = decorators_of(function.node)[0], self._program.types
        results: list[Values] = []
        for decorator in types.of(node, function.holder or function):
            if isinstance(decorator, Class):
                results.append((Instance(decorator.scope, True),))
            else:
                made = decorator.result if isinstance(decorator, Returning) else ()
                made = self.returned(decorator) if isinstance(decorator, Function) else made
                results.append(tuple(value for value in made if isinstance(value, Instance)))
        return union(results) or UNKNOWN

    def returned(self, function: Function, call: Call | None = None) -> Values:
        if (declared := self._declared_result(function, call)) is not None:
            values = declared
        else:
            values = self._program.types.remembered(
                (function.scope, "result"), lambda: self._inferred(function.scope)
            )
            values = self._for_receiver(values, function)
        if any(name.endswith("contextmanager") for name in function.scope.decorators):
            return (Container(containers.CONTEXT_MANAGER, self._program.types.items(values)),)
        return values

    def _declared_result(self, function: Function, call: Call | None) -> Values | None:
        for scope in (function.scope, self._program.twin(function.scope)):
            if scope and (annotation := scope.node.child_by_field_name("return_type")):
                values = self._program.annotations.instances(
                    annotation, scope.header, self._solver(function, call)
                )
                return None if values == UNKNOWN else tuple(map(_as_outside, values))
        return None

    def _inferred(self, function: Scope) -> Values:
        types, source = self._program.types, function.source
        if function.kind is ScopeKind.LAMBDA:
            return types.of(field(function.node, "body"), function)
        if source.outside or source.is_stub:
            return UNKNOWN
        if yields := function.yields:
            values: Values = (sequence(union(self._yielded(node, function) for node in yields)),)
        else:
            values = union(types.of(node, function) for node in function.written.returns)
        is_wrapped = not is_property(function) and not TRANSPARENT.issuperset(function.decorators)
        return union((values, UNKNOWN)) if is_wrapped else values

    def _yielded(self, node: Node, function: Scope) -> Values:
        values = union(self._program.types.of(part, function) for part in parts_of(node))
        return (
            self._program.types.items(values)
            if any(part.type == "from" for part in node.children)
            else values
        )

    @staticmethod
    def _for_receiver(values: Values, function: Function) -> Values:
        """`return self` and `return cls()` give the receiver's own class."""
        scope, receiver = function.scope, function.receiver
        if not scope.receiver or not scope.owner_class or not isinstance(receiver, Instance | Class):
            return values
        own = scope.receiver.name
        if values and all(scope.source.text(node).partition("(")[0] == own for node in scope.written.returns):
            itself = Instance(scope.owner_class)
            return tuple(
                Instance(receiver.scope, receiver.exact) if value == itself else value for value in values
            )
        return values

    def declared_member(self, binding: Binding, holder: Instance | Class | Super) -> Values | None:
        """What a field's annotation says, for the arguments of a generic class."""
        annotation = annotation_of(binding)
        if annotation is None or not isinstance(holder, Instance) or not holder.arguments:
            return self._program.variables.declared(binding)
        solve = partial(self._class_argument, holder)
        return self._program.annotations.instances(annotation, binding.scope, solve)

    def _solver(self, function: Function, call: Call | None) -> Solver:
        def solve(name: str) -> Values:
            receiver, scope = function.receiver, function.scope
            if name == "Self":
                return (
                    (Instance(receiver.scope, receiver.exact),)
                    if isinstance(receiver, Instance | Class)
                    else ()
                )
            if isinstance(receiver, Instance) and (given := self._class_argument(receiver, name)):
                return given
            bound = function.is_bound
            found = []
            for index, parameter in enumerate(scope.parameters):
                if bound and index == 0:
                    given = (receiver,) if receiver else ()
                else:
                    given = call.value(index - bound, parameter.name) if call else ()
                found.append(self._solved_by(parameter, given, name))
            return union(found)

        return solve

    def _solved_by(self, parameter: Binding, given: Values, name: str) -> Values:
        annotation, source = annotation_of(parameter), parameter.scope.source
        if annotation is None or name not in (text := source.text(annotation).strip("'\"")):
            return ()
        if text == name and parameter.form is Form.PARAMETER:
            return given
        outer, _, inner = text.removesuffix("]").partition("[")
        if inner == name and outer.rpartition(".")[2].lower() == "type":
            return tuple(Instance(v.scope, v.exact) if isinstance(v, Class) else Unknown.VALUE for v in given)
        if inner == name and outer.rpartition(".")[2] in containers.SEQUENCES:
            return self._program.types.items(given)
        return UNKNOWN

    @staticmethod
    def _class_argument(holder: Instance, name: str) -> Values:
        cls = holder.scope
        names = list(cls.header.bindings) if cls.header.kind is ScopeKind.TYPE_PARAMETERS else []
        bases = cls.node.child_by_field_name("superclasses")
        for base in parts_of(bases) if bases and not names else ():
            names += [cls.source.text(unwrapped(node)) for node in (subscripted(base) or (base, []))[1]]
        return dict(zip(dict.fromkeys(names), holder.arguments, strict=False)).get(name, ())

    def module_named(self, name: Node, scope: Scope) -> Values:
        """The module that `import_module` or `sys.modules` gives for a name."""
        source = scope.source
        if source.text(name) == "__name__":
            return (source.module,)
        text = source.literal(name)
        if not text or text.startswith("."):
            return (Unknown.MODULE,)
        parts = tuple(text.split("."))
        return tuple(self._program.imports.modules_at(parts, len(parts), source))


def _is_given_only_numbers(call: Call) -> bool:
    """As `torch.zeros(2, 3)` is: then nothing leads a library to one of the repository's objects."""
    arguments = call.scope.source.text(field(call.node, "arguments"))
    return re.fullmatch(r"[\s(\[-]*\d[-\d\s.,()\[\]]*", arguments) is not None


def _as_outside(value: Value) -> Value:
    """A library's class is known by its route."""
    if isinstance(value, Instance | Class) and value.scope.source.outside:
        return Outside(value.scope.names, Stage.DECLARED if isinstance(value, Instance) else Stage.NAMED)
    return value
