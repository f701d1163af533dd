"""Imports run one way, and a parser or a heavy library is met only where it belongs."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest
from cases import write_files

PACKAGE = Path(__file__).parent.parent / "renamer"
# Lowest first. A module may import its own layer and those before it.
LAYERS = ["model", "limits", "workers", "rules", "repo", "lang", "plan", "verify", "report", "pipeline"]
MODULES = [path for path in sorted(PACKAGE.rglob("*.py")) if "suite" not in path.relative_to(PACKAGE).parts]


def rank(layer):
    if layer in LAYERS:
        return LAYERS.index(layer)
    return len(LAYERS) + (layer.startswith("cli") or layer == "__main__")


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def layer_of(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def test_imports_run_one_way():
    upward = [
        (str(path.relative_to(PACKAGE)), name)
        for path in MODULES
        for name in imports_of(path)
        if name.startswith("renamer.") and rank(name.split(".")[1]) > rank(layer_of(path))
    ]
    assert upward == []


@pytest.mark.parametrize(
    ("library", "layer"), [("tree_sitter", "lang"), ("libcst", "lang"), ("git.", "repo")]
)
def test_a_library_stays_in_its_layer(library, layer):
    users = {layer_of(path) for path in MODULES if any(name.startswith(library) for name in imports_of(path))}
    assert users == {layer}


def test_a_check_that_finds_nothing_loads_no_language(tmp_path):
    write_files(
        tmp_path, {"renamer.toml": '[[rename]]\nsymbol = "old_name"\nto = "new_name"\n', "a.cc": "int x;\n"}
    )

    command = [sys.executable, "-X", "importtime", "-m", "renamer", "check", "a.cc"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)

    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "renamer.pipeline" in loaded
    assert loaded & {"tree_sitter", "libcst", "git", "rich", "renamer.lang.table"} == set()
