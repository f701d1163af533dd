"""The verdict on each occurrence in code: edited, left or undecided."""

from collections.abc import Mapping

from renamer.model import Edit, EditKind, Finding, Occurrence, Place, Proposal, Rename, Role, Symbol
from renamer.plan.candidates import Candidates
from renamer.plan.choice import Choice, is_explicit
from renamer.plan.index import CODE_ROLES, Index
from renamer.rules.symbols import ends_with, parse_symbol

_MOST_RELATED = 4


def respell(found: Occurrence, new: str, rule: int, kind: EditKind = EditKind.CODE) -> Edit:
    return Edit(found.path, found.start, found.end, new.encode(), kind, rule)


def judge_code(index: Index, candidates: Candidates, choice: Choice) -> Proposal:
    proposal = Proposal.empty()
    for found in index.occurrences:
        if found.name not in candidates or found.role not in (*CODE_ROLES, Role.BUILT):
            continue
        renamed = [choice.renames[symbol] for symbol in found.targets if symbol in choice.renames]
        if not renamed:
            if found.role is not Role.BUILT:
                reason = _why_left(index, found, choice.spared)
                rule = candidates[found.name][0].number
                proposal.left.append(Finding(found.path, found.start, found.name, reason, rule, "other"))
            else:
                proposal.undecided.extend(_declared_by_pasting(index, found, choice))
        elif found.role is Role.DECLARATION and not renamed[0].declarations:
            reason = "is the dependency's own declaration"
            proposal.left.append(
                Finding(found.path, found.start, found.name, reason, renamed[0].rule, "other")
            )
        elif doubt := _doubt(index, found, renamed):
            proposal.undecided.append(doubt)
        else:
            proposal.edits.append(respell(found, renamed[0].new, renamed[0].rule))
    return proposal


def _declared_by_pasting(index: Index, found: Occurrence, choice: Choice) -> list[Finding]:
    """A rule may name something that only `##` declares, which no edit can rename."""
    unspelled = [symbol for symbol in found.targets if not (symbol.outside or symbol in index.declarations)]
    return [
        Finding(found.path, found.start, found.name, found.doubt, rule.number, "built")
        for rule in filter(is_explicit, choice.unmet.get(found.name, ()))
        if any(
            symbol.language == "cpp" and ends_with(symbol.scope, parse_symbol(rule.old).qualifier)
            for symbol in unspelled
        )
    ]


def _doubt(index: Index, found: Occurrence, renamed: list[Rename]) -> Finding | None:
    first = renamed[0]
    if len(found.targets) == 1 and not found.doubt and found.role is not Role.BUILT:
        return None
    agreeing = {rename.symbol for rename in renamed if rename.new == first.new}
    others = [symbol for symbol in found.targets if symbol not in agreeing and not index.is_alias(symbol)]
    if found.role is Role.BUILT:
        code, reason = "built", found.doubt or found.guess or f"`{found.name}` may be put together here"
    elif found.doubt:
        code, reason = "doubt", found.doubt
    elif others:
        rival = "a library's" if others[0].outside else f"`{others[0]}`"
        either = f"it may be `{first.symbol}` or {rival}"
        code, reason = "ambiguous", f"{found.guess}: {either}" if found.guess else either
    else:
        return None
    related = [*first.declarations[:1]]
    related += [
        Place(site.path, site.start) for other in others for site in index.declarations.get(other, ())[:1]
    ]
    edit = None if found.role is Role.BUILT else respell(found, first.new, first.rule)
    return Finding(
        found.path,
        found.start,
        found.name,
        reason,
        first.rule,
        code,
        tuple(related[:_MOST_RELATED]),
        edit=edit,
    )


def _why_left(index: Index, found: Occurrence, spared: Mapping[Symbol, str]) -> str:
    if not found.targets:
        return "refers to something else"
    symbol = found.targets[0]
    if symbol in spared:
        return spared[symbol]
    if len(found.targets) > 1 and found.guess:
        return "can only be something that is not renamed"
    if symbol.outside:
        return "belongs to a library"
    if index.is_alias(symbol):
        return "is an alias, or marked `renamer: keep`"
    if symbol.is_local:
        return "refers to a local or a parameter"
    return f"refers to the {symbol.kind} `{symbol}`"


def unaccounted(index: Index) -> list[Occurrence]:
    """The hits that no language spoke for."""
    seen = {(found.path, found.start) for found in index.occurrences if found.role is not Role.BUILT}
    return [
        Occurrence(path, *hit, Role.COMMENT)
        for path, hits in index.sought.hits.items()
        for hit in hits
        if (path, hit.start) not in seen
    ]
