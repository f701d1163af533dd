"""Where a name leads: through scopes, imports, re-exports and star imports."""

from __future__ import annotations

import builtins
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from renamer.lang.python.bindings import PARAMETERS, Binding, Form
from renamer.lang.python.flow import reaching
from renamer.lang.python.kinds import kind_of
from renamer.lang.python.modules import Module
from renamer.lang.python.scopes import Scope, ScopeKind
from renamer.lang.python.syntax import above, parts_of, unwrapped
from renamer.lang.python.values import Origin, Outside, Route, Stage, Unknown
from renamer.model import Symbol

if TYPE_CHECKING:
    from renamer.lang.python.program import Program
    from renamer.lang.python.source import Source

_IMPORTS = (Form.IMPORT, Form.STAR)
_RUN_LATER = (ScopeKind.FUNCTION, ScopeKind.LAMBDA, ScopeKind.DOCTEST, ScopeKind.TYPE_PARAMETERS)
_GLOBAL = (ScopeKind.MODULE, ScopeKind.DOCTEST)


def _is_builtin(name: str) -> bool:
    return name in vars(builtins) and name != "_"


def _searched(name: str, start: Scope) -> Iterator[tuple[Scope, bool]]:
    """The scopes in which a name is sought, each with whether the use runs later than that scope's text."""
    runs_later, sees_class, is_global = False, True, False
    scope: Scope | None = start
    while scope:
        if scope.kind in _GLOBAL:
            yield scope, runs_later or scope.source.is_stub
        elif not is_global and (sees_class or scope.kind is not ScopeKind.CLASS):
            yield scope, runs_later
            is_global = scope.written.foreign.get(name) == "global"
        runs_later = runs_later or scope.kind in _RUN_LATER
        sees_class = sees_class and scope.kind is ScopeKind.TYPE_PARAMETERS
        scope = scope.parent


class Names:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._exported: dict[tuple[str, str], list[Origin]] = {}
        self._underway: set[tuple[str, str]] = set()
        self._bound: dict[tuple[Scope, str], Sequence[Binding]] = {}
        self._listed: dict[Scope, frozenset[str] | None] = {}
        self._symbols: dict[tuple[Scope, str, bool], list[Symbol]] = {}

    def look_up(self, name: str, scope: Scope, at: int) -> list[Origin]:
        """What a bare name means at an offset."""
        found, certain = self.bindings_seen(name, scope, at)
        if not certain and _is_builtin(name) and all(binding.form is Form.UPDATED for binding in found):
            return [Outside(("builtins", name))]
        if found:
            return self.followed(found, name)
        tops = [outer for outer in scope.outward() if outer.kind in _GLOBAL]
        if later := [binding for top in tops for binding in self._bindings(top, name)]:
            return self.followed(later, name)
        if scope.kind is ScopeKind.CLASS and name in scope.bindings:  # an annotation may look ahead
            return self.followed(scope.bindings[name], name)
        if tops[-1].source.module.is_package and (child := self._child(tops[-1].source, name)):
            return [child]  # importing a submodule binds it in its package
        return [origin for top in tops for origin in self._from_opaque_stars(top, name)]

    def bindings_seen(self, name: str, start: Scope, at: int) -> tuple[list[Binding], bool]:
        """The bindings that may give a bare name its value, and whether it is sure to have one."""
        found: list[Binding] = []
        for scope, runs_later in _searched(name, start):
            bindings = self._bindings(scope, name)
            if not bindings:
                continue
            if scope.kind is ScopeKind.CLASS:
                held, _ = reaching([each for each in bindings if each.form is not Form.ANNOTATED], at)
                is_final = bool(held)
            elif scope.kind in _GLOBAL:
                held, is_final = reaching(bindings, len(scope.source.data) if runs_later else at)
            else:
                ahead = [binding for binding in bindings if runs_later and binding.effect > at]
                held, is_final = reaching(bindings, at)[0] + ahead or list(bindings), True
            found += held
            if is_final:
                return found, True
        return found, False

    def _bindings(self, scope: Scope, name: str) -> Sequence[Binding]:
        """A scope's bindings of a name, with the star imports that may supply it."""
        bindings: Sequence[Binding] = scope.bindings.get(name, ())
        if not scope.written.stars:
            return bindings
        if (known := self._bound.get((scope, name))) is not None:
            return known
        supplying = []
        for star in reversed(scope.written.stars):
            if reaching(bindings, star.effect)[0] == [] and self._never_read(bindings, scope, name):
                break
            if self._starred(star, name):
                supplying.append(star._replace(name=name))
        found = sorted([*bindings, *supplying], key=lambda binding: binding.effect)
        if not self._underway:  # within a cycle of imports the answer may be partial
            self._bound[scope, name] = found
        return found

    @staticmethod
    def _never_read(bindings: Sequence[Binding], scope: Scope, name: str) -> bool:
        """Whether the scope's own binding hides any earlier one before its first use."""
        if not bindings or bindings[0].form is Form.UPDATED or bindings[0].block[0] != 0:
            return False
        first, source = bindings[0], scope.source
        if first.form is Form.IMPORT:
            return source.data.find(source.spelled(name), 0, above(above(first.node)).start_byte) < 0
        return source.data.count(source.spelled(name), 0, first.effect) == 1

    def followed(self, bindings: Iterable[Binding], name: str) -> list[Origin]:
        """Bindings, with each import under its own name replaced by what it imports."""
        found: list[Origin] = []
        for binding in bindings:
            if binding.form is Form.STAR:
                found += self._starred(binding, name)
            else:
                found += self._program.imports.bound_by(binding) if binding.form is Form.IMPORT else [binding]
        return found

    def exported(self, module: Module, name: str) -> list[Origin]:
        """What `module.name` means."""
        key = module.stem, name
        if key in self._exported:
            return self._exported[key]
        found: list[Origin] = []
        sources = self._program.sources_of(module)
        if key not in self._underway:
            self._underway.add(key)
            found = next(filter(None, (self.at_end(source, name) for source in sources)), [])
            self._underway.remove(key)
        if not found and (child := self._program.child(module, name)):
            found = [child]
        if not found and not name.startswith("__"):
            found = self._unlisted(module, sources, name)
        if not self._underway:
            self._exported[key] = found
        return found

    def at_end(self, source: Source, name: str) -> list[Origin]:
        """What a name is bound to once a module has run."""
        if source.spelled(name) not in source.data and b"import *" not in source.data:
            return []
        return self.followed(reaching(self._bindings(source.scope, name), len(source.data))[0], name)

    def _unlisted(self, module: Module, sources: Sequence[Source], name: str) -> list[Origin]:
        if not sources:  # Cython, or a folder that only has the name of an installed package
            return [Outside((*module.parts, name))]
        for source in sources:
            if b"import *" in source.data and (found := self._from_opaque_stars(source.scope, name)):
                return found
            if source.has_getattr:
                return [self.handed_out(name)]
        return []

    def handed_out(self, name: str) -> Unknown:
        """What a module that is not known, but is the repository's, has under a name."""
        return Unknown.OWN_MODULE if self._program.modules.is_named(name) else Unknown.GLOBAL

    def _child(self, source: Source, name: str) -> Module | None:
        imported = (
            source.spelled(f".{name}") in source.data or source.spelled(f"{name} import") in source.data
        )
        return self._program.child(source.module, name) if imported else None

    def _starred(self, star: Binding, name: str) -> list[Origin]:
        """What a star import from a module that can be read supplies under a name."""
        found: list[Origin] = []
        for module in self._program.imports.read_from(above(star.node), star.scope.source):
            if isinstance(module, Outside):
                if star.scope.source.outside and self._program.libraries.exports(module.route, name):
                    found.append(Outside((*module.route, name)))
            elif self._star_may_supply(module, name):
                opaque = self._unlisted(module, self._program.sources_of(module), name)
                found += [origin for origin in self.exported(module, name) if origin not in opaque]
        return found

    def _star_may_supply(self, module: Module, name: str) -> bool:
        for source in self._program.sources_of(module):
            if source.spelled(name) not in source.data and b"import *" not in source.data:
                continue
            if (listed := self._all_of(source.scope)) is not None:
                return name in listed
            hidden = name.startswith("_") and "__all__" not in source.scope.bindings
            may_be_bound = name in source.scope.bindings or source.scope.written.stars
            is_unimported = self._program.child(module, name) and not self._child(source, name)
            return not hidden and bool(may_be_bound or not is_unimported)
        return False

    def _all_of(self, scope: Scope) -> frozenset[str] | None:
        """A module's `__all__`, if it is one plain list."""
        if scope not in self._listed:
            bindings, source = scope.bindings.get("__all__", ()), scope.source
            value = above(bindings[0].node).child_by_field_name("right") if len(bindings) == 1 else None
            self._listed[scope] = None
            if value and unwrapped(value).type in ("list", "tuple") and b"__all__." not in source.data:
                names = [source.literal(item) for item in parts_of(unwrapped(value))]
                self._listed[scope] = None if None in names else frozenset(filter(None, names))
        return self._listed[scope]

    def _from_opaque_stars(self, scope: Scope, name: str) -> list[Origin]:
        """Where a name that nothing binds may come from: star imports of modules without source here."""
        return (
            [] if name.startswith("_") else [Outside((*route, name)) for route in self._opaque_stars(scope)]
        )

    def _opaque_stars(self, scope: Scope) -> Iterator[Route]:
        seen, waiting = {scope}, [scope]
        while waiting:
            current = waiting.pop()
            for star in current.written.stars:
                for module in self._program.imports.read_from(above(star.node), current.source):
                    sources = [] if isinstance(module, Outside) else self._program.sources_of(module)
                    if not sources and not current.source.outside:
                        yield module.route if isinstance(module, Outside) else module.parts
                    inner = [source.scope for source in sources if b"import *" in source.data]
                    waiting += [inside for inside in inner if inside not in seen]
                    seen.update(inner)

    def symbols(self, origins: Iterable[Origin]) -> list[Symbol]:
        found: list[Symbol] = []
        for origin in origins:
            if isinstance(origin, Binding):
                found += self.symbols_of(origin)
            elif isinstance(origin, Module) or (
                isinstance(origin, Outside) and origin.stage is not Stage.ABSENT
            ):
                found.append(origin.symbol)
        return list(dict.fromkeys(found))

    def symbols_of(self, binding: Binding) -> list[Symbol]:
        """What a binding declares; or what it stands in for, as `x = None` does for an import that failed."""
        defines = binding.form in (Form.FUNCTION, Form.CLASS, *PARAMETERS)
        key = binding.owner, binding.name, defines
        if key not in self._symbols:
            own = [
                binding.owner.symbol(
                    binding.name, kind_of(binding.name, binding.owner, self._program.classes)
                )
            ]
            self._symbols[key] = own
            if not defines:
                self._symbols[key] = self.symbols(self.replaced_imports(binding)) or own
        return self._symbols[key]

    def replaced_imports(self, binding: Binding) -> list[Origin]:
        """The imports with which an assignment shares its variable."""
        bindings = self._bindings(binding.owner, binding.name)
        if not any(other.form in _IMPORTS for other in bindings):
            return []
        final = reaching(bindings, len(binding.scope.source.data))[0]
        if all(other.form in _IMPORTS for other in final):
            return []
        origins = self.followed([other for other in final if other.form in _IMPORTS], binding.name)
        return [
            origin
            for origin in origins
            if not isinstance(origin, Binding) or origin.owner is not binding.owner
        ]
