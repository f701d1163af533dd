"""Seeded properties of the whole product, on generated projects."""

import random

import pytest
from repositories import Repository

from renamer.api import Project
from renamer.rules.loader import rules_from_table

CPP_LINES = (
    "int {v} = geo::blue_area(1);",
    "int {v}() {{ using namespace geo; return blue_area(2); }}",
    "int {v}(geo::BlueShape& shape) {{ return shape.corners; }}",
    "int {v}(int blue_area) {{ return blue_area + 1; }}",
    "struct {v} {{ int corners; int twice() {{ return corners * 2; }} }};",
    "int {v} = geo::blue_area(1 +\n" + " " * 26 + "2);",
    'const char* {v} = "blue_area";',
    'auto {v} = R"x(blue_area " )x";',
    "#define M_{v}(x) geo::blue_area(x)",
    "// See blue_area() and BlueShape, café.",
    "int {v}_skyblue_areas;\f",
)
PYTHON_LINES = (
    "{v} = tools.blue_size(1)",
    "from pkg.tools import blue_size as {v}",
    "def {v}(blue_size):\n\treturn blue_size",
    "{v} = f'{{tools.blue_size(2)}} é'",
    "{v} = 'blue_size'",
    "# Calls `blue_size`.",
)
HEADER = """\
#ifndef INCLUDE_BLUE_SHAPE_H
#define INCLUDE_BLUE_SHAPE_H
namespace geo {
struct BlueShape { int corners; };
int blue_area(int scale);
}
#endif  // INCLUDE_BLUE_SHAPE_H
"""


def stored(chance, text, python):
    """The text in one of the forms that editors save."""
    encoding = chance.choice(["utf-8", "utf-8-sig", "latin-1"])
    if python and encoding == "latin-1":
        text = "# coding: latin-1\n" + text
    text = text.removesuffix(chance.choice(["", "\n"]))
    return text.replace("\n", chance.choice(["\n", "\r\n"])).encode(encoding)


def generate(chance):
    names = (f"v{number}" for number in range(100, 1000))

    def lines(choices):
        return "".join(
            line.format(v=next(names)) + "\n" for line in chance.choices(choices, k=chance.randint(1, 8))
        )

    files = {
        "include/blue_shape.h": HEADER,
        "pkg/__init__.py": "",
        "pkg/tools.py": "def blue_size(n):\n    return n\n",
        "CMakeLists.txt": "add_library(geo include/blue_shape.h)\n",
    }
    for number in range(chance.randint(1, 4)):
        name = chance.choice(["src/a", "src/with space", "src/é"]) + f"{number}.{chance.choice(['cc', 'cu'])}"
        include = chance.choice(['"../include/blue_shape.h"', "<include/blue_shape.h>"])
        files[name] = stored(chance, f"#include {include}\n{lines(CPP_LINES)}", python=False)
        start = chance.choice(["from . import tools\n", "from pkg import tools\n"])
        files[f"pkg/user{number}.py"] = stored(chance, start + lines(PYTHON_LINES), python=True)
    return files


def rule_pairs(chance):
    """Some rules, each with its inverse."""
    new = "".join(chance.choices("qxzjk", k=chance.randint(2, 9)))

    def symbol(scope, old, to):
        return {"symbol": scope + old, "to": to}, {"symbol": scope + to, "to": old}

    def both_ways(kind, old, to):
        return {kind: old, "to": to}, {kind: to, "to": old}

    if chance.random() < 0.25:
        return [both_ways("words", "Blue", new.title())]
    choices = [
        symbol("geo::", "blue_area", f"{new}_area"),
        symbol("geo::BlueShape::", "corners", f"{new}_corners"),
        both_ways("path", "include/blue_shape.h", f"include/{chance.choice(['', 'deep/'])}{new}_shape.h"),
        chance.choice(
            [
                symbol("pkg.tools.", "blue_size", f"{new}_size"),
                both_ways("path", "pkg/tools.py", f"pkg/{new}.py"),
            ]
        ),
    ]
    return chance.sample(choices, chance.randint(1, len(choices)))


@pytest.mark.parametrize("seed", range(30))
def test_a_generated_rename(tmp_path, seed):
    chance = random.Random(seed)
    repository = Repository.create(tmp_path, generate(chance))
    (repository.root / "include/blue_shape.h").chmod(chance.choice([0o644, 0o755]))
    repository.commit({})
    project, before = Project(repository.root, jobs=1), repository.files()
    forward, inverse = (
        rules_from_table({"rename": list(each)}) for each in zip(*rule_pairs(chance), strict=True)
    )

    change = project.plan(forward)
    change.apply()
    after = repository.files()
    assert after != before
    assert not project.plan(forward).plan.changes_anything, "a second run changes nothing"

    project.undo()
    assert repository.files() == before, "undo restores every byte"

    repository.git("apply", "-", stdin=change.patch())
    assert repository.files() == after, "the patch equals apply"

    project.plan(inverse).apply()
    assert repository.files() == before, "the inverse restores every byte"
