"""A plan on one screen: what each rule does, and what was left."""

from collections import Counter
from collections.abc import Iterator, Sequence

from renamer.model import EditKind, Finding, Move, Plan
from renamer.report.console import styled
from renamer.report.findings import by_reason, source_line
from renamer.report.positions import Locator, plural
from renamer.rules.rule import Rule, Rules

RULES_SHOWN = 8
MOVES_SHOWN = 4  # over all rules
REASONS_SHOWN = 7
EQUAL_STRINGS_SHOWN = 3

KIND_LABELS = {
    EditKind.CODE: "code",
    EditKind.INCLUDE: "includes",
    EditKind.IMPORT: "imports",
    EditKind.GUARD: "guards",
    EditKind.BUILD: "build files",
    EditKind.DOC: "docs",
    EditKind.COMMENT: "comments",
    EditKind.STRING: "strings",
    EditKind.ALIAS: "aliases",
    EditKind.LAYOUT: "layout",
    EditKind.LINK: "links",
}


def summary_lines(plan: Plan, rules: Rules, verbose: bool = False) -> Iterator[str]:
    yield from _rule_lines(plan, rules, verbose)
    yield from _left_lines(plan, verbose)


def totals(plan: Plan) -> str:
    """Such as "12 edits in 3 files, 1 move"."""
    files = plural(len({edit.path for edit in plan.edits}), "file")
    parts = {
        f"{plural(len(plan.edits), 'edit')} in {files}": plan.edits,
        plural(len(plan.moves), "move"): plan.moves,
        plural(len(plan.created), "new file"): plan.created,
    }
    return ", ".join(text for text, items in parts.items() if items) or "nothing to change"


def short_move(move: Move) -> str:
    """As git shows one: `src/{a.h -> b.h}`."""
    old, new = move.old.split("/"), move.new.split("/")
    shared = next((i for i, (a, b) in enumerate(zip(old[:-1], new[:-1], strict=False)) if a != b), None)
    shared = min(len(old), len(new)) - 1 if shared is None else shared
    change = f"{'/'.join(old[shared:])} -> {'/'.join(new[shared:])}"
    return f"{'/'.join(old[:shared])}/{{{change}}}" if shared else change


def _rule_lines(plan: Plan, rules: Rules, verbose: bool) -> Iterator[str]:
    kinds: dict[int, Counter[EditKind]] = {rule.number: Counter() for rule in rules.renames}
    moves: dict[int, list[Move]] = {rule.number: [] for rule in rules.renames}
    for (number, kind), count in Counter((edit.rule, edit.kind) for edit in plan.edits).items():
        kinds[number][kind] = count
    for move in plan.moves:
        moves[move.rule].append(move)

    shown: Sequence[Rule] = rules.renames
    if len(shown) > RULES_SHOWN and not verbose:
        busiest = sorted(shown, key=lambda rule: -kinds[rule.number].total() - len(moves[rule.number]))
        shown = sorted(busiest[:RULES_SHOWN], key=lambda rule: rule.number)
    room = len(plan.moves) if verbose else MOVES_SHOWN // (sum(map(bool, moves.values())) or 1)
    for rule in shown:
        own = moves[rule.number]
        yield styled(str(rule), bold=True) + (styled(f"  ({rule.origin})", dim=True) if rule.source else "")
        yield "  " + styled(
            _counts(kinds[rule.number], own) or plan.notes.get(rule.number, "nothing to change")
        )
        for number, move in enumerate(own[:room], 1):
            more = f", and {len(own) - room:,} more" if number == room < len(own) else ""
            yield f"    {styled(short_move(move) + more, dim=True)}"
    if hidden := len(rules.renames) - len(shown):
        idle = sum(
            not (kinds[number] or moves[number]) for number in kinds.keys() - {r.number for r in shown}
        )
        yield styled(
            f"and {plural(hidden, 'more rule')}, {idle:,} with nothing to change; -v lists them", dim=True
        )


def _counts(kinds: Counter[EditKind], moves: Sequence[Move]) -> str:
    parts = [plural(len(moves), "move")] if moves else []
    if kinds:
        each = ", ".join(f"{label} {kinds[kind]:,}" for kind, label in KIND_LABELS.items() if kinds[kind])
        parts.append(f"{plural(kinds.total(), 'edit')}: {each}")
    return "; ".join(parts)


def left_groups(left: Sequence[Finding]) -> list[list[Finding]]:
    """By reason, largest first, after the strings that equal an old name: those may be names in disguise."""
    return sorted(by_reason(left), key=lambda group: (group[0].code != "equal-string", -len(group)))


def _left_lines(plan: Plan, verbose: bool) -> Iterator[str]:
    if not plan.left:
        return
    locator = Locator(plan.sources)
    # Rules that are done stay in the file, and what they leave would crowd out the rule at work.
    idle = plan.notes if plan.changes_anything and not verbose else {}
    current = [found for found in plan.left if found.rule not in idle or found.code == "equal-string"]
    groups = left_groups(current)
    shown = groups if verbose or len(groups) <= REASONS_SHOWN else groups[: REASONS_SHOWN - 1]
    width = len(f"{max(map(len, groups), default=0):,}")
    yield ""
    yield styled(f"Left as they are: {len(plan.left):,}", bold=True)
    for group in shown:
        first = group[0]
        listed = group if verbose else group[:EQUAL_STRINGS_SHOWN] if first.code == "equal-string" else []
        at = locator.position(first.path, first.start)
        example = "" if listed else styled(f"  ({at}{', …' * (len(group) > 1)})", dim=True)
        yield f"  {len(group):>{width},}  {styled(first.reason)}{example}"
        yield from (f"  {'':{width}}    {source_line(locator, finding)}" for finding in listed)
        if 0 < len(listed) < len(group):
            yield styled(f"  {'':{width}}    and {len(group) - len(listed):,} more", dim=True)
    if hidden := groups[len(shown) :]:
        count = sum(map(len, hidden))
        yield styled(
            f"  and {count:,} for {plural(len(hidden), 'other reason')}; -v lists them all", dim=True
        )
    if earlier := len(plan.left) - len(current):
        yield styled(f"  {earlier:,} by rules with nothing to change; -v lists them", dim=True)
