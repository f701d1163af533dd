"""What a name means at one site, by the way in which it is written."""

from renamer.lang.cpp import standard
from renamer.lang.cpp.analysis import Analysis
from renamer.lang.cpp.buffer import ANGLES, Token, Tokens, split, token_at
from renamer.lang.cpp.calls import Calls
from renamer.lang.cpp.designators import designated_class
from renamer.lang.cpp.expressions import operand_before
from renamer.lang.cpp.guesses import Guesses
from renamer.lang.cpp.meaning import Meaning
from renamer.lang.cpp.positions import (
    forms_of,
    is_called,
    is_no_name,
    is_specifier,
    is_trailing_return,
    macro_taking,
)
from renamer.lang.cpp.project import is_main_file
from renamer.lang.cpp.scopes import (
    ANY_FORM,
    QUALIFIER_FORMS,
    TYPE_FORMS,
    Declaration,
    Form,
    Forms,
    Level,
    Scope,
)
from renamer.lang.cpp.sites import Site, locate
from renamer.lang.cpp.symbols import is_local, library_symbol
from renamer.lang.cpp.syntax import Name, name_ending_at
from renamer.lang.cpp.values import Found, Nature, Type, outside
from renamer.lang.cpp.words import (
    BUILTIN_TYPES,
    KEYWORDS,
    TYPE_OF,
    looks_like_macro,
    shown,
)

_LONGEST_QUOTE = 40  # of code in a reason
_BEFORE_A_VALUE = frozenset({"return", "case", "!", "&&", "||", "==", "!=", "+", "-", "*", "/", "?", "<<"})
_TEST_MACROS = frozenset({"TEST", "TEST_F", "TEST_P", "TYPED_TEST", "FRIEND_TEST"})
# Macros of libraries whose second argument is a member of the first.
_MEMBER_OF_TYPE = frozenset({"offsetof", "__builtin_offsetof"})
_MEMBER_OF_OBJECT = frozenset({"EXPECT_CALL", "ON_CALL"})


class Uses:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._lookup, self._types = analysis.lookup, analysis.types
        self._guesses = Guesses(analysis)
        self._calls = Calls(analysis)

    def meaning(self, site: Site) -> Meaning:
        if is_no_name(site):
            return Meaning()
        if is_specifier(site):  # the standard's own word, which no rule may take for a stale name
            return Meaning((library_symbol(("std",), site.token.text),))
        declaration = site.declaration
        if declaration and declaration.form is not Form.CONSTRUCTOR:
            return self._declared(site, declaration)
        frame = site.frames[-1]
        name, first = name_ending_at(frame.tokens, frame.position)
        previous = frame.at(first - frame.position - 1)
        if previous.text == "template":
            first, previous = first - 1, frame.at(first - frame.position - 2)
        forms = forms_of(site, previous)
        if len(name) > 1:
            return self._qualified(site, name, forms, previous)
        if previous.text in (".", "->") and forms is ANY_FORM and not is_trailing_return(site, first - 1):
            return self._selected(site, first - 1)
        if previous.text == "goto":
            return self._label(site)
        if site.offset in site.statement.initialisers:
            return self._initialised(site)
        return self._as_member_of_argument(site) or self._unqualified(site, forms)

    def anything(self, name: str, reason: str) -> Meaning:
        """Every symbol of this name, for a use that cannot be read at all."""
        symbols = self._guesses.symbols(self._analysis.index.sought.get(name, ()))
        is_standard = name in standard.MEMBERS or standard.is_standard_name(name)
        return Meaning(symbols + (library_symbol((), name),) * is_standard, reason)

    def _declared(self, site: Site, declaration: Declaration) -> Meaning:
        if self._is_factor(declaration):
            return self._unqualified(site._replace(scope=declaration.scope.parent or site.scope), ANY_FORM)
        symbol = self._analysis.symbols.of(declaration)
        if symbol is None:
            return self._guesses.qualified(
                site, f"`{_quoted_name(declaration.qualifier)}` cannot be followed"
            )
        declares = not declaration.is_reference
        if declaration.form is Form.FORWARD:
            declares = not any(
                each.form is Form.CLASS and self._analysis.symbols.of(each) == symbol
                for each in self._analysis.index.sought.get(declaration.name, ())
            )
        return Meaning((symbol,), declares=declares)

    def _is_factor(self, parameter: Declaration) -> bool:
        """`Grid cells(rows * columns);` reads as a prototype, until `rows` turns out to be no type."""
        function = parameter.scope.owner
        if parameter.form is not Form.PARAMETER or function is None or function.body:
            return False
        written, unit = parameter.type.name, parameter.scope.unit
        if function.scope.level is not Level.NAMESPACE or unit.buffer.before(parameter.start)[0] not in (
            "*",
            "&",
        ):
            return False
        if written[0].text in KEYWORDS or not function.type.name or function.type.name[0].text == "void":
            return False
        found = self._lookup.name(written, function.scope).declarations
        if found:
            return found[0].form in (Form.VARIABLE, Form.ENUMERATOR)
        macro = self._analysis.preprocessor.macro(written[0].text, function.place)
        return macro is not None and any(piece.text[0].isdigit() for piece in macro.body)

    def _found(self, site: Site, found: Found) -> Meaning:
        declarations = found.declarations
        if len(targets := self._guesses.symbols(declarations)) > 1:
            targets = self._guesses.symbols(self._calls.viable(site, declarations))
        if found.library is None:
            return Meaning(targets)
        library = library_symbol(found.library.name, site.token.text)
        return Meaning((*targets, library), "a library has a namesake here" if targets else "")

    def _qualified(self, site: Site, name: Name, forms: Forms, previous: Token) -> Meaning:
        frame, scope = site.frames[-1], site.scope
        if name[-1].text == name[-2].text and (frame.at(-1).text == "~" or previous.text == "using"):
            return self.meaning(locate(scope.unit, name[-2].start))
        owner = self._types.named(name[:-1], scope)
        at = scope.unit.place(site.offset)
        found = self._lookup.qualified(owner, name[-1].text, at, forms)
        if found.declarations or (found.library and not found.is_open):
            return self._found(site, found)
        if owner and owner.nature is Nature.NAMESPACE:
            return self._guesses.missing_from(site, owner.name)
        if frame.at(-1).text == "~":
            return self._unqualified(site, TYPE_FORMS)
        reason = f"what `{_quoted_name(name[:-1])}` declares is not known"
        first = self._lookup.name(name[:1], scope, QUALIFIER_FORMS).declarations
        if owner is None and name[0].text not in TYPE_OF and (not first or first[0].form not in TYPE_FORMS):
            return self._guesses.under_unknown_name(site, name[-2].text, reason)
        return self._guesses.qualified(site, reason, self._is_type(site, name, previous))

    def _is_type(self, site: Site, name: Name, previous: Token) -> bool | None:
        """Whether a qualified name must be a type or must be a value, given the token before it all."""
        following = site.frames[-1].at(1).text
        if following == "::" or previous.text == "typename":
            return True
        if following in ("(", "{", ANGLES):
            return None
        if previous.text in ("", ",") and len(site.frames) > 1 and site.frames[-2].at(0).text == ANGLES:
            first = self._lookup.name(name[:1], site.scope).declarations
            return False if first and first[0].form is Form.TYPE_PARAMETER else None
        is_alias = any(token.text in ("using", "template") for token in site.statement.tokens[:3])
        return False if previous.text in _BEFORE_A_VALUE or (previous.text == "=" and not is_alias) else None

    def _selected(self, site: Site, access: int) -> Meaning:
        frame = site.frames[-1]
        operand = operand_before(site.scope.unit.buffer, frame.tokens, access)
        if not operand or (operand[0].text in (".", "[")):
            return self._member(site, designated_class(self._analysis, site, access), "the type initialised")
        expressions = self._analysis.expressions
        owner = expressions.receiver(expressions.type_of(operand, site.scope), frame.tokens[access].text)
        return self._member(site, owner, f"the type of `{_quoted(site, operand)}`")

    def _member(self, site: Site, owner: Type | None, subject: str) -> Meaning:
        found = self._lookup.member(owner, site.token.text) if owner else Found(is_open=True)
        if found.declarations or (found.library and not found.is_open):
            return self._found(site, found)
        reason = (
            f"`{'::'.join(owner.name)}` was not found to declare it" if owner else f"{subject} is not known"
        )
        return self._guesses.selected(site, reason, is_called(site))

    def _as_member_of_argument(self, site: Site) -> Meaning | None:
        tokens, position = site.frames[-1]
        macro = site.frames[-2].at(-1).text if len(site.frames) > 1 else ""
        if macro not in _MEMBER_OF_TYPE and macro not in _MEMBER_OF_OBJECT:
            return None
        first = split(tokens)[0]
        if not first or position != len(first) + 1:
            return None
        type_of = self._types.spelled if macro in _MEMBER_OF_TYPE else self._analysis.expressions.type_of
        return self._member(site, type_of(first, site.scope), f"the type of `{_quoted(site, first)}`")

    def _initialised(self, site: Site) -> Meaning:
        """In a constructor's list of initialisers, where a parameter hides nothing."""
        owner = self._analysis.expressions.this(site.scope)
        if owner is None:
            return self._guesses.qualified(site, "the constructor's class is not known")
        found = self._lookup.member(owner._replace(pointers=0), site.token.text)
        return self._found(site, found) if found.declarations else self._unqualified(site, QUALIFIER_FORMS)

    def _is_unseen(self, site: Site, found: Found) -> bool:
        """Whether a source file includes no header that declares it, but a library's that has the name."""
        path = site.scope.unit.path
        if not found.declarations or not is_main_file(path) or is_local(found.declarations[0]):
            return False
        if any(each.scope.unit.path in self._analysis.project.sight(path) for each in found.declarations):
            return False
        return self._analysis.libraries.provide(site.token.text, path)

    def _names_a_parameter_of_a_type(self, site: Site) -> bool:
        """As `count` does in `function<void(int count)>`."""
        frame = site.frames[-1]
        if len(site.frames) < 2 or frame.at(1).text not in ("", ",") or site.frames[-2].at(0).text != "(":
            return False
        distance = 1
        while frame.at(-distance).text in ("*", "&", "&&", "const"):
            distance += 1
        last = frame.at(-distance)
        if last.text in BUILTIN_TYPES:
            return True
        if last.text != ANGLES and (not last.is_word or last.text in KEYWORDS):
            return False
        if distance == 1 and last.is_word and not looks_like_macro(last.text):
            return True
        name, first = name_ending_at(frame.tokens, frame.position - distance - (last.text == ANGLES))
        starts_the_item = name and token_at(frame.tokens, first - 1).text in ("", ",", "const", "struct")
        found = self._lookup.name(name, site.scope).declarations if starts_the_item else ()
        return bool(found) and found[0].form in TYPE_FORMS

    def _label(self, site: Site) -> Meaning:
        function = self._function_around(site.scope)
        labels = (
            each for each in self._analysis.index.sought.get(site.token.text, ()) if each.form is Form.LABEL
        )
        return Meaning(
            self._guesses.symbols(each for each in labels if self._function_around(each.scope) is function)
        )

    def _function_around(self, start: Scope) -> Scope | None:
        scopes = (scope for scope, _ in self._lookup.enclosing(start, start.start))
        return next((scope for scope in scopes if scope.level is Level.FUNCTION), None)

    def _unqualified(self, site: Site, forms: Forms) -> Meaning:
        if self._names_a_parameter_of_a_type(site) or self._names_a_test(site):
            return Meaning()
        found = self._lookup.unqualified(site.token.text, site.scope, site.offset, forms)
        by_arguments = self._calls.found_by_arguments(site, found) if forms is ANY_FORM else []
        if not found.library:
            is_unseen = self._is_unseen(site, found)
            found = (
                found._replace(library=outside())
                if is_unseen
                else self._calls.with_library_overloads(site, found)
            )
        if found.declarations or by_arguments or (found.library and not found.is_open):
            return self._found(site, found._replace(declarations=(*found.declarations, *by_arguments)))
        if found.library:
            return self._guesses.qualified(site, "it comes from a base class that is not known")
        if "TEST" in macro_taking(site).split("_"):
            return Meaning()  # a test framework only pastes and quotes what is no declared name
        return self._guesses.unfound(site, not found.is_open and self._guesses.is_context_known(site))

    def _names_a_test(self, site: Site) -> bool:
        """GoogleTest's macros paste the names of a suite and a test. Only a fixture is also a class."""
        macro, is_first = macro_taking(site), site.frames[-1].position == 0
        if macro not in _TEST_MACROS:
            return False
        if macro == "FRIEND_TEST" and is_first:
            classes = self._lookup.unqualified(
                site.token.text, site.scope, site.offset, TYPE_FORMS
            ).declarations
            return not any("Test" in part.text for each in classes for base in each.bases for part in base)
        return macro == "TEST" or not is_first


def _quoted(site: Site, tokens: Tokens) -> str:
    text = " ".join(site.scope.unit.buffer.code[tokens[0].start : tokens[-1].end][-400:].split())
    return shown(text if len(text) <= _LONGEST_QUOTE else "..." + text[3 - _LONGEST_QUOTE :]).replace(
        "\udcff", "_"
    )


def _quoted_name(name: Name) -> str:
    return shown("::".join(part.text for part in name)).replace("\udcff", "_")
