"""Names that compiled code gives to Python, joined to their stubs and their users.

Python knows them only by the dotted route that it took to them, such as `fast._ops.Pet`.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from renamer.lang.bindings.border import Border, with_targets
from renamer.lang.bindings.holders import ANY, Holder, Root
from renamer.model import Kind, Occurrence, Role, Symbol

Route = tuple[str, ...]

_TORCH_ROOTS = {Root.OPERATORS: ("torch", "ops"), Root.TORCH_CLASSES: ("torch", "classes")}
_TORCH_LIBRARIES = frozenset({"aten", "prim", "prims", "quantized", "c10d", "profiler", "mkldnn", "onnx"})
_COMPILED_ON_IMPORT = ("torch", "utils", "cpp_extension")
_AS_KEYWORD = re.compile(rb"\s*=(?!=)")


class Export(NamedTuple):
    found: Occurrence
    holder: Holder
    kind: Kind
    symbol: Symbol | None = None


class Exports:
    def __init__(self, border: Border) -> None:
        self._border = border
        self._by_name: dict[str, list[Export]] = {}

    def add(self, exports: Iterable[Export]) -> None:
        for export in exports:
            self._by_name.setdefault(export.found.name, []).append(export)

    def __bool__(self) -> bool:
        return bool(self._by_name)

    def declare(self) -> None:
        """Give each its symbol, named as fully as its users and the rules show, in a family with its stub."""
        routes: dict[str, set[Route]] = {
            name: set(self._border.sought.qualifiers[name]) for name in self._by_name
        }
        for found in self._border.occurrences("python"):
            for target in found.targets if found.name in routes else ():
                if _lacks_source(target):
                    routes[found.name].add(target.scope)
        for name, exports in self._by_name.items():
            stubs = [symbol for symbol in self._border.declared(name, "python") if _lacks_source(symbol)]
            for index, export in enumerate(exports):
                symbol = export.symbol or self._symbol(export, routes[name])
                if not export.symbol:
                    exports[index] = export._replace(symbol=symbol)
                    self._border.put(export.found._replace(role=Role.DECLARATION, targets=(symbol,)))
            for stub in stubs:
                twins, _ = self._reached(name, stub.scope, stub.kind is Kind.PARAMETER, loosely=False)
                self._border.families += [(stub, *twins)] if twins else []
            self._border.families += _overrides(exports)

    def _symbol(self, export: Export, routes: set[Route]) -> Symbol:
        holder = export.holder
        module = holder.modules[0].split(".") if len(holder.modules) == 1 else []
        written = (
            *_TORCH_ROOTS.get(holder.root, ()),
            *module,
            *(part for part in holder.scope if part != ANY),
        )
        seen = [route for route in routes if self._rest(route, holder) == holder.scope]
        if not module and len({route[-len(holder.scope) - 1] for route in seen}) > 1:
            seen = []  # it could be any of several extensions
        scope = max([*sorted(seen), written], key=len)
        return Symbol("python", scope, export.found.name, export.kind, "" if module else export.found.path)

    def has_operator(self, name: str) -> bool:
        return any(export.holder.root is Root.OPERATORS for export in self._by_name.get(name, ()))

    def within(self, holder: Holder, name: str) -> list[Symbol]:
        return _symbols(
            export
            for export in self._by_name.get(name, ())
            if (export.holder.root, export.holder.scope) == (holder.root, holder.scope)
            and (
                set(holder.modules) & set(export.holder.modules)
                or not (holder.modules and (export.holder.modules or holder.modules[0] in _TORCH_LIBRARIES))
            )
        )

    def link_users(self) -> None:
        for language in ("python", "cython"):
            for found in self._border.occurrences(language):
                if found.name not in self._by_name:
                    continue
                if found.role in (Role.USE, Role.BUILT):
                    self._border.put(self.followed(found))
                elif found.role is Role.DECLARATION and found.doubt and language == "python":
                    self._link_override(found)

    def followed(self, found: Occurrence) -> Occurrence:
        """With exports in place of the things without source that they are, and among any candidates."""
        data = self._border.tree.read(found.path)
        is_keyword = bool(_AS_KEYWORD.match(data, found.end)) and data[found.start - 1 : found.start] != b"."
        targets: list[Symbol] = []
        guess = found.guess
        for target in found.targets:
            if not target.outside or target.language != "python":
                targets.append(target)
                continue
            reached, is_exact = self._reached(found.name, target.scope, target.kind is Kind.PARAMETER)
            if not reached and found.guess and self._is_extension(found.name, target.scope):
                continue
            targets += reached or [target, *self._lookalikes(found.name, target.scope)]
            guess = guess or ("" if is_exact or not reached else "it is reached through a compiled module")
        if found.guess:
            targets += _symbols(
                e for e in self._by_name.get(found.name, ()) if (e.kind is Kind.PARAMETER) == is_keyword
            )
        return with_targets(found, targets)._replace(guess=guess)

    def _reached(
        self, name: str, route: Route, is_keyword: bool, loosely: bool = True
    ) -> tuple[list[Symbol], bool]:
        """The exports that `name` may be at the end of a route, and whether the route is just theirs."""
        exports = [e for e in self._by_name.get(name, ()) if (e.kind is Kind.PARAMETER) == is_keyword]
        within = [
            (export, rest) for export in exports if (rest := self._rest(route, export.holder)) is not None
        ]
        if exact := [e for e, rest in within if e.holder.scope in (rest, (*rest, "__init__"))]:
            return _symbols(exact), True
        if is_keyword:
            near = [e for e, rest in within if e.holder.scope[-1] in (*rest, ANY)]
        else:  # inherited, exported from its enum, or in a scope that could not be followed
            near = [
                e
                for e, rest in within
                if (loosely and e.holder.maker)
                or _is_vague(e.holder)
                or (e.kind is Kind.ENUMERATOR and e.holder.scope[:-1] == rest)
            ]
        return _symbols(near), False

    def _is_extension(self, name: str, route: Route) -> bool:
        return any(self._rest(route, export.holder) is not None for export in self._by_name.get(name, ()))

    def _lookalikes(self, name: str, route: Route) -> list[Symbol]:
        """Exports whose module has the name of this one, though it lies in a package that is not here."""
        return _symbols(
            export
            for export in self._by_name.get(name, ())
            if export.holder.root is Root.EXTENSION
            and route[:1] != ("torch",)
            and any(
                route[1:][-len(export.holder.scope) - 1 :] == (module, *export.holder.scope)
                for module in export.holder.modules
            )
        )

    def _rest(self, route: Route, holder: Holder) -> Route | None:
        """What follows the holder's module in a route; None if the route does not lead through it."""
        if root := _TORCH_ROOTS.get(holder.root):
            library = route[2] if route[:2] == root and route[2:] else ""
            is_own = library in holder.modules if holder.modules else library not in ("", *_TORCH_LIBRARIES)
            return route[3:] if is_own else None
        if route[:3] == _COMPILED_ON_IMPORT:
            return route[4:]
        is_own = bool(route) and self._border.python.modules.resolve(route[:1]) is not None
        for module in holder.modules:
            parts = tuple(module.split("."))
            if route[: len(parts)] == parts:
                return route[len(parts) :]
            if is_own and parts[-1] in route:
                return route[len(route) - route[::-1].index(parts[-1]) :]
        if holder.modules or not route:
            return None
        return self._past_packages(route) if is_own else route[1:] if self._is_unaccounted(route[0]) else None

    def _past_packages(self, route: Route) -> Route:
        """What follows the first part that is no package of the repository's."""
        modules = self._border.python.modules
        for count in range(2, len(route) + 1):
            if not ((module := modules.resolve(route[:count])) and module.is_package):
                return route[count:]
        return ()

    def _is_unaccounted(self, module: str) -> bool:
        """Whether a module that has no source here is named by a `PYBIND11_MODULE` or the like."""
        made = re.compile(rb"_MODULE\(\s*%s\b" % re.escape(module.encode()))
        tree = self._border.tree
        return any(made.search(tree.read(path)) for path in tree.holding([b"PYBIND11_MODULE", b"NB_MODULE"]))

    def _link_override(self, found: Occurrence) -> None:
        """A Python method under a bound class goes with the bound method."""
        from renamer.lang.python.families import Families
        from renamer.lang.python.values import Outside

        program = self._border.python.program
        scope = program.source(found.path).scope.at(found.start, found.end).scope
        is_method = found.targets[0].kind is Kind.METHOD
        related = Families(program).related_classes(scope, found.name) if is_method else []
        unread = [
            base.route
            for base in related
            if isinstance(base, Outside) and program.libraries.has_member(base.route, found.name) is None
        ]
        bound = [self._reached(found.name, route, is_keyword=False)[0] for route in unread]
        self._border.families += [(*found.targets, *methods) for methods in bound if methods]
        if bound and all(bound):
            self._border.put(found._replace(doubt=""))


def _lacks_source(symbol: Symbol) -> bool:
    return symbol.language == "python" and (symbol.outside or symbol.home.partition(":")[0].endswith(".pyi"))


def _is_vague(holder: Holder) -> bool:
    return ANY in holder.scope or (not holder.modules and holder.root is Root.EXTENSION)


def _symbols(exports: Iterable[Export]) -> list[Symbol]:
    return list(dict.fromkeys(export.symbol for export in exports if export.symbol))


def _overrides(exports: list[Export]) -> Iterator[tuple[Symbol, ...]]:
    """Members of bound classes of which one derives from the other."""
    for export in exports:
        bases = [
            base
            for base in exports
            if base.holder.types[:1] and base.holder.types[0] in export.holder.types[1:]
        ]
        if bases:
            yield tuple(_symbols([export, *bases]))
