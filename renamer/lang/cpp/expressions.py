"""The type of an expression. The grammar gives its shape; names in it are looked up as anywhere else."""

from bisect import bisect_left
from functools import cache
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from renamer.lang.cpp import standard
from renamer.lang.cpp.buffer import ANGLES, NOTHING, Buffer, Token, Tokens, index_of, split, token_at
from renamer.lang.cpp.preprocessor import Call
from renamer.lang.cpp.scopes import TYPE_FORMS, Declaration, Form, Level, Scope
from renamer.lang.cpp.statements import statement_of
from renamer.lang.cpp.syntax import Name, Part, name_ending_at, read_name
from renamer.lang.cpp.values import BUILTIN, SOMETHING_OUTSIDE, Bindings, Found, Nature, Type, agreed, outside
from renamer.lang.cpp.words import CASTS, KEYWORDS, TYPE_OF

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

    from renamer.lang.cpp.analysis import Analysis

_PREFIX = b"int _="
_START = attrgetter("start")
_LONGEST_EXPRESSION = 400  # tokens outside brackets; each link of a chain is typed from its start
_LITERALS = frozenset(
    {"number_literal", "string_literal", "concatenated_string", "true", "false", "null", "sizeof_expression"}
)
_NAMES = frozenset(
    {"identifier", "qualified_identifier", "template_function", "operator_name", "primitive_type"}
)
_LONGEST_ARROW_CHAIN = 8


@cache
def _parser() -> "Parser":
    import tree_sitter_cuda
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_cuda.language()))


class Context(NamedTuple):
    scope: Scope
    bindings: Bindings
    parsed: Tokens = ()

    @property
    def buffer(self) -> Buffer:
        return self.scope.unit.buffer

    def tokens(self, node: "Node") -> Tokens:
        shift = self.parsed[0].start - len(_PREFIX)
        first = bisect_left(self.parsed, node.start_byte + shift, key=_START)
        return self.parsed[first : bisect_left(self.parsed, node.end_byte + shift, key=_START)] or (NOTHING,)


def operand_before(buffer: Buffer, tokens: Tokens, end: int) -> Tokens:
    """The postfix expression that ends before index `end`: all of `a.b(c)[0]`."""
    at = end - 1
    while True:
        last = at
        while token_at(tokens, at).text in ("(", "[", "{", "++", "--"):
            at -= 1
        at -= token_at(tokens, at).text == ANGLES
        word = token_at(tokens, at)
        if word.is_word and (
            word.text not in KEYWORDS or word.text == "this" or word.text in CASTS | TYPE_OF
        ):
            start = name_ending_at(tokens, at)[1]
            at = start - 1 - (token_at(tokens, start - 1).text == "template")
            if token_at(tokens, at).text in (".", "->"):
                if token_at(tokens, at - 1).text in ("", ","):
                    return tokens[at:end]  # a designator
                at -= 1
                continue
            return tokens[start:end]
        start = at + 1
        if start <= last and tokens[start].text == "[" and word.text in ("", ","):
            return tokens[start:end]
        while start < last and (tokens[start].text != "(" or _is_prefix(buffer, tokens, start)):
            start += 1
        return tokens[start:end]


def _is_prefix(buffer: Buffer, tokens: Tokens, index: int) -> bool:
    """Whether these parentheses are a cast or a condition before other parentheses, rather than called."""
    return tokens[index + 1].text == "(" and not any(
        token.text in ("->*", ".*") or (token.text == "*" and at == 0)
        for at, token in enumerate(buffer.inside(tokens[index]))
    )


def _is_foreign_base(library: Type, operand: Type) -> bool:
    """A class under a library's base often gets its operators from that library's unseen macros."""
    return operand.nature is Nature.CLASS and not standard.is_standard(library)


def takes(function: Declaration, count: int) -> bool:
    return function.form is not Form.FUNCTION or function.arity[0] <= count <= function.arity[1]


class Expressions:
    def __init__(self, analysis: "Analysis") -> None:
        self._analysis = analysis
        self._types, self._lookup = analysis.types, analysis.lookup

    def type_of(self, tokens: Tokens, scope: Scope, bindings: Bindings = ()) -> Type | None:
        if not 0 < len(tokens) <= _LONGEST_EXPRESSION:
            return None
        name, end = read_name(tokens, 0)
        if end == len(tokens):
            return self._value(name, Context(scope, bindings))
        if len(tokens) == 1 and tokens[0].text == "this":
            return self.this(scope, bindings)
        if len(tokens) == 1 and tokens[0].text == "{":
            items = (
                self.type_of(item, scope, bindings) for item in split(scope.unit.buffer.inside(tokens[0]))
            )
            return SOMETHING_OUTSIDE if all(item and item.is_wholly_outside for item in items) else None
        if tokens[0].text == "[" and tokens[-1].text == "{":
            result = tokens[index_of(tokens, ("->",)) + 1 : -1]
            return outside("std", "function", of=(self._types.spelled(result, scope, bindings),))
        source = _outline(scope.unit.buffer, tokens).encode("latin-1")
        declaration = _parser().parse(_PREFIX + source + b";").root_node.child(0)
        declarator = (
            declaration and not declaration.has_error and declaration.child_by_field_name("declarator")
        )
        value = declarator.child_by_field_name("value") if declarator else None
        return self._of(value, Context(scope, bindings, tokens))

    def this(self, start: Scope, bindings: Bindings = ()) -> Type | None:
        for scope, _ in self._lookup.enclosing(start, start.start):
            if scope.level is Level.CLASS and scope.owner and not scope.is_transparent:
                return self._types.own_type(scope.owner)._replace(bindings=bindings, pointers=1)
            if (
                scope.macro.text
                and scope.level is Level.FUNCTION
                and (fixture := self._lookup.fixture_of(scope))
            ):
                return fixture.pointer()
        return None

    def _of(self, node: "Node | None", context: Context) -> Type | None:
        if node is None:
            return None
        kind, field = node.type, node.child_by_field_name
        if kind in _NAMES:
            return self._value(read_name(context.tokens(node), 0)[0], context)
        if kind in _LITERALS:
            return BUILTIN
        match kind:
            case "this":
                return self.this(context.scope, context.bindings)
            case "parenthesized_expression":
                tokens = context.buffer.inside(context.tokens(node)[0])
                return self.type_of(split(tokens)[-1] if tokens else (), context.scope, context.bindings)
            case "field_expression":
                return self._value_of_found(*self._field(node, context), context)
            case "call_expression":
                return self._call(field("function"), context.tokens(node)[-1], context)
            case "cast_expression":
                return self._cast(node, context)
            case "compound_literal_expression" | "new_expression":
                tokens = [token for token in context.tokens(node) if token.text != "new"]
                if tokens[0].text == "(":
                    tokens = context.buffer.inside(tokens[0]) if kind != "new_expression" else tokens[1:]
                made = self._types.named(
                    read_name(tokens, tokens[0].text in ("struct", "typename"))[0], *context[:2]
                )
                return made and made.pointer(kind == "new_expression")
            case "conditional_expression":
                arms = [self._of(field(arm), context) for arm in ("consequence", "alternative")]
                return agreed([arm for arm in arms if arm != BUILTIN] or arms)
            case "assignment_expression":
                return self._of(field("left"), context)
            case "update_expression":
                return self._of(field("argument"), context)
        return self._operation(node, context)

    def _cast(self, node: "Node", context: Context) -> Type | None:
        tokens = context.tokens(node)
        inner = context.buffer.inside(tokens[0])
        name, end = read_name(inner, 0)
        if (
            end == len(inner) and name and self._is_value(name, context)
        ):  # `(a) - b` and `(f)(x)` are no casts
            return None
        return self._types.spelled(inner, context.scope, context.bindings)

    def _is_value(self, name: Name, context: Context) -> bool:
        found = self._lookup.name(name, context.scope).declarations
        return bool(found) and found[0].form not in TYPE_FORMS

    def _operation(self, node: "Node", context: Context) -> Type | None:
        operand = self._of(node.child_by_field_name("argument") or node.child_by_field_name("left"), context)
        if operand is None:
            return None
        if node.type == "subscript_expression":
            return operand.pointer(-1) if operand.pointers else self._overloaded(operand, "[]", 1)
        operator = node.child_by_field_name("operator")
        sign = operator.type if operator else ""
        if node.type == "pointer_expression":
            return operand.pointer() if sign == "&" else self.dereferenced(operand)
        if sign in ("+", "-") and (operand.pointers or operand.name == ("std", "iterator")):
            return operand
        if sign in ("==", "!=", "<", ">", "<=", ">=", "&&", "||", "!"):
            return BUILTIN if operand == BUILTIN else None
        if operand.nature is Nature.CLASS:
            return self._overloaded(operand, sign, node.type == "binary_expression")
        other = (
            self._of(node.child_by_field_name("right"), context)
            if node.type == "binary_expression"
            else operand
        )
        return agreed([operand, other]) if operand.is_wholly_outside else None

    def _overloaded(self, operand: Type, sign: str, count: int) -> Type | None:
        found = self._lookup.member(operand, "operator" + sign)
        if found.declarations:
            return self._result(found, Part("", 0), count, None)
        if found.library is None or found.is_open or _is_foreign_base(found.library, operand):
            return None
        if sign == "[]":
            return standard.subscripted(found.library)
        if sign == "()":
            return standard.called(found.library)
        element = standard.element_of(found.library) if sign in ("*", "->") and not count else None
        return element and element.pointer(sign == "->")

    def dereferenced(self, operand: Type) -> Type | None:
        return operand.pointer(-1) if operand.pointers else self._overloaded(operand, "*", 0)

    def element_of(self, container: Type) -> Type | None:
        """What a loop over it gives."""
        if container.pointers:
            return container.pointer(-1)
        begin = self._lookup.member(container, "begin")
        if begin.declarations:
            iterator = self._result(begin, Part("", 0), 0, None)
            return iterator and self.dereferenced(iterator)
        if begin.library is None or begin.is_open or _is_foreign_base(begin.library, container):
            return None
        return standard.element_of(begin.library)

    def receiver(self, operand: Type | None, access: str) -> Type | None:
        """The class whose member `.` or `->` selects."""
        for _ in range(_LONGEST_ARROW_CHAIN):
            if operand is None or operand.pointers or access == ".":
                return operand and operand._replace(pointers=0)
            operand = self._overloaded(operand, "->", 0)
        return None

    def _field(self, node: "Node", context: Context) -> tuple[Found, Part]:
        operator, field = node.child_by_field_name("operator"), node.child_by_field_name("field")
        tokens = context.tokens(field) if field else ()
        name, _ = read_name(tokens, token_at(tokens, 0).text == "template")
        if not name or operator is None or operator.type not in (".", "->"):
            return Found(is_open=True), Part("", 0)
        if len(name) > 1:
            return self._lookup.name(name, context.scope, bindings=context.bindings), name[-1]
        owner = self.receiver(self._of(node.child_by_field_name("argument"), context), operator.type)
        found = self._lookup.member(owner, name[0].text) if owner else Found(is_open=True)
        is_hidden = owner and found.library and _is_foreign_base(found.library, owner)
        return (Found(is_open=True) if is_hidden else found), name[0]

    def _value(self, name: Name, context: Context) -> Type | None:
        if not name:
            return None
        if expanded := self._macro_value(name, context):
            return expanded[0]
        found = self._find(name, context)
        if not found.declarations and len(name) == 1:
            return SOMETHING_OUTSIDE if standard.is_standard_name(name[0].text) else None
        return self._value_of_found(found, name[-1], context)

    def _find(self, name: Name, context: Context) -> Found:
        found = self._lookup.name(name, context.scope, bindings=context.bindings)
        return found._replace(bindings=context.bindings + found.bindings) if len(name) == 1 else found

    def _macro_value(self, name: Name, context: Context) -> list[Type | None]:
        word = Token(name[0].text, name[0].start, name[0].start + len(name[0].text), True)
        preprocessor = self._analysis.preprocessor
        if len(name) > 1 or not preprocessor.called(context.scope.unit, word):
            return []
        root = preprocessor.expand(Call(context.scope, word, Level.BLOCK)).root
        return [self.type_of(statement_of(root, 0).tokens[:-1], root, context.bindings)]

    def _value_of_found(self, found: Found, part: Part, context: Context) -> Type | None:
        if found.declarations:
            return agreed([self._types.of(each, found.bindings) for each in found.declarations])
        return standard.member_of(found.library, part.text) if found.library and not found.is_open else None

    def _call(self, function: "Node | None", group: Token, context: Context) -> Type | None:
        if function is None:
            return None
        arguments = split(context.buffer.inside(group))
        if function.type == "field_expression":
            found, part = self._field(function, context)
            if not found.declarations:
                given = self._types.arguments(part.arguments, context.scope, context.bindings)
                result = self._value_of_found(found, part, context)
                return result if all(each and each.is_wholly_outside for each in given) else None
        elif function.type in _NAMES:
            tokens = context.tokens(function)
            if tokens[0].text in CASTS:
                return self._types.spelled(context.buffer.inside(tokens[-1]), context.scope, context.bindings)
            name, _ = read_name(tokens, 0)
            if not name:
                return BUILTIN
            if expanded := self._macro_value(name, context):
                return expanded[0]
            found, part = self._find(name, context), name[-1]
            if not found.declarations:
                return self._library_call(found, name, arguments, context)
        else:
            callee = self._of(function, context)
            return callee and self._overloaded(callee, "()", len(arguments))
        first = found.declarations[0]
        if first.form in TYPE_FORMS:
            return self._types.of_found(found, part, context.scope, context.bindings)
        result = self._result(found, part, len(arguments), context, arguments)
        if first.form is Form.FUNCTION or result is None or first.is_callable:
            return result
        return self._overloaded(result, "()", len(arguments))

    def _library_call(
        self, found: Found, name: Name, arguments: list[Tokens], context: Context
    ) -> Type | None:
        part, scope = name[-1], context.scope
        if found.is_open or (len(name) == 1 and not self._analysis.may_be_outside(part.text, scope.unit)):
            return None
        if found.library and found.library.arguments:
            return standard.member_of(found.library, part.text)
        given = self._types.arguments(part.arguments, scope, context.bindings)
        first = token_at(context.buffer.inside(part.arguments), 0).text if given else ""
        function = outside(*(found.library.name if found.library else ()), part.text, of=given)
        index = int(first) if first.isdecimal() else None
        return standard.result_of(
            function, index, lambda at: self.type_of(arguments[at], *context[:2]), len(arguments)
        )

    def _result(
        self,
        found: Found,
        part: Part,
        count: int,
        context: Context | None,
        arguments: list[Tokens] | None = None,
    ) -> Type | None:
        """What a call of these overloads gives."""
        given = self._types.arguments(part.arguments, context.scope, context.bindings) if context else ()
        results = []
        for function in [each for each in found.declarations if takes(each, count)] or found.declarations:
            bindings = self._types.bind(function, given, found.bindings)
            if context and arguments and function.template_parameters[len(given) :]:
                bindings += self._deduced(function, len(given), arguments, context)
            results.append(self._types.of(function, bindings))
            if results[-1] is None:
                break
        return agreed(results)

    def _deduced(
        self, function: Declaration, given: int, arguments: list[Tokens], context: Context
    ) -> Bindings:
        """Template parameters that are a function parameter's whole type, or what it points to."""
        unbound = {
            each.name: each
            for each in function.template_parameters[given:]
            if each.form is Form.TYPE_PARAMETER
        }
        deduced: Bindings = ()
        for parameter, argument in zip(
            function.inner.fixed if function.inner else (), arguments, strict=False
        ):
            name = parameter.type.name
            if len(name) == 1 and name[0].arguments is NOTHING and name[0].text in unbound:
                found = self.type_of(argument, context.scope, context.bindings)
                deduced += ((unbound.pop(name[0].text), found and found.pointer(-parameter.type.pointers)),)
        return deduced


def _outline(buffer: Buffer, tokens: Tokens) -> str:
    """The expression with its brackets emptied. What they hold is read only if it matters, and by itself."""
    texts: list[str] = []
    position = tokens[0].start
    for index, token in enumerate(tokens):
        size = token.end - token.start
        if token.text == ANGLES:
            text = ("<int" if size > 4 else "<T" if size > 2 else "<").ljust(size - 1) + ">"
        elif token.text == "[" and index and size > 2:
            text = "[0".ljust(size - 1) + "]"
        elif token.text == "{" or (token.text == "(" and _is_called(token_at(tokens, index - 1))):
            text = token.text.ljust(size - 1) + ("}" if token.text == "{" else ")")
        elif token.text == "(" and not _may_be_cast(token_at(tokens, index + 1)) and size > 2:
            text = "(0".ljust(size - 1) + ")"
        else:
            continue
        texts += buffer.code[position : token.start], text
        position = token.end
    return "".join(texts) + buffer.code[position : tokens[-1].end]


def _is_called(previous: Token) -> bool:
    return previous.text in (ANGLES, "[") or (previous.is_word and previous.text not in ("new", "sizeof"))


def _may_be_cast(following: Token) -> bool:
    return (
        following.is_word or following.text in ("(", "{", "&", "*", "-", "::") or following.text[:1].isdigit()
    )
