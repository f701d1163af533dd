"""Which of the paths that an earlier run may have vacated are worth following."""

from __future__ import annotations

import re
import sys
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

from renamer.lang.layout import folder_of, name_of
from renamer.lang.python.modules import SUFFIXES, stem_of
from renamer.lang.python.move_text import names_of, statements
from renamer.model import Move

if TYPE_CHECKING:
    from renamer.lang.python.language import Python

_MAKES_ATTRIBUTES = rb"globals\(\)|__getattr__|__dict__|setattr|__name__"


def vacated_modules(python: Python, retired: Mapping[str, Move]) -> dict[str, Move]:
    moves = {path: move for path, move in retired.items() if _leaves_a_gap(python, move)}
    # A naming convention only says that `conv.py` may once have been `Conv.py`, and `Conv` is often a class.
    guessed = {
        path: name_of(stem_of(path)) for path, move in moves.items() if python.rules.renames[move.rule].case
    }
    as_module, as_member = _imported(python, set(guessed.values()))
    for path, name in guessed.items():
        if name not in as_module and not (name in as_member and _lacks(python, stem_of(path))):
            del moves[path]
    return moves


def _leaves_a_gap(python: Python, move: Move) -> bool:
    """A module that hid a library leaves none."""
    stem = stem_of(move.old)
    if not move.old.endswith(SUFFIXES) or stem == stem_of(move.new):
        return False
    return name_of(stem) not in sys.stdlib_module_names or python.modules.is_regular_package(folder_of(stem))


def _imported(python: Python, names: Collection[str]) -> tuple[set[str], set[str]]:
    """The names that imports spell where only a module can stand, and those that they list after `from`."""
    tree = python.tree
    as_module: set[str] = set()
    as_member: set[str] = set()
    sources = (path for path in tree.paths if path.endswith(SUFFIXES))
    for path in tree.holding([name.encode() for name in names], sources):
        for statement in statements(tree.read(path), "utf-8"):
            as_module.update(names_of(statement.source))
            for item in statement.items:
                (as_member if statement.source_span else as_module).update(names_of(item.words))
    return as_module, as_member


def _lacks(python: Python, stem: str) -> bool:
    """Whether the package surely has no attribute of this name."""
    package = python.modules.at(folder_of(stem))
    if not package or any(re.search(_MAKES_ATTRIBUTES, python.tree.read(path)) for path in package.files):
        return False
    return not python.program.names.exported(package, name_of(stem))
