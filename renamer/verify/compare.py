"""Whether two listings hold the same code, once names are mapped through the plan."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from renamer.verify.listing import HOST, Definition, Listing
from renamer.verify.spellings import Spellings

_NUMBER = re.compile(r"(\d+)")
# A template that takes a literal is instantiated for its length, which changes with the text.
_LITERAL_LENGTH = re.compile(r"(?<=\bchar)((?: const)? (?:\([&*]+\) )?\[)\d+(?=\])")

Identity = tuple[str, int]


class Difference(NamedTuple):
    functions: tuple[str, ...]  # whose code is not the same
    expected: tuple[str, ...]  # the kinds of text that differ as they must


class _Body(NamedTuple):
    code: str
    symbols: tuple[Identity, ...]
    texts: tuple[str, ...]


class _Part:
    """One side's definitions for one processor, under identities that the other side shares.

    Two symbols whose names map to one form are told apart by which the unit mentions first. So a use that
    the rename hands from one to the other is seen.
    """

    def __init__(self, listing: Listing, part: str, spellings: Spellings) -> None:
        self._readable, self._spellings = listing.readable, spellings
        self._identities: dict[str, Identity] = {}
        self._namesakes: dict[str, dict[str, int]] = {}
        self.bodies: dict[Identity, dict[_Body, Definition]] = {}
        for each in listing.parts.get(part, ()):
            forms = self.bodies.setdefault(self._identify(each.name), {})
            symbols = tuple(map(self._identify, each.symbols))
            forms[_Body(each.code, symbols, tuple(map(spellings.text, each.texts)))] = each

    def _identify(self, symbol: str) -> Identity:
        if symbol not in self._identities:
            name, lengths = _LITERAL_LENGTH.subn(r"\1", self._readable[symbol])
            form = self._spellings.name(name)
            namesakes = self._namesakes.setdefault(form, {})
            rank = namesakes.setdefault(name if lengths else symbol, len(namesakes))
            self._identities[symbol] = form, 0 if self._spellings.is_aliased(form) else rank
        return self._identities[symbol]

    def name(self, identity: Identity) -> str:
        return self._readable[next(iter(self.bodies[identity].values())).name]


def compare(before: Listing, after: Listing, spellings: Spellings) -> Difference:
    changed: list[str] = []
    unmatched: list[str] = []  # consequences of a change, unless there is no other
    expected: set[str] = set()
    for part in dict.fromkeys((*before.parts, *after.parts)):
        old, new = _Part(before, part, spellings), _Part(after, part, spellings)
        where = "" if part == HOST else f" [{part}]"
        for identity, bodies in old.bodies.items():
            name = old.name(identity)
            if identity not in new.bodies:
                unmatched.append(f"{name}{where}, which is gone")
            elif (kinds := _expected_texts(name, bodies, new.bodies[identity], spellings)) is None:
                changed.append(name + where)
            else:
                expected |= kinds
                if name.startswith("typeinfo name") and name != new.name(identity):
                    expected.add("RTTI")
        added = [identity for identity in new.bodies if identity not in old.bodies]
        more = sum(map(len, new.bodies.values())) > sum(map(len, old.bodies.values()))
        if spellings.aliased and (added or more):
            expected.add("aliases")
        else:
            unmatched += (f"{new.name(identity)}{where}, which is new" for identity in added)
    return Difference(tuple(changed or unmatched), tuple(sorted(expected)))


def _expected_texts(
    name: str, before: dict[_Body, Definition], after: dict[_Body, Definition], spellings: Spellings
) -> set[str] | None:
    """The kinds of text in which one symbol's definitions differ; None if their code does."""
    kinds = set()
    for body, old in before.items():
        alike = (new for other, new in after.items() if other[1:] == body[1:] and _same_code(name, old, new))
        new = after.get(body) or next(alike, None)
        if new is None:
            return None
        kinds |= {
            spellings.why_changed(*pair)
            for pair in zip(old.texts, new.texts, strict=True)
            if pair[0] != pair[1]
        }
    return kinds


def _same_code(name: str, before: Definition, after: Definition) -> bool:
    """Whether they differ only in numbers that are the lengths of changed texts."""
    old, new = _NUMBER.split(before.code), _NUMBER.split(after.code)
    if old[::2] != new[::2]:
        return False
    growth = {len(b) - len(a) for a, b in zip(before.texts, after.texts, strict=True)} | {0}
    steps = (int(b) - int(a) for a, b in zip(old[1::2], new[1::2], strict=True))
    return bool(_LITERAL_LENGTH.search(name)) or growth.issuperset(steps)


def lost_definitions(units: Iterable[tuple[Listing, Listing]], spellings: Spellings) -> Iterator[list[str]]:
    """What a linker would miss: for each unit, the symbols that another no longer defines for it."""
    defined_before, defined_after, imports = set[str](), set[str](), []
    for before, after in units:
        defined_before.update(each.name for each in before.parts[HOST])
        defined_after.update(each.name for each in after.parts[HOST])
        imports.append((_imports(before), _imports(after)))
    for old, new in imports:
        supplied = Counter(spellings.name(name) for symbol, name in old.items() if symbol in defined_before)
        supplied -= Counter(spellings.name(name) for symbol, name in new.items() if symbol in defined_after)
        yield [
            name
            for symbol, name in new.items()
            if symbol not in defined_after and supplied[spellings.name(name)]
        ]


def _imports(listing: Listing) -> dict[str, str]:
    """The symbols that a unit uses and does not define, each with its readable name."""
    own = {each.name for each in listing.parts[HOST]}
    used = (symbol for each in listing.parts[HOST] for symbol in each.symbols)
    return {symbol: listing.readable[symbol] for symbol in used if symbol not in own}
