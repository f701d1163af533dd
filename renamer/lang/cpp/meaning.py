"""What one spelling of a name means."""

from collections.abc import Iterable
from typing import NamedTuple

from renamer.model import Symbol


class Meaning(NamedTuple):
    """As in an `Occurrence`."""

    targets: tuple[Symbol, ...] = ()
    guess: str = ""
    doubt: str = ""
    declares: bool = False


def merged(meanings: Iterable[Meaning]) -> Meaning:
    """The meaning of a token that is read several times, as one in a macro is."""
    targets: dict[Symbol, None] = {}
    guess = doubt = ""
    declares = False
    for meaning in meanings:
        targets |= dict.fromkeys(meaning.targets)
        guess, doubt, declares = guess or meaning.guess, doubt or meaning.doubt, declares or meaning.declares
    return Meaning(tuple(targets), guess, doubt, declares)
