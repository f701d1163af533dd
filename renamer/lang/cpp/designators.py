"""Which class a designated initialiser, `{.name = value}`, belongs to."""

from renamer.lang.cpp import standard
from renamer.lang.cpp.analysis import Analysis
from renamer.lang.cpp.buffer import ANGLES, Tokens, index_of, token_at
from renamer.lang.cpp.expressions import operand_before
from renamer.lang.cpp.scopes import TYPE_FORMS, Form, Level
from renamer.lang.cpp.sites import Frame, Site
from renamer.lang.cpp.syntax import name_ending_at
from renamer.lang.cpp.values import Nature, Type, agreed
from renamer.lang.cpp.words import KEYWORDS


def designated_class(analysis: Analysis, site: Site, dot: int) -> Type | None:
    braces = _type_of_braces(analysis, site, len(site.frames) - 2)
    tokens = site.frames[-1].tokens
    return _follow(analysis, braces, tokens[_item_start(tokens, dot) : dot])


def _item_start(tokens: Tokens, index: int) -> int:
    while index and tokens[index - 1].text != ",":
        index -= 1
    return index


def _follow(analysis: Analysis, current: Type | None, designators: Tokens) -> Type | None:
    for token in designators:
        if current and token.text == "[":
            current = current.pointer(-1)
        elif current and token.is_word:
            found = analysis.lookup.member(current, token.text)
            if not found.declarations:
                return standard.member_of(found.library, token.text) if found.library else None
            current = agreed([analysis.types.of(each, found.bindings) for each in found.declarations])
    return current


def _type_of_braces(analysis: Analysis, site: Site, depth: int) -> Type | None:
    if depth < 0 or site.frames[depth].at(0).text != "{":
        return None
    frame = site.frames[depth]
    tokens, position = frame
    previous, scope = frame.at(-1), site.scope
    for declaration in site.statement.marks.values():
        if declaration.value and declaration.value[0] == frame.at(0):
            return analysis.types.of(declaration)
    if previous.text == "return":
        functions = (
            each for each, _ in analysis.lookup.enclosing(scope, site.offset) if each.level is Level.FUNCTION
        )
        function = next(functions, scope).owner
        return analysis.types.of(function) if function else None
    if previous.text == "(":
        return analysis.types.spelled(scope.unit.buffer.inside(previous), scope)
    item = tokens[_item_start(tokens, position) : position]
    if depth and site.frames[depth - 1].at(0).text == "{" and (not item or item[0].text in (".", "[")):
        outer = _type_of_braces(analysis, site, depth - 1)
        if item or outer is None:
            return _follow(analysis, outer, item[: index_of(item, ("=",))])
        return standard.element_of(outer) if outer.pointers or outer.nature is Nature.OUTSIDE else None
    if previous.text == "=":
        return analysis.expressions.type_of(operand_before(scope.unit.buffer, tokens, position - 1), scope)
    if previous.text == ANGLES or (previous.is_word and previous.text not in KEYWORDS):
        name, _ = name_ending_at(tokens, position - 1 - (previous.text == ANGLES))
        found = analysis.lookup.name(name, scope).declarations
        is_type = not found or found[0].form in TYPE_FORMS
        return analysis.types.named(name, scope) if is_type else analysis.types.of(found[0])
    return _parameter_type(analysis, site, site.frames[depth - 1], frame) if depth and not item else None


def _parameter_type(analysis: Analysis, site: Site, call: Frame, argument: Frame) -> Type | None:
    """Braces that are a whole argument of a plain call have the type of its parameter."""
    if call.at(0).text != "(" or not call.at(-1).is_word:
        return None
    name, first = name_ending_at(call.tokens, call.position - 1)
    if not name or token_at(call.tokens, first - 1).text in (".", "->"):
        return None
    number = sum(token.text == "," for token in argument.tokens[: argument.position])
    types = []
    for function in analysis.lookup.name(name, site.scope).declarations:
        parameters = function.inner.fixed if function.inner and function.form is Form.FUNCTION else []
        types += [analysis.types.of(parameter) for parameter in parameters[number : number + 1]]
    return agreed(types)
