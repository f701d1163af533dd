"""Committing a rename and nothing else, and dropping that commit again.

The commit is put together in a scratch index. The user's own changes only once git has accepted it.
"""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from renamer.model import Move, Plan, RenamerError
from renamer.repo import journal
from renamer.repo.files import Files
from renamer.repo.index import Index, relocated, scratch_index
from renamer.repo.journal import COMMITTING, Committing, Journal, fingerprint
from renamer.repo.message import FORMAT_KEY
from renamer.repo.plumbing import (
    Entry,
    commit_id,
    differences,
    git_line,
    read_entries,
    require_git,
    require_no_operation,
)
from renamer.repo.porcelain import run_porcelain
from renamer.repo.tree import Tree

_FIX_UNCOMMITTED = "commit or stash them first, or apply without --commit"


def prepare_commit(root: Path, plan: Plan, moved: Mapping[str, str]) -> Committing:
    """Refuse unless the touched files are as HEAD has them, but for the moves already made."""
    require_git(root, "--commit")
    require_no_operation(root)
    if not (parent := commit_id(root, "HEAD")):
        raise RenamerError("this branch has no commit yet", "commit the files as they are, then rename")
    paths = {edit.path for edit in plan.edits}.union(plan.created, moved, moved.values())
    paths.update(path for move in plan.moves for path in (move.old, move.new))
    with scratch_index(root, parent) as index:
        committed = index.entries()
        moves = relocated(committed, moved)
        expected = {path: moves.get(path, committed.get(path)) for path in sorted(paths)}
        index.put(expected)  # so that no assume-unchanged mark hides a change
        index.refresh()
        unstaged = {change.path for change in differences(root, "diff-files", env=index.env)}
    staged = Index(root).entries()
    files = Files(root, paths)
    dirty = [
        path
        for path, entry in expected.items()
        if path in unstaged or staged.get(path) != entry or (not entry and files.read(path))
    ]
    if dirty:
        cause = f"the rename touches files with uncommitted changes: {', '.join(dirty)}"
        raise RenamerError(cause, _FIX_UNCOMMITTED)
    _require_no_hidden_references(root, plan, moved)
    return Committing(_branch(root), parent, expected)


def is_uncommitted(root: Path, path: str) -> bool:
    """Whether a file is new or changed since HEAD. An ignored one is not."""
    arguments = ("status", "--porcelain", "--untracked-files=all", "--", f":(literal){path}")
    return bool(git_line(root, *arguments, env={"GIT_OPTIONAL_LOCKS": "0"}))


def _require_no_hidden_references(root: Path, plan: Plan, moved: Collection[str]) -> None:
    """Refuse where uncommitted work has removed an old name, which the commit would then still hold."""
    names = {rename.symbol.name for rename in plan.renames}
    for move in plan.moves:
        name = os.path.basename(move.old)
        names.add(move.old if name == os.path.basename(move.new) else name)
    uncommitted = differences(root, "diff-index", "HEAD")
    changes = {change.path: change.before for change in uncommitted if change.path not in moved}
    if not (names and changes):
        return
    old_name = re.compile(rb"\b(?:%b)\b" % b"|".join(re.escape(os.fsencode(name)) for name in names))
    tree = Tree(root)
    hiding = [
        path
        for path, committed in read_entries(root, changes).items()
        if committed and len(old_name.findall(committed)) > len(old_name.findall(tree.read(path)))
    ]
    if hiding:
        cause = f"uncommitted changes hide old names that the commit would keep: {', '.join(hiding)}"
        raise RenamerError(cause, _FIX_UNCOMMITTED)


def make_commit(root: Path, record: Journal, moves: Sequence[Move], message: str) -> str:
    """Commit the written files. The journal learns of the commit, and of what git's hooks rewrote."""
    assert record.committing
    _, parent, before, _ = record.committing
    with scratch_index(root, parent) as index:
        present = {path: entry for path, entry in before.items() if entry}
        index.put({**before, **relocated(present, {move.old: move.new for move in moves})})
        index.add(path for path, written in record.written.items() if written)
        _run_commit(index, message)
        index.refresh()
        unstaged = {change.path for change in differences(root, "diff-files", env=index.env)}
    commit = commit_id(root, "HEAD")
    committed = {change.path: change.after for change in differences(root, "diff-tree", parent, commit)}
    own = Index(root)
    if added_by_hooks := committed.keys() - before.keys():
        staged = own.entries()
        before = {**before, **{path: staged.get(path) for path in added_by_hooks}}
    files = Files(root, record.written)
    rewritten = {path: fingerprint(files.read(path)) for path in record.written if path not in unstaged}
    made = record.committing._replace(staged=before, commit=commit)
    journal.begin(root, record._replace(written={**record.written, **rewritten}, committing=made))
    own.put(committed)
    own.refresh()
    return commit


def _run_commit(index: Index, message: str) -> None:
    text = Path(index.env["GIT_INDEX_FILE"]).with_name("message")
    text.write_bytes(os.fsencode(message))
    env = {**index.env, COMMITTING: str(index.root)}
    accepted, said = run_porcelain(
        index.root, "commit", "-q", "--cleanup=whitespace", "-F", str(text), env=env
    )
    if not accepted:
        cause = f"git refused the commit, so the rename was rolled back\n{said}".strip()
        raise RenamerError(cause, "see to what git or its hook asks for, or apply without --commit")


def staged_since(root: Path, committing: Committing) -> list[str]:
    """The paths whose staged changes `drop_commit` would lose. Refuses if history has moved on."""
    if not (commit := _commit_made(root, committing)):
        return []
    if committing.branch not in ("HEAD", _branch(root)) and commit_id(root, committing.branch):
        name = committing.branch.removeprefix("refs/heads/")
        raise RenamerError(f"the rename was committed on the branch {name}", "switch to it first")
    if commit_id(root, "HEAD") not in (commit, committing.parent):
        fix = f"go back to that commit first, or run `git revert {commit[:12]}` instead"
        raise RenamerError(f"HEAD has moved on since the rename commit {commit[:12]}", fix)
    require_no_operation(root)
    staged = Index(root).entries()
    versions = _versions(root, committing, commit)
    return [path for path, pair in versions.items() if staged.get(path) not in pair]


def drop_commit(root: Path, committing: Committing) -> str:
    """Put the index and the branch back. Return the commit, or "" if the branch does not end in it."""
    if not (commit := _commit_made(root, committing)):
        return ""
    index = Index(root)
    staged = index.entries()
    versions = _versions(root, committing, commit)
    index.put({path: before for path, (before, _) in versions.items() if staged.get(path) != before})
    if commit_id(root, "HEAD") != commit:
        return ""
    git_line(root, "update-ref", "-m", "renamer: undo", "HEAD", committing.parent, commit)
    return commit


def _branch(root: Path) -> str:
    return git_line(root, "rev-parse", "--symbolic-full-name", "HEAD")


def _versions(
    root: Path, committing: Committing, commit: str
) -> dict[str, tuple[Entry | None, Entry | None]]:
    """Each committed path's entry in the index, before and after."""
    changes = differences(root, "diff-tree", committing.parent, commit)
    return {each.path: (committing.staged.get(each.path, each.before), each.after) for each in changes}


def _commit_made(root: Path, committing: Committing) -> str:
    """The rename's commit, even if the apply ended before it learnt the id."""
    if committing.commit:
        return committing.commit
    later = git_line(
        root, "rev-list", "--parents", "-F", f"--grep={FORMAT_KEY}", f"{committing.parent}..HEAD"
    )
    pairs = (line.split() for line in later.splitlines())
    return next((commit for commit, *parents in pairs if parents == [committing.parent]), "")
