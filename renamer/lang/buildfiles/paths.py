"""Keeping the paths in build files, documents, comments and strings in step with moved files."""

import os
from collections.abc import Iterator, Sequence

from renamer.lang.buildfiles.anchors import Anchors
from renamer.lang.buildfiles.generated import follow_outputs
from renamer.lang.buildfiles.globs import follow_globs
from renamer.lang.buildfiles.labels import LABEL, label_of, package_of, relabelled
from renamer.lang.buildfiles.links import follow_links
from renamer.lang.buildfiles.mentions import Mention, Scanner, stems_of
from renamer.lang.buildfiles.reading import Reading
from renamer.lang.buildfiles.systems import System
from renamer.lang.buildfiles.targets import Target
from renamer.lang.buildfiles.text import Setting, Text
from renamer.lang.cpp.includes import written_includes
from renamer.lang.layout import ancestors, folder_of, joined, name_of
from renamer.lang.relocation import Relocation, Shift, relocation_of
from renamer.model import Edit, EditKind, Finding, Moves, Proposal
from renamer.repo.tree import Tree
from renamer.rules.rule import Rules


def follow_moves(tree: Tree, rules: Rules, moves: Moves) -> Proposal:
    relocation = relocation_of(tree, rules, moves)
    scanner = Scanner([*moves.pending, *moves.retired])
    proposal = Proposal.empty()
    for path, spans in relocation.lines.items():
        if spans := _outside_includes(tree.read(path), spans):
            _FileFollower(relocation, path, proposal).follow(scanner, spans)
    proposal.extend(follow_outputs(relocation, proposal))
    proposal.undecided.extend(_stranded_submodules(relocation))
    proposal.edits.extend(follow_links(relocation))
    proposal.extend(follow_globs(relocation, scanner))
    return proposal


def _stranded_submodules(relocation: Relocation) -> Iterator[Finding]:
    shift = relocation.pending
    for submodule in sorted(shift.submodules) if shift.folder_moves else ():
        if move := next(filter(None, map(shift.folder_moves.get, ancestors(submodule))), None):
            reason = "is a submodule, which would stay behind"
            fix = "answer `keep` to move the rest, then move it with `git mv`"
            yield Finding(submodule, 0, submodule, reason, move.rule, "submodule", fix=fix)


def _outside_includes(data: bytes, spans: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """Includes have a search path, and are followed by that."""
    rest = []
    for start, end in spans:
        for include in written_includes(data, start, end):
            if data[start : include.start - 1].strip() != b"#include":
                rest.append((start, include.start))
            start = include.end + 1
        if data[start:end].strip():
            rest.append((start, end))
    return rest


class _FileFollower:
    def __init__(self, relocation: Relocation, path: str, proposal: Proposal) -> None:
        self._relocation, self._proposal = relocation, proposal
        self._text = Text(path, relocation.tree.read(path))
        self._views = [
            (shift, holder, Anchors(self._text, holder, shift)) for shift, holder in relocation.views(path)
        ]
        # A path from a file that leaves its folder starts with `..` or with something in that folder.
        shift, holder, _ = self._views[-1]
        self._own_stems = shift.start.stems_in(folder_of(holder)) if path in relocation.travellers else set()

    def follow(self, scanner: Scanner, spans: Sequence[tuple[int, int]]) -> None:
        labels_end = 0
        for mention in scanner.mentions(self._text, spans, self._matters):
            if mention.start >= labels_end:
                labels_end = self._follow_label(mention)
            if mention.start >= labels_end:
                self._follow(mention)

    def _matters(self, token: bytes) -> bool:
        stems = stems_of(token)
        return not (self._relocation.stems.isdisjoint(stems) and self._own_stems.isdisjoint(stems))

    def _follow_label(self, mention: Mention) -> int:
        """Return where the label around this mention ends; 0 if there is none."""
        data = self._text.data
        slashes = data.rfind(b"//", mention.start - len(self._text.line_before(mention.start)), mention.start)
        label = LABEL.match(data, slashes) if slashes >= 0 else None
        if label is None or label.end() < mention.end:
            in_other_repository = (
                self._text.system is System.BAZEL and slashes >= 0 and data[slashes - 1 : slashes].isalnum()
            )
            return mention.end if in_other_repository and b'"' not in data[slashes : mention.start] else 0
        for shift, _, _ in self._views:
            if (outcome := relabelled(label, shift)) and os.fsencode(outcome[0]) != label[0]:
                new, rule = os.fsencode(outcome[0]), shift.rule_for(outcome[1])
                self._proposal.edits.append(
                    Edit(self._text.path, *label.span(), new, self._kind(mention), rule)
                )
                return label.end()
        if label[2]:
            self._leave(mention, "refers to a target, or to another package's file")
        return label.end() if label[2] else 0

    def _read(self, mention: Mention) -> tuple[Reading, Shift, str]:
        """What a path named before an earlier run counts only if it names nothing as sure now."""
        shift, holder, anchors = self._views[0]
        now = Reading(self._text, mention, holder, shift, anchors), shift, holder
        sureness = _sureness(now[0].targets, mention)
        if all(sureness) or len(self._views) == 1:
            return now
        shift, holder, anchors = self._views[1]
        earlier = Reading(self._text, mention, holder, shift, anchors)
        _, names_whole_path, _ = sureness
        if names_whole_path and not any(
            self._relocation.was_surely_at(each.source) for each in earlier.targets
        ):
            return now
        return (earlier, shift, holder) if _sureness(earlier.targets, mention) > sureness else now

    def _follow(self, mention: Mention) -> None:
        reading, shift, holder = self._read(mention)
        outcomes = [(target, reading.rewritten(target)) for target in reading.targets]
        changed = [(target, names) for target, names in outcomes if names != mention.names]
        if split := next((each.old for each in reading.targets if each.old in shift.split_folders), None):
            rule = shift.split_folders[split].rule
            self._doubt(
                mention, reading, f"refers to {split}, whose files do not all go to one folder", rule, None
            )
        elif changed:
            target, names = changed[0]
            edit = self._edit(mention, names, target, shift, holder)
            if len({tuple(names) for _, names in outcomes}) > 1:
                reason = "may refer to " + " or ".join(each.source for each in reading.targets[:3])
            else:
                reason = reading.doubt(target)
            if reason:
                self._doubt(mention, reading, reason, edit.rule, edit, blocks=not shift.retired)
            else:
                self._proposal.edits.append(edit)
        elif not reading.targets:
            self._leave(mention, "is not the path of what moves")
        elif all(each.old == each.new for each in reading.targets):
            self._leave(mention, f"refers to {reading.targets[0].source}")

    def _edit(
        self, mention: Mention, names: Sequence[str], target: Target, shift: Shift, holder: str
    ) -> Edit:
        start, end, new = mention.change_to(names, self._text.data)
        if self._needs_label(mention, target, shift, holder):
            start = mention.start - (self._text.data[mention.start - 1] == ord(":"))
            end, new = mention.end, os.fsencode(label_of(shift.end, target.new))
        return Edit(
            self._text.path, start, end, new, self._kind(mention), shift.rule_for(target.source, holder)
        )

    def _needs_label(self, mention: Mention, target: Target, shift: Shift, holder: str) -> bool:
        """Bazel reaches another package's file only by its label."""
        if name_of(holder) not in ("BUILD", "BUILD.bazel") or mention.setting is not Setting.BUILD:
            return False
        is_own_file = (
            target.old == joined(folder_of(holder), "/".join(mention.names)) and not target.is_folder
        )
        return is_own_file and package_of(shift.end, target.new) != folder_of(shift.after(holder))

    def _kind(self, mention: Mention) -> EditKind:
        if mention.setting is Setting.PROSE:
            return EditKind.DOC if self._text.system is System.DOCUMENT else EditKind.COMMENT
        return EditKind.STRING if mention.setting is Setting.STRING else EditKind.BUILD

    def _finding(self, mention: Mention, reason: str, rule: int, code: str) -> Finding:
        written = os.fsdecode(self._text.data[mention.start : mention.end])
        return Finding(self._text.path, mention.start, written, reason, rule, code)

    def _doubt(
        self,
        mention: Mention,
        reading: Reading,
        reason: str,
        rule: int,
        edit: Edit | None,
        blocks: bool = True,
    ) -> None:
        finding = self._finding(mention, reason, rule, "ambiguous-path")
        is_data = self._text.system in (System.DATA, System.SOURCE) and all(
            each.guessed for each in reading.targets
        )
        if mention.setting is Setting.PROSE or reading.is_descriptive or (is_data and not mention.lead):
            self._proposal.left.append(finding)
        else:
            fix = "write the path in full, or from a variable that this file sets"
            self._proposal.undecided.append(finding._replace(edit=edit, blocks=blocks, fix=fix))

    def _leave(self, mention: Mention, reason: str) -> None:
        """Report a namesake of what moves: if shaped like a path, or a whole literal."""
        name = mention.names[-1]
        rule = self._relocation.pending.namesakes.get(name)
        region = self._text.region_at(mention.start) if mention.setting is Setting.STRING else None
        is_literal = region is not None and region[:2] == (mention.start - 1, mention.end + 1)
        if rule is not None and ("." in name or len(mention.parts) > 1 or is_literal):
            self._proposal.left.append(self._finding(mention, reason, rule, "other-file"))


def _sureness(targets: Sequence[Target], mention: Mention) -> tuple[bool, bool, bool]:
    whole = any(each.length == len(mention.parts) for each in targets)
    return bool(targets), whole, not all(each.guessed for each in targets)
