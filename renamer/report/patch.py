"""A plan as a patch that `git apply` accepts, built from the edits without comparing files."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from renamer.model import Edit, Plan, by_path

CONTEXT = 3
_NEEDS_QUOTING = re.compile(rb'["\\\x00-\x1f\x7f-\xff]')


class Lines(NamedTuple):
    """Whole lines of a file, as offsets, and what replaces them."""

    start: int
    end: int
    new: bytes


def render_patch(plan: Plan) -> bytes:
    edits = by_path(plan.edits)
    moved = {move.old: move.new for move in plan.moves}
    pieces: list[bytes] = []
    for path in sorted(edits.keys() | moved.keys()):
        old, new = _quoted(path, "a/"), _quoted(moved.get(path, path), "b/")
        hunks = b"".join(_hunks(plan.sources[path], edits[path])) if path in edits else b""
        if hunks or path in moved:
            pieces.append(b"diff --git %b %b\n" % (old, new))
        if path in moved:
            pieces.append(b"rename from %b\nrename to %b\n" % (_quoted(path), _quoted(moved[path])))
        if hunks:
            pieces += _file_names(old, new), hunks
    for path, data in sorted(plan.created.items()):
        new = _quoted(path, "b/")
        pieces.append(b"diff --git %b %b\nnew file mode 100644\n" % (_quoted(path, "a/"), new))
        if data:
            pieces += (
                _file_names(b"/dev/null", new),
                b"@@ -0,0 +1,%d @@\n" % _count(data),
                _marked(b"+", data),
            )
    return b"".join(pieces)


def _hunks(data: bytes, edits: Sequence[Edit]) -> Iterator[bytes]:
    counted = line = growth = 0  # `line` lines lie before offset `counted`, and `growth` were added to them
    for changes in _neighbours(data, _changes(data, edits)):
        start = done = _skip_back(data, changes[0].start)
        end = _skip_forward(data, changes[-1].end)
        body: list[bytes] = []
        added = 0
        for change in changes:
            old = data[change.start : change.end]
            body += _marked(b" ", data[done : change.start]), _marked(b"-", old), _marked(b"+", change.new)
            added += _count(change.new) - _count(old)
            done = change.end
        line += data.count(b"\n", counted, start)
        size = _count(data[start:end])
        ranges = line + bool(size), size, line + growth + bool(size + added), size + added
        yield b"@@ -%d,%d +%d,%d @@\n%b%b" % (*ranges, b"".join(body), _marked(b" ", data[done:end]))
        counted, growth = start, growth + added


def _neighbours(data: bytes, changes: Iterable[Lines]) -> list[list[Lines]]:
    """The changes, gathered where their contexts meet."""
    groups: list[list[Lines]] = []
    for change in changes:
        if groups and data.count(b"\n", groups[-1][-1].end, change.start) <= 2 * CONTEXT:
            groups[-1].append(change)
        else:
            groups.append([change])
    return groups


def _changes(data: bytes, edits: Sequence[Edit]) -> Iterator[Lines]:
    for start, end, new in _touched_lines(data, edits):
        # An inserted or deleted line leaves its neighbours as they are.
        while start < end and new:
            last = max(data.rfind(b"\n", start, end - 1) + 1, start)
            first_end = data.find(b"\n", start, end) + 1
            if data[last:end] == new[new.rfind(b"\n", 0, -1) + 1 :]:
                end, new = last, new[: last - end]
            elif first_end and new.startswith(data[start:first_end]):
                start, new = first_end, new[first_end - start :]
            else:
                break
        if start < end or new:
            yield Lines(start, end, new)


def _touched_lines(data: bytes, edits: Sequence[Edit]) -> Iterator[tuple[int, int, bytes]]:
    """Each run of lines that one file's sorted edits touch, and what it becomes."""
    pieces: list[bytes] = []
    start = end = done = 0
    for edit in edits:
        if not pieces or edit.end >= end:
            line_start = data.rfind(b"\n", end, edit.start) + 1
            if line_start > end:
                if pieces:
                    yield start, end, b"".join(pieces) + data[done:end]
                pieces, start, done = [], line_start, line_start
            end = data.find(b"\n", edit.end) + 1 or len(data)
        pieces += data[done : edit.start], edit.new
        done = edit.end
    yield start, end, b"".join(pieces) + data[done:end]


def _skip_back(data: bytes, offset: int) -> int:
    for _ in range(CONTEXT):
        offset = offset and data.rfind(b"\n", 0, offset - 1) + 1
    return offset


def _skip_forward(data: bytes, offset: int) -> int:
    for _ in range(CONTEXT):
        offset = data.find(b"\n", offset) + 1 or len(data)
    return offset


def _count(lines: bytes) -> int:
    """As git counts: a lone carriage return ends no line."""
    return lines.count(b"\n", 0, -1) + 1 if lines else 0


def _marked(mark: bytes, lines: bytes) -> bytes:
    if not lines:
        return b""
    end = lines[-1:] if lines.endswith(b"\n") else lines[-1:] + b"\n\\ No newline at end of file\n"
    return mark + lines[:-1].replace(b"\n", b"\n" + mark) + end


def _file_names(old: bytes, new: bytes) -> bytes:
    # A tab tells `patch` where a name with a space ends.
    return b"--- %b%b\n+++ %b%b\n" % (old, b"\t" * (b" " in old), new, b"\t" * (b" " in new))


def _quoted(path: str, prefix: str = "") -> bytes:
    name = os.fsencode(prefix + path)
    escaped = _NEEDS_QUOTING.sub(lambda match: b"\\%03o" % match[0][0], name)
    return name if escaped == name else b'"%b"' % escaped
