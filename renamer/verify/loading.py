"""Whether shared libraries still load, and whose static initialisers changed order if one does not."""

import os
import re
import signal
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from renamer.lang.filetypes import CPP_SOURCES, suffix
from renamer.lang.layout import name_of
from renamer.verify.problems import Blame
from renamer.verify.processes import Finished, Processes, TimeLimitError
from renamer.verify.result import Check, Outcome
from renamer.verify.spellings import Spellings

_LIBRARY = re.compile(r"\.(?:so(?:\.\d+)*|dylib)$")
_LOAD = """
import ctypes, os, sys
try:
    ctypes.CDLL(sys.argv[1])
except OSError as error:
    sys.exit(str(error))
os._exit(0)
"""
LOAD_SECONDS = 120
PYTHON = (sys.executable, "-I", "-S", "-c")


class Loaded(NamedTuple):
    failure: str  # "" if it loads
    output: str
    initialisers: Sequence[str]  # the names of the files that have any, in the order in which they run


def libraries_among(products: Sequence[str], root: Path) -> list[str]:
    found = (path for path in products if _LIBRARY.search(path) and "CMakeFiles/" not in path)
    return [path for path in found if not (root / path).is_symlink()]


def load(library: Path, neighbours: Sequence[Path], processes: Processes) -> Loaded:
    """In a child process, which finds the build's other libraries before any that are installed."""
    folders = [str(each.parent) for each in (library, *neighbours)]
    folders.append(processes.environment.get("LD_LIBRARY_PATH", ""))
    environment = {"LD_LIBRARY_PATH": os.pathsep.join(dict.fromkeys(filter(None, folders)))}
    initialisers = _initialisers(library, processes)
    try:
        done = processes.run([*PYTHON, _LOAD, str(library)], library.parent, environment, LOAD_SECONDS)
    except TimeLimitError as error:
        return Loaded(f"loading {error}", "", initialisers)
    return Loaded(_failure(done), done.output, initialisers)


def _failure(done: Finished) -> str:
    if done.status < 0:
        return f"loading ends in {signal.Signals(-done.status).name}"
    return f"loading ends with status {done.status}" if done.status else ""


def _initialisers(library: Path, processes: Processes) -> list[str]:
    """The symbol table lists each object's file name, then its local symbols, in the order of linking."""
    files, file = [], ""
    for line in processes.run(
        ["nm", "--debug-syms", "--no-sort", str(library)], library.parent
    ).output.splitlines():
        kind, _, name = line.partition(" ")[2].partition(" ")
        if kind == "a":
            file = re.sub(r"^tmpxft_\w+-\d+_(.*)\.cudafe1\.cpp$", r"\1.cu", name)
        elif name.startswith("_GLOBAL__sub_I_"):
            files.append(file)
    return list(dict.fromkeys(files))


def check_libraries(
    before: Mapping[str, Loaded],
    after: Mapping[str, Loaded],
    moves: Mapping[str, str],
    spellings: Spellings,
    blame: Blame,
) -> list[Check]:
    renamed = {spellings.text(path): loaded for path, loaded in after.items() if path not in before}
    checks = []
    for path, old in before.items():
        new = renamed.get(spellings.text(path)) or after.get(path)
        if new is None:
            checks.append(
                Check(path, Outcome.NOT_CHECKED, "the build no longer makes a library of this name")
            )
        elif old.failure:
            detail = f"it did not load before the rename: {blame.tail(old.output, 1) or old.failure}"
            checks.append(Check(path, Outcome.NOT_CHECKED, detail))
        else:
            checks.append(_verdict(path, old, new, moves, blame))
    return checks


def _verdict(path: str, before: Loaded, after: Loaded, moves: Mapping[str, str], blame: Blame) -> Check:
    sources = {old: new for old, new in moves.items() if suffix(old) in CPP_SOURCES}
    order = _listed(_reordered(before.initialisers, after.initialisers, sources))
    note = f"; the static initialisers of these moved files changed order: {order}" if order else ""
    if not after.failure:
        return Check(path, Outcome.PASSED, f"loads before and after{note}")
    if sources and not after.initialisers:
        note = f"; it has no symbols to tell, but these moves may change the link order: {_listed(sources)}"
    return Check(
        path, Outcome.FAILED, f"no longer loads: {after.failure}{note}", output=blame.tail(after.output)
    )


def _reordered(before: Sequence[str], after: Sequence[str], moves: Mapping[str, str]) -> dict[str, str]:
    new_names = {name_of(old): name_of(new) for old, new in moves.items()}
    expected = [new_names.get(name, name) for name in before]

    def earlier(order: Sequence[str], name: str) -> set[str]:
        return set(order[: order.index(name)]) & set(expected) & set(after)

    moved = ((old, new, name_of(new)) for old, new in moves.items())
    return {
        old: new
        for old, new, name in moved
        if name in expected and name in after and earlier(expected, name) != earlier(after, name)
    }


def _listed(moves: Mapping[str, str]) -> str:
    return ", ".join(f"{old} -> {new}" for old, new in moves.items())
