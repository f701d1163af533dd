"""Qualified names in rules and comments."""

import re
from collections.abc import Iterator, Sequence

from renamer.lang.filetypes import language_of
from renamer.lang.python.bindings import Form
from renamer.lang.python.modules import Module
from renamer.lang.python.program import Program
from renamer.lang.python.scopes import Scope, ScopeKind
from renamer.lang.python.source import Source
from renamer.lang.python.values import Class, Function, Origin, Route
from renamer.model import Place, Symbol

_UP_TO_A_FUNCTION = rb"[^\n]*\n(?:[ \t]*[#@][^\n]*\n)*[ \t]*(?:async )?def\b"


def look_up(program: Program, parts: Sequence[str], at: Place | None) -> tuple[Symbol, ...]:
    in_python = at and parts and language_of(at.path, program.tree.read(at.path)) == "python"
    origins = (
        _in_comment(program, parts, _documented(program.source(at.path), at.start))
        if at and in_python
        else []
    )
    return tuple(program.names.symbols(origins or program.routes.from_top(parts)))


def _in_comment(program: Program, parts: Sequence[str], scope: Scope) -> list[Origin]:
    first, *rest = parts
    cls = scope.enclosing(ScopeKind.CLASS)
    if cls and rest and first in ("self", "cls"):
        return program.routes.descend(program.classes.member(cls, rest[0]), rest[1:])
    seen = (_named_in(program, first, outer, outer is scope) for outer in scope.outward())
    return program.routes.descend(next(filter(None, seen), []), rest)


def _named_in(program: Program, name: str, scope: Scope, is_documented: bool) -> list[Origin]:
    if scope.kind is ScopeKind.MODULE:
        return program.names.look_up(name, scope, len(scope.source.data))
    if scope.kind is not ScopeKind.CLASS:
        return program.names.followed(scope.bindings.get(name, ()), name)
    constructors = [inner for inner in scope.definitions if inner.name == "__init__"] if is_documented else []
    parameters = (found for inner in constructors for found in inner.parameters if found.name == name)
    return [*program.classes.member(scope, name), *parameters]


def _documented(source: Source, offset: int) -> Scope:
    """The scope that a comment stands in, or whose definition follows it directly."""
    site = source.scope.at(offset, offset + 1)
    stands_alone = source.line_before(offset).lstrip().startswith(b"#")
    if stands_alone and (following := re.compile(_UP_TO_A_FUNCTION).match(source.data, offset)):
        site = source.scope.at(following.end() - len("def"), following.end())
    if site.parents and site.parents[0].type in ("function_definition", "class_definition"):
        return site.scope.definition(site.parents[0])
    return site.scope


def declared_names(program: Program, paths: Sequence[str], qualifier: Route) -> set[str]:
    if qualifier:
        scopes = [*program.routes.scopes_ending(qualifier), *_scopes_reached(program, qualifier)]
    else:
        in_python = (path for path in paths if language_of(path, program.tree.read(path)) == "python")
        scopes = [scope for path in in_python for scope in _all_scopes(program.source(path))]
    return {name for scope in scopes for name in _names(scope)}


def _scopes_reached(program: Program, qualifier: Route) -> Iterator[Scope]:
    for value in program.variables.of_origins(program.routes.from_top(qualifier)):
        if isinstance(value, Module):
            yield from (source.scope for source in program.sources_of(value))
        elif isinstance(value, Class | Function):
            yield value.scope


def _all_scopes(source: Source) -> Iterator[Scope]:
    waiting = [source.scope]
    while waiting:
        scope = waiting.pop()
        yield from (scope, scope.header) if scope.header is not scope.holder else (scope,)
        waiting += scope.definitions
    yield from {site.scope for site in source.sites(b"for") if site.scope.kind is ScopeKind.COMPREHENSION}
    lambdas = (site for site in source.sites(b"lambda") if site.parents[0].type == "lambda")
    yield from (site.scope.child(site.parents[0]) for site in lambdas)


def _names(scope: Scope) -> Iterator[str]:
    for name, bindings in scope.bindings.items():
        if any(binding.form is not Form.IMPORT for binding in bindings):
            yield name
    for method in scope.definitions if scope.kind is ScopeKind.CLASS else ():
        for function in (method, *method.definitions):
            yield from map(scope.source.last_name, function.written.attributes)
