"""Settling a use from the tokens beside it, where the repository declares just one thing of that name."""

from renamer.lang.cpp import standard
from renamer.lang.cpp.analysis import Analysis
from renamer.lang.cpp.buffer import Buffer, find_word
from renamer.lang.cpp.index import holder_of
from renamer.lang.cpp.neighbours import qualifier_before
from renamer.lang.cpp.scopes import Declaration, Level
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
        self._files: dict[str, bool] = {}

    @staticmethod
    def of(analysis: Analysis, word: str) -> "SoleSymbol | None":
        declarations = analysis.index.sought.get(word, [])
        symbols = set(map(analysis.symbols.of, declarations))
        symbol = symbols.pop() if len(symbols) == 1 else None
        if symbol is None or symbol.outside or any(map(is_local, declarations)):
            return None
        return SoleSymbol(analysis, symbol, declarations)

    def is_meant(self, path: str, buffer: Buffer, start: int) -> bool:
        """False leaves the question to the full look-up."""
        qualifier, previous = qualifier_before(buffer, start)
        if previous in (".", "->", "template", "goto") or (self.symbol.home and path != self.symbol.home):
            return False
        if qualifier:
            written = qualifier[1:] if not qualifier[0] and len(qualifier) > len(self._scope) else qualifier
            if written != self._scope[len(self._scope) - len(written) :] or (written and not self._scope):
                return False
            return len(written) == len(self._scope) > 0 or self._opens_its_namespace(path, buffer)
        if not self._is_in_namespace or standard.is_standard_name(self.symbol.name):
            return False
        return self._opens_its_namespace(path, buffer) and not self._paths.isdisjoint(
            self._project.closure(path)
        )

    def _opens_its_namespace(self, path: str, buffer: Buffer) -> bool:
        """Otherwise the file is likely to mean a library's namesake."""
        if path not in self._files:
            code = buffer.code
            self._files[path] = all(find_word(code, name, 0, len(code)) >= 0 for name in self._namespace[-1:])
        return self._files[path]
