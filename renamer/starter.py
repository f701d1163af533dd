"""`renamer init`: a commented rules file, from what a repository shows."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import tomlkit

from renamer.lang.cpp.compile_database import find_database
from renamer.lang.filetypes import language_of
from renamer.lang.layout import ancestors, folder_of, name_of
from renamer.plan.moves_names import in_case, is_looked_for
from renamer.repo.tree import Tree
from renamer.report.positions import plural
from renamer.rules.literal import gitignore_literal
from renamer.rules.patterns import PathSet
from renamer.rules.styles import to_case

# Where names fit several cases, as single lower-case words do, the earliest here is meant.
_CASES = ("snake_case", "PascalCase", "camelCase", "kebab-case", "UPPER_CASE")
_PREVAILING_SHARE = 0.7
_FEWEST_FILES = 3
_OUTLIERS_SHOWN = 5
_FOLDERS_SHOWN = 8

_VENDORED = re.compile(
    r"(?i)(?:.*/)?_?(?:(?:third|3rd)[-_]?party|vendor|vendored|node_modules)|deps|extern(?:als?)?"
)
_LICENCE = re.compile(r"(?i)(?:licen[cs]e|copying)(?:\.\w+)?")
# By a file at the root: the commands that build and test.
_BUILDS = {
    "meson.build": ("meson setup build && meson compile -C build", "meson test -C build"),
    "configure": ("./configure && make -j4", "make check"),
    "configure.ac": ("autoreconf -fi && ./configure && make -j4", "make check"),
    "MODULE.bazel": ("bazel build //...", "bazel test //..."),
    "WORKSPACE": ("bazel build //...", "bazel test //..."),
    "SConstruct": ("scons -j4", "scons test"),
    "GNUmakefile": ("make -j4", "make check"),
    "Makefile": ("make -j4", "make check"),
}

_HEADER = """\
# Rules for renamer. `renamer diff` previews them, and `renamer apply --commit` makes the change.
# Afterwards they stay, as a lint: `renamer check` fails when an old name comes back."""
_EXAMPLES = """\
# Add your rules here. There are four kinds:
#
# [[rename]]                  # one declared thing, followed through scopes
# symbol = "ns::Class::name"  # or "pkg.module.Class.name", or a bare name
# to = "new_name"
#
# [[rename]]                  # whole words inside names and file names, in each case style
# words = "OldThing"
# to = "NewThing"
#
# [[rename]]                  # files or a folder, with includes, guards, imports and build files
# path = "src/utils.*"
# to = "src/text_utils.*"
#
# [[rename]]                  # the value of a string literal
# string = "old"
# to = "new\""""


class Convention(NamedTuple):
    """How one folder names its source files of one language."""

    folder: str
    names: Sequence[str]
    case: str
    outliers: Sequence[str]


def starting_rules(tree: Tree) -> str:
    vendored = _vendored_folders(tree.paths)
    excluded = PathSet(map(_folder_pattern, vendored))
    own = [path for path in tree.paths if path not in excluded]
    sections = (
        [_HEADER],
        _exclude_lines(vendored, own),
        _verify_lines(tree, own),
        [_EXAMPLES],
        _suggestion_lines(list(_conventions(own))),
    )
    return "\n\n".join(filter(None, ("\n".join(lines) for lines in sections))) + "\n"


def _quoted(text: str) -> str:
    return tomlkit.string(text).as_string()


def _folder_pattern(folder: str) -> str:
    return gitignore_literal(folder) + "/"


def _vendored_folders(paths: Sequence[str]) -> list[str]:
    found = {folder for folder in _folders(paths) if _VENDORED.fullmatch(folder)}
    return sorted(folder for folder in found if found.isdisjoint(ancestors(folder)))


def _folders(paths: Sequence[str]) -> set[str]:
    return {folder for path in paths for folder in ancestors(path) if folder}


def _exclude_lines(vendored: Sequence[str], own: Sequence[str]) -> Iterator[str]:
    licensed = {folder_of(path) for path in own if _LICENCE.fullmatch(name_of(path))}
    licensed &= _folders([path for path in own if language_of(path)])
    yield "# Other people's code: read for context, never edited or moved (gitignore syntax)."
    if not vendored and not licensed:
        yield "exclude = []"
        return
    yield "exclude = ["
    yield from (f"  {_quoted(_folder_pattern(folder))}," for folder in vendored)
    yield from (
        f"  # {_quoted(_folder_pattern(folder))},  # has a licence of its own" for folder in sorted(licensed)
    )
    yield "]"


def _verify_lines(tree: Tree, own: Sequence[str]) -> Iterator[str]:
    languages = Counter(map(language_of, own))
    mostly_python = languages["python"] > languages["cpp"]
    build_file = next((name for name in _BUILDS if name in tree), None)
    yield "# With this table, `apply` builds before and after in a scratch copy (--no-verify skips that)."
    yield "[verify]"
    if find_database(tree.root):
        yield "# Uses compile_commands.json, and compares the generated code."
    elif "CMakeLists.txt" in tree:
        yield "# Uses CMakeLists.txt, and compares the generated code."
        yield '# cmake-args = ["-DBUILD_TESTING=ON"]'
        if not mostly_python:
            yield '# test = "ctest --test-dir build --output-on-failure"'
    elif languages["cpp"] and build_file:
        build, test = _BUILDS[build_file]
        yield f"build = {_quoted(build)}  # from {build_file}"
        yield f"# test = {_quoted(test)}"
        return
    elif languages["cpp"]:
        yield "# No build was found, so the affected files are compiled one by one."
        yield '# build = "make -j4"'
    if mostly_python:
        yield "# Changed Python files are compiled, and their imports resolved. To run the tests too:"
        layout = (
            "PYTHONPATH=src " if any(path.startswith("src/") and path.endswith(".py") for path in own) else ""
        )
        yield f'# test = "{layout}python -m pytest -q"'


def _conventions(paths: Sequence[str]) -> Iterator[Convention]:
    folders: dict[tuple[str, str], list[str]] = {}
    for path in paths:
        if (language := language_of(path)) and not is_looked_for(name_of(path)):
            folders.setdefault((folder_of(path), language), []).append(name_of(path))
    for (folder, _), names in sorted(folders.items()):
        outliers = {case: [name for name in names if not _fits(name, case)] for case in _CASES}
        case = min(_CASES, key=lambda case: len(outliers[case]))
        fitting = len(names) - len(outliers[case])
        if fitting >= max(_FEWEST_FILES, _PREVAILING_SHARE * len(names)):
            yield Convention(folder, names, case, outliers[case])


def _fits(name: str, case: str) -> bool:
    stem = name.partition(".")[0]
    return to_case(stem, case) == stem


def _suggestion_lines(conventions: Sequence[Convention]) -> Iterator[str]:
    lines: list[str] = []
    for convention in conventions:
        if convention.outliers:
            lines += "", *_suggested_rule(convention)
    for case in _CASES:
        if folders := sorted(
            {each.folder or "." for each in conventions if each.case == case and not each.outliers}
        ):
            such_as = ", such as" if len(folders) > _FOLDERS_SHOWN else ""
            lines += "", f"Wholly {case} already: {plural(len(folders), 'folder')}{such_as}"
            lines += (f"  {_quoted(folder)}" for folder in folders[:_FOLDERS_SHOWN])
    if lines:
        has_rule = any(convention.outliers for convention in conventions)
        yield "# Conventions, from each folder's file names." + " Uncomment a rule to enforce it." * has_rule
        yield from (f"# {line}".rstrip() for line in lines)


def _suggested_rule(convention: Convention) -> Iterator[str]:
    folder, names, case, outliers = convention
    suffixes = sorted({name.rpartition(".")[2] for name in names})
    glob = "*." + (suffixes[0] if len(suffixes) == 1 else "{" + ",".join(suffixes) + "}")
    yield f"[[rename]]  # {len(names) - len(outliers)} of {plural(len(names), 'file')} fit"
    yield f"path = {_quoted(posixpath.join(folder, glob))}"
    yield f"case = {_quoted(case)}"
    yield from (f"# {_quoted(name)} -> {_quoted(in_case(name, case))}" for name in outliers[:_OUTLIERS_SHOWN])
    if len(outliers) > _OUTLIERS_SHOWN:
        yield f"# and {len(outliers) - _OUTLIERS_SHOWN} more"
