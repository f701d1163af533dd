"""Mapping names and texts through a plan, by giving the old and the new spelling one form."""

import os
import re
from collections.abc import Iterable, Iterator

from renamer.lang.layout import folder_of, name_of
from renamer.model import EditKind, Plan

_WORD = re.compile(r"[\w$]+")
_NAMING_EDITS = (EditKind.CODE, EditKind.GUARD, EditKind.STRING)


class _Classes:
    """Sets of spellings that stand for each other. A swap or a chain of renames makes one set."""

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        self.form: dict[str, str] = {}
        members: dict[str, list[str]] = {}
        for pair in sorted(set(pairs)):
            kept, merged = (self.form.setdefault(spelling, spelling) for spelling in pair)
            if kept != merged:
                for spelling in members.pop(merged, [merged]):
                    self.form[spelling] = kept
                    members.setdefault(kept, [kept]).append(spelling)
        longest_first = sorted(filter(None, self.form), key=len, reverse=True)
        self.pattern = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")

    def within(self, text: str) -> str:
        return self.pattern.sub(lambda found: self.form[found[0]], text)


class Spellings:
    def __init__(self, plan: Plan) -> None:
        renamed = [(rename.symbol.name, rename.new) for rename in plan.renames]
        edited = [pair for pair in _edited(plan, _NAMING_EDITS) if all(map(_WORD.fullmatch, pair))]
        self._names = _Classes(renamed + edited)
        self._strings = _Classes(_edited(plan, (EditKind.STRING,)))
        self._paths = _Classes(_path_pairs(plan))
        self._words: dict[str, str] = {}
        aliasing = {edit.rule for edit in plan.edits if edit.kind is EditKind.ALIAS}
        self.aliased = {self.name(rename.new) for rename in plan.renames if rename.rule in aliasing}

    def name(self, readable: str) -> str:
        return _WORD.sub(self._word, readable)

    def _word(self, found: re.Match[str]) -> str:
        word = found[0]
        if word not in self._words:
            self._words[word] = self._names.within(word)  # a macro may have pasted it into a longer name
        return self._words[word]

    def is_aliased(self, name: str) -> bool:
        return bool(self.aliased) and not self.aliased.isdisjoint(_WORD.findall(name))

    def text(self, text: str) -> str:
        return self.name(self._paths.within(self._strings.form.get(text, text)))

    def why_changed(self, before: str, after: str) -> str:
        """What kind of text this is, given that the plan explains the change."""
        if self._paths.within(before) == self._paths.within(after):
            return "__FILE__"
        if self._strings.within(before) == self._strings.within(after):
            return "strings that a rule changed"
        return "names in text (__func__, #argument)"


def _edited(plan: Plan, kinds: tuple[EditKind, ...]) -> set[tuple[str, str]]:
    edits = (edit for edit in plan.edits if edit.kind in kinds)
    return {(os.fsdecode(plan.sources[e.path][e.start : e.end]), os.fsdecode(e.new)) for e in edits}


def _path_pairs(plan: Plan) -> Iterator[tuple[str, str]]:
    """Files' names, and whole paths where the folder changes."""
    for old, new, _ in plan.moves:
        yield name_of(old), name_of(new)
        if folder_of(old) != folder_of(new):
            yield old, new
