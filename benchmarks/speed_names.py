"""Drawing names to rename. They are found with `git grep`, so that renamer has no say in the choice."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

from speed_runs import git

CPP = ("*.h", "*.hpp", "*.c", "*.cc", "*.cpp", "*.cu", "*.cuh")
HEADERS = ("*.h", "*.hpp", "*.cuh")
PYTHON = ("*.py",)
_CLASS = r"^(?:class|struct|enum class) (?:[A-Z_]+ )?(?P<name>[A-Z][a-z]\w+)\s*(?:final\s*)?(?:[:{].*)?$"
_NOT_CODE = re.compile(r'''(?s)/\*.*?\*/|""".*?"""|(?://|# |#include)[^\n]*|"[^"\n]*"''')


class Name(NamedTuple):
    symbol: str  # as a rule names it
    old: str
    path: str  # of its declaration
    line: int
    column: int  # from 0

    @property
    def new_path(self) -> str:
        return str(Path(self.path).with_stem(self.new))

    @property
    def new(self) -> str:
        return self.old + ("_renamed" if self.old.islower() else "Renamed")


def _lines(tree: Path, pattern: str, globs: Sequence[str]) -> Iterator[tuple[str, int, str]]:
    for row in git(tree, "grep", "-nzIP", pattern, "--", *globs).split("\n")[:-1]:
        path, line, text = row.split("\0", 2)
        yield path, int(line), text


@cache
def _declared(tree: Path, pattern: str, globs: Sequence[str]) -> list[Name]:
    """The names that one line, and no other, declares by this pattern."""
    found = [
        Name(match["name"], match["name"], path, line, match.start("name"))
        for path, line, text in _lines(tree, pattern, globs)
        if (match := re.search(pattern, text))
    ]
    counts = Counter(name.old for name in found)
    return [name for name in found if counts[name.old] == 1]


@cache
def _spellings(tree: Path, globs: Sequence[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for path in git(tree, "ls-files", "-z", "--", *globs).split("\0")[:-1]:
        counts.update(re.findall(r"\w+", _NOT_CODE.sub("", (tree / path).read_text(errors="replace"))))
    return counts


def _shuffled(names: Sequence[Name], random: Random) -> list[Name]:
    return random.sample(names, len(names))


def _spelled(tree: Path, names: Sequence[Name], globs: Sequence[str], low: int, high: int) -> list[Name]:
    return [name for name in names if low <= _spellings(tree, globs)[name.old] <= high]


def cpp_types(tree: Path, random: Random, low: int = 200, high: int = 5000) -> list[Name]:
    return _shuffled(_spelled(tree, _declared(tree, _CLASS, HEADERS), CPP, low, high), random)


def _methods(tree: Path, owner: str, method: str, globs: Sequence[str], joint: str) -> list[Name]:
    """Each method, qualified by the class that last opened in its file."""
    found, opened = [], ("", "")
    either = "|".join(pattern.replace("?P<name>", "") for pattern in (owner, method, r"^(?:def |\};)"))
    for path, line, text in _lines(tree, either, globs):
        if match := re.search(method, text):
            if opened[0] == path:
                symbol = opened[1] + joint + match["name"]
                found.append(Name(symbol, match["name"], path, line, match.start("name")))
        else:
            opened = (path, match["name"]) if (match := re.search(owner, text)) else ("", "")
    return found


def common_members(tree: Path, random: Random) -> list[Name]:
    """Methods that override nothing, and whose name three classes or more declare and code spells often."""
    method = r"^ {2,4}(?!virtual|return)(?:[\w:<>]+[&*]* )+(?P<name>\w+)\([^()]*\) const(?! override)"
    methods = _methods(tree, _CLASS, method, HEADERS, "::")
    owners = Counter(name.old for name in methods)
    common = _spelled(tree, [name for name in methods if owners[name.old] >= 3], CPP, 200, 10**6)
    return list({name.old: name for name in _shuffled(common, random)}.values())


def _module_of(tree: Path, path: str) -> str:
    """Its dotted name, or "" outside a package."""
    file = Path(path)
    packages: list[str] = []
    for folder in file.parents:
        if not (tree / folder / "__init__.py").exists():
            break
        packages.insert(0, folder.name)
    return ".".join([*packages, file.stem]).removesuffix(".__init__") if packages else ""


def _qualified(tree: Path, names: Sequence[Name]) -> list[Name]:
    modules = ((name, _module_of(tree, name.path)) for name in names)
    return [name._replace(symbol=f"{module}.{name.symbol}") for name, module in modules if module]


def python_globals(tree: Path, random: Random) -> list[Name]:
    names = _declared(tree, r"^(?:def|class) (?P<name>[A-Za-z]\w+)", PYTHON)
    return _shuffled(_qualified(tree, _spelled(tree, names, PYTHON, 20, 2000)), random)


def python_methods(tree: Path, random: Random) -> list[Name]:
    names = _methods(tree, r"^class (?P<name>\w+)", r"^    def (?P<name>[a-z]\w+)\(self", PYTHON, ".")
    owners = Counter(name.old for name in names)
    names = _spelled(tree, [name for name in names if owners[name.old] == 1], PYTHON, 20, 2000)
    return _shuffled(_qualified(tree, names), random)


def python_modules(tree: Path, random: Random) -> list[Name]:
    """Modules of a package that five lines or more import from."""
    imported = Counter(git(tree, "grep", "-ohP", r"^\s*from [\w.]*\.\K\w+(?= import)", "--", *PYTHON).split())
    files = [Path(path) for path in git(tree, "ls-files", *PYTHON).splitlines() if _module_of(tree, path)]
    namesakes = Counter(file.stem for file in files)
    chosen = (file for file in files if imported[file.stem] >= 5 * namesakes[file.stem])
    return _shuffled([Name(str(file), file.stem, str(file), 1, 0) for file in chosen], random)


def c_functions(tree: Path, random: Random) -> list[Name]:
    """Functions that a public header declares."""
    pattern = r"^(?:extern )?(?:int|void|bool) (?P<name>[a-z]+_\w+)\(.*;$"
    return _shuffled(_declared(tree, pattern, ("include/*.h",)), random)


def public_headers(tree: Path, random: Random) -> list[Name]:
    paths = git(tree, "ls-files", ":(glob)include/*/*.h").splitlines()
    return _shuffled([Name(path, Path(path).stem, path, 1, 0) for path in paths], random)


def words(tree: Path, random: Random) -> list[Name]:
    """Long words that three to thirty class names hold."""
    types = _declared(tree, _CLASS, HEADERS)
    counts = Counter(word for name in types for word in re.findall(r"[A-Z][a-z]{6,}", name.old))
    return _shuffled([Name(word, word, "", 0, 0) for word, n in counts.items() if 3 <= n <= 30], random)


def strings(tree: Path, random: Random) -> list[Name]:
    counts = Counter(git(tree, "grep", "-ohP", r'(?<=")[a-z]{5,}(?=")', "--", *CPP, *PYTHON).split())
    return _shuffled([Name(text, text, "", 0, 0) for text, n in counts.items() if 20 <= n <= 2000], random)
