"""Seeing the index, or a commit, as a tree. Nothing is checked out, stashed or locked."""

from collections.abc import Collection, Mapping

from renamer.repo.index import Index
from renamer.repo.plumbing import (
    Entry,
    differences,
    head_or_empty_tree,
    read_entries,
    require_git,
)
from renamer.repo.tree import Tree


def staged_tree(tree: Tree) -> tuple[Tree, list[str]]:
    """What the next commit would hold, and the paths that it adds or changes."""
    root = tree.root
    require_git(root, "--staged")
    head = head_or_empty_tree(root)
    staged = [change.path for change in differences(root, "diff-index", "--cached", head) if change.after]
    unstaged = {change.path for change in differences(root, "diff-files")}
    index = Index(root)
    return snapshot(tree, index.entries(), {*staged, *unstaged, *index.unwatched()}), staged


def snapshot(tree: Tree, entries: Mapping[str, Entry], differing: Collection[str]) -> Tree:
    """A tree of exactly `entries`. Only those that differ from the working tree are read from git."""
    changes: dict[str, Entry | None] = {path: None for path in tree.paths if path not in entries}
    changes |= {path: entries[path] for path in differing if path in entries}
    links = [path for path, entry in changes.items() if entry and entry.is_link]
    return tree.overlay(read_entries(tree.root, changes), links)
