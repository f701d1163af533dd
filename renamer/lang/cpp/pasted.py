"""Calls of macros that put a sought name together with `##`."""

import re
from collections.abc import Collection, Iterator

from renamer.lang.cpp.binder import Binder
from renamer.lang.cpp.macros import Expansion, Macro
from renamer.lang.cpp.meaning import merged
from renamer.lang.cpp.preprocessor import PLACEHOLDER, Call, call_end
from renamer.lang.cpp.sites import locate
from renamer.lang.cpp.words import LETTER, shown
from renamer.model import Occurrence, Place, Role

_CHAIN = re.compile(rf"(?<!{LETTER}){LETTER}++(?:\s*+##\s*+{LETTER}++)++")


class PastedNames:
    def __init__(self, binder: Binder, words: Collection[str]) -> None:
        self._binder, self._words = binder, set(words)
        self._project, self._preprocessor = binder.analysis.project, binder.analysis.preprocessor
        self._lines = "".join(f"\n{word}" for word in sorted(words)) + "\n"
        self._fitting: dict[str, bool] = {}

    def occurrences(self) -> Iterator[Occurrence]:
        macros = [macro for path in self._project.holders(["##"]) for macro in self._pasting_macros(path)]
        seen = set(macros)
        while macros:
            self._project.find_users(macros)
            outer = []
            for macro in macros:
                for at in self._binder.readings.spellings_of(macro):
                    if self._project.source(at.path).directive_at(at.start) is None:
                        yield from self._built_at(at, macro)
                    elif (
                        (around := self._project.macro_around(at))
                        and around not in seen
                        and self._may_build(around)
                    ):
                        seen.add(around)
                        outer.append(around)
            macros = outer

    def _pasting_macros(self, path: str) -> Iterator[Macro]:
        data = self._project.tree.read(path)
        at = -1
        while (at := data.find(b"##", at + 1)) >= 0:
            if macro := self._project.macro_around(Place(path, at)):
                at = macro.end
                chains = _CHAIN.findall(macro.source.text.code, macro.body_start, macro.end)
                if any(self._fits(_pattern(chain, macro)) for chain in chains):
                    yield macro

    def _fits(self, pattern: str) -> bool:
        """Whether a word with placeholders may be a sought name."""
        if pattern not in self._fitting:
            literals = pattern.split(PLACEHOLDER)
            is_possible = f"\n{literals[0]}" in self._lines and f"{literals[-1]}\n" in self._lines
            if is_possible and any(literals):
                is_possible = bool(re.search("\n" + ".*".join(map(re.escape, literals)) + "\n", self._lines))
            self._fitting[pattern] = is_possible
        return self._fitting[pattern]

    def _may_build(self, macro: Macro) -> bool:
        return any(map(self._fits, self._preprocessor.rehearse(macro).trace.built))

    def _built_at(self, at: Place, macro: Macro) -> Iterator[Occurrence]:
        written = self._project.source(at.path).code_at(at.start)
        end = at.start + len(macro.name)
        arguments = re.findall(rf"{LETTER}+", written.code[end : call_end(written, end)])
        if arguments and not any(word in self._lines or self._project.macros(word, at) for word in arguments):
            if self._words.isdisjoint(self._preprocessor.rehearse(macro).trace.built):
                return
        for call in self._binder.readings.calls_at(at, macro):
            expansion = self._preprocessor.expand(call, macro)
            for word in sorted(self._words & expansion.trace.built):
                yield self._occurrence(call, expansion, word)

    def _occurrence(self, call: Call, expansion: Expansion, word: str) -> Occurrence:
        offsets = [
            at
            for at, piece in zip(expansion.offsets, expansion.pieces, strict=True)
            if piece == (word, None, False)
        ]
        meaning = merged(self._binder.uses.meaning(locate(expansion, offset)) for offset in offsets)
        at = Place(expansion.path, call.name.start)
        targets = (*meaning.targets, *self._binder.macro_names.out_of_sight(word, at))
        doubt = f"`{shown(call.name.text)}` builds `{shown(word)}` with `##`"
        return Occurrence(at.path, at.start, call.name.end, shown(word), Role.BUILT, targets, doubt=doubt)


def _pattern(chain: str, macro: Macro) -> str:
    pieces = (piece.strip() for piece in chain.split("##"))
    return "".join(PLACEHOLDER if piece in macro.parameters else piece for piece in pieces)
