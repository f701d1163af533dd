"""Qualified names in rules and comments."""

import re
from collections.abc import Iterator, Sequence

from renamer.lang.filetypes import language_of
from renamer.lang.python.bindings import Form
from renamer.lang.python.modules import Module
from renamer.lang.python.program import Program
from renamer.lang.python.scopes import Scope, ScopeKind
from renamer.lang.python.source import Source
from renamer.lang.python.values import Class, Function
from renamer.model import Place, Symbol

_UP_TO_A_FUNCTION = rb"[^\n]*\n(?:[ \t]*[#@][^\n]*\n)*[ \t]*(?:async )?def\b"


def look_up(program: Program, parts: Sequence[str], at: Place | None) -> tuple[Symbol, ...]:
    origins = []
    if at and parts and language_of(at.path, program.tree.read(at.path)) == "python":
        scope = _documented(program.source(at.path), at.start)
        cls = scope.enclosing(ScopeKind.CLASS)
        if cls and parts[0] in ("self", "cls") and len(parts) > 1:
            origins = program.routes.descend(program.classes.member(cls, parts[1]), parts[2:])
        else:
            origins = program.routes.descend(program.routes.in_comment(parts[0], scope), parts[1:])
    return tuple(program.names.symbols(origins or program.routes.from_top(parts)))


def _documented(source: Source, offset: int) -> Scope:
    """The scope that a comment stands in, or whose definition follows it directly."""
    site = source.scope.at(offset, offset + 1)
    stands_alone = source.line_before(offset).lstrip().startswith(b"#")
    if stands_alone and (following := re.compile(_UP_TO_A_FUNCTION).match(source.data, offset)):
        site = source.scope.at(following.end() - 3, following.end())
    if site.parents and site.parents[0].type in ("function_definition", "class_definition"):
        return site.scope.definition(site.parents[0])
    return site.scope


def declared_names(program: Program, paths: Sequence[str], qualifier: tuple[str, ...]) -> set[str]:
    sources = [
        program.source(path) for path in paths if language_of(path, program.tree.read(path)) == "python"
    ]
    if qualifier:
        last = qualifier[-1]
        near = (s for s in sources if s.module.parts[-1] == last or s.spelled(last) in s.data)
        scopes = [s for source in near for s in _defined(source) if s.names[-len(qualifier) :] == qualifier]
        for value in program.variables.of_origins(program.routes.from_top(qualifier)):
            if isinstance(value, Module):
                scopes += [source.scope for source in program.sources_of(value)]
            elif isinstance(value, Class | Function):
                scopes.append(value.scope)
    else:
        scopes = [scope for source in sources for scope in (*_defined(source), *_anonymous(source))]
    return {name for scope in scopes for name in _names(scope)}


def _defined(source: Source) -> Iterator[Scope]:
    waiting = [source.scope]
    while waiting:
        yield (scope := waiting.pop())
        waiting += scope.definitions


def _anonymous(source: Source) -> Iterator[Scope]:
    yield from (site.scope for site in source.sites(b"for"))
    yield from (
        site.scope.child(site.parents[0])
        for site in source.sites(b"lambda")
        if site.parents[0].type == "lambda"
    )
    yield from (scope.header for scope in _defined(source))


def _names(scope: Scope) -> Iterator[str]:
    yield from (
        name for name, found in scope.bindings.items() if any(b.form is not Form.IMPORT for b in found)
    )
    inner = [scope, *(s for method in scope.definitions for s in (method, *method.definitions))]
    for function in inner if scope.kind is ScopeKind.CLASS else ():
        yield from map(scope.source.last_name, function.written.attributes)
