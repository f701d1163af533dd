"""Dotted names in strings: the targets of `mock.patch` and `import_module`, and entry points."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from renamer.lang.protocol import Hit
from renamer.lang.python.guesses import brief
from renamer.lang.python.meaning import Meaning
from renamer.lang.python.routes import dotted_around, is_entry_point
from renamer.lang.python.scopes import Scope, Site
from renamer.lang.python.syntax import content_of, field, holds, words
from renamer.lang.python.templates import spelled, templates_of
from renamer.lang.python.values import Outside, Unknown

if TYPE_CHECKING:
    from tree_sitter import Node

    from renamer.lang.python.program import Program

_PATCHING = words("patch dict multiple setattr delattr resolve_name")
_IMPORTING = words("import_module __import__ importorskip find_spec run_module")
_GAP = "?"


class Dotted:
    def __init__(self, program: Program) -> None:
        self._program = program

    def meaning(self, site: Site, hit: Hit) -> Meaning | None:
        source, whole = site.scope.source, site.joined_text
        if _is_in_an_entry_point(site, hit):
            return self._program.routes.entry_point(source, hit)
        if (keyed := whole.keyed) and source.text(keyed) == "sys.modules":
            return self._module(site, hit, None)
        call = whole.call_given or _call_given_its_variable(whole)
        function = self._function_name(call, site.scope) if call else ""
        if (
            call is None
            or function not in _IMPORTING | _PATCHING
            or self._program.calls.is_own(call, site.scope)
        ):
            return None
        first = source.argument(call, 0, "target") or source.argument(call, None, "name")
        if whole.node == first or not holds(call, hit.start):
            return self._module(site, hit, call) if function in _IMPORTING else self._patched(site, hit)
        is_package = function == "import_module" and whole.node == source.argument(call, 1, "package")
        return self._module(site, hit, None) if is_package else None

    def _function_name(self, call: Node, scope: Scope) -> str:
        """The last name of what is called, before any `import ... as`."""
        source, function = scope.source, field(call, "function")
        name = source.last_name(call)
        if name in ("dict", "multiple", "setattr", "delattr") and "patch" not in source.text(function):
            return "setattr" if function.type == "attribute" and name.endswith("attr") else ""
        if function.type == "identifier" and b" as " + source.spelled(name) in source.data:
            callees = self._program.types.of(function, scope)
            return next((callee.route[-1] for callee in callees if isinstance(callee, Outside)), name)
        return name

    def _module(self, site: Site, hit: Hit, call: Node | None) -> Meaning | None:
        if not (sides := self._sides(site, hit)):
            return None
        before, after = sides
        if call and before.startswith("."):
            before = self._absolute(before, call, site.scope)
        if _GAP in before:
            return None
        return self._program.routes.meaning(before, hit.name, after, site.scope.source, only_modules=True)

    def _patched(self, site: Site, hit: Hit) -> Meaning | None:
        program, source, whole = self._program, site.scope.source, site.joined_text
        before, after = self._sides(site, hit) or ("", "")
        if not before and not after:
            return None
        if _GAP in before:
            subject = brief(whole.node, whole.scope)
            return program.guesses.settled([Unknown.VALUE, Unknown.MODULE], hit.name, source, subject)
        may_go_on = whole.node != site.node or whole.parents[0].type == "assignment"
        is_module = may_go_on and program.modules.resolve((before + hit.name).split("."), source.path)
        return program.routes.meaning(before, hit.name, after, source, only_modules=bool(is_module))

    def _sides(self, site: Site, hit: Hit) -> tuple[str, str] | None:
        """The dotted text on each side of a hit, once its string is joined with the others."""
        source, whole = site.scope.source, site.joined_text
        start, end = dotted_around(source.data, hit)
        before, after = source.between(start, hit.start), source.between(hit.end, end)
        if whole.node == site.node and source.literal(site.node) is not None:
            return (before, after) if (start, end) == content_of(site.node) else None
        texts = (spelled(found, _GAP) for found in templates_of(self._program, whole.node, whole.scope))
        written = before + hit.name + after
        head, _, tail = next((text for text in texts if written in text), _GAP + written).rpartition(written)
        return head + before, after + tail.partition(_GAP)[0]

    def _absolute(self, relative: str, call: Node, scope: Scope) -> str:
        """A name that is relative to the package that `import_module` is given."""
        given = scope.source.argument(call, 1, "package")
        package, *others = templates_of(self._program, given, scope) if given else [()]
        if others or not package:
            return _GAP
        parts, rest = spelled(package, _GAP).split("."), relative.lstrip(".")
        level = len(relative) - len(rest)
        return ".".join((*parts[: len(parts) - level + 1], rest))


def _is_in_an_entry_point(site: Site, hit: Hit) -> bool:
    data = site.scope.source.data
    if b"entry_points" not in data or not is_entry_point(data, hit, in_sections=False):
        return False
    start, end = dotted_around(data, hit)
    return start > content_of(site.node)[0] or b":" in data[start:end]


def _call_given_its_variable(text: Site) -> Node | None:
    """The `patch` or the import that gets a string through the variable that it is assigned to."""
    parent, source = text.parents[0], text.scope.source
    if parent.type != "assignment" or (variable := field(parent, "left")).type != "identifier":
        return None
    name = re.escape(source.spelled(source.text(variable)))
    match = re.search(rb"""(?:patch|import_module)\(\s*(?:f["']\{)?%b\b""" % name, source.data)
    parents = source.scope.at(match.start(), match.start() + 1).parents if match else []
    return next((node for node in parents[:2] if node.type == "call"), None)
