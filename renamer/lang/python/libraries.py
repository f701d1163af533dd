"""What is known of the standard library and of installed packages."""

from __future__ import annotations

import importlib
import re
import sys
import types
from collections.abc import Iterator
from functools import cache, cached_property
from importlib.machinery import BuiltinImporter, ExtensionFileLoader
from typing import TYPE_CHECKING, NamedTuple

from renamer.lang.filetypes import is_document, language_of
from renamer.lang.python import environment
from renamer.lang.python.bindings import Binding, Form
from renamer.lang.python.modules import Module
from renamer.lang.python.scopes import Scope
from renamer.lang.python.syntax import words
from renamer.lang.python.values import Class, Outside, Route, Stage, Value

if TYPE_CHECKING:
    from renamer.lang.python.program import Program
    from renamer.lang.python.source import Source

TYPING = ("typing", "typing_extensions")
_TYPING_HOMES = {
    "builtins": ("List", "Dict", "Set", "FrozenSet", "Tuple", "Type"),
    "collections": ("Deque", "DefaultDict"),
}
_A_CALL_ALONE = ["attribute", "call", "expression_statement"]
_SETTINGS = ("renamer.toml", "pyproject.toml")
_WITHOUT_MEMBERS = ("Generic", "Protocol", "Any")
_COMPILED = words("""
    builtins posix time array zlib _ast _io _collections _datetime _struct _socket _thread _csv
""")
_NAMED_TUPLE_MEMBERS = ("_replace", "_asdict", "_fields", "_make", "_field_defaults")
# Lines of a library that declare NAME.
_MEMBER = (
    rb"[ \t]+(?:(?:async )?def|class) NAME\b"
    rb"|.*\b(?:self|cls)\.NAME *(?::|=[^=])"
    rb"| {4}NAME *(?::|=[^=]).*[^,\n]\n"
)
_PARAMETER = rb".*\bdef .*[(,] *NAME *[:=,)]|[ \t]+(?:.*, )?NAME *(?:[:=].*)?[,)]:?\n"
_KEYWORD = rb"[ \t]+(?:async )?def NAME\([^)]*(?:\b%b\b|\*\*)"


class Native(NamedTuple):
    """A thing in one of the interpreter's own compiled modules, which have no source to read."""

    thing: object


class Libraries:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._environment = environment.Environment(program.tree.root)
        self._opened: dict[Route, list[Value | Native]] = {}
        self._declared: dict[tuple[str, str, bytes], bool] = {}
        self._imports: dict[Source, list[Route]] = {}

    def open(self, route: Route) -> list[Value | Native]:
        """What stands at a route; nothing if it cannot be read."""
        if route not in self._opened:
            self._opened[route] = []
            self._opened[route] = list(self._open(_runtime_route(route)))
        return self._opened[route]

    def _open(self, route: Route) -> Iterator[Value | Native]:
        if len(route) == 1:
            module = _compiled_module(route[0]) or self._environment.find(route[0])
            yield from [module] if module else ()
        for holder in self.open(route[:-1]) if len(route) > 1 else ():
            if isinstance(holder, Native) and hasattr(holder.thing, route[-1]):
                yield Native(getattr(holder.thing, route[-1]))
            elif isinstance(holder, Module | Class):
                for value in self._program.members.values((holder,), route[-1]):
                    if not isinstance(value, Outside):
                        yield value
                    elif value.route == route and isinstance(holder, Module):  # `from . import sub`
                        yield from filter(None, [self._program.child(holder, route[-1])])
                    else:
                        yield from self.open(value.route)

    def exports(self, route: Route, name: str) -> bool:
        return not name.startswith("_") and bool(self.open((*route, name)))

    def is_class(self, route: Route) -> bool | None:
        """None where it cannot be read."""
        found = self.open(route)
        classes = [
            isinstance(v, Class) or (isinstance(v, Native) and isinstance(v.thing, type)) for v in found
        ]
        return any(classes) if found else None

    def has_member(self, route: Route, name: str) -> bool | None:
        """Whether the class at a route declares or inherits a name; None where that cannot be read."""
        if route[0] in TYPING and route[-1] in _WITHOUT_MEMBERS:
            return False
        if route[-1] in ("NamedTuple", "namedtuple"):
            return name in _NAMED_TUPLE_MEMBERS or hasattr(tuple, name)
        if self._is_built_here(route):
            return None if self._may_build(name) else False
        answers = [self._has_member(value, name) for value in self.open(route)]
        return any(answers) or (False if False in answers else None)

    def _is_built_here(self, route: Route) -> bool:
        """Whether a route leads into one of the repository's packages, to a module that its build makes."""
        package = self._program.modules.resolve(route[:1])
        return package is not None and bool(package.files)

    def _may_build(self, name: str) -> bool:
        """Whether the repository's native code, or a generator's input, may put a name into such a module."""
        tree = self._program.tree
        holders = (path for path in tree.holding([name.encode()]) if path not in _SETTINGS)
        is_spelled = any(language_of(path) != "python" and not is_document(path) for path in holders)
        return is_spelled or not self._has_native_code

    @cached_property
    def _has_native_code(self) -> bool:
        return any(language_of(path) in ("cpp", "cython") for path in self._program.tree.paths)

    def _has_member(self, value: Value | Native, name: str) -> bool | None:
        if isinstance(value, Native):
            return name in dir(value.thing) if isinstance(value.thing, type) else None
        if not isinstance(value, Class):
            return None
        classes = self._program.classes
        answers = [
            bool(classes.declared(base, name))
            if isinstance(base, Scope)
            else self.has_member(base.route, name)
            for base in classes.ancestors(value.scope)
        ]
        return any(answers) or (None if None in answers else False)

    def lacks(self, value: Outside, name: str) -> bool:
        """Whether a value that has this member cannot be what it was taken for."""
        if value.stage is Stage.PLAIN:
            return value.route[0] == "builtins" and name not in _compiled_members()
        return value.stage is Stage.DECLARED and self.has_member(value.route, name) is False

    def ancestors(self, route: Route) -> Iterator[Scope]:
        """The class at a route and its bases, as far as they have source."""
        seen, waiting = {route}, [route]
        while waiting:
            for value in self.open(waiting.pop(0)):
                for base in self._program.classes.ancestors(value.scope) if isinstance(value, Class) else ():
                    if isinstance(base, Scope):
                        yield base
                    elif base.route not in seen:
                        seen.add(base.route)
                        waiting.append(base.route)

    @staticmethod
    def is_builtin_member(name: str) -> bool:
        return name in _compiled_members()

    def with_member(self, name: str, source: Source, thorough: bool = True) -> list[Outside]:
        """The libraries whose objects, met in a file, may have a member of this name.

        The standard library's sources are searched only when `thorough`.
        """
        builtin = [Outside(("builtins", name))] if name in _compiled_members() else []
        return builtin + self._declaring(name, source, _MEMBER, thorough and not builtin)

    def with_keyword(self, method: str, keyword: str, source: Source) -> list[Outside]:
        """Likewise for a method that takes a keyword."""
        members = _compiled_members().get(method, ())
        described = (f"{each.__doc__} {getattr(each, '__text_signature__', '')}" for each in members)
        found = self._declaring(method, source, _KEYWORD % keyword.encode(), True)
        is_builtin = any(re.search(rf"\b{keyword}=|\*\*", text) for text in described)
        return [Outside(("builtins", method)), *found] if is_builtin else found

    def with_parameter(self, name: str, source: Source) -> list[Outside]:
        """Likewise for any function."""
        return self._declaring(name, source, _PARAMETER, True)

    def _declaring(
        self, name: str, source: Source, declaration: bytes, whole_standard: bool
    ) -> list[Outside]:
        """What a file imports, and cannot be read or declares a name."""
        routes = self.imported_by(source)
        unbuilt = list(filter(self._is_built_here, routes))
        tops = list(dict.fromkeys(route[0] for route in routes if route not in unbuilt))
        unbuilt = unbuilt if unbuilt and self._may_build(name) else []
        if not name.startswith("_"):  # a private name is in reach only where its module is imported
            tops = [top for top in tops if top not in sys.stdlib_module_names] + ["builtins"] * whole_standard
        found = [(top,) for top in tops if self._declares(top, name, declaration)]
        return [Outside((*route, name)) for route in unbuilt + found]

    def _declares(self, top: str, name: str, declaration: bytes) -> bool:
        """`builtins` stands for the whole standard library."""
        key = top, name, declaration
        if key not in self._declared:
            paths = self._environment.files_of(top)
            pattern = re.compile(declaration.replace(b"NAME", name.encode()))
            is_unreadable = paths is None and top not in sys.stdlib_module_names
            self._declared[key] = is_unreadable or any(
                environment.declares(path, name.encode(), pattern) for path in paths or ()
            )
        return self._declared[key]

    def imported_by(self, source: Source) -> list[Route]:
        """The modules without source in the repository that a file imports."""
        if source not in self._imports:
            scopes = dict.fromkeys(site.scope for site in source.statements(b"import"))
            imports = (
                binding for scope in scopes for binding in scope.written.imports if not _only_runs_it(binding)
            )
            routes = (route for binding in imports for route in self._program.imports.without_source(binding))
            self._imports[source] = list(dict.fromkeys(routes))
        return self._imports[source]


def _only_runs_it(imported: Binding) -> bool:
    """Whether an import serves only to start the file as a script, as in `import nose; nose.runmodule()`."""
    source, name = imported.scope.source, imported.scope.source.spelled(imported.name)
    guard = source.data.rfind(b"\nif __name__ ==", 0, imported.effect)
    if (
        guard < 0
        or imported.scope is not source.scope
        or imported.block[0] < guard
        or imported.form is Form.STAR
    ):
        return False
    uses = (site for site in source.sites(name) if site.node != imported.node)
    return all([node.type for node in site.parents[:3]] == _A_CALL_ALONE for site in uses)


def _runtime_route(route: Route) -> Route:
    """Where the class that a name of `typing` stands for lives."""
    if len(route) != 2 or route[0] not in TYPING:
        return route
    name = "Dict" if route[1] == "TypedDict" else route[1]
    for home, names in _TYPING_HOMES.items():
        if name in names:
            return home, name.lower()
    homes = ("_collections_abc", "collections")
    return next(
        ((home, name) for home in homes if name[0].isupper() and hasattr(sys.modules[home], name)), route
    )


@cache
def _compiled_module(name: str) -> Native | None:
    from importlib.util import find_spec

    spec = find_spec(name) if name in sys.stdlib_module_names else None
    is_extension = (
        spec and isinstance(spec.loader, ExtensionFileLoader) and str(spec.origin).startswith(sys.base_prefix)
    )
    if not spec or not (is_extension or spec.loader is BuiltinImporter):  # type: ignore[comparison-overlap]
        return None
    try:
        return Native(importlib.import_module(name))
    except ImportError:  # a system library that it needs is missing
        return None


@cache
def _compiled_members() -> dict[str, list[object]]:
    """The members of the standard library's common compiled classes."""
    holders = [module.thing for module in map(_compiled_module, _COMPILED) if module] + [re, types]
    classes = [thing for holder in holders for thing in vars(holder).values() if isinstance(thing, type)]
    members: dict[str, list[object]] = {name: [] for name in _NAMED_TUPLE_MEMBERS}
    for cls in classes:
        for name in (*vars(cls), *getattr(cls, "_fields", ())):
            members.setdefault(name, []).append(vars(cls).get(name))
    return members
