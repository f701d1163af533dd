"""Names built with `##`, in a repository too large to follow every pasting macro to its calls."""

import pytest
from cases import write_files

from renamer.lang.cpp.project import Project
from renamer.pipeline import make_plan
from renamer.repo.tree import Tree
from renamer.rules.loader import load_rules

FILES = {
    "renamer.toml": '[[rename]]\nsymbol = "open_device"\nto = "attach"\n',
    "device.h": "#pragma once\nint open_device(void);\n",
    "paste.h": "#pragma once\n#define CAT(a, b) a##b\n#define JOIN(a, b) a##_##b\n",
}


@pytest.mark.parametrize(
    ("call", "is_built"),
    [
        ("CAT(open_, device)", True),
        ("CAT(open_devic, e)", True),
        ("CAT(o , pen_device)", True),
        ("JOIN(open, device)", True),
        ("JOIN(device, open)", False),
    ],
)
def test_a_distant_call_that_supplies_both_halves_is_found(call, is_built, tmp_path, monkeypatch):
    monkeypatch.setattr(Project, "is_very_large", True)
    user = f'#include "device.h"\n#include "paste.h"\nint f(void) {{ return {call}(); }}\n'
    write_files(tmp_path, FILES | {"user.c": user})

    plan = make_plan(Tree(tmp_path), load_rules(tmp_path))

    assert [finding.path for finding in plan.undecided] == ["user.c"] * is_built
