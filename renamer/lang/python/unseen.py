"""Why code that cannot be seen may depend on a declaration's name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from renamer.lang.python.bindings import Binding, Form
from renamer.lang.python.scopes import Scope, ScopeKind, Site
from renamer.lang.python.syntax import decorators_of, field, words
from renamer.lang.python.values import Outside, is_dunder, is_mangled

if TYPE_CHECKING:
    from renamer.lang.python.program import Program

_OF_A_FILE = words("write flush read readline readinto fileno seek")
_TAKING_FILES = words("""
    print dump load reader writer DictReader DictWriter copyfileobj StreamHandler redirect_stdout
    redirect_stderr TextIOWrapper BufferedReader BufferedWriter
""")


def doubt_about(program: Program, binding: Binding) -> str:
    name, owner = binding.name, binding.owner
    if owner.kind is ScopeKind.FUNCTION and _hands_out_its_locals(owner):
        return f"`{owner.name}` hands out its variables by name, with `locals()`"
    if binding.form is Form.PARAMETER:
        return _named_by_a_decorator(binding)
    if binding.form is Form.FUNCTION and _names_a_command(binding.opened):
        return "a command takes its name from it"
    if owner.kind is not ScopeKind.CLASS or is_mangled(name) or is_dunder(name):
        return ""
    if binding.form is Form.FUNCTION:
        return next(_about_a_method(program, owner, name), "")
    is_of_attrs = program.classes.is_record(owner) and "dataclass" not in owner.decorators
    is_stripped = is_of_attrs and name.startswith("_") and binding.scope is owner
    return "attrs names the constructor's parameter after it" if is_stripped else ""


def _about_a_method(program: Program, cls: Scope, name: str) -> Iterator[str]:
    for base in program.families.related_classes(cls, name):
        if isinstance(base, Outside) and not program.wanted.of_library_class(base.route, name):
            shown = ".".join(base.route).removeprefix("<computed>.")
            if program.libraries.has_member(base.route, name) is None:
                yield f"it may override a method of `{shown}`, which cannot be read"
            elif program.lookups.by_library(base, name):
                yield f"`{shown}` looks up methods by a name that it builds at run time"
    if program.classes.member(cls, "__getattr__") and program.libraries.is_builtin_member(name):
        yield f"`{cls.name}` passes other names on, so it may stand in for something with this method"
    if name in _OF_A_FILE and any(_serves_as_a_file(program, call) for call in program.escapes.calls_of(cls)):
        yield f"a `{cls.name}` is handed to a library as a file"


def _serves_as_a_file(program: Program, made: Site) -> bool:
    source, parent = made.scope.source, made.parents[0]
    variable = source.text(field(parent, "left")) if parent.type == "assignment" else ""
    uses = source.sites(source.spelled(variable), made.scope) if variable.isidentifier() else [made]
    calls = ((use.call_given, use.scope) for use in uses)
    return variable.startswith("sys.std") or any(
        call and source.last_name(call) in _TAKING_FILES and not program.calls.is_own(call, scope)
        for call, scope in calls
    )


def _named_by_a_decorator(parameter: Binding) -> str:
    """`@click.option("--dry-run")` and `@app.route("/<id>")` pass an argument by its name."""
    function, source = parameter.owner, parameter.scope.source
    word = parameter.name.replace("_", "[-_]")
    for node in decorators_of(function.node) if function.kind is ScopeKind.FUNCTION else ():
        decorator = source.last_name(node)
        mention = rf"\b{word}=" if decorator == "given" else rf"""(?i)["']-*{word}["'/]|[<{{:]{word}[>}}:]"""
        if decorator not in ("parametrize", "patch", "object") and re.search(mention, source.text(node)):
            return f"`@{decorator}` may pass it by name"
    return ""


def _hands_out_its_locals(function: Scope) -> bool:
    """Other than to a format string, where the names that it reads can be seen."""
    source = function.source
    calls = (site for site in source.sites(b"locals", function) if site.parents[0].type == "call")
    lines = (source.line_before(site.node.start_byte) for site in calls if site.scope is function)
    return any(not re.search(rb"(?:format(?:_map)?\(\**|% *|\bin +)$", line) for line in lines)


def _names_a_command(function: Scope) -> bool:
    source = function.source
    marks = (node for node in decorators_of(function.node) if source.last_name(node) in ("command", "group"))
    return any(node.type != "call" or source.argument(node, 0, "name") is None for node in marks)
