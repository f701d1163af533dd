"""What a call's arguments say about the function that it reaches."""

from collections.abc import Sequence
from sys import maxsize

from renamer.lang.cpp import standard
from renamer.lang.cpp.analysis import Analysis
from renamer.lang.cpp.buffer import ANGLES, Tokens, split
from renamer.lang.cpp.expressions import takes
from renamer.lang.cpp.index import holder_of
from renamer.lang.cpp.preprocessor import PLACEHOLDER
from renamer.lang.cpp.project import is_main_file
from renamer.lang.cpp.scopes import Declaration, Form, Level
from renamer.lang.cpp.sites import Site
from renamer.lang.cpp.values import Found, Nature, Type, outside
from renamer.lang.cuda import names as cuda

_UNKNOWN_TO_C = (("std", "string"), ("std", "string_view"), ("std", "vector"))


def arguments_at(site: Site) -> list[Tokens] | None:
    """Those with which the name is called; None if it is not."""
    frame = site.frames[-1]
    group = frame.at(2) if frame.at(1).text == ANGLES else frame.at(1)
    return split(site.scope.unit.buffer.inside(group)) if group.text == "(" else None


class Calls:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis

    def viable(self, site: Site, declarations: Sequence[Declaration]) -> Sequence[Declaration]:
        """Drop the overloads that plainly cannot take these arguments."""
        arguments = arguments_at(site)
        if arguments is None or not _can_be_counted(arguments):
            return declarations
        # Default arguments are given by one declaration for all.
        counted = {self._analysis.symbols.of(each) for each in declarations if takes(each, len(arguments))}
        fitting = [
            each for each in declarations if self._analysis.symbols.of(each) in counted
        ] or declarations
        types = self._argument_types(site, arguments)
        exact = [each for each in fitting if self._matches_exactly(each, types)]
        return exact or fitting

    def _matches_exactly(self, function: Declaration, types: list[Type | None]) -> bool:
        """Whether each argument is of the very class that its parameter names, which no overload can beat."""
        if function.form is not Form.FUNCTION or function.inner is None or not takes(function, len(types)):
            return False
        wanted = [self._analysis.types.of(parameter) for parameter in function.inner.fixed]
        pairs = list(zip(types, wanted, strict=False))
        is_equal = all(
            given and needed and given[:2] == needed[:2] and given.pointers == needed.pointers
            for given, needed in pairs
        )
        return is_equal and any(given and given.nature is Nature.CLASS for given in types)

    def _argument_types(self, site: Site, arguments: list[Tokens]) -> list[Type | None]:
        return [self._analysis.expressions.type_of(argument, site.scope) for argument in arguments]

    def found_by_arguments(self, site: Site, found: Found) -> list[Declaration]:
        """The functions that argument-dependent look-up adds, or may add where a type is not known."""
        arguments = arguments_at(site)
        if not arguments or any(not _is_free_function(each) for each in found.declarations):
            return []
        path, symbols = site.scope.unit.path, self._analysis.symbols
        known = {symbols.of(each) for each in found.declarations}
        sight = self._analysis.project.sight(path)
        rivals = [
            each
            for each in self._analysis.index.anywhere(site.token.text)
            if _is_free_function(each) and not each.qualifier and symbols.of(each) not in known
            if each.place.path in sight or (not is_main_file(path) and _is_in_template(site))
            if takes(each, len(arguments)) or not _can_be_counted(arguments)
        ]
        if not rivals:
            return []
        types = self._argument_types(site, arguments)
        spaces = {space for each in types if each for space in self._associated(each)}
        is_open = None in types or None in spaces
        return [
            each
            for each in rivals
            if each.scope.namespace in spaces or (is_open and self._takes_own_class(each))
        ]

    def _associated(self, start: Type) -> set[tuple[str, ...] | None]:
        """The namespaces of a type, its bases and its template arguments; None stands for unknown ones."""
        spaces: set[tuple[str, ...] | None] = set()
        pending: list[Type | None] = [start]
        seen = set()
        while pending:
            current = pending.pop()
            if current is None:
                spaces.add(None)
            elif current.nature is Nature.OUTSIDE:
                spaces.add(current.name[:-1] if len(current.name) > 1 else ("",))
                pending += current.arguments
            elif current.definitions not in seen:
                seen.add(current.definitions)
                spaces.update(each.scope.namespace for each in current.definitions)
                pending += *self._analysis.types.bases(current), *(bound for _, bound in current.bindings)
        return spaces

    def _takes_own_class(self, function: Declaration) -> bool:
        """Whether a parameter is of a class of its namespace, as in a function meant to be found this way."""
        parameters = function.inner.fixed if function.inner else ()
        types = (self._analysis.types.of(parameter) for parameter in parameters)
        return any(each and function.scope.namespace in self._associated(each) for each in types)

    def with_library_overloads(self, site: Site, found: Found) -> Found:
        """The repository's `abs(Vec)` or `atomicMax(float*, float)` shares its calls with a library's."""
        name, path, functions = site.token.text, site.scope.unit.path, found.declarations
        is_fallback = any(map(takes_anything, functions))
        is_shared = name in standard.OVERLOADED or cuda.is_builtin(name) or is_fallback
        arguments = arguments_at(site) if is_shared and functions and not path.endswith(".c") else None
        if arguments is None or not all(map(_is_free_function, functions)):
            return found
        types = self._argument_types(site, arguments)
        is_viable = any(takes(each, len(arguments)) for each in functions) or not _can_be_counted(arguments)
        if is_viable and any(each and each.nature is Nature.CLASS for each in types):
            return found
        is_implicit = cuda.is_builtin(name) or (name in standard.FUNCTIONS and cuda.is_cuda_file(path))
        opened = self._analysis.lookup.namespaces.opened_library(site.scope, site.offset)
        is_global = not any(each.scope.namespace for each in functions)
        # One in a namespace meets the global ones through a using directive, or through an argument.
        meets_globals = is_global or is_fallback or not is_viable or any(map(_points_to_a_c_struct, types))
        meets_globals = meets_globals or (
            _may_suit_c(name, arguments, types)
            and self._analysis.lookup.namespaces.finds_globally(name, site.scope, site.offset)
        )
        is_beside = meets_globals and (
            name in standard.FUNCTIONS or is_implicit or is_fallback or bool(opened)
        )
        is_unfit = not is_viable or all(map(self._takes_own_class, functions))
        is_by_arguments = is_unfit and any(each and each.name[:1] == ("std",) for each in types)
        if (is_beside or is_by_arguments) and (is_implicit or self._analysis.libraries.provide(name, path)):
            return Found(
                functions if is_viable or not (is_global or is_by_arguments) else (), library=outside(*opened)
            )
        return found


def _is_free_function(declaration: Declaration) -> bool:
    return declaration.form is Form.FUNCTION and holder_of(declaration).level is Level.NAMESPACE


def takes_anything(function: Declaration) -> bool:
    """`name(...)` stands in where the system lacks a function of that name."""
    if function.arity != (0, maxsize) or function.inner is None:
        return False
    return not any(parameter.type.name for parameter in function.inner.fixed)


def _may_suit_c(name: str, arguments: list[Tokens], types: list[Type | None]) -> bool:
    """Whether the C library's function of this name may take these arguments."""
    known = [each for each in types if each]
    if any(each.name in _UNKNOWN_TO_C and not each.pointers for each in known):
        return False
    has_text = any(len(each) == 1 and each[0].text.startswith('"') for each in arguments)
    if name in standard.NUMERIC and (has_text or any(each.pointers for each in known)):
        return False
    return standard.c_function_takes(name, len(arguments))


def _points_to_a_c_struct(given: Type | None) -> bool:
    """As `FILE*` does, which leads a call to the global functions."""
    if given is None or given.nature is not Nature.OUTSIDE or not given.pointers:
        return False
    return given.name[-1:] in (("FILE",), ("tm",), ("timespec",), ("stat",))


def _can_be_counted(arguments: list[Tokens]) -> bool:
    """A pack, or a `<` that was not paired, hides their number."""
    return not any(token.text in ("...", "<", PLACEHOLDER) for argument in arguments for token in argument)


def _is_in_template(site: Site) -> bool:
    scope = site.scope.parent
    while scope and scope.level is not Level.TEMPLATE:
        scope = scope.parent
    return scope is not None
