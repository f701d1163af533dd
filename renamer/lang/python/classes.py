"""Classes: their bases, their subclasses and their members."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from renamer.lang.python.bindings import Binding, Form
from renamer.lang.python.scopes import Scope, ScopeKind
from renamer.lang.python.syntax import (
    above,
    decorators_of,
    field,
    parts_of,
    positional_arguments,
    unwrapped,
    words,
)
from renamer.lang.python.values import Class, Origin, Outside, Stage, Unknown, is_dunder, is_mangled

if TYPE_CHECKING:
    from tree_sitter import Node

    from renamer.lang.python.program import Program

Base = Scope | Outside
_RECORDS = words("s attrs define frozen mutable")
_ENUMS = ("Enum", "IntEnum", "StrEnum", "Flag", "IntFlag")


class Classes:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._ancestors: dict[Scope, list[Base]] = {}
        self._declared: dict[tuple[Scope, str], list[Binding]] = {}
        self._heirs: dict[tuple[Scope, str], list[Scope]] = {}

    def ancestors(self, cls: Scope) -> list[Base]:
        """A class and its bases in the order of look-up. A library's class stands for its own bases too."""
        if cls not in self._ancestors:
            self._ancestors[cls] = [cls]
            lines = [self.ancestors(base) if isinstance(base, Scope) else [base] for base in self.bases(cls)]
            shared_last = dict.fromkeys(base for line in reversed(lines) for base in reversed(line))
            self._ancestors[cls] = [cls, *(base for base in reversed(shared_last) if base is not cls)]
        return self._ancestors[cls]

    def bases(self, cls: Scope) -> Iterator[Base]:
        listed = cls.node.child_by_field_name("superclasses")
        waiting = [node for node in parts_of(listed) if node.type != "keyword_argument"] if listed else []
        while waiting:
            node = unwrapped(waiting.pop(0))
            while node.type == "subscript":
                node = field(node, "value")
            maker = cls.source.last_name(node) if node.type == "call" else ""
            if maker == "with_metaclass":
                waiting[:0] = positional_arguments(node)[1:]
            elif maker in ("namedtuple", "NamedTuple"):
                yield Outside(("collections", "namedtuple"))
            else:
                yield from self._classes_at(node, cls.header)

    def _classes_at(self, node: Node, scope: Scope) -> Iterator[Base]:
        for value in self._program.types.of(node, scope):
            if isinstance(value, Class):
                yield value.scope
            elif not isinstance(value, Outside) or value.stage is not Stage.NAMED:
                yield Outside(("<computed>", scope.source.text(node)))
            elif value.route != ("builtins", "object"):
                yield value

    def metaclasses(self, cls: Scope) -> Iterator[Scope]:
        for base in self.own_ancestors(cls):
            listed = base.node.child_by_field_name("superclasses")
            for node in listed.named_children if listed else ():
                if (
                    node.type == "keyword_argument"
                    and base.source.last_name(field(node, "name")) == "metaclass"
                ):
                    found = self._classes_at(field(node, "value"), base.header)
                    yield from (meta for meta in found if isinstance(meta, Scope))

    def own_ancestors(self, cls: Scope) -> list[Scope]:
        return [base for base in self.ancestors(cls) if isinstance(base, Scope)]

    def derives_from(self, cls: Scope, *names: str) -> bool:
        """Whether a library's class of one of these names is among its bases."""
        return any(isinstance(base, Outside) and base.route[-1] in names for base in self.ancestors(cls))

    def is_enum(self, cls: Scope) -> bool:
        return self.derives_from(cls, *_ENUMS)

    @staticmethod
    def is_record(cls: Scope) -> bool:
        """Whether a decorator makes its constructor from its fields."""
        named = ((cls.source.last_name(node), cls.source.text(node)) for node in decorators_of(cls.node))
        return any(
            (name in _RECORDS or name.endswith("dataclass")) and "init=False" not in text
            for name, text in named
        )

    def is_protocol(self, cls: Scope) -> bool:
        listed = cls.node.child_by_field_name("superclasses")
        return listed is not None and "Protocol" in map(cls.source.last_name, listed.named_children)

    def heirs(self, cls: Scope, name: str) -> list[Scope]:
        """The subclasses that may get a member of this name from somewhere else than `cls`."""
        if (cls, name) not in self._heirs:
            outline = self._program.outline
            headers = [] if cls.source.outside else outline.heirs(cls.name)
            holding = {source.path for source in self._program.holding(name)} if headers else set()
            likely = (header for header in headers if header.several or header.path in holding)
            scopes = (scope for header in likely if (scope := outline.scope_of(header)))
            self._heirs[cls, name] = [scope for scope in scopes if cls in self.ancestors(scope)[1:]]
        return self._heirs[cls, name]

    def declared(self, cls: Scope, name: str) -> list[Binding]:
        """What a class itself, or else its stub, binds to a member's name."""
        if (cls, name) not in self._declared:
            found = self._written(cls, name)
            if not found and not cls.source.is_stub and (stub := self._program.twin(cls)):
                found = self._written(stub, name)
            self._declared[cls, name] = found
        return self._declared[cls, name]

    def _written(self, cls: Scope, name: str) -> list[Binding]:
        source, spelled = cls.source, cls.source.spelled(name)
        if source.data.find(spelled, *cls.node.byte_range) < 0:
            return []
        found = list(cls.bindings.get(name, ()))
        for method in self._methods_holding(cls, spelled):
            for scope in (method, *self._inner_functions(method)):
                for node in scope.written.attributes:
                    member = field(node, "attribute")
                    if source.text(member) == name and self.class_assigned_to(node, scope) is cls:
                        found.append(Binding(name, Form.ATTRIBUTE, member, scope, cls))
        slots = (node for binding in cls.bindings.get("__slots__", ()) for node in _listed_strings(binding))
        return found + [
            Binding(name, Form.SLOT, node, cls, cls) for node in slots if source.literal(node) == name
        ]

    @staticmethod
    def _methods_holding(cls: Scope, spelled: bytes) -> Iterator[Scope]:
        for bindings in cls.bindings.values():
            for binding in bindings:
                holds = cls.source.data.find(b"." + spelled, binding.node.end_byte, binding.effect) >= 0
                if holds and binding.form is Form.FUNCTION:
                    yield binding.opened

    def _inner_functions(self, function: Scope) -> Iterator[Scope]:
        for bindings in function.written.bindings.values():
            for inner in (binding.opened for binding in bindings if binding.form is Form.FUNCTION):
                yield inner
                yield from self._inner_functions(inner)

    def class_assigned_to(self, attribute: Node, scope: Scope) -> Scope | None:
        """The class whose method's `self` or `cls` an attribute is of."""
        holder = field(attribute, "object")
        if holder.type != "identifier":
            return None
        name = scope.source.text(holder)
        function = next((outer for outer in scope.outward() if name in outer.bindings), None)
        if function is None or function.kind is not ScopeKind.FUNCTION:
            return None
        is_receiver = function.receiver is not None and function.receiver.name == name
        return function.owner_class if is_receiver or (name == "self" and function.takes_class) else None

    def member(self, cls: Scope, name: str, skip: int = 0) -> list[Origin]:
        """What look-up finds in a class and its bases. Each that assigns a field declares it."""
        found: list[Origin] = []
        for base in self.ancestors(cls)[skip:]:
            if isinstance(base, Scope):
                bindings = self.declared(base, name)
                found += self._program.names.followed(bindings, name)
                if (is_mangled(name) and bindings) or any(b.form is not Form.ATTRIBUTE for b in bindings):
                    break
            elif not found and self._program.libraries.has_member(base.route, name):
                return [Outside((*base.route, name), Stage.MEMBER)]
        return found

    def overriding(self, cls: Scope, name: str) -> list[Origin]:
        """What subclasses find under a name, where that is not what `cls` finds."""
        inherited = self.member(cls, name)
        found = dict.fromkeys(origin for heir in self.heirs(cls, name) for origin in self.member(heir, name))
        return [origin for origin in found if origin not in inherited]

    def undeclared(self, cls: Scope, name: str) -> list[Origin]:
        """Where a member that no class of the repository declares may come from."""
        if is_dunder(name):
            return [Outside(("builtins", "object", name), Stage.MEMBER)]
        libraries = self._program.libraries
        outside = [base.route for base in self.ancestors(cls) if isinstance(base, Outside)]
        if unread := [route for route in outside if libraries.has_member(route, name) is None]:
            is_computed = unread[0][0] == "<computed>"
            return [Unknown.VALUE if is_computed else Outside((*unread[0], name), Stage.MEMBER)]
        hooks = [hook for hook in self.member(cls, "__getattr__") if isinstance(hook, Binding)]
        answers_by_itself = any("getattr(" not in hook.scope.source.text(above(hook.node)) for hook in hooks)
        return [Unknown.PROXY if answers_by_itself else Unknown.VALUE]


def _listed_strings(binding: Binding) -> list[Node]:
    value = above(binding.node).child_by_field_name("right")
    if value is None:
        return []
    items = [value] if value.type == "string" else parts_of(value)
    return [field(item, "key") if item.type == "pair" else item for item in items]
