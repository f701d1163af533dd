"""Finding which of some byte strings a text holds."""

from collections.abc import Callable, Collection

UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_FEW_NEEDLES = 2


def is_binary(data: bytes) -> bool:
    """By git's test."""
    return data.find(0, 0, 8000) >= 0


def needle_finder(needles: Collection[bytes]) -> Callable[[bytes], list[bytes]]:
    """A function from a file's content to the needles in it. UTF-16 is searched; other binary data is not."""
    ordered = sorted(set(needles))
    if len(ordered) <= _FEW_NEEDLES:

        def find_all(data: bytes) -> list[bytes]:
            return [needle for needle in ordered if needle in data]

    else:
        from ahocorasick_rs import BytesAhoCorasick

        matches = BytesAhoCorasick(ordered).find_matches_as_indexes

        def find_all(data: bytes) -> list[bytes]:
            found = matches(data, overlapping=True)
            return [ordered[index] for index in sorted({match[0] for match in found})] if found else []

    def find(data: bytes) -> list[bytes]:
        if not is_binary(data):
            return find_all(data)
        return find_all(data.decode("utf-16", "replace").encode()) if data.startswith(UTF16_MARKS) else []

    return find
