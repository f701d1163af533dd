"""Which files a change can affect. It errs towards too many: an include reaches every file of that name."""

import re
from collections.abc import Collection, Iterable

from renamer.lang.filetypes import language_of, suffix
from renamer.lang.layout import name_of
from renamer.model import Kind, Plan
from renamer.repo.tree import Tree

_LINKED = (Kind.FUNCTION, Kind.VARIABLE, Kind.KERNEL, Kind.CLASS, Kind.NAMESPACE)
_INCLUDABLE = ("", "def", "tpp", "txx", "ii", "x")  # beside the usual suffixes


def is_includable(path: str) -> bool:
    return language_of(path) == "cpp" or suffix(path) in _INCLUDABLE


def includers(tree: Tree, changed: Iterable[str]) -> set[str]:
    """`changed`, and every file that includes one of them, directly or not."""
    reached = set(changed)
    candidates = list(filter(is_includable, tree.paths))
    links = [path for path in candidates if tree.is_link(path)]
    sought: set[str] = set()
    while names := {name_of(path).removesuffix(".in") for path in reached} - sought:
        sought |= names
        ends = [name.encode(errors="surrogateescape") + close for name in names for close in (b'"', b">")]
        spellings = [opening + end for end in ends for opening in (b'"', b"<", b"/")]
        reached |= tree.holding(spellings, candidates).keys()
        reached |= {link for link in links if name_of(tree.read(link).decode(errors="replace")) in names}
    return reached


def redeclarers(tree: Tree, plan: Plan) -> Collection[str]:
    """Files that spell a renamed name which they could have declared for themselves, with no include."""
    symbols = (rename.symbol for rename in plan.renames)
    names = {s.name.encode() for s in symbols if s.language == "cpp" and s.kind in _LINKED and not s.home}
    found = tree.holding(names, (path for path in tree.paths if language_of(path) == "cpp"))
    return [
        path
        for path, held in found.items()
        if re.search(rb"\b(?:%s)\b" % b"|".join(map(re.escape, held)), tree.read(path))
    ]
