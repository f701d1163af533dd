"""C++ that only shares a spelling with a Python name. The lexer alone accounts for it."""

from bisect import bisect_right

from renamer.lang.bindings.link import _PYTHON_IN_CPP as PYTHON_IN_CPP
from renamer.lang.cpp.lexer import masked
from renamer.lang.filetypes import language_of
from renamer.lang.protocol import Sought
from renamer.model import Occurrence, Role
from renamer.repo.tree import Tree


def lexed_only(tree: Tree, sought: Sought) -> list[Occurrence] | None:
    """An occurrence without targets for each hit in C++; None if a binding may lead to one from Python."""
    occurrences = []
    for path, hits in sought.hits.items():
        language, data = language_of(path), tree.read(path)
        if language == "cython" or (language == "cpp" and any(mark in data for mark in PYTHON_IN_CPP)):
            return None
        spans = masked(data) if language == "cpp" else []
        for hit in hits if language == "cpp" else ():
            index = bisect_right(spans, (hit.start, len(data))) - 1
            role = Role.USE
            if index >= 0 and hit.start < spans[index][1]:
                role = Role.COMMENT if data.startswith(b"/", spans[index][0]) else Role.STRING
            occurrences.append(Occurrence(path, *hit, role))
    return occurrences
