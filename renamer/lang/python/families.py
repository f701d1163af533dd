"""What must be renamed together with a declaration."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from renamer.lang.python.bindings import PARAMETERS, Binding, Form
from renamer.lang.python.containers import is_plain
from renamer.lang.python.members import is_property
from renamer.lang.python.scopes import Scope, ScopeKind
from renamer.lang.python.syntax import positions, words
from renamer.lang.python.values import CONSTRUCTORS, Class, Instance, Origin, Outside, is_dunder, is_mangled
from renamer.model import Symbol

if TYPE_CHECKING:
    from renamer.lang.python.classes import Base
    from renamer.lang.python.program import Program
    from renamer.lang.python.source import Source

_MODULE_HOOKS = words("__all__ __getattr__ __dir__ __path__ __doc__")
_PYTEST_HOOK = r"pytest_\w+|pytestmark|collect_ignore\w*|(?:setup|teardown)_(?:module|function|class|method)"


class Families:
    def __init__(self, program: Program) -> None:
        self._program = program

    def of(self, binding: Binding) -> tuple[Symbol, ...]:
        """A declaration's symbol and its relatives."""
        relatives: list[Origin] = [binding, *self._in_twin(binding), *_required_by_a_tool(binding)]
        if binding.owner.kind is ScopeKind.CLASS:
            relatives += self._overrides(binding.owner, binding.name)
            relatives += self._in_borrowers(binding.owner, binding.name)
        elif binding.form is Form.PARAMETER and binding.owner.kind is ScopeKind.FUNCTION:
            relatives += [*self._in_overrides(binding), *self._program.fixtures.relatives(binding)]
        elif binding.form in (Form.FUNCTION, Form.CLASS):
            imported = self._program.names.replaced_imports(binding)  # it is defined where they cannot be
            relatives += [origin for origin in imported if isinstance(origin, Binding)]
        return tuple(self._program.names.symbols(relatives))

    def _in_twin(self, binding: Binding) -> list[Origin]:
        """The same declaration in the stub, or in the source."""
        program, name = self._program, binding.name
        twin = program.twin(binding.owner)
        if twin is None:
            return []
        if twin.kind is ScopeKind.CLASS:
            return program.names.followed(program.classes.declared(twin, name), name)
        if twin.kind is ScopeKind.MODULE:
            return [found for found in program.names.at_end(twin.source, name) if isinstance(found, Binding)]
        return [found for found in twin.parameters if found.name == name and binding.form in PARAMETERS]

    def related_classes(self, cls: Scope, name: str) -> list[Base]:
        """The classes that share an instance with one: its bases, its subclasses, and their other bases."""
        classes = self._program.classes
        lines = (classes.ancestors(other) for other in (cls, *classes.heirs(cls, name)))
        related = [*(base for line in lines for base in line), *self._stood_in_for(cls)]
        return [] if is_mangled(name) else list(dict.fromkeys(related))

    def _stood_in_for(self, cls: Scope) -> Iterator[Base]:
        """The imported or builtin class that one is defined in place of, where that is missing."""
        program, module = self._program, cls.source.scope
        if cls.holder is not module or cls.source.outside or not cls.source.line_before(cls.span[0]):
            return
        origins = (
            program.names.replaced_imports(module.bindings[cls.name][0])
            if cls.name in module.bindings
            else []
        )
        for value in program.variables.of_origins([*origins, Outside(("builtins", cls.name))]):
            if isinstance(value, Class):
                yield value.scope
            elif isinstance(value, Outside) and program.libraries.is_class(value.route):
                yield value

    def _overrides(self, cls: Scope, name: str) -> Iterator[Origin]:
        program = self._program
        for base in () if is_dunder(name) else self.related_classes(cls, name):
            if isinstance(base, Scope):
                yield from program.names.followed(program.classes.declared(base, name), name)
                if not program.classes.member(base, name) and _expects(base, name):
                    yield from program.classes.overriding(base, name)
            elif renamed := program.wanted.of_library_class(base.route, name):
                yield from renamed
            elif program.libraries.has_member(base.route, name):
                yield Outside((*base.route, name))

    def _in_borrowers(self, cls: Scope, name: str) -> Iterator[Origin]:
        """The members that a method uses when another class lends it its `self`, as in `Float.make(self)`."""
        users = [method.name for method in cls.definitions if f"self.{name}" in cls.source.text(method.node)]
        sources = self._program.holding(name) if users and not is_mangled(name) else []
        for source in (source for source in sources if source.spelled(f"{cls.name}.") in source.data):
            for method in users:
                for start in positions(source.data, source.spelled(f"{cls.name}.{method}(self")):
                    site = source.scope.at(start, start + 1)
                    borrower = site.scope.enclosing(ScopeKind.CLASS)
                    if borrower and self._program.types.of(site.node, site.scope) == (Class(cls),):
                        yield from self._program.classes.member(borrower, name)

    def _in_overrides(self, parameter: Binding) -> Iterator[Origin]:
        """The parameters of the same name in the methods that a keyword argument may also reach."""
        method, name = parameter.owner, parameter.name
        if not method.owner_class or parameter == method.receiver or not method.keyword_parameter(name):
            return
        for found in self._called_alike(method.owner_class, method.name):
            other = found.opened if found.form is Form.FUNCTION else None
            if other and (not other.source.outside or _passes_by_name(other.source, method.name, name)):
                yield from filter(None, [other.keyword_parameter(name)])

    def _called_alike(self, cls: Scope, method: str) -> Iterator[Binding]:
        program = self._program
        if method in CONSTRUCTORS:
            yield from (found for name in CONSTRUCTORS for found in program.classes.declared(cls, name))
            return
        for base in self.related_classes(cls, method):
            for scope in [base] if isinstance(base, Scope) else program.libraries.ancestors(base.route):
                yield from program.classes.declared(scope, method)

    def by_shape(self, member: Binding) -> list[Symbol]:
        """The members of protocols that a member's class matches without inheriting them."""
        program, classes, cls = self._program, self._program.classes, member.owner
        if not program.outline.heirs("Protocol") or classes.is_protocol(cls):
            return []
        namesakes = program.declarations.named(member.name).members
        required = [found for found in namesakes if classes.is_protocol(found.owner)]
        having = [cls, *classes.heirs(cls, member.name)] if required else []
        required = [found for found in required if not self._cannot_serve_as(member, found)]
        return program.names.symbols(m for m in required if any(self._matches(c, m.owner) for c in having))

    def _cannot_serve_as(self, member: Binding, required: Binding) -> bool:
        """Whether a method is asked for, and the member only ever holds text or numbers."""
        program = self._program
        if required.form is not Form.FUNCTION or is_property(required.opened):
            return False
        return is_plain(program.members.values((Instance(member.owner),), member.name))

    def _matches(self, cls: Scope, protocol: Scope) -> bool:
        classes = self._program.classes
        required = {name for base in classes.own_ancestors(protocol) for name in base.bindings} - {
            "__slots__"
        }
        return protocol not in classes.ancestors(cls) and all(classes.member(cls, name) for name in required)


def _required_by_a_tool(binding: Binding) -> Iterator[Outside]:
    """Python calls some things by their names, and so does pytest."""
    name, owner = binding.name, binding.owner
    if is_dunder(name) if owner.kind is ScopeKind.CLASS else owner.holder is None and name in _MODULE_HOOKS:
        yield Outside(("builtins", "object", name))
    hook = owner.name if binding.form is Form.PARAMETER else "" if owner.kind is ScopeKind.FUNCTION else name
    if "test" in owner.source.path.rpartition("/")[2] and re.fullmatch(_PYTEST_HOOK, hook):
        yield from [Outside(("pytest", name))] if hook == name or hook.startswith("pytest_") else []


def _expects(base: Scope, name: str) -> bool:
    """Whether a class uses a member of its own that it leaves to its subclasses to declare."""
    sites = base.source.sites(base.source.spelled(name), base)
    return any(base.source.text(site.parents[0]) in (f"self.{name}", f"cls.{name}") for site in sites)


def _passes_by_name(library: Source, method: str, keyword: str) -> bool:
    call = rb"\.%b\((?:[^()]|\([^()]*\))*?(?:\b%b=|\*\*)" % (method.encode(), keyword.encode())
    return re.search(call, library.data) is not None
