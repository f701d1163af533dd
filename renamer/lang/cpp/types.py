"""The types that names and declarations have, through typedefs, templates and `auto`."""

import re
from typing import TYPE_CHECKING

from renamer.lang.cpp import standard
from renamer.lang.cpp.buffer import ANGLES, NOTHING, Token, Tokens, index_of, split, token_at
from renamer.lang.cpp.preprocessor import Call
from renamer.lang.cpp.scopes import QUALIFIER_FORMS, Declaration, Form, Level, Scope
from renamer.lang.cpp.sites import locate
from renamer.lang.cpp.statements import statement_of
from renamer.lang.cpp.syntax import Name, Part, TypeSyntax, name_ending_at, read_type
from renamer.lang.cpp.values import (
    BUILTIN,
    GLOBAL,
    Arguments,
    Bindings,
    Found,
    Nature,
    Type,
    TypeList,
    agreed,
    outside,
)
from renamer.lang.cpp.words import BUILTIN_TYPES, TYPE_OF, WORD

if TYPE_CHECKING:
    from renamer.lang.cpp.analysis import Analysis

_RETURN = re.compile(r"\breturn\b")
_MOST_STEPS = 400  # declarations visited for one type; templates that compute types branch without end
_DEEPEST_INSTANCE = 2  # of one declaration within itself; recursive templates would go on for ever


class Types:
    def __init__(self, analysis: "Analysis") -> None:
        self._analysis = analysis
        self._declared: dict[tuple[Declaration, Bindings], Type | None] = {}
        self._under_way: list[Declaration] = []
        self._definitions: dict[Declaration, tuple[Declaration, ...]] = {}
        self._own: dict[Declaration, Type] = {}
        self._steps = 0
        self._templates: dict[Declaration, set[Scope]] = {}
        self._owners: dict[Declaration, Type | None] = {}
        self._bases: dict[tuple[Declaration, Bindings], list[Type | None]] = {}

    def written(self, syntax: TypeSyntax, scope: Scope, bindings: Bindings = ()) -> Type | None:
        found = self.named(syntax.name, scope, bindings)
        return found and found.pointer(syntax.pointers)

    def spelled(self, tokens: Tokens, scope: Scope, bindings: Bindings = ()) -> Type | None:
        return self.written(read_type(scope.unit.buffer, tokens), scope, bindings)

    def named(self, name: Name, scope: Scope, bindings: Bindings = ()) -> Type | None:
        """The type or namespace that a name stands for."""
        if not name:
            return None
        current = self._first(name[0], scope, bindings)
        for part in name[1:]:
            if current is None:
                return None
            at = scope.unit.place(part.start)
            found = self._analysis.lookup.qualified(current, part.text, at, QUALIFIER_FORMS)
            current = self.of_found(found, part, scope, bindings)
        return current

    def _first(self, part: Part, scope: Scope, bindings: Bindings) -> Type | None:
        if not part.text:
            return GLOBAL
        if part.text in BUILTIN_TYPES:
            return None if part.text in ("auto", "__auto_type") else BUILTIN
        if part.text in TYPE_OF:
            return self._analysis.expressions.type_of(
                scope.unit.buffer.inside(part.arguments), scope, bindings
            )
        found = self._analysis.lookup.unqualified(part.text, scope, part.start, QUALIFIER_FORMS)
        if found.declarations:
            return self.of_found(found._replace(bindings=bindings + found.bindings), part, scope, bindings)
        word = Token(part.text, part.start, part.start + len(part.text), True)
        if self._analysis.preprocessor.called(scope.unit, word):
            expansion = self._analysis.preprocessor.expand(Call(scope, word, Level.BLOCK))
            tokens = statement_of(expansion.root, 0).tokens
            last = len(tokens) - 2 - (token_at(tokens, len(tokens) - 2).text == ANGLES)
            if token_at(tokens, last).is_word and (name := name_ending_at(tokens, last)[0]):
                return self.named(name, locate(expansion, tokens[last].start).scope, bindings)
            return (
                self.spelled(tokens[:-1], expansion.root, bindings) if part.arguments.text != ANGLES else None
            )
        if found.library:
            return self.of_found(found, part, scope, bindings)
        if not self._analysis.may_be_outside(part.text, scope.unit, found.is_open):
            return None
        return self.of_found(Found(library=outside()), part, scope, bindings)

    def of_found(self, found: Found, part: Part, scope: Scope, bindings: Bindings) -> Type | None:
        """The type that a look-up found, given the template arguments written after its name."""
        arguments = self.arguments(part.arguments, scope, bindings)
        if found.declarations:
            return self._of_declarations(found.declarations, arguments, found.bindings)
        if found.library is None or found.is_open:
            return None
        if found.library.arguments:
            return standard.member_of(found.library, part.text)
        return standard.applied(outside(*found.library.name, part.text, of=arguments))

    def arguments(self, group: Token, scope: Scope, bindings: Bindings) -> TypeList:
        if group.text != ANGLES:
            return ()
        items = [item for item in split(scope.unit.buffer.inside(group)) if item]
        return Arguments(len(items), lambda index: self._argument(items[index], scope, bindings))

    def _argument(self, tokens: Tokens, scope: Scope, bindings: Bindings) -> Type | None:
        first = tokens[0]
        if first.text != "::" and (not first.is_word or first.text in ("true", "false", "sizeof")):
            return BUILTIN
        if len(tokens) == 1:
            found = self._analysis.lookup.unqualified(first.text, scope, first.start).declarations
            if found and found[0].form not in QUALIFIER_FORMS:
                return BUILTIN
        return self.spelled(tokens, scope, bindings)

    def _of_declarations(
        self, declarations: tuple[Declaration, ...], arguments: TypeList, bindings: Bindings
    ) -> Type | None:
        first = declarations[0]
        if first.form is Form.NAMESPACE and first.inner:
            nature = Nature.OUTSIDE if first.inner.namespace[:1] == ("std",) else Nature.NAMESPACE
            return Type(nature, first.inner.namespace, (first,) if nature is Nature.NAMESPACE else ())
        classes = [each for each in declarations if each.form in (Form.CLASS, Form.FORWARD)]
        if classes:
            return self._class_type(classes, arguments, bindings)
        return agreed([self.of(each, self.bind(each, arguments, bindings)) for each in declarations])

    def _class_type(self, classes: list[Declaration], arguments: TypeList, outer: Bindings) -> Type | None:
        symbol = self._analysis.symbols.of(classes[0])
        if symbol is None:
            return None
        if symbol.outside:
            return outside(*symbol.scope, symbol.name, of=arguments)
        definitions = tuple(each for each in classes if each.form is Form.CLASS)
        if all(each.is_specialisation for each in definitions):
            definitions = self.definitions(classes[0]) or definitions
        if not definitions and not classes[0].template_parameters:
            return outside(*symbol.scope, symbol.name)
        bindings = self._relevant(outer, classes[0])
        for definition in definitions:
            bindings = self.bind(definition, arguments, bindings)
        return Type(Nature.CLASS, (*symbol.scope, symbol.name), definitions, (), bindings)

    def definitions(self, forward: Declaration) -> tuple[Declaration, ...]:
        """Those of a class that is only announced where it is named. Most are in headers."""
        if forward not in self._definitions:
            self._definitions[forward] = ()
            index, path_of = self._analysis.index, self._analysis.symbols.path_of
            for search in (index.in_headers, index.anywhere):
                classes = (each for each in search(forward.name) if each.form is Form.CLASS)
                self._definitions[forward] = tuple(
                    each for each in classes if path_of(each) == path_of(forward)
                )
                if self._definitions[forward]:
                    break
        return self._definitions[forward]

    def bind(self, template: Declaration, arguments: TypeList, bindings: Bindings) -> Bindings:
        """Add a template's parameters, as far as `arguments` and their defaults go."""
        if not arguments or template.is_specialisation or template.form is Form.TYPE_PARAMETER:
            return bindings
        parameters = template.template_parameters
        bindings = tuple(pair for pair in bindings if pair[0] not in parameters)
        for number, parameter in enumerate(parameters):
            if parameter.form is not Form.TYPE_PARAMETER or "..." in parameter.words:
                continue
            if number < len(arguments):
                bindings += ((parameter, arguments[number]),)
            elif parameter.value and template.form is not Form.FUNCTION:
                bindings += ((parameter, self.spelled(parameter.value, parameter.scope, bindings)),)
        return bindings

    def own_type(self, definition: Declaration) -> Type:
        """A class as its own members see it. Those defined outside it may belong to any `#if` arm."""
        if definition not in self._own:
            arms = [definition]
            path, start = definition.place
            is_plain = (
                definition.name and not definition.template_parameters and not definition.is_specialisation
            )
            if is_plain and self._analysis.project.source(path).is_conditional(start):
                namesakes = self._analysis.index.declared(definition.scope, definition.name)
                arms += (
                    each for each in namesakes if each.form is Form.CLASS and each.scope is definition.scope
                )
            self._own[definition] = Type(
                Nature.CLASS, self._analysis.symbols.path_of(definition), tuple(dict.fromkeys(arms))
            )
        return self._own[definition]

    def owner_of(self, declaration: Declaration) -> Type | None:
        """The class or namespace that qualifies a declared name."""
        if declaration not in self._owners:
            self._owners[declaration] = None
            self._owners[declaration] = self.named(declaration.qualifier, declaration.head)
        return self._owners[declaration]

    def bases(self, derived: Type, skips_dependent: bool = False) -> list[Type | None]:
        bases: list[Type | None] = []
        for definition in derived.definitions:
            key = definition, derived.bindings
            if key not in self._bases:
                self._bases[key] = [None] * len(definition.bases)
                self._bases[key] = [
                    self.named(name, definition.context, derived.bindings) for name in definition.bases
                ]
            for name, base in zip(definition.bases, self._bases[key], strict=True):
                if not (skips_dependent and _is_dependent(name, definition)):
                    bases.append(base)
        return bases

    def of(self, declaration: Declaration, bindings: Bindings = ()) -> Type | None:
        """The type of a variable, of a function's result, or that an alias stands for."""
        if declaration.form is Form.TYPE_PARAMETER:
            return next((bound for parameter, bound in reversed(bindings) if parameter is declaration), None)
        key = declaration, self._relevant(bindings, declaration)
        if key not in self._declared:
            self._steps = self._steps + 1 if self._under_way else 0
            if self._steps > _MOST_STEPS or self._under_way.count(declaration) > _DEEPEST_INSTANCE:
                return None
            self._declared[key] = None
            self._under_way.append(declaration)
            try:
                self._declared[key] = self._work_out(*key)
            finally:
                self._under_way.pop()
        return self._declared[key]

    def _relevant(self, bindings: Bindings, declaration: Declaration) -> Bindings:
        """Those of the templates around a declaration, each once, so that equal types compare equal."""
        if not bindings:
            return ()
        if declaration not in self._templates:
            heads = self._templates[declaration] = set()
            scope: Scope | None = declaration.context
            while scope:
                heads.add(scope)
                scope = scope.parent
        heads = self._templates[declaration]
        return tuple({parameter: bound for parameter, bound in bindings if parameter.scope in heads}.items())

    def _work_out(self, declaration: Declaration, bindings: Bindings) -> Type | None:
        name, inner = declaration.type.name, declaration.inner
        if declaration.form is Form.ENUMERATOR:
            enum = declaration.scope.real.owner
            return self.own_type(enum) if enum else None
        if inner and inner.owner and inner.level in (Level.CLASS, Level.ENUM):
            return self.own_type(inner.owner)._replace(bindings=bindings, pointers=declaration.type.pointers)
        if name and _is_deduced(name[0], declaration.scope):
            return self._deduce(declaration, bindings)
        found = self.written(declaration.type, declaration.context, bindings)
        if found and found.nature is Nature.OUTSIDE and declaration.value and name[-1].arguments is NOTHING:
            return standard.without_arguments(found)
        return found

    def _deduce(self, declaration: Declaration, bindings: Bindings) -> Type | None:
        expressions = self._analysis.expressions
        if declaration.form is Form.FUNCTION:
            return self._returned(declaration, bindings)
        value = declaration.value
        if len(value) == 1 and value[0].text == "{":
            value = declaration.scope.unit.buffer.inside(value[0])
        if declaration.form is Form.PARAMETER:
            return None
        found = expressions.type_of(value, declaration.context, bindings)
        if found and declaration.is_element:
            found = expressions.element_of(found)
        if found and declaration.binding_index >= 0:
            return (
                found.argument(declaration.binding_index)
                if found.name[-1:] in (("pair",), ("tuple",))
                else None
            )
        return found

    def _returned(self, function: Declaration, bindings: Bindings) -> Type | None:
        body = function.body
        if body is None:
            return None
        results = []
        for keyword in _RETURN.finditer(body.unit.buffer.code, body.start, body.end):
            site = locate(body.unit, keyword.start())
            scope: Scope | None = site.scope
            while scope and scope.level is Level.BLOCK:
                scope = scope.parent
            if scope is function.inner:
                tokens, position = site.frames[-1]
                value = tokens[position + 1 : index_of(tokens, (";",), position)]
                results.append(self._analysis.expressions.type_of(value, site.scope, bindings))
                if results[-1] is None:
                    break
        return agreed(results)


def _is_deduced(part: Part, scope: Scope) -> bool:
    if part.text == "decltype":
        return scope.unit.buffer.code[part.arguments.start + 1 : part.arguments.end - 1].strip() == "auto"
    return part.text in ("auto", "__auto_type")


def _is_dependent(base: Name, derived: Declaration) -> bool:
    code = derived.scope.unit.buffer.code
    words = {part.text for part in base}
    for part in base:
        words.update(WORD.findall(code, max(part.arguments.start, 0), max(part.arguments.end, 0)))
    scope: Scope | None = derived.context
    while scope:
        if scope.level is Level.TEMPLATE and any(parameter.name in words for parameter in scope.fixed):
            return True
        scope = scope.parent
    return False
