"""Undecided occurrences and conflicts: each with its source line, and what settles it."""

from collections.abc import Iterable, Iterator, Sequence

from renamer.model import Finding, Plan
from renamer.report.console import styled
from renamer.report.positions import Excerpt, Locator, encoded, plural
from renamer.rules.literal import gitignore_literal
from renamer.rules.rule import Rules

UNDECIDED_SHOWN = 12
REASONS_SHOWN = 6
PASSED_SHOWN = 3  # undecided occurrences that block nothing
CONFLICTS_SHOWN = 6
RELATED_SHOWN = 3


def by_reason(findings: Iterable[Finding]) -> list[list[Finding]]:
    groups: dict[str, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(finding.reason, []).append(finding)
    return list(groups.values())


def excerpt_of(locator: Locator, finding: Finding) -> Excerpt:
    """A finding's line. The span is empty where the old name does not stand there, as in a pasted name."""
    spelled = locator.excerpt(finding.path, finding.start, finding.start + len(encoded(finding.old)))
    return (
        spelled
        if spelled.text == finding.old
        else locator.excerpt(finding.path, finding.start, finding.start)
    )


def source_line(locator: Locator, finding: Finding) -> str:
    before, text, after = excerpt_of(locator, finding)
    where = styled(f"{locator.position(finding.path, finding.start)}:", "cyan")
    return f"{where} {styled(before.lstrip())}{styled(text, 'yellow', bold=True)}{styled(after)}"


def finding_lines(plan: Plan, rules: Rules, verbose: bool = False) -> Iterator[str]:
    locator = Locator(plan.sources)
    if passed := [finding for finding in plan.undecided if not finding.blocks]:
        yield ""
        yield styled(f"Undecided, and kept as they are: {len(passed):,}", bold=True)
        yield from _undecided_lines(locator, passed, None if verbose else PASSED_SHOWN)
    if blocking := [finding for finding in plan.undecided if finding.blocks]:
        yield ""
        yield styled(f"Undecided: {len(blocking):,}", "yellow", bold=True)
        yield from _undecided_lines(locator, blocking, None if verbose else UNDECIDED_SHOWN)
        yield from _ways_to_settle(blocking, rules)
    if plan.conflicts:
        yield ""
        yield from _conflict_lines(locator, plan.conflicts, rules, None if verbose else CONFLICTS_SHOWN)


def _undecided_lines(locator: Locator, findings: Sequence[Finding], room: int | None) -> Iterator[str]:
    groups = sorted(by_reason(findings), key=len, reverse=True)
    if room and len(findings) > room:
        del groups[REASONS_SHOWN:]
    # One of each reason before a second of any.
    in_turn = sorted((rank, number) for number, group in enumerate(groups) for rank in range(len(group)))
    quota = {number: rank + 1 for rank, number in in_turn[:room]}
    for number, count in quota.items():
        group = groups[number]
        yield f"  {styled(group[0].reason)}" + (f" ({len(group):,})" if len(group) > 1 else "")
        yield from dict.fromkeys(f"    {source_line(locator, finding)}" for finding in group[:count])
        if group[0].fix:
            yield f"    fix: {styled(group[0].fix)}"
    if hidden := len(findings) - sum(quota.values()):
        yield styled(f"  and {hidden:,} more; -v lists them all", dim=True)


def _ways_to_settle(findings: Sequence[Finding], rules: Rules) -> Iterator[str]:
    lines = sorted({rules.renames[finding.rule].line for finding in findings})
    where = f"{rules.source}:{', '.join(map(str, lines))}"
    ways = {
        "one by one": "renamer apply -i",
        "all at once": "--undecided rename, or --undecided keep",
        "by rule": f'undecided = "rename" or "keep", under {where}',
        "by path": f'undecided = {{ keep = ["{gitignore_literal(findings[0].path)}"], rename = [] }}',
        "by line": "a comment `renamer: keep`",
    }
    if not rules.renames[0].source:
        del ways["by rule"], ways["by path"]
    yield "  To settle them:"
    yield from (f"    {label:12} {styled(way)}" for label, way in ways.items())


def _conflict_lines(
    locator: Locator, conflicts: Sequence[Finding], rules: Rules, room: int | None
) -> Iterator[str]:
    for conflict in conflicts[:room]:
        label = styled(f"conflict[{conflict.code}]:" if conflict.code else "conflict:", "red", bold=True)
        rule = rules.renames[conflict.rule]
        yield f"{label} {styled(conflict.reason)}"
        yield f"  at:   {source_line(locator, conflict)}"
        for path, start in conflict.related[: room and RELATED_SHOWN]:
            yield f"  see:  {source_line(locator, conflict._replace(path=path, start=start))}"
        yield f"  rule: {styled(str(rule))} ({styled(rule.origin)})"
        yield f"  fix:  {styled(conflict.fix or 'choose another name in that rule')}"
    if room and len(conflicts) > room:
        yield styled(f"and {plural(len(conflicts) - room, 'more conflict')}; -v lists them all", dim=True)
