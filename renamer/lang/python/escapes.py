"""Who calls a function, and whether it or a module is handed around, so that unknown code may reach it."""

from __future__ import annotations

import re
import string
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from renamer.lang.python.bindings import Binding, Form
from renamer.lang.python.calls import TRANSPARENT
from renamer.lang.python.fixtures import is_run_by_pytest
from renamer.lang.python.modules import Module
from renamer.lang.python.scopes import Scope, ScopeKind, Site
from renamer.lang.python.syntax import above, field, is_field, parts_of, words
from renamer.lang.python.values import CONSTRUCTORS, Class, Function, Unknown, Value

if TYPE_CHECKING:
    from tree_sitter import Node

    from renamer.lang.python.program import Program
    from renamer.lang.python.source import Source

Test = Callable[[Value], bool]

_HOLDERS = words("""
    list tuple set expression_list return_statement yield pair lambda conditional_expression
    boolean_operator
""")
_ONLY_LOOKING = words("""
    isinstance issubclass getattr hasattr setattr delattr object super dir vars raises reload cast print
""")
_AS_VALUE = rb"(?=\s*[,)\]}]|[ \t]*(?:\r?\n|#|\Z)| +(?:if|else|or|and|for)\b)"
_DOTTED_NAME = b"._" + (string.ascii_letters + string.digits).encode()
_AS_CALLEE = rb"(?=\()"
_COMPUTED_IMPORT = (
    rb"(?:import_module\(|__import__\(|sys\.modules\[|module_from_spec\()"
    rb"""(?!__name__\]|["'][\w.]+["'][],)])"""
)


class Escapes:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._known: dict[Module | Scope, bool] = {}
        self._splats: dict[Source, list[Site]] = {}
        self._calls: dict[Scope, list[Site]] = {}

    @cached_property
    def any_module(self) -> bool:
        """Whether the repository gets modules by their names as strings."""
        holders = (
            source for word in ("import_", "modules[", "from_spec") for source in self._program.holding(word)
        )
        return any(re.search(_COMPUTED_IMPORT, source.data) for source in holders)

    def of_module(self, module: Module) -> bool:
        if module not in self._known:
            uses = self._uses(module.parts[-1], _AS_VALUE, lambda value: value == module, imported=True)
            self._known[module] = any(map(_is_given_away, uses))
        return self._known[module]

    def of_callee(self, callee: Scope) -> bool:
        """For a function, or a class."""
        if callee not in self._known:
            self._known[callee] = False  # while the question is open
            self._known[callee] = not is_run_by_pytest(callee) and self._is_handed_out(callee)
        return self._known[callee]

    def _is_handed_out(self, callee: Scope) -> bool:
        if callee.name in ("", "__call__"):
            return True
        if callee.kind is ScopeKind.FUNCTION and not TRANSPARENT.issuperset(callee.decorators):
            return True
        is_method = callee.owner_class is not None and callee.name not in CONSTRUCTORS
        if is_method and self._program.lookups.may_fetch(callee):
            return True
        return any(map(_is_given_away, self._uses_of(callee, _AS_VALUE)))

    def calls_of(self, callee: Scope) -> list[Site]:
        """The calls that may be of a function or a class by its name."""
        if callee not in self._calls:
            uses = self._uses_of(callee, _AS_CALLEE)
            self._calls[callee] = [use.parent for use in uses if use.parents[0].type == "call"]
        return self._calls[callee]

    def is_called_with_a_dictionary(self, callee: Scope) -> bool:
        """Whether a call unpacks into it a dictionary that was filled somewhere else."""
        sources = dict.fromkeys(s for name in self._names_of(callee) for s in self._program.holding(name))
        return any(self._may_call(call, callee) for source in sources for call in self._unpacking(source))

    def _unpacking(self, source: Source) -> list[Site]:
        if source not in self._splats:
            splats = (
                site.parent for site in source.sites(b"**") if site.parents[0].type == "dictionary_splat"
            )
            strangers = (splat for splat in splats if splat.call_given and self._is_a_stranger(splat))
            self._splats[source] = [splat.parent.parent for splat in strangers]
        return self._splats[source]

    def _is_a_stranger(self, splat: Site) -> bool:
        given, scope = splat.node.children[-1], splat.scope
        seen, _ = self._program.names.bindings_seen(scope.source.text(given), scope, given.start_byte)
        return not _is_written_out(given, scope.source) and not (seen and all(map(_is_filled_in_sight, seen)))

    def _may_call(self, call: Site, callee: Scope) -> bool:
        is_named = call.scope.source.last_name(call.node) == callee.name
        values = self._program.types.of(field(call.node, "function"), call.scope)
        return any(self._may_be(value, callee) for value in values if is_named or value is not Unknown.VALUE)

    def _uses_of(self, callee: Scope, followed_by: bytes) -> Iterator[Site]:
        for name in self._names_of(callee):
            yield from self._uses(name, followed_by, lambda value: self._may_be(value, callee))

    def _names_of(self, callee: Scope) -> list[str]:
        """Those by which it is called."""
        if cls := _constructed_by(callee):
            heirs = [header.name.decode(errors="replace") for header in self._program.outline.heirs(cls.name)]
            return list(dict.fromkeys([cls.name, *heirs]))
        return [callee.name] if callee.name else []

    def _may_be(self, value: Value, callee: Scope) -> bool:
        ancestors, owner = self._program.classes.ancestors, callee.owner_class
        if cls := _constructed_by(callee):
            return isinstance(value, Class) and cls in ancestors(value.scope)
        if not isinstance(value, Function):
            return owner is not None and value is Unknown.VALUE
        is_overridden = (
            owner and value.scope.name == callee.name and value.scope.owner_class in ancestors(owner)
        )
        return value.scope is callee or bool(is_overridden)

    def _uses(self, name: str, followed_by: bytes, is_it: Test, imported: bool = False) -> Iterator[Site]:
        """The expressions that end in a name, or in an alias of it, and may be some value.

        With `imported`, only those that start with a name from an import.
        """
        for source in self._program.holding(name):
            spelled = re.escape(source.spelled(name))
            for word in dict.fromkeys([spelled, *re.findall(spelled + rb" as (\w+)", source.data)]):
                for site in _expressions(source, word + followed_by, imported):
                    if any(map(is_it, self._program.types.of(site.node, site.scope))):
                        yield site


def _constructed_by(callee: Scope) -> Scope | None:
    return (
        callee
        if callee.kind is ScopeKind.CLASS
        else callee.owner_class
        if callee.name in CONSTRUCTORS
        else None
    )


def _expressions(source: Source, pattern: bytes, imported: bool) -> Iterator[Site]:
    """The names and attributes whose last identifier matches, outside imports."""
    for match in re.finditer(pattern, source.data):
        line = source.line_before(match.start())
        if (
            line.lstrip().startswith((b"import ", b"from ", b"#"))
            or line[-1:].isalnum()
            or line.endswith(b"_")
        ):
            continue
        route = line[len(line.rstrip(_DOTTED_NAME)) :] + match[0]
        if imported and not source.may_import(route.partition(b".")[0]):
            continue
        site = source.scope.at(*match.span())
        if site.node.type == "identifier" and site.node.byte_range == match.span():
            yield site.parent if is_field(site.node, site.parents[0], "attribute") else site


def _is_filled_in_sight(dictionary: Binding) -> bool:
    """Whether its keys are keywords of calls, or stand in a display."""
    function = dictionary.scope
    if re.search(
        rf"\b{dictionary.name}(?:\[\w+\] *=[^=]|\.update\(\w+[.)])", function.source.between(*function.span)
    ):
        return False
    if dictionary.form is not Form.ASSIGNED:
        return dictionary.form is Form.KWARGS
    return _is_written_out(field(above(dictionary.node), "right"), function.source)


def _is_written_out(node: Node, source: Source) -> bool:
    """Whether an expression is a dictionary whose every key stands in it."""
    is_made = node.type == "call" and source.last_name(node) == "dict"
    items = parts_of(field(node, "arguments") if is_made else node)
    return (is_made or node.type == "dictionary") and all(
        i.type in ("pair", "keyword_argument") for i in items
    )


def _is_given_away(site: Site) -> bool:
    parent = site.parents[0]
    call = next((node for node in site.parents[1:3] if node.type == "call"), None)
    if call and parent.type in ("tuple", "argument_list"):
        return site.scope.source.last_name(call) not in _ONLY_LOOKING
    is_stored = is_field(site.node, parent, "value") or is_field(site.node, parent, "right")
    return parent.type in _HOLDERS or (is_stored and parent.type != "subscript")
