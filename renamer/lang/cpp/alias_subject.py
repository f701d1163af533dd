"""One declaration of a renamed symbol, as the writer of its alias sees it."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from renamer.lang.cpp.buffer import ANGLES, Buffer, Token, Tokens, index_of, split, token_at
from renamer.lang.cpp.lexer import RegionKind, regions
from renamer.lang.cpp.scopes import Declaration, Level
from renamer.lang.cpp.sites import Site
from renamer.lang.cpp.source import source_of
from renamer.lang.cpp.words import ACCESS_WORDS, BUILTIN_TYPES, CLASS_KEYS, looks_like_macro
from renamer.lang.filetypes import CPP_HEADERS, suffix
from renamer.model import Edit, Place


class NoAliasError(Exception):
    """Says why the old name cannot be kept."""


class Names(NamedTuple):
    """Like all text here, held with one character for each byte."""

    old: str
    new: str
    marker: str  # the project's own, or ""

    def deprecated(self, gnu: bool = False) -> str:
        message = f'deprecated("Use {self.new}")'
        return self.marker or (f"__attribute__(({message}))" if gnu else f"[[{message}]]")


class Alias(NamedTuple):
    """A line to add below the one that ends at `after`, indented like the one that holds `beside`."""

    path: str
    after: int
    beside: int
    text: str
    lead: str = ""  # to insert at `after` itself


class Subject:
    def __init__(
        self,
        place: Place,
        site: Site,
        declaration: Declaration,
        data: bytes,
        edits: Sequence[Edit],
        is_c: bool,
    ) -> None:
        self.place, self.site, self.declaration, self.is_c = place, site, declaration, is_c
        self.buffer: Buffer = site.scope.unit.buffer
        self.is_member = declaration.scope.real.level is Level.CLASS
        self.in_header = suffix(place.path) in CPP_HEADERS
        self._data, self._edits = data, edits
        self.tokens = self._without_preamble(site.statement.tokens)

    def _without_preamble(self, tokens: Tokens) -> Tokens:
        """Access labels, and macro calls on lines of their own, are no part of the declaration."""
        first = 0
        for index, token in enumerate(tokens):
            if token.start >= self.place.start:
                break
            is_label = token.text == ":" and token_at(tokens, index - 1).text in ACCESS_WORDS
            after = self.buffer.code[token.end : token_at(tokens, index + 1).start]
            if is_label or (
                (token.text == "(" or looks_like_macro(token.text)) and re.search(r"\n\r?\n", after)
            ):
                first = index + 1
        return tokens[first:]

    def below(self, text: str) -> Alias:
        """An alias after the whole statement."""
        return Alias(self.place.path, self.tokens[-1].end, self.tokens[0].start, text)

    def copy(self, start: int, end: int, changes: Mapping[tuple[int, int], str] | None = None) -> str:
        """This code as the rename leaves it, on one line without comments, and with some spans replaced."""
        if not self.is_unconditional(start, end):
            raise NoAliasError("a preprocessor directive stands within its declaration")
        spans = {
            (edit.start, edit.end): edit.new.decode("latin-1")
            for edit in self._edits
            if start <= edit.start < end
        }
        for region in regions(self._data):
            if region.kind is RegionKind.COMMENT and start <= region.start < end:
                spans[region.start, region.end] = " "
        pieces: list[str] = []
        done = start
        for (first, last), text in sorted((spans | dict(changes or {})).items(), key=_outer_first):
            if first >= done:
                pieces += self._data[done:first].decode("latin-1"), text
                done = last
        pieces.append(self._data[done:end].decode("latin-1"))
        joined = re.sub(r"(?<=[(<])[ \t\r]*\n\s*|\s*\n[ \t]*(?=[,)])", "", "".join(pieces), flags=re.ASCII)
        return re.sub(r"\s*\n\s*", " ", joined, flags=re.ASCII).strip(" \t\r")

    def is_unconditional(self, start: int, end: int) -> bool:
        return not any(start < directive.start < end for directive in source_of(self._data).directives)

    def spelled(self, token: Token) -> str:
        return self.copy(token.start, token.end)

    @property
    def template_head(self) -> Token | None:
        """Its own `<...>` of parameters."""
        is_template = self.tokens[0].text == "template" and token_at(self.tokens, 1).text == ANGLES
        return self.tokens[1] if is_template else None

    def template(self, name_all: bool = True) -> tuple[str, str]:
        """Its `template <...> `, and the `<...>` that passes those parameters on; both may be empty."""
        if not (head := self.template_head):
            return "", ""
        changes, arguments = {}, []
        for number, item in enumerate(split(self.buffer.inside(head))):
            written = item[: index_of(item, ("=",))]
            if _ends_in_name(written):
                name = self.spelled(written[-1])
            elif name_all:
                name = f"Argument{number}"
                changes[written[-1].end, written[-1].end] = f" {name}"
            else:
                break
            is_pack = any(token.text == "..." for token in written)
            arguments.append(name + "..." * is_pack)
            if is_pack:
                break
        return self.copy(self.tokens[0].start, head.end, changes) + " ", f"<{', '.join(arguments)}>"

    @property
    def is_private(self) -> bool:
        scope = self.declaration.scope.real
        if not self.is_member or not scope.owner:
            return False
        members = self.buffer.tokens(scope.start, self.place.start)
        labels = [a.text for a, b in pairwise(members) if a.text in ACCESS_WORDS and b.text == ":"]
        keys = re.findall(r"\b(?:class|struct|union)\b", self.buffer.code[: scope.owner.start])
        return labels[-1] == "private" if labels else keys[-1:] == ["class"]


def _outer_first(change: tuple[tuple[int, int], str]) -> tuple[int, bool, int]:
    (start, end), _ = change
    return start, end > start, -end


def _ends_in_name(parameter: Tokens) -> bool:
    last, previous = parameter[-1], token_at(parameter, len(parameter) - 2)
    return last.is_word and last.text not in BUILTIN_TYPES | CLASS_KEYS and previous.text not in ("", "::")


def public(subjects: Sequence[Subject]) -> list[Subject]:
    """Those in headers, if any are."""
    return [subject for subject in subjects if subject.in_header] or list(subjects)
