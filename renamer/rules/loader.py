"""Finding and reading the rules file."""

import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from renamer.model import RenamerError
from renamer.rules.rule import Rules
from renamer.rules.validation import build_rules

RULES_FILE = "renamer.toml"
_TOOL_TABLES = rb"(?ms)^[ \t]*\[+[ \t]*tool\.renamer\b.*?(?=^[ \t]*\[+[ \t]*(?!tool\.renamer\b)[\w\"]|\Z)"


def load_rules(root: Path, file: Path | None = None, required: bool = True) -> Rules:
    """Read `file`, else renamer.toml, else `[tool.renamer]` in pyproject.toml."""
    project = root / "pyproject.toml"
    if file is None and (root / RULES_FILE).exists():
        file = root / RULES_FILE
    if file is None and project.is_file() and b"renamer" in project.read_bytes():
        tools = _read(project, project.name)[0].get("tool")
        file = project if isinstance(tools, dict) and "renamer" in tools else None
    if file is None:
        if required:
            fix = f"write {RULES_FILE} (`renamer init` starts one), pass -r FILE, or give OLD NEW"
            raise RenamerError("no rules were found", fix, status=2)
        return rules_from_table({})
    inside = Path(os.path.realpath(file.parent), file.name)
    source = inside.relative_to(root).as_posix() if inside.is_relative_to(root) else str(file)
    table, text = _read(file, source)
    if file.name == project.name:
        tools = table.get("tool")
        table = tools.get("renamer") if isinstance(tools, dict) else None
        if not isinstance(table, dict):
            raise RenamerError("there is no [tool.renamer] table", "add one", source, status=2)
    return build_rules(table, source, text)


def rules_from_table(table: Mapping[str, Any], source: str = "") -> Rules:
    return build_rules(table, source, "")


def with_renames(rules: Rules, renames: Iterable[Mapping[str, Any]]) -> Rules:
    """The same settings with other rules."""
    return rules_from_table({**rules.table, "rename": list(renames)})._replace(source=rules.source)


def rules_text(rules: Rules, path: str, data: bytes) -> list[tuple[int, int]]:
    """The spans of a file that are rules. They hold no occurrences and are never edited."""
    name = path.rpartition("/")[2]
    if name == "pyproject.toml":
        return [match.span() for match in re.finditer(_TOOL_TABLES, data)]
    return [(0, len(data))] if name == RULES_FILE or path == rules.source else []


def _read(file: Path, source: str) -> tuple[Any, str]:
    try:
        text = file.read_text("utf-8-sig")
        return tomllib.loads(text), text
    except OSError as error:
        raise RenamerError(f"cannot be read: {error.strerror}", "check the path", source, status=2) from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise RenamerError("is not UTF-8, as TOML must be", "save it as UTF-8", source, line, 2) from error
    except RecursionError as error:
        raise RenamerError("nests too deeply", "flatten its arrays and tables", source, status=2) from error
    except ValueError as error:
        at = re.search(r" \(at line (\d+), column \d+\)$", str(error))
        cause = f"is not valid TOML: {str(error)[: at.start() if at else None]}"
        line = int(at[1]) if at else text.rstrip().count("\n") + 1
        raise RenamerError(cause, "mend the syntax on that line", source, line, 2) from error
