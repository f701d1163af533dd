"""The JSON Schema of the rules. Which keys exist, and where, comes from the loader's own tables."""

import json
from collections.abc import Iterable
from typing import Any

from renamer.rules.rule import RuleKind
from renamer.rules.styles import CASES
from renamer.rules.validation import KINDS, RULE_KEYS, TOP_KEYS, VERIFY_KEYS

Schema = dict[str, Any]

_TEXT: Schema = {"type": "string"}
_FLAG: Schema = {"type": "boolean"}
_LIST: Schema = {"type": "array", "items": {"type": "string", "minLength": 1}}
_BY_PATH: Schema = {
    "type": "object",
    "properties": {"rename": _LIST, "keep": _LIST},
    "additionalProperties": False,
}

_RULE: dict[str, tuple[Schema, str]] = {
    "path": (_TEXT, "Files or a folder: a glob from the root, with `*`, `**` and `{a,b}`."),
    "words": (_TEXT, "Whole words inside names and file names. Each case style keeps itself."),
    "symbol": (_TEXT, "One declared thing: `a::b::name`, `pkg.mod.name`, or a bare name in any language."),
    "string": (_TEXT, "The whole value of a string literal in code."),
    "to": (_TEXT, "The new path, words or value; for a symbol, its new last part."),
    "case": ({"enum": list(CASES)}, "A case style, in place of `to`."),
    "in": (
        _LIST,
        "Rename only what these paths hold or declare (gitignore syntax). References follow anywhere.",
    ),
    "exclude": (_LIST, "Do not rename what these paths hold or declare (gitignore syntax)."),
    "only": (_LIST, "Globs on the whole name, case-sensitive. Other names stay."),
    "kind": ({"enum": list(KINDS)}, "Rename only symbols of this kind."),
    "files": (_FLAG, "Move the files named after the thing. On for `words`, off for `symbol`."),
    "strings": (
        {"anyOf": [_FLAG, _LIST]},
        "Also rename inside strings that are data: everywhere, or in these paths.",
    ),
    "alias": (
        {"anyOf": [_FLAG, _TEXT]},
        "Leave the old name behind, deprecated; a string is your own C++ marker.",
    ),
    "external": (_FLAG, "A dependency made this rename; follow it in the uses."),
    "parameter": (_TEXT, "Only as this parameter's default or keyword argument."),
    "function": (_TEXT, "Only in the functions that this glob matches."),
    "undecided": (
        {"anyOf": [{"enum": ["rename", "keep"]}, _BY_PATH]},
        "Settles this rule's undecided occurrences: all of them, or by path.",
    ),
}
_VERIFY: dict[str, tuple[Schema, str]] = {
    "build": (_TEXT, "A shell command that builds. Without it: compile_commands.json, else CMake."),
    "test": (_TEXT, "A shell command that runs the tests."),
    "launcher": (_TEXT, "Put before each compiler command, such as `ccache`."),
    "timeout": (
        {"type": "number", "minimum": 0},
        "Seconds allowed for each build or test run; 0 is no limit.",
    ),
    "cmake-args": (_LIST, "More arguments for CMake's configure step."),
}


def _table(keys: Iterable[str], known: dict[str, tuple[Schema, str]]) -> Schema:
    properties = {key: known[key][0] | {"description": known[key][1]} for key in keys}
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _rule(kind: RuleKind) -> Schema:
    new_names = [{"required": [key]} for key in ("to", "case") if key in RULE_KEYS[kind]]
    return {"title": f"{kind} rule", "required": [kind], "oneOf": new_names} | _table(RULE_KEYS[kind], _RULE)


def schema_text() -> str:
    top = {
        "exclude": (_LIST, "Read for context, but never edited or moved (gitignore syntax)."),
        "include-dirs": (
            _LIST,
            "The include path, in order. Else from compile_commands.json, else inferred.",
        ),
        "rename": (
            {"type": "array", "items": {"oneOf": list(map(_rule, RuleKind))}},
            "The rules. They act at once.",
        ),
        "verify": (_table(VERIFY_KEYS, _VERIFY), "With this table, `apply` builds before and after."),
    }
    header = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "renamer.toml"}
    return json.dumps(header | _table(TOP_KEYS, top), indent=2)
