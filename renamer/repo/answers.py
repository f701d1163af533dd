"""Reading from a rename commit how its author settled each undecided occurrence."""

import re
from difflib import SequenceMatcher
from pathlib import Path

from renamer.model import Finding, Plan
from renamer.repo.plumbing import read_entries, tree_entries

_WORD = re.compile(rb"[\w\x80-\xff]+")


def settled_as_in(root: Path, commit: str, plan: Plan) -> Plan:
    """Give undecided occurrences the answers that they got in `commit`, where their lines stood there.

    Only those that still block remain undecided.
    """
    paths = {finding.path for finding in plan.undecided if finding.blocks}
    if not paths:
        return plan._replace(undecided=())
    moves = {move.old: move.new for move in plan.moves}
    old, new = tree_entries(root, commit + "^"), tree_entries(root, commit)
    before = read_entries(root, {path: old.get(path) for path in paths})
    after = read_entries(root, {path: new.get(moves.get(path, path)) for path in paths})
    outcomes = {path: _outcomes(before[path] or b"", after[path] or b"") for path in paths}
    edits, unsettled = list(plan.edits), []
    for finding in plan.undecided:
        answers = _answers(plan, finding, outcomes[finding.path]) if finding.blocks else {False}
        if len(answers) != 1:
            unsettled.append(finding)
        elif answers == {True} and finding.edit:
            edits.append(finding.edit)
    return plan._replace(edits=tuple(sorted(set(edits))), undecided=tuple(unsettled))


def line_of(data: bytes, offset: int) -> tuple[bytes, int]:
    """The line around `offset`, without its end, and the offset within it."""
    start, end = data.rfind(b"\n", 0, offset) + 1, data.find(b"\n", offset)
    return data[start : end if end >= 0 else None].removesuffix(b"\r"), offset - start


def _outcomes(before: bytes, after: bytes) -> dict[bytes, list[bytes]]:
    """What became of each line, for each time that it occurs."""
    old, new = before.splitlines(), after.splitlines()
    outcomes: dict[bytes, list[bytes]] = {}
    for _, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if old_end - old_start == new_end - new_start:
            for was, became in zip(old[old_start:old_end], new[new_start:new_end], strict=True):
                outcomes.setdefault(was, []).append(became)
    return outcomes


def _answers(plan: Plan, finding: Finding, outcomes: dict[bytes, list[bytes]]) -> set[bool]:
    """Whether the commit renamed this word of this line: no answer, one, or both for two such lines."""
    data = plan.sources[finding.path]
    line, column = line_of(data, finding.start)
    results = [_WORD.findall(became) for became in outcomes.get(line, ())]
    words = _WORD.findall(line)
    if data.splitlines().count(line) > len(results) or any(len(each) != len(words) for each in results):
        return set()
    place = sum(word.end() <= column for word in _WORD.finditer(line))
    return {result[place : place + 1] != words[place : place + 1] for result in results}
