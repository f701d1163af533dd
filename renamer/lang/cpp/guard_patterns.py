"""How a guard spells its header's path, and the same spelling of another path."""

import re
from typing import NamedTuple

from renamer.lang.filetypes import suffix
from renamer.lang.layout import name_of
from renamer.rules.styles import split_words

_NOT_IN_NAMES = re.compile(r"[^A-Za-z0-9]+")
_JOINT = re.compile("_*")
_MARKS = "h|hh|hpp|hxx|cuh|inl|inc|included?|header|guard|defined|once|file|loaded"


class GuardPattern(NamedTuple):
    """`prefix`, then the folders below `start` and the file's stem, then `ending`."""

    prefix: str
    start: str
    names: tuple[str, ...]  # as in the path
    spellings: tuple[str, ...]  # as in the guard
    joint: str
    ending: str
    extension: str
    splits_words: bool | None  # `RingBuffer` as RING_BUFFER; None where no name shows it

    @property
    def project(self) -> str:
        """What the guard starts with, whether or not a folder is called so."""
        return _letters(self.prefix or self.spellings[0])

    def spell(self, path: str, start: str) -> str:
        names = [*path[len(start) :].lstrip("/").split("/")[:-1], _stem(path)]
        if len(names) > 1 and names[0] not in self.names and _letters(names[0]) == _letters(self.prefix):
            del names[0]  # the project's name is there already
        spelled = [self._spell_folder(name) for name in names[:-1]]
        spelled.append(self._spell_like(names[-1], self.names[-1], self.spellings[-1]))
        guard = self.prefix + self.joint.join(spelled) + self._ending_for(suffix(path))
        return guard if guard.isidentifier() else "_" + guard

    def _spell_folder(self, name: str) -> str:
        if name in self.names[:-1]:
            return self.spellings[self.names.index(name)]
        return self._spell_like(name, self.names[0], self.spellings[0])

    def _spell_like(self, name: str, model: str, spelling: str) -> str:
        """Spell `name` the way that `spelling` spells `model`."""
        if name == model:
            return spelling
        pieces, model_pieces = _pieces(name), _pieces(model)
        words, model_words = _words(name), _words(model)
        if _letters(name) == _letters(model) and (
            len(pieces) == len(model_pieces) or len(pieces) < len(words)
        ):
            return self._in_case(name, spelling) if spelling == model and name.isidentifier() else spelling
        if len(words) == len(model_words) > 1 and len(pieces) == len(model_pieces):
            breaks = re.fullmatch("(_*)".join(model_words), spelling, re.IGNORECASE)
            if breaks:
                joints = iter(breaks.groups())
                return self._in_case("".join(word + next(joints, "") for word in words), spelling)
        joint = "" if len(model_pieces) > 1 and "_" not in spelling else "_"
        return self._in_case(joint.join(words if self.splits_words else pieces), spelling)

    def _in_case(self, text: str, spelling: str) -> str:
        if spelling.isupper() or (self.ending.isupper() and not any(map(str.isalpha, spelling))):
            return text.upper()
        if spelling in self.names:
            return text
        return text.lower() if spelling.islower() else text[:1].upper() + text[1:]

    def _ending_for(self, extension: str) -> str:
        def renewed(match: re.Match[str]) -> str:
            letters = _letters(extension)
            return match[1] + (letters.upper() if match[2].isupper() else letters)

        return re.sub(rf"(?i)^(_*)({_letters(self.extension)})(?![a-z])", renewed, self.ending, count=1)


def pattern_of(guard: str, path: str) -> GuardPattern | None:
    """None unless the guard spells the file's name. It spells as many of the last folders as fit."""
    *folders, _ = path.split("/")
    stem, extension = _stem(path), suffix(path)
    # After the extension anything may follow, such as a random number.
    ending = rf"(?:_*(?:{_MARKS}))*[_\d]*|_*{_letters(extension)}(?:_.*)?"
    span = _last_spelling(guard, stem, len(guard), re.compile(ending, re.IGNORECASE))
    if span is None:
        return None
    names, spans = [stem], [span]
    while folders and (span := _last_spelling(guard, folders[-1], spans[0][0], _JOINT)):
        names.insert(0, folders.pop())
        spans.insert(0, span)
    spellings = tuple(guard[start:end] for start, end in spans)
    shown = (
        len(_pieces(spelling)) > len(_pieces(name))
        for name, spelling in zip(names, spellings, strict=True)
        if len(_words(name)) > len(_pieces(name))
    )
    return GuardPattern(
        prefix=guard[: spans[0][0]],
        start="/".join(folders),
        names=tuple(names),
        spellings=spellings,
        joint=guard[spans[-2][1] : spans[-1][0]] if len(spans) > 1 else "_",
        ending=guard[spans[-1][1] :],
        extension=extension,
        splits_words=max(shown, default=None),
    )


def _last_spelling(guard: str, name: str, limit: int, rest: re.Pattern[str]) -> tuple[int, int] | None:
    """Where the guard spells `name` from the start of a word, with only `rest` between it and `limit`."""
    places = [index for index, letter in enumerate(guard[:limit]) if letter != "_"]
    letters, sought = "".join(guard[index] for index in places).lower(), _letters(name)
    found = len(letters)
    matches = []
    while sought and (found := letters.rfind(sought, 0, found + len(sought) - 1)) >= 0:
        start, end = places[found], places[found + len(sought) - 1] + 1
        begins_word = (
            start == 0 or guard[start - 1] == "_" or guard[start - 1].islower() & guard[start].isupper()
        )
        if begins_word and rest.fullmatch(guard, end, limit):
            matches.append((start, end))
    # In H_H_, for h.h, the last H is the extension.
    return next(
        (span for span in matches if rest is _JOINT or guard[span[1] :].strip("_")),
        min(matches, default=None),
    )


def _stem(path: str) -> str:
    name = name_of(path).removesuffix(".in")
    return name.rpartition(".")[0] or name


def _pieces(name: str) -> list[str]:
    return [piece for piece in _NOT_IN_NAMES.split(name) if piece]


def _words(name: str) -> list[str]:
    return [word for piece in _pieces(name) for word in split_words(piece)]


def _letters(name: str) -> str:
    return _NOT_IN_NAMES.sub("", name).lower()
