"""Whether rules can concern some files at all, judged from those files alone."""

from collections.abc import Collection, Sequence

from renamer.repo.tree import Tree
from renamer.rules.paths import may_move, path_needles
from renamer.rules.rule import Rule, RuleKind, Rules
from renamer.rules.styles import split_words
from renamer.rules.symbols import parse_symbol
from renamer.rules.values import spellings, value_spellings
from renamer.rules.words import holds_words, word_needles


def old_needles(rule: Rule) -> set[bytes] | None:
    """Text of which a file must hold some to be edited by this rule; None if there is no such text."""
    if rule.kind is RuleKind.PATH:
        return path_needles(rule)
    if rule.kind is RuleKind.STRING:
        return value_spellings(rule.old)
    if rule.kind is RuleKind.WORDS:
        return word_needles(rule.old)
    literal = max(parse_symbol(rule.old).last.split("*"), key=len)
    return spellings(literal) if literal else None


def concerns(tree: Tree, rules: Rules, paths: Collection[str]) -> bool:
    movers = [rule for rule in rules.renames if rule.kind is RuleKind.PATH or rule.files]
    others = [old_needles(rule) for rule in rules.renames if rule.kind is not RuleKind.PATH]
    return _hold_any(tree, others, paths) or concerns_moves(tree, movers, paths)


def concerns_moves(tree: Tree, movers: Sequence[Rule], paths: Collection[str]) -> bool:
    """Whether one of these files may move, or refer to one that moves or has moved."""
    needles = []
    for rule in movers:
        if rule.kind is RuleKind.PATH:
            if any(may_move(rule, path) for path in paths):
                return True
            needles.append(path_needles(rule))
        else:
            words = rule.old if rule.kind is RuleKind.WORDS else parse_symbol(rule.old).last
            if "*" in words or not split_words(words) or any(holds_words(words, path) for path in paths):
                return True
            needles.append(word_needles(words))
    return _hold_any(tree, needles, paths)


def _hold_any(tree: Tree, needle_sets: Sequence[set[bytes] | None], paths: Collection[str]) -> bool:
    if None in needle_sets:
        return bool(paths)
    return bool(tree.holding({needle for needles in needle_sets for needle in needles or ()}, paths))
