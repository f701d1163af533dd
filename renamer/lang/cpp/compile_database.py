"""Reading `compile_commands.json`."""

import os
from pathlib import Path
from typing import NamedTuple

from renamer.model import RenamerError

DATABASE = "compile_commands.json"


class CompileCommand(NamedTuple):
    directory: str  # absolute, like `file`
    file: str
    arguments: tuple[str, ...]


def find_database(root: Path) -> Path | None:
    """The one at the root, else the first in a folder of it. Ignored files count."""
    candidates = (found for glob in (DATABASE, f"*/{DATABASE}") for found in sorted(root.glob(glob)))
    return next((found for found in candidates if found.is_file()), None)


def read_database(database: Path, root: Path) -> list[CompileCommand]:
    import json

    commands = []
    try:
        for entry in json.loads(database.read_bytes()):
            directory = os.path.join(database.parent, entry["directory"])
            arguments = entry.get("arguments") or _split(entry["command"])
            commands.append(
                CompileCommand(directory, os.path.join(directory, entry["file"]), tuple(arguments))
            )
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        cause = f"is not a compilation database: {error!r}"
        fix = "generate it again, or remove it"
        raise RenamerError(cause, fix, database.relative_to(root).as_posix(), status=2) from error
    return commands


def _split(command: str) -> list[str]:
    if not any(mark in command for mark in "\"'\\"):
        return command.split()
    import shlex

    return shlex.split(command)
