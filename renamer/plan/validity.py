"""New names that a language or a file's encoding cannot take."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence

from renamer.lang.filetypes import is_document, language_of
from renamer.lang.hits import find_hits
from renamer.lang.table import LANGUAGES, Codebase
from renamer.model import Edit, EditKind, Finding, Moves, Rename
from renamer.repo.search import searchable


def invalid_names(code: Codebase, renames: Iterable[Rename], edits: Sequence[Edit]) -> Iterator[Finding]:
    """One refusal for each new name and each language that it touches and is no name in."""
    olds, hosted = {}, set()
    for rename in renames:
        olds[rename.new.encode(), rename.rule] = rename.symbol.name
        if rename.symbol.language == "cpp":  # a Python file declares one only in source held in a string
            hosted |= {(rename.new.encode(), rename.rule, place.path) for place in rename.declarations}
    seen = set()
    for edit in edits:
        key = edit.new, edit.rule, edit.path
        if key in seen or edit.kind is not EditKind.CODE:
            continue
        seen.add(key)
        languages = {code.language_of(edit.path).replace("cython", "python"), "cpp" if key in hosted else ""}
        for language in sorted(languages & LANGUAGES.keys()):
            if (edit.new, edit.rule, language) in seen:
                continue
            seen.add((edit.new, edit.rule, language))
            if why := code[language].why_invalid(edit.new.decode()):
                fix = f"choose another name at {code.rules.renames[edit.rule].origin}"
                old = olds.get((edit.new, edit.rule), "")
                yield Finding(
                    edit.path, edit.start, old, f"`{edit.new.decode()}` {why}", edit.rule, "invalid", fix=fix
                )


def in_file_encoding(code: Codebase, edits: Iterable[Edit], conflicts: list[Finding]) -> Iterator[Edit]:
    """Edits are made in UTF-8. Those that are not ASCII take a Python file's coding, or need UTF-8."""
    encodings: dict[str, str] = {}
    for edit in edits:
        if edit.new.isascii() or edit.kind not in (
            EditKind.CODE,
            EditKind.COMMENT,
            EditKind.DOC,
            EditKind.STRING,
        ):
            yield edit
            continue
        data = code.tree.read(edit.path)
        if edit.path not in encodings:
            encodings[edit.path] = _encoding(code, edit.path)
        try:
            yield edit._replace(new=edit.new.decode().encode(encodings[edit.path]))
        except UnicodeError:
            old = data[edit.start : edit.end].decode(errors="replace")
            reason = f"`{edit.new.decode(errors='replace')}` cannot be written in this file's encoding"
            fix = "save the file as UTF-8, or choose an ASCII name"
            conflicts.append(Finding(edit.path, edit.start, old, reason, edit.rule, "encoding", fix=fix))


def _encoding(code: Codebase, path: str) -> str:
    data = code.tree.read(path)
    if code.language_of(path) == "python":
        from renamer.lang.python.syntax import encoding

        return encoding(data).removesuffix("-sig")
    return "utf-8" if data.decode(errors="ignore").encode() == data else "ascii"


def utf16_holders(code: Codebase, names: Mapping[str, int], moves: Moves) -> Iterator[tuple[Finding, bool]]:
    """Each UTF-16 file that holds a renamed name or a moved file's, and whether the code depends on it."""
    sought = dict(names)
    for move in moves.pending.values():
        name = move.old.rpartition("/")[2]
        sought[name.partition(".")[0] if language_of(name) == "python" else name] = move.rule
    for path in code.tree.utf16_files():
        text = searchable(code.tree.read(path))
        for name, rule in sought.items():
            if any(find_hits(text, os.fsencode(name), name)):
                reason = f"this file holds `{name}` but is UTF-16, which cannot be edited"
                matters = bool(language_of(path)) or (name not in names and not is_document(path))
                yield Finding(path, 0, name, reason, rule, "encoding", fix="save it as UTF-8"), matters
