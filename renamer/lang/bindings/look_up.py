"""A call that finds compiled code by name, in either language."""

from collections.abc import Sequence
from typing import NamedTuple


class LookUp(NamedTuple):
    """The name that one call asks for."""

    path: str
    start: int
    end: int
    literals: Sequence[tuple[int, int]]  # the spans of the whole names that it may be
    patterns: Sequence[str]  # of the names that it may put together
    is_open: bool  # whether it may be yet another
    function: str = ""
