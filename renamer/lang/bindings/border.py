"""The facts of both languages while they are being joined."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from renamer.lang.filetypes import language_of
from renamer.lang.protocol import Facts, Sought
from renamer.model import Kind, Occurrence, Role, Symbol
from renamer.repo.tree import Tree
from renamer.rules.rule import Rules

if TYPE_CHECKING:
    from renamer.lang.cpp.language import Cpp
    from renamer.lang.cpp.linkage import Linkage
    from renamer.lang.python.language import Python

LINKED_KINDS = (Kind.FUNCTION, Kind.KERNEL, Kind.VARIABLE)
_EDGE_OF_A_STRING = rb"""["'](\w{2,})["'{%]|[}sd](_\w+)["']"""
_LOOKS_UP_IN_PYTHON = (b"attr(", b"ctypes")


class Border:
    def __init__(self, tree: Tree, rules: Rules, sought: Sought, facts: Facts) -> None:
        self.tree, self.rules, self.sought = tree, rules, sought
        self.families = list(facts.families)
        self.hosts: dict[str, str] = {}  # for source held in strings: the file that holds each made-up one
        self.files: dict[str, dict[tuple[int, str, bool], Occurrence]] = {}
        self._declarations: dict[str, dict[Symbol, list[Occurrence]]] = {}
        self._exported: dict[str, tuple[Symbol, ...]] = {}
        for found in facts.occurrences:
            self.put(found)

    def put(self, found: Occurrence) -> None:
        """Add an occurrence, in place of what was said of that spelling."""
        self.files.setdefault(found.path, {})[found.start, found.name, found.role is Role.BUILT] = found
        for symbol in found.targets[:1] if found.role is Role.DECLARATION else ():
            self._declarations.setdefault(symbol.name, {}).setdefault(symbol, []).append(found)
            self._exported.pop(symbol.name, None)

    def drop(self, found: Occurrence) -> None:
        del self.files[found.path][found.start, found.name, False]

    def facts(self) -> Facts:
        occurrences = [found for path, held in self.files.items() for found in held.values()]
        if self.hosts:
            occurrences = [
                found._replace(path=self.hosts.get(found.path, found.path)) for found in occurrences
            ]
        return Facts(occurrences, self.families)

    def language_of(self, path: str) -> str:
        return language_of(path, self.tree.read(path))

    def occurrences(self, language: str) -> Iterator[Occurrence]:
        """Those in one language's files. Doctests in documents count as Python."""
        for path, held in list(self.files.items()):
            if (self.language_of(path) or "python") == language:
                yield from list(held.values())

    def strings(self, path: str) -> list[Occurrence]:
        return [found for found in self.files.get(path, {}).values() if found.role is Role.STRING]

    def with_strings(self, language: str, marks: Collection[bytes]) -> list[str]:
        """The files that hold one of `marks`, and a sought name in a string."""
        return [
            path
            for path in self.files
            if self.language_of(path) == language
            and self.strings(path)
            and any(mark in self.tree.read(path) for mark in marks)
        ]

    def may_name(self, path: str) -> bool:
        """Whether a file spells a sought name, or a part of one at the edge of a string."""
        data = self.tree.read(path)
        names = [name.encode() for name in self.sought.qualifiers]
        if any(name in data for name in names):
            return True
        edges = tuple({start or end for start, end in re.findall(_EDGE_OF_A_STRING, data)})
        return any(name.startswith(edges) or name.endswith(edges) for name in names)

    def takes_in(self, path: str, other: str) -> bool:
        """Whether a file includes or imports one named like the other."""
        name = re.escape(os.fsencode(other.rpartition("/")[2].removesuffix(".py")))
        statement = rb"(?:from|import)\b" if other.endswith(".py") else rb"#\s*include"
        return re.search(rb"(?m)^[ \t]*%s.*\b%s\b" % (statement, name), self.tree.read(path)) is not None

    @cached_property
    def python_look_ups(self) -> list[str]:
        """The Python files that may look up an attribute by a computed name."""
        sources = [path for path in self.tree.paths if path.endswith(".py")]
        return list(self.tree.holding(_LOOKS_UP_IN_PYTHON, sources))

    @cached_property
    def builders(self) -> list[str]:
        """Those of `python_look_ups` that may put a sought name together."""
        return list(filter(self.may_name, self.python_look_ups))

    def add_built_names(self) -> None:
        """Python is asked only about names that it spells, yet it may put one of C++'s together."""
        if next(self.occurrences("python"), None) is None and self.builders:
            for found in self.python.bind(self.sought._replace(hits={})).occurrences:
                self.put(found)

    def declared(self, name: str, language: str, kinds: Collection[Kind] = tuple(Kind)) -> tuple[Symbol, ...]:
        symbols = self._declarations.get(name, ())
        return tuple(s for s in symbols if s.language == language and s.kind in kinds and not s.outside)

    def functions(self, name: str) -> tuple[Symbol, ...]:
        """The C++ functions, kernels and variables of this name that a linker sees."""
        declared = self.declared(name, "cpp", LINKED_KINDS)
        return tuple(symbol for symbol in declared if not symbol.home or symbol.home in self.hosts)

    def nearest(self, symbols: Sequence[Symbol], path: str) -> tuple[Symbol, ...]:
        """Those that a file's own strings declare, if any; else all."""
        return tuple(symbol for symbol in symbols if self.hosts.get(symbol.home) == path) or tuple(symbols)

    def exported(self, name: str) -> tuple[Symbol, ...]:
        """Those of `functions` that a library lists under their own name."""
        if name not in self._exported:
            self._exported[name] = tuple(
                symbol
                for symbol in self.functions(name)
                if any(
                    self._linkage.is_c_file(found.path) or self._linkage.is_extern_c(*found[:2])
                    for found in self._declarations[name][symbol]
                )
            )
        return self._exported[name]

    def constants(self, name: str) -> tuple[Symbol, ...]:
        """The macros and enumerators that a C header may declare."""
        declared = self.declared(name, "cpp", (Kind.MACRO, Kind.ENUMERATOR))
        return tuple(symbol for symbol in declared if len(symbol.scope) <= 1)

    def kernels(self, name: str) -> tuple[Symbol, ...]:
        return tuple(symbol for symbol in self.functions(name) if symbol.kind is Kind.KERNEL)

    def is_extern_c(self, name: str) -> bool:
        declarations = (
            found for symbol in self.functions(name) for found in self._declarations[name][symbol]
        )
        return any(self._linkage.is_extern_c(*found[:2]) for found in declarations)

    def see(self, tree: Tree) -> None:
        """Read on in a tree that also has the made-up files."""
        self.tree = tree
        vars(self).pop("_linkage", None)

    @cached_property
    def cpp(self) -> Cpp:
        from renamer.lang.cpp.language import Cpp

        return Cpp(self.tree, self.rules)

    @cached_property
    def _linkage(self) -> Linkage:
        from renamer.lang.cpp.linkage import Linkage

        return Linkage(self.tree)

    @cached_property
    def python(self) -> Python:
        from renamer.lang.python.language import Python

        return Python(self.tree, self.rules)


def as_use(found: Occurrence, targets: Collection[Symbol], guess: str = "", doubt: str = "") -> Occurrence:
    return found._replace(role=Role.USE, targets=tuple(targets), guess=guess, doubt=doubt)


def with_targets(found: Occurrence, targets: Collection[Symbol]) -> Occurrence:
    return found._replace(targets=tuple(dict.fromkeys(targets)))
