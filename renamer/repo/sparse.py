"""A sparse checkout hides files that may hold references. They are read from git, and never edited."""

from collections.abc import Collection, Container

from renamer.model import Finding, Plan, RenamerError
from renamer.repo.index import Index
from renamer.repo.listing import in_git
from renamer.repo.plumbing import git_fields, git_folder, git_line, read_entries
from renamer.repo.tree import Tree


def with_hidden_files(tree: Tree, excluded: Container[str]) -> tuple[Tree, frozenset[str]]:
    """The tree with the files outside a sparse checkout, and their paths. Any other tree stays as it is."""
    root = tree.root
    if not (in_git(root) and (git_folder(root) / "info/sparse-checkout").exists()):
        return tree, frozenset()
    skipped = {entry[2:] for entry in git_fields(root, "ls-files", "-zt") if entry[0] == "S"}
    skipped = skipped.difference(tree.paths, tree.removed)
    if not skipped:
        return tree, frozenset()
    entries = {path: entry for path, entry in Index(root).entries().items() if path in skipped}
    # Reading what a partial clone lacks would fetch it, one file at a time.
    objects = git_line(root, "rev-list", "--objects", "--missing=print", "HEAD^{tree}").split("\n")
    missing = {line[1:] for line in objects if line.startswith("?")}
    for path, entry in entries.items():
        if entry.blob in missing and path not in excluded:
            fix = "`git sparse-checkout add` its folder, or list that folder under `exclude` in the rules"
            raise RenamerError("has not been fetched, so it cannot be searched for references", fix, path)
    entries = {path: entry for path, entry in entries.items() if entry.blob not in missing}
    links = [path for path, entry in entries.items() if entry.is_link]
    return tree.overlay(read_entries(root, entries), links), frozenset(entries)


def refuse_hidden_changes(plan: Plan, hidden: Collection[str]) -> Plan:
    """Add a conflict for each hidden file that would have to change."""
    changes = {move.old: (0, move.old, move.rule) for move in plan.moves if move.old in hidden}
    for edit in reversed(plan.edits):
        if edit.path in hidden:
            old = plan.sources[edit.path][edit.start : edit.end].decode(errors="replace")
            changes[edit.path] = edit.start, old, edit.rule
    reason = "this file must change, but lies outside the sparse checkout"
    fix = "run `git sparse-checkout add` on its folder, or `git sparse-checkout disable`"
    conflicts = [
        Finding(path, start, old, reason, rule, "sparse", fix=fix)
        for path, (start, old, rule) in changes.items()
    ]
    return plan._replace(
        conflicts=tuple(sorted((*plan.conflicts, *conflicts), key=lambda each: (each.path, each.start))),
        sources={**dict.fromkeys(changes, b""), **plan.sources},
    )
