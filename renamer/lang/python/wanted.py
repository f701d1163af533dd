"""Which of a name's symbols the rules may mean, so that less work goes into the others."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from renamer.lang.protocol import Sought
from renamer.lang.python.bindings import Binding
from renamer.lang.python.scopes import ScopeKind
from renamer.lang.python.values import Outside, Route
from renamer.model import Symbol
from renamer.rules.rule import Rules
from renamer.rules.symbols import parse_symbol

if TYPE_CHECKING:
    from renamer.lang.python.program import Program


class Wanted:
    def __init__(self, program: Program, rules: Rules) -> None:
        self._rules = rules
        self._program = program
        self._sought = Sought({}, {})
        self._bindings: dict[str, list[Binding]] = {}

    def take(self, sought: Sought) -> None:
        self._sought = sought
        self._bindings.clear()

    @property
    def shortcuts(self) -> bool:
        return self._sought.shortcuts

    def is_sought(self, name: str) -> bool:
        return name in self._sought.qualifiers

    def bindings(self, name: str) -> list[Binding]:
        """What a name's qualifiers lead to. None, where any symbol of that name may be meant."""
        if name not in self._bindings:
            qualifiers = self._sought.qualifiers.get(name, ())
            found = [list(self._qualified(name, qualifier)) for qualifier in qualifiers if qualifier]
            is_narrow = self.shortcuts and all(found) and () not in qualifiers
            self._bindings[name] = [binding for group in found for binding in group] if is_narrow else []
        return self._bindings[name]

    def _qualified(self, name: str, qualifier: Route) -> Iterator[Binding]:
        program = self._program
        origins = program.routes.from_top((*qualifier, name))
        for scope in program.routes.scopes_ending(qualifier):
            is_class = scope.kind is ScopeKind.CLASS
            origins += program.classes.declared(scope, name) if is_class else scope.bindings.get(name, [])
        return (origin for origin in origins if isinstance(origin, Binding))

    def includes(self, symbol: Symbol) -> bool:
        bindings = self.bindings(symbol.name)
        return not bindings or symbol in self._program.names.symbols(bindings)

    def of_library_class(self, cls: Route, name: str) -> list[Outside]:
        """Those of `of_libraries` that a library's class has, itself or by inheritance."""
        named = self.of_libraries(name)
        bases = (
            {(base.names[0], base.name) for base in self._program.libraries.ancestors(cls)}
            if named
            else set()
        )
        return [each for each in named if (each.route[0], each.route[-2]) in {(cls[0], cls[-1]), *bases}]

    def of_libraries(self, name: str) -> list[Outside]:
        """The members of libraries' classes that `external` rules name."""
        named = (parse_symbol(rule.old) for rule in self._rules.renames if rule.external)
        classes = (found.qualifier for found in named if found.language == "python" and found.last == name)
        return [Outside((*route, name)) for route in classes if route[-1][:1].isupper()]
