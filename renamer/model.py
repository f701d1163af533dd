"""The frozen values that every stage passes on.

Paths are relative to the repository root, with `/`. Offsets count bytes of the file as it was read.
Values made by the thousand are named tuples, which are the cheapest to define, build, sort and pickle.
"""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import NamedTuple


class RenamerError(Exception):
    """An expected failure: what is wrong, where, and what to do about it."""

    def __init__(self, cause: str, fix: str = "", path: str = "", line: int = 0, status: int = 1) -> None:
        super().__init__(cause, fix, path, line, status)
        self.cause, self.fix, self.path, self.line, self.status = cause, fix, path, line, status

    def __str__(self) -> str:
        where = f"{self.path}:{self.line}" if self.line else self.path
        return f"{where}: {self.cause}" if where else self.cause


class Place(NamedTuple):
    path: str
    start: int = 0


class Kind(StrEnum):
    """What a symbol is. Rules can name all but the last three."""

    FUNCTION = "function"
    CLASS = "class"  # every type: structs, enums, typedefs and type parameters too
    METHOD = "method"
    FIELD = "field"
    VARIABLE = "variable"
    PARAMETER = "parameter"
    ENUMERATOR = "enumerator"
    MACRO = "macro"
    NAMESPACE = "namespace"
    KERNEL = "kernel"
    MODULE = "module"  # renamed only by moving its file
    LABEL = "label"
    UNKNOWN = "unknown"


class Symbol(NamedTuple):
    """One declared thing. Its overloads, redeclarations, specialisations and constructors are equal to it."""

    language: str  # "cpp" or "python"
    scope: tuple[str, ...]  # outermost first: namespaces or module parts, then classes, then the function
    name: str
    kind: Kind
    home: str = ""  # tells apart namesakes of one scope: the file of a `static`, the block of a local
    outside: bool = False  # declared by a library; `scope` is as much of its name as is known

    @property
    def is_local(self) -> bool:
        """Whether only its own function can name it. The home of a local is `path:offset`."""
        return self.kind is Kind.PARAMETER or self.home.rpartition(":")[2].isdigit()

    def __str__(self) -> str:
        return ("::" if self.language == "cpp" else ".").join((*self.scope, self.name))


class Role(StrEnum):
    """How an occurrence is written."""

    DECLARATION = "declaration"  # in Python, of its first target; any others may only depend on it
    USE = "use"  # also a string that works as a name: `__all__`, `getattr`, a quoted annotation
    BUILT = "built"  # code that may put the name together (`##`, `"visit_" + kind`); no edit can follow it
    COMMENT = "comment"  # and docstrings, and documents
    STRING = "string"  # data; with targets and a doubt, data that may be used as their name
    PATH = "path"  # within an include's file name


class Occurrence(NamedTuple):
    """One spelling of a sought name, and everything that it may refer to."""

    path: str
    start: int
    end: int
    name: str
    role: Role
    targets: tuple[Symbol, ...] = ()  # empty where it reaches no declaration, or none that is sought
    guess: str = ""  # why `targets` are candidates rather than proven: "the type of `x` is not known"
    doubt: str = ""  # why it is undecided even if every target is renamed: "`M` also pastes it"


class Move(NamedTuple):
    old: str
    new: str
    rule: int  # an index into the rules, here and below


class Moves(NamedTuple):
    """Where files go, by old path."""

    pending: Mapping[str, Move]
    retired: Mapping[str, Move]  # moved by an earlier run; a dangling reference to the old path still follows

    def after(self, path: str) -> str:
        move = self.pending.get(path)
        return move.new if move else path


class EditKind(StrEnum):
    CODE = "code"
    INCLUDE = "include"
    IMPORT = "import"
    GUARD = "guard"
    BUILD = "build"
    DOC = "doc"
    COMMENT = "comment"
    STRING = "string"
    ALIAS = "alias"
    LAYOUT = "layout"
    LINK = "link"  # a symbolic link's target, which stands for its content


class Edit(NamedTuple):
    """Replace bytes `start` to `end` of the file at its old path."""

    path: str
    start: int
    end: int
    new: bytes
    kind: EditKind
    rule: int


class Finding(NamedTuple):
    """An occurrence that is left or undecided, or a conflict."""

    path: str
    start: int
    old: str
    reason: str  # reports group by it, so it names things but no positions
    rule: int
    code: str = ""  # the kind of reason, such as "captured"; "equal-string" is data that equals the old name
    related: tuple[Place, ...] = ()
    fix: str = ""
    edit: Edit | None = None  # what answering "rename" does to an undecided occurrence
    blocks: bool = True  # false for an undecided occurrence that `--undecided keep` or a done rule lets pass


class Proposal(NamedTuple):
    """One stage's share of a plan, before `renamer: keep`, `exclude` and the user's answers apply."""

    edits: list[Edit]
    left: list[Finding]
    undecided: list[Finding]
    conflicts: list[Finding]

    @staticmethod
    def empty() -> "Proposal":
        return Proposal([], [], [], [])

    def extend(self, other: "Proposal") -> None:
        self.edits.extend(other.edits)
        self.left.extend(other.left)
        self.undecided.extend(other.undecided)
        self.conflicts.extend(other.conflicts)


class Rename(NamedTuple):
    symbol: Symbol
    new: str
    rule: int
    declarations: tuple[Place, ...]


class Plan(NamedTuple):
    """A whole rename, computed and checked in memory. Every tuple is sorted, and no two edits overlap."""

    moves: tuple[Move, ...]
    edits: tuple[Edit, ...]
    created: Mapping[str, bytes]  # aliases of moved files, by path; written after the moves
    renames: tuple[Rename, ...]
    left: tuple[Finding, ...]
    undecided: tuple[Finding, ...]
    conflicts: tuple[Finding, ...]
    notes: Mapping[int, str]  # why a rule changes nothing
    sources: Mapping[str, bytes]  # as read, for each file that an edit or a finding names

    @property
    def blocked(self) -> bool:
        return bool(self.conflicts) or any(finding.blocks for finding in self.undecided)

    @property
    def changes_anything(self) -> bool:
        return bool(self.moves or self.edits or self.created)

    def edited_contents(self) -> dict[str, bytes]:
        """The new content of each edited file, by its old path."""
        return {path: splice(self.sources[path], edits) for path, edits in by_path(self.edits).items()}


def by_path(edits: Iterable[Edit]) -> dict[str, list[Edit]]:
    grouped: dict[str, list[Edit]] = {}
    for edit in edits:
        grouped.setdefault(edit.path, []).append(edit)
    return grouped


def splice(data: bytes, edits: Iterable[Edit]) -> bytes:
    """Apply one file's sorted edits."""
    pieces: list[bytes] = []
    done = 0
    for edit in edits:
        pieces += data[done : edit.start], edit.new
        done = edit.end
    pieces.append(data[done:])
    return b"".join(pieces)
