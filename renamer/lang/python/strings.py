"""Strings that work as names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from renamer.lang.protocol import Hit
from renamer.lang.python.fixtures import is_run_by_pytest
from renamer.lang.python.guesses import brief
from renamer.lang.python.keys import Keys
from renamer.lang.python.keywords import joined
from renamer.lang.python.lookups import ATTRIBUTE_FUNCTIONS, GETTERS, Lookup, namespace_holder
from renamer.lang.python.meaning import DATA, Meaning
from renamer.lang.python.routes import dotted_around, is_entry_point
from renamer.lang.python.scopes import Scope, ScopeKind, Site
from renamer.lang.python.syntax import above, field, is_field, positional_arguments
from renamer.lang.python.templates import Argument, Gap, Templates, Text, fixed_text
from renamer.lang.python.values import UNKNOWN, Class, Function, Instance, Outside, Unknown
from renamer.model import Role

if TYPE_CHECKING:
    from tree_sitter import Node

    from renamer.lang.python.program import Program

_GROUPS = (
    "list",
    "tuple",
    "set",
    "expression_list",
    "parenthesized_expression",
    "binary_operator",
    "list_splat",
)
_JOINING = ("concatenated_string", "binary_operator", "parenthesized_expression")
_ON_AN_OBJECT = (*ATTRIBUTE_FUNCTIONS, "object", "spy", "__setattr__", "__getattribute__", "getattr_static")
_PATCHING = ("patch", "dict", "multiple", "setattr", "delattr", "resolve_name")
_IMPORTING = ("import_module", "__import__", "importorskip", "find_spec", "run_module")


class Strings:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._keys = Keys(program)

    def meaning(self, site: Site, hit: Hit) -> Meaning:
        """What a hit means in the string at a site."""
        is_whole = site.scope.source.literal(site.node) == hit.name
        found = (self._as_name(site, hit.name) if is_whole else None) or self._as_part(site, hit)
        if found:
            return found
        suspected = self._suspected(site, hit.name) if is_whole else self._in_template(site, hit)
        return suspected._replace(role=Role.STRING) if suspected.doubt else DATA

    def _as_name(self, site: Site, name: str) -> Meaning | None:
        program, scope, source = self._program, site.scope, site.scope.source
        listed = _list_holding(site)
        if listed == "__all__":
            return program.guesses.settled(program.names.exported(source.module, name), name, source, name)
        if listed == "__match_args__" and scope.kind is ScopeKind.CLASS:
            return program.guesses.member((Instance(scope),), name, source, scope.name)
        parent = site.parents[0]
        if parent.type == "subscript" and is_field(site.node, parent, "subscript"):
            return self._as_index(field(parent, "value"), name, scope)
        call = _call_given(site)
        if call is None:
            return None
        function, given = source.last_name(call), positional_arguments(call)
        if (
            function in _ON_AN_OBJECT
            and site.node == source.argument(call, 1, "attribute")
            and self._is_reflective(call, scope)
        ):
            return program.guesses.member_of(given[0], name, scope)
        if (
            function in ("get", "pop")
            and given[:1] == [site.node]
            and field(call, "function").type == "attribute"
        ):
            return self._as_index(field(field(call, "function"), "object"), name, scope)
        if function in ("usefixtures", "getfixturevalue"):
            return program.guesses.proven(program.fixtures.visible(name, scope))
        return None

    def _is_reflective(self, call: Node, scope: Scope) -> bool:
        """Whether a function with a name such as `setattr` is not the repository's own."""
        callees = self._program.types.of(field(call, "function"), scope)
        return not any(isinstance(callee, Function | Class) for callee in callees)

    def _as_index(self, holder: Node, name: str, scope: Scope) -> Meaning | None:
        program = self._program
        holders = namespace_holder(holder, scope, program)
        if (
            holders is None
            and holder.type in ("identifier", "attribute")
            and scope.source.last_name(holder)[:1].isupper()
        ):
            classes = (value for value in program.types.of(holder, scope) if isinstance(value, Class))
            holders = tuple(cls for cls in classes if program.classes.is_enum(cls.scope)) or None
        return (
            None
            if holders is None
            else program.guesses.member(holders, name, scope.source, brief(holder, scope))
        )

    def _as_part(self, site: Site, hit: Hit) -> Meaning | None:
        """In a dotted name or a list of names."""
        program, source = self._program, site.scope.source
        if b"entry_points" in source.data and is_entry_point(source.data, hit, needs_section=False):
            start, end = dotted_around(source.data, hit)
            if start > site.node.children[0].end_byte or b":" in source.data[start:end]:
                return program.routes.entry_point(source, hit)
        whole = _joined_expression(site)
        if _list_holding(site) == "__all__" and source.last_name(whole.parents[0]) == "split":
            return program.guesses.proven(program.names.exported(source.module, hit.name))
        if (
            whole.parents[0].type == "subscript"
            and source.text(field(whole.parents[0], "value")) == "sys.modules"
        ):
            return self._dotted(site, whole, hit, None)
        call = _call_given(whole) or self._call_given_variable(whole)
        function = self._function_name(call, site.scope) if call else ""
        if call is None or not function:
            return None
        if function == "parametrize" and (parameter := self._parametrized(call, whole, hit)):
            return parameter
        if function in GETTERS and not source.between(site.node.children[0].end_byte, hit.start).strip("."):
            return program.guesses.member(UNKNOWN, hit.name, source, f"what `{function}` is applied to")
        is_first = (
            source.argument(call, 0, "target") == whole.node
            or not call.start_byte <= hit.start < call.end_byte
        )
        if is_first and function in (*_IMPORTING, *_PATCHING) and self._is_reflective(call, site.scope):
            return self._dotted(site, whole, hit, call if function in _IMPORTING else False)
        if function == "import_module" and source.argument(call, 1, "package") == whole.node:
            return self._dotted(site, whole, hit, None)
        return None

    def _function_name(self, call: Node, scope: Scope) -> str:
        """The last name of what is called, before any `import ... as`."""
        function, name = field(call, "function"), scope.source.last_name(call)
        if name in ("dict", "multiple") and "patch" not in scope.source.text(function):
            return ""
        if function.type == "identifier" and b" as " + scope.source.spelled(name) in scope.source.data:
            routes = [
                value.route for value in self._program.types.of(function, scope) if isinstance(value, Outside)
            ]
            return routes[0][-1] if routes else name
        return name

    @staticmethod
    def _call_given_variable(whole: Site) -> Node | None:
        """The `patch` or the import that gets a string through the variable that it is assigned to."""
        parent, source = whole.parents[0], whole.scope.source
        if parent.type != "assignment" or (variable := field(parent, "left")).type != "identifier":
            return None
        use = rb"""(?:patch|import_module)\(\s*(?:f["']\{)?%b\b""" % re.escape(
            source.spelled(source.text(variable))
        )
        match = re.search(use, source.data)
        parents = source.scope.at(match.start(), match.start() + 1).parents if match else []
        return next((node for node in parents[:2] if node.type == "call"), None)

    def _dotted(self, site: Site, whole: Site, hit: Hit, importing: Node | bool | None) -> Meaning | None:
        """In the dotted name that `patch` (False), an importing call or `sys.modules` (None) is given."""
        program, source = self._program, site.scope.source
        start, end = dotted_around(source.data, hit)
        before, after = source.between(start, hit.start), source.between(hit.end, end)
        if site.node != whole.node or source.literal(site.node) is None:
            templates = Templates(program).of(whole.node, whole.scope)
            pieces = (
                "".join(p.text if isinstance(p, Text) else "?" for p in template) for template in templates
            )
            text = next((text for text in pieces if before + hit.name + after in text), "")
            head, _, tail = text.rpartition(before + hit.name + after)
            before, after = head + before, after + tail
        elif (start, end) != (site.node.children[0].end_byte, site.node.children[-1].start_byte):
            return None
        if before.startswith(".") and not isinstance(importing, bool | None):
            before = self._absolute(before, importing, site.scope)
        if "?" in before:
            origins = [Unknown.VALUE, Unknown.MODULE] if importing is False else []
            return program.guesses.settled([*origins], hit.name, source, brief(whole.node, whole.scope))
        if importing is False and not before and not after:
            return None
        is_open = site.node != whole.node or whole.parents[0].type == "assignment"
        only_modules = importing is not False or (
            is_open and not after and self._is_module(before + hit.name, site)
        )
        return program.routes.meaning(before, hit.name, after.partition("?")[0], source, only_modules)

    def _is_module(self, name: str, site: Site) -> bool:
        return self._program.modules.resolve(name.split("."), site.scope.source.path) is not None

    def _absolute(self, relative: str, call: Node, scope: Scope) -> str:
        """A name relative to the package that `import_module` is given."""
        package = scope.source.argument(call, 1, "package")
        templates = Templates(self._program).of(package, scope) if package else []
        if len(templates) != 1 or not all(isinstance(piece, Text) for piece in templates[0]):
            return "?"
        parts, rest = fixed_text(templates[0]).split("."), relative.lstrip(".")
        return ".".join((*parts[: len(parts) - (len(relative) - len(rest)) + 1], rest))

    def _parametrized(self, call: Node, whole: Site, hit: Hit) -> Meaning | None:
        """The parameters that `pytest.mark.parametrize` names."""
        names = whole.scope.source.argument(call, 0, "argnames")
        if not names or not names.start_byte <= hit.start < names.end_byte or above(call).type != "decorator":
            return None
        marked = whole.scope.child(field(above(above(call)), "definition"))
        tests = [marked] if marked.kind is ScopeKind.FUNCTION else marked.definitions
        found = [p for test in tests if is_run_by_pytest(test) for p in test.parameters if p.name == hit.name]
        return self._program.guesses.proven(found or self._program.fixtures.visible(hit.name, marked))

    def _suspected(self, site: Site, name: str) -> Meaning:
        """What data that equals a name may come to mean."""
        lookups = self._program.lookups
        reached = (lookups.reach(lookup, name).doubted(lookup.doubt) for lookup in self._lookups_fed(site))
        return joined([self._keys.meaning(site, name), *reached])

    def _lookups_fed(self, site: Site) -> Iterator[Lookup]:
        """The look-ups that a string may reach: in its own file, or in what it is passed to."""
        lookups, source = self._program.lookups, site.scope.source
        start = site.node.children[0].end_byte
        in_list = site.parents[0].type in ("list", "tuple", "set", "pair", "expression_list", "assignment")
        for lookup in lookups.within(source.scope):
            for piece, *rest in filter(None, lookup.templates):
                is_default = isinstance(piece, Argument) and _heads(piece.function, start)
                if not rest and (
                    is_default
                    or (isinstance(piece, Text) and piece.start == start)
                    or (piece is Gap.ANY and in_list)
                ):
                    yield lookup
        call = _call_given(site) or (
            _call_given(Site(site.parents[0], site.scope, site.parents[1:])) if in_list else None
        )
        for callee in self._program.types.of(field(call, "function"), site.scope) if call else ():
            if isinstance(callee, Function | Class) and not callee.scope.source.outside:
                for lookup in lookups.within(callee.scope):
                    if any(
                        len(t) == 1 and (t[0] is Gap.ANY or isinstance(t[0], Argument))
                        for t in lookup.templates
                    ):
                        yield lookup

    def _in_template(self, site: Site, hit: Hit) -> Meaning:
        """In code given to `eval`, or a field of a format string that reads attributes or variables."""
        program, scope, source = self._program, site.scope, site.scope.source
        before = source.between(max(site.node.children[0].end_byte, hit.start - 80), hit.start)
        call = _call_given(_joined_expression(site))
        is_code = call is not None and source.text(field(call, "function")) in ("eval", "exec")
        if (not is_code and not re.search(r"(?<!\{)\{[\w.]*$|%\($", before)) or source.data[
            site.node.start_byte
        ] in b"fF":
            return DATA
        if before.endswith("."):
            meaning = program.guesses.member(UNKNOWN, hit.name, source, "the object")
            return meaning.doubted("the string may be run or formatted, and read this attribute")
        statement = next((node for node in site.parents if node.type.endswith("_statement")), site.node)
        if is_code or re.search(r"\b(?:locals|globals|vars)\(\)", source.text(statement)):
            meaning = program.guesses.proven(program.names.look_up(hit.name, scope, hit.start))
        elif re.search(r"self\.__dict__|vars\(self\)", source.text(statement)) and (
            cls := scope.enclosing(ScopeKind.CLASS)
        ):
            meaning = program.guesses.proven(program.classes.member(cls, hit.name))
        else:
            return DATA
        return meaning.doubted("the string is run or formatted with the variables around it")


def _heads(function: Scope, offset: int) -> bool:
    """Whether an offset is in a function's decorators or signature."""
    whole = above(function.node) if function.decorators else function.node
    return whole.start_byte <= offset < field(function.node, "body").start_byte


def _joined_expression(site: Site) -> Site:
    """The whole of the text that a string is joined or formatted into."""
    node, parents = site.node, site.parents
    while parents[0].type in _JOINING:
        node, parents = parents[0], parents[1:]
    if (
        parents[0].type == "attribute"
        and parents[1].type == "call"
        and site.scope.source.last_name(parents[0]) == "format"
    ):
        node, parents = parents[1], parents[2:]
    return Site(node, site.scope, parents)


def _call_given(site: Site) -> Node | None:
    """The call of which an expression, or the list that it is in, is an argument."""
    parents = site.parents
    parents = parents[1:] if parents[0].type in ("list", "tuple") else parents
    parents = parents[1:] if parents[0].type == "keyword_argument" else parents
    return parents[1] if parents[0].type == "argument_list" and parents[1].type == "call" else None


def _list_holding(site: Site) -> str:
    """The name of the list, such as `__all__`, that a string is assigned or added to."""
    source = site.scope.source
    for parent in site.parents:
        if parent.type in ("assignment", "augmented_assignment"):
            return source.text(field(parent, "left"))
        is_call = parent.type == "call" and (function := field(parent, "function")).type == "attribute"
        if is_call and source.last_name(function) in ("append", "extend", "insert", "remove"):
            return source.text(field(function, "object"))
        if parent.type not in (*_GROUPS, "argument_list", "attribute") and source.last_name(parent) not in (
            "split",
            "sorted",
            "list",
            "tuple",
        ):
            break
    return ""
