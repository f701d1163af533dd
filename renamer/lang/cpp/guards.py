"""Include guards: which macro is one, and what it becomes when its header moves."""

import os
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from renamer.lang.cpp.guard_patterns import GuardPattern, pattern_of
from renamer.lang.cpp.lexer import RegionKind, regions
from renamer.lang.filetypes import CPP_HEADERS, language_of, suffix
from renamer.lang.layout import folder_of, is_within, starting
from renamer.model import Move, Moves
from renamer.repo.tree import Tree

_TEST = re.compile(rb"#\s*(?:ifndef\s+|if\s*\(?\s*!\s*defined[\s(]*)([\w$]+)")
_DEFINITION = re.compile(rb"#\s*define[\s\\]+([\w$]+)[ \t]*(?:1|\(1\)|\1)?\s*(?:/[/*]|\Z)")
_CODE = re.compile(rb"\n(?:namespace|class|struct|template|extern|static|typedef) ")  # no need to lex on
_ENDIF = re.compile(rb"\s*#\s*endif")
_GUARD_LIKE = re.compile(rb"(?i)_(h|hh|hpp|hxx|cuh|inl|inc|included|guard)(?:_|$)")
_NEIGHBOURS_READ = 12


class GuardChange(NamedTuple):
    old: bytes
    new: bytes
    start: int  # of the name in its `#ifndef`
    rule: int


def guard_of(data: bytes) -> str | None:
    """The name of the file's include guard."""
    guard = _find_guard(data)
    return os.fsdecode(guard[1]) if guard else None


def _find_guard(data: bytes) -> re.Match[bytes] | None:
    """The first `#ifndef X` and `#define X` that no code precedes, and that is not a default setting."""
    tests: dict[bytes, re.Match[bytes]] = {}
    position = 3 if data.startswith(b"\xef\xbb\xbf") else 0
    code = _CODE.search(data, max(data.find(b"#define"), 0))
    for start, end, kind in regions(data[: code.start()] if code else data):
        if data[position:start].strip():
            break
        position = max(position, end)
        if kind is not RegionKind.DIRECTIVE:
            continue
        if test := _TEST.match(data, start, end):
            tests[test[1]] = test
        definition = _DEFINITION.match(data, start, end)
        name = definition[1] if definition else b""
        if name in tests and (_GUARD_LIKE.search(name) or not _ENDIF.match(data, end)):
            return tests[name]
    return None


def rebuilt_guards(tree: Tree, moves: Moves, folder_after: Callable[[str], str]) -> dict[str, GuardChange]:
    """By the header's path in the tree, the guards that spell its old name and must change."""
    habits = _Habits(tree, moves)
    changes = {}
    for move in (*moves.pending.values(), *moves.retired.values()):
        path = move.old if move.old in moves.pending else move.new
        guard = _find_guard(tree.read(path)) if language_of(path) == "cpp" else None
        name = os.fsdecode(guard[1]) if guard else ""
        pattern = pattern_of(name, move.old)
        if guard is None or pattern is None:
            continue
        if (
            path == move.new
            and (current := pattern_of(name, path))
            and len(current.prefix) <= len(pattern.prefix)
        ):
            continue
        new = _rebuilt(pattern, move, folder_after(pattern.start), habits)
        if new != name:
            changes[path] = GuardChange(guard[1], os.fsencode(new), guard.start(1), move.rule)
    return changes


def _rebuilt(pattern: GuardPattern, move: Move, start: str, habits: "_Habits") -> str:
    folder = folder_of(move.new)
    if pattern.splits_words is None:
        pattern = pattern._replace(splits_words=habits.splits_words(folder_of(move.old)))
    alike = (each for each in habits.near(folder) if len(each.names) > 1 and each.project == pattern.project)
    if len(pattern.names) == 1:
        # The name alone does not show whether folders would be spelled; the neighbours' guards do.
        spells_folders = is_within(folder, start) and any(each.start == start for each in alike)
        return pattern.spell(move.new, start if spells_folders else folder)
    if is_within(folder, start):
        return pattern.spell(move.new, start)
    if neighbour := next((each for each in alike if is_within(folder, each.start)), None):
        return pattern._replace(prefix=neighbour.prefix).spell(move.new, neighbour.start)
    return pattern.spell(move.new, "/".join(folder.split("/")[: start.count("/") + 1]))


class _Habits:
    """The patterns of the guards that stay."""

    def __init__(self, tree: Tree, moves: Moves) -> None:
        self._tree, self._moves = tree, moves
        self._known: dict[str, list[GuardPattern]] = {}

    def near(self, folder: str) -> list[GuardPattern]:
        """In this folder; if it has none, in the one around it."""
        for each in (folder, folder_of(folder)):
            if each not in self._known:
                self._known[each] = list(self._read(each))
            if self._known[each]:
                break
        return self._known[each]

    def splits_words(self, folder: str) -> bool:
        votes = [each.splits_words for each in self.near(folder)]
        return votes.count(True) > votes.count(False)

    def _read(self, folder: str) -> Iterator[GuardPattern]:
        paths = starting(self._tree.paths, folder and folder + "/")
        headers = (path for path in paths if suffix(path) in CPP_HEADERS and path not in self._moves.pending)
        for path in islice(headers, _NEIGHBOURS_READ):
            if pattern := pattern_of(guard_of(self._tree.read(path)) or "", path):
                yield pattern
