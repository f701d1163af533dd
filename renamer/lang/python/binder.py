"""From hits to facts."""

from collections.abc import Sequence

from renamer.lang.filetypes import is_changelog, is_document, language_of
from renamer.lang.protocol import Facts, Hit, Sought
from renamer.lang.python.bindings import Binding
from renamer.lang.python.built import Built
from renamer.lang.python.doctests import Doctest
from renamer.lang.python.families import Families
from renamer.lang.python.hits import Reader
from renamer.lang.python.meaning import Meaning
from renamer.lang.python.program import Program
from renamer.lang.python.routes import ENTRY_POINT_FILES, is_entry_point
from renamer.lang.python.scopes import ScopeKind
from renamer.lang.python.values import Outside
from renamer.model import Occurrence, Symbol


class Binder:
    def __init__(self, program: Program, sought: Sought) -> None:
        self._program = program
        self._sought = sought
        program.shortcuts = sought.shortcuts
        program.guesses.external = _external_members(program, sought)
        self._families = Families(program)
        self._declared: list[Binding] = []

    def facts(self) -> Facts:
        occurrences = [
            found for path, hits in self._sought.hits.items() for found in self._in_file(path, hits)
        ]
        declared = list({(found.owner, found.name): found for found in self._declared}.values())
        families = [family for family in map(self._families.of, self._declared) if len(family) > 1]
        spelled = {path: {hit.name for hit in hits} for path, hits in self._sought.hits.items()}
        built = Built(self._program, self._sought.qualifiers, declared).occurrences(spelled)
        return Facts([*self._with_protocols(occurrences, declared), *built], list(dict.fromkeys(families)))

    def _in_file(self, path: str, hits: Sequence[Hit]) -> list[Occurrence]:
        data = self._program.tree.read(path)
        meanings: list[Meaning | None]
        if language_of(path, data) == "python":
            reader = Reader(self._program, self._program.source(path))
            meanings = [self._with_doubt(reader.in_code(hit), reader.declared.get(hit.start)) for hit in hits]
        elif is_document(path) and not is_changelog(path) and b">>> " in data:
            meanings = self._in_document(path, hits)
        elif path.rpartition("/")[2] in ENTRY_POINT_FILES:
            source, routes = self._program.source(path), self._program.routes
            meanings = [
                routes.entry_point(source, hit) if is_entry_point(data, hit, True) else None for hit in hits
            ]
        else:
            return []
        return [meaning.at(path, *hit) for hit, meaning in zip(hits, meanings, strict=True) if meaning]

    def _in_document(self, path: str, hits: Sequence[Hit]) -> list[Meaning | None]:
        source = self._program.source(path)
        doctest = Doctest(source, 0, len(source.data), None)
        if doctest.scope:
            source.scope = doctest.scope
        reader = Reader(self._program, source)
        return [reader.in_doctest(doctest, hit) for hit in hits]

    def _with_doubt(self, meaning: Meaning, declared: Binding | None) -> Meaning:
        if declared is None:
            return meaning
        self._declared.append(declared)
        return meaning.doubted(self._families.doubt(declared))

    def _with_protocols(self, occurrences: list[Occurrence], declared: list[Binding]) -> list[Occurrence]:
        """A member that matches a protocol's by shape alone stands for both: they cannot part unasked."""
        shapes: dict[Symbol, list[Symbol]] = {}
        for member in (found for found in declared if found.owner.kind is ScopeKind.CLASS):
            if protocols := self._families.by_shape(member):
                shapes[self._program.names.symbols_of(member)[0]] = protocols
        return [_with_shapes(found, shapes) for found in occurrences] if shapes else occurrences


def _with_shapes(found: Occurrence, shapes: dict[Symbol, list[Symbol]]) -> Occurrence:
    protocols = [
        shape for target in found.targets for shape in shapes.get(target, ()) if shape not in found.targets
    ]
    if not protocols:
        return found
    guess = found.guess or f"its class matches the protocol `{protocols[0].scope[-1]}` by shape alone"
    return found._replace(targets=(*found.targets, *dict.fromkeys(protocols)), guess=guess)


def _external_members(program: Program, sought: Sought) -> dict[str, list[Outside]]:
    """The sought names whose qualifier is a class of a library."""

    def is_outside(qualifier: tuple[str, ...]) -> bool:
        top, *rest = qualifier or ("",)
        is_class = bool(rest) and rest[-1][:1].isupper() and top.islower()
        return (
            is_class
            and program.libraries.is_class(qualifier) is not False
            and not program.modules.is_named(top)
        )

    return {
        name: [Outside((*q, name)) for q in found if is_outside(q)]
        for name, found in sought.qualifiers.items()
    }
