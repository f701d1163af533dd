"""What the hits in one file are, by the syntax around each."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from renamer.lang.protocol import Hit
from renamer.lang.python.annotations import quoted_expression
from renamer.lang.python.bindings import Binding, Form
from renamer.lang.python.doctests import Doctest
from renamer.lang.python.imports import parts_named
from renamer.lang.python.keys import Keys
from renamer.lang.python.meaning import COMMENT, DATA, NOTHING, Meaning
from renamer.lang.python.quoted import is_annotation
from renamer.lang.python.routes import dotted_around
from renamer.lang.python.scopes import Scope, ScopeKind, Site
from renamer.lang.python.syntax import content_of, field, holds, is_field, parts_of
from renamer.lang.python.values import is_mangled
from renamer.model import Role

if TYPE_CHECKING:
    from tree_sitter import Node

    from renamer.lang.python.program import Program
    from renamer.lang.python.source import Source

_IMPORTS = ("import_statement", "import_from_statement")
_WRAPPERS = ("module", "block", "class_definition", "decorated_definition")


class Reader:
    """Reads one file. `declared` collects the declarations that it meets."""

    def __init__(self, program: Program, source: Source) -> None:
        self._program = program
        self._source = source
        self._doctests: dict[int, Doctest] = {}
        self.declared: dict[int, Binding] = {}

    def in_code(self, hit: Hit) -> Meaning:
        site = self._source.scope.at(hit.start, hit.end)
        if not _is_unparsed(site):
            return self._at(site, hit)
        is_name = site.node.type in ("identifier", "ERROR")
        meaning = self._unparsed(site, hit) if is_name else self._at(site, hit)
        if meaning.role not in (Role.USE, Role.DECLARATION):
            return meaning
        declared = self._program.declarations.named(hit.name)
        anything = self._program.guesses.proven([*declared.globals, *declared.members, *declared.parameters])
        return meaning.joined(anything).doubted("the code around it cannot be parsed")

    def _unparsed(self, site: Site, hit: Hit) -> Meaning:
        """As much as can be said of a name near a syntax error."""
        if binding := self._program.declarations.at(site) if site.parents else None:
            return self._declaration(binding, hit)
        return self._program.guesses.proven(self._program.names.look_up(hit.name, site.scope, hit.start))

    def in_doctest(self, doctest: Doctest, hit: Hit) -> Meaning | None:
        """None where a hit is in no example that could run."""
        if doctest.scope is None or not doctest.holds(hit.start):
            return DATA if doctest.prints_as_text(self._source.data, hit.start, hit.end) else None
        site = doctest.scope.at(hit.start, hit.end)
        meaning = None if _is_unparsed(site) else self._at(site, hit)
        return meaning if meaning and (meaning.targets or meaning.role is not Role.USE) else None

    def _at(self, site: Site, hit: Hit, in_annotation: bool = False) -> Meaning:
        node = site.node
        if node.type == "identifier":
            return self._identifier(site, hit) if node.byte_range == (hit.start, hit.end) else NOTHING
        for index, outer in enumerate([node, *site.parents[:2]]):
            if outer.type == "string":
                return self._string(Site(outer, site.scope, site.parents[index:]), hit, in_annotation)
        if node.type == "format_specifier":
            return DATA
        if node.byte_range == (hit.start, hit.end):  # a keyword, or one of the soft ones
            return NOTHING
        return self._comment(site, hit)

    def _comment(self, site: Site, hit: Hit) -> Meaning:
        source = self._source
        if not re.search(rb"# type: (?!ignore)[^#]*$", source.line_before(hit.start)):
            return COMMENT
        *route, _ = source.between(dotted_around(source.data, hit)[0], hit.end).split(".")
        if route and route[0]:
            meaning = self._member_of_route(route, hit, site.scope)
        else:
            meaning = self._program.guesses.proven(
                self._program.names.look_up(hit.name, site.scope, len(source.data))
            )
        return meaning if meaning.targets and not meaning.guess else COMMENT

    def _member_of_route(self, route: list[str], hit: Hit, scope: Scope) -> Meaning:
        holders = self._program.types.dotted(route, scope, hit.start)
        return self._program.guesses.member(holders, hit.name, self._source, ".".join(route))

    def _string(self, site: Site, hit: Hit, in_annotation: bool) -> Meaning:
        string, parents = site.node, site.parents
        if len(parents) < 2 or "ERROR" in (parents[0].type, parents[1].type):  # its role cannot be told
            return NOTHING if self._source.literal(string) == hit.name else DATA
        statement = parents[1] if parents[0].type == "concatenated_string" else parents[0]
        if is_annotation(self._program, site, in_annotation):
            quoted = quoted_expression(string, site.scope)
            node = quoted[0].descendant_for_byte_range(hit.start, hit.end) if quoted else None
            if quoted and node and not quoted[0].has_error:
                return self._at(site.scope.locate(node, quoted[0]), hit, in_annotation=True)
            return DATA
        if (
            statement.type == "expression_statement"
            and not in_annotation
            and not site.scope.enclosing(ScopeKind.DOCTEST)
        ):
            return self.in_doctest(self._doctest(string), hit) or COMMENT
        if self._source.literal(string) == hit.name and (slot := self._program.declarations.at(site)):
            return self._declaration(slot, hit)
        return self._program.strings.meaning(site, hit)

    def _doctest(self, string: Node) -> Doctest:
        start, end = content_of(string)
        if start not in self._doctests:
            self._doctests[start] = Doctest(self._source, start, end, self._source.scope)
        return self._doctests[start]

    def _identifier(self, site: Site, hit: Hit) -> Meaning:
        node, scope, parent = site.node, site.scope, site.parents[0]
        program, name = self._program, hit.name
        if parent.type == "attribute" and is_field(node, parent, "attribute"):
            is_assigned = site.parents[1].type != "call"
            if is_assigned and (binding := program.declarations.at(site) or self._attached(site, name)):
                return self._declaration(binding, hit)
            return program.guesses.member_of(field(parent, "object"), name, scope)
        if parent.type == "keyword_argument" and is_field(node, parent, "name"):
            meaning = program.keywords.in_call(site.parents[2], scope, name)
            key = Keys(program).meaning(site, name)
            return key if any(not target.outside for target in key.targets) else meaning
        if parent.type == "keyword_pattern" and node == parent.children[0]:
            pattern = next(outer for outer in site.parents if outer.type == "class_pattern")
            holders = program.annotations.instances(pattern.children[0], scope)
            return program.guesses.member(holders, name, self._source, self._source.text(pattern.children[0]))
        if parent.type in ("dotted_name", "aliased_import") and (dotted := self._in_dotted_name(site, hit)):
            return dotted
        if binding := program.declarations.at(site):
            return self._declaration(binding, hit)
        return self._variable(site, name)

    def _attached(self, site: Site, name: str) -> Binding | None:
        if site.parents[0] not in site.scope.written.attributes:
            return None
        return next(
            (found for found in self._program.declarations.named(name).attached if found.node == site.node),
            None,
        )

    def _variable(self, site: Site, name: str) -> Meaning:
        program, scope = self._program, site.scope
        is_statement = site.parents[0].type in ("global_statement", "nonlocal_statement")
        origins = program.names.look_up(name, scope, site.node.start_byte)
        if is_statement and (owner := scope.owner_of(name)) is not scope:
            origins = program.names.followed(owner.bindings.get(name, ()), name) or origins
        if is_mangled(name) and scope.enclosing(ScopeKind.CLASS):  # then it is another name than the module's
            origins = [
                found
                for found in origins
                if isinstance(found, Binding) and found.owner.kind is not ScopeKind.MODULE
            ]
        return program.guesses.settled(origins, name, self._source, name)

    def _declaration(self, binding: Binding, hit: Hit) -> Meaning:
        names = self._program.names
        if binding.form is Form.IMPORT:
            origins = self._program.imports.bound_by(binding)
            return self._program.guesses.settled(origins, hit.name, self._source, hit.name)
        symbols = tuple(names.symbols_of(binding))
        is_own = symbols == (binding.owner.symbol(binding.name, symbols[0].kind),)
        if not is_own or binding.form is Form.UPDATED:
            return Meaning(Role.USE, symbols)
        self.declared[hit.start] = binding
        return Meaning(Role.DECLARATION, symbols)

    def _in_dotted_name(self, site: Site, hit: Hit) -> Meaning | None:
        """In an import, or in a pattern. None for what an import or a pattern binds."""
        program, source, dotted = self._program, self._source, site.parents[0]
        if dotted.type == "aliased_import":
            return None
        parts, index = parts_named(dotted, source), parts_of(dotted).index(site.node)
        statement = next((outer for outer in site.parents[1:3] if outer.type in _IMPORTS), None)
        if statement is None:
            if site.parents[1].type == "future_import_statement":
                return NOTHING
            return self._member_of_route(list(parts[:index]), hit, site.scope) if index else None
        if statement.type == "import_statement":
            return program.guesses.proven(list(program.imports.modules_at(parts, index + 1, source)))
        if holds(field(statement, "module_name"), hit.start):
            return program.guesses.proven(program.imports.part_of_source(statement, source, index + 1))
        return program.guesses.settled(
            program.imports.taken(statement, source, hit.name), hit.name, source, hit.name
        )


def _is_unparsed(site: Site) -> bool:
    """Whether a syntax error may have changed what a name at a site means."""
    if not (site.parents[-1] if site.parents else site.node).has_error:
        return False
    chain = [site.node, *site.parents]
    if any(node.type == "ERROR" for node in chain):
        return True
    if any(node.type in _IMPORTS and not node.has_error for node in chain):
        return False
    outermost = next((node for node in reversed(chain) if node.type not in _WRAPPERS), site.node)
    has_lost_its_block = (
        site.scope.kind is ScopeKind.MODULE and site.scope.source.line_before(outermost.start_byte).isspace()
    )
    return outermost.has_error or has_lost_its_block
