"""Finding names as whole identifiers, in any text."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping

from renamer.lang.protocol import Hit, Sought
from renamer.repo.tree import Tree
from renamer.rules.values import spellings

_WORD_BYTES = bytes(chr(byte).isalnum() or byte == ord("_") for byte in range(128)) + bytes(128)
_MANY_NAMES = 100
_ESCAPES = b"ntr"
_BACKSLASH = ord("\\")
_IDENTIFIER = re.compile(r"[^\W\d]\w*")


def seek(tree: Tree, names: Collection[str] | Mapping[str, Collection[tuple[str, ...]]]) -> Sought:
    """Every hit of these names. A mapping gives their qualifiers too."""
    needles = {needle: name for name in names for needle in spellings(name)}
    hits = {}
    for path, held in tree.holding(needles).items():
        data = tree.read(path)
        if len(held) > _MANY_NAMES and data.isascii():
            found = list(_hits_among(data, needles))
        else:
            found = [hit for needle in held for hit in find_hits(data, needle, needles[needle])]
        if found:
            hits[path] = sorted(found) if len(held) > 1 else found
    return Sought(hits, names if isinstance(names, Mapping) else dict.fromkeys(names, ((),)))


def find_hits(data: bytes, needle: bytes, name: str) -> Iterator[Hit]:
    start = data.find(needle)
    while start >= 0:
        end = start + len(needle)
        if _ends_name(data, end) and _starts_name(data, start):
            yield Hit(start, end, name)
        start = data.find(needle, end)


def _hits_among(data: bytes, names: Mapping[bytes, str]) -> Iterator[Hit]:
    """One pass over every word, where a search for each name would take longer."""
    for word in re.finditer(rb"\w+", data):
        start, end = word.span()
        for first in (start, start + 1) if data[start - 1] == _BACKSLASH else (start,):
            if (name := names.get(data[first:end])) and _starts_name(data, first):
                yield Hit(first, end, name)


def names_holding(
    tree: Tree, needles: Collection[bytes], among: Iterable[str] | None = None
) -> dict[str, set[str]]:
    """The identifiers that hold any of `needles`, each with the files that spell it."""
    names: dict[str, set[str]] = {}
    for path, held in tree.holding(needles, among).items():
        data = tree.read(path)
        for needle in held:
            for run in set(_runs_holding(data, needle)):
                for name in _IDENTIFIER.findall(run.decode(errors="replace")):
                    if needle in name.encode():
                        names.setdefault(name, set()).add(path)
    return names


def _runs_holding(data: bytes, needle: bytes) -> Iterator[bytes]:
    for match in re.finditer(re.escape(needle) + rb"[\w\x80-\xff]*", data):
        start = match.start()
        while start and (_WORD_BYTES[data[start - 1]] or data[start - 1] > 127):
            start -= 1
        is_escape = start and data[start - 1] == _BACKSLASH and data[start] in _ESCAPES
        yield data[start + bool(is_escape) : match.end()]


def _ends_name(data: bytes, end: int) -> bool:
    if end == len(data) or data[end] < 128:
        return end == len(data) or not _WORD_BYTES[data[end]]
    return not _continues_name(data[end : end + 4].decode(errors="replace")[0], data[end])


def _starts_name(data: bytes, start: int) -> bool:
    if start == 0:
        return True
    before = data[start - 1]
    if before > 127:
        return not _continues_name(data[max(start - 4, 0) : start].decode(errors="replace")[-1], before)
    return not _WORD_BYTES[before] or (start > 1 and data[start - 2] == _BACKSLASH and before in _ESCAPES)


def _continues_name(character: str, byte: int) -> bool:
    """A byte that is no UTF-8 counts as the Latin-1 character."""
    return ("_" + (chr(byte) if character == "\ufffd" else character)).isidentifier()
