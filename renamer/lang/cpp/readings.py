"""Where the compiler reads a token: in place, or in what the macros around it expand to."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from renamer.lang.cpp.analysis import Analysis
from renamer.lang.cpp.buffer import NOTHING, Token, split, token_at, word_offsets
from renamer.lang.cpp.macros import Expander, Expansion, Macro, Piece
from renamer.lang.cpp.neighbours import may_declare
from renamer.lang.cpp.preprocessor import PLACEHOLDER, Call, call_end, placeholder
from renamer.lang.cpp.scopes import Level, Unit
from renamer.lang.cpp.sites import Frame, Site, locate
from renamer.lang.cpp.words import LETTERS, OPERATOR_WORDS, shown
from renamer.model import Place

_MOST_CALLS = 400  # of one macro that are expanded, those alike aside
_BINDS_THE_NEXT_NAME = frozenset({".", "->", "::", "~", "*", "&", "&&", ">", "{", ":"})
_NO_KEY = re.compile(rb"[^\w./:-]")


class Reading(NamedTuple):
    sites: list[Site]
    doubt: str = ""  # a macro makes more of it than a name
    is_partial: bool = False  # there are other sites, or none was found


class Readings:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._preprocessor, self._project = analysis.preprocessor, analysis.project
        self._calls: dict[Macro, tuple[list[Call], bool]] = {}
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
        chain = [site]
        while chain[-1].outer:
            chain.append(chain[-1].outer)
        for around in reversed(chain):
            for frame in around.frames[:-1] if around is site else around.frames:
                macro = (
                    self._preprocessor.called(site.scope.unit, frame.at(-1))
                    if frame.at(0).text == "("
                    else None
                )
                if macro and self._decides(call := _call_at(around, frame.at(-1)), macro, site, frame.at(0)):
                    return call
        return None

    def _decides(self, call: Call, macro: Macro, site: Site, group: Token) -> bool:
        name, buffer = site.token, site.scope.unit.buffer
        if not macro.is_function and not any(
            self._project.macros(word, macro.last_use) for word in macro.words
        ):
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
                return may_declare(buffer, first.start, first.end) and self._binds(
                    macro, number, len(arguments)
                )
        is_direct = site.frames[-1].tokens is buffer.inside(group)
        return is_direct and may_declare(buffer, name.start, name.end) and _follows_a_type(site)

    def _call_with_braces(self, site: Site) -> Call | None:
        """The call of a macro that was replaced by the braces that it opens."""
        unit = site.scope.unit
        written = self._project.source(unit.path).code_at(site.offset)
        if written is unit.buffer or unit.buffer.code[site.offset] not in " {}":
            return None
        name, start = written.before(written.code.rfind("(", 0, site.offset))
        token = Token(name, start, start + len(name), True)
        return (
            Call(locate(unit, start).scope, token, Level.NAMESPACE)
            if self._project.macros(name, Place(unit.path, start))
            else None
        )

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

    def in_pragma(self, at: Place, word: str) -> Reading:
        """An operand of a `#pragma`, in the scope of the statement that follows it."""
        scope = locate(self._preprocessor.units(at.path)[0], at.start).scope
        alone = Expansion([Piece(word, at)], Expander(lambda _: None), Level.BLOCK, scope, at.start)
        return Reading([locate(alone, 0)])

    def macro_use(self, at: Place) -> Reading | None:
        """How a macro's name is read as another macro's argument; None where it is simply replaced."""
        unit = self._preprocessor.units(at.path, at.start)[0]
        if unit.buffer.before(at.start)[0] not in ("(", ",") or not (
            call := self._deciding_call(locate(unit, at.start))
        ):
            return None
        expansion = self._preprocessor.expand(call)
        reading = self._in_expansion(expansion, at, call.name.text)
        return (
            reading._replace(is_partial=not reading.sites and at not in expansion.trace.expanded)
            if reading.doubt
            else None
        )

    def rehearsed(self, macro: Macro, at: Place) -> Reading:
        """A token of a macro's body, as if the macro were called where it is defined."""
        return self._in_expansion(self._preprocessor.rehearse(macro), at, macro.name)._replace(
            is_partial=True
        )

    def may_declare_at_a_call(self, macro: Macro, at: Place) -> bool:
        """False if a token of a macro's body is plainly a use, whatever its calls are."""
        reading = self.rehearsed(macro, at)
        return bool(reading.doubt) or not reading.sites or any(map(_may_be_declared, reading.sites))

    def in_body(self, macro: Macro, at: Place) -> Reading:
        """A token of a macro's body, at each call."""
        calls, is_partial = self._calls_of(macro)
        expansions = (self._preprocessor.expand(call, macro) for call in calls)
        reading = _joined([self._in_expansion(expansion, at, macro.name) for expansion in expansions])
        return reading._replace(is_partial=is_partial) if reading.sites else self.rehearsed(macro, at)

    def _calls_of(self, macro: Macro) -> tuple[list[Call], bool]:
        if macro not in self._calls:
            calls: dict[object, Call] = {}
            is_partial = False
            for call in self._find_calls(macro):
                unit = call.scope.unit
                written = unit.buffer.code[call.name.start : call_end(unit.buffer, call.name.end)]
                calls.setdefault((call.scope, written), call)
                if is_partial := len(calls) > _MOST_CALLS:
                    break
            self._calls[macro] = list(calls.values()), is_partial
        return self._calls[macro]

    def _find_calls(self, macro: Macro) -> Iterator[Call]:
        """The calls in code that lead to it, directly or through other macros."""
        macros, seen = [macro], {macro}
        while macros:
            self._project.find_users(macros)
            spellings = ((each, at) for each in macros for at in self.spellings_of(each))
            macros = []
            for current, at in spellings:
                if outer := self._project.macro_around(at):
                    if outer not in seen and at.start >= outer.body_start:
                        seen.add(outer)
                        macros.append(outer)
                elif self._is_called_in_code(current, at):
                    yield from self.calls_at(at, current)

    def _is_called_in_code(self, macro: Macro, at: Place) -> bool:
        is_code = self._project.source(at.path).directive_at(at.start) is None
        return is_code and macro in self._project.macros(macro.name, at)

    def spellings_of(self, macro: Macro) -> Iterator[Place]:
        for path in self._project.users_of(macro):
            text = self._project.source(path).text.code
            yield from (Place(path, start) for start in word_offsets(text, macro.name))

    def calls_at(self, at: Place, macro: Macro) -> Iterator[Call]:
        """The call that a macro's name starts, or that in which it is an argument."""
        name = Token(macro.name, at.start, at.start + len(macro.name), True)
        for unit in self._preprocessor.units(at.path, at.start):
            site = locate(unit, at.start)
            around = [frame.at(-1) for frame in site.frames[:-1] if frame.at(0).text == "("]
            outer = [each for each in around if self._preprocessor.called(unit, each)]
            is_called = not macro.is_function or self._project.source(at.path).text.after(name.end)[0] == "("
            if outer and (not is_called or _call_at(site, outer[0]).level is not Level.BLOCK):
                yield _call_at(site, outer[0])
            elif is_called:
                yield _call_at(site, name)


def _call_at(site: Site, name: Token) -> Call:
    """A call that starts a statement stands for whatever its scope can hold; any other, for an expression."""
    is_statement = (
        name in site.statement.macros or site.frames[0].at(0).start in site.scope.unit.opened_by_macros
    )
    scope = site.scope
    if name.start < scope.start and scope.parent and not scope.has_body:
        scope = scope.parent
    return Call(scope, name, scope.level if is_statement and scope.has_body else Level.BLOCK)


def _may_be_declared(site: Site) -> bool:
    """In a rehearsal: a declarator, an item of a list, or the argument of a macro that is not known yet."""
    frame = site.frames[-1]
    if site.declaration or (
        len(site.frames) == 1 and frame.at(-1).text not in OPERATOR_WORDS and not _is_lone_call(frame)
    ):
        return True
    callee = site.frames[-2].at(-1).text if len(site.frames) > 1 else ""
    return (
        PLACEHOLDER in callee
        or callee.isupper()
        or (len(site.frames) > 1 and site.frames[-2].at(0).text == "{")
    )


def _is_lone_call(frame: Frame) -> bool:
    return frame.position == 0 and frame.at(1).text == "("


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
