"""Where the compiler reads a token: in place, or in what the macros around it expand to."""

import re
from typing import NamedTuple

from renamer.lang.cpp.analysis import Analysis
from renamer.lang.cpp.buffer import NOTHING, Token, split, token_at
from renamer.lang.cpp.callers import MOST_CALLS, Callers, call_at
from renamer.lang.cpp.macros import Expander, Expansion, Macro, Piece
from renamer.lang.cpp.neighbours import may_declare
from renamer.lang.cpp.preprocessor import PLACEHOLDER, Call, placeholder
from renamer.lang.cpp.scopes import Level, Unit
from renamer.lang.cpp.sites import Frame, Site, locate
from renamer.lang.cpp.words import LETTERS, OPERATOR_WORDS, shown
from renamer.model import Place

_BINDS_THE_NEXT_NAME = frozenset({".", "->", "::", "~", "*", "&", "&&", ">", "{", ":"})
_NO_KEY = re.compile(rb"[^\w./:-]")


class Reading(NamedTuple):
    sites: list[Site]
    doubt: str = ""  # a macro makes more of it than a name
    is_partial: bool = False  # there are more sites than these


class Readings:
    def __init__(self, analysis: Analysis) -> None:
        self._preprocessor, self._project = analysis.preprocessor, analysis.project
        self.callers = Callers(analysis)
        self._binding: dict[tuple[Macro, int, int], bool] = {}

    def in_code(self, at: Place) -> Reading:
        readings = [self._in_unit(unit, at) for unit in self._preprocessor.units(at.path, at.start)]
        return readings[0] if len(readings) == 1 else _joined(readings)

    def _in_unit(self, unit: Unit, at: Place) -> Reading:
        site = locate(unit, at.start)
        call = self._deciding_call(site)
        if call is None:
            return Reading([site])
        expansions = self._preprocessor.expand_each_way(call)
        if not all(each.trace.is_complete for each in expansions):
            return Reading([site], f"`{shown(call.name.text)}` is too large to expand")
        # An argument that the macro drops is still written as a name.
        if not any(at in each.trace.pasted or each.copies(at) for each in expansions):
            return Reading([site])
        return _joined([self._in_expansion(each, at, call.name.text) for each in expansions])

    def _deciding_call(self, site: Site) -> Call | None:
        """The outermost macro call around a name that may change what it means."""
        if site.token is NOTHING:
            return self._call_with_braces(site)
        for around, frame in _groups_around(site):
            if frame.at(0).text == "(" and (
                macro := self._preprocessor.called(site.scope.unit, frame.at(-1))
            ):
                call = call_at(around, frame.at(-1))
                if self._decides(call, macro, site, frame.at(0)):
                    return call
        return None

    def _decides(self, call: Call, macro: Macro, site: Site, group: Token) -> bool:
        name, buffer = site.token, site.scope.unit.buffer
        inner_macros = (self._project.macros(word, macro.last_use) for word in macro.words)
        if not macro.is_function and not any(inner_macros):
            return False  # it only gives a function another name
        if call.level is not Level.BLOCK or name.text in self._preprocessor.mentions(macro):
            return True
        if site.declaration and site.declaration.macro == call.name:
            return True
        arguments = split(buffer.inside(group))
        for number, argument in enumerate(arguments):
            first = token_at(argument, 0)
            # In `SWITCH(type, Name, { Name value; })`, one argument declares what another uses.
            if first == name or (site.outer and len(argument) == 1 and first.text == name.text):
                is_bare = may_declare(buffer, first.start, first.end)
                return is_bare and self._binds(macro, number, len(arguments))
        is_direct = site.frames[-1].tokens is buffer.inside(group)
        return is_direct and may_declare(buffer, name.start, name.end) and _follows_a_type(site)

    def _call_with_braces(self, site: Site) -> Call | None:
        """The call of a macro that was replaced by the braces that it opens."""
        unit = site.scope.unit
        written = self._project.source(unit.path).code_at(site.offset)
        if written is unit.buffer or unit.buffer.code[site.offset] not in " {}":
            return None
        name, start = written.before(max(0, written.code.rfind("(", 0, site.offset)))
        if not self._project.macros(name, Place(unit.path, start)):
            return None
        return Call(locate(unit, start).scope, Token(name, start, start + len(name), True), Level.NAMESPACE)

    def _binds(self, macro: Macro, number: int, count: int) -> bool:
        """Whether a name that starts this argument may be more than the start of an expression."""
        key = macro, number, count
        if key not in self._binding:
            rehearsal = self._preprocessor.rehearse(macro, count)
            origin = placeholder(number).origin
            assert origin
            texts = [piece.text for piece in rehearsal.pieces]
            self._binding[key] = (
                origin in rehearsal.trace.pasted
                or any("offsetof" in text or text.endswith("_CALL") for text in texts)
                or any(_may_bind(rehearsal, index) for index in rehearsal.copies(origin))
            )
        return self._binding[key]

    def _in_expansion(self, expansion: Expansion, origin: Place, macro: str) -> Reading:
        sites, doubt = [], ""
        for index in expansion.copies(origin):
            if expansion.pieces[index].text[0] in LETTERS:
                sites.append(locate(expansion, expansion.offsets[index]))
            elif not self._is_in_message(expansion, index):
                doubt = f"`{shown(macro)}` also turns it into a string"
        if origin in expansion.trace.pasted:
            doubt = f"`{shown(macro)}` also pastes it into another name"
        return Reading(sites, doubt)

    def _is_in_message(self, expansion: Expansion, index: int) -> bool:
        """Whether a quoted argument is part of a text for people, rather than a key."""
        if expansion.pieces[index].is_spent or expansion.pieces[index - 1].text == "<<":
            return True
        for piece in expansion.pieces[max(0, index - 1) : index + 2]:
            if piece.origin and piece.origin.path and piece.text.startswith('"'):
                source = self._project.source(piece.origin.path)
                literal = source.mask_at(piece.origin.start)
                if literal and _NO_KEY.search(source.data, literal.start + 1, literal.end - 1):
                    return True
        return False

    def as_operand(self, at: Place, word: str) -> Reading:
        """An operand of a pragma or an attribute, in the scope of the statement that follows it."""
        scope = locate(self._preprocessor.units(at.path)[0], at.start).scope
        alone = Expansion([Piece(word, at)], Expander(lambda _: None), Level.BLOCK, scope, at.start)
        return Reading([locate(alone, 0)])

    def fate_of_macro(self, at: Place) -> tuple[bool, str]:
        """Whether a macro's name is replaced, and any doubt: as an argument, it may be pasted or quoted."""
        unit = self._preprocessor.units(*at)[0]
        is_argument = unit.buffer.before(at.start)[0] in ("(", ",")
        call = self._deciding_call(locate(unit, at.start)) if is_argument else None
        if call is None:
            return True, ""
        expansion = self._preprocessor.expand(call)
        sites, doubt, _ = self._in_expansion(expansion, at, call.name.text)
        return bool(sites) or not doubt or at in expansion.trace.expanded, doubt

    def is_called_by_a_macro(self, at: Place) -> bool:
        """Whether a macro's name, as another's argument, gets its brackets there."""
        site = locate(self._preprocessor.units(*at)[0], at.start)
        callee = site.frames[-2].at(-1) if len(site.frames) > 1 else NOTHING
        if not self._preprocessor.called(site.scope.unit, callee):
            return False
        return at in self._preprocessor.expand(call_at(site, callee)).trace.expanded

    def rehearsed(self, macro: Macro, at: Place) -> Reading:
        """A token of a macro's body, as if the macro were called where it is defined."""
        return self._in_expansion(self._preprocessor.rehearse(macro), at, macro.name)

    def may_declare_at_a_call(self, macro: Macro, at: Place) -> bool:
        """False if a token of a macro's body is plainly a use, whatever its calls are."""
        reading = self.rehearsed(macro, at)
        return bool(reading.doubt) or not reading.sites or any(map(_may_be_declared, reading.sites))

    def in_body(self, macro: Macro, at: Place) -> Reading:
        """A token of a macro's body, at each call."""
        calls = self.callers.of(macro)
        expansions = (self._preprocessor.expand(call, macro) for call in calls)
        reading = _joined([self._in_expansion(expansion, at, macro.name) for expansion in expansions])
        if not reading.sites:
            return self.rehearsed(macro, at)
        return reading._replace(is_partial=len(calls) > MOST_CALLS)


def _groups_around(site: Site) -> list[tuple[Site, Frame]]:
    """From the outermost inwards, each with the site whose frame it is."""
    groups = [(site, frame) for frame in site.frames[:-1]]
    while site.outer:
        site = site.outer
        groups[:0] = ((site, frame) for frame in site.frames)
    return groups


def _may_be_declared(site: Site) -> bool:
    """In a rehearsal: a declarator, an item of a list, or the argument of a macro that is not known yet."""
    if site.declaration:
        return True
    frame = site.frames[-1]
    if len(site.frames) == 1:
        is_lone_call = frame.position == 0 and frame.at(1).text == "("
        return not is_lone_call and frame.at(-1).text not in OPERATOR_WORDS
    group, callee = site.frames[-2].at(0).text, site.frames[-2].at(-1).text
    return group == "{" or PLACEHOLDER in callee or callee.isupper()


def _follows_a_type(site: Site) -> bool:
    previous = site.frames[-1].at(-1)
    if previous.text in ("*", "&", "&&"):
        previous = site.frames[-1].at(-2)
        return previous.text in ("auto", "const", "<>") or previous.text[:1].isupper()
    return previous.text == "<>" or (previous.is_word and previous.text not in OPERATOR_WORDS)


def _may_bind(rehearsal: Expansion, index: int) -> bool:
    piece, previous = rehearsal.pieces[index], rehearsal.pieces[index - 1].text
    if piece.text[0] not in LETTERS:
        return not piece.is_spent
    return previous in _BINDS_THE_NEXT_NAME or (previous[0] in LETTERS and previous not in OPERATOR_WORDS)


def _joined(readings: list[Reading]) -> Reading:
    doubts = [reading.doubt for reading in readings if reading.doubt]
    return Reading([site for reading in readings for site in reading.sites], doubts[0] if doubts else "")
