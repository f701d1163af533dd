"""Import statements and dotted names, read from the text alone.

They look the same in Python, Cython, doctests, comments and documents, and most of these have no parser.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from renamer.lang.lines import line_before, line_end, line_start

_NAME = rb"[A-Za-z_\x80-\xff][\w\x80-\xff]*+"
_BREAK = rb"\r?\n(?:[ \t]*\.\.\.(?= ))?"  # a doctest repeats its prompt
_GAP = rb"(?:[ \t\f]|\\%b)" % _BREAK
_DOTTED = rb"%b(?:%b*+\.%b*+%b)*+" % (_NAME, _GAP, _GAP, _NAME)
_ITEM = rb"%b(?:%b++as%b++%b)?" % (_DOTTED, _GAP, _GAP, _NAME)
_LIST = rb"%b(?:%b*+,%b*+%b)*+" % (_ITEM, _GAP, _GAP, _ITEM)
_BRACKETS = rb"\((?:[\w\x80-\xff,.\s\\]|#[^\n]*+)*+\)"
_SOURCE = rb"(?:\.(?:%b*+\.)*+(?:%b*+(?!c?import\b)%b)?|%b)" % (_GAP, _GAP, _DOTTED, _DOTTED)
_STATEMENT = re.compile(
    rb"(?:from\b%b*+(?P<source>%b)%b*+)?(?P<keyword>c?import)\b%b*+(?P<names>%b|%b|\*)"
    % (_GAP, _SOURCE, _GAP, _GAP, _LIST, _BRACKETS)
)
_KEYWORD = re.compile(rb"from\b|import\b")
_TOKEN = re.compile(rb"#[^\n]*|(%b|,)" % _NAME)
_OPENS_STATEMENT = re.compile(rb"(?:^|\xef\xbb\xbf|[;:#\"'`>*]|\.\.\.|//|\\n)[ \t]*$")
_CLOSES_STATEMENT = re.compile(rb"[ \t]*(?:[\r\n;#\"'`<]|\\n|$)")
_CODE_DOT = rb"(?:\s|\\\r?\n)*\.(?:\s|\\\r?\n)*"
_PREVIOUS = {
    False: re.compile(rb"(%b)\.\Z" % _NAME),
    True: re.compile(rb"(%b)%b\Z" % (_NAME, _CODE_DOT)),
}
_NEXT = {False: re.compile(rb"\.(%b)" % _NAME), True: re.compile(rb"%b(%b)" % (_CODE_DOT, _NAME))}
_LONGEST_LINK = 160  # bytes searched for the name before a dot


class Word(NamedTuple):
    start: int
    end: int
    name: str


class Imported(NamedTuple):
    words: tuple[Word, ...]
    alias: Word | None

    @property
    def bound(self) -> Word:
        return self.alias or self.words[0]


class Statement(NamedTuple):
    start: int
    end: int
    keyword: str  # "import" or "cimport"
    source_span: tuple[int, int] | None  # between `from` and `import`
    level: int
    source: tuple[Word, ...]
    items: tuple[Imported, ...]  # none for a star


def names_of(words: Sequence[Word]) -> tuple[str, ...]:
    return tuple(word.name for word in words)


def statements(data: bytes, codec: str) -> Iterator[Statement]:
    """Whatever reads as a whole import statement, in code or not."""
    done = 0
    for keyword in _keywords(data):
        start = keyword.start() - (data[keyword.start() - 1 : keyword.end()] == b"cimport")
        match = _STATEMENT.match(data, start) if start >= done else None
        if not match or not _CLOSES_STATEMENT.match(data, match.end()):
            continue
        if _OPENS_STATEMENT.search(line_before(data, start).lstrip(b"\f")[-40:]):
            done = match.end()
            yield _statement(match, codec)


def _keywords(data: bytes) -> Iterator[re.Match[bytes]]:
    """Each `from` and `import` on the lines that hold an `import`, which a plain search finds far sooner."""
    end = 0
    while (found := data.find(b"import", end)) >= 0:
        start = line_start(data, found)
        while start > end and data[max(start - 3, 0) : start].rstrip().endswith(b"\\"):
            start = line_start(data, start - 1)
        start, end = max(start, end), line_end(data, found)
        yield from _KEYWORD.finditer(data, start, end)


def _statement(match: re.Match[bytes], codec: str) -> Statement:
    data = match.string
    items: list[list[Word]] = [[]]
    for word in _words(data, *match.span("names"), codec):
        if word.name == ",":
            items.append([])
        else:
            items[-1].append(word)
    imported = tuple(
        Imported(tuple(item[:-2]), item[-1])
        if names_of(item[-2:-1]) == ("as",)
        else Imported(tuple(item), None)
        for item in items
        if item and item[0].name != "as"
    )
    keyword = match["keyword"].decode()
    if match["source"] is None:
        return Statement(*match.span(), keyword, None, 0, (), imported)
    span = match.span("source")
    source = tuple(_words(data, *span, codec))
    level = data.count(b".", span[0], source[0].start if source else span[1])
    return Statement(*match.span(), keyword, span, level, source, imported)


def _words(data: bytes, start: int, end: int, codec: str) -> Iterator[Word]:
    for token in _TOKEN.finditer(data, start, end):
        if token[1]:
            yield Word(*token.span(), token[1].decode(codec, "replace"))


def words_before(data: bytes, start: int, codec: str, in_code: bool) -> list[Word]:
    """The names that dots join to the one at `start`, first to last. Code may have space around a dot."""
    words: list[Word] = []
    while data[max(start - _LONGEST_LINK, 0) : start].rstrip(b" \t\r\n\\").endswith(b"."):
        match = _PREVIOUS[in_code].search(data, max(start - _LONGEST_LINK, 0), start)
        if not match or (b"\n" in match[0] and b"#" in line_before(data, match.start())):
            break
        start = match.start()
        words.append(Word(*match.span(1), match[1].decode(codec, "replace")))
    return words[::-1]


def words_after(data: bytes, end: int, codec: str, in_code: bool) -> list[Word]:
    words = []
    while match := _NEXT[in_code].match(data, end):
        end = match.end()
        words.append(Word(*match.span(1), match[1].decode(codec, "replace")))
    return words
