"""The calls around a place in C++, as tokens. Binding libraries are read by the shape of their calls."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from renamer.lang.cpp.buffer import (
    ANGLES,
    GROUPS,
    Buffer,
    Token,
    Tokens,
    index_of,
    split,
    token_at,
    word_offsets,
)
from renamer.lang.cpp.lexer import RegionKind
from renamer.lang.cpp.literals import value_span
from renamer.lang.cpp.source import Source, source_of
from renamer.lang.filetypes import language_of
from renamer.repo.tree import Tree

_START = attrgetter("start")


class Run(NamedTuple):
    """The tokens within one pair of brackets, or outside all."""

    buffer: Buffer
    start: int
    end: int

    def within(self, group: Token) -> "Run":
        return Run(self.buffer, group.start + 1, group.end - 1)


class Cursor(NamedTuple):
    """One token, with the way out to the top of its file."""

    path: str
    source: Source
    run: "Run"
    position: int
    outer: "Cursor | None"  # at the group that holds these tokens

    @property
    def tokens(self) -> Tokens:
        return self.run.buffer.tokens(self.run.start, self.run.end)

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
        run, inner = self.run.within(self.token), self.run.buffer.inside(self.token)
        ends = [index for index, token in enumerate([*inner, None]) if token is None or token.text == ","]
        return [Cursor(self.path, self.source, run, end - 1, self) for end in ends] if inner else []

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

    def macro_parameter(self) -> "Cursor | None":
        """At a word in a macro's body: that macro's parameter of the same name."""
        *_, top = self.outward()
        parameters = top._replace(position=1)
        is_macro = self.source.directive_at(self.token.start) and parameters.text == "("
        return (
            next((each for each in parameters.arguments() if each.text == self.text), None)
            if is_macro
            else None
        )

    def definition(self) -> "Cursor | None":
        """At a variable: the last token of its initialiser, or its name among a function's parameters."""
        for level in self.outward():
            definitions = _initialisers(level.run).get(self.text, [])
            if count := bisect_left(definitions, (level.position, 0)):
                return level._replace(position=definitions[count - 1][1])
            if level.outer and level.outer.text == "{" and (parameters := _parameters_before(level.outer)):
                for parameter in parameters.arguments():
                    if parameter.text == self.text:
                        return parameter
        return None


@lru_cache(maxsize=1024)
def _initialisers(run: Run) -> dict[str, list[tuple[int, int]]]:
    """For each variable that a run declares: the indexes of its name and of its initialiser's last token."""
    tokens = run.buffer.tokens(run.start, run.end)
    found: dict[str, list[tuple[int, int]]] = {}
    for index, (before, name) in enumerate(pairwise(tokens), 1):
        if name.is_word and (before.is_word or before.text in (ANGLES, "&", "*")) and before.text != "return":
            after = index + 1 + (token_at(tokens, index + 1).text == "[")
            if (mark := token_at(tokens, after).text) in ("=", "(", "{"):
                last = index_of(tokens, (";",), after) - 1 if mark == "=" else after
                found.setdefault(name.text, []).append((index, last))
    return found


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
        run = Run(source.text, directive.rest, directive.end)
    else:
        run = Run(source.code_at(offset), 0, len(source.data))
    cursor = None
    while True:
        position = bisect_right(run.buffer.tokens(run.start, run.end), offset, key=_START) - 1
        cursor = Cursor(path, source, run, position, cursor)
        if cursor.text not in GROUPS or not cursor.token.start < offset < cursor.token.end:
            return cursor
        run = run.within(cursor.token)
