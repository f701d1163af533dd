"""PyTorch operators: their schemas in `TORCH_LIBRARY`, and the strings that name them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from renamer.lang.bindings.border import Border, as_use
from renamer.lang.bindings.cpp_calls import Cursor, cursor_at
from renamer.lang.bindings.exports import Export, Exports
from renamer.lang.bindings.holders import Holder, Holders, Root
from renamer.model import Kind, Occurrence

if TYPE_CHECKING:
    from renamer.lang.python.source import Source

_BEFORE_OPERATOR = re.compile(r"\s*(?:(\w+)::)?")
_BEFORE_PARAMETER = re.compile(r"\s*(?:\w+::)?(\w+)[.\w]*\s*\((?:(?!->).)*[\w?\])!]\s+", re.DOTALL)
_AFTER_PARAMETER = re.compile(rb"""[\s"]*[,=)]""")
_QUALIFIER = re.compile(rb"""["'](\w+)::$""")
_DEFINITION = re.compile(
    rb"""(?:(\w+)\.)?\b(?:define|custom_op|triton_op|RegisterOperators(?:\(\)\s*\.op|\s+\w+)?|op)"""
    rb"""\(\s*["'](?:(\w+)::)?$"""
)
_AFTER_OPERATOR = re.compile(rb"""(?:\.\w+)?["'(]""")


def schema_export(found: Occurrence, string: Cursor, holders: Holders) -> Export | None:
    """An operator's name or parameter in the first argument of `def`."""
    holder, before = _registration(found, string, holders, "def")
    if holder and (operator := _BEFORE_OPERATOR.fullmatch(before)):
        return Export(
            found, holder._replace(modules=(operator[1],)) if operator[1] else holder, Kind.FUNCTION
        )
    parameter = _BEFORE_PARAMETER.fullmatch(before)
    if holder and parameter and _AFTER_PARAMETER.match(string.source.data, found.end):
        return Export(found, holder.inner(parameter[1]), Kind.PARAMETER)
    return None


def named_operators(border: Border, path: str) -> Iterator[Export]:
    """Those that `torch.library` or `RegisterOperators` defines."""
    data = border.tree.read(path)
    for found in border.strings(path):
        call = _DEFINITION.search(data, max(found.start - 200, 0), found.start)
        library = call and (call[2] or _library_in(data, call[1]))
        if library and _AFTER_OPERATOR.match(data, found.end):
            yield Export(found, Holder(Root.OPERATORS, (library.decode(),)), Kind.FUNCTION)


def _library_in(data: bytes, variable: bytes | None) -> bytes:
    """The name of the `Library` that Python assigns to a variable."""
    made = variable and re.search(rb"""\b%s\s*=\s*[\w.]*Library\(\s*["'](\w+)""" % variable, data)
    return made[1] if made else b""


def _registration(
    found: Occurrence, string: Cursor, holders: Holders, method: str
) -> tuple[Holder | None, str]:
    """The library whose `method` takes this string first, and the string's text before the name."""
    call = string.outer
    if call and call.callee.text.startswith("TORCH_SELECTIVE_"):
        call = call.outer
    if not call or call.callee.text != method or string.argument_index or not (span := string.value_span):
        return None, ""
    holder = holders.of(call.receiver)
    earlier = "".join(string._replace(position=index).value for index in range(string.position))
    before = earlier + string.source.data[span[0] : found.start].decode(errors="replace")
    return (holder if holder and holder.root is Root.OPERATORS else None), before


def link_operator_names(border: Border, exports: Exports) -> None:
    """`m.impl("op")`, `Library("ns", ...).impl("op")`, and `"ns::op"` wherever it stands."""
    holders = Holders(border.tree)
    for path in list(border.files):
        language, data = border.language_of(path), border.tree.read(path)
        for found in border.strings(path):
            if not exports.has_operator(found.name) or not _AFTER_OPERATOR.match(data, found.end):
                continue
            if qualifier := _QUALIFIER.search(data, max(found.start - 80, 0), found.start):
                holder: Holder | None = Holder(Root.OPERATORS, (qualifier[1].decode(),))
            elif language == "cpp":
                holder, before = _registration(
                    found, cursor_at(border.tree, path, found.start), holders, "impl"
                )
                holder = None if before else holder
            else:
                holder = (
                    _python_library(border.python.program.source(path), found)
                    if language == "python"
                    else None
                )
            if holder and (operators := exports.within(holder, found.name)):
                border.put(as_use(found, operators))


def _python_library(source: Source, found: Occurrence) -> Holder | None:
    """The library in `library.impl("op", ...)`."""
    call = re.search(rb"""(\w+)\.impl\(\s*["']$""", source.data[max(found.start - 200, 0) : found.start])
    library = _library_in(source.data, call[1]) if call else b""
    return Holder(Root.OPERATORS, (library.decode(),) if library else ()) if call else None
