"""`files = true` on a `symbol` rule: the files that are named after the thing."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

from renamer.lang.cpp.includes import Includes
from renamer.lang.filetypes import language_of
from renamer.lang.layout import folder_of, joined, name_of
from renamer.model import Move, Rename
from renamer.plan.moves_names import Choice
from renamer.repo.tree import Tree
from renamer.rules.paths import squashed
from renamer.rules.rule import RuleKind, Rules
from renamer.rules.styles import CASES, split_words, to_case


def files_named_after(
    tree: Tree, rules: Rules, renames: Sequence[Rename], spelling: Callable[[str], Iterable[str]]
) -> dict[str, list[Choice]]:
    """By path, each file's new name. `spelling` lists at least the paths that hold a name."""
    includes = Includes(tree, rules)
    choices: dict[str, list[Choice]] = {}
    for rename in renames:
        rule, old = rules.renames[rename.rule], rename.symbol.name
        if rule.kind is not RuleKind.SYMBOL or not rule.files:
            continue
        namesakes = [path for path in spelling(old) if squashed(_stem(path)) == squashed(old)]
        for path in _belonging(tree, includes, rename, namesakes):
            stem = _stem(path)
            new = _in_style_of(stem, old, rename.new) + name_of(path)[len(stem) :]
            if path not in rule.exclude:
                choices.setdefault(path, []).append(Choice(new, rule))
    return choices


def files_renamed_with(
    tree: Tree, rules: Rules, renames: Sequence[Rename], spelling: Callable[[str], Iterable[str]]
) -> Iterator[Move]:
    """The moves that an earlier run would have made."""
    undone = [
        each._replace(symbol=each.symbol._replace(name=each.new), new=each.symbol.name) for each in renames
    ]
    for path, choices in files_named_after(tree, rules, undone, spelling).items():
        if (old := joined(folder_of(path), choices[0].new)) not in tree:
            yield Move(old, path, choices[0].rule.number)


def _belonging(tree: Tree, includes: Includes, rename: Rename, namesakes: Sequence[str]) -> set[str]:
    """Those that declare the thing, stand beside one that does or include one; not another thing's files."""
    declaring = {place.path for place in rename.declarations}
    folders = {folder_of(path) for path in declaring.intersection(namesakes)}
    own = {path for path in namesakes if folder_of(path) in folders}
    for path in namesakes:
        if language_of(path) == "cpp":
            reached = {includes.resolve(path, each.spelling, each.angled) for each in includes.of(path)}
            if reached & declaring and reached.intersection(namesakes) <= own:
                own.add(path)
    if all(path in own for path in namesakes if language_of(path)):
        name = rename.symbol.name.encode()
        own.update(path for path in namesakes if name in tree.read(path))  # its page in the manual
    return own


def _stem(path: str) -> str:
    return name_of(path).partition(".")[0]


def _in_style_of(stem: str, old: str, new: str) -> str:
    if stem == old:
        return new
    core = stem.strip("_")
    style = next((case for case in ("snake_case", *CASES) if to_case(old.strip("_"), case) == core), None)
    if style:
        return stem.replace(core, to_case(new.strip("_"), style))
    separator = next((mark for mark in "_- " if mark in core), "")
    restyle = str.lower if core.islower() else str.upper if core.isupper() else str.capitalize
    words = [restyle(word) for word in split_words(new)]
    # Words that the file's name runs together stay so: `dmatrix` for `DMatrix`.
    joints = ("" if left + right in core else separator for left, right in pairwise(words))
    return stem.replace(core, "".join(word + next(joints, "") for word in words))
