"""Where each module goes when files move, and what it is called there.

A module is known by its stem: its path without a suffix, or a package's folder.
"""

from collections.abc import Iterator, Mapping
from functools import cached_property

from renamer.lang.layout import ancestors, folder_of, is_within, name_of
from renamer.lang.python.modules import PROJECT_FILES, SUFFIXES, Module, Modules, join, stem_of
from renamer.model import Move, Symbol
from renamer.repo.tree import Tree

Parts = tuple[str, ...]


def parts_below(stem: str, folder: str) -> Parts:
    return tuple(filter(None, stem[len(folder) :].split("/")))


def common_folder(first: str, second: str) -> str:
    return next(folder for folder in (first, *ancestors(first)) if is_within(second, folder))


def stem_of_symbol(symbol: Symbol) -> str:
    return stem_of(symbol.home)


class Relocation:
    def __init__(
        self, tree: Tree, before: Modules, pending: Mapping[str, Move], retired: Mapping[str, Move]
    ) -> None:
        """The tree has a file at each old path, even those that an earlier run has `retired`."""
        files = self.files = {**retired, **pending}
        self.vacated = frozenset(retired)
        self.tree, self.before = tree, before
        arrivals = {move.new: tree.read(path) for path, move in files.items() if path.endswith(SUFFIXES)}
        self.tree_after = tree.overlay(
            dict.fromkeys(files) | {move.new: b"" for move in files.values()} | arrivals
        )
        self.after = Modules(self.tree_after)
        self.stems = {
            stem_of(path): Move(stem_of(path), stem_of(move.new), move.rule)
            for path, move in files.items()
            if path.endswith(SUFFIXES) and before.of(path).files[0] == path
        }
        self._add_namespace_packages()
        self.origins = {move.new: stem for stem, move in self.stems.items()}
        self._namesakes: dict[str, list[str]] = {}
        # Those that need more than the new name of the package above them.
        self.displaced = {
            stem: move
            for stem, move in self._at_risk()
            if move.new != join(self.destination(folder_of(stem)), name_of(stem))
        }
        moving = {stem for path in pending for stem in (stem_of(path), *ancestors(path))}
        self.pending = {
            stem for stem in self.displaced if (stem if stem in self.stems else folder_of(stem)) in moving
        }
        # The rule behind each last name that changes.
        self.renaming = {
            name_of(stem): move.rule
            for stem, move in self.displaced.items()
            if stem in self.pending and name_of(move.new) != name_of(stem)
        }

    def _add_namespace_packages(self) -> None:
        """A folder without `__init__` moves if all its modules go to one new folder."""
        folders = {folder for stem in self.stems for folder in ancestors(stem) if folder}
        for folder in sorted(folders, key=lambda folder: -folder.count("/")):
            if self.before.is_regular_package(folder) or self.after.at(folder):
                continue
            moves = [self.stems.get(stem) for stem in self._members.get(folder, ())]
            arrivals = {folder_of(move.new) if move else "" for move in moves}
            if len(arrivals) == 1 and (new := arrivals.pop()) and moves[0] and not self.before.at(new):
                self.stems.setdefault(folder, Move(folder, new, moves[0].rule))

    def _at_risk(self) -> Iterator[tuple[str, Move]]:
        """The modules that move, and those that their package leaves behind."""
        yield from self.stems.items()
        for package, move in self.stems.items():
            for stem in self._members.get(package, ()) if self.module(package).is_package else ():
                if stem not in self.stems:
                    yield stem, Move(stem, stem, move.rule)

    @cached_property
    def _members(self) -> dict[str, list[str]]:
        stems = {stem_of(path) for path in self.tree.paths if path.endswith(SUFFIXES)}
        members: dict[str, list[str]] = {}
        for stem in sorted(stems.union(*map(ancestors, set(map(folder_of, stems)) | stems)) - {""}):
            members.setdefault(folder_of(stem), []).append(stem)
        return members

    def namesakes(self, name: str) -> list[str]:
        """Every module and package so called."""
        if name not in self._namesakes:
            self._namesakes[name] = sorted({module.stem for module in self.before.named(name)})
        return self._namesakes[name]

    def module(self, stem: str) -> Module:
        return self.before.at(stem) or Module((name_of(stem),), stem, (), True)

    def path_after(self, path: str) -> str:
        return self.files[path].new if path in self.files else path

    def destination(self, stem: str) -> str:
        """A module that the build generates has no file here, and goes with its package."""
        if stem in self.stems:
            return self.stems[stem].new
        if not stem or self.before.at(stem):
            return stem
        return join(self.destination(folder_of(stem)), name_of(stem))

    def rule_of(self, stem: str) -> int | None:
        """The rule that changes this module's name, if one does."""
        moves = (self.displaced.get(above) for above in (stem, *ancestors(stem)))
        return next((move.rule for move in moves if move), None)

    def changes_package(self, stem: str) -> bool:
        return folder_of(self.destination(stem)) != self.destination(folder_of(stem))

    def absolute_name(self, stem: str, root: str, importer: str = "") -> tuple[Parts, bool]:
        """The new name of a module that `importer` names from the folder `root`, and whether that is sure.

        It is not where the module leaves a folder that only a script's place or `sys.path` made a root.
        """
        new, usual = self.destination(stem), root == self.before.root_of(stem)
        usual_root = self.after.root_of(new)
        if usual and (usual_root == root or self._is_installed(usual_root)):
            return parts_below(new, usual_root), True
        beside = [folder_of(self.path_after(importer))] if importer and root == folder_of(importer) else []
        for folder in (*beside, self.destination(root)):
            may_be_root = self.before.is_regular_package(root) or not self.after.is_regular_package(folder)
            if may_be_root and new != folder and is_within(new, folder):
                return parts_below(new, folder), usual or folder in beside or not beside
        return parts_below(new, usual_root), usual or self._is_installed(usual_root)

    def usual_name(self, stem: str) -> Parts:
        return self.absolute_name(stem, self.before.root_of(stem))[0]

    def _is_installed(self, root: str) -> bool:
        """Whether packaging puts this folder on `sys.path`, as against any folder that gains a package."""
        projects = [root, folder_of(root)] if name_of(root) == "src" else [root]
        if root and any(
            join(project, name) in self.tree_after for project in projects for name in PROJECT_FILES
        ):
            return True
        return bool(root and self.before.at(root)) and self.before.root_of(join(root, "_")) == root

    def relative_name(self, stem: str, level: int, importer: str) -> tuple[int, Parts] | None:
        """The dots and parts that lead from `importer` to a module once both have moved, if any do.

        `stem` is where the module will be. The old spelling had `level` dots.
        """
        folder = folder_of(self.path_after(importer))
        shared = common_folder(folder, stem)
        anchor = self.destination(anchor_of(importer, level))
        is_package = shared and not is_within(self.after.root_of(stem), shared)
        if not is_package and not (is_within(shared, anchor) and anchor == self.after.root_of(stem)):
            return None
        return len(parts_below(folder, shared)) + 1, parts_below(stem, shared)


def anchor_of(importer: str, level: int) -> str:
    """The folder that `level` dots stand for."""
    for _ in range(level):
        importer = folder_of(importer)
    return importer
