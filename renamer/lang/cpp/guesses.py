"""The candidates for a use that no look-up settles."""

from collections.abc import Callable, Iterable

from renamer.lang.cpp import standard
from renamer.lang.cpp.analysis import Analysis
from renamer.lang.cpp.index import holder_of
from renamer.lang.cpp.macros import Expansion
from renamer.lang.cpp.meaning import Meaning
from renamer.lang.cpp.project import is_main_file
from renamer.lang.cpp.scopes import TYPE_FORMS, Declaration, Form, Level, Scope
from renamer.lang.cpp.sites import Site
from renamer.lang.cpp.symbols import is_local, library_symbol
from renamer.lang.cpp.words import BUILTIN_TYPES, looks_like_macro, shown
from renamer.model import Symbol

_SELECTABLE = (Form.FUNCTION, Form.VARIABLE, Form.ENUMERATOR)


class Guesses:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._members: dict[tuple[str, bool | None], list[Declaration]] = {}

    def symbols(self, declarations: Iterable[Declaration]) -> tuple[Symbol, ...]:
        found = map(self._analysis.symbols.of, declarations)
        return tuple(dict.fromkeys(symbol for symbol in found if symbol))

    def _namesakes(self, name: str, fits: Callable[[Declaration], bool]) -> tuple[Symbol, ...]:
        declared = self._analysis.index.sought.get(name, ())
        return self.symbols(
            each for each in declared if not each.qualifier and not is_local(each) and fits(each)
        )

    def selected(self, site: Site, reason: str, is_called: bool | None) -> Meaning:
        """After `.` or `->`: any member of that name."""
        name, path = site.token.text, site.scope.unit.path
        if (name, is_called) not in self._members:
            declared = self._analysis.index.sought.get(name, ())
            self._members[name, is_called] = [each for each in declared if _can_be_selected(each, is_called)]
        members = (each for each in self._members[name, is_called] if self._can_reach(each, path))
        return Meaning(self.symbols(members) + self._library_member(site), reason)

    def _can_reach(self, declaration: Declaration, path: str) -> bool:
        """What another source file declares is out of reach, unless this is a header that it may include."""
        other = declaration.scope.unit.path
        if path.endswith((".c", ".cl")) and declaration.scope.namespace:
            return False
        if other == path or not (is_main_file(other) and is_main_file(path)):
            return True
        closure = self._analysis.project.closure
        return other in closure(path) or path in closure(other)

    def qualified(self, site: Site, reason: str, is_type: bool | None = None) -> Meaning:
        """After `T::`: any member of a class or an enum; if the syntax tells, only types or only values."""

        def fits(member: Declaration) -> bool:
            is_of_that_kind = is_type is None or is_type == (member.form in TYPE_FORMS)
            return is_of_that_kind and member.scope.real.level is not Level.NAMESPACE

        return Meaning(self._namesakes(site.token.text, fits) + self._library_member(site), reason)

    def under_unknown_name(self, site: Site, qualifier: str, reason: str) -> Meaning:
        """The qualifier may be a class or a namespace. Its spelling may tell which."""
        namesakes = self._namesakes(site.token.text, lambda _: True)
        fitting = tuple(each for each in namesakes if each.scope[-1:] == (shown(qualifier),))
        return Meaning(fitting or namesakes + self._library_member(site), reason)

    def _library_member(self, site: Site) -> tuple[Symbol, ...]:
        name = site.token.text
        paths = {site.scope.unit.origin(site.offset).path, site.scope.unit.path} - {""}
        spell = self._analysis.libraries.spell
        is_possible = name in standard.MEMBERS or any(spell(name, path) is not False for path in paths)
        return (library_symbol((), name),) if is_possible else ()

    def missing_from(self, site: Site, qualifier: tuple[str, ...]) -> Meaning:
        """A namespace of the repository's lacks it: it is generated, or its scope was not seen aright."""

        def may_be_within(member: Declaration) -> bool:
            unit = member.scope.unit
            # A header may be included within a namespace, and a macro may open one.
            is_unsure = not is_main_file(unit.path) or self._analysis.preprocessor.may_hide_namespaces(
                unit.path
            )
            is_near = member.scope.namespace[-1:] == qualifier[-1:] or unit.buffer.is_flawed(member.start)
            return holder_of(member).level is Level.NAMESPACE and (is_unsure or is_near)

        near = self._namesakes(site.token.text, may_be_within)
        reason = f"`{'::'.join(qualifier)}` was not found to declare it" if near else ""
        return Meaning((*near, library_symbol(qualifier, site.token.text)), reason)

    def unfound(self, site: Site, is_context_known: bool) -> Meaning:
        """An unqualified name that no scope around it declares."""
        name, path = site.token.text, site.scope.unit.path
        libraries = self._analysis.libraries
        library = library_symbol(
            self._analysis.lookup.namespaces.opened_library(site.scope, site.offset), name
        )
        everywhere = self._namesakes(name, lambda each: self._can_reach(each, path) or not is_context_known)
        everywhere += self._locals_nearby(site)
        if not everywhere:
            return Meaning((library,)) if library.scope or standard.is_standard_name(name) else Meaning()
        is_a_library_name = standard.is_standard_name(name) or libraries.provide(name, path)
        if is_a_library_name and is_context_known:
            return Meaning((library,))
        may_be_outside = is_a_library_name or is_context_known or libraries.spell(name, path) is None
        reason = "no declaration of it is in sight"
        return Meaning(everywhere + (library,) * may_be_outside, reason, reason if is_context_known else "")

    def _locals_nearby(self, site: Site) -> tuple[Symbol, ...]:
        """Those declared earlier in the same function, in case a macro or an `#if` prolongs their scope."""
        at = site.scope.unit.in_file(site.offset)
        function = _outermost_function(site.scope)
        if function is None or isinstance(function.unit, Expansion):
            return ()
        declared = self._analysis.index.sought.get(site.token.text, ())
        path = site.scope.unit.path
        return self.symbols(
            each
            for each in declared
            if each.scope.unit.path == path
            and function.start <= each.place.start < at
            and each.form in (Form.VARIABLE, Form.PARAMETER)
        )

    def is_context_known(self, site: Site) -> bool:
        """False in the arguments of a library's macro, and in a class whose name cannot be followed."""
        unit = site.scope.unit
        if isinstance(unit, Expansion) and unit.is_rehearsal:
            return False
        for frame in site.frames[-2:-1]:
            if frame.at(0).text == "(" and looks_like_macro(frame.at(-1).text):
                is_first = site.frames[-1].at(-1).text in ("", ",")
                if is_first and not self._analysis.preprocessor.called(unit, frame.at(-1)):
                    return False
        for scope, _ in self._analysis.lookup.enclosing(site.scope, site.offset):
            if scope.owner and scope.owner.qualifier and self._analysis.types.owner_of(scope.owner) is None:
                return False
        return True


def _can_be_selected(declaration: Declaration, is_called: bool | None) -> bool:
    if declaration.form not in _SELECTABLE or holder_of(declaration).level is not Level.CLASS:
        return False
    if declaration.form is Form.FUNCTION:
        return is_called is not False or "static" in declaration.words
    written = declaration.type.name
    is_number = bool(written) and written[0].text in BUILTIN_TYPES - {"auto"} and not declaration.is_callable
    return not (is_called and (is_number or declaration.form is Form.ENUMERATOR))


def _outermost_function(start: Scope) -> Scope | None:
    function = None
    scope: Scope | None = start
    while scope:
        function = scope if scope.level is Level.FUNCTION else function
        scope = scope.parent
    return function
