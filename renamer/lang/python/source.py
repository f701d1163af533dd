"""One file of Python, read on demand."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from renamer.lang.lines import line_before
from renamer.lang.python import syntax
from renamer.lang.python.modules import Module
from renamer.lang.python.pieces import Pieces, pieces_of
from renamer.lang.python.scopes import Scope, ScopeKind, Site
from renamer.lang.python.syntax import Span, field, parts_of, positional_arguments

if TYPE_CHECKING:
    from tree_sitter import Node

_IMPORTED = rb"[ \t]*\((?:[^#)]|#.*)*+|[ \t*](?:\\\r?\n|.)*+"
_BEFORE_A_STATEMENT = rb"(?:\xef\xbb\xbf)?(?:[^#]*[:;])?\s*(?:from\s+[\w.\x80-\xff]+\s*)?"


class Source:
    def __init__(
        self, path: str, data: bytes, module: Module, outside: bool = False, whole: bool = False
    ) -> None:
        self.path = path
        self.data = data
        self.module = module
        self.outside = outside
        self.is_stub = path.endswith(".pyi")
        self.codec = "utf-8" if data.isascii() else syntax.encoding(data)
        self._whole = whole
        self._fragments: dict[tuple[Span, ...], Node] = {}

    @cached_property
    def pieces(self) -> Pieces:
        return pieces_of(self.data, self._whole)

    @cached_property
    def scope(self) -> Scope:
        return Scope(ScopeKind.MODULE, self.pieces.rest, self, None)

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

    @cached_property
    def has_getattr(self) -> bool:
        """Whether the module answers for names that it does not bind."""
        return b"__getattr__" in self.data and "__getattr__" in self.scope.bindings

    def may_import(self, name: bytes) -> bool:
        """Whether an import may bind a name, going by the text alone."""
        return name in self._imported_words or b"*" in self._imported_words

    @cached_property
    def _imported_words(self) -> set[bytes]:
        clauses = (
            re.compile(_IMPORTED).match(self.data, end) for _, _, end in syntax.finder(b"import")(self.data)
        )
        return set(re.findall(rb"[\w\x80-\xff]+|\*", b" ".join(clause[0] for clause in clauses if clause)))

    def line_before(self, offset: int) -> bytes:
        return line_before(self.data, offset)

    def spelled(self, name: str) -> bytes:
        return name.encode(self.codec, "replace")

    def sites(self, token: bytes, within: Scope | None = None) -> Iterator[Site]:
        """Where a keyword, an operator or a name stands as code."""
        scope = within or self.scope
        for start in syntax.positions(self.data, token, *scope.span):
            end = start + len(token)
            if token[-1:].isalpha() and syntax.is_within_a_word(self.data, start, end):
                continue
            node = scope.node_at(start, end)
            if node.byte_range == (start, end) and node.type != "string_content":
                yield scope.locate(node)

    def statements(self, keyword: bytes, within: Scope | None = None) -> Iterator[Site]:
        """Like `sites`, for a keyword of statements. Prose that holds the word costs no parse."""
        scope = within or self.scope
        for start in syntax.positions(self.data, keyword, *scope.span):
            before, end = self.line_before(start), start + len(keyword)
            if not syntax.is_within_a_word(self.data, start, end) and re.fullmatch(
                _BEFORE_A_STATEMENT, before
            ):
                site = scope.at(start, end)
                yield from [site] if site.node.type == keyword.decode() else []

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
        has_fields = any(child.type == "interpolation" for child in node.children)
        return None if has_fields else self.between(*syntax.content_of(node))

    def argument(self, call: Node, index: int | None, keyword: str = "") -> Node | None:
        """What a call passes at a position or under a keyword."""
        given = positional_arguments(call)
        if index is not None and index < len(given):
            return given[index]
        for node in field(call, "arguments").named_children:
            if node.type == "keyword_argument" and self.text(field(node, "name")) == keyword:
                return field(node, "value")
        return None
