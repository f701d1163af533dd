"""Keys of dictionaries that may be unpacked into a call, or that a `TypedDict` declares."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from renamer.lang.python.lookups import namespace_holder
from renamer.lang.python.meaning import NOTHING, Meaning, joined
from renamer.lang.python.scopes import Scope, ScopeKind, Site
from renamer.lang.python.standard import Call
from renamer.lang.python.syntax import above, field, is_field, positions
from renamer.lang.python.values import Function

if TYPE_CHECKING:
    from tree_sitter import Node

    from renamer.lang.python.program import Program


class Keys:
    def __init__(self, program: Program) -> None:
        self._program = program

    def meaning(self, site: Site, name: str) -> Meaning:
        """What a string, or a keyword of `dict`, may set as a key."""
        program, filled = self._program, _dictionary_filled(site)
        if not (dictionary := filled or site.keyed):
            return NOTHING
        if filled and (holders := namespace_holder(filled, site.scope, program)):
            meaning = program.guesses.member(holders, name, site.scope.source, "the object")
            return meaning.doubted("it is put into an object's `__dict__`")
        declared = program.declarations.named(name)
        if not declared.parameters and not declared.members:
            return NOTHING
        typed = [
            found for found in declared.members if program.classes.derives_from(found.owner, "TypedDict")
        ]
        calls = list(_calls_unpacking(dictionary, site.scope))
        reached = [program.keywords.in_call(call, scope, name) for call, scope in calls]
        reached += self._in_functions_beside(dictionary, site.scope, name)
        if filled and not calls:
            reached.append(program.guesses.proven(program.keywords.set_from_dictionaries(name)))
        if calls and above(dictionary).type == "dictionary_splat" and not joined(reached).guess:
            return joined(reached)
        as_keyword = joined(reached).doubted("its dictionary may be unpacked into a call with `**`")
        return program.guesses.proven(typed).doubted("it may be a key of a `TypedDict`").joined(as_keyword)

    def _in_functions_beside(self, dictionary: Node, scope: Scope, name: str) -> Iterator[Meaning]:
        """What a key sets in a function given with it, as in `Thread(target=f, kwargs={...})`."""
        parent = above(dictionary)
        arguments = above(parent) if parent.type == "keyword_argument" else parent
        if arguments.type != "argument_list":
            return
        call = Call(self._program, above(arguments), scope)
        given = (field(n, "value") if n.type == "keyword_argument" else n for n in arguments.named_children)
        for node in (node for node in given if node.type in ("identifier", "attribute")):
            for value in self._program.types.of(node, scope):
                if isinstance(value, Function):
                    yield self._program.keywords.of_function(value.scope, name, call)


def _calls_unpacking(dictionary: Node, scope: Scope) -> Iterator[tuple[Node, Scope]]:
    """The calls that unpack a dictionary, or the variable that holds it."""
    parent, source = above(dictionary), scope.source
    if parent.type == "dictionary_splat" and above(parent).type == "argument_list":
        yield above(above(parent)), scope
    variable = field(parent, "left") if parent.type == "assignment" else dictionary
    if variable.type not in ("identifier", "attribute"):
        return
    splat = b"**" + source.spelled(source.text(variable))
    is_local = scope.kind is ScopeKind.FUNCTION and source.text(variable) in scope.bindings
    within = scope if is_local else source.scope
    for start in positions(source.data, splat, *within.span):
        use = within.at(start, start + len(splat))
        if use.node.byte_range == (start, start + len(splat)) and use.parents[0].type == "argument_list":
            yield use.parents[1], use.scope


def _dictionary_filled(site: Site) -> Node | None:
    """The dictionary into which a site is put as a key."""
    node, parent, source = site.node, site.parents[0], site.scope.source
    if parent.type == "pair" and is_field(node, parent, "key"):
        display = site.parent.parent
        call = display.call_given
        return _updated(call, site.scope) or display.node
    if parent.type == "keyword_argument" and is_field(node, parent, "name"):
        call = site.parent.call_given
        return call if call and source.last_name(call) == "dict" else _updated(call, site.scope)
    is_set = is_field(parent, site.parents[1], "left") or source.last_name(site.parents[1]) == "setdefault"
    return site.keyed if is_set else None


def _updated(call: Node | None, scope: Scope) -> Node | None:
    function = field(call, "function") if call else None
    is_update = function and function.type == "attribute" and scope.source.last_name(function) == "update"
    return field(function, "object") if function and is_update else None
