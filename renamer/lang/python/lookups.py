"""Look-ups by a name that is computed at run time, such as `getattr(self, "visit_" + kind)`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from renamer.lang.python.guesses import brief
from renamer.lang.python.meaning import NOTHING, Meaning
from renamer.lang.python.modules import Module
from renamer.lang.python.scopes import Scope
from renamer.lang.python.syntax import above, field, finder, is_field
from renamer.lang.python.templates import Gap, Template, Templates, fixed_text, pattern_of
from renamer.lang.python.values import UNKNOWN, Class, Instance, Outside, Super, Values
from renamer.model import Kind

if TYPE_CHECKING:
    from tree_sitter import Node

    from renamer.lang.python.program import Program
    from renamer.lang.python.source import Source

ATTRIBUTE_FUNCTIONS = ("getattr", "hasattr", "setattr", "delattr")
GETTERS = ("attrgetter", "methodcaller")
_NOT_A_LITERAL = rb"""\s*+(?!["'][\w.]*["']\s*[,)\]])"""
_INDEXED = rb"(?:\[|\.get\()"
_LOOK_UPS = {  # what to search for, and what stands from there to the name
    b"attr(": rb"(?:(?<=[gs]et)|(?<=has|del))attr\(((?:[^,()]|\([^()]*\))++),",
    b"globals()": rb"globals()\(\)" + _INDEXED,
    b"__dict__": rb"__dict__()" + _INDEXED,
    b"vars(": rb"vars\(([\w.]+)\)" + _INDEXED,
    b"attrgetter(": rb"attrgetter()\(",
    b"methodcaller(": rb"methodcaller()\(",
}
_AFFIX = rb"""["'](\w+)(?:["']\s*[+,]|[{%])|[+,]\s*["'](\w+)["']|\}(\w+)["']|%[sd](\w+)["']"""
_WINDOW = 1200  # bytes before a look-up in which its name is put together


class Sighting(NamedTuple):
    """What looks like a look-up, before any parsing."""

    at: int  # of the name
    holder: bytes  # the last word of the object
    window: bytes

    @property
    def affixes(self) -> tuple[str, ...]:
        """The strings nearby that are joined to something."""
        return tuple({b"".join(groups).decode() for groups in re.findall(_AFFIX, self.window)})


class Lookup(NamedTuple):
    node: Node  # the name
    scope: Scope
    holders: Values
    templates: list[Template]
    kinds: tuple[Kind, ...] = ()  # of which what it finds is not

    @property
    def doubt(self) -> str:
        return f"`{brief(self.node, self.scope)}` may give the name at run time"


def sightings(contents: Mapping[str, bytes]) -> dict[str, list[Sighting]]:
    """By path, for the files that have any."""
    found: dict[str, list[Sighting]] = {}
    for token, pattern in _LOOK_UPS.items():
        find = finder(token)
        for path, data in contents.items():
            for _, start, _ in find(data):
                if match := _compiled(pattern).match(data, start):
                    holder = re.findall(rb"\w+", match[1] or data[max(start - 60, 0) : start])[-1:]
                    window = data[max(start - _WINDOW, 0) : match.end() + 200]
                    found.setdefault(path, []).append(Sighting(match.end(), b"".join(holder), window))
    return found


@cache
def _compiled(pattern: bytes) -> re.Pattern[bytes]:
    return re.compile(pattern + _NOT_A_LITERAL)


def namespace_holder(dictionary: Node, scope: Scope, program: Program) -> Values | None:
    """Whose attributes `globals()`, `vars(x)` or `x.__dict__` are."""
    name = scope.source.last_name(dictionary)
    if dictionary.type == "attribute" and name == "__dict__":
        return program.types.of(field(dictionary, "object"), scope)
    if dictionary.type != "call" or field(dictionary, "function").type != "identifier":
        return None
    if name == "vars" and (given := scope.source.argument(dictionary, 0)):
        return program.types.of(given, scope)
    return (scope.source.module,) if name == "globals" else None


class Lookups:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._templates = Templates(program)
        self._sightings: dict[Source, list[Sighting]] = {}
        self._known: dict[tuple[Source, int], Lookup | None] = {}

    def within(self, scope: Scope) -> Iterator[Lookup]:
        source, (start, end) = scope.source, scope.span
        if source not in self._sightings:
            self._sightings[source] = sightings({"": source.data}).get("", [])
        seen = (sighting for sighting in self._sightings[source] if start <= sighting.at < end)
        return filter(None, (self.at(source, sighting) for sighting in seen))

    def at(self, source: Source, sighting: Sighting) -> Lookup | None:
        if (source, sighting.at) not in self._known:
            self._known[source, sighting.at] = self._read(source, sighting.at)
        return self._known[source, sighting.at]

    def _read(self, source: Source, at: int) -> Lookup | None:
        site = source.scope.at(at, at + 1)
        scope, chain = site.scope, [site.node, *site.parents]
        if site.node.type in ("comment", "string_content"):
            return None
        index = next((i for i, node in enumerate(chain) if node.start_byte < at), 0)
        name, parent = chain[index - 1], chain[index]
        holders, kinds = self._holders(parent, scope), self._kinds(above(parent), scope)
        return (
            None
            if holders is None
            else Lookup(name, scope, holders or UNKNOWN, self._templates.of(name, scope), kinds)
        )

    def _holders(self, parent: Node, scope: Scope) -> Values | None:
        if parent.type == "subscript":
            return namespace_holder(field(parent, "value"), scope, self._program)
        if parent.type != "argument_list":
            return None
        call = above(parent)
        function = scope.source.last_name(call)
        if function in GETTERS:
            return UNKNOWN
        if function == "get":
            return namespace_holder(field(field(call, "function"), "object"), scope, self._program)
        first = scope.source.argument(call, 0)
        return self._program.types.of(first, scope) if first and function in ATTRIBUTE_FUNCTIONS else None

    @staticmethod
    def _kinds(call: Node, scope: Scope) -> tuple[Kind, ...]:
        if call.type != "call":
            return ()
        if scope.source.last_name(call) in ("setattr", "delattr"):
            return Kind.METHOD, Kind.FUNCTION, Kind.CLASS
        return (Kind.FIELD,) if is_field(call, above(call), "function") else ()

    def reach(self, lookup: Lookup, name: str) -> Meaning:
        """What a look-up finds when it comes to a name."""
        program, source = self._program, lookup.scope.source
        holders = [
            value for value in lookup.holders if isinstance(value, Instance | Class) and not value.exact
        ]
        below = [origin for holder in holders for origin in program.classes.overriding(holder.scope, name)]
        declaring = tuple(value for value in lookup.holders if not self._lacks(value, name))
        meaning = program.guesses.member(declaring, name, source, "the object") if declaring else NOTHING
        return meaning.joined(program.guesses.proven(below))._replace(doubt="")

    def _lacks(self, value: object, name: str) -> bool:
        is_own = isinstance(value, Instance | Class | Super)
        return is_own and not self._program.classes.member(value.scope, name)  # type: ignore[attr-defined]

    def building(self, lookup: Lookup, name: str) -> Meaning:
        """What a look-up may reach by putting a name together, or by one that comes from elsewhere."""
        for template in lookup.templates:
            if len(template) > 1 and fixed_text(template) and pattern_of(template).fullmatch(name):
                return self.reach(lookup, name)
        is_open = any(
            not fixed_text(template) and template != (Gap.OWN_NAME,) for template in lookup.templates
        )
        known = tuple(value for value in lookup.holders if isinstance(value, Instance | Class | Module))
        if not is_open or not known:
            return NOTHING
        targets = self.reach(lookup._replace(holders=known), name).targets
        return Meaning(
            targets=tuple(t for t in targets if not t.outside and t.kind not in (*lookup.kinds, Kind.MODULE))
        )

    def may_fetch(self, method: Scope) -> bool:
        """Whether a look-up in a method's class, or in a base, may find it."""
        bases = self._program.classes.own_ancestors(method.owner_class or method)
        return any(
            self.building(lookup, method.name).targets for base in bases for lookup in self.within(base)
        )

    def by_library(self, base: Outside, name: str) -> bool:
        """Whether a library's class calls methods by a pattern that a name fits, as `NodeVisitor` does."""
        lookups = (
            lookup for cls in self._program.libraries.ancestors(base.route) for lookup in self.within(cls)
        )
        on_itself = (
            lookup for lookup in lookups if any(isinstance(value, Instance) for value in lookup.holders)
        )
        templates = (template for lookup in on_itself for template in lookup.templates)
        return any(
            fixed_text(template).strip("_") and pattern_of(template).fullmatch(name) for template in templates
        )
