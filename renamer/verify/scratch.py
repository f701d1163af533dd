"""The scratch copy of a project, in the user's cache folder. Its "before" side is kept between runs.

Both sides take turns at one path, so that `__FILE__`, CMake's cache and a compiler cache all see one project.
"""

import fcntl
import hashlib
import json
import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from enum import StrEnum
from pathlib import Path

from renamer.lang.filetypes import is_document, language_of
from renamer.verify.changes import Changes

_SELF_TRACKING = ("CMakeCache.txt", "build.ninja")


class Side(StrEnum):
    BEFORE = "before"
    AFTER = "after"


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]


def walk(root: Path) -> Iterator[str]:
    """The files and links below `root`, but for those of git and of Python environments."""
    for folder, subfolders, names in os.walk(root):
        if "pyvenv.cfg" in names:
            subfolders.clear()
            continue
        subfolders[:] = [name for name in subfolders if name != ".git"]
        links = [name for name in subfolders if os.path.islink(os.path.join(folder, name))]
        prefix = os.path.join(folder, "")[len(os.path.join(root, "")) :]
        yield from (prefix + name for name in names + links)


class Scratch:
    def __init__(self, origin: Path, home: Path, moved: Mapping[str, str]) -> None:
        """Files that the user has `moved` already are copied back to their old paths."""
        self.origin, self.home, self._moved = origin, home, moved
        self.root = home / "tree"
        self._stamps: dict[str, list[int]] = {}
        self._manifest = home / "manifest.json"
        self.listings = home / "listings"  # of "before" units; each knows what it depends on
        self.records = home / "records"  # of the steps that passed on the "before" side as it now is

    @contextmanager
    def showing(self, side: Side) -> Iterator[None]:
        (self.home / side).rename(self.root)
        try:
            yield
        finally:
            self.root.rename(self.home / side)

    def products(self) -> list[str]:
        """The files on the showing side that were not copied from the project."""
        return sorted(path for path in walk(self.root) if path not in self._stamps)

    def fill(self, paths: Iterable[str], recipe: str) -> set[str]:
        """Bring the "before" side up to date. Returns what changed under the products that it keeps."""
        before = self.home / Side.BEFORE
        arrived = set(self._moved.values()) - self._moved.keys()
        self._stamps = {
            path: stamp for path in paths if path not in arrived and (stamp := _stamp(self._source(path)))
        }
        known = self._known_stamps(recipe)
        removed = known.keys() - self._stamps.keys()
        changed = {path for path, stamp in self._stamps.items() if known.get(path) != stamp}
        self._manifest.unlink(missing_ok=True)
        if changed or removed:
            _remove_tree(self.records)
        self.records.mkdir(exist_ok=True)
        self.listings.mkdir(exist_ok=True)
        if not known or not self._can_rebuild(changed, removed):
            _remove_tree(before)
            changed, removed = set(), set()
            self._copy(self._stamps, before)
        else:
            _remove_files(removed, before)
            self._copy(changed, before)
            touch(changed, before)
        self._manifest.write_text(json.dumps([recipe, self._stamps]))
        return changed | removed

    def fork(self, changes: Changes) -> None:
        """Make the "after" side: the "before" side, with its products where a build can reuse them."""
        after = self.home / Side.AFTER
        if self._can_rebuild(changes.contents, changes.moves):
            shutil.copytree(self.home / Side.BEFORE, after, symlinks=True, copy_function=_copy_regular)
        else:
            self._copy(self._stamps, after)
        _remove_files(changes.moves, after)
        for old, new in changes.moves.items():
            self._copy_file(old, after, new)
        self.write(changes, after)
        touch(changes.paths, after)

    def write(self, changes: Changes, side: Path) -> None:
        for path, content in changes.contents.items():
            file = side / path
            file.parent.mkdir(parents=True, exist_ok=True)
            is_link, mode = file.is_symlink(), file.lstat().st_mode if os.path.lexists(file) else 0o644
            file.unlink(missing_ok=True)
            if is_link:
                file.symlink_to(self._link_target(path, os.fsdecode(content)))
            else:
                file.write_bytes(content)
                file.chmod(mode)

    def _known_stamps(self, recipe: str) -> dict[str, list[int]]:
        with suppress(FileNotFoundError, ValueError):
            known_recipe, stamps = json.loads(self._manifest.read_bytes())
            if known_recipe == recipe and (self.home / Side.BEFORE).is_dir():
                return dict(stamps)
        return {}

    def _can_rebuild(self, changed: Iterable[str], removed: Collection[str]) -> bool:
        """Make notices neither a file that is gone nor a changed flag, and would pass with stale objects."""
        if not removed and all(language_of(path) or is_document(path) for path in changed):
            return True
        return any(path.endswith(_SELF_TRACKING) for path in walk(self.home / Side.BEFORE))

    def _source(self, path: str) -> Path:
        return self.origin / self._moved.get(path, path)

    def _copy(self, paths: Iterable[str], side: Path) -> None:
        side.mkdir(exist_ok=True)
        for path in paths:
            self._copy_file(path, side, path)

    def _copy_file(self, path: str, side: Path, new_path: str) -> None:
        source, copy = self._source(path), side / new_path
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.unlink(missing_ok=True)
        if source.is_symlink():
            copy.symlink_to(self._link_target(new_path, os.readlink(source)))
        else:
            _copy_regular(source, copy)

    def _link_target(self, path: str, target: str) -> str:
        """A link must lead to the copy of what it led to, never back into the user's files."""
        reached = Path(os.path.normpath(self.origin / path / ".." / target))
        if reached.is_relative_to(self.origin):
            return os.path.relpath(reached, (self.origin / path).parent)
        return str(reached)


@contextmanager
def open_scratch(origin: Path, moved: Mapping[str, str]) -> Iterator[Scratch]:
    """Waits while another run verifies the same project."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").resolve() / "renamer" / "verify"
    cache.mkdir(mode=0o700, parents=True, exist_ok=True)
    _forget_removed_projects(cache)
    home = cache / digest(str(origin))
    home.mkdir(exist_ok=True)
    with (home / "origin").open("ab") as marker:
        fcntl.flock(marker, fcntl.LOCK_EX)
        if not os.fstat(marker.fileno()).st_size:
            marker.write(os.fsencode(origin))
            marker.flush()
        scratch = Scratch(origin, home, moved)
        for left_by_a_crash in (scratch.root, home / Side.AFTER):
            _remove_tree(left_by_a_crash)
        try:
            yield scratch
        finally:
            _remove_tree(home / Side.AFTER)


def _forget_removed_projects(cache: Path) -> None:
    for marker in cache.glob("*/origin"):
        with suppress(OSError):
            if (origin := marker.read_bytes()) and not os.path.exists(origin):
                shutil.rmtree(marker.parent)


def touch(paths: Iterable[str], side: Path) -> None:
    for path in paths:
        with suppress(FileNotFoundError, NotADirectoryError):
            os.utime(side / path, follow_symlinks=False)


def _stamp(file: Path) -> list[int]:
    try:
        status = file.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return []
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def _copy_regular(source: str | Path, copy: str | Path) -> None:
    if os.path.isfile(source):
        shutil.copy2(source, copy)


def _remove_files(paths: Iterable[str], side: Path) -> None:
    """And the folders that they leave empty, as git does."""
    for path in paths:
        (side / path).unlink(missing_ok=True)
        with suppress(OSError):
            for folder in Path(path).parents[:-1]:
                (side / folder).rmdir()


def _remove_tree(folder: Path) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(folder)
