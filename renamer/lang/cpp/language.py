"""C, C++ and CUDA, as the planner sees them."""

from collections.abc import Iterable, Sequence

from renamer.lang.cpp import lexer
from renamer.lang.protocol import Aliases, Facts, Literal, Sought
from renamer.model import Finding, Moves, Place, Proposal, Rename, Symbol
from renamer.repo.tree import Tree
from renamer.rules.rule import Rules


class Cpp:
    def __init__(self, tree: Tree, rules: Rules) -> None:
        self._tree = tree
        self._rules = rules

    def bind(self, sought: Sought) -> Facts:
        return Facts([], [])

    def declared_names(self, paths: Sequence[str], qualifier: tuple[str, ...]) -> set[str]:
        return set()

    def look_up(self, parts: Sequence[str], at: Place | None) -> tuple[Symbol, ...]:
        return ()

    def why_invalid(self, name: str) -> str:
        return ""

    def clashes(self, renames: Sequence[Rename]) -> Iterable[Finding]:
        return ()

    def follow_moves(self, moves: Moves) -> Proposal:
        from renamer.lang.cpp.moves import follow_moves

        return follow_moves(self._tree, self._rules, moves)

    def aliases(self, renames: Sequence[Rename], moves: Moves) -> Aliases:
        from renamer.lang.cpp.aliases import aliases

        return aliases(self._tree, self._rules, renames, moves)

    def literals(self, path: str, value: bytes) -> Iterable[Literal]:
        from renamer.lang.cpp.literals import literals

        return literals(self._tree.read(path), value)

    def masked(self, path: str) -> Sequence[tuple[int, int]]:
        return lexer.masked(self._tree.read(path))
