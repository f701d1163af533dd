"""Moves already made with `git mv`: planned as if they were still to come, then taken out of the plan."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from renamer.model import Edit, Finding, Place, Plan, RenamerError
from renamer.repo.answers import line_of
from renamer.repo.plumbing import read_entries, tree_entries
from renamer.repo.staged_moves import by_folder, staged_moves
from renamer.repo.tree import Tree

_Located = TypeVar("_Located", Edit, Finding, Place)


def moves_already_made(tree: Tree) -> tuple[Tree, list[dict[str, str]]]:
    """The tree with the staged moves put back, and `path` rules that make them again."""
    moves = staged_moves(tree).made
    if not moves:
        fix = "move files with `git mv` first; if that is already committed, `git reset --soft HEAD^`"
        raise RenamerError("git has no staged moves", fix, status=2)
    before = _put_back(tree, moves, {})
    return before, [{"path": old, "to": new} for old, new in by_folder(before, moves).items()]


def _put_back(tree: Tree, moves: Mapping[str, str], contents: Mapping[str, bytes | None]) -> Tree:
    returned = {old: tree.read(new) for old, new in moves.items()}
    links = [old for old, new in moves.items() if tree.is_link(new)]
    return tree.overlay({**dict.fromkeys(moves.values()), **returned, **contents}, links)


def without_moves_made(plan: Plan, tree: Tree, replan: Callable[[Tree], Plan]) -> tuple[Plan, dict[str, str]]:
    """Turn a plan for the tree of `moves_already_made` into one for the real tree, and those moves.

    `replan` plans the same rules for another tree.
    """
    made = staged_moves(tree).made
    plan = _without_repairs_made(plan, tree, made, replan)
    planned = {move.old: move.new for move in plan.moves}
    for old, new in made.items():
        if planned.get(old) != new and not plan.conflicts:
            fix = "take it out of `exclude`, or move it back; no rule can name a path with `*` or braces"
            raise RenamerError(f"its move from {old} cannot be followed", fix, new)

    def place(item: _Located) -> _Located:
        return item._replace(path=made.get(item.path, item.path))

    def findings(found: tuple[Finding, ...]) -> tuple[Finding, ...]:
        placed = (
            place(each)._replace(related=tuple(map(place, each.related)), edit=each.edit and place(each.edit))
            for each in found
        )
        return tuple(sorted(placed, key=lambda each: (each.path, each.start)))

    real = plan._replace(
        moves=tuple(move for move in plan.moves if move.old not in made),
        edits=tuple(sorted(map(place, plan.edits))),
        left=findings(plan.left),
        undecided=findings(plan.undecided),
        conflicts=findings(plan.conflicts),
        sources={made.get(path, path): data for path, data in plan.sources.items()},
    )
    return real, made


def _without_repairs_made(
    plan: Plan, tree: Tree, made: Mapping[str, str], replan: Callable[[Tree], Plan]
) -> Plan:
    """Spare the lines of moved files that already suit the new place: `../x.h` must not climb twice.

    They are the lines that the same rules produce from the files as HEAD has them.
    """
    entries = tree_entries(tree.root, "HEAD")
    committed = read_entries(tree.root, {old: entries[old] for old in made if old in plan.sources})
    changed = {
        old: data
        for old, data in committed.items()
        if data and data.splitlines() != plan.sources[old].splitlines()
    }
    if not changed:
        return plan
    repaired = {
        path: set(data.splitlines()).difference(changed[path].splitlines())
        for path, data in replan(_put_back(tree, made, changed)).edited_contents().items()
        if path in changed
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
