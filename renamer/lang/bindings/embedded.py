"""C and CUDA source held in strings. It is bound as a made-up file in which all else is blank."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from renamer.lang.bindings.border import Border, as_use, with_targets
from renamer.lang.bindings.python_calls import arguments, sources_of_value
from renamer.lang.cpp.lexer import RegionKind, regions
from renamer.lang.cpp.literals import value_span
from renamer.lang.filetypes import CPP_HEADERS, suffix
from renamer.lang.protocol import Hit
from renamer.lang.python.syntax import above, field
from renamer.model import Kind, Occurrence, Role, Symbol

if TYPE_CHECKING:
    from tree_sitter import Node

    from renamer.lang.python.program import Program
    from renamer.lang.python.source import Source

CDEF_SUFFIX = ".cdef.h"
_DEVICE_MARK = re.compile(rb"__global__|__device__|__kernel")
_DEVICE_FUNCTION = re.compile(rb"(?:__global__|__device__|__kernel)\s[^;{}]{1,2000}?\)\s*\{")
_ESCAPE = re.compile(rb"\\(\r\n|.)", re.DOTALL)
_PLACEHOLDER = re.compile(rb"\$\{\w+\}|%\(\w+\)[sd]")
_FORMAT_FIELD = re.compile(rb"\{\{|\}\}|\{\w*\}")
_COMPILED = {
    "load_inline": ((1, "cpp_sources"), (2, "cuda_sources")),
    "set_source": ((1, "source"),),
    "RawKernel": ((0, "code"),),
    "RawModule": ((None, "code"),),
    "SourceModule": ((0, "source"),),
}
_EXPRESSIONS = {
    "ElementwiseKernel": ((2, "operation"), (None, "loop_prep"), (None, "after_loop")),
    "ReductionKernel": ((2, "map_expr"), (3, "reduce_expr"), (4, "post_map_expr")),
}
_CALLBACK = re.compile(rb"""extern\s*"\s*Python[^"]*"[^;(]*$""")  # cffi joins it to a Python function by name
_CDEF = {"cdef": ((0, "csource"),)}


class Piece(NamedTuple):
    start: int
    text: bytes  # as the compiler gets it, padded to the length at which it is written


def bind_embedded(border: Border, hosts: Sequence[str]) -> None:
    contents: dict[str, bytes] = {}
    hits: dict[str, list[Hit]] = {}
    for host in hosts:
        for path, pieces in _made_up_files(border, host):
            text = _laid_out(pieces)
            strings = [found for found in border.strings(host) if _stands_in(text, found)]
            if strings:
                contents[path], border.hosts[path] = text, host
                hits[path] = sorted(Hit(*found[1:4]) for found in strings)
            for found in strings:
                border.drop(found)
    if hits:
        _bind(border, contents, hits)
    for host in hosts:
        if border.language_of(host) == "python":
            _link_expressions(border, host)


def _link_expressions(border: Border, host: str) -> None:
    """CuPy pastes these into a kernel, after a preamble that declares what they call."""
    program, data = border.python.program, border.tree.read(host)
    for _, node, scope in arguments(program, host, _EXPRESSIONS):
        spans = [string.byte_range for string, _ in sources_of_value(program, node, scope)]
        for found in border.strings(host):
            is_member = data.endswith((b".", b"->"), 0, found.start)
            kinds = (
                (Kind.FIELD, Kind.METHOD)
                if is_member
                else (Kind.FUNCTION, Kind.CLASS, Kind.MACRO, Kind.NAMESPACE)
            )
            declared = border.declared(found.name, "cpp", kinds)
            if declared and any(start < found.start < end for start, end in spans):
                border.put(as_use(found, declared, doubt="the type of the object is not known" * is_member))


def _bind(border: Border, contents: dict[str, bytes], hits: dict[str, list[Hit]]) -> None:
    border.see(border.tree.overlay(contents))
    includes = any(re.search(rb"#\s*include", text) for text in contents.values())
    in_headers = {
        path: held for path, held in border.sought.hits.items() if includes and suffix(path) in CPP_HEADERS
    }
    facts = border.cpp.bind(border.sought._replace(hits=in_headers | hits))
    inside = _kept_apart(border, [found for found in facts.occurrences if found.path in hits], facts.families)
    for found in inside:
        if not found.path.endswith(CDEF_SUFFIX):
            border.put(found)
    for found in inside:
        border.put(_restated(border, found) if found.path.endswith(CDEF_SUFFIX) else _joined(border, found))


def _kept_apart(
    border: Border, inside: list[Occurrence], families: Sequence[tuple[Symbol, ...]]
) -> list[Occurrence]:
    """Each host's source is compiled by itself, so what no real file declares is at home in its own."""
    homes: dict[Symbol, list[str]] = {}
    for found in inside:
        is_compiled = found.role is Role.DECLARATION and not found.path.endswith(CDEF_SUFFIX)
        for symbol in found.targets if is_compiled else ():
            if not symbol.home and symbol not in border.declared(symbol.name, "cpp"):
                homes.setdefault(symbol, []).append(found.path)

    def seen_from(path: str, symbols: Iterable[Symbol]) -> tuple[Symbol, ...]:
        return tuple(
            symbol._replace(home=home)
            for symbol in symbols
            for home in ([path] if path in homes.get(symbol, ()) else homes.get(symbol, [symbol.home]))
        )

    paths = dict.fromkeys(found.path for found in inside)
    border.families += dict.fromkeys(seen_from(path, family) for path in paths for family in families)
    return [with_targets(found, seen_from(found.path, found.targets)) for found in inside]


def _stands_in(text: bytes, found: Occurrence) -> bool:
    around = text[max(found.start - 1, 0) : found.end + 1]
    return bool(text[found.start : found.end].strip()) and b"$" not in around


def _restated(border: Border, found: Occurrence) -> Occurrence:
    """`cdef` repeats declarations that stand elsewhere: in the repository, or in a library."""
    if found.role not in (Role.DECLARATION, Role.USE) or any(t.kind is Kind.PARAMETER for t in found.targets):
        return found
    if _CALLBACK.search(border.tree.read(found.path), max(found.start - 200, 0), found.start):
        border.families.append((*found.targets, *border.declared(found.name, "python", (Kind.FUNCTION,))))
        return found
    own = border.declared(found.name, "cpp")
    same = [symbol for symbol in own if any(symbol[1:4] == target[1:4] for target in found.targets)]
    is_global = all(not target.scope for target in found.targets)
    targets = same or (border.exported(found.name) if is_global else ())
    return as_use(found, targets or [target._replace(outside=True) for target in found.targets])


def _joined(border: Border, found: Occurrence) -> Occurrence:
    """What a string does not declare may come from other source that it is joined to at run time."""
    if found.role is not Role.USE or any(target.scope or not target.outside for target in found.targets):
        return found
    kinds = (Kind.FUNCTION, Kind.KERNEL, Kind.CLASS, Kind.MACRO)
    others = [symbol for symbol in border.declared(found.name, "cpp", kinds) if not symbol.scope]
    host = border.hosts[found.path]
    if imported := [
        each
        for each in others
        if each.home in border.hosts and border.takes_in(host, border.hosts[each.home])
    ]:
        return as_use(found, imported)
    return as_use(found, others, doubt="the source in this string does not declare it") if others else found


def _laid_out(pieces: Iterable[Piece]) -> bytes:
    text = bytearray()
    for start, piece in sorted(set(pieces)):
        text += b" " * (start - len(text)) + piece[max(len(text) - start, 0) :]
    return bytes(text)


def _made_up_files(border: Border, host: str) -> Iterator[tuple[str, list[Piece]]]:
    if border.language_of(host) == "cpp":
        yield f"{host}.cu", list(_in_cpp(border.tree.read(host)))
        return
    program = border.python.program
    source = program.source(host)
    for ending, sinks, found in (
        (CDEF_SUFFIX, _CDEF, []),
        (".cu", _COMPILED, list(_device_code(program, source))),
    ):
        for _, node, scope in arguments(program, host, sinks):
            found += [string for string, _ in sources_of_value(program, node, scope)]
        yield host + ending, [_python_piece(source, string) for string in found]


def _device_code(program: Program, source: Source) -> Iterator[Node]:
    """The strings that define a kernel or a device function, but for those that a test compares with."""
    seen = set()
    for mark in _DEVICE_MARK.finditer(source.data):
        site = source.scope.at(*mark.span())
        string = next((node for node in site.parents[:2] if node.type == "string"), None)
        whole = above(string) if string and above(string).type == "concatenated_string" else string
        if not whole or whole in seen:
            continue
        seen.add(whole)
        strings = [node for node in whole.named_children if node.type == "string"] or [whole]
        text = b"".join(_python_piece(source, node).text for node in strings)
        if _DEVICE_FUNCTION.search(text) and not _is_expectation(source, above(whole)):
            while above(whole).type == "binary_operator" and field(above(whole), "operator").type == "+":
                whole = above(whole)
            yield from (joined for joined, _ in sources_of_value(program, whole, site.scope))


def _is_expectation(source: Source, holder: Node) -> bool:
    if holder.type == "assignment":
        return "expect" in source.text(field(holder, "left")).lower()
    return holder.type in ("comparison_operator", "expression_statement")


def _python_piece(source: Source, string: Node) -> Piece:
    opening, closing = string.children[0], string.children[-1]
    start, prefix = opening.end_byte, source.text(opening).lower()
    written = bytearray(source.data[start : closing.start_byte])
    for part in string.children:
        if part.type == "interpolation":
            written[part.start_byte - start : part.end_byte - start] = b"$" * (
                part.end_byte - part.start_byte
            )
    text = _PLACEHOLDER.sub(lambda match: b"$" * len(match[0]), bytes(written))
    if "f" in prefix or (b"{{" in text and not re.search(rb"(?<!\{)\{\s", text)):
        text = _FORMAT_FIELD.sub(_formatted, text)
    text = text if "r" in prefix else _ESCAPE.sub(_unescaped, text)
    is_joined = above(string).type == "concatenated_string" and string.next_named_sibling
    return Piece(start, text + (b"" if is_joined else b"\n"))


def _formatted(match: re.Match[bytes]) -> bytes:
    return match[0][:1] + b" " if match[0] in (b"{{", b"}}") else b"$" * len(match[0])


def _unescaped(match: re.Match[bytes]) -> bytes:
    meant = b"\n" if match[1] == b"n" else match[1] if match[1] in (b"\\", b'"', b"'") else b""
    return meant.rjust(len(match[0]))


def _in_cpp(data: bytes) -> Iterator[Piece]:
    strings = [region for region in regions(data) if region.kind is RegionKind.STRING]
    runs, number, done = [], 0, 0
    for region in strings:
        number += bool(data[done : region.start].strip(b" \t\r\n\\R"))
        start, end = value_span(data, region)
        is_raw = start > region.start + 1
        runs.append(
            (number, Piece(start, data[start:end] if is_raw else _ESCAPE.sub(_unescaped, data[start:end])))
        )
        done = region.end
    for _, run in groupby(runs, key=lambda numbered: numbered[0]):
        pieces = [piece for _, piece in run]
        if _DEVICE_FUNCTION.search(b"".join(piece.text for piece in pieces)):
            yield from pieces
