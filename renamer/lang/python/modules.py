"""Which module a file is, and which file an import reaches."""

import re
import sys
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from renamer.lang.layout import ancestors, folder_of
from renamer.model import Kind, Symbol
from renamer.repo.tree import Tree

SUFFIXES = (".py", ".pyi", ".pyx", ".pxd", ".py.in")
PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_SOURCE_FOLDERS = ("src", "python", "lib")


class Module(NamedTuple):
    parts: tuple[str, ...]  # its dotted name
    stem: str  # its path without a suffix; a package's folder
    files: tuple[str, ...]  # source first, then stub; `__init__` for a package; none for a namespace package
    is_package: bool

    @property
    def package(self) -> tuple[str, ...]:
        """The name that its relative imports start from."""
        return self.parts if self.is_package else self.parts[:-1]

    @property
    def symbol(self) -> Symbol:
        home = self.stem if self.is_package else self.files[0]
        return Symbol("python", self.parts[:-1], self.parts[-1], Kind.MODULE, home)


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def stem_of(path: str) -> str:
    """A file's path without its suffix; the folder, for `__init__`."""
    stem = next((path.removesuffix(suffix) for suffix in SUFFIXES if path.endswith(suffix)), path)
    return stem.removesuffix("/__init__")


def _from(folder: str) -> list[str]:
    """A folder and those above it, nearest first."""
    return [folder, *ancestors(folder)]


class Modules:
    """The modules of one tree. For the layout after some moves, build another on an overlay."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._at: dict[str, Module | None] = {}
        self._found: dict[tuple[tuple[str, ...], str], list[Module]] = {}

    def of(self, path: str) -> Module:
        """The module that a file is. A script without a suffix is one too, though nothing can import it."""
        stem = stem_of(path)
        module = self.at(stem)
        return module if module and path in module.files else Module(self._parts(stem), stem, (path,), False)

    def at(self, stem: str) -> Module | None:
        """The package or module at a path without a suffix."""
        if stem not in self._at:
            self._at[stem] = self._read(stem)
        return self._at[stem]

    def child(self, package: Module, name: str) -> Module | None:
        if not package.is_package:
            return None
        found = self.at(join(package.stem, name))
        if found or package.files:
            return found
        return self.resolve((*package.parts, name), join(package.stem, name))  # another portion of it

    def resolve(self, parts: Sequence[str], importer: str = "", level: int = 0) -> Module | None:
        """The module that `importer` gets for a dotted name behind `level` dots, if the repository has it."""
        return next(iter(self.candidates(parts, importer, level)), None)

    def candidates(self, parts: Sequence[str], importer: str = "", level: int = 0) -> Sequence[Module]:
        """Like `resolve`, but with every module that only `sys.path` could choose between, nearest first."""
        if level:
            folder = importer
            for _ in range(level):
                folder = folder_of(folder)
            found = self.at("/".join(filter(None, (folder, *parts))))
            return [found] if found else []
        folder = folder_of(importer)
        key = tuple(parts), folder
        if key not in self._found:
            self._found[key] = self._search(*key) if parts else []
        beside = self.at(join(folder, "/".join(parts))) if parts and not self._found[key] else None
        return [beside] if beside and self._is_run_from_its_folder(importer, parts[0]) else self._found[key]

    def _is_run_from_its_folder(self, importer: str, imported: str) -> bool:
        """Whether a file within a package is a script, for which its siblings hide installed namesakes."""
        if importer not in self._sources or imported in (*sys.stdlib_module_names, *self.of(importer).parts):
            return False
        data, top = self._tree.read(importer), re.escape(self.of(importer).parts[0].encode())
        is_of_the_package = re.search(rb"(?m)^\s*(?:from +\.|(?:from|import) +%b\b)" % top, data)
        return not is_of_the_package and (b"__main__" in data or data.startswith(b"#!"))

    def named(self, name: str) -> list[Module]:
        """The modules and packages whose last part is this."""
        found = (self.at(join(folder, name)) for folder in dict.fromkeys(self._holders.get(name, ())))
        return [module for module in found if module]

    def is_named(self, name: str) -> bool:
        return name in self._holders

    def root_of(self, stem: str) -> str:
        """The folder from which the module at `stem` is named."""
        root = None
        for folder in _from(stem):
            if self.is_regular_package(folder):
                root = folder_of(folder)
            elif folder != stem and (
                folder in self._project_roots or not folder.rpartition("/")[2].isidentifier()
            ):
                return folder if root is None else root
        return root or ""

    def is_regular_package(self, folder: str) -> bool:
        return any(f"{folder}/__init__{suffix}" in self._sources for suffix in SUFFIXES)

    def _parts(self, stem: str) -> tuple[str, ...]:
        return tuple(stem[len(self.root_of(stem)) :].lstrip("/").split("/"))

    def _read(self, stem: str) -> Module | None:
        for base, is_package in (join(stem, "__init__"), True), (stem, False):
            if files := tuple(base + suffix for suffix in SUFFIXES if base + suffix in self._sources):
                return Module(self._parts(stem), stem, files, is_package)
        return Module(self._parts(stem), stem, (), True) if stem in self._folders else None

    def _search(self, parts: tuple[str, ...], folder: str) -> list[Module]:
        top, route = parts[0], "/".join(parts)
        holders = self._holders.get(top, ())
        found = {holder: module for holder in holders if (module := self.at(join(holder, route)))}
        concrete = {holder for holder in holders if (first := self.at(join(holder, top))) and first.files}
        standard = top in sys.stdlib_module_names
        on_path = [above for above in _from(folder) if not self.is_regular_package(above)]
        if standard:  # only a script's own folder comes before the standard library
            return [found[folder]] if folder in found and folder in concrete and folder in on_path else []
        on_path += self._project_roots
        for root in on_path:
            if root in concrete and root in found:
                return [found[root]]
        elsewhere = [root for root in found if root in concrete and not self.is_regular_package(root)]
        packages = [root for root in elsewhere if self.is_regular_package(join(root, top))]
        namespaces = [root for root in on_path if root in found][:1]
        deep = [root for root in found if len(parts) > 1 and not self.is_regular_package(root)]
        roots = packages or namespaces or elsewhere or deep
        return [
            found[root]
            for root in sorted(roots, key=lambda root: (-len({*_from(root)} & {*_from(folder)}), root))
        ]

    @cached_property
    def _sources(self) -> frozenset[str]:
        return frozenset(path for path in self._tree.paths if path.endswith(SUFFIXES))

    @cached_property
    def _folders(self) -> frozenset[str]:
        return frozenset(above for folder in set(map(folder_of, self._sources)) for above in _from(folder))

    @cached_property
    def _holders(self) -> dict[str, list[str]]:
        """For each name, the folders that hold a module or a package so called."""
        holders: dict[str, list[str]] = {}
        for path in sorted(self._sources | self._folders):
            folder, _, name = path.rpartition("/")
            holders.setdefault(name.partition(".")[0], []).append(folder)
        return holders

    @cached_property
    def _project_roots(self) -> list[str]:
        """The folders that installing the repository's projects puts on `sys.path`."""
        projects = {folder_of(path) for path in self._tree.paths if path.endswith(PROJECT_FILES)} | {""}
        roots = projects | {join(project, name) for project in projects for name in _SOURCE_FOLDERS}
        usable = (root for root in roots if root in self._folders and not self.is_regular_package(root))
        return sorted(usable, key=lambda root: (root.count("/"), root))
