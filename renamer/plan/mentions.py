"""The verdict on each occurrence outside code: comments, documents, data and other languages."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from renamer.lang.docs.foreign import in_hash_comment, is_foreign_code, may_hold_entry_points
from renamer.lang.docs.markup import Markup
from renamer.lang.docs.mentions import Mention, could_be_english, read_mention
from renamer.lang.filetypes import is_document
from renamer.model import EditKind, Finding, Kind, Occurrence, Place, Proposal, Rename, Role, Symbol
from renamer.plan.candidates import Candidates
from renamer.plan.choice import resolve_name
from renamer.plan.index import CODE_ROLES, Index
from renamer.plan.verdicts import respell, unaccounted
from renamer.rules.rule import RuleKind
from renamer.rules.symbols import ends_with

_MEMBERS = (Kind.METHOD, Kind.FIELD, Kind.ENUMERATOR)
_DOCUMENTED_BY_ENTRY = (Kind.PARAMETER, Kind.FIELD, Kind.CLASS, Kind.ENUMERATOR)
_JOINTS = {"::": {"cpp"}, "#": {"cpp"}, ".": {"python"}, "->": set()}
_OTHER = "mentions something else"


class MentionJudge:
    def __init__(self, index: Index, candidates: Candidates, renames: Mapping[Symbol, Rename]) -> None:
        self.index, self.code, self.candidates, self.renames = index, index.code, candidates, renames
        self.proposal = Proposal.empty()
        self._by_name: dict[str, list[Rename]] = {}
        for rename in renames.values():
            self._by_name.setdefault(rename.symbol.name, []).append(rename)
        self._markup = Markup("", b"")
        self._from_the_top: dict[tuple[str, tuple[str, ...]], tuple[Symbol, ...]] = {}
        self._namesakes: dict[str, tuple[set[Symbol | None], dict[str, set[Rename | None]]]] = {}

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
        elif not is_foreign_code(found.path):
            self._judge_data(found, "is in a data or build file")
        elif renames and not could_be_english(found.name) and not self._is_path(found, self._read(found)):
            self._ask(found, "is in another language's code or a generator's input", "foreign")
        else:
            self._leave(found, "is a plain word, a path or a namesake in another language's code")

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
        return self._agreed(self.code["python"].look_up((*mention.qualifier, found.name), None), found.name)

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
            return self._leave(found, _OTHER)
        mention = self._read(found)
        if self._is_path(found, mention):
            return self._leave(found, "is part of a file's name")
        if mention.is_data:
            return self._judge_data(found, "is in a string")
        if not mention.marked and could_be_english(found.name):
            return self._leave(found, "is a plain word in prose")
        meant = (
            self._qualified(found, mention)
            if mention.joint not in ("", ":")
            else self._unqualified(found, mention)
        )
        if isinstance(meant, str):
            return self._leave(found, meant)
        self.proposal.edits.append(respell(found, meant.new, meant.rule, kind))

    def _qualified(self, found: Occurrence, mention: Mention) -> Rename | str:
        name, qualifier = found.name, mention.qualifier
        known = dict.fromkeys([*(rename.symbol for rename in self._by_name[name]), *self.index.symbols(name)])
        fitting = [symbol for symbol in known if qualifier and ends_with(symbol.scope, qualifier)]
        namesakes = self._namesakes_of(name)[0]
        if fitting and not namesakes and (rename := self._agreed(fitting, name)):
            return rename
        if reached := qualifier and self._look_up(found, (*qualifier, name), mention.joint):
            return self._agreed(reached, name) or _OTHER
        fitting = fitting or [symbol for symbol in known if qualifier and _in_order(qualifier, symbol.scope)]
        if fitting:
            return self._agreed(fitting, name) or _OTHER
        if mention.joint == "::" or (qualifier and qualifier[-1][0].isupper()):
            return _OTHER
        # The qualifier is some value, or a module's local name.
        renamed = [rename.symbol for rename in self._by_name[name] if not rename.symbol.is_local]
        if could_be_english(name):
            renamed = [symbol for symbol in renamed if symbol.kind in _MEMBERS]
        if qualifier in (("self",), ("this",), ("cls",)):
            return self._unqualified(found, mention)
        return self._sole_meaning(found, renamed)

    def _unqualified(self, found: Occurrence, mention: Mention) -> Rename | str:
        name = found.name
        renamed = [rename.symbol for rename in self._by_name[name]]
        if mention.is_parameter:
            renamed = [symbol for symbol in renamed if symbol.kind in _DOCUMENTED_BY_ENTRY]
        is_distinct = not could_be_english(name)
        if is_distinct and not self._namesakes_of(name)[0]:
            return self._agreed(renamed, name) or self._by_name[name][0]
        if reached := self._look_up(found, (name,), mention.joint):
            is_entry = not mention.is_parameter or is_distinct or reached[0].kind in _DOCUMENTED_BY_ENTRY
            return (is_entry and self._agreed(reached, name)) or _OTHER
        fates = self._namesakes_of(name)[1].get(found.path, set())
        if len(fates) == 1 and not mention.is_parameter:
            return next(iter(fates)) or _OTHER
        return self._sole_meaning(found, [symbol for symbol in renamed if not symbol.is_local])

    def _sole_meaning(self, found: Occurrence, renamed: Sequence[Symbol]) -> Rename | str:
        """The renamed symbol, unless something else that can be named from afar is spelled the same."""
        rename = self._agreed(renamed, found.name)
        if rename is None:
            return _OTHER
        if any(symbol is None or not symbol.is_local for symbol in self._namesakes_of(found.name)[0]):
            return "mentions a name that more than one thing has"
        return rename

    def _look_up(self, found: Occurrence, parts: tuple[str, ...], joint: str) -> tuple[Symbol, ...]:
        """From where the mention stands, else from the top, in the language that its joint suggests."""
        own = self.code.language_of(found.path)
        languages = {rename.symbol.language for rename in self._by_name[found.name]}
        if own in languages and (reached := self.code[own].look_up(parts, Place(found.path, found.start))):
            return reached
        scope = self._markup.current_scope(found.start)
        for language in sorted(languages & _JOINTS.get(joint, languages)):
            for whole in dict.fromkeys([(*scope, *parts), (*scope[:-1], *parts), parts]):
                if len(whole) > 1 and (language, whole) not in self._from_the_top:
                    self._from_the_top[language, whole] = self.code[language].look_up(whole, None)
                if reached := self._from_the_top.get((language, whole), ()):
                    return reached
        return ()

    def _agreed(self, symbols: Sequence[Symbol], name: str) -> Rename | None:
        """The one rename that all of these take. An alias stands for what it was renamed to."""
        renames = [
            self._by_name[name][0] if self.index.is_alias(symbol) else self.renames.get(symbol)
            for symbol in symbols
        ]
        return renames[0] if len({rename and rename.new for rename in renames}) == 1 else None

    def _namesakes_of(self, name: str) -> tuple[set[Symbol | None], dict[str, set[Rename | None]]]:
        """What else code means by this name (None: unresolved), and what becomes of it in each file."""
        if name not in self._namesakes:
            namesakes: set[Symbol | None] = set()
            fates: dict[str, set[Rename | None]] = {}
            first_by_new = {rename.new: rename for rename in reversed(self._by_name[name])}
            for found in self.index.by_name.get(name, ()):
                if found.role in CODE_ROLES and not found.guess and not self.index.is_kept(found):
                    for symbol in found.targets or (None,):
                        rename = self.renames.get(symbol) if symbol else None
                        fates.setdefault(found.path, set()).add(rename and first_by_new[rename.new])
                        if rename is None and not (symbol and self.index.is_alias(symbol)):
                            namesakes.add(symbol)
            self._namesakes[name] = namesakes, fates
        return self._namesakes[name]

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
            return self._leave(found, _OTHER)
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


def _in_order(qualifier: tuple[str, ...], scope: tuple[str, ...]) -> bool:
    """`pkg.name` for `pkg.impl.name`, or `ns::Value` for `ns::Enum::Value`."""
    parts = iter(scope)
    return all(part in parts for part in qualifier)
