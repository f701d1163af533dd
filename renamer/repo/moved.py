"""Moves already made with `git mv`: planned as if they were still to come, then taken out of the plan."""

import shlex
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from renamer.model import Edit, Finding, Place, Plan, RenamerError
from renamer.repo.message import FORMAT_KEY
from renamer.repo.moved_edits import (
    REFERENCES,
    committed_versions,
    with_new_lines_doubted,
    without_repairs_made,
)
from renamer.repo.plumbing import commit_id, differences, message_of
from renamer.repo.staged_moves import by_folder, staged_moves
from renamer.repo.tree import Tree
from renamer.rules.loader import with_renames
from renamer.rules.rule import Rules

_Located = TypeVar("_Located", Edit, Finding, Place)


def plan_moved(
    tree: Tree, settings: Rules, make_plan: Callable[[Tree, Rules], Plan], answer: Callable[[Place], str]
) -> tuple[Rules, Plan, dict[str, str]]:
    """`path` rules for the staged moves, the plan that repairs the tree after them, and those moves.

    `answer` gives the user's word on an undecided occurrence: "rename", "keep" or "".
    """
    made, doubtful = staged_moves(tree)
    _require_no_doubt(tree, settings, doubtful, make_plan)
    if not made:
        _require_no_unstaged_moves(tree.root)
    _require_followed(made, {old: new for old, new in made.items() if _can_be_a_rule(old, new)})
    before = put_back(tree, made)
    moves = by_folder(before, made)
    rules = _path_rules(settings, moves)
    plan = make_plan(before, rules)
    if not plan.conflicts:
        _require_followed(made, {move.old: move.new for move in plan.moves})
    if committed := committed_versions(tree.root, plan, made):
        plan = without_repairs_made(plan, committed, make_plan(put_back(tree, made, committed), rules))
        backwards = make_plan(tree, _path_rules(settings, {new: old for old, new in moves.items()}))
        plan = with_new_lines_doubted(plan, committed, backwards, answer)
    return rules, _after_moves(plan, made), made


def put_back(tree: Tree, moves: Mapping[str, str], contents: Mapping[str, bytes | None] = {}) -> Tree:
    """The tree without these moves, and with other `contents` at some old paths."""
    returned = {old: tree.read(new) for old, new in moves.items()}
    links = [old for old, new in moves.items() if tree.is_link(new)]
    return tree.overlay({**dict.fromkeys(moves.values()), **returned, **contents}, links)


def _path_rules(settings: Rules, moves: Mapping[str, str]) -> Rules:
    return with_renames(settings, [{"path": old, "to": new} for old, new in moves.items()])


def _can_be_a_rule(old: str, new: str) -> bool:
    return set("*{}").isdisjoint(old + new)


def _require_followed(made: Mapping[str, str], followed: Mapping[str, str]) -> None:
    for old, new in made.items():
        if followed.get(old) != new:
            fix = "take it out of `exclude`, or move it back; no rule can name a path with `*` or braces"
            raise RenamerError(f"its move from {old} cannot be followed", fix, new)


def _require_no_doubt(
    tree: Tree, settings: Rules, doubtful: Mapping[str, str], make_plan: Callable[[Tree, Rules], Plan]
) -> None:
    """Refuse where a file that is still needed may have been moved, or else deleted."""
    moves = {old: new for old, new in doubtful.items() if _can_be_a_rule(old, new)}
    if not moves:
        return
    plan = make_plan(tree, _path_rules(settings, moves))
    for edit in plan.edits:
        if edit.kind in REFERENCES:
            old, new = list(moves.items())[edit.rule]
            cause = (
                f"refers to {old}, which git takes for deleted: it is too unlike {new} to have moved there"
            )
            command = shlex.join(("renamer", "apply", old, new))
            fix = f"if it did move, first run `{command}`; else remove this reference"
            raise RenamerError(cause, fix, edit.path, plan.sources[edit.path].count(b"\n", 0, edit.start) + 1)


def _require_no_unstaged_moves(root: Path) -> None:
    """With nothing staged there is nothing to do, unless the user seems to mean other moves."""
    cause = "git has no staged moves"
    if any(not change.after for change in differences(root, "diff-files")):
        raise RenamerError(cause, "if you moved files without `git mv`, `git add` both paths", status=2)
    last = commit_id(root, "HEAD^") and differences(
        root, "diff-tree", "-M", "--diff-filter=R", "HEAD^", "HEAD"
    )
    if last and FORMAT_KEY not in message_of(root, "HEAD"):
        raise RenamerError(cause, "for those of the last commit, first `git reset --soft HEAD^`", status=2)


def _after_moves(plan: Plan, made: Mapping[str, str]) -> Plan:
    """The rest of the plan, once these moves are made."""

    def place(item: _Located) -> _Located:
        return item._replace(path=made.get(item.path, item.path))

    def findings(found: tuple[Finding, ...]) -> tuple[Finding, ...]:
        placed = (
            place(each)._replace(related=tuple(map(place, each.related)), edit=each.edit and place(each.edit))
            for each in found
        )
        return tuple(sorted(placed, key=lambda each: (each.path, each.start)))

    return plan._replace(
        moves=tuple(move for move in plan.moves if move.old not in made),
        edits=tuple(sorted(map(place, plan.edits))),
        left=findings(plan.left),
        undecided=findings(plan.undecided),
        conflicts=findings(plan.conflicts),
        sources={made.get(path, path): data for path, data in plan.sources.items()},
    )
