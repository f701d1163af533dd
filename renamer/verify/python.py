"""Changed Python files still compile, and their imports of the repository's modules still resolve.

Nothing is run. The evidence is CPython's own parser, not the one that the plan was made with.
"""

import ast
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from renamer.lang.filetypes import language_of
from renamer.lang.layout import folder_of, joined, name_of
from renamer.lang.python.modules import Module, Modules, stem_of
from renamer.model import Plan
from renamer.repo.tree import Tree
from renamer.verify.changes import Changes, changed_paths
from renamer.verify.problems import Blame
from renamer.verify.result import Check, Outcome
from renamer.verify.spellings import Spellings

_UNCOMPILABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_OPEN_ENDED = frozenset({"*", "__getattr__", "globals", "vars", "exec", "setattr"})  # may bind any name


class _Import(NamedTuple):
    line: int
    text: str
    resolves: bool


class _Sources:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._modules = Modules(tree)
        self._bound: dict[str, set[str]] = {}

    def compile(self, path: str) -> ast.Module:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(self.tree.read(path), path)
            compile(module, path, "exec", dont_inherit=True)
        return module

    def imports(self, path: str) -> list[_Import]:
        """In the order in which they are written, with one for each imported name."""
        return sorted(found for node in ast.walk(self.compile(path)) for found in self._imported(node, path))

    def _imported(self, node: ast.AST, path: str) -> Iterator[_Import]:
        if isinstance(node, ast.Import):
            for alias in node.names:
                found = self._candidates(alias.name.split("."), path, 0)
                yield _Import(alias.lineno, f"import {alias.name}", bool(found))
        elif isinstance(node, ast.ImportFrom):
            parts = node.module.split(".") if node.module else []
            modules = self._candidates(parts, path, node.level)
            for alias in node.names:
                text = f"from {'.' * node.level}{node.module or ''} import {alias.name}"
                yield _Import(
                    alias.lineno, text, any(self._offers(each, alias.name, path) for each in modules)
                )

    def _candidates(self, parts: list[str], path: str, level: int) -> list[Module]:
        """Within a package, `import yaml` more likely means a library than the `yaml.py` beside it."""
        found = self._modules.candidates(parts, path, level)
        in_package = not level and self._modules.is_regular_package(folder_of(path))
        beside = joined(folder_of(path), "/".join(parts)) if in_package else None
        return [module for module in found if module.stem != beside]

    def _offers(self, module: Module, name: str, importer: str) -> bool:
        if name == "*" or self._modules.child(module, name):
            return True
        bound = (self._bound_in(file) for file in module.files if file != importer)
        return any(name in names or names & _OPEN_ENDED for names in bound)

    def _bound_in(self, path: str) -> set[str]:
        if path not in self._bound:
            try:
                self._bound[path] = set(_module_names(self.compile(path)))
            except _UNCOMPILABLE:
                self._bound[path] = {"*"}
        return self._bound[path]


def _module_names(module: ast.Module) -> Iterator[str]:
    yield from (name for node in ast.walk(module) if isinstance(node, ast.Global) for name in node.names)
    pending: list[ast.AST] = [module]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name
            continue
        if isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]
        elif isinstance(node, ast.Name) and (isinstance(node.ctx, ast.Store) or node.id in _OPEN_ENDED):
            yield node.id
        pending += ast.iter_child_nodes(node)


def check_python(tree: Tree, plan: Plan, changes: Changes, spellings: Spellings, blame: Blame) -> list[Check]:
    """Each changed file; and each other file whose import the rename breaks."""
    changed = changed_paths(plan)
    paths = [path for path in sorted(changed | _importers(tree, plan)) if _is_python(tree, path)]
    if not paths:
        return []
    moved = {new: tree.read(old) for old, new in changes.moves.items()}
    before = _Sources(tree)
    after = _Sources(tree.overlay({**dict.fromkeys(changes.moves), **moved, **changes.contents}))
    checks = (_check(path, changes.after(path), before, after, spellings, blame) for path in paths)
    return [check for check in checks if check.subject in changed or check.outcome.is_failure]


def _is_python(tree: Tree, path: str) -> bool:
    return (
        not path.endswith(".in") and not tree.is_link(path) and language_of(path, tree.read(path)) == "python"
    )


def _importers(tree: Tree, plan: Plan) -> set[str]:
    """At least the files that import a renamed name or a moved module."""
    names = {rename.symbol.name for rename in plan.renames if rename.symbol.language == "python"}
    names |= {name_of(stem_of(move.old)) for move in plan.moves if language_of(move.old) == "python"}
    sources = (path for path in tree.paths if language_of(path) == "python")
    return set(tree.holding([name.encode(errors="surrogateescape") for name in names if name], sources))


def _check(
    path: str, new_path: str, before: _Sources, after: _Sources, spellings: Spellings, blame: Blame
) -> Check:
    try:
        old = before.imports(path)
    except _UNCOMPILABLE as error:
        return Check(path, Outcome.NOT_CHECKED, f"it did not compile before the rename: {error}")
    try:
        new = after.imports(new_path)
    except SyntaxError as error:
        problem = blame.problem(path, error.lineno or 0, error.msg)
        return Check(path, Outcome.FAILED, "no longer compiles", problems=(problem,))
    if sum(each.resolves for each in new) >= sum(each.resolves for each in old):
        return Check(path, Outcome.PASSED, "compiles, and its imports resolve")
    # What did not resolve before comes from a library or from the build, and may have a new name now.
    foreign = {spellings.name(each.text) for each in old if not each.resolves}
    broken = (each for each in new if not each.resolves and spellings.name(each.text) not in foreign)
    problems = tuple(blame.problem(path, each.line, f"`{each.text}` no longer resolves") for each in broken)
    return Check(path, Outcome.FAILED, "an import no longer resolves", problems=problems)
