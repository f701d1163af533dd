"""Which file each `#include` names."""

import os
import re
import sys
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from renamer.lang.cpp.include_dirs import SearchPath, compiled_search_paths, declared_in
from renamer.lang.cpp.include_system import is_installed_header, is_standard_header
from renamer.lang.cpp.lexer import RegionKind, regions
from renamer.lang.layout import UNKNOWN_FOLDER, Layout, ancestors, folder_of, is_within, joined, name_of
from renamer.lang.lines import line_before
from renamer.repo.tree import Tree
from renamer.rules.rule import Rules

_GAP = rb"(?:[ \t]|\\\r?\n|/\*[^\n]*?\*/)*"
_NAME = rb'(?:\\?"([^"\n]*[^"\n\\])\\?"|<([^>\n]+)>)'
_DIRECTIVE = re.compile(rb"#" + _GAP + rb"(include_next|include|import|embed)" + _GAP + _NAME)
_PROBE = re.compile(rb"__has_(include_next|include|embed)" + _GAP + rb"\(" + _GAP + _NAME)
_CYTHON = re.compile(rb"""(extern from) *["'](?:([^"'<>\n]+)|<([^>\n]+)>)["']""")
_SWIG = re.compile(rb"%(include|import)[ \t]*" + _NAME)
_INCLUDE_FOLDERS = frozenset({"include", "includes", "inc", "Include", "public"})


class Include(NamedTuple):
    start: int  # of the spelling, within its delimiters
    end: int
    spelling: str
    angled: bool
    skips_own: bool = False  # `#include_next`


class Found(NamedTuple):
    path: str
    base: str  # the folder from which the spelling leads there


class Resolution(NamedTuple):
    """The repository's files that an include may name, likeliest first. Several make it ambiguous."""

    found: tuple[Found, ...] = ()
    inferred: bool = False  # from the tree's shape, with no search path to go by
    or_outside: bool = False  # it may as well name a library's header


def written_includes(data: bytes, start: int = 0, end: int = sys.maxsize) -> list[Include]:
    """Everything that is written like an include: in comments and strings, and by Cython and SWIG, too."""
    matches = list(_DIRECTIVE.finditer(data, start, end))
    for mark, pattern in ((b"__has_", _PROBE), (b"extern from", _CYTHON), (b"%i", _SWIG)):
        if data.find(mark, start, end) >= 0:
            matches = sorted([*matches, *pattern.finditer(data, start, end)], key=re.Match.start)
    includes = []
    for match in matches:
        name = 2 if match[2] else 3
        spelling = os.fsdecode(match[name])
        includes.append(Include(*match.span(name), spelling, name == 3, match[1] == b"include_next"))
    return includes


def is_live(data: bytes, include: Include) -> bool:
    """Whether the preprocessor sees it in a C++ file."""
    line = line_before(data, include.start)
    opened = data.rfind(b"/*", 0, include.start) > data.rfind(b"*/", 0, include.start)
    if line.startswith(b"#") and b"//" not in line and not opened and data.find(b'R"', 0, include.start) < 0:
        return True
    found = regions(data)
    start, end, kind = found[bisect_left(found, (include.start - 1,)) - 1] if found else (0, 0, None)
    return kind is RegionKind.DIRECTIVE or end < include.start or start >= include.start - 1


class Includes:
    """Resolves includes by `include-dirs`, else by the compilation database, else by the tree's shape."""

    def __init__(
        self, tree: Tree, rules: Rules, layout: Layout | None = None, folder_after: Callable[[str], str] = str
    ) -> None:
        """For the `layout` after some moves, `folder_after` says where the include folders have gone."""
        self._tree, self._rules, self._folder_after = tree, rules, folder_after
        self.layout = layout or Layout(tree)
        self._declared: dict[str, set[str]] = {}
        self._written: dict[str, tuple[Include, ...]] = {}
        self._known: dict[tuple[str, str, bool, SearchPath | None], Resolution] = {}
        self._endings: dict[str, list[Found]] = {}

    def of(self, path: str) -> tuple[Include, ...]:
        """The file's includes, in order, whatever `#if` they stand in."""
        if path not in self._written:
            data = self._tree.read(path)
            self._written[path] = tuple(found for found in written_includes(data) if is_live(data, found))
        return self._written[path]

    def resolve(self, path: str, spelling: str, angled: bool) -> str | None:
        """The likeliest file that this include in `path` names; None for a header from elsewhere."""
        found = self.look_up(path, spelling, angled).found
        return found[0].path if found else None

    def look_up(self, path: str, spelling: str, angled: bool) -> Resolution:
        key = folder_of(path), spelling, angled, self.search_path(path)
        if key not in self._known:
            self._known[key] = self._look_up(key[0], spelling.replace("\\", "/"), angled, key[3])
        resolution = self._known[key]
        if resolution.inferred and resolution.found[0].path == path:  # a wrapper of a library's header
            return Resolution()
        return resolution

    def is_searched(self, base: str, folder: str) -> bool:
        """Whether the tree's shape or a build file around either shows that `folder` searches `base`."""
        if name_of(base) in _INCLUDE_FOLDERS and is_within(folder, folder_of(base)):
            return True
        return any(
            base in self._declared_in(each) for each in {folder, base, *ancestors(folder), *ancestors(base)}
        )

    def _declared_in(self, folder: str) -> set[str]:
        if folder not in self._declared:
            self._declared[folder] = set(map(self._folder_after, declared_in(self._tree, folder)))
        return self._declared[folder]

    def _look_up(self, folder: str, spelling: str, angled: bool, search: SearchPath | None) -> Resolution:
        if not angled and (beside := self._first((folder,), spelling)):
            return Resolution((beside,))
        if search is not None:
            found = self._first(search.angled if angled else search.quoted, spelling)
            return Resolution((found,) if found else ())
        compiled = (
            self._first(each.angled if angled else each.quoted, spelling) for each in self._all_compiled
        )
        if candidates := list({found.path: found for found in compiled if found}.values()):
            return Resolution(_nearest(candidates, folder))
        return self.infer(folder, spelling, angled)

    def _first(self, bases: Iterable[str], spelling: str) -> Found | None:
        for base in bases:
            if path := self.layout.find(joined(base, spelling)):
                return Found(path, base)
        return None

    def infer(self, folder: str, spelling: str, angled: bool) -> Resolution:
        """Resolve by the paths that end in `spelling`."""
        if spelling not in self._endings:
            self._endings[spelling] = list(self._ending_in(spelling))
        candidates = self._endings[spelling]
        if not candidates:
            return Resolution()
        standard = is_standard_header(spelling)
        shadows = standard or (angled and is_installed_header(spelling))
        if len(candidates) > 1 or shadows:
            if searched := [found for found in candidates if self.is_searched(found.base, folder)]:
                return Resolution(_nearest(searched, folder), inferred=True)
            if standard and angled:
                return Resolution()
        return Resolution(_nearest(candidates, folder), inferred=True, or_outside=shadows)

    def _ending_in(self, spelling: str) -> Iterator[Found]:
        """The files that this spelling reaches from some folder."""
        if spelling.startswith("/"):
            return
        parts = joined("", spelling).split("/")
        climbs = parts.count("..")
        tail = "/".join(parts[climbs:])
        for path in self.layout.named(parts[-1]):
            if path == tail or path.endswith("/" + tail):
                yield Found(path, joined(path[: -len(tail)], f"{UNKNOWN_FOLDER}/" * climbs))
        if len(parts) > 1 and not climbs:
            for link in self.layout.named(parts[0]):
                if found := self._first((folder_of(link),), spelling):
                    yield found

    def search_path(self, path: str) -> SearchPath | None:
        return self._configured or self._compiled.get(self.layout.origin(path))

    @cached_property
    def _configured(self) -> SearchPath | None:
        if self._rules.include_dirs is None:
            return None
        folders = tuple(self._folder_after(joined("", folder)) for folder in self._rules.include_dirs)
        return SearchPath(folders, folders)

    @cached_property
    def _compiled(self) -> dict[str, SearchPath]:
        compiled = compiled_search_paths(self._tree.root)
        moved = {
            search: SearchPath(*(tuple(map(self._folder_after, folders)) for folders in search))
            for search in set(compiled.values())
        }
        return {path: moved[search] for path, search in compiled.items()}

    @cached_property
    def _all_compiled(self) -> list[SearchPath]:
        return sorted(set(self._compiled.values()))


def _project_of(base: str) -> str:
    """The folder whose sources are likely to search `base`."""
    return folder_of(base) if name_of(base) in _INCLUDE_FOLDERS or name_of(base) == "src" else base


def _nearest(candidates: list[Found], folder: str) -> tuple[Found, ...]:
    """Those of the innermost project around `folder`; all, where none lies around it."""

    def depth(found: Found) -> int:
        project = _project_of(found.base)
        return len(project) if is_within(folder, project) else -1

    deepest = max(map(depth, candidates), default=0)
    return tuple(found for found in candidates if depth(found) == deepest)
