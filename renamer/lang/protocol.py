"""What the planner asks of a language. Languages state facts; `plan` gives the verdicts."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

from renamer.model import Edit, Finding, Moves, Occurrence, Place, Proposal, Rename, Symbol


class Hit(NamedTuple):
    """A sought name standing as a whole identifier, in code or not."""

    start: int
    end: int
    name: str


class Sought(NamedTuple):
    hits: Mapping[str, Sequence[Hit]]  # by path, for every text file that has any; each in order
    # Each sought name, with the qualifiers that rules give it: () is a bare name, ("a", "B") any scope that
    # ends so or that this name leads to. A hit that provably reaches no such symbol, nor a relative of one,
    # need not be resolved further.
    qualifiers: Mapping[str, Collection[tuple[str, ...]]]
    shortcuts: bool = True  # false forces the parse that the fast path skips; the plan must not change


class Facts(NamedTuple):
    occurrences: list[Occurrence]  # one for every hit in the language's own files, and any that are BUILT
    # Symbols that can only be renamed together, such as overrides. Groups may overlap. One that holds an
    # outside symbol cannot be renamed.
    families: list[tuple[Symbol, ...]]


class Literal(NamedTuple):
    """A string literal in code."""

    start: int  # of its value, within the delimiters
    end: int
    close: int  # just past the closing delimiter
    parameter: str  # of which it is the default or the keyword argument, or ""
    function: str  # the innermost enclosing names, unqualified, or ""
    class_name: str
    macro_parameters: frozenset[str] = frozenset()  # of the `#define` that holds it


class Aliases(NamedTuple):
    edits: list[Edit]
    created: dict[str, bytes]
    conflicts: list[Finding]


class Language(Protocol):
    """One language's view of one tree. Built lazily as `Language(tree, rules)`, and anew for a trial."""

    def bind(self, sought: Sought) -> Facts:
        """Say what each hit is and what it refers to."""

    def declared_names(self, paths: Sequence[str], qualifier: tuple[str, ...]) -> set[str]:
        """At least the names that these files declare directly in such a scope; anywhere, for ()."""

    def look_up(self, parts: Sequence[str], at: Place | None) -> tuple[Symbol, ...]:
        """What a qualified name means from the top, or in a comment at `at`.

        A comment sees the parameters of the function that it documents or stands in, then the scopes around.
        """

    def why_invalid(self, name: str) -> str:
        """Why nothing may be called this ("is a C++ keyword"), or ""."""

    def clashes(self, renames: Sequence[Rename]) -> Iterable[Finding]:
        """Conflicts that change no binding: the new name in a subclass, an outside base or a macro."""

    def follow_moves(self, moves: Moves, edits: Sequence[Edit]) -> Proposal:
        """Keep includes, guards and imports in step with moved files. `edits` rename symbols meanwhile."""

    def aliases(self, renames: Sequence[Rename], moves: Moves, edits: Sequence[Edit]) -> Aliases:
        """Leave the old names of symbols and files behind, deprecated. Copied text follows `edits`."""

    def literals(self, path: str, value: bytes) -> Iterable[Literal]:
        """The literals in this file that have this whole value."""

    def masked(self, path: str) -> Sequence[tuple[int, int]]:
        """The spans of this file's comments and strings, in order."""
