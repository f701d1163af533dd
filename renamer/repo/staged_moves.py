"""Which files the index has moved since HEAD."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from difflib import get_close_matches
from os.path import basename, splitext
from pathlib import Path
from typing import NamedTuple

from renamer.repo.files import folders_of
from renamer.repo.plumbing import Difference, differences, head_or_empty_tree, require_git
from renamer.repo.tree import Tree


class StagedMoves(NamedTuple):
    """New paths by old."""

    made: dict[str, str]
    doubtful: dict[str, str]  # each other deleted file, with the new file that it is likeliest to have become


def staged_moves(tree: Tree) -> StagedMoves:
    root = tree.root
    require_git(root, "--moved")
    head = head_or_empty_tree(root)
    changes = differences(root, "diff-index", "--cached", head)
    moves = _exact_moves(changes)
    moves |= _edited_moves(root, head, moves)
    gone = {change.path for change in changes if not change.after and change.path not in tree}
    added = {change.path for change in changes if not change.before and change.path in tree}
    moves = _whole(moves, gone, added, tree)
    moves |= _rewritten_moves(gone - moves.keys(), added - {*moves.values()}, moves)
    return StagedMoves(moves, _doubtful_moves(gone - moves.keys(), added - {*moves.values()}))


def _whole(moves: dict[str, str], gone: Set[str], added: Set[str], tree: Tree) -> dict[str, str]:
    """A path that still stands was not vacated, nor is one that stood before free, unless they move too."""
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


def _rewritten_moves(gone: Set[str], added: Set[str], moves: Mapping[str, str]) -> dict[str, str]:
    """Pair files that git finds too unlike: those that went where a neighbour did, or alone kept a name."""
    stems = {splitext(old)[0]: splitext(new)[0] for old, new in moves.items()}
    folders = dict(pair for move in moves.items() for pair in _folder_pairs(*move))
    names = Counter(map(basename, gone | added))
    namesakes = {basename(new): new for new in added if names[basename(new)] == 2}
    found: dict[str, str] = {}
    free = set(added)
    for old in sorted(gone):
        stem, suffix = splitext(old)
        likely = [stems[stem] + suffix] if stem in stems else []
        likely += [folders[each] + old[len(each) :] for each in sorted(folders_of([old]) & folders.keys())]
        if new := next((path for path in (*likely, namesakes.get(basename(old))) if path in free), None):
            found[old] = new
            free.remove(new)
    return found


def _doubtful_moves(gone: Set[str], added: Set[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    free = set(added)
    for old in sorted(gone):
        alike = [new for new in free if splitext(new)[1] == splitext(old)[1]]
        for new in get_close_matches(old, alike, n=1, cutoff=0):
            found[old] = new
            free.remove(new)
    return found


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
