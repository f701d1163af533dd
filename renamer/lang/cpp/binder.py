"""From hits to occurrences: first every declaration of the sought names, then every use."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from renamer.lang.cpp.analysis import Analysis
from renamer.lang.cpp.directives import MacroNames
from renamer.lang.cpp.lexer import RegionKind
from renamer.lang.cpp.macros import Macro
from renamer.lang.cpp.meaning import Meaning, merged
from renamer.lang.cpp.neighbours import may_declare
from renamer.lang.cpp.readings import Reading, Readings
from renamer.lang.cpp.scopes import Declaration, Form
from renamer.lang.cpp.shortcuts import SoleSymbol
from renamer.lang.cpp.sites import Site
from renamer.lang.cpp.symbols import is_local
from renamer.lang.cpp.uses import Uses
from renamer.lang.cpp.words import held
from renamer.lang.protocol import Hit
from renamer.model import Occurrence, Place, Role, Symbol
from renamer.workers import spread

Hits = Mapping[str, Sequence[Hit]]

_USES_WORTH_A_FORK = 1500
_INCLUDES = (b"include", b"include_next", b"import", b"embed")
_MESSAGES = (b"error", b"warning", b"region", b"ident")


class Written(NamedTuple):
    """A hit in code or in a macro's body."""

    at: Place
    end: int
    word: str
    macro: Macro | None  # whose body holds it
    may_declare: bool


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
        written, occurrences = self.declare(hits)
        pending: dict[str, list[tuple[Hit, Written]]] = {}
        for hit, each in written:
            sole = self._sole_symbol(each.word) if shortcuts and not each.may_declare else None
            if sole and sole.is_meant(each.at.path, self._project.source(each.at.path).text, hit.start):
                occurrences.append(Occurrence(each.at.path, *hit, Role.USE, (sole.symbol,)))
            else:
                pending.setdefault(each.at.path, []).append((hit, each))
        jobs = self._project.tree.jobs if sum(map(len, pending.values())) >= _USES_WORTH_A_FORK else 1
        for found in spread(self._resolve_all, _in_shares(list(pending.values()), jobs), jobs):
            occurrences += found
        return occurrences

    def declare(self, hits: Hits) -> tuple[list[tuple[Hit, Written]], list[Occurrence]]:
        """Register the declarations. Gives the hits that need a look-up, and the occurrences of the rest."""
        written: list[tuple[Hit, Written]] = []
        in_directives: list[tuple[str, Hit]] = []
        occurrences = []
        for path, found in hits.items():
            for hit in found:
                sorted_out = self._sort_out(path, hit)
                if isinstance(sorted_out, Written):
                    written.append((hit, sorted_out))
                elif sorted_out is None:
                    in_directives.append((path, hit))
                else:
                    occurrences.append(Occurrence(path, *hit, sorted_out))
        self.macro_names.note(in_directives)
        occurrences += (
            _occurrence(path, hit, self.macro_names.in_directive(path, hit)) for path, hit in in_directives
        )
        sought = self.analysis.index.sought
        declared: dict[str, list[Declaration]] = {
            held(hit.name): [] for found in hits.values() for hit in found
        }
        for _, each in written:
            if each.may_declare and each.word not in sought:
                declared.setdefault(each.word, []).extend(self._declared_by(each))
        for word, declarations in declared.items():
            self.analysis.index.register(word, declarations)
        return written, occurrences

    def _sort_out(self, path: str, hit: Hit) -> Written | Role | None:
        """A role that needs no more work; or None for a name in a directive, which can only be a macro's."""
        source = self._project.source(path)
        start, end, _ = hit
        directive = source.directive_at(start)
        if mask := source.mask_at(start):
            if mask.kind is RegionKind.COMMENT:
                return Role.COMMENT
            if directive and directive.name == b"pragma" and source.data.endswith(b'_macro("', 0, start):
                return None
            is_path = directive and (directive.name in _INCLUDES or directive.name.endswith(b"if"))
            return Role.PATH if is_path and mask.kind is RegionKind.STRING else Role.STRING
        at, macro = Place(path, start), None
        if directive is None:
            buffer = source.code_at(start)
            if source.data[end : end + 1] in (b'"', b"'") and hit.name in ("L", "R", "U", "u", "u8"):
                return Role.STRING
        elif directive.name in _MESSAGES or start < directive.rest:
            return Role.STRING
        elif source.text.code.find("<", directive.rest, start) >= 0 and self._project.names_a_file(at):
            return Role.PATH
        else:
            buffer, macro = source.text, self._project.macro_around(at)
            word = buffer.code[start:end]
            is_in_body = macro is not None and start >= macro.body_start and word not in macro.parameters
            if not is_in_body and not (
                directive.name == b"pragma" and self.macro_names.is_pragma_operand(at)
            ):
                return None
        is_candidate = may_declare(buffer, start, end)
        if is_candidate and macro:
            is_candidate = self.readings.may_declare_at_a_call(macro, at)
        return Written(at, end, buffer.code[start:end], macro, is_candidate)

    def _declared_by(self, written: Written) -> Iterator[Declaration]:
        if self.macro_names.replaces(written.word, written.at, written.end, surely=True):
            return
        try:
            sites = self._reading(written).sites
        except RecursionError:
            return
        for site in sites:
            if site.declaration and site.declaration.form is not Form.CONSTRUCTOR:
                yield site.declaration
            elif site.statement.declarations:
                yield from (
                    each
                    for each in site.statement.declarations
                    if each.form is Form.USING and each.start == site.offset
                )

    def _reading(self, written: Written) -> Reading:
        reading = self._read.get(written.at)
        if reading is None:
            if written.macro:
                reading = self._reading_in_macro(written, written.macro)
            elif self._project.source(written.at.path).directive_at(written.at.start):
                reading = self.readings.in_pragma(written.at, written.word)
            else:
                reading = self.readings.in_code(written.at)
            if written.may_declare:
                self._read[written.at] = reading
        return reading

    def _reading_in_macro(self, written: Written, macro: Macro) -> Reading:
        rehearsed = self.readings.rehearsed(macro, written.at)
        if rehearsed.sites and all(self._is_the_same_at_any_call(site, written) for site in rehearsed.sites):
            return rehearsed._replace(is_partial=False)
        return self.readings.in_body(macro, written.at)

    def _is_the_same_at_any_call(self, site: Site, written: Written) -> bool:
        """So are the macro's own locals, and names qualified from the top."""
        unit, frame = site.scope.unit, site.frames[-1]
        if declaration := site.declaration:
            return is_local(declaration) and declaration.scope.real.unit is unit
        if written.may_declare or written.word not in self.analysis.index.sought:
            return False
        meaning = self.uses.meaning(site)
        if meaning.guess or len(meaning.targets) != 1:
            return False
        found = self.analysis.lookup.unqualified(written.word, site.scope, site.offset).declarations
        is_own = bool(found) and found[0].scope.real.unit is unit
        return frame.at(-1).text in ("::", ".", "->") or is_own or self._sole_symbol(written.word) is not None

    def _sole_symbol(self, word: str) -> SoleSymbol | None:
        if word not in self._sole:
            declarations = self.analysis.index.sought[word]
            symbols = set(map(self.analysis.symbols.of, declarations))
            symbol = symbols.pop() if len(symbols) == 1 and not self.macro_names.is_macro(word) else None
            is_plain = symbol is not None and not symbol.outside and not any(map(is_local, declarations))
            self._sole[word] = (
                SoleSymbol(self.analysis, symbol, declarations) if symbol and is_plain else None
            )
        return self._sole[word]

    def _resolve_all(self, share: list[tuple[Hit, Written]]) -> list[Occurrence]:
        occurrences = []
        for hit, written in share:
            try:
                meaning = self._meaning(written)
            except RecursionError:
                meaning = self.uses.anything(written.word, "the code around it is nested too deeply")
            occurrences.append(_occurrence(written.at.path, hit, meaning))
        return occurrences

    def _meaning(self, written: Written) -> Meaning:
        word, at = written.word, written.at
        macros = self.macro_names.replaces(word, at, written.end)
        if macros and self.macro_names.replaces(word, at, written.end, surely=True):
            as_argument = None if written.macro else self.readings.macro_use(at)
            if as_argument is None:
                return Meaning(macros)
            return Meaning() if as_argument.is_partial else Meaning(macros, doubt=as_argument.doubt)
        reading = self._reading(written)
        meanings = [self.uses.meaning(site) for site in reading.sites]
        meaning = merged([Meaning(doubt=reading.doubt), *meanings])
        if reading.is_partial and len(reading.sites) > 1 and len(meaning.targets) > 1:
            meaning = merged([meaning, self.uses.anything(word, "the macro has too many calls to follow")])
        if macros or (reading.sites and (meaning.guess or not meaning.targets)):
            meaning = self._with_macros(meaning, macros, written)
        if (
            len(meaning.targets)
            and self._sole_symbol(word) is None
            and self._is_in_broken_code(written, meaning)
        ):
            return merged(
                [meaning, self.uses.anything(word, "its brackets do not pair, so its scope is not known")]
            )
        return meaning

    def _with_macros(self, meaning: Meaning, in_force: tuple[Symbol, ...], written: Written) -> Meaning:
        """Add the macros that replace it in some `#if` arm; or, where nothing else was found, any."""
        if in_force:
            own = tuple(symbol for symbol in meaning.targets if not symbol.outside and not meaning.guess)
            return meaning._replace(targets=(*in_force, *own), guess="")
        if self._project.source(written.at.path).text.before(written.at.start)[0] in (".", "->", "::"):
            return meaning
        return meaning._replace(
            targets=(*meaning.targets, *self.macro_names.out_of_sight(written.word, written.at))
        )

    def _is_in_broken_code(self, written: Written, meaning: Meaning) -> bool:
        units = self.analysis.preprocessor.units(written.at.path, written.at.start)
        return written.macro is None and not meaning.declares and units[0].buffer.is_flawed(written.at.start)


def _occurrence(path: str, hit: Hit, meaning: Meaning) -> Occurrence:
    role = Role.DECLARATION if meaning.declares else Role.USE
    return Occurrence(path, *hit, role, meaning.targets, meaning.guess, meaning.doubt)


def _in_shares(files: list[list[tuple[Hit, Written]]], count: int) -> list[list[tuple[Hit, Written]]]:
    """Neighbouring files go together, since they need the same headers."""
    hits = [each for file in files for each in file]
    size = -(-len(hits) // count) or 1
    return [hits[start : start + size] for start in range(0, len(hits), size)]
