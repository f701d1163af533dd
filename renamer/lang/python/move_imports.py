"""Rewriting one file's import statements, in place."""

import re
import sys

from renamer.lang.hits import find_hits
from renamer.lang.layout import ancestors, folder_of, is_within, name_of
from renamer.lang.lines import line_start
from renamer.lang.python.modules import join
from renamer.lang.python.move_file import MovedNames, Target, Zone, attribute
from renamer.lang.python.move_map import Parts
from renamer.lang.python.move_targets import Spelling, locate, spell
from renamer.lang.python.move_text import Imported, Statement, Word, names_of, words_after
from renamer.model import Edit, EditKind, Finding, Role

MAY_BE_RUN = "is in a string that may be run as code"
_TRAILING_COMMENT = re.compile(rb"[ \t]*,?[ \t]*(#[^\r\n]*)")


def follow_imports(file: MovedNames) -> None:
    relocation = file.relocation
    own = file.is_source and (file.path in relocation.files or folder_of(file.path) in relocation.stems)
    for statement in file.statements:
        held = file.hits_within(statement.start, statement.end)
        if not held and not own:
            continue
        zone = file.zone(statement.start)
        if zone is Zone.CODE or (held and zone is not Zone.CPP and (file.is_source or not statement.level)):
            _Import(file, statement, zone).follow()


class _Import:
    def __init__(self, file: MovedNames, statement: Statement, zone: Zone) -> None:
        self.file, self.statement, self.zone = file, statement, zone
        self.relocation = file.relocation
        self.kind = file.kind_at(statement.start, EditKind.IMPORT)
        self.doubt = ""
        self.edits: list[Edit] = []

    def follow(self) -> None:
        if self.statement.source_span:
            self._follow_from()
        else:
            for item in self.statement.items:
                self._follow_plain(item)
        if self.edits and self.zone is Zone.STRING:
            rule = self.file.python.rules.renames[self.edits[0].rule]
            self.doubt = self.doubt or ("" if self.file.path in rule.strings else MAY_BE_RUN)
        self.file.propose(self.edits, self.doubt)

    def _rule(self, stem: str) -> int | None:
        """The rule that moves the module, or else this file or its package."""
        rule = self.relocation.rule_of(stem)
        move = self.relocation.files.get(self.file.path) or self.relocation.stems.get(
            folder_of(self.file.path)
        )
        return move.rule if rule is None and move else rule

    def _follow_plain(self, item: Imported) -> None:
        parts = names_of(item.words)
        target = locate(self.file, parts)
        if not target or (rule := self._rule(target.stem)) is None:
            return
        new = self._spell(target, Spelling(0, parts), rule)
        self.edits += self.file.respelling(item.words, new.parts, self.kind, rule)
        if item.alias:
            self._follow_alias(item, target.stem, rule)
        elif self.zone is Zone.CODE and (package := self._package_still_used(target, parts)):
            self.edits += self.file.adding(self.statement, [f"{self.statement.keyword} {package}"], rule)

    def _follow_alias(self, item: Imported, stem: str, rule: int) -> None:
        """`x as x` is a re-export, so both change."""
        if item.alias and item.alias.name == item.words[-1].name:
            found = self.file.occurrences.get(item.alias.start)
            if not found or found.role is not Role.DECLARATION:
                new = name_of(self.relocation.destination(stem))
                self.edits += self.file.respelling([item.alias], (new,), self.kind, rule)

    def _package_still_used(self, target: Target, parts: Parts) -> str:
        """`import a.b.c` also binds `a` and loads `a.b`. Name the one that the file would miss, if any."""
        file, relocation, root = self.file, self.relocation, target.root or ""
        new = relocation.destination(target.stem)
        lost = [
            package
            for package in ancestors(target.stem)
            if len(package) > len(root) and not is_within(new, relocation.destination(package))
        ]
        if not lost:
            return ""
        used = self._packages_used(parts[0], root)
        loaded = self._packages_loaded(parts[0], root)
        for package in lost:
            if package in used:
                if any(is_within(other, relocation.destination(package)) for other in loaded):
                    return ""
                return ".".join(relocation.absolute_name(package, root, file.path)[0])
        return ""

    def _packages_used(self, top: str, root: str) -> set[str]:
        """The packages that dotted names in code will still pass through."""
        file, used = self.file, set()
        for hit in find_hits(file.data, top.encode(file.codec), top):
            in_import = any(other.start <= hit.start < other.end for other in file.statements)
            if (
                in_import
                or file.data[hit.start - 1 : hit.start] == b"."
                or file.zone(hit.start) is not Zone.CODE
            ):
                continue
            route = [join(root, top)]
            for word in words_after(file.data, hit.end, file.codec, True):
                if not self.relocation.before.at(stem := join(route[-1], word.name)):
                    break
                route.append(stem)
            new = self.relocation.destination(route[-1])
            used |= {stem for stem in route if is_within(new, self.relocation.destination(stem))}
        return used

    def _packages_loaded(self, top: str, root: str) -> list[str]:
        """Where the modules will be that the file's top level imports under this first name."""
        return [
            self.relocation.destination(join(root, "/".join(names_of(item.words))))
            for statement, item in self.file.bindings(top)
            if not statement.source_span and not item.alias
            if statement.start == line_start(self.file.data, statement.start)
            and self.file.zone(statement.start) is Zone.CODE
        ]

    def _follow_from(self) -> None:
        statement, relocation = self.statement, self.relocation
        old = Spelling(statement.level, names_of(statement.source))
        base = locate(self.file, old.parts, old.level)
        if not base or self._is_written_for_its_new_place(base, old):
            return
        leavers: dict[Spelling, list[tuple[Imported, str]]] = {}
        stayers: list[tuple[Imported, str]] = []
        rule = self._rule(base.stem)
        for item in statement.items:
            stem = join(base.stem, item.words[0].name)
            if not self._is_displaced_module(item.words[0], stem):
                stayers.append((item, ""))
                continue
            rule = relocation.displaced[stem].rule
            source = self._spell(base._replace(stem=stem), old, rule, as_member=True)
            (leavers.setdefault(source, []) if relocation.changes_package(stem) else stayers).append(
                (item, stem)
            )
        if rule is None:
            return
        source = self._spell(base, old, rule) if stayers or not leavers else old
        if stayers:
            stayers += leavers.pop(source, [])
        elif first := next((spelling for spelling in leavers if any(spelling)), None):
            source, stayers = first, leavers.pop(first)
        self._rewrite(source, stayers, leavers, rule)

    def _is_written_for_its_new_place(self, base: Target, old: Spelling) -> bool:
        """After `git mv`, the user may have mended it already."""
        relocation, path = self.relocation, self.file.path
        if not old.level or path not in relocation.files:
            return False
        parts = old.parts or tuple(item.words[0].name for item in self.statement.items[:1])
        if relocation.before.resolve(parts, path, old.level):
            return False
        if not old.parts and parts and attribute(self.file.python, relocation.module(base.stem), parts[0]):
            return False
        return relocation.after.resolve(parts, relocation.path_after(path), old.level) is not None

    def _is_displaced_module(self, word: Word, stem: str) -> bool:
        """A package's own attribute comes before its module of that name."""
        if stem not in self.relocation.displaced:
            return False
        found = self.file.occurrences.get(word.start)
        if found and found.role is Role.USE and found.targets:
            return self.relocation.module(stem).symbol in found.targets
        return not self.file.is_hidden(stem)

    def _rewrite(
        self,
        source: Spelling,
        stayers: list[tuple[Imported, str]],
        leavers: dict[Spelling, list[tuple[Imported, str]]],
        rule: int,
    ) -> None:
        file, statement = self.file, self.statement
        lines = [self._line(spelling, items, bool(stayers)) for spelling, items in leavers.items()]
        if leavers and not stayers:  # they became top-level modules, which `from` cannot import
            self.edits += file.replacing(statement.start, statement.end, lines[0], self.kind, rule)
            return
        if source.level == statement.level and statement.source and source.parts:
            self.edits += file.respelling(statement.source, source.parts, self.kind, rule)
        elif statement.source_span and source != (statement.level, names_of(statement.source)):
            file.settled.update(word.start for word in statement.source)
            start, end = statement.source_span
            space_before = "" if source.level or file.data[start - 1 : start].isspace() else " "
            space_after = "" if not source.parts or file.data[end : end + 1].isspace() else " "
            self.edits += file.replacing(start, end, f"{space_before}{source}{space_after}", self.kind, rule)
        for item, stem in stayers:
            if stem:
                edits = file.respelling(
                    item.words, (name_of(self.relocation.destination(stem)),), self.kind, rule
                )
                self.edits += edits
                file.to_prove.update((edit, [stem]) for edit in edits if self.zone is Zone.CODE)
                self._follow_alias(item, stem, rule)
        if leavers:
            self._split([item for items in leavers.values() for item, _ in items], lines, rule)

    def _split(self, gone: list[Imported], lines: list[str], rule: int) -> None:
        from renamer.lang.python.move_split import removals

        file = self.file
        if spans := removals(file.data, self.statement, gone):
            self.edits += [Edit(file.path, *span, self.kind, rule) for span in spans]
            self.edits += file.adding(self.statement, lines, rule)
        else:
            self._ask("is in an import that cannot be parsed, and so split", gone[0].words[0].name, rule)

    def _line(self, source: Spelling, items: list[tuple[Imported, str]], with_comments: bool) -> str:
        names, comments = [], []
        for item, stem in items:
            self.file.settled.update((item.words[0].start, item.bound.start))
            new = name_of(self.relocation.destination(stem))
            alias = item.alias and (new if item.alias.name == item.words[0].name else item.alias.name)
            names.append(f"{new} as {alias}" if alias else new)
            comment = _TRAILING_COMMENT.match(self.file.data, item.bound.end, self.statement.end)
            if comment and with_comments:
                comments.append("  " + comment[1].decode(self.file.codec, "surrogateescape"))
        head = f"from {source} " if any(source) else ""
        return f"{head}{self.statement.keyword} {', '.join(names)}{''.join(comments)}"

    def _spell(self, target: Target, old: Spelling, rule: int, as_member: bool = False) -> Spelling:
        """What to write for a module, or `as_member` for the package to import it from."""
        file = self.file
        new, doubt = spell(file, target, old, as_member)
        if new != old or as_member:
            self.doubt = self.doubt or doubt
        for stem in (target.stem, *ancestors(target.stem)):
            if stem in self.relocation.displaced and len(stem) > len(target.root or ""):
                if doubt:
                    file.doubts[stem] = doubt
                if self.zone is Zone.CODE:
                    file.reached.setdefault(stem, self.statement.start)
        if self.zone is Zone.CODE:
            leaf = (name_of(self.relocation.destination(target.stem)),) if as_member else ()
            if as_member or new != old:
                self._check(target.stem, Spelling(new.level, new.parts + leaf), rule)
            elif doubt and not target.doubt:
                self._ask(doubt, str(old), rule)
        return new

    def _ask(self, doubt: str, old: str, rule: int) -> None:
        self.file.proposal.undecided.append(Finding(self.file.path, self.statement.start, old, doubt, rule))

    def _check(self, stem: str, new: Spelling, rule: int) -> None:
        file, relocation = self.file, self.relocation
        known = next((above for above in (stem, *ancestors(stem)) if relocation.before.at(above)), "")
        for part in new.parts:
            if problem := file.python.why_invalid(part):
                reason = f"`{part}` {problem}, so this cannot import `{new}`"
                file.refuse(self.statement.start, known, reason, rule, "invalid-name", "choose another name")
                return
        if new.level or known != stem:
            return
        if new.parts[0] in sys.stdlib_module_names and new.parts[0] not in stem.split("/"):
            reason = f"`{new.parts[0]}` is a module of Python's own, and one would hide the other"
            file.refuse(self.statement.start, stem, reason, rule, "captured", "choose another name")
            return
        found = [
            module.stem for module in relocation.after.candidates(new.parts, relocation.path_after(file.path))
        ]
        if relocation.destination(stem) not in found:
            other = f"`{found[0]}`" if found else "another module, or none"
            reason = f"`{new}` would import {other} here, not `{relocation.destination(stem)}`"
            file.refuse(self.statement.start, stem, reason, rule, "captured", "choose another name")
