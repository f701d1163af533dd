"""Where the repository's classes and functions are defined, found without parsing."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from renamer.lang.python.scopes import Scope
from renamer.lang.python.syntax import finder, is_within_a_word, positions

if TYPE_CHECKING:
    from renamer.lang.python.program import Program

_WORD = rb"[\w\x80-\xff]+"
_CLASS_HEADER = rb"(?s)class +(%b) *(?:\[[^\n]*?\])?\((.{0,2000}?)\)\s*:" % _WORD


class Header(NamedTuple):
    """What looks like a `class` or a `def`."""

    path: str
    start: int
    name: bytes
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
            self._heirs[name] = sorted(found)
        return self._heirs[name]

    def definitions(self, name: str, keywords: Sequence[str] = ("class", "def")) -> Iterator[Header]:
        for keyword in keywords:
            for source in self._program.holding(text := f"{keyword} {name}"):
                spelled = source.spelled(text)
                for start in positions(source.data, spelled):
                    if not is_within_a_word(source.data, start, start + len(spelled)):
                        yield Header(source.path, start, name.encode())

    def functions(self, name: str) -> Iterator[Scope]:
        """The functions and methods of this name."""
        return filter(None, map(self.scope_of, self.definitions(name, ["def"])))

    @cached_property
    def function_names(self) -> set[str]:
        found = (re.findall(rb"def +(%b)" % _WORD, data) for data in self._program.contents.values())
        return {name.decode(errors="replace") for names in found for name in names}

    def scope_of(self, header: Header) -> Scope | None:
        site = self._program.source(header.path).scope.at(header.start, header.start + 3)
        is_definition = site.node.type in ("class", "def") and site.parents[0].type.endswith("_definition")
        return site.scope.definition(site.parents[0]) if is_definition else None

    @cached_property
    def _derived(self) -> dict[bytes, list[Header]]:
        """By each word within the brackets."""
        derived: dict[bytes, list[Header]] = {}
        header, words = re.compile(_CLASS_HEADER).match, re.compile(_WORD).findall
        for path, data in self._program.contents.items():
            for _, start, _ in finder(b"class ")(data):
                if match := header(data, start):
                    found = Header(path, start, match[1], b"," in match[2])
                    for base in words(match[2]):
                        derived.setdefault(base, []).append(found)
        return derived

    @cached_property
    def _aliases(self) -> dict[bytes, list[bytes]]:
        """The names that imports and assignments give to a name, where a class has them as a base."""
        aliases: dict[bytes, list[bytes]] = {}
        contents, word = self._program.contents, re.compile(_WORD)
        for data in contents.values():
            for _, start, end in finder(b" as ")(data):
                if (alias := word.match(data, end)) and alias[0] in self._derived:
                    name = word.findall(data, max(start - 100, 0), start)[-1:]
                    aliases.setdefault(b"".join(name), []).append(alias[0])
        classes = {header.name for headers in self._derived.values() for header in headers}
        for base in self._derived.keys() - classes:
            for data in {contents[header.path] for header in self._derived[base]}:
                for start in positions(data, base + b" = "):
                    for name in word.findall(data, start + len(base), data.find(b"\n", start)):
                        aliases.setdefault(name, []).append(base)
        return aliases
