"""One self-contained HTML page for reviewers."""

import re
from base64 import b64encode
from collections import Counter
from collections.abc import Iterable, Sequence
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from renamer.model import Finding, Move, Plan
from renamer.report.findings import by_reason, excerpt_of
from renamer.report.positions import Excerpt, Locator, Position, plural
from renamer.report.shapes import fold, word_diff
from renamer.report.summary import KIND_LABELS, left_groups, totals
from renamer.report.verification import render
from renamer.rules.rule import Rules

if TYPE_CHECKING:
    from renamer.verify.result import Verification

_ASSETS = Path(__file__).with_name("page_assets")


class Site(NamedTuple):
    at: Position
    excerpt: Excerpt


class Group(NamedTuple):
    """Findings of one rule that share a reason."""

    first: Finding
    sites: dict[str, list[Site]]  # by path
    size: int
    related: list[Site]


def render_page(plan: Plan, rules: Rules, title: str, verification: "Verification | None" = None) -> str:
    # Every value is escaped, and the page's policy lets no script run but its own and nothing be fetched.
    environment = Environment(
        loader=FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"plural": plural, "number": "{:,}".format, "breakable": _breakable}
    script = (_ASSETS / "page.js").read_text("utf-8")
    locator = Locator(plan.sources)
    moves: dict[int, list[Move]] = {}
    for move in plan.moves:
        moves.setdefault(move.rule, []).append(move)
    kinds = Counter(edit.kind for edit in plan.edits)
    return environment.get_template("page.html").render(
        title=title,
        plan=plan,
        totals=totals(plan),
        rules=rules.renames,
        changes_by_rule=Counter([edit.rule for edit in plan.edits] + [move.rule for move in plan.moves]),
        kinds={kind: kinds[kind] for kind in KIND_LABELS if kinds[kind]},
        labels=KIND_LABELS,
        moves=moves,
        shapes=fold(plan),
        conflicts=_groups(locator, ([conflict] for conflict in plan.conflicts)),
        undecided=_groups(locator, by_reason(plan.undecided)),
        left=_groups(locator, left_groups(plan.left)),
        verification=verification,
        verification_text=render(verification) if verification else "",
        word_diff=word_diff,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _breakable(name: str) -> Markup:
    """A long name may wrap after each of its parts."""
    return Markup("<wbr>").join(re.split(r"(?<=::)|(?<=[./])", name))


def _groups(locator: Locator, reasons: Iterable[Sequence[Finding]]) -> list[Group]:
    def site(finding: Finding) -> Site:
        return Site(locator.position(finding.path, finding.start), excerpt_of(locator, finding))

    groups = []
    for findings in reasons:
        by_rule: dict[int, list[Finding]] = {}
        for finding in findings:
            by_rule.setdefault(finding.rule, []).append(finding)
        for members in by_rule.values():
            first = members[0]
            sites: dict[str, list[Site]] = {}
            for finding in members:
                sites.setdefault(finding.path, []).append(site(finding))
            related = [site(first._replace(path=path, start=start)) for path, start in first.related]
            groups.append(Group(first, sites, len(members), related))
    return groups
