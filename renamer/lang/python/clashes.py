"""New names that collide where no use would show it."""

from collections.abc import Iterable, Iterator, Sequence

from renamer.lang.python.bindings import Binding, Form
from renamer.lang.python.program import Program
from renamer.lang.python.scopes import Scope, ScopeKind
from renamer.lang.python.values import is_dunder, is_mangled
from renamer.model import Finding, Place, Rename

_FIX = "choose another name, or rename that one too"


class Clashes:
    def __init__(self, program: Program, renames: Sequence[Rename]) -> None:
        self._program = program
        self._renames = {rename.symbol: rename for rename in renames}
        self._old_names: dict[str, set[str]] = {}
        for rename in renames:
            self._old_names.setdefault(rename.new, set()).add(rename.symbol.name)

    def findings(self) -> Iterator[Finding]:
        for rename in (rename for rename in self._renames.values() if not rename.symbol.is_local):
            binding = self._program.declarations.at_place(rename.declarations[0])
            if binding and binding.owner.kind is ScopeKind.CLASS:
                yield from self._in_hierarchy(rename, binding)
            elif binding and binding.owner.kind is ScopeKind.MODULE:
                yield from self._in_modules(rename)

    def _ending_up_as(self, bindings: Iterable[Binding], name: str) -> Binding | None:
        """The first that has a name once all is renamed."""
        names = self._program.names
        for binding in bindings:
            for symbol in names.symbols(names.followed([binding], binding.name)):
                if name == (self._renames[symbol].new if symbol in self._renames else binding.name):
                    return binding
        return None

    def _rival_names(self, rename: Rename) -> list[str]:
        """The present names of what else may come to have the new one."""
        return sorted({rename.new} | self._old_names[rename.new] - {rename.symbol.name})

    def _in_hierarchy(self, rename: Rename, member: Binding) -> Iterator[Finding]:
        program, new, cls = self._program, rename.new, member.owner
        if is_dunder(new) and program.libraries.is_builtin_member(new):
            yield _finding(rename, member, f"as `{new}` it would become a method that Python itself calls")
        for name in () if is_mangled(new) else self._rival_names(rename):
            for base in program.families.related_classes(cls, name):
                if not isinstance(base, Scope):
                    if name == new and program.libraries.has_member(base.route, new):
                        yield _finding(
                            rename, member, f"as `{new}` it would override `{'.'.join(base.route)}.{new}`"
                        )
                elif base is not cls and (
                    other := self._ending_up_as(program.classes.declared(base, name), new)
                ):
                    reason = f"`{base.name}`, which shares instances with `{cls.name}`, also has `{new}`"
                    yield _finding(rename, member, reason, _place(other))

    def _in_modules(self, rename: Rename) -> Iterator[Finding]:
        """An import of the renamed thing, or of another, would bind one name twice."""
        program, old, new = self._program, rename.symbol.name, rename.new
        rivals = self._rival_names(rename)
        if rivals == [new] and not program.tree.holding([new.encode()]) and not program.modules.is_named(new):
            return
        for binding in program.declarations.named(old).globals:
            if rename.symbol not in program.names.symbols(program.names.followed([binding], old)):
                continue
            scope, module = binding.owner, binding.owner.source.module
            others = [found for name in rivals for found in scope.bindings.get(name, ())]
            if other := self._ending_up_as((b for b in others if Form.IMPORT in (b.form, binding.form)), new):
                reason = f"`{new}` is already bound in `{'.'.join(module.parts)}`"
                yield _finding(rename, binding, reason, _place(other))
            elif (child := program.child(module, new)) and child.files:
                yield _finding(rename, binding, f"`{new}` is a module of this package", Place(child.files[0]))


def _place(binding: Binding) -> Place:
    return Place(binding.scope.source.path, binding.node.start_byte)


def _finding(rename: Rename, at: Binding, reason: str, *related: Place) -> Finding:
    return Finding(*_place(at), at.name, reason, rename.rule, "already-declared", related, _FIX)
