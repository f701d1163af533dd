"""Keys of dictionaries that may be unpacked into a call, or that a `TypedDict` declares."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from renamer.lang.python.keywords import joined
from renamer.lang.python.meaning import NOTHING, Meaning
from renamer.lang.python.scopes import Scope, ScopeKind, Site
from renamer.lang.python.standard import Call
from renamer.lang.python.syntax import above, field, is_field, positions
from renamer.lang.python.values import Function

if TYPE_CHECKING:
    from tree_sitter import Node

    from renamer.lang.python.program import Program

_BY_KEY = ("get", "pop", "setdefault")


class Keys:
    def __init__(self, program: Program) -> None:
        self._program = program

    def meaning(self, site: Site, name: str) -> Meaning:
        """What a string, or a keyword of `dict`, may set as a key."""
        dictionary, is_written = _dictionary_keyed(site)
        program = self._program
        declared = program.declarations.named(name) if dictionary else None
        if dictionary is None or declared is None or not (declared.parameters or declared.members):
            return NOTHING
        typed = [
            found for found in declared.members if program.classes.derives_from(found.owner, "TypedDict")
        ]
        meanings = [program.guesses.proven(typed).doubted("it may be the key that a `TypedDict` declares")]
        calls = list(self._unpacked_in(dictionary, site.scope))
        reached = [program.keywords.in_call(call, scope, name) for call, scope in calls]
        reached += self._as_arguments(dictionary, site.scope, name)
        if is_written and not calls:
            reached.append(program.guesses.proven(program.keywords.set_from_dictionaries(name)))
        return joined(
            [*meanings, joined(reached).doubted("its dictionary may be unpacked into a call with `**`")]
        )

    @staticmethod
    def _unpacked_in(dictionary: Node, scope: Scope) -> Iterator[tuple[Node, Scope]]:
        """The calls that unpack a dictionary, or the variable that holds it."""
        parent, source = above(dictionary), scope.source
        if parent.type == "dictionary_splat" and above(parent).type == "argument_list":
            yield above(above(parent)), scope
        variable = field(parent, "left") if parent.type == "assignment" else dictionary
        if variable.type not in ("identifier", "attribute"):
            return
        spelled = b"**" + source.data[variable.start_byte : variable.end_byte]
        is_local = scope.kind is ScopeKind.FUNCTION and source.text(variable) in scope.bindings
        within = scope if is_local else source.scope
        for start in positions(source.data, spelled, *within.span):
            use = within.at(start, start + len(spelled))
            if use.node.type == "dictionary_splat" and use.node.end_byte == start + len(spelled):
                yield from [(use.parents[1], use.scope)] if use.parents[0].type == "argument_list" else []

    def _as_arguments(self, dictionary: Node, scope: Scope, name: str) -> Iterator[Meaning]:
        """What a key sets in a function given with it, as in `Thread(target=f, kwargs={...})`."""
        parent = above(dictionary)
        arguments = above(parent) if parent.type == "keyword_argument" else parent
        if arguments.type != "argument_list":
            return
        call = Call(self._program, above(arguments), scope)
        for node in arguments.named_children:
            node = field(node, "value") if node.type == "keyword_argument" else node
            for value in (
                self._program.types.of(node, scope) if node.type in ("identifier", "attribute") else ()
            ):
                if isinstance(value, Function):
                    yield self._program.keywords.of_function(value.scope, name, call)


def _dictionary_keyed(site: Site) -> tuple[Node | None, bool]:
    """The dictionary of which a site is a key, and whether the key is put into it there."""
    node, parent, source = site.node, site.parents[0], site.scope.source
    if parent.type == "pair" and is_field(node, parent, "key"):
        display, outer = site.parents[1], site.parents[2:4]
        is_added = (
            len(outer) == 2 and outer[0].type == "argument_list" and source.last_name(outer[1]) == "update"
        )
        return field(field(outer[1], "function"), "object") if is_added else display, True
    if parent.type == "subscript" and is_field(node, parent, "subscript"):
        return field(parent, "value"), is_field(parent, site.parents[1], "left")
    if parent.type == "comparison_operator" and parent.children[-2].type in ("in", "not in"):
        return (parent.children[-1] if node == parent.children[0] else None), False
    if parent.type == "keyword_argument" and is_field(node, parent, "name"):
        call = site.parents[2]
        function = source.last_name(call) if call.type == "call" else ""
        if function == "update" and field(call, "function").type == "attribute":
            return field(field(call, "function"), "object"), True
        return (call if function == "dict" else None), True
    if parent.type == "argument_list" and node == parent.named_children[0] and site.parents[1].type == "call":
        callee = field(site.parents[1], "function")
        if callee.type == "attribute" and (method := source.last_name(callee)) in _BY_KEY:
            return field(callee, "object"), method == "setdefault"
    return None, False
