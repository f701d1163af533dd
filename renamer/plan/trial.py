"""Binding again as if some edits had been made."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Mapping

from renamer.lang.hits import seek
from renamer.lang.table import Codebase
from renamer.model import Edit, Occurrence, Place, by_path, splice
from renamer.plan.index import Index


class Trial:
    def __init__(self, code: Codebase, edits: Iterable[Edit]) -> None:
        self._shifts: dict[str, tuple[list[int], list[int]]] = {}
        contents = {}
        for path, file_edits in by_path(sorted(edits)).items():
            contents[path] = splice(code.tree.read(path), file_edits)
            ends, shifts = [0], [0]
            for edit in file_edits:
                shifts.append(shifts[-1] + len(edit.new) - (edit.end - edit.start))
                ends.append(edit.end + shifts[-1])
            self._shifts[path] = ends, shifts
        self.code = code.with_contents(contents)

    def bind(self, qualifiers: Mapping[str, Collection[tuple[str, ...]]]) -> Index:
        return Index(self.code, seek(self.code.tree, qualifiers))

    def origin(self, found: Occurrence | Edit) -> Place:
        """Where an occurrence or an edit of the trial stands in the real tree."""
        if found.path not in self._shifts:
            return Place(found.path, found.start)
        ends, shifts = self._shifts[found.path]
        return Place(found.path, found.start - shifts[bisect_right(ends, found.start) - 1])
