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
from renamer.repo.plumbing import Entry, differences, git_line, tree_entries, tree_of
from renamer.repo.sparse import with_hidden_files
from renamer.repo.staged import snapshot
from renamer.repo.tree import Tree
from renamer.rules.loader import with_renames
from renamer.rules.rule import Rules

_FIX_UNDECIDED = "pass --undecided rename or --undecided keep, or mark the line `renamer: keep` and commit"


class RenameCommit(NamedTuple):
    commit: str
    subject: str
    rules: Rules
    undecided: str  # its author's `--undecided`
    copies: Sequence[str] = ()  # the branch's own commits that record the same rules


class _Obstacle(NamedTuple):
    """A conflict, or an undecided occurrence that upstream's commit does not settle."""

    identity: tuple[str, str, bytes]  # path, reason and text, which last from one commit to the next
    line: int

    def __str__(self) -> str:
        path, reason, _ = self.identity
        return f"{path}:{self.line}: {reason}"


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

    def renamed(self, commit: str) -> str:
        """The id of this commit's tree after the renames that it lacks."""
        trees = [step.tree for step in self._replay(commit, self._missing_from(commit))]
        return trees[-1] if trees else tree_of(self._root, commit)

    def review(self, onto: str) -> Iterator[tuple[RenameCommit, list[str]]]:
        """Refuse unless the branch's last commit can be renamed whole.

        Yield each rename that it lacks, with the branch's own occurrences that its `--undecided` settles.
        """
        pending = self._missing_from("HEAD")
        for done, tip in enumerate(self._replay("HEAD", pending), 1):
            rename = self._renames[pending[done - 1]]
            name = rename.commit[:12]
            refusal = f"the rename in {name} cannot be applied to this branch, so nothing was changed"
            if tip.conflicts:
                fix = f"change the branch; or, if upstream cleared that, `git rebase {name}^`"
                raise RenamerError(_listing(refusal, tip.conflicts), fix)
            own = self._not_inherited(tip.undecided, onto, pending[:done])
            if own and not rename.undecided:
                raise RenamerError(_listing(refusal, own), _FIX_UNDECIDED)
            yield rename, [f"{each} (settled by `--undecided {rename.undecided}` in {name})" for each in own]

    def _not_inherited(
        self, found: Sequence[_Obstacle], onto: str, renames: Sequence[int]
    ) -> list[_Obstacle]:
        """What the branch only inherited, upstream has dealt with."""
        if not found:
            return []
        *_, base = self._replay(git_line(self._root, "merge-base", "HEAD", onto), renames)
        own = Counter(each.identity for each in found) - Counter(each.identity for each in base.undecided)
        return [each for each in found if each.identity in own]

    def _missing_from(self, commit: str) -> list[int]:
        def holds(ancestor: str) -> bool:
            return not git_line(self._root, "rev-list", "-1", ancestor, f"^{commit}")

        def is_harmful_twice(copy: str, number: int) -> bool:  # as a swap is
            return next(self._replay(copy, [number])).tree != tree_of(self._root, copy)

        return [
            number
            for number, rename in enumerate(self._renames)
            if not holds(rename.commit)
            and not any(holds(copy) and is_harmful_twice(copy, number) for copy in rename.copies)
        ]

    def _replay(self, commit: str, renames: Sequence[int]) -> Iterator[_Step]:
        tree = tree_of(self._root, commit)
        for number in renames:
            if (tree, number) not in self._steps:
                self._steps[tree, number] = self._step(tree, self._renames[number])
            yield (step := self._steps[tree, number])
            tree = step.tree

    def _step(self, tree: str, rename: RenameCommit) -> _Step:
        entries = tree_entries(self._root, tree)
        differing = {change.path for change in differences(self._root, "diff-index", tree)}
        working, _ = with_hidden_files(self._working, rename.rules.exclude)
        files = snapshot(working, entries, differing | self._unwatched)
        plan = settled_as_in(self._root, rename.commit, self._make_plan(files, rename.rules))
        undecided = [_obstacle(plan, finding) for finding in plan.undecided]
        if undecided and rename.undecided:
            settled = [{"undecided": rename.undecided} | rule for rule in rename.rules.table["rename"]]
            plan = self._make_plan(files, with_renames(rename.rules, settled))
        conflicts = [_obstacle(plan, finding) for finding in plan.conflicts]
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


def _listing(title: str, obstacles: Sequence[_Obstacle]) -> str:
    return "\n".join((title, *(f"  {each}" for each in obstacles)))
