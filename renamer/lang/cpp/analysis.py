"""The parts of the analysis. Names need types and types need names, so each part reaches the others here."""

from functools import cached_property
from typing import TYPE_CHECKING

from renamer.lang.cpp import standard
from renamer.lang.cpp.expressions import Expressions
from renamer.lang.cpp.index import Index
from renamer.lang.cpp.lookup import Lookup
from renamer.lang.cpp.macros import Expansion
from renamer.lang.cpp.preprocessor import Preprocessor
from renamer.lang.cpp.project import Project
from renamer.lang.cpp.scopes import Unit
from renamer.lang.cpp.symbols import Symbols
from renamer.lang.cpp.types import Types

if TYPE_CHECKING:
    from renamer.lang.cpp.libraries import Libraries


class Analysis:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.preprocessor = Preprocessor(project)
        self.index = Index(project, self.preprocessor)
        self.lookup = Lookup(self)
        self.types = Types(self)
        self.symbols = Symbols(self)
        self.expressions = Expressions(self)

    @cached_property
    def libraries(self) -> "Libraries":
        from renamer.lang.cpp.libraries import Libraries

        return Libraries(self.project)

    def may_be_outside(self, name: str, unit: Unit, may_be_inherited: bool = False) -> bool:
        """Whether a name that no look-up finds is a library's, rather than one that was overlooked."""
        if standard.is_standard_name(name) or self.libraries.have_folder(name, unit.path):
            return True
        if may_be_inherited or (isinstance(unit, Expansion) and unit.is_rehearsal):
            return False
        if self.project.is_very_large or self.index.in_headers(name):
            return self.libraries.provide(name, unit.path)
        return self.libraries.any_seen_from(unit.path) or self.libraries.provide(name, unit.path)
