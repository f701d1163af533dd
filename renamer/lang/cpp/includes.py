"""Which file each `#include` names."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from renamer.lang.cpp.include_dirs import SearchPath, compiled_search_paths
from renamer.lang.cpp.include_system import is_standard_header
from renamer.lang.layout import Layout, folder_of, is_within, joined, name_of
from renamer.repo.tree import Tree
from renamer.rules.rule import Rules

_GAP = rb"(?:[ \t]|\\\r?\n|/\*[^\n]*?\*/)*"
_NAME = rb'(?:"([^"\n]+)"|<([^>\n]+)>)'
_DIRECTIVE = re.compile(rb"#" + _GAP + rb"(include_next|include|import|embed)" + _GAP + _NAME)
_PROBE = re.compile(rb"__has_(include_next|include|embed)" + _GAP + rb"\(" + _GAP + _NAME)
_BEFORE_DIRECTIVE = re.compile(rb"(?:\xef\xbb\xbf)?(?:.*\*/)?\s*")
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
    or_outside: bool = False  # it may as well name a library's header


def written_includes(data: bytes) -> list[Include]:
    """Everything that is written like an include, in comments and strings too."""
    matches = list(_DIRECTIVE.finditer(data))
    if b"__has_" in data:
        matches = sorted([*matches, *_PROBE.finditer(data)], key=re.Match.start)
    includes = []
    for match in matches:
        name = 2 if match[2] else 3
        includes.append(
            Include(*match.span(name), os.fsdecode(match[name]), name == 3, match[1] == b"include_next")
        )
    return includes


def is_live(data: bytes, include: Include) -> bool:
    """Whether the preprocessor sees it, as far as its line and the comment marks before it tell."""
    line = data[data.rfind(b"\n", 0, include.start) + 1 : include.start]
    if not line.startswith(b"#") and b"__has_" not in line:
        if not _BEFORE_DIRECTIVE.fullmatch(line.partition(b"#")[0]):
            return False
    opening = data.rfind(b"/*", 0, include.start)
    if opening <= data.rfind(b"*/", 0, include.start):
        return True
    before = data[data.rfind(b"\n", 0, opening) + 1 : opening]
    return b"//" in before or before.count(b'"') % 2 == 1


class Includes:
    """Resolves includes by `include-dirs`, else by the compilation database, else by the tree's shape."""

    def __init__(self, tree: Tree, rules: Rules, layout: Layout | None = None) -> None:
        self._tree, self._rules = tree, rules
        self.layout = layout or Layout(tree)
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
        key = folder_of(path), spelling, angled, self._search_path(path)
        if key not in self._known:
            self._known[key] = self._look_up(key[0], spelling.replace("\\", "/"), angled, key[3])
        return self._known[key]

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
        return self._infer(folder, spelling, angled)

    def _first(self, bases: Iterable[str], spelling: str) -> Found | None:
        for base in bases:
            if path := self.layout.find(joined(base, spelling)):
                return Found(path, base)
        return None

    def _infer(self, folder: str, spelling: str, angled: bool) -> Resolution:
        if spelling not in self._endings:
            self._endings[spelling] = list(self._ending_in(spelling))
        candidates = self._endings[spelling]
        if is_standard_header(spelling):
            candidates = [found for found in candidates if _serves_as_include_folder(found.base, folder)]
        nearest = _nearest(candidates, folder)
        bare = angled and "/" not in spelling
        doubtful = bare and not any(_serves_as_include_folder(found.base, folder) for found in nearest)
        return Resolution(nearest, or_outside=bool(nearest) and doubtful)

    def _ending_in(self, spelling: str) -> Iterator[Found]:
        """The files that this spelling reaches from some folder."""
        parts = joined("", spelling).split("/")
        climbs = parts.count("..")
        tail = "/".join(parts[climbs:])
        for path in self.layout.named(parts[-1]):
            if path == tail or path.endswith("/" + tail):
                # Which subfolder a `..` leaves is unknown, and makes no difference.
                yield Found(path, joined(path[: -len(tail)], "?/" * climbs))
        if len(parts) > 1 and not climbs:
            for link in self.layout.named(parts[0]):
                if found := self._first((folder_of(link),), spelling):
                    yield found

    def _search_path(self, path: str) -> SearchPath | None:
        return self._configured or self._compiled.get(self.layout.origin(path))

    @cached_property
    def _configured(self) -> SearchPath | None:
        if self._rules.include_dirs is None:
            return None
        folders = tuple(joined("", folder) for folder in self._rules.include_dirs)
        return SearchPath(folders, folders)

    @cached_property
    def _compiled(self) -> dict[str, SearchPath]:
        return compiled_search_paths(self._tree.root)

    @cached_property
    def _all_compiled(self) -> list[SearchPath]:
        return sorted(set(self._compiled.values()))


def _project_of(base: str) -> str:
    """The folder whose sources are likely to search `base`."""
    return folder_of(base) if name_of(base) in _INCLUDE_FOLDERS or name_of(base) == "src" else base


def _serves_as_include_folder(base: str, folder: str) -> bool:
    return name_of(base) in _INCLUDE_FOLDERS and is_within(folder, folder_of(base))


def _nearest(candidates: list[Found], folder: str) -> tuple[Found, ...]:
    """Those of the innermost project around `folder`; all, where none lies around it."""

    def depth(found: Found) -> int:
        project = _project_of(found.base)
        return len(project) if is_within(folder, project) else -1

    deepest = max(map(depth, candidates), default=0)
    return tuple(found for found in candidates if depth(found) == deepest)
