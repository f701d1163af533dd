"""Whitespace that follows a name's new length: aligned continuation lines, and a macro's backslashes."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from renamer.lang.lines import line_start
from renamer.lang.table import LANGUAGES, Codebase
from renamer.model import Edit, EditKind, by_path
from renamer.plan.assembly import Spans
from renamer.plan.index import is_kept

_LAID_OUT = (EditKind.CODE, EditKind.STRING, EditKind.IMPORT, EditKind.COMMENT)
_CLOSERS = {b")": b"(", b"]": b"[", b"}": b"{", b">": b"<"}
_BRACKET = re.compile(rb"[()\[\]{};\n]|(?<=\w)<(?![<= ])|(?<=template )<|(?<=<<)<|(?<![- ])>(?!=)")
_NEXT_INDENT = re.compile(rb"\n(?:[ \t\r]*\n|[ \t]*#.*\n)*([ \t]*)")
_INDENT = re.compile(rb"[ \t]*")
_LONGEST_LINE = 2000  # nothing is aligned to a bracket that far out


def follow_layout(code: Codebase, edits: Iterable[Edit]) -> list[Edit]:
    added: list[Edit] = []
    for path, file_edits in by_path(edits).items():
        found = (
            list(_File(code, path, file_edits).layout_edits()) if code.language_of(path) in LANGUAGES else []
        )
        if found:
            rewritten, data = Spans(file_edits), code.tree.read(path)
            added += [edit for edit in found if not (rewritten.touch(*edit[:3]) or is_kept(data, edit.start))]
    return added


def _width(text: bytes) -> int:
    return len(text.decode("utf-8-sig", "replace").expandtabs())


class _Bracket:
    """An open bracket, the column that lines within it align to, and how far that column moves."""

    def __init__(self, mark: bytes, columns: tuple[int, ...], shift: int) -> None:
        self.mark, self.columns, self.shift = mark, columns, shift
        self.aligned = False


class _File:
    def __init__(self, code: Codebase, path: str, edits: Sequence[Edit]) -> None:
        self.code, self.path, self.data = code, path, code.tree.read(path)
        self.lines: dict[int, list[Edit]] = {}  # the edits that change a line's width, by its start
        self.shifts: dict[int, tuple[int, int]] = {}  # the change to a line's indent, and the rule behind it
        start, end = 0, -1
        for edit in edits:
            if edit.kind in _LAID_OUT and len(edit.new) != edit.end - edit.start and b"\n" not in edit.new:
                if edit.start > end:
                    start, end = line_start(self.data, edit.start), self._line_end(edit.start)
                if edit.end <= end <= start + _LONGEST_LINE:
                    self.lines.setdefault(start, []).append(edit)

    def layout_edits(self) -> Iterator[Edit]:
        done = 0
        for start, edits in self.lines.items():
            if start >= done and self._may_align(start, edits[0]):
                done = self._align_from(start, edits[0].rule)
        for start, (shift, rule) in self.shifts.items():
            end = start + len(self._indent(start))
            yield Edit(self.path, end + min(shift, 0), end, b" " * shift, EditKind.LAYOUT, rule)
        if b"\\" in self.data and self.code.language_of(self.path) == "cpp":
            for start in self.lines.keys() | self.shifts.keys():
                yield from self._keep_backslash(start)

    def _may_align(self, start: int, first: Edit) -> bool:
        following = _NEXT_INDENT.match(self.data, self._line_end(start))
        return following is not None and _width(following[1]) > _width(self.data[start : first.start])

    def _align_from(self, start: int, rule: int) -> int:
        """Shift the lines within the brackets that this line leaves open. Return where they end."""
        data, line = self.data, start
        brackets: list[_Bracket] = []
        for match in _BRACKET.finditer(data, start):
            mark, at = match[0], match.start()
            if mark == b"\n":
                line = at + 1
                if not any(bracket.shift for bracket in brackets):
                    return line
                if not self._is_masked(at) or self._in_comment(at):
                    self._shift_line(line, brackets, rule)
            elif self._is_masked(at):
                continue
            elif mark in b"([{<":
                brackets.append(self._opened(mark, line, at))
            elif mark == b">":
                del brackets[len(brackets) - bool(brackets and brackets[-1].mark == b"<") :]
            else:
                while brackets and brackets[-1].mark == b"<":  # it was a comparison
                    brackets.pop()
                if brackets and brackets[-1].mark == _CLOSERS.get(mark):
                    brackets.pop()
        return len(data)

    def _opened(self, mark: bytes, line: int, at: int) -> _Bracket:
        rest = self.data[at + 1 : min(self._line_end(at), at + _LONGEST_LINE)]
        if (
            at - line > _LONGEST_LINE
            or not rest.strip(b" \t\r\\")
            or rest.lstrip().startswith((b"//", b"# "))
        ):
            return _Bracket(mark, (), 0)  # a hanging indent
        column = _width(self.data[line : at + 1])
        grown = sum(self._growth(edit) for edit in self.lines.get(line, ()) if edit.end <= at)
        shift = grown + self.shifts.get(line, (0, 0))[0]
        return _Bracket(mark, (column, column + len(rest) - len(rest.lstrip(b" "))), shift)

    def _shift_line(self, line: int, brackets: list[_Bracket], rule: int) -> None:
        indent = self._indent(line)
        width, first = _width(indent), self.data[line + len(indent) : line + len(indent) + 1]
        if first in (b"", b"\r", b"\n", b"\\"):
            return
        closes = first in _CLOSERS
        for bracket in reversed(brackets):
            if not bracket.columns:
                continue
            bracket.aligned |= width in bracket.columns or (closes and width == bracket.columns[0] - 1)
            if bracket.aligned and width >= bracket.columns[0] - closes:
                if bracket.shift and indent.endswith(b" " * max(-bracket.shift, 0)):
                    self.shifts[line] = bracket.shift, rule
                return

    def _keep_backslash(self, start: int) -> Iterator[Edit]:
        line = self.data[start : self._line_end(start)].removesuffix(b"\r")
        if not line.endswith(b" \\") or self._is_masked(start + len(line) - 1):
            return
        padding = len(line) - 1 - len(line[:-1].rstrip(b" "))
        if padding <= 2 and _width(line) not in self._backslash_columns(start):
            return
        edits = self.lines.get(start, [])
        shift, rule = self.shifts.get(start) or (0, edits[0].rule)
        wanted = max(padding - shift - sum(map(self._growth, edits)), 1)
        if wanted != padding:
            end = start + len(line) - 1
            yield Edit(
                self.path,
                end - max(padding - wanted, 0),
                end,
                b" " * (wanted - padding),
                EditKind.LAYOUT,
                rule,
            )

    def _backslash_columns(self, start: int) -> set[int]:
        """Where the nearby lines of the same macro have their backslashes."""
        above = self.data[max(start - _LONGEST_LINE, 0) : start].split(b"\n")[-2::-1]
        below = self.data[start : start + 2 * _LONGEST_LINE].split(b"\n")[1:]
        columns = set()
        for lines in (above, below):
            for line in lines:
                if not line.removesuffix(b"\r").endswith(b"\\"):
                    break
                columns.add(_width(line.removesuffix(b"\r")))
        return columns

    def _growth(self, edit: Edit) -> int:
        return _width(edit.new) - _width(self.data[edit.start : edit.end])

    def _line_end(self, offset: int) -> int:
        end = self.data.find(b"\n", offset)
        return len(self.data) if end < 0 else end

    def _indent(self, line: int) -> bytes:
        match = _INDENT.match(self.data, line)
        return match[0] if match else b""

    def _mask_at(self, offset: int) -> tuple[int, int] | None:
        index = bisect_right(self._masked, offset, key=lambda span: span[0]) - 1
        return self._masked[index] if index >= 0 and offset < self._masked[index][1] else None

    def _is_masked(self, offset: int) -> bool:
        return self._mask_at(offset) is not None

    def _in_comment(self, offset: int) -> bool:
        span = self._mask_at(offset)
        return span is not None and self.data[span[0]] in b"/#"

    @cached_property
    def _masked(self) -> Sequence[tuple[int, int]]:
        return self.code[self.code.language_of(self.path)].masked(self.path)
