"""`path` rules: which files and folders a glob matches, and what each becomes."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import islice

from renamer.rules.rule import Rule, RuleKind

_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_WILDCARD = re.compile(r"((?<![^/])\*\*/|\*\*?)")
_WILDCARD_REGEX = {"**/": "((?:[^/]+/)*?)", "**": "(.*?)", "*": "([^/]*?)"}
_MOST_ALTERNATIVES = 500
# Files that go together, by extension.
COMPANIONS = {".py": (".pyi",), ".pyi": (".py", ".pyx"), ".pyx": (".pxd", ".pyi"), ".pxd": (".pyx",)}
_COMPILED_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".cu", ".hip", ".mm")


class Glob:
    """A pattern without braces. Only `*` and `**` are special."""

    def __init__(self, text: str) -> None:
        self.text = text
        pieces = _WILDCARD.split(text)
        self.literals, self._wildcards = pieces[::2], pieces[1::2]

    @property
    def name(self) -> str:
        return self.text.rpartition("/")[2]

    def matches(self, path: str) -> bool:
        return self._regex.fullmatch(path) is not None if self._wildcards else path == self.text

    def reaches(self, path: str) -> bool:
        """Whether it matches this file or a folder that holds it."""
        if not self._wildcards:
            return (path + "/").startswith(self.text + "/")
        return self._prefix_regex.match(path) is not None

    def carry(self, path: str, to: "Glob") -> str | None:
        """`to`, filled with what the wildcards match in `path`: each `*` in order, and each `**`."""
        if not self._wildcards:
            return to.text if path == self.text else None
        match = self._regex.fullmatch(path)
        if match is None:
            return None
        caught = list(zip(self._wildcards, match.groups(), strict=True))
        names = (text for wildcard, text in caught if wildcard == "*")
        folders = (text.removesuffix("/") for wildcard, text in caught if wildcard != "*")
        filled = (next(names) if each == "*" else next(folders) + each[2:] for each in to._wildcards)
        result = "".join(literal + next(filled, "") for literal in to.literals)
        return result if to.text.startswith("/") else posixpath.normpath(result).lstrip("/")

    @cached_property
    def _source(self) -> str:
        wildcards = map(_WILDCARD_REGEX.__getitem__, self._wildcards)
        return "".join(re.escape(literal) + next(wildcards, "") for literal in self.literals)

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        return re.compile(self._source, re.DOTALL)

    @cached_property
    def _prefix_regex(self) -> re.Pattern[str]:
        return re.compile(self._source + r"(?:/|\Z)", re.DOTALL)


class Pattern:
    """One alternative of a rule's braces. `new` is `old` for a rule with `case`."""

    def __init__(self, old: str, to: str) -> None:
        self.folders_only = old.endswith("/")
        self._into_folder = to.endswith("/")
        old, to = posixpath.normpath(old.lstrip("/")), to and posixpath.normpath(to)
        if old.endswith("/**") and to.endswith("/**"):
            old, to, self.folders_only = old[:-3], to[:-3], True
        elif self._into_folder and "*" in old and "*" not in to:
            to, self._into_folder = posixpath.join(to, old.rpartition("/")[2]), False
        self.old, self.new = Glob(old), Glob(to or old)

    def moved(self, path: str, is_file: bool) -> str | None:
        """Where the rule's `to` takes exactly this file or folder."""
        new = None if is_file and self.folders_only else self.old.carry(path, self.new)
        if new is not None and is_file and self._into_folder:
            new += "/" + path.rpartition("/")[2]
        return new and posixpath.normpath(new)

    def is_moved_already(self, path: str) -> bool:
        """Whether this file has a new form that holds the old one, as `os_*.h` holds `*.h`."""
        return self._new_holds_old and self.new.reaches(path)

    def earlier_paths(self, path: str) -> Iterator[str]:
        """Where this file may have been, if it has the new form."""
        ends = (index for index, character in enumerate(path + "/") if character == "/")
        for end in ends:
            if old := self.new.carry(path[:end], self.old):
                yield old + path[end:]
        if self._into_folder and path == f"{self.new.text}/{self.old.name}":
            yield self.old.text

    @property
    def spells_name(self) -> bool:
        """Whether `to` says what the name is, rather than carrying it over."""
        return self.new.name.partition(".")[0].strip("*") != "" and not self._into_folder

    @cached_property
    def _new_holds_old(self) -> bool:
        return self.old.text != self.new.text and self.old.reaches(_WILDCARD.sub(_sample, self.new.text))


def _sample(wildcard: re.Match[str]) -> str:
    return "" if wildcard[0] == "**/" else "\0"


def patterns_of(rule: Rule) -> tuple[Pattern, ...]:
    return _patterns(rule.old, rule.to)


@cache
def _patterns(old: str, to: str) -> tuple[Pattern, ...]:
    return tuple(Pattern(*pair) for pair in _expanded(old, to))


def _expanded(old: str, to: str) -> Iterator[tuple[str, str]]:
    """The nth braces of `to` go with the nth of `old`: by text where they list the same, else by position."""
    braces, to_braces = _BRACES.search(old), _BRACES.search(to)
    if braces is None:
        yield old, to
        return
    choices = braces[1].split(",")
    to_choices = to_braces[1].split(",") if to_braces else choices
    for choice, to_choice in zip(
        choices, choices if {*choices} == {*to_choices} else to_choices, strict=True
    ):
        chosen = to[: to_braces.start()] + to_choice + to[to_braces.end() :] if to_braces else to
        yield from _expanded(old[: braces.start()] + choice + old[braces.end() :], chosen)


def path_rule_problem(old: str, to: str) -> str:
    """What is wrong with this `path` and its `to` ("" under `case`), or ""."""
    if "\0" in old + to:
        return "a path cannot hold a null character"
    if posixpath.normpath(old.lstrip("/")).partition("/")[0] in (".", ".."):
        return "`path` must name something inside the repository, from its root"
    if any(text.count("{") != text.count("}") and "," in text for text in (old, to)):
        return "a brace is not closed"
    choices, to_choices = ([group.count(",") for group in _BRACES.findall(text)] for text in (old, to))
    if old.count(",") >= _MOST_ALTERNATIVES or any(islice(_expanded(old, ""), _MOST_ALTERNATIVES, None)):
        return f"its braces make more than {_MOST_ALTERNATIVES} alternatives"
    if to_choices != choices[: len(to_choices)]:
        return "each `{a,b}` in `to` needs one with as many choices in `path`"
    for pattern in _patterns(old, to):
        if _wildcard_counts(pattern.old.text) != _wildcard_counts(pattern.new.text):
            return "each `*` and `**` carries over, so `path` and `to` need the same number of each"
    return ""


def _wildcard_counts(glob: str) -> tuple[int, int]:
    return glob.count("*"), glob.count("**")


def path_occurs(rule: Rule, paths: Iterable[str]) -> bool:
    """Whether the rule's old or new form matches a file or folder."""
    paths = list(paths)
    for pattern in patterns_of(rule):
        for glob in (pattern.old, pattern.new):
            literal = max(glob.literals, key=len)
            if glob.text == "." or any(glob.reaches(path) for path in paths if literal in path):
                return True
    return bool(rule.case) and any(may_move(rule, path) for path in paths)


def may_move(rule: Rule, path: str) -> bool:
    """False only if this rule neither moves the file nor can have moved it."""
    if rule.kind is not RuleKind.PATH:
        return rule.files and any(_may_spell(name, path) for name in (rule.old, rule.to))
    stem, suffix = posixpath.splitext(path)
    alike = (path, *(stem + other for other in COMPANIONS.get(suffix, ())))
    if rule.case:
        return any(
            _loose(pattern.old.text).reaches(squashed(each))
            for pattern in patterns_of(rule)
            for each in alike
        )
    return any(glob.reaches(each) for p in patterns_of(rule) for glob in (p.old, p.new) for each in alike)


def squashed(text: str) -> str:
    """What all case styles of a name have in common."""
    return text.lower().replace("_", "").replace("-", "").replace(" ", "")


@cache
def _loose(glob: str) -> Glob:
    return Glob(squashed(glob))


def _may_spell(name: str, path: str) -> bool:
    last_part = re.split(r"::|\.", name)[-1]
    return all(squashed(piece) in squashed(path) for piece in last_part.split("*"))


def path_needles(rule: Rule) -> set[bytes] | None:
    """A file must hold one of these to refer to what this `path` rule moves or moved; None if any may."""
    needles = set()
    for pattern in patterns_of(rule):
        stem, suffix = posixpath.splitext(pattern.old.name)
        literal = max(stem.partition(".")[0].split("*"), key=len)
        if literal == "__init__":
            return None
        if literal and not rule.case:
            # A guard spells the name in capitals, with or without breaks between its words.
            word = max(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", literal), key=len, default=literal)
            needles |= {literal, word.upper()}
        elif suffix in _COMPILED_SUFFIXES:
            needles |= {suffix, ".o", ".lo"}
        else:
            return None
    return {needle.encode(errors="surrogateescape") for needle in needles}
