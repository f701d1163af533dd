"""pytest hands a test the fixture that has its parameter's name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from renamer.lang.layout import ancestors
from renamer.lang.python.bindings import Binding, Form
from renamer.lang.python.modules import join
from renamer.lang.python.scopes import Scope, ScopeKind
from renamer.lang.python.syntax import above, decorators_of, words
from renamer.lang.python.values import Function, Origin, Outside, Stage, Values, union

if TYPE_CHECKING:
    from renamer.lang.python.program import Program

_OF_PYTEST = dict.fromkeys(
    words("monkeypatch request capsys capfd caplog recwarn pytestconfig"), Stage.INSTANCE
)
_OF_PYTEST |= dict.fromkeys(words("tmp_path tmpdir"), Stage.PLAIN)


def is_fixture(function: Scope) -> bool:
    return "fixture" in function.decorators or "yield_fixture" in function.decorators


def is_run_by_pytest(function: Scope) -> bool:
    """Whether pytest supplies its arguments."""
    if function.kind is not ScopeKind.FUNCTION or function.header.enclosing(ScopeKind.FUNCTION):
        return False
    file = function.source.path.rpartition("/")[2]
    return is_fixture(function) or (function.name.startswith("test") and "test" in file)


def _asks_for_a_fixture(parameter: Binding) -> bool:
    """Whether no default and no decorator gives a test's parameter its value."""
    function, name = parameter.scope, re.escape(parameter.name)
    has_default = above(parameter.node).type.endswith("default_parameter")
    if has_default or parameter == function.receiver or not is_run_by_pytest(function):
        return False
    marked = filter(None, (function, function.owner_class))
    texts = (function.source.text(node) for scope in marked for node in decorators_of(scope.node))
    mention = rf"""["',]\s*{name}\s*["',=]|\({name}="""
    return not any(re.search(mention, text) for text in texts if "usefixtures" not in text)


class Fixtures:
    def __init__(self, program: Program) -> None:
        self._program = program

    def relatives(self, parameter: Binding) -> list[Origin]:
        """The fixtures that a parameter asks for, or the others that a `parametrize` on its class fills."""
        test, name = parameter.scope, parameter.name
        if _asks_for_a_fixture(parameter):
            return [*self.visible(name, test)] or [Outside(("pytest", name))]
        cls = test.owner_class
        if not cls or "parametrize" not in cls.decorators or not is_run_by_pytest(test):
            return []
        tests = filter(is_run_by_pytest, cls.definitions)
        return [found for other in tests for found in other.parameters[1:] if found.name == name]

    def visible(self, name: str, scope: Scope) -> list[Binding]:
        """The fixtures of this name that code in a scope may get, nearest first."""
        program = self._program
        functions = (found for found in self._near(name, scope) if found.form is Form.FUNCTION)
        near = [found for found in functions if is_fixture(found.opened)]
        if near or not any(b"pytest_plugins" in program.tree.read(path) for path in self._conftests(scope)):
            return near
        plugins = filter(is_fixture, program.outline.functions(name))
        return [found for function in plugins for found in function.header.bindings.get(name, ())]

    def _near(self, name: str, scope: Scope) -> Iterator[Binding]:
        program = self._program
        if cls := scope.enclosing(ScopeKind.CLASS):
            related = (
                base for base in program.families.related_classes(cls, name) if isinstance(base, Scope)
            )
            yield from (found for other in related for found in program.classes.declared(other, name))
        for path in (scope.source.path, *self._conftests(scope)):
            origins = program.names.at_end(program.source(path), name)
            yield from (origin for origin in origins if isinstance(origin, Binding))

    def _conftests(self, scope: Scope) -> Iterator[str]:
        paths = (join(folder, "conftest.py") for folder in ancestors(scope.source.path))
        return (path for path in paths if path in self._program.tree)

    def value(self, parameter: Binding) -> Values:
        test, name = parameter.scope, parameter.name
        if test.source.outside or not _asks_for_a_fixture(parameter):
            return ()
        fixtures = [found.opened for found in self.visible(name, test) if found.opened is not test]
        if not fixtures and name in _OF_PYTEST:
            return (Outside(("pytest", name), _OF_PYTEST[name]),)
        of_classes = [fixture for fixture in fixtures if fixture.owner_class]  # a subclass may override one
        return union(map(self._provided, of_classes or fixtures[:1]))

    def _provided(self, fixture: Scope) -> Values:
        values = self._program.calls.returned(Function(fixture))
        return self._program.types.items(values) if fixture.yields else values
