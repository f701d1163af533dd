"""Reading and replacing files of the working tree, so that each path is at all times wholly old or new."""

import os
import stat
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from renamer.model import RenamerError
from renamer.repo.listing import in_git

ASIDE = ".renamer-aside-"


class File(NamedTuple):
    data: bytes  # a symbolic link's target
    mode: int = 0  # `st_mode`; 0 for a new file, which takes the user's defaults
    owner: tuple[int, int] | None = None


def folders_of(paths: Iterable[str]) -> set[str]:
    """Every folder above these paths, but for the root."""
    folders: set[str] = set()
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in folders:
            folders.add(path)
    return folders


class Files:
    """Some paths of a working tree, which change together."""

    def __init__(self, root: Path, paths: Collection[str]) -> None:
        self._prefix = os.path.join(root, "")
        self._paths = set(paths)
        self._folders = folders_of(paths)
        spellings = Counter(path.casefold() for path in self._paths | self._folders)
        self._twins = {folded for folded, count in spellings.items() if count > 1}

    def read(self, path: str) -> File | None:
        """The file or link at `path`; None if there is nothing, or a folder."""
        status = self._status(path)
        if status is None or stat.S_ISDIR(status.st_mode):
            return None
        if stat.S_ISLNK(status.st_mode):
            data = os.fsencode(os.readlink(self._prefix + path))
        elif stat.S_ISREG(status.st_mode):
            with open(self._prefix + path, "rb", buffering=0) as file:
                data = file.readall()
        else:
            raise RenamerError("is not a regular file", "move it away", path)
        return File(data, status.st_mode, (status.st_uid, status.st_gid))

    def folder_modes(self) -> dict[str, int]:
        """The permissions of those folders above the paths that exist."""
        found = ((folder, self._status(folder)) for folder in sorted(self._folders))
        return {name: stat.S_IMODE(s.st_mode) for name, s in found if s and stat.S_ISDIR(s.st_mode)}

    def require_inside(self) -> None:
        """Refuse paths that lie outside this working tree, or in another repository within it."""
        fix = "choose a path within this repository"
        for path in sorted(self._paths):
            if not {"", ".", "..", ".git"}.isdisjoint(path.lower().split("/")):
                raise RenamerError("is outside the working tree", fix, path)
        for folder in sorted(self._folders):
            if in_git(Path(self._prefix, folder)):
                raise RenamerError("is a submodule or another repository, and is never entered", fix, folder)

    def require_room(self, wanted: Collection[str]) -> None:
        """Refuse unless files can stand at `wanted` once the other paths are gone."""
        existing = self.folder_modes()
        for folder in sorted(folders_of(wanted) - existing.keys() - self._paths):
            if self._status(folder):
                cause = "is a file or a symbolic link, where a folder is needed"
                raise RenamerError(cause, "move it away; links are never written through", folder)
        for path in wanted:
            status = self._status(path)
            if status and stat.S_ISDIR(status.st_mode) and not self._will_empty(path):
                raise RenamerError("is a folder, where a file is needed", "move it away", path)

    def write(self, changes: Mapping[str, File | None], folders: Mapping[str, int]) -> None:
        """Replace, add or remove (None) files. Emptied folders go, but for `folders`, which keep these modes.

        Whatever needs disk space is written aside before the first path changes.
        """
        existing = self.folder_modes()
        aside = {}
        for number, (path, file) in enumerate(changes.items()):
            if file:
                folder = os.path.dirname(path)
                while folder and folder not in existing:
                    folder = os.path.dirname(folder)
                aside[path] = os.path.join(self._prefix, folder, f"{ASIDE}{number}")
                _create(aside[path], file)
        for path, file in changes.items():
            if not file:
                os.unlink(self._prefix + path)
        needed = folders_of(aside)
        for folder in sorted(existing.keys() - needed - folders.keys(), reverse=True):
            with suppress(OSError):  # it still holds something
                os.rmdir(self._prefix + folder)
        for folder in sorted(needed - existing.keys()):
            os.makedirs(self._prefix + folder, folders.get(folder, 0o777), exist_ok=True)
            if folder in folders:  # with the bits that the umask took
                os.chmod(self._prefix + folder, folders[folder])
        for path, temporary in aside.items():
            os.replace(temporary, self._prefix + path)

    def sweep(self) -> None:
        """Remove what an interrupted `write` left aside."""
        for folder in ("", *self.folder_modes()):
            for name in os.listdir(self._prefix + folder):
                if name.startswith(ASIDE):
                    os.unlink(os.path.join(self._prefix, folder, name))

    def _status(self, path: str) -> os.stat_result | None:
        try:
            status = os.lstat(self._prefix + path)
        except (FileNotFoundError, NotADirectoryError):
            return None
        return None if self._is_another(path) else status

    def _is_another(self, path: str) -> bool:
        """Whether the path only leads to another of ours: by letter case, or through a link that will go."""
        while path:
            folder, _, name = path.rpartition("/")
            if folder in self._paths and os.path.islink(self._prefix + folder):
                return True
            if path.casefold() in self._twins and name not in os.listdir(self._prefix + folder):
                return True
            path = folder
        return False

    def _will_empty(self, folder: str) -> bool:
        inside = [f"{folder}/{name}" for name in os.listdir(self._prefix + folder)]
        return folder in self._folders and all(
            path in self._paths or (path in self._folders and self._will_empty(path)) for path in inside
        )


def _create(path: str, file: File) -> None:
    if stat.S_ISLNK(file.mode):
        os.symlink(file.data, os.fsencode(path))
        return
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if file.mode else 0o666)
    with open(descriptor, "wb") as stream:
        stream.write(file.data)
        if file.owner and file.owner != (os.geteuid(), os.getegid()):
            with suppress(OSError):  # only root may give a file away
                os.fchown(descriptor, *file.owner)
        if file.mode:
            os.fchmod(descriptor, stat.S_IMODE(file.mode))
