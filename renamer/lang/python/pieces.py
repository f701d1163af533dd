"""A file in pieces, so that a top-level definition is parsed only when something looks into it."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from renamer.lang.python import syntax

if TYPE_CHECKING:
    from tree_sitter import Node

# From one line that starts in the first column to the next, strings and closing brackets aside.
_STATEMENT = rb"""(?s)(?:[^"'#\n\\]++|\n(?=[\s#)\]}])|%b|\\\r?.?|["'])*+\n?""" % syntax.COMMENT_OR_STRING
_DEFINITION = rb"(?:def|class|async[ \t]+def)[ \t]+([\w\x80-\xff]+)"


class Piece(NamedTuple):
    """A top-level function or class, with its decorators."""

    start: int
    end: int
    name: syntax.Span


class Pieces:
    def __init__(self, data: bytes, whole: bool) -> None:
        self.text = syntax.readable(data)
        self.definitions: list[Piece] = []
        self._roots: dict[Piece, Node] = {}
        if whole and not (root := syntax.parse(data)).has_error:
            self.rest = root
            return
        definitions = _definitions(self.text)
        bounds = [0, *(offset for piece in definitions for offset in piece[:2]), len(data)]
        between = [(start, end) for start, end in zip(bounds[::2], bounds[1::2], strict=True) if start < end]
        self.rest = syntax.parse_spans(self.text, between or [(0, 0)])
        if self.rest.has_error and definitions:  # a cut may have gone through brackets
            self.rest = syntax.parse(data)
        else:
            self.definitions = definitions

    def root_of(self, piece: Piece) -> Node:
        if piece not in self._roots:
            self._roots[piece] = syntax.parse_spans(self.text, [piece[:2]])
        return self._roots[piece]

    def root_at(self, offset: int) -> Node:
        index = bisect_right(self.definitions, offset, key=lambda piece: piece.start)
        piece = self.definitions[index - 1] if index else None
        return self.root_of(piece) if piece and offset < piece.end else self.rest


@lru_cache(maxsize=4096)
def pieces_of(data: bytes, whole: bool) -> Pieces:
    """With `whole`, a file that parses is one piece."""
    return Pieces(data, whole)


def _definitions(text: bytes) -> list[Piece]:
    found, decorated, header = [], None, re.compile(_DEFINITION).match
    for statement in re.finditer(_STATEMENT, text):
        start, end = statement.span()
        if text.startswith(b"@", start):
            decorated = start if decorated is None else decorated
            continue
        if name := header(text, start):
            found.append(Piece(start if decorated is None else decorated, end, name.span(1)))
        decorated = None
    return found
