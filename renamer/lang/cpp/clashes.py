"""Conflicts between a new name and a declaration of it that no single use would reveal."""

from collections.abc import Iterator, Sequence

from renamer.lang.cpp import standard
from renamer.lang.cpp.binder import Binder
from renamer.lang.cpp.families import Families, is_method, is_virtual
from renamer.lang.cpp.index import holder_of
from renamer.lang.cpp.scopes import Declaration, Form, Level, Scope
from renamer.lang.cpp.symbols import macro_symbol
from renamer.lang.cpp.values import Nature
from renamer.lang.cpp.words import held
from renamer.lang.cuda import names as cuda
from renamer.lang.filetypes import is_document, language_of
from renamer.model import Finding, Kind, Place, Rename
from renamer.rules.rule import Rules

Clash = tuple[str, str, tuple[Place, ...]]  # its code, its reason, and the culprit
_LONGEST_LINE = 400
_FIX = "choose another name, or rename that one too"


class Clashes:
    """The declarations of the new names must have been registered with the binder."""

    def __init__(self, binder: Binder, renames: Sequence[Rename], rules: Rules) -> None:
        self._binder, self._analysis = binder, binder.analysis
        self._families = Families(binder.analysis)
        self._renames, self._rules = renames, rules
        self._old_names = {rename.symbol.name for rename in renames}
        self._vacated = {rename.symbol for rename in renames}

    def __iter__(self) -> Iterator[Finding]:
        for rename in self._renames:
            for code, reason, related in self._of(rename):
                at = rename.declarations[0]
                yield Finding(at.path, at.start, rename.symbol.name, reason, rename.rule, code, related, _FIX)
                break

    def _of(self, rename: Rename) -> Iterator[Clash]:
        new, symbols = rename.new, self._analysis.symbols
        sought = self._analysis.index.sought
        own = [each for each in sought.get(held(rename.symbol.name), ()) if symbols.of(each) == rename.symbol]
        yield from self._with_macros(rename, own)
        rivals = [each for each in sought.get(held(new), ()) if self._is_rival(each, rename)]
        yield from self._with_libraries(new, own)
        for declaration in [*(each for each in own if not each.qualifier), *self._usings_of(rename)]:
            for rival in rivals:
                if how := self._collision(declaration, rival):
                    yield (
                        "redeclared",
                        f"`{new}` is already declared {how}, as `{symbols.of(rival)}`",
                        (rival.place,),
                    )
            for base in self._families.ancestors(declaration) if is_method(declaration) else ():
                if (
                    base
                    and base.nature is Nature.OUTSIDE
                    and base.name
                    and self._families.overrides_outside(declaration, new, base)
                ):
                    yield (
                        "override",
                        f"renamed to `{new}`, it would override that method of `{'::'.join(base.name)}`",
                        (),
                    )

    def _usings_of(self, rename: Rename) -> Iterator[Declaration]:
        """The using-declarations that would bring the new name into other namespaces."""
        for each in self._analysis.index.anywhere(held(rename.symbol.name)):
            used = self._analysis.lookup.used(each).declarations if each.form is Form.USING else ()
            if rename.symbol in map(self._analysis.symbols.of, used):
                yield each

    def _with_libraries(self, new: str, own: list[Declaration]) -> Iterator[Clash]:
        """A global name stands beside those of the C library, of CUDA, and of a namespace that is opened."""
        libraries = self._analysis.libraries
        for each in own:
            if holder_of(each).level is not Level.NAMESPACE or each.qualifier or each.scope.namespace:
                continue
            path = each.place.path
            opened = self._analysis.lookup.namespaces.opened_library(each.scope, each.start)
            is_standard = opened == ("std",) and (
                standard.is_standard_name(new) or new in standard.OVERLOADED
            )
            if cuda.is_cuda_file(path) and cuda.is_builtin(new):
                yield "builtin", f"`{new}` is built into CUDA", ()
            elif is_standard and libraries.provide(new, path):
                yield "builtin", f"`{new}` is the standard library's, whose namespace this file opens", ()
            elif (new in standard.FUNCTIONS or (new.isalnum() and new.islower())) and libraries.declare(
                new, path
            ):
                yield "builtin", f"`{new}` is declared by a system header that this file includes", ()

    def _is_rival(self, declaration: Declaration, rename: Rename) -> bool:
        """Not so one that is renamed too, an alias left behind, or that of the dependency being followed."""
        symbol, (path, start) = self._analysis.symbols.of(declaration), declaration.place
        if declaration.qualifier or symbol is None or symbol in self._vacated:
            return False
        if self._rules.renames[rename.rule].external and path in self._rules.exclude:
            return False
        data = self._analysis.project.tree.read(path)
        return b"renamer: keep" not in data[start : start + _LONGEST_LINE].partition(b"\n")[0]

    def _with_macros(self, rename: Rename, own: list[Declaration]) -> Iterator[Clash]:
        new, project = rename.new, self._analysis.project
        if new in standard.MACROS and (
            new != "assert" or rename.symbol.kind in (Kind.FUNCTION, Kind.METHOD, Kind.MACRO)
        ):
            yield "macro", f"`{new}` is a macro of the standard library", ()
        if rename.symbol.kind is not Kind.MACRO and new not in self._old_names:
            yield from self._with_the_build(new)
        for macro in self._binder.macro_names.definitions(held(new)):
            is_called = any(each.form in (Form.FUNCTION, Form.CLASS) for each in own)
            if macro_symbol(macro) in self._vacated or (macro.is_function and not is_called):
                continue
            for path in sorted({each.place.path for each in own}):
                if macro.path in project.sight(path) and macro.undefined_at > len(macro.source.data):
                    yield (
                        "macro",
                        f"`{new}` is the name of a macro that is visible here",
                        (Place(macro.path, macro.start),),
                    )

    def _with_the_build(self, new: str) -> Iterator[Clash]:
        tree = self._analysis.project.tree
        for path in tree.holding([new.encode()]):
            if not language_of(path) and not is_document(path):
                from renamer.lang.buildfiles.defines import macro_settings

                for start, _ in macro_settings(path, tree.read(path), new.encode()):
                    yield "macro", f"`{new}` is a macro that the build defines", (Place(path, start),)

    def _collision(self, declaration: Declaration, rival: Declaration) -> str:
        """Where `rival` stands, if the two cannot share a name. The planner finds the plain cases."""
        ours, theirs = holder_of(declaration), holder_of(rival)
        if ours.level is Level.CLASS and ours.owner is rival:
            return "as its class"
        if theirs.level is Level.CLASS and theirs.owner is declaration:
            return "as its member"
        if ours.level is Level.CLASS and theirs.level is Level.CLASS and ours is not theirs:
            if self._derives(rival, ours):
                return "in a subclass"
            if (
                is_method(declaration)
                and is_method(rival)
                and is_virtual(rival)
                and self._derives(declaration, theirs)
            ):
                return "as a virtual method of a base class"
        if declaration.form is not Form.USING and self._is_plain_redeclaration(declaration, rival):
            return ""
        if ours.level is Level.NAMESPACE and theirs.level is Level.NAMESPACE:
            is_beside = ours.namespace == theirs.namespace and self._meet(declaration, rival)
            return "in that namespace" if is_beside else ""
        if ours is theirs or _shares_names(ours, theirs) or _shares_names(theirs, ours):
            return "in that scope"
        return ""

    def _is_plain_redeclaration(self, declaration: Declaration, rival: Declaration) -> bool:
        ours, theirs = self._analysis.symbols.of(declaration), self._analysis.symbols.of(rival)
        return bool(ours and theirs and (ours.scope, ours.home) == (theirs.scope, theirs.home))

    def _meet(self, first: Declaration, second: Declaration) -> bool:
        """Whether some file holds both. One of the two may be private to its file."""
        sight = self._analysis.project.sight
        return first.place.path in sight(second.place.path) or second.place.path in sight(first.place.path)

    def _derives(self, member: Declaration, base: Scope) -> bool:
        wanted = self._analysis.symbols.path_of(base.owner) if base.owner else ()
        return any(
            each and each.nature is Nature.CLASS and each.name == wanted
            for each in self._families.ancestors(member)
        )


def _shares_names(outer: Scope, inner: Scope) -> bool:
    """A body cannot redeclare its function's parameter or its loop's variable, and nothing a template's."""
    if outer.level is Level.TEMPLATE:
        return inner.unit is outer.unit and outer.start <= inner.start < outer.end
    return inner.parent is outer and inner.has_body and not outer.has_body and inner.level is Level.BLOCK
