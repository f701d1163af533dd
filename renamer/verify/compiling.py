"""Compiling one unit to a listing, and remembering the "before" results."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from renamer.lang.layout import name_of
from renamer.repo.tree import Tree
from renamer.verify.listing import read_listing
from renamer.verify.processes import Processes
from renamer.verify.scratch import Scratch, digest
from renamer.verify.toolchain import find_nvcc, which
from renamer.verify.units import Unit

_HOST_FLAGS = ("-g0", "-fno-lto", "-fno-verbose-asm")
# Unoptimised code compiles faster, drops nothing as dead, and keeps a difference within its own function.
_UNOPTIMISED = ("-O0", "-U_FORTIFY_SOURCE")
_HIDES_CODE = re.compile(
    r"-(?:G|-device-debug|lineinfo|-generate-line-info|dlto|g|ggdb\d?|gsplit-dwarf|-coverage|ftest-coverage"
    r"|fprofile-[\w-]+(?:=.*)?|fsanitize[\w-]*=.*)"
)
_NAMING_MACROS = (
    "__FILE__",
    "__FILE_NAME__",
    "__BASE_FILE__",
    "__func__",
    "__FUNCTION__",
    "__PRETTY_FUNCTION__",
)
_WITHOUT_NAMES = ("-w", *(f'-D{macro}=""' for macro in _NAMING_MACROS))
_DEPENDENCY = re.compile(r"(?:\\ |\S)+")
_FORMAT = digest(Path(__file__).with_name("listing.py").read_bytes())


class Compiled(NamedTuple):
    listing: bytes  # packed; empty if it does not compile
    output: str = ""
    optimised: bool = False  # it does not compile at -O0
    reused: bool = False


class Compiler:
    """Compiles on whichever side of the scratch copy is showing."""

    def __init__(self, tree: Tree, scratch: Scratch, processes: Processes, launcher: Sequence[str]) -> None:
        self._tree, self._scratch, self._processes, self._launcher = tree, scratch, processes, launcher

    def program(self, unit: Unit) -> str | None:
        """The unit's compiler. A database from another machine may name an nvcc that lies elsewhere here."""
        return which(unit.compiler, self._processes.environment) or (find_nvcc() if unit.is_cuda else None)

    def before(self, unit: Unit) -> Compiled:
        program = self.program(unit) or ""
        kept = self._scratch.listings / digest(unit._replace(launcher=()))
        recipe = [_FORMAT, program, os.stat(program).st_mtime_ns]
        with suppress(OSError, ValueError):
            record, _, listing = kept.read_bytes().partition(b"\n")
            known_recipe, inputs, optimised, size = json.loads(record)
            if (known_recipe, size) == (recipe, len(listing)) and inputs == self._state(list(inputs)):
                return Compiled(listing, optimised=optimised, reused=True)
        for optimised in (False, True):
            compiled, read = self._compile(unit, optimised, ())
            if listing := compiled.listing:
                record = json.dumps([recipe, self._state(read), optimised, len(listing)]).encode()
                kept.write_bytes(record + b"\n" + listing)
                break
        return compiled

    def like(self, earlier: Compiled, unit: Unit) -> Compiled:
        """Compile in the way that gave `earlier`."""
        return self._compile(unit, earlier.optimised, ())[0]

    def without_names(self, earlier: Compiled, unit: Unit, fold_aliases: bool) -> Compiled:
        """With `__FILE__` and `__func__` empty. A variable's alias is a reference, until optimised."""
        extra = (*_WITHOUT_NAMES, "-O1") if fold_aliases else _WITHOUT_NAMES
        return self._compile(unit, earlier.optimised or fold_aliases, extra)[0]

    def _state(self, inputs: Sequence[str]) -> dict[str, str]:
        """Changes when a file does, or when a namesake that could hide it appears."""
        state = {}
        for path in inputs:
            status = os.stat(path)
            version = (
                Path(path).read_bytes()
                if Path(path).is_relative_to(self._scratch.root)
                else status.st_mtime_ns
            )
            state[path] = digest(version, self._tree.named(name_of(path)))
        return state

    def _compile(self, unit: Unit, optimised: bool, extra: Sequence[str]) -> tuple[Compiled, list[str]]:
        directory = unit.directory if os.path.isdir(unit.directory) else str(self._scratch.root)
        with tempfile.TemporaryDirectory(prefix="unit-", dir=self._scratch.home) as name:
            folder = Path(name)
            command = [*self._command(unit, optimised, folder), *extra, unit.file]
            done = self._processes.run(command, directory)
            if done.status or not (folder / "host.s").exists():
                return Compiled(b"", done.output, optimised), []
            ptx = [_text(file) for file in sorted(folder.glob("*.ptx"))]
            listing = read_listing(_text(folder / "host.s"), ptx, demangle).packed()
            words = _DEPENDENCY.findall(_text(folder / "inputs.d"))
            paths = (os.path.join(directory, re.sub(r"\\([ #])|\$(\$)", r"\1\2", word)) for word in words)
            inputs = [path for path in paths if os.path.isfile(path) and not path.startswith(name)]
            return Compiled(listing, done.output, optimised), [unit.file, *inputs]

    def _command(self, unit: Unit, optimised: bool, folder: Path) -> list[str]:
        flags = [flag for flag in unit.flags if not _HIDES_CODE.fullmatch(flag)]
        host = [*_HOST_FLAGS, *(() if optimised else _UNOPTIMISED)]
        outputs = ["-o", str(folder / "host.s"), "-MD", "-MF", str(folder / "inputs.d")]
        program = self.program(unit) or unit.compiler
        if unit.is_cuda:  # with no launcher: a cache would not bring back the PTX that `--keep` leaves
            flags = flags if optimised else [flag for flag in flags if not re.fullmatch(r"-O\d", flag)]
            keep = ["--keep", "--keep-dir", str(folder)]
            return [program, *flags, "-c", "-Xcompiler", ",".join([*host, "-S"]), *keep, *outputs]
        through_shim = Path(program).is_relative_to(self._scratch.home)
        launcher = () if through_shim else self._launcher or unit.launcher
        if launcher and which(name_of(program), self._processes.environment) == program:
            program = name_of(program)  # a distcc server refuses most absolute paths
        return [*launcher, program, *flags, *host, "-S", *outputs]


def _text(file: Path) -> str:
    return os.fsdecode(file.read_bytes()) if file.exists() else ""


def demangle(symbols: list[str]) -> list[str]:
    lines = os.fsencode("".join(f"{symbol}\n" for symbol in symbols))
    done = subprocess.run(["c++filt", "--no-recurse-limit"], input=lines, capture_output=True, check=True)
    return os.fsdecode(done.stdout).split("\n")[:-1]
