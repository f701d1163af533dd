"""Each include keeps the header that it has, or the reason why it may not is reported."""

import os
from collections.abc import Sequence
from itertools import islice

from renamer.lang.cpp.include_spelling import Site, Speller
from renamer.lang.cpp.include_system import is_installed_header, is_standard_header
from renamer.lang.cpp.includes import Found, Includes, Resolution, is_live, written_includes
from renamer.lang.filetypes import is_document, language_of
from renamer.lang.layout import ancestors, folder_of, joined, name_of, relative, respelled
from renamer.lang.relocation import Relocation, Shift
from renamer.model import Edit, EditKind, Finding, Place, Proposal
from renamer.repo.search import is_utf16

_CHOICES_SHOWN = 3
_SET_INCLUDE_DIRS = "set `include-dirs` in the rules"


class IncludeFollower:
    def __init__(self, relocation: Relocation, proposal: Proposal) -> None:
        self._relocation, self._proposal = relocation, proposal
        tree, rules, self._pending = relocation.tree, relocation.rules, relocation.pending
        self.now = Includes(tree, rules)
        self._earlier = Includes(tree, rules, relocation.retired.start)
        self._final = Includes(tree, rules, self._pending.end, self._pending.folder_after)
        self._old_names = {name_of(old): move for old, move in self._pending.moves.items()}
        self._speller = Speller(self.now, self._final, self._pending)

    def follow(self, path: str, spans: Sequence[tuple[int, int]]) -> None:
        data = self._relocation.tree.read(path)
        is_cpp = language_of(path) == "cpp"
        for start, end in spans:
            for include in written_includes(data, start, end):
                live = is_cpp and is_live(data, include)
                self._follow(Site(path, include, live, prose=not live and (is_cpp or is_document(path))))

    def refuse_utf16(self, path: str) -> None:
        """Such a file cannot be edited, so it may not leave the headers that it names from its folder."""
        shift, data = self._pending, self._relocation.tree.read(path)
        if path not in shift.moves or language_of(path) != "cpp" or not is_utf16(data):
            return
        before, after = folder_of(path), folder_of(shift.after(path))
        for include in written_includes(data.decode("utf-16", "replace").encode()):
            header = joined(before, include.spelling)
            if header in shift.start and shift.after(header) != joined(after, include.spelling):
                reason = f"is UTF-16, and its include of {header} would need an edit"
                finding = Finding(path, 0, include.spelling, reason, shift.rule_for(path), "utf-16")
                self._proposal.conflicts.append(finding._replace(fix="convert the file to UTF-8 first"))

    def _follow(self, site: Site) -> None:
        resolution = self._look_up(self.now, site.path, site)
        for shift, holder in islice(self._relocation.views(site.path), 1, None):
            if self._follow_stale(site, resolution, shift, holder):
                return
        if resolution.found:
            self._keep_header(site, resolution, self._pending, site.path)
        elif site.live and not site.include.angled and site.include.spelling.startswith(("./", "../")):
            self._keep_place(site)
        else:
            self._check_not_captured(site)
            self._leave(site, "refers to a header from outside the repository")

    def _look_up(self, includes: Includes, holder: str, site: Site) -> Resolution:
        spelling, angled = site.include.spelling, site.include.angled
        if site.include.skips_own:
            inferred = includes.infer(folder_of(holder), spelling, angled)
            return inferred._replace(found=tuple(each for each in inferred.found if each.path != holder))
        resolution = includes.look_up(holder, spelling, angled)
        if resolution.inferred and not angled and self._is_made_beside(joined(folder_of(holder), spelling)):
            return Resolution()
        if resolution.found or site.live:
            return resolution
        # Another language's includes need not go by the C++ search path.
        return includes.infer(folder_of(holder), spelling, angled)

    def _is_made_beside(self, path: str) -> bool:
        """Whether the build generates this file, which git then ignores."""
        tree = self._relocation.tree
        is_unlisted = path not in tree and path not in tree.removed
        return path + ".in" in tree or (is_unlisted and os.path.isfile(tree.root / path))

    def _keep_place(self, site: Site) -> None:
        """Follow a relative path to what the tree does not list: a submodule's header, or a generated one."""
        spelling, shift = site.include.spelling, self._pending
        before, after = folder_of(site.path), folder_of(shift.after(site.path))
        old = joined(before, spelling)
        new = respelled(spelling, old, shift.place_after(old), before, after)
        if new != spelling:
            self._proposal.edits.append(site.edit(new, shift.rule_for(site.path, *ancestors(old))))

    def _follow_stale(self, site: Site, current: Resolution, shift: Shift, holder: str) -> bool:
        """Follow an include that names nothing now, but did before an earlier run."""
        if current.found and current.found[0].path in self._relocation.moves.retired:
            current = Resolution()  # it names the alias that the run left behind
        if current.found and not current.inferred:
            return False
        earlier = self._look_up(self._earlier, holder, site)
        if not earlier.found or earlier.or_outside or self._is_outside_header(site):
            return False
        retired = self._relocation.moves.retired
        if holder == site.path and not any(each.path in retired for each in earlier.found):
            return False
        if current.found:  # by a guess, which a header that surely was beside this file beats
            is_guess = not self._speller.is_known_base(current.found[0].base, site.path)
            if earlier.inferred or not is_guess or not self._relocation.was_surely_at(earlier.found[0].path):
                return False
        self._keep_header(site, earlier, shift, holder)
        return True

    def _keep_header(self, site: Site, resolution: Resolution, shift: Shift, holder: str) -> None:
        found, old = resolution.found, site.include.spelling
        spellings = [self._speller.respell(site, each, shift, holder) for each in found]
        changed = [(each, new) for each, new in zip(found, spellings, strict=True) if new != old]
        if not changed:
            self._check_same_header(site, old, found, shift, holder)
            if not any(each.path in shift.moves for each in found):
                self._leave(site, f"refers to {found[0].path}")
            return
        header, spelling = changed[0]
        rule = shift.rule_for(header.path, holder)
        if spelling is None:
            quoted = os.fsencode(f'"{relative(shift.after(header.path), folder_of(shift.after(holder)))}"')
            edit = Edit(
                site.path, site.include.start - 1, site.include.end + 1, quoted, EditKind.INCLUDE, rule
            )
            self._doubt(
                site, f"cannot reach {shift.after(header.path)} from a known include folder", shift, edit
            )
        elif len(set(spellings)) > 1 or resolution.or_outside:
            self._doubt(site, _ambiguity(found, resolution.or_outside), shift, site.edit(spelling, rule))
        elif self._check_same_header(site, spelling, found, shift, holder):
            self._proposal.edits.append(site.edit(spelling, rule))

    def _check_same_header(
        self, site: Site, spelling: str, found: Sequence[Found], shift: Shift, holder: str
    ) -> bool:
        """Report an include that would find another header first."""
        if not site.live or site.include.skips_own:
            return True
        final = self._final.look_up(shift.after(holder), spelling, site.include.angled)
        expected = {shift.after(each.path) for each in found}
        if len(found) > 1 and final.found and not final.inferred:  # the move would settle it, perhaps wrongly
            self._doubt(
                site, _ambiguity(found), shift, site.edit(spelling, shift.rule_for(holder, *expected))
            )
            return False
        rivals = [each for each in final.found if each.path not in expected]
        if final.inferred and not all(self._speller.is_known_base(each.base, site.path) for each in rivals):
            settled = self._speller.is_known_base(found[0].base, site.path)
            rivals = [
                each for each in rivals if not settled or self._speller.is_known_base(each.base, site.path)
            ]
        if not rivals or (shift.retired and spelling == site.include.spelling):
            return True
        rival = rivals[0].path
        rule = shift.rule_for(found[0].path, shift.end.origin(rival), holder)
        reason = f"find {rival} instead of {shift.after(found[0].path)}"
        if final.inferred:
            self._doubt(site, f"may {reason}", shift, site.edit(spelling, rule))
        else:
            self._refuse(site, f"would {reason}", rule, shift.end.origin(rival))
        return False

    def _check_not_captured(self, site: Site) -> None:
        """Report an include of a library's or a generated header that would find one of the repository's."""
        spelling, shift = site.include.spelling, self._pending
        final = self._final.look_up(shift.after(site.path), spelling, site.include.angled)
        if not site.live or site.include.skips_own or not final.found:
            return
        rival, base = final.found[0]
        is_searched = self._final.is_searched(base, folder_of(shift.after(site.path)))
        if final.inferred and not is_searched and not self._speller.is_known_base(base, site.path):
            return
        rule = shift.rule_for(shift.end.origin(rival), site.path)
        reason = f"would find {rival} instead of a header from elsewhere"
        if self._is_outside_header(site):
            self._refuse(site, reason, rule, shift.end.origin(rival))
        else:
            self._doubt(site, reason, shift, site.edit(spelling, rule))

    def _is_outside_header(self, site: Site) -> bool:
        spelling = site.include.spelling
        generated = self._relocation.tree.named(name_of(spelling) + ".in")
        return bool(generated) or is_standard_header(spelling) or is_installed_header(spelling)

    def _leave(self, site: Site, reason: str) -> None:
        if move := self._old_names.get(name_of(site.include.spelling)):
            self._proposal.left.append(site.finding(reason, move.rule, "other-file"))

    def _doubt(self, site: Site, reason: str, shift: Shift, edit: Edit) -> None:
        finding = site.finding(reason, edit.rule, "ambiguous-include", _SET_INCLUDE_DIRS)
        if site.prose:
            self._proposal.left.append(finding)
        else:
            changes = edit.new != os.fsencode(site.include.spelling)
            self._proposal.undecided.append(
                finding._replace(edit=edit if changes else None, blocks=not shift.retired)
            )

    def _refuse(self, site: Site, reason: str, rule: int, rival: str) -> None:
        finding = site.finding(
            reason, rule, "other-header", "choose another path, or spell the include in full first"
        )
        self._proposal.conflicts.append(finding._replace(related=(Place(rival),)))


def _ambiguity(found: Sequence[Found], or_outside: bool = False) -> str:
    choices = [each.path for each in found[:_CHOICES_SHOWN]] + ["a library's header"] * or_outside
    return "may refer to " + " or ".join(choices)
