"""Binding the modules' new names before and after the moves, to see that no use changes its meaning."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

from renamer.lang.filetypes import language_of
from renamer.lang.hits import find_hits, seek
from renamer.lang.layout import is_within, name_of
from renamer.lang.protocol import Sought
from renamer.lang.python.modules import stem_of
from renamer.lang.python.move_file import MovedNames, place_of
from renamer.lang.python.move_map import Relocation, stem_of_symbol
from renamer.model import Edit, EditKind, Finding, Kind, Occurrence, Role, Symbol, by_path, splice
from renamer.rules.values import spellings

if TYPE_CHECKING:
    from renamer.lang.python.language import Python


def captures(
    python: Python, relocation: Relocation, files: Mapping[str, MovedNames], others: Sequence[Edit]
) -> Iterator[Finding]:
    """`others` are the edits of the rules that rename symbols."""
    names = _new_names(relocation, {stem for file in files.values() for stem in file.reached})
    renamed = by_path(edit for edit in others if edit.kind is EditKind.CODE)
    paths = _at_risk(python, relocation, files, names, renamed)
    if not paths:
        return
    own = {
        path: file.proposal.edits for path, file in files.items() if file.is_source and file.proposal.edits
    }
    edits = {path: _apart([*own.get(path, ()), *renamed.get(path, ())]) for path in {*own, *renamed}}
    contents = {relocation.path_after(path): splice(python.tree.read(path), edits[path]) for path in edits}
    trial = type(python)(relocation.tree_after.overlay(contents), python.rules)
    before = _bind(python, paths, names)
    after = _bind(trial, {relocation.path_after(path) for path in paths}, names)
    for path in sorted(paths):
        to_prove = files[path].to_prove if path in files else {}
        trace, of_symbols = _Trace(edits.get(path, [])), set(renamed.get(path, ()))
        for found in after.get(relocation.path_after(path), {}).values():
            start, edit = trace.origin(found.start)
            old = None if edit else before.get(path, {}).get(start)
            if old and old.role is Role.USE:
                meant = [stem_of_symbol(symbol) for symbol in old.targets if _is_module(symbol)]
            elif edit in to_prove or edit in of_symbols:
                meant = to_prove.get(edit, []) if edit else []
            else:
                continue
            may_be_more = bool(old and len(old.targets) > len(meant))
            if harm := _harm(relocation, found, meant, names[found.name], may_be_more):
                stem = next((stem for stem in meant if stem in relocation.displaced), names[found.name][0])
                rule, related = relocation.displaced[stem].rule, (place_of(relocation, stem),)
                yield Finding(path, start, name_of(stem), harm[0], rule, "captured", related, harm[1])


def _new_names(relocation: Relocation, reached: set[str]) -> dict[str, list[str]]:
    """The names that the moves bring into code, each with the modules that bring it."""
    names: dict[str, list[str]] = {}
    for stem in sorted(reached & relocation.pending):
        names.setdefault(name_of(relocation.destination(stem)), []).append(stem)
        top = relocation.usual_name(stem)[0]
        if relocation.changes_package(stem) and top != relocation.module(stem).parts[0]:
            names.setdefault(top, []).append(stem)
    return {name: stems for name, stems in names.items() if name.isidentifier()}


def _at_risk(
    python: Python,
    relocation: Relocation,
    files: Mapping[str, MovedNames],
    names: Mapping[str, list[str]],
    renamed: Mapping[str, list[Edit]],
) -> set[str]:
    """The files in which a moved module's new name could meet another meaning."""
    tree, written = python.tree, {name.encode() for name in names}
    holders = {*seek(tree, list(names)).hits}
    holders.update(path for path, edits in renamed.items() if any(edit.new in written for edit in edits))
    holders = {path for path in holders if language_of(path, tree.read(path)) == "python"}
    users = {path for path, file in files.items() if file.reached and file.language == "python"}
    paths = {path for path in holders if path in users or re.search(rb"import\s*\*", tree.read(path))}
    # A name that a package or a user may pass on, or a module that changes package, concerns all its users.
    stems = {stem for stems in names.values() for stem in stems}
    is_wide = any(map(relocation.changes_package, stems)) or any(
        name_of(path).startswith("__init__.") or stem_of(path) in stems or path in users for path in holders
    )
    return paths | {path for path in users if is_wide and files[path].to_prove}


def _apart(edits: Sequence[Edit]) -> list[Edit]:
    """Sorted, without repeats. Edits that overlap are refused later."""
    kept: list[Edit] = []
    for edit in sorted(set(edits)):
        if not kept or kept[-1].end <= edit.start:
            kept.append(edit)
    return kept


def _bind(python: Python, paths: Collection[str], names: Collection[str]) -> dict[str, dict[int, Occurrence]]:
    needles = [(needle, name) for name in names for needle in spellings(name)]
    hits = {}
    for path in sorted(paths):
        data = python.tree.read(path)
        hits[path] = sorted(hit for needle, name in needles for hit in find_hits(data, needle, name))
    places: dict[str, dict[int, Occurrence]] = {}
    for found in python.bind(Sought(hits, dict.fromkeys(names, ((),)))).occurrences:
        if found.role is not Role.BUILT:
            places.setdefault(found.path, {})[found.start] = found
    return places


class _Trace:
    """Leads from a place in an edited file back to the original."""

    def __init__(self, edits: Sequence[Edit]) -> None:
        self._edits = edits
        self._shifts = list(accumulate((len(edit.new) - edit.end + edit.start for edit in edits), initial=0))
        self._starts = [edit.start + shift for edit, shift in zip(edits, self._shifts, strict=False)]

    def origin(self, offset: int) -> tuple[int, Edit | None]:
        count = bisect_right(self._starts, offset)
        if count and offset < self._starts[count - 1] + len((edit := self._edits[count - 1]).new):
            return edit.start, edit
        return offset - self._shifts[count], None


def _is_module(symbol: Symbol) -> bool:
    return symbol.kind is Kind.MODULE and not symbol.outside


def _harm(
    relocation: Relocation,
    found: Occurrence,
    meant: Sequence[str],
    arrivals: Sequence[str],
    may_be_more: bool,
) -> tuple[str, str] | None:
    """A reason and a fix, if `found` would not reach the modules that it `meant`, or reach an arrival."""

    def leads_to(symbol: Symbol, stems: Sequence[str]) -> bool:
        places = map(relocation.destination, stems)
        return _is_module(symbol) and any(is_within(place, stem_of_symbol(symbol)) for place in places)

    strays = [symbol for symbol in found.targets if not leads_to(symbol, meant)]
    fix = "rename that first, or choose another name"
    if any(leads_to(symbol, arrivals) for symbol in strays):
        return f"this `{found.name}` would refer to the moved module", fix
    if not any(stem in relocation.displaced for stem in meant):
        return None
    if not found.targets:
        reason = f"`{found.name}` is only an attribute of its package here, and it leaves that package"
        return reason, "import it by name, in this file or in the package's `__init__`"
    if strays and not may_be_more:
        return f"renamed to `{found.name}`, this would refer to `{strays[0]}`, not to the module", fix
    return None
