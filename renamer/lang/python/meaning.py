"""What one spelling of a name means."""

from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

from renamer.model import Occurrence, Role, Symbol


class Meaning(NamedTuple):
    """The last fields of an `Occurrence`."""

    role: Role = Role.USE
    targets: tuple[Symbol, ...] = ()
    guess: str = ""
    doubt: str = ""

    def joined(self, other: "Meaning") -> "Meaning":
        """That of a spelling which may mean either."""
        targets = tuple(dict.fromkeys(self.targets + other.targets))
        return Meaning(self.role, targets, self.guess or other.guess, self.doubt or other.doubt)

    def doubted(self, doubt: str, role: Role | None = None) -> "Meaning":
        """Undecided wherever it may reach something of the repository's."""
        is_own = any(not target.outside for target in self.targets)
        return Meaning(role or self.role, self.targets, self.guess, self.doubt or (doubt if is_own else ""))

    def at(self, path: str, start: int, end: int, name: str) -> Occurrence:
        return Occurrence(path, start, end, name, self.role, self.targets, self.guess, self.doubt)


NOTHING = Meaning()
DATA = Meaning(Role.STRING)
COMMENT = Meaning(Role.COMMENT)


def joined(meanings: Iterable[Meaning]) -> Meaning:
    return reduce(Meaning.joined, meanings, NOTHING)
