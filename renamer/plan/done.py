"""Rules whose new name alone is declared, and the old spellings that would still reach it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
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


class _Reach(NamedTuple):
    was: Occurrence  # under the old name
    found: Occurrence  # respelled
    goal: Rename


def follow_done_rules(index: Index, unmet: Candidates, taken: Collection[Place]) -> Done:
    """Respell each old name that no pending rename has `taken`, and see which reach a new declaration."""
    wanted = {name: resolve_name(name, rules)[:2] for name, rules in unmet.items()}
    spelled = index.code.spelled({new for name, (new, _) in wanted.items() if new != name})
    wanted = {name: result for name, result in wanted.items() if result[0] in spelled}
    if not wanted:
        return Done({}, Proposal.empty())
    respelling = _Respelling(index, wanted, taken)
    goals = dict(respelling.goals())
    reaches = list(respelling.reaches(goals))
    return Done(goals, _judge(index.code, reaches, respelling.new_overrides(reaches)))


class _Respelling:
    """A trial with every old name respelled, declarations too, so that a namesake keeps its uses."""

    def __init__(
        self, index: Index, wanted: Mapping[str, tuple[str, Rule]], taken: Collection[Place]
    ) -> None:
        self._wanted, self._scopes = wanted, _Scopes(index.code.rules)
        self._was = {
            place: found
            for name in wanted
            for found in index.by_name.get(name, ())
            if found.role in CODE_ROLES
            and not index.is_kept(found)
            and (place := Place(found.path, found.start)) not in taken
        }
        self._trial = Trial(
            index.code, [respell(found, wanted[found.name][0], 0) for found in self._was.values()]
        )
        qualifiers: dict[str, set[tuple[str, ...]]] = {}
        for new, rule in wanted.values():
            qualifiers.setdefault(new, set()).update(self._scopes.of(rule))
        self._after = self._trial.bind(qualifiers)

    def goals(self) -> Iterator[tuple[Symbol, Rename]]:
        """What has its new name already, each under its old one."""
        after = self._after
        for name, (new, rule) in self._wanted.items():
            for symbol in after.symbols(new):
                declared = (
                    after.declarations.get(symbol, []) if rule.external else after.own_declarations(symbol)
                )
                places = tuple(sorted(set(map(self._trial.origin, declared)) - self._was.keys()))
                if (places or (rule.external and symbol.outside)) and _fits(
                    rule, self._scopes.of(rule), symbol
                ):
                    for old in (member._replace(name=name) for member in after.family(symbol)):
                        yield old, Rename(old, new, rule.number, places)

    def reaches(self, goals: Mapping[Symbol, Rename]) -> Iterator[_Reach]:
        for found in self._after.occurrences:
            if found.role in CODE_ROLES and (was := self._was.get(self._trial.origin(found))):
                reached = (goals.get(symbol._replace(name=was.name)) for symbol in found.targets)
                if goal := next(filter(None, reached), None):
                    yield _Reach(was, found, goal)

    def new_overrides(self, reaches: Sequence[_Reach]) -> set[Symbol]:
        """Methods under the old name that would override, unless their class has the new name too."""
        return {
            was.targets[0]
            for was, found, _ in reaches
            if was.role is Role.DECLARATION
            and was.targets
            and was.targets[0].kind is Kind.METHOD
            and all(
                self._trial.origin(site) in self._was
                for site in self._after.declarations.get(found.targets[0], ())
            )
        }


def follow_after_repairs(code: Codebase, unmet: Candidates, repairs: Sequence[Edit]) -> list[Edit]:
    """The old spellings that reach their declaration only once a retired include or import is repaired."""
    repaired = Trial(code, repairs)
    edits = follow_done_rules(repaired.bind(qualifiers_of(unmet)), unmet, ()).proposal.edits
    starts = [repaired.origin(edit).start for edit in edits]
    return [
        edit._replace(start=start, end=start + edit.end - edit.start)
        for edit, start in zip(edits, starts, strict=True)
    ]


def _judge(code: Codebase, reaches: Sequence[_Reach], overrides: Collection[Symbol]) -> Proposal:
    proposal = Proposal.empty()
    # Only an unqualified binding tells a use that dangles from one that means something else.
    today = Index(code, seek(code.tree, {reach.was.name for reach in reaches}))
    meanings = {(found.path, found.start): found for found in today.occurrences if found.role in CODE_ROLES}
    for was, found, goal in reaches:
        was = meanings.get((was.path, was.start), was)
        means_another = any(
            symbol not in overrides and (_is_live(today, symbol) or (symbol.outside and found.guess))
            for symbol in was.targets
        )
        edit = respell(was, goal.new, goal.rule)
        if (_is_proven(code, was, found, goal) or not means_another) and not found.doubt:
            proposal.edits.append(edit)
        elif was.guess or found.guess or found.doubt:
            reason = found.doubt or f"it may be the old name of `{goal.symbol._replace(name=goal.new)}`"
            finding = Finding(
                was.path, was.start, was.name, reason, goal.rule, "ambiguous", goal.declarations[:1]
            )
            proposal.undecided.append(finding._replace(edit=edit, blocks=False))
    return proposal


def _is_proven(code: Codebase, was: Occurrence, found: Occurrence, goal: Rename) -> bool:
    """Whether its owner has only the new name. Python takes what native code lacks for a library's."""
    is_native = any(code.language_of(place.path) in ("cpp", "cython") for place in goal.declarations)
    return not found.guess and (bool(was.guess) or (is_native and code.language_of(was.path) == "python"))


def _is_live(index: Index, symbol: Symbol) -> bool:
    """Whether something that still exists has the old name. C++ takes any undeclared name for a library's."""
    if symbol.outside:
        return symbol.language != "cpp" or symbol.scope[:1] == ("std",)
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
