"""The places where one scope's text binds names."""

from __future__ import annotations

from bisect import insort
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from renamer.lang.python.syntax import Span, above, field, parts_of, unwrapped

if TYPE_CHECKING:
    from tree_sitter import Node

    from renamer.lang.python.pieces import Piece
    from renamer.lang.python.scopes import Scope


class Form(Enum):
    FUNCTION = auto()
    CLASS = auto()
    TYPE = auto()  # a type parameter or a `type` statement
    PARAMETER = auto()
    ARGS = auto()
    KWARGS = auto()
    ASSIGNED = auto()  # also by `for`, `with`, `except`, `case` and `:=`
    ANNOTATED = auto()  # `x: int`, with no value
    UPDATED = auto()  # `x += 1`, `del x`
    IMPORT = auto()  # under its own name
    ALIAS = auto()  # `import a as b`
    STAR = auto()
    ATTRIBUTE = auto()  # `self.x = ...`
    SLOT = auto()


class Binding(NamedTuple):
    name: str
    form: Form
    node: Node
    scope: Scope  # where it is written
    owner: Scope  # whose name it is
    effect: int = 0  # the offset from which it holds
    block: Span = (0, 0)  # within which it has certainly run by then
    loops: tuple[Span, ...] = ()  # around it, outermost first

    @property
    def opened(self) -> Scope:
        """The scope of the function or class that it defines."""
        return self.scope.child(above(self.node))


PARAMETERS = (Form.PARAMETER, Form.ARGS, Form.KWARGS)
SEQUENCE_TARGETS = ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list")
TARGET_GROUPS = (*SEQUENCE_TARGETS, "list_splat_pattern", "list_splat", "parenthesized_expression")
_SPLATS = {"list_splat_pattern": Form.ARGS, "dictionary_splat_pattern": Form.KWARGS}
_CLAUSES = ("elif_clause", "else_clause", "except_clause", "finally_clause", "case_clause")
_BRANCHING = frozenset({"if_statement", "try_statement", "match_statement", *_CLAUSES})


def parameters_of(scope: Scope) -> Iterator[Binding]:
    listed = scope.node.child_by_field_name("parameters")
    for node in parts_of(listed) if listed else ():
        form = Form.PARAMETER
        while node.type != "identifier" and node.named_child_count:
            form = _SPLATS.get(node.type, form)
            node = node.named_children[0]
        if node.type == "identifier":
            yield Binding(scope.source.text(node), form, node, scope, scope, 0, scope.node.byte_range)


def loop_of(binding: Binding) -> Node | None:
    """The `for` of which a binding is a target."""
    holder = above(binding.node)
    while holder.type in TARGET_GROUPS:
        holder = above(holder)
    return holder if holder.type in ("for_statement", "for_in_clause") else None


def _defined(node: Node) -> tuple[Node, Form]:
    node = field(node, "definition") if node.type == "decorated_definition" else node
    return field(node, "name"), Form.CLASS if node.type == "class_definition" else Form.FUNCTION


class _ModuleBindings(Mapping[str, list[Binding]]):
    """A module's bindings, where asking for a definition's name is what parses it."""

    def __init__(self, scope: Scope, known: dict[str, list[Binding]]) -> None:
        self._scope = scope
        self._known = known
        self._unread: dict[str, list[Piece]] = {}
        for piece in scope.source.pieces.definitions:
            self._unread.setdefault(name := scope.source.between(*piece.name), []).append(piece)
            known.setdefault(name, [])

    def __getitem__(self, name: str) -> list[Binding]:
        scope, found = self._scope, self._known[name]
        for piece in self._unread.pop(name, ()):
            node = scope.node_at(*piece.name)
            form = _defined(above(node))[1] if above(node).type.endswith("_definition") else Form.ASSIGNED
            binding = Binding(name, form, node, scope, scope, piece.end, scope.span)
            insort(found, binding, key=lambda other: other.effect)
        return found

    def __contains__(self, name: object) -> bool:
        return name in self._known

    def __iter__(self) -> Iterator[str]:
        return iter(self._known)

    def __len__(self) -> int:
        return len(self._known)


class Written:
    """One pass over a scope's statements, which does not enter expressions."""

    def __init__(self, scope: Scope) -> None:
        self._bindings: dict[str, list[Binding]] = {}
        self.imports: list[Binding] = []
        self.stars: list[Binding] = []
        self.foreign: dict[str, str] = {}  # name -> "global" or "nonlocal"
        self.attributes: list[Node] = []  # assigned, such as `self.x`
        self.returns: list[Node] = []
        self._scope = scope
        self._block: Span = (0, len(scope.source.data) + 1)
        self._loops: tuple[Span, ...] = ()
        self._read(scope.node)
        is_in_pieces = scope.kind.name == "MODULE" and scope.source.pieces.definitions
        self.bindings = _ModuleBindings(scope, self._bindings) if is_in_pieces else self._bindings

    def _read(self, node: Node) -> None:
        kind = self._scope.kind.name
        if kind == "TYPE_PARAMETERS":
            self._type_parameters(node)
        elif kind == "COMPREHENSION":
            for clause in node.children:
                if clause.type == "for_in_clause":
                    self._target(field(clause, "left"), 0)
        else:
            self._bindings = {found.name: [found] for found in self._scope.parameters}
            self._statements(node if kind in ("MODULE", "DOCTEST") else field(node, "body"))
            self._walruses()

    def _bind(self, node: Node, form: Form, effect: int) -> None:
        scope = self._scope
        found = Binding(scope.source.text(node), form, node, scope, scope, effect, self._block, self._loops)
        (self.stars if form is Form.STAR else self._bindings.setdefault(found.name, [])).append(found)
        if form in (Form.IMPORT, Form.ALIAS, Form.STAR):
            self.imports.append(found)

    def _statements(self, block: Node) -> None:
        for node in block.named_children:
            kind = node.type
            if kind == "expression_statement":
                self._assignment(node.children[0])
            elif kind == "return_statement":
                self.returns += parts_of(node)
            elif kind in _BRANCHING:
                self._branches(node)
            elif kind.endswith("_definition"):
                self._bind(*_defined(node), node.end_byte)
            elif kind in ("import_statement", "import_from_statement"):
                self._import(node)
            elif kind in ("for_statement", "while_statement"):
                self._loop(node)
            else:
                self._other(node)

    def _other(self, node: Node) -> None:
        match node.type:
            case "with_statement":
                for clause in (child for child in node.children if child.type == "with_clause"):
                    for item in parts_of(clause):
                        self._alias(field(item, "value"))
                self._statements(field(node, "body"))
            case "global_statement" | "nonlocal_statement":
                self.foreign |= dict.fromkeys(
                    map(self._scope.source.text, parts_of(node)), node.children[0].type
                )
            case "delete_statement":
                self._target(parts_of(node)[0], node.end_byte, Form.UPDATED)
            case "type_alias_statement":
                name = unwrapped(field(node, "left"))
                name = name.children[0] if name.type == "generic_type" else name
                if name.type == "identifier":  # the grammar also takes `type(x).y = 1` for this statement
                    self._bind(name, Form.TYPE, node.start_byte)
            case "ERROR":
                self._statements(node)

    def _assignment(self, node: Node | None) -> None:
        while node is not None and node.type in ("assignment", "augmented_assignment"):
            value = node.child_by_field_name("right")
            form = Form.UPDATED if node.type != "assignment" else Form.ASSIGNED if value else Form.ANNOTATED
            self._target(field(node, "left"), node.end_byte, form)
            node = value

    def _target(self, node: Node, effect: int, form: Form = Form.ASSIGNED) -> None:
        if node.type == "identifier":
            self._bind(node, form, effect)
        elif node.type == "attribute" and form is not Form.UPDATED:
            self.attributes.append(node)
        elif node.type in TARGET_GROUPS:
            for part in node.named_children:
                self._target(part, effect, form)

    def _alias(self, node: Node) -> None:
        node = unwrapped(node)
        if node.type == "as_pattern":
            self._target(field(node, "alias").named_children[0], node.end_byte)

    def _import(self, node: Node) -> None:
        text = self._scope.source.text
        for item in node.children_by_field_name("name"):
            if item.type != "aliased_import":
                self._bind(item.children[0], Form.IMPORT, node.end_byte)
                continue
            alias = field(item, "alias")
            self._bind(
                alias, Form.IMPORT if text(alias) == text(field(item, "name")) else Form.ALIAS, node.end_byte
            )
        if (last := parts_of(node)[-1]).type == "wildcard_import":
            self._bind(last, Form.STAR, node.end_byte)

    def _loop(self, node: Node) -> None:
        block, loops, body = self._block, self._loops, field(node, "body")
        self._block, self._loops = body.byte_range, (*loops, (node.start_byte, body.end_byte))
        if node.type == "for_statement":
            self._target(field(node, "left"), body.start_byte)
        self._statements(body)
        self._block, self._loops = block, loops
        if otherwise := node.child_by_field_name("alternative"):
            self._branches(otherwise)

    def _branches(self, node: Node) -> None:
        block = self._block
        for child in node.named_children:
            self._block = node.byte_range if node.type in _CLAUSES else child.byte_range
            if child.type == "block":
                self._statements(child)
            elif child.type in _CLAUSES:
                self._branches(child)
            elif child.type == "case_pattern":
                self._captures(child)
            elif node.type == "except_clause":
                self._alias(child)
        self._block = block

    def _captures(self, pattern: Node) -> None:
        waiting = [pattern]
        while waiting:
            node = waiting.pop()
            inner = node.named_children
            if node.type == "identifier":
                self._bind(node, Form.ASSIGNED, pattern.end_byte)
            elif node.type in ("class_pattern", "keyword_pattern"):
                waiting += inner[1:]
            elif node.type != "dotted_name" or len(inner) == 1:
                waiting += inner

    def _walruses(self) -> None:
        for site in self._scope.source.sites(b":=", self._scope):
            holder = next(scope for scope in site.scope.outward() if scope.kind.name != "COMPREHENSION")
            if holder is not self._scope or site.parents[0].type != "named_expression":
                continue
            self._block = next(
                (node.byte_range for node in site.parents if node.type == "block"), holder.span
            )
            name = field(site.parents[0], "name")
            self._bind(name, Form.ASSIGNED, site.parents[0].end_byte)
            found = self._bindings[holder.source.text(name)]
            if site.scope is not holder:  # the comprehension may run any number of times
                found[-1] = found[-1]._replace(scope=site.scope)
            found.sort(key=lambda binding: binding.effect)

    def _type_parameters(self, node: Node) -> None:
        listed = node.child_by_field_name("type_parameters") or unwrapped(field(node, "left")).children[-1:]
        for group in listed if isinstance(listed, list) else [listed]:
            for name in parts_of(group) if group.type == "type_parameter" else ():
                while name.named_child_count:
                    name = name.named_children[0]
                self._bind(name, Form.TYPE, 0)
