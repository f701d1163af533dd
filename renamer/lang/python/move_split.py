"""Taking names out of a `from ... import` list, with the commas, comments and lines that are theirs."""

import re
from collections.abc import Collection
from difflib import SequenceMatcher
from itertools import accumulate

import libcst as cst

from renamer.lang.python.move_text import Imported, Statement

_HEAD = "from m import "
_PROMPT = re.compile(rb"(?<=\n)[ \t]*(?:\.\.\.(?= ))")
_ASCII = bytes(range(128)) + b"x" * 128
_TOKEN = re.compile(r"#[^\r\n]*|\w+|\r?\n|[ \t]+|.", re.DOTALL)


def removals(data: bytes, statement: Statement, gone: Collection[Imported]) -> list[tuple[int, int, bytes]]:
    """The spans to replace, and with what. None is a name that stays, which another rule may edit."""
    start = data.index(b"import", (statement.source_span or (0, 0))[1]) + len(b"import")
    start += len(data[start : statement.end]) - len(data[start : statement.end].lstrip(b" \t"))
    # libcst sees only the list, as ASCII of the same length, so that its offsets hold in any encoding.
    listed = _PROMPT.sub(lambda prompt: b" " * len(prompt[0]), data[start : statement.end])
    old = listed.translate(_ASCII).decode()
    try:
        new = _without(old, [item in gone for item in statement.items])
    except cst.ParserSyntaxError:  # such as an example's `(a, b, ...)`
        return []
    old_tokens, new_tokens = _TOKEN.findall(old), _TOKEN.findall(new)
    offsets = list(accumulate(map(len, old_tokens), initial=start))
    steps = SequenceMatcher(None, old_tokens, new_tokens, autojunk=False).get_opcodes()
    return [
        (offsets[i], offsets[j], "".join(new_tokens[k:m]).encode())
        for tag, i, j, k, m in steps
        if tag != "equal"
    ]


def _without(listed: str, is_gone: list[bool]) -> str:
    module = cst.parse_module(_HEAD + listed)
    node = cst.ensure_type(cst.ensure_type(module.body[0], cst.SimpleStatementLine).body[0], cst.ImportFrom)
    assert not isinstance(node.names, cst.ImportStar)
    aliases = list(node.names)
    # What follows each name, up to the next name or the bracket, hangs on its comma or on that bracket.
    for index in reversed(range(len(aliases))):
        if not is_gone[index]:
            continue
        alias = aliases.pop(index)
        if index == len(aliases):
            node, aliases[-1] = _closing_after(node, aliases[-1], alias)
        elif (
            index and _breaks_line(_space_after(alias)) and not _breaks_line(_space_after(aliases[index - 1]))
        ):
            comma = cst.Comma(whitespace_after=_uncommented(_space_after(alias)))
            aliases[index - 1] = aliases[index - 1].with_changes(comma=comma)
    return module.code_for_node(node.with_changes(names=aliases)).removeprefix(_HEAD)


def _closing_after(
    node: cst.ImportFrom, last: cst.ImportAlias, removed: cst.ImportAlias
) -> tuple[cst.ImportFrom, cst.ImportAlias]:
    """End the list at `last` as it ended at `removed`, but with the comment that `last` has."""
    if node.rpar is None:
        return node, last.with_changes(comma=cst.MaybeSentinel.DEFAULT)
    has_comma = isinstance(removed.comma, cst.Comma)
    trailing = _space_after(removed)
    closing = _uncommented(node.rpar.whitespace_before if trailing.empty else trailing)
    own = _space_after(last)
    if isinstance(own, cst.ParenthesizedWhitespace) and (own.first_line.comment or own.empty_lines):
        indent = closing.last_line if isinstance(closing, cst.ParenthesizedWhitespace) else own.last_line
        closing = own.with_changes(last_line=indent)
    last = last.with_changes(comma=cst.Comma() if has_comma else cst.MaybeSentinel.DEFAULT)
    return node.with_changes(rpar=cst.RightParen(whitespace_before=closing)), last


def _space_after(alias: cst.ImportAlias) -> cst.BaseParenthesizableWhitespace:
    return alias.comma.whitespace_after if isinstance(alias.comma, cst.Comma) else cst.SimpleWhitespace("")


def _breaks_line(space: cst.BaseParenthesizableWhitespace) -> bool:
    return isinstance(space, cst.ParenthesizedWhitespace)


def _uncommented(space: cst.BaseParenthesizableWhitespace) -> cst.BaseParenthesizableWhitespace:
    if not isinstance(space, cst.ParenthesizedWhitespace):
        return space
    return space.with_changes(first_line=cst.TrailingWhitespace(newline=space.first_line.newline))
