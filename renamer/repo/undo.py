"""Taking back the last apply, finished or not."""

import os
from pathlib import Path

from renamer.model import RenamerError
from renamer.repo import journal
from renamer.repo.files import ASIDE, File, Files
from renamer.repo.index import Index
from renamer.repo.journal import Journal, fingerprint
from renamer.repo.listing import in_git


def undo(root: Path) -> str:
    """Restore the files, and drop the commit if there was one. Return a line for the user."""
    with journal.locked(root):
        record = journal.load(root)
        if record is None:
            return "Nothing to undo."
        interrupted = journal.is_unfinished(root)
        try:
            _require_undoable(root, record, interrupted)
            journal.reopen(root)
            count, dropped = restore(root, record)
        except OSError as error:
            raise describe_failure(root, error, "the undo did not finish", "`renamer undo`") from error
    what = "the interrupted apply" if interrupted else "the last apply"
    commit = f" and its commit {dropped[:12]}" if dropped else ""
    return f"Took back {what}{commit}: {count} file{'s' * (count != 1)} restored."


def restore(root: Path, record: Journal) -> tuple[int, str]:
    """Make every touched path old again, whatever it holds. Return how many files, and any dropped commit."""
    dropped = ""
    if record.committing:
        from renamer.repo.commit import drop_commit

        dropped = drop_commit(root, record.committing)
    elif in_git(root):
        Index(root).forget_intended({path for path, file in record.originals.items() if not file})
    files = Files(root, record.originals)
    files.sweep()
    changed = {
        path: file
        for path, file in record.originals.items()
        if fingerprint(files.read(path)) != fingerprint(file)
    }
    files.write(changed, record.folders)
    journal.discard(root)
    return sum(file is not None for file in changed.values()), dropped


def later_changes(root: Path, record: Journal) -> dict[str, File | None]:
    """What the touched paths hold that is neither old nor new; None where a file was deleted."""
    files = Files(root, record.originals)
    return {
        path: file
        for path, original in record.originals.items()
        if fingerprint(file := files.read(path)) not in (record.written[path], fingerprint(original))
    }


def describe_failure(root: Path, error: OSError, outcome: str, command: str = "it") -> RenamerError:
    name = error.filename2 or error.filename
    path = os.path.relpath(os.fsdecode(name), root) if isinstance(name, str | bytes | Path) else ""
    if os.path.basename(path).startswith(ASIDE):
        path = os.path.dirname(path)
    return RenamerError(f"{error.strerror}; {outcome}", f"put that right, then run {command} again", path)


def _require_undoable(root: Path, record: Journal, interrupted: bool) -> None:
    files = Files(root, record.originals)
    files.require_inside()
    # Nothing else works until an interrupted apply is undone, so moving a file away must clear the way.
    edited = {path for path, file in later_changes(root, record).items() if file or not interrupted}
    if record.committing:
        from renamer.repo.commit import staged_since

        edited.update(staged_since(root, record.committing))
    if edited:
        cause = f"undo would overwrite later changes to {', '.join(sorted(edited))}"
        remedy = "move those files away" if interrupted else "take those changes back"
        raise RenamerError(cause, f"{remedy}, then run `renamer undo` again")
    files.require_room([path for path, file in record.originals.items() if file])
