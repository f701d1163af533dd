"""Random modules are moved about a generated package, whose every import checks what it got."""

import subprocess
import sys
from random import Random

import pytest
from cases import write_files

from renamer.pipeline import make_plan
from renamer.repo.tree import Tree
from renamer.rules.loader import rules_from_table

PACKAGES = ["app", "app.core", "app.core.deep", "app.web", "lib"]
MODULES = [f"{package}.{name}" for package in PACKAGES for name in ("grid", "mesh", "units")]
SEPARATORS = [", ", ",", ",\n        ", ",  # why\n        ", " ,\n\n        # aside\n        "]


def relative(package, importer):
    """The dots and names that lead to `package`; its full name from another top package."""
    target, here = package.split("."), importer.split(".")[:-1]
    shared = next((n for n, pair in enumerate(zip(target, here, strict=False)) if len(set(pair)) > 1), None)
    shared = min(len(target), len(here)) if shared is None else shared
    return "." * (len(here) - shared + 1) + ".".join(target[shared:]) if shared else package


def import_list(random, source, package):
    names = random.sample(["grid", "mesh", "units", "NAME"], random.randint(2, 4))
    listed = "".join(name + random.choice(SEPARATORS) for name in names[:-1]) + names[-1]
    statement = f"from {source} import ({listed}{random.choice(['', ',', *SEPARATORS[2:]])})"
    checks = [f"{name}.NAME == '{package}.{name}'" for name in names if name != "NAME"]
    return statement, " and ".join(checks)


def checked_import(random, importer):
    module = random.choice(MODULES)
    package, _, name = module.rpartition(".")
    source = random.choice([package, relative(package, importer)])
    parent, _, last = package.rpartition(".")
    forms = [
        (f"import {module}", f"{module}.NAME == '{module}'"),
        (f"import {module}", f"{module}.NAME == '{module}' and {package}.NAME == '{package}'"),
        (f"import {module} as alias", f"alias.NAME == '{module}'"),
        (f"from {source} import {name}", f"{name}.NAME == '{module}'"),
        (f"from {source}{'' if source.endswith('.') else '.'}{name} import NAME", f"NAME == '{module}'"),
        ("import importlib", f"importlib.import_module('{module}').NAME == '{module}'"),
        import_list(random, source, package),
    ]
    if parent:
        forms.append(
            (f"import {module} as _; from {parent} import {last}", f"{last}.{name}.NAME == '{module}'")
        )
    return random.choice(forms)


def generated(random):
    files = {f"{package.replace('.', '/')}/__init__.py": f"NAME = '{package}'\n" for package in PACKAGES}
    for module in MODULES:
        functions = (checked_import(random, module) for _ in range(5))
        files[module.replace(".", "/") + ".py"] = f"NAME = '{module}'\n" + "".join(
            f"def check{n}():\n    {statement}\n    assert {check}\n"
            for n, (statement, check) in enumerate(functions)
        )
    files["main.py"] = "".join(
        f"import {module} as found\nassert [getattr(found, 'check%d' % n)() for n in range(5)]\n"
        for module in MODULES
    )
    return files


@pytest.mark.parametrize("seed", range(12))
def test_every_import_gets_the_same_module_after_random_moves(tmp_path, seed):
    random = Random(seed)
    write_files(tmp_path, generated(random))
    folders = [package.replace(".", "/") for package in PACKAGES]
    moves = {
        module.replace(".", "/") + ".py": f"{random.choice([*folders, '.'])}/moved{n}.py".removeprefix("./")
        for n, module in enumerate(random.sample(MODULES, 3))
    }
    moves |= random.choice([{}, {"lib": "kit"}, {"app/web": "lib/web"}, {"app/core/deep": "app/shallow"}])
    folder = next((old + "/" for old in moves if not old.endswith(".py")), "/")
    moves = {
        old: new for old, new in moves.items() if not old.startswith(folder) and not new.startswith(folder)
    }

    plan = make_plan(
        Tree(tmp_path), rules_from_table({"rename": [{"path": a, "to": b} for a, b in moves.items()]})
    )

    assert (plan.conflicts, plan.undecided) == ((), ())
    write_files(tmp_path, plan.edited_contents())
    for move in plan.moves:
        write_files(tmp_path, {move.new: (tmp_path / move.old).read_bytes()})
        (tmp_path / move.old).unlink()
    done = subprocess.run([sys.executable, "-B", "main.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
