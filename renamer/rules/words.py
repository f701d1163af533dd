"""`words` rules: whole words inside a name, replaced in the style that they are found in."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cache
from itertools import product
from typing import NamedTuple

from renamer.rules.rule import Rule
from renamer.rules.styles import split_words, starts_word

# Digits belong to their word (`int8`, `Sha256`), but after several words they only count: `commandThread0`.
_COUNTER = re.compile(r"\d+(?![^\W_])")


class Replacement(NamedTuple):
    start: int
    end: int
    new: str
    rule: int


class Reworded(NamedTuple):
    name: str
    rules: tuple[int, ...]  # those that changed it
    disagree: tuple[int, ...] = ()  # two that change the same words differently


def word_needles(words: str) -> set[bytes]:
    """Text of which a name must hold some to hold these words."""
    forms = [{w, w.lower(), w.upper(), w.title(), w.capitalize()} for w in split_words(words)]
    # The two neighbours that are longest together are rare enough; all the words would multiply the forms.
    pairs = [forms[index : index + 2] for index in range(max(len(forms) - 1, 1))]
    rarest = max(pairs, key=lambda pair: sum(len(min(spellings)) for spellings in pair))
    return {joint.join(chosen).encode() for joint in ("", "_", "-") for chosen in product(*rarest)}


def holds_words(words: str, name: str) -> bool:
    return any(_matches(words, name))


def replace_words(rule: Rule, name: str) -> str:
    return reword([rule], name).name


def reword(rules: Iterable[Rule], name: str, *, identifier: bool = False) -> Reworded:
    """Apply `words` rules to a name, all at once. An identifier never takes a hyphen."""
    kept: list[Replacement] = []
    for found in sorted(found for rule in rules for found in _replacements(rule, name, identifier)):
        if not kept or kept[-1].end <= found.start:
            kept.append(found)
        elif _spliced(name, [kept[-1]]) != _spliced(name, [found]):
            return Reworded(name, (), (kept[-1].rule, found.rule))
    return Reworded(_spliced(name, kept), tuple(dict.fromkeys(found.rule for found in kept)))


def _spliced(name: str, replacements: list[Replacement]) -> str:
    for found in reversed(replacements):
        name = name[: found.start] + found.new + name[found.end :]
    return name


def _replacements(rule: Rule, name: str, identifier: bool) -> Iterator[Replacement]:
    matches = list(_matches(rule.old, name))
    if not matches or (rule.only and not any(fnmatchcase(name, glob) for glob in rule.only)):
        return
    grows = len(split_words(rule.to)) > len(split_words(rule.old)) and holds_words(rule.old, rule.to)
    if grows and holds_words(rule.to, name):
        return
    for match in matches:
        new = _restyled(rule, match, identifier)
        if new != match[0]:
            yield Replacement(match.start(), match.end(), new, rule.number)


@cache
def _pattern(words: str) -> re.Pattern[str]:
    return re.compile("[-_]?".join(f"({re.escape(word)})" for word in split_words(words)), re.IGNORECASE)


def _matches(words: str, name: str) -> Iterator[re.Match[str]]:
    position = 0
    while match := _pattern(words).search(name, position):
        spans = [match.span(group + 1) for group in range(match.re.groups)]
        if len(spans) > 1 and (counter := _COUNTER.match(name, match.end())):
            spans[-1] = spans[-1][0], counter.end()
        if all(_is_word(name, start, end) for start, end in spans):
            yield match
            position = match.end()
        else:
            position = match.start() + 1


def _is_word(name: str, start: int, end: int) -> bool:
    def parts_at(index: int) -> bool:
        if index in (0, len(name)) or not (name[index - 1].isalnum() and name[index].isalnum()):
            return True
        return starts_word(name, index) or (name[index - 1].isdigit() and name[index].isalpha())

    broken = any(parts_at(index) and not name[index - 1].isdigit() for index in range(start + 1, end))
    return parts_at(start) and parts_at(end) and not broken


def _restyled(rule: Rule, match: re.Match[str], identifier: bool) -> str:
    old, new = match.groups(), split_words(rule.to)
    stem = match.string.partition(".")[0]
    separator = _separator(rule, match, shouted=stem.isupper())
    if identifier and separator == "-":
        separator = "_"
    if match[0].isupper() and (separator or stem.isupper()):
        return separator.join(new).upper()
    if match[0].islower() and (separator or len(new) == 1):
        return separator.join(new).lower()
    words = [_capitalised(rule, old, new, index) for index in range(len(new))]
    if separator:  # `Key_store`
        words[1:] = [word.lower() if old[-1].islower() else word for word in words[1:]]
    if old[0].islower():
        words[0] = words[0].lower()
    return separator.join(words)


def _separator(rule: Rule, match: re.Match[str], shouted: bool) -> str:
    """That between the matched words; for a single word, that of its neighbours."""
    name = match.string
    if match.re.groups > 1:
        return name[match.end(1) : match.start(2)]
    before = name[: match.start()].lstrip("_")[-1:]
    after = name[match.end() :].partition(".")[0].rstrip("_")[:1]
    if shouted:
        return "-" if "-" in (before, after) else "_"
    if before.isalpha() or after.isalpha() or not (match[0].islower() or match[0].isupper()):
        return ""
    return next((mark for mark in (after, before, *rule.to) if mark and mark in "_-"), "")


def _capitalised(rule: Rule, old: tuple[str, ...], new: list[str], index: int) -> str:
    """One new word for a camel-case name, an acronym if the rule or the replaced word shows it as one."""
    word = new[index]
    written = split_words(rule.old)
    if list(old) == written and not ("_" in rule.to and rule.to.isupper()):
        return word[0].upper() + word[1:]
    if same := next((known for known in old if known.lower() == word.lower()), None):
        return same[0].upper() + same[1:]
    if len(old) == len(new) and len(old[index]) > 1 and old[index].isupper():
        return word.upper() if len(word) <= len(old[index]) + 1 else word.capitalize()
    return word.capitalize() if rule.to.isupper() else word[0].upper() + word[1:]
