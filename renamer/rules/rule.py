"""Loaded rules, as values."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any, NamedTuple

from renamer.model import Kind
from renamer.rules.patterns import PathSet


class RuleKind(StrEnum):
    PATH = "path"
    WORDS = "words"
    SYMBOL = "symbol"
    STRING = "string"


class Rule(NamedTuple):
    number: int  # its index in `Rules.renames`
    source: str  # the file that holds it; "" on the command line
    line: int  # of its `[[rename]]`
    kind: RuleKind
    old: str
    to: str = ""
    case: str = ""
    within: PathSet = PathSet()  # `in`; empty means everywhere
    exclude: PathSet = PathSet()
    only: tuple[str, ...] = ()
    symbol_kind: Kind | None = None
    files: bool = False
    strings: PathSet = PathSet()  # true is every path
    external: bool = False
    alias: bool | str = False
    parameter: str = ""
    function: str = ""
    rename_undecided: PathSet = PathSet()
    keep_undecided: PathSet = PathSet()

    @property
    def origin(self) -> str:
        return f"{self.source}:{self.line}" if self.source else "the command line"

    def __str__(self) -> str:
        return f"{self.kind} {self.old} -> {self.to or self.case}"

    def chooses(self, path: str) -> bool:
        """Whether `in` and `exclude` let it rename this file, or what the file declares."""
        return (not self.within or path in self.within) and path not in self.exclude


class VerifySettings(NamedTuple):
    build: str = ""
    test: str = ""
    launcher: str = ""
    timeout: float = 0  # seconds for each build or test run; 0 is no limit
    cmake_args: tuple[str, ...] = ()


class Rules(NamedTuple):
    renames: tuple[Rule, ...]
    exclude: PathSet
    include_dirs: tuple[str, ...] | None
    verify: VerifySettings | None  # None without a `[verify]` table
    table: Mapping[str, Any]  # as TOML gave it; `rules_from_table` turns it back into these rules
    source: str  # the rules file, relative to the root where it lies within; "" if there is none
