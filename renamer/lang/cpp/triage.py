"""Sorting hits by where they stand: in text, in a directive, or in code that needs a look-up."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from renamer.lang.cpp.lexer import Region, RegionKind
from renamer.lang.cpp.macros import Macro
from renamer.lang.cpp.neighbours import may_declare
from renamer.lang.cpp.project import Project
from renamer.lang.cpp.source import Directive, Source
from renamer.lang.cpp.words import held
from renamer.lang.protocol import Hit
from renamer.model import Occurrence, Place, Role

Hits = Mapping[str, Sequence[Hit]]

_NAME_FILES = (b"include", b"include_next", b"import", b"embed", b"if", b"elif")
_HOLD_MESSAGES = (b"error", b"warning", b"region", b"ident")
_NAMING_ATTRIBUTES = tuple(
    mark + name for mark in (b"((", b", ") for name in (b"alias(", b"ifunc(", b"weakref(")
)
_SUBSTITUTIONS = ((b"@", b"@"), (b"${", b"}"))
_LITERAL_PREFIXES = ("L", "R", "U", "u", "u8")


class Written(NamedTuple):
    """A hit in code, in a macro's body, or among a pragma's operands."""

    path: str
    hit: Hit
    word: str
    may_declare: bool = False  # or, in a macro, be pasted or quoted
    macro: Macro | None = None  # whose body holds it
    is_operand: bool = False

    @property
    def at(self) -> Place:
        return Place(self.path, self.hit.start)


class Triage:
    def __init__(self, project: Project, hits: Hits) -> None:
        self._project = project
        self.in_text: list[Occurrence] = []
        self.in_directives: list[tuple[str, Hit]] = []  # each can only be a macro or a macro's parameter
        self.in_code: list[Written] = []
        for path, found in hits.items():
            source = project.source(path)
            for hit in found:
                self._sort(path, source, hit)

    def _sort(self, path: str, source: Source, hit: Hit) -> None:
        start, end, _ = hit
        directive = source.directive_at(start)
        if mask := source.mask_at(start):
            if directive and directive.name == b"pragma" and source.data.endswith(b'_macro("', 0, start):
                self.in_directives.append((path, hit))
            elif mask.kind is RegionKind.STRING and _is_read_as_a_name(source, mask, hit):
                self.in_code.append(Written(path, hit, held(hit.name), is_operand=True))
            else:
                self.in_text.append(Occurrence(path, *hit, _role_in(mask, directive)))
        elif _is_literal_prefix(source.data, hit) or (
            path.endswith(".in") and _is_substituted(source.data, hit)
        ):
            self.in_text.append(Occurrence(path, *hit, Role.STRING))
        elif directive:
            self._sort_in_directive(path, source, hit, directive)
        else:
            buffer = source.code_at(start)
            self.in_code.append(Written(path, hit, buffer.code[start:end], may_declare(buffer, start, end)))

    def _sort_in_directive(self, path: str, source: Source, hit: Hit, directive: Directive) -> None:
        at, word = Place(path, hit.start), source.text.code[hit.start : hit.end]
        macro = self._project.macro_around(at)
        if directive.name in _HOLD_MESSAGES or hit.start < directive.rest:
            self.in_text.append(Occurrence(path, *hit, Role.STRING))
        elif directive.name in _NAME_FILES and self._project.names_a_file(at):
            self.in_text.append(Occurrence(path, *hit, Role.PATH))
        elif macro and hit.start >= macro.body_start and word not in macro.parameters:
            is_pasted = "#" in (source.text.before(hit.start)[0], source.text.after(hit.end)[0])
            is_more_than_a_use = is_pasted or may_declare(source.text, hit.start, hit.end)
            self.in_code.append(Written(path, hit, word, is_more_than_a_use, macro))
        elif directive.name == b"pragma" and _precedes_an_operand(
            source.text.code[directive.rest : hit.start]
        ):
            self.in_code.append(Written(path, hit, word, is_operand=True))
        else:
            self.in_directives.append((path, hit))


def _is_literal_prefix(data: bytes, hit: Hit) -> bool:
    return hit.name in _LITERAL_PREFIXES and data.startswith((b'"', b"'"), hit.end)


def _is_substituted(data: bytes, hit: Hit) -> bool:
    """`@NAME@` and `${NAME}` in a template are variables of the build."""
    return any(
        data.endswith(left, 0, hit.start) and data.startswith(right, hit.end)
        for left, right in _SUBSTITUTIONS
    )


def _role_in(mask: Region, directive: Directive | None) -> Role:
    if mask.kind is RegionKind.COMMENT:
        return Role.COMMENT
    return Role.PATH if directive and directive.name in _NAME_FILES else Role.STRING


def _is_read_as_a_name(source: Source, string: Region, hit: Hit) -> bool:
    """As in `_Pragma("unroll N")` and `__attribute__((alias("name")))`."""
    data = source.data
    if data.endswith(b"_Pragma(", 0, string.start):
        return _precedes_an_operand(data[string.start + 1 : hit.start].decode("latin-1"))
    is_whole = (string.start + 1, string.end - 1) == (hit.start, hit.end)
    return is_whole and data.endswith(_NAMING_ATTRIBUTES, 0, string.start)


def _precedes_an_operand(pragma: str) -> bool:
    """As in `unroll N` or `omp private(i)`. Other words are the pragma's own."""
    kind = next(iter(pragma.replace("(", " ").split()), "")
    return kind in ("unroll", "weak") or (
        kind in ("omp", "acc", "unused") and pragma.count("(") > pragma.count(")")
    )
