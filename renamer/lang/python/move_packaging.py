"""Modules that a move takes out of what setuptools installs, though they still import from the checkout."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import pairwise

from renamer.lang.layout import ancestors, folder_of, is_within, name_of
from renamer.lang.python.modules import PROJECT_FILES, join
from renamer.lang.python.move_map import Relocation
from renamer.model import Finding, Move

# By project file, each compiled on use. These settings find only the folders that have an `__init__.py`.
_SEARCHES = {
    "setup.py": rb"(?m)^[^#\n]*?\b(find_packages)\(",
    "setup.cfg": rb"(?m)^packages[ \t]*=\s*(find:)",
    "pyproject.toml": rb"(?m)^[^#\n]*?\b(namespaces)[ \t]*=[ \t]*false",
}
_LISTS = {
    "setup.py": rb"(?m)^[^#\n]*?\b(packages)\s*=\s*\[([^\]]*)\]\s*[,)]",
    "setup.cfg": rb"(?m)^(packages)[ \t]*=(.*(?:\n[ \t].*)*)",
    "pyproject.toml": rb"(?m)^\[tool\.setuptools\].*\n(?:(?!\[).*\n)*?(packages)[ \t]*=[ \t]*\[([^\]]*)\]",
}
_EXCLUDED = rb"\bexclude\s*=[ \t]*([\[(][^\])]*|.*(?:\n[ \t]+[\w.*]+\r?$)*)"


def no_longer_installed(relocation: Relocation) -> Iterator[Finding]:
    """One question for each setting and folder. Whether to make it a package is for the user to say."""
    asked: dict[tuple[str, str], Finding] = {}
    for stem in sorted(relocation.pending & relocation.stems.keys()):
        if relocation.changes_package(stem):
            for project in _project_files(relocation, stem):
                for finding in _questions(relocation, relocation.stems[stem], project):
                    asked.setdefault((project, finding.reason), finding)
    yield from asked.values()


def _project_files(relocation: Relocation, stem: str) -> list[str]:
    """Those of the nearest folder that has any."""
    for folder in ancestors(stem):
        if found := [path for name in PROJECT_FILES if (path := join(folder, name)) in relocation.tree]:
            return found
    return []


def _questions(relocation: Relocation, move: Move, project: str) -> Iterator[Finding]:
    data, module = relocation.tree.read(project), relocation.module(move.old)
    package = ".".join(module.package)

    def question(setting: re.Match[bytes], reason: str, remedy: str) -> Finding:
        fix = f"{remedy} first, or answer `keep` to move the file all the same"
        old = setting[1].decode()
        return Finding(project, setting.start(1), old, reason, move.rule, "not-installed", fix=fix)

    search, listing = (re.search(patterns[name_of(project)], data) for patterns in (_SEARCHES, _LISTS))
    if search and (gap := _new_gap(relocation, move)):
        excluded = (_names(found[1]) for found in re.finditer(_EXCLUDED, data, re.MULTILINE))
        if not any(fnmatchcase(package, glob) for globs in excluded for glob in globs):
            reason = f"would not find what moves into {gap}, which has no __init__.py"
            yield question(search, reason, f"add {gap}/__init__.py")
    elif listing and not module.is_package and package in (listed := _names(listing[2])):
        folder = folder_of(move.new)
        origin = relocation.before.at(relocation.origins.get(folder, folder))
        new = ".".join(relocation.usual_name(move.old)[:-1])
        if new and new not in listed and not (origin and ".".join(origin.parts) in listed):
            yield question(listing, f"does not list `{new}`, which a module moves into", f"list `{new}`")


def _new_gap(relocation: Relocation, move: Move) -> str:
    """The folder without `__init__` that cuts a module off from the package above, where none did before."""
    before, after = relocation.before, relocation.after
    package = move.old if relocation.module(move.old).is_package else folder_of(move.old)
    root = before.root_of(move.old)
    old_way = [folder for folder in (package, *ancestors(package)) if not is_within(root, folder)]
    if not old_way or not all(map(before.is_regular_package, old_way)):
        return ""
    new_way = [folder for folder in ancestors(move.new) if not is_within(root, folder)][::-1]
    for outer, inner in pairwise(new_way):
        if after.is_regular_package(outer) and not after.is_regular_package(inner):
            return inner
    return ""


def _names(setting: bytes) -> list[str]:
    return re.findall(r"[\w.*]+", re.sub(r"#.*", "", setting.decode(errors="replace")))
