"""C, C++ and CUDA, as the planner sees them."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from renamer.lang.cpp import lexer
from renamer.lang.cpp.words import KEYWORDS, RESERVED, held
from renamer.lang.filetypes import language_of
from renamer.lang.hits import seek
from renamer.lang.protocol import Aliases, Facts, Hit, Literal, Sought
from renamer.model import Edit, Finding, Moves, Place, Proposal, Rename, RenamerError, Role, Symbol
from renamer.repo.tree import Tree
from renamer.rules.rule import Rules

if TYPE_CHECKING:
    from renamer.lang.cpp.binder import Binder


@contextmanager
def _refusing_deep_nesting() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        cause = "C++ declarations around the name are nested hundreds deep, which is too deep to follow"
        raise RenamerError(cause, "if that file is generated, have git ignore it") from None


class Cpp:
    def __init__(self, tree: Tree, rules: Rules) -> None:
        self._tree = tree
        self._rules = rules

    @cached_property
    def _binder(self) -> "Binder":
        from renamer.lang.cpp.analysis import Analysis
        from renamer.lang.cpp.binder import Binder
        from renamer.lang.cpp.project import Project

        return Binder(Analysis(Project(self._tree, self._rules)))

    @_refusing_deep_nesting()
    def bind(self, sought: Sought) -> Facts:
        from renamer.lang.cpp.families import Families
        from renamer.lang.cpp.pasted import PastedNames
        from renamer.lang.cpp.protocols import unspelled_uses

        binder, hits = self._binder, _own_hits(sought)
        occurrences = binder.bind(hits, sought.shortcuts)
        names = {found.name for found in occurrences if found.role in (Role.DECLARATION, Role.USE)}
        words = sorted(map(held, names))
        families = Families(binder.analysis)
        for word in words:
            families.add_name(word)
            occurrences += unspelled_uses(binder.analysis, word)
        if families.doubts:
            occurrences = [families.with_doubt(found) for found in occurrences]
        if words:
            occurrences += PastedNames(binder, words).occurrences(hits)
        return Facts(occurrences, families.groups)

    def _declare(self, names: Collection[str]) -> None:
        """Make sure that every declaration of these names is known."""
        index = self._binder.analysis.index
        if missing := [name for name in names if held(name) not in index.sought]:
            self._binder.declare(_own_hits(seek(self._tree, missing)))
            for name in missing:
                index.register(held(name), [])

    @_refusing_deep_nesting()
    def declared_names(self, paths: Sequence[str], qualifier: tuple[str, ...]) -> set[str]:
        from renamer.lang.cpp.queries import declared_names

        return {name for path in paths for name in declared_names(self._binder.analysis, path, qualifier)}

    @_refusing_deep_nesting()
    def look_up(self, parts: Sequence[str], at: Place | None) -> tuple[Symbol, ...]:
        from renamer.lang.cpp.queries import from_the_top, in_comment

        self._declare(parts[-1:])
        analysis = self._binder.analysis
        found = from_the_top(analysis, parts) if at is None else in_comment(analysis, parts, at)
        if found or len(parts) > 1:
            return found
        return self._binder.macro_names.out_of_sight(held(parts[0]), at or Place(""))

    def why_invalid(self, name: str) -> str:
        if name in KEYWORDS or name in RESERVED:
            return "is a C++ keyword"
        return "" if name.replace("$", "_").isidentifier() else "is not a C++ identifier"

    @_refusing_deep_nesting()
    def clashes(self, renames: Sequence[Rename]) -> Iterable[Finding]:
        from renamer.lang.cpp.clashes import Clashes

        self._declare({rename.new for rename in renames})
        return list(Clashes(self._binder, renames, self._rules))

    def follow_moves(self, moves: Moves, edits: Sequence[Edit]) -> Proposal:
        from renamer.lang.cpp.moves import follow_moves

        return follow_moves(self._tree, self._rules, moves)

    def aliases(self, renames: Sequence[Rename], moves: Moves, edits: Sequence[Edit] = ()) -> Aliases:
        from renamer.lang.cpp.aliases import aliases

        return aliases(self._tree, self._rules, renames, moves, edits)

    def literals(self, path: str, value: bytes) -> Iterable[Literal]:
        from renamer.lang.cpp.literals import literals

        return literals(self._tree.read(path), value)

    def masked(self, path: str) -> Sequence[tuple[int, int]]:
        return lexer.masked(self._tree.read(path))


def _own_hits(sought: Sought) -> dict[str, Sequence[Hit]]:
    return {path: hits for path, hits in sought.hits.items() if language_of(path) == "cpp"}
