"""Leaving old C++ names and header paths behind, deprecated."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from renamer.lang.cpp import alias_forms
from renamer.lang.cpp.alias_functions import function_aliases, is_sealed
from renamer.lang.cpp.alias_subject import Alias, Names, NoAliasError, Subject
from renamer.lang.cpp.includes import Includes
from renamer.lang.cpp.linkage import Linkage, is_local, site_at
from renamer.lang.cpp.macros import read_macros
from renamer.lang.cpp.scopes import Form
from renamer.lang.cpp.source import source_of
from renamer.lang.cpp.words import WORD, held
from renamer.lang.filetypes import CPP_HEADERS, language_of, suffix
from renamer.lang.layout import folder_of, relative
from renamer.lang.lines import line_before, newline_at
from renamer.lang.protocol import Aliases
from renamer.model import Edit, EditKind, Finding, Kind, Move, Moves, Place, Rename, by_path
from renamer.repo.tree import Tree
from renamer.rules.rule import Rules

_KEEP = "// renamer: keep"
_REST_OF_LINE = re.compile(r"[ \t\r]*(?:\n|\Z)")
_WRITERS = {
    Kind.ENUMERATOR: alias_forms.enumerator_aliases,
    Kind.CLASS: alias_forms.type_aliases,
    Kind.VARIABLE: alias_forms.variable_aliases,
    Kind.FIELD: alias_forms.variable_aliases,
    Kind.NAMESPACE: alias_forms.namespace_aliases,
}


def aliases(
    tree: Tree, rules: Rules, renames: Sequence[Rename], moves: Moves, edits: Sequence[Edit] = ()
) -> Aliases:
    """`edits` are the rest of the plan, which copied signatures must follow."""
    result = Aliases([], {}, [])
    writer = _Writer(tree, rules, renames, moves, edits)
    insertions: dict[Place, list[tuple[str, int]]] = {}
    for rename in renames:
        try:
            found = list(writer.insertions(rename))
        except NoAliasError as error:
            result.conflicts.append(_refusal(rename.declarations[0], rename.symbol.name, error, rename.rule))
            continue
        for place, text in found:
            if all(text != other for other, _ in insertions.get(place, ())):
                insertions.setdefault(place, []).append((text, rename.rule))
    for (path, start), texts in insertions.items():
        new = "".join(text for text, _ in texts).encode("latin-1")
        result.edits.append(Edit(path, start, start, new, EditKind.ALIAS, texts[0][1]))
    taken = {move.new.lower() for move in moves.pending.values()}
    for move in moves.pending.values():
        if suffix(move.old) in CPP_HEADERS and move.old.lower() in taken:
            reason = "a moved file takes its path, letter case aside"
            result.conflicts.append(_refusal(Place(move.old), move.old, reason, move.rule))
        elif suffix(move.old) in CPP_HEADERS:
            result.created[move.old] = _forwarding_header(move, newline_at(tree.read(move.old), 0).decode())
    return result


def _refusal(place: Place, old: str, why: object, rule: int) -> Finding:
    fix = "rename it in a rule without `alias`"
    return Finding(*place, old, f"`{old}` can have no alias: {why}", rule, "no-alias", fix=fix)


def _forwarding_header(move: Move, line_end: str) -> bytes:
    message = f"{move.old} is deprecated: include {move.new}"
    lines = (
        f"// This header has moved.  {_KEEP}",
        f'#pragma GCC warning "{message}"  {_KEEP}',
        f'#include "{relative(move.new.removesuffix(".in"), folder_of(move.old))}"',
    )
    return os.fsencode("".join(line + line_end for line in lines))


class _Writer:
    def __init__(
        self, tree: Tree, rules: Rules, renames: Sequence[Rename], moves: Moves, edits: Sequence[Edit]
    ) -> None:
        self._tree, self._rules, self._renames, self._moves = tree, rules, renames, moves
        self._edits = by_path(edit for edit in edits if edit.kind is not EditKind.LAYOUT)
        self._linkage = Linkage(tree)
        self._taken = {(rename.symbol.scope, rename.new) for rename in renames}

    def insertions(self, rename: Rename) -> Iterator[tuple[Place, str]]:
        marker = self._rules.renames[rename.rule].alias
        old, new = rename.symbol.name, rename.new
        marker = marker.replace("{new}", new).replace("{old}", old) if isinstance(marker, str) else ""
        names = Names(held(old), held(new), held(marker))
        for alias in self._aliases(rename, names):
            if (rename.symbol.scope, old) in self._taken:
                raise NoAliasError("another rename takes that name")
            yield from self._placed(alias)
            if marker and names.marker in alias.text:
                yield from self._include_of_marker(alias.path, names.marker)

    def _aliases(self, rename: Rename, names: Names) -> Iterable[Alias]:
        kind = rename.symbol.kind
        if kind is Kind.LABEL or (rename.symbol.is_local and kind is not Kind.ENUMERATOR):
            return ()
        if kind is Kind.MACRO:
            paths = dict.fromkeys(place.path for place in rename.declarations)
            defined = (read_macros(path, source_of(self._tree.read(path))) for path in paths)
            macros = [macro for by_name in defined for macro in by_name.get(names.old, ())]
            return alias_forms.macro_aliases(macros, names)
        subjects = self._subjects(rename)
        if not subjects or self._inherits_alias(rename, subjects):
            return ()
        if kind in _WRITERS:
            return _WRITERS[kind](subjects, names)
        return function_aliases(subjects, names, self._linkage, self._is_incomplete)

    def _subjects(self, rename: Rename) -> list[Subject]:
        """The declarations that code elsewhere can see."""
        subjects, is_readable = [], False
        for place in sorted({*rename.declarations, *self._announcements(rename)}):
            data = self._tree.read(place.path)
            if language_of(place.path) != "cpp" or source_of(data).mask_at(place.start):
                raise NoAliasError("its source is held in a string")
            if source_of(data).directive_at(place.start):
                continue
            site = site_at(self._tree, *place)
            if not (declaration := site.declaration):
                continue
            is_readable = True
            if declaration.form not in (Form.CONSTRUCTOR, Form.TYPE_PARAMETER) and not is_local(
                declaration.scope
            ):
                is_c = self._linkage.is_c_file(place.path)
                subjects.append(
                    Subject(place, site, declaration, data, self._edits.get(place.path, ()), is_c)
                )
        if not is_readable:
            raise NoAliasError("a macro declares it")
        return subjects

    def _announcements(self, rename: Rename) -> Iterator[Place]:
        """A class's forward declarations, which may be all that a header has of it, or hold its defaults."""
        forward = re.compile(rb"%s\s*;" % re.escape(rename.symbol.name.encode()))
        for path, edits in self._edits.items() if rename.symbol.kind is Kind.CLASS else ():
            for edit in edits:
                if edit.kind is EditKind.CODE and forward.match(self._tree.read(path), edit.start):
                    found = (
                        site_at(self._tree, path, edit.start).declaration
                        if language_of(path) == "cpp"
                        else None
                    )
                    if found and found.form is Form.FORWARD and edit.rule == rename.rule:
                        yield Place(path, edit.start)

    def _inherits_alias(self, rename: Rename, subjects: Sequence[Subject]) -> bool:
        """Whether this method overrides one whose alias is `final`, though it does not say `override`."""
        owners = (subject.declaration.scope.real.owner for subject in subjects)
        return any(owner and owner.bases for owner in owners) and rename.symbol.name in self._sealed_names

    @cached_property
    def _sealed_names(self) -> set[str]:
        return {
            rename.symbol.name
            for rename in self._renames
            if rename.symbol.kind is Kind.METHOD
            for place in rename.declarations
            if (declaration := site_at(self._tree, *place).declaration) and is_sealed(declaration)
        }

    def _placed(self, alias: Alias) -> Iterator[tuple[Place, str]]:
        """On a line of its own, so that its `renamer: keep` shields nothing else."""
        data = self._tree.read(alias.path)
        line_end = newline_at(data, alias.beside).decode()
        before = line_before(data, alias.beside)
        indent = before[: len(before) - len(before.lstrip(b" \t"))].decode()
        keep = "/* renamer: keep */" if self._linkage.is_c_file(alias.path) else _KEEP
        line = f"{alias.text}  {keep}{line_end}"
        if alias.lead:
            yield Place(alias.path, alias.after), alias.lead
        rest = _REST_OF_LINE.match(source_of(data).text.code, alias.after)
        if rest and rest[0].endswith("\n"):
            yield Place(alias.path, rest.end()), indent + line
        elif rest:
            yield Place(alias.path, rest.end()), line_end + indent + line.removesuffix(line_end)
        else:
            yield Place(alias.path, alias.after), f"{line_end}{indent}    {line}{indent}"

    def _include_of_marker(self, path: str, marker: str) -> Iterator[tuple[Place, str]]:
        """The header that defines the project's marker, unless this file sees it already."""
        if not (name := WORD.match(marker)):
            return
        definition = re.compile(rb"define\s+%s\b" % re.escape(name[0].encode("latin-1")))
        holders = self._tree.holding([name[0].encode("latin-1")])
        headers = [h for h in holders if suffix(h) in CPP_HEADERS and definition.search(self._tree.read(h))]
        if not headers or any(definition.search(self._tree.read(seen)) for seen in self._closure(path)):
            return
        data = self._tree.read(path)
        opening = [d for d in source_of(data).directives[:2] if d.name in (b"pragma", b"define", b"include")]
        is_leading = opening and not source_of(data).code.code[: opening[0].start].strip()
        start = opening[0].end + 1 if is_leading else len(data) - len(data.removeprefix(b"\xef\xbb\xbf"))
        spelling = relative(self._moves.after(headers[0]), folder_of(self._moves.after(path)))
        yield Place(path, start), f'#include "{held(spelling)}"{newline_at(data, 0).decode()}'

    def _is_incomplete(self, subject: Subject, name: str) -> bool:
        """Whether a class is announced, but not yet defined, where this declaration stands."""
        own = subject.buffer.code[: subject.place.start]
        others = (self._tree.read(path) for path in self._closure(subject.place.path)[1:])
        texts = [own, *(source_of(data).code.code for data in others if name.encode("latin-1") in data)]
        heads = re.compile(
            rf"(?<!enum )\b(?:class|struct)\s+(?:\w+\s+)*?{re.escape(name)}\b(?:\s*final)?\s*([;:{{])"
        )
        return {mark for text in texts for mark in heads.findall(text)} == {";"}

    def _closure(self, path: str) -> list[str]:
        """A file, then all that it includes."""
        seen = [path]
        for includer in seen:
            found = (
                self._includes.resolve(includer, i.spelling, i.angled) for i in self._includes.of(includer)
            )
            seen += [header for header in dict.fromkeys(found) if header and header not in seen]
        return seen

    @cached_property
    def _includes(self) -> Includes:
        return Includes(self._tree, self._rules)
