"""A plan as the files to write in a scratch copy."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from renamer.lang.filetypes import language_of
from renamer.lang.layout import ancestors
from renamer.lang.lines import line_number
from renamer.model import Edit, EditKind, Move, Plan, by_path, splice
from renamer.rules.rule import Rules

_LOGICAL_LINE_END = re.compile(rb"(?<!\\)(?<!\\\r)\n")
_ARM = re.compile(rb"^[ \t]*#[ \t]*(?:else|elif|endif)", re.MULTILINE)


class Changes(NamedTuple):
    moves: Mapping[str, str]
    contents: Mapping[str, bytes]  # of edited and created files, by new path

    def after(self, path: str) -> str:
        return self.moves.get(path, path)

    @property
    def paths(self) -> set[str]:
        """Every path that appears, changes or goes."""
        return {*self.moves, *self.moves.values(), *self.contents}


def changed_paths(plan: Plan) -> set[str]:
    """The old paths of the files that are edited or moved."""
    return {move.old for move in plan.moves} | {edit.path for edit in plan.edits}


def changes_of(plan: Plan, leaving_out: EditKind | None = None) -> Changes:
    moves = {move.old: move.new for move in plan.moves}
    contents = {}
    for path, edits in by_path(plan.edits).items():
        source = plan.sources[path]
        edits = [edit for edit in edits if edit.kind is not leaving_out]
        if language_of(path) == "cpp":
            edits = sorted(edits + _line_directives(source, edits), key=lambda edit: (edit.start, edit.end))
        contents[moves.get(path, path)] = splice(source, edits)
    return Changes(moves, contents | dict(plan.created))


def with_moves_made(plan: Plan, rules: Rules, moved: Mapping[str, str]) -> Plan:
    """The plan as it would be if these moves, each of which has a `path` rule, were still to come."""
    origins = {new: old for old, new in moved.items()}
    numbers = {rule.old.rstrip("/"): rule.number for rule in rules.renames}
    made = (
        Move(old, new, next((numbers[path] for path in (old, *ancestors(old)) if path in numbers), 0))
        for old, new in moved.items()
    )
    return plan._replace(
        moves=tuple(sorted((*plan.moves, *made))),
        edits=tuple(sorted(edit._replace(path=origins.get(edit.path, edit.path)) for edit in plan.edits)),
        sources={origins.get(path, path): data for path, data in plan.sources.items()},
    )


def _line_directives(source: bytes, edits: Sequence[Edit]) -> list[Edit]:
    """Keep the old line numbers below an added alias, so that `__LINE__` and error messages do not shift."""
    shifting = [edit for edit in edits if edit.new.count(b"\n") != source.count(b"\n", edit.start, edit.end)]
    if not shifting:
        return []
    # A directive within an `#if` arm that is skipped has no effect, so each later arm repeats it.
    places = [edit.end - 1 if edit.new.endswith(b"\n") else edit.end for edit in shifting]
    places += [arm.end() for arm in _ARM.finditer(source, places[0])]
    starts = {end.end() for place in places if (end := _LOGICAL_LINE_END.search(source, place))}
    directives = []
    for start in sorted(starts):
        if not any(edit.start < start < edit.end for edit in edits):
            line = b"#line %d\n" % line_number(source, start)
            directives.append(shifting[0]._replace(start=start, end=start, new=line))
    return directives
