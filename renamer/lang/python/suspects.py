"""Strings that equal a name and are data, but which the code may come to use as that name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from renamer.lang.python.bindings import Binding, Form
from renamer.lang.python.keys import Keys
from renamer.lang.python.lookups import Lookup, listed_holder
from renamer.lang.python.meaning import NOTHING, Meaning, joined
from renamer.lang.python.scopes import Scope, ScopeKind, Site
from renamer.lang.python.syntax import above, decorators_of, field, is_field, parts_of, words
from renamer.lang.python.templates import Argument, Gap, Piece, Text, templates_of
from renamer.lang.python.values import UNKNOWN, Function, Instance, Unknown, Values
from renamer.model import Kind, Place

if TYPE_CHECKING:
    from renamer.lang.python.program import Program

_SHORTEST_LIST = 4  # that holds only declared names by more than chance
_OWN_NAME = r"(?:type\(self\)|self\.__class__|\bcls)\.__(?:qual)?name__"
_KEEPING = words("list tuple set pair expression_list assignment")
_FILING_DECORATORS = words("command group route task")  # of libraries that file a function under its name
_FILES_BY_NAME = (
    r"\.__name__(?:\.\w+\(\))?\] *=|(?:name|key) = .*\.__name__|(?:setdefault|register)\(\w+\.__name__"
)


class Suspects:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._keys = Keys(program)
        self._filed: dict[str, Meaning] = {}

    def meaning(self, site: Site, name: str) -> Meaning:
        lookups = self._program.lookups
        fed = (*self._fed_nearby(site), *self._fed_by_call(site))
        meanings = [lookups.reach(lookup, name).doubted(lookup.doubt) for lookup in fed]
        checks = (self._keys.meaning, self._compared, self._in_state, self._exported)
        return joined([*meanings, *(check(site, name) for check in checks), self._filed_under(name)])

    def expected_by_a_test(self, site: Site, name: str) -> Meaning:
        """For the name of a class that tells its own `__name__`, anywhere in a test's string."""
        if not name[:1].isupper() or not site.scope.source.path.rpartition("/")[2].startswith("test"):
            return NOTHING
        classes = (
            found for found in self._program.declarations.named(name).definitions if found.form is Form.CLASS
        )
        telling = [found for found in classes if self._tells_its_name(found.opened)]
        return self._program.guesses.proven(telling).doubted("the test may expect the class's `__name__`")

    def _tells_its_name(self, cls: Scope) -> bool:
        bases = self._program.classes.own_ancestors(cls)
        return any(re.search(_OWN_NAME, base.source.text(base.node)) for base in bases)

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
            is_class = re.search(r"\btype\(|__class__|\bcls\.", scope.source.text(other))
            kinds = (Kind.CLASS,) if is_class else (Kind.CLASS, Kind.FUNCTION, Kind.METHOD)
            named = program.guesses.proven(program.declarations.named(name).definitions).targets
            meaning = Meaning(targets=tuple(target for target in named if target.kind in kinds))
            return meaning.doubted("it is compared with a `__name__`")
        holders = (
            self_or_module(scope) if (Gap.OWN_NAME,) in templates else listed_holder(other, scope, program)
        )
        meaning = program.guesses.member(holders, name, scope.source, "the object") if holders else NOTHING
        return meaning.doubted("it is compared with the names of an object's attributes")

    def _exported(self, site: Site, name: str) -> Meaning:
        """For a string in a module that hands out names by `__getattr__`, or in a list of its globals."""
        program, source, listed = self._program, site.scope.source, site.parents[0]
        if source.has_getattr:
            meaning = program.guesses.settled([Unknown.GLOBAL], name, source, name)
            return meaning.doubted("the module's `__getattr__` may use it as a name")
        is_listed = listed.type in ("list", "tuple") and site.parents[1].type == "assignment"
        items = parts_of(listed) if is_listed and site.scope is source.scope else []
        if len(items) < _SHORTEST_LIST or not all(
            source.literal(item) in source.scope.bindings for item in items
        ):
            return NOTHING
        meaning = program.guesses.proven(program.names.at_end(source, name))
        return meaning.doubted("it is in a list of the module's own names")

    def _in_state(self, site: Site, name: str) -> Meaning:
        """For a key of a copy of an object's `__dict__`, or of what pickling puts into that."""
        classes, scope, cls = self._program.classes, site.scope, site.scope.owner_class
        keyed, text = site.keyed, site.scope.source.text
        if cls is None or not (keyed or is_field(site.node, site.parents[0], "key")):
            return NOTHING
        seen = self._program.names.bindings_seen(text(keyed), scope, keyed.start_byte)[0] if keyed else []
        is_a_copy = any(re.search(r"__dict__|\bvars\(|__getstate__\(", text(above(b.node))) for b in seen)
        restorers = [text(above(found.node)) for found in classes.declared(cls, "__setstate__")]
        is_pickled = scope.name in ("__getstate__", "__setstate__") and all(
            "__dict__" in r for r in restorers
        )
        meaning = self._program.guesses.proven(classes.member(cls, name) if is_a_copy or is_pickled else [])
        return meaning.doubted("it may be a key of the object's `__dict__`")

    def _filed_under(self, name: str) -> Meaning:
        """The declarations that a decorator, a base or a descriptor keeps under their own name."""
        if name not in self._filed:
            declared = self._program.declarations.named(name)
            filed = [
                *filter(self._is_filed, declared.definitions),
                *filter(self._is_told_its_name, declared.members),
            ]
            meaning = self._program.guesses.proven(filed)
            self._filed[name] = meaning.doubted(
                "a declaration is registered under its name, which this may be"
            )
        return self._filed[name]

    def _is_filed(self, definition: Binding) -> bool:
        program, scope = self._program, definition.opened
        if _FILING_DECORATORS.intersection(scope.decorators):
            return True
        decorators = (
            field(node, "function") if node.type == "call" else node for node in decorators_of(scope.node)
        )
        values = [value for node in decorators for value in program.types.of(node, definition.scope)]
        filers = [value.scope for value in values if isinstance(value, Function)]
        if scope.kind is ScopeKind.CLASS:
            hooks = program.variables.of_origins(program.classes.member(scope, "__init_subclass__", skip=1))
            filers += [
                *program.classes.metaclasses(scope),
                *(h.scope for h in hooks if isinstance(h, Function)),
            ]
        return any(re.search(_FILES_BY_NAME, filer.source.text(filer.node)) for filer in filers)

    def _is_told_its_name(self, member: Binding) -> bool:
        program = self._program
        value = above(member.node).child_by_field_name("right") if member.form is Form.ASSIGNED else None
        values = program.types.of(value, member.scope) if value and value.type == "call" else ()
        return any(
            isinstance(v, Instance) and program.classes.member(v.scope, "__set_name__") for v in values
        )


def self_or_module(scope: Scope) -> Values:
    cls = scope.enclosing(ScopeKind.CLASS)
    return (Instance(cls),) if cls else (scope.source.module, *UNKNOWN)


def _heads(function: Scope, offset: int) -> bool:
    """Whether an offset is in a function's decorators or signature."""
    whole = above(function.node) if function.decorators else function.node
    return whole.start_byte <= offset < field(function.node, "body").start_byte
