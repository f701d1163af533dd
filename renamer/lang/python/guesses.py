"""What a member may be where its receiver's type is not known."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from renamer.lang.layout import folder_of
from renamer.lang.python.bindings import Binding
from renamer.lang.python.meaning import Meaning
from renamer.lang.python.modules import Module
from renamer.lang.python.scopes import Scope, ScopeKind
from renamer.lang.python.values import (
    Class,
    Instance,
    Origin,
    Outside,
    Stage,
    Unknown,
    Value,
    Values,
    is_mangled,
)
from renamer.model import Role, Symbol

if TYPE_CHECKING:
    from tree_sitter import Node

    from renamer.lang.python.program import Program
    from renamer.lang.python.source import Source


def brief(node: Node, scope: Scope) -> str:
    """An expression, cut to fit in a message."""
    text = " ".join(scope.source.text(node)[:200].split())
    return text if len(text) <= 40 else text[:37] + "..."


class Guesses:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._of_modules: dict[str, tuple[Symbol, ...]] = {}
        self._candidates: dict[tuple[str, Source], Meaning] = {}

    def member_of(self, holder: Node, name: str, scope: Scope) -> Meaning:
        """What `holder.name` means."""
        holders = self._program.types.of(holder, scope)
        cls = scope.enclosing(ScopeKind.CLASS)
        if is_mangled(name) and cls:  # the class in which it is written becomes part of the name
            return self.proven(self._program.classes.declared(cls, name))
        if is_mangled(name):
            holders = tuple(value for value in holders if isinstance(value, Module))
            return self.member(holders, name, scope.source, "") if holders else Meaning()
        return self.member(holders, name, scope.source, brief(holder, scope))

    def proven(self, origins: Iterable[Origin]) -> Meaning:
        return Meaning(Role.USE, tuple(self._program.names.symbols(origins)))

    def member(self, holders: Values, name: str, source: Source, subject: str) -> Meaning:
        origins: list[Origin] = []
        for holder in self._having(holders, name):
            found = self._program.members.origins((holder,), name)
            if found == [Unknown.VALUE] and isinstance(holder, Instance | Class):
                found = [*self.attached(holder.scope, name)] or found
            elif isinstance(holder, Outside) and holder.stage is Stage.DECLARED:
                found = [*found, *self._in_subclasses(holder, name)]
            origins += [origin for each in found for origin in self._as_the_rules_name_it(each)]
        return self.settled(origins, name, source, subject)

    def _having(self, holders: Values, name: str) -> Iterator[Value]:
        """Those that declare a member, or are given it from outside."""
        likely = self._program.members.likely(holders, name)
        yield from likely
        for holder in (each for each in holders if each not in likely):
            if isinstance(holder, Instance | Class) and any(self.attached(holder.scope, name)):
                yield holder

    def _as_the_rules_name_it(self, origin: Origin) -> Sequence[Origin]:
        """The member of a library's object, where an `external` rule knows its class by another route."""
        if not isinstance(origin, Outside) or origin.stage is Stage.NAMED:
            return [origin]
        wanted, holder, name = self._program.wanted, origin.route[:-1], origin.route[-1]
        of_its_library = [each for each in wanted.of_libraries(name) if each.route[0] == holder[0]]
        may_be_any = of_its_library and not self._program.libraries.is_class(holder)
        return wanted.of_library_class(holder, name) or (
            [origin, *of_its_library] if may_be_any else [origin]
        )

    def settled(self, origins: list[Origin], name: str, source: Source, subject: str) -> Meaning:
        """Origins as symbols, with every candidate in place of what is unknown."""
        meaning = self.proven(origins)
        if any(marker in origins for marker in (Unknown.MODULE, Unknown.OWN_MODULE, Unknown.GLOBAL)):
            why = f"`{subject or name}` is resolved at run time"
            anywhere = Meaning(targets=self._globals(name), guess=why)
            meaning = meaning.joined(anywhere.doubted(why) if Unknown.MODULE in origins else anywhere)
        if Unknown.VALUE in origins or Unknown.PROXY in origins:
            guess = Meaning(guess=f"the type of `{subject}` is not known")
            meaning = meaning.joined(guess).joined(self.candidates(name, source))
        if Unknown.PROXY in origins:
            meaning = meaning.doubted(f"`{subject}` answers through `__getattr__`")
        return meaning

    def _globals(self, name: str) -> tuple[Symbol, ...]:
        """What the repository's modules have under a name."""
        if name not in self._of_modules:
            origins = self._program.names.followed(self._program.declarations.named(name).globals, name)
            self._of_modules[name] = tuple(each for each in self.proven(origins).targets if not each.outside)
        return self._of_modules[name]

    def candidates(self, name: str, source: Source) -> Meaning:
        """Everything that a member of this name may be in a file."""
        if (name, source) not in self._candidates:
            self._candidates[name, source] = self._find_candidates(name, source)
        return self._candidates[name, source]

    def _find_candidates(self, name: str, source: Source) -> Meaning:
        program, declared = self._program, self._program.declarations.named(name)
        members = program.names.followed([*declared.members, *declared.attached], name)
        members += program.wanted.of_libraries(name)
        outside = program.libraries.with_member(name, source, thorough=bool(members or declared.globals))
        meaning = self.proven([*members, *declared.records, *program.declarations.options(name), *outside])
        for binding in declared.globals:
            of_module = self.proven(program.names.followed([binding], name))
            changes_nothing = outside and not any(map(program.wanted.includes, of_module.targets))
            if not changes_nothing and any(map(program.escapes.of_module, self._exposing(binding))):
                meaning = meaning.joined(of_module)
        if not meaning.targets and declared.globals and program.escapes.any_module:
            return self.settled([Unknown.MODULE], name, source, "")
        return meaning

    def _exposing(self, binding: Binding) -> Iterator[Module]:
        """A global's module, and the packages above that pass it on."""
        program, module = self._program, binding.scope.source.module
        yield module
        folder = module.stem
        while (folder := folder_of(folder)) and (package := program.modules.at(folder)) and package.files:
            if binding in program.names.exported(package, binding.name):
                yield package

    def attached(self, cls: Scope, name: str) -> Iterator[Binding]:
        ancestors = self._program.classes.ancestors(cls)
        return (
            found for found in self._program.declarations.named(name).attached if found.owner in ancestors
        )

    def _in_subclasses(self, holder: Outside, name: str) -> Iterator[Binding]:
        """The repository's members that a value annotated with an unreadable class may have."""
        if self._program.libraries.has_member(holder.route, name) is None:
            for binding in self._program.declarations.named(name).members:
                if self._program.classes.derives_from(binding.owner, holder.route[-1]):
                    yield binding
