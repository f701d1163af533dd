"""Import cycles that a move closes: importing a module runs the `__init__` of its new package first."""

from collections.abc import Iterator, Mapping

from renamer.lang.layout import ancestors, is_within, name_of
from renamer.lang.lines import line_start
from renamer.lang.python.modules import stem_of
from renamer.lang.python.move_file import MovedNames
from renamer.lang.python.move_map import Relocation
from renamer.lang.python.move_text import names_of, statements
from renamer.model import Finding, Place


def new_cycles(relocation: Relocation, files: Mapping[str, MovedNames]) -> Iterator[Finding]:
    """Whether a cycle fails depends on what is imported first, so it is for the user to say."""
    loads: dict[str, set[str]] = {}
    for file in files.values():
        for stem, start in file.reached.items():
            if start != line_start(file.data, start) or not relocation.changes_package(stem):
                continue
            importer = relocation.path_after(file.path)
            for new in ancestors(relocation.destination(stem)):
                old = relocation.origins.get(new, new)
                package = relocation.before.at(old)
                if is_within(importer, new) or is_within(stem, old) or not package or not package.files:
                    continue
                if old not in loads:
                    loads[old] = _loaded_by(relocation, old)
                if stem_of(file.path) in loads[old]:
                    reason = f"would first run `{new}`, which imports this file in turn"
                    rule, related = relocation.displaced[stem].rule, (Place(package.files[0]),)
                    yield Finding(file.path, start, name_of(stem), reason, rule, "cycle", related)


def _loaded_by(relocation: Relocation, package: str) -> set[str]:
    """The modules that importing a package loads at once, but for those above it, which have started."""
    running = set(ancestors(package))
    loaded, waiting = {package}, [package]
    while waiting:
        for path in relocation.module(waiting.pop()).files[:1]:
            imported = {
                above for stem in _top_imports(relocation, path) for above in (stem, *ancestors(stem))
            }
            waiting += imported - loaded - running
            loaded |= imported - running
    return loaded


def _top_imports(relocation: Relocation, path: str) -> Iterator[str]:
    data = relocation.tree.read(path)
    for statement in statements(data, "utf-8"):
        if statement.start == line_start(data, statement.start):
            source = names_of(statement.source)
            for parts in (source, *(source + names_of(item.words) for item in statement.items)):
                if module := relocation.before.resolve(parts, path, statement.level):
                    yield module.stem
