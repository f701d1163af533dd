"""Telling, from a file's imports alone, that a spelling is no moved module, so that it needs no parse.

A module called `utils` or `op` has thousands of namesakes, and few of their files have to do with it.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from renamer.lang.protocol import Hit
from renamer.lang.python.move_file import MovedNames, Zone, attribute
from renamer.lang.python.move_map import stem_of_symbol
from renamer.lang.python.move_targets import locate
from renamer.lang.python.move_text import Imported, Statement, names_of, words_before
from renamer.model import Kind, Occurrence, Role, Symbol

Meaning = Sequence[Symbol] | None  # None where it takes scopes and types to tell
_TAKES_A_NAME = (
    rb"(?:(?:attr|getter|patch[.\w]*|import\w*|find_spec|resolve_name)\((?:[^()]|\([^()]*\))*"
    rb"|(?:modules|__dict__|\))(?:\[|\.\w+\()\s*[\"'][\w.]*)\Z"
)
_COMPUTES_A_NAME = rb"attr\([^,()]+,\s*+[^\"']"
_REACH = 200  # bytes between such a call and its string
_ROLES = {Zone.CODE: Role.USE, Zone.PROSE: Role.COMMENT, Zone.STRING: Role.STRING}


class Namesakes:
    def __init__(self, file: MovedNames) -> None:
        self._file = file
        self._stars = [statement for statement in file.statements if not statement.items]
        self._known: dict[tuple[tuple[str, ...], Zone], Meaning] = {}
        self._in_imports: dict[int, Meaning] = {}
        for statement in file.statements:
            if file.hits_within(statement.start, statement.end):
                self._read(statement)

    def occurrence(self, hit: Hit) -> Occurrence | None:
        """The hit, if it is evidently something else."""
        file = self._file
        zone = file.zone(hit.start)
        meaning = self._in_imports[hit.start] if hit.start in self._in_imports else self._meaning(hit, zone)
        if meaning is None or any(self._has_moved(symbol) for symbol in meaning):
            return None
        return Occurrence(file.path, *hit, _ROLES[zone], tuple(meaning) if zone is Zone.CODE else ())

    def _has_moved(self, symbol: Symbol) -> bool:
        return symbol.kind is Kind.MODULE and stem_of_symbol(symbol) in self._file.relocation.displaced

    def _read(self, statement: Statement) -> None:
        for words in (
            [statement.source] if statement.source_span else [item.words for item in statement.items]
        ):
            for count, word in enumerate(words, 1):
                self._in_imports[word.start] = self._module(names_of(words[:count]), statement.level)
        for item in statement.items if statement.source_span else ():
            self._in_imports[item.words[0].start] = self._imported(statement, item)

    def _meaning(self, hit: Hit, zone: Zone) -> Meaning:
        data = self._file.data
        around = data[hit.start - 1 : hit.start] + data[hit.end : hit.end + 1]
        if around == b".(":  # nothing calls a module
            return ()
        if zone is not Zone.CODE and around[1:] in b"\"'" and self._may_be_looked_up(hit):
            return None
        words = words_before(data, hit.start, self._file.codec, zone is Zone.CODE)
        start = words[0].start if words else hit.start
        if data[max(start - 80, 0) : start].rstrip().endswith(b".") and zone is not Zone.PROSE:
            return None
        if names_of(words) in (("self",), ("cls",)) and not any(self._file.bindings(hit.name)):
            return ()
        key = (*names_of(words), hit.name), zone
        if key not in self._known:
            self._known[key] = self._dotted(*key)
        return self._known[key]

    def _may_be_looked_up(self, hit: Hit) -> bool:
        """Whether a string that ends in the name may reach `getattr` and its kin, or be in `__all__`."""
        data = self._file.data
        listing = data.rfind(b"__all__", 0, hit.start)
        if listing >= 0 and not re.search(
            rb"(?m)^[A-Za-z]", data[listing + 1 : hit.start].partition(b"\n")[2]
        ):
            return True
        before = data[max(hit.start - _REACH, 0) : hit.start]
        return self._computes_names or re.search(_TAKES_A_NAME, before) is not None

    @cached_property
    def _computes_names(self) -> bool:
        return re.search(_COMPUTES_A_NAME, self._file.data) is not None

    def _dotted(self, parts: tuple[str, ...], zone: Zone) -> Meaning:
        file = self._file
        if zone is Zone.PROSE and b">>> " not in file.data:
            return ()
        heads = [self._imported(statement, item) for statement, item in file.bindings(parts[0])]
        heads += self._implicit(parts[0])
        if not any(heads) and not any(file.bindings(parts[0])) and len(parts) > 1 and zone is not Zone.STRING:
            return None
        if zone is Zone.STRING:
            heads.append(self._module(parts[:1]))
        meaning = _joined(heads)
        for part in parts[1:]:
            meaning = meaning and _joined([self._within(symbol, part) for symbol in meaning])
        return meaning

    def _implicit(self, name: str) -> Iterator[Meaning]:
        """At least what a star import may bind, or a package by importing its own module."""
        for star in self._stars:
            holders = self._module(names_of(star.source), star.level)
            yield holders and self._within(holders[0], name)
        own = self._file.relocation.before.of(self._file.path)
        if child := self._file.relocation.before.child(own, name):
            yield [child.symbol]

    def _imported(self, statement: Statement, item: Imported) -> Meaning:
        parts = names_of(item.words)
        if not statement.source_span:
            return self._module(parts if item.alias else parts[:1])
        holders = self._module(names_of(statement.source), statement.level)
        return holders and self._within(holders[0], parts[0])

    def _module(self, parts: tuple[str, ...], level: int = 0) -> Meaning:
        target = locate(self._file, parts, level)
        if target is None:
            return ()
        module = self._file.relocation.before.at(target.stem)
        return [module.symbol] if module and not target.doubt else None

    def _within(self, holder: Symbol, name: str) -> Meaning:
        if holder.outside:
            return ()
        if holder.kind is not Kind.MODULE:
            return None
        return attribute(self._file.python, self._file.relocation.module(stem_of_symbol(holder)), name)


def _joined(meanings: Sequence[Meaning]) -> Meaning:
    if any(meaning is None for meaning in meanings):
        return None
    return list(dict.fromkeys(symbol for meaning in meanings for symbol in meaning or ()))
