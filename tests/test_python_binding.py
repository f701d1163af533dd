"""Python's binding against the compiler, on hostile input, and on several processes."""

import argparse
import ast
import random
import re
import symtable
import typing
from pathlib import Path

import pytest
from cases import FIXTURES, load_case, write_files

from renamer.lang.hits import seek
from renamer.lang.python.binder import FILES_WORTH_A_FORK
from renamer.lang.python.language import Python
from renamer.model import Kind, Role
from renamer.repo.tree import Tree
from renamer.rules.loader import rules_from_table


def bind(root, files, names=None, jobs=1):
    write_files(root, files)
    tree = Tree(root, jobs)
    words = {word.decode() for data in files.values() for word in re.findall(rb"\b[A-Za-z_]\w*", data)}
    return Python(tree, rules_from_table({})).bind(seek(tree, names or words)).occurrences


def compiled_locals(table):
    """The names of each function, with those that the compiler makes its locals."""
    for child in table.get_children():
        if child.get_type() == "function" and not child.get_name().endswith(("comp", "genexpr", "lambda")):
            symbols = [symbol for symbol in child.get_symbols() if not symbol.is_imported()]
            yield child.get_lineno(), {symbol.get_name(): symbol.is_global() for symbol in symbols}
        yield from compiled_locals(child)


def own_names(function):
    """The names in a function's body, outside the scopes within it."""
    waiting = list(function.body)
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Name):
            yield node
        elif not hasattr(node, "generators") and not isinstance(
            node, ast.FunctionDef | ast.ClassDef | ast.Lambda
        ):
            waiting += ast.iter_child_nodes(node)


@pytest.mark.parametrize("module", [argparse, typing], ids=lambda module: module.__name__)
def test_a_name_is_local_exactly_where_the_compiler_says_so(module, tmp_path):
    data = Path(module.__file__).read_bytes()
    found = {each.start: each for each in bind(tmp_path, {"sample.py": data}) if each.role is not Role.BUILT}
    starts = [0, *(match.end() for match in re.finditer(rb"\n", data))]
    is_global = dict(compiled_locals(symtable.symtable(data.decode(), "sample.py", "exec")))

    checked = 0
    for function in (node for node in ast.walk(ast.parse(data)) if isinstance(node, ast.FunctionDef)):
        for name in own_names(function):
            own = [t for t in found[starts[name.lineno - 1] + name.col_offset].targets if not t.outside]
            if own and name.id in is_global.get(function.lineno, {}):
                assert own[0].is_local != is_global[function.lineno][name.id], (name.id, name.lineno)
                checked += 1
    assert checked > 1000


@pytest.mark.parametrize("seed", range(8))
def test_every_hit_in_damaged_code_is_accounted_for(seed, tmp_path):
    chance = random.Random(seed)
    cases = [load_case(path) for path in FIXTURES if path.parent.name.startswith("python")]
    sources = [data for case in cases for path, data in case.before.items() if path.endswith(".py") and data]
    files = {}
    for number, data in enumerate(chance.sample(sources, 40)):
        tokens = re.findall(rb"\w+|\s+|.", data)
        for _ in range(3):
            tokens[chance.randrange(len(tokens))] = chance.choice([b"", chance.choice(tokens)])
        files[f"m{number}.py"] = b"".join(tokens)

    spoken_for = {(each.path, each.start) for each in bind(tmp_path, files)}

    words = ((path, word) for path, data in files.items() for word in re.finditer(rb"\b[A-Za-z_]\w*", data))
    assert {(path, word.start()) for path, word in words if files[path].isascii()} <= spoken_for


@pytest.mark.parametrize(
    "expression",
    [
        " + ".join(["total"] * 3000),
        "(" * 150 + "total" + ")" * 150 + ".total",
        "total" + ".step()" * 2000 + ".total",
        "[" * 150 + "total" + "]" * 150 + "[0].total",
    ],
    ids=["sum", "parentheses", "chain", "lists"],
)
def test_deep_expressions_are_bound(expression, tmp_path):
    found = bind(tmp_path, {"deep.py": f"total = 1\nresult = {expression}\n".encode()}, ["total"])

    assert found[1].targets == found[0].targets
    assert len(found) == expression.count("total") + 1


def test_a_long_chain_of_variables_does_not_spoil_later_answers(tmp_path):
    chain = "".join(f"v{number + 1} = v{number}\n" for number in range(400))
    text = (
        f"class Pump:\n    halt = 1\ndef last():\n    return v400.halt\nv0 = Pump()\n{chain}v360.x\nv9.halt\n"
    )

    *_, far, near = bind(tmp_path, {"chain.py": text.encode()}, ["halt"])

    assert far.guess
    assert not near.guess


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
def test_each_line_end_gives_the_same_scopes(line_end, tmp_path):
    lines = [b"size = 1", b"def grow(size):  # size", b"    return size", b"print(size)", b""]

    found = bind(tmp_path, {"lines.py": line_end.join(lines)}, ["size"])

    kinds = [each.targets[0].kind if each.targets else each.role for each in found]
    assert kinds == [Kind.VARIABLE, Kind.PARAMETER, Role.COMMENT, Kind.PARAMETER, Kind.VARIABLE]


def test_several_processes_give_the_same_facts(tmp_path):
    user = b"from base import Pump\nclass Own(Pump):\n    def halt(self): ...\n"
    user += b"def stop(thing):\n    Own().halt(), thing.halt()\n"
    files = {f"user{number}.py": user for number in range(FILES_WORTH_A_FORK)}
    files["base.py"] = b"class Pump:\n    def halt(self): ...\n"

    alone, together = (bind(tmp_path, files, ["halt"], jobs) for jobs in (1, 3))

    assert alone == together
    assert len(alone) == 3 * FILES_WORTH_A_FORK + 1
