"""Where a C++ file's comments, literals and directives are. Linear in the size of any input."""

import re
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple


class RegionKind(StrEnum):
    COMMENT = "comment"
    STRING = "string"  # from its opening quote; a prefix such as `u8R` lies before it
    CHARACTER = "character"
    DIRECTIVE = "directive"  # from `#` to the end of its last line, without that line's `\n`


class Region(NamedTuple):
    start: int
    end: int
    kind: RegionKind


# Each alternative starts with a literal, which lets the regex engine skip from one to the next.
# What is never closed runs to the end of its line or of the file, so that nothing is scanned twice.
_COMMENT = rb"//[^\n\\]*+(?:\\(?:[ \t]*+\r?\n)?[^\n\\]*+)*+|/\*[^*]*+(?:\*(?!/)[^*]*+)*+(?:\*/)?"
_STRING = (
    rb'"(?<=R")(?:(?<!\w..)|(?<=[uUL]..)(?<!\w...)|(?<=u8..))([^\s()\\]{0,16})\(.*?(?:\)\1"|\Z)'
    rb'|"[^"\n\\]*+(?:\\(?:\r\n|.)[^"\n\\]*+)*+"?'
)
_NO_DIGIT_SEPARATOR = rb"(?:(?<![0-9a-fA-F]')|(?<=u8')|(?<=se')|(?![0-9a-fA-F]))"
_CHARACTER = rb"'" + _NO_DIGIT_SEPARATOR + rb"(?:[^'\n\\]|\\.){1,80}+'"
_MASKED = b"|".join((_COMMENT, _STRING, _CHARACTER))
_IN_CODE = re.compile(_MASKED + rb"|#(?:[ \t]*+include[ \t]*+<[^>\n]{0,300}+)?[^\n\\/\"']*+", re.DOTALL)
_IN_DIRECTIVE = re.compile(_MASKED + rb"|\\\r?\n|\n", re.DOTALL)
_LONE_RETURN = re.compile(rb"\r(?!\n)")  # ends a line, for a compiler
_KINDS = {ord("/"): RegionKind.COMMENT, ord('"'): RegionKind.STRING, ord("'"): RegionKind.CHARACTER}
_NEWLINE = ord("\n")


@lru_cache(maxsize=256)
def regions(data: bytes) -> list[Region]:
    """All regions, by their start. A directive comes before the comments and literals within it."""
    if b"\r" in data:
        data = _LONE_RETURN.sub(b"\n", data)
    found: list[Region] = []
    position = 0
    search = _IN_CODE.search
    while match := search(data, position):
        start, position = match.span()
        if kind := _KINDS.get(data[start]):
            found.append(Region(start, position, kind))
        else:
            position = _read_directive(data, start, position, found)
    return found


def _read_directive(data: bytes, start: int, position: int, found: list[Region]) -> int:
    within = []
    end = len(data)
    for match in _IN_DIRECTIVE.finditer(data, position):
        first = data[match.start()]
        if first == _NEWLINE:
            end = match.start()
            break
        if kind := _KINDS.get(first):
            within.append(Region(*match.span(), kind))
    found.append(Region(start, end, RegionKind.DIRECTIVE))
    found += within
    return end


def masked(data: bytes) -> list[tuple[int, int]]:
    """The spans of comments and literals, in order."""
    return [(start, end) for start, end, kind in regions(data) if kind is not RegionKind.DIRECTIVE]
