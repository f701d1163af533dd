"""The record of an apply, which is on disk before the first file changes and is all that `undo` needs.

The file is one line of JSON, then the original contents end to end. Its name tells how far the apply got.
docs/formats.md describes it: a change needs a new `FORMAT`.
"""

import json
import os
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from renamer.model import RenamerError
from renamer.repo.files import File, Files
from renamer.repo.listing import in_git
from renamer.repo.plumbing import Entry, git_folder

FORMAT = 1
COMMITTING = "RENAMER_COMMITTING"  # set for git's hooks, which see an unfinished apply whose tree is whole
_DRAFT, _UNFINISHED, _FINISHED = "draft", "unfinished", "finished"


class Committing(NamedTuple):
    """What `--commit` found and made."""

    branch: str  # the full name; "HEAD" where that is detached
    parent: str
    staged: Mapping[str, Entry | None]  # the touched paths' entries in the index beforehand
    commit: str = ""  # not known until git has returned


class Journal(NamedTuple):
    originals: Mapping[str, File | None]  # each touched path; None where there was no file
    written: Mapping[str, str]  # the fingerprint of what replaces it
    folders: Mapping[str, int]  # the modes of the folders that stood above them
    committing: Committing | None = None


def fingerprint(file: File | None) -> str:
    from hashlib import sha256

    if file is None:
        return ""
    kind = "link" if stat.S_ISLNK(file.mode) else "program" if file.mode & stat.S_IXUSR else "file"
    return f"{kind} {sha256(file.data).hexdigest()}"


def require_settled(root: Path) -> None:
    """Refuse to work on a tree that may be half renamed."""
    if is_unfinished(root) and os.environ.get(COMMITTING) != str(root):
        cause = "an earlier `renamer apply` was interrupted, or is still running"
        raise RenamerError(cause, "run `renamer undo` to get the old tree back")


def is_unfinished(root: Path) -> bool:
    return (_folder(root) / _UNFINISHED).exists()


@contextmanager
def locked(root: Path) -> Iterator[None]:
    """Be the tree's only writer. The lock is on its folder, and the system drops it if the process dies."""
    import fcntl

    descriptor = os.open(root, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise RenamerError("another renamer is writing to this tree", "wait for it to end") from None
        yield
    finally:
        os.close(descriptor)


def begin(root: Path, journal: Journal) -> None:
    """Put the journal on disk as unfinished, in place of any that is."""
    folder = _folder(root)
    folder.mkdir(mode=0o700, exist_ok=True)
    originals = journal.originals
    described = {path: file and (len(file.data), file.mode, file.owner) for path, file in originals.items()}
    committing = journal.committing and journal.committing._asdict()
    header = {"format": FORMAT, **journal._asdict(), "originals": described, "committing": committing}
    try:
        if not in_git(root):
            (folder / ".gitignore").write_text("*\n")
        with open(folder / _DRAFT, "wb") as stream:
            stream.write(json.dumps(header).encode() + b"\n")
            stream.writelines(file.data for file in originals.values() if file)
            stream.flush()
            os.fsync(stream.fileno())
        os.replace(folder / _DRAFT, folder / _UNFINISHED)
    except BaseException:
        _tidy(folder)
        raise


def finish(root: Path) -> None:
    os.replace(_folder(root) / _UNFINISHED, _folder(root) / _FINISHED)


def reopen(root: Path) -> None:
    """Mark the last apply as unfinished, while it is taken back."""
    if not is_unfinished(root):
        os.replace(_folder(root) / _FINISHED, _folder(root) / _UNFINISHED)


def discard(root: Path) -> None:
    """Forget an unfinished apply, once the tree is old again."""
    (_folder(root) / _UNFINISHED).unlink(missing_ok=True)
    _tidy(_folder(root))


def keep_copies(root: Path, files: Mapping[str, File]) -> Path:
    """Save files in a new folder beside the journal, which is the user's to delete."""
    from tempfile import mkdtemp

    folder = Path(mkdtemp(prefix="kept-", dir=_folder(root)))
    Files(folder, files).write(files, {})
    return folder


def load(root: Path) -> Journal | None:
    """The journal of the last apply."""
    path = _folder(root) / (_UNFINISHED if is_unfinished(root) else _FINISHED)
    if not path.exists():
        return None
    try:
        with open(path, "rb") as stream:
            header = json.loads(stream.readline())
            if header["format"] != FORMAT:
                cause = f"the journal has format {header['format']}, and this renamer reads {FORMAT}"
                raise RenamerError(cause, "undo with the version that applied the rename", str(path))
            originals: dict[str, File | None] = dict.fromkeys(header["originals"])
            for name, described in header["originals"].items():
                if described:
                    size, mode, (user, group) = described
                    originals[name] = File(data := stream.read(size), mode, (user, group))
                    if len(data) != size:
                        raise EOFError
        return Journal(originals, header["written"], header["folders"], _committing(header["committing"]))
    except (ValueError, LookupError, TypeError, EOFError) as error:
        fix = "restore the files from git or a backup, then delete the journal"
        raise RenamerError("the journal is damaged", fix, str(path)) from error


def _committing(stored: dict[str, Any] | None) -> Committing | None:
    if stored is None:
        return None
    staged = {path: entry and Entry(*entry) for path, entry in stored["staged"].items()}
    return Committing(**stored)._replace(staged=staged)


def _folder(root: Path) -> Path:
    return git_folder(root) / "renamer" if in_git(root) else root / ".renamer"


def _tidy(folder: Path) -> None:
    (folder / _DRAFT).unlink(missing_ok=True)
    if not any((folder / name).exists() for name in (_UNFINISHED, _FINISHED)):
        (folder / ".gitignore").unlink(missing_ok=True)
        with suppress(OSError):
            folder.rmdir()
