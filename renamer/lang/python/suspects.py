"""Strings that are data, but which the code may come to use as a name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from renamer.lang.protocol import Hit
from renamer.lang.python.bindings import Binding, Form
from renamer.lang.python.keys import Keys
from renamer.lang.python.lookups import Lookup, namespace_holder
from renamer.lang.python.meaning import NOTHING, Meaning, joined
from renamer.lang.python.scopes import Scope, ScopeKind, Site
from renamer.lang.python.syntax import above, content_of, field, parts_of, words
from renamer.lang.python.templates import Argument, Gap, Piece, Text, templates_of
from renamer.lang.python.values import UNKNOWN, Instance, Unknown, Values
from renamer.model import Kind, Place

if TYPE_CHECKING:
    from tree_sitter import Node

    from renamer.lang.python.program import Program
    from renamer.lang.python.source import Source

_KEEPING = words("list tuple set pair expression_list assignment")
_COMPARED_REPR = r"(?s)(?:assert|==).*\brepr\(|\brepr\(.*=="
_FIELD_SO_FAR = r"(?<!\{)\{[\w.]*$|%\($"


class Suspects:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._keys = Keys(program)

    def equal(self, site: Site, name: str) -> Meaning:
        """For a string that equals a name."""
        lookups = self._program.lookups
        fed = (*self._fed_nearby(site), *self._fed_by_call(site))
        reached = (lookups.reach(lookup, name).doubted(lookup.doubt) for lookup in fed)
        return joined(
            [
                self._keys.meaning(site, name),
                self._compared(site, name),
                self._state(site, name),
                self._lazy(site, name),
                *reached,
            ]
        )

    def _fed_nearby(self, site: Site) -> Iterator[Lookup]:
        """The look-ups in a string's own file that it may reach."""
        place, is_kept = Place(site.scope.source.path, site.node.start_byte), site.parents[0].type in _KEEPING

        def may_be_it(piece: Piece) -> bool:
            if isinstance(piece, Argument):
                return _heads(piece.parameter.scope, place.start)
            return piece.place == place if isinstance(piece, Text) else piece is Gap.ANY and is_kept

        lookups = self._program.lookups.within(site.scope.source.scope)
        return (lookup for lookup in lookups if any(map(may_be_it, lookup.whole_names)))

    def _fed_by_call(self, site: Site) -> Iterator[Lookup]:
        """The look-ups in a function or a class that is given the string."""
        call = site.call_given
        for lookup in self._program.lookups.in_callee(call, site.scope) if call else ():
            if any(piece is Gap.ANY or isinstance(piece, Argument) for piece in lookup.whole_names):
                yield lookup

    def _compared(self, site: Site, name: str) -> Meaning:
        """For a string that is compared with a `__name__`, or with the name of an attribute."""
        program, scope = self._program, site.scope
        operand = site.parent if site.parents[0].type in ("tuple", "list", "set") else site
        if operand.parents[0].type != "comparison_operator":
            return NOTHING
        other = next(node for node in parts_of(operand.parents[0]) if node != operand.node)
        templates = templates_of(program, other, scope)
        if (Gap.CLASS_NAME,) in templates:
            return self._named(other, name, scope).doubted("it is compared with a `__name__`")
        holders = _listed_holder(other, scope, program)
        if (Gap.OWN_NAME,) in templates:
            holders = _self_or_module(scope)
        meaning = program.guesses.member(holders, name, scope.source, "the object") if holders else NOTHING
        return meaning.doubted("it is compared with the names of an object's attributes")

    def _named(self, expression: Node, name: str, scope: Scope) -> Meaning:
        """The functions and classes whose `__name__` an expression may be."""
        declared = self._program.declarations.named(name)
        targets = self._program.guesses.proven(declared.globals + declared.members + declared.locals).targets
        is_class = re.search(r"\btype\(|__class__|\bcls\.", scope.source.text(expression))
        kinds = (Kind.CLASS,) if is_class else (Kind.CLASS, Kind.FUNCTION, Kind.METHOD)
        return Meaning(targets=tuple(target for target in targets if target.kind in kinds))

    def _lazy(self, site: Site, name: str) -> Meaning:
        """For a string in a module whose `__getattr__` hands out other modules' names."""
        source = site.scope.source
        if not source.has_getattr:
            return NOTHING
        meaning = self._program.guesses.settled([Unknown.GLOBAL], name, source, name)
        return meaning.doubted("the module's `__getattr__` may use it as a name")

    def _state(self, site: Site, name: str) -> Meaning:
        """For a key of a copy of an object's `__dict__`."""
        keyed, scope = site.keyed, site.scope
        if keyed is None or keyed.type != "identifier" or not scope.owner_class:
            return NOTHING
        bindings, _ = self._program.names.bindings_seen(scope.source.text(keyed), scope, keyed.start_byte)
        assignments = " ".join(scope.source.text(above(binding.node)) for binding in bindings)
        if scope.name != "__setstate__" and not re.search(r"__dict__|\bvars\(|__getstate__\(", assignments):
            return NOTHING
        meaning = self._program.guesses.proven(self._program.classes.member(scope.owner_class, name))
        return meaning.doubted("it may be a key of the object's `__dict__`")

    def within(self, site: Site, hit: Hit) -> Meaning:
        """For a name in code given to `eval`, or in a format string that reads attributes or variables."""
        program, scope, source = self._program, site.scope, site.scope.source
        before = source.between(max(content_of(site.node)[0], hit.start - 80), hit.start)
        call = site.joined_text.call_given
        is_code = call is not None and source.text(field(call, "function")) in ("eval", "exec")
        is_field = re.search(_FIELD_SO_FAR, before) and "f" not in source.text(site.node.children[0]).lower()
        statement = source.text(next((n for n in site.parents if n.type.endswith("_statement")), site.node))
        if not is_code and not is_field:
            return self._in_a_repr(hit, source) if re.search(_COMPARED_REPR, statement) else NOTHING
        if before.endswith(".") and (is_code or b".format" in source.data):
            meaning = program.guesses.member(UNKNOWN, hit.name, source, "the object")
        elif is_code or re.search(r"\b(?:locals|globals|vars)\(\)", statement):
            meaning = program.guesses.proven(program.names.look_up(hit.name, scope, hit.start))
        elif re.search(r"self\.__dict__|vars\(self\)", statement):
            meaning = program.guesses.member(_self_or_module(scope), hit.name, source, "self")
        else:
            return NOTHING
        return meaning.doubted("its string is run or formatted, and may then read it")

    def _in_a_repr(self, hit: Hit, source: Source) -> Meaning:
        """For the name of a class or a field in the text that a `repr` is expected to give."""
        classes, declared = self._program.classes, self._program.declarations.named(hit.name)
        after, shown = source.data[hit.end : hit.end + 1], []
        if after in (b"(", b" ", b"."):
            named = (found for found in declared.globals + declared.locals if found.form is Form.CLASS)
            shown = [found for found in named if self._shows_its_names(found.opened)]
        elif after == b"=":
            shown = [found for found in declared.members if classes.is_record(found.owner)]
        return self._program.guesses.proven(shown).doubted("it is compared with a `repr` that shows the name")

    def _shows_its_names(self, cls: Scope) -> bool:
        classes = self._program.classes
        written = [found for found in classes.member(cls, "__repr__") if isinstance(found, Binding)]
        return not written or "name__" in written[0].scope.source.text(above(written[0].node))


def _self_or_module(scope: Scope) -> Values:
    cls = scope.enclosing(ScopeKind.CLASS)
    return (Instance(cls),) if cls else (scope.source.module, *UNKNOWN)


def _listed_holder(names: Node, scope: Scope, program: Program) -> Values:
    """Whose attributes `dir(x)`, `x.__all__` or a `__dict__` lists."""
    source = scope.source
    if names.type == "call" and source.last_name(names) == "dir" and (given := source.argument(names, 0)):
        return program.types.of(given, scope)
    if names.type == "attribute" and source.last_name(names) in ("__all__", "__slots__"):
        return program.types.of(field(names, "object"), scope)
    return namespace_holder(names, scope, program)


def _heads(function: Scope, offset: int) -> bool:
    """Whether an offset is in a function's decorators or signature."""
    whole = above(function.node) if function.decorators else function.node
    return whole.start_byte <= offset < field(function.node, "body").start_byte
