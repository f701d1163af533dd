"""The places that may put a sought name together at run time."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from renamer.lang.filetypes import language_of
from renamer.lang.protocol import Sought
from renamer.lang.python.bindings import Binding, Form
from renamer.lang.python.lookups import Lookup
from renamer.lang.python.scopes import ScopeKind
from renamer.lang.python.sightings import Sighting
from renamer.lang.python.syntax import positions
from renamer.lang.python.templates import Gap, Template, pattern_of, spelled
from renamer.lang.python.values import Unknown, is_mangled
from renamer.model import Kind, Occurrence, Role

if TYPE_CHECKING:
    from renamer.lang.python.program import Program


class Built:
    def __init__(self, program: Program, sought: Sought, declared: Sequence[Binding]) -> None:
        self._program = program
        self._sought = sought
        self._declared = list({(found.owner, found.name): found for found in declared}.values())
        self._classes = [found for found in self._declared if found.form is Form.CLASS]
        self._by_path: dict[str, set[str]] = defaultdict(set)  # the names of its module and classes
        self._by_module: dict[bytes, set[str]] = defaultdict(set)  # by each part of its name
        self._by_class: dict[bytes, set[str]] = defaultdict(set)
        for binding in self._declared:
            self._relate(binding)

    def _relate(self, binding: Binding) -> None:
        program, owner = self._program, binding.owner
        paths = [owner.source.path]
        if owner.kind is ScopeKind.CLASS:
            heirs = program.outline.heirs(owner.name)
            paths += [base.source.path for base in program.classes.own_ancestors(owner)]
            paths += [header.path for header in heirs]
            for cls in (owner.name.encode(), *(header.name for header in heirs)):
                self._by_class[cls].add(binding.name)
        else:
            for part in owner.source.module.parts:
                self._by_module[part.encode()].add(binding.name)
        for path in paths:
            self._by_path[path].add(binding.name)

    def occurrences(self) -> Iterator[Occurrence]:
        program = self._program
        others = (path for path in self._sought.hits if path not in program.contents)
        scripts = (path for path in others if language_of(path, program.tree.read(path)) == "python")
        in_scripts = {path: program.lookups.sighted_in(program.source(path)) for path in scripts}
        for path, seen in (program.lookups.everywhere | in_scripts).items():
            data = program.tree.read(path)
            spelled_there = {hit.name for hit in self._sought.hits.get(path, ())} | self._by_path[path]
            of_classes = {name for cls, names in self._by_class.items() if cls in data for name in names}
            for sighting in seen:
                names = spelled_there | set(self._near(sighting, data))
                names |= set() if sighting.holder in (b"self", b"cls") else of_classes
                by_class_name = self._classes and b".__name__" in sighting.window
                if (names or by_class_name) and (
                    lookup := program.lookups.at(program.source(path), sighting)
                ):
                    yield from self._at(lookup, sorted(names))
        for binding in self._declared:
            yield from self._mangled(binding)

    def _near(self, sighting: Sighting, data: bytes) -> Iterator[str]:
        """The names that a look-up may reach, going by its strings and by its object's name."""
        if affixes := sighting.affixes:
            yield from (
                name for name in self._sought.qualifiers if name.startswith(affixes) or name.endswith(affixes)
            )
        yield from self._by_module.get(sighting.holder, ())
        for start in positions(data, b" as " + sighting.holder) if self._by_module else ():
            imported = re.split(rb"[\s.(,]", data[max(start - 80, 0) : start])[-1]
            yield from self._by_module.get(imported, ())

    def _at(self, lookup: Lookup, names: list[str]) -> Iterator[Occurrence]:
        program = self._program
        meanings = [(name, program.lookups.building(lookup, name)) for name in names]
        for template in (template for template in lookup.templates if Gap.CLASS_NAME in template):
            leading = (cls for cls in self._classes if self._leads_on(lookup, template, cls))
            meanings += [(cls.name, program.guesses.proven([cls])) for cls in leading]
        for name, meaning in dict.fromkeys(meanings):
            if meaning.targets or meaning.guess:
                built = meaning._replace(role=Role.BUILT, doubt=lookup.doubt)
                yield built.at(lookup.scope.source.path, *lookup.node.byte_range, name)

    def _leads_on(self, lookup: Lookup, template: Template, cls: Binding) -> bool:
        """Whether a class's `__name__`, in some case style, brings a look-up to a declared name."""
        program, pattern = self._program, pattern_of(template)
        if spelled(template):
            matches = filter(None, map(pattern.fullmatch, program.outline.function_names))
            names = [match[0] for match in matches if _folded(cls.name) in map(_folded, match.groups())]
        else:
            names = (
                []
                if Unknown.VALUE in lookup.holders or Kind.CLASS in lookup.unlikely
                else [cls.name, cls.name.lower()]
            )
        found = {target for name in names for target in program.lookups.reach(lookup, name).targets}
        return any(not target.outside for target in found - set(program.names.symbols_of(cls)))

    def _mangled(self, binding: Binding) -> Iterator[Occurrence]:
        """Where a private member is reached as `_Class__name`."""
        if binding.form is Form.CLASS and b".__" in binding.scope.source.data:
            spelling, rest = f"_{binding.name.lstrip('_')}__", rb"[^\W_]\w*"
        elif is_mangled(binding.name) and binding.owner.kind is ScopeKind.CLASS:
            spelling, rest = f"_{binding.owner.name.lstrip('_')}{binding.name}", rb"\b"
        else:
            return
        meaning = self._program.guesses.proven([binding]).doubted("a mangled name holds it", Role.BUILT)
        for source in self._program.holding(spelling):
            for match in re.finditer(rb"""(?<=[."'])""" + source.spelled(spelling) + rest, source.data):
                yield meaning.at(source.path, *match.span(), binding.name)


def _folded(name: str) -> str:
    return name.replace("_", "").lower()
