"""All the Python of one tree, and the parts that reason about it."""

from functools import cached_property
from typing import TYPE_CHECKING

from renamer.lang.filetypes import language_of
from renamer.lang.python import environment
from renamer.lang.python.annotations import Annotations
from renamer.lang.python.bindings import Form
from renamer.lang.python.calls import Calls
from renamer.lang.python.classes import Classes
from renamer.lang.python.declarations import Declarations
from renamer.lang.python.escapes import Escapes
from renamer.lang.python.families import Families
from renamer.lang.python.fixtures import Fixtures
from renamer.lang.python.guesses import Guesses
from renamer.lang.python.imports import Imports
from renamer.lang.python.inference import Types
from renamer.lang.python.keywords import Keywords
from renamer.lang.python.libraries import Libraries
from renamer.lang.python.lookups import Lookups
from renamer.lang.python.members import Members
from renamer.lang.python.modules import Module, Modules
from renamer.lang.python.names import Names
from renamer.lang.python.outline import Outline
from renamer.lang.python.routes import Routes
from renamer.lang.python.scopes import Scope
from renamer.lang.python.source import Source
from renamer.lang.python.syntax import finder
from renamer.lang.python.variables import Variables
from renamer.lang.python.wanted import Wanted
from renamer.repo.tree import Tree
from renamer.rules.rule import Rules
from renamer.rules.values import spellings

if TYPE_CHECKING:
    from renamer.lang.python.strings import Strings


class Program:
    """Each part answers one kind of question, on demand, and asks the others through this object."""

    def __init__(self, tree: Tree, rules: Rules, modules: Modules) -> None:
        self.tree = tree
        self.modules = modules
        self.wanted = Wanted(self, rules)
        self.families = Families(self)
        self.names = Names(self)
        self.imports = Imports(self)
        self.classes = Classes(self)
        self.types = Types(self)
        self.libraries = Libraries(self)
        self.outline = Outline(self)
        self.annotations = Annotations(self)
        self.calls = Calls(self)
        self.fixtures = Fixtures(self)
        self.declarations = Declarations(self)
        self.escapes = Escapes(self)
        self.guesses = Guesses(self)
        self.keywords = Keywords(self)
        self.lookups = Lookups(self)
        self.routes = Routes(self)
        self.members = Members(self)
        self.variables = Variables(self)
        self._sources: dict[str, Source] = {}
        self._holding: dict[str, list[Source]] = {}

    @cached_property
    def contents(self) -> dict[str, bytes]:
        """Of the repository's modules and stubs."""
        return {path: self.tree.read(path) for path in self.tree.paths if path.endswith((".py", ".pyi"))}

    @cached_property
    def strings(self) -> "Strings":
        from renamer.lang.python.strings import Strings

        return Strings(self)

    def holding(self, text: str) -> list[Source]:
        """The files of Python that hold some text."""
        if text not in self._holding:
            self._holding[text] = [self.source(path) for path in self._search(text)]
        return self._holding[text]

    def _search(self, text: str) -> list[str]:
        if self.wanted.is_sought(text) or not text.isascii():  # the tree has that answer already
            paths = self.tree.holding(spellings(text))
            return [path for path in paths if language_of(path, self.tree.read(path)) == "python"]
        find = finder(text.encode())
        return [path for path, data in self.contents.items() if find(data)]

    def source(self, path: str) -> Source:
        if path not in self._sources:
            self._sources[path] = Source(
                path, self.tree.read(path), self.modules.of(path), whole=not self.wanted.shortcuts
            )
        return self._sources[path]

    def sources_of(self, module: Module) -> list[Source]:
        """A module's source, then its stub."""
        if not module.stem.startswith("/"):
            return [self.source(path) for path in module.files if language_of(path) == "python"]
        for path in module.files:
            if path not in self._sources:
                self._sources[path] = Source(path, environment.read(path), module, outside=True)
        return [self._sources[path] for path in reversed(module.files)]  # a library's stub says more

    def child(self, package: Module, name: str) -> Module | None:
        if package.stem.startswith("/"):
            return environment.module_at((*package.parts, name), f"{package.stem}/{name}")
        return self.modules.child(package, name)

    def twin(self, scope: Scope) -> Scope | None:
        """The same scope in a source's stub, or in a stub's source."""
        source = scope.source
        if len(source.module.files) < 2 or source.outside:
            return None
        if scope.holder is None:
            return next(
                (other.scope for other in self.sources_of(source.module) if other is not source), None
            )
        holder = self.twin(scope.holder)
        bindings = holder.bindings.get(scope.name, ()) if holder else ()
        return next((found.opened for found in bindings if found.form in (Form.CLASS, Form.FUNCTION)), None)
