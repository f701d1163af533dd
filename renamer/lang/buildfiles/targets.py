"""What a written path may name from a given folder: a file, something made from one, or a folder."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from renamer.lang.buildfiles.anchors import Base
from renamer.lang.buildfiles.mentions import VARIABLE
from renamer.lang.layout import UNKNOWN_FOLDER, folder_of, is_within, joined, name_of
from renamer.lang.relocation import COMPILED, OBJECTS, Shift

OPEN_PART = re.compile(rf"[*%]|{VARIABLE}|\{{.*,.*\}}")  # stands for several names, or an unknown one
_ANY_EXTENSION = re.compile(r"([^*{]+)\.(?:\*|\{([\w,]+)\})")


class Target(NamedTuple):
    """`old` is what the first `length` parts spell from `base`, and `new` what they must spell afterwards."""

    source: str  # the file or folder behind it
    old: str
    new: str
    base: Base
    length: int
    is_folder: bool = False
    guessed: bool = False  # nothing shows that the path starts from `base`


class Targets:
    def __init__(self, shift: Shift, names: Sequence[str], implied: Sequence[str], objects: bool) -> None:
        self._shift, self._layout, self._names = shift, shift.start, names
        self._implied, self._objects = implied, objects

    def whole(self, base: Base) -> list[Target]:
        """Those that the whole path names."""
        path = joined(base.old, "/".join(self._names))
        length = len(self._names)
        if path in self._layout:
            return [Target(path, path, self._shift.after(path), base, length)]
        if found := [self._made_from(source, path, base) for source in self._sources(path)]:
            return found
        return [self._folder(path, base, length)] if self._layout.has_folder(path) else []

    def folders(self, base: Base) -> list[Target]:
        """The last folder on the way that exists, where the rest is a pattern or a file yet to be made."""
        for length in reversed(range(1, len(self._names))):
            path = joined(base.old, "/".join(self._names[:length]))
            if self._layout.has_folder(path):
                return [self._folder(path, base, length)]
        return []

    def anywhere(self) -> list[Target]:
        """Those that it names from any folder at all."""
        name, layout = self._names[-1], self._layout
        places = [path for each in (name, *self._source_names(name)) for path in layout.named(each)]
        if not places and "." not in name and len(self._names) > 1:
            places = list(layout.folders_named(name))
        return [target for base in self._bases(places, self._names) for target in self.whole(base)]

    def folders_anywhere(self) -> list[Target]:
        """As `folders`, for a pattern whose fixed folders are those of one that moves."""
        names = self._names
        fixed = next((names[:index] for index, name in enumerate(names) if OPEN_PART.search(name)), ())
        places = self._layout.folders_named(fixed[-1]) if fixed else ()
        found = [target for base in self._bases(places, fixed) for target in self.folders(base)]
        return found if any(target.old != target.new for target in found) else []

    def _bases(self, places: Sequence[str], names: Sequence[str]) -> list[Base]:
        folders = "".join(f"/{name}" for name in names[:-1] if name not in (".", ".."))
        parents = {"/" + folder_of(place) for place in places}
        starts = (parent.removesuffix(folders).strip("/") for parent in parents if parent.endswith(folders))
        bases = (joined(start, f"{UNKNOWN_FOLDER}/" * names.count("..")) for start in sorted(starts))
        return [Base(base, self._shift.folder_after(base)) for base in bases]

    def _folder(self, path: str, base: Base, length: int) -> Target:
        return Target(path, path, self._shift.folder_after(path), base, length, is_folder=True)

    def _sources(self, path: str) -> Iterator[str]:
        candidates = (joined(folder_of(path), name) for name in self._source_names(name_of(path)))
        return (candidate for candidate in candidates if candidate in self._layout)

    def _source_names(self, name: str) -> list[str]:
        """Of the files that `name` stands for: `x.o` for `x.cc`, `x.html` for `x.md`, `x.*` for all."""
        stem, extension = posixpath.splitext(name)
        if self._objects and extension[1:] in OBJECTS:
            return [stem] * ("." in stem) + [f"{stem}.{kind}" for kind in sorted(COMPILED)]
        if self._implied:
            return [f"{name.removesuffix('.html')}.{kind}" for kind in self._implied]
        if match := _ANY_EXTENSION.fullmatch(name):
            kinds = match[2].split(",") if match[2] else self._shift.extensions_of(match[1])
            return [f"{match[1]}.{kind}" for kind in kinds]
        return []

    def _made_from(self, source: str, path: str, base: Base) -> Target:
        new = self._shift.after(source)
        if not path.startswith(source):
            stem = posixpath.splitext(source)[0]
            new = posixpath.splitext(new)[0] + path[len(stem) :]
        else:
            new += path[len(source) :]
        return Target(source, path, new, base, len(self._names))


@cache
def glob_regex(glob: str) -> re.Pattern[str]:
    source = re.escape(glob).replace(r"\*\*/", "(?:.*/)?").replace(r"\*\*", ".*").replace(r"\*", "[^/]*")
    return re.compile(
        re.sub(r"\\\{([\w,]+)\\\}", lambda braces: f"(?:{braces[1].replace(',', '|')})", source)
    )


def stays_within(target: Target) -> bool:
    return is_within(target.new, target.base.new.partition(UNKNOWN_FOLDER)[0].rstrip("/"))
