"""A verification as text and as JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence
from textwrap import indent
from typing import Any

from renamer.verify.result import Check, Outcome, Verification

_SHOWN = 10  # of each check's functions and errors, and of the units that need no action
_WORDING = {Outcome.EXPECTED_TEXT: "differing only in expected text"}


def render(verification: Verification) -> str:
    """Plain text, ending in a newline: the method, each check worth reading, the totals, the verdict."""
    lines = [verification.method]
    for checks in (verification.units, verification.python):
        lines += _worth_reading(checks)
    for check in verification.libraries + verification.steps:
        lines += _describe(check)
    lines += _totals(verification)
    lines.append("Verification passed." if verification.passed else "Verification failed.")
    return "\n".join(lines) + "\n"


def as_json(verification: Verification) -> dict[str, Any]:
    def listed(checks: Sequence[Check]) -> list[dict[str, Any]]:
        return [check._asdict() | {"problems": [p._asdict() for p in check.problems]} for check in checks]

    return {
        "passed": verification.passed,
        "method": verification.method,
        "units": listed(verification.units),
        "python": listed(verification.python),
        "libraries": listed(verification.libraries),
        "steps": listed(verification.steps),
        "unreached": verification.unreached,
        "reused": verification.reused,
    }


def _worth_reading(checks: Sequence[Check]) -> Iterator[str]:
    """Every check of a small project; of a large one, the failures and a sample of each other outcome."""
    for outcome in Outcome:
        alike = [check for check in checks if check.outcome is outcome]
        shown = alike if outcome.is_failure or len(alike) <= 2 * _SHOWN else alike[:_SHOWN]
        for check in shown:
            yield from _describe(check)
        if len(shown) < len(alike):
            yield f"  {outcome:<13}  and {len(alike) - len(shown)} more; --format json lists them"


def _describe(check: Check) -> Iterator[str]:
    yield f"  {check.outcome:<13}  {check.subject}" + (f": {check.detail}" if check.detail else "")
    for function in check.functions[:_SHOWN]:
        yield f"      in {function}"
    for problem in check.problems[:_SHOWN]:
        where = f"{problem.path}:{problem.line}" if problem.line else problem.path
        yield f"      {where}: error: {problem.message}"
        if problem.rule:
            yield f"        caused by {problem.rule}"
    if hidden := len(check.functions[_SHOWN:]) + len(check.problems[_SHOWN:]):
        yield f"      and {hidden} more"
    if check.output and not check.problems:
        yield indent(check.output.lstrip("\n"), "      | ", lambda _: True)


def _totals(verification: Verification) -> Iterator[str]:
    if verification.units:
        counts = _counts(verification.units)
        if verification.unreached:
            counts += f"; {verification.unreached} not reached by the rename"
        if verification.reused:
            counts += f'; {verification.reused} "before" results reused'
        yield f"Translation units: {counts}."
    if verification.python:
        yield f"Python files: {_counts(verification.python)}."


def _counts(checks: Sequence[Check]) -> str:
    counts = Counter(check.outcome for check in checks)
    return ", ".join(f"{counts[kind]} {_WORDING.get(kind, kind)}" for kind in Outcome if counts[kind])
