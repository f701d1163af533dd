"""Git's index: the user's own, or a scratch one in which a commit is put together."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from renamer.repo.plumbing import SUBMODULE, Entry, differences, git_bytes, git_fields, git_line


class Index:
    def __init__(self, root: Path, file: Path | None = None) -> None:
        self.root = root
        self.env = {"GIT_INDEX_FILE": str(file)} if file else {}

    def entries(self) -> dict[str, Entry]:
        """Its files, but for submodules and unresolved conflicts."""
        found = {}
        for line in git_fields(self.root, "ls-files", "-z", "--stage", env=self.env):
            description, _, path = line.partition("\t")
            mode, blob, stage = description.split()
            if stage == "0" and mode != SUBMODULE:
                found[path] = Entry(mode, blob)
        return found

    def unwatched(self) -> set[str]:
        """The files on disk whose changes git does not see: assume-unchanged and skip-worktree."""
        tagged = git_fields(self.root, "ls-files", "-zv", env=self.env)
        marked = (entry[2:] for entry in tagged if entry[0] in "hsS")
        return {path for path in marked if os.path.lexists(self.root / path)}

    def put(self, entries: Mapping[str, Entry | None]) -> None:
        """Set or remove entries. Git forgets their flags and timestamps, and so looks at the files afresh."""
        kept = [f"{entry.mode} {entry.blob}\t{path}" for path, entry in entries.items() if entry]
        self._update([path for path, entry in entries.items() if not entry], "--force-remove", "--stdin")
        self._update(kept, "--index-info")

    def add(self, paths: Iterable[str], work_tree: Path | None = None) -> None:
        """Store files as `git add --force` does, through the user's filters and line-end settings."""
        env = {"GIT_WORK_TREE": str(work_tree)} if work_tree else {}
        self._update(list(paths), "--add", "--replace", "--stdin", env=env)

    def keep_tracking(self, moves: Mapping[str, str]) -> None:
        """Intend to add the tracked files that moved to ignored paths, which `git add -A` would drop."""
        request = _request(f"./{new}" for new in moves.values())  # a leading colon would be pathspec magic
        answer = git_bytes(self.root, "check-ignore", "-z", "--stdin", stdin=request, statuses=(0, 1))
        ignored = set(os.fsdecode(answer).split("\0"))
        tracked = self.entries() if answer else {}
        if lost := [
            f":(literal){new}" for old, new in moves.items() if old in tracked and f"./{new}" in ignored
        ]:
            options = (
                "--intent-to-add",
                "--force",
                "--sparse",
                "--pathspec-from-file=-",
                "--pathspec-file-nul",
            )
            git_bytes(self.root, "add", *options, stdin=_request(lost))

    def forget_intended(self, paths: Collection[str]) -> None:
        """Remove those of `paths` that are only intended to be added."""
        intended = differences(self.root, "diff-files", "--ita-invisible-in-index", "--diff-filter=A")
        self.put({change.path: None for change in intended if change.path in paths})

    def refresh(self) -> None:
        git_bytes(self.root, "update-index", "-q", "--unmerged", "--refresh", env=self.env)

    def _update(self, lines: list[str], *options: str, env: Mapping[str, str] = {}) -> None:
        if lines:
            git_bytes(
                self.root, "update-index", "-z", *options, stdin=_request(lines), env={**self.env, **env}
            )


def _request(lines: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{line}\0" for line in lines))


@contextmanager
def scratch_index(root: Path, tree: str) -> Iterator[Index]:
    """An index that holds `tree`, with the timestamps and sparse-checkout marks of the user's."""
    import shutil
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix="renamer-") as folder:
        own = root / git_line(root, "rev-parse", "--git-path", "index")
        index = Index(root, Path(folder, "index"))
        if own.exists():
            shutil.copy2(own, Path(folder, "index"))
        git_bytes(root, "read-tree", "--reset", "--no-recurse-submodules", tree, env=index.env)
        yield index


def relocated(entries: Mapping[str, Entry], moves: Mapping[str, str]) -> dict[str, Entry | None]:
    """The changes to `entries` that make these moves. Modes come along, even where the disk holds none."""
    return dict.fromkeys(moves) | {new: entries.get(old) for old, new in moves.items()}
