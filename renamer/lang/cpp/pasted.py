"""Calls of macros that put a sought name together with `##`."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import pairwise

from renamer.lang.cpp.binder import Binder
from renamer.lang.cpp.macros import Expansion, Macro, Piece
from renamer.lang.cpp.meaning import merged
from renamer.lang.cpp.preprocessor import PLACEHOLDER, Call, call_end
from renamer.lang.cpp.sites import locate
from renamer.lang.cpp.words import LETTER, WORD, shown
from renamer.model import Occurrence, Place, Role
from renamer.workers import spread

_CHAIN = re.compile(rf"(?<!{LETTER}){LETTER}++(?:\s*+##\s*+{LETTER}++)++")
_CALLED = re.compile(rf"{WORD.pattern}(?=\()")
_PIECE = re.compile(rf"{LETTER}++")
_TELLING = re.compile(r"[^\W_]{3}")  # enough of a name to be worth a search of a very large tree
_LONGEST_PIECE = 80


class PastedNames:
    def __init__(self, binder: Binder, words: Collection[str]) -> None:
        self._binder, self._words = binder, set(words)
        self._project, self._preprocessor = binder.analysis.project, binder.analysis.preprocessor
        self._lines = "".join(f"\n{word}" for word in sorted(words)) + "\n"
        self._fitting: dict[str, bool] = {}

    def occurrences(self, spelling_files: Iterable[str]) -> list[Occurrence]:
        if self._project.is_very_large:
            paths = sorted({*spelling_files, *self._files_with_pieces()})
            calls: Iterable[tuple[Place, Macro]] = (call for path in paths for call in self._calls_in(path))
        else:
            macros = [macro for path in self._project.pasting_files() for macro in self._pasting_macros(path)]
            calls = self._binder.readings.callers.leading_to(macros, self._may_build)
        return list(dict.fromkeys(found for at, macro in calls for found in self._built_at(at, macro)))

    def _files_with_pieces(self) -> Iterator[str]:
        """Those that pass a macro both halves of a name, or all that a macro's body does not supply.

        Following every pasting macro to its calls would search a very large tree again and again.
        """
        rests = [rest + mark for rest in self._rests() for mark in ",)"]
        ends = {word: _ends(word) for word in self._words if len(word) > 1}
        self._project.holders(
            [*rests, *(end for pair in ends.values() for end in pair)]
        )  # one search for all
        yield from self._project.holders(rests)
        for word, pair in ends.items():
            yield from self._passing_both_halves(word, self._project.holders(pair))

    def _passing_both_halves(self, word: str, paths: list[str]) -> Iterator[str]:
        tree, halves = self._project.tree, set(_halves(word))
        needles = {longer.encode("latin-1") for longer, _ in halves}
        for path, held in tree.holding(needles, paths).items():
            data = tree.read(path)
            likely = (pair for pair in halves if pair[0].encode("latin-1") in held)
            if any(all(_as_argument(half).search(data) for half in pair) for pair in likely):
                yield path

    def _rests(self) -> set[str]:
        """What is left of each name without the ends that stand beside some `##`."""
        tree = self._project.tree
        shares = spread(self._pieces_in, self._project.pasting_files(), tree.jobs)
        pieces = {"", *(piece for share in shares for piece in share)}
        rests = {
            word[len(first) : len(word) - len(last)]
            for word in self._words
            for first in filter(word.startswith, pieces)
            for last in filter(word.endswith, pieces)
        }
        return rests - self._words - {""}

    def _may_build(self, macro: Macro) -> bool:
        return any(map(self._fits, self._preprocessor.rehearse(macro).trace.built))

    def _calls_in(self, path: str) -> Iterator[tuple[Place, Macro]]:
        """The calls of macros that are given a third or more of a sought name."""
        code = self._project.source(path).code.code
        for word in _CALLED.finditer(code):
            if any(map(self._is_much_of_a_name, _arguments(code, word.end()))):
                at = Place(path, word.start())
                yield from ((at, macro) for macro in self._project.macros(word[0], at))

    def _is_much_of_a_name(self, piece: str) -> bool:
        if piece not in self._lines or piece in self._words:
            return False
        return any(piece in word and 3 * len(piece) >= len(word) for word in self._words)

    def _pasting_macros(self, path: str) -> Iterator[Macro]:
        data = self._project.tree.read(path)
        at = -1
        while (at := data.find(b"##", at + 1)) >= 0:
            if macro := self._project.macro_around(Place(path, at)):
                at = macro.end
                chains = _CHAIN.findall(macro.source.text.code, macro.body_start, macro.end)
                if any(self._fits(_pattern(chain, macro)) for chain in chains):
                    yield macro

    def _pieces_in(self, path: str) -> set[str]:
        pieces = set()
        for left, right in pairwise(self._project.tree.read(path).decode("latin-1").split("##")):
            for text, step in ((left[:-_LONGEST_PIECE:-1], -1), (right[:_LONGEST_PIECE], 1)):
                found = _PIECE.match(text.lstrip(" \t\r\n\\"))
                if found and found[0][::step] in self._lines and _TELLING.search(found[0]):
                    pieces.add(found[0][::step])
        return pieces

    def _fits(self, pattern: str) -> bool:
        """Whether a word with placeholders may be a sought name."""
        if pattern not in self._fitting:
            literals = pattern.split(PLACEHOLDER)
            is_possible = f"\n{literals[0]}" in self._lines and f"{literals[-1]}\n" in self._lines
            if is_possible and any(literals):
                is_possible = bool(re.search("\n" + ".*".join(map(re.escape, literals)) + "\n", self._lines))
            self._fitting[pattern] = is_possible
        return self._fitting[pattern]

    def _built_at(self, at: Place, macro: Macro) -> Iterator[Occurrence]:
        written = self._project.source(at.path).code_at(at.start)
        end = at.start + len(macro.name)
        arguments = _PIECE.findall(written.code, end, call_end(written, end))
        may_give_a_piece = any(word in self._lines or self._is_constant(word, at) for word in arguments)
        if (
            arguments
            and not may_give_a_piece
            and self._words.isdisjoint(self._preprocessor.rehearse(macro).trace.built)
        ):
            return
        for call in self._binder.readings.callers.at(at, macro):
            expansion = self._preprocessor.expand(call, macro)
            for word in sorted(self._words & expansion.trace.built):
                yield self._occurrence(call, expansion, word)

    def _is_constant(self, word: str, at: Place) -> bool:
        return word.isupper() and bool(self._project.macros(word, at))

    def _occurrence(self, call: Call, expansion: Expansion, word: str) -> Occurrence:
        pieces = zip(expansion.offsets, expansion.pieces, strict=True)
        sites = [locate(expansion, offset) for offset, piece in pieces if piece == Piece(word, None)]
        at = Place(expansion.path, call.name.start)
        targets = merged(map(self._binder.uses.meaning, sites)).targets
        targets += self._binder.macro_names.out_of_sight(word, at)
        doubt = f"`{shown(call.name.text)}` builds `{shown(word)}` with `##`"
        return Occurrence(at.path, at.start, call.name.end, shown(word), Role.BUILT, targets, doubt=doubt)


def _ends(word: str) -> tuple[str, str]:
    """Wherever a name is cut, the longer part holds one of these."""
    size = len(word) // 2
    return word[:size], word[-size:]


def _halves(word: str) -> Iterator[tuple[str, str]]:
    """Each way to cut a name in two, the longer part first. The macro may supply an underscore between."""
    for cut in range(1, len(word)):
        for right in {word[cut:], word[cut:].removeprefix("_")} - {""}:
            yield (word[:cut], right) if cut >= len(right) else (right, word[:cut])


@cache
def _as_argument(piece: str) -> re.Pattern[bytes]:
    """The look-behind comes last, so that the search can skip to the piece."""
    escaped = re.escape(piece)
    return re.compile(rf"{escaped}(?<!{LETTER}{escaped})\s*[,)]".encode("latin-1"))


def _pattern(chain: str, macro: Macro) -> str:
    pieces = (piece.strip() for piece in chain.split("##"))
    return "".join(PLACEHOLDER if piece in macro.parameters else piece for piece in pieces)


def _arguments(code: str, bracket: int) -> list[str]:
    """The words of a call, up to its first closing bracket."""
    return _PIECE.findall(code, bracket, code.find(")", bracket))
