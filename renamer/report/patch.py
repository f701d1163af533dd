"""A plan as a patch that `git apply` accepts, built from the edits without comparing files."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from renamer.model import Edit, Plan, by_path

CONTEXT = 3
_NEEDS_QUOTING = re.compile(rb'["\\\x00-\x1f\x7f-\xff]')


class Block(NamedTuple):
    """Whole lines of a file, `start` to `end`, and the edits within them."""

    start: int
    end: int
    edits: list[Edit]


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
        if lines := _lines(data):
            pieces += (
                _file_names(b"/dev/null", new),
                b"@@ -0,0 +1,%d @@\n" % len(lines),
                *_marked(b"+", lines),
            )
    return b"".join(pieces)


def _blocks(data: bytes, edits: Sequence[Edit]) -> list[Block]:
    """One file's sorted edits, gathered by runs of the lines that they touch."""
    found: list[Block] = []
    start = end = 0
    held: list[Edit] = []
    for edit in edits:
        if not held or edit.end >= end:
            line_start = max(data.rfind(b"\n", max(end - 1, 0), edit.start) + 1, start)
            if held and line_start > end:
                found.append(Block(start, end, held))
                held = []
            if not held:
                start = line_start
            end = data.find(b"\n", edit.end) + 1 or len(data)
        held.append(edit)
    return [*found, Block(start, end, held)]


def _hunks(data: bytes, edits: Sequence[Edit]) -> Iterator[bytes]:
    body: list[bytes] = []
    first = old_count = new_count = growth = 0  # of the open hunk; `growth` is the lines added before it
    done = line = 0  # the offset up to which the file is dealt with, and how many lines that is

    def closed() -> bytes:
        after = _lines(data[done : _skip_forward(data, done)])
        old, new = old_count + len(after), new_count + len(after)
        header = b"@@ -%d,%d +%d,%d @@\n" % (first + bool(old), old, first + growth + bool(new), new)
        return b"".join((header, *body, *_marked(b" ", after)))

    for start, old, new in _changed_lines(data, edits):
        gap = data.count(b"\n", done, start)
        if body and gap > 2 * CONTEXT:
            yield closed()
            growth += new_count - old_count
            body = []
        line += gap
        between = _lines(data[done if body else _skip_back(data, start) : start])
        if not body:
            first, old_count, new_count = line - len(between), 0, 0
        body += *_marked(b" ", between), *_marked(b"-", old), *_marked(b"+", new)
        old_count += len(between) + len(old)
        new_count += len(between) + len(new)
        done, line = start + sum(map(len, old)), line + len(old)
    if body:
        yield closed()


def _changed_lines(data: bytes, edits: Sequence[Edit]) -> Iterator[tuple[int, list[bytes], list[bytes]]]:
    """Each run of changed lines: its offset, its old lines and its new ones."""
    for start, end, held in _blocks(data, edits):
        pieces: list[bytes] = []
        done = start
        for edit in held:
            pieces += data[done : edit.start], edit.new
            done = edit.end
        old, new = _lines(data[start:end]), _lines(b"".join(pieces) + data[done:end])
        # An inserted or deleted line leaves its neighbours as they are.
        while old and new and old[-1] == new[-1]:
            del old[-1], new[-1]
        while old and new and old[0] == new[0]:
            start += len(old[0])
            del old[0], new[0]
        if old or new:
            yield start, old, new


def _skip_back(data: bytes, offset: int) -> int:
    for _ in range(CONTEXT):
        offset = data.rfind(b"\n", 0, max(offset - 1, 0)) + 1
    return offset


def _skip_forward(data: bytes, offset: int) -> int:
    for _ in range(CONTEXT):
        offset = data.find(b"\n", offset) + 1 or len(data)
    return offset


def _lines(data: bytes) -> list[bytes]:
    """Lines as git sees them: a lone carriage return ends none."""
    *whole, last = data.split(b"\n")
    return [line + b"\n" for line in whole] + [last] * bool(last)


def _marked(mark: bytes, lines: list[bytes]) -> list[bytes]:
    marked = [mark + line for line in lines]
    if lines and not lines[-1].endswith(b"\n"):
        marked.append(b"\n\\ No newline at end of file\n")
    return marked


def _file_names(old: bytes, new: bytes) -> bytes:
    # A tab tells `patch` where a name with a space ends.
    return b"--- %b%b\n+++ %b%b\n" % (old, b"\t" * (b" " in old), new, b"\t" * (b" " in new))


def _quoted(path: str, prefix: str = "") -> bytes:
    name = os.fsencode(prefix + path)
    escaped = _NEEDS_QUOTING.sub(lambda match: b"\\%03o" % match[0][0], name)
    return name if escaped == name else b'"%b"' % escaped
