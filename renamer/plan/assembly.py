"""Joining the stages' proposals into one plan in which each occurrence has one state."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Mapping, Sequence

from renamer.model import Edit, EditKind, Finding, Move, Plan, Proposal, Rename, by_path
from renamer.repo.tree import Tree


class Spans:
    """The bytes that some edits replace."""

    def __init__(self, edits: Iterable[Edit]) -> None:
        self._edits = by_path(sorted(edits))
        self._starts = {path: [edit.start for edit in edits] for path, edits in self._edits.items()}

    def touch(self, path: str, start: int, end: int) -> bool:
        index = bisect_right(self._starts.get(path, ()), end - 1) - 1
        if index < 0:
            return False
        edit = self._edits[path][index]
        return edit.end > start or (edit.start == edit.end == start and edit.kind is not EditKind.ALIAS)


def yield_to_moves(names: Proposal, moves: Proposal) -> Proposal:
    """A path, a module or a guard is rebuilt whole, so the names within it need no edit of their own."""
    if not moves.edits:
        return names
    rebuilt = Spans(moves.edits)
    guards = Spans(edit for edit in moves.edits if edit.kind is EditKind.GUARD)
    return names._replace(
        edits=[
            edit
            for edit in names.edits
            if not (guards if edit.kind is EditKind.CODE else rebuilt).touch(*edit[:3])
        ],
        undecided=[
            found for found in names.undecided if not (found.code == "foreign" and _touched(rebuilt, found))
        ],
    )


def without_overlaps(tree: Tree, edits: Iterable[Edit], conflicts: list[Finding]) -> list[Edit]:
    """Sorted, with repeats dropped. Two edits that want the same bytes otherwise are a conflict."""
    kept: list[Edit] = []
    for edit in sorted(edits):
        last = kept[-1] if kept else None
        if last is None or last.path != edit.path or (last.end <= edit.start and last[:4] != edit[:4]):
            kept.append(edit)
        elif last[:4] != edit[:4]:
            old = tree.read(edit.path)[edit.start : edit.end].decode(errors="replace")
            wanted = " and ".join(f"`{one.new.decode(errors='replace')}`" for one in (last, edit))
            reason = f"two edits want this text, for {wanted}"
            fix = "narrow one rule, or apply the rules in separate runs"
            conflicts.append(Finding(edit.path, edit.start, old, reason, edit.rule, "overlap", fix=fix))
    return kept


def assemble(
    tree: Tree,
    proposal: Proposal,
    moves: Iterable[Move],
    created: Mapping[str, bytes],
    renames: Iterable[Rename],
    notes: Mapping[int, str],
) -> Plan:
    edits = without_overlaps(tree, proposal.edits, proposal.conflicts)
    edited = Spans(edits)
    undecided = _distinct(proposal.undecided)
    asked = {(found.path, found.start) for found in undecided}
    left = {(found.path, found.start): found for found in proposal.left}
    findings = [
        _distinct(
            found for place, found in left.items() if place not in asked and not _touched(edited, found)
        ),
        undecided,
        _distinct(proposal.conflicts),
    ]
    paths = {edit.path for edit in edits}
    for found in (found for group in findings for found in group):
        paths.add(found.path)
        paths.update(place.path for place in found.related)
    sources = {path: tree.read(path) if path in tree else b"" for path in sorted(paths)}
    left_items, undecided, conflicts = findings
    return Plan(
        tuple(sorted(moves)),
        tuple(edits),
        created,
        tuple(sorted(renames)),
        left_items,
        undecided,
        conflicts,
        notes,
        sources,
    )


def restricted(plan: Plan, paths: Collection[str]) -> Plan:
    """The part of a plan that lies in these files."""

    def within(findings: Sequence[Finding]) -> tuple[Finding, ...]:
        return tuple(found for found in findings if found.path in paths)

    return plan._replace(
        moves=tuple(move for move in plan.moves if move.old in paths),
        edits=tuple(edit for edit in plan.edits if edit.path in paths),
        created={path: data for path, data in plan.created.items() if path in paths},
        left=within(plan.left),
        undecided=within(plan.undecided),
        conflicts=tuple(
            found
            for found in plan.conflicts
            if found.path in paths or any(place.path in paths for place in found.related)
        ),
    )


def _touched(spans: Spans, found: Finding) -> bool:
    return spans.touch(found.path, found.start, found.start + max(len(found.old.encode(errors="replace")), 1))


def _distinct(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    distinct = {found[:4]: found for found in findings}
    return tuple(distinct[key] for key in sorted(distinct))
