"""The calls around a place in C++, as tokens. Binding libraries are read by the shape of their calls."""

from bisect import bisect_right
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from renamer.lang.cpp.buffer import ANGLES, GROUPS, Token, Tokens, index_of, split, token_at, word_offsets
from renamer.lang.cpp.lexer import RegionKind
from renamer.lang.cpp.literals import value_span
from renamer.lang.cpp.source import Source, source_of
from renamer.lang.filetypes import language_of
from renamer.repo.tree import Tree

_START = attrgetter("start")


class Cursor(NamedTuple):
    """One token, with the way out to the top of its file."""

    path: str
    source: Source
    tokens: Tokens
    position: int
    outer: "Cursor | None"  # at the group that holds these tokens

    @property
    def token(self) -> Token:
        return token_at(self.tokens, self.position)

    @property
    def text(self) -> str:
        return self.token.text

    def step(self, distance: int) -> "Cursor":
        return self._replace(position=self.position + distance)

    def arguments(self) -> list["Cursor"]:
        """The last token of each item in this group."""
        start = self.token.start
        buffer = self.source.text if self.source.directive_at(start) else self.source.code_at(start)
        inner = buffer.inside(self.token)
        ends = [index for index, token in enumerate([*inner, None]) if token is None or token.text == ","]
        return [Cursor(self.path, self.source, inner, end - 1, self) for end in ends] if inner else []

    def argument(self, index: int) -> "Cursor | None":
        arguments = self.arguments()
        return arguments[index] if index < len(arguments) else None

    @property
    def argument_index(self) -> int:
        return sum(token.text == "," for token in self.tokens[: self.position])

    @property
    def item(self) -> Tokens:
        """The comma-separated item that it is a part of."""
        return split(self.tokens)[self.argument_index]

    @property
    def callee(self) -> "Cursor":
        """At a group: the word before it. For `Type<T> variable(...)`, that is `Type`."""
        word = self.step(-1)
        if word.token.is_word and word.step(-1).text == ANGLES:
            word = word.step(-1)
        return word.step(-1) if word.text == ANGLES else word

    @property
    def receiver(self) -> "Cursor | None":
        """At a call's group: the last token of what its method is called on."""
        dot = self.callee.step(-1)
        dot = dot.step(-1) if dot.text == "template" else dot
        return dot.step(-1) if dot.text in (".", "->") else None

    @property
    def value_span(self) -> tuple[int, int] | None:
        region = self.source.mask_at(self.token.end - 1) if self.text.endswith('"') else None
        return value_span(self.source.data, region) if region and region.kind is RegionKind.STRING else None

    @property
    def value(self) -> str:
        """A string literal's, or ""."""
        span = self.value_span
        return self.source.data[slice(*span)].decode(errors="replace") if span else ""

    def outward(self) -> Iterator["Cursor"]:
        cursor: Cursor | None = self
        while cursor:
            yield cursor
            cursor = cursor.outer

    def uses(self) -> Iterator["Cursor"]:
        """At a parameter's name: where the function's body spells it."""
        body = self.outer.step(1) if self.outer and self.token.is_word else None
        if body and body.text == "{":
            for offset in word_offsets(self.source.text.code[body.token.start : body.token.end], self.text):
                yield _cursor(self.path, self.source, body.token.start + offset)

    def definition(self) -> "Cursor | None":
        """At a variable: the last token of its initialiser, or its name among a function's parameters."""
        for level in self.outward():
            for index in range(level.position - 1, 0, -1):
                if level.tokens[index].text == self.text and (
                    value := _initialiser(level._replace(position=index))
                ):
                    return value
            if level.outer and level.outer.text == "{" and (parameters := _parameters_before(level.outer)):
                for parameter in parameters.arguments():
                    if parameter.text == self.text:
                        return parameter
        return None


def _initialiser(name: Cursor) -> Cursor | None:
    before, after = name.step(-1), name.step(1)
    if not (before.token.is_word or before.text in (ANGLES, "&", "*")) or before.text == "return":
        return None
    after = after.step(1) if after.text == "[" else after
    if after.text == "=":
        return name._replace(position=index_of(name.tokens, (";",), name.position) - 1)
    return after if after.text in ("(", "{") else None


def _parameters_before(body: Cursor) -> Cursor | None:
    head = body.step(-1)
    while head.token.is_word:
        head = head.step(-1)
    return head if head.text == "(" else None


def calls_in(tree: Tree, path: str, function: str) -> Iterator[Cursor]:
    """The parentheses of each call and each declaration of a function so called."""
    for offset in word_offsets(tree.read(path).decode("latin-1"), function):
        word = cursor_at(tree, path, offset)
        group = word.step(2 if word.step(1).text == ANGLES else 1)
        if word.text == function and group.text == "(":
            yield group


def calls_of(tree: Tree, function: str) -> Iterator[Cursor]:
    for path in tree.holding([function.encode("latin-1")]) if function.isidentifier() else ():
        if language_of(path) == "cpp":
            yield from calls_in(tree, path, function)


def cursor_at(tree: Tree, path: str, offset: int) -> Cursor:
    return _cursor(path, source_of(tree.read(path)), offset)


def _cursor(path: str, source: Source, offset: int) -> Cursor:
    mask = source.mask_at(offset)
    offset = mask.start if mask else offset
    if directive := source.directive_at(offset):
        buffer, tokens = source.text, source.text.tokens(directive.rest, directive.end)
    else:
        buffer = source.code_at(offset)
        tokens = buffer.tokens(0, len(buffer.code))
    cursor = None
    while True:
        cursor = Cursor(path, source, tokens, bisect_right(tokens, offset, key=_START) - 1, cursor)
        if cursor.text not in GROUPS or not cursor.token.start < offset < cursor.token.end:
            return cursor
        tokens = buffer.inside(cursor.token)
