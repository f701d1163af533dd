"""Whether two listings hold the same code, once names are mapped through the plan."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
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


def lost_definitions(units: Sequence[tuple[Listing, Listing]], spellings: Spellings) -> dict[int, list[str]]:
    """What a linker would miss: by unit, the symbols that another of `units` no longer defines for it."""
    defined_before = {each.name for before, _ in units for each in before.parts[HOST]}
    defined_after = {each.name for _, after in units for each in after.parts[HOST]}
    lost = {}
    for index, (before, after) in enumerate(units):
        supplied = Counter(
            spellings.name(before.readable[s]) for s in _imports(before) if s in defined_before
        )
        kept = Counter(spellings.name(after.readable[s]) for s in _imports(after) if s in defined_after)
        missing = (after.readable[symbol] for symbol in _imports(after) if symbol not in defined_after)
        if names := [name for name in missing if supplied[spellings.name(name)] > kept[spellings.name(name)]]:
            lost[index] = names
    return lost


def _imports(listing: Listing) -> Iterable[str]:
    own = {each.name for each in listing.parts[HOST]}
    return dict.fromkeys(
        symbol for each in listing.parts[HOST] for symbol in each.symbols if symbol not in own
    )
