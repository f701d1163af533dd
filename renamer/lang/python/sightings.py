"""What looks like a look-up by a computed name, found without parsing."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from renamer.lang.python.syntax import finder
from renamer.lang.python.templates import REFLECTION

_COMPUTED = rb"""\s*+(?!["'][\w.]*["']\s*[,)\]])"""
_INDEXED = rb"(?:\[|\.get\()" + _COMPUTED
_AFFIX_TEST = b"swith("  # of `startswith` and `endswith`
# What to search for, and what stands from there to the name. The group is the object, if that comes later.
_LOOK_UPS = {
    b"attr(": rb"(?:(?<=[gs]et)|(?<=has|del))attr\(((?:[^,()]|\([^()]*\))++)," + _COMPUTED,
    b"globals()": rb"globals()\(\)" + _INDEXED,
    b"__dict__": rb"__dict__()" + _INDEXED,
    b"vars(": rb"vars\(([\w.]+)\)" + _INDEXED,
    b"attrgetter(": rb"attrgetter()\(" + _COMPUTED,
    b"methodcaller(": rb"methodcaller()\(" + _COMPUTED,
    _AFFIX_TEST: rb"""swith()\((?=["']_*[^\W_]\w*["']\))""",
}
_AFFIX = rb"""["'](\w+)(?:["']\s*[+,]|[{%])|[+,]\s*["'](\w+)["']|\}(\w+)["']|%[sd](\w+)["']|swith\(.(\w+)"""
_WINDOW = 1200  # bytes before a look-up in which its name is put together


class Sighting(NamedTuple):
    at: int  # of the name
    holder: bytes  # the last word of the object
    window: bytes

    @property
    def affixes(self) -> tuple[str, ...]:
        """The strings nearby that are joined to something."""
        return tuple({b"".join(groups).decode() for groups in re.findall(_AFFIX, self.window)})


def sightings(contents: Mapping[str, bytes]) -> dict[str, list[Sighting]]:
    """By path, for the files that have any."""
    found: dict[str, list[Sighting]] = {}
    for token, pattern in _LOOK_UPS.items():
        find = finder(token)
        places = [(path, data, start) for path, data in contents.items() for _, start, _ in find(data)]
        match_at = re.compile(pattern if places else b"").match
        for path, data, start in places:
            if (match := match_at(data, start)) and (sighting := _sighting(token, match)):
                found.setdefault(path, []).append(sighting)
    return found


def _sighting(token: bytes, match: re.Match[bytes]) -> Sighting | None:
    data, start = match.string, match.start()
    window = data[max(start - _WINDOW, 0) : match.end() + 200]
    if token == _AFFIX_TEST and not re.search(REFLECTION.encode(), window):
        return None
    holder = re.findall(rb"\w+", match[1] or data[max(start - 60, 0) : start])[-1:]
    return Sighting(match.end(), b"".join(holder), window)
