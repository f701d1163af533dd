"""Strings that work as names."""

from __future__ import annotations

from typing import TYPE_CHECKING

from renamer.lang.protocol import Hit
from renamer.lang.python.dotted import Dotted
from renamer.lang.python.embedded import Embedded
from renamer.lang.python.fixtures import is_run_by_pytest
from renamer.lang.python.guesses import brief
from renamer.lang.python.keys import Keys
from renamer.lang.python.lookups import ATTRIBUTE_FUNCTIONS, GETTERS, namespace_holder
from renamer.lang.python.meaning import DATA, Meaning
from renamer.lang.python.scopes import Scope, ScopeKind, Site
from renamer.lang.python.suspects import Suspects
from renamer.lang.python.syntax import above, field, holds, words
from renamer.lang.python.values import UNKNOWN, Class, Instance, Values
from renamer.model import Role

if TYPE_CHECKING:
    from tree_sitter import Node

    from renamer.lang.python.program import Program

_GROUPS = words("""
    list tuple set expression_list parenthesized_expression binary_operator list_splat argument_list
    attribute
""")
_ON_AN_OBJECT = ATTRIBUTE_FUNCTIONS | words("object spy __setattr__ __getattribute__ getattr_static")
_UNPACKED_KEY = ["pair", "dictionary", "dictionary_splat"]
_OF_PYTEST = words("parametrize usefixtures getfixturevalue")


class Strings:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._dotted = Dotted(program)
        self._suspects = Suspects(program)

    def meaning(self, site: Site, hit: Hit) -> Meaning:
        """What a hit means in the string at a site."""
        is_whole = site.scope.source.literal(site.node) == hit.name
        found = self._in_a_list(site, hit.name, is_whole) or self._as_argument(site, hit, is_whole)
        found = found or (self._as_index(site, hit.name) if is_whole else None)
        is_unpacked = is_whole and [node.type for node in site.parents[:3]] == _UNPACKED_KEY
        if is_unpacked and (keyword := Keys(self._program).meaning(site, hit.name)).targets:
            return keyword
        if found := found or self._dotted.meaning(site, hit):
            return found
        suspected = (
            self._suspects.meaning(site, hit.name)
            if is_whole
            else Embedded(self._program, site, hit).meaning()
        )
        suspected = suspected.joined(self._suspects.expected_by_a_test(site, hit.name))
        return suspected._replace(role=Role.STRING) if suspected.doubt else DATA

    def _in_a_list(self, site: Site, name: str, is_whole: bool) -> Meaning | None:
        program, scope, source = self._program, site.scope, site.scope.source
        listed = _list_holding(site)
        is_split = source.last_name(site.parents[0]) == "split"
        if listed == "__all__" and (is_whole or is_split):
            return program.guesses.settled(program.names.exported(source.module, name), name, source, name)
        if listed in ("__match_args__", "__slots__") and is_whole and scope.kind is ScopeKind.CLASS:
            return program.guesses.member((Instance(scope),), name, source, scope.name)
        return None

    def _as_argument(self, site: Site, hit: Hit, is_whole: bool) -> Meaning | None:
        program, scope, source = self._program, site.scope, site.scope.source
        call = site.call_given
        function = source.last_name(call) if call else ""
        if call is None or function not in (*_ON_AN_OBJECT, *GETTERS, *_OF_PYTEST):
            return None
        if function == "parametrize":
            return self._parametrized(call, scope, hit)
        if program.calls.is_own(call, scope):
            return None
        if function in GETTERS:
            return program.guesses.member(UNKNOWN, hit.name, source, f"what `{function}` is given")
        if is_whole and function in _OF_PYTEST:
            return program.guesses.proven(program.fixtures.visible(hit.name, scope))
        holder = source.argument(call, 0, "target")
        if is_whole and holder and site.node == source.argument(call, 1, "attribute"):
            return program.guesses.member_of(holder, hit.name, scope)
        if is_whole and site.node == holder and function.startswith("__"):
            return program.guesses.member_of(field(field(call, "function"), "object"), hit.name, scope)
        return None

    def _parametrized(self, call: Node, scope: Scope, hit: Hit) -> Meaning | None:
        """The parameters that `pytest.mark.parametrize` names."""
        names = scope.source.argument(call, 0, "argnames")
        if not names or not holds(names, hit.start) or above(call).type != "decorator":
            return None
        marked = scope.child(field(above(above(call)), "definition"))
        tests = (
            [marked] if marked.kind is ScopeKind.FUNCTION else filter(is_run_by_pytest, marked.definitions)
        )
        found = [parameter for test in tests for parameter in test.parameters if parameter.name == hit.name]
        return self._program.guesses.proven(found or self._program.fixtures.visible(hit.name, marked))

    def _as_index(self, site: Site, name: str) -> Meaning | None:
        """In `globals()["name"]`, `x.__dict__.get("name")` and `Colour["RED"]`."""
        keyed = site.keyed
        if keyed is None:
            return None
        holders = namespace_holder(keyed, site.scope, self._program) or self._enums(keyed, site.scope)
        subject = brief(keyed, site.scope)
        return self._program.guesses.member(holders, name, site.scope.source, subject) if holders else None

    def _enums(self, node: Node, scope: Scope) -> Values:
        if node.type == "call" or not scope.source.last_name(node)[:1].isupper():
            return ()
        classes = (value for value in self._program.types.of(node, scope) if isinstance(value, Class))
        return tuple(cls for cls in classes if self._program.classes.is_enum(cls.scope))


def _list_holding(site: Site) -> str:
    """The name of the list, such as `__all__`, that a string is assigned or added to."""
    source = site.scope.source
    for parent in site.parents:
        if parent.type in ("assignment", "augmented_assignment"):
            return source.text(field(parent, "left"))
        function = source.last_name(parent) if parent.type == "call" else ""
        if function in ("append", "extend", "insert", "remove"):
            return source.text(field(field(parent, "function"), "object"))
        if parent.type not in _GROUPS and function not in ("split", "sorted", "list", "tuple"):
            break
    return ""
