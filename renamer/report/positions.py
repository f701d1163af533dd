"""Byte offsets as the lines and columns that people read."""

import codecs
import re
from bisect import bisect_right
from collections.abc import Mapping
from itertools import accumulate
from typing import NamedTuple

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
REACH = 100  # bytes shown on each side of an occurrence, so that a generated one-line file stays readable


class Position(NamedTuple):
    path: str
    line: int  # from 1
    column: int  # in characters, from 1

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.column}"


class Excerpt(NamedTuple):
    """A span, with the rest of its line on each side."""

    before: str
    text: str
    after: str


def decoded(data: bytes) -> str:
    return data.decode(errors="replace")


def encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def printable(text: str) -> str:
    """Text that cannot command a terminal."""
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


class Locator:
    """Finds places in the sources of a plan. Offsets asked for in order take linear time in all."""

    def __init__(self, sources: Mapping[str, bytes]) -> None:
        self._sources = sources
        self._line_starts: dict[str, list[int]] = {}
        self._last = ("", 0, 1)  # path, offset, column

    def position(self, path: str, offset: int) -> Position:
        line, start = self._line_of(path, offset)
        last_path, counted, column = self._last
        if last_path != path or not start <= counted <= offset:
            counted, column = start, 1
        column += len(self._data(path)[counted:offset].decode(errors="surrogateescape"))
        self._last = (path, max(offset, start), column)
        return Position(path, line, column)

    def excerpt(self, path: str, start: int, end: int) -> Excerpt:
        data = self._data(path)
        first = self._line_of(path, start)[1]
        before = decoded(data[max(first, start - REACH) : start])
        rest, line_end, _ = data[end : end + REACH].partition(b"\n")
        cut_before, cut_after = start - first > REACH, not line_end and end + REACH < len(data)
        return Excerpt(
            "…" * cut_before + before, decoded(data[start:end]), decoded(rest).rstrip() + "…" * cut_after
        )

    def lines(self, path: str, first: int, last: int) -> list[tuple[int, str]]:
        """Those of these numbered lines that exist, each cut to a readable length."""
        starts, size = self._starts(path), len(self._data(path))
        numbers = range(max(first, 1), min(last, len(starts)) + 1)
        return [
            (n, self.excerpt(path, starts[n - 1], starts[n - 1]).after)
            for n in numbers
            if starts[n - 1] < size
        ]

    def _line_of(self, path: str, offset: int) -> tuple[int, int]:
        starts = self._starts(path)
        line = max(bisect_right(starts, offset), 1)
        return line, starts[line - 1]

    def _starts(self, path: str) -> list[int]:
        starts = self._line_starts.get(path)
        if starts is None:
            data = self._data(path)
            starts = list(accumulate([len(line) + 1 for line in data.split(b"\n")[:-1]], initial=0))
            starts[0] = len(codecs.BOM_UTF8) if data.startswith(codecs.BOM_UTF8) else 0
            self._line_starts[path] = starts
        return starts

    def _data(self, path: str) -> bytes:
        return self._sources.get(path, b"")  # a finding on a move may name a path that does not exist yet
