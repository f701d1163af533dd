"""Keeping Python's imports, and whatever else names a module, in step with moved files."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from renamer.lang.hits import seek
from renamer.lang.layout import folder_of, name_of
from renamer.lang.protocol import Hit, Sought
from renamer.lang.python.modules import SUFFIXES
from renamer.lang.python.move_checks import conflicts
from renamer.lang.python.move_cycles import new_cycles
from renamer.lang.python.move_dynamic import IMPORTERS, ask_about_look_up, follow_dynamic_imports
from renamer.lang.python.move_file import MovedNames
from renamer.lang.python.move_imports import follow_imports
from renamer.lang.python.move_map import Relocation
from renamer.lang.python.move_mentions import follow_mentions
from renamer.lang.python.move_namesakes import Namesakes
from renamer.lang.python.move_packaging import no_longer_installed
from renamer.lang.python.move_retired import vacated_modules
from renamer.lang.python.move_text import Word
from renamer.lang.python.move_uses import follow_uses
from renamer.model import Edit, Kind, Moves, Proposal, Role
from renamer.rules.loader import rules_text

if TYPE_CHECKING:
    from renamer.lang.python.language import Python


def follow_moves(python: Python, moves: Moves, edits: Sequence[Edit]) -> Proposal:
    """`edits` are those of the other rules, whose new names may meet a module's."""
    pending, retired = moves.pending, vacated_modules(python, moves.retired)
    if retired:  # with an empty module put back in each old place, a dangling import is like any other
        python = type(python)(python.tree.overlay(dict.fromkeys(retired, b"")), python.rules)
    elif not any(path.endswith(SUFFIXES) for path in pending):
        return Proposal.empty()
    relocation = Relocation(python.tree, python.modules, pending, retired)
    files = _files_concerned(python, relocation)
    shared = _shared_names(relocation, files)
    proposal = Proposal.empty()
    for file in files.values():
        follow_imports(file)
        follow_dynamic_imports(file)
        follow_uses(file)
        follow_mentions(file, shared)
        _report_the_rest(file)
        proposal.extend(file.proposal)
    proposal.conflicts.extend(conflicts(python, relocation, files, edits))
    proposal.undecided.extend(new_cycles(relocation, files))
    proposal.undecided.extend(no_longer_installed(relocation))
    return proposal


def _files_concerned(python: Python, relocation: Relocation) -> dict[str, MovedNames]:
    """Those that spell a module's name, that move or lose their package, or that may build its name."""
    tree = python.tree
    qualifiers: dict[str, set[tuple[str, ...]]] = {}
    for stem in relocation.displaced:
        if name_of(stem).isidentifier():
            qualifiers.setdefault(name_of(stem), set()).add(relocation.module(stem).parts[:-1])
    sought = seek(tree, qualifiers)
    sources = [path for path in tree.paths if path.endswith(SUFFIXES)]
    own = [path for path in sources if path in relocation.files or folder_of(path) in relocation.stems]
    dynamic = tree.holding(IMPORTERS, sources) if relocation.pending else {}
    paths = {*sought.hits, *own, *dynamic} - relocation.vacated
    files = {
        path: MovedNames(python, relocation, path, _outside_the_rules(python, path, sought))
        for path in sorted(paths)
    }
    unclear = {path: hits for path, file in files.items() if (hits := _set_namesakes_aside(file))}
    for found in python.bind(sought._replace(hits=unclear)).occurrences if unclear else ():
        if found.role is not Role.BUILT:
            files[found.path].occurrences[found.start] = found
        elif relocation.pending:
            ask_about_look_up(files.setdefault(found.path, MovedNames(python, relocation, found.path)), found)
    return files


def _outside_the_rules(python: Python, path: str, sought: Sought) -> Sequence[Hit]:
    spans = rules_text(python.rules, path, python.tree.read(path))
    return [
        hit for hit in sought.hits.get(path, ()) if not any(start <= hit.start < end for start, end in spans)
    ]


def _set_namesakes_aside(file: MovedNames) -> Sequence[Hit]:
    """Return the hits that are left to bind."""
    if file.language == "python" and file.hits:
        evident = filter(None, map(Namesakes(file).occurrence, file.hits))
        file.occurrences.update({found.start: found for found in evident})
    return [hit for hit in file.hits if hit.start not in file.occurrences]


def _shared_names(relocation: Relocation, files: Mapping[str, MovedNames]) -> set[str]:
    """The names that something besides a module may have, as any may whose module has gone."""
    shared = {name_of(stem) for stem in relocation.displaced.keys() - relocation.pending}
    for file in files.values():
        if file.language == "cpp":
            shared.update(hit.name for hit in file.hits)
        for found in file.occurrences.values():
            is_module = found.targets and all(s.kind is Kind.MODULE and not s.outside for s in found.targets)
            if found.role in (Role.DECLARATION, Role.USE) and not is_module:
                shared.add(found.name)
    return shared


def _report_the_rest(file: MovedNames) -> None:
    """Say why each other spelling of a renamed module, in Python, stays."""
    for found in file.occurrences.values():
        rule = file.relocation.renaming.get(found.name)
        if rule is None or found.start in file.settled or found.role is Role.COMMENT:
            continue
        word = Word(found.start, found.end, found.name)
        if found.role is Role.STRING:
            file.leave(word, "is in a string", rule, "data")
        else:
            other = f"`{found.targets[0]}`" if len(found.targets) == 1 else "something else"
            file.leave(word, f"refers to {other}", rule, "other")
