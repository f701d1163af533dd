"""Keeping Python's imports, and whatever else names a module, in step with moved files."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from renamer.lang.filetypes import language_of
from renamer.lang.hits import seek
from renamer.lang.layout import folder_of, name_of
from renamer.lang.protocol import Sought
from renamer.lang.python.modules import SUFFIXES
from renamer.lang.python.move_checks import by_place, conflicts
from renamer.lang.python.move_dynamic import IMPORTERS, follow_dynamic_imports
from renamer.lang.python.move_file import MovedNames
from renamer.lang.python.move_imports import follow_imports
from renamer.lang.python.move_map import Relocation
from renamer.lang.python.move_mentions import follow_mentions
from renamer.lang.python.move_retired import vacated_modules
from renamer.lang.python.move_uses import follow_uses, modules_among
from renamer.model import Kind, Moves, Occurrence, Proposal, Role, Symbol

if TYPE_CHECKING:
    from renamer.lang.python.language import Python


def follow_moves(python: Python, moves: Moves) -> Proposal:
    pending, retired = moves.pending, vacated_modules(python, moves.retired)
    if retired:  # with an empty module put back in each old place, a dangling import is like any other
        python = type(python)(python.tree.overlay(dict.fromkeys(retired, b"")), python.rules)
    elif not any(path.endswith(SUFFIXES) for path in pending):
        return Proposal.empty()
    tree = python.tree
    relocation = Relocation(tree, python.modules, {**retired, **pending})
    qualifiers: dict[str, set[tuple[str, ...]]] = {}
    for stem in relocation.displaced:
        if name_of(stem).isidentifier():
            qualifiers.setdefault(name_of(stem), set()).add(relocation.module(stem).parts[:-1])
    sought = seek(tree, qualifiers)
    occurrences = _bind(python, sought)
    places = by_place(occurrences)
    sources = [path for path in tree.paths if path.endswith(SUFFIXES)]
    own = [path for path in sources if path in pending or folder_of(path) in relocation.stems]
    dynamic = tree.holding(IMPORTERS, sources) if pending else {}
    paths = {*sought.hits, *own, *dynamic} - retired.keys() - {python.rules.source}
    files = {
        path: MovedNames(python, relocation, path, sought.hits.get(path, ()), places.get(path, {}))
        for path in sorted(paths)
    }
    gone = {stem for stem in relocation.displaced if not set(relocation.module(stem).files) - retired.keys()}
    gone = {stem for stem in gone if relocation.module(stem).files or not pending}
    ambiguous = _shared_names(files.values(), occurrences) | {name_of(stem) for stem in gone}
    rebound = _rebound(files)
    proposal = Proposal.empty()
    for file in files.values():
        follow_imports(file)
        follow_dynamic_imports(file)
        follow_uses(file, rebound)
        follow_mentions(file, ambiguous)
        _report_the_rest(file, gone)
        proposal.extend(file.proposal)
    proposal.conflicts.extend(conflicts(python, relocation, files, relocation.displaced.keys() - gone))
    return proposal


def _bind(python: Python, sought: Sought) -> list[Occurrence]:
    """Nothing calls a module, so `x.name(...)` needs no type for `x`, which is what takes the time."""
    hits, calls = {}, []
    for path, found in sought.hits.items():
        data = python.tree.read(path)
        called = {hit for hit in found if data[hit.start - 1 : hit.end + 1] == b".%b(" % hit.name.encode()}
        calls += [Occurrence(path, *hit, Role.USE) for hit in called if language_of(path, data) == "python"]
        if len(called) < len(found):
            hits[path] = [hit for hit in found if hit not in called]
    return calls + (python.bind(sought._replace(hits=hits)).occurrences if hits else [])


def _shared_names(files: Iterable[MovedNames], occurrences: Iterable[Occurrence]) -> set[str]:
    """The names that something besides a module may have."""
    shared = {
        found.name
        for found in occurrences
        if found.role in (Role.DECLARATION, Role.USE)
        and any(symbol.kind is not Kind.MODULE or symbol.outside for symbol in found.targets)
    }
    return shared.union(
        *({hit.name for hit in file.hits} for file in files if language_of(file.path) == "cpp")
    )


def _rebound(files: Mapping[str, MovedNames]) -> dict[Symbol, str]:
    """Variables that stand in for a module, as in `except ImportError: stats = None`, each with its stem."""
    return {
        symbol: stem
        for file in files.values()
        for found in file.occurrences.values()
        if len(found.targets) > 1 and not found.guess
        for stem in modules_among(file, found)
        for symbol in found.targets
        if symbol.kind is Kind.VARIABLE and symbol.name == found.name and not symbol.outside
    }


def _report_the_rest(file: MovedNames, gone: set[str]) -> None:
    """Say why each other spelling of a renamed module, in Python, stays."""
    relocation = file.relocation
    for hit in file.hits:
        found = file.occurrences.get(hit.start)
        if not found or hit.start in file.settled or found.role is Role.COMMENT:
            continue
        moves = (
            relocation.displaced.get(stem) for stem in relocation.namesakes(hit.name) if stem not in gone
        )
        if move := next((move for move in moves if move and name_of(move.new) != hit.name), None):
            if found.role is Role.STRING:
                file.leave(hit, "data", move.rule, "string")
            else:
                other = f"`{found.targets[0]}`" if len(found.targets) == 1 else "something else"
                file.leave(hit, f"refers to {other}", move.rule, "other")
