"""What the user has said, applied to a proposal: answers, kept lines and excluded files."""

from collections.abc import Mapping

from renamer.lang.filetypes import is_changelog
from renamer.lang.table import Codebase
from renamer.model import Edit, EditKind, Finding, Place, Proposal
from renamer.plan.index import KEEP, is_kept
from renamer.rules.loader import rules_text

_HARMLESS_IF_STALE = (EditKind.COMMENT, EditKind.DOC, EditKind.STRING)
_KEPT = "is marked `renamer: keep`"


class Settler:
    def __init__(self, code: Codebase, default: str, answers: Mapping[Place, bool]) -> None:
        self.tree, self.rules, self.default, self.answers = code.tree, code.rules, default, answers
        self._limits: dict[str, tuple[list[tuple[int, int]], bool, bool]] = {}

    def settle(self, proposal: Proposal) -> Proposal:
        settled = Proposal([], [], [], [])
        settled.left.extend(
            found for found in proposal.left if not self._is_rules_text(found.path, found.start)
        )
        settled.conflicts.extend(proposal.conflicts)
        edits = list(proposal.edits)
        for found in proposal.undecided:
            if self._is_rules_text(found.path, found.start):
                continue
            if reason := self._why_untouchable(
                found.path, found.start, found.code in ("ambiguous", "foreign")
            ):
                settled.left.append(found._replace(reason=reason, code="kept", edit=None))
            elif (answer := self.answer(found)) == "rename" and found.edit:
                edits.append(found.edit)
            elif answer == "rename" or self._own_answer(found) == "keep":
                reason = f"is kept as answered: {found.reason}"
                settled.left.append(found._replace(reason=reason, code="kept", edit=None))
            else:
                settled.undecided.append(found._replace(blocks=False) if answer else found)
        for edit in edits:
            self._admit(edit, settled)
        return settled

    def answer(self, found: Finding) -> str:
        """The user's word on an undecided occurrence: "rename", "keep" or ""."""
        if not found.blocks:
            return ""
        return self._own_answer(found) or self.default

    def _own_answer(self, found: Finding) -> str:
        if (place := Place(found.path, found.start)) in self.answers:
            return "rename" if self.answers[place] else "keep"
        rule = self.rules.renames[found.rule]
        rename, keep = found.path in rule.rename_undecided, found.path in rule.keep_undecided
        if rename and keep:  # the entry that names the file itself beats one for its folder
            return "rename" if {found.path, "/" + found.path} & {*rule.rename_undecided.lines} else "keep"
        return "rename" if rename else "keep" if keep else ""

    def _admit(self, edit: Edit, settled: Proposal) -> None:
        if self._is_rules_text(edit.path, edit.start):
            return
        reason = self._why_untouchable(edit.path, edit.start, edit.kind in _HARMLESS_IF_STALE)
        if not reason and edit.path not in self.rules.exclude:
            settled.edits.append(edit)
            return
        old = self.tree.read(edit.path)[edit.start : edit.end].decode(errors="replace")
        if reason:
            settled.left.append(Finding(edit.path, edit.start, old, reason, edit.rule, "kept"))
        else:
            reason = "this reference would have to change, but its file is excluded"
            fix = "take the file out of `exclude`, or keep the old name"
            settled.conflicts.append(
                Finding(edit.path, edit.start, old, reason, edit.rule, "excluded", fix=fix)
            )

    def _why_untouchable(self, path: str, offset: int, if_excluded: bool) -> str:
        _, has_keep, changelog = self._limits_of(path)
        if has_keep and is_kept(self.tree.read(path), offset):
            return _KEPT
        if changelog:
            return "is in a changelog"
        return "is in an excluded file" if if_excluded and path in self.rules.exclude else ""

    def _is_rules_text(self, path: str, offset: int) -> bool:
        spans = self._limits_of(path)[0]
        return bool(spans) and any(start <= offset < end for start, end in spans)

    def _limits_of(self, path: str) -> tuple[list[tuple[int, int]], bool, bool]:
        if path not in self._limits:
            data = self.tree.read(path) if path in self.tree else b""
            self._limits[path] = rules_text(self.rules, path, data), KEEP in data, is_changelog(path)
        return self._limits[path]
