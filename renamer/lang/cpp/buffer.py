"""Code without its comments, read as tokens on demand. A bracketed group is one token until it is entered."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from renamer.lang.cpp.words import LETTER, LETTERS, WORD

ANGLES = "<>"  # the text of a token that is a template's argument list
GROUPS = frozenset({"(", "[", "{", ANGLES})

LITERAL = rf"""(?:u8|[uUL])?R?" *+"|\.?[0-9](?:[eEpP][-+]|{LETTER}|[.'])*+"""
PUNCTUATOR = r"::|->\*?|\.\.\.|\.\*|<<<|<=>|<<=?|&&|\|\||\+\+|--|[-+*/%^&|<>=!]=|[^\s]"
_OPERATOR_NAME = r'operator\s*+(?:\(\s*\)|\[\s*\]|""\s*\w+|[-+*/%^&|~!=<>,]+)'
_TOKEN = re.compile(rf"{LITERAL}|({_OPERATOR_NAME})|({WORD.pattern})|{PUNCTUATOR}", re.ASCII)
_NEXT = re.compile(rf"\s*+({LETTER}++|::|->|\.\.\.|&&|==|<<|.|)", re.ASCII)
_PREVIOUS = re.compile(rf"\s*+({LETTER}++|::|>-|\.\.\.|&&|.|)", re.ASCII)  # on the reversed code
_BRACKET = re.compile(r"[][(){}]")
_OPENING = re.compile(r"[\[({]")
_COMMA_OR_OPENING = re.compile(r"[\[({,]")
_LONG_LIST = 8000  # bytes
_TAKE_CONDITIONS = ("enable_if", "conditional")
_OPENER = {")": "(", "]": "[", "}": "{"}


class Token(NamedTuple):
    text: str  # of a group, its opening bracket
    start: int
    end: int
    is_word: bool = False


NOTHING = Token("", -1, -1)
Tokens = Sequence[Token]


def token_at(tokens: Tokens, index: int) -> Token:
    return tokens[index] if 0 <= index < len(tokens) else NOTHING


def index_of(tokens: Tokens, texts: Sequence[str], start: int = 0) -> int:
    """The index of the first of `texts` from `start` on, or the number of tokens."""
    for index in range(start, len(tokens)):
        if tokens[index].text in texts:
            return index
    return len(tokens)


def split(tokens: Tokens, separator: str = ",") -> list[Tokens]:
    pieces: list[Tokens] = []
    start = 0
    while start < len(tokens):
        end = index_of(tokens, (separator,), start)
        pieces.append(tokens[start:end])
        start = end + 1
    return pieces


class Buffer:
    def __init__(self, code: str) -> None:
        self.code = code
        self._tokens: dict[tuple[int, int], list[Token]] = {}
        self._cuts: dict[Token, list[int]] = {}
        self._flaws: list[tuple[int, int]] = []

    @cached_property
    def group_ends(self) -> dict[int, int]:
        """For each opening bracket, the offset past its partner."""
        code, ends = self.code, {}
        opened: list[int] = []
        for match in _BRACKET.finditer(code):
            at = match.start()
            opener = _OPENER.get(code[at])
            if opener is None:
                opened.append(at)
                continue
            while opener == "{" and opened and code[opened[-1]] != "{":
                ends[opened[-1]] = at
                self._flaws.append((opened.pop(), at))
            if opened and code[opened[-1]] == opener:
                ends[opened.pop()] = at + 1
            elif opener == "{":
                self._flaws.append((0, len(code)))
        for at in opened:
            ends[at] = len(code) + 1
            self._flaws.append((at, len(code)))
        return ends

    def is_flawed(self, offset: int) -> bool:
        """Whether brackets that do not pair leave the scope at `offset` in doubt."""
        return bool(self.group_ends) and any(start <= offset < end for start, end in self._flaws)

    def inside(self, group: Token) -> list[Token]:
        return self.tokens(group.start + 1, group.end - 1)

    def around(self, group: Token, offset: int) -> list[Token]:
        """The tokens in a group; of a very long list, only the items near `offset`."""
        if group.end - group.start < _LONG_LIST or group.text != "{":
            return self.inside(group)
        if group not in self._cuts:
            self._cuts[group] = list(self._cut(group.start + 1, group.end - 1))
        cuts = self._cuts[group]
        index = min(bisect_right(cuts, offset), len(cuts) - 1)
        return self.tokens(cuts[index - 1], cuts[index])

    def _cut(self, position: int, end: int) -> Iterator[int]:
        """Offsets past some of the commas of a list. A block has none."""
        yield position
        due = position + _LONG_LIST if self.code.find(";", position, end) < 0 else end
        while due < end:
            bracket = _OPENING.search(self.code, position, due)
            if bracket is None and (comma := _COMMA_OR_OPENING.search(self.code, max(position, due), end)):
                if comma[0] == ",":
                    position, due = comma.end(), comma.end() + _LONG_LIST
                    yield position
                    continue
                bracket = comma
            if bracket is None:
                break
            position = self.group_ends[bracket.start()]
        yield end

    def tokens(self, start: int, end: int) -> list[Token]:
        tokens = self._tokens.get((start, end))
        if tokens is None:
            tokens = self._tokens[start, end] = self._tokenize(start, end)
        return tokens

    def _tokenize(self, position: int, end: int) -> list[Token]:
        code, search, ends = self.code, _TOKEN.search, self.group_ends
        tokens: list[Token] = []
        angles: list[int] = []  # indexes of each `<` that may open template arguments
        while match := search(code, position, end):
            start, position = match.span()
            text = match[0]
            if match.lastindex:
                tokens.append(Token(text if match[2] else "".join(text.split()), start, position, True))
                continue
            if start in ends:
                position = ends[start]
            elif text == "<":
                if tokens and tokens[-1].is_word and not self._is_odd_one(start, tokens, angles):
                    angles.append(len(tokens))
            elif not angles:
                pass
            elif text == ">":
                opening = angles.pop()
                text, start = ANGLES, tokens[opening].start
                self._tokens[start + 1, position - 1] = tokens[opening + 1 :]
                del tokens[opening:]
            elif text == ";" or (text in ("&&", "||", "?") and self._compares(tokens, angles)):
                angles.clear()
            tokens.append(Token(text, start, position))
        return tokens

    def _is_spaced(self, at: int) -> bool:
        return self.code[at - 1].isspace() and self.code[at + 1 : at + 2].isspace()

    def _is_odd_one(self, at: int, tokens: Tokens, angles: list[int]) -> bool:
        """Within `<a, b>`, a `<` between blanks compares."""
        if not angles or tokens[-1].text.startswith(_TAKE_CONDITIONS):
            return False
        return self._is_spaced(at) and not self._is_spaced(tokens[angles[-1]].start)

    def _compares(self, tokens: Tokens, angles: list[int]) -> bool:
        """Whether a logical operator shows the open `<` to be a comparison."""
        owner = tokens[angles[-1] - 1].text
        is_template = tokens[angles[0] - 1].text == "template" or owner.startswith(_TAKE_CONDITIONS)
        return self._is_spaced(tokens[angles[-1]].start) and not is_template

    @cached_property
    def _reversed(self) -> str:
        return self.code[::-1]

    def before(self, offset: int) -> tuple[str, int]:
        """The word or mark that ends before `offset`, and its start. This pairs no brackets."""
        size = len(self.code)
        match = _PREVIOUS.match(self._reversed, size - offset)
        assert match
        return match[1][::-1], size - match.end()

    def after(self, offset: int) -> tuple[str, int]:
        """The word or mark that follows `offset`, and its end."""
        match = _NEXT.match(self.code, offset)
        assert match
        return match[1], match.end()

    def find(self, word: str, start: int, end: int) -> int:
        return find_word(self.code, word, start, end)


def find_word(text: str, word: str, start: int, end: int) -> int:
    """The first offset of `word` as a whole identifier, or -1."""
    while word and (start := text.find(word, start, end)) >= 0:  # the global namespace has an empty name
        past = start + len(word)
        if text[past : past + 1] not in LETTERS and (start == 0 or text[start - 1] not in LETTERS):
            return start
        start = past
    return -1


def word_offsets(text: str, word: str) -> Iterator[int]:
    at = -1
    while (at := find_word(text, word, at + 1, len(text))) >= 0:
        yield at
