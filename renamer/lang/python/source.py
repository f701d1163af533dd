"""One file of Python, read on demand."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from renamer.lang.python import syntax
from renamer.lang.python.modules import Module
from renamer.lang.python.scopes import Scope, ScopeKind, Site
from renamer.lang.python.syntax import Span, field, parts_of, positional_arguments

if TYPE_CHECKING:
    from tree_sitter import Node


class Source:
    def __init__(self, path: str, data: bytes, module: Module, outside: bool = False) -> None:
        self.path = path
        self.data = data
        self.module = module
        self.outside = outside
        self.is_stub = path.endswith(".pyi")
        self.codec = "utf-8" if data.isascii() else syntax.encoding(data)
        self._fragments: dict[tuple[Span, ...], Node] = {}

    @cached_property
    def scope(self) -> Scope:
        return Scope(ScopeKind.MODULE, syntax.parse(self.data), self, None)

    def fragment(self, *spans: Span) -> Node:
        """The tree of code within a string or a document."""
        if spans not in self._fragments:
            self._fragments[spans] = syntax.parse_spans(self._readable, spans)
        return self._fragments[spans]

    @cached_property
    def _readable(self) -> bytes:
        return syntax.readable(self.data)

    def between(self, start: int, end: int) -> str:
        return self.data[start:end].decode(self.codec, "replace")

    def text(self, node: Node) -> str:
        return self.data[node.start_byte : node.end_byte].decode(self.codec, "replace")

    def spelled(self, name: str) -> bytes:
        return name.encode(self.codec, "replace")

    def sites(self, token: bytes, within: Scope | None = None) -> Iterator[Site]:
        """Where a keyword, an operator or a name stands as code."""
        scope = within or self.scope
        for start in syntax.positions(self.data, token, scope.node.start_byte, scope.node.end_byte):
            node = scope.node.descendant_for_byte_range(start, start + len(token))
            if node and node.byte_range == (start, start + len(token)) and node.type != "string_content":
                yield scope.locate(node)

    def last_name(self, node: Node) -> str:
        """The `c` of `a.b.c`, `a.b.c(...)` or `a.b.c[...]`."""
        while node.type in ("call", "subscript", "generic_type", "type"):
            node = node.named_children[0]
        if node.type == "attribute":
            node = field(node, "attribute")
        return self.text(node) if node.type == "identifier" else ""

    def literal(self, node: Node | None) -> str | None:
        """The text of a string that has no replacement fields."""
        if node is not None and node.type == "concatenated_string":
            pieces = [self.literal(piece) for piece in parts_of(node)]
            return None if None in pieces else "".join(filter(None, pieces))
        if node is None or node.type != "string":
            return None
        children = node.children
        if any(child.type == "interpolation" for child in children):
            return None
        return self.between(children[0].end_byte, children[-1].start_byte)

    def argument(self, call: Node, index: int | None, keyword: str = "") -> Node | None:
        """What a call passes at a position or under a keyword."""
        given = positional_arguments(call)
        if index is not None and index < len(given):
            return given[index]
        for node in field(call, "arguments").named_children:
            if node.type == "keyword_argument" and self.text(field(node, "name")) == keyword:
                return field(node, "value")
        return None
