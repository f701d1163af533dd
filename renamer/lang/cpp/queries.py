"""Questions about names that are not asked at a hit: from rules, and from comments."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from renamer.lang.cpp.analysis import Analysis
from renamer.lang.cpp.neighbours import may_declare
from renamer.lang.cpp.scopes import Declaration, Form, Level, Scope
from renamer.lang.cpp.sites import locate
from renamer.lang.cpp.statements import statement_of
from renamer.lang.cpp.symbols import is_local
from renamer.lang.cpp.syntax import Part
from renamer.lang.cpp.words import KEYWORDS, WORD, held, shown
from renamer.model import Place, Symbol

_NAMELESS = (Form.USING_DIRECTIVE, Form.CONSTRUCTOR)
_MOST_FILES_TRIED = 8
_DOCUMENTS_WHAT_PRECEDES = re.compile(rb"/[/*][/*!]<")


def declared_names(analysis: Analysis, path: str, qualifier: tuple[str, ...]) -> set[str]:
    project, preprocessor = analysis.project, analysis.preprocessor
    if not qualifier:
        text = project.source(path).text
        words = {word[0] for word in WORD.finditer(text.code) if may_declare(text, *word.span())}
        return {shown(word) for word in (words | set(project.macros_in(path))) - KEYWORDS}
    is_spelled = held(qualifier[-1]).encode("latin-1") in project.tree.read(path)
    if not (is_spelled or project.is_fragment(path) or preprocessor.may_hide_namespaces(path)):
        return set()
    return {
        name for unit in preprocessor.units(path) for name in _names_within(analysis, unit.root, qualifier)
    }


def _names_within(analysis: Analysis, root: Scope, qualifier: tuple[str, ...]) -> Iterator[str]:
    pending = [root]
    while pending:
        for declaration in analysis.index.every_declaration(pending.pop()):
            path = analysis.symbols.path_of(declaration)
            inner = declaration.inner
            if (
                declaration.name not in KEYWORDS
                and qualifier[-1] in path[-3:-1]
                and declaration.form not in _NAMELESS
                and WORD.fullmatch(declaration.name)
            ):
                yield shown(declaration.name)
            if inner and inner.level in (Level.CLASS, Level.ENUM) and inner.owner is declaration:
                pending.append(inner)
            elif inner and inner.level is Level.FUNCTION and declaration.name == held(qualifier[-1]):
                yield from map(shown, WORD.findall(inner.unit.buffer.code, inner.start, inner.end))


def from_the_top(analysis: Analysis, parts: Sequence[str]) -> tuple[Symbol, ...]:
    """What a qualified name means anywhere. The last part must be a sought name."""
    *qualifier, name = parts
    declarations = analysis.index.sought.get(held(name), [])
    symbols = _symbols(analysis, declarations)
    if exact := tuple(symbol for symbol in symbols if symbol.scope == tuple(qualifier)):
        return exact
    found: list[Declaration] = []
    for path in _files_that_may_lead_to(analysis, parts):
        root = analysis.preprocessor.units(path)[0].root
        written = [Part(held(part), root.end) for part in ("", *parts)]
        found += analysis.lookup.name(tuple(written), root).declarations
    return _symbols(analysis, found) or _locals_of(analysis, qualifier, declarations)


def _files_that_may_lead_to(analysis: Analysis, parts: Sequence[str]) -> list[str]:
    """Some that declare it or its qualifier, which may be an alias, a subclass or a using namespace."""
    members = [each for each in analysis.index.sought.get(held(parts[-1]), ()) if not is_local(each)]
    if not members or len(parts) == 1:
        return sorted({each.place.path for each in members if not each.scope.namespace})[:_MOST_FILES_TRIED]
    word = held(parts[-2])
    own = sorted({each.place.path for each in members})
    near = [path for path in own if word.encode("latin-1") in analysis.project.tree.read(path)]
    usings = [each.place.path for each in analysis.index.anywhere(held(parts[-1])) if each.form is Form.USING]
    declaring = (each.place.path for each in analysis.index.anywhere(word))
    return list(
        dict.fromkeys(
            [*near[:_MOST_FILES_TRIED], *usings[:_MOST_FILES_TRIED], *islice(declaring, _MOST_FILES_TRIED)]
        )
    )


def _locals_of(
    analysis: Analysis, function: list[str], declarations: list[Declaration]
) -> tuple[Symbol, ...]:
    """A parameter or local, named after a function that is reached by another spelling."""
    if len(function) < 2:
        return ()
    locals_ = [
        each
        for each in declarations
        if is_local(each) and analysis.symbols.path_of(each)[-2:-1] == (function[-1],)
    ]
    paths = set()
    for path in sorted({each.place.path for each in locals_})[:_MOST_FILES_TRIED]:
        root = analysis.preprocessor.units(path)[0].root
        written = tuple(Part(held(part), root.end) for part in ("", *function))
        paths |= {analysis.symbols.path_of(each) for each in analysis.lookup.name(written, root).declarations}
    return tuple(symbol for symbol in _symbols(analysis, locals_) if symbol.scope in paths)


def in_comment(analysis: Analysis, parts: Sequence[str], at: Place) -> tuple[Symbol, ...]:
    unit = analysis.preprocessor.units(at.path)[0]
    scope = locate(unit, at.start).scope
    documented = _documented(analysis, scope, at)
    name = tuple(Part(held(part), at.start) for part in parts)
    for inner in documented:
        found = analysis.lookup.name(tuple(part._replace(start=inner.end) for part in name), inner)
        if found.declarations and (len(name) > 1 or found.declarations[0].scope.level is not Level.NAMESPACE):
            return _symbols(analysis, found.declarations)
    return _symbols(analysis, analysis.lookup.name(name, documented[0] if documented else scope).declarations)


def _documented(analysis: Analysis, scope: Scope, at: Place) -> list[Scope]:
    """The scope of the function or class that a comment describes: its parameters, or its members."""
    if not scope.has_body or scope.level is Level.BLOCK:
        return []
    source = analysis.project.source(at.path)
    comment = source.mask_at(at.start)
    index = scope.statement_index(at.start)
    if comment and index and _DOCUMENTS_WHAT_PRECEDES.match(source.data, comment.start):
        index -= 1
    declarations = statement_of(scope, index).declarations
    return [each.inner or each.context for each in declarations[:1] if each.form is not Form.NAMESPACE]


def _symbols(analysis: Analysis, declarations: Sequence[Declaration]) -> tuple[Symbol, ...]:
    return tuple(dict.fromkeys(filter(None, map(analysis.symbols.of, declarations))))
