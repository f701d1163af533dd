"""The Python interface, which the command line also uses.

    project = Project("path/to/repository")
    change = project.plan(project.load_rules())
    if not change.plan.blocked:
        change.apply(commit=True)

Expected failures raise `RenamerError`. Only `apply`, `init`, `undo` and `rebase` write.
"""

import os
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from renamer.lang.filetypes import language_of
from renamer.model import Place, Plan, RenamerError
from renamer.pipeline import Options, make_plan
from renamer.repo.journal import require_settled
from renamer.repo.listing import find_root
from renamer.repo.tree import Tree
from renamer.rules.loader import RULES_FILE, load_rules, rules_from_table, with_renames
from renamer.rules.rule import Rules
from renamer.workers import default_jobs

if TYPE_CHECKING:
    from renamer.repo.rebase import Rebase
    from renamer.verify.result import Verification

__all__ = ["Change", "Options", "Plan", "Project", "RenamerError", "Rules"]

StrPath = str | os.PathLike[str]
_DEFAULTS = Options()


class Change(NamedTuple):
    """A plan, with the files and the rules that it was made from."""

    tree: Tree
    rules: Rules
    plan: Plan
    undecided: str = ""  # as in `Options`; a commit records it
    moved: Mapping[str, str] = {}  # moves that the user made already, which a commit takes along

    def patch(self) -> bytes:
        """For `git apply`."""
        from renamer.report.patch import render_patch

        return render_patch(self.plan)

    def verify(self, *, progress: bool = False) -> "Verification":
        """Build before and after in a scratch folder, and compare. This runs the project's build."""
        from renamer.verify.run import verify

        if self.plan.blocked:
            raise RenamerError(
                "a plan with conflicts or undecided occurrences cannot be built", "settle them first"
            )
        return verify(
            self.tree, self.rules, self.plan, jobs=self.tree.jobs, progress=progress, moved=self.moved
        )

    def apply(self, *, commit: bool = False, subject: str = "") -> str | None:
        """Write all of it or none, if no file has changed since planning. Returns any commit's id."""
        from renamer.repo.apply import apply_plan

        tree, rules, plan, undecided, moved = self
        return apply_plan(
            tree.root, plan, rules, commit=commit, subject=subject, undecided=undecided, moved=moved
        )

    def require_committable(self) -> None:
        """Refuse now what `apply(commit=True)` would refuse, which is worth knowing before a long build."""
        from renamer.repo.commit import prepare_commit

        prepare_commit(self.tree.root, self.plan, self.moved)


class Project:
    """The repository that holds `folder`."""

    def __init__(self, folder: StrPath = ".", jobs: int | None = None) -> None:
        self.folder = Path(folder).resolve()
        self.root = find_root(self.folder)
        self.jobs = jobs or default_jobs()

    def load_rules(self, file: StrPath | None = None, *, required: bool = True) -> Rules:
        """From `file`, else `renamer.toml`, else `[tool.renamer]` in `pyproject.toml`."""
        return load_rules(self.root, None if file is None else self._given(file), required=required)

    def one_rule(self, old: str, new: str, *, words: bool = False, file: StrPath | None = None) -> Rules:
        """`OLD NEW` of the command line, under the repository's settings but without its other rules."""
        if not (old and new):
            raise RenamerError("OLD and NEW cannot be empty", "give both names", status=2)
        settings = self.load_rules(file, required=False)
        rule = {"words": old, "to": new} if words else self._path_rule(old, new) or {"symbol": old, "to": new}
        return with_renames(settings, [rule])

    def plan(self, rules: Rules, options: Options = _DEFAULTS) -> Change:
        """Work out the whole rename in memory, from the files as they are now."""
        return _planned(self._tree(), rules, options)

    def plan_moved(self, settings: Rules, options: Options = _DEFAULTS) -> Change:
        """Repair what refers to files already moved with `git mv`. The rules of `settings` are not used."""
        from renamer.repo.moved import plan_moved

        def answer(place: Place) -> str:
            given = options.answers.get(place)
            return options.undecided if given is None else "rename" if given else "keep"

        tree = self._tree()
        rules, plan, moved = plan_moved(tree, settings, _planner(options), answer)
        return Change(tree, rules, plan, options.undecided, moved)

    def check(
        self,
        rules: Rules,
        files: Collection[StrPath] = (),
        options: Options = _DEFAULTS,
        *,
        staged: bool = False,
    ) -> Change:
        """What the rules would still change in these files or folders, else in all or all staged files."""
        tree = self._tree()
        paths: Collection[str] | None = None
        if staged:
            from renamer.repo.staged import staged_tree

            tree, paths = staged_tree(tree)
        if files:
            paths = [path for file in files for path in self._paths_at(file, tree)]
        return _planned(tree, rules, options._replace(only=paths, typos=False))

    def repair(self, found: Change, options: Options = _DEFAULTS) -> Change:
        """The change to the working tree that mends what `check` found.

        Stray uses are mended where they are. A move or a declaration takes its references along, in any file.
        """
        plan = found.plan
        paths = {edit.path for edit in plan.edits} | {move.old for move in plan.moves}
        paths |= {finding.path for finding in plan.undecided + plan.conflicts}
        return _planned(self._tree(), found.rules, options._replace(only=paths, fix=True))

    def init(self, file: StrPath | None = None) -> Path:
        """Write a starting rules file from what the repository shows. Never overwrites one."""
        from renamer.repo.rules_file import create_rules_file
        from renamer.starter import starting_rules

        if file is None and (source := self.load_rules(required=False).source):
            raise RenamerError(
                "already holds rules", "to see the suggestions, pass -r with a new file", source
            )
        path = self.root / RULES_FILE if file is None else self._given(file)
        create_rules_file(path, starting_rules(self._tree()))
        return path

    def undo(self) -> str:
        """Take back the last `apply`, finished or interrupted, and its commit. Says what was done."""
        from renamer.repo.undo import undo

        return undo(self.root)

    def rebase(self, upstream: str, options: Options = _DEFAULTS) -> "Rebase":
        """Carry the current branch across the renames in `upstream`."""
        from renamer.repo.rebase import rebase

        lenient = options._replace(typos=False)  # an old branch may lack a rule's name
        return rebase(self.root, upstream, _planner(lenient))

    def _tree(self) -> Tree:
        require_settled(self.root)
        return Tree(self.root, self.jobs)

    def _given(self, path: StrPath) -> Path:
        return Path(os.path.normpath(self.folder / path))

    def _relative(self, path: Path) -> str:
        # The last part may be a symbolic link, which is not followed.
        return Path(os.path.relpath(path.parent.resolve() / path.name, self.root)).as_posix()

    def _paths_at(self, given: StrPath, tree: Tree) -> list[str]:
        file = self._given(given)
        path = self._relative(file)
        if path.partition("/")[0] == "..":
            raise RenamerError(
                "is outside the repository", f"name files in {self.root}", str(given), status=2
            )
        if not os.path.lexists(file) and path not in tree:
            raise RenamerError("does not exist", "check the path", str(given), status=2)
        if file.is_dir() and not file.is_symlink():
            return [each for each in tree.paths if path == "." or each.startswith(path + "/")]
        return [path]

    def _path_rule(self, old: str, new: str) -> dict[str, str] | None:
        """Paths start from the current folder, as for `git mv`, or else from the root."""
        slash = "/" if new.endswith("/") else ""
        rules = [
            {"path": self._relative(base / old), "to": self._relative(base / new) + slash}
            for base in dict.fromkeys((self.folder, self.root))
        ]
        if "/" in old and len(rules) == 1:
            return rules[0]  # whatever it names, which spares a listing
        found = next((rule for rule in rules if self._names_files(rule["path"])), None)
        if found is None and ("/" in old + new or language_of(new)):
            # No symbol is called so: this is a move that is done already, or a mistyped one.
            return next((rule for rule in rules if self._names_files(rule["to"])), rules[0])
        return found

    def _names_files(self, pattern: str) -> bool:
        is_glob = "*" in pattern or "{" in pattern
        if pattern.partition("/")[0] in (".", "..") or not (is_glob or os.path.lexists(self.root / pattern)):
            return False
        from renamer.rules.paths import path_occurs

        rule = rules_from_table({"rename": [{"path": pattern, "to": pattern}]}).renames[0]
        return path_occurs(rule, self._tree().paths)


def _planner(options: Options) -> Callable[[Tree, Rules], Plan]:
    return lambda tree, rules: _planned(tree, rules, options).plan


def _planned(tree: Tree, rules: Rules, options: Options) -> Change:
    try:
        return Change(tree, rules, make_plan(tree, rules, options), options.undecided)
    finally:
        options.progress("")  # no stage is running any more
