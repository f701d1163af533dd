"""Taking back the last apply, finished or not."""

import os
from pathlib import Path

from renamer.model import RenamerError
from renamer.repo import journal
from renamer.repo.files import Files
from renamer.repo.journal import Journal, fingerprint


def undo(root: Path) -> str:
    """Restore the files, and drop the commit if there was one. Return a line for the user."""
    with journal.locked(root):
        record = journal.load(root)
        if record is None:
            return "Nothing to undo."
        interrupted = journal.is_unfinished(root)
        try:
            _require_no_later_work(root, record)
            journal.reopen(root)
            dropped = restore(root, record)
        except OSError as error:
            raise describe_failure(root, error, "the undo did not finish", "`renamer undo`") from error
    count = sum(file is not None for file in record.originals.values())
    what = "the interrupted apply" if interrupted else "the last apply"
    commit = f" and its commit {dropped[:12]}" if dropped else ""
    return f"Took back {what}{commit}: {count} file{'s' * (count != 1)} restored."


def restore(root: Path, record: Journal) -> str:
    """Make every touched path old again, whatever it holds. Return the commit that was dropped, if any."""
    dropped = ""
    if record.committing:
        from renamer.repo.commit import drop_commit

        dropped = drop_commit(root, record.committing)
    files = Files(root, record.originals)
    files.sweep()
    changed = {
        path: file
        for path, file in record.originals.items()
        if fingerprint(files.read(path)) != fingerprint(file)
    }
    files.write(changed, record.folders)
    journal.discard(root)
    return dropped


def describe_failure(root: Path, error: OSError, outcome: str, command: str = "it") -> RenamerError:
    name = error.filename2 or error.filename
    path = os.path.relpath(os.fsdecode(name), root) if isinstance(name, str | bytes | Path) else ""
    if os.path.basename(path).startswith(".renamer-"):
        path = os.path.dirname(path)
    return RenamerError(f"{error.strerror}; {outcome}", f"put that right, then run {command} again", path)


def _require_no_later_work(root: Path, record: Journal) -> None:
    files = Files(root, record.originals)
    edited = [
        path
        for path, original in record.originals.items()
        if (found := fingerprint(files.read(path))) != record.written[path] and found != fingerprint(original)
    ]
    if record.committing:
        from renamer.repo.commit import staged_since

        edited = sorted({*edited, *staged_since(root, record.committing)})
    if edited:
        cause = f"undo would overwrite later changes to {', '.join(edited)}"
        raise RenamerError(cause, "set those changes aside, then run `renamer undo` again")
    files.require_room([path for path, file in record.originals.items() if file])
