"""Rules whose new name alone is declared, and the old spellings that would still reach it."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from renamer.lang.hits import seek
from renamer.lang.table import Codebase
from renamer.model import Edit, Finding, Kind, Occurrence, Place, Proposal, Rename, Role, Symbol
from renamer.plan.candidates import Candidates, qualifiers_of
from renamer.plan.choice import resolve_name
from renamer.plan.index import CODE_ROLES, Index
from renamer.plan.trial import Trial
from renamer.plan.verdicts import respell
from renamer.rules.rule import Rule, RuleKind, Rules
from renamer.rules.symbols import ends_with, fits_kind, parse_symbol
from renamer.rules.words import reword


class Done(NamedTuple):
    renames: dict[Symbol, Rename]  # as they were made: each symbol under its old name
    proposal: Proposal


def follow_done_rules(index: Index, unmet: Candidates, taken: Collection[Place]) -> Done:
    """Respell each old name that no pending rename has `taken`, and see which reach a new declaration."""
    done = Done({}, Proposal.empty())
    code = index.code
    wanted = {name: resolve_name(name, rules)[:2] for name, rules in unmet.items()}
    spelled = code.spelled({new for name, (new, _) in wanted.items() if new != name})
    wanted = {name: result for name, result in wanted.items() if result[0] in spelled}
    if not wanted:
        return done
    respelled = {
        Place(found.path, found.start): found
        for name in wanted
        for found in index.by_name.get(name, ())
        if found.role in CODE_ROLES and not index.is_kept(found) and (found.path, found.start) not in taken
    }
    trial = Trial(code, [respell(found, wanted[found.name][0], 0) for found in respelled.values()])
    scopes = _Scopes(code.rules)
    qualifiers: dict[str, set[tuple[str, ...]]] = {}
    for new, rule in wanted.values():
        qualifiers.setdefault(new, set()).update(scopes.of(rule))
    after = trial.bind(qualifiers)

    goals: dict[tuple[str, Symbol], Rename] = {}
    for name, (new, rule) in wanted.items():
        for symbol in after.symbols(new):
            declared = after.declarations.get(symbol, []) if rule.external else after.own_declarations(symbol)
            places = tuple(set(map(trial.origin, declared)) - respelled.keys())
            if (places or (rule.external and symbol.outside)) and _fits(rule, scopes.of(rule), symbol):
                for member in after.family(symbol):
                    old = member._replace(name=name)
                    goals[name, member] = done.renames[old] = Rename(
                        old, new, rule.number, tuple(sorted(places))
                    )
    reaching = []
    for found in after.occurrences:
        if found.role in CODE_ROLES and (was := respelled.get(trial.origin(found))):
            reached = [goals[was.name, symbol] for symbol in found.targets if (was.name, symbol) in goals]
            reaching += [(was, found, goal) for goal in reached[:1]]
    if reaching:
        # A new method under the old name becomes an override, unless its class has the new name too.
        overriding = {
            was.targets[0]
            for was, found, _ in reaching
            if was.role is Role.DECLARATION
            and was.targets
            and was.targets[0].kind is Kind.METHOD
            and all(trial.origin(site) in respelled for site in after.declarations.get(found.targets[0], ()))
        }
        _judge(index, reaching, overriding, done.proposal)
    return done


def follow_after_repairs(code: Codebase, unmet: Candidates, repairs: Sequence[Edit]) -> list[Edit]:
    """The old spellings that reach their declaration only once a retired include or import is repaired."""
    repaired = Trial(code, repairs)
    edits = follow_done_rules(repaired.bind(qualifiers_of(unmet)), unmet, ()).proposal.edits
    starts = [repaired.origin(edit).start for edit in edits]
    return [
        edit._replace(start=start, end=start + edit.end - edit.start)
        for edit, start in zip(edits, starts, strict=True)
    ]


def _judge(
    index: Index,
    reaching: list[tuple[Occurrence, Occurrence, Rename]],
    overriding: set[Symbol],
    proposal: Proposal,
) -> None:
    # Only an unqualified binding tells a use that dangles from one that means something else.
    today = Index(index.code, seek(index.code.tree, {was.name for was, _, _ in reaching}))
    meanings = {(found.path, found.start): found for found in today.occurrences if found.role in CODE_ROLES}
    for was, found, goal in reaching:
        was = meanings.get((was.path, was.start), was)
        live = [symbol for symbol in was.targets if symbol not in overriding and _is_live(today, symbol)]
        edit = respell(was, goal.new, goal.rule)
        proven = bool(was.guess) and not found.guess  # its receiver's type has the new name, not the old
        # Python takes whatever compiled code lacks for a library's.
        is_compiled = {index.code.language_of(place.path) for place in goal.declarations} & {"cpp", "cython"}
        proven |= bool(is_compiled) and not found.guess and index.code.language_of(was.path) == "python"
        is_library = bool(found.guess) and any(symbol.outside for symbol in was.targets)
        if (proven or not (live or is_library)) and not found.doubt:
            proposal.edits.append(edit)
        elif was.guess or found.guess or found.doubt:
            reason = found.doubt or f"it may be the old name of `{goal.symbol._replace(name=goal.new)}`"
            related = goal.declarations[:1]
            proposal.undecided.append(
                Finding(
                    was.path,
                    was.start,
                    was.name,
                    reason,
                    goal.rule,
                    "ambiguous",
                    related,
                    edit=edit,
                    blocks=False,
                )
            )


def _is_live(index: Index, symbol: Symbol) -> bool:
    """Whether something that still exists has the old name. C++ takes any undeclared name for a library's."""
    if symbol.outside:
        return symbol.language != "cpp" or bool(symbol.scope[:1] == ("std",))
    return not index.is_alias(symbol)


def _fits(rule: Rule, qualifiers: Collection[tuple[str, ...]], symbol: Symbol) -> bool:
    if rule.kind is RuleKind.WORDS:
        return symbol.kind is not Kind.MODULE
    return fits_kind(rule, symbol) and any(
        ends_with(symbol.scope, qualifier) or _lies_within(symbol, qualifier) for qualifier in qualifiers
    )


def _lies_within(symbol: Symbol, qualifier: tuple[str, ...]) -> bool:
    """`ns::Value` names the enumerator `ns::Enum::Value`, and `pkg.name` the re-exported `pkg.impl.name`."""
    if symbol.kind is Kind.ENUMERATOR:
        return ends_with(symbol.scope[:-1], qualifier)
    return (
        symbol.language == "python"
        and symbol.scope[:1] == qualifier[:1]
        and symbol.kind in (Kind.FUNCTION, Kind.CLASS)
    )


class _Scopes:
    """Each rule's qualifier as written, and as the other rules have left it."""

    def __init__(self, rules: Rules) -> None:
        self._words = [rule for rule in rules.renames if rule.kind is RuleKind.WORDS]
        self._new_parts: dict[str, str] = {}
        for rule in rules.renames:
            if rule.kind is RuleKind.SYMBOL and rule.to:
                self._new_parts[parse_symbol(rule.old).last] = rule.to
            elif rule.kind is RuleKind.PATH and rule.to:
                self._new_parts[_stem(rule.old)] = _stem(rule.to)

    def of(self, rule: Rule) -> set[tuple[str, ...]]:
        written = parse_symbol(rule.old).qualifier if rule.kind is RuleKind.SYMBOL else ()
        for part in written:
            if part not in self._new_parts:
                self._new_parts[part] = reword(self._words, part, identifier=True).name
        return {written, tuple(self._new_parts[part] for part in written)}


def _stem(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2].partition(".")[0]
