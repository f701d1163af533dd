"""Macro definitions, and their expansion with every token traced to where it is written."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from renamer.lang.cpp.buffer import LITERAL, PUNCTUATOR, Buffer
from renamer.lang.cpp.scopes import Level, Scope, Unit
from renamer.lang.cpp.source import Directive, Source
from renamer.lang.cpp.words import LETTERS, WORD
from renamer.model import Place

# `::` keeps a blank before it, which tells `API ::name` from a qualifier.
_PIECE = re.compile(rf" ::(?! )|{LITERAL}|{WORD.pattern}|##|{PUNCTUATOR}", re.ASCII)
_HEAD = re.compile(rf"\s*+({WORD.pattern})(?:\(([^)]*+)\))?", re.ASCII)
_MOST_PIECES = 60_000  # that one call may produce on its way
_DEEPEST = 100  # calls within arguments
_ASSERTION = re.compile(
    r"(?i)assert|check|expect|require|verify|ensure|_call$|(?:^|_)(?:[dv]?log|trace|fail|error|warn)"
)


class Piece(NamedTuple):
    """A preprocessing token. One that `#` made has the origin of the lone word that it quotes."""

    text: str
    origin: Place | None
    is_spent: bool = False  # a macro's name within its own expansion, or a string made for a message


def pieces_of(text: str, path: str, start: int, end: int) -> list[Piece]:
    return [Piece(match[0], Place(path, match.start())) for match in _PIECE.finditer(text, start, end)]


class Macro:
    def __init__(self, path: str, source: Source, directive: Directive, head: re.Match[str]) -> None:
        self.path, self.source = path, source
        self.name, self.start = head[1], head.start(1)
        self.body_start, self.end = head.end(), directive.end
        self.undefined_at = len(source.data) + 1
        self.is_function = head[2] is not None
        written = [each.strip() for each in head[2].split(",")] if head[2] and head[2].strip() else []
        self.is_variadic = bool(written) and written[-1].endswith("...")
        self.parameters = [each.removesuffix("...").strip() or "__VA_ARGS__" for each in written]

    @property
    def last_use(self) -> Place:
        """The last place in its file where it is in force."""
        return Place(self.path, self.undefined_at - 1)

    @cached_property
    def body(self) -> list[Piece]:
        return pieces_of(self.source.text.code, self.path, self.body_start, self.end)

    @cached_property
    def words(self) -> frozenset[str]:
        """Those of its body that are no parameters."""
        return frozenset(WORD.findall(self.source.text.code, self.body_start, self.end)) - set(
            self.parameters
        )


def read_macros(path: str, source: Source) -> dict[str, list[Macro]]:
    macros: dict[str, list[Macro]] = {}
    for directive in source.directives:
        if directive.name not in (b"define", b"undef"):
            continue
        if not (head := _HEAD.match(source.text.code, directive.rest, directive.end)):
            continue
        if directive.name == b"define":
            macros.setdefault(head[1], []).append(Macro(path, source, directive, head))
        else:
            for macro in macros.get(head[1], ()):
                macro.undefined_at = min(macro.undefined_at, directive.start)
    return macros


class _TooLargeError(Exception):
    pass


class Expander:
    """Expands one call, and notes what becomes of the tokens in it."""

    def __init__(self, find: Callable[[str], Macro | None]) -> None:
        self._find = cache(lambda word: find(word) if word[0] in LETTERS else None)
        self._active: list[str] = []
        self._room = _MOST_PIECES
        self.pasted: set[Place | None] = set()
        self.expanded: set[Place | None] = set()  # the names of the macros that were replaced
        self.built: set[str] = set()  # the words that `##` made
        self.is_complete = True

    def run(self, pieces: list[Piece]) -> list[Piece]:
        try:
            return self._expand(pieces)
        except _TooLargeError:
            self.is_complete = False
            return pieces

    def _expand(self, pieces: Sequence[Piece], depth: int = 0) -> list[Piece]:
        if depth > _DEEPEST:
            raise _TooLargeError
        output = []
        pending: list[Piece | None] = list(reversed(pieces))  # None ends the innermost active macro
        while pending:
            piece = pending.pop()
            if piece is None:
                self._active.pop()
            elif piece.is_spent or (macro := self._find(piece.text)) is None:
                output.append(piece)
            elif macro.name in self._active:
                output.append(piece._replace(is_spent=True))
            elif (arguments := self._take_arguments(macro, pending)) is None:
                output.append(piece)
            else:
                self.expanded.add(piece.origin)
                replacement = self._substitute(macro, arguments, depth)
                self._room -= len(replacement) + 1
                if self._room < 0:
                    raise _TooLargeError
                self._active.append(macro.name)
                pending.append(None)
                pending += reversed(replacement)
        return output

    def _take_arguments(self, macro: Macro, pending: list[Piece | None]) -> dict[str, list[Piece]] | None:
        if not macro.is_function:
            return {}
        if next((piece.text for piece in reversed(pending) if piece), "") != "(":
            return None
        arguments: list[list[Piece]] = [[]]
        depth = 0
        while pending:
            piece = pending.pop()
            if piece is None:
                self._active.pop()
                continue
            depth += (piece.text == "(") - (piece.text == ")")
            if depth == 0:
                break
            if (
                depth == 1
                and piece.text == ","
                and not (macro.is_variadic and len(arguments) == len(macro.parameters))
            ):
                arguments.append([])
            elif depth > 1 or piece.text != "(":
                arguments[-1].append(piece)
        return {
            name: arguments[at] if at < len(arguments) else [] for at, name in enumerate(macro.parameters)
        }

    def _substitute(self, macro: Macro, arguments: dict[str, list[Piece]], depth: int) -> list[Piece]:
        body = _without_options(macro, arguments) if "__VA_OPT__" in macro.words else macro.body
        output: list[Piece] = []
        expanded: dict[str, list[Piece]] = {}
        left_is_empty = False
        for index, piece in enumerate(body):
            text = piece.text
            previous = body[index - 1].text if index else ""
            following = body[index + 1].text if index + 1 < len(body) else ""
            if text == "##" or (text == "#" and following in arguments):
                continue
            if text not in arguments:
                replacement = [piece]
            elif previous == "#":
                replacement = [self._quote(macro, arguments[text])]
            elif "##" in (previous, following):
                replacement = arguments[text]
            else:
                if text not in expanded:
                    expanded[text] = self._expand(arguments[text], depth + 1)
                replacement = expanded[text]
            if previous != "##":
                left_is_empty = not replacement
                output += replacement
                continue
            if replacement and not left_is_empty:
                self._paste(output, replacement)
            elif replacement:
                output += replacement
            elif output and output[-1].text == "," and macro.is_variadic:
                output.pop()
            left_is_empty = left_is_empty and not replacement
            if following != "##" and output and (joined := output[-max(1, len(replacement))]).origin is None:
                self.built.add(joined.text)
        return output

    def _quote(self, macro: Macro, argument: list[Piece]) -> Piece:
        is_message = any(map(_ASSERTION.search, (*self._active, macro.name)))
        return Piece('""', argument[0].origin if len(argument) == 1 else None, is_message)

    def _paste(self, output: list[Piece], right: list[Piece]) -> None:
        if output and output[-1].text[-1] in LETTERS and right[0].text[0] in LETTERS:
            self.pasted |= {output[-1].origin, right[0].origin}
            output[-1] = Piece(output[-1].text + right[0].text, None)
            right = right[1:]
        output += right


def _without_options(macro: Macro, arguments: dict[str, list[Piece]]) -> list[Piece]:
    """The body, with each `__VA_OPT__(...)` opened or dropped."""
    is_given = bool(macro.parameters and arguments[macro.parameters[-1]])
    body, depth = [], -1
    for piece in macro.body:
        if piece.text == "__VA_OPT__":
            depth = 0
        elif depth < 0:
            body.append(piece)
        else:
            depth += (piece.text == "(") - (piece.text == ")")
            if depth == 0:
                depth = -1
            elif is_given and (depth > 1 or piece.text != "("):
                body.append(piece)
    return body


class Expansion(Unit):
    """What one macro call stands for, as code in the scope of the call."""

    is_rehearsal = False  # of a made-up call, where the macro is defined

    def __init__(self, pieces: list[Piece], trace: Expander, level: Level, parent: Scope, entry: int) -> None:
        self.pieces, self.trace = pieces, trace
        self.offsets: list[int] = []
        texts, size, was_word = [], 0, False
        for piece in pieces:
            is_word = piece.text[0] in LETTERS
            gap = " " if is_word == was_word and piece.text != "[" else ""
            self.offsets.append(size + len(gap))
            texts.append(gap + piece.text)
            size, was_word = size + len(texts[-1]), is_word
        self._in_file = parent.unit.in_file(entry)
        super().__init__(Buffer("".join(texts)), parent.unit.path, level, parent, entry)

    def origin(self, offset: int) -> Place:
        index = bisect_right(self.offsets, offset) - 1
        return (self.pieces[index].origin if index >= 0 else None) or Place(self.path, self._in_file)

    def in_file(self, offset: int) -> int:
        return self._in_file

    def copies(self, origin: Place) -> list[int]:
        """The indexes of the pieces that this token became."""
        return self._copies.get(origin, [])

    @cached_property
    def _copies(self) -> dict[Place | None, list[int]]:
        copies: dict[Place | None, list[int]] = {}
        for index, piece in enumerate(self.pieces):
            copies.setdefault(piece.origin, []).append(index)
        return copies
