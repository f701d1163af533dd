"""Python, as the planner sees it."""

import keyword
from collections.abc import Iterable, Sequence
from functools import cached_property

from renamer.lang.protocol import Aliases, Facts, Literal, Sought
from renamer.lang.python.modules import Modules
from renamer.model import Finding, Moves, Place, Proposal, Rename, Symbol
from renamer.repo.tree import Tree
from renamer.rules.rule import Rules


class Python:
    def __init__(self, tree: Tree, rules: Rules) -> None:
        self.tree = tree
        self.rules = rules

    @cached_property
    def modules(self) -> Modules:
        return Modules(self.tree)

    def bind(self, sought: Sought) -> Facts:
        return Facts([], [])

    def declared_names(self, paths: Sequence[str], qualifier: tuple[str, ...]) -> set[str]:
        return set()

    def look_up(self, parts: Sequence[str], at: Place | None) -> tuple[Symbol, ...]:
        return ()

    def why_invalid(self, name: str) -> str:
        if keyword.iskeyword(name) or name == "__debug__":
            return "is a Python keyword"
        return "" if name.isidentifier() else "is not a valid Python name"

    def clashes(self, renames: Sequence[Rename]) -> Iterable[Finding]:
        return ()

    def follow_moves(self, moves: Moves) -> Proposal:
        from renamer.lang.python.moves import follow_moves

        return follow_moves(self, moves)

    def aliases(self, renames: Sequence[Rename], moves: Moves) -> Aliases:
        from renamer.lang.python.aliases import aliases

        return aliases(self, renames, moves)

    def literals(self, path: str, value: bytes) -> Iterable[Literal]:
        from renamer.lang.python.literals import literals

        return literals(self.tree.read(path), value)

    def masked(self, path: str) -> Sequence[tuple[int, int]]:
        return ()
