"""Name look-up: through blocks, classes and their bases, namespaces, and `using`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from renamer.lang.cpp import standard
from renamer.lang.cpp.buffer import split
from renamer.lang.cpp.index import fitting, precedes
from renamer.lang.cpp.macros import Expansion
from renamer.lang.cpp.namespaces import Namespaces, Passed
from renamer.lang.cpp.preprocessor import PLACEHOLDER, Call, arguments_of
from renamer.lang.cpp.scopes import ANY_FORM, QUALIFIER_FORMS, Declaration, Form, Forms, Level, Scope
from renamer.lang.cpp.sites import locate
from renamer.lang.cpp.syntax import Name, read_name
from renamer.lang.cpp.values import NOT_FOUND, Bindings, Found, Nature, Type, outside
from renamer.model import Place

if TYPE_CHECKING:
    from renamer.lang.cpp.analysis import Analysis

_MOST_BASES = 200  # templates may derive from themselves without end


class Lookup:
    def __init__(self, analysis: "Analysis") -> None:
        self._analysis = analysis
        self._index = analysis.index
        self.namespaces = Namespaces(analysis)
        self._usings: dict[tuple[Declaration, Bindings], Found] = {}
        self._members: dict[tuple[Type, str, Forms, bool], Found] = {}
        self._headed: dict[Scope, Scope | None] = {}

    def name(self, name: Name, scope: Scope, forms: Forms = ANY_FORM, bindings: Bindings = ()) -> Found:
        """What a name, qualified or not, means where it is written."""
        last = name[-1]
        if len(name) == 1:
            return self.unqualified(last.text, scope, last.start, forms)
        owner = self._analysis.types.named(name[:-1], scope, bindings)
        return self.qualified(owner, last.text, scope.unit.place(last.start), forms)

    def qualified(self, owner: Type | None, name: str, at: Place, forms: Forms = ANY_FORM) -> Found:
        if owner is None:
            return Found(is_open=True)
        if owner.nature is not Nature.NAMESPACE:
            return self.member(owner, name, forms)
        if found := self.namespaces.within(owner.name, name, at, forms):
            return self._settle(found, (), forms)
        is_shared = (
            not owner.name
            or self.is_vendored(owner)
            or self._analysis.libraries.share_namespace(owner.name[0], at.path)
        )
        return Found(library=outside(*owner.name), is_open=not is_shared)

    def unqualified(self, name: str, start: Scope, offset: int, forms: Forms = ANY_FORM) -> Found:
        if not name:  # what stands before a leading `::`
            return NOT_FOUND
        if name == "std":
            return Found(library=outside())
        if PLACEHOLDER in name:
            return Found(is_open=True)
        passed: Passed = []
        is_open = False
        for scope, position in self.enclosing(start, offset):
            if scope.level is Level.NAMESPACE:
                found = self._beyond_classes(name, scope, start.unit.place(offset), forms, passed)
                return found if found != NOT_FOUND else Found(is_open=is_open)
            found = self._in_scope(name, scope, position, forms)
            if found.declarations:
                return found
            if found != NOT_FOUND and fitting(self._index.declared(scope, name), forms):
                # A using-declaration brings it from a library, or from a base that is not known.
                return found._replace(library=found.library or outside())
            if found.library and standard.has_member(found.library, name):
                return found._replace(is_open=False)
            is_open = is_open or found.is_open or bool(found.library and not found.library.is_wholly_outside)
            passed.append((scope, position))
        return Found(is_open=is_open)

    def _beyond_classes(self, name: str, scope: Scope, at: Place, forms: Forms, passed: Passed) -> Found:
        found = self._in_expansion(name, scope, forms)
        if found := found or self.namespaces.around(scope.namespace, name, at, forms, passed):
            return self._settle(found, (), forms)
        # No compiler should look in a base that depends on a template parameter, but some do.
        classes = (each.owner for each, _ in passed if each.level is Level.CLASS and each.owner)
        for owner in map(self._analysis.types.own_type, classes):
            if (inherited := self.member(owner, name, forms)).declarations:
                return inherited
        return NOT_FOUND

    def _in_expansion(self, name: str, scope: Scope, forms: Forms) -> list[Declaration]:
        """A macro call at the top of a file may declare names that no file spells."""
        if not isinstance(scope.unit, Expansion) or name in self._index.sought:
            return []
        own = fitting(self._index.declared(scope.unit.root, name), forms)
        return [each for each in own if each.form is not Form.NAMESPACE]

    def _in_scope(self, name: str, scope: Scope, position: int, forms: Forms) -> Found:
        if scope.level is Level.CLASS and scope.owner and not scope.is_transparent:
            return self.member(self._analysis.types.own_type(scope.owner), name, forms, is_unqualified=True)
        found = fitting(self._index.declared(scope, name), forms)
        if scope.level in (Level.BLOCK, Level.FUNCTION):
            found = [each for each in found if precedes(each, scope, position)]
            if (
                len(found) > 1
                and found[-1].form is Form.VARIABLE
                and self._is_of_this_arm(found, scope, position)
            ):
                found = found[-1:]
        if found:
            return self._settle(found, (), forms)
        if scope.macro.text and scope.level is Level.FUNCTION:
            return self._in_fixture(name, scope, forms)
        if scope.level is Level.BLOCK and scope.unit.uses_enum:
            enums = self.namespaces.opened_in_blocks([(scope, position)])
            members = (self.member(each, name, forms) for each in enums if each.nature is Nature.CLASS)
            return next((each for each in members if each.declarations), NOT_FOUND)
        return NOT_FOUND

    def _is_of_this_arm(self, locals_: list[Declaration], scope: Scope, position: int) -> bool:
        """Whether the last of a block's namesakes, one to each `#if` arm, alone counts here."""
        path, start = locals_[-1].place
        is_alone = locals_[-2].place != locals_[-1].place
        return is_alone and self._analysis.project.source(path).stays_in_arm(
            start, scope.unit.in_file(position)
        )

    def _in_fixture(self, name: str, head: Scope, forms: Forms) -> Found:
        """A library's macro that heads a body may derive from an argument, as `TEST_F` does."""
        fixture = self.fixture_of(head)
        return self.member(fixture, name, forms)._replace(library=None) if fixture else NOT_FOUND

    def fixture_of(self, head: Scope) -> Type | None:
        buffer = head.unit.buffer
        arguments = arguments_of(buffer, head.macro)
        if not arguments.text or not head.parent or self._analysis.preprocessor.called(head.unit, head.macro):
            return None
        if head.macro.text == "TEST":
            return None
        for argument in split(buffer.inside(arguments)):
            written, _ = read_name(argument, 0)
            found = self.name(written, head.parent, QUALIFIER_FORMS) if written else NOT_FOUND
            fixture = self._analysis.types.named(written, head.parent) if found.declarations else None
            if fixture and fixture.nature is Nature.CLASS:
                return fixture
        return None

    def enclosing(self, scope: Scope | None, position: int) -> Iterator[tuple[Scope, int]]:
        """The scopes to search, innermost first, each with a position in it. The last is a namespace."""
        # A definition outside its class sees its own template heads, and then that class.
        owner: Scope | None = None
        skips_templates = False
        while scope is not None:
            if owner and scope.level is not Level.TEMPLATE:
                scope, owner, skips_templates = owner, None, True
            if not (skips_templates and scope.level is Level.TEMPLATE):
                yield scope, position
            if scope.level is Level.NAMESPACE:
                return
            declared = scope.owner if scope.level is Level.FUNCTION else None
            if declared and declared.qualifier and "friend" not in declared.words:
                owner = self._scope_of_qualifier(declared)
            if scope.macro.text and (headed := self._within_expansion(scope)):
                scope, position = headed, len(headed.unit.buffer.code)
                continue
            if scope is scope.unit.root:
                position = scope.unit.entry
            scope = scope.parent

    def _scope_of_qualifier(self, declaration: Declaration) -> Scope | None:
        owner = self._analysis.types.owner_of(declaration)
        if owner is None or not owner.definitions:
            return None
        definitions = [
            each
            for each in owner.definitions
            if each.inner and self._index.declared(each.inner, declaration.name)
        ]
        return (definitions or owner.definitions)[0].inner

    def _within_expansion(self, head: Scope) -> Scope | None:
        """The scope that a macro leaves open for the statement after it."""
        if head not in self._headed:
            self._headed[head] = None
            preprocessor = self._analysis.preprocessor
            if head.parent and preprocessor.called(head.unit, head.macro):
                level = Level.BLOCK if head.level is Level.BLOCK else head.parent.real.level
                expansion = preprocessor.expand(Call(head.parent, head.macro, level))
                self._headed[head] = locate(expansion, len(expansion.buffer.code) - 1).scope
        return self._headed[head]

    def member(self, owner: Type, name: str, forms: Forms = ANY_FORM, is_unqualified: bool = False) -> Found:
        """Search a class, then its bases."""
        if owner.nature is Nature.OUTSIDE:
            return Found(library=owner)
        key = owner, name, forms, is_unqualified
        found = self._members.get(key)
        if found is None:
            self._members[key] = NOT_FOUND
            found = self._members[key] = self._search_class(owner, name, forms, is_unqualified)
        return found

    def _search_class(self, owner: Type, name: str, forms: Forms, is_unqualified: bool) -> Found:
        result = NOT_FOUND
        pending: list[Type | None] = [owner]
        searched: set[tuple[Declaration, ...]] = set()
        while pending and len(searched) < _MOST_BASES:
            current = pending.pop()
            if current is None:
                result = result._replace(is_open=True)
            elif current.nature is Nature.OUTSIDE:
                result = result._replace(library=result.library or current)
            elif current.definitions not in searched:
                searched.add(current.definitions)
                if own := self.own_members(current, name, forms):
                    found = self._settle(own, current.bindings, forms)
                    if current is owner or not found.declarations:
                        return found
                    result = found._replace(declarations=result.declarations + found.declarations)
                else:
                    pending += self._analysis.types.bases(
                        current, skips_dependent=is_unqualified and current is owner
                    )
                    library = result.library or (
                        outside(*current.name) if self.is_vendored(current) else None
                    )
                    result = result._replace(
                        library=library, is_open=result.is_open or not current.definitions
                    )
        return Found(result.declarations, result.bindings) if result.declarations else result

    def is_vendored(self, owner: Type) -> bool:
        """What an excluded folder's class or namespace lacks may be an old name of that library's."""
        excluded = self._analysis.project.excluded
        return bool(excluded and owner.definitions) and all(
            each.place.path in excluded for each in owner.definitions
        )

    def own_members(self, owner: Type, name: str, forms: Forms = ANY_FORM) -> list[Declaration]:
        """Those that the class itself declares; its own name is one."""
        bodies = [each.inner for each in owner.definitions if each.inner]
        declared = [
            each for body in bodies for each in self._index.declared(body, name) if "friend" not in each.words
        ]
        return fitting(declared, forms) or [each for each in owner.definitions if each.name == name]

    def _settle(self, declarations: list[Declaration], bindings: Bindings, forms: Forms) -> Found:
        """Follow using-declarations, and let a function or variable hide a class of its own scope."""
        result: list[Declaration] = []
        library, is_open = None, False
        for declaration in declarations:
            if declaration.form is not Form.USING:
                result.append(declaration)
                continue
            found = self.used(declaration, bindings)
            result += (each for each in found.declarations if each.form in forms)
            library, is_open = library or found.library, is_open or found.is_open
            bindings = (*bindings, *found.bindings) if found.bindings != bindings else bindings
        values = [each for each in result if each.form not in (Form.CLASS, Form.FORWARD)]
        is_hidden = any(each.form is not Form.TYPEDEF for each in values)
        return Found(tuple(values if is_hidden else result), bindings, library, is_open)

    def used(self, using: Declaration, bindings: Bindings = ()) -> Found:
        """What a using-declaration brings in."""
        if (using, bindings) not in self._usings:
            self._usings[using, bindings] = NOT_FOUND
            self._usings[using, bindings] = self.name(using.type.name, using.scope, ANY_FORM, bindings)
        return self._usings[using, bindings]
