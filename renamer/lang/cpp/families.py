"""What can only be renamed together: overrides, their parameters, and overloads that `using` joins."""

from collections.abc import Iterator

from renamer.lang.cpp import standard
from renamer.lang.cpp.analysis import Analysis
from renamer.lang.cpp.linkage import has_c_linkage
from renamer.lang.cpp.protocols import is_required
from renamer.lang.cpp.scopes import Declaration, Form, Level
from renamer.lang.cpp.symbols import library_symbol
from renamer.lang.cpp.values import Nature, Type
from renamer.model import Occurrence, Role, Symbol

_OVERRIDE_WORDS = frozenset({"override", "final"})
_DECLARED_BY_C = (Form.CLASS, Form.TYPEDEF, Form.FUNCTION)
# GoogleTest is mostly fetched by the build, and so cannot be read.
_TEST_FIXTURES = (("testing", "Test"), ("testing", "TestWithParam"))
_STEPS_OF_A_TEST = ("SetUp", "TearDown", "TestBody")
_FUNCTIONS = frozenset({Form.FUNCTION})


def is_method(declaration: Declaration) -> bool:
    is_member = declaration.form is Form.FUNCTION and declaration.scope.level is Level.CLASS
    return is_member and declaration.words.isdisjoint(("static", "friend"))


def says_override(method: Declaration) -> bool:
    return any(word in _OVERRIDE_WORDS or word.endswith("OVERRIDE") for word in method.words)


def is_virtual(method: Declaration) -> bool:
    return (
        "virtual" in method.words
        or says_override(method)
        or any(word.endswith("VIRTUAL") for word in method.words)
    )


class Families:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self.groups: list[tuple[Symbol, ...]] = []
        self.doubts: dict[Symbol, str] = {}

    def add_name(self, name: str) -> None:
        declarations = self._analysis.index.sought[name]
        for declaration in declarations:
            self._add(declaration)
        self._join_linked(declarations)

    def _add(self, declaration: Declaration) -> None:
        symbol = self._analysis.symbols.of(declaration)
        if symbol is None or symbol.outside:
            return
        if is_required(self._analysis, declaration):
            self.doubts[symbol] = "the standard library looks for a member of that name in such a class"
        if original := self._stands_in_for(declaration):
            self.doubts[symbol] = f"it stands in for the system's `{original}`"
        elif not symbol.home and self._replaces_c_function(declaration):
            self.groups.append((symbol, library_symbol((), declaration.name)))
        if is_method(declaration):
            self._add_method(declaration, symbol)
        elif declaration.form is Form.PARAMETER and declaration.scope.owner:
            self._add_parameter(declaration.scope.owner, symbol)
        if declaration.form is Form.FUNCTION and not declaration.qualifier:
            self._add_overloads(declaration, symbol)

    def _stands_in_for(self, declaration: Declaration) -> str:
        """The name of the system's type or function that it, or its class, repeats or replaces."""
        owner = declaration.scope.real.owner
        top = owner if owner and declaration.scope.real.level is Level.CLASS else declaration
        path, start = top.place
        if top.scope.level is not Level.NAMESPACE or top.form not in _DECLARED_BY_C or not top.name.islower():
            return ""
        namesakes = self._analysis.index.sought.get(top.name, ())
        is_prototype = (
            top.form is Form.FUNCTION and has_c_linkage(top) and not any(each.body for each in namesakes)
        )
        if not is_prototype and not self._analysis.project.source(path).is_conditional(start):
            return ""
        return top.name if self._analysis.libraries.declare(top.name, path) else ""

    def _replaces_c_function(self, function: Declaration) -> bool:
        """Whether the linker gives it the calls that are meant for the C library's function."""
        name = function.name
        if function.body is None or not has_c_linkage(function):
            return False
        is_named_as_in_c = name.isalnum() and name.islower()
        return name in standard.ALLOCATORS or (
            is_named_as_in_c and self._analysis.libraries.declare(name, function.place.path)
        )

    def with_doubt(self, found: Occurrence) -> Occurrence:
        if found.role is not Role.DECLARATION or found.doubt:
            return found
        return found._replace(
            doubt=next((self.doubts[each] for each in found.targets if each in self.doubts), "")
        )

    def ancestors(self, member: Declaration) -> list[Type | None]:
        """All the bases of a member's class; None stands for one that is not known."""
        owner = member.scope.real.owner
        found = self._analysis.types.bases(self._analysis.types.own_type(owner)) if owner else []
        seen = set()
        for base in found:
            if base and base.nature is Nature.CLASS and base.definitions not in seen:
                seen.add(base.definitions)
                found += self._analysis.types.bases(base)
        return found

    def _overridden(self, method: Declaration) -> list[Declaration]:
        inherited = [
            each
            for base in self.ancestors(method)
            if base and base.nature is Nature.CLASS
            for each in self._analysis.lookup.own_members(base, method.name, _FUNCTIONS)
            if is_method(each) and (says_override(method) or _may_share_parameters(each, method))
        ]
        return inherited if says_override(method) or any(map(is_virtual, inherited)) else []

    def _add_method(self, method: Declaration, symbol: Symbol) -> None:
        overridden = self._overridden(method)
        if overridden:
            self._join(symbol, overridden)
        is_unexplained = says_override(method) and not overridden
        for base in self.ancestors(method):
            if base is None and is_unexplained:
                namesakes = self._analysis.index.sought[method.name]
                self._join(
                    symbol, [each for each in namesakes if is_method(each) and "virtual" in each.words]
                )
            elif base and base.nature is Nature.OUTSIDE and base.name:
                overrides = is_unexplained or self.overrides_outside(method, method.name, base)
                if overrides:
                    self.groups.append((symbol, library_symbol(base.name, method.name)))
                elif overrides is None and not overridden:
                    self.doubts[symbol] = (
                        f"it may override a method of `{'::'.join(base.name)}`, which cannot be read"
                    )

    def overrides_outside(self, method: Declaration, name: str, base: Type) -> bool | None:
        """Whether a library's class has a virtual method of this name; None if it cannot be read."""
        if base.name in _TEST_FIXTURES:
            return name in _STEPS_OF_A_TEST
        if standard.is_standard(base):
            return standard.is_virtual_in(base, name)
        return self._analysis.libraries.declare_virtual(name, base.name[-1], method.place.path)

    def _add_parameter(self, function: Declaration, symbol: Symbol) -> None:
        for method in self._declarations_in_class(function):
            for overridden in self._overridden(method):
                if other := self._analysis.symbols.of(overridden):
                    scope = (*other.scope, other.name)
                    self.groups.append((symbol, symbol._replace(scope=scope, home=other.home)))

    def _declarations_in_class(self, function: Declaration) -> Iterator[Declaration]:
        owner = self._analysis.types.owner_of(function) if function.qualifier else None
        declared = (
            self._analysis.lookup.own_members(owner, function.name, _FUNCTIONS) if owner else [function]
        )
        return filter(is_method, declared)

    def _join_linked(self, declarations: list[Declaration]) -> None:
        """Functions and variables with C linkage are one, in whichever namespace they are declared."""
        symbols = set(map(self._analysis.symbols.of, filter(has_c_linkage, declarations)))
        linked = sorted(symbol for symbol in symbols if symbol and not symbol.home and not symbol.outside)
        if len(linked) > 1:
            self.groups.append(tuple(linked))

    def _add_overloads(self, function: Declaration, symbol: Symbol) -> None:
        if function.scope.level is Level.CLASS:
            for each in self._analysis.index.declared(function.scope.real, function.name):
                if each.form is Form.USING:
                    self._join(symbol, list(self._analysis.lookup.used(each).declarations))

    def _join(self, symbol: Symbol, others: list[Declaration]) -> None:
        self.groups.append((symbol, *filter(None, map(self._analysis.symbols.of, others))))


def _may_share_parameters(first: Declaration, second: Declaration) -> bool:
    return first.arity[1] == second.arity[1] or max(first.arity[1], second.arity[1]) > 1 << 20
