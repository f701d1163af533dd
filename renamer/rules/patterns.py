"""Sets of paths in gitignore syntax, and globs on names."""

import re
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pathspec import PathSpec


class PathSet:
    """The paths that some gitignore lines match."""

    def __init__(self, lines: Iterable[str] = ()) -> None:
        self.lines = tuple(lines)
        self._known: dict[object, bool] = {}

    def __bool__(self) -> bool:
        return bool(self.lines)

    def __contains__(self, path: object) -> bool:
        if not self.lines or self.lines == ("*",):
            return bool(self.lines)
        if path not in self._known:
            self._known[path] = self.spec().match_file(str(path))
        return self._known[path]

    def spec(self) -> "PathSpec[Any]":
        return _compiled(self.lines)


@cache
def _compiled(lines: tuple[str, ...]) -> "PathSpec[Any]":
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(lines)


@cache
def star_pattern(glob: str) -> re.Pattern[str]:
    """A name in which each `*` is a group."""
    return re.compile("(.*?)".join(map(re.escape, glob.split("*"))))


def carry_stars(old: str, new: str, name: str) -> str | None:
    """What `name` becomes when each `*` of `old` carries over to `new`; None if `old` does not match."""
    match = star_pattern(old).fullmatch(name)
    if match is None:
        return None
    carried = iter(match.groups())
    return re.sub(r"\*", lambda _: next(carried), new)
