"""From hits to facts."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from renamer.lang.filetypes import is_changelog, is_document, language_of
from renamer.lang.protocol import Facts, Hit, Sought
from renamer.lang.python.bindings import Binding, Form
from renamer.lang.python.built import Built
from renamer.lang.python.doctests import Doctest
from renamer.lang.python.hits import Reader
from renamer.lang.python.meaning import Meaning
from renamer.lang.python.program import Program
from renamer.lang.python.routes import ENTRY_POINT_FILES, is_entry_point
from renamer.lang.python.scopes import Scope, ScopeKind
from renamer.lang.python.skimming import Skimmer
from renamer.lang.python.unseen import doubt_about
from renamer.model import Kind, Occurrence, Place, Role, Symbol
from renamer.workers import spread

FILES_WORTH_A_FORK = 60


class _FileFacts(NamedTuple):
    occurrences: list[Occurrence]
    families: list[tuple[Symbol, ...]]
    shapes: dict[Symbol, list[Symbol]]  # the protocols' members that a member matches by shape alone
    exposed: list[Place]  # the declarations of globals and members that the rules may name


def bind(program: Program, sought: Sought) -> Facts:
    program.wanted.take(sought)
    paths = [path for path in sought.hits if _may_hold_python(path, program.tree.read(path))]
    jobs = program.tree.jobs if len(paths) >= FILES_WORTH_A_FORK else 1
    files = spread(lambda path: _FileBinder(program, path).bind(sought.hits[path]), paths, jobs)

    shapes = {member: protocols for file in files for member, protocols in file.shapes.items()}
    occurrences = [_with_shapes(found, shapes) for file in files for found in file.occurrences]
    exposed = filter(None, (program.declarations.at_place(place) for file in files for place in file.exposed))
    occurrences += Built(program, sought, list(exposed)).occurrences()
    return Facts(occurrences, list(dict.fromkeys(family for file in files for family in file.families)))


def _may_hold_python(path: str, data: bytes) -> bool:
    has_examples = is_document(path) and b">>> " in data and not is_changelog(path)
    return has_examples or language_of(path, data) == "python" or path.rpartition("/")[2] in ENTRY_POINT_FILES


class _FileBinder:
    def __init__(self, program: Program, path: str) -> None:
        self._program = program
        self._source = program.source(path)
        self._reader = Reader(program, self._source)
        self._facts = _FileFacts([], [], {}, [])
        self._families: dict[tuple[Scope, str, Form], tuple[Symbol, ...]] = {}

    def bind(self, hits: Sequence[Hit]) -> _FileFacts:
        for hit, meaning in zip(hits, self._meanings(hits), strict=True):
            if meaning:
                self._facts.occurrences.append(meaning.at(self._source.path, *hit))
        return self._facts

    def _meanings(self, hits: Sequence[Hit]) -> Iterator[Meaning | None]:
        source = self._source
        if language_of(source.path, source.data) == "python":
            skimmer = Skimmer(self._program, source)
            return (skimmer.meaning(hit) or self._in_code(hit) for hit in hits)
        if source.path.rpartition("/")[2] in ENTRY_POINT_FILES:
            return map(self._in_settings, hits)
        doctest = Doctest(source, 0, len(source.data), None)
        if doctest.scope:
            source.scope = doctest.scope
        return (self._reader.in_doctest(doctest, hit) for hit in hits)

    def _in_settings(self, hit: Hit) -> Meaning | None:
        is_code = is_entry_point(self._source.data, hit, in_sections=True)
        return self._program.routes.entry_point(self._source, hit) if is_code else None

    def _in_code(self, hit: Hit) -> Meaning:
        meaning = self._reader.in_code(hit)
        binding = self._reader.declared.get(hit.start) if meaning.role is Role.DECLARATION else None
        return self._declare(binding, meaning) if binding else meaning

    def _declare(self, binding: Binding, meaning: Meaning) -> Meaning:
        families, facts, symbol = self._program.families, self._facts, meaning.targets[0]
        family = self._families.get(key := (binding.owner, binding.name, binding.form)) or families.of(
            binding
        )
        if len(family) > 1 and key not in self._families:
            facts.families.append(family)
        self._families[key] = family
        if binding.owner.kind is ScopeKind.CLASS and (protocols := families.by_shape(binding)):
            facts.shapes[symbol] = protocols
        if not any(map(self._program.wanted.includes, family)):
            return meaning
        if binding.owner.kind in (ScopeKind.MODULE, ScopeKind.CLASS) or symbol.kind is Kind.CLASS:
            facts.exposed.append(Place(self._source.path, binding.node.start_byte))
        return meaning.doubted(doubt_about(self._program, binding))


def _with_shapes(found: Occurrence, shapes: dict[Symbol, list[Symbol]]) -> Occurrence:
    """A member that matches a protocol's by shape alone stands for both: they cannot part unasked."""
    matched = (shape for target in found.targets for shape in shapes.get(target, ())) if shapes else ()
    protocols = [shape for shape in dict.fromkeys(matched) if shape not in found.targets]
    if not protocols:
        return found
    guess = found.guess or f"its class matches the protocol `{protocols[0].scope[-1]}` by shape alone"
    return found._replace(targets=(*found.targets, *protocols), guess=guess)
