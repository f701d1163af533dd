"""Descending from the top of a file to one offset, reading only the statements on the way."""

from bisect import bisect_right
from operator import attrgetter
from typing import NamedTuple

from renamer.lang.cpp.buffer import ANGLES, GROUPS, NOTHING, Buffer, Token, Tokens, index_of, split, token_at
from renamer.lang.cpp.declarations import DeclarationReader
from renamer.lang.cpp.scopes import Declaration, Form, Level, Scope, Statement, Unit
from renamer.lang.cpp.statements import statement_of
from renamer.lang.cpp.syntax import Part, TypeSyntax
from renamer.lang.cpp.words import KEYWORDS, OPERATOR_WORDS

_START = attrgetter("start")
_LONGEST_LAMBDA_HEAD = 24  # tokens


class Frame(NamedTuple):
    """One of the tokens within a pair of brackets, or within a statement."""

    tokens: Tokens
    position: int

    def at(self, distance: int) -> Token:
        return token_at(self.tokens, self.position + distance)


class Site(NamedTuple):
    scope: Scope  # the innermost
    offset: int
    statement: Statement
    frames: list[Frame]  # from the statement inwards; each but the last is at the group that holds the next
    outer: "Site | None" = None  # of the block around it, where that stands within an expression

    @property
    def declaration(self) -> Declaration | None:
        return self.statement.marks.get(self.offset)

    @property
    def token(self) -> Token:
        token = self.frames[-1].at(0)
        return token if token.start == self.offset else NOTHING


def locate(unit: Unit, offset: int) -> Site:
    body, outer = unit.root, None
    while True:
        statement = statement_of(body, body.statement_index(offset))
        scope = next((each for each in reversed(statement.scopes) if each.start <= offset < each.end), body)
        if scope is body or not scope.has_body:
            site, block = _enter_groups(Site(scope, offset, statement, [], outer))
            if block is None:
                return site
            scope, outer = block, site
        body = scope


def _enter_groups(site: Site) -> tuple[Site, Scope | None]:
    """Fill in its frames. Stops early at a block within an expression, and gives that too."""
    scope, offset, statement, frames, _ = site
    buffer, tokens = scope.unit.buffer, statement.tokens
    while True:
        frame = Frame(tokens, bisect_right(tokens, offset, key=_START) - 1)
        frames.append(frame)
        token = frame.at(0)
        first, last = _lambda_around(frame) if token is not NOTHING else (0, 0)
        if last:
            parameters = _lambda_scope(statement, scope, tokens[first : last + 1])
            scope = parameters if offset >= parameters.start else scope
        is_within = token.text in GROUPS and token.start < offset < token.end
        tokens = buffer.around(token, offset) if is_within else ()
        if not tokens:
            return site if scope is site.scope else site._replace(scope=scope), None
        start = token.start + 1 if last and token.text == "{" else _start_of_block(buffer, frame, tokens)
        if 0 <= start <= offset:
            if start not in statement.nested:
                statement.nested[start] = Scope(
                    Level.BLOCK, scope.unit, start, token.end - 1, scope, has_body=True
                )
            return site, statement.nested[start]


def _start_of_block(buffer: Buffer, frame: Frame, inner: Tokens) -> int:
    """Where statements start within a macro's arguments or a statement expression; -1 in any other group."""
    group = frame.at(0)
    is_header = group.text == "(" and frame.at(-1).text in KEYWORDS
    if is_header or buffer.code.find(";", inner[0].start, inner[-1].end) < 0:
        return -1
    first_end = index_of(inner, (";",))
    if group.text == "(" and first_end < len(inner):
        commas = [token.end for token in inner[: index_of(inner, (";", "="))] if token.text == ","]
        return commas[-1] if commas else group.start + 1
    ends_in_a_block = inner[-1].text == "{" and token_at(inner, len(inner) - 2).text in ("(", "else", "")
    is_block = first_end < len(inner) or (ends_in_a_block and index_of(inner, (",",)) == len(inner))
    return group.start + 1 if group.text == "{" and is_block else -1


def _lambda_around(frame: Frame) -> tuple[int, int]:
    """The indexes of the captures and the body of the lambda that this token is a part of; or zeros."""
    tokens, position = frame
    for first in range(position, max(-1, position - _LONGEST_LAMBDA_HEAD), -1):
        text = tokens[first].text
        if text in (",", "=", ";") or (text == "{" and first < position):
            break
        previous = token_at(tokens, first - 1)
        is_subscript = previous.text in GROUPS or (previous.is_word and previous.text not in OPERATOR_WORDS)
        if text == "[" and not is_subscript:
            last = first + index_of(tokens[first : first + _LONGEST_LAMBDA_HEAD], ("{", ",", "=", ";"))
            if token_at(tokens, last).text == "{":
                return first, last
    return 0, 0


def _lambda_scope(statement: Statement, parent: Scope, tokens: Tokens) -> Scope:
    captures = tokens[0]
    if captures.start in statement.nested:
        return statement.nested[captures.start]
    buffer = parent.unit.buffer
    scope = statement.nested[captures.start] = Scope(
        Level.FUNCTION, parent.unit, captures.end, tokens[-1].end, parent
    )
    reader = DeclarationReader(statement, parent)
    for capture in split(buffer.inside(captures)):
        equals = index_of(capture, ("=", "{", "("), 1)
        if equals < len(capture) and capture[equals - 1].is_word:
            name = capture[equals - 1]
            declaration = reader.declare(name.text, name.start, Form.VARIABLE, scope, parent)
            declaration.type = TypeSyntax((Part("auto", name.start),))
            declaration.value = capture[equals + (capture[equals].text == "=") :]
    group = index_of(tokens, ("(",))
    if tokens[1].text == "<":  # the tokenizer pairs angles only after a word
        closing = token_at(tokens, group - 1)
        reader.read_template_parameters(Token(ANGLES, tokens[1].start, closing.end), scope)
    if group < index_of(tokens, ("->", "noexcept")):
        reader.read_parameters(tokens[group], scope)
    return scope
