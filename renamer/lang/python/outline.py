"""Where the repository's classes and functions are defined, found without parsing."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from renamer.lang.python.scopes import Scope
from renamer.lang.python.syntax import positions

if TYPE_CHECKING:
    from renamer.lang.python.program import Program

_WORD = rb"[\w\x80-\xff]+"


class Header(NamedTuple):
    """What looks like a `class` or a `def`."""

    path: str
    start: int
    name: bytes
    bases: tuple[bytes, ...] = ()  # every word within the brackets, and what those are assigned from
    several: bool = False  # whether it may have more than one base


class Outline:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._heirs: dict[str, list[Header]] = {}

    def heirs(self, name: str) -> list[Header]:
        """At least the classes that derive from one of this name, directly or not."""
        if name not in self._heirs:
            found: dict[Header, None] = {}
            seen, waiting = set(), [name.encode()]
            while waiting:
                if (base := waiting.pop()) not in seen:
                    seen.add(base)
                    derived = self._derived.get(base, ())
                    found |= dict.fromkeys(derived)
                    waiting += [header.name for header in derived] + self._aliases.get(base, [])
            self._heirs[name] = list(found)
        return self._heirs[name]

    def functions(self, name: str) -> Iterator[Scope]:
        """The functions and methods of this name."""
        return filter(None, map(self.scope_of, self._functions.get(name.encode(), ())))

    @property
    def function_names(self) -> list[str]:
        return [name.decode(errors="replace") for name in self._functions]

    def scope_of(self, header: Header) -> Scope | None:
        site = self._program.source(header.path).scope.at(header.start, header.start + 3)
        is_definition = site.node.type in ("class", "def") and site.parents[0].type.endswith("_definition")
        return site.scope.definition(site.parents[0]) if is_definition else None

    @cached_property
    def _derived(self) -> dict[bytes, list[Header]]:
        derived: dict[bytes, list[Header]] = {}
        for path, data in self._program.contents.items():
            for header in _classes(path, data):
                for base in header.bases:
                    derived.setdefault(base, []).append(header)
        return derived

    @cached_property
    def _aliases(self) -> dict[bytes, list[bytes]]:
        """The names that imports give to a name, where a class has them as a base."""
        aliases: dict[bytes, list[bytes]] = {}
        for data in self._program.contents.values():
            for name, alias in _renamed_imports(data):
                if alias in self._derived:
                    aliases.setdefault(name, []).append(alias)
        return aliases

    @cached_property
    def _functions(self) -> dict[bytes, list[Header]]:
        functions: dict[bytes, list[Header]] = {}
        for path, data in self._program.contents.items():
            for match in re.finditer(rb"def +(%b)" % _WORD, data):
                functions.setdefault(match[1], []).append(Header(path, match.start(), match[1]))
        return functions


@lru_cache(maxsize=1 << 16)
def _classes(path: str, data: bytes) -> list[Header]:
    found = []
    for start in positions(data, b"class "):
        if match := _class_header().match(data, start):
            bases = re.findall(_WORD, match[2])
            bases += [
                word for base in bases if b"class " + base not in data for word in _assigned_from(base, data)
            ]
            found.append(Header(path, start, match[1], tuple(dict.fromkeys(bases)), b"," in match[2]))
    return found


@lru_cache(maxsize=1)
def _class_header() -> re.Pattern[bytes]:
    return re.compile(rb"class +(%b) *(?:\[[^\n]*?\])?\((.{0,2000}?)\)\s*:" % _WORD, re.DOTALL)


def _assigned_from(name: bytes, data: bytes) -> Iterator[bytes]:
    for start in positions(data, name + b" = "):
        yield from re.findall(_WORD, data[start + len(name) : data.find(b"\n", start)])


@lru_cache(maxsize=1 << 16)
def _renamed_imports(data: bytes) -> list[tuple[bytes, bytes]]:
    found = []
    for start in positions(data, b" as "):
        before, after = (
            data[max(start - 100, 0) : start].split(),
            data[start + 4 : start + 100].split(maxsplit=1),
        )
        if before and after:
            found.append(
                (before[-1].rpartition(b"(")[2].rpartition(b",")[2], after[0].partition(b",")[0].rstrip(b")"))
            )
    return found
