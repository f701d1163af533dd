"""Reading one statement of a scope, whatever its kind."""

from renamer.lang.cpp.buffer import ANGLES, Token, Tokens, index_of, split, token_at
from renamer.lang.cpp.declarations import DeclarationReader, class_name
from renamer.lang.cpp.scopes import DIRECTIVE_NAME, Declaration, Form, Level, Scope, Statement
from renamer.lang.cpp.syntax import TypeSyntax, read_name, read_type, skip_attribute
from renamer.lang.cpp.words import (
    ACCESS_WORDS,
    BUILTIN_TYPES,
    CLASS_KEYS,
    CONTROL_WORDS,
    KEYWORDS,
    looks_like_macro,
)

# Whatever precedes one of these in a statement is a macro without a semicolon.
_FRESH_STARTS = (
    ACCESS_WORDS | CONTROL_WORDS | {"namespace", "using", "template", "extern", "case", "do", "try"}
)


def statement_of(scope: Scope, index: int) -> Statement:
    statement = scope.statements.get(index)
    if statement is None:
        tokens = scope.unit.buffer.tokens(scope.bounds[index], scope.bounds[index + 1])
        statement = scope.statements[index] = Statement(tokens)
        reader = _StatementReader(statement, scope)
        if scope.level is Level.ENUM:
            reader.read_enumerators(tokens)
        elif scope.level is Level.BLOCK:
            reader.read_in_block(tokens)
        else:
            reader.read_member(tokens)
    return statement


class _StatementReader(DeclarationReader):
    def read_member(self, tokens: Tokens) -> None:
        """A statement of a namespace or a class."""
        index, context = 0, self.scope
        is_instantiation = False
        while index < len(tokens):
            token, following = tokens[index], token_at(tokens, index + 1)
            if (past := _skip_label_or_linkage(tokens, index)) > index:
                index = past
            elif token.text == "template" and following.text == ANGLES:
                context = self.open(Level.TEMPLATE, token.start, tokens[-1].end, context)
                self.read_template_parameters(following, context)
                index = _skip_requires(tokens, index + 2)
            elif token.text == "template":
                is_instantiation, index = True, index + 1
            elif token.text == "{":
                self._open_braces(token)
                return
            elif (past := self._skip_macro(tokens, index)) > index:
                is_suffixed = [each.text for each in tokens[past : past + 2]] in (
                    ["try", "{"],
                    ["const", "{"],
                )
                index = past + is_suffixed
                body = token_at(tokens, index)
                if body.text == "{" and body.start not in self.scope.unit.opened_by_macros:
                    self.open_body(
                        Level.BLOCK, body, self._open_macro_head(token, body, Level.FUNCTION, context)
                    )
                    return
            else:
                break
        for declaration in self._read_simple(tokens[index:], self.scope, context):
            declaration.is_reference |= is_instantiation
            declaration.is_specialisation |= context.level is Level.TEMPLATE and not context.fixed

    def _open_braces(self, braces: Token) -> None:
        """Braces with no declaration before them: `extern "C"`, or a namespace that a macro opens."""
        scope = self.open_body(self.scope.level, braces, self.scope)
        self.statement.open_scopes.append(scope)
        opened, is_inline = self.scope.unit.opened_by_macros.get(braces.start, ("", True))
        scope.is_transparent = is_inline and not opened
        scope.is_private |= not is_inline and not opened
        outer = self.scope
        for name in filter(None, opened.split("::")):
            declaration = Declaration(name, braces.start, Form.NAMESPACE, outer)
            outer = declaration.inner = Scope(Level.NAMESPACE, scope.unit, scope.start, scope.end, outer)
            scope.namespace = outer.namespace = outer.namespace + (() if is_inline else (name,))
            self.statement.unspelled.append(declaration)

    def _skip_macro(self, tokens: Tokens, index: int) -> int:
        """Step over a macro that stands for a statement, or before one."""
        token = tokens[index]
        if not token.is_word or token.text in KEYWORDS:
            return skip_attribute(self.buffer, tokens, index)
        is_called = token_at(tokens, index + 1).text == "("
        past = index + 1 + is_called
        last, after, beyond = tokens[past - 1], token_at(tokens, past), token_at(tokens, past + 1)
        is_fresh = after.text in _FRESH_STARTS or (after.text == "inline" and beyond.text == "namespace")
        if token.text == class_name(self.scope) or token.text.startswith("operator"):
            return index
        if is_fresh or (self._ends_a_call if is_called else self._stands_alone)(last, after, beyond):
            self.statement.macros.append(token)
            return past
        return index

    def _stands_alone(self, word: Token, after: Token, beyond: Token) -> bool:
        is_in_a_run = looks_like_macro(after.text) and beyond.text == "(" and self._breaks_line(word, after)
        is_last = after.text in (";", "", "~") or (after.text == "{" and beyond.text == "")
        return looks_like_macro(word.text) and (is_in_a_run or is_last)

    def _ends_a_call(self, arguments: Token, after: Token, beyond: Token) -> bool:
        """False where `NAME(...)` is the type or the qualifier of what follows, or a deduction guide."""
        if after.text == "->" or (after.text == "::" and after.start == arguments.end):
            return False
        if after.is_word and after.text not in KEYWORDS and not looks_like_macro(after.text):
            return beyond.text not in ("(", ";", "=", ",", "[")
        return after.text not in ("*", "&", "(", "::") or self._breaks_line(arguments, after)

    def _breaks_line(self, first: Token, second: Token) -> bool:
        return "\n" in self.buffer.code[first.end : second.start]

    def _open_macro_head(self, macro: Token, last: Token, level: Level, parent: Scope) -> Scope:
        _, after_name = self.buffer.after(macro.end)
        head = self.open(level, self.buffer.group_ends.get(after_name - 1, macro.end), last.end, parent)
        head.macro = macro
        return head

    def _read_simple(self, tokens: Tokens, scope: Scope, context: Scope) -> list[Declaration]:
        first, second = token_at(tokens, 0), token_at(tokens, 1)
        if "namespace" in (first.text, second.text if first.text == "inline" else ""):
            self._read_namespace(tokens, scope)
        elif first.text == "using":
            self._read_using(tokens[1 : index_of(tokens, (";",))], scope, context)
        elif first.text == "concept" and token_at(tokens, 2).text == "=":
            self.declare(second.text, second.start, Form.TYPEDEF, scope, context)
        else:
            return self.read(tokens, scope, context)
        return []

    def _read_namespace(self, tokens: Tokens, scope: Scope) -> None:
        end = index_of(tokens, ("{", "=", ";"))
        stop = token_at(tokens, end)
        names = [
            (token, token_at(tokens, at - 1).text == "inline" or tokens[0].text == "inline")
            for at, token in enumerate(tokens[:end])
            if token.is_word
            and token.text not in KEYWORDS
            and tokens[at - 1].text in ("namespace", "::", "inline", "[")
        ]
        if stop.text == "=" and names:
            alias = self.declare(names[0][0].text, names[0][0].start, Form.NAMESPACE_ALIAS, scope)
            alias.type = TypeSyntax(read_name(tokens, end + 1)[0])
        if stop.text != "{":
            return
        if not names:
            scope = self.open_body(Level.NAMESPACE, stop, scope)
            scope.is_private = True
            self.statement.open_scopes.append(scope)
        for token, is_inline in names:
            declaration = self.declare(token.text, token.start, Form.NAMESPACE, scope)
            if token is names[-1][0]:
                scope = self.open_body(Level.NAMESPACE, stop, scope)
            else:
                scope = self.open(Level.NAMESPACE, token.end, stop.end, scope)
            scope.namespace += () if is_inline else (token.text,)
            scope.owner, declaration.inner = declaration, scope
            self.statement.open_scopes.append(scope)

    def _read_using(self, tokens: Tokens, scope: Scope, context: Scope) -> None:
        first = token_at(tokens, 0)
        if first.text in ("namespace", "enum"):
            directive = Declaration(DIRECTIVE_NAME, first.start, Form.USING_DIRECTIVE, scope)
            directive.type = TypeSyntax(read_name(tokens, 1)[0])
            self.statement.declarations.append(directive)
        elif (equals := index_of(tokens, ("=",))) < len(tokens):
            aliased = tokens[equals + 1 :]
            alias = self.declare(first.text, first.start, Form.TYPEDEF, scope, context)
            alias.type = read_type(self.buffer, aliased)
            if token_at(aliased, 0).text in CLASS_KEYS and aliased[-1].text == "{":
                for unnamed in self.read(aliased, scope, context):
                    unnamed.name, alias.inner = unnamed.name or alias.name, unnamed.inner
                    if unnamed.inner and unnamed.inner.is_transparent:
                        unnamed.inner.is_transparent = False
                        self.statement.open_scopes.remove(unnamed.inner)
        else:
            for item in split(tokens):
                name, _ = read_name(item, token_at(item, 0).text == "typename")
                if len(name) > 1 and name[-1].text != name[-2].text:  # not inherited constructors
                    using = Declaration(name[-1].text, name[-1].start, Form.USING, scope)
                    using.type = TypeSyntax(name)
                    self.statement.declarations.append(using)

    def read_in_block(self, tokens: Tokens) -> None:
        index, scope = 0, self.scope
        while index < len(tokens):
            token, following = tokens[index], token_at(tokens, index + 1)
            while token.start >= scope.end and scope is not self.scope and scope.parent:
                scope = scope.parent
            if token.text in CONTROL_WORDS:
                index = index_of(tokens, ("(", "{"), index)
                if token_at(tokens, index).text == "(":
                    scope = self._read_control(token.text, tokens, index, scope)
                    index += 1
            elif token.text in ("else", "do", "try", ";"):
                index += 1
            elif token.text == "{":
                self.open_body(Level.BLOCK, token, scope)
                index += 1
            elif token.text in ("case", "default"):
                index = index_of(tokens, (":",), index) + 1
            elif token.is_word and following.text == ":":
                self.statement.marks[token.start] = Declaration(token.text, token.start, Form.LABEL, scope)
                index += 2
            elif (past := self._skip_statement_macro(tokens, index)) > index:
                if token.is_word and token_at(tokens, past).text not in ("", ";"):
                    scope = self._open_macro_head(token, tokens[-1], Level.BLOCK, scope)
                    scope.is_transparent = token_at(tokens, past).text != "{"
                    if scope.is_transparent:
                        self.statement.open_scopes.append(scope)
                self._read_arguments(token, following, scope)
                index = past
            else:
                end = index_of(tokens, (";",), index)
                self._read_arguments(token, following, scope)
                self._read_simple(tokens[index:end], scope, scope)
                index = end + 1

    def _read_arguments(self, macro: Token, group: Token, scope: Scope) -> None:
        """As in `FOREACH(const Item& item, items)`, an argument that can only be a declaration is one."""
        if group.text != "(" or macro.text in KEYWORDS or not looks_like_macro(macro.text):
            return
        for argument in filter(None, split(self.buffer.inside(group))):
            name, past = read_name(argument, 0)
            is_typed = argument[0].text in BUILTIN_TYPES or argument[0].text == "const"
            if is_typed or (name and past == len(argument) - 1 and argument[past].is_word):
                for declaration in self.read(argument, scope, scope):
                    declaration.macro = macro

    def _skip_statement_macro(self, tokens: Tokens, index: int) -> int:
        token = tokens[index]
        after = token_at(tokens, index + 2)
        is_call = token_at(tokens, index + 1).text == "("
        if is_call and token.is_word and not after.is_word and after.text != "{":
            if looks_like_macro(token.text) and token.text not in KEYWORDS:
                self.statement.macros.append(token)
            return index
        return self._skip_macro(tokens, index)

    def _read_control(self, keyword: str, tokens: Tokens, index: int, parent: Scope) -> Scope:
        group, body = tokens[index], token_at(tokens, index + 1)
        last = body if keyword != "if" and body.text == "{" else tokens[-1]
        scope = self.open(Level.BLOCK, group.start, last.end, parent)
        if keyword == "catch":
            self.read_parameters(group, scope, Form.VARIABLE)
            return scope
        clauses = split(self.buffer.inside(group), ";")
        for number, clause in enumerate(clauses[:2]):
            is_statement = number == 0 and (len(clauses) > 1 or keyword == "for")
            if is_statement or index_of(clause, ("=", "{", ":") if keyword == "for" else ("=", "{")) < len(
                clause
            ):
                self.read(clause, scope, scope)
        return scope


def _skip_label_or_linkage(tokens: Tokens, index: int) -> int:
    """Step over `public:`, or the `extern` of an instantiation or of a block with C linkage."""
    token, following = tokens[index], token_at(tokens, index + 1)
    if token.text in ACCESS_WORDS or (following.text == ":" and token.is_word and token.text not in KEYWORDS):
        return index_of(tokens, (":",), index) + 1
    if token.text in ("extern", "export") and following.text in ("template", "namespace"):
        return index + 1
    is_linkage = token.text == "extern" and following.text.startswith('"')
    return index + 2 if is_linkage and token_at(tokens, index + 2).text == "{" else index


def _skip_requires(tokens: Tokens, index: int) -> int:
    if token_at(tokens, index).text != "requires":
        return index
    while token_at(tokens, index).text in ("requires", "&&", "||", "!"):
        index += 1
        if token_at(tokens, index).text == "(":
            index += 1
        if token_at(tokens, index).text == "{":
            index += 1
        elif tokens[index - 1].text != "(" and token_at(tokens, index).text != "requires":
            index = read_name(tokens, index)[1]
    return index
