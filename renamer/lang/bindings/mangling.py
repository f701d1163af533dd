"""Native names that Python would mangle, and so look for under another name."""

from collections.abc import Iterable, Iterator

from renamer.lang.python.language import Python
from renamer.lang.python.scopes import ScopeKind
from renamer.lang.python.values import is_mangled
from renamer.lang.table import Codebase
from renamer.model import Edit, EditKind, Finding, Rename


def mangled_uses(code: Codebase, renames: Iterable[Rename], edits: Iterable[Edit]) -> Iterator[Finding]:
    """Within a class, `library.__name` asks the library for `_Class__name`."""
    olds = {(each.new.encode(), each.rule): each.symbol.name for each in renames if is_mangled(each.new)}
    program = Python(code.tree, code.rules).program
    for edit in edits:
        old = olds.get((edit.new, edit.rule))
        if not old or edit.kind is not EditKind.CODE or code.language_of(edit.path) != "python":
            continue
        site = program.source(edit.path).scope.at(edit.start, edit.end)
        if site.node.type == "identifier" and site.scope.enclosing(ScopeKind.CLASS):
            reason = f"within a class Python mangles `{edit.new.decode()}`, so this use would reach nothing"
            fix = f"choose another name at {code.rules.renames[edit.rule].origin}"
            yield Finding(edit.path, edit.start, old, reason, edit.rule, "unreachable", fix=fix)
