"""Which files move, and where; and which an earlier run has moved."""

import posixpath
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, product

from renamer.lang.layout import folder_of, name_of, starting
from renamer.model import Finding, Move, Moves, Place, Rename
from renamer.plan.index import KEEP
from renamer.plan.moves_names import Router, with_words
from renamer.plan.moves_refusals import refusals
from renamer.plan.moves_symbols import files_named_after, files_renamed_with
from renamer.repo.tree import Tree
from renamer.rules.paths import COMPANIONS, Glob, may_move, path_occurs, patterns_of, squashed
from renamer.rules.rule import Rule, RuleKind, Rules
from renamer.rules.styles import CASES, to_case

_MOST_GUESSES = 16  # at a file's earlier path, that one more rule is undone on


def plan_moves(tree: Tree, rules: Rules, renames: Sequence[Rename]) -> tuple[Moves, list[Finding]]:
    """Return the moves and the reasons to refuse them."""
    index = _PathIndex(tree)
    named_after = files_named_after(tree, rules, renames, index.spelling)
    concerned: dict[str, list[Rule]] = {path: [] for path in named_after}
    for rule in rules.renames:
        for path in index.concerning(rule):
            concerned.setdefault(path, []).append(rule)
    # Another rule may take a file to where a convention holds.
    conventions = [rule for rule in rules.renames if rule.kind is RuleKind.PATH and rule.case]
    concerned = {
        path: _with_conventions(concerned[path], conventions)
        for path in sorted(concerned)
        if path not in rules.exclude
    }

    router = Router(named_after)
    pending: dict[str, Move] = {}
    forwarding: dict[str, Move] = {}
    for path, candidates in concerned.items():
        if move := router.move(path, [rule for rule in candidates if rule.chooses(path)]):
            (forwarding if _is_alias(tree, move) else pending)[path] = move
    conflicts = [finding._replace(path=index.file_at(finding.path)) for finding in router.conflicts.values()]
    conflicts += _bring_companions(tree, rules, pending)
    conflicts += refusals(tree, pending)
    staying = {path: candidates for path, candidates in concerned.items() if path not in pending}
    earlier = [*_retired(tree, rules, staying), *files_renamed_with(tree, rules, renames, index.spelling)]
    retired = {move.old: move for move in earlier if move.new not in pending}
    return Moves(pending, retired | forwarding), conflicts


def _with_conventions(candidates: list[Rule], conventions: list[Rule]) -> list[Rule]:
    if candidates and all(rule.case for rule in candidates):
        return candidates
    numbers = {rule.number for rule in candidates}
    return candidates + [rule for rule in conventions if rule.number not in numbers]


def shared_moves_note(rules: Rules, rule: Rule, moves: Moves) -> str:
    """For a rule that is credited with no move, its part in those of others; "" if it has none."""
    router = Router({})
    for move in moves.pending.values():
        if may_move(rule, move.old) or may_move(rule, move.new):
            others = [each for each in rules.renames if each is not rule and each.chooses(move.old)]
            others = [each for each in others if each.kind is RuleKind.PATH or each.files]
            outcomes = (router.move(move.old, chosen) for chosen in (others, [*others, rule]))
            if rule.chooses(move.old) and len({each and each.new for each in outcomes}) > 1:
                return f"it shapes a move that is listed under {rules.renames[move.rule].origin}"
    earlier_and_later = [*moves.retired, *(move.new for move in moves.pending.values())]
    if rule.kind is RuleKind.PATH and path_occurs(rule, earlier_and_later):
        return "every file that it matches has its new name, or takes it from another rule"
    return ""


def _is_alias(tree: Tree, move: Move) -> bool:
    """Whether this is what `alias` left behind when the file moved."""
    return move.new in tree and KEEP in tree.read(move.old).partition(b"\n")[0]


def _bring_companions(tree: Tree, rules: Rules, pending: dict[str, Move]) -> Iterator[Finding]:
    """Move `x.pyi` with `x.py`, and `x.pxd` with `x.pyx`."""
    waiting = list(pending.values())
    for move in waiting:
        (stem, suffix), (new_stem, new_suffix) = posixpath.splitext(move.old), posixpath.splitext(move.new)
        for other in COMPANIONS.get(suffix, ()) if suffix == new_suffix else ():
            companion = Move(stem + other, new_stem + other, move.rule)
            if companion.old not in tree:
                continue
            if companion.old not in pending and companion.old not in rules.exclude:
                pending[companion.old] = companion
                waiting.append(companion)
            elif companion.old not in pending or (
                move < companion and pending[companion.old].new != companion.new
            ):
                reason = f"{move.old} would move to {move.new} without {companion.old}, which goes with it"
                fix = "give both the same rule, and exclude neither"
                yield Finding(move.old, 0, move.old, reason, move.rule, "split", (Place(companion.old),), fix)


def _retired(tree: Tree, rules: Rules, concerned: dict[str, list[Rule]]) -> Iterator[Move]:
    """The vacant paths from which the rules would move a file to where one is now."""
    router = Router({})
    for path, candidates in concerned.items():
        earlier = {path}
        for rule in candidates:
            earlier |= {old for each in sorted(earlier)[:_MOST_GUESSES] for old in _earlier_paths(rule, each)}
        for old in sorted(earlier):
            if old not in tree and old not in rules.exclude:
                move = router.move(old, [rule for rule in candidates if rule.chooses(old)])
                if move and move.new == path:
                    yield move


def _earlier_paths(rule: Rule, path: str) -> Iterable[str]:
    if rule.kind is RuleKind.WORDS:
        inverse = rule._replace(old=rule.to, to=rule.old, only=())
        *folders, name = path.split("/")
        options = [{folder, with_words([inverse], folder, False).name} for folder in folders]
        return map("/".join, product(*options, {name, with_words([inverse], name, True).name}))
    if rule.case:
        stem, dot, rest = name_of(path).partition(".")
        return (posixpath.join(folder_of(path), to_case(stem, case) + dot + rest) for case in CASES)
    return (old for pattern in patterns_of(rule) for old in pattern.earlier_paths(path))


class _PathIndex:
    """Finds each rule's few paths without trying it on them all."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def concerning(self, rule: Rule) -> set[str]:
        """At least the files that have the rule's old or new form."""
        if rule.kind is RuleKind.WORDS:
            return {*self.spelling(rule.old), *self.spelling(rule.to)} if rule.files else set()
        if rule.kind is not RuleKind.PATH:
            return set()
        globs = {glob.text: glob for pattern in patterns_of(rule) for glob in (pattern.old, pattern.new)}
        return {path for glob in globs.values() for path in self._near(glob) if glob.reaches(path)}

    def spelling(self, words: str) -> Iterator[str]:
        """The paths that hold these words in any case style."""
        text, starts = self._squashed
        sought = squashed(words)
        position = text.find(sought) if sought else -1
        while position >= 0:
            number = bisect_right(starts, position) - 1
            yield self._tree.paths[number]
            position = text.find(sought, starts[number + 1])

    def file_at(self, path: str) -> str:
        """This file, or the first in this folder."""
        return path if path in self._tree else next(starting(self._tree.paths, path + "/"))

    def _near(self, glob: Glob) -> Iterable[str]:
        if glob.literals[0]:
            return starting(self._tree.paths, glob.literals[0])
        longest = max(glob.literals, key=len)
        return self.spelling(longest) if squashed(longest) else self._tree.paths

    @cached_property
    def _squashed(self) -> tuple[str, list[int]]:
        text = squashed("\0".join(self._tree.paths))
        return text, list(accumulate((len(path) + 1 for path in text.split("\0")), initial=0))
