"""Refusing moves after which a name would reach something else."""

from __future__ import annotations

import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from renamer.lang.hits import seek
from renamer.lang.layout import ancestors, folder_of, is_within, name_of
from renamer.lang.python.modules import Module
from renamer.lang.python.move_captures import captures
from renamer.lang.python.move_file import MovedNames, Zone, attribute, place_of
from renamer.lang.python.move_map import Relocation, anchor_of, stem_of_symbol
from renamer.lang.python.move_text import Word
from renamer.model import Edit, Finding, Kind, Place, Symbol, by_path

if TYPE_CHECKING:
    from renamer.lang.python.language import Python

_OTHER_NAME = "choose another name"


def conflicts(
    python: Python, relocation: Relocation, files: Mapping[str, MovedNames], others: Sequence[Edit]
) -> Iterator[Finding]:
    """`others` are the edits of the rules that rename symbols."""
    pending, renamed = sorted(relocation.pending), by_path(others)
    reached = {
        stem: Place(file.path, start) for file in files.values() for stem, start in file.reached.items()
    }
    for stem in pending:
        if stem in reached:
            yield from _unreachable(python, relocation, stem, reached[stem], renamed)
    yield from _shadowed_imports(python, relocation, pending)
    yield from captures(python, relocation, files, others)


def _unreachable(
    python: Python, relocation: Relocation, stem: str, use: Place, renamed: Mapping[str, list[Edit]]
) -> Iterator[Finding]:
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
        for symbol in _attributes_after(python, package, name_of(new), renamed.get(package.files[0], [])):
            if symbol.outside or _is_attribute(relocation, symbol, stem):
                reason = f"importing `{name_of(new)}` would replace its package's attribute, `{symbol}`"
                yield conflict(reason, "already-declared", Place(package.files[0]))


def _attributes_after(python: Python, package: Module, name: str, edits: Sequence[Edit]) -> list[Symbol]:
    """What a package will call `name`, once the edits of its `__init__` are made."""
    data = python.tree.read(package.files[0])
    changes = {
        data[edit.start : edit.end].decode(errors="replace"): edit.new.decode(errors="replace")
        for edit in edits
    }
    holders = [old for old in dict.fromkeys([name, *changes]) if changes.get(old, old) == name]
    symbols = [symbol for old in holders for symbol in attribute(python, package, old)]
    # A star import of a library may supply any name.
    return [symbol for symbol in symbols if not symbol.outside or symbol.name.encode() in data]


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
    for path in seek(python.tree, [name for name in arrivals if name.isidentifier()]).hits:
        file = MovedNames(python, relocation, path)
        for word in _first_names(file) if file.is_source else ():
            for arrival, stem in arrivals.get(word.name, {}).items():
                if _takes_over(relocation, path, word.name, arrival):
                    reason = f"`{arrival}` would hide the `{word.name}` that this imports"
                    rule = relocation.displaced[stem].rule
                    file.refuse(word.start, stem, reason, rule, "captured", _OTHER_NAME)
        yield from file.proposal.conflicts


def _first_names(file: MovedNames) -> Iterator[Word]:
    """Those with which the file's absolute imports start."""
    for statement in file.statements:
        if not statement.level and file.zone(statement.start) is Zone.CODE:
            yield from statement.source[:1] or [item.words[0] for item in statement.items]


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
