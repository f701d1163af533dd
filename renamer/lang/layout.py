"""Which files and folders exist: now, or as they would after some moves."""

import os
import posixpath
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import takewhile

from renamer.repo.tree import Tree

UNKNOWN_FOLDER = "\0"  # one that a `..` leaves at once, so that its name makes no difference
_MOST_LINKS = 8


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def stem_of(path: str) -> bytes:
    """The name before its first dot, a leading one aside."""
    name = name_of(path)
    return os.fsencode(name[:1] + name[1:].partition(".")[0])


def ancestors(path: str) -> Iterator[str]:
    """The folders that hold `path`, nearest first, down to the root, which is ""."""
    while path:
        path = folder_of(path)
        yield path


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")


def joined(folder: str, spelling: str) -> str:
    """Where `spelling` leads from `folder`. The root is ""; above it, the result starts with `..`."""
    path = posixpath.normpath(posixpath.join(folder, spelling))
    return "" if path == "." else path


def relative(path: str, folder: str) -> str:
    """The shortest spelling of `path` from `folder`."""
    parts, folders = (each.split("/") if each else [] for each in (path, folder))
    shared = sum(1 for _ in takewhile(bool, map(str.__eq__, parts, folders)))
    return "/".join([".."] * (len(folders) - shared) + parts[shared:]) or "."


def starting(paths: Sequence[str], prefix: str) -> Iterator[str]:
    """Those of the sorted `paths` that start with `prefix`."""
    for index in range(bisect_left(paths, prefix), len(paths)):
        if not paths[index].startswith(prefix):
            return
        yield paths[index]


def reshaped(spelling: str, old: str, new: str) -> str:
    """`spelling` with each last part that it shares with `old` replaced by that of `new`."""
    parts = spelling.split("/")
    pairs = zip(reversed(old.split("/")), reversed(new.split("/")), strict=False)
    for index, (old_part, new_part) in zip(reversed(range(len(parts))), pairs, strict=False):
        if parts[index] != old_part:
            break
        parts[index] = new_part
    return "/".join(parts)


def respelled(spelling: str, old: str, new: str, old_base: str, new_base: str) -> str:
    """Spell `new` from `new_base` in the way that `spelling` spells `old` from `old_base`."""
    if spelling != relative(old, old_base):  # a detour, such as `./` or `../here/`, is kept where it can be
        climb = "".join(spelling.rpartition("/../")[:2])
        turn = joined(new_base, climb)
        after_climb = [climb + relative(new, turn)] if climb and is_within(new, turn) else []
        for candidate in (spelling, reshaped(spelling, old, new), *after_climb):
            if joined(new_base, candidate) == new:
                return candidate
    shortest = relative(new, new_base) + "/" * spelling.endswith("/")
    return (
        "./" + shortest
        if spelling.startswith("./") and shortest.split("/")[0] not in (".", "..")
        else shortest
    )


class Layout:
    """The tree's paths, with each value of `origins` at its key instead. Costs no more than the moves."""

    def __init__(self, tree: Tree, origins: Mapping[str, str] | None = None) -> None:
        self.tree = tree
        self._origins = origins or {}
        self._moved = {*self._origins, *self._origins.values()}
        self._arrived = sorted(self._origins)
        self._has_folder: dict[str, bool] = {}
        self._stems: dict[str, set[bytes]] = {}
        self._arrivals: dict[str, list[str]] = {}
        for path in self._origins:
            self._arrivals.setdefault(name_of(path), []).append(path)

    def __contains__(self, path: str) -> bool:
        return path in self._origins or (path in self.tree and path not in self._moved)

    def origin(self, path: str) -> str:
        """Where the tree has this file."""
        return self._origins.get(path, path)

    def named(self, name: str) -> Sequence[str]:
        if not self._moved:
            return self.tree.named(name)
        staying = [path for path in self.tree.named(name) if path not in self._moved]
        return staying + self._arrivals.get(name, [])

    def find(self, path: str) -> str | None:
        """The file at `path`, through any symbolic links to folders."""
        for _ in range(_MOST_LINKS):
            if path in self:
                return path
            link = next((folder for folder in ancestors(path) if folder in self), None)
            if link is None or not self.tree.is_link(self.origin(link)):
                break
            target = joined(folder_of(link), os.fsdecode(self.tree.read(self.origin(link))))
            path = joined(target, path[len(link) + 1 :])
        return None

    def under(self, folder: str) -> Iterator[str]:
        """The files in this folder, at any depth."""
        yield from starting(self._arrived, folder and folder + "/")
        yield from (
            path for path in starting(self.tree.paths, folder and folder + "/") if path not in self._moved
        )

    def has_folder(self, folder: str) -> bool:
        if folder not in self._has_folder:
            self._has_folder[folder] = any(self.under(folder))
        return self._has_folder[folder]

    def stems_in(self, folder: str) -> set[bytes]:
        """Those of its files and folders, and `..`."""
        if folder not in self._stems:
            skipped = len(folder) + bool(folder)
            names = {path[skipped:].partition("/")[0] for path in self.under(folder)}
            self._stems[folder] = {b"..", *map(stem_of, names)}
        return self._stems[folder]

    def folders_named(self, name: str) -> Sequence[str]:
        return self._folders_by_name.get(name, ())

    @cached_property
    def _folders_by_name(self) -> dict[str, list[str]]:
        direct = set(map(folder_of, self.under("")))
        by_name: dict[str, list[str]] = {}
        for folder in sorted(direct.union(*map(ancestors, direct))):
            by_name.setdefault(name_of(folder), []).append(folder)
        return by_name
