"""New names that collide where no use would show it."""

from collections.abc import Iterator, Sequence

from renamer.lang.python.bindings import Binding, Form
from renamer.lang.python.families import Families
from renamer.lang.python.program import Program
from renamer.lang.python.scopes import Scope, ScopeKind, Site
from renamer.lang.python.values import is_dunder, is_mangled
from renamer.model import Finding, Place, Rename

_FIX = "choose another name, or rename that one too"


class Clashes:
    def __init__(self, program: Program, renames: Sequence[Rename]) -> None:
        self._program = program
        self._renames = [rename for rename in renames if rename.symbol.language == "python"]
        self._leaving = {rename.symbol: rename.new for rename in self._renames}

    def findings(self) -> Iterator[Finding]:
        for rename in self._renames:
            bindings = filter(None, map(self._binding_at, rename.declarations))
            for binding in {found.owner: found for found in bindings}.values():
                if binding.owner.kind is ScopeKind.CLASS:
                    yield from self._in_hierarchy(rename, binding)
                elif binding.owner.kind is ScopeKind.MODULE:
                    yield from self._in_importers(rename)

    def _binding_at(self, place: Place) -> Binding | None:
        if place.path not in self._program.contents:
            return None
        site = self._program.source(place.path).scope.at(place.start, place.start + 1)
        if site.node.type == "string_content":
            site = Site(site.parents[0], site.scope, site.parents[1:])
        return self._program.declarations.at(site) if site.parents else None

    def _staying(self, bindings: Sequence[Binding], name: str) -> Binding | None:
        """The first that keeps the name."""
        names = self._program.names
        for binding in bindings:
            symbols = names.symbols(names.followed([binding], name))
            if any(symbol not in self._leaving for symbol in symbols):
                return binding
        return None

    def _in_hierarchy(self, rename: Rename, member: Binding) -> Iterator[Finding]:
        program, new, cls = self._program, rename.new, member.owner
        if is_dunder(new) and hasattr(object, new):
            yield _finding(rename, member, f"as `{new}` it would override `object.{new}`")
        for base in () if is_mangled(new) else Families(program).related_classes(cls, new):
            if not isinstance(base, Scope):
                if program.libraries.has_member(base.route, new):
                    yield _finding(
                        rename, member, f"as `{new}` it would override `{'.'.join(base.route)}.{new}`"
                    )
            elif base is not cls and (
                other := self._staying(program.classes.declared(base, new), new)
                or self._arriving(base, rename)
            ):
                reason = f"`{base.name}`, which shares instances with `{cls.name}`, also has `{new}`"
                yield _finding(rename, member, reason, other)

    def _arriving(self, cls: Scope, rename: Rename) -> Binding | None:
        """Another member of a class that gets the same new name."""
        others = (
            r.symbol for r in self._renames if r.new == rename.new and r.symbol.name != rename.symbol.name
        )
        found = ((symbol, b) for symbol in others for b in self._program.classes.declared(cls, symbol.name))
        return next(
            (binding for symbol, binding in found if symbol in self._program.names.symbols_of(binding)), None
        )

    def _in_importers(self, rename: Rename) -> Iterator[Finding]:
        """An import of the renamed thing, or of another, would bind one name twice."""
        program, old, new = self._program, rename.symbol.name, rename.new
        for binding in program.declarations.named(old).globals:
            if rename.symbol not in program.names.symbols(program.names.followed([binding], old)):
                continue
            module = binding.owner.source.module
            others = [b for b in binding.owner.bindings.get(new, ()) if Form.IMPORT in (b.form, binding.form)]
            if other := self._staying(others, new):
                yield _finding(
                    rename, binding, f"`{new}` is already bound in `{'.'.join(module.parts)}`", other
                )
            elif (child := program.child(module, new)) and child.files:
                related = (Place(child.files[0]),)
                yield _finding(rename, binding, f"`{new}` is a module of this package")._replace(
                    related=related
                )


def _finding(rename: Rename, at: Binding, reason: str, other: Binding | None = None) -> Finding:
    related = (Place(other.scope.source.path, other.node.start_byte),) if other else ()
    return Finding(
        at.scope.source.path, at.node.start_byte, at.name, reason, rename.rule, "redeclared", related, _FIX
    )
