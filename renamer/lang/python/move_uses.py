"""Following a moved module through the code that uses it, once its imports are rewritten."""

import re
from collections.abc import Sequence

from renamer.lang.layout import folder_of, is_within, name_of
from renamer.lang.python.modules import join
from renamer.lang.python.move_file import MovedNames, Zone
from renamer.lang.python.move_map import Parts, parts_below, stem_of_symbol
from renamer.lang.python.move_targets import locate
from renamer.lang.python.move_text import Imported, Statement, Word, names_of, statements, words_before
from renamer.lang.python.syntax import parse
from renamer.model import Edit, EditKind, Kind, Occurrence, Role

_ASSIGNED = re.compile(rb"[ \t]*=(?!=)")


def modules_among(file: MovedNames, found: Occurrence) -> list[str]:
    """The displaced modules that an occurrence may name by their own name."""
    modules = (symbol for symbol in found.targets if symbol.kind is Kind.MODULE and not symbol.outside)
    stems = (stem_of_symbol(symbol) for symbol in modules if symbol.name == found.name)
    return [stem for stem in stems if stem in file.relocation.displaced]


def follow_uses(file: MovedNames) -> None:
    for found in sorted(file.occurrences.values(), reverse=True):  # the last name of a chain decides it
        is_name = found.role in (Role.USE, Role.DECLARATION) or found.doubt  # such as a string for `getattr`
        if is_name and found.start not in file.settled and (stems := modules_among(file, found)):
            _follow_use(file, found, stems[0])


def _follow_use(file: MovedNames, found: Occurrence, stem: str) -> None:
    word, zone = Word(found.start, found.end, found.name), file.zone(found.start)
    rule = file.relocation.displaced[stem].rule
    chain = [*words_before(file.data, found.start, file.codec, zone is Zone.CODE), word]
    imported = [bound for _, _, bound in bound_modules(file, chain[0].name)]
    if imported and not any(imported):
        file.leave(word, "refers to a library", rule, "other")
        return
    edits = follow_chain(file, chain, stem, rule)
    doubt = file.doubts.get(stem) or found.doubt or found.guess or _mixture(file, found, stem)
    file.propose(edits, doubt)
    if not doubt:
        file.to_prove.update((edit, modules_among(file, found)) for edit in edits if edit.start < edit.end)
    if zone is not Zone.PROSE:
        file.reached.setdefault(stem, found.start)
    is_assigned = len(chain) == 1 and _ASSIGNED.match(file.data, found.end)  # `except ImportError: x = None`
    if is_assigned and any(b"." in edit.new for edit in edits):
        reason = f"`{found.name}` is also assigned to, so it cannot become a dotted name"
        file.refuse(found.start, stem, reason, rule, "captured", "import the module with `as` first")


def _mixture(file: MovedNames, found: Occurrence, stem: str) -> str:
    """Why one new name would not serve all that the occurrence may mean."""
    destination = file.relocation.destination
    for symbol in found.targets:
        is_module = symbol.kind is Kind.MODULE and not symbol.outside
        if not is_module or name_of(destination(stem_of_symbol(symbol))) != name_of(destination(stem)):
            return f"may be the moved module or `{symbol}`"
    return ""


def follow_chain(file: MovedNames, chain: Sequence[Word], stem: str, rule: int) -> list[Edit]:
    """Respell a dotted name that ends in the module at `stem`."""
    relocation, kind = file.relocation, file.kind_at(chain[-1].start)
    kind = EditKind.CODE if kind is EditKind.STRING else kind  # this string works as a name
    new = relocation.destination(stem)
    if not relocation.changes_package(stem):
        return file.respelling(chain[-1:], (name_of(new),), kind, rule)
    first, top = _route(file, chain, stem)
    binding = _binding(file, chain[0], top) if first == 0 else None
    by_full_name = binding and not binding[0].source_span and not binding[1].alias
    if first == 0 and file.zone(chain[0].start) in (Zone.STRING, Zone.SETTINGS):
        target = locate(file, names_of(chain))
        if target and target.stem == stem and not target.doubt:
            return file.respelling(chain, relocation.absolute_name(stem, target.root or "")[0], kind, rule)
    if binding and by_full_name:
        parts = relocation.absolute_name(stem, folder_of(top), file.path)[0]
        stays_bound = top != stem and is_within(new, relocation.destination(top))
        edits = file.respelling(chain, parts, kind, rule)
        return edits if stays_bound else edits + _ensuring(file, binding[0], chain[0], stem, parts)
    if top != stem and new != relocation.destination(top) and is_within(new, relocation.destination(top)):
        return file.respelling(chain[first + 1 :], parts_below(new, relocation.destination(top)), kind, rule)
    if top == stem or not binding or is_imported_by_package(file, stem):
        return file.respelling(chain[-1:], (name_of(new),), kind, rule)
    parts = relocation.usual_name(stem)
    return file.respelling(chain, parts, kind, rule) + _ensuring(file, binding[0], chain[0], stem, parts)


def _route(file: MovedNames, chain: Sequence[Word], stem: str) -> tuple[int, str]:
    """How far back the chain runs through the module's own packages: an index, and the package there."""
    index = len(chain) - 1
    while index and folder_of(stem):
        word = chain[index - 1]
        if word.name != name_of(folder_of(stem)) and (index > 1 or not _binding(file, word, folder_of(stem))):
            break
        index, stem = index - 1, folder_of(stem)
    return index, stem


def bound_modules(file: MovedNames, name: str) -> list[tuple[Statement, Imported, str]]:
    """Each import that binds this name, with the stem that it would have as a module."""
    bound = []
    for statement, item in file.bindings(name):
        parts = names_of(item.words)
        if statement.source_span:
            target = locate(file, names_of(statement.source), statement.level)
            stem = target and join(target.stem, parts[0])
        else:
            target = locate(file, parts)
            stem = target and (target.stem if item.alias else join(target.root or "", parts[0]))
        bound.append((statement, item, stem or ""))
    return bound


def _binding(file: MovedNames, word: Word, stem: str) -> tuple[Statement, Imported] | None:
    """The import that makes `word` this module: the nearest one above, of code for code."""
    in_code = file.zone(word.start) is Zone.CODE
    found = [
        (statement, item)
        for statement, item, bound in bound_modules(file, word.name)
        if bound == stem and (not in_code or file.zone(statement.start) is Zone.CODE)
    ]
    if in_code:
        found = [binding for binding in found if _is_visible(file, binding[0], word)] or found
    above = [binding for binding in found if binding[0].start < word.start]
    return above[-1] if above else next(iter(found), None)


def _is_visible(file: MovedNames, statement: Statement, word: Word) -> bool:
    """Whether every function that holds the statement holds the word."""
    node = parse(file.data).descendant_for_byte_range(statement.start, statement.start)
    while node and node.type != "function_definition":
        node = node.parent
    return not node or node.start_byte <= word.start < node.end_byte


def _ensuring(file: MovedNames, statement: Statement, use: Word, stem: str, parts: Parts) -> list[Edit]:
    """Import a module by its full name below `statement`, unless one of the file's imports will."""
    in_code = file.zone(use.start) is Zone.CODE
    for other, item in file.bindings(use.name):
        target = None if other.source_span or item.alias else locate(file, names_of(item.words))
        if target and is_within(target.stem, stem) and (not in_code or _is_visible(file, other, use)):
            return []
    line = f"{statement.keyword} {'.'.join(parts)}"
    return file.adding(statement, [line], file.relocation.displaced[stem].rule)


def is_imported_by_package(file: MovedNames, stem: str) -> bool:
    """Whether its package's `__init__` binds the module by name, and so will wherever it goes."""
    name = name_of(stem)
    return any(
        item.bound.name == name and (statement.source_span or item.alias)
        for path in file.relocation.module(folder_of(stem)).files[:1]
        for statement in statements(file.python.tree.read(path), "utf-8")
        for item in statement.items
    )
