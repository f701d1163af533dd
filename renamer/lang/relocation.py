"""What some moves mean for the text that names files: where each folder goes, and where to look."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from weakref import WeakKeyDictionary, proxy

from renamer.lang.cpp.guards import GuardChange, rebuilt_guards
from renamer.lang.filetypes import CPP_SOURCES, is_changelog, language_of
from renamer.lang.layout import (
    UNKNOWN_FOLDER,
    Layout,
    ancestors,
    folder_of,
    joined,
    name_of,
    relative,
    stem_of,
)
from renamer.model import Move, Moves
from renamer.repo.listing import submodules
from renamer.repo.search import is_binary
from renamer.repo.tree import Tree
from renamer.rules.paths import patterns_of
from renamer.rules.rule import RuleKind, Rules

COMPILED = CPP_SOURCES | {"s", "S", "m"}
OBJECTS = ("o", "obj", "lo", "d")
PAGES = ("md", "rst")
# What source code has on a line with a path from its own folder.
_OWN_REFERENCE = re.compile(rb"include|#\s*(?:import|embed)|extern from|distutils:|\.\.[/\"']|\]\(")
_CONTINUED_INCLUDE = (b"include \\\n", b"include \\\r\n")
_FEW_NEEDLES = 200  # with more in one file, reading it whole is quicker than seeking each


class Shift:
    """The way from one layout to the final one."""

    def __init__(
        self, rules: Rules, start: Layout, end: Layout, moves: Mapping[str, Move], retired: bool
    ) -> None:
        self.rules = rules
        self.start, self.end, self.moves = start, end, moves
        self.retired = retired  # `start` is the layout before an earlier run

    def after(self, path: str) -> str:
        move = self.moves.get(path)
        return move.new if move else path

    def folder_after(self, folder: str) -> str:
        known, mark, unknown = folder.partition(UNKNOWN_FOLDER)
        move = self.folder_moves.get(known.rstrip("/"))
        return joined(move.new, mark + unknown) if move else folder

    def place_after(self, path: str) -> str:
        """Of a file or folder. What the tree does not list goes with its folder, but for a submodule."""
        if path in self.start:
            return self.after(path)
        for folder in (path, *ancestors(path)):
            if folder in self.submodules:
                break
            if self.start.has_folder(folder):
                return joined(self.folder_after(folder), relative(path, folder))
        return path

    @cached_property
    def folder_moves(self) -> dict[str, Move]:
        """The folders that go somewhere as a whole."""
        moves = {}
        for folder, fates in self._fates.items():
            vacated = not self.end.has_folder(folder)
            named = {new: move for new, move in fates.items() if self._names_folder(move, folder)}
            if (vacated or (named and self._all_leave(folder))) and len(named or fates) == 1:
                ((new, move),) = (named or fates).items()
                if new is not None and new != folder:
                    moves[folder] = Move(folder, new, move.rule)
        return moves

    @cached_property
    def split_folders(self) -> dict[str, Move]:
        """Those that are emptied into several, or that a rule moves without all their files."""
        split = {}
        for folder, fates in self._fates.items():
            if folder not in self.folder_moves and not self.retired:
                for new, move in fates.items():
                    if not self.end.has_folder(folder) or self._names_folder(move, folder):
                        split[folder] = Move(folder, folder_of(move.new) if new is None else new, move.rule)
        return split

    @cached_property
    def _fates(self) -> dict[str, dict[str | None, Move]]:
        """By folder, where it would have to go for a file to keep its depth in it; None if nowhere."""
        fates: dict[str, dict[str | None, Move]] = {}
        for move in {
            (folder_of(old), folder_of(move.new), move.rule): move for old, move in self.moves.items()
        }.values():
            news = ancestors(move.new)
            for folder in ancestors(move.old):
                new = next(news, None)
                if new == folder or not folder:
                    break
                fates.setdefault(folder, {}).setdefault(new, move)
        return fates

    def _names_folder(self, move: Move, folder: str) -> bool:
        """Whether the rule moves this folder or one around it, rather than files in it."""
        rule = self.rules.renames[move.rule]
        if rule.kind is RuleKind.WORDS:
            return self._all_leave(folder)
        return rule.kind is RuleKind.PATH and any(
            pattern.old.reaches(folder) for pattern in patterns_of(rule)
        )

    def _all_leave(self, folder: str) -> bool:
        return not self.retired and all(path in self.moves for path in self.start.under(folder))

    def rule_for(self, *paths: str) -> int:
        """The rule that moves the first of these that moves, or a file of that folder."""
        for path in paths:
            if move := self.moves.get(path) or next(iter(self._fates.get(path, {}).values()), None):
                return move.rule
        return next(iter(self.moves.values())).rule

    def extensions_of(self, stem: str) -> Sequence[str]:
        """Those that the moved files with this stem have."""
        return self._extensions.get(stem, ())

    @cached_property
    def _extensions(self) -> dict[str, list[str]]:
        extensions: dict[str, list[str]] = {}
        for stem, _, extension in sorted({name_of(old).rpartition(".") for old in self.moves}):
            extensions.setdefault(stem, []).append(extension)
        return extensions

    @cached_property
    def namesakes(self) -> dict[str, int]:
        """The names of the files and folders that move, each with its rule."""
        return {name_of(move.old): move.rule for move in (*self.folder_moves.values(), *self.moves.values())}

    @cached_property
    def submodules(self) -> set[str]:
        return submodules(self.start.tree.root)

    @cached_property
    def needles(self) -> set[str]:
        """Text that leads to these files and folders, or would lead to them afterwards."""
        needles = {name_of(folder) for folder in (*self.folder_moves, *self.split_folders)}
        for old, new, _ in self.moves.values():
            name = name_of(old)
            if self.retired and name == name_of(new) and folder_of(old) in self.folder_moves:
                continue
            stem, extension = posixpath.splitext(name)
            needles |= {name, stem + ".*", stem + ".{"}
            if not self.retired:
                needles.add(name_of(new))
            if extension[1:] in COMPILED:
                needles.update(f"{stem}.{kind}" for kind in OBJECTS)
            elif extension[1:] in (*PAGES, "cmake"):
                needles.add(stem)
        return needles | {needle.replace(" ", space) for needle in needles for space in ("%20", "\\ ")}


class Relocation:
    """One plan's moves, and the single search of the tree that includes, guards and other paths share."""

    def __init__(self, tree: Tree, rules: Rules, moves: Moves) -> None:
        self.tree, self.rules, self.moves = tree, rules, moves
        final = Layout(tree, {move.new: move.old for move in moves.pending.values()})
        self.pending = Shift(rules, Layout(tree), final, moves.pending, retired=False)
        earlier = Layout(tree, {move.old: move.new for move in moves.retired.values()})
        self.retired = Shift(rules, earlier, final, {**moves.pending, **moves.retired}, retired=True)
        self._earlier_paths = {move.new: move.old for move in moves.retired.values()}

    def views(self, path: str) -> Iterator[tuple[Shift, str]]:
        """Each layout in which to read this file's references, with the file's path in it."""
        yield self.pending, path
        if self.moves.retired:
            yield self.retired, self._earlier_paths.get(path, path)

    def was_surely_at(self, old: str) -> bool:
        """Whether a rule names this retired path. One that only fits a pattern may never have existed."""
        move = self.moves.retired.get(old) or self.retired.folder_moves.get(old)
        rule = self.rules.renames[move.rule] if move else None
        if rule is None or rule.kind is not RuleKind.PATH or rule.case:
            return False
        return "*" not in name_of(rule.old).partition(".")[0]

    @cached_property
    def guards(self) -> dict[str, GuardChange]:
        return rebuilt_guards(
            self.tree,
            self.moves,
            self.retired.folder_after if self.moves.retired else self.pending.folder_after,
        )

    @cached_property
    def needles(self) -> set[bytes]:
        return set(
            map(os.fsencode, self.pending.needles | (self.retired.needles if self.moves.retired else set()))
        )

    @cached_property
    def stems(self) -> set[bytes]:
        """Those of the files and folders that move or moved."""
        shifts = (self.pending, self.retired) if self.moves.retired else (self.pending,)
        return {
            stem_of(old) for each in shifts for old in (*each.moves, *each.folder_moves, *each.split_folders)
        }

    @cached_property
    def holders(self) -> Mapping[str, Sequence[bytes]]:
        """The files that hold a needle or a changing guard's old or new name, each with those it holds."""
        guards = {name for change in self.guards.values() for name in (change.old, change.new)}
        found = self.tree.holding(self.needles | guards)
        return {path: held for path, held in found.items() if not is_changelog(path)}

    @cached_property
    def travellers(self) -> set[str]:
        """The files that change or changed folder, whose own relative paths may no longer hold."""
        moves = [*self.moves.pending.values(), *self.moves.retired.values()]
        here = (
            move.old if move.old in self.moves.pending else move.new
            for move in moves
            if folder_of(move.old) != folder_of(move.new)
        )
        return {path for path in here if not is_changelog(path) and not self.tree.is_link(path)}

    @cached_property
    def lines(self) -> dict[str, list[tuple[int, int]]]:
        """By file, in order, the spans in which a reference may need an edit."""
        lines = {path: self._lines_of(path) for path in sorted(self.travellers.union(self.holders))}
        return {path: spans for path, spans in lines.items() if spans}

    def _lines_of(self, path: str) -> list[tuple[int, int]]:
        data, travels = self.tree.read(path), path in self.travellers
        held = [needle for needle in self.holders.get(path, ()) if needle in self.needles]
        if is_binary(data):
            return []
        if len(held) > _FEW_NEEDLES or (travels and (not language_of(path) or b"__file__" in data)):
            return [(0, len(data))]
        spans = _lines_holding(data, held)
        if travels:
            spans.update(line_around(data, match.start()) for match in _OWN_REFERENCE.finditer(data))
        return sorted(spans)


def line_around(data: bytes, position: int) -> tuple[int, int]:
    """An include that a backslash spreads over two lines counts as one."""
    start, end = data.rfind(b"\n", 0, position) + 1, data.find(b"\n", position)
    if data.endswith(_CONTINUED_INCLUDE, 0, start):
        start = data.rfind(b"\n", 0, start - 1) + 1
    elif data.endswith(_CONTINUED_INCLUDE, 0, end + 1):
        end = data.find(b"\n", end + 1)
    return start, len(data) if end < 0 else end


def _lines_holding(data: bytes, needles: Iterable[bytes]) -> set[tuple[int, int]]:
    spans = set()
    for needle in needles:
        position = data.find(needle)
        while position >= 0:
            after = position + len(needle)
            before = data[max(position - 2, 0) : position]
            if (not before[-1:].isalnum() or before[:1] in b"-\\") and not (
                needle[-1:].isalnum() and data[after : after + 1].isalnum()
            ):
                start, after = line_around(data, position)
                spans.add((start, after))
            position = data.find(needle, after)
    return spans


_latest: WeakKeyDictionary[Tree, Relocation] = WeakKeyDictionary()


def relocation_of(tree: Tree, rules: Rules, moves: Moves) -> Relocation:
    known = _latest.get(tree)
    if known is None or known.moves is not moves or known.rules is not rules:
        known = _latest[tree] = Relocation(proxy(tree), rules, moves)
    return known
