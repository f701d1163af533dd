"""What one written path names, given where it stands, and how it must be written after the moves."""

import os
import re
from collections.abc import Callable, Sequence

from renamer.lang.buildfiles import contexts
from renamer.lang.buildfiles.anchors import Anchors, Base, is_project_name
from renamer.lang.buildfiles.mentions import VARIABLE, Mention
from renamer.lang.buildfiles.systems import System, is_entry_file
from renamer.lang.buildfiles.targets import OPEN_PART, Target, Targets, glob_regex, stays_within
from renamer.lang.buildfiles.text import Setting, Text
from renamer.lang.cpp.include_system import is_standard_header
from renamer.lang.layout import folder_of, is_within, joined, name_of, reshaped, respelled
from renamer.lang.relocation import OBJECTS, PAGES, Shift

_DOTS = (".", "..")
_BRANCHES = ("main", "master", "HEAD", "dev", "develop", "trunk")


class Reading:
    def __init__(self, text: Text, mention: Mention, holder: str, shift: Shift, anchors: Anchors) -> None:
        self._text, self._mention, self._holder = text, mention, holder
        self._shift, self._anchors = shift, anchors
        self._skipped: list[str] = []  # first parts that are no folders of the repository
        self._names = mention.names
        self._is_link = contexts.is_link(text, mention)
        # The extensions that a tool adds by itself.
        self._implied = PAGES if self._is_link else ("cmake",) * contexts.is_cmake_module(text, mention)
        self._is_object = self._names[-1].rpartition(".")[2] in OBJECTS and mention.setting is Setting.BUILD
        # Prose says which file it means, and not how to get there from here.
        self.is_descriptive = not self._is_link and (
            mention.setting is Setting.PROSE or contexts.is_message(text, mention)
        )
        self.targets = self._find() or self._past_variable()

    def _find(self) -> list[Target]:
        mention, lead = self._mention, self._mention.lead
        if contexts.is_file_tag(self._text, mention) and self._names_holder():
            return [self._holder_itself()]
        if lead == "//" and self._text.data[mention.start - 3 : mention.start - 2] == b":":
            return self._in_address()
        if lead in ("/", "//"):
            return self._from_top()
        if lead:
            return self._from_variable(lead)
        prefix = contexts.added_prefix(self._text, mention)
        if prefix and (base := self._anchors.written(prefix)) and (found := self._search().whole(base)):
            return found
        if self._implied == ("cmake",):
            self.is_descriptive = True  # CMake looks for it in every folder of its module path
            return self._search().anywhere()
        if self._is_lone_word() and not (self._is_link or contexts.takes_folder(self._text, mention)):
            return []
        return self._unanchored()

    def _past_variable(self) -> list[Target]:
        """The files that `src/${arch}/x.cc` may name."""
        names = self._names
        unknown = [index for index, name in enumerate(names[:-1]) if re.fullmatch(VARIABLE, name)]
        if not unknown or self._mention.setting is not Setting.BUILD or "." not in names[-1]:
            return []
        on_the_way = {name for name in names[: unknown[0]] if name not in _DOTS}
        self._skip(unknown[-1] + 1)
        found = [each for each in self._search().anywhere() if on_the_way <= {*each.source.split("/")}]
        return [each._replace(guessed=True) for each in found]

    def _search(self) -> Targets:
        return Targets(self._shift, self._names, self._implied, self._is_object)

    def _is_lone_word(self) -> bool:
        name, mention = self._names[0], self._mention
        has_slash = mention.is_folder and mention.setting is not Setting.STRING
        return len(self._names) == 1 and "." not in name.strip(".") and not has_slash

    def _names_holder(self) -> bool:
        """A tag with the wrong folder still follows the file's name, if that changes."""
        name = name_of(self._holder)
        fits = ("/" + self._holder).endswith("/" + "/".join(self._names[-2:]))
        return fits or self._names[-1] == name != name_of(self._shift.after(self._holder))

    def _holder_itself(self) -> Target:
        """Whatever folders come first, those that fit the file's path are its own."""
        parts = self._holder.split("/")
        shared = max(count for count in range(1, len(parts) + 1) if self._names[-count:] == parts[-count:])
        self._skip(len(self._names) - shared)
        base = self._anchors.fixed("/".join(parts[:-shared]))
        return Target(self._holder, self._holder, self._shift.after(self._holder), base, shared)

    def _skip(self, count: int) -> None:
        self._skipped, self._names = self._skipped + self._names[:count], self._names[count:]

    def _in_address(self) -> list[Target]:
        """A web address of this project's file on its main branch; any other is fixed, or another's."""
        names = self._names
        if len(names) < 6 or names[3] not in ("blob", "tree", "raw") or names[4] not in _BRANCHES:
            return []
        if not any(is_project_name(self._shift, word) for word in re.split(r"[-_.]", names[2].lower())):
            return []
        self._skip(5)
        return self._search().whole(Base("", ""))

    def _from_top(self) -> list[Target]:
        if self._text.system is System.PATTERNS:
            return self._first([self._pattern_base()])
        if self._is_lone_word() and not self._is_link:
            return []  # /lib, /tmp
        if self._is_link:
            return self._first(self._anchors.around[::-1])
        found = self._first([Base("", "")])
        may_be_route = self._mention.setting is Setting.STRING
        return [each for each in found if not (may_be_route and each.is_folder)]

    def _pattern_base(self) -> Base:
        return Base("", "") if name_of(self._holder) == "CODEOWNERS" else self._anchors.own

    def _from_variable(self, lead: str) -> list[Target]:
        if (base := self._anchors.of(lead)) and (found := self._first([base])):
            return found
        if self._is_object:
            return self._objects_elsewhere()
        if self._anchors.is_generated(lead) or all(name in _DOTS for name in self._names):
            return []
        if self._is_lone_word() and self._mention.setting is not Setting.BUILD:
            return []
        return self._from_unknown_variable(lead)

    def _from_unknown_variable(self, lead: str) -> list[Target]:
        is_bare = len(self._names) == 1
        found = self._all([self._start(), *self._anchors.around[1:]])
        if self._names[0] not in _DOTS and (is_bare or not found):
            near = {each.source for each in found}
            found += [each for each in self._anywhere() if each.source not in near]
        about = [each for each in found if self._anchors.is_about(lead, each.source)]
        if is_bare and self._mention.setting is Setting.STRING:
            # `join(folder, "table.csv")` may be about any folder; `data_dir` is about `data`.
            return [
                each._replace(guessed=each.guessed and self._anchors.is_about(lead, "")) for each in about
            ]
        if about or not is_bare:
            return [each._replace(guessed=False) for each in about] or found
        return [each._replace(guessed=True) for each in found if not each.is_folder]

    def _unanchored(self) -> list[Target]:
        anchors, system = self._anchors, self._text.system
        if system is System.PATTERNS and self._mention.setting is Setting.BUILD:
            if len(self._names) == 1 and not self._mention.is_folder:
                self.is_descriptive = True  # a bare name matches in any folder
                return self._anywhere() or self._first([self._pattern_base()])
            return self._first([self._pattern_base()])
        start = self._start()
        is_relative = self._is_link or (self._names[0] in _DOTS and not self._is_run_from_anywhere())
        if is_relative and (found := self._first([start])):
            return found
        if all(name in _DOTS for name in self._names) or self._is_lone_word():
            return self._first([start, *anchors.around[-1:]])
        bases = [start, *anchors.searched, *anchors.around[1:]]
        if self._is_run_from_anywhere():
            found = self._all([start, anchors.around[-1]]) or self._first(bases)
        else:
            found = self._first(bases)
        if self._is_object and not found:
            return self._objects_elsewhere()
        if len(self._names) == 1 and self._is_own_relative() and not self._is_link:
            own = {start.old, *(base.old for base in anchors.searched)}
            found = [each._replace(guessed=each.base.old not in own) for each in found]
        return found or self._anywhere()

    def _start(self) -> Base:
        """The file's own folder. Only paths that surely start there go with the file when it leaves."""
        climbs = self._names[0] == ".." and any(name not in _DOTS for name in self._names)
        is_entry = is_entry_file(self._holder) and not self.is_descriptive
        return self._anchors.own if self._is_link or is_entry or climbs else self._anchors.around[0]

    def _is_run_from_anywhere(self) -> bool:
        """Whether the path may as well start from the root as from the file's folder."""
        loose = self._text.system in (System.SHELL, System.DATA, System.SOURCE)
        return loose and not (self.is_descriptive or self._is_link or is_entry_file(self._holder))

    def _first(self, bases: Sequence[Base]) -> list[Target]:
        return next(filter(None, (find(base) for find in self._finders() for base in bases)), [])

    def _all(self, bases: Sequence[Base]) -> list[Target]:
        for find in self._finders():
            if found := {each.source: each for base in reversed(bases) for each in find(base)}:
                longest = max(each.length for each in found.values())
                return [each for each in found.values() if each.length == longest]
        return []

    def _finders(self) -> list[Callable[[Base], list[Target]]]:
        search = self._search()
        return [search.whole, lambda base: list(filter(self._rest_is_a_path, search.folders(base)))]

    def _rest_is_a_path(self, target: Target) -> bool:
        """Whether what follows an existing folder lies in it, unlike the rest of `input/output`."""
        named = [name for name in self._names[: target.length] if name not in _DOTS]
        rest = self._names[target.length :]
        if joined(target.old, rest[0]) in self._shift.submodules:
            return False
        if any(map(OPEN_PART.search, rest)):
            if target.old == target.new and "*" not in "".join(rest) and not OPEN_PART.search(rest[-1]):
                return False  # the file behind the variable may move
            return bool(named) or self._is_own_relative()
        if self._search().anywhere():
            return False
        if not named:
            return self._is_own_relative()
        return len(named) > 1 or (self._mention.setting is Setting.BUILD and "." in rest[-1])

    def _is_own_relative(self) -> bool:
        return self._is_link or (self._mention.setting is Setting.BUILD and is_entry_file(self._holder))

    def _anywhere(self) -> list[Target]:
        is_bare = len(self._names) == 1
        if is_bare and is_standard_header(self._names[0]):
            return []
        search = self._search()
        found = search.anywhere() or search.folders_anywhere()
        found = [each for each in found if each.source not in self._shift.rules.exclude] or found
        below = [each for each in found if is_within(each.source, folder_of(self._holder))]
        found = below or found
        is_sole = len(found) == 1 and bool(below or self._mention.lead)
        if is_bare and is_entry_file(self._holder) and not is_sole:
            # A build file gets to another folder only by naming it.
            found = [
                each for each in found if os.fsencode(name_of(folder_of(each.source))) in self._text.words
            ]
        return [each._replace(guessed=True) for each in found]

    def _objects_elsewhere(self) -> list[Target]:
        """`build/src/x.o` and `obj/x.o` are made from `src/x.cc`."""
        bases = [self._start(), *self._anchors.searched, *self._anchors.around[1:]]
        while True:
            if found := self._first(bases) or self._anywhere():
                return found
            if len(self._names) == 1:
                return []
            self._skip(1)

    def rewritten(self, target: Target) -> list[str]:
        """The mention's parts, for it to name this target after the moves."""
        spelling, rest = "/".join(self._names[: target.length]), self._names[target.length :]
        base = target.base
        if base == self._anchors.around[0] and self._goes_with_holder(target):
            base = self._anchors.own
        if self._is_name_only(target):
            new = reshaped(spelling, target.old, target.new)
        elif self.is_descriptive and not stays_within(target._replace(base=base)) and ".." not in self._names:
            depth = target.old.count("/") - spelling.count("/")
            new = target.new.split("/", min(depth, max(target.new.count("/") - 1, 0)))[-1]
        else:
            new = respelled(spelling, target.old, target.new, base.old, base.new)
        if contexts.is_install_place(self._text, self._mention) and new.split("/")[0] != self._names[0]:
            new = spelling  # `include` there is the installation's folder, and not the repository's
        return [*self._skipped, *([] if new == "." and rest else new.split("/")), *rest]

    def _goes_with_holder(self, target: Target) -> bool:
        """Whether it names a neighbour that moves along with this file."""
        own = self._anchors.own
        return own.old != own.new and target.old != target.new and is_within(target.new, own.new)

    def _is_name_only(self, target: Target) -> bool:
        if len(self._names) > 1 or self._mention.lead:
            return bool(self._skipped) and len(self._names) == 1 and self._is_object
        # An object with a rule of its own that names the source does not mirror the source's folder.
        has_own_rule = (
            self._is_object and target.guessed and name_of(target.source).encode() in self._text.data
        )
        return has_own_rule or (self.is_descriptive and not target.is_folder)

    def doubt(self, target: Target) -> str:
        """Why following this lone target would be a guess, or ""."""
        if self.is_descriptive:
            return ""
        if self._gains_files(target):
            return f"is a glob that would also reach what {target.new or 'the root'} holds already"
        if not target.guessed:
            return ""
        is_bare = len(self._names) == 1
        if is_bare and not self._is_object and not self._lists_own_files(target):
            return f"may refer to {target.source}"
        keeps_folder = folder_of(target.new) == self._shift.folder_after(folder_of(target.old))
        if not stays_within(target) or (is_bare and not keeps_folder and not self._is_name_only(target)):
            return f"may refer to {target.source}, from a folder that is not known"
        return ""

    def _gains_files(self, target: Target) -> bool:
        rest = self._names[target.length :]
        if self._mention.setting is not Setting.BUILD or "*" not in "".join(rest) or target.old == target.new:
            return False
        reaches = glob_regex(joined(target.new, "/".join(rest))).fullmatch
        return any(
            reaches(path) and path not in self._shift.moves for path in self._shift.start.under(target.new)
        )

    def _lists_own_files(self, target: Target) -> bool:
        """A build file's bare names get their folder from a prefix or a loop, and a script's from `cd`."""
        if self._text.system is System.SHELL:
            return b"cd " + os.fsencode(folder_of(target.source)) in self._text.data
        is_build = self._text.system in (System.CMAKE, System.MAKE, System.SCRIPTED)
        return is_build and not self._mention.lead and is_within(target.source, folder_of(self._holder))
