"""Applying the rules that upstream commits record to other commits, without checking them out."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from renamer.model import Finding, Plan, RenamerError
from renamer.repo.answers import line_of, settled_as_in
from renamer.repo.files import File, Files
from renamer.repo.index import Index, relocated, scratch_index
from renamer.repo.plumbing import Entry, differences, git_line, tree_entries
from renamer.repo.sparse import with_hidden_files
from renamer.repo.staged import snapshot
from renamer.repo.tree import Tree
from renamer.rules.rule import Rules

_FIX_UNDECIDED = "pass --undecided rename or --undecided keep, or mark the line `renamer: keep` and commit"


class RenameCommit(NamedTuple):
    commit: str
    subject: str
    rules: Rules


class _Obstacle(NamedTuple):
    """A conflict, or an undecided occurrence that upstream's commit does not settle."""

    identity: tuple[str, str, bytes]  # path, reason and text, which last from one commit to the next
    line: int


class _Step(NamedTuple):
    tree: str
    conflicts: Sequence[_Obstacle]
    undecided: Sequence[_Obstacle]


class Replayer:
    def __init__(
        self, root: Path, renames: Sequence[RenameCommit], make_plan: Callable[[Tree, Rules], Plan]
    ) -> None:
        self._root, self._renames, self._make_plan = root, renames, make_plan
        self._working = Tree(root)
        self._unwatched = Index(root).unwatched()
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
        """Refuse unless the branch's last commit can be renamed whole."""
        for number, rename in enumerate(self._renames):
            *_, tip = self._replay("HEAD", range(number + 1))
            if tip.conflicts:
                fix = f"if upstream cleared that first, `git rebase {rename.commit[:12]}^`; else change the branch"
                raise _refusal(rename, tip.conflicts, fix)
            if tip.undecided:
                # What the branch only inherited, upstream has dealt with.
                *_, base = self._replay(git_line(self._root, "merge-base", "HEAD", onto), range(number + 1))
                own = Counter(each.identity for each in tip.undecided)
                own -= Counter(each.identity for each in base.undecided)
                if own:
                    raise _refusal(
                        rename, [each for each in tip.undecided if each.identity in own], _FIX_UNDECIDED
                    )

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
        working, _ = with_hidden_files(self._working, rename.rules.exclude)
        plan = self._make_plan(snapshot(working, entries, differing | self._unwatched), rename.rules)
        plan = settled_as_in(self._root, rename.commit, plan)
        conflicts = [_obstacle(plan, finding) for finding in plan.conflicts]
        undecided = [_obstacle(plan, finding) for finding in plan.undecided]
        return _Step(self._store(tree, entries, plan), conflicts, undecided)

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


def _obstacle(plan: Plan, finding: Finding) -> _Obstacle:
    data = plan.sources.get(finding.path, b"")
    identity = finding.path, f"`{finding.old}`: {finding.reason}", line_of(data, finding.start)[0].strip()
    return _Obstacle(identity, data.count(b"\n", 0, finding.start) + 1)


def _refusal(rename: RenameCommit, obstacles: Sequence[_Obstacle], fix: str) -> RenamerError:
    cause = f"the rename in {rename.commit[:12]} cannot be applied to this branch, so nothing was changed"
    places = (f"  {path}:{line}: {reason}" for (path, reason, _), line in obstacles)
    return RenamerError("\n".join((cause, *places)), fix)
