"""Parsing Python. Every offset counts bytes of the file as it was read."""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Language, Node

Span = tuple[int, int]

_COOKIE = rb"(?:[ \t\f]*(?:#[^\n]*)?\r?\n)??[ \t\f]*#[^\n]*?coding[:=][ \t]*([-\w.]+)"
_BYTE_TO_LETTER = bytes(byte if byte < 128 else ord("a") + byte % 26 for byte in range(256))
_WORD_BYTES = frozenset(bytes([byte]) for byte in range(128) if chr(byte).isalnum() or chr(byte) == "_")
COMMENT_OR_STRING = (
    rb"#[^\n]*"
    rb'|"""(?:[^"\\]++|\\.|"(?!""))*+(?:"""|\Z)|"(?:[^"\\\n]++|\\\r?.)*+"'
    rb"|'''(?:[^'\\]++|\\.|'(?!''))*+(?:'''|\Z)|'(?:[^'\\\n]++|\\\r?.)*+'"
)
_TYPE_PARAMETERS = rb"(?m)^[ \t]*(?:def|async def|class|type)[ \t]+\w+[ \t]*\[(?s:.*?)\][ \t]*[(:=]"


@cache
def grammar() -> Language:
    import tree_sitter_python
    from tree_sitter import Language

    return Language(tree_sitter_python.language())


@lru_cache(maxsize=4096)
def parse(data: bytes) -> Node:
    """The root of a file's tree. Take a node's text from `data`, not from the node."""
    return parse_spans(readable(data), [(0, len(data))])


def parse_spans(text: bytes, spans: Sequence[Span]) -> Node:
    """The tree of some parts of a readable text, such as the lines of a doctest."""
    from tree_sitter import Parser, Range

    ranges = [Range((row, 0), (row + 1, 0), start, end) for row, (start, end) in enumerate(spans)]
    parser = Parser(grammar(), included_ranges=ranges)
    root = parser.parse(text).root_node
    if not root.has_error:
        return root
    plainer = bytearray(text)
    for start, end in spans:
        plainer[start:end] = _within_the_grammar(text[start:end])
    second = parser.parse(bytes(plainer)).root_node
    return root if second.has_error else second


def encoding(data: bytes) -> str:
    """The codec that a file's coding cookie names."""
    cookie = re.match(_COOKIE, data)
    try:
        return codecs.lookup(cookie[1].decode()).name if cookie else "utf-8"
    except LookupError:
        return "utf-8"


def readable(data: bytes) -> bytes:
    """UTF-8 with the same tokens at the same offsets: other encodings' characters become letters.

    In Shift-JIS, GBK and Big5 the second byte of a character can be a backslash.
    """
    if b"\r" in data:  # Python also ends a line at a lone CR
        data = re.sub(rb"\r(?!\n)", b"\n", data)
    if data.isascii() or (codec := encoding(data)) == "utf-8":
        return data
    pieces = re.split(r"([^\x00-\x7f]+)", data.decode(codec, "surrogateescape"))
    encoded = [piece.encode(codec, "surrogateescape") for piece in pieces]
    encoded[1::2] = [bytes(byte | 128 for byte in piece) for piece in encoded[1::2]]
    return b"".join(encoded).translate(_BYTE_TO_LETTER)


def masked(data: bytes) -> list[Span]:
    """The spans of comments and strings; a string starts at its quote."""
    return [match.span() for match in re.finditer(COMMENT_OR_STRING, readable(data), re.DOTALL)]


def _within_the_grammar(text: bytes) -> bytes:
    """Respell, in place, the valid Python that tree-sitter rejects.

    That is a type parameter's default, and a line within brackets that is indented less than its block.
    """
    plain = bytearray(text)
    for header in re.finditer(_TYPE_PARAMETERS, text):
        start, end = header.start(), header.end() - 1
        plain[start:end] = text[start:end].replace(b"=", b":")
    depth = 0
    for token in re.finditer(COMMENT_OR_STRING + rb"|[][(){}]|\n", text, re.DOTALL):
        first = token[0][:1]
        depth += (first in b"([{") - (first in b")]}")
        if depth > 0 and first in b"#\n":
            plain[token.start() : token.end()] = b" " * len(token[0])
    return bytes(plain)


def positions(data: bytes, needle: bytes, start: int = 0, end: int | None = None) -> Iterator[int]:
    while (start := data.find(needle, start, end)) >= 0:
        yield start
        start += len(needle)


@cache
def finder(needle: bytes) -> Callable[[bytes], list[tuple[int, int, int]]]:
    """Gives (0, start, end) for each place of a needle, several times faster than `bytes.find` would."""
    from ahocorasick_rs import BytesAhoCorasick

    return BytesAhoCorasick([needle]).find_matches_as_indexes


def is_within_a_word(data: bytes, start: int, end: int) -> bool:
    return data[start - 1 : start] in _WORD_BYTES or data[end : end + 1] in _WORD_BYTES


def parts_of(node: Node) -> list[Node]:
    """A node's named children, without comments and line continuations."""
    return [child for child in node.named_children if not child.is_extra]


def field(node: Node, name: str) -> Node:
    """A child that the grammar requires. Where there is none, the last child, or the node, stands in."""
    return node.child_by_field_name(name) or (node.children or [node])[-1]


def above(node: Node) -> Node:
    """A node's parent. The root is its own."""
    return node.parent or node


def is_field(node: Node, parent: Node, name: str) -> bool:
    return parent.child_by_field_name(name) == node


def unwrapped(node: Node) -> Node:
    """An expression without the parentheses and the annotation node around it."""
    while node.type in ("parenthesized_expression", "type") and (inner := parts_of(node)):
        node = inner[0]
    return node


def positional_arguments(call: Node) -> list[Node]:
    arguments = field(call, "arguments")
    if arguments.type != "argument_list":
        return [arguments]
    return [node for node in parts_of(arguments) if node.type not in ("keyword_argument", "dictionary_splat")]


def decorators_of(definition: Node) -> list[Node]:
    """The expressions after each `@`."""
    holder = above(definition)
    if holder.type != "decorated_definition":
        return []
    return [parts_of(child)[0] for child in holder.named_children if child.type == "decorator"]


def holds(node: Node, offset: int) -> bool:
    return node.start_byte <= offset < node.end_byte


def content_of(string: Node) -> Span:
    """What stands between a string's quotes."""
    return string.children[0].end_byte, string.children[-1].start_byte


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())
