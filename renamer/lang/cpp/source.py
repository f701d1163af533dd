"""A file's content, prepared for reading: everything but code is blanked, and offsets stay as they were."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate
from operator import itemgetter
from typing import NamedTuple

from renamer.lang.cpp.buffer import Buffer
from renamer.lang.cpp.lexer import Region, RegionKind, regions

_DIRECTIVE_NAME = re.compile(rb"#(?:\s|\\|/\*.*?\*/)*+(\w*)", re.DOTALL)
_BLANKS = bytes.maketrans(b"\\", b" ")
_BOM = b"\xef\xbb\xbf"
_START = itemgetter(0)


class Directive(NamedTuple):
    start: int
    end: int
    name: bytes  # such as b"define"
    rest: int  # the offset past its name


class Conditional(NamedTuple):
    condition: bytes
    arms: list[tuple[int, int]]


class Source:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self._regions = regions(data)
        self._variants: dict[tuple[bytes, int], Buffer] = {}

    def mask_at(self, offset: int) -> Region | None:
        """The comment or literal that holds this offset."""
        index = bisect_right(self._regions, offset, key=_START) - 1
        if index < 0:
            return None
        region = self._regions[index]
        return region if offset < region.end and region.kind is not RegionKind.DIRECTIVE else None

    def directive_at(self, offset: int) -> Directive | None:
        index = bisect_right(self.directives, offset, key=_START) - 1
        return self.directives[index] if index >= 0 and offset < self.directives[index].end else None

    def is_conditional(self, offset: int) -> bool:
        """Whether an `#if` other than an include guard encloses this offset."""
        index = bisect_right(self.directives, offset, key=_START)
        is_guarded = [each.name for each in self.directives[:2]] == [b"ifndef", b"define"]
        return self._depths[index] > (is_guarded and self.directives[1].end < offset)

    def stays_in_arm(self, start: int, end: int) -> bool:
        """Whether the `#if` arm that holds `start` goes on to `end`."""
        first, last = (bisect_right(self.directives, offset, key=_START) for offset in (start, end))
        endings = (
            index for index in range(first, last) if self.directives[index].name.startswith((b"el", b"endif"))
        )
        return all(self._depths[index] > self._depths[first] for index in endings)

    @cached_property
    def _depths(self) -> list[int]:
        """How many `#if`s are open before each directive."""
        steps = (each.name.startswith(b"if") - (each.name == b"endif") for each in self.directives)
        return list(accumulate(steps, initial=0))

    @cached_property
    def directives(self) -> list[Directive]:
        return [
            Directive(start, end, name[1], name.end())
            for start, end, kind in self._regions
            if kind is RegionKind.DIRECTIVE and (name := _DIRECTIVE_NAME.match(self.data, start, end))
        ]

    @cached_property
    def _unmasked(self) -> bytes:
        blanked = bytearray(self.data.translate(_BLANKS))
        if blanked.startswith(_BOM):
            blanked[:3] = b"   "
        for start, end, kind in self._regions:
            if kind is RegionKind.COMMENT:
                blanked[start:end] = b" " * (end - start)
            elif kind is RegionKind.CHARACTER:
                blanked[start:end] = b"0".ljust(end - start)
            elif kind is RegionKind.STRING:
                blanked[start:end] = b'"' + b'"'.rjust(end - start - 1) if end - start > 1 else b" "
        return bytes(blanked)

    @cached_property
    def text(self) -> Buffer:
        """Code and directives. A string keeps only its quotes, and a character reads as `0`."""
        return Buffer(self._unmasked.decode("latin-1"))

    @cached_property
    def _every_arm(self) -> bytes:
        blanked = bytearray(self._unmasked)
        _blank(blanked, ((start, end) for start, end, _, _ in self.directives))
        return bytes(blanked)

    @cached_property
    def code(self) -> Buffer:
        """Code alone. Of `#if` arms that cannot be read one after another, it holds the first."""
        return self._default[0]

    @cached_property
    def _default(self) -> tuple[Buffer, list[Conditional]]:
        return self._choose_arms(-1, b"", 0)

    def code_at(self, offset: int) -> Buffer:
        """The code, with arms chosen so that this offset is part of it."""
        code, exclusive = self._default
        if code.code[offset] != " ":
            return code
        for condition, arms in exclusive:
            for index, (start, end) in enumerate(arms):
                if start <= offset < end:
                    if (condition, start) not in self._variants:
                        self._variants[condition, start] = self._choose_arms(offset, condition, index)[0]
                    return self._variants[condition, start]
        return code

    def _choose_arms(self, offset: int, condition: bytes, index: int) -> tuple[Buffer, list[Conditional]]:
        """Keep the arms around `offset`, and arm `index` wherever `condition` is tested again."""
        code = bytearray(self._every_arm)
        exclusive = []
        for conditional in self._conditionals():
            arms = conditional.arms
            is_dead = conditional.condition == b"0"
            if (len(arms) == 1 and not is_dead) or not _exclude_each_other(code, arms):
                continue
            around = [number for number, (start, end) in enumerate(arms) if start <= offset < end]
            kept = around[0] if around else index if conditional.condition == condition else int(is_dead)
            _blank(code, (arm for number, arm in enumerate(arms) if number != kept))
            exclusive.append(conditional)
        return Buffer(code.decode("latin-1")), exclusive

    def _conditionals(self) -> Iterator[Conditional]:
        """Inner ones first."""
        opened: list[tuple[Conditional, int]] = []
        for start, end, name, rest in self.directives:
            if name.startswith(b"if"):
                opened.append((Conditional(self._unmasked[rest:end].strip(), []), end))
            elif opened and name.startswith((b"el", b"endif")):
                conditional, arm_start = opened.pop()
                conditional.arms.append((arm_start, start))
                if name == b"endif":
                    yield conditional
                else:
                    opened.append((conditional, end))


_LONGEST_CONTROL = 600
_CONTROL = re.compile(rb"\b(?:(?:if|while)\s*+\([^{};]*\)|for\s*+\([^{}]*\)|else)\s*+$")
_CONTINUATION = re.compile(rb"\s*+[{:;=(]")


def _exclude_each_other(code: bytearray, arms: list[tuple[int, int]]) -> bool:
    """Whether the arms split a bracket, or are rival beginnings or ends of one statement."""
    for start, end in arms:
        if any(
            code.count(left, start, end) != code.count(right, start, end) for left, right in (b"{}", b"()")
        ):
            return True
    start, end = arms[0]
    first = code[start:end].rstrip()
    if first.count(b";") == 1 and _CONTROL.search(code, max(0, start - _LONGEST_CONTROL), start):
        return True
    return first[-1:] not in b";}," and _CONTINUATION.match(code, arms[-1][1]) is not None


def _blank(code: bytearray, spans: Iterable[tuple[int, int]]) -> None:
    for start, end in spans:
        code[start:end] = b" " * (end - start)


@lru_cache(maxsize=4096)
def source_of(data: bytes) -> Source:
    """Shared by content, since a trial tree differs in few files."""
    return Source(data)
