"""The verdict on each occurrence outside code: comments, documents, data and other languages."""

from collections.abc import Mapping
from functools import cached_property

from renamer.lang.docs.foreign import (
    in_foreign_comment,
    in_hash_comment,
    is_foreign_code,
    may_hold_entry_points,
)
from renamer.lang.docs.markup import Markup
from renamer.lang.docs.mentions import Mention, could_be_english, read_mention
from renamer.lang.filetypes import is_document
from renamer.model import EditKind, Finding, Kind, Occurrence, Proposal, Rename, Role, Symbol
from renamer.plan.candidates import Candidates
from renamer.plan.choice import resolve_name
from renamer.plan.index import Index
from renamer.plan.meanings import OTHER, Meanings
from renamer.plan.verdicts import respell, unaccounted
from renamer.rules.rule import RuleKind


class MentionJudge:
    def __init__(self, index: Index, candidates: Candidates, renames: Mapping[Symbol, Rename]) -> None:
        self.index, self.code, self.candidates, self.renames = index, index.code, candidates, renames
        self.proposal = Proposal.empty()
        self._meanings = Meanings(index, renames)
        self._by_name = self._meanings.by_name
        self._markup = Markup("", b"")

    def judge(self) -> Proposal:
        for found in self.index.occurrences:
            if found.role is Role.STRING:
                self._judge_data(found, "is in a string")
            elif found.role is Role.COMMENT:
                self._judge_prose(found, EditKind.COMMENT)
            elif found.role is Role.PATH:
                self._leave(found, "is part of a file's name")
        for found in unaccounted(self.index):
            self._judge_unparsed(found)
        return self.proposal

    def _judge_unparsed(self, found: Occurrence) -> None:
        renames = [rename for rename in self._by_name.get(found.name, ()) if not rename.symbol.is_local]
        if self.code.language_of(found.path):
            self._ask(found, "could not be analysed", "unparsed")
        elif is_document(found.path):
            self._judge_prose(found, EditKind.DOC)
        elif in_hash_comment(self.code.tree.read(found.path), found.start):
            self._judge_prose(found, EditKind.COMMENT)
        elif found.name in self._configured_macros:
            self._ask(found, "is the CMake variable from which `#cmakedefine` sets the macro", "foreign")
        elif not is_foreign_code(found.path):
            self._judge_data(found, "is in a data or build file")
        elif (found.path, found.name) not in self._in_foreign_code:
            self._judge_prose(found, EditKind.COMMENT)
        elif renames and not could_be_english(found.name) and not self._is_path(found, self._read(found)):
            self._ask(found, "is in another language's code or a generator's input", "foreign")
        else:
            self._leave(found, "is a plain word, a path or a namesake in another language's code")

    @cached_property
    def _in_foreign_code(self) -> set[tuple[str, str]]:
        """Each file and name that it spells outside comments. Its comments then go with that code."""
        return {
            (path, hit.name)
            for path, hits in self.index.sought.hits.items()
            if is_foreign_code(path)
            for hit in hits
            if not in_foreign_comment(self.code.tree.read(path), hit.start)
        }

    @cached_property
    def _configured_macros(self) -> set[str]:
        from renamer.lang.buildfiles.defines import is_configured

        macros = {symbol.name for symbol in self.renames if symbol.kind is Kind.MACRO}
        return {
            found.name
            for name in macros
            for found in self.index.by_name.get(name, ())
            if found.path.endswith(".in") and is_configured(self.code.tree.read(found.path), name)
        }

    def _judge_data(self, found: Occurrence, reason: str) -> None:
        if may_hold_entry_points(found.path) and (rename := self._entry_point(found)):
            self.proposal.edits.append(respell(found, rename.new, rename.rule, EditKind.BUILD))
        elif asked := self._renamed_in_strings(found):
            self.proposal.edits.append(respell(found, *asked, EditKind.STRING))
        elif found.doubt and any(symbol in self.renames for symbol in found.targets):
            self._ask(found, found.doubt, "doubt")
        else:
            data = self.code.tree.read(found.path)
            quotes = data[found.start - 1 : found.start] + data[found.end : found.end + 1]
            if quotes in (b'""', b"''"):
                self._leave(found, "is a string that equals the old name", "equal-string")
            else:
                self._leave(found, reason, "data")

    def _entry_point(self, found: Occurrence) -> Rename | None:
        """`pkg.module:name`, or a part of the dotted name after the colon."""
        mention = self._read(found)
        line = self._markup.data[max(found.start - 200, 0) : found.start].split()
        if found.name not in self._by_name or not mention.qualifier or b":" not in line[-1]:
            return None
        return self._meanings.agreed(
            self.code["python"].look_up((*mention.qualifier, found.name), None), found.name
        )

    def _renamed_in_strings(self, found: Occurrence) -> tuple[str, int] | None:
        rules = [rule for rule in self.candidates.get(found.name, ()) if found.path in rule.strings]
        if not rules or self._is_path(found, self._read(found)):
            return None
        numbers = {rule.number for rule in rules}
        for rename in self._by_name.get(found.name, ()):
            if rename.rule in numbers:
                return rename.new, rename.rule
        words = [rule for rule in rules if rule.kind is RuleKind.WORDS and rule.chooses(found.path)]
        if words and not self.index.symbols(found.name):  # a key that no code is named after
            new, rule, rival = resolve_name(found.name, words)
            return None if rival else (new, rule.number)
        return None

    def _judge_prose(self, found: Occurrence, kind: EditKind) -> None:
        if found.name not in self._by_name:
            return self._leave(found, OTHER)
        mention = self._read(found)
        if self._is_path(found, mention):
            return self._leave(found, "is part of a file's name")
        if mention.is_data:
            return self._judge_data(found, "is in a string")
        if not mention.marked and could_be_english(found.name):
            return self._leave(found, "is a plain word in prose")
        meant = self._meanings.of(found, mention, self._markup)
        if isinstance(meant, str):
            return self._leave(found, meant)
        self.proposal.edits.append(respell(found, meant.new, meant.rule, kind))

    def _read(self, found: Occurrence) -> Mention:
        if self._markup.path != found.path:
            self._markup = Markup(found.path, self.code.tree.read(found.path))
        return read_mention(self._markup, found.start, found.end)

    def _is_path(self, found: Occurrence, mention: Mention) -> bool:
        return mention.is_file_name or (mention.beside_slash and found.name in self._path_parts)

    @cached_property
    def _path_parts(self) -> set[str]:
        return {part.partition(".")[0] for path in self.code.tree.paths for part in path.split("/")}

    def _ask(self, found: Occurrence, reason: str, code: str) -> None:
        if found.name not in self._by_name:
            return self._leave(found, OTHER)
        rename = self._by_name[found.name][0]
        edit = respell(found, rename.new, rename.rule)
        self.proposal.undecided.append(
            Finding(found.path, found.start, found.name, reason, rename.rule, code, edit=edit)
        )

    def _leave(self, found: Occurrence, reason: str, code: str = "prose") -> None:
        if rules := self.candidates.get(found.name):
            self.proposal.left.append(
                Finding(found.path, found.start, found.name, reason, rules[0].number, code)
            )
