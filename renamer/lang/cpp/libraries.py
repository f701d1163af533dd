"""What the headers of outside libraries hold, as far as they are installed."""

import os
import re
import shutil
import sysconfig
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import filterfalse
from pathlib import Path

from renamer.lang.cpp.buffer import find_word
from renamer.lang.cpp.include_system import is_standard_header
from renamer.lang.cpp.includes import written_includes
from renamer.lang.cpp.project import Project
from renamer.lang.cpp.source import source_of

_MOST_HEADERS = 1500  # read for one include; a larger library counts as unreadable
_DECLARED_IN_C = (
    r"\b(?:(?:struct|union)\s+NAME\s*\{|typedef\b[^;{}]*\bNAME\s*;|extern\b[^;{}(]*\bNAME\s*[(;])"
)
_SEARCH_VARIABLES = ("CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH")
_PACKAGED = ("pybind11/include", "nanobind/include", "torch/include", "numpy/_core/include")


class Libraries:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._headers: dict[str, list[str] | None] = {}
        self._seen: dict[str, list[str]] = {}
        self._shared: dict[tuple[str, str], bool] = {}
        self._spelled: dict[tuple[str, str], bool] = {}

    def spell(self, word: str, path: str) -> bool | None:
        """Whether a library that this file includes holds the word; None if one cannot be read to tell."""
        answers = {self._spells(spelling, word) for spelling in self._included(path)}
        return True if True in answers else None if None in answers else False

    def provide(self, word: str, path: str) -> bool:
        """Whether an installed header in sight of this file, a standard one too, holds the word."""
        return any(self._spells(spelling, word) for spelling in self._seen_from(path))

    def declare(self, word: str, path: str) -> bool:
        """Whether an installed header in sight of this file declares it, as a C header does."""
        return self._hold(word, _DECLARED_IN_C, path)

    def define(self, macro: str, path: str) -> bool:
        return self._hold(macro, r"#\s*define\s+NAME\b", path)

    def _hold(self, word: str, pattern: str, path: str) -> bool:
        headers = {header for each in self._seen_from(path) for header in self._read(each) or ()}
        codes = _code_holding(sorted(header for header in headers if "/c++/" not in header), word)
        return any(map(re.compile(pattern.replace("NAME", re.escape(word))).search, codes))

    def share_namespace(self, name: str, path: str) -> bool:
        """Whether a library in sight may add to a namespace that the repository opens."""
        if (name, path) not in self._shared:
            spellings = list(self._foreign(path))
            is_named = any(name.lower() in each.lower() for each in spellings)
            self._shared[name, path] = is_named or any(self._spells(each, name) for each in spellings)
        return self._shared[name, path]

    def own_namespace(self, name: tuple[str, ...], path: str) -> bool:
        """Whether a namespace that this file opens is a library's, as its headers' folder or code tells."""
        top, last = name[0].lower(), name[-1]
        theirs = [each for each in self._foreign(path) if each.lower().startswith(top + "/")]
        if not theirs or top in self._own_folders:
            return False
        opening = re.compile(rf"(?:\bnamespace\s+(?:\w+::)*|NAMESPACE\w*\(){re.escape(last)}\b")
        headers = [header for spelling in theirs for header in self._read(spelling) or ()]
        return len(name) == 1 or not headers or any(map(opening.search, _code_holding(headers, last)))

    @cached_property
    def _own_folders(self) -> set[str]:
        folders = {path.rpartition("/")[0].lower() for path in self._project.tree.paths}
        return {name for folder in folders for name in folder.split("/")}

    def have_folder(self, name: str, path: str) -> bool:
        """Whether a library in sight keeps its headers under this name, which is then its namespace too."""
        return any(each.startswith(name + "/") for each in self._seen_from(path))

    def any_seen_from(self, path: str) -> bool:
        """Whether the file sees a library other than the standard one, or one that cannot be read."""
        return any(self._foreign(path)) or not all(map(self._find, self._seen_from(path)))

    def _seen_from(self, path: str) -> list[str]:
        if path not in self._seen:
            includes = map(self._project.outside_includes, self._project.sight(path))
            self._seen[path] = sorted({spelling for spellings in includes for spelling in spellings})
        return self._seen[path]

    def _foreign(self, path: str) -> Iterator[str]:
        return filterfalse(is_standard_header, self._seen_from(path))

    def declare_virtual(self, method: str, base: str, path: str) -> bool | None:
        """Whether the library that defines `base` has such a virtual method; None if it is unread."""
        definition = re.compile(rf"\b(?:class|struct)\b[^;{{}}()]*\b{re.escape(base)}\b[^;()]*\{{")
        virtual = re.compile(rf"\bvirtual\b[^;{{}}]*\b{re.escape(method)}\s*\(")
        for spelling in self._foreign(path):
            headers = self._read(spelling) or ()
            if any(map(definition.search, _code_holding(headers, base))):
                return any(map(virtual.search, _code_holding(headers, method)))
        return None

    def _included(self, path: str) -> list[str]:
        return [each for each in self._project.outside_includes(path) if not is_standard_header(each)]

    def _spells(self, spelling: str, word: str) -> bool | None:
        headers = self._read(spelling)
        if headers is None:
            return None
        if (spelling, word) not in self._spelled:
            self._spelled[spelling, word] = any(_holds(header, word) for header in headers)
        return self._spelled[spelling, word]

    def _read(self, spelling: str) -> list[str] | None:
        """The files of a header and of all that it includes. Only a standard one leads to standard ones."""
        if spelling not in self._headers:
            found = self._find(spelling)
            seen = set(found)
            for header in found:
                for name in _includes_of(header):
                    if not is_standard_header(spelling) and is_standard_header(name):
                        continue
                    others = [each for each in self._find(name, os.path.dirname(header)) if each not in seen]
                    seen.update(others)
                    found += others if len(found) <= _MOST_HEADERS else ()
            self._headers[spelling] = found if 0 < len(found) <= _MOST_HEADERS else None
        return self._headers[spelling]

    def _find(self, spelling: str, *beside: str) -> list[str]:
        """Every header so spelled, since one may pass on to the next."""
        paths = (os.path.join(folder, spelling) for folder in (*beside, *self._folders))
        return list(dict.fromkeys(os.path.normpath(path) for path in paths if _is_header(path)))

    @cached_property
    def _folders(self) -> list[str]:
        folders = [
            folder for name in _SEARCH_VARIABLES for folder in os.environ.get(name, "").split(os.pathsep)
        ]
        prefixes = [os.environ.get(name, "") for name in ("CUDA_HOME", "CONDA_PREFIX")]
        if nvcc := shutil.which("nvcc"):
            prefixes.append(str(Path(nvcc).resolve().parents[1]))
        folders += [f"{prefix}/include" for prefix in prefixes if prefix]
        folders += sorted(map(str, Path("/usr/include/c++").glob("*")))[-1:]
        folders += [
            "/usr/local/include",
            "/usr/include",
            f"/usr/include/{sysconfig.get_config_var('MULTIARCH')}",
        ]
        folders += [
            sysconfig.get_path("include"),
            *(f"{sysconfig.get_path('purelib')}/{each}" for each in _PACKAGED),
        ]
        return [folder for folder in folders if os.path.isdir(folder)]


@cache
def _is_header(path: str) -> bool:
    return os.path.isfile(path) and os.access(path, os.R_OK)


@cache
def _content(header: str) -> bytes:
    return Path(header).read_bytes()


@cache
def _includes_of(header: str) -> list[str]:
    return [each.spelling for each in written_includes(_content(header))]


@cache
def _holds(header: str, word: str) -> bool:
    return any(find_word(code, word, 0, len(code)) >= 0 for code in _code_holding([header], word))


def _code_holding(headers: list[str] | tuple[()], word: str) -> Iterator[str]:
    needle = word.encode("latin-1")
    return (source_of(_content(header)).text.code for header in headers if needle in _content(header))
