"""A rename commit's message: a summary for people, then trailers from which the rename can be replayed.

docs/formats.md describes the trailers: a change needs a new `FORMAT`.
"""

import json
import re
from typing import Any, NamedTuple

from renamer.model import Plan, RenamerError, by_path
from renamer.rules.rule import Rule, Rules

FORMAT = 1
FORMAT_KEY = "Renamer-Format"
_SUBJECT_WIDTH = 72
# `git merge --squash` indents the messages that it gathers, and lists the newest first.
_SQUASHED = re.compile(r"^commit [0-9a-f]{40,64}\b", re.MULTILINE)
_TRAILER = re.compile(r"^[ \t]*Renamer-(Format|Source|Undecided|Settings|Rule): *(.*)$", re.MULTILINE)


class Record(NamedTuple):
    table: dict[str, Any]
    source: str = ""  # the rules file, whose own text is never edited
    undecided: str = ""  # the author's `--undecided`


def commit_message(plan: Plan, rules: Rules, subject: str, undecided: str, already_moved: int) -> str:
    used = {edit.rule for edit in plan.edits} | {move.rule for move in plan.moves}
    acting = [rule for rule in rules.renames if already_moved or rule.number in used] or list(rules.renames)
    edits, files = _counted(len(plan.edits), "edit"), _counted(len(by_path(plan.edits)), "file")
    paragraphs = (
        _TRAILER.sub(r"> \g<0>", subject.strip()) or _subject(acting),  # the user's text is no record
        "\n".join(f"- {_on_one_line(str(rule))}" for rule in acting),
        f"{edits} in {files}; {_counted(len(plan.moves) + already_moved, 'file')} moved.",
        _trailers(rules, undecided),
    )
    return "\n\n".join(paragraphs) + "\n"


def _subject(acting: list[Rule]) -> str:
    subject = _on_one_line("Rename " + ", ".join(f"{rule.old} to {rule.to or rule.case}" for rule in acting))
    if len(subject) <= _SUBJECT_WIDTH or len(acting) == 1:
        return subject
    return f"Apply {len(acting)} rename rules"


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _on_one_line(text: str) -> str:
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def _trailers(rules: Rules, undecided: str) -> str:
    trailers: list[tuple[str, object]] = [("Format", FORMAT)]
    if rules.source and not rules.source.startswith("/"):
        trailers.append(("Source", rules.source))
    if undecided:
        trailers.append(("Undecided", undecided))
    if settings := {key: value for key, value in rules.table.items() if key not in ("rename", "verify")}:
        trailers.append(("Settings", settings))
    trailers += [("Rule", rule) for rule in rules.table["rename"]]
    return "\n".join(f"Renamer-{key}: {json.dumps(value)}" for key, value in trailers)


def read_records(commit: str, message: str) -> list[Record]:
    """The renames that a commit message records, oldest first. A squashed commit may hold several."""
    records: list[Record] = []
    try:
        for key, text in _TRAILER.findall(message):
            value = json.loads(text)
            if key == "Format":
                if value != FORMAT:
                    cause = f"records its rules in format {text}, and this renamer reads {FORMAT}"
                    raise RenamerError(cause, "upgrade renamer", f"commit {commit[:12]}")
                records.append(Record({"rename": []}))
            elif key == "Undecided":
                records[-1] = records[-1]._replace(undecided=str(value))
            elif key == "Source":
                records[-1] = records[-1]._replace(source=str(value))
            elif key == "Settings":
                records[-1] = records[-1]._replace(table={**value, "rename": []})
            else:
                records[-1].table["rename"].append(value)
    except (ValueError, TypeError, IndexError, RecursionError) as error:
        fix = "run `git rebase`, then `renamer apply` with the same rules"
        raise RenamerError("its recorded rules cannot be read", fix, f"commit {commit[:12]}") from error
    return records[::-1] if _SQUASHED.search(message) else records
