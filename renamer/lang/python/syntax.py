"""Parsing Python. Every offset counts bytes of the file as it was read."""

from __future__ import annotations

import codecs
import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Language, Node, Parser

_COOKIE = re.compile(rb"(?:[ \t\f]*(?:#[^\n]*)?\r?\n)??[ \t\f]*#[^\n]*?coding[:=][ \t]*([-\w.]+)")
_BYTE_TO_LETTER = bytes(byte if byte < 128 else ord("a") + byte % 26 for byte in range(256))


@cache
def grammar() -> Language:
    import tree_sitter_python
    from tree_sitter import Language

    return Language(tree_sitter_python.language())


@cache
def _parser() -> Parser:
    from tree_sitter import Parser

    return Parser(grammar())


@lru_cache(maxsize=4096)
def parse(data: bytes) -> Node:
    """The root of a file's tree. Take a node's text from `data`, not from the node."""
    return _parser().parse(readable(data)).root_node


def encoding(data: bytes) -> str:
    """The codec that a file's coding cookie names."""
    cookie = _COOKIE.match(data)
    try:
        return codecs.lookup(cookie[1].decode()).name if cookie else "utf-8"
    except LookupError:
        return "utf-8"


def readable(data: bytes) -> bytes:
    """UTF-8 with the same tokens at the same offsets: other encodings' characters become letters.

    In Shift-JIS, GBK and Big5 the second byte of a character can be a backslash.
    """
    if data.isascii() or (codec := encoding(data)) == "utf-8":
        return data
    pieces = re.split(r"([^\x00-\x7f]+)", data.decode(codec, "surrogateescape"))
    encoded = [piece.encode(codec, "surrogateescape") for piece in pieces]
    encoded[1::2] = [bytes(byte | 128 for byte in piece) for piece in encoded[1::2]]
    return b"".join(encoded).translate(_BYTE_TO_LETTER)
