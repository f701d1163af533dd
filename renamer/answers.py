"""Keeping the answers about undecided occurrences, so that no later run asks again."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import tomlkit

from renamer.lang.lines import line_end
from renamer.lang.table import Codebase
from renamer.model import Edit, EditKind, Finding, Plan, by_path
from renamer.rules.literal import gitignore_literal

_KEEP_COMMENTS = {"cpp": b"  // renamer: keep", "python": b"  # renamer: keep"}


class Sorted(NamedTuple):
    paths: dict[tuple[int, str], list[str]]  # by rule, and "rename" or "keep": files with that answer alone
    lines: list[Finding]  # kept, in files whose answers are mixed


def sort_answers(answers: Mapping[Finding, bool]) -> Sorted:
    files: dict[tuple[int, str], list[Finding]] = {}
    for finding in sorted(answers, key=lambda finding: finding[:2]):
        files.setdefault((finding.rule, finding.path), []).append(finding)
    result = Sorted({}, [])
    for (rule, path), findings in files.items():
        kept = [finding for finding in findings if not answers[finding]]
        if 0 < len(kept) < len(findings):
            result.lines.extend(kept)
        else:
            result.paths.setdefault((rule, "keep" if kept else "rename"), []).append(path)
    return result


def with_answers(text: str, paths: Mapping[tuple[int, str], list[str]]) -> str:
    """A rules file's text with these paths added to its rules' `undecided`. All else stays as written."""
    body = text.removeprefix("\N{BYTE ORDER MARK}")
    document: Any = tomlkit.parse(body.replace("\r\n", "\n"))
    renames = document["rename"] if "rename" in document else document["tool"]["renamer"]["rename"]
    for (number, answer), files in sorted(paths.items()):
        rule = renames[number]
        if "undecided" not in rule:
            _add_after_last_key(rule, "undecided", tomlkit.inline_table())
        listed = [gitignore_literal(path) for path in files]
        if answer in rule["undecided"]:
            rule["undecided"][answer].extend(listed)
        else:
            rule["undecided"][answer] = tomlkit.item(listed).multiline(len(listed) > 2)
    written = tomlkit.dumps(document)
    return text.removesuffix(body) + (written.replace("\n", "\r\n") if "\r\n" in body else written)


def _add_after_last_key(table: Any, key: str, value: Any) -> None:
    """Plain assignment would put it below the comments that introduce the next rule."""
    body = table.value.body
    trailing: list[Any] = []
    while body[-1][0] is None:
        trailing.insert(0, body.pop())
    table[key] = value
    body.extend(trailing)


def with_keep_comments(plan: Plan, codebase: Codebase, kept: list[Finding]) -> tuple[Plan, list[Finding]]:
    """The plan with `renamer: keep` added to these lines, and those of them that can take no comment."""
    edits = by_path(plan.edits)
    added: dict[tuple[str, int], Edit] = {}
    unmarked = []
    for finding in kept:
        path = finding.path
        data, language = codebase.tree.read(path), codebase.language_of(path)
        end = line_end(data, finding.start)
        spans = [(edit.start, edit.end) for edit in edits.get(path, ())]
        if language in _KEEP_COMMENTS:
            spans += codebase[language].masked(path)
        is_free = not data.endswith(b"\\", 0, end) and not any(first < end < last for first, last in spans)
        if language in _KEEP_COMMENTS and is_free:
            added[path, end] = Edit(path, end, end, _KEEP_COMMENTS[language], EditKind.COMMENT, finding.rule)
        else:
            unmarked.append(finding)
    sources = {**plan.sources, **{path: codebase.tree.read(path) for path, _ in added}}
    return plan._replace(edits=tuple(sorted((*plan.edits, *added.values()))), sources=sources), unmarked
