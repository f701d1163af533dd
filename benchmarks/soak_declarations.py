"""A project's declarations, found without renamer: by Universal Ctags for C++, by `ast` for Python."""

import ast
import json
import random
import subprocess
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

CPP_SUFFIXES = {".h", ".hh", ".hpp", ".hxx", ".inl", ".ipp", ".c", ".cc", ".cpp", ".cxx", ".cu", ".cuh"}
CTAGS_KINDS = {
    "class": "class",
    "struct": "class",
    "union": "class",
    "enum": "class",
    "typedef": "class",
    "function": "function",
    "prototype": "function",
    "member": "field",
    "variable": "variable",
    "enumerator": "enumerator",
    "macro": "macro",
    "namespace": "namespace",
    "parameter": "parameter",
    "local": "local",
}


class Declaration(NamedTuple):
    parts: tuple[str, ...]
    kind: str
    path: str
    line: int

    @property
    def name(self) -> str:
        return self.parts[-1]

    @property
    def qualified(self) -> str:
        if self.path.endswith(".py"):
            return ".".join(self.parts)
        is_global = len(self.parts) == 1 and self.kind != "macro"
        return "::" * is_global + "::".join(self.parts)

    @property
    def new_name(self) -> str:
        return self.name + ("_SOAKED" if self.name.isupper() else "_soaked")


def declarations(root: Path, paths: Iterable[str], macros: Iterable[str]) -> list[Declaration]:
    paths = list(paths)
    found = list(_cpp(root, [path for path in paths if Path(path).suffix in CPP_SUFFIXES], macros))
    for path in paths:
        if path.endswith(".py"):
            found += _python(root, path)
    return found


def sample(candidates: Iterable[Declaration], seed: int) -> list[Declaration]:
    """Each qualified name once, shuffled. The kinds take turns, or locals would crowd out the rest."""
    by_kind: dict[str, list[Declaration]] = {}
    for declaration in {each.parts: each for each in sorted(candidates, reverse=True)}.values():
        if not declaration.name.startswith("__") and declaration.name not in ("main", "self", "cls"):
            by_kind.setdefault(declaration.kind, []).append(declaration)
    shuffler = random.Random(seed)
    for group in by_kind.values():
        shuffler.shuffle(group)
    return [each for turn in zip_longest(*by_kind.values()) for each in turn if each]


def _cpp(root: Path, paths: list[str], defined: Iterable[str]) -> Iterator[Declaration]:
    if not paths:
        return
    command = ["ctags", "--language-force=C++", "--kinds-C++=+plz", "--fields=+nK", "--output-format=json"]
    command += [f"-D{macro}" for macro in defined]
    listing = subprocess.run(
        [*command, "-L", "-", "-f", "-"], input="\n".join(paths), cwd=root, capture_output=True, text=True
    )
    listing.check_returncode()
    tags = [tag for tag in map(json.loads, listing.stdout.splitlines()) if tag.get("kind") in CTAGS_KINDS]
    macros = {tag["name"] for tag in tags if tag["kind"] == "macro"}
    for tag in tags:
        name, kind = tag["name"], CTAGS_KINDS[tag["kind"]]
        scope = [part for part in tag.get("scope", "").split("::") if part and not part.startswith("__anon")]
        if kind == "function" and tag.get("scopeKind") in ("class", "struct", "union"):
            kind = "method"
        # Ctags takes a macro's use for a declaration, and a constructor goes by its class.
        misread = kind != "macro" and (not macros.isdisjoint([*scope, name]) or _is_macro_call(tag))
        if not misread and name not in scope and all(map(str.isidentifier, [*scope, name])):
            yield Declaration((*scope, name), kind, tag["path"], tag["line"])


def _is_macro_call(tag: dict[str, str]) -> bool:
    function = tag.get("scope", "") if tag["kind"] in ("local", "parameter") else tag["name"]
    in_function = tag["kind"] in ("function", "prototype", "local", "parameter")
    return in_function and function.rpartition("::")[2].isupper()


def _python(root: Path, path: str) -> Iterator[Declaration]:
    file = root / path
    try:
        module = ast.parse(file.read_bytes())
    except SyntaxError:
        return
    parts = [] if file.stem == "__init__" else [file.stem]
    for folder in file.parents:
        if folder == root or not (folder / "__init__.py").exists():
            break
        parts.insert(0, folder.name)
    for names, kind, line in _bound_in(module, tuple(parts), "module"):
        yield Declaration(names, kind, path, line)


def _bound_in(
    node: ast.AST, scope: tuple[str, ...], level: str
) -> Iterator[tuple[tuple[str, ...], str, int]]:
    """What `node` binds in the module, class or function called `scope`, and in its members."""
    for child in ast.iter_child_nodes(node):
        match child:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() if level == "function":
                yield (*scope, child.name), "local", child.lineno
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                yield (*scope, child.name), "method" if level == "class" else "function", child.lineno
                bound = list(_bound_in(child, (*scope, child.name), "function"))
                not_local = {names[-1] for names, kind, _ in bound if kind == "parameter"}
                not_local.update(*(each.names for each in ast.walk(child) if isinstance(each, ast.Global)))
                yield from (each for each in bound if each[1] != "local" or each[0][-1] not in not_local)
            case ast.ClassDef():
                yield (*scope, child.name), "class", child.lineno
                yield from _bound_in(child, (*scope, child.name), "class")
            case ast.arg():
                yield (*scope, child.arg), "parameter", child.lineno
            case ast.Name(ctx=ast.Store()):
                kind = {"module": "variable", "class": "field", "function": "local"}[level]
                yield (*scope, child.id), kind, child.lineno
            case ast.Attribute(value=ast.Name(id="self"), ctx=ast.Store()) if "__init__" in scope:
                yield (*scope[:-1], child.attr), "field", child.lineno
            case ast.Lambda() | ast.comprehension():
                pass
            case _:
                yield from _bound_in(child, scope, level)
