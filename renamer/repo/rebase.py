"""Carrying a branch across the rename commits upstream.

Each commit of the branch, and its parent, is renamed off to the side. An ordinary `git rebase` then picks
these twins in place of the originals, so the rename is on all three sides of every merge.
"""

import re
import shlex
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from renamer.model import Plan, RenamerError
from renamer.repo import journal
from renamer.repo.message import FORMAT_KEY, Record, read_records
from renamer.repo.plumbing import (
    commit_id,
    git_bytes,
    git_line,
    message_of,
    require_git,
    require_no_operation,
    tree_of,
)
from renamer.repo.porcelain import run_porcelain
from renamer.repo.replay import RenameCommit, Replayer
from renamer.repo.tree import Tree
from renamer.rules.loader import rules_from_table
from renamer.rules.rule import Rules

# The second id is the first parent of a reverted merge. With `revert.reference`, git abbreviates both.
_REVERTS = re.compile(
    r"This reverts commit ([0-9a-f]{7,64})(?:.*reversing\s+changes made to ([0-9a-f]{7,64}))?"
)


class Rebase(NamedTuple):
    finished: bool  # false where git refused, or stopped at a conflict
    crossed: list[str]  # each rename commit's id and subject
    settled: list[str]  # the branch's undecided occurrences that a commit's `--undecided` answered
    git_output: str


def rebase(root: Path, upstream: str, make_plan: Callable[[Tree, Rules], Plan]) -> Rebase:
    """Rebase the current branch onto `upstream`."""
    require_git(root, "rebase")
    with journal.locked(root), TemporaryDirectory(prefix="renamer-") as scratch:
        journal.require_settled(root)
        require_no_operation(root)
        if not (onto := commit_id(root, upstream)):
            raise RenamerError(
                f"`{upstream}` names no commit", "name a branch, such as origin/main", status=2
            )
        renames = _with_copies(_rename_commits(root, f"HEAD..{onto}"), _rename_commits(root, f"{onto}..HEAD"))
        picks = _commits_to_pick(root, onto)
        arguments, env = ["rebase", onto], {}
        crossed, settled = [], []
        if renames and picks:
            replayer = Replayer(root, renames, make_plan)
            for rename, answered in replayer.review(onto):
                crossed.append(f"{rename.commit[:12]} {rename.subject}")
                settled += answered
            todo = Path(scratch, "todo")
            todo.write_bytes(b"".join(_pick(root, commit, replayer) for commit in picks) or b"noop\n")
            arguments = ["-c", "rebase.missingCommitsCheck=ignore", "rebase", "-i", "--empty=drop", onto]
            env = {"GIT_SEQUENCE_EDITOR": f"cp {shlex.quote(str(todo))}"}
        finished, said = run_porcelain(root, *arguments, env=env)
    return Rebase(finished, crossed, settled, said)


def _rename_commits(root: Path, revisions: str) -> list[RenameCommit]:
    """The renames among these commits, oldest first, but for those that were reverted."""
    marks = ("-F", f"--grep={FORMAT_KEY}", "--grep=This reverts commit")
    listed = git_line(root, "rev-list", "--topo-order", *marks, revisions).split()
    renames: list[RenameCommit] = []
    reverted: set[str] = set()
    for commit in listed:
        if commit in reverted:
            continue
        message = message_of(root, commit)
        undone = list(_reverted_by(root, message))
        reverted.update(undone)
        # Reverting an earlier revert makes the rename anew.
        earlier = (message_of(root, each) for each in undone if each not in listed)
        redone = [message_of(root, each) for text in earlier for each in _reverted_by(root, text)]
        subject = message.partition("\n")[0]
        records = [record for text in (*reversed(redone), message) for record in read_records(commit, text)]
        renames[:0] = [
            RenameCommit(commit, subject, _rules(commit, each), each.undecided) for each in records
        ]
    return renames


def _reverted_by(root: Path, message: str) -> Iterator[str]:
    """The commits that this message says it reverts, with those that a reverted merge brought."""
    for named, mainline in _REVERTS.findall(message):
        if commit := commit_id(root, named):
            yield commit
            if mainline and commit_id(root, mainline):
                yield from git_line(root, "rev-list", f"{mainline}..{commit}").split()


def _with_copies(renames: list[RenameCommit], own: list[RenameCommit]) -> list[RenameCommit]:
    """The branch holds a copy of a rename that was cherry-picked, or that upstream has since rebased."""
    return [
        rename._replace(copies=[each.commit for each in own if each.rules.table == rename.rules.table])
        for rename in renames
    ]


def _rules(commit: str, record: Record) -> Rules:
    try:
        return rules_from_table(record.table, record.source)
    except RenamerError as error:
        cause = f"its recorded rules are not valid: {error.cause}"
        raise RenamerError(cause, error.fix, f"commit {commit[:12]}", status=error.status) from error


def _commits_to_pick(root: Path, onto: str) -> list[str]:
    """As `git rebase` chooses them."""
    options = ("--reverse", "--topo-order", "--no-merges", "--cherry-pick", "--right-only")
    return git_line(root, "rev-list", *options, f"{onto}...HEAD").split()


def _pick(root: Path, commit: str, replayer: Replayer) -> bytes:
    """The line of the rebase's todo list that stands for `commit`."""
    header, _, message = git_bytes(root, "cat-file", "commit", commit).partition(b"\n\n")
    kept = [
        line for line in header.split(b"\n") if line.startswith((b"author ", b"committer ", b"encoding "))
    ]

    def store(tree: str, *parent: str) -> str:
        lines = [
            f"tree {tree}".encode(),
            *(f"parent {each}".encode() for each in parent),
            *kept,
            b"",
            message,
        ]
        return git_line(root, "hash-object", "-w", "-t", "commit", "--stdin", stdin=b"\n".join(lines))

    parent = commit_id(root, commit + "^")
    after = replayer.renamed(commit)
    if not parent:
        twin = store(after)
    else:
        before = replayer.renamed(parent)
        if before == after and tree_of(root, parent) != tree_of(root, commit):
            return b""  # it only made the same rename
        twin = store(after, store(before))
    return b"pick %b %b\n" % (twin.encode(), message.partition(b"\n")[0])
