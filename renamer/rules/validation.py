"""From a TOML table to `Rules`, or to an error with the file, line, key and remedy."""

import posixpath
import re
from collections.abc import Collection, Mapping
from typing import Any, NoReturn

from renamer.limits import MAX_RULES
from renamer.model import Kind, RenamerError
from renamer.rules.paths import path_rule_problem
from renamer.rules.patterns import PathSet
from renamer.rules.rule import Rule, RuleKind, Rules, VerifySettings
from renamer.rules.styles import CASES, split_words
from renamer.rules.symbols import parse_symbol

TOP_KEYS = ("exclude", "include-dirs", "rename", "verify")
VERIFY_KEYS = ("build", "test", "launcher", "timeout", "cmake-args")
_COMMON_KEYS = ("to", "in", "exclude", "undecided")
RULE_KEYS = {
    RuleKind.PATH: ("path", *_COMMON_KEYS, "case", "alias"),
    RuleKind.WORDS: ("words", *_COMMON_KEYS, "only", "files", "strings", "alias", "external"),
    RuleKind.SYMBOL: ("symbol", *_COMMON_KEYS, "case", "kind", "files", "strings", "alias", "external"),
    RuleKind.STRING: ("string", *_COMMON_KEYS, "parameter", "function"),
}
KINDS = tuple(kind.value for kind in Kind if kind not in (Kind.MODULE, Kind.LABEL, Kind.UNKNOWN))
_EVERYWHERE = PathSet(["*"])


class _Table:
    """One TOML table and where its text starts, so that each fault can name its line."""

    def __init__(self, values: Any, source: str, lines: list[str], line: int, title: str) -> None:
        self.values: Mapping[str, Any] = values
        self.source, self.lines, self.line, self.title = source, lines, line, title

    def fail(self, key: str, cause: str, fix: str) -> NoReturn:
        raise RenamerError(cause, fix, self.source, self._line_of(key), status=2)

    def _line_of(self, key: str) -> int:
        setting = re.compile(
            rf"""(?:^\s*\[*(?:tool\.renamer\.)?|[{{,]\s*)["']?{re.escape(key)}["']?\s*[=.\]]"""
        )
        numbers = range(max(self.line, 1), len(self.lines) + 1) if key else ()
        return next((number for number in numbers if setting.search(self.lines[number - 1])), self.line)

    def allow(self, keys: Collection[str]) -> None:
        for key in self.values:
            if key not in keys:
                self.fail(key, f"unknown key `{key}` in {self.title}", _choose_from(key, keys))

    def text(self, key: str, choices: Collection[str] = ()) -> str:
        value = self.values.get(key, "")
        if not isinstance(value, str) or "\0" in value:
            self.fail(key, f"`{key}` must be a string", f'write {key} = "..."')
        if choices and key in self.values and value not in choices:
            self.fail(key, f"`{key}` cannot be `{value}`", _choose_from(value, choices))
        return value

    def flag(self, key: str, default: bool = False) -> bool:
        value = self.values.get(key, default)
        if not isinstance(value, bool):
            self.fail(key, f"`{key}` must be true or false", f"write {key} = true, without quotes")
        return value

    def texts(self, key: str) -> tuple[str, ...]:
        value = self.values.get(key, [])
        if not isinstance(value, list) or not all(isinstance(item, str) and item for item in value):
            self.fail(key, f"`{key}` must be a list of strings, none empty", f'write {key} = ["..."]')
        return tuple(value)

    def paths(self, key: str) -> PathSet:
        lines = self.texts(key)
        for line in lines:
            if re.search(r"\\(?![ #!*?\[\]])", line) or not line.strip("! ") or not _compiles(line):
                self.fail(
                    key,
                    f"`{line}` in `{key}` is no gitignore pattern",
                    "separate folders with /, and close each [range]",
                )
        return PathSet(re.sub(r"^(!?)\./", r"\1/", line) for line in lines)

    def child(self, key: str, values: Any, title: str, line: int = 0) -> "_Table":
        if not isinstance(values, Mapping):
            self.fail(key, f"`{key}` must be a table", f"write it as {title}")
        return _Table(values, self.source, self.lines, line or self._line_of(key), title)


def _compiles(line: str) -> bool:
    try:
        if "[" in line:  # only a range can fail, and compiling costs an import
            PathSet([line]).spec()
    except (re.error, ValueError):
        return False
    return True


def _choose_from(wrong: str, choices: Collection[str]) -> str:
    from difflib import get_close_matches

    nearest = get_close_matches(wrong, list(choices), n=1)
    return f"did you mean `{nearest[0]}`?" if nearest else f"use one of: {', '.join(choices)}"


def build_rules(values: Mapping[str, Any], source: str, text: str) -> Rules:
    """`text` is the file's, for line numbers; it may be empty."""
    lines = text.split("\n") if text else []
    start = next((number for number, line in enumerate(lines, 1) if line.startswith("[tool.renamer")), 0)
    top = _Table(values, source, lines, start, "the rules file")
    top.allow(TOP_KEYS)
    entries = values.get("rename", [])
    if not isinstance(entries, list):
        top.fail("rename", "`rename` must be a list of tables", "start each rule with [[rename]]")
    if len(entries) > MAX_RULES:
        top.fail("rename", f"{len(entries)} rules are past the limit of {MAX_RULES}", "split the file")
    header = re.compile(r"\s*\[\[\s*(?:tool\.renamer\.)?rename\s*\]\]")
    starts = [number for number, line in enumerate(lines, 1) if header.match(line)]
    starts += [0] * (len(entries) - len(starts))
    renames = tuple(
        _rule(top.child("rename", entry, "[[rename]]", starts[number]), number)
        for number, entry in enumerate(entries)
    )
    folders = tuple(map(posixpath.normpath, top.texts("include-dirs"))) if "include-dirs" in values else None
    verify = _verify(top.child("verify", values["verify"], "[verify]")) if "verify" in values else None
    return Rules(renames, top.paths("exclude"), folders, verify, values, source)


def _verify(table: _Table) -> VerifySettings:
    table.allow(VERIFY_KEYS)
    timeout = table.values.get("timeout", 0)
    if isinstance(timeout, bool) or not isinstance(timeout, int | float) or not 0 <= timeout < 1e9:
        table.fail("timeout", "`timeout` must be a number of seconds", "write timeout = 600")
    commands = (table.text(key) for key in ("build", "test", "launcher"))
    return VerifySettings(next(commands), next(commands), next(commands), timeout, table.texts("cmake-args"))


def _rule(table: _Table, number: int) -> Rule:
    kind = _rule_kind(table)
    alias = table.values.get("alias", False)
    strings = table.values.get("strings", False)
    rename_undecided, keep_undecided = _answers(table)
    rule = Rule(
        number=number,
        source=table.source,
        line=table.line,
        kind=kind,
        old=table.text(kind),
        to=table.text("to"),
        case=table.text("case", CASES),
        within=table.paths("in"),
        exclude=table.paths("exclude"),
        only=table.texts("only"),
        symbol_kind=Kind(table.text("kind", KINDS)) if "kind" in table.values else None,
        files=table.flag("files", kind is RuleKind.WORDS),
        strings=PathSet(["*"] * strings) if isinstance(strings, bool) else table.paths("strings"),
        external=table.flag("external"),
        alias=alias if isinstance(alias, str) else table.flag("alias"),
        parameter=table.text("parameter"),
        function=table.text("function"),
        rename_undecided=rename_undecided,
        keep_undecided=keep_undecided,
    )
    _check_names(table, rule)
    return rule


def _rule_kind(table: _Table) -> RuleKind:
    kinds = [kind for kind in RuleKind if kind in table.values]
    if len(kinds) > 1:
        table.fail(
            kinds[1], f"one rule has both `{kinds[0]}` and `{kinds[1]}`", "give each its own [[rename]]"
        )
    table.allow(dict.fromkeys(key for keys in RULE_KEYS.values() for key in keys))
    if not kinds:
        table.fail("", "this rule does not say what to rename", "add `path`, `words`, `symbol` or `string`")
    for key in table.values:
        if key not in RULE_KEYS[kinds[0]]:
            fix = f"remove it; this kind takes: {', '.join(RULE_KEYS[kinds[0]][1:])}"
            table.fail(key, f"`{key}` has no meaning in a `{kinds[0]}` rule", fix)
    return kinds[0]


def _answers(table: _Table) -> tuple[PathSet, PathSet]:
    value = table.values.get("undecided", "")
    if isinstance(value, str):
        answer = table.text("undecided", ("rename", "keep"))
        return (
            _EVERYWHERE if answer == "rename" else PathSet(),
            _EVERYWHERE if answer == "keep" else PathSet(),
        )
    answers = table.child("undecided", value, "{ rename = [...], keep = [...] }")
    answers.allow(("rename", "keep"))
    return answers.paths("rename"), answers.paths("keep")


def _check_names(table: _Table, rule: Rule) -> None:
    may_be_empty = rule.kind is RuleKind.STRING
    if not rule.old:
        table.fail(rule.kind, f"`{rule.kind}` is empty", "name what to rename")
    if rule.case and "to" in table.values:
        table.fail("case", "this rule has both `to` and `case`", "remove one")
    if not (rule.to or rule.case or (may_be_empty and "to" in table.values)):
        fix = "add `to` or `case`" if "case" in RULE_KEYS[rule.kind] else "add `to`"
        table.fail(rule.kind, f"the rule for `{rule.old}` gives no new name in `to`", fix)
    if rule.kind is RuleKind.PATH and (problem := path_rule_problem(rule.old, rule.to)):
        table.fail("path", problem, "mend `path` or `to`")
    elif rule.kind is RuleKind.WORDS:
        for key, words in (("words", rule.old), ("to", rule.to)):
            if not "".join(split_words(words)).isalnum():
                table.fail(key, f"`{words}` is not made of words", "use letters and digits, as in `FooBar`")
    elif rule.kind is RuleKind.SYMBOL:
        _check_symbol(table, rule)
    elif rule.kind is RuleKind.STRING:
        for field in re.findall(r"\{\w+\}", rule.to):
            if field not in ("{function}", "{class}", "{file}") and field not in rule.old:
                table.fail("to", f"`to` has no field `{field}`", "use {function}, {class} or {file}")


def _check_symbol(table: _Table, rule: Rule) -> None:
    named = parse_symbol(rule.old)
    if not all(part.isidentifier() for part in (*named.qualifier, named.last.replace("*", "x"))):
        fix = (
            "write `a::b::name`, `pkg.mod.name` or `name`, with `*` only in the last part; files take `path`"
        )
        table.fail("symbol", f"`{rule.old}` is not the name of a symbol", fix)
    if "::" in rule.to or "." in rule.to:
        fix = f"`to` is the last part alone: write `{parse_symbol(rule.to).last}`"
        table.fail("to", f"`{rule.to}` is qualified, and a symbol cannot change its scope", fix)
    if rule.to.count("*") > named.last.count("*"):
        table.fail("to", f"`{rule.to}` has more `*` than `{named.last}`", "each `*` carries over one match")
    if rule.case == "kebab-case":
        table.fail("case", "no symbol can be in kebab-case", "choose another `case`")
