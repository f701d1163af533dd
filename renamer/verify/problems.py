"""Errors in a build's output, mapped back to the user's paths and to the rules that caused them."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from renamer.lang.layout import name_of
from renamer.lang.lines import line_number
from renamer.model import Plan, by_path
from renamer.repo.tree import Tree
from renamer.rules.rule import Rules
from renamer.verify.result import Problem

_ERRORS = (
    re.compile(r"(?P<path>.+?):(?P<line>\d+):(?:\d+:)? (?:fatal )?error: (?P<message>.*)"),
    re.compile(r"(?P<path>.+?)\((?P<line>\d+)\): (?:catastrophic )?error[^:]*: (?P<message>.*)"),  # nvcc
    re.compile(
        r"(?:.*: )?(?P<path>[^:]+):(?P<line>\d*)[^ ]* (?P<message>(?:undefined reference to|multiple def).*)"
    ),
)
_CMAKE_ERROR = re.compile(r"^CMake Error at (.+:\d+) \(\w+\):\n((?:  .+\n)+(?:\n    .+)?)", re.MULTILINE)
_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
_TAIL_LINES = 25


class Blame:
    def __init__(self, tree: Tree, rules: Rules, plan: Plan, scratch_root: Path) -> None:
        self._tree, self._rules, self._plan = tree, rules, plan
        self._prefix = os.path.join(scratch_root, "")
        self._origins = {move.new: move.old for move in plan.moves}
        self._edits = by_path(plan.edits)

    def tail(self, output: str, lines: int = _TAIL_LINES) -> str:
        """The end of a command's output, with paths from the repository's root."""
        return "\n".join(self._plain(output).rstrip().splitlines()[-lines:])

    def first_error(self, output: str) -> str:
        """One line about a failure that the rename did not cause."""
        lines = self._plain(output).splitlines()
        return next((line for line in lines if "error" in line.lower()), self.tail(output, 1))

    def problems(self, output: str) -> tuple[Problem, ...]:
        found = []
        output = _CMAKE_ERROR.sub(lambda found: f"{found[1]}: error: {' '.join(found[2].split())}\n", output)
        for text in self._plain(output).splitlines():
            if error := next(filter(None, (pattern.match(text) for pattern in _ERRORS)), None):
                path, line = self._users_path(error["path"]), int(error["line"] or 0)
                found.append(self.problem(path, line, error["message"]))
        return tuple(dict.fromkeys(found))

    def problem(self, path: str, line: int, message: str) -> Problem:
        number = next(self._suspects(path, line, message), None)
        if number is None:
            return Problem(path, line, message)
        rule = self._rules.renames[number]
        return Problem(path, line, message, f"`{rule}` at {rule.origin}")

    def _plain(self, output: str) -> str:
        return _COLOUR.sub("", output).replace(self._prefix, "")

    def _users_path(self, spelled: str) -> str:
        """A build may name a file from any folder, so the end of the path decides."""
        tail = re.sub(r"^(?:\.\./)+", "", os.path.normpath(spelled))
        if tail not in self._origins and tail not in self._tree:
            known = {*self._origins, *self._tree.named(name_of(tail))}
            matching = [path for path in known if path.endswith("/" + tail)]
            tail = matching[0] if len(matching) == 1 else spelled
        return self._origins.get(tail, tail)

    def _suspects(self, path: str, line: int, message: str) -> Iterator[int]:
        """Rules, likeliest first: those whose names the message holds, then those that edited the line."""
        words = set(re.findall(r"\w+", message))
        files = set(map(name_of, re.findall(r"[^\s:'\"`‘’]+", message)))  # noqa: RUF001
        yield from (move.rule for move in self._plan.moves if {name_of(move.old), name_of(move.new)} & files)
        yield from (rename.rule for rename in self._plan.renames if {rename.symbol.name, rename.new} & words)
        edits = self._edits.get(path, ())
        yield from (edit.rule for edit in edits if line_number(self._plan.sources[path], edit.start) == line)
        acting = {edit.rule for edit in self._plan.edits} | {move.rule for move in self._plan.moves}
        if len(acting) == 1:
            yield from acting
