"""The repository's C++ files: what each one sees through its includes, and which of them spell a word."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache, cached_property
from itertools import filterfalse

from renamer.lang.cpp.includes import Includes
from renamer.lang.cpp.macros import Macro, read_macros
from renamer.lang.cpp.source import Source, source_of
from renamer.lang.cpp.words import LETTERS
from renamer.lang.filetypes import CPP_SOURCES, language_of, suffix
from renamer.model import Place
from renamer.repo.tree import Tree
from renamer.rules.rule import Rules

_DEFINED = re.compile(rb"define[\s\\]++([\w$\x80-\xff]++)")
_GUARD = re.compile(rb"#\s*+(?:pragma\s+once|ifndef\s+(\w+)\s[^#]*+#\s*define\s+\1\b|if\s*+!\s*+defined)")
_FRAGMENTS = frozenset({"inl", "inc", "ipp", "tcc"})
_NAMED_AS_A_PART = re.compile(r"(?:inl|impl)\.\w+$|\.cuh$")
_OPENS_A_NAMESPACE = re.compile(rb"namespace\s+[\w:]+\s*\{")
_ONLY_WORDS = bytes(byte if chr(byte) in LETTERS else 32 for byte in range(256))
_MOST_FILES_SEARCHED_FREELY = 30_000
_MOST_RIVALS = 3  # of the files that one include may name; more are copies for other platforms
_SEARCHES_WORTH_AN_INDEX = 24


@cache
def is_main_file(path: str) -> bool:
    return suffix(path) in CPP_SOURCES


class Project:
    def __init__(self, tree: Tree, rules: Rules) -> None:
        self.tree = tree
        self.excluded = rules.exclude
        self.includes = Includes(tree, rules)
        self._sources: dict[str, Source] = {}
        self._included: dict[str, list[str]] = {}
        self._outside: dict[str, list[str]] = {}
        self._closures: dict[str, frozenset[str]] = {}
        self._sights: dict[str, frozenset[str]] = {}
        self._entries: dict[str, list[Place]] = {}
        self._macros: dict[str, dict[str, list[Macro]]] = {}
        self._definers: dict[bytes, list[str]] = {}
        self._indexed: set[str] = set()
        self._visible_macros: dict[tuple[str, str], list[Macro]] = {}
        self._spelling: dict[str, tuple[set[str], set[str]]] = {}
        self._holders: dict[str, list[str]] = {}
        self._searches: dict[str, int] = {}
        self._words: dict[str, frozenset[bytes]] = {}

    def source(self, path: str) -> Source:
        source = self._sources.get(path)
        if source is None:
            source = self._sources[path] = source_of(self.tree.read(path))
        return source

    def holders(self, words: Collection[str]) -> list[str]:
        """The C++ files that hold any of these, if only within a longer word."""
        if missing := {word.encode("latin-1"): word for word in words if word not in self._holders}:
            self._holders |= {word: [] for word in missing.values()}
            for path, needles in self.tree.holding(missing, self._files).items():
                for needle in needles:
                    self._holders[missing[needle]].append(path)
        return sorted({path for word in words for path in self._holders[word]})

    def pasting_files(self) -> list[str]:
        return [path for path in self.tree.holding([b"##"]) if language_of(path) == "cpp"]

    @cached_property
    def is_very_large(self) -> bool:
        """Whether it is too large to keep in memory, so that each search costs as much as the first."""
        return len(self.tree.paths) > _MOST_FILES_SEARCHED_FREELY

    def headers_holding(self, word: str) -> list[str]:
        if self.is_very_large:
            return list(self.tree.holding([word.encode("latin-1")], sorted(self._headers)))
        return self.spelling(word, self._headers)

    @cached_property
    def _files(self) -> list[str]:
        return [path for path in self.tree.paths if language_of(path) == "cpp"]

    @cached_property
    def _headers(self) -> frozenset[str]:
        return frozenset(filterfalse(is_main_file, self._files))

    def included(self, path: str) -> list[str]:
        if path not in self._included:
            own = self._included[path] = []
            outside = self._outside[path] = []
            for include in self.includes.of(path):
                found = self.includes.look_up(path, include.spelling, include.angled).found
                own += (each.path for each in (found if len(found) <= _MOST_RIVALS else found[:1]))
                outside += () if found else (include.spelling,)
        return self._included[path]

    def outside_includes(self, path: str) -> list[str]:
        self.included(path)
        return self._outside[path]

    def closure(self, path: str) -> frozenset[str]:
        """The file and all that it includes."""
        if path not in self._closures:
            seen, pending = {path}, [path]
            while pending:
                for other in self.included(pending.pop()):
                    if other in seen:
                        continue
                    if other in self._closures:
                        seen |= self._closures[other]
                    else:
                        seen.add(other)
                        pending.append(other)
            self._closures[path] = frozenset(seen)
        return self._closures[path]

    def sight(self, path: str) -> frozenset[str]:
        """The files whose declarations this one may use: a fragment also sees what its includers do."""
        sight = self._sights.get(path)
        if sight is None:
            sight = self.closure(path)
            if entries := self.entries(path):
                sight = sight.union(*(self.closure(entry.path) for entry in entries))
            self._sights[path] = sight
            for other in sight - self._indexed:
                for name in set(_DEFINED.findall(self.tree.read(other))):
                    self._definers.setdefault(name, []).append(other)
            self._indexed |= sight
        return sight

    def is_fragment(self, path: str) -> bool:
        """Whether it is written to be included amid other code, as a list or a part of a namespace is."""
        if is_main_file(path):
            return False
        data = self.tree.read(path)
        is_part = _NAMED_AS_A_PART.search(path) is not None and not _OPENS_A_NAMESPACE.search(data)
        return is_part or suffix(path) in _FRAGMENTS or not _GUARD.search(data)

    def entries(self, path: str) -> list[Place]:
        """Where a fragment is included."""
        if path not in self._entries:
            self._entries[path] = list(self._includes_of(path)) if self.is_fragment(path) else []
        return self._entries[path]

    def _includes_of(self, path: str) -> Iterator[Place]:
        folder, _, name = path.rpartition("/")
        nearby = self._files
        if self.is_very_large:
            nearby = [other for other in nearby if other.startswith(folder.rpartition("/")[0] or folder)]
        for other in self.tree.holding([os.fsencode(name)], nearby):
            for each in self.includes.of(other):
                is_named = other != path and each.spelling.endswith(name)
                if is_named and self.includes.resolve(other, each.spelling, each.angled) == path:
                    yield Place(other, each.start)

    def spelling(self, word: str, paths: frozenset[str]) -> list[str]:
        """Those of these files that may hold the word."""
        checked, holding = self._spelling.setdefault(word, (set(), set()))
        if unchecked := paths - checked:
            needle = word.encode("latin-1")
            holding.update(path for path in unchecked if self._holds(path, needle))
            checked |= unchecked
        return sorted(holding & paths)

    def _holds(self, path: str, needle: bytes) -> bool:
        words = self._words.get(path)
        if words is not None:
            return needle in words
        data = self.tree.read(path)
        searches = self._searches[path] = self._searches.get(path, 0) + 1
        if searches == _SEARCHES_WORTH_AN_INDEX:
            self._words[path] = frozenset(data.translate(_ONLY_WORDS).split())
        return needle in data

    def macros_in(self, path: str) -> dict[str, list[Macro]]:
        if path not in self._macros:
            self._macros[path] = read_macros(path, self.source(path))
        return self._macros[path]

    def macros(self, name: str, at: Place) -> list[Macro]:
        """The definitions that may be in force here, the file's own first."""
        candidates = self._visible_macros.get((at.path, name))
        if candidates is None:
            sight = self.sight(at.path)
            definers = [path for path in self._definers.get(name.encode("latin-1"), ()) if path in sight]
            definers.sort(key=lambda path: (path != at.path, path))
            candidates = [macro for path in definers for macro in self.macros_in(path).get(name, ())]
            self._visible_macros[at.path, name] = candidates
        return [macro for macro in candidates if self._is_in_force(macro, at)] if candidates else candidates

    def _is_in_force(self, macro: Macro, at: Place) -> bool:
        places: Iterable[Place] = (at, *self.entries(at.path))
        if offsets := [place.start for place in places if place.path == macro.path]:
            return any(macro.start <= offset < macro.undefined_at for offset in offsets)
        return macro.undefined_at > len(macro.source.data)

    def macro_around(self, at: Place) -> Macro | None:
        """The macro whose `#define` holds this place."""
        source = self.source(at.path)
        directive = source.directive_at(at.start)
        if directive is None or directive.name != b"define":
            return None
        macros = self.macros_in(at.path).get(source.text.after(directive.rest)[0], ())
        return next((macro for macro in macros if macro.end == directive.end), None)

    def users_of(self, macro: Macro) -> list[str]:
        """The files that may spell a macro's name. A private one is used in its file, or in a list."""
        if _is_private(macro):
            return self.spelling(macro.name, self.closure(macro.path))
        return self.holders([macro.name])

    def find_users(self, macros: Iterable[Macro]) -> None:
        """Search for all of them in one pass, ahead of `users_of`."""
        self.holders([macro.name for macro in macros if not _is_private(macro)])

    def names_a_file(self, at: Place) -> bool:
        """Whether this place is within the angle brackets of an include."""
        return any(each.start <= at.start < each.end for each in self.includes.of(at.path))


def _is_private(macro: Macro) -> bool:
    return is_main_file(macro.path) or macro.undefined_at <= len(macro.source.data)
