"""Which declarations of a name a scope, or the top of a file, holds."""

import re
from collections.abc import Iterable, Iterator

from renamer.lang.cpp.buffer import Token, find_word
from renamer.lang.cpp.macros import Expansion
from renamer.lang.cpp.neighbours import may_declare
from renamer.lang.cpp.preprocessor import Call, Preprocessor, arguments_of
from renamer.lang.cpp.project import Project, is_main_file
from renamer.lang.cpp.scopes import DIRECTIVE_NAME, Declaration, Form, Forms, Level, Scope, Statement
from renamer.lang.cpp.sites import locate
from renamer.lang.cpp.statements import statement_of
from renamer.lang.cpp.words import LETTERS

_OPENS_WITH_A_MACRO = re.compile(r"\s*+(?:(?:public|protected|private)\s*+:\s*+)?_*+[A-Z][A-Z0-9_]++\b")
_DECLARES_NOTHING = re.compile(
    r"\s*+(?:(?:if|for|while|switch|do|try|return)\b|\{|[a-z_]\w*+(?:\.|->|\[| = ))"
)
_USING_DIRECTIVE = re.compile(rb"using\s+(?:namespace|enum)\b")
_ONLY_USED = re.compile(rb"[ \t]*+(?:[&*.]|->|(?!final|asm)[a-z])")
_LISTED = frozenset(Form) - {Form.CONSTRUCTOR, Form.LABEL}


class Index:
    def __init__(self, project: Project, preprocessor: Preprocessor) -> None:
        self._project, self._preprocessor = project, preprocessor
        self._in_scope: dict[tuple[Scope, str], list[Declaration]] = {}
        self._in_file: dict[tuple[str, str], list[Declaration]] = {}
        self._seen: dict[tuple[str, str], list[Declaration]] = {}
        self._anywhere: dict[str, list[Declaration]] = {}
        self._in_headers: dict[str, list[Declaration]] = {}
        self._macro_statements: dict[Scope, list[int]] = {}
        # All declarations of the sought names are known beforehand, even those in macro bodies.
        self.sought: dict[str, list[Declaration]] = {}

    def register(self, name: str, declarations: list[Declaration]) -> None:
        if name not in self.sought:
            distinct = list(dict.fromkeys(declarations))
            self.sought[name] = [each for each in distinct if each.form is not Form.USING]
            self._anywhere[name] = [each for each in distinct if _is_in_namespace(each)]

    def seen_from(self, path: str, name: str) -> list[Declaration]:
        """The members of namespaces that have this name, in the file and in what it includes."""
        found = self._seen.get((path, name))
        if found is None:
            sight = self._project.sight(path)
            if self.sought.get(name):
                found = [each for each in self.anywhere(name) if each.scope.unit.path in sight]
            else:
                holders = self._project.spelling(_word_of(name), sight)
                found = [each for holder in holders for each in self.in_file(holder, name)]
            self._seen[path, name] = found
        return found

    def anywhere(self, name: str) -> list[Declaration]:
        """The members of namespaces that have this name, in any file."""
        if name not in self._anywhere:
            paths = self._project.holders([name])
            self._anywhere[name] = [each for path in paths for each in self.in_file(path, name)]
        return self._anywhere[name]

    def in_headers(self, name: str) -> list[Declaration]:
        """Those that any file might include."""
        if name not in self._in_headers:
            if name in self.sought:
                found = [each for each in self.anywhere(name) if not is_main_file(each.scope.unit.path)]
            else:
                paths = self._project.headers_holding(name)
                found = [each for path in paths for each in self.in_file(path, name)]
            self._in_headers[name] = found
        return self._in_headers[name]

    def in_file(self, path: str, name: str) -> list[Declaration]:
        found = self._in_file.get((path, name))
        if found is None:
            found = self._in_file[path, name] = []
            if self._is_worth_reading(path, name):
                for unit in self._preprocessor.units(path):
                    if unit.root.level is Level.NAMESPACE:
                        found += self.declared(unit.root, name)
            if name != DIRECTIVE_NAME:
                found += self._opened_by_macros(path, name)
        return found

    def _is_worth_reading(self, path: str, name: str) -> bool:
        data = self._project.tree.read(path)
        if name == DIRECTIVE_NAME:
            return _USING_DIRECTIVE.search(data) is not None
        word = _word_of(name).encode("latin-1")
        at = data.find(word)
        while at >= 0:
            end = at + len(word)
            is_whole = (
                chr(data[at - 1]) not in LETTERS and data[end : end + 1].decode("latin-1") not in LETTERS
            )
            if (is_whole or at == 0) and (name != _word_of(name) or not _ONLY_USED.match(data, end)):
                return True
            at = data.find(word, end)
        return False

    def _opened_by_macros(self, path: str, name: str) -> Iterator[Declaration]:
        if not self._preprocessor.may_hide_namespaces(path):
            return
        unit = self._preprocessor.units(path)[0]
        for brace, (opened, _) in unit.opened_by_macros.items():
            if name in opened.split("::"):
                yield from (each for each in locate(unit, brace).statement.unspelled if each.name == name)

    def declared(self, scope: Scope, name: str) -> list[Declaration]:
        """Those directly in this scope; for a namespace, in the namespaces within it too."""
        if not scope.has_body:
            return [each for each in scope.fixed if each.name == name and self._counts(each)]
        found = self._in_scope.get((scope, name))
        if found is None:
            found = self._in_scope[scope, name] = []
            for index in sorted({*self._spelling(scope, name), *self._calling_macros(scope)}):
                found += self._declared_by(scope, statement_of(scope, index), name)
            if scope.level in (Level.CLASS, Level.ENUM):
                found += (
                    each for each in self.sought.get(name, ()) if each not in found and _is_in(each, scope)
                )
        return found

    def _counts(self, declaration: Declaration) -> bool:
        is_expanded = declaration.macro.text and self._preprocessor.called(
            declaration.scope.unit, declaration.macro
        )
        return declaration.form in _LISTED and not is_expanded

    def _spelling(self, scope: Scope, name: str) -> Iterator[int]:
        """The statements in which the name may be declared."""
        buffer, word = scope.unit.buffer, _word_of(name)
        position = scope.start
        while (at := find_word(buffer.code, word, position, scope.end)) >= 0:
            position = at + len(word)
            if word == name and not may_declare(buffer, at, position):
                continue
            index = scope.statement_index(at)
            position = max(position, scope.bounds[index + 1])
            if scope.level is not Level.BLOCK or not _DECLARES_NOTHING.match(
                buffer.code, scope.bounds[index]
            ):
                yield index

    def _calling_macros(self, scope: Scope) -> list[int]:
        """The statements that may declare a name without spelling it."""
        if scope.level is Level.NAMESPACE or isinstance(scope.unit, Expansion):
            return []
        if scope not in self._macro_statements:
            code = scope.unit.buffer.code
            starts = enumerate(scope.bounds[:-1])
            self._macro_statements[scope] = [
                index for index, at in starts if _OPENS_WITH_A_MACRO.match(code, at)
            ]
        return self._macro_statements[scope]

    def _declared_by(self, scope: Scope, statement: Statement, name: str) -> Iterator[Declaration]:
        yield from (each for each in statement.declarations if each.name == name and self._counts(each))
        for inner in statement.open_scopes:
            yield from self.declared(inner, name)
        for macro_name in statement.macros:
            if self._may_declare(scope, macro_name, name):
                for expansion in self._preprocessor.expand_each_way(Call(scope, macro_name, scope.level)):
                    yield from self.declared(expansion.root, name)

    def _may_declare(self, scope: Scope, macro_name: Token, name: str) -> bool:
        macro = self._preprocessor.called(scope.unit, macro_name)
        if macro is None:
            return False
        word = _word_of(name)
        if word in self._preprocessor.mentions(macro):
            return True
        buffer, arguments = scope.unit.buffer, arguments_of(scope.unit.buffer, macro_name)
        at = arguments.start
        while (at := find_word(buffer.code, word, at + 1, arguments.end)) >= 0 and arguments.text:
            if may_declare(buffer, at, at + len(word)):
                return scope.level is not Level.BLOCK or self._binds_arguments(scope, macro_name, at)
        return False

    def _binds_arguments(self, scope: Scope, macro_name: Token, at: int) -> bool:
        """Most calls in a block are checks and logs, whose expansions declare nothing that lasts."""
        macro = self._preprocessor.called(scope.unit, macro_name)
        assert macro
        if scope.unit.buffer.before(at)[0] not in ("(", ","):
            return True
        root = self._preprocessor.rehearse(macro).root
        return any(statement_of(root, index).declarations for index in range(len(root.bounds) - 1))

    def every_declaration(self, scope: Scope) -> Iterable[Declaration]:
        """All that a scope declares directly, whatever its name."""
        yield from scope.fixed
        for index in range(len(scope.bounds) - 1 if scope.has_body else 0):
            statement = statement_of(scope, index)
            yield from statement.declarations
            for inner in statement.open_scopes:
                yield from self.every_declaration(inner)
            for name in statement.macros:
                if self._preprocessor.called(scope.unit, name):
                    yield from self.every_declaration(
                        self._preprocessor.expand(Call(scope, name, scope.level)).root
                    )


def _word_of(name: str) -> str:
    if name == DIRECTIVE_NAME:
        return "using"
    return "operator" if name.startswith("operator") and name[-1] not in LETTERS else name


def holder_of(declaration: Declaration) -> Scope:
    """The scope in which a name is found: outside an unscoped enum, and for a friend, outside its class."""
    scope = declaration.scope.real
    if scope.level is Level.ENUM and scope.owner and not scope.owner.words:
        return scope.owner.scope.real
    while "friend" in declaration.words and scope.level is not Level.NAMESPACE and scope.parent:
        scope = scope.parent
    return scope


def _is_in_namespace(declaration: Declaration) -> bool:
    return declaration.form in _LISTED and holder_of(declaration).level is Level.NAMESPACE


def _is_in(declaration: Declaration, scope: Scope) -> bool:
    """By position, since each choice of `#if` arms has scopes of its own."""
    real = declaration.scope.real
    if declaration.form not in _LISTED or real.level is not scope.level or isinstance(scope.unit, Expansion):
        return False
    return (real.unit.path, real.start) == (scope.unit.path, scope.start) and not isinstance(
        real.unit, Expansion
    )


def fitting(declarations: Iterable[Declaration], forms: Forms) -> list[Declaration]:
    """Those that a look-up for these forms can find. The others only refer back to one that it can."""
    wanted = (each for each in declarations if each.form in forms or each.form is Form.USING)
    return [each for each in wanted if not each.qualifier and not each.is_reference]


def precedes(declaration: Declaration, scope: Scope, position: int) -> bool:
    unit = declaration.scope.unit
    is_from_macro = unit is not scope.unit and isinstance(unit, Expansion)
    return (unit.entry if is_from_macro else declaration.start) <= position
