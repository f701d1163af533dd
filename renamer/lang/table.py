"""The languages, and one view of a tree through all of them."""

from collections.abc import Collection
from functools import cached_property

from renamer.lang.filetypes import language_of
from renamer.lang.hits import seek
from renamer.lang.protocol import Facts, Language, Sought
from renamer.repo.tree import Tree
from renamer.rules.rule import RuleKind, Rules
from renamer.rules.symbols import parse_symbol


def _cpp(tree: Tree, rules: Rules) -> Language:
    from renamer.lang.cpp.language import Cpp

    return Cpp(tree, rules)


def _python(tree: Tree, rules: Rules) -> Language:
    from renamer.lang.python.language import Python

    return Python(tree, rules)


# Each is imported only by a run that meets it.
LANGUAGES = {"cpp": _cpp, "python": _python}


class Codebase:
    def __init__(self, tree: Tree, rules: Rules, shortcuts: bool = True) -> None:
        self.tree, self.rules, self.shortcuts = tree, rules, shortcuts
        self._languages: dict[str, Language] = {}

    def __getitem__(self, language: str) -> Language:
        if language not in self._languages:
            self._languages[language] = LANGUAGES[language](self.tree, self.rules)
        return self._languages[language]

    def language_of(self, path: str) -> str:
        return language_of(path, self.tree.read(path))

    def _language_in(self, path: str) -> str:
        """Doctests and entry points are Python too."""
        holds_python = b">>> " in self.tree.read(path) or path.endswith(("pyproject.toml", "setup.cfg"))
        return self.language_of(path) or ("python" if holds_python else "")

    def spelled(self, names: Collection[str]) -> set[str]:
        """Those of these names that any source file spells."""
        hits = seek(self.tree, names).hits
        return {hit.name for path, found in hits.items() if self.language_of(path) for hit in found}

    def with_contents(self, contents: dict[str, bytes]) -> "Codebase":
        return Codebase(self.tree.overlay(contents), self.rules, self.shortcuts)

    @cached_property
    def _sole_language(self) -> str:
        """The language that every rule names, if none needs the other's strings told from its code."""
        naming = [rule for rule in self.rules.renames if rule.kind in (RuleKind.SYMBOL, RuleKind.WORDS)]
        named = {"" if rule.strings else parse_symbol(rule.old).language for rule in naming}
        return named.pop() if len(named) == 1 and self.shortcuts else ""

    def _bound_by(self, language: str, sought: Sought, so_far: Facts) -> Facts:
        if self._sole_language not in ("", language):
            from renamer.lang.bystanders import lexed_only, may_cross

            if not may_cross(self.tree, sought, self._sole_language, so_far):
                return Facts(lexed_only(self.tree, sought, language, self[language]), [])
        return self[language].bind(sought)

    def bind(self, sought: Sought) -> Facts:
        """What every language says of these hits, joined where names cross between them."""
        facts = Facts([], [])
        if not sought.hits:
            return facts
        sought = sought._replace(shortcuts=self.shortcuts)
        met = set(map(self._language_in, sought.hits))
        for language in LANGUAGES:
            if language in met:
                found = self._bound_by(language, sought, facts)
                facts.occurrences.extend(found.occurrences)
                facts.families.extend(found.families)
        from renamer.lang.bindings.link import link

        return link(self.tree, self.rules, sought, facts)
