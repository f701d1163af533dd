"""The values that bindings give to names."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from renamer.lang.python import containers
from renamer.lang.python.bindings import SEQUENCE_TARGETS, TARGET_GROUPS, Binding, Form
from renamer.lang.python.flow import pattern_class
from renamer.lang.python.scopes import Scope, ScopeKind, Site
from renamer.lang.python.syntax import above, field, is_field, parts_of, positional_arguments
from renamer.lang.python.values import (
    UNKNOWN,
    Class,
    Container,
    Function,
    Instance,
    Origin,
    Unknown,
    Value,
    Values,
    mapping,
    plain,
    sequence,
    union,
)

if TYPE_CHECKING:
    from tree_sitter import Node

    from renamer.lang.python.program import Program

_APPLYING = ("sorted", "min", "max", "filter", "map")
_MUTABLE = ("list", "set", "dict", "deque", "defaultdict", "OrderedDict")


def annotation_of(binding: Binding) -> Node | None:
    parent = above(binding.node)
    if binding.form in (Form.ATTRIBUTE, Form.ARGS, Form.KWARGS):
        parent = above(parent)
    return parent.child_by_field_name("type")


class Variables:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._types = program.types

    def of_origins(self, origins: Iterable[Origin]) -> Values:
        return union(self.of(origin) if isinstance(origin, Binding) else (origin,) for origin in origins)

    def of(self, binding: Binding) -> Values:
        return self._types.remembered(
            (binding.node, binding.owner, binding.name), lambda: self._value(binding)
        )

    def _value(self, binding: Binding) -> Values:
        match binding.form:
            case Form.FUNCTION:
                return (Function(binding.opened),)
            case Form.CLASS:
                cls = binding.opened
                return (Class((cls.source.is_stub and self._program.twin(cls)) or cls),)
            case Form.ALIAS | Form.IMPORT:
                return self.of_origins(self._program.imports.bound_by(binding)) or UNKNOWN
            case Form.PARAMETER:
                return self._parameter(binding)
            case Form.ARGS:
                return (sequence(self.declared(binding) or UNKNOWN, "tuple"),)
            case Form.KWARGS:
                return (mapping(plain("str"), self.declared(binding) or UNKNOWN),)
            case Form.SLOT:
                return ()
            case Form.TYPE:
                return UNKNOWN
        return self._variable(binding)

    def declared(self, binding: Binding) -> Values | None:
        """What its own annotation says, if that says anything."""
        annotation = annotation_of(binding)
        if annotation is None:
            return None
        is_parameter = binding.form in (Form.PARAMETER, Form.ARGS, Form.KWARGS)
        values = self._program.annotations.instances(
            annotation, binding.scope.header if is_parameter else binding.scope
        )
        return None if values == UNKNOWN else values

    def _parameter(self, binding: Binding) -> Values:
        function = binding.scope
        if binding == function.receiver and (cls := function.owner_class):
            return (Class(cls, False) if function.takes_class else Instance(cls),)
        if function.kind is ScopeKind.LAMBDA:
            return (self._applied_to(function) if binding == function.parameters[0] else ()) or UNKNOWN
        if declared := self.declared(binding):
            return declared
        stub = self._program.twin(function) if not function.source.is_stub else None
        twins = [twin for twin in stub.parameters if twin.name == binding.name] if stub else []
        return self.of_origins(twins) or self._program.fixtures.value(binding) or UNKNOWN

    def _applied_to(self, function: Scope) -> Values:
        """The items that a builtin hands to a lambda, as in `sorted(items, key=lambda item: ...)`."""
        around = function.header
        call = around.locate(function.node).call_given
        if call is None or self._program.calls.is_own(call, around):
            return ()
        callee, given = field(call, "function"), [n for n in positional_arguments(call) if n != function.node]
        name = around.source.last_name(callee)
        if name == "sort" and callee.type == "attribute":
            given = [field(callee, "object")]
        elif name not in _APPLYING or callee.type != "identifier":
            return ()
        return self._types.items(self._types.of(given[0], around)) if len(given) == 1 else ()

    def _variable(self, binding: Binding) -> Values:
        if (declared := self.declared(binding)) is not None:
            return declared
        target = above(binding.node) if binding.form is Form.ATTRIBUTE else binding.node
        values = self._assigned(target, binding.scope)
        if any(isinstance(value, Container) and value.route[-1] in _MUTABLE for value in values):
            values = self._filled(values, binding)
        if Unknown.VALUE in values or any(isinstance(value, Container) for value in values):
            others = binding.owner.bindings.get(binding.name, ())
            return next(filter(None, map(self.declared, others)), values)
        return values

    def _assigned(self, target: Node, scope: Scope) -> Values:
        parent, types = above(target), self._types
        match parent.type:
            case "assignment":
                value = parent.child_by_field_name("right")
                return types.of(value, scope) if value else UNKNOWN
            case "augmented_assignment":
                return types.of(parent, scope)
            case "named_expression":
                return types.of(field(parent, "value"), scope)
            case "for_statement" | "for_in_clause":
                iterable = field(parent, "right")
                around = scope.locate(iterable).scope if parent.type == "for_in_clause" else scope
                return types.items(types.of(iterable, around)) or UNKNOWN
            case "as_pattern_target":
                subject, holder = parts_of(above(parent))[0], above(above(parent))
                if holder.type == "except_clause":
                    return self._program.annotations.instances(subject, scope)
                return types.entered(types.of(subject, scope))
            case "as_pattern" if cls := pattern_class(parent):
                return self._program.annotations.instances(cls, scope)
            case "list_splat_pattern" | "list_splat":
                return (sequence(types.items(self._assigned(above(parent), scope))),)
            case "delete_statement":
                return ()
            case kind if kind in TARGET_GROUPS:
                return self._unpacked(target, parent, scope)
        return UNKNOWN

    def _unpacked(self, target: Node, group: Node, scope: Scope) -> Values:
        whole, parts = self._assigned(group, scope), parts_of(group)
        in_parentheses = group.type == "tuple_pattern" and group.child_count == 3
        if group.type not in SEQUENCE_TARGETS or in_parentheses:
            return whole
        index = parts.index(target)
        after_star = any("splat" in part.type for part in parts[:index])
        return self._types.unpacked(whole, index - len(parts) if after_star else index)

    def _filled(self, values: Values, binding: Binding) -> Values:
        """Containers, with what the code around puts into them later."""
        is_mapping = any(isinstance(value, Container) and value.entries is not None for value in values)
        additions = list(self._additions(binding, is_mapping))
        items, entries = union(item for item, _ in additions), union(entry for _, entry in additions)
        filled = (containers.merged(v, items, entries) if isinstance(v, Container) else v for v in values)
        return tuple(map(_unknown_if_empty, filled))

    def _additions(self, binding: Binding, is_mapping: bool) -> Iterator[tuple[Values, Values]]:
        """Each item, or key and value, that is put into a container of this name."""
        source, owner, types = binding.scope.source, binding.owner, self._types
        within = owner if owner.kind is ScopeKind.FUNCTION else None
        for site in source.sites(source.spelled(binding.name), within):
            use = site.parent if is_field(site.node, site.parents[0], "attribute") else site
            if self._is_of_another_class(use, binding):
                continue
            parent, outer = use.parents[0], above(use.parents[0])
            if parent.type == "subscript" and outer.type == "assignment" and is_field(parent, outer, "left"):
                stored, index = types.of(outer, use.scope), field(parent, "subscript")
                stored = types.items(stored) if index.type == "slice" else stored
                yield types.of(index, use.scope) if is_mapping else stored, stored
            elif parent.type == "attribute" and is_field(parent, outer, "function"):
                yield from self._added_by(source.last_name(parent), outer, use.scope)

    def _is_of_another_class(self, use: Site, member: Binding) -> bool:
        """Whether `self.name` stands in a class that shares no instance with the member's."""
        if use.node.type != "attribute" or member.owner.kind is not ScopeKind.CLASS:
            return False
        cls = self._program.classes.class_assigned_to(use.node, use.scope)
        if cls is None or cls is member.owner or not self._program.classes.declared(cls, member.name):
            return False
        return cls not in self._program.families.related_classes(member.owner, member.name)

    def _added_by(self, method: str, call: Node, scope: Scope) -> Iterator[tuple[Values, Values]]:
        if method not in (*containers.ADDING, *containers.ADDING_ALL):
            return
        given = [self._types.of(node, scope) for node in positional_arguments(call)] or [UNKNOWN]
        if method in containers.ADDING_ALL:
            yield self._types.items(given[0]), self._types.indexed(given[0], None)
        else:
            yield given[0 if method == "setdefault" else -1], given[-1]


def _unknown_if_empty(value: Value) -> Value:
    if not isinstance(value, Container):
        return value
    return Container(
        value.route, value.items or UNKNOWN, None if value.entries is None else value.entries or UNKNOWN
    )
