"""What import statements reach."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from renamer.lang.python.bindings import Binding, Form
from renamer.lang.python.modules import Module
from renamer.lang.python.syntax import above, field
from renamer.lang.python.values import Origin, Outside, Route, Stage

if TYPE_CHECKING:
    from tree_sitter import Node

    from renamer.lang.python.program import Program
    from renamer.lang.python.source import Source

Imported = Sequence[Module | Outside]


def parts_named(dotted_name: Node, source: Source) -> Route:
    return tuple(source.text(node) for node in dotted_name.children if node.type == "identifier")


def _item_of(binding: Binding) -> tuple[Node, Route]:
    """The statement that makes a binding, and the name that it imports for it."""
    item = above(binding.node)
    name = field(item, "name") if item.type == "aliased_import" else item
    return above(item), parts_named(name, binding.scope.source)


class Imports:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._read_from: dict[Node, Imported] = {}

    def bound_by(self, binding: Binding) -> list[Origin]:
        """What an import binds to a name."""
        (statement, parts), source = _item_of(binding), binding.scope.source
        if statement.type != "import_statement":
            return self.taken(statement, source, "".join(parts[:1]))
        is_aliased = above(binding.node).type == "aliased_import"
        return list(self.modules_at(parts, len(parts) if is_aliased else 1, source))

    def taken(self, statement: Node, source: Source, name: str) -> list[Origin]:
        """What `from ... import` gets under a name."""
        return [
            origin for module in self.read_from(statement, source) for origin in self.within(module, name)
        ]

    def within(self, module: Module | Outside, name: str) -> list[Origin]:
        if isinstance(module, Outside):
            return [Outside((*module.route, name))]
        found = self._program.names.exported(module, name)
        return found if found or not module.is_package else [Outside((*module.parts, name), Stage.ABSENT)]

    def read_from(self, statement: Node, source: Source) -> Imported:
        """The module between `from` and `import`."""
        if statement not in self._read_from:
            self._read_from[statement] = self.part_of_source(statement, source, None)
        return self._read_from[statement]

    def part_of_source(self, statement: Node, source: Source, count: int | None) -> Imported:
        """What the first `count` parts of the name between `from` and `import` stand for."""
        node, level = field(statement, "module_name"), 0
        if node.type == "relative_import":
            level, node = source.text(node.children[0]).count("."), node.children[-1]
        parts = parts_named(node, source)
        return self.modules_at(parts, count or len(parts), source, level)

    def modules_at(self, parts: Route, count: int, source: Source, level: int = 0) -> Imported:
        """The module that the first `count` parts of an imported name stand for."""
        found = [] if source.outside else self._in_repository(parts, count, source, level)
        package = source.module.package
        base = package[: len(package) - level + 1] if level else ()
        return found or [Outside((*base, *parts[:count]) or (".",))]

    def _in_repository(self, parts: Route, count: int, source: Source, level: int) -> Imported:
        modules = self._program.modules
        for known in range(len(parts), count - 1, -1):  # the later parts tell apart namesakes
            if candidates := modules.candidates(parts[:known], source.path, level):
                stems = (module.stem.rsplit("/", known - count)[0] for module in candidates)
                return [module for stem in stems if (module := modules.at(stem))]
        holders = self._in_repository(parts, count - 1, source, level) if count > 1 else []
        supplied = (origin for holder in holders for origin in self.within(holder, parts[count - 1]))
        return [origin for origin in supplied if isinstance(origin, Module | Outside)]

    def without_source(self, binding: Binding) -> list[Route]:
        """The modules that an import names and of which the repository has no Python."""
        source = binding.scope.source
        statement, parts = (above(binding.node), ()) if binding.form is Form.STAR else _item_of(binding)
        if statement.type == "import_statement":
            named = self.modules_at(parts, len(parts), source)
        else:
            named = [m for m in self.read_from(statement, source) if isinstance(m, Outside) or m.files]
            private = self.taken(statement, source, parts[0]) if parts and parts[0].startswith("_") else []
            named += [
                found for found in private if isinstance(found, Outside) and found.stage is Stage.ABSENT
            ]
        own = [module for module in named if isinstance(module, Module)]
        routes = [module.route for module in named if isinstance(module, Outside)]
        return routes + [module.parts for module in own if not self._program.sources_of(module)]
