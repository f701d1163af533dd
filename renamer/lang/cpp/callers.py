"""Where a macro is called, directly or through other macros."""

from collections.abc import Callable, Iterator

from renamer.lang.cpp.analysis import Analysis
from renamer.lang.cpp.buffer import Token, word_offsets
from renamer.lang.cpp.macros import Macro
from renamer.lang.cpp.preprocessor import Call, call_end
from renamer.lang.cpp.scopes import Level
from renamer.lang.cpp.sites import Site, locate
from renamer.model import Place

MOST_CALLS = 2000  # of one macro that are followed, those alike aside


class Callers:
    def __init__(self, analysis: Analysis) -> None:
        self._preprocessor, self._project = analysis.preprocessor, analysis.project
        self._calls: dict[Macro, list[Call]] = {}

    def of(self, macro: Macro) -> list[Call]:
        """The calls in code that lead to it. The list stops at one more than `MOST_CALLS`."""
        if macro not in self._calls:
            calls: dict[object, Call] = {}
            for call in self._find(macro):
                buffer = call.scope.unit.buffer
                written = buffer.code[call.name.start : call_end(buffer, call.name.end)]
                calls.setdefault((call.scope, written), call)
                if len(calls) > MOST_CALLS:
                    break
            self._calls[macro] = list(calls.values())
        return self._calls[macro]

    def _find(self, macro: Macro) -> Iterator[Call]:
        for at, called in self.leading_to([macro], lambda _: True):
            if called in self._project.macros(called.name, at):
                yield from self.at(at, called)

    def leading_to(
        self, macros: list[Macro], passes_on: Callable[[Macro], bool]
    ) -> Iterator[tuple[Place, Macro]]:
        """Where code spells these macros, or a macro that uses one of them and `passes_on`."""
        seen = set(macros)
        while macros:
            self._project.find_users(macros)
            outer = []
            for macro in macros:
                for at in self._spellings(macro):
                    around = self._project.macro_around(at)
                    if self._project.source(at.path).directive_at(at.start) is None:
                        yield at, macro
                    elif around and around not in seen and at.start >= around.body_start:
                        seen.add(around)
                        outer.append(around)
            macros = list(filter(passes_on, outer))

    def _spellings(self, macro: Macro) -> Iterator[Place]:
        for path in self._project.users_of(macro):
            text = self._project.source(path).text.code
            yield from (Place(path, start) for start in word_offsets(text, macro.name))

    def at(self, at: Place, macro: Macro) -> Iterator[Call]:
        """The call that a macro's name starts, or that in which it is an argument."""
        name = Token(macro.name, at.start, at.start + len(macro.name), True)
        is_called = not macro.is_function or self._project.source(at.path).text.after(name.end)[0] == "("
        for unit in self._preprocessor.units(*at):
            site = locate(unit, at.start)
            callees = (frame.at(-1) for frame in site.frames[:-1] if frame.at(0).text == "(")
            outer = next(
                (call_at(site, each) for each in callees if self._preprocessor.called(unit, each)), None
            )
            if outer and (not is_called or outer.level is not Level.BLOCK):
                yield outer
            elif is_called:
                yield call_at(site, name)


def call_at(site: Site, name: Token) -> Call:
    """A call that starts a statement stands for whatever its scope can hold; any other, for an expression."""
    scope = site.scope
    opens_braces = site.frames[0].at(0).start in scope.unit.opened_by_macros
    if name.start < scope.start and scope.parent and not scope.has_body:
        scope = scope.parent
    is_statement = scope.has_body and (opens_braces or name in site.statement.macros)
    return Call(scope, name, scope.level if is_statement else Level.BLOCK)
