"""Passing over the hits of a common word, such as `data`, where the rules mean one function's variable."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cached_property
from typing import TYPE_CHECKING

from renamer.lang.protocol import Hit
from renamer.lang.python.bindings import Binding, Form
from renamer.lang.python.fixtures import is_run_by_pytest
from renamer.lang.python.meaning import COMMENT, NOTHING, Meaning
from renamer.lang.python.scopes import ScopeKind
from renamer.lang.python.syntax import Span, masked
from renamer.lang.python.values import CONSTRUCTORS

if TYPE_CHECKING:
    from renamer.lang.python.program import Program
    from renamer.lang.python.source import Source

_AFTER_A_SIGNATURE = rb"(?:\)|\]|-> *[\w.]+):[ \t]*\r?\n\s*r?\Z"


class Skimmer:
    def __init__(self, program: Program, source: Source) -> None:
        self._program = program
        self._source = source
        self._is_far: dict[str, bool] = {}

    def meaning(self, hit: Hit) -> Meaning | None:
        """What a hit is, where its text alone proves that it reaches nothing wanted."""
        if hit.name not in self._is_far:
            # Whether prose means a distinctive name depends on all its namesakes, so those are bound.
            wanted = (
                self._program.wanted.bindings(hit.name) if hit.name.isalpha() and hit.name.islower() else []
            )
            self._is_far[hit.name] = bool(wanted) and all(map(self._is_out_of_sight, wanted))
        if not self._is_far[hit.name]:
            return None
        index = bisect_right(self._masked, (hit.start, hit.start)) - 1
        if index >= 0 and hit.start < self._masked[index][1]:
            return COMMENT if self._is_prose(*self._masked[index]) else None
        return None if self._may_be_a_keyword(hit) else NOTHING

    def _is_out_of_sight(self, binding: Binding) -> bool:
        """Whether only a keyword argument or a string in this file can concern it."""
        function = binding.owner
        if function.kind is not ScopeKind.FUNCTION or is_run_by_pytest(function):
            return False
        has_overrides = function.owner_class is not None and function.name not in CONSTRUCTORS
        if has_overrides and self._source.spelled(f"def {function.name}") in self._source.data:
            return False
        return binding.form is not Form.CLASS and self._source.module != function.source.module

    @cached_property
    def _masked(self) -> list[Span]:
        return masked(self._source.data)

    def _is_prose(self, start: int, end: int) -> bool:
        data = self._source.data
        if data.startswith(b"#", start):
            return not data.startswith(b"# type:", start)
        is_docstring = data.startswith(b'"""', start) and re.search(
            _AFTER_A_SIGNATURE, data[max(start - 80, 0) : start]
        )
        return bool(is_docstring) and data.find(b">>> ", start, end) < 0

    def _may_be_a_keyword(self, hit: Hit) -> bool:
        data = self._source.data
        if not re.match(rb"\s*=[^=]", data[hit.end : hit.end + 80]):
            return False
        before = data[max(hit.start - 200, 0) : hit.start].rstrip()
        return before.endswith((b"(", b",")) or b"#" in before.rpartition(b"\n")[2]
