"""Names that are macros, or a macro's parameters."""

import re
from bisect import bisect_left
from collections.abc import Iterable

from renamer.lang.cpp import standard
from renamer.lang.cpp.analysis import Analysis
from renamer.lang.cpp.macros import Macro
from renamer.lang.cpp.meaning import Meaning
from renamer.lang.cpp.project import is_main_file
from renamer.lang.cpp.source import Directive
from renamer.lang.cpp.symbols import library_symbol, macro_symbol
from renamer.lang.cpp.triage import Written
from renamer.lang.cpp.words import WORD, held, shown
from renamer.lang.protocol import Hit
from renamer.model import Kind, Place, Symbol

_CONFIGURED = (b"cmakedefine", b"mesondefine")
_SET_BY_COMPILERS = re.compile(r"_\w+|WIN32|WIN64|linux|unix|defined|CUDA\w*_VERSION|true|false")


class MacroNames:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._project = analysis, analysis.project
        self._defined: dict[str, list[Macro]] = {}
        self._tested: dict[str, list[str]] = {}  # the files that test each name
        self._of_the_build: dict[str, Symbol] = {}

    def note(self, hits: Iterable[tuple[str, Hit]]) -> None:
        """Learn the definitions and tests of the sought names from their hits in directives."""
        for path, hit in hits:
            word = held(hit.name)
            directive = self._project.source(path).directive_at(hit.start)
            macro = self._project.macro_around(Place(path, hit.start))
            if macro and macro.start == hit.start and macro not in self._defined.setdefault(word, []):
                self._defined[word].append(macro)
            elif directive and _introduces(directive):
                self._tested.setdefault(word, []).append(path)

    def definitions(self, word: str) -> list[Macro]:
        return self._defined.get(word, [])

    def is_macro(self, word: str) -> bool:
        return word in self._defined or word in self._tested

    def in_directive(self, path: str, hit: Hit) -> Meaning:
        directive = self._project.source(path).directive_at(hit.start)
        assert directive
        meaning = self._meaning(path, hit, directive)
        is_configured = directive.name.startswith(_CONFIGURED) or (
            directive.name == b"undef" and path.endswith(".in")
        )
        return (
            meaning._replace(doubt="the build fills this line in from a variable of that name")
            if is_configured
            else meaning
        )

    def _meaning(self, path: str, hit: Hit, directive: Directive) -> Meaning:
        word, at = held(hit.name), Place(path, hit.start)
        if macro := self._project.macro_around(at):
            if macro.start == hit.start:
                doubt = f"it stands in for the system's `{hit.name}`" if self._stands_in(macro) else ""
                return Meaning((macro_symbol(macro),), doubt=doubt, declares=True)
            symbol = Symbol("cpp", (shown(macro.name),), hit.name, Kind.PARAMETER, f"{path}:{macro.start}")
            return Meaning((symbol,), declares=hit.start < macro.body_start)
        if word in self._defined:
            sight = self._project.sight(path)
            seen = _symbols(macro for macro in self._defined[word] if macro.path in sight)
            return Meaning(seen or self.out_of_sight(word, at))
        if word in self._tested:
            symbol = self._set_elsewhere(word)
            return Meaning((symbol,), declares=not symbol.outside and _introduces(directive))
        return Meaning()

    def _stands_in(self, macro: Macro) -> bool:
        """Whether it is defined only for some platforms, and a system header defines it for the others."""
        if not all(each.source.is_conditional(each.start) for each in self._defined[macro.name]):
            return False
        directives = macro.source.directives
        test = directives[bisect_left(directives, (macro.start,)) - 2]
        if set(WORD.findall(macro.source.text.code, test.rest, test.end)) - {"defined"} == {macro.name}:
            return False  # renamed, its own test would always define it
        return self._analysis.libraries.define(macro.name, macro.path)

    def _set_elsewhere(self, word: str) -> Symbol:
        """A macro that no source defines is the build's, unless a compiler or a library provides it."""
        if word not in self._of_the_build:
            libraries, paths = self._analysis.libraries, dict.fromkeys(self._tested[word])
            is_outside = _SET_BY_COMPILERS.fullmatch(word) or word in standard.MACROS
            if is_outside or any(libraries.provide(word, path) for path in paths):
                self._of_the_build[word] = library_symbol((), word, Kind.MACRO)
            else:
                self._of_the_build[word] = Symbol("cpp", (), shown(word), Kind.MACRO)
        return self._of_the_build[word]

    def replacing(self, written: Written, is_passed: bool = False) -> tuple[Symbol, ...]:
        """The macros that replace this name, in some `#if` arm at least."""
        return _symbols(self._in_force(written, is_passed))

    def surely_replace(self, written: Written) -> bool:
        """A name that is not in capitals may be a macro in one arm, and a function in another."""
        macros = self._in_force(written)
        if not macros or written.word.upper() == written.word:
            return bool(macros)
        return not any(macro.source.is_conditional(macro.start) for macro in macros)

    def _in_force(self, written: Written, is_passed: bool = False) -> list[Macro]:
        word, at, around = written.word, written.at, written.macro
        if word not in self._defined or (around and around.name == word):
            return []
        macros = self._project.macros(word, at)
        if around and not macros:  # a body may use a macro that is defined after it
            macros = [
                each for each in self._defined[word] if each.path == at.path and each.undefined_at > at.start
            ]
        following = self._project.source(at.path).text.after(written.hit.end)[0]
        is_passed = following in (",", ")") and (is_passed or word.upper() == word)
        return [macro for macro in macros if not macro.is_function or following == "(" or is_passed]

    def out_of_sight(self, word: str, at: Place) -> tuple[Symbol, ...]:
        """What a name may be where no macro is seen: the build's, or one of a file that includes this."""
        if word not in self._defined:
            return (self._set_elsewhere(word),) if word in self._tested else ()
        macros = self._defined[word]
        if is_main_file(at.path):
            return _symbols(
                macro for macro in macros if macro.path == at.path or not is_main_file(macro.path)
            )
        closure = self._project.closure
        return _symbols(
            macro for macro in macros if not is_main_file(macro.path) or at.path in closure(macro.path)
        )


def _introduces(directive: Directive) -> bool:
    """Whether it stands for the declaration of a macro that only the build defines."""
    return directive.name.startswith((b"if", b"elif", *_CONFIGURED))


def _symbols(macros: Iterable[Macro]) -> tuple[Symbol, ...]:
    return tuple(dict.fromkeys(map(macro_symbol, macros)))
