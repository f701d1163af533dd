"""Applying the rules that upstream commits record to other commits, without checking them out."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from renamer.model import Finding, Plan, RenamerError
from renamer.repo.answers import line_of, settled_as_in
from renamer.repo.files import File, Files
from renamer.repo.index import relocated, scratch_index
from renamer.repo.plumbing import Entry, differences, git_line, tree_entries
from renamer.repo.staged import snapshot
from renamer.repo.tree import Tree
from renamer.rules.rule import Rules

_FIX_CONFLICT = "change that on the branch and commit, then run `renamer rebase` again"
_FIX_UNDECIDED = "pass --undecided rename or --undecided keep, or mark the line `renamer: keep` and commit"


class RenameCommit(NamedTuple):
    commit: str
    subject: str
    rules: Rules


class _Obstacle(NamedTuple):
    """A conflict, or an undecided occurrence that upstream's commit does not settle."""

    identity: tuple[str, str, bytes]  # path, reason and text, which last from one commit to the next
    line: int
    fix: str


class _Step(NamedTuple):
    tree: str
    obstacles: Sequence[_Obstacle]


class Replayer:
    def __init__(
        self, root: Path, renames: Sequence[RenameCommit], make_plan: Callable[[Tree, Rules], Plan]
    ) -> None:
        self._root, self._renames, self._make_plan = root, renames, make_plan
        self._working = Tree(root)
        self._steps: dict[tuple[str, int], _Step] = {}

    def missing_from(self, commit: str) -> list[int]:
        """Which of the renames are not in this commit's history."""
        return [
            number
            for number, rename in enumerate(self._renames)
            if git_line(self._root, "rev-list", "-1", rename.commit, f"^{commit}")
        ]

    def renamed(self, commit: str, renames: Sequence[int]) -> str:
        """The id of this commit's tree after these renames."""
        trees = [step.tree for step in self._replay(commit, renames)]
        return trees[-1] if trees else git_line(self._root, "rev-parse", commit + "^{tree}")

    def require_replayable(self, onto: str) -> None:
        """Refuse if the branch's own lines cannot be renamed. What it inherited, upstream has dealt with."""
        renames = range(len(self._renames))
        found = [each for step in self._replay("HEAD", renames) for each in step.obstacles]
        if not found:
            return
        base = git_line(self._root, "merge-base", "HEAD", onto)
        inherited = Counter(each.identity for step in self._replay(base, renames) for each in step.obstacles)
        own = Counter(each.identity for each in found) - inherited
        if obstacles := [each for each in found if each.identity in own]:
            lines = [f"  {each.identity[0]}:{each.line}: {each.identity[1]}" for each in obstacles]
            cause = "\n".join(["the rename cannot be applied to this branch, so nothing was changed", *lines])
            raise RenamerError(cause, "; ".join(dict.fromkeys(each.fix for each in obstacles)))

    def _replay(self, commit: str, renames: Sequence[int]) -> Iterator[_Step]:
        tree = git_line(self._root, "rev-parse", commit + "^{tree}")
        for number in renames:
            if (tree, number) not in self._steps:
                self._steps[tree, number] = self._step(tree, self._renames[number])
            yield (step := self._steps[tree, number])
            tree = step.tree

    def _step(self, tree: str, rename: RenameCommit) -> _Step:
        entries = tree_entries(self._root, tree)
        differing = {change.path for change in differences(self._root, "diff-index", tree)}
        differing.update(path for path in entries if path not in self._working)
        plan = self._make_plan(snapshot(self._working, entries, differing), rename.rules)
        plan = settled_as_in(self._root, rename.commit, plan)
        obstacles = [
            *(_obstacle(plan, finding, _FIX_CONFLICT) for finding in plan.conflicts),
            *(_obstacle(plan, finding, _FIX_UNDECIDED) for finding in plan.undecided if finding.blocks),
            *_overwritten(plan, entries),
        ]
        return _Step(self._store(tree, entries, plan), obstacles)

    def _store(self, tree: str, entries: Mapping[str, Entry], plan: Plan) -> str:
        """Write the tree that results from the plan into git."""
        moves = {move.old: move.new for move in plan.moves}
        contents = {
            moves.get(path, path): File(data, int(entries[path].mode, 8))
            for path, data in plan.edited_contents().items()
        }
        contents |= {path: File(data) for path, data in plan.created.items()}
        with scratch_index(self._root, tree) as index, TemporaryDirectory(prefix="renamer-") as folder:
            # Entries are put afresh, or git would trust their timestamps and sparse-checkout marks.
            index.put({path: entries.get(path) for path in contents} | relocated(entries, moves))
            Files(Path(folder), contents).write(contents, {})
            index.add(contents, work_tree=Path(folder))
            return git_line(self._root, "write-tree", env=index.env)


def _obstacle(plan: Plan, finding: Finding, fix: str) -> _Obstacle:
    data = plan.sources.get(finding.path, b"")
    text = line_of(data, finding.start)[0].strip()
    reason = f"`{finding.old}`: {finding.reason}"
    return _Obstacle((finding.path, reason, text), data.count(b"\n", 0, finding.start) + 1, fix)


def _overwritten(plan: Plan, entries: Mapping[str, Entry]) -> Iterator[_Obstacle]:
    """A move may land on a file that upstream had deleted, unless the branch has changed that file."""
    vacated = {move.old for move in plan.moves}
    for move in plan.moves:
        if move.new in entries and move.new not in vacated:
            identity = move.new, f"{move.old} moves onto it", entries[move.new].blob.encode()
            yield _Obstacle(identity, 1, _FIX_CONFLICT)
