"""One file that may name moved modules: what is known of it, and the edits and findings made for it."""

from __future__ import annotations

from bisect import bisect_right
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from renamer.lang.docs.foreign import in_hash_comment
from renamer.lang.docs.markup import Markup
from renamer.lang.filetypes import is_document, language_of
from renamer.lang.layout import folder_of, name_of
from renamer.lang.lines import line_before, line_end, line_start, newline_at
from renamer.lang.protocol import Hit
from renamer.lang.python import syntax
from renamer.lang.python.modules import Module
from renamer.lang.python.move_map import Parts, Relocation
from renamer.lang.python.move_text import Imported, Statement, Word, statements
from renamer.model import Edit, EditKind, Finding, Occurrence, Place, Proposal, Role, Symbol

if TYPE_CHECKING:
    from renamer.lang.python.language import Python

_PROMPTS = b" \t\f>.#"  # what may stand before a statement that has its line to itself


class Zone(Enum):
    CODE = auto()  # Python or Cython
    PROSE = auto()  # comments, docstrings and documents
    STRING = auto()
    SETTINGS = auto()  # any other text
    CPP = auto()


class Target(NamedTuple):
    """A module, as one import finds it."""

    stem: str
    root: str | None  # the folder that its name starts from; None behind dots
    doubt: str = ""


class MovedNames:
    """The work on one file. Edits are as narrow as they can be, since others land in the same statements."""

    def __init__(self, python: Python, relocation: Relocation, path: str, hits: Sequence[Hit] = ()) -> None:
        self.python, self.relocation, self.path, self.hits = python, relocation, path, hits
        self.occurrences: dict[int, Occurrence] = {}  # by offset, for the hits that Python's scopes explain
        self.data = python.tree.read(path)
        self.language = language_of(path, self.data)
        self.is_source = self.language in ("python", "cython")
        self.codec = syntax.encoding(self.data) if self.is_source else "utf-8"
        self.proposal = Proposal.empty()
        self.reached: dict[str, int] = {}  # the displaced modules that its code names, each with one place
        self.settled: set[int] = set()  # the hits that have their verdict
        self.to_prove: dict[Edit, list[str]] = {}  # names that must still reach these modules afterwards
        self.located: dict[Parts, Target | None] = {}
        self.doubts: dict[str, str] = {}  # by stem: why its name may mean something else here

    @cached_property
    def statements(self) -> list[Statement]:
        return list(statements(self.data, self.codec)) if b"import" in self.data else []

    def bindings(self, name: str) -> Iterator[tuple[Statement, Imported]]:
        """The imports that give a module this name, in any scope."""
        return iter(self._bindings.get(name, ()))

    @cached_property
    def _bindings(self) -> dict[str, list[tuple[Statement, Imported]]]:
        bindings: dict[str, list[tuple[Statement, Imported]]] = {}
        for statement in self.statements:
            for item in statement.items:
                bindings.setdefault(item.bound.name, []).append((statement, item))
        return bindings

    @cached_property
    def markup(self) -> Markup:
        return Markup(self.path, self.data)

    def hits_within(self, start: int, end: int) -> Sequence[Hit]:
        return self.hits[bisect_right(self.hits, (start,)) : bisect_right(self.hits, (end,))]

    def zone(self, offset: int) -> Zone:
        if not self.language:
            is_prose = is_document(self.path) or in_hash_comment(self.data, offset)
            return Zone.PROSE if is_prose else Zone.SETTINGS
        masked = self._masked
        index = bisect_right(masked, (offset, len(self.data))) - 1
        if index < 0 or offset >= masked[index][1]:
            return Zone.CODE if self.is_source else Zone.CPP
        start, end = masked[index]
        if self.data[start : start + 1] in (b"#", b"/"):
            return Zone.PROSE
        if self.is_source and self._is_in_replacement_field(start, offset):
            return Zone.CODE
        return Zone.PROSE if self._is_docstring(start, end) else Zone.STRING

    def _is_in_replacement_field(self, quote: int, offset: int) -> bool:
        if not self.data[max(quote - 2, 0) : quote].lower().rstrip(b"r").endswith(b"f"):
            return False
        before = self.data[quote:offset].replace(b"{{", b"")
        field = before[before.rfind(b"{") :]
        return before.rfind(b"{") > before.rfind(b"}") and not (field.count(b'"') + field.count(b"'")) % 2

    def _is_docstring(self, start: int, end: int) -> bool:
        for hit in self.hits_within(start, end):
            found = self.occurrences.get(hit.start)
            if found and found.role in (Role.COMMENT, Role.STRING):
                return found.role is Role.COMMENT
        opening = self.data[line_start(self.data, start) : start + 4].lstrip().lstrip(b"rRuU")
        return self.is_source and opening.startswith((b'"""', b"'''"))

    @cached_property
    def _masked(self) -> Sequence[tuple[int, int]]:
        if self.is_source:
            return self.python.masked(self.path)
        from renamer.lang.cpp.lexer import masked

        return masked(self.data)

    def kind_at(self, offset: int, in_code: EditKind = EditKind.CODE) -> EditKind:
        zone = self.zone(offset)
        if zone is Zone.PROSE:
            return EditKind.DOC if is_document(self.path) else EditKind.COMMENT
        return {Zone.STRING: EditKind.STRING, Zone.SETTINGS: EditKind.BUILD}.get(zone, in_code)

    def is_hidden(self, stem: str) -> bool:
        """After `from .sort import sort`, the package's `sort` is the function and not the module."""
        if not folder_of(stem):
            return False
        symbols = attribute(self.python, self.relocation.module(folder_of(stem)), name_of(stem))
        return bool(symbols) and self.relocation.module(stem).symbol not in symbols

    def replacing(self, start: int, end: int, new: str, kind: EditKind, rule: int) -> list[Edit]:
        try:
            encoded = new.encode(self.codec, "surrogateescape")
        except UnicodeEncodeError:
            reason = f"`{new.strip()}` cannot be written in this file's encoding, {self.codec}"
            self.refuse(start, "", reason, rule, "invalid-name", "choose another name, or convert the file")
            return []
        return [] if encoded == self.data[start:end] else [Edit(self.path, start, end, encoded, kind, rule)]

    def respelling(self, words: Sequence[Word], new: Parts, kind: EditKind, rule: int) -> list[Edit]:
        """The edits that turn one dotted name into another."""
        self.settled.update(word.start for word in words)
        if len(words) == len(new):
            pairs = zip(words, new, strict=True)
            return [edit for word, name in pairs for edit in self.replacing(*word[:2], name, kind, rule)]
        while min(len(words), len(new)) > 1 and words[0].name == new[0]:
            words, new = words[1:], new[1:]
        while min(len(words), len(new)) > 1 and words[-1].name == new[-1]:
            words, new = words[:-1], new[:-1]
        return self.replacing(words[0].start, words[-1].end, ".".join(new), kind, rule)

    def adding(self, statement: Statement, additions: Iterable[str], rule: int) -> list[Edit]:
        """Put statements after one: on lines of their own where it has its line to itself."""
        data = self.data
        prefix = line_before(data, statement.start).removeprefix(BOM_UTF8)
        end = line_end(data, statement.end)
        rest = data[statement.end : end].strip()
        if prefix.strip(_PROMPTS) or (rest and not rest.startswith(b"#")):
            lead, end = "; ", statement.end
            additions = (addition.partition("  #")[0] for addition in additions)
        else:
            lead = (newline_at(data, end) + prefix).decode()
        text = "".join(lead + addition for addition in additions)
        return self.replacing(end, end, text, self.kind_at(statement.start, EditKind.IMPORT), rule)

    def propose(self, edits: Iterable[Edit], doubt: str = "") -> None:
        if not doubt:
            self.proposal.edits.extend(edits)
            return
        for edit in edits:
            old = self.data[edit.start : edit.end].decode(self.codec, "replace")
            finding = Finding(self.path, edit.start, old, doubt, edit.rule, "may-name-module", edit=edit)
            self.proposal.undecided.append(finding)

    def leave(self, word: Word, reason: str, rule: int, code: str) -> None:
        self.settled.add(word.start)
        self.proposal.left.append(Finding(self.path, word.start, word.name, reason, rule, code))

    def refuse(self, start: int, stem: str, reason: str, rule: int, code: str, fix: str) -> None:
        related = (place_of(self.relocation, stem),) if stem else ()
        finding = Finding(self.path, start, name_of(stem), reason, rule, code, related, fix)
        self.proposal.conflicts.append(finding)


def place_of(relocation: Relocation, stem: str) -> Place:
    """A module's file, or for a namespace package the first one within it."""
    files = relocation.module(stem).files
    return Place(files[0] if files else next(p for p in relocation.tree.paths if p.startswith(stem + "/")))


def attribute(python: Python, module: Module, name: str) -> list[Symbol]:
    """What `module.name` means in code."""
    names = python.program.names
    return names.symbols(names.exported(module, name))
