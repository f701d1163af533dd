"""What the text above a mention shows about it. Examples are fragments, so they are searched, not parsed."""

import re

_REACH = 3000
_BUILTIN_TYPES = {kind.__name__: kind for kind in (bytes, dict, list, set, str, tuple)}
_LITERAL_TYPES = {"{": "dict", "[": "list", '"': "str", "'": "str"}
_TYPE = r"(?:std::\w+|(?:\w+(?:::|\.))*[A-Z]\w*|bytes|dict|list|set|str|tuple)(?:<[\w:<>, *]*>)?"


def _above(data: bytes, offset: int) -> str:
    return data[max(offset - _REACH, 0) : offset].decode(errors="replace")


def callee_at(data: bytes, offset: int) -> str:
    """The name before the bracket that is open here, or ""."""
    above, depth = _above(data, offset), 0
    for bracket in reversed(list(re.finditer(r"[(){}]", above))):
        depth += 1 if bracket[0] in ")}" else -1
        if depth < 0:
            name = re.search(r"\b(\w+)(?:<[^<>]*>)?\Z", above[: bracket.start()][-200:])
            return name[1] if name else ""
    return ""


def imported_from(data: bytes, end: int, name: str) -> tuple[str, ...]:
    """The module of the last `from MODULE import name` that ends by this offset."""
    pattern = rf"\bfrom +(\w[\w.]*) +import +(?:\([\w\s,]*?|[\w, ]*?)\b{name}\b"
    modules = re.findall(pattern, _above(data, end))
    return tuple(modules[-1].split(".")) if modules else ()


def type_shown(data: bytes, offset: int, value: str, joint: str) -> str:
    """The unqualified class that `value` was last declared with or made from, or ""."""
    if value in _BUILTIN_TYPES:
        return value
    declared = rf"\b({_TYPE})[ &*]+{value} *[;=({{,)]"
    made = rf"""\b{value}(?:: *({_TYPE})| *= *(?:(?:new )?({_TYPE})[({{]|([\[{{"'])))"""
    shown = ["".join(groups) for groups in re.findall(f"{declared}|{made}", _above(data, offset))]
    if not shown:
        return ""
    outer, _, inner = shown[-1].partition("<")
    written = inner if inner and joint == "->" else outer
    return _LITERAL_TYPES.get(written) or ["", *re.findall(r"\w+", written)][-1]


def is_standard_member(name: str, language: str) -> bool:
    """Whether everyday containers have a member of this name."""
    if language == "python":
        return any(hasattr(kind, name) for kind in _BUILTIN_TYPES.values())
    from renamer.lang.cpp.standard import MEMBERS

    return name in MEMBERS
