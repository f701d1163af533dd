"""What must be renamed together with a declaration, and what makes renaming it doubtful."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from renamer.lang.python.bindings import PARAMETERS, Binding, Form
from renamer.lang.python.scopes import Scope, ScopeKind
from renamer.lang.python.syntax import decorators_of
from renamer.lang.python.values import CONSTRUCTORS, Origin, Outside, is_dunder, is_mangled
from renamer.model import Symbol

if TYPE_CHECKING:
    from renamer.lang.python.classes import Base
    from renamer.lang.python.program import Program
    from renamer.lang.python.source import Source

_MODULE_HOOKS = ("__all__", "__getattr__", "__dir__", "__path__", "__doc__")


class Families:
    def __init__(self, program: Program) -> None:
        self._program = program

    def of(self, binding: Binding) -> tuple[Symbol, ...]:
        """A declaration's symbol and its relatives."""
        relatives: list[Origin] = [binding, *self._in_twin(binding), *self._required_by_a_tool(binding)]
        if binding.owner.kind is ScopeKind.CLASS:
            relatives += self._overrides(binding.owner, binding.name)
        elif binding.form is Form.PARAMETER and binding.owner.kind is ScopeKind.FUNCTION:
            relatives += [*self._in_overrides(binding), *self._fixtures(binding)]
        elif binding.form in (Form.FUNCTION, Form.CLASS):
            imported = self._program.names.replaced_imports(binding)  # it is defined where they cannot be
            relatives += [origin for origin in imported if isinstance(origin, Binding)]
        return tuple(self._program.names.symbols(relatives))

    def _in_twin(self, binding: Binding) -> list[Origin]:
        """The same declaration in the stub, or in the source."""
        twin, program = self._program.twin(binding.owner), self._program
        if twin is None:
            return []
        if twin.kind is ScopeKind.CLASS:
            return program.names.followed(program.classes.declared(twin, binding.name), binding.name)
        if twin.kind is ScopeKind.MODULE:
            return [
                found
                for found in program.names.at_end(twin.source, binding.name)
                if isinstance(found, Binding)
            ]
        return [
            found for found in twin.parameters if found.name == binding.name and binding.form in PARAMETERS
        ]

    @staticmethod
    def _required_by_a_tool(binding: Binding) -> Iterator[Outside]:
        name, kind = binding.name, binding.owner.kind
        if (kind is ScopeKind.CLASS and is_dunder(name)) or (
            kind is ScopeKind.MODULE and name in _MODULE_HOOKS
        ):
            yield Outside(("builtins", "object", name))
        in_tests = "test" in binding.scope.source.path.rpartition("/")[2]
        if in_tests and re.fullmatch(
            r"pytest_\w+|pytestmark|collect_ignore\w*|(?:setup|teardown)_(?:module|function|class|method)",
            name,
        ):
            yield from [Outside(("pytest", name))] if kind in (ScopeKind.MODULE, ScopeKind.CLASS) else []
        if in_tests and binding.form is Form.PARAMETER and binding.owner.name.startswith("pytest_"):
            yield Outside(("pytest", binding.owner.name, name))

    def related_classes(self, cls: Scope, name: str) -> list[Base]:
        """The classes that share an instance with one: its bases, its subclasses, and their other bases."""
        classes = self._program.classes
        lines = (classes.ancestors(other) for other in (cls, *classes.heirs(cls, name)))
        return list(dict.fromkeys(base for line in lines for base in line))

    def _overrides(self, cls: Scope, name: str) -> Iterator[Origin]:
        program = self._program
        for base in () if is_mangled(name) or is_dunder(name) else self.related_classes(cls, name):
            if isinstance(base, Scope):
                yield from program.names.followed(program.classes.declared(base, name), name)
            elif program.libraries.has_member(base.route, name):
                yield Outside((*base.route, name))

    def _in_overrides(self, parameter: Binding) -> Iterator[Origin]:
        """The parameters of the same name in the methods that a keyword argument may also reach."""
        program, method = self._program, parameter.owner
        cls = method.owner_class
        if cls is None or parameter == method.receiver or not method.keyword_parameter(parameter.name):
            return
        if method.name in CONSTRUCTORS:
            others = [found for name in CONSTRUCTORS for found in program.classes.declared(cls, name)]
        else:
            bases = [] if is_mangled(method.name) else self.related_classes(cls, method.name)
            scopes = [
                s
                for b in bases
                for s in ([b] if isinstance(b, Scope) else program.libraries.ancestors(b.route))
            ]
            others = [found for scope in scopes for found in program.classes.declared(scope, method.name)]
        for other in (found.opened for found in others if found.form is Form.FUNCTION):
            is_passed_by_name = not other.source.outside or _passes_by_name(
                other.source, method.name, parameter.name
            )
            if is_passed_by_name and (found := other.keyword_parameter(parameter.name)):
                yield found

    def _fixtures(self, parameter: Binding) -> list[Origin]:
        fixtures = self._program.fixtures
        if not fixtures.is_requested(parameter):
            return list(fixtures.parametrized_with(parameter))
        return [*fixtures.visible(parameter.name, parameter.owner)] or [Outside(("pytest", parameter.name))]

    def doubt(self, binding: Binding) -> str:
        """Why code that cannot be seen may depend on a declaration's name."""
        if binding.form is Form.PARAMETER:
            return self._named_by_a_decorator(binding)
        cls, name, program = binding.owner, binding.name, self._program
        if cls.kind is not ScopeKind.CLASS or is_mangled(name) or is_dunder(name):
            return ""
        if (
            name.startswith("_")
            and program.classes.is_record(cls)
            and "dataclass" not in cls.decorators
            and binding.scope is cls
        ):
            return "" if binding.form is Form.FUNCTION else "attrs names the constructor's parameter after it"
        for base in self.related_classes(cls, name) if binding.form is Form.FUNCTION else ():
            if isinstance(base, Outside):
                shown = ".".join(base.route).removeprefix("<computed>.")
                if program.libraries.has_member(base.route, name) is None:
                    return f"it may override a method of `{shown}`, which cannot be read"
                if program.lookups.by_library(base, name):
                    return f"`{shown}` looks up methods by a name that it builds at run time"
        return ""

    @staticmethod
    def _named_by_a_decorator(parameter: Binding) -> str:
        """`@click.option("--dry-run")` and `@app.route("/<id>")` pass an argument by its name."""
        function, source = parameter.owner, parameter.scope.source
        word = parameter.name.replace("_", "[-_]")
        for node in decorators_of(function.node) if function.kind is ScopeKind.FUNCTION else ():
            name = source.last_name(node)
            mention = rf"""["'](?:--)?{word}["'/]|[<{{:]{word}[>}}:]""" + (
                rf"|\b{word}=" if name == "given" else ""
            )
            if name not in ("parametrize", "patch", "object") and re.search(mention, source.text(node)):
                return f"`@{name}` may pass it by name"
        return ""

    def by_shape(self, member: Binding) -> list[Symbol]:
        """The members of protocols that a member's class matches without inheriting them."""
        program, cls = self._program, member.owner
        if not program.declares_protocols or program.classes.is_protocol(cls):
            return []
        protocols = [
            m for m in program.declarations.named(member.name).members if program.classes.is_protocol(m.owner)
        ]
        classes = [cls, *program.classes.heirs(cls, member.name)] if protocols else []
        return program.names.symbols(m for m in protocols if any(self._matches(c, m.owner) for c in classes))

    def _matches(self, cls: Scope, protocol: Scope) -> bool:
        classes = self._program.classes
        required = {
            name for base in classes.own_ancestors(protocol) for name in base.bindings if name != "__slots__"
        }
        return protocol not in classes.ancestors(cls) and all(classes.member(cls, name) for name in required)


def _passes_by_name(library: Source, method: str, keyword: str) -> bool:
    call = rb"\.%b\((?:[^()]|\([^()]*\))*?(?:\b%b=|\*\*)" % (method.encode(), keyword.encode())
    return re.search(call, library.data) is not None
