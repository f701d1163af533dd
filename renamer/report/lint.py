"""What the rules would still change, one line each, for `check`."""

from collections.abc import Iterator
from typing import NamedTuple

from renamer.model import Edit, EditKind, Plan
from renamer.report.positions import Locator, Position, decoded
from renamer.rules.rule import Rules


class Message(NamedTuple):
    at: Position
    text: str
    fails: bool = True

    def __str__(self) -> str:
        return f"{self.at}: {self.text}"

    def annotation(self) -> str:
        """As a GitHub Actions workflow command."""
        path = _escaped(self.at.path).replace(":", "%3A").replace(",", "%2C")
        where = f"file={path},line={self.at.line},col={self.at.column},title=renamer"
        return f"::{'error' if self.fails else 'warning'} {where}::{_escaped(self.text)}"


def lint_messages(plan: Plan, rules: Rules) -> list[Message]:
    return sorted(_messages(plan, rules))


def _messages(plan: Plan, rules: Rules) -> Iterator[Message]:
    locator = Locator(plan.sources)
    origins = {rule.number: f" ({rule.origin})" for rule in rules.renames}
    for move in plan.moves:
        yield Message(Position(move.old, 1, 1), f"should be named {move.new}{origins.get(move.rule, '')}")
    for edit in plan.edits:
        if edit.kind is not EditKind.LAYOUT:  # which only follows from another edit
            text = _describe(edit, plan.sources[edit.path]) + origins.get(edit.rule, "")
            yield Message(locator.position(edit.path, edit.start), text)
    for label, findings in (("undecided", plan.undecided), ("conflict", plan.conflicts)):
        for finding in findings:
            text = f"{label}: `{finding.old}`: {finding.reason}{origins.get(finding.rule, '')}"
            yield Message(locator.position(finding.path, finding.start), text, finding.blocks)


def _describe(edit: Edit, data: bytes) -> str:
    old, new = (" ".join(decoded(text).split()) for text in (data[edit.start : edit.end], edit.new))
    if old and new:
        return f"`{old}` should be `{new}`"
    return f"`{new}` should be added" if new else f"`{old}` should be removed"


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
