"""Writing a plan to the working tree: all of it, or none."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from renamer.model import Plan, RenamerError
from renamer.repo import journal
from renamer.repo.files import File, Files
from renamer.repo.index import Index
from renamer.repo.journal import Journal, fingerprint
from renamer.repo.listing import in_git
from renamer.repo.plumbing import git_fields, operation_in_progress
from renamer.repo.undo import describe_failure, later_changes, restore
from renamer.rules.rule import Rules


def apply_plan(
    root: Path,
    plan: Plan,
    rules: Rules,
    *,
    commit: bool = False,
    subject: str = "",
    undecided: str = "",
    moved: Mapping[str, str] = {},
) -> str | None:
    """Write `plan`, and return the commit's id if one was asked for and there was something to commit.

    `undecided` is the user's `--undecided`, which the commit records. `moved` holds the moves that the user
    has already made and staged, which it includes.
    """
    if plan.blocked:
        raise RenamerError("the plan has conflicts or undecided occurrences", "settle them first")
    if not (plan.changes_anything or (commit and moved)):
        return None
    try:
        with journal.locked(root):
            journal.require_settled(root)
            files, record, changes = _prepare(root, plan)
            if not commit:
                with _journaled(root, record):
                    files.write(changes, {})
                    if plan.moves and in_git(root):
                        Index(root).keep_tracking({move.old: move.new for move in plan.moves})
                return None
            from renamer.repo.commit import make_commit, prepare_commit
            from renamer.repo.message import commit_message

            record = record._replace(committing=prepare_commit(root, plan, moved))
            message = commit_message(plan, rules, subject, undecided, len(moved))
            with _journaled(root, record):
                files.write(changes, {})
                return make_commit(root, record, plan.moves, message)
    except OSError as error:
        raise describe_failure(root, error, "nothing was changed") from error


@contextmanager
def _journaled(root: Path, record: Journal) -> Iterator[None]:
    """Keep the originals on disk while the tree is written, and put them back if that fails."""
    try:
        journal.begin(root, record)
        yield
        journal.finish(root)
    except BaseException as failure:
        if journal.is_unfinished(root) and (copies := _roll_back(root)):
            cause = f"{str(failure) or 'interrupted'}\nFiles changed meanwhile are kept in {copies}"
            raise RenamerError(cause, "take what you need from there, and delete that folder") from failure
        raise


def _roll_back(root: Path) -> Path | None:
    """Make the tree old again. Return where copies are of what a hook or the user changed meanwhile."""
    try:
        record = journal.load(root)  # a commit adds to it
        assert record
        changed = {path: file for path, file in later_changes(root, record).items() if file}
        copies = journal.keep_copies(root, changed) if changed else None
        restore(root, record)
    except OSError as error:
        raise describe_failure(root, error, "the tree is half renamed", "`renamer undo`") from error
    return copies


def _prepare(root: Path, plan: Plan) -> tuple[Files, Journal, dict[str, File | None]]:
    """Check the plan against the tree as it now is, and work out what each touched path will hold."""
    edited = plan.edited_contents()
    destinations = {path: path for path in edited} | {move.old: move.new for move in plan.moves}
    paths = sorted({*destinations, *destinations.values(), *plan.created})
    files = Files(root, paths)
    files.require_inside()
    _require_merged(root, destinations)
    originals = {path: files.read(path) for path in paths}
    changes: dict[str, File | None] = dict.fromkeys(paths)
    for path, destination in destinations.items():
        file = originals[path]
        if file is None:
            fix = "run the command again; in a sparse checkout, first `git sparse-checkout add` its folder"
            raise RenamerError("must change, but is not in the working tree", fix, path)
        if file.data != plan.sources.get(path, file.data):
            raise RenamerError("has changed since it was read", "run the command again", path)
        changes[destination] = file._replace(data=edited.get(path, file.data))
    changes |= {path: File(data) for path, data in plan.created.items()}
    for path in paths:
        if originals[path] and path not in destinations:
            raise RenamerError("already exists, and would be overwritten", "move it away", path)
    files.require_room([path for path in paths if changes[path]])
    written = {path: fingerprint(file) for path, file in changes.items()}
    return files, Journal(originals, written, files.folder_modes()), changes


def _require_merged(root: Path, paths: Collection[str]) -> None:
    if in_git(root) and (operation := operation_in_progress(root)):
        for entry in git_fields(root, "ls-files", "-z", "--unmerged"):
            if (path := entry.partition("\t")[2]) in paths:
                cause = f"has unresolved conflicts from the {operation} in progress"
                raise RenamerError(cause, "resolve them and `git add` it first", path)
