"""Finding which of some byte strings a text holds."""

from collections.abc import Callable, Collection

_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_FEW_NEEDLES = 12
_MANY_NEEDLES = 100


def is_binary(data: bytes) -> bool:
    """By git's test."""
    return data.find(0, 0, 8000) >= 0


def is_utf16(data: bytes) -> bool:
    """By its byte order mark, or by the zero beside each of its first ASCII characters."""
    if data.startswith(_UTF16_MARKS):
        return True
    zeros, letters = sorted((data[0:16:2], data[1:16:2]))
    return zeros == bytes(8) and letters.isascii() and 0 not in letters


def searchable(data: bytes) -> bytes:
    """The text as a search sees it: UTF-16 becomes UTF-8."""
    if not is_utf16(data):
        return data
    return data.decode("utf-16" if data[0] else "utf-16-be", "replace").encode()


def needle_finder(needles: Collection[bytes]) -> Callable[[bytes], list[bytes]]:
    """A function from a file's content to the needles in it. UTF-16 is searched; other binary data is not."""
    find_all = _finder(sorted(set(needles)))

    def find(data: bytes) -> list[bytes]:
        if not is_binary(data):
            return find_all(data)
        return find_all(searchable(data)) if is_utf16(data) else []

    return find


def _finder(needles: list[bytes]) -> Callable[[bytes], list[bytes]]:
    """The library uses vector instructions for one pattern, or for a few dozen if matches cannot overlap."""
    from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind

    if len(needles) < _FEW_NEEDLES:
        singles = [(needle, BytesAhoCorasick([needle]).find_matches_as_indexes) for needle in needles]
        return lambda data: [needle for needle, matches in singles if matches(data)]
    every_match = BytesAhoCorasick(needles, implementation=Implementation.DFA).find_matches_as_indexes

    def find_all(data: bytes) -> list[bytes]:
        return [
            needles[index] for index in sorted({match[0] for match in every_match(data, overlapping=True)})
        ]

    if len(needles) > _MANY_NEEDLES:
        return find_all
    any_match = BytesAhoCorasick(needles, MatchKind.LeftmostFirst).find_matches_as_indexes
    return lambda data: find_all(data) if any_match(data) else []
