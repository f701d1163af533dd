"""Python's scopes, each made when something first looks into it."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterator, Mapping
from enum import Enum
from functools import cached_property
from itertools import dropwhile
from typing import TYPE_CHECKING, NamedTuple

from renamer.lang.python.bindings import Binding, Form, Written, parameters_of
from renamer.lang.python.syntax import Span, decorators_of, field, is_field, words
from renamer.model import Kind, Symbol

if TYPE_CHECKING:
    from tree_sitter import Node

    from renamer.lang.python.source import Source


class ScopeKind(Enum):
    MODULE = "module"
    DOCTEST = "doctest"
    CLASS = "class"
    FUNCTION = "function"
    LAMBDA = "lambda"
    COMPREHENSION = "comprehension"
    TYPE_PARAMETERS = "type parameters"


COMPREHENSIONS = words("list_comprehension set_comprehension dictionary_comprehension generator_expression")
_OPENED_BY = {
    "class_definition": ScopeKind.CLASS,
    "function_definition": ScopeKind.FUNCTION,
    "lambda": ScopeKind.LAMBDA,
    "type_alias_statement": ScopeKind.TYPE_PARAMETERS,
} | dict.fromkeys(COMPREHENSIONS, ScopeKind.COMPREHENSION)
_AROUND_ARGUMENTS = ("list", "tuple", "keyword_argument", "parenthesized_expression")
_DEEP = 40
_NAMED = (ScopeKind.CLASS, ScopeKind.FUNCTION)
_IMPLICIT_CLASS_METHODS = ("__new__", "__init_subclass__", "__class_getitem__")


class Site(NamedTuple):
    node: Node
    scope: Scope  # in which a name there is looked up
    parents: list[Node]  # nearest first, up to where the search began

    @property
    def parent(self) -> Site:
        return Site(self.parents[0], self.scope, self.parents[1:])

    @property
    def call_given(self) -> Node | None:
        """The call of which this expression, or the list that it is in, is an argument."""
        around = dropwhile(lambda node: node.type in _AROUND_ARGUMENTS, self.parents)
        arguments, call = next(around, self.node), next(around, self.node)
        return call if arguments.type == "argument_list" and call.type == "call" else None

    @property
    def keyed(self) -> Node | None:
        """The `d` of `d[this]`, `this in d` and `d.get(this)`."""
        parent, call = self.parents[0], self.call_given
        if parent.type == "subscript" and is_field(self.node, parent, "subscript"):
            return field(parent, "value")
        if parent.type == "comparison_operator" and parent.children[1].type in ("in", "not in"):
            return parent.children[-1] if self.node == parent.children[0] else None
        function = field(call, "function") if call and self.node == parent.named_children[0] else None
        is_by_key = function and self.scope.source.last_name(function) in ("get", "pop", "setdefault")
        return function.child_by_field_name("object") if function and is_by_key else None

    @property
    def joined_text(self) -> Site:
        """The whole of the text that this string is joined or formatted into."""
        site = self
        while site.parents[0].type in ("concatenated_string", "binary_operator", "parenthesized_expression"):
            site = site.parent
        is_formatted = (
            self.scope.source.last_name(site.parents[0]) == "format" and site.parents[1].type == "call"
        )
        return site.parent.parent if is_formatted else site


class Scope:
    def __init__(self, kind: ScopeKind, node: Node, source: Source, holder: Scope | None) -> None:
        self.kind = kind
        self.node = node
        self.source = source
        self.holder = holder  # the scope in which its definition stands
        self.parent = holder  # where look-up goes on: its type parameters, if it has any
        if kind in _NAMED and node.child_by_field_name("type_parameters"):
            self.parent = Scope(ScopeKind.TYPE_PARAMETERS, node, source, holder)
        self.name = source.text(field(node, "name")) if node.type.endswith("_definition") else ""
        self._children: dict[Node, Scope] = {}
        self._last: Site | None = None

    def child(self, node: Node) -> Scope:
        """The scope that a definition, a lambda or a comprehension in this one opens, parsed or not."""
        if node not in self._children:
            self._children[node] = Scope(
                _OPENED_BY.get(node.type, ScopeKind.FUNCTION), node, self.source, self
            )
        return self._children[node]

    def definition(self, node: Node) -> Scope:
        """The scope of a definition whose header is evaluated in this one."""
        return (self.holder if self.node == node and self.holder else self).child(node)

    def locate(self, node: Node, root: Node | None = None) -> Site:
        """Where a node within this scope stands. `root` is that of its fragment, if it is in one."""
        scope = self
        parents: list[Node] = []
        current = root or self._root_at(node.start_byte)
        while current != node and (child := current.child_with_descendant(node)):
            if current.type in _OPENED_BY:
                opened = scope.child(current) if parents or root else self
                scope = opened._serving(child, node)
            parents.append(current)
            current = child
        return Site(node, scope, parents[::-1])

    def at(self, start: int, end: int) -> Site:
        site = self._last = self._near_the_last(start, end) or self.locate(self.node_at(start, end))
        return site

    def _near_the_last(self, start: int, end: int) -> Site | None:
        """Spares each of the many names in one deep expression the descent from the top."""
        last = self._last
        if last is None or len(last.parents) < _DEEP:
            return None
        for index, node in enumerate(last.parents):
            if node.type in _OPENED_BY or node.type == "for_in_clause":
                break
            if node.start_byte <= start and end <= node.end_byte:
                site = last.scope.locate(node.descendant_for_byte_range(start, end) or node, node)
                return site._replace(parents=site.parents + last.parents[index + 1 :])
        return None

    def node_at(self, start: int, end: int) -> Node:
        root = self._root_at(start)
        return root.descendant_for_byte_range(start, end) or root

    def _root_at(self, offset: int) -> Node:
        return self.source.pieces.root_at(offset) if self.kind is ScopeKind.MODULE else self.node

    @property
    def span(self) -> Span:
        return (0, len(self.source.data)) if self.kind is ScopeKind.MODULE else self.node.byte_range

    def _serving(self, child: Node, node: Node) -> Scope:
        """This scope, or the one around it for the parts of its header that are evaluated there."""
        if self.kind is ScopeKind.COMPREHENSION:
            first = next((part for part in self.node.children if part.type == "for_in_clause"), child)
            outside = child == first and node.start_byte >= field(first, "right").start_byte
        else:
            outside = self.kind is not ScopeKind.TYPE_PARAMETERS and child != field(self.node, "body")
        return self.header if outside else self

    @property
    def header(self) -> Scope:
        """The scope of its annotations, defaults and bases."""
        return self.parent or self

    def outward(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.holder

    def enclosing(self, kind: ScopeKind) -> Scope | None:
        return next((scope for scope in self.outward() if scope.kind is kind), None)

    @property
    def owner_class(self) -> Scope | None:
        """The class of which this is a method."""
        holder = self.holder
        return (
            holder if holder and holder.kind is ScopeKind.CLASS and self.kind is ScopeKind.FUNCTION else None
        )

    @cached_property
    def names(self) -> tuple[str, ...]:
        if self.holder is None:
            return self.source.module.parts
        return (*self.holder.names, self.name or f"<{self.kind.value}>")

    @cached_property
    def decorators(self) -> list[str]:
        """The last name of each decorator."""
        return [self.source.last_name(node) for node in decorators_of(self.node)]

    @cached_property
    def parameters(self) -> list[Binding]:
        return list(parameters_of(self))

    def keyword_parameter(self, name: str) -> Binding | None:
        """The parameter that a keyword argument sets."""
        found = next((p for p in self.parameters if p.name == name and p.form is Form.PARAMETER), None)
        listed = field(self.node, "parameters").children if found else []
        slash = next((node for node in listed if node.type == "positional_separator"), None)
        return None if found and slash and found.node.start_byte < slash.start_byte else found

    @property
    def yields(self) -> list[Node]:
        return [site.parents[0] for site in self.source.sites(b"yield", self) if site.scope is self]

    @property
    def kwargs(self) -> Binding | None:
        return next((found for found in self.parameters if found.form is Form.KWARGS), None)

    @property
    def definitions(self) -> list[Scope]:
        """The functions and classes that it defines directly."""
        found = (binding for bindings in self.written.bindings.values() for binding in bindings)
        return [binding.opened for binding in found if binding.form in (Form.FUNCTION, Form.CLASS)]

    @cached_property
    def receiver(self) -> Binding | None:
        """A method's `self` or `cls`."""
        if not self.owner_class or not self.parameters or "staticmethod" in self.decorators:
            return None
        return self.parameters[0] if self.parameters[0].form is Form.PARAMETER else None

    @property
    def takes_class(self) -> bool:
        marks = ("classmethod", "classproperty", "abstractclassmethod")
        return self.name in _IMPLICIT_CLASS_METHODS or any(name in marks for name in self.decorators)

    @cached_property
    def written(self) -> Written:
        return Written(self)

    @cached_property
    def bindings(self) -> Mapping[str, list[Binding]]:
        """What binds each of its names, in order; inner scopes' `global` and `nonlocal` assignments last."""
        own, foreign = self.written.bindings, self.written.foreign
        if foreign and self.holder:
            own = {name: found for name, found in own.items() if name not in foreign}
        keyword = {ScopeKind.MODULE: b"global", ScopeKind.FUNCTION: b"nonlocal"}.get(self.kind)
        inner = dict.fromkeys(site.scope for site in self.source.statements(keyword, self)) if keyword else {}
        far: dict[str, list[Binding]] = {}
        for scope in inner:
            for name in scope.written.foreign.keys() & scope.written.bindings.keys():
                if scope is not self and scope._foreign_owner(name) is self:
                    assigned = [found._replace(owner=self) for found in scope.written.bindings[name]]
                    far[name] = far.get(name, own.get(name, [])) + assigned
        return ChainMap(far, own) if far else own  # type: ignore[arg-type]

    def _foreign_owner(self, name: str) -> Scope | None:
        if self.written.foreign[name] == "global":
            return next(s for s in self.outward() if s.kind in (ScopeKind.MODULE, ScopeKind.DOCTEST))
        functions = (scope for scope in self.outward() if scope.kind is ScopeKind.FUNCTION)
        return next(
            (s for s in functions if name in s.written.bindings and name not in s.written.foreign), None
        )

    def owner_of(self, name: str) -> Scope:
        """The scope that holds a name assigned in this one."""
        return (self._foreign_owner(name) if name in self.written.foreign else None) or self

    def symbol(self, name: str, kind: Kind) -> Symbol:
        """The symbol for one of its names."""
        home = self.source.path
        is_shared = kind is Kind.PARAMETER and self.kind is ScopeKind.FUNCTION  # between overloads
        if self.kind not in (ScopeKind.MODULE, ScopeKind.CLASS) and not is_shared:
            home = f"{home}:{self.node.start_byte}"
        return Symbol("python", self.names, name, kind, home, self.source.outside)
