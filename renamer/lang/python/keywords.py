"""Which parameter or field a keyword argument sets."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from typing import TYPE_CHECKING

from renamer.lang.python.bindings import Binding, Form
from renamer.lang.python.escapes import CONSTRUCTORS
from renamer.lang.python.guesses import brief
from renamer.lang.python.meaning import NOTHING, Meaning
from renamer.lang.python.members import is_property
from renamer.lang.python.scopes import Scope, Site
from renamer.lang.python.standard import MOCKS, Call
from renamer.lang.python.syntax import above, field, positional_arguments
from renamer.lang.python.values import (
    UNKNOWN,
    Class,
    ContainerMethod,
    Function,
    Instance,
    Outside,
    Route,
    Stage,
    Value,
    Values,
)
from renamer.model import Kind, Role, Symbol

if TYPE_CHECKING:
    from tree_sitter import Node

    from renamer.lang.python.program import Program

_RECORD_DECORATORS = ("dataclass", "s", "attrs", "define", "frozen", "mutable")
_REPLACING = (("dataclasses", "replace"), ("copy", "replace"), ("attr", "evolve"), ("attrs", "evolve"))
_MOCK_CHECKS = (
    "assert_called_with",
    "assert_called_once_with",
    "assert_any_call",
    "assert_awaited_with",
    "call",
)
_BY_KEY = ("get", "pop", "setdefault")


def joined(meanings: Iterable[Meaning]) -> Meaning:
    return reduce(Meaning.joined, meanings, NOTHING)


def is_record(cls: Scope) -> bool:
    """Whether a decorator makes its constructor from its fields."""
    return any(name in _RECORD_DECORATORS or name.endswith("dataclass") for name in cls.decorators)


def keyword_parameter(function: Scope, name: str) -> Binding | None:
    found = next((p for p in function.parameters if p.name == name and p.form is Form.PARAMETER), None)
    listed = field(function.node, "parameters").children if found else []
    slash = next((node for node in listed if node.type == "positional_separator"), None)
    return None if found and slash and found.node.start_byte < slash.start_byte else found


def _outside(route: Route, name: str) -> Meaning:
    return Meaning(Role.USE, (Symbol("python", route, name, Kind.PARAMETER, outside=True),))


class Keywords:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._underway: set[tuple[Scope, str]] = set()

    def in_call(self, node: Node, scope: Scope, name: str) -> Meaning:
        """What a keyword means among the arguments of a call, or the bases of a class."""
        program = self._program
        if node.type != "call":
            return self._of_class_statement(scope.definition(node), name)
        call, function = Call(program, node, scope), field(node, "function")
        method = scope.source.last_name(function) if function.type == "attribute" else ""
        if method in ("_replace", "multiple") and (holders := self._field_holders(call, method)):
            return program.guesses.member(holders, name, scope.source, brief(function, scope))
        if method in _MOCK_CHECKS:
            return self._of_any_function(name, call).joined(self._patched(name, call))
        return joined(self._of(callee, name, call) for callee in self._callees(function, scope))

    def _field_holders(self, call: Call, method: str) -> Values:
        holder = field(field(call.node, "function"), "object")
        if method == "_replace":
            return self._program.types.of(holder, call.scope)
        target = call.scope.source.literal(call.argument(0))
        if call.scope.source.last_name(holder) != "patch":
            return ()
        return (
            self._program.routes.values(tuple(target.split(".")), call.scope.source)
            if target
            else call.value(0)
        )

    def _callees(self, function: Node, scope: Scope) -> Values:
        """What is called, with the overrides that may run in its place."""
        program = self._program
        callees = program.types.of(function, scope) or UNKNOWN
        overrides = (
            program.variables.of_origins(program.classes.overriding(callee.receiver.scope, callee.scope.name))
            for callee in callees
            if isinstance(callee, Function)
            and isinstance(callee.receiver, Instance | Class)
            and not callee.receiver.exact
            and callee.scope.name not in CONSTRUCTORS
            and any(parameter.form is Form.KWARGS for parameter in callee.scope.parameters)
        )
        return callees + tuple(value for values in overrides for value in values)

    def _of(self, callee: Value, name: str, call: Call) -> Meaning:
        match callee:
            case Function():
                return self.of_function(callee.scope, name, call)
            case Class():
                heirs = [] if callee.exact else self._program.classes.heirs(callee.scope, name)
                return joined(self._of_constructor(cls, name, call) for cls in (callee.scope, *heirs))
            case Instance():
                methods = self._program.members.values((callee,), "__call__")
                return joined(
                    self._of(m if not isinstance(m, Instance) else UNKNOWN[0], name, call) for m in methods
                )
            case Outside():
                return self._of_outside(callee, name, call)
            case ContainerMethod():
                return _outside((*callee.container.route, callee.name), name)
        return self._of_unknown(name, call)

    def of_function(self, function: Scope, name: str, call: Call) -> Meaning:
        if parameter := keyword_parameter(function, name):
            return self._program.guesses.proven([parameter])
        rest = next((found for found in function.parameters if found.form is Form.KWARGS), None)
        if rest is None or (function, name) in self._underway:
            return NOTHING
        self._underway.add((function, name))
        uses = function.source.sites(function.source.spelled(rest.name), function)
        meaning = joined(self._forwarded(use, rest, name, call) for use in uses if use.node != rest.node)
        self._underway.remove((function, name))
        return meaning

    def _forwarded(self, use: Site, rest: Binding, name: str, call: Call) -> Meaning:
        """What becomes of a keyword at one use of the `**kwargs` that took it."""
        parent, source = use.parents[0], use.scope.source
        if parent.type == "dictionary_splat" and use.parents[1].type == "argument_list":
            return self.in_call(use.parents[2], use.scope, name)
        key = None
        if parent.type == "subscript":
            key = field(parent, "subscript")
        elif parent.type == "comparison_operator":
            key = parent.named_children[0]
        elif (
            parent.type == "attribute"
            and source.last_name(parent) in _BY_KEY
            and use.parents[1].type == "call"
        ):
            key = source.argument(use.parents[1], 0)
        if (text := source.literal(key)) is not None:
            return _outside((*rest.scope.names, f"**{rest.name}"), name) if text == name else NOTHING
        if parent.type in ("if_statement", "not_operator") or source.last_name(parent) == "update":
            return NOTHING
        cls = rest.scope.owner_class
        fields = self._program.classes.member(cls, name) if cls and b"setattr(" in source.data else []
        fields = fields or (
            self._program.classes.member(cls, name) if cls and b"__dict__" in source.data else []
        )
        reached = self._program.guesses.proven([*fields, *self.set_from_dictionaries(name)])
        return reached.doubted(f"`{rest.scope.name}` keeps it in `**{rest.name}`, which may be passed on")

    def set_from_dictionaries(self, name: str) -> list[Binding]:
        """The parameters and fields of this name that some call fills with `**`."""
        declared, escapes = self._program.declarations.named(name), self._program.escapes
        fields = [found for found in declared.members if self._is_constructor_field(found)]
        return [
            found
            for found in declared.parameters + fields
            if escapes.is_called_with_a_dictionary(found.owner)
        ]

    def _is_constructor_field(self, member: Binding) -> bool:
        is_annotated = member.form in (Form.ANNOTATED, Form.ASSIGNED) and above(
            member.node
        ).child_by_field_name("type")
        has_base = any(isinstance(base, Outside) for base in self._program.classes.ancestors(member.owner))
        return is_record(member.owner) or bool(is_annotated and has_base)

    def _of_constructor(self, cls: Scope, name: str, call: Call) -> Meaning:
        program = self._program
        members = program.classes.member(cls, name)
        fields = [m for m in members if isinstance(m, Binding) and m.form in (Form.ANNOTATED, Form.ASSIGNED)]
        for base in program.classes.ancestors(cls):
            if isinstance(base, Outside):
                if not fields and program.libraries.has_member(base.route, "__init__") is not False:
                    return _outside(base.route, name)
                continue
            methods = [found for method in CONSTRUCTORS for found in program.classes.declared(base, method)]
            if methods:
                meaning = joined(
                    self._of(value, name, call) for value in program.variables.of_origins(methods)
                )
                is_passed_to_a_library = all(target.outside for target in meaning.targets) and meaning.targets
                return program.guesses.proven(fields) if fields and is_passed_to_a_library else meaning
            if is_record(base) and fields:
                break
        return program.guesses.proven(fields)

    def _of_class_statement(self, cls: Scope, name: str) -> Meaning:
        classes, call = self._program.classes, Call(self._program, cls.node, cls.header)
        hooks = classes.member(cls, "__init_subclass__", skip=1)
        hooks += [
            found
            for meta in classes.metaclasses(cls)
            for m in CONSTRUCTORS
            for found in classes.member(meta, m)
        ]
        functions = (
            value for value in self._program.variables.of_origins(hooks) if isinstance(value, Function)
        )
        return joined(self.of_function(function.scope, name, call) for function in functions)

    def _of_outside(self, callee: Outside, name: str, call: Call) -> Meaning:
        program, route, source = self._program, callee.route, call.scope.source
        if route in _REPLACING:
            return program.guesses.member(
                call.value(0), name, source, brief(call.argument(0) or call.node, call.scope)
            )
        if route in (("functools", "partial"), ("functools", "partialmethod")):
            return joined(self._of(value, name, call) for value in call.value(0))
        if route[-1] in MOCKS[:-1] and not program.libraries.has_member(route, name):
            return program.guesses.member(UNKNOWN, name, source, "the mock")
        if callee.stage is Stage.MEMBER and program.libraries.has_member(route[:-1], route[-1]) is False:
            return self._of_unknown(name, call)
        handed = self._handed_on(name, call)
        if handed.targets and route[-1] in (
            "submit",
            "raises",
            "assertRaises",
            "assertRaisesRegex",
            "to_thread",
        ):
            return handed
        return _outside(route, name).joined(handed)

    def _handed_on(self, name: str, call: Call) -> Meaning:
        """What a keyword sets in the functions that the same call is given, as in `submit(f, x=1)`."""
        given = [node for node in positional_arguments(call.node) if node.type in ("identifier", "attribute")]
        values = (value for node in given for value in self._program.types.of(node, call.scope))
        meaning = joined(
            self._of(value, name, call) for value in values if isinstance(value, Function | Class)
        )
        return Meaning(targets=tuple(target for target in meaning.targets if not target.outside))

    def _of_unknown(self, name: str, call: Call) -> Meaning:
        program, function, source = self._program, field(call.node, "function"), call.scope.source
        guess = Meaning(guess=f"it is not known what `{brief(function, call.scope)}` is")
        declared = program.declarations.named(name)
        if not declared.parameters and not declared.members:
            return guess
        method = source.last_name(function) if function.type == "attribute" else ""
        members = program.declarations.named(method).members if method else []
        functions = list(program.outline.functions(method)) if method else []
        libraries = program.libraries.with_member(method, source) if method else []
        meanings = [self.of_function(found, name, call) for found in functions]
        meanings += [_outside(library.route, name) for library in libraries]
        meanings += [self._of_constructor(found.opened, name, call) for found in self._classes_named(method)]
        if not meanings or any(
            found.form not in (Form.FUNCTION, Form.CLASS) or _is_a_property(found) for found in members
        ):
            meanings.append(self._of_any_function(name, call))
        return joined([guess, *meanings, self._handed_on(name, call)])

    def _classes_named(self, name: str) -> list[Binding]:
        if not name[:1].isupper():
            return []
        declared = self._program.declarations.named(name)
        return [found for found in declared.globals + declared.members if found.form is Form.CLASS]

    def _of_any_function(self, name: str, call: Call) -> Meaning:
        """Every parameter of this name whose function is handed around."""
        program, declared = self._program, self._program.declarations.named(name)
        fields = [found for found in declared.members if self._is_constructor_field(found)]
        own = [found for found in declared.parameters + fields if program.escapes.of_function(found.owner)]
        libraries = program.libraries.with_parameter(name, call.scope.source) if own else []
        guess = f"it is not known what `{brief(field(call.node, 'function'), call.scope)}` is"
        return program.guesses.proven([*own, *libraries])._replace(guess=guess)

    def _patched(self, name: str, call: Call) -> Meaning:
        """The parameters of functions that the file names in a string, which a mock may stand for."""
        data, found = call.scope.source.data, []
        for parameter in self._program.declarations.named(name).parameters:
            function = parameter.owner
            callee = (
                function.owner_class if function.name in CONSTRUCTORS and function.owner_class else function
            )
            if any(callee.name.encode() + quote in data for quote in (b'"', b"'")):
                found.append(parameter)
        return self._program.guesses.proven(found)


def _is_a_property(member: Binding) -> bool:
    return member.form is Form.FUNCTION and is_property(member.opened)
