"""Which spellings the `symbol` and `words` rules may rename."""

from collections.abc import Collection, Iterator, Sequence

from renamer.lang.filetypes import language_of
from renamer.lang.hits import names_holding
from renamer.lang.table import LANGUAGES, Codebase
from renamer.plan.relevance import old_needles
from renamer.rules.rule import Rule, RuleKind
from renamer.rules.styles import to_case
from renamer.rules.symbols import new_name, parse_symbol
from renamer.rules.values import spellings
from renamer.rules.words import replace_words, word_needles

Candidates = dict[str, list[Rule]]  # by spelling


def find_candidates(code: Codebase, only: Collection[str] | None) -> Candidates:
    """With `only`, just the spellings that those files hold."""
    candidates: Candidates = {}
    for rule in code.rules.renames:
        for name in sorted(_spellings_of(code, rule, only)):
            candidates.setdefault(name, []).append(rule)
    if only is None:
        return candidates
    needles = {needle for name in candidates for needle in spellings(name)}
    held = {needle for found in code.tree.holding(needles, only).values() for needle in found}
    return {name: rules for name, rules in candidates.items() if spellings(name) & held}


def qualifiers_of(candidates: Candidates) -> dict[str, set[tuple[str, ...]]]:
    return {
        name: {parse_symbol(rule.old).qualifier if rule.kind is RuleKind.SYMBOL else () for rule in rules}
        for name, rules in candidates.items()
    }


def _spellings_of(code: Codebase, rule: Rule, only: Collection[str] | None) -> Iterator[str]:
    if rule.kind is RuleKind.WORDS:
        names = names_holding(code.tree, word_needles(rule.old), only)
        yield from (name for name in names if replace_words(rule, name) != name)
    elif rule.kind is RuleKind.SYMBOL:
        named = parse_symbol(rule.old)
        yield from _pattern_spellings(code, rule, only) if named.is_pattern else [named.last]


def _pattern_spellings(code: Codebase, rule: Rule, only: Collection[str] | None) -> set[str]:
    """Declared names that match, and old spellings of those that have their new form."""
    needles = old_needles(rule)
    spelled = set(names_holding(code.tree, needles, only)) if needles else set()
    if needles and (rule.external or not (spelled and parse_symbol(rule.old).qualifier)):
        return {name for name in spelled if new_name(rule, name) not in (None, name)}
    qualified = bool(parse_symbol(rule.old).qualifier)
    declared = _declared_names(code, rule, code.tree.paths if only is None or qualified else sorted(only))
    if rule.case and qualified:
        spelled |= {
            to_case(name, case) for name in declared for case in ("PascalCase", "camelCase", "snake_case")
        }
    names = declared | {name for name in spelled if new_name(rule, name) in declared}
    return {name for name in names if new_name(rule, name) not in (None, name)}


def _declared_names(code: Codebase, rule: Rule, paths: Sequence[str]) -> set[str]:
    from renamer.lang.bindings.declared import declared_at_the_border

    named = parse_symbol(rule.old)
    chosen = [
        path for path in paths if language_of(path) and rule.chooses(path) and path not in code.rules.exclude
    ]
    names: set[str] = set()
    for language in [named.language] if named.language else LANGUAGES:
        if own := [path for path in chosen if language_of(path) == language]:
            names |= code[language].declared_names(own, named.qualifier)
        names.update(declared_at_the_border(code.tree, chosen, language))
    return names
