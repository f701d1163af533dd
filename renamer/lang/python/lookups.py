"""Look-ups by a name that is computed at run time, such as `getattr(self, "visit_" + kind)`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from renamer.lang.python.bindings import Binding, loop_of
from renamer.lang.python.fixtures import is_run_by_pytest
from renamer.lang.python.guesses import brief
from renamer.lang.python.meaning import NOTHING, Meaning
from renamer.lang.python.modules import Module
from renamer.lang.python.scopes import Scope
from renamer.lang.python.sightings import Sighting, sightings
from renamer.lang.python.syntax import above, field, is_field, words
from renamer.lang.python.templates import (
    Argument,
    Gap,
    Piece,
    Template,
    Text,
    pattern_of,
    spelled,
    templates_of,
)
from renamer.lang.python.values import (
    UNKNOWN,
    Class,
    Function,
    Instance,
    Outside,
    Super,
    Value,
    Values,
    union,
)
from renamer.model import Kind

if TYPE_CHECKING:
    from tree_sitter import Node

    from renamer.lang.python.program import Program
    from renamer.lang.python.source import Source

ATTRIBUTE_FUNCTIONS = words("getattr hasattr setattr delattr")
GETTERS = words("attrgetter methodcaller")
_READING = words("comparison_operator binary_operator interpolation subscript for_statement for_in_clause")


class Lookup(NamedTuple):
    node: Node  # the name
    scope: Scope
    holders: Values
    templates: Sequence[Template]
    unlikely: tuple[Kind, ...]  # going by what is done with the result

    @property
    def doubt(self) -> str:
        return f"`{brief(self.node, self.scope)}` may give the name at run time"

    @property
    def whole_names(self) -> list[Piece]:
        """Where the name comes from when it is not put together."""
        return [template[0] for template in self.templates if len(template) == 1]

    def fits(self, name: str) -> bool:
        """Whether it may put a name together from fixed text and something else."""
        built = (template for template in self.templates if len(template) > 1 and spelled(template))
        return any(pattern_of(template).fullmatch(name) for template in built)


def namespace_holder(dictionary: Node, scope: Scope, program: Program) -> Values:
    """Whose attributes `globals()`, `vars(x)` or `x.__dict__` are; nothing for any other dictionary."""
    name = scope.source.last_name(dictionary)
    if dictionary.type == "attribute" and name == "__dict__":
        return program.types.of(field(dictionary, "object"), scope) or UNKNOWN
    if dictionary.type != "call" or field(dictionary, "function").type != "identifier":
        return ()
    if name == "vars" and (given := scope.source.argument(dictionary, 0)):
        return program.types.of(given, scope) or UNKNOWN
    return (scope.source.module,) if name == "globals" else ()


def listed_holder(names: Node, scope: Scope, program: Program) -> Values:
    """Whose attributes `dir(x)`, `getmembers(x)`, `x.__all__` or a `__dict__` lists, sorted or not."""
    source = scope.source
    function = source.last_name(names) if names.type == "call" else ""
    if function in ("items", "keys", "list", "sorted"):
        inner = source.argument(names, 0) or field(names, "function").child_by_field_name("object")
        return listed_holder(inner, scope, program) if inner else ()
    if function in ("dir", "getmembers") and (given := source.argument(names, 0)):
        return program.types.of(given, scope) or UNKNOWN
    if names.type == "attribute" and source.last_name(names) in ("__all__", "__slots__"):
        return program.types.of(field(names, "object"), scope)
    return namespace_holder(names, scope, program)


class Lookups:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._sightings: dict[Source, list[Sighting]] = {}
        self._known: dict[tuple[Source, int], Lookup | None] = {}

    @cached_property
    def everywhere(self) -> dict[str, list[Sighting]]:
        return dict(sorted(sightings(self._program.contents).items()))

    @cached_property
    def _defined_near(self) -> set[str]:
        """The functions and classes of the files that have look-ups."""
        texts = (self._program.contents[path] for path in self.everywhere)
        return {name.decode() for text in texts for name in re.findall(rb"(?:def|class) (\w+)", text)}

    def in_callee(self, call: Node, scope: Scope) -> Iterator[Lookup]:
        """The look-ups within the function or the class that is called."""
        if scope.source.last_name(call) in self._defined_near:
            for callee in self._program.types.of(field(call, "function"), scope):
                if isinstance(callee, Function | Class) and not callee.scope.source.outside:
                    yield from self.within(callee.scope)

    def sighted_in(self, source: Source) -> list[Sighting]:
        if source not in self._sightings:
            self._sightings[source] = sightings({source.path: source.data}).get(source.path, [])
        return self._sightings[source]

    def within(self, scope: Scope) -> Iterator[Lookup]:
        source, (start, end) = scope.source, scope.span
        seen = (sighting for sighting in self.sighted_in(source) if start <= sighting.at < end)
        return filter(None, (self.at(source, sighting) for sighting in seen))

    def at(self, source: Source, sighting: Sighting) -> Lookup | None:
        if (source, sighting.at) not in self._known:
            self._known[source, sighting.at] = self._read(source, sighting.at)
        return self._known[source, sighting.at]

    def _read(self, source: Source, at: int) -> Lookup | None:
        name = source.scope.at(at, at + 1)
        if name.node.start_byte != at:  # in a comment or a string
            return None
        while len(name.parents) > 1 and name.parents[0].start_byte == at:
            name = name.parent
        scope, call = name.scope, name.call_given
        function = source.last_name(call) if call else ""
        if call and function in ("startswith", "endswith"):
            affix = Text(source.literal(name.node) or "")
            template = (affix, Gap.ANY) if function == "startswith" else (Gap.ANY, affix)
            holders = self._looped_over(field(field(call, "function"), "object"), scope)
            return Lookup(name.node, scope, holders, [template], ()) if holders else None
        if keyed := name.keyed:
            holders = namespace_holder(keyed, scope, self._program)
        elif call and function in ATTRIBUTE_FUNCTIONS and (first := source.argument(call, 0)):
            is_a_route = first.type == "string"  # `monkeypatch.setattr("a.b", value)` is given no name
            holders = () if is_a_route else self._program.types.of(first, scope) or UNKNOWN
        else:
            holders = UNKNOWN if function in GETTERS else ()
        templates = templates_of(self._program, name.node, scope) if holders else ()
        return Lookup(name.node, scope, holders, templates, _unlikely(call, function)) if holders else None

    def _looped_over(self, variable: Node, scope: Scope) -> Values:
        """The objects whose attributes' names a loop puts into a variable."""
        program = self._program
        bindings, _ = program.names.bindings_seen(scope.source.text(variable), scope, variable.start_byte)
        loops = (loop_of(binding) for binding in bindings)
        return union(listed_holder(field(loop, "right"), scope, program) for loop in loops if loop)

    def reach(self, lookup: Lookup, name: str) -> Meaning:
        """What a look-up finds when it comes to a name."""
        program, source = self._program, lookup.scope.source
        inexact = [
            value for value in lookup.holders if isinstance(value, Instance | Class) and not value.exact
        ]
        below = [origin for holder in inexact for origin in program.classes.overriding(holder.scope, name)]
        having = tuple(value for value in lookup.holders if not self._lacks(value, name))
        meaning = program.guesses.member(having, name, source, "the object") if having else NOTHING
        return meaning.joined(program.guesses.proven(below))._replace(doubt="")

    def _lacks(self, value: Value, name: str) -> bool:
        return isinstance(value, Instance | Class | Super) and not self._program.classes.member(
            value.scope, name
        )

    def building(self, lookup: Lookup, name: str) -> Meaning:
        """What a look-up may reach by putting a name together, or by one that comes from elsewhere."""
        listed = (
            piece.place for piece in lookup.whole_names if isinstance(piece, Text) and piece.text == name
        )
        if lookup.fits(name) or any(place and place.path != lookup.scope.source.path for place in listed):
            return self.reach(lookup, name)
        if name.startswith("_"):  # no one elsewhere knows it
            return NOTHING
        known = tuple(value for value in lookup.holders if isinstance(value, Instance | Class | Module))
        targets = self.reach(lookup._replace(holders=known), name).targets
        likely = tuple(t for t in targets if not t.outside and t.kind not in (*lookup.unlikely, Kind.MODULE))
        return Meaning(targets=likely) if likely and any(map(self._is_open, lookup.templates)) else NOTHING

    def _is_open(self, template: Template) -> bool:
        """Whether it may be a name that the repository does not spell."""
        match template:
            case (Argument(parameter),):
                return not self._is_given_only_literals(parameter)
            case (Gap.OWN_NAME | Gap.CLASS_NAME,):
                return False
        return not spelled(template)

    def _is_given_only_literals(self, parameter: Binding) -> bool:
        function, escapes = parameter.scope, self._program.escapes
        if is_run_by_pytest(function):
            return True
        index = function.parameters.index(parameter) - (function.receiver is not None)
        calls = [] if escapes.of_callee(function) else escapes.calls_of(function)
        for call in calls:
            given = call.scope.source.argument(call.node, index, parameter.name)
            if given and not all(map(_is_spelled_out, templates_of(self._program, given, call.scope))):
                return False
        return bool(calls)

    def may_fetch(self, method: Scope) -> bool:
        """Whether a look-up in a method's class, or in a base, may find it."""
        bases = self._program.classes.own_ancestors(method.owner_class or method)
        lookups = (lookup for base in bases for lookup in self.within(base))
        return any(self.building(lookup, method.name).targets for lookup in lookups)

    def by_library(self, base: Outside, name: str) -> bool:
        """Whether a library's class calls methods by a pattern that a name fits, as `NodeVisitor` does."""
        lookups = (
            found for cls in self._program.libraries.ancestors(base.route) for found in self.within(cls)
        )
        on_itself = (
            found for found in lookups if any(isinstance(value, Instance) for value in found.holders)
        )
        return any(lookup.fits(name) and not lookup.fits("_") for lookup in on_itself)


def _is_spelled_out(template: Template) -> bool:
    return template == (Gap.OWN_NAME,) or (len(template) == 1 and isinstance(template[0], Text))


def _unlikely(call: Node | None, function: str) -> tuple[Kind, ...]:
    if function == "hasattr":  # a `getattr` follows where it matters
        return tuple(Kind)
    if function in ("setattr", "delattr") or (call and above(call).type in _READING):
        return Kind.METHOD, Kind.FUNCTION, Kind.CLASS
    return (Kind.FIELD,) if call and is_field(call, above(call), "function") else ()
