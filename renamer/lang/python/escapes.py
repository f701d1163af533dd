"""Whether a function or a module is handed around as a value, so that unknown code may reach it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from renamer.lang.python.bindings import Binding, Form
from renamer.lang.python.calls import TRANSPARENT
from renamer.lang.python.fixtures import is_run_by_pytest
from renamer.lang.python.modules import Module
from renamer.lang.python.scopes import Scope, ScopeKind, Site
from renamer.lang.python.syntax import above, field, is_field
from renamer.lang.python.values import Class, Function, Unknown, Value

if TYPE_CHECKING:
    from renamer.lang.python.program import Program

_HOLDERS = (
    "list",
    "tuple",
    "set",
    "expression_list",
    "return_statement",
    "yield",
    "pair",
    "lambda",
    "conditional_expression",
    "boolean_operator",
)
_ONLY_LOOKING = (
    "isinstance",
    "issubclass",
    "getattr",
    "hasattr",
    "setattr",
    "delattr",
    "object",
    "super",
    "dir",
    "raises",
    "reload",
    "cast",
    "print",
)
_AS_VALUE = rb"(?=\s*[,)\]}]|[ \t]*(?:\r?\n|#|\Z)| +(?:if|else|or|and|for)\b)"
CONSTRUCTORS = ("__init__", "__new__")


class Escapes:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._known: dict[object, bool] = {}

    def of_module(self, module: Module) -> bool:
        if module not in self._known:
            self._known[module] = self._is_passed(module.parts[-1], lambda value: value == module)
        return self._known[module]

    def of_function(self, function: Scope) -> bool:
        if function not in self._known:
            self._known[function] = self._is_handed_out(function)
        return self._known[function]

    def _is_handed_out(self, function: Scope) -> bool:
        if is_run_by_pytest(function):
            return False
        if not function.name or function.name == "__call__":
            return True
        if function.kind is ScopeKind.FUNCTION and not TRANSPARENT.issuperset(function.decorators):
            return True
        if (
            function.owner_class
            and function.name not in CONSTRUCTORS
            and self._program.lookups.may_fetch(function)
        ):
            return True
        return any(self._is_passed(name, is_it) for name, is_it in self._spellings(function))

    def _spellings(self, callee: Scope) -> Iterator[tuple[str, Callable[[Value], bool]]]:
        """The names by which a function is called, each with a test of whether a value may be it."""
        cls = callee if callee.kind is ScopeKind.CLASS else callee.owner_class
        if cls and (cls is callee or callee.name in CONSTRUCTORS):
            classes = self._program.classes
            for name in dict.fromkeys(
                [cls.name, *(h.name.decode() for h in self._program.outline.heirs(cls.name))]
            ):
                yield name, lambda value: isinstance(value, Class) and cls in classes.ancestors(value.scope)
        else:
            yield (
                callee.name,
                lambda value: (
                    (isinstance(value, Function) and value.scope is callee)
                    or (value is Unknown.VALUE and cls is not None)
                ),
            )

    def is_called_with_a_dictionary(self, callee: Scope) -> bool:
        """Whether a call unpacks into it a dictionary that was filled somewhere else."""
        key = callee, "**"
        if not callee.name:
            return False
        if key not in self._known:
            sites = (
                site
                for name, is_it in self._spellings(callee)
                for site in self._sites(name, rb"(?=\()", is_it, b"**")
            )
            self._known[key] = any(map(self._unpacks_a_stranger, sites))
        return self._known[key]

    def _unpacks_a_stranger(self, site: Site) -> bool:
        if site.parents[0].type != "call":
            return False
        for argument in field(site.parents[0], "arguments").named_children:
            if (
                argument.type == "dictionary_splat"
                and (given := argument.named_children[0]).type != "dictionary"
            ):
                seen = self._program.names.bindings_seen(
                    site.scope.source.text(given), site.scope, given.start_byte
                )[0]
                if not seen or any(
                    binding.form is not Form.KWARGS and not _is_display(binding) for binding in seen
                ):
                    return True
        return False

    def _is_passed(self, name: str, is_it: Callable[[Value], bool]) -> bool:
        return any(map(_is_given_away, self._sites(name, _AS_VALUE, is_it)))

    def _sites(
        self, name: str, after: bytes, is_it: Callable[[Value], bool], needs: bytes = b""
    ) -> Iterator[Site]:
        """The expressions that end in a name, or an alias of it, and may be a value."""
        for source in self._program.holding(name):
            data, spelled = source.data, re.escape(source.spelled(name))
            for word in (
                dict.fromkeys([spelled, *re.findall(spelled + rb" as (\w+)", data)]) if needs in data else ()
            ):
                for match in re.finditer(word + after, data):
                    line = data[data.rfind(b"\n", 0, match.start()) + 1 : match.start()]
                    if line.lstrip().startswith((b"import ", b"from ", b"#")) or line[-1:].isalnum():
                        continue
                    site = source.scope.at(*match.span())
                    if site.node.type != "identifier" or site.node.byte_range != match.span():
                        continue
                    if site.parents[0].type == "attribute" and is_field(
                        site.node, site.parents[0], "attribute"
                    ):
                        site = Site(site.parents[0], site.scope, site.parents[1:])
                    if any(map(is_it, self._program.types.of(site.node, site.scope))):
                        yield site


def _is_display(binding: Binding) -> bool:
    value = above(binding.node).child_by_field_name("right") if binding.form is Form.ASSIGNED else None
    return value is not None and (
        value.type == "dictionary" or binding.scope.source.last_name(value) == "dict"
    )


def _is_given_away(site: Site) -> bool:
    parent = site.parents[0]
    if parent.type in ("tuple", "argument_list") and (
        calls := [n for n in site.parents[1:3] if n.type == "call"]
    ):
        return site.scope.source.last_name(calls[0]) not in _ONLY_LOOKING
    return parent.type in _HOLDERS or (
        parent.type != "subscript" and any(is_field(site.node, parent, name) for name in ("value", "right"))
    )
