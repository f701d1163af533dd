"""A plan as the object that `--format json` prints."""

from typing import TYPE_CHECKING, Any

from renamer.model import Edit, Finding, Plan, RenamerError
from renamer.report.positions import Locator, decoded
from renamer.rules.rule import Rules

if TYPE_CHECKING:
    from renamer.verify.result import Verification

Json = dict[str, Any]


def plan_data(plan: Plan, rules: Rules, verification: "Verification | None" = None) -> Json:
    locator = Locator(plan.sources)

    def place(path: str, offset: int) -> Json:
        _, line, column = locator.position(path, offset)
        return {"path": path, "line": line, "column": column}

    def edit_data(edit: Edit) -> Json:
        old = decoded(plan.sources[edit.path][edit.start : edit.end])
        what = {"old": old, "new": decoded(edit.new), "kind": edit.kind.value, "rule": edit.rule}
        return place(edit.path, edit.start) | what

    def finding_data(finding: Finding) -> Json:
        what: Json = {
            "old": finding.old,
            "reason": finding.reason,
            "code": finding.code,
            "rule": finding.rule,
        }
        if finding.fix:
            what["fix"] = finding.fix
        if finding.related:
            what["related"] = [place(*other) for other in finding.related]
        return place(finding.path, finding.start) | what

    data: Json = {
        "rules": [
            {"rule": str(rule), "origin": rule.origin, "note": plan.notes.get(rule.number, "")}
            for rule in rules.renames
        ],
        "moves": [{"from": move.old, "to": move.new, "rule": move.rule} for move in plan.moves],
        "created": sorted(plan.created),
        "edits": [edit_data(edit) for edit in plan.edits],
        "left": [finding_data(finding) for finding in plan.left],
        "undecided": [finding_data(finding) | {"blocks": finding.blocks} for finding in plan.undecided],
        "conflicts": [finding_data(finding) for finding in plan.conflicts],
    }
    if verification is not None:
        from renamer.report.verification import as_json

        data["verification"] = as_json(verification)
    return data


def error_data(error: RenamerError) -> Json:
    return {"error": {"path": error.path, "line": error.line, "cause": error.cause, "fix": error.fix}}
