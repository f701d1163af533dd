"""Which parameter or field a keyword argument sets."""

from __future__ import annotations

from typing import TYPE_CHECKING

from renamer.lang.python.bindings import Binding, Form
from renamer.lang.python.guesses import brief
from renamer.lang.python.meaning import NOTHING, Meaning, joined
from renamer.lang.python.members import is_property
from renamer.lang.python.scopes import Scope, ScopeKind, Site
from renamer.lang.python.standard import MOCKS, Call
from renamer.lang.python.syntax import above, field, positional_arguments, words
from renamer.lang.python.values import (
    CONSTRUCTORS,
    UNKNOWN,
    Class,
    ContainerMethod,
    Function,
    Instance,
    Origin,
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

_REPLACING = (("dataclasses", "replace"), ("copy", "replace"), ("attr", "evolve"), ("attrs", "evolve"))
_PARTIAL = (("functools", "partial"), ("functools", "partialmethod"))
_CALLING = words("submit raises assertRaises assertRaisesRegex to_thread")  # the function that they are given
_MOCK_CHECKS = words("assert_called_with assert_called_once_with assert_any_call assert_awaited_with")
_HARMLESS = words("if_statement not_operator")


def _outside(route: Route, name: str) -> Meaning:
    return Meaning(Role.USE, (Symbol("python", route, name, Kind.PARAMETER, outside=True),))


class Keywords:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._underway: set[tuple[Binding, str]] = set()

    def in_call(self, node: Node, scope: Scope, name: str) -> Meaning:
        """What a keyword means among the arguments of a call, or the bases of a class."""
        if node.type != "call":
            return self._of_class_statement(scope.definition(node), name)
        call, function = Call(self._program, node, scope), field(node, "function")
        method = scope.source.last_name(function) if function.type == "attribute" else ""
        if holders := self._having_it_set(call, method):
            return self._program.guesses.member(holders, name, scope.source, brief(function, scope))
        if method in _MOCK_CHECKS:
            return self._of_any_function(name, call).joined(self._of_patched(name, call))
        return joined(
            self._of(callee, name, call) for callee in self._program.types.of(function, scope) or UNKNOWN
        )

    def _having_it_set(self, call: Call, method: str) -> Values:
        """The object whose attributes the keywords of `_replace` and `patch.multiple` are."""
        holder, source = field(field(call.node, "function"), "object"), call.scope.source
        if method == "_replace":
            return self._program.types.of(holder, call.scope)
        if method != "multiple" or source.last_name(holder) != "patch":
            return ()
        target = source.literal(call.argument(0))
        return self._program.routes.values(tuple(target.split(".")), source) if target else call.value(0)

    def _of_overrides(self, method: Function, name: str, call: Call) -> Meaning:
        """What a keyword sets in the overrides of a method that does not name it."""
        program, cls = self._program, method.scope.owner_class
        is_overridable = isinstance(method.receiver, Instance | Class) and not method.receiver.exact
        if not cls or not is_overridable or method.scope.name in CONSTRUCTORS:
            return NOTHING
        overrides = program.variables.of_origins(program.classes.overriding(cls, method.scope.name))
        return joined(
            self.of_function(each.scope, name, call) for each in overrides if isinstance(each, Function)
        )

    def _of(self, callee: Value, name: str, call: Call) -> Meaning:
        match callee:
            case Function():
                meaning = self.of_function(callee.scope, name, call)
                is_named = callee.scope.keyword_parameter(name) is not None
                return meaning if is_named else meaning.joined(self._of_overrides(callee, name, call))
            case Class():
                heirs = [] if callee.exact else self._program.classes.heirs(callee.scope, name)
                return joined(self._of_constructor(cls, name, call) for cls in (callee.scope, *heirs))
            case Instance():
                methods = self._program.members.values((callee,), "__call__")
                return joined(
                    self._of(each, name, call) for each in methods if not isinstance(each, Instance)
                )
            case Outside():
                return self._of_outside(callee, name, call)
            case ContainerMethod():
                return _outside((*callee.container.route, callee.name), name)
        return self._of_unknown(name, call)

    def of_function(self, function: Scope, name: str, call: Call) -> Meaning:
        if parameter := function.keyword_parameter(name):
            return self._program.guesses.proven([parameter])
        return self._in_dictionary(function.kwargs, name, call) if function.kwargs else NOTHING

    def _in_dictionary(self, parameter: Binding, name: str, call: Call) -> Meaning:
        """What becomes of a keyword that a function holds in a dictionary."""
        if (parameter, name) in self._underway:
            return NOTHING
        self._underway.add((parameter, name))
        source = parameter.scope.source
        uses = [
            use
            for use in source.sites(source.spelled(parameter.name), parameter.scope)
            if use.node != parameter.node
        ]
        meaning = joined(self._at_use(use, parameter, name, call) for use in uses)
        self._underway.remove((parameter, name))
        return meaning

    def _at_use(self, use: Site, parameter: Binding, name: str, call: Call) -> Meaning:
        parent, source, function = use.parents[0], use.scope.source, parameter.scope
        if parent.type == "dictionary_splat" and (forwarding := use.parent.call_given):
            return self.in_call(forwarding, use.scope, name)
        if (key := source.literal(_key_asked(use))) is not None:
            return _outside((*function.names, f"**{parameter.name}"), name) if key == name else NOTHING
        if parent.type in _HARMLESS or source.last_name(parent) in ("update", "popitem"):
            return NOTHING
        if takers := self._parameters_given(use):
            return joined(self._in_dictionary(taker, name, call) for taker in takers)
        cls, sets_attributes = function.owner_class, b"setattr(" in source.data or b"__dict__" in source.data
        reached: list[Origin] = self._program.classes.member(cls, name) if cls and sets_attributes else []
        reached += self._program.guesses.attached(cls, name) if cls and sets_attributes else []
        meaning = self._program.guesses.proven([*reached, *self.set_from_dictionaries(name)])
        return meaning.doubted(f"`{function.name}` keeps it in `{parameter.name}`, which may be passed on")

    def _parameters_given(self, argument: Site) -> list[Binding]:
        """The parameters that a positional argument goes to, if all are known."""
        call = argument.call_given
        given = positional_arguments(call) if call else []
        if call is None or argument.node not in given:
            return []
        found = []
        for callee in self._program.types.of(field(call, "function"), argument.scope):
            if not isinstance(callee, Function):
                return []
            index = given.index(argument.node) + callee.is_bound
            found += callee.scope.parameters[index : index + 1]
        return found if all(parameter.form is Form.PARAMETER for parameter in found) else []

    def set_from_dictionaries(self, name: str) -> list[Binding]:
        """The parameters and fields of this name that some call fills with `**`."""
        is_unpacked_into = self._program.escapes.is_called_with_a_dictionary
        return [found for found in self._settable(name) if is_unpacked_into(found.owner)]

    def _settable(self, name: str) -> list[Binding]:
        """Everything that a keyword can set."""
        classes, declared = self._program.classes, self._program.declarations.named(name)

        def is_in_constructor(member: Binding) -> bool:
            has_base = any(isinstance(base, Outside) for base in classes.ancestors(member.owner))
            is_annotated = above(member.node).child_by_field_name("type") is not None
            return _is_class_variable(member) and (
                classes.is_record(member.owner) or (is_annotated and has_base)
            )

        return declared.parameters + list(filter(is_in_constructor, declared.members))

    def _of_constructor(self, cls: Scope, name: str, call: Call) -> Meaning:
        """A field is a keyword too where a decorator or a library's class makes the constructor."""
        program, classes = self._program, self._program.classes
        fields = program.guesses.proven(filter(_is_class_variable, classes.member(cls, name)))
        for base in classes.ancestors(cls):
            if isinstance(base, Outside):
                if not fields.targets and program.libraries.has_member(base.route, "__init__") is not False:
                    return _outside(base.route, name)
            elif methods := [found for method in CONSTRUCTORS for found in classes.declared(base, method)]:
                meaning = joined(
                    self._of(value, name, call) for value in program.variables.of_origins(methods)
                )
                goes_to_a_library = meaning.targets and all(target.outside for target in meaning.targets)
                return fields if fields.targets and goes_to_a_library else meaning
            elif classes.is_record(base) and fields.targets:
                break
        return fields

    def _of_class_statement(self, cls: Scope, name: str) -> Meaning:
        classes, call = self._program.classes, Call(self._program, cls.node, cls.header)
        hooks = classes.member(cls, "__init_subclass__", skip=1)
        for meta in classes.metaclasses(cls):
            hooks += [found for method in CONSTRUCTORS for found in classes.member(meta, method)]
        values = self._program.variables.of_origins(hooks)
        return joined(
            self.of_function(hook.scope, name, call) for hook in values if isinstance(hook, Function)
        )

    def _of_outside(self, callee: Outside, name: str, call: Call) -> Meaning:
        program, route, source = self._program, callee.route, call.scope.source
        if route in _REPLACING:
            subject = brief(call.argument(0) or call.node, call.scope)
            return program.guesses.member(call.value(0), name, source, subject)
        if route in _PARTIAL:
            return joined(self._of(value, name, call) for value in call.value(0))
        if route[-1] in MOCKS:
            return program.guesses.member(UNKNOWN, name, source, "the mock")
        if route[-2:] == ("mock", "call"):
            return self._of_any_function(name, call).joined(self._of_patched(name, call))
        if callee.stage is Stage.MEMBER and not self._is_a_method(route, call):
            return self._of_unknown(name, call)
        handed = self._of_functions_given(name, call)
        return handed if handed.targets and route[-1] in _CALLING else _outside(route, name).joined(handed)

    def _is_a_method(self, route: Route, call: Call) -> bool:
        """Whether a member of a library's object is called as its method, and is not a field."""
        libraries = self._program.libraries
        is_direct = call.scope.source.last_name(call.node) == route[-1]
        return is_direct and libraries.has_member(route[:-1], route[-1]) is not False

    def _of_functions_given(self, name: str, call: Call) -> Meaning:
        """What a keyword sets in the functions that the same call is given, as in `submit(f, x=1)`."""
        given = [node for node in positional_arguments(call.node) if node.type in ("identifier", "attribute")]
        values = (value for node in given for value in self._program.types.of(node, call.scope))
        meaning = joined(
            self._of(value, name, call) for value in values if isinstance(value, Function | Class)
        )
        return Meaning(targets=tuple(target for target in meaning.targets if not target.outside))

    def _of_unknown(self, name: str, call: Call) -> Meaning:
        declared, function = self._program.declarations.named(name), field(call.node, "function")
        if not declared.parameters and not declared.members:
            return _unknown(call)
        if function.type == "attribute":
            meaning = self._of_any_method(call.scope.source.last_name(function), name, call)
        else:
            meaning = self._of_any_function(name, call)
        return joined([_unknown(call), meaning, self._of_functions_given(name, call)])

    def _of_any_method(self, method: str, name: str, call: Call) -> Meaning:
        program, declared = self._program, self._program.declarations.named(method)
        classes = [found.opened for found in declared.globals + declared.members if found.form is Form.CLASS]
        libraries = program.libraries.with_keyword(method, name, call.scope.source)
        meanings = [self.of_function(function, name, call) for function in program.outline.functions(method)]
        meanings += [self._of_constructor(cls, name, call) for cls in classes]
        meanings += [_outside(library.route, name) for library in libraries]
        is_declared = meanings or program.libraries.with_member(method, call.scope.source)
        if not is_declared or any(map(_holds_a_callable, declared.members)):
            meanings.append(self._of_any_function(name, call))
        return joined(meanings)

    def _of_any_function(self, name: str, call: Call) -> Meaning:
        """Every parameter of this name whose function is handed around."""
        program = self._program
        own = [
            found
            for found in self._settable(name)
            if _may_take(found.owner, call) and program.escapes.of_callee(found.owner)
        ]
        libraries = program.libraries.with_parameter(name, call.scope.source) if own else []
        return _unknown(call).joined(program.guesses.proven([*own, *libraries]))

    def _of_patched(self, name: str, call: Call) -> Meaning:
        """The parameters of what the file names in a string, for which a mock may stand."""
        source = call.scope.source

        def is_patched(found: Binding) -> bool:
            callee = (found.owner.name in CONSTRUCTORS and found.owner.owner_class) or found.owner
            return any(source.spelled(callee.name + quote) in source.data for quote in "\"'")

        return self._program.guesses.proven(found for found in self._settable(name) if is_patched(found))


def _unknown(call: Call) -> Meaning:
    return Meaning(guess=f"it is not known what `{brief(field(call.node, 'function'), call.scope)}` is")


def _may_take(callee: Scope, call: Call) -> bool:
    """Whether a function has a parameter for every keyword of a call."""
    given = (node for node in field(call.node, "arguments").children if node.type == "keyword_argument")
    keywords = {call.scope.source.text(field(node, "name")) for node in given}
    takes_any = callee.kind is ScopeKind.CLASS or callee.kwargs is not None or bool(callee.decorators)
    return takes_any or keywords <= {parameter.name for parameter in callee.parameters}


def _key_asked(dictionary: Site) -> Node | None:
    """The `k` of `d[k]`, `k in d` and `d.get(k)`."""
    parent, source = dictionary.parents[0], dictionary.scope.source
    if parent.type == "subscript":
        return field(parent, "subscript")
    if parent.type == "comparison_operator":
        return parent.named_children[0]
    is_method = parent.type == "attribute" and dictionary.parents[1].type == "call"
    is_by_key = is_method and source.last_name(parent) in ("get", "pop", "setdefault")
    return source.argument(dictionary.parents[1], 0) if is_by_key else None


def _is_class_variable(member: Origin) -> bool:
    return isinstance(member, Binding) and member.form in (Form.ANNOTATED, Form.ASSIGNED)


def _holds_a_callable(member: Binding) -> bool:
    """Whether calling a member calls something that was stored in it."""
    return is_property(member.opened) if member.form is Form.FUNCTION else member.form is not Form.CLASS
