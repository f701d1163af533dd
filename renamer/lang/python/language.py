"""Python, as the planner sees it."""

import keyword
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from renamer.lang.protocol import Aliases, Facts, Literal, Sought
from renamer.lang.python.modules import Modules
from renamer.lang.python.syntax import masked
from renamer.model import Edit, Finding, Moves, Place, Proposal, Rename, Symbol
from renamer.repo.tree import Tree
from renamer.rules.rule import Rules

if TYPE_CHECKING:
    from renamer.lang.python.program import Program


class Python:
    def __init__(self, tree: Tree, rules: Rules) -> None:
        self.tree = tree
        self.rules = rules

    @cached_property
    def modules(self) -> Modules:
        return Modules(self.tree)

    @cached_property
    def program(self) -> "Program":
        from renamer.lang.python.program import Program

        return Program(self.tree, self.rules, self.modules)

    def bind(self, sought: Sought) -> Facts:
        from renamer.lang.python.binder import bind

        return bind(self.program, sought)

    def declared_names(self, paths: Sequence[str], qualifier: tuple[str, ...]) -> set[str]:
        from renamer.lang.python.qualified import declared_names

        return declared_names(self.program, paths, qualifier)

    def look_up(self, parts: Sequence[str], at: Place | None) -> tuple[Symbol, ...]:
        from renamer.lang.python.qualified import look_up

        return look_up(self.program, parts, at)

    def why_invalid(self, name: str) -> str:
        if keyword.iskeyword(name) or name == "__debug__":
            return "is a Python keyword"
        return "" if name.isidentifier() else "is not a valid Python name"

    def clashes(self, renames: Sequence[Rename]) -> Iterable[Finding]:
        from renamer.lang.python.clashes import Clashes

        return list(Clashes(self.program, renames).findings())

    def follow_moves(self, moves: Moves, edits: Sequence[Edit]) -> Proposal:
        from renamer.lang.python.moves import follow_moves

        return follow_moves(self, moves, edits)

    def aliases(self, renames: Sequence[Rename], moves: Moves, edits: Sequence[Edit] = ()) -> Aliases:
        from renamer.lang.python.aliases import aliases

        return aliases(self, renames, moves)

    def literals(self, path: str, value: bytes) -> Iterable[Literal]:
        from renamer.lang.python.literals import literals

        return literals(self.tree.read(path), value)

    def masked(self, path: str) -> Sequence[tuple[int, int]]:
        return masked(self.tree.read(path))
