"""Which symbol a declaration declares."""

import re
from typing import TYPE_CHECKING

from renamer.lang.cpp import standard
from renamer.lang.cpp.index import holder_of
from renamer.lang.cpp.linkage import has_c_linkage
from renamer.lang.cpp.macros import Expansion, Macro
from renamer.lang.cpp.project import is_main_file
from renamer.lang.cpp.scopes import TYPE_FORMS, Declaration, Form, Level, Scope
from renamer.lang.cpp.syntax import Part
from renamer.lang.cpp.values import Nature
from renamer.lang.cpp.words import shown
from renamer.lang.cuda import names as cuda
from renamer.model import Kind, Symbol

if TYPE_CHECKING:
    from renamer.lang.cpp.analysis import Analysis

_UNNAMED = "()"  # in a scope, stands for a function without a name: a lambda, or one that a macro heads
_KINDS = dict.fromkeys(TYPE_FORMS, Kind.CLASS) | {
    Form.NAMESPACE: Kind.NAMESPACE,
    Form.NAMESPACE_ALIAS: Kind.NAMESPACE,
    Form.ENUMERATOR: Kind.ENUMERATOR,
    Form.PARAMETER: Kind.PARAMETER,
    Form.LABEL: Kind.LABEL,
}
_ONLY_ANNOUNCES = re.compile(
    r"(?:\s*+(?:template\s*<[^;{}()]*>\s*)?(?:class|struct|enum|union)\s[\w\s:]*+;)++\s*+"
)
_CONFIGURES_A_LIBRARY = re.compile(
    r"_\w+_SOURCE|__STDC_\w+|_FILE_OFFSET_BITS|_USE_MATH_DEFINES|NDEBUG|NOMINMAX"
)


def library_symbol(scope: tuple[str, ...], name: str, kind: Kind = Kind.UNKNOWN) -> Symbol:
    return Symbol("cpp", scope, shown(name), kind, outside=True)


def macro_symbol(macro: Macro) -> Symbol:
    if _CONFIGURES_A_LIBRARY.fullmatch(macro.name):
        return library_symbol((), macro.name, Kind.MACRO)
    return Symbol("cpp", (), shown(macro.name), Kind.MACRO, macro.path if is_main_file(macro.path) else "")


def is_local(declaration: Declaration) -> bool:
    return (
        holder_of(declaration).level not in (Level.NAMESPACE, Level.CLASS, Level.ENUM)
        and not declaration.qualifier
    )


class Symbols:
    def __init__(self, analysis: "Analysis") -> None:
        self._analysis = analysis
        self._known: dict[Declaration, Symbol | None] = {}
        self._paths: dict[Declaration, tuple[str, ...]] = {}

    def of(self, declaration: Declaration) -> Symbol | None:
        """None where its qualifier cannot be followed."""
        if declaration not in self._known:
            self._known[declaration] = None
            self._known[declaration] = self._work_out(declaration)
        return self._known[declaration]

    def path_of(self, declaration: Declaration) -> tuple[str, ...]:
        """Its qualified name."""
        path = self._paths.get(declaration)
        if path is None:
            own = (shown(declaration.name),) if declaration.name else ()
            path = self._paths[declaration] = (*self._scope_path(declaration.scope), *own)
            if declaration.qualifier:
                owner = self._analysis.types.owner_of(declaration)
                written = tuple(part.text for part in declaration.qualifier if part.text)
                path = (*(map(shown, owner.name) if owner else (*path[:-1], *written)), *own)
            elif declaration.is_reference or "friend" in declaration.words or _is_local_extern(declaration):
                path = (*map(shown, declaration.scope.namespace), *own)
            self._paths[declaration] = path
        return path

    def _scope_path(self, start: Scope) -> tuple[str, ...]:
        scope = _named_scope(start)
        if scope.level is Level.NAMESPACE or scope.owner is None:
            return tuple(map(shown, scope.namespace))
        return self.path_of(scope.owner)

    def _work_out(self, declaration: Declaration) -> Symbol | None:
        refers_back = declaration.qualifier or declaration.is_specialisation or declaration.is_reference
        if refers_back and (first := self._first_declaration(declaration)):
            return self.of(first)
        *scope, name = self.path_of(declaration) or ("",)
        symbol = Symbol("cpp", tuple(scope), name, self._kind(declaration), self._home(declaration))
        if declaration.qualifier:
            owner = self._analysis.types.owner_of(declaration)
            if owner is None:
                return None
            if owner.nature is Nature.CLASS and symbol.kind in (Kind.FUNCTION, Kind.VARIABLE):
                symbol = symbol._replace(kind=Kind.METHOD if symbol.kind is Kind.FUNCTION else Kind.FIELD)
            if owner.nature is Nature.OUTSIDE:
                return symbol._replace(outside=True)
        if declaration.scope.level is Level.TEMPLATE:
            return symbol._replace(scope=self._templated(declaration.scope))
        if is_local(declaration) and not _is_local_extern(declaration):
            if _belongs_to_macro(declaration):
                return symbol._replace(scope=(_UNNAMED,))
            is_in_function = _named_scope(declaration.scope).level is Level.FUNCTION
            return symbol if is_in_function else symbol._replace(scope=(*symbol.scope, _UNNAMED))
        return symbol._replace(outside=True, home="") if self._is_outside(declaration, symbol) else symbol

    def _first_declaration(self, declaration: Declaration) -> Declaration | None:
        """What a definition outside its scope, a specialisation or a friend line refers back to."""
        lookup = self._analysis.lookup
        forms = TYPE_FORMS if declaration.form in TYPE_FORMS else frozenset({Form.FUNCTION, Form.VARIABLE})
        if declaration.qualifier:
            owner = self._analysis.types.owner_of(declaration)
            found = lookup.qualified(owner, declaration.name, declaration.place, forms)
        else:
            found = lookup.name((Part(declaration.name, declaration.start),), declaration.scope, forms)
        candidates = list(found.declarations)
        if (
            declaration.is_specialisation
            and not declaration.qualifier
            and declaration.scope.level is Level.NAMESPACE
        ):
            namesakes = self._analysis.index.in_headers(
                declaration.name
            )  # its header need not include the template
            candidates += (
                each
                for each in namesakes
                if each.form in forms and self.path_of(each) == self.path_of(declaration)
            )
        primaries = [each for each in candidates if not each.is_specialisation and not each.is_reference]
        return next((each for each in primaries if each is not declaration), None)

    def _kind(self, declaration: Declaration) -> Kind:
        if declaration.form in _KINDS:
            return _KINDS[declaration.form]
        is_member = holder_of(declaration).level is Level.CLASS
        if declaration.form is Form.VARIABLE:
            return Kind.FIELD if is_member else Kind.VARIABLE
        return Kind.METHOD if is_member else Kind.KERNEL if self._is_kernel(declaration) else Kind.FUNCTION

    def _is_kernel(self, function: Declaration) -> bool:
        preprocessor = self._analysis.preprocessor
        macros = (preprocessor.macro(word, function.place) for word in function.words if word.isupper())
        words = function.words.union(*(preprocessor.mentions(macro) for macro in macros if macro))
        return not words.isdisjoint(cuda.KERNEL_QUALIFIERS)

    def _home(self, declaration: Declaration) -> str:
        holder = holder_of(declaration)
        if declaration.form is Form.NAMESPACE or _is_local_extern(declaration):
            return ""
        if declaration.form is Form.LABEL:
            holder = _named_scope(holder)
        if holder.level is Level.NAMESPACE:
            is_hidden = (
                holder.is_private or "static" in declaration.words or self._redeclares_static(declaration)
            )
            return declaration.place.path if is_hidden else ""
        if holder.owner is None:
            place = holder.unit.origin(holder.start - 1)
            return f"{place.path}:{place.start}"
        if holder.level is not Level.FUNCTION and not holder.owner.name:
            return "{}:{}".format(*holder.owner.place)
        owner = self.of(holder.owner) if holder.owner.form is not Form.CONSTRUCTOR else None
        return owner.home if owner else declaration.place.path if holder.is_private else ""

    def _redeclares_static(self, declaration: Declaration) -> bool:
        if declaration.form not in (Form.FUNCTION, Form.VARIABLE):
            return False
        namesakes = self._analysis.index.in_file(declaration.place.path, declaration.name)
        return any(
            "static" in each.words and each.scope.namespace == declaration.scope.namespace
            for each in namesakes
        )

    def _templated(self, head: Scope) -> tuple[str, ...]:
        """A function's name leads to its template parameters. Those of a class are none of its members."""
        body = head
        while not body.has_body and body.parent:
            body = body.parent
        declared = body.statements[body.statement_index(head.start)].declarations
        if declared and declared[0].form in (Form.FUNCTION, Form.CONSTRUCTOR):
            return self.path_of(declared[0])
        return (*(self.path_of(declared[0]) if declared else self._scope_path(body)), "template")

    def _is_outside(self, declaration: Declaration, symbol: Symbol) -> bool:
        if (*symbol.scope, symbol.name)[0] == "std" and declaration.form is Form.NAMESPACE:
            return True
        if symbol.scope[:1] == ("std",) or (symbol.name == "main" and not symbol.scope):
            return True
        is_global_data = not symbol.scope and declaration.form is not Form.FUNCTION
        if is_global_data and cuda.is_builtin(symbol.name):  # a stand-in for compilers other than CUDA's
            return self._analysis.project.source(declaration.place.path).is_conditional(
                declaration.place.start
            )
        if declaration.form is Form.NAMESPACE:
            return self._analysis.libraries.own_namespace(
                (*symbol.scope, symbol.name), declaration.place.path
            )
        if declaration.is_specialisation:
            return declaration.form is Form.CLASS  # its primary template is not the repository's
        if (
            declaration.name in standard.FUNCTIONS
            and declaration.form is Form.FUNCTION
            and has_c_linkage(declaration)
        ):
            return not any(each.body for each in self._analysis.index.anywhere(declaration.name))
        if declaration.form is Form.FORWARD:
            return self._announces_outside_class(declaration)
        owner = holder_of(declaration).owner
        is_dictated = owner and owner.is_specialisation and declaration.form is not Form.VARIABLE
        if owner and owner.form is Form.CLASS and (is_dictated or cuda.is_builtin(owner.name)):
            return (outer := self.of(owner)) is not None and outer.outside
        return False

    def _announces_outside_class(self, forward: Declaration) -> bool:
        scope, path = forward.scope.real, forward.place.path
        if scope.level is not Level.NAMESPACE:
            return False
        if any(each.form is Form.CLASS for each in self._analysis.index.seen_from(path, forward.name)):
            return False
        if scope.namespace:
            is_suspect = _ONLY_ANNOUNCES.fullmatch(scope.unit.buffer.code, scope.start, scope.end) is not None
        else:
            is_suspect = self._analysis.libraries.spell(forward.name, path) is True
        return is_suspect and not self._analysis.types.definitions(forward)


def _named_scope(scope: Scope) -> Scope:
    while (
        scope.parent and scope.level is not Level.NAMESPACE and (scope.owner is None or scope.is_transparent)
    ):
        scope = scope.parent
    return scope


def _is_local_extern(declaration: Declaration) -> bool:
    return declaration.scope.level is Level.BLOCK and (
        declaration.form is Form.FUNCTION
        or ("extern" in declaration.words and "__shared__" not in declaration.words)
    )


def _belongs_to_macro(declaration: Declaration) -> bool:
    """A local that a macro's body names and encloses is one thing, wherever the macro is called."""
    unit = declaration.scope.real.unit
    if not isinstance(unit, Expansion):
        return False
    origin = unit.origin(declaration.start)
    return origin.path != unit.path or origin.start < unit.in_file(0)
