"""The files of a repository, read once and searched in memory."""

import errno
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from renamer.model import RenamerError
from renamer.repo.listing import list_files
from renamer.repo.reports import is_own_report
from renamer.repo.search import is_binary, is_utf16, needle_finder
from renamer.workers import spread

CACHE_BYTES = 128 << 20  # a search keeps this much of what it reads
FILES_WORTH_A_FORK = 12_000
_CHUNK = 1 << 20


class Tree:
    """Tracked files and untracked ones that git does not ignore; outside git, all files."""

    def __init__(self, root: Path, jobs: int = 1) -> None:
        self.root = root
        self.jobs = jobs
        self._prefix = os.path.join(root, "")
        self._contents: dict[str, bytes] = {}
        self._holders: dict[bytes, list[str]] = {}
        self._links: set[str] = set()
        self._room = CACHE_BYTES
        self.removed: frozenset[str] = frozenset()  # by an overlay: still on disk, but not in the way

    @cached_property
    def paths(self) -> Sequence[str]:
        """Files and symbolic links, sorted. Submodules are not entered."""
        return list_files(self.root)

    @cached_property
    def _members(self) -> frozenset[str]:
        return frozenset(self.paths)

    def __contains__(self, path: str) -> bool:
        return path in self._members

    def named(self, name: str) -> Sequence[str]:
        """The paths whose last part is `name`."""
        return self._by_name.get(name, ())

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in self.paths:
            by_name.setdefault(path.rpartition("/")[2], []).append(path)
        return by_name

    def read(self, path: str) -> bytes:
        """A file's content, the same on every call. That of a symbolic link is its target, as in git."""
        data = self._contents.get(path)
        if data is None:
            data = self._contents[path] = self._load(path)
        return data

    def is_link(self, path: str) -> bool:
        return path in self._links or os.path.islink(self._prefix + path)

    @property
    def links(self) -> list[str]:
        """Every symbolic link. A search of the whole tree finds them on its way."""
        if not self._holders:
            self.holding([b"\0"])
        return sorted(path for path in self._links if path in self)

    def holding(
        self, needles: Collection[bytes], among: Iterable[str] | None = None
    ) -> dict[str, list[bytes]]:
        """The text files that hold any of `needles`, in order, each with those that it holds.

        The whole tree is searched for a needle only once, and for all new needles in one pass.
        """
        if among is not None:
            return self._search(needles, list(among))
        if fresh := {needle for needle in needles if needle not in self._holders}:
            self._holders |= self._find_holders(fresh)
        found: dict[str, list[bytes]] = {}
        for needle in sorted(set(needles)):
            for path in self._holders[needle]:
                found.setdefault(path, []).append(needle)
        return dict(sorted(found.items()))

    def utf16_files(self) -> list[str]:
        """The UTF-16 files in which a search has found anything."""
        found = {path for paths in self._holders.values() for path in paths}
        return sorted(path for path in found if is_utf16(self.read(path)))

    def _find_holders(self, needles: set[bytes]) -> dict[bytes, list[str]]:
        return _by_needle(needles, self._search(needles, self.paths))

    def _search(self, needles: Collection[bytes], paths: Sequence[str]) -> dict[str, list[bytes]]:
        if not needles:
            return {}
        find = needle_finder(needles)
        keeps = len(paths) - len(self._contents) < FILES_WORTH_A_FORK

        def search(batch: Sequence[str]) -> tuple[dict[str, list[bytes]], set[str]]:
            found = {}
            for path in batch:
                data = self._contents.get(path)
                if data is None:
                    data = self._load(path, text_only=True)
                    if keeps and self._room > 0 and data:
                        self._contents[path] = data
                        self._room -= len(data)
                if (held := find(data)) and path not in self._links and not is_own_report(data):
                    found[path] = held
            return found, self._links

        if keeps:
            return search(paths)[0]
        batches = [paths[start : start + 512] for start in range(0, len(paths), 512)]
        results = spread(search, batches, self.jobs)
        self._links.update(*(links for _, links in results))
        return {path: held for found, _ in results for path, held in found.items()}

    def overlay(self, changes: Mapping[str, bytes | None], links: Iterable[str] = ()) -> "Tree":
        """This tree with some files replaced, added, or removed (None). Some may be symbolic `links`."""
        return _Overlay(self, changes, links)

    def _load(self, path: str, text_only: bool = False) -> bytes:
        try:
            descriptor = os.open(self._prefix + path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
            try:
                data = os.read(descriptor, _CHUNK)
                if len(data) == _CHUNK:
                    if text_only and is_binary(data) and not is_utf16(data):
                        return b""
                    data += os.read(descriptor, os.fstat(descriptor).st_size)
                return data
            finally:
                os.close(descriptor)
        except OSError as error:
            if error.errno == errno.ELOOP:
                self._links.add(path)
                return os.fsencode(os.readlink(self._prefix + path))
            if error.errno in (errno.ENOENT, errno.EISDIR, errno.ENOTDIR):
                return b""
            fix = "make it readable, or have git ignore it"
            raise RenamerError(f"cannot be read: {error.strerror}", fix, path) from error


class _Overlay(Tree):
    def __init__(self, base: Tree, changes: Mapping[str, bytes | None], links: Iterable[str]) -> None:
        super().__init__(base.root, base.jobs)
        self._base, self._changes = base, changes
        self._links = base._links | {*links}
        self._room = base._room
        self.removed = base.removed | {path for path, data in changes.items() if data is None}
        self._contents = base._contents | {path: data or b"" for path, data in changes.items()}

    @cached_property
    def paths(self) -> Sequence[str]:
        changes = self._changes
        if all((data is not None) == (path in self._base) for path, data in changes.items()):
            return self._base.paths
        return sorted(path for path in {*self._base.paths, *changes} if changes.get(path, b"") is not None)

    def _find_holders(self, needles: set[bytes]) -> dict[bytes, list[str]]:
        unchanged = {
            path: held for path, held in self._base.holding(needles).items() if path not in self._changes
        }
        self._links |= self._base._links - self._changes.keys()
        return _by_needle(needles, unchanged | self._search(needles, list(self._changes)))

    def _load(self, path: str, text_only: bool = False) -> bytes:
        data = self._base._contents.get(path)
        if data is None:
            data = self._base._load(path, text_only)
        if path in self._base._links:
            self._links.add(path)
        return data


def _by_needle(needles: set[bytes], found: Mapping[str, list[bytes]]) -> dict[bytes, list[str]]:
    holders: dict[bytes, list[str]] = {needle: [] for needle in needles}
    for path, held in found.items():
        for needle in held:
            holders[needle].append(path)
    return holders
