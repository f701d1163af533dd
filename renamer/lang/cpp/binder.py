"""From hits to occurrences: first every declaration of the sought names, then every use."""

from collections.abc import Iterator

from renamer.lang.cpp.analysis import Analysis
from renamer.lang.cpp.directives import MacroNames
from renamer.lang.cpp.macros import Macro
from renamer.lang.cpp.meaning import Meaning, merged
from renamer.lang.cpp.readings import Reading, Readings
from renamer.lang.cpp.scopes import Declaration, Form
from renamer.lang.cpp.shortcuts import SoleSymbol
from renamer.lang.cpp.sites import Site
from renamer.lang.cpp.symbols import is_local
from renamer.lang.cpp.triage import Hits, Triage, Written
from renamer.lang.cpp.uses import Uses
from renamer.lang.cpp.words import held
from renamer.lang.protocol import Hit
from renamer.model import Occurrence, Place, Role, Symbol
from renamer.workers import spread

_USES_WORTH_A_FORK = 1500
_SELECTORS = (".", "->", "::")


class Binder:
    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self._project = analysis.project
        self.readings = Readings(analysis)
        self.macro_names = MacroNames(analysis)
        self.uses = Uses(analysis)
        self._read: dict[Place, Reading] = {}
        self._sole: dict[str, SoleSymbol | None] = {}

    def bind(self, hits: Hits, shortcuts: bool) -> list[Occurrence]:
        triage = self.declare(hits)
        for word in {written.word for written in triage.in_code}:
            self._sole_symbol(word)  # works out every symbol once, for all workers
        occurrences = triage.in_text
        for path, hit in triage.in_directives:
            occurrences.append(_occurrence(path, hit, self.macro_names.in_directive(path, hit)))
        pending = []
        for written in triage.in_code:
            path, hit = written.path, written.hit
            sole = (
                self._sole_symbol(written.word)
                if shortcuts and not (written.may_declare or written.is_operand)
                else None
            )
            if sole and sole.is_meant(path, hit.start):
                occurrences.append(Occurrence(path, *hit, Role.USE, (sole.symbol,)))
            else:
                pending.append(written)
        # Neighbouring files go to one worker, since they need the same headers.
        jobs = self._project.tree.jobs if len(pending) >= _USES_WORTH_A_FORK else 1
        size = len(pending) // jobs + 1
        shares = [pending[start : start + size] for start in range(0, len(pending), size)]
        return occurrences + [found for share in spread(self._resolve, shares, jobs) for found in share]

    def declare(self, hits: Hits) -> Triage:
        """Register every declaration of the names that these hits spell."""
        triage, index = Triage(self._project, hits), self.analysis.index
        self.macro_names.note(triage.in_directives)
        names = {hit.name for found in hits.values() for hit in found}
        declared: dict[str, list[Declaration]] = {held(name): [] for name in sorted(names)}
        for number, written in enumerate(triage.in_code):
            if not written.may_declare:
                continue
            if written.macro and not self.readings.may_declare_at_a_call(written.macro, written.at):
                triage.in_code[number] = written._replace(may_declare=False)
            elif written.word not in index.sought and not self.macro_names.surely_replace(written):
                declared.setdefault(written.word, []).extend(self._declared_by(written))
        for word, declarations in declared.items():
            index.register(word, declarations)
        return triage

    def _declared_by(self, written: Written) -> Iterator[Declaration]:
        for site in self._reading(written).sites:
            if site.declaration is None:  # a using-declaration is a use, and yet adds the name to its scope
                yield from (each for each in site.statement.declarations if each.start == site.offset)
            elif site.declaration.form is not Form.CONSTRUCTOR:
                yield site.declaration

    def _reading(self, written: Written) -> Reading:
        reading = self._read.get(written.at)
        if reading is None:
            if written.macro:
                reading = self._reading_in_body(written, written.macro)
            elif written.is_operand:
                reading = self.readings.as_operand(written.at, written.word)
            else:
                reading = self.readings.in_code(written.at)
            if written.may_declare:
                self._read[written.at] = reading
        return reading

    def _reading_in_body(self, written: Written, macro: Macro) -> Reading:
        rehearsed = self.readings.rehearsed(macro, written.at)
        if rehearsed.sites and all(self._is_the_same_at_any_call(site, written) for site in rehearsed.sites):
            return rehearsed
        return self.readings.in_body(macro, written.at)

    def _is_the_same_at_any_call(self, site: Site, written: Written) -> bool:
        """So are the macro's own locals, names of a known owner, and those without a namesake."""
        unit = site.scope.unit
        if declaration := site.declaration:
            return is_local(declaration) and declaration.scope.real.unit is unit
        if written.may_declare:
            return False
        meaning = self.uses.meaning(site)
        if meaning.guess or len(meaning.targets) != 1:
            return False
        if site.frames[-1].at(-1).text in _SELECTORS or self._sole_symbol(written.word):
            return True
        found = self.analysis.lookup.unqualified(written.word, site.scope, site.offset).declarations
        return bool(found) and found[0].scope.real.unit is unit

    def _sole_symbol(self, word: str) -> SoleSymbol | None:
        if word not in self._sole:
            self._sole[word] = None if self.macro_names.is_macro(word) else SoleSymbol.of(self.analysis, word)
        return self._sole[word]

    def _resolve(self, share: list[Written]) -> list[Occurrence]:
        occurrences = []
        for written in share:
            try:
                is_macro = self.macro_names.surely_replace(written)
                meaning = self._as_macro(written) if is_macro else self._as_name(written)
            except RecursionError:
                meaning = self.uses.anything(written.word, "the code around it is nested too deeply")
            occurrences.append(_occurrence(written.path, written.hit, meaning))
        return occurrences

    def _as_macro(self, written: Written) -> Meaning:
        is_replaced, doubt = (True, "") if written.macro else self.readings.fate_of_macro(written.at)
        return Meaning(self.macro_names.replacing(written), doubt=doubt) if is_replaced else Meaning()

    def _as_name(self, written: Written) -> Meaning:
        passed = () if written.macro else self.macro_names.replacing(written, is_passed=True)
        if passed and self.readings.is_called_by_a_macro(written.at):
            return Meaning(passed)
        reading = self._reading(written)
        meaning = merged([Meaning(doubt=reading.doubt), *map(self.uses.meaning, reading.sites)])
        if macros := self.macro_names.replacing(written):
            meaning = _with_macros_of_other_arms(meaning, macros)
        elif reading.sites and (meaning.guess or not meaning.targets) and not self._is_selected(written):
            unseen = self.macro_names.out_of_sight(written.word, written.at)
            meaning = meaning._replace(targets=meaning.targets + unseen)
        if meaning.targets and not self._sole_symbol(written.word):
            reason = self._why_unsure(written, reading, meaning)
            return merged([meaning, self.uses.anything(written.word, reason)]) if reason else meaning
        return meaning

    def _is_selected(self, written: Written) -> bool:
        return self._project.source(written.path).text.before(written.hit.start)[0] in _SELECTORS

    def _why_unsure(self, written: Written, reading: Reading, meaning: Meaning) -> str:
        if reading.is_partial:
            return "the macro has too many calls to follow"
        if written.macro or meaning.declares:
            return ""
        unit = self.analysis.preprocessor.units(*written.at)[0]
        is_flawed = unit.buffer.is_flawed(written.hit.start)
        return "its brackets do not pair, so its scope is not known" if is_flawed else ""


def _with_macros_of_other_arms(meaning: Meaning, macros: tuple[Symbol, ...]) -> Meaning:
    """In one `#if` arm it is a macro, and in another whatever the repository surely declares."""
    own = () if meaning.guess else tuple(symbol for symbol in meaning.targets if not symbol.outside)
    return meaning._replace(
        targets=own + macros, guess="", doubt="" if meaning.doubt == meaning.guess else meaning.doubt
    )


def _occurrence(path: str, hit: Hit, meaning: Meaning) -> Occurrence:
    role = Role.DECLARATION if meaning.declares else Role.USE
    return Occurrence(path, *hit, role, meaning.targets, meaning.guess, meaning.doubt)
