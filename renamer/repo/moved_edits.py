"""Lines written in a moved file since HEAD, which may be meant for its old place or for its new one."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TypeVar

from renamer.model import Edit, EditKind, Finding, Place, Plan
from renamer.repo.answers import line_of
from renamer.repo.plumbing import head_or_empty_tree, read_entries, tree_entries

REFERENCES = (EditKind.INCLUDE, EditKind.IMPORT, EditKind.BUILD, EditKind.LINK)
_Located = TypeVar("_Located", Edit, Finding)


def committed_versions(root: Path, plan: Plan, made: Mapping[str, str]) -> dict[str, bytes]:
    """HEAD's content of each moved file that the plan names and that has changed since, by old path."""
    entries = tree_entries(root, head_or_empty_tree(root))
    committed = read_entries(root, {old: entries[old] for old in made if old in plan.sources})
    return {
        old: data
        for old, data in committed.items()
        if data is not None and data.splitlines() != plan.sources[old].splitlines()
    }


def without_repairs_made(plan: Plan, committed: Mapping[str, bytes], from_committed: Plan) -> Plan:
    """Spare the lines that the same rules produce from HEAD's content: `../x.h` must not climb twice."""
    repaired = {
        path: set(data.splitlines()).difference(committed[path].splitlines())
        for path, data in from_committed.edited_contents().items()
        if path in committed
    }

    def still_due(items: tuple[_Located, ...]) -> tuple[_Located, ...]:
        return tuple(
            item
            for item in items
            if item.path not in repaired
            or line_of(plan.sources[item.path], item.start)[0] not in repaired[item.path]
        )

    return plan._replace(
        edits=still_due(plan.edits),
        left=still_due(plan.left),
        undecided=still_due(plan.undecided),
        conflicts=still_due(plan.conflicts),
    )


def with_new_lines_doubted(
    plan: Plan, committed: Mapping[str, bytes], backwards: Plan, answer: Callable[[Place], str]
) -> Plan:
    """Ask about each new reference that makes sense from both places.

    `backwards` takes the moves back, so it edits the lines that make sense from the new place.
    """
    origins = {move.old: move.new for move in backwards.moves}
    fitting = {(origins.get(edit.path), line) for edit, line in _references(backwards)}
    fitting -= {(path, line) for path, data in committed.items() for line in data.splitlines()}
    reason = "this line is new since HEAD, and may be meant for the file's old place or for its new one"
    doubted = {}
    for edit, line in _references(plan):
        is_new = edit.path in committed and (edit.path, line) in fitting
        if is_new and (answered := answer(Place(edit.path, edit.start))) != "rename":
            old = plan.sources[edit.path][edit.start : edit.end].decode(errors="replace")
            doubted[edit] = Finding(
                edit.path, edit.start, old, reason, edit.rule, edit=edit, blocks=not answered
            )
    return plan._replace(
        edits=tuple(edit for edit in plan.edits if edit not in doubted),
        undecided=tuple(sorted((*plan.undecided, *doubted.values()), key=lambda each: each[:2])),
    )


def _references(plan: Plan) -> Iterator[tuple[Edit, bytes]]:
    """Each edit of a reference to a file, with its line."""
    for edit in plan.edits:
        if edit.kind in REFERENCES:
            yield edit, line_of(plan.sources[edit.path], edit.start)[0]
