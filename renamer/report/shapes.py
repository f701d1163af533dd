"""Edits folded by shape, so that a reviewer reads a dozen changes and not 1,500."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise, takewhile
from operator import eq
from typing import NamedTuple

from renamer.model import Edit, EditKind, Plan, by_path
from renamer.report.positions import REACH, Locator, decoded

SHAPES_PER_KIND = 5  # of one rule; rarer ones are folded together
EDITS_PER_ROW = 12
_WORDS = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\s+|.", re.DOTALL)
_QUALIFIER = re.compile(rb"(?:\w{1,40}::|\.|->)\Z")


class WordDiff(NamedTuple):
    """A replacement, without the words that both sides start and end with."""

    head: str
    old: str
    new: str
    tail: str


class Row(NamedTuple):
    """A line of source: text, then each replacement with the text after it."""

    line: int
    lead: str
    changes: list[tuple[WordDiff, str]]


class Form(NamedTuple):
    qualifier: str  # `DataType::` or `.`
    diff: WordDiff


class Shape(NamedTuple):
    rule: int
    kind: EditKind
    form: Form | None  # None for the rare forms of this rule and kind
    edits: int
    rows: dict[str, list[Row]]  # by path


@cache
def word_diff(old: str, new: str) -> WordDiff:
    before, after = _WORDS.findall(old), _WORDS.findall(new)
    head = _shared(before, after)
    tail = _shared(before[head:][::-1], after[head:][::-1])
    old_end, new_end = len(before) - tail, len(after) - tail
    return WordDiff(
        *map("".join, (before[:head], before[head:old_end], after[head:new_end], before[old_end:]))
    )


def _shared(first: Sequence[str], second: Sequence[str]) -> int:
    """How many words both start with."""
    return sum(takewhile(bool, map(eq, first, second)))


def fold(plan: Plan) -> list[Shape]:
    """In the order of the rules, then of the kinds, the commonest shape first."""
    groups: dict[tuple[int, EditKind], list[Edit]] = {}
    for edit in plan.edits:
        groups.setdefault((edit.rule, edit.kind), []).append(edit)
    keys = {
        edit: (*group, form)
        for group, edits in groups.items()
        for edit, form in zip(edits, _forms(plan, edits), strict=True)
    }
    shapes = {key: Shape(*key, count, {}) for key, count in Counter(keys.values()).items()}

    locator = Locator(plan.sources)
    for path, edits in by_path(plan.edits).items():
        for run in _runs(plan.sources[path], edits):
            row = _row(locator, plan.sources[path], run)
            for key in {keys[edit] for edit in run}:
                shapes[key].rows.setdefault(path, []).append(row)
    kinds = list(EditKind)
    return sorted(shapes.values(), key=lambda s: (s.rule, kinds.index(s.kind), s.form is None, -s.edits))


def _forms(plan: Plan, edits: Sequence[Edit]) -> list[Form | None]:
    """For edits of one rule and kind: the whole name if there is but one, else the words that change."""
    if edits[0].kind in (EditKind.LAYOUT, EditKind.ALIAS):
        return [None] * len(edits)
    diffs = [_diff_of(edit, plan.sources[edit.path]) for edit in edits]
    if len(set(diffs)) > 1:
        forms = [Form("", diff._replace(head="", tail="")) for diff in diffs]
    else:
        forms = [
            Form(_qualifier(edit, plan.sources[edit.path]), diff)
            for edit, diff in zip(edits, diffs, strict=True)
        ]
    counts = Counter(forms)
    common = dict(counts.most_common(SHAPES_PER_KIND - 1)) if len(counts) > SHAPES_PER_KIND else counts
    return [form if form in common else None for form in forms]


def _qualifier(edit: Edit, data: bytes) -> str:
    found = edit.kind is EditKind.CODE and _QUALIFIER.search(data[max(edit.start - 42, 0) : edit.start])
    return decoded(found[0]) if found else ""


def _diff_of(edit: Edit, data: bytes) -> WordDiff:
    return word_diff(decoded(data[edit.start : edit.end]), decoded(edit.new))


def _runs(data: bytes, edits: Sequence[Edit]) -> Iterator[list[Edit]]:
    """Edits that are shown together, since they stand close on one line."""
    run = [edits[0]]
    for edit in edits[1:]:
        gap = run[-1].end, edit.start
        if gap[1] - gap[0] > REACH or data.find(b"\n", *gap) >= 0 or len(run) == EDITS_PER_ROW:
            yield run
            run = []
        run.append(edit)
    yield run


def _row(locator: Locator, data: bytes, run: Sequence[Edit]) -> Row:
    path, start = run[0][:2]
    before, _, after = locator.excerpt(path, start, run[-1].end)
    texts = [decoded(data[edit.end : following.start]) for edit, following in pairwise(run)]
    changes = [(_diff_of(edit, data), text) for edit, text in zip(run, [*texts, after], strict=True)]
    return Row(locator.position(path, start).line, before.lstrip(), changes)
