"""The facts of one binding, arranged for the questions that the planner asks."""

from collections.abc import Iterable

from renamer.lang.lines import line_end, line_start
from renamer.lang.protocol import Facts, Sought
from renamer.lang.table import Codebase
from renamer.model import Occurrence, Role, Symbol

KEEP = b"renamer: keep"
CODE_ROLES = (Role.DECLARATION, Role.USE)


def is_kept(data: bytes, offset: int) -> bool:
    """Whether a comment asks to leave this line alone."""
    return data.find(KEEP, line_start(data, offset), line_end(data, offset)) >= 0


class Index:
    def __init__(self, code: Codebase, sought: Sought, facts: Facts | None = None) -> None:
        facts = facts or code.bind(sought)
        self.code, self.sought = code, sought
        self.occurrences = sorted(facts.occurrences, key=lambda found: (found.path, found.start))
        self.by_name: dict[str, list[Occurrence]] = {}
        self.declarations: dict[Symbol, list[Occurrence]] = {}
        self._symbols: dict[str, dict[Symbol, None]] = {}
        for found in self.occurrences:
            self.by_name.setdefault(found.name, []).append(found)
            for symbol in found.targets:
                self._symbols.setdefault(symbol.name, {})[symbol] = None
            if found.role is Role.DECLARATION and found.targets:
                # One token in a C++ macro declares a member in every class that calls it.
                for symbol in found.targets if found.targets[0].language == "cpp" else found.targets[:1]:
                    self.declarations.setdefault(symbol, []).append(found)
        self._families = _merged(facts.families)

    def symbols(self, name: str) -> list[Symbol]:
        return list(self._symbols.get(name, ()))

    def family(self, symbol: Symbol) -> list[Symbol]:
        """The symbol and all that must be renamed with it."""
        return self._families.get(symbol) or [symbol]

    def is_alias(self, symbol: Symbol) -> bool:
        """Whether it is declared only on kept lines, as an old name left behind is."""
        declared = self.declarations.get(symbol, ())
        return bool(declared) and all(self.is_kept(found) for found in declared)

    def is_kept(self, found: Occurrence) -> bool:
        return is_kept(self.code.tree.read(found.path), found.start)

    def own_declarations(self, symbol: Symbol) -> list[Occurrence]:
        """Those outside excluded folders. A symbol without any is not the repository's to rename."""
        declared = () if symbol.outside or self.is_alias(symbol) else self.declarations.get(symbol, ())
        return [found for found in declared if found.path not in self.code.rules.exclude]


def _merged(groups: Iterable[tuple[Symbol, ...]]) -> dict[Symbol, list[Symbol]]:
    families: dict[Symbol, list[Symbol]] = {}
    for group in groups:
        parts = {id(part): part for symbol in group for part in [families.setdefault(symbol, [symbol])]}
        largest, *others = sorted(parts.values(), key=len, reverse=True)
        for part in others:
            largest += part
            families.update(dict.fromkeys(part, largest))
    return families
