"""Settling a use from the tokens beside it, where the repository declares just one thing of that name."""

import re
from functools import cached_property

from renamer.lang.cpp import standard
from renamer.lang.cpp.analysis import Analysis
from renamer.lang.cpp.buffer import find_word
from renamer.lang.cpp.calls import takes_anything
from renamer.lang.cpp.index import holder_of
from renamer.lang.cpp.neighbours import qualifier_before
from renamer.lang.cpp.scopes import Declaration, Form, Level
from renamer.lang.cpp.symbols import is_local
from renamer.lang.cpp.words import held
from renamer.model import Symbol


class SoleSymbol:
    def __init__(self, analysis: Analysis, symbol: Symbol, declarations: list[Declaration]) -> None:
        self._project = analysis.project
        self.symbol = symbol
        self._scope = [held(part) for part in symbol.scope]
        self._paths = {each.place.path for each in declarations}
        first = next((each for each in declarations if not each.qualifier), declarations[0])
        self._is_in_namespace = holder_of(first).level is Level.NAMESPACE
        self._namespace = first.scope.namespace
        self._spells_namespace: dict[str, bool] = {}
        self._reach: dict[str, list[tuple[int, int]]] = {}

    @staticmethod
    def of(analysis: Analysis, word: str) -> "SoleSymbol | None":
        declarations = analysis.index.sought.get(word, [])
        symbols = set(map(analysis.symbols.of, declarations))
        symbol = symbols.pop() if len(symbols) == 1 else None
        if (
            symbol is None
            or symbol.outside
            or any(is_local(each) or takes_anything(each) for each in declarations)
        ):
            return None
        usings = (each for each in analysis.index.anywhere(word) if each.form is Form.USING)
        if any(analysis.lookup.used(using).library for using in usings):
            return None
        return SoleSymbol(analysis, symbol, declarations)

    def is_meant(self, path: str, start: int) -> bool:
        """False leaves the question to the full look-up."""
        qualifier, previous = qualifier_before(self._project.source(path).text, start)
        if previous in (".", "->", "template", "goto") or (self.symbol.home and path != self.symbol.home):
            return False
        if qualifier:
            return self._fits(qualifier, path)
        if (
            not self._is_in_namespace
            or self.symbol.name in standard.OVERLOADED
            or standard.is_standard_name(self.symbol.name)
        ):
            return False
        if path not in self._reach:
            self._reach[path] = self._where_it_is_seen(path)
        return any(first < start < last for first, last in self._reach[path])

    def _fits(self, qualifier: list[str], path: str) -> bool:
        if self._scope and qualifier in (self._scope, ["", *self._scope]):
            return True
        if qualifier != self._scope[-len(qualifier) :]:
            return False
        if path not in self._spells_namespace:  # a file that does not may mean a library's class
            code = self._project.source(path).text.code
            self._spells_namespace[path] = all(
                find_word(code, name, 0, len(code)) >= 0 for name in self._namespace[-1:]
            )
        return self._spells_namespace[path]

    def _where_it_is_seen(self, path: str) -> list[tuple[int, int]]:
        """The parts of a file that lie within its namespace, or after a using directive for that."""
        buffer = self._project.source(path).code
        if self._paths.isdisjoint(self._project.closure(path)):
            return []
        if not self._namespace:
            return [(0, len(buffer.code))]
        spans = []
        for match in self._openings.finditer(buffer.code):
            if match[0].endswith("{"):
                spans.append((match.end(), buffer.group_ends[match.end() - 1]))
            elif buffer.code.endswith("\nusing ", 0, match.start()):
                spans.append((match.end(), len(buffer.code)))
        return spans

    @cached_property
    def _openings(self) -> re.Pattern[str]:
        return re.compile(rf"namespace\s++(?:\w*::)*{re.escape(self._namespace[-1])}\s*+[{{;]")
