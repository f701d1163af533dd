"""Which files the index has moved since HEAD."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from renamer.repo.files import folders_of
from renamer.repo.plumbing import Difference, commit_id, differences, or_empty_tree, require_git
from renamer.repo.tree import Tree


def staged_moves(tree: Tree) -> dict[str, str]:
    """New paths by old."""
    root = tree.root
    require_git(root, "--moved")
    head = or_empty_tree(root, commit_id(root, "HEAD"))
    changes = differences(root, "diff-index", "--cached", head)
    moves = _exact_moves(changes)
    moves |= _edited_moves(root, head, moves)
    # A path that still stands was not vacated, nor is one that stood before free, unless they move too.
    gone = {change.path for change in changes if not change.after and change.path not in tree}
    added = {change.path for change in changes if not change.before}
    while True:
        arrivals = set(moves.values())
        whole = {
            old: new
            for old, new in sorted(moves.items())
            if (old in gone or old in arrivals) and (new in added or new in moves) and new in tree
        }
        if whole == moves:
            return whole
        moves = whole


def _edited_moves(root: Path, head: str, exact: Mapping[str, str]) -> dict[str, str]:
    arrivals = set(exact.values())
    return {
        change.source: change.path
        for change in differences(root, "diff-index", "--cached", "-M", "-l0", head)
        if change.source != change.path and change.source not in exact and change.path not in arrivals
    }


def _exact_moves(changes: list[Difference]) -> dict[str, str]:
    """Pair equal contents. Git would pair the many empty `__init__.py` at random, and miss swaps."""
    groups: dict[str, tuple[list[str], list[str]]] = {}
    for path, before, after, _ in changes:
        if not (before and after and before.blob == after.blob):
            for side, entry in enumerate((before, after)):
                if entry:
                    groups.setdefault(entry.blob, ([], []))[side].append(path)
    moves = {olds[0]: news[0] for olds, news in groups.values() if len(olds) == len(news) == 1}
    folder_moves = {pair for old, new in moves.items() for pair in _folder_pairs(old, new)}
    folder_moves |= {(old.rpartition("/")[0], new.rpartition("/")[0]) for old, new in moves.items()}

    def likeness(pair: tuple[str, str]) -> tuple[bool, int, int]:
        old, new = (path.split("/") for path in pair)
        with_neighbours = not folder_moves.isdisjoint(_folder_pairs(*pair))
        return with_neighbours, _shared(old[::-1], new[::-1]), _shared(*pair)

    for olds, news in groups.values():
        free = set(news)
        for old, new in sorted(((old, new) for old in olds for new in news), key=likeness, reverse=True):
            if old not in moves and new in free:
                moves[old] = new
                free.remove(new)
    return moves


def _shared(one: Sequence[str], other: Sequence[str]) -> int:
    """The length of their common start."""
    pairs = list(zip(one, other, strict=False))
    return next((length for length, (a, b) in enumerate(pairs) if a != b), len(pairs))


def _folder_pairs(old: str, new: str) -> Iterator[tuple[str, str]]:
    """The moves of a folder that would explain this move of a file, innermost first."""
    while True:
        (old, _, old_name), (new, _, new_name) = old.rpartition("/"), new.rpartition("/")
        if old_name != new_name or not old or not new:
            return
        yield old, new


def by_folder(before: Tree, moves: Mapping[str, str]) -> dict[str, str]:
    """The same moves, with a folder in place of its files where they all went together."""
    sizes = Counter(folder for path in before.paths for folder in folders_of([path]))
    carried = Counter(pair for move in moves.items() for pair in _folder_pairs(*move))
    whole = {pair for pair, count in carried.items() if count == sizes[pair[0]] > 1}
    return dict(
        [move, *(pair for pair in _folder_pairs(*move) if pair in whole)][-1] for move in moves.items()
    )
