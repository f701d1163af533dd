"""Descending from the top of a file to one offset, reading only the statements on the way."""

from bisect import bisect_right
from operator import attrgetter
from typing import NamedTuple

from renamer.lang.cpp.buffer import ANGLES, GROUPS, NOTHING, Buffer, Token, Tokens, index_of, split, token_at
from renamer.lang.cpp.declarations import DeclarationReader
from renamer.lang.cpp.scopes import Declaration, Form, Level, Scope, Statement, Unit
from renamer.lang.cpp.statements import statement_of
from renamer.lang.cpp.syntax import Part, TypeSyntax
from renamer.lang.cpp.words import OPERATOR_WORDS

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

    @property
    def declaration(self) -> Declaration | None:
        return self.statement.marks.get(self.offset)

    @property
    def token(self) -> Token:
        token = self.frames[-1].at(0)
        return token if token.start == self.offset else NOTHING


def locate(unit: Unit, offset: int) -> Site:
    body = unit.root
    while True:
        statement = statement_of(body, body.statement_index(offset))
        scope = next((each for each in reversed(statement.scopes) if each.start <= offset < each.end), body)
        if scope is body or not scope.has_body:
            site = _enter_groups(statement, scope, offset)
            if not site.scope.has_body or site.scope is body:
                return site
            scope = site.scope
        body = scope


def _enter_groups(statement: Statement, scope: Scope, offset: int) -> Site:
    """Stops early at a block within an expression, and gives that as the scope."""
    buffer = scope.unit.buffer
    tokens, frames = statement.tokens, []
    while True:
        frame = Frame(tokens, bisect_right(tokens, offset, key=_START) - 1)
        frames.append(frame)
        token = frame.at(0)
        is_within = token.text in GROUPS and token.start < offset < token.end
        first, last = _lambda_around(frame) if token is not NOTHING else (0, 0)
        if last:
            parameters = _lambda_scope(statement, scope, tokens[first : last + 1])
            scope = parameters if offset >= parameters.start else scope
        if not is_within:
            return Site(scope, offset, statement, frames)
        tokens = buffer.around(token, offset)
        if token.text == "{" and (last or _is_block(buffer, tokens)):
            if token.start not in statement.nested:
                block = Scope(Level.BLOCK, scope.unit, token.start + 1, token.end - 1, scope, has_body=True)
                statement.nested[token.start] = block
            return Site(statement.nested[token.start], offset, statement, frames)
        if not tokens:
            return Site(scope, offset, statement, frames)


def _is_block(buffer: Buffer, inner: Tokens) -> bool:
    """Braces in a macro's argument or a statement expression, rather than a list of values."""
    if not inner or buffer.code.find(";", inner[0].start, inner[-1].end) < 0:
        return False
    ends_in_a_block = inner[-1].text == "{" and token_at(inner, len(inner) - 2).text in ("(", "else", "")
    return index_of(inner, (";",)) < len(inner) or (ends_in_a_block and index_of(inner, (",",)) == len(inner))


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
