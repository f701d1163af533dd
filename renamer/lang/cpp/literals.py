"""C++ string literals, for `string` rules."""

import re
from collections.abc import Iterator

from renamer.lang.cpp.buffer import ANGLES, Buffer, Token, Tokens
from renamer.lang.cpp.lexer import Region, RegionKind, regions
from renamer.lang.cpp.linkage import unit_of
from renamer.lang.cpp.macros import read_macros
from renamer.lang.cpp.scopes import Form, Level, Scope
from renamer.lang.cpp.sites import Site, locate
from renamer.lang.cpp.source import Source, source_of
from renamer.lang.cpp.words import shown
from renamer.lang.protocol import Literal

_PREFIX = re.compile(r"(?:u8|[uUL])?R?")
_PASTE = re.compile(r"\s*##\s*")
_TAKES_NO_VALUE = ("_Pragma", "asm", "__asm__")


def literals(data: bytes, value: bytes) -> list[Literal]:
    """The literals in code and in macro bodies whose whole value is spelled `value`."""
    source = source_of(data)
    found: list[Literal] = []
    for region in regions(data):
        if region.kind is not RegionKind.STRING or data[slice(*value_span(data, region))] != value:
            continue
        if not _stands_alone(source, region):
            continue
        if source.directive_at(region.start):
            found += _in_macro(source, region)
        else:
            found.append(
                _describe(source, region, locate(unit_of(source.code_at(region.start)), region.start))
            )
    return found


def value_span(data: bytes, string: Region) -> tuple[int, int]:
    """What lies between a literal's delimiters."""
    opening = data.find(b"(", string.start, string.end) + 1
    delimiter = data[string.start + 1 : opening - 1]
    if opening and data.endswith(b"R", 0, string.start) and data.endswith(b')%s"' % delimiter, 0, string.end):
        return opening, string.end - len(delimiter) - 2
    return string.start + 1, string.end - 1


def _stands_alone(source: Source, string: Region) -> bool:
    """Whether it is a value, and not joined to a neighbour into a longer one."""
    text = source.text
    before, start = text.before(string.start)
    if before and _PREFIX.fullmatch(before) and start + len(before) == string.start:
        before, start = text.before(start)
    if before == "extern" or (before == "(" and text.before(start)[0] in _TAKES_NO_VALUE):
        return False
    after, end = text.after(string.end)
    directive = source.directive_at(string.start)
    if before == '"' and source.directive_at(start) == directive:
        return False
    joins = after in ('"', "#") or (after and _PREFIX.fullmatch(after) and text.code[end : end + 1] == '"')
    return not (joins and source.directive_at(end - 1) == directive)


def _in_macro(source: Source, string: Region) -> Iterator[Literal]:
    """Read the body that holds it as if it were a file. Other directives hold no values."""
    for macros in read_macros("", source).values():
        for macro in macros:
            if macro.body_start <= string.start < macro.end:
                body = source.text.code[macro.body_start : macro.end]
                pasted = Buffer(_PASTE.sub(lambda paste: "$" * len(paste[0]), body))
                site = locate(unit_of(pasted), string.start - macro.body_start)
                literal = _describe(source, string, site)
                yield literal._replace(
                    function=re.sub(r"\$+", "##", literal.function),
                    class_name=re.sub(r"\$+", "##", literal.class_name),
                    macro_parameters=frozenset(map(shown, macro.parameters)),
                )


def _describe(source: Source, string: Region, site: Site) -> Literal:
    function = class_name = ""
    scope: Scope | None = site.scope
    while scope and not class_name:
        owner = scope.owner
        if owner and scope.level is Level.CLASS:
            class_name = owner.name
        elif owner and scope.level is Level.FUNCTION:
            function = function or (owner.name if owner.form in (Form.FUNCTION, Form.CONSTRUCTOR) else "")
            qualifier = owner.qualifier[-1].text if owner.qualifier else ""
            is_namespace = re.search(rf"\bnamespace\s[\w\s:]*\b{re.escape(qualifier)}\b", source.code.code)
            class_name = "" if is_namespace else qualifier
        scope = scope.parent
    start, end = value_span(source.data, string)
    return Literal(start, end, string.end, shown(_parameter(site)), shown(function), shown(class_name))


def _parameter(site: Site) -> str:
    buffer = site.scope.unit.buffer
    for declaration in site.scope.fixed:
        value = _unwrapped(buffer, declaration.value)
        if (
            declaration.form is Form.PARAMETER
            and len(value) == 1
            and value[0].start <= site.offset < value[0].end
        ):
            return declaration.name
    return ""


def _unwrapped(buffer: Buffer, value: Tokens) -> Tokens:
    """The `"x"` of `std::string("x")`, `{"x"}` or `"x"s`."""
    if value and value[-1].text in ("(", "{") and all(map(_is_part_of_name, value[:-1])):
        value = buffer.inside(value[-1])
    return value[:1] if len(value) == 2 and value[1].is_word and value[1].start == value[0].end else value


def _is_part_of_name(token: Token) -> bool:
    return token.is_word or token.text in ("::", ANGLES)
