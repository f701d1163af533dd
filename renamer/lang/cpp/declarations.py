"""Reading one declaration into what it declares and the scopes that it opens."""

import re
from sys import maxsize

from renamer.lang.cpp.buffer import ANGLES, NOTHING, Token, Tokens, index_of, split, token_at
from renamer.lang.cpp.scopes import Declaration, Form, Level, Scope, Statement
from renamer.lang.cpp.syntax import (
    ClassHead,
    Declarator,
    Name,
    Part,
    Specifiers,
    TypeSyntax,
    is_macro_like,
    read_declarator,
    read_name,
    read_specifiers,
    read_type,
)
from renamer.lang.cpp.words import ATTRIBUTES, BUILTIN_TYPES, CLASS_KEYS, KEYWORDS, looks_like_macro

_AFTER_A_VARIABLE = frozenset({"", ";", ",", "=", "{", ":", "asm", "__asm__"}) | ATTRIBUTES
_ONLY_AFTER_A_VALUE = frozenset({".", "->", "=", "+=", "-=", "<<", "==", "!="})
_OPERATORS = frozenset({"?", "+", "-", "/", ">", "==", "!="})
_ONLY_IN_EXPRESSIONS = re.compile(
    r"""["0-9]|\.[0-9]|(?:[-+/%|!?.{]|->|<<|==|new|this|true|false|nullptr|NULL|sizeof|\w+_cast)$"""
)


class DeclarationReader:
    def __init__(self, statement: Statement, scope: Scope) -> None:
        self.statement, self.scope = statement, scope
        self.buffer = scope.unit.buffer

    def open(self, level: Level, start: int, end: int, parent: Scope) -> Scope:
        scope = Scope(level, self.scope.unit, start, end, parent)
        self.statement.scopes.append(scope)
        return scope

    def open_body(self, level: Level, braces: Token, parent: Scope) -> Scope:
        scope = self.open(level, braces.start + 1, braces.end - 1, parent)
        scope.has_body = True
        return scope

    def declare(
        self, name: str, start: int, form: Form, scope: Scope, context: Scope | None = None
    ) -> Declaration:
        declaration = Declaration(name, start, form, scope, context)
        self.statement.marks[start] = declaration
        (self.statement.declarations if scope is self.scope else scope.fixed).append(declaration)
        return declaration

    def _declare_name(self, name: Name, form: Form, scope: Scope, context: Scope) -> Declaration:
        declaration = self.declare(name[-1].text, name[-1].start, form, scope, context)
        declaration.qualifier = name[:-1]
        declaration.is_specialisation = name[-1].arguments.text == ANGLES
        return declaration

    def read(self, tokens: Tokens, scope: Scope, context: Scope) -> list[Declaration]:
        """Read what may be a declaration in `scope`, under the template heads in `context`."""
        if token_at(tokens, 1).text in _ONLY_AFTER_A_VALUE:
            return []
        specifiers = read_specifiers(self.buffer, tokens, 0, class_name(scope))
        if scope.level is Level.BLOCK and self._is_macro_before_expression(specifiers, tokens):
            return []
        self.statement.macros += specifiers.macros
        defined = self._read_class(specifiers, scope, context) if specifiers.head else None
        declared = self._read_declarators(specifiers, tokens, scope, context)
        if defined is None:
            return declared
        if defined.inner and not defined.name:
            self._attach_unnamed(defined, defined.inner, declared)
        return [defined, *declared]

    def _read_declarators(
        self, specifiers: Specifiers, tokens: Tokens, scope: Scope, context: Scope
    ) -> list[Declaration]:
        declared = []
        index = specifiers.end
        while index < len(tokens):
            declarator = read_declarator(self.buffer, tokens, index)
            form = self._form_of(specifiers, declarator, tokens, scope)
            if form is None:
                break
            if declarator.bindings is not NOTHING:
                return self._read_bindings(declarator, tokens, scope)
            declaration = self._declare_name(declarator.name, form, scope, context)
            declaration.type = TypeSyntax(specifiers.type, declarator.pointers)
            declaration.words = specifiers.words.union(macro.text for macro in specifiers.macros)
            declared.append(declaration)
            is_function = form in (Form.FUNCTION, Form.CONSTRUCTOR)
            read_rest = self._read_function if is_function else self._read_variable
            index = read_rest(declaration, declarator, tokens) + 1
        return declared

    def _attach_unnamed(self, unnamed: Declaration, body: Scope, declared: list[Declaration]) -> None:
        """An unnamed class goes by its first declarator. With none, its members are its scope's."""
        for declaration in declared:
            declaration.inner = declaration.inner or body
        if declared and (body.level is Level.CLASS or declared[0].form is Form.TYPEDEF):
            unnamed.name, unnamed.start = declared[0].name, declared[0].start
        elif body.level is Level.CLASS:
            body.is_transparent = True
            self.statement.open_scopes.append(body)

    def _is_macro_before_expression(self, specifiers: Specifiers, tokens: Tokens) -> bool:
        """A macro alone on its line is no type for the call or assignment on the next."""
        if not is_macro_like(specifiers.type) or specifiers.words or specifiers.head:
            return False
        return "\n" in self.buffer.code[specifiers.type[0].start : token_at(tokens, specifiers.end).start]

    def _form_of(
        self, specifiers: Specifiers, declarator: Declarator, tokens: Tokens, scope: Scope
    ) -> Form | None:
        name, is_local = declarator.name, scope.level is Level.BLOCK
        following = token_at(tokens, declarator.end).text
        if not name:
            is_binding = declarator.bindings is not NOTHING and specifiers.type[:1]
            return Form.VARIABLE if is_binding and specifiers.type[0].text == "auto" else None
        is_call = declarator.parameters is not NOTHING and not declarator.is_indirect
        if is_call and not is_local:
            last, owner = name[-1].text, name[-2].text if len(name) > 1 else class_name(scope)
            if last == owner or last.startswith("~") or (not specifiers.type and following == "->"):
                return Form.CONSTRUCTOR
            if last.startswith("operator") or name[0].arguments.text == "(":
                return Form.FUNCTION
        if not specifiers.type:
            return None
        if "typedef" in specifiers.words:
            return Form.TYPEDEF
        if is_local and _is_expression(specifiers, declarator, tokens, scope):
            return None
        if following in _OPERATORS:
            return None  # a template's arguments, where their `<` was taken for a comparison
        is_member = scope.level is Level.CLASS
        is_function = is_call and (is_member or self._lists_parameters(declarator, following, is_local))
        return Form.FUNCTION if is_function else Form.VARIABLE

    def _lists_parameters(self, declarator: Declarator, following: str, is_local: bool) -> bool:
        """Tells `Mat scale(Size)` from `Mat scaled(2)`."""
        items = split(self.buffer.inside(declarator.parameters))
        if not items or following not in ("", ";", ","):
            return True
        if is_local:
            is_typed = token_at(items[0], 0).text in BUILTIN_TYPES | CLASS_KEYS | {"const"}
            return is_typed and token_at(items[0], 1).text not in ("(", "{")
        return not any(_is_argument(item[: index_of(item, ("=",))]) for item in items)

    def _read_class(self, specifiers: Specifiers, scope: Scope, context: Scope) -> Declaration | None:
        head = specifiers.head
        assert head
        if head.stands_alone and head.name:
            forward = self._declare_name(head.name, Form.FORWARD, scope, context)
            forward.is_reference = "friend" in specifiers.words or len(head.name) > 1
            return forward
        if head.body is NOTHING:
            return None
        if head.name:
            declaration = self._declare_name(head.name, Form.CLASS, scope, context)
        else:
            declaration = Declaration("", head.body.start, Form.CLASS, scope, context)
        self._open_class(declaration, head, context)
        return declaration

    def _open_class(self, declaration: Declaration, head: ClassHead, context: Scope) -> None:
        declaration.bases = head.bases
        if declaration.qualifier:  # its bases are looked up where it was announced
            context = declaration.context = self.open(
                Level.FUNCTION, declaration.start + 1, head.body.end, context
            )
            context.owner = declaration
        declaration.inner = self.open_body(
            Level.ENUM if head.key == "enum" else Level.CLASS, head.body, context
        )
        declaration.inner.owner = declaration
        if head.is_scoped:
            declaration.words = frozenset({"class"})
        elif head.key == "enum":
            self.statement.open_scopes.append(declaration.inner)

    def _read_bindings(self, declarator: Declarator, tokens: Tokens, scope: Scope) -> list[Declaration]:
        declared = []
        for number, token in enumerate(self.buffer.inside(declarator.bindings)[::2]):
            declaration = self.declare(token.text, token.start, Form.VARIABLE, scope)
            declaration.type = TypeSyntax((Part("auto", token.start),))
            declaration.binding_index = number
            self._read_variable(declaration, declarator, tokens)
            declared.append(declaration)
        return declared

    def _read_variable(self, declaration: Declaration, declarator: Declarator, tokens: Tokens) -> int:
        """Read its initialiser, and give the index of the comma or semicolon after it."""
        end = index_of(tokens, (",", ";"), declarator.end)
        at = index_of(tokens[:end], ("=", ":", "{"), declarator.end)
        if at < end:
            declaration.value = tokens[at + (tokens[at].text != "{") : end]
            declaration.is_element = tokens[at].text == ":"
        declaration.is_callable = declarator.is_indirect and declarator.parameters is not NOTHING
        if declarator.is_indirect or declaration.form is Form.TYPEDEF:
            self._open_prototype(declarator.parameters, declaration.context)
        elif declarator.parameters is not NOTHING:
            declaration.value = self.buffer.inside(declarator.parameters)
        if declaration.qualifier:
            self.open(
                Level.FUNCTION, declaration.start + 1, tokens[-1].end, declaration.context
            ).owner = declaration
        return end

    def _open_prototype(self, parameters: Token, context: Scope) -> None:
        if parameters.text == "(":
            self.read_parameters(
                parameters, self.open(Level.FUNCTION, parameters.start, parameters.end, context)
            )

    def _read_function(self, declaration: Declaration, declarator: Declarator, tokens: Tokens) -> int:
        index = declarator.end
        end = index_of(tokens, (",", ";", ":", "{"), index)
        is_defined = token_at(tokens, end).text in (":", "{")
        last = tokens[-1] if is_defined else tokens[end - 1]
        inner = self.open(Level.FUNCTION, declarator.parameters.start, last.end, declaration.context)
        inner.owner = declaration
        declaration.inner = declaration.context = inner
        declaration.arity = self.read_parameters(declarator.parameters, inner)
        declaration.words |= {token.text for token in tokens[index:end] if token.is_word}
        if (arrow := index_of(tokens[:end], ("->",), index)) < end:
            stop = index_of(tokens[:end], ("override", "final", "=", "requires"), arrow)
            declaration.type = read_type(self.buffer, tokens[arrow + 1 : stop])
        if not is_defined:
            return end
        if tokens[end].text == ":":
            end = self._read_initialisers(tokens, end + 1)
        for at in range(end, len(tokens)):
            if tokens[at].text == "(" and tokens[at - 1].text == "catch":
                inner = self.open(
                    Level.BLOCK, tokens[at].start, token_at(tokens, at + 1).end, declaration.context
                )
                self.read_parameters(tokens[at], inner, Form.VARIABLE)
            elif tokens[at].text == "{":
                body = self.open_body(Level.BLOCK, tokens[at], inner)
                declaration.body = declaration.body or body
        return len(tokens)

    def _read_initialisers(self, tokens: Tokens, index: int) -> int:
        """Mark a constructor's initialisers, and give the index of its body."""
        while index < len(tokens) and tokens[index].text != "{":
            name, past = read_name(tokens, index)
            if name and token_at(tokens, past).text in ("(", "{"):
                self.statement.initialisers.add(name[0].start)
                past += 1
            index = max(past, index + 1)
        return index

    def read_parameters(self, group: Token, scope: Scope, form: Form = Form.PARAMETER) -> tuple[int, int]:
        """Declare them in `scope`, the unnamed ones too, and give the fewest and most arguments taken."""
        items = split(self.buffer.inside(group))
        if len(items) == 1 and [token.text for token in items[0]] == ["void"]:
            return 0, 0
        fewest = most = 0
        for item in filter(None, items):
            equals = index_of(item, ("=",))
            self._read_parameter(item[:equals], scope, form).value = item[equals + 1 :]
            may_hide_several = len(item) <= 2 and looks_like_macro(item[0].text)
            if may_hide_several or any(token.text == "..." for token in item):
                most = maxsize
            else:
                fewest, most = fewest + (equals == len(item)), min(most + 1, maxsize)
        return fewest, most

    def _read_parameter(self, tokens: Tokens, scope: Scope, form: Form) -> Declaration:
        specifiers = read_specifiers(self.buffer, tokens, 0)
        declarator = read_declarator(self.buffer, tokens, specifiers.end)
        if len(declarator.name) == 1 and specifiers.type and declarator.name[0].arguments is NOTHING:
            declaration = self._declare_name(declarator.name, form, scope, scope)
            declaration.type = TypeSyntax(specifiers.type, declarator.pointers)
            declaration.is_callable = declarator.parameters is not NOTHING
        else:
            declaration = Declaration("", scope.start, form, scope)
            declaration.type = read_type(self.buffer, tokens)
            scope.fixed.append(declaration)
        self._open_prototype(declarator.parameters, scope)
        return declaration

    def read_template_parameters(self, group: Token, scope: Scope) -> None:
        for item in filter(None, split(self.buffer.inside(group))):
            equals = index_of(item, ("=",))
            written = [token for token in item[:equals] if token.text != "..."]
            if token_at(written, 0).text == "template":
                written = written[2:]
            if token_at(written, 0).text in ("class", "typename") and len(written) <= 2:
                name = token_at(written, 1)
                declaration = self.declare(name.text, name.start, Form.TYPE_PARAMETER, scope)
            else:
                declaration = self._read_parameter(written, scope, Form.PARAMETER)
            declaration.value = item[equals + 1 :]
            if any(token.text == "..." for token in item[:equals]):
                declaration.words = frozenset({"..."})

    def read_enumerators(self, tokens: Tokens) -> None:
        for item in split(tokens):
            index = 0
            while token_at(item, index).is_word and token_at(item, index + 1).text == "(":
                self.statement.macros.append(item[index])
                index += 2
            name = token_at(item, index)
            if name.is_word and name.text not in KEYWORDS:
                self.declare(name.text, name.start, Form.ENUMERATOR, self.scope)


def _is_expression(specifiers: Specifiers, declarator: Declarator, tokens: Tokens, block: Scope) -> bool:
    """Whether what reads as a local's declaration is rather `archive & field` or `at(*row)[0] = 1`."""
    following, mark = token_at(tokens, declarator.end).text, tokens[specifiers.end].text
    if len(declarator.name) > 1 or not (following in _AFTER_A_VARIABLE or looks_like_macro(following)):
        return True
    written = specifiers.type[-1].text
    if specifiers.words or specifiers.head or written in BUILTIN_TYPES or written.endswith("_t"):
        return False
    if mark == "(":
        return not (declarator.is_indirect and declarator.parameters is not NOTHING)
    if mark not in ("*", "&", "&&") or following in ("=", "{", ":"):
        return False
    ends_a_macro = block is block.unit.root and tokens[-1].end + len(" ;") >= block.end
    return ends_a_macro or (mark != "*" and (declarator.parameters is NOTHING or written.islower()))


def _is_argument(tokens: Tokens) -> bool:
    """Whether these tokens cannot declare a parameter."""
    if not tokens or tokens[0].text in ("&", "*"):
        return True
    is_call = tokens[-1].text == "(" and read_name(tokens, 0)[1] == len(tokens) - 1
    return is_call or any(_ONLY_IN_EXPRESSIONS.match(token.text) for token in tokens)


def class_name(scope: Scope) -> str:
    owner = scope.real.owner
    return owner.name if owner and scope.level is Level.CLASS else ""
