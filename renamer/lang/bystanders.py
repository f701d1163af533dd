"""Where every rule names one language, the other only shares spellings with it, and needs no parse."""

from bisect import bisect_right

from renamer.lang.bindings.link import PYTHON_IN_CPP, SOURCE_IN_PYTHON
from renamer.lang.filetypes import language_of
from renamer.lang.protocol import Facts, Language, Sought
from renamer.model import Kind, Occurrence, Role
from renamer.repo.tree import Tree
from renamer.rules.symbols import ends_with

_EXPORTABLE = (Kind.FUNCTION, Kind.KERNEL, Kind.VARIABLE)
_SIGNS_OF_A_BORDER = {
    "cpp": PYTHON_IN_CPP,
    "python": (*SOURCE_IN_PYTHON, b"ctypes", b"cffi"),
    "cython": (b"",),
}


def may_cross(tree: Tree, sought: Sought, language: str, facts: Facts) -> bool:
    """Whether the other language may reach what the rules name in this one: by a binding, or by a C name."""
    if any(
        sign in tree.read(path)
        for path in sought.hits
        for sign in _SIGNS_OF_A_BORDER.get(language_of(path), ())
    ):
        return True
    if language != "cpp":
        return False
    declared = {
        found.targets[0] for found in facts.occurrences if found.role is Role.DECLARATION and found.targets
    }
    named = [
        symbol
        for symbol in declared
        if any(ends_with(symbol.scope, qualifier) for qualifier in sought.qualifiers.get(symbol.name, ()))
    ]
    may_be_exported = any(symbol.kind in _EXPORTABLE and not symbol.is_local for symbol in named)
    return may_be_exported or {symbol.name for symbol in named} != sought.qualifiers.keys()


def lexed_only(tree: Tree, sought: Sought, name: str, language: Language) -> list[Occurrence]:
    """An occurrence without targets for each hit in this language."""
    occurrences = []
    for path, hits in sought.hits.items():
        data = tree.read(path)
        if language_of(path, data) != name:
            continue
        spans = language.masked(path)
        for hit in hits:
            index = bisect_right(spans, (hit.start, len(data))) - 1
            role = Role.USE
            if index >= 0 and hit.start < spans[index][1]:
                role = Role.COMMENT if data[spans[index][0]] in b"/#" else Role.STRING
            occurrences.append(Occurrence(path, *hit, role))
    return occurrences
