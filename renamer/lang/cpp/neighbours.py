"""What the tokens beside a name rule out, before anything is parsed."""

from renamer.lang.cpp.buffer import Buffer
from renamer.lang.cpp.words import CLASS_KEYS, KEYWORDS, LETTERS, OPERATOR_WORDS, looks_like_macro

_INTRODUCERS = CLASS_KEYS | {"namespace", "using", "typename", "concept"}
_ENDS_A_TYPE = frozenset({"*", "&", "&&", ">", "]", ")", "}", "...", "^"})
_OPENS_AN_ITEM = frozenset({",", "{", "(", "["})
_AFTER_A_DECLARATOR = frozenset(
    {";", ",", "=", "(", "[", "{", ":", ")", "<", ">", "]", "}", "", "final", "override", "asm"}
)


def qualifier_before(buffer: Buffer, start: int) -> tuple[list[str], str]:
    """The words that qualify the name at `start`, and the token before them all."""
    parts: list[str] = []
    previous, at = buffer.before(start)
    while previous == "::":
        previous, at = buffer.before(at)
        if previous[:1] not in LETTERS or previous in KEYWORDS:
            parts.append(previous if previous in (">", ")") else "")
            break
        parts.append(previous)
        previous, at = buffer.before(at)
    return parts[::-1], previous


def may_declare(buffer: Buffer, start: int, end: int) -> bool:
    """False only where the name is certainly no declarator, nor a macro's whole argument."""
    qualifier, previous = qualifier_before(buffer, start)
    if previous in _INTRODUCERS:
        return True
    if previous in (".", "->") or previous in OPERATOR_WORDS:
        return False
    following, _ = buffer.after(end)
    if following not in _AFTER_A_DECLARATOR and not looks_like_macro(following):
        return False
    if qualifier:
        return following not in ",)>]}" and (previous in _ENDS_A_TYPE or previous[:1] in LETTERS)
    if previous in _OPENS_AN_ITEM:
        return True
    if previous in ("", ";", ":"):
        return following in ("", ",", "=", ":")  # a label, or the first enumerator of an included list
    return previous in _ENDS_A_TYPE or previous[:1] in LETTERS
