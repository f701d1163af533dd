"""Where the project's dependencies are installed. They are read, never imported."""

import mmap
import os
import re
import sys
from collections.abc import Iterator
from functools import cache, cached_property
from glob import escape, glob
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

from renamer.lang.lines import line_start
from renamer.lang.python.modules import Module
from renamer.lang.python.syntax import finder, words

STANDARD_FOLDER = os.path.dirname(os.__file__)
_NOT_INTERFACE = words("""
    test tests __pycache__ site-packages dist-packages lib-dynload _vendor idlelib lib2to3 turtledemo
    pydoc_data encodings ensurepip distutils
""")


class Environment:
    def __init__(self, root: Path) -> None:
        self._root = root

    @cached_property
    def _folders(self) -> list[str]:
        """Those of the project's virtual environment, the active one, the Python on the PATH, and our own."""
        marks = sorted(glob(escape(f"{self._root}/") + "*/pyvenv.cfg", include_hidden=True))
        on_path = [folder for folder in os.get_exec_path() if os.path.exists(f"{folder}/python3")][:1]
        active = filter(None, map(os.environ.get, ("VIRTUAL_ENV", "CONDA_PREFIX")))
        prefixes = [*map(os.path.dirname, marks), *active, *map(os.path.dirname, on_path)]
        patterns = (escape(prefix) + "/lib/python3*/*-packages" for prefix in prefixes)
        sites = [found for pattern in patterns for found in sorted(glob(pattern))]
        linked = [folder for site in sites for folder in _linked_folders(site)]
        folders = [*os.environ.get("PYTHONPATH", "").split(os.pathsep), *sites, *linked, *sys.path[1:]]
        return [
            folder for folder in dict.fromkeys(folders) if os.path.isabs(folder) and os.path.isdir(folder)
        ]

    def find(self, top: str) -> Module | None:
        """An installed top-level module. Its paths are absolute."""
        folders = [STANDARD_FOLDER] if top in sys.stdlib_module_names else self._folders
        stems = [os.path.join(folder, name) for folder in folders for name in (top, f"{top}-stubs")]
        found = [module for stem in stems if (module := module_at((top,), stem))]
        return next((module for module in found if module.files), found[0] if found else None)

    def files_of(self, top: str) -> list[str] | None:
        """The sources and extension modules of a top-level module; None if it is not installed."""
        if top == "builtins":
            return files_under(STANDARD_FOLDER)
        module = self.find(top)
        if module and module.is_package:
            return files_under(module.stem)
        if module:
            return list(module.files)
        stems = (os.path.join(folder, top) for folder in self._folders)
        return [found for stem in stems for found in glob(escape(stem) + ".*so")] or None


def module_at(parts: tuple[str, ...], stem: str) -> Module | None:
    for base, is_package in (f"{stem}/__init__", True), (stem, False):
        if files := tuple(path for path in (f"{base}.py", f"{base}.pyi") if os.path.isfile(path)):
            return Module(parts, stem, files, is_package)
    return Module(parts, stem, (), True) if os.path.isdir(stem) else None


def _linked_folders(site: str) -> Iterator[str]:
    """What editable installs add to the path."""
    for path in sorted(glob(escape(site) + "/*.pth")):
        yield from os.fsdecode(read(path)).splitlines()


@cache
def files_under(top: str) -> list[str]:
    found = []
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = sorted(
            name for name in subfolders if name not in _NOT_INTERFACE and name.isidentifier()
        )
        found += [
            f"{folder}/{name}"
            for name in sorted(names)
            if name.endswith((".py", ".pyi")) or _is_extension(name)
        ]
    return found


def _is_extension(name: str) -> bool:
    return name.endswith(tuple(EXTENSION_SUFFIXES)) and not name.startswith("lib")


@cache
def read(path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError:
        return b""


def declares(path: str, name: bytes, declaration: re.Pattern[bytes]) -> bool:
    """Whether `declaration` matches from a line that holds a name, or an extension holds it as a string."""
    if not path.endswith((".py", ".pyi")):
        if not os.access(path, os.R_OK) or not os.path.getsize(path):
            return False
        with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            return content.find(b"\0" + name + b"\0") >= 0
    data = read(path)
    return any(declaration.match(data, line_start(data, start)) for _, start, _ in finder(name)(data))
