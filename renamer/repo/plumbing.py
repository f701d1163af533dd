"""Git's plumbing, which ignores the user's preferences. GitPython is too slow to import for it."""

import os
import subprocess
from collections.abc import Container, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from renamer.model import RenamerError
from renamer.repo.listing import in_git

SUBMODULE = "160000"
_OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


class Entry(NamedTuple):
    """A file as a tree or the index holds it."""

    mode: str
    blob: str

    @property
    def is_link(self) -> bool:
        return self.mode == "120000"


class Difference(NamedTuple):
    path: str
    before: Entry | None
    after: Entry | None
    source: str  # where it came from, if renames were sought; else `path`


def git_bytes(
    root: Path,
    *arguments: str,
    stdin: bytes = b"",
    env: Mapping[str, str] = {},
    statuses: Container[int] = (0,),
) -> bytes:
    # With core.ignoreStat, git would take each entry that it is given for the file's content.
    command = ["git", "-C", str(root), "-c", "core.ignoreStat=false", *arguments]
    done = subprocess.run(command, input=stdin, capture_output=True, env={**os.environ, **env}, check=False)
    if done.returncode not in statuses:
        raise RenamerError(f"git {arguments[0]} failed: {os.fsdecode(done.stderr).strip()}")
    return done.stdout


def git_line(root: Path, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] = {}) -> str:
    return os.fsdecode(git_bytes(root, *arguments, stdin=stdin, env=env)).removesuffix("\n")


def git_fields(root: Path, *arguments: str, env: Mapping[str, str] = {}) -> list[str]:
    """The output of a command that is given `-z`."""
    return os.fsdecode(git_bytes(root, *arguments, env=env)).split("\0")[:-1]


def require_git(root: Path, purpose: str) -> None:
    if not in_git(root):
        raise RenamerError(f"{purpose} needs a git repository", "run it inside one", str(root), status=2)


def git_folder(root: Path) -> Path:
    """This working tree's own git folder."""
    folder = root / ".git"
    return folder if folder.is_dir() else Path(git_line(root, "rev-parse", "--absolute-git-dir"))


def operation_in_progress(root: Path) -> str:
    """The git command that waits to be continued or aborted, or ""."""
    folder = git_folder(root)
    return next((name for marker, name in _OPERATIONS.items() if (folder / marker).exists()), "")


def require_no_operation(root: Path) -> None:
    if operation := operation_in_progress(root):
        raise RenamerError(f"a {operation} is in progress", f"finish it, or run `git {operation} --abort`")


def commit_id(root: Path, revision: str) -> str:
    """The commit that `revision` names, or ""."""
    try:
        return git_line(root, "rev-parse", "-q", "--verify", "--end-of-options", revision + "^{commit}")
    except RenamerError:
        return ""


def message_of(root: Path, commit: str) -> str:
    return git_line(root, "cat-file", "commit", commit).partition("\n\n")[2]


def tree_of(root: Path, commit: str) -> str:
    return git_line(root, "rev-parse", commit + "^{tree}")


def head_or_empty_tree(root: Path) -> str:
    return commit_id(root, "HEAD") or git_line(root, "hash-object", "-t", "tree", "--stdin")


def differences(root: Path, command: str, *arguments: str, env: Mapping[str, str] = {}) -> list[Difference]:
    """Run `diff-tree`, `diff-index` or `diff-files`. Submodules are left out."""
    options = ("-r", "-z", "--raw", "--no-abbrev", "--ignore-submodules")
    fields = iter(git_fields(root, command, *options, *arguments, "--", env=env))
    found = []
    for field in fields:
        old_mode, new_mode, old_blob, new_blob, status = field[1:].split()
        source = next(fields)
        path = next(fields) if status[0] in "RC" else source
        found.append(Difference(path, _entry(old_mode, old_blob), _entry(new_mode, new_blob), source))
    return found


def _entry(mode: str, blob: str) -> Entry | None:
    return Entry(mode, blob) if int(mode) and mode != SUBMODULE else None


def tree_entries(root: Path, revision: str) -> dict[str, Entry]:
    listed = (line.partition("\t") for line in git_fields(root, "ls-tree", "-rz", revision))
    described = ((path, *description.split()) for description, _, path in listed)
    return {path: Entry(mode, blob) for path, mode, kind, blob in described if kind == "blob"}


def read_entries(root: Path, entries: Mapping[str, Entry | None]) -> dict[str, bytes | None]:
    """The content of each entry, by path."""
    blobs = _read_blobs(root, {entry.blob for entry in entries.values() if entry})
    return {path: blobs[entry.blob] if entry else None for path, entry in entries.items()}


def _read_blobs(root: Path, ids: Iterable[str]) -> dict[str, bytes]:
    request = "".join(f"{blob}\n" for blob in ids).encode()
    output = git_bytes(root, "cat-file", "--batch", "--buffer", stdin=request) if request else b""
    blobs, position = {}, 0
    while position < len(output):
        start = output.index(b"\n", position) + 1
        blob, *_, size = output[position:start].decode().split()
        if size == "missing":
            raise RenamerError(f"git lacks the object {blob}", "fetch it, or run `git fsck`")
        blobs[blob] = output[start : start + int(size)]
        position = start + int(size) + 1
    return blobs
