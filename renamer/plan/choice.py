"""Which symbols the rules name, and what each is to be called."""

from collections.abc import Sequence
from typing import NamedTuple

from renamer.model import Finding, Kind, Occurrence, Place, Rename, RenamerError, Symbol
from renamer.plan.candidates import Candidates
from renamer.plan.index import Index
from renamer.rules.rule import Rule, RuleKind
from renamer.rules.styles import to_case
from renamer.rules.symbols import fits_kind, fits_scope, new_name, parse_symbol
from renamer.rules.words import reword


class Choice(NamedTuple):
    renames: dict[Symbol, Rename]
    spared: dict[Symbol, str]  # named by a convention, but not the repository's alone to rename; why
    conflicts: list[Finding]
    unmet: Candidates  # spellings whose new form may be declared already: by a done rule, or a dependency


def choose(index: Index, candidates: Candidates) -> Choice:
    choice = Choice({}, {}, [], {})
    givers: Candidates = {}
    for rule in filter(is_explicit, index.code.rules.renames):
        givers.setdefault(rule.to, []).append(rule)
    for name, rules in candidates.items():
        chosen_by: dict[Symbol, list[Rule]] = {}
        for rule in rules:
            symbols = _named_symbols(index, rule, name)
            if not symbols or (rule.external and parse_symbol(rule.old).qualifier):
                choice.unmet.setdefault(name, []).append(rule)
            for symbol in symbols:
                if _is_chosen(index, rule, symbol):
                    chosen_by.setdefault(index.family(symbol)[0], []).append(rule)
        for symbol, choosers in chosen_by.items():
            family = index.family(symbol)
            if any(map(is_explicit, choosers)) or not _is_final(family, givers.get(name, ())):
                _name_family(index, name, family, list(dict.fromkeys(choosers)), choice)
            else:
                choice.spared.update(dict.fromkeys(family, "has the name that a `symbol` rule gave it"))
    return choice


def is_explicit(rule: Rule) -> bool:
    """Whether the rule names one thing, as opposed to a pattern or a convention."""
    return rule.kind is RuleKind.SYMBOL and not parse_symbol(rule.old).is_pattern


def _is_final(family: Sequence[Symbol], givers: Sequence[Rule]) -> bool:
    """Whether a `to` gave this name on an earlier run, so that no convention may take it again."""
    return any(
        fits_kind(rule, symbol) and {*parse_symbol(rule.old).qualifier[-1:]} <= {*symbol.scope}
        for rule in givers
        for symbol in family
    )


def _named_symbols(index: Index, rule: Rule, name: str) -> list[Symbol]:
    symbols = [
        symbol
        for symbol in index.symbols(name)
        if symbol.kind is not Kind.MODULE
        and (index.own_declarations(symbol) or (rule.external and not index.is_alias(symbol)))
    ]
    if rule.kind is RuleKind.WORDS:
        return symbols
    return _in_scope(index, rule, name, [symbol for symbol in symbols if fits_kind(rule, symbol)])


def _in_scope(index: Index, rule: Rule, name: str, symbols: list[Symbol]) -> list[Symbol]:
    """The qualifier is taken whole, else as the language resolves it, else as the end of one scope."""
    named = parse_symbol(rule.old)
    if not named.language or not symbols:
        return symbols
    if exact := [symbol for symbol in symbols if symbol.scope == named.qualifier]:
        return exact
    language = index.code[named.language]
    if not named.is_pattern and (reached := language.look_up((*named.qualifier, name), None)):
        # Python sees what native code exports as a library's, under the same name.
        routes = {symbol.scope for symbol in reached if symbol.outside}
        return [symbol for symbol in symbols if symbol in reached or symbol.scope in routes]
    ending = [symbol for symbol in symbols if fits_scope(named, symbol)]
    if not ending or language.look_up((*named.qualifier, new_name(rule, name) or name), None):
        return []  # a done rule must not move on to a deeper namesake
    meanings = {
        index.family(symbol)[0].scope: str(symbol) for symbol in ending if _is_chosen(index, rule, symbol)
    }
    if len(meanings) > 1 and not named.is_pattern:
        cause = f"`{rule.old}` could be any of: {', '.join(sorted(meanings.values()))}"
        raise RenamerError(cause, "write the whole name", rule.source, rule.line, status=2)
    return ending


def _is_chosen(index: Index, rule: Rule, symbol: Symbol) -> bool:
    paths = {found.path for found in index.own_declarations(symbol)}
    if not paths:
        return True  # a dependency's name: there is no declaration for `in` to choose
    if symbol.kind is not Kind.NAMESPACE and any(path in rule.exclude for path in paths):
        return False
    return any(map(rule.chooses, paths)) and (
        is_explicit(rule) or not (_is_dunder(symbol) or _is_guard(index, symbol))
    )


def _is_dunder(symbol: Symbol) -> bool:
    return symbol.language == "python" and symbol.name.startswith("__") and symbol.name.endswith("__")


def _is_guard(index: Index, symbol: Symbol) -> bool:
    """Whether this is a guard that spells its file's name, and so follows only that file."""
    if symbol.kind is not Kind.MACRO:
        return False
    from renamer.lang.cpp.guard_patterns import pattern_of
    from renamer.lang.cpp.guards import guard_of

    return any(
        guard_of(index.code.tree.read(found.path)) == symbol.name and pattern_of(symbol.name, found.path)
        for found in index.declarations[symbol]
    )


def _name_family(index: Index, name: str, family: list[Symbol], rules: list[Rule], choice: Choice) -> None:
    declared = [found for symbol in family for found in index.own_declarations(symbol)]
    site = (declared or index.by_name[name])[0]
    new, rule, rival = resolve_name(name, rules)
    if rival:
        reason = f"the rules at {rule.origin} and {rival.origin} give `{name}` different names"
        fix = "narrow one with `exclude`, or add a `symbol` rule with `to`, which is final"
        choice.conflicts.append(_refusal(site, reason, rule, "rules-disagree", fix))
    elif new == name:
        choice.spared.update(dict.fromkeys(family, "the rules give it the name that it has"))
    elif not rule.external and (foreign := _foreign_member(index, family, is_explicit(rule))):
        if is_explicit(rule):
            reason = f"`{name}` would stop overriding `{foreign}`, which the repository does not own"
            fix = "keep the name, or say `external = true` if that dependency renamed it"
            related = tuple(Place(found.path, found.start) for found in index.declarations.get(foreign, ()))
            choice.conflicts.append(
                _refusal(site, reason, rule, "outside-override", fix)._replace(related=related)
            )
        else:
            choice.spared.update(
                dict.fromkeys(family, f"goes with `{foreign}`, which is not the repository's")
            )
    else:
        for symbol in family:
            if symbol.name == name and not index.is_alias(symbol):
                places = tuple(Place(found.path, found.start) for found in index.own_declarations(symbol))
                choice.renames[symbol] = Rename(symbol, new, rule.number, places)


def _foreign_member(index: Index, family: Sequence[Symbol], explicit: bool) -> Symbol | None:
    """A member that a library declares. A convention also yields to any declaration in an excluded folder."""
    for symbol in family:
        excluded = [found.path in index.code.rules.exclude for found in index.declarations.get(symbol, ())]
        if symbol.outside or (any(excluded) and (all(excluded) or not explicit)):
            return symbol
    return None


def resolve_name(name: str, rules: Sequence[Rule]) -> tuple[str, Rule, Rule | None]:
    """The new name, the rule that gives it, and a rule of the same rank that disagrees, if any."""
    symbol_rules = [rule for rule in rules if rule.kind is RuleKind.SYMBOL]
    results = {new_name(rule, name) or name: rule for rule in symbol_rules if rule.to}
    if not results:
        words_rules = {rule.number: rule for rule in rules if rule.kind is RuleKind.WORDS}
        reworded = reword(words_rules.values(), name, identifier=True)
        if reworded.disagree:
            return name, words_rules[reworded.disagree[0]], words_rules[reworded.disagree[1]]
        worder = words_rules[reworded.rules[0]] if reworded.rules else rules[0]
        results = {to_case(reworded.name, rule.case): rule for rule in symbol_rules} or {
            reworded.name: worder
        }
        if reworded.rules and len(results) == 1:
            results = dict.fromkeys(results, worder)
    (new, rule), *rivals = results.items()
    return new, rule, rivals[0][1] if rivals else None


def _refusal(site: Occurrence, reason: str, rule: Rule, code: str, fix: str) -> Finding:
    return Finding(site.path, site.start, site.name, reason, rule.number, code, fix=fix)
