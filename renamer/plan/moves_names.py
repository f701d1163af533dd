"""Where the rules take one file, name by name.

Each folder on the way, and the file itself, takes a `to` if it has one; else `words`, and then `case`.
"""

import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from renamer.lang.buildfiles.systems import is_entry_file
from renamer.lang.layout import folder_of, name_of
from renamer.model import Finding, Move
from renamer.rules.paths import Pattern, patterns_of
from renamer.rules.rule import Rule, RuleKind
from renamer.rules.styles import to_case
from renamer.rules.words import Reworded, reword

_LOOKED_FOR = re.compile(
    r"\..*|__\w+__(\..*)?|(conftest|setup|noxfile|sitecustomize|manage|conanfile)\.py|py\.typed"
    r"|(pyproject|renamer|Cargo)\.toml|(setup\.cfg|tox\.ini|pytest\.ini|MANIFEST\.in|package\.json)"
    r"|(requirements|constraints)([-_.].*)?\.(txt|in)|(conanfile|meson_options)\.txt|CMake\w*Presets\.json|mkdocs\.ya?ml"
    r"|compile_commands\.json|(README|LICEN[CS]E|COPYING|NOTICE|CODEOWNERS|Doxyfile|Dockerfile|Jenkinsfile|Kconfig)(\..*)?"
)
_COLLECTED_BY_PYTEST = re.compile(r"(test_.*|.*_test)\.py")
# CMake's find_package() looks for these by name.
_CMAKE_PACKAGE = re.compile(r"(Find.*|.*Config(Version)?|.*-config(-version)?)\.cmake(\.in)?")


class Choice(NamedTuple):
    """What one rule makes of a name or path."""

    new: str
    rule: Rule


class Router:
    def __init__(self, named_after: Mapping[str, Sequence[Choice]]) -> None:
        self._named_after = named_after  # by path, the new names that `files = true` gives
        self._worded: dict[tuple[object, ...], Reworded] = {}
        self.conflicts: dict[str, Finding] = {}

    def move(self, path: str, rules: Sequence[Rule]) -> Move | None:
        """`rules` must hold all that choose this file and whose old or new form it may have."""
        patterns = [
            (rule, each) for rule in rules if rule.kind is RuleKind.PATH for each in patterns_of(rule)
        ]
        words = [rule for rule in rules if rule.kind is RuleKind.WORDS]
        old = new = ""
        mover = None
        for name in path.split("/"):
            old = f"{old}/{name}" if old else name
            new, rule = self._step(path, old, new, patterns, words)
            mover = rule or mover
        return Move(path, new, mover.number) if mover and new != path else None

    def _step(
        self,
        path: str,
        old: str,
        parent: str,
        patterns: Sequence[tuple[Rule, Pattern]],
        words: Sequence[Rule],
    ) -> tuple[str, Rule | None]:
        """Where `old`, which is `path` or one of its folders, goes when its own folder goes to `parent`."""
        is_file, name, mover = old == path, name_of(old), None
        choices, final = [], False
        for rule, pattern in patterns:
            if rule.case:
                continue
            if not pattern.is_moved_already(path) and (target := pattern.moved(old, is_file)):
                choices.append(Choice(target, rule))
                final |= pattern.spells_name or name_of(target) != name
            elif pattern.spells_name and pattern.new.matches(old):
                final = True  # an earlier run's result stays final
        for choice in self._named_after.get(old, ()):
            final = True
            carried = [each for each in choices if name_of(each.new) == name]
            choices = [each for each in choices if each not in carried]
            for target in [each.new for each in carried] or [old]:
                choices.append(Choice(_join(folder_of(target), choice.new), choice.rule))
        if choices:
            target, mover = self._agreed(old, choices)
            if target == "." and not is_file:
                return "", mover
            name = name_of(target)
            if folder_of(target) != folder_of(old) or target.startswith("/"):
                parent = folder_of(target) or "/" * target.startswith("/")
        if not final and not is_looked_for(name):
            name, styler = self._restyled(old, _join(parent, name), is_file, patterns, words)
            mover = mover or styler
        return _join(parent, name), mover

    def _restyled(
        self,
        old: str,
        new: str,
        is_file: bool,
        patterns: Sequence[tuple[Rule, Pattern]],
        words: Sequence[Rule],
    ) -> tuple[str, Rule | None]:
        name, mover = name_of(new), None
        if worded := self._reworded(old, name, is_file, words):
            name, mover = worded
        places = {old, _join(folder_of(new), name)}
        cased = [
            Choice(in_case(name, rule.case), rule)
            for rule, pattern in patterns
            if rule.case and _takes_case(pattern, is_file) and any(map(pattern.old.matches, places))
        ]
        if cased and (choice := self._agreed(old, cased)).new != name:
            return choice
        return name, mover

    def _reworded(self, old: str, name: str, is_file: bool, rules: Sequence[Rule]) -> Choice | None:
        key = name, is_file, *(rule.number for rule in rules)
        if key not in self._worded:
            self._worded[key] = with_words(rules, name, is_file)
        new, changed_by, disagree = self._worded[key]
        numbered = {rule.number: rule for rule in rules}
        if disagree:
            rivals = [numbered[number] for number in disagree]
            self._agreed(old, [Choice(with_words([rule], name, is_file).name, rule) for rule in rivals])
        return Choice(new, numbered[changed_by[0]]) if changed_by else None

    def _agreed(self, old: str, choices: Sequence[Choice]) -> Choice:
        first = choices[0]
        if other := next((choice for choice in choices if choice.new != first.new), None):
            reason = (
                f"two rules disagree: {first.rule.origin} makes {old} {first.new}, "
                f"and {other.rule.origin} makes it {other.new}"
            )
            fix = "narrow one of them with `in` or `exclude`"
            self.conflicts[old] = Finding(old, 0, old, reason, first.rule.number, "rules-disagree", fix=fix)
        return first


def with_words(rules: Sequence[Rule], name: str, is_file: bool) -> Reworded:
    """A file's or folder's name under `words` rules. The extension is no word; `only` may omit it."""
    stem = name.rpartition(".")[0] or name if is_file else name
    wholes = name, stem, name.partition(".")[0]
    chosen = [
        rule._replace(only=())
        for rule in rules
        if not rule.only or any(fnmatchcase(whole, glob) for glob in rule.only for whole in wholes)
    ]
    reworded = reword(chosen, stem)
    return reworded._replace(name=reworded.name + name[len(stem) :])


def in_case(name: str, case: str) -> str:
    stem, dot, rest = name.partition(".")
    new = to_case(stem, case) + dot + rest
    return name if _COLLECTED_BY_PYTEST.fullmatch(name) and not _COLLECTED_BY_PYTEST.fullmatch(new) else new


def _takes_case(pattern: Pattern, is_file: bool) -> bool:
    """A convention is for files, unless its glob names a folder outright or ends in a slash."""
    return not pattern.folders_only if is_file else pattern.folders_only or "*" not in pattern.old.name


def is_looked_for(name: str) -> bool:
    return bool(is_entry_file(name) or _LOOKED_FOR.fullmatch(name) or _CMAKE_PACKAGE.fullmatch(name))


def _join(folder: str, name: str) -> str:
    return f"{folder.rstrip('/')}/{name}" if folder else name
