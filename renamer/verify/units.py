"""Translation units: each one's command, wherever it comes from, moved into the scratch copy."""

import json
import os
import re
import shlex
import subprocess
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from renamer.lang.cpp.compile_database import CompileCommand, read_database
from renamer.lang.filetypes import language_of
from renamer.lang.layout import ancestors, name_of
from renamer.model import Kind, Plan

_PATH_FLAGS = (
    "-I",
    "-isystem",
    "-iquote",
    "-idirafter",
    "-include",
    "-imacros",
    "--include-path",
    "--pre-include",
    "--sysroot",
)
_OUTPUT_FLAGS = ("-o", "-MF", "-MT", "-MQ", "-MJ", "--output-file", "--serialize-diagnostics")
_STAGE_FLAG = re.compile(r"-(?:c|S|M|MM|MD|MMD|MP|M[FTQ].+|Wp,-M.*|-?save-temps.*|fsyntax-only|-compile)")
_LAUNCHERS = ("ccache", "sccache", "distcc", "icecc", "buildcache")


class Unit(NamedTuple):
    file: str  # absolute, like `directory` and every path in `flags`
    directory: str
    compiler: str
    flags: tuple[str, ...]  # without the source, the output, and what stops at a stage
    launcher: tuple[str, ...] = ()

    @property
    def is_cuda(self) -> bool:
        return name_of(self.compiler).startswith("nvcc")

    def relocated(self, move: Callable[[str], str]) -> "Unit":
        flags = (
            move(flag) if previous in _PATH_FLAGS else flag
            for previous, flag in zip(("", *self.flags), self.flags, strict=False)
        )
        return self._replace(file=move(self.file), directory=move(self.directory), flags=tuple(flags))


def read_units(database: Path, root: Path) -> list[Unit]:
    launchers = _CMakeLaunchers(database.resolve().parent)
    commands = (each for each in read_database(database, root) if language_of(each.file) == "cpp")
    units = dict.fromkeys(unit_of(command) for command in commands if command.arguments)
    return [unit._replace(launcher=unit.launcher or launchers.of(unit)) for unit in units]


def unit_of(command: CompileCommand) -> Unit:
    def absolute(path: str) -> str:
        return os.path.normpath(os.path.join(command.directory, path))

    arguments = list(_expanded(command.arguments, command.directory))
    launcher = []
    while name_of(arguments[0]) in _LAUNCHERS and arguments[1:] and not arguments[1].startswith("-"):
        launcher.append(arguments.pop(0))
    compiler, file = arguments[0], absolute(command.file)
    flags: list[str] = []
    remaining = iter(arguments[1:])
    for argument in remaining:
        if argument in _OUTPUT_FLAGS:
            next(remaining, "")
        elif argument == "-Xclang":
            flags += argument, next(remaining, "")
        elif argument.startswith(_PATH_FLAGS):
            flag = next(flag for flag in _PATH_FLAGS if argument.startswith(flag))
            value = argument[len(flag) :].removeprefix("=") or next(remaining, "")
            searched = flag == "-include" and not os.path.exists(absolute(value))
            flags += flag, value if searched else absolute(value)
        elif argument in ("-dc", "--device-c"):
            flags.append("-rdc=true")
        elif not _STAGE_FLAG.fullmatch(argument) and absolute(argument) != file:
            flags.append(argument)
    compiler = absolute(compiler) if "/" in compiler else compiler
    return Unit(file, absolute(""), compiler, tuple(flags), tuple(launcher))


def _expanded(arguments: Iterable[str], directory: str) -> Iterator[str]:
    """With the content of response files in their place."""
    remaining = iter(arguments)
    for argument in remaining:
        if argument in ("--options-file", "-optf"):
            argument = "@" + next(remaining, "")
        if argument.startswith("@") and (file := Path(directory, argument[1:])).is_file():
            yield from shlex.split(os.fsdecode(file.read_bytes()))
        else:
            yield argument


class _CMakeLaunchers:
    """CMake leaves them out of its database. Ninja knows them all; CMake's cache, those that the user set."""

    def __init__(self, build: Path) -> None:
        self._cache: dict[str, str] = {}
        self._commands: dict[str, str] = {}
        with suppress(KeyError, OSError, ValueError):
            text = os.fsdecode((build / "CMakeCache.txt").read_bytes())
            self._cache = dict(re.findall(r"^CMAKE_(\w+):\w+=(.+)", text, re.MULTILINE))
            if self._cache["GENERATOR"] == "Ninja":
                command = [self._cache["MAKE_PROGRAM"], "-t", "compdb"]
                listed = subprocess.run(command, cwd=build, capture_output=True, check=False).stdout
                self._commands = {entry["file"]: entry["command"] for entry in json.loads(listed)}

    def of(self, unit: Unit) -> tuple[str, ...]:
        lead, compiler, _ = self._commands.get(unit.file, "").partition(f" {unit.compiler} ")
        if compiler:
            return tuple(shlex.split(lead))
        setting = "C_COMPILER_LAUNCHER" if unit.file.endswith(".c") else "CXX_COMPILER_LAUNCHER"
        return tuple(filter(None, self._cache.get(setting, "").split(";")))


def into_scratch(units: Sequence[Unit], origin: Path, root: Path) -> list[Unit]:
    """The user's units, on the copy at `root`. What was not copied is read where it is."""

    @cache
    def move(path: str) -> str:
        for spelling in (Path(path), Path(path).resolve()) if os.path.isabs(path) else ():
            if spelling.is_relative_to(origin) and (copy := root / spelling.relative_to(origin)).exists():
                return str(copy)
        return path

    return [unit.relocated(move) for unit in units]


def through_plan(units: Sequence[Unit], plan: Plan, root: Path) -> list[Unit]:
    """The commands that the build would give after the rename. The "after" side must be showing."""
    moves = {str(root / old): str(root / new) for old, new, _ in plan.moves}
    for old, new, _ in plan.moves:
        for folders in zip(ancestors(old), ancestors(new), strict=False):
            if not (root / folders[0]).exists():
                moves.setdefault(str(root / folders[0]), str(root / folders[1]))
    macros = {rename.symbol.name: rename.new for rename in plan.renames if rename.symbol.kind is Kind.MACRO}
    macros |= _edited_definitions(plan)

    def with_macros(unit: Unit) -> Unit:
        flags = (
            re.sub(r"^(-[DU]|)(\w+)", lambda found: found[1] + macros.get(found[2], found[2]), flag)
            if flag.startswith(("-D", "-U")) or previous in ("-D", "-U")
            else flag
            for previous, flag in zip(("", *unit.flags), unit.flags, strict=False)
        )
        return unit._replace(flags=tuple(flags))

    return [with_macros(unit.relocated(lambda path: moves.get(path, path))) for unit in units]


def _edited_definitions(plan: Plan) -> dict[str, str]:
    """The macros that only the build defines, so that the plan has edits for them but no declaration."""
    edits = (edit for edit in plan.edits if plan.sources[edit.path].endswith((b"-D", b"-U"), 0, edit.start))
    return {os.fsdecode(plan.sources[e.path][e.start : e.end]): os.fsdecode(e.new) for e in edits}
