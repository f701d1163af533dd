"""What `value.name` reaches."""

from __future__ import annotations

from typing import TYPE_CHECKING

from renamer.lang.python.annotations import class_of
from renamer.lang.python.bindings import Binding, Form
from renamer.lang.python.containers import CAUGHT
from renamer.lang.python.modules import Module
from renamer.lang.python.scopes import Scope
from renamer.lang.python.standard import returns_plain
from renamer.lang.python.syntax import field, parts_of
from renamer.lang.python.values import (
    UNKNOWN,
    Class,
    Container,
    ContainerMethod,
    Function,
    Instance,
    Origin,
    Outside,
    Returning,
    Stage,
    Super,
    Unknown,
    Value,
    Values,
    is_dunder,
    is_mangled,
    plain,
    union,
)

if TYPE_CHECKING:
    from tree_sitter import Node

    from renamer.lang.python.program import Program

_TEXT = ("__name__", "__qualname__", "__module__", "__doc__", "__file__")


def is_property(function: Scope) -> bool:
    return any(
        "property" in name.lower() or name in ("getter", "setter", "deleter") for name in function.decorators
    )


class Members:
    def __init__(self, program: Program) -> None:
        self._program = program

    def origins(self, holders: Values, name: str) -> list[Origin]:
        """The declarations that a use depends on."""
        return [origin for holder in self.likely(holders, name) for origin in self._origins(holder, name)]

    def likely(self, holders: Values, name: str) -> Values:
        """The possibilities that a use leaves: of `str | Key`, only a `Key` has the member `key`."""
        if len(holders) < 2:
            return holders or UNKNOWN
        known = [each for each in holders if isinstance(each, Instance | Class | Container | Outside)]
        typed = [each for each in known if not isinstance(each, Outside) or each.stage is not Stage.MEMBER]
        lacking = [each for each in typed if self._origins(each, name) == [Unknown.VALUE]]
        return holders if lacking == typed else tuple(each for each in holders if each not in lacking)

    def origins_of(self, node: Node, scope: Scope) -> list[Origin]:
        """Where a name, an attribute or a pattern's dotted name leads."""
        types, text = self._program.types, scope.source.text
        if node.type == "attribute":
            return self.origins(types.of(field(node, "object"), scope), text(field(node, "attribute")))
        if node.type not in ("identifier", "dotted_name"):
            return []
        *route, name = map(text, parts_of(node) or [node])
        if route:
            return self.origins(types.dotted(route, scope, node.start_byte), name)
        return self._program.names.look_up(name, scope, node.start_byte)

    def _origins(self, holder: Value, name: str) -> list[Origin]:
        match holder:
            case Module():
                found = self._program.names.exported(holder, name)
                return found or (self._program.imports.within(holder, name) if name.startswith("_") else [])
            case Instance() | Class():
                return self._of_class(holder, name)
            case Super():
                return self._after(holder.scope, name)
            case Outside():
                return [self._of_outside(holder, name)]
            case Function():
                if not holder.scope.decorators:
                    return [Outside(("builtins", "function", name), Stage.MEMBER)]
                return self.origins(self._program.calls.decorated(holder.scope), name)
            case Container(route) if route == CAUGHT:
                return [Outside((*route, name), Stage.MEMBER)]
            case Container():
                return [self._of_outside(Outside(holder.route, Stage.DECLARED), name)]
            case Unknown.OWN_MODULE:
                return [self._program.names.handed_out(name)]
        return [Unknown.MODULE if holder is Unknown.MODULE else Unknown.VALUE]

    def _of_class(self, holder: Instance | Class, name: str) -> list[Origin]:
        classes, cls = self._program.classes, holder.scope
        found = classes.member(cls, name)
        if not found and isinstance(holder, Class):
            found = [origin for meta in classes.metaclasses(cls) for origin in classes.member(meta, name)]
        if not found and not holder.exact and not is_dunder(name):
            found = classes.overriding(cls, name)
        return found or classes.undeclared(cls, name)

    def _after(self, cls: Scope, name: str) -> list[Origin]:
        """What `super()` finds, which for a mixin is in the classes that it is mixed with."""
        classes = self._program.classes
        found = classes.member(cls, name, skip=1)
        for heir in () if found else classes.heirs(cls, name):
            found += classes.member(heir, name, skip=classes.ancestors(heir).index(cls) + 1)
        return found or classes.undeclared(cls, name)

    def _of_outside(self, holder: Outside, name: str) -> Origin:
        route = (*holder.route, name)
        if holder.stage in (Stage.NAMED, Stage.ABSENT):
            return Outside(route)
        if holder.stage is Stage.MEMBER or self._program.libraries.lacks(holder, name):
            return Unknown.VALUE
        return Outside(route, holder.stage)

    def values(self, holders: Values, name: str) -> Values:
        return union(self._values(holder, name) for holder in self.likely(holders, name))

    def _values(self, holder: Value, name: str) -> Values:
        if holder is Unknown.MODULE:
            return Unknown.VALUE, self._program.names.handed_out(name)
        if name in _TEXT:
            return plain("str")
        if name == "__class__":
            return (class_of(holder),)
        if isinstance(holder, Container):
            is_caught = holder.route == CAUGHT and name in ("value", "exception")
            return holder.items if is_caught else (ContainerMethod(holder, name),)
        if isinstance(holder, Outside) and holder.stage in (Stage.INSTANCE, Stage.DECLARED):
            route = (*holder.route, name)
            return (Outside(route, Stage.PLAIN if returns_plain(route) else Stage.MEMBER),)
        if isinstance(holder, Instance | Class) and name in ("_replace", "_make"):
            return (Returning((Instance(holder.scope, holder.exact),)),)
        origins = self._origins(holder, name)
        if isinstance(holder, Instance | Class | Super):
            key = type(holder).__name__, holder, name
            return self._program.types.remembered(key, lambda: self._of_members(holder, name, origins))
        return self._program.variables.of_origins(origins) if origins else UNKNOWN

    def _of_members(self, holder: Instance | Class | Super, name: str, origins: list[Origin]) -> Values:
        classes = self._program.classes
        bindings = [origin for origin in origins if isinstance(origin, Binding)]
        if classes.is_enum(holder.scope) and isinstance(holder, Class) and _are_assigned(bindings):
            return (Instance(holder.scope, True),)
        declared = (self._program.calls.declared_member(binding, holder) for binding in bindings)
        if values := next(filter(None, declared), None):
            return values
        if (
            not isinstance(holder, Super)
            and not holder.exact
            and not is_mangled(name)
            and not _say_result(bindings)
        ):
            origins = origins + classes.overriding(holder.scope, name)
        receiver = Instance(holder.scope) if isinstance(holder, Super) else holder
        return union(self._bound(origin, receiver) for origin in origins) or UNKNOWN

    def _bound(self, origin: Origin, receiver: Instance | Class) -> Values:
        values = self._program.variables.of_origins([origin])
        if not isinstance(origin, Binding) or origin.form is Form.ATTRIBUTE:
            return values
        return union(self._through_class(value, receiver) for value in values)

    def _through_class(self, value: Value, receiver: Instance | Class) -> Values:
        """What an attribute of the class gives: a function is bound, and a descriptor is asked."""
        if isinstance(value, Instance) and self._program.classes.declared(value.scope, "__get__"):
            return UNKNOWN
        if isinstance(value, Outside) and value.stage is Stage.INSTANCE:  # a library's descriptor, perhaps
            return UNKNOWN
        if not isinstance(value, Function):
            return (value,)
        if not is_property(value.scope):
            return (Function(value.scope, receiver),)
        if {"setter", "deleter"} & set(value.scope.decorators):
            return ()
        return self._program.calls.returned(Function(value.scope, receiver))


def _are_assigned(bindings: list[Binding]) -> bool:
    return bool(bindings) and all(binding.form is Form.ASSIGNED for binding in bindings)


def _say_result(bindings: list[Binding]) -> bool:
    """Whether these are methods with an annotated result, to which overrides keep."""
    functions = (
        b.form is Form.FUNCTION and b.opened.node.child_by_field_name("return_type") for b in bindings
    )
    return bool(bindings) and all(functions)
