"""Everything that the repository declares under one name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from renamer.lang.filetypes import language_of
from renamer.lang.python.bindings import Binding, Form
from renamer.lang.python.scopes import Scope, ScopeKind, Site
from renamer.lang.python.syntax import field, is_field, is_within_a_word, positions, words
from renamer.lang.python.values import Class, Instance, Outside, Unknown
from renamer.model import Place

if TYPE_CHECKING:
    from renamer.lang.python.program import Program
    from renamer.lang.python.source import Source

# Calls whose keywords or strings become attributes of an object.
_RECORD_MAKERS = words("namedtuple NamedTuple make_dataclass SimpleNamespace Namespace Enum IntEnum")
_OPTION_MAKERS = words("add_argument add_option add_subparsers set_defaults")
_DEFINES = rb"\b(?:def|class|type|import)\s+$"
_DEFINING = ("function_definition", "class_definition")


class Declared(NamedTuple):
    members: list[Binding]  # of classes
    attached: list[Binding]  # members that are only assigned from outside their class
    globals: list[Binding]
    parameters: list[Binding]
    locals: list[Binding]  # functions and classes within functions
    records: list[Outside]  # fields that calls make, which no rule can rename

    @property
    def definitions(self) -> list[Binding]:
        """The functions and classes."""
        everything = (*self.globals, *self.members, *self.locals)
        return [found for found in everything if found.form in (Form.FUNCTION, Form.CLASS)]


class Declarations:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._known: dict[str, Declared] = {}

    def at(self, site: Site) -> Binding | None:
        """What the identifier or string at a site declares."""
        node, parent, scope = site.node, site.parents[0], site.scope
        name = scope.source.literal(node) or scope.source.text(node)
        if (parent.type == "attribute" and is_field(node, parent, "attribute")) or node.type == "string":
            cls = scope.enclosing(ScopeKind.CLASS)
            candidates = self._program.classes.declared(cls, name) if cls else []
        elif parent.type in _DEFINING and is_field(node, parent, "name"):
            candidates = (scope.definition(parent).holder or scope).written.bindings.get(name, [])
        elif function := _function_listing(site):
            candidates = function.parameters
        else:
            holders = (outer for outer in scope.outward() if name in outer.written.bindings)
            candidates = [found for outer in holders for found in outer.written.bindings[name]]
        binding = next((found for found in candidates if found.node == node), None)
        return binding and binding._replace(owner=binding.owner.owner_of(name))

    def at_place(self, place: Place) -> Binding | None:
        source = self._program.source(place.path)
        if language_of(source.path, source.data) != "python":
            return None
        site = source.scope.at(place.start, place.start + 1)
        return self.at(site.parent if site.node.type == "string_content" else site) if site.parents else None

    def named(self, name: str) -> Declared:
        if name not in self._known:
            declared = self._known[name] = Declared([], [], [], [], [], [])
            for source in self._program.holding(name):
                for site in _possible_declarations(source, name):
                    self._add(declared, site, name)
        return self._known[name]

    def _add(self, declared: Declared, site: Site, name: str) -> None:
        binding = self.at(site)
        if binding is None:
            self._add_undeclared(declared, site, name)
        elif binding.owner.kind is ScopeKind.CLASS:
            declared.members.append(binding)
        elif binding.owner.kind is ScopeKind.MODULE:
            declared.globals.append(binding)
        elif binding.form is Form.PARAMETER:
            declared.parameters.append(binding)
        elif binding.form in (Form.FUNCTION, Form.CLASS):
            declared.locals.append(binding)

    def _add_undeclared(self, declared: Declared, site: Site, name: str) -> None:
        node, parent, scope = site.node, site.parents[0], site.scope
        if node.type == "string" or (parent.type == "keyword_argument" and is_field(node, parent, "name")):
            call = next((outer for outer in site.parents[:5] if outer.type == "call"), None)
            if call and (maker := scope.source.last_name(call)) in (*_RECORD_MAKERS, *_OPTION_MAKERS):
                declared.records.append(Outside((maker, name)))
        elif (
            parent.type == "attribute"
            and parent in scope.written.attributes
            and is_field(node, parent, "attribute")
        ):
            for holder in self._program.types.of(field(parent, "object"), scope):
                if isinstance(holder, Outside):
                    declared.records.append(Outside((*holder.route, name)))
                elif isinstance(holder, Instance | Class) and holder.exact and self._lacks(holder, name):
                    declared.attached.append(Binding(name, Form.ATTRIBUTE, node, scope, holder.scope))

    def _lacks(self, holder: Instance | Class, name: str) -> bool:
        return self._program.members.origins((holder,), name) == [Unknown.VALUE]

    def options(self, name: str) -> list[Outside]:
        """`--dry-run` makes the attribute `dry_run`."""
        option = "--" + name.replace("_", "-")
        sources = self._program.holding(option) if "_" in name.strip("_") else []
        pattern = re.escape(option.encode()) + rb"""["']"""
        is_made = any(
            b"add_argument" in source.data and re.search(pattern, source.data) for source in sources
        )
        return [Outside(("argparse", "Namespace", name))] if is_made else []


def _function_listing(site: Site) -> Scope | None:
    """The function in whose list of parameters a site stands."""
    for index, parent in enumerate(site.parents[:3]):
        if parent.type in ("parameters", "lambda_parameters"):
            return site.scope.definition(site.parents[index + 1])
    return None


def _possible_declarations(source: Source, name: str) -> Iterator[Site]:
    """The sites of a name, but for those that are plainly calls or receivers."""
    data, spelled = source.data, source.spelled(name)
    for start in positions(data, spelled):
        end = start + len(spelled)
        is_used = data.startswith((b"(", b".", b"["), end) and not re.search(
            _DEFINES, source.line_before(start)
        )
        if is_used or is_within_a_word(data, start, end):
            continue
        site = source.scope.at(start, end)
        if site.node.type == "string_content":
            yield site.parent
        elif site.node.type == "identifier" and site.node.byte_range == (start, end):
            yield site
