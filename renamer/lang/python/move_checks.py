"""Refusing moves after which a name would reach something else."""

from __future__ import annotations

import re
import sys
from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

from renamer.lang.filetypes import language_of
from renamer.lang.hits import find_hits, seek
from renamer.lang.layout import ancestors, folder_of, is_within, name_of
from renamer.lang.protocol import Sought
from renamer.lang.python.modules import stem_of
from renamer.lang.python.move_file import MovedNames, Zone, attribute, place_of
from renamer.lang.python.move_map import Relocation, anchor_of, stem_of_symbol
from renamer.model import Edit, Finding, Kind, Occurrence, Place, Role, Symbol, splice
from renamer.repo.tree import Tree
from renamer.rules.values import spellings

if TYPE_CHECKING:
    from renamer.lang.python.language import Python

_OTHER_NAME = "choose another name"


def conflicts(python: Python, relocation: Relocation, files: Mapping[str, MovedNames]) -> Iterator[Finding]:
    pending = sorted(relocation.pending)
    reached = {
        stem: Place(file.path, start) for file in files.values() for stem, start in file.reached.items()
    }
    for stem in pending:
        if stem in reached:
            yield from _unreachable(python, relocation, stem, reached[stem])
    yield from _shadowed_imports(python, relocation, pending)
    yield from _changed_bindings(python, relocation, files, [stem for stem in pending if stem in reached])


def _unreachable(python: Python, relocation: Relocation, stem: str, use: Place) -> Iterator[Finding]:
    """What stands in the way of importing a module from its new place."""
    new, rule = relocation.destination(stem), relocation.displaced[stem].rule

    def conflict(reason: str, code: str, *others: Place) -> Finding:
        related = (place_of(relocation, stem), *others)
        return Finding(*use, name_of(stem), reason, rule, code, related, _OTHER_NAME)

    if not relocation.after.at(new):
        yield conflict(f"`{new}` is no Python module, and this imports it", "invalid-name")
    other = relocation.before.at(new)
    becomes_its_init = other and not other.files and relocation.after.is_regular_package(new)
    if other and new != stem and relocation.destination(new) == new and not becomes_its_init:
        yield conflict(f"`{new}` is already a module", "already-declared", place_of(relocation, new))
    for above in ancestors(new):
        if (module := relocation.after.at(above)) and not module.is_package:
            yield conflict(f"the module `{module.files[0]}` would hide the folder `{above}`", "captured")
    package = relocation.before.at(relocation.origins.get(folder_of(new), folder_of(new)))
    if package and package.files:
        is_spelled = name_of(new).encode() in python.tree.read(package.files[0])
        for symbol in attribute(python, package, name_of(new)):
            if is_spelled if symbol.outside else _is_attribute(relocation, symbol, stem):
                reason = f"importing `{name_of(new)}` would replace its package's attribute, `{symbol}`"
                yield conflict(reason, "already-declared", Place(package.files[0]))


def _is_attribute(relocation: Relocation, symbol: Symbol, stem: str) -> bool:
    """One that the package takes from the module itself is set last, and stays as it was."""
    owner, new = stem_of_symbol(symbol), relocation.destination(stem)
    if symbol.kind is Kind.MODULE:
        return owner not in (stem, new) and name_of(relocation.destination(owner)) == name_of(new)
    return not is_within(owner, stem)


def _shadowed_imports(python: Python, relocation: Relocation, pending: Collection[str]) -> Iterator[Finding]:
    """Imports of a library, or of another module, that would get a moved module instead."""
    arrivals: dict[str, dict[str, str]] = {}
    for stem in pending:
        new = relocation.destination(stem)
        for arrival in (new, *ancestors(new)):
            is_top = not relocation.after.is_regular_package(folder_of(arrival))
            is_new = arrival == new or not relocation.before.at(arrival)
            if arrival and is_top and is_new and (module := relocation.after.at(arrival)) and module.files:
                arrivals.setdefault(name_of(arrival), {})[arrival] = stem
    for path in _sources(python.tree, seek(python.tree, [name for name in arrivals if name.isidentifier()])):
        file = MovedNames(python, relocation, path)
        for statement in file.statements:
            tops = (
                statement.source[:1] if statement.source_span else [item.words[0] for item in statement.items]
            )
            for word in tops if not statement.level else ():
                for arrival, stem in arrivals.get(word.name, {}).items():
                    if (
                        _takes_over(relocation, path, word.name, arrival)
                        and file.zone(word.start) is Zone.CODE
                    ):
                        reason = f"`{arrival}` would hide the `{word.name}` that this imports"
                        rule, related = relocation.displaced[stem].rule, (place_of(relocation, stem),)
                        yield Finding(
                            path, word.start, word.name, reason, rule, "captured", related, _OTHER_NAME
                        )


def _takes_over(relocation: Relocation, importer: str, name: str, arrival: str) -> bool:
    old = relocation.before.resolve((name,), importer)
    if old and relocation.destination(old.stem) != old.stem:
        return False  # it is rewritten, and checked then
    importer, root = relocation.path_after(importer), anchor_of(arrival, 1)
    if name in sys.stdlib_module_names:
        return is_within(importer, root) and name not in sys.builtin_module_names
    new = relocation.after.resolve((name,), importer)
    is_on_path = is_within(importer, root) or relocation.after.root_of(arrival) == root
    return is_on_path and new is not None and new.stem == arrival


def _sources(tree: Tree, sought: Sought) -> list[str]:
    return [path for path in sought.hits if language_of(path, tree.read(path)) in ("python", "cython")]


def _changed_bindings(
    python: Python, relocation: Relocation, files: Mapping[str, MovedNames], stems: Sequence[str]
) -> Iterator[Finding]:
    """Bind the new names before and after the moves, in the files where anything could differ."""
    names = {name_of(relocation.destination(stem)): stem for stem in stems}
    for stem in filter(relocation.changes_package, stems):
        if (top := relocation.usual_name(stem)[0]) != relocation.module(stem).parts[0]:
            names.setdefault(top, stem)
    paths = _at_risk(python, relocation, files, names)
    if not paths:
        return
    edits = {path: sorted(set(file.proposal.edits)) for path, file in files.items() if file.is_source}
    contents = {
        relocation.path_after(path): splice(files[path].data, edits[path]) for path in edits if edits[path]
    }
    trial = type(python)(relocation.tree_after.overlay(contents), python.rules)
    before = _bind(python, paths, names)
    after = _bind(trial, {relocation.path_after(path) for path in paths}, names)
    for path in sorted(paths):
        to_prove = files[path].to_prove if path in files else set()
        trace = _Trace(edits.get(path, []))
        for found in after.get(relocation.path_after(path), {}).values():
            start, edit = trace.origin(found.start)
            old = None if edit else before.get(path, {}).get(start)
            if edit in to_prove or (old and old.role is Role.USE):
                yield from _compare(relocation, Place(path, start), old, found, names[found.name])


def _at_risk(
    python: Python, relocation: Relocation, files: Mapping[str, MovedNames], names: Mapping[str, str]
) -> set[str]:
    """The files in which a moved module's new name could meet another meaning."""
    tree = python.tree
    holders = _sources(tree, seek(tree, [name for name in names if name.isidentifier()]))
    users = {path for path, file in files.items() if file.reached}
    paths = {path for path in holders if path in users or re.search(rb"import\s*\*", tree.read(path))}
    # A package that takes the name from elsewhere, or a module that changes package, concerns all its users.
    stems = set(names.values())
    is_wide = any(map(relocation.changes_package, stems)) or any(
        name_of(path).startswith("__init__.") or stem_of(path) in stems or path in users for path in holders
    )
    paths |= {path for path in users if is_wide and files[path].to_prove}
    return {path for path in paths if language_of(path, tree.read(path)) == "python"}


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


def _compare(
    relocation: Relocation, place: Place, old: Occurrence | None, new: Occurrence, stem: str
) -> Iterator[Finding]:
    """`old` is the same spelling before the moves; None where an edit wrote it."""
    destination = relocation.destination(stem)

    def names_it(symbol: Symbol) -> bool:
        return (
            symbol.kind is Kind.MODULE
            and not symbol.outside
            and is_within(destination, stem_of_symbol(symbol))
        )

    modules = [
        stem_of_symbol(s) for s in (old.targets if old else ()) if s.kind is Kind.MODULE and not s.outside
    ]
    meant_it = not old or any(is_within(destination, relocation.destination(module)) for module in modules)
    others = [symbol for symbol in new.targets if not names_it(symbol) and symbol.kind is not Kind.MODULE]
    fix = "rename that first, or choose another name"
    if meant_it and not new.targets:
        reason = f"`{name_of(stem)}` is only an attribute of its package here, and it leaves that package"
        fix = "import it by name, in this file or in the package's `__init__`"
    elif meant_it and others and not (old and len(old.targets) > 1):
        reason = f"renamed to `{new.name}`, this would refer to `{others[0]}`, not to the module"
    elif not meant_it and any(map(names_it, new.targets)):
        reason = f"this `{new.name}` would refer to the moved module"
    else:
        return
    rule, related = relocation.displaced[stem].rule, (place_of(relocation, stem),)
    yield Finding(*place, old.name if old else name_of(stem), reason, rule, "captured", related, fix)
