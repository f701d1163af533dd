"""The include folders that a compilation database gives each source, or that build files name."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from renamer.lang.cpp.compile_database import find_database, read_database
from renamer.lang.layout import ancestors, joined
from renamer.repo.tree import Tree

_FLAGS = ("-iquote", "-I", "--include-path", "-isystem", "-idirafter")  # in the order of the search
_BUILD_FILES = (
    *(
        "CMakeLists.txt",
        "Makefile",
        "GNUmakefile",
        "makefile",
        "Makefile.am",
        "BUILD",
        "BUILD.bazel",
        "BUILD.gn",
    ),
    *("meson.build", "SConstruct", "SConscript", "Android.bp", "setup.py", "compile_flags.txt"),
)
_SETTING = (
    r"(?<![\w-])-(?:I|isystem|iquote)\s*(\S+)|(?i:include_directories)\s*\(([^)]*)\)"
    r"|(?:include_dirs|includes|CPPPATH)[\"']?\]?\s*\+?[=:]\s*\[([^\]]*)\]"
)
_OWN_FOLDER = r"CURRENT_(SOURCE|LIST)_DIR|\b(CURDIR|src|srcdir|LOCAL_PATH)\b"
_PROJECT_FOLDER = r"(CMAKE|PROJECT)_SOURCE_DIR|top_srcdir|srctree|\bROOT_?(DIR)?\b|#|//"
_VARIABLE_START = r"^(?:\$<\w+:)?(\$[({]\w+[)}]|#|//)?/?"


class SearchPath(NamedTuple):
    quoted: tuple[str, ...]
    angled: tuple[str, ...]


def compiled_search_paths(root: Path) -> dict[str, SearchPath]:
    """By source file, from `compile_commands.json`."""
    database = find_database(root)
    inside = _Inside(root)
    paths = {}
    for folder, file, arguments in read_database(database, root) if database else ():
        if (source := inside(folder, file)) is not None:
            flags = sorted(_folder_flags(arguments), key=lambda flag: _FLAGS.index(flag[0]))
            found = [(flag, own) for flag, value in flags if (own := inside(folder, value)) is not None]
            angled = tuple(own for flag, own in found if flag != "-iquote")
            paths[source] = SearchPath(tuple(own for _, own in found), angled)
    return paths


def declared_in(tree: Tree, folder: str) -> set[str]:
    """The include folders that this folder's build files name, as far as their text shows."""
    declared = set()
    for path in (joined(folder, name) for name in _BUILD_FILES):
        text = os.fsdecode(tree.read(path)) if path in tree else ""
        for setting in re.finditer(_SETTING, text):
            words = re.findall(r"""[^\s,;"'>]+""", setting[setting.lastindex or 0])
            for word in words[text.endswith(("target_", "TARGET_"), 0, setting.start()) :]:
                declared.update(_folders_meant(word, folder))
    return declared


def _folders_meant(word: str, folder: str) -> list[str]:
    _, variable, rest = re.split(_VARIABLE_START, word, maxsplit=1)
    if not variable or re.search(_OWN_FOLDER, variable):
        return [joined(folder, rest)]
    if re.search(_PROJECT_FOLDER, variable) or (rest and "BINARY" not in variable):
        return [joined(base, rest) for base in (folder, *ancestors(folder))]
    return []


def _folder_flags(arguments: Sequence[str]) -> Iterator[tuple[str, str]]:
    remaining = iter(arguments)
    for argument in remaining:
        if argument.startswith(_FLAGS):
            flag = next(flag for flag in _FLAGS if argument.startswith(flag))
            yield flag, argument[len(flag) :].removeprefix("=") or next(remaining, "")


class _Inside:
    """Turns the database's paths into the repository's; None for those outside it."""

    def __init__(self, root: Path) -> None:
        self._root = Path(os.path.realpath(root))
        self._known: dict[str, str | None] = {}

    def __call__(self, folder: str, spelling: str) -> str | None:
        path = os.path.join(folder, spelling)
        if path not in self._known:
            real = Path(os.path.realpath(path))
            self._known[path] = (
                "/".join(real.relative_to(self._root).parts) if real.is_relative_to(self._root) else None
            )
        return self._known[path]
