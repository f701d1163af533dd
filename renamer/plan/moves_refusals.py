"""Where a file may not land."""

import os
import unicodedata
from collections.abc import Iterator, Mapping
from functools import cached_property

from renamer.lang.layout import ancestors
from renamer.model import Finding, Move, Place
from renamer.repo.listing import submodules
from renamer.repo.tree import Tree

_LONGEST_NAME = 255  # bytes, on every common file system


def refusals(tree: Tree, pending: Mapping[str, Move]) -> Iterator[Finding]:
    disk = _Disk(tree, pending)
    landed: dict[str, Move] = {}
    for move in pending.values():
        rival = landed.setdefault(_folded(move.new), move)
        if rival is not move:
            where = (
                move.new
                if move.new == rival.new
                else f"{rival.new} and {move.new}, which differ only in case"
            )
            yield _refusal(move, f"{rival.old} and {move.old} would both land on {where}", rival.old)
    for move in pending.values():
        if problem := _why_no_path(move.new):
            yield _refusal(move, f"{move.old} would move to {move.new}, {problem}")
        elif under := next(filter(None, map(landed.get, ancestors(_folded(move.new)))), None):
            yield _refusal(
                move, f"{move.old} would move to {move.new}, where {under.old} becomes {under.new}", under.old
            )
        elif obstacle := disk.obstacle(move.new):
            path, what = obstacle
            yield _refusal(
                move, f"{move.old} would move to {move.new}, but {path} {what}", path if path in tree else ""
            )


def _refusal(move: Move, reason: str, other: str = "") -> Finding:
    related = (Place(other),) if other else ()
    fix = "choose another path, or leave this file out with `exclude`"
    return Finding(move.old, 0, move.old, reason, move.rule, "path-taken", related, fix)


def _folded(path: str) -> str:
    """As file systems that ignore letter case compare it."""
    return unicodedata.normalize("NFC", path).casefold()


def _why_no_path(path: str) -> str:
    names = path.split("/")
    if names[0] in ("", ".", ".."):
        return "which is not inside the repository"
    if ".git" in map(_folded, names):
        return "which is git's own"
    if any(len(os.fsencode(name)) > _LONGEST_NAME for name in names):
        return "which has too long a name"
    return ""


class _Disk:
    """What is there, tracked or not, and stays."""

    def __init__(self, tree: Tree, pending: Mapping[str, Move]) -> None:
        self._tree, self._pending = tree, pending
        self._listings: dict[str, dict[str, list[str]]] = {}

    def obstacle(self, new: str) -> tuple[str, str] | None:
        """The path that is in the way, and what it is."""
        *parents, name = new.split("/")
        folders = [""]
        for parent in parents:
            folders = [path for folder in folders for path in self._alike(folder, parent)]
            for path in folders:
                if what := self._why_no_folder(path):
                    return path, what
        for path in (path for folder in folders for path in self._alike(folder, name)):
            if not self._is_vacated(path):
                return path, "exists" if path == new else "exists, and differs only in letter case"
        return (new, "exists") if new in self._tree and new not in self._pending else None

    def _alike(self, folder: str, name: str) -> list[str]:
        if folder not in self._listings:
            listing = self._listings[folder] = {}
            for each in os.listdir(self._tree.root / folder):
                listing.setdefault(_folded(each), []).append(f"{folder}/{each}" if folder else each)
        alike = self._listings[folder].get(_folded(name), ())
        return [path for path in alike if path not in self._pending and path not in self._tree.removed]

    def _why_no_folder(self, path: str) -> str:
        place = os.path.join(self._tree.root, path)
        if os.path.islink(place):
            return "is a symbolic link"
        if not os.path.isdir(place):
            return "is a file"
        return "is another repository" if path in self._submodules or os.path.lexists(place + "/.git") else ""

    def _is_vacated(self, path: str) -> bool:
        """Whether it is a folder whose files all move away."""
        place = self._tree.root / path
        if place.is_symlink() or not place.is_dir():
            return False
        held = [each for each in place.rglob("*") if each.is_symlink() or not each.is_dir()]
        paths = (each.relative_to(self._tree.root).as_posix() for each in held)
        return bool(held) and all(each in self._pending or each in self._tree.removed for each in paths)

    @cached_property
    def _submodules(self) -> set[str]:
        return submodules(self._tree.root)
