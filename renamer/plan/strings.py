"""Literals that have a `string` rule's whole value, and hyphenated words in data."""

import re
from fnmatch import fnmatchcase

from renamer.lang.filetypes import is_document
from renamer.lang.protocol import Literal
from renamer.lang.table import Codebase
from renamer.model import Edit, EditKind, Finding, Proposal
from renamer.repo.search import is_binary
from renamer.rules.rule import Rule
from renamer.rules.values import escaped, value_spellings
from renamer.rules.words import reword, word_needles

_HYPHENATED = re.compile(rb"(?<![\w/\\])(?<!\w-)[a-z\d]++(?:-[a-z\d]++)++(?![\w/]|-\w|\.\w)")  # and no path
_FIELD = r"\{(function|class|file)\}"


def rename_literals(code: Codebase, rule: Rule) -> Proposal:
    proposal = Proposal.empty()
    for path, values in code.tree.holding(value_spellings(rule.old)).items():
        language, data = code.language_of(path).replace("cython", "python"), code.tree.read(path)
        if not language or not any(_quoted(value, data) for value in values):
            continue
        for literal in (found for value in values for found in code[language].literals(path, value)):
            fields = {
                "function": literal.function,
                "class": literal.class_name,
                "file": path.rpartition("/")[2].partition(".")[0],
            }
            finding = Finding(
                path,
                literal.start,
                rule.old,
                _why_left(code, rule, path, literal, fields),
                rule.number,
                "data",
            )
            if data.endswith((b"extern from ", b"include "), 0, literal.start - 1):
                continue  # Cython's name for a file
            if finding.reason:
                proposal.left.append(finding)
            elif (new := _respelled(rule, data, literal, fields)) is None:
                reason = f"`{rule.to}` cannot be written between the delimiters of this raw literal"
                proposal.conflicts.append(
                    finding._replace(reason=reason, code="invalid", fix="make it an ordinary literal")
                )
            elif new[2] != data[new[0] : new[1]]:
                proposal.edits.append(Edit(path, *new, EditKind.STRING, rule.number))
    return proposal


def rename_hyphenated(code: Codebase, rule: Rule) -> Proposal:
    """`--key-store` for a `words` rule: a style that no identifier has. It is left, but for `strings`."""
    proposal = Proposal.empty()
    for path in code.tree.holding({needle for needle in word_needles(rule.old) if b"-" in needle}):
        language, data = code.language_of(path).replace("cython", "python"), code.tree.read(path)
        if is_binary(data):
            continue
        is_asked_for = path in rule.strings and rule.chooses(path)
        for start, end in code[language].masked(path) if language else [(0, len(data))]:
            is_prose = is_document(path) or (language and data[start] in b"/#")
            for run in _HYPHENATED.finditer(data, start, end):
                old = run[0].decode()
                if (new := reword([rule], old).name) == old:
                    continue
                if is_asked_for and not is_prose:
                    proposal.edits.append(Edit(path, *run.span(), new.encode(), EditKind.STRING, rule.number))
                else:
                    kind = "prose" if is_prose else "data"
                    reason = f"is hyphenated {kind}"
                    proposal.left.append(Finding(path, run.start(), old, reason, rule.number, kind))
    return proposal


def _quoted(value: bytes, data: bytes) -> bool:
    return any(
        opening + value + closing in data for opening, closing in ((b'"', b'"'), (b"'", b"'"), (b"(", b")"))
    )


def _why_left(code: Codebase, rule: Rule, path: str, literal: Literal, fields: dict[str, str]) -> str:
    if not rule.chooses(path) or path in code.rules.exclude:
        return "is outside the rule's paths"
    if rule.parameter and literal.parameter != rule.parameter:
        return f"is not the value of `{rule.parameter}`"
    if rule.function and not (literal.function and fnmatchcase(literal.function, rule.function)):
        return f"is not in a function named `{rule.function}`"
    missing = [field for field in re.findall(_FIELD, rule.to) if not fields[field]]
    return f"is in no {missing[0]}" if missing else ""


def _unpasted(texts: list[str], names: list[str]) -> tuple[list[str], list[str]]:
    """Take a name such as `Op##_impl` as its parts, with no text between them."""
    parts = [name.split("##") for name in names]
    gaps = [
        gap
        for pieces, text in zip(parts, texts[1:], strict=True)
        for gap in [""] * (len(pieces) - 1) + [text]
    ]
    return [texts[0], *gaps], [piece for pieces in parts for piece in pieces]


def _respelled(
    rule: Rule, data: bytes, literal: Literal, fields: dict[str, str]
) -> tuple[int, int, bytes] | None:
    """The edit's span and text. A field that is a macro's parameter is stringized."""
    closing = data[literal.end : literal.close].decode()
    opening = re.search(rb"""(\w*)(?:"\w*\(|"+|'+)$""", data[max(literal.start - 32, 0) : literal.start])
    prefix = opening[1].lower() if opening else b""
    pieces = re.split(_FIELD, rule.to)
    texts, names = pieces[::2], [fields[field] for field in pieces[1::2]]
    if b"r" not in prefix:
        texts = [escaped(text, closing[-1]) for text in texts]
    elif any(
        closing in text or (len(closing) == 1 and ("\n" in text or text.endswith("\\"))) for text in texts
    ):
        return None
    if b"f" in prefix:
        texts = [text.replace("{", "{{").replace("}", "}}") for text in texts]
    texts, names = _unpasted(texts, names)
    pasted = literal.macro_parameters.intersection(names)
    new = texts[0]
    for name, text in zip(names, texts[1:], strict=True):
        reopening = opening[0].decode() if opening else closing
        new += f"{closing} #{name} {reopening}{text}" if name in pasted else name + text
    if not pasted:
        return literal.start, literal.end, new.encode()
    ends_with_name = names[-1] in pasted and not texts[-1]
    new = new.rpartition(" ")[0] if ends_with_name else new + closing
    if new.startswith('" #') and not prefix:  # nothing comes before the name
        return literal.start - 1, literal.close, new[2:].encode()
    return literal.start, literal.close, new.encode()
