"""The places that may put a sought name together at run time."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from renamer.lang.python.bindings import Binding, Form
from renamer.lang.python.lookups import Lookup, Sighting, sightings
from renamer.lang.python.meaning import Meaning
from renamer.lang.python.scopes import ScopeKind
from renamer.lang.python.syntax import positions
from renamer.lang.python.templates import Gap, pattern_of, spelled
from renamer.lang.python.values import Unknown, is_mangled
from renamer.model import Occurrence, Role

if TYPE_CHECKING:
    from renamer.lang.python.program import Program


class Built:
    def __init__(self, program: Program, names: Collection[str], declared: Sequence[Binding]) -> None:
        self._program = program
        self._names = names
        self._declared = [
            found for found in declared if found.owner.kind in (ScopeKind.MODULE, ScopeKind.CLASS)
        ]
        self._classes = [found for found in declared if found.form is Form.CLASS]
        self._by_path: dict[str, set[str]] = {}  # the names that a look-up in a file is near to
        self._by_holder: dict[bytes, set[str]] = {}  # those that a module or class so called has
        for binding in self._declared:
            self._relate(binding)

    def _relate(self, binding: Binding) -> None:
        program, owner = self._program, binding.owner
        if owner.kind is ScopeKind.CLASS:
            heirs = program.outline.heirs(owner.name)
            paths = [base.source.path for base in program.classes.own_ancestors(owner)] + [
                h.path for h in heirs
            ]
            holders = [owner.name.encode(), *(header.name for header in heirs)]
        else:
            paths = [owner.source.path]
            holders = [part.encode() for part in owner.source.module.parts]
        for path in paths:
            self._by_path.setdefault(path, set()).add(binding.name)
        for holder in holders:
            self._by_holder.setdefault(holder, set()).add(binding.name)

    def occurrences(self, held: Mapping[str, Collection[str]]) -> Iterator[Occurrence]:
        """`held` gives the sought names that each file holds."""
        program = self._program
        for path, seen in sorted(sightings(program.contents).items()):
            for sighting in seen:
                names = {*self._near(sighting, path, program.contents[path]), *held.get(path, ())}
                by_class = self._classes and b".__name__" in sighting.window
                if (names or by_class) and (lookup := program.lookups.at(program.source(path), sighting)):
                    yield from self._at(lookup, sorted(names))
        for binding in self._declared:
            yield from self._mangled(binding)

    def _near(self, sighting: Sighting, path: str, data: bytes) -> Iterator[str]:
        """The names that a look-up may reach, going by its text alone."""
        if affixes := sighting.affixes:
            yield from (name for name in self._names if name.startswith(affixes) or name.endswith(affixes))
        yield from self._by_path.get(path, ())
        word = sighting.holder
        aliased = (
            data[max(start - 80, 0) : start].rpartition(b" ")[2] for start in positions(data, b" as " + word)
        )
        for holder in (word, *(name.rpartition(b".")[2] for name in aliased)):
            yield from self._by_holder.get(holder, ())
        if word not in (b"self", b"cls"):  # it may be an instance of a class that the file names
            classes = (holder for holder in self._by_holder if holder[:1].isupper() and holder in data)
            yield from (name for holder in classes for name in self._by_holder[holder])

    def _at(self, lookup: Lookup, names: list[str]) -> Iterator[Occurrence]:
        path, (start, end) = lookup.scope.source.path, lookup.node.byte_range
        meanings = [(name, self._program.lookups.building(lookup, name)) for name in names]
        meanings += [
            (found.name, self._program.guesses.proven([found]))
            for found in self._classes
            if self._leads_on(lookup, found)
        ]
        for name, meaning in meanings:
            if meaning.targets or meaning.guess:
                yield Occurrence(
                    path, start, end, name, Role.BUILT, meaning.targets, meaning.guess, lookup.doubt
                )

    def _leads_on(self, lookup: Lookup, cls: Binding) -> bool:
        """Whether a class's `__name__`, in some case style, brings a look-up to a declared name."""
        program, folded = self._program, _folded(cls.name)
        for template in (template for template in lookup.templates if Gap.CLASS_NAME in template):
            if not spelled(template) and Unknown.VALUE in lookup.holders:
                continue
            pattern = pattern_of(template)
            names = program.outline.function_names if spelled(template) else [cls.name, cls.name.lower()]
            for name in names:
                match = pattern.fullmatch(name)
                if match and folded in map(_folded, match.groups()):
                    found = program.lookups.reach(lookup, name).targets
                    if any(
                        not target.outside and target not in program.names.symbols_of(cls) for target in found
                    ):
                        return True
        return False

    def _mangled(self, binding: Binding) -> Iterator[Occurrence]:
        """Where a private member is reached as `_Class__name`."""
        if binding.form is Form.CLASS and b".__" in binding.scope.source.data:
            spelling, rest = f"_{binding.name.lstrip('_')}__", rb"[^\W_]\w*"
        elif is_mangled(binding.name) and binding.owner.kind is ScopeKind.CLASS:
            spelling, rest = f"_{binding.owner.name.lstrip('_')}{binding.name}", rb"\b"
        else:
            return
        meaning = Meaning(
            Role.BUILT, self._program.guesses.proven([binding]).targets, "", "a mangled name holds it"
        )
        for source in self._program.holding(spelling):
            for match in re.finditer(rb"""(?<=[."'])""" + source.spelled(spelling) + rest, source.data):
                yield meaning.at(source.path, *match.span(), binding.name)


def _folded(name: str) -> str:
    return name.replace("_", "").lower()
