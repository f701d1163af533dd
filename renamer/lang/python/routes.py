"""Dotted names that are written as text: in rules, comments, `mock.patch` targets and entry points."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from renamer.lang.lines import line_before, line_start
from renamer.lang.protocol import Hit
from renamer.lang.python.meaning import Meaning
from renamer.lang.python.modules import Module
from renamer.lang.python.scopes import Scope
from renamer.lang.python.values import Class, Function, Origin, Outside, Route, Values

if TYPE_CHECKING:
    from renamer.lang.python.program import Program
    from renamer.lang.python.source import Source

ENTRY_POINT_FILES = ("pyproject.toml", "setup.cfg", "entry_points.txt")
_DOTTED = rb"[\w.\x80-\xff]"


def dotted_around(data: bytes, hit: Hit) -> tuple[int, int]:
    """The span of the dotted name, with at most one colon, that a hit is part of."""
    line = line_start(data, hit.start)
    spans = (match.span() for match in re.compile(rb"%b+(?::%b+)?" % (_DOTTED, _DOTTED)).finditer(data, line))
    return next((start, end) for start, end in spans if end >= hit.end)


def is_entry_point(data: bytes, hit: Hit, in_sections: bool) -> bool:
    """Whether a hit stands on the right of `name = package.module:function`."""
    start, end = dotted_around(data, hit)
    before = line_before(data, start)
    if re.search(rb"""\battr *[:=] *["']?$""", before):  # setuptools reads the version from it
        return True
    if not re.search(rb"""= *["']?$""", before) or re.match(rb"""["']? *=""", data[end : end + 8]):
        return False
    sections = re.findall(rb"(?m)^\[.*\]", data[:start]) if in_sections else []
    context = (sections[-1] if sections else b"") + before
    return b":" in data[start:end] or re.search(rb"scripts|entry.points|plugins", context) is not None


class Routes:
    def __init__(self, program: Program) -> None:
        self._program = program

    def meaning(
        self, before: str, name: str, after: str, source: Source, only_modules: bool = False
    ) -> Meaning:
        """What one part of an absolute name means, given the text on each side of it.

        Importing goes as far as it can, but the last part is an attribute; a colon says where to stop.
        """
        program = self._program
        head, tail = _split(before), _split(after)
        parts = (*head, name, *tail)
        may_be_module = ":" not in before and (only_modules or bool(tail) or not head)
        if may_be_module:
            limit = len(head) + 1 + len(_split(after.partition(":")[0]))
            modules = program.imports.modules_at(parts[:limit], len(head) + 1, source)
            if not head or only_modules or any(isinstance(module, Module) for module in modules):
                return program.guesses.proven(list(modules))
        return program.guesses.member(self.values(head, source), name, source, ".".join(head))

    def entry_point(self, source: Source, hit: Hit) -> Meaning | None:
        start, end = dotted_around(source.data, hit)
        before, after = source.between(start, hit.start), source.between(hit.end, end)
        is_module = self._program.modules.resolve((*_split(before), hit.name), source.path) is not None
        meaning = self.meaning(before, hit.name, after, source, only_modules=is_module)
        return meaning if meaning.targets else None

    def values(self, parts: Route, source: Source) -> Values:
        program = self._program
        count = len(parts)
        while count > 1 and not program.modules.resolve(parts[:count], source.path):
            count -= 1
        values: Values = tuple(program.imports.modules_at(parts[:count], count, source))
        for name in parts[count:]:
            values = program.members.values(values, name)
        return values

    def from_top(self, parts: Sequence[str]) -> list[Origin]:
        """What a qualified name means. A module and a namesake in its package are both tried."""
        found: list[Origin] = []
        for count in range(len(parts), 0, -1):
            for module in self._program.modules.candidates(parts[:count]):
                found += self.descend([module], parts[count:])
        return found

    def descend(self, origins: list[Origin], parts: Sequence[str]) -> list[Origin]:
        """Follow names into modules, classes and functions."""
        for name in parts:
            origins = [inner for origin in origins for inner in self._inside(origin, name)]
        return origins

    def _inside(self, origin: Origin, name: str) -> list[Origin]:
        program, found = self._program, []
        for value in program.variables.of_origins([origin]):
            if isinstance(value, Module):
                found += program.names.exported(value, name)
            elif isinstance(value, Class):
                found += program.classes.member(value.scope, name)
            elif isinstance(value, Function):
                found += program.names.followed(value.scope.bindings.get(name, ()), name)
            elif isinstance(value, Outside):
                found.append(Outside((*value.route, name)))
        return found

    def scopes_ending(self, qualifier: Route) -> Iterator[Scope]:
        """The modules, classes and functions whose name ends so."""
        program, last = self._program, qualifier[-1]
        modules = [
            module for module in program.modules.named(last) if module.parts[-len(qualifier) :] == qualifier
        ]
        yield from (source.scope for module in modules for source in program.sources_of(module))
        for header in program.outline.definitions(last):
            source = program.source(header.path)
            outer = (part for part in qualifier[:-1] if part not in source.module.parts)
            if all(source.spelled(part) in source.data for part in outer):
                scope = program.outline.scope_of(header)
                yield from [scope] if scope and scope.names[-len(qualifier) :] == qualifier else []


def _split(text: str) -> Route:
    return tuple(filter(None, re.split(r"[.:]", text)))
