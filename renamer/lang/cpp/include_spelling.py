"""How to spell an include after a move: in the form that it has, from a folder that is searched."""

import os
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from renamer.lang.cpp.includes import Found, Include, Includes
from renamer.lang.filetypes import language_of
from renamer.lang.layout import ancestors, folder_of, is_within, joined, relative, respelled
from renamer.lang.relocation import Shift
from renamer.model import Edit, EditKind, Finding

_SOURCES_SAMPLED = 40


class Site(NamedTuple):
    path: str
    include: Include
    live: bool  # the preprocessor reads it
    prose: bool  # nothing reads it

    def finding(self, reason: str, rule: int, code: str = "", fix: str = "") -> Finding:
        return Finding(self.path, self.include.start, self.include.spelling, reason, rule, code, fix=fix)

    def edit(self, spelling: str, rule: int) -> Edit:
        return Edit(
            self.path, self.include.start, self.include.end, os.fsencode(spelling), EditKind.INCLUDE, rule
        )


class Speller:
    def __init__(self, now: Includes, final: Includes, pending: Shift) -> None:
        self._now, self._final, self._pending = now, final, pending
        self._bases_used: dict[str, set[str]] = {}

    def respell(self, site: Site, found: Found, shift: Shift, holder: str) -> str | None:
        """None where `<>` can no longer reach the header."""
        written = site.include.spelling
        if found.path not in shift.moves and holder not in shift.moves and found.path.endswith("/" + written):
            return written
        new = self._spelling_from_base(site, written.replace("\\", "/"), found, shift, holder)
        return new and new.replace("/", "\\") if "\\" in written else new

    def _spelling_from_base(
        self, site: Site, spelling: str, found: Found, shift: Shift, holder: str
    ) -> str | None:
        old = joined(found.base, spelling)
        new = shift.place_after(old) if old == found.path else _through_link(old, found.path, shift)
        folder, base = folder_of(shift.after(holder)), shift.folder_after(found.base)
        is_beside = not site.include.angled and found.base == folder_of(holder)
        if is_beside and (beside := self._from_own_folder(site, spelling, old, new, found.base, folder)):
            return beside
        if is_within(new, base) or ".." in spelling.split("/"):
            return respelled(spelling, old, new, found.base, base)
        for other in self._other_bases(site, new, folder):
            return relative(new, other)
        return None if site.include.angled else respelled(spelling, old, new, found.base, folder)

    def _from_own_folder(
        self, site: Site, spelling: str, old: str, new: str, base: str, folder: str
    ) -> str | None:
        """From the includer's new `folder`; None where a spelling from an include folder is more alike."""
        beside = respelled(spelling, old, new, base, folder)
        if spelling.startswith("../"):
            return self._dotted(site.path, beside)
        if beside == spelling or spelling.startswith("./") or "/" not in spelling + beside:
            return beside
        if beside.startswith("../"):
            for entered in self._other_bases(site, new, folder):
                if not is_within(old, entered):
                    return relative(new, entered)
            if (
                beside.startswith("../../")
                and (habitual := self._habitual_base(site, new, folder)) is not None
            ):
                return relative(new, habitual)
        # A bare name is meant from the file's own folder, unless the settings say more.
        may_use_base = is_within(new, base) and ("/" in spelling or self._now.search_path(site.path))
        return None if may_use_base and self.is_known_base(base, site.path, folder) else beside

    def _other_bases(self, site: Site, new: str, folder: str) -> Iterator[str]:
        if search := self._final.search_path(self._pending.after(site.path)):
            return (
                base
                for base in (search.angled if site.include.angled else search.quoted)
                if is_within(new, base)
            )
        return (base for base in ancestors(new) if self._final.is_searched(base, folder))

    def _habitual_base(self, site: Site, new: str, folder: str) -> str | None:
        """Where the neighbours' includes start from, if this file never climbs with `../` either."""
        if any(each.spelling.startswith("../") for each in self._now.of(site.path)):
            return None
        above = (base for base in ancestors(new) if is_within(folder, base))
        return next((base for base in above if base in self._used_below(base, folder)), None)

    def _dotted(self, path: str, spelling: str) -> str:
        """Write `./` where a `../` goes, if that is the file's habit."""
        habit = not spelling.startswith(".") and any(
            each.spelling.startswith("./") for each in self._now.of(path)
        )
        return "./" + spelling if habit else spelling

    def is_known_base(self, base: str, path: str, folder: str | None = None) -> bool:
        """Whether this file, in `folder`, searches `base`: by its settings or its neighbours' includes."""
        folder = folder_of(path) if folder is None else folder
        if search := self._now.search_path(path):
            return base in search.quoted
        return self._now.is_searched(base, folder) or (
            is_within(folder, base) and base in self._used_below(base, folder)
        )

    def _used_below(self, base: str, folder: str) -> set[str]:
        if base not in self._bases_used:
            near = chain(self._now.layout.under(folder), self._now.layout.under(base))
            sources = (path for path in near if folder_of(path) != base and language_of(path) == "cpp")
            self._bases_used[base] = {
                found.base
                for path in islice(sources, _SOURCES_SAMPLED)
                for each in self._now.of(path)
                for found in self._now.look_up(path, each.spelling, each.angled).found[:1]
            }
        return self._bases_used[base]


def _through_link(spelled: str, real: str, shift: Shift) -> str:
    """The new path of `real`, by way of the link to a folder that `spelled` passes through."""
    link = next(folder for folder in ancestors(spelled) if folder in shift.start)
    depth = spelled.count("/") - link.count("/")
    target = shift.folder_after(next(islice(ancestors(real), depth - 1, None), ""))
    new = shift.after(real)
    return joined(shift.after(link), relative(new, target)) if is_within(new, target) else new
