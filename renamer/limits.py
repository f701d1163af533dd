"""How much input is too much. Each limit lies well above what real projects bring."""

import re

from renamer.model import RenamerError

MAX_FILE_BYTES = 32 << 20
MAX_PYTHON_BYTES = 8 << 20  # parsed whole, where C++ is parsed around the name
MAX_LINE_BYTES = 4 << 20
MAX_NESTING = 1000
MAX_RULES = 10_000

_FIX = "if it is generated, untrack it, have git ignore it, and generate it again after the rename"
_AS_ROUND = bytes.maketrans(b"[]{}", b"()()")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"()[]{}"))
_COMMENT_OR_LITERAL = (
    rb"(?s)//[^\n]*|/\*.*?(?:\*/|\Z)|#\s[^\n]*"
    rb'|""".*?(?:"""|\Z)|"(?:[^"\\\n]|\\.)*+"?|'
    rb"'''.*?(?:'''|\Z)|'(?:[^'\\\n]|\\.)*+'?"
)


def check_source(path: str, data: bytes) -> None:
    """Refuse a source file that holds a sought name and is past a limit."""
    largest = MAX_PYTHON_BYTES if path.endswith((".py", ".pyi")) else MAX_FILE_BYTES
    if len(data) > largest:
        raise RenamerError(f"is larger than the limit of {largest >> 20} MB", _FIX, path)
    if (start := _overlong_line(data)) is not None:
        cause = f"this line is longer than the limit of {MAX_LINE_BYTES >> 20} MB"
        raise RenamerError(cause, _FIX, path, data.count(b"\n", 0, start) + 1)
    if _nests_too_deep(data) and _nests_too_deep(re.sub(_COMMENT_OR_LITERAL, b"", data)):
        raise RenamerError(f"nests brackets deeper than the limit of {MAX_NESTING}", _FIX, path)


def _overlong_line(data: bytes) -> int | None:
    start = 0
    while len(data) - start > MAX_LINE_BYTES:
        end = data.rfind(b"\n", start, start + MAX_LINE_BYTES + 1)
        if end < 0:
            return start
        start = end + 1
    return None


def _nests_too_deep(data: bytes) -> bool:
    brackets = data.translate(_AS_ROUND, _NOT_BRACKETS)
    # Dropping the innermost pairs takes one level off, and leaves too few brackets in nearly every file.
    if brackets.replace(b"()", b"").count(b"(") < MAX_NESTING:
        return False
    depth, opener = 0, ord("(")
    for bracket in brackets:
        if bracket != opener:
            depth -= depth > 0
        elif (depth := depth + 1) > MAX_NESTING:
            return True
    return False
