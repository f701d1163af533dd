"""pytest hands a test the fixture that has its parameter's name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from renamer.lang.python.bindings import Binding, Form
from renamer.lang.python.modules import join, parent
from renamer.lang.python.scopes import Scope, ScopeKind
from renamer.lang.python.syntax import above, decorators_of, words
from renamer.lang.python.values import Function, Outside, Stage, Values, union

if TYPE_CHECKING:
    from renamer.lang.python.program import Program

_PYTESTS_OWN = words("tmp_path tmpdir monkeypatch request capsys capfd caplog recwarn pytestconfig")


def is_fixture(function: Scope) -> bool:
    return "fixture" in function.decorators or "yield_fixture" in function.decorators


def is_run_by_pytest(function: Scope) -> bool:
    """Whether pytest supplies its arguments."""
    if function.kind is not ScopeKind.FUNCTION or function.header.enclosing(ScopeKind.FUNCTION):
        return False
    file = function.source.path.rpartition("/")[2]
    return is_fixture(function) or (function.name.startswith("test") and "test" in file)


class Fixtures:
    def __init__(self, program: Program) -> None:
        self._program = program

    def is_requested(self, parameter: Binding) -> bool:
        """Whether a parameter asks for a fixture."""
        function = parameter.scope
        if (
            parameter.form is not Form.PARAMETER
            or parameter == function.receiver
            or not is_run_by_pytest(function)
        ):
            return False
        if above(parameter.node).type.endswith("default_parameter"):
            return False
        mention = re.compile(
            rf"""["',]\s*{re.escape(parameter.name)}\s*["',=]|\({re.escape(parameter.name)}="""
        )
        marked = (scope for scope in (function, function.owner_class) if scope)
        texts = (function.source.text(node) for scope in marked for node in decorators_of(scope.node))
        return not any(mention.search(text) for text in texts)

    @staticmethod
    def parametrized_with(parameter: Binding) -> Iterator[Binding]:
        """The parameters that one `parametrize` on their class fills."""
        cls = parameter.scope.owner_class
        if cls and "parametrize" in cls.decorators and is_run_by_pytest(parameter.scope):
            tests = filter(is_run_by_pytest, cls.definitions)
            yield from (
                found for test in tests for found in test.parameters[1:] if found.name == parameter.name
            )

    def visible(self, name: str, scope: Scope) -> list[Binding]:
        """The fixtures of this name that code in a scope may get, nearest first."""
        near = [
            found
            for found in self._near(name, scope)
            if found.form is Form.FUNCTION and is_fixture(found.opened)
        ]
        if near or not any(
            b"pytest_plugins" in self._program.tree.read(path) for path in self._conftests(scope)
        ):
            return near
        plugins = [function for function in self._program.outline.functions(name) if is_fixture(function)]
        return [found for function in plugins for found in function.header.bindings.get(name, ())]

    def _near(self, name: str, scope: Scope) -> Iterator[Binding]:
        program = self._program
        if cls := scope.enclosing(ScopeKind.CLASS):
            related = [*program.classes.own_ancestors(cls), *program.classes.heirs(cls, name)]
            yield from (found for other in related for found in program.classes.declared(other, name))
        for path in (scope.source.path, *self._conftests(scope)):
            origins = program.names.at_end(program.source(path), name)
            yield from (origin for origin in origins if isinstance(origin, Binding))

    def _conftests(self, scope: Scope) -> Iterator[str]:
        folder = scope.source.path
        while folder:
            folder = parent(folder)
            if (path := join(folder, "conftest.py")) in self._program.tree:
                yield path

    def value(self, parameter: Binding) -> Values:
        if parameter.scope.source.outside or not self.is_requested(parameter):
            return ()
        functions = [found.opened for found in self.visible(parameter.name, parameter.scope)]
        nearest = [function for function in functions if function is not parameter.scope][:1]
        if not nearest and parameter.name in _PYTESTS_OWN:
            return (
                Outside(
                    ("pytest", parameter.name), Stage.PLAIN if "tmp" in parameter.name else Stage.INSTANCE
                ),
            )
        return union(map(self._provided, nearest))

    def _provided(self, fixture: Scope) -> Values:
        values = self._program.calls.returned(Function(fixture))
        yields = any(site.scope is fixture for site in fixture.source.sites(b"yield", fixture))
        return self._program.types.items(values) if yields else values
