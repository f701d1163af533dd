"""Where a name leads: through scopes, imports, re-exports and star imports."""

from __future__ import annotations

import builtins
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from renamer.lang.python.bindings import PARAMETERS, Binding, Form
from renamer.lang.python.flow import reaching
from renamer.lang.python.modules import Module
from renamer.lang.python.scopes import Scope, ScopeKind
from renamer.lang.python.syntax import above, field, parts_of, unwrapped
from renamer.lang.python.values import Origin, Outside, Route, Stage, Unknown
from renamer.model import Kind, Symbol

if TYPE_CHECKING:
    from tree_sitter import Node

    from renamer.lang.python.program import Program
    from renamer.lang.python.source import Source

_IMPORTS = (Form.IMPORT, Form.STAR)
_KINDS = {Form.CLASS: Kind.CLASS, Form.TYPE: Kind.CLASS, Form.ALIAS: Kind.UNKNOWN}
_KINDS |= dict.fromkeys(PARAMETERS, Kind.PARAMETER)
_RUN_LATER = (ScopeKind.FUNCTION, ScopeKind.LAMBDA, ScopeKind.DOCTEST, ScopeKind.TYPE_PARAMETERS)
_GLOBAL = (ScopeKind.MODULE, ScopeKind.DOCTEST)


def is_builtin(name: str) -> bool:
    return name in vars(builtins) and name != "_"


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
        if not certain and is_builtin(name) and all(binding.form is Form.UPDATED for binding in found):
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
        later, sees_class, is_global = False, True, False
        scope: Scope | None = start
        while scope:
            visible = scope.kind in _GLOBAL or (
                not is_global and (sees_class or scope.kind is not ScopeKind.CLASS)
            )
            if visible and (bindings := self._bindings(scope, name)):
                if scope.kind not in (ScopeKind.CLASS, *_GLOBAL):
                    ahead = [binding for binding in bindings if later and binding.effect > at]
                    return found + (reaching(bindings, at)[0] + ahead or list(bindings)), True
                if scope.kind is ScopeKind.CLASS:
                    bindings = [binding for binding in bindings if binding.form is not Form.ANNOTATED]
                at_end = (later and scope.kind in _GLOBAL) or (scope.source.is_stub and scope.kind in _GLOBAL)
                held, certain = reaching(bindings, len(scope.source.data) if at_end else at)
                found += held
                if certain or (held and scope.kind is ScopeKind.CLASS):
                    return found, True
            is_global = is_global or (visible and scope.written.foreign.get(name) == "global")
            later = later or scope.kind in _RUN_LATER
            sees_class = sees_class and scope.kind is ScopeKind.TYPE_PARAMETERS
            scope = scope.parent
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
                found += self.imported(binding) if binding.form is Form.IMPORT else [binding]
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
        if not sources and not module.is_package:  # Cython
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

    def imported(self, binding: Binding) -> list[Origin]:
        """What an import statement binds to a name."""
        item, source = above(binding.node), binding.scope.source
        statement, aliased = above(item), item.type == "aliased_import"
        parts = self.parts(field(item, "name") if aliased else item, source)
        if statement.type == "import_statement":
            return list(self.modules_at(parts, len(parts) if aliased else 1, source))
        return [
            origin
            for module in self.source_modules(statement, source)
            for origin in self.within(module, parts[0])
        ]

    def named_modules(self, binding: Binding) -> Sequence[Module | Outside]:
        """The modules that an import spells out."""
        source, item = binding.scope.source, above(binding.node)
        if binding.form is Form.STAR:
            return self.source_modules(item, source)
        parts = self.parts(field(item, "name") if item.type == "aliased_import" else item, source)
        if above(item).type == "import_statement":
            return self.modules_at(parts, len(parts), source)
        holders = self.source_modules(above(item), source)
        packages = [holder for holder in holders if isinstance(holder, Module) and holder.is_package]
        missing = [package for package in packages if self._is_compiled(package, parts[0])]
        return [*holders, *(Outside((*package.parts, parts[0])) for package in missing)]

    def _is_compiled(self, package: Module, name: str) -> bool:
        """Whether a name imported from a package can only be an extension module that is not built here."""
        return name.startswith("_") and self.within(package, name) == [
            Outside((*package.parts, name), Stage.ABSENT)
        ]

    def within(self, module: Module | Outside, name: str) -> list[Origin]:
        if isinstance(module, Outside):
            return [Outside((*module.route, name))]
        absent = [Outside((*module.parts, name), Stage.ABSENT)] if module.is_package else []
        return self.exported(module, name) or [*absent]

    def source_modules(
        self, statement: Node, source: Source, count: int | None = None
    ) -> Sequence[Module | Outside]:
        """What `from ... import` reads from, or what the first `count` parts of that name."""
        node, level = field(statement, "module_name"), 0
        if node.type == "relative_import":
            level, node = source.text(node.children[0]).count("."), node.children[-1]
        parts = self.parts(node, source)
        return self.modules_at(parts, len(parts) if count is None else count, source, level)

    def modules_at(
        self, parts: Route, count: int, source: Source, level: int = 0
    ) -> Sequence[Module | Outside]:
        """The module that the first `count` parts of an imported name stand for."""
        package = source.module.package
        base = package[: len(package) - level + 1] if level else ()
        modules = self._program.modules
        for known in range(len(parts), max(count, 1) - 1 - (count == 0), -1) if not source.outside else ():
            if candidates := modules.candidates(parts[:known], source.path, level):
                stems = (module.stem.rsplit("/", known - count)[0] for module in candidates)
                return [module for stem in stems if (module := modules.at(stem))]
        if count > 1 and not source.outside:  # `import pkg.alias.sub`, where the package supplies `alias`
            holders = self.modules_at(parts, count - 1, source, level)
            if any(isinstance(holder, Module) for holder in holders):
                supplied = [origin for holder in holders for origin in self.within(holder, parts[count - 1])]
                return [origin for origin in supplied if isinstance(origin, Module | Outside)] or [
                    Outside((*base, *parts[:count]))
                ]
        return [Outside((*base, *parts[:count]))]

    @staticmethod
    def parts(dotted_name: Node, source: Source) -> Route:
        return tuple(source.text(node) for node in dotted_name.children if node.type == "identifier")

    def _child(self, source: Source, name: str) -> Module | None:
        imported = (
            source.spelled(f".{name}") in source.data or source.spelled(f"{name} import") in source.data
        )
        return self._program.child(source.module, name) if imported else None

    def _starred(self, star: Binding, name: str) -> list[Origin]:
        """What a star import from a module that can be read supplies under a name."""
        found: list[Origin] = []
        for module in self.source_modules(above(star.node), star.scope.source):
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
            submodule = self._program.child(module, name) and not self._child(source, name)
            return not hidden and not (
                submodule and name not in source.scope.bindings and not source.scope.written.stars
            )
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
                for module in self.source_modules(above(star.node), current.source):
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
            own = [binding.owner.symbol(binding.name, self._kind(binding.owner, binding.name))]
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

    def _kind(self, owner: Scope, name: str) -> Kind:
        in_class = owner.kind is ScopeKind.CLASS
        bindings = owner.bindings.get(name, ())
        for binding in bindings:
            if binding.form is Form.FUNCTION:
                return Kind.METHOD if in_class else Kind.FUNCTION
            if binding.form in _KINDS:
                return _KINDS[binding.form]
        if in_class:
            is_enumerator = bindings and not name.startswith("_") and self._program.classes.is_enum(owner)
            return Kind.ENUMERATOR if is_enumerator else Kind.FIELD
        return Kind.CLASS if any(map(self._names_a_type, bindings)) else Kind.VARIABLE

    @staticmethod
    def _names_a_type(binding: Binding) -> bool:
        statement, source = above(binding.node), binding.scope.source
        if statement.type != "assignment":
            return False
        annotation, value = statement.child_by_field_name("type"), statement.child_by_field_name("right")
        if annotation:
            return source.last_name(annotation) == "TypeAlias"
        makers = ("TypeVar", "ParamSpec", "TypeVarTuple", "NewType", "namedtuple", "NamedTuple", "TypedDict")
        forms = (
            "Union",
            "Optional",
            "Callable",
            "Literal",
            "Annotated",
            "List",
            "Dict",
            "Tuple",
            "list",
            "dict",
            "tuple",
        )
        return value is not None and source.last_name(value) in (makers if value.type == "call" else forms)
