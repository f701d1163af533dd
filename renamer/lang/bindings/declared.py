"""The names that only a binding, a Cython file or source held in a string may declare."""

import re
from collections.abc import Iterator, Sequence

from renamer.lang.bindings.link import PYTHON_IN_CPP, SOURCE_IN_PYTHON
from renamer.lang.filetypes import language_of
from renamer.repo.tree import Tree

_NAME = re.compile(rb"(?<![\w\\])[A-Za-z_]\w*|(?<=\\[nt])[A-Za-z_]\w*")
_BOUND_NAME = re.compile(rb""""(?:\w+::)?([A-Za-z_]\w*)["(.]""")


def declared_at_the_border(tree: Tree, paths: Sequence[str], language: str) -> Iterator[str]:
    """At least those that these files declare for a language other than their own."""
    by_language: dict[str, list[str]] = {"cpp": [], "python": [], "cython": []}
    for path in paths:
        by_language.get(language_of(path), []).append(path)
    if language == "cpp":
        searches = [(path, _NAME) for path in tree.holding(SOURCE_IN_PYTHON, by_language["python"])]
    else:
        searches = [(path, _BOUND_NAME) for path in tree.holding(PYTHON_IN_CPP, by_language["cpp"])]
        searches += [(path, _NAME) for path in by_language["cython"]]
    return (name.decode() for path, pattern in searches for name in set(pattern.findall(tree.read(path))))
