"""Every fixture, through the command line, with the invariants that hold for all of them."""

import os
import subprocess
import sys

import pytest
from cases import FIXTURES, load_case, read_files, write_files

from renamer.pipeline import Options, make_plan
from renamer.repo.tree import Tree
from renamer.rules.loader import load_rules

each_fixture = pytest.mark.parametrize("path", FIXTURES, ids=lambda path: f"{path.parent.name}/{path.stem}")
ENVIRONMENT = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}


def git(root, *arguments, stdin=b""):
    subprocess.run(
        ["git", *arguments], cwd=root, input=stdin, env=ENVIRONMENT, check=True, capture_output=True
    )


def renamer(root, *arguments):
    done = subprocess.run(
        [sys.executable, "-P", "-m", "renamer", *arguments], cwd=root, env=ENVIRONMENT, capture_output=True
    )
    done.output = (done.stdout + done.stderr).decode(errors="replace")
    assert "Traceback (most recent" not in done.output
    return done


@each_fixture
def test_diff_and_apply_give_the_expected_tree(path, tmp_path):
    case = load_case(path)
    patched, applied = tmp_path / "patched", tmp_path / "applied"
    for root in (patched, applied):
        write_files(root, case.before)
        git(root, "init", "-q")
        git(root, "add", "-A")

    diff = renamer(patched, "diff")
    apply = renamer(applied, "apply", "--no-verify")

    for done in (diff, apply):
        assert done.returncode == case.status, done.output
        assert [words for words in case.says if words not in done.output] == [], done.output
    assert read_files(patched) == case.before
    assert read_files(applied) == case.after
    if case.after != case.before:
        git(patched, "apply", "-", stdin=diff.stdout)
        assert read_files(patched) == case.after
    if case.status == 0 and not case.once:
        again = make_plan(Tree(applied), load_rules(applied))
        assert (again.moves, again.edits, again.blocked) == ((), (), False)


@pytest.mark.parametrize(
    "path",
    [path for path in FIXTURES if load_case(path).status != 2],
    ids=lambda path: f"{path.parent.name}/{path.stem}",
)
def test_shortcuts_change_no_verdict(path, tmp_path):
    write_files(tmp_path, load_case(path).before)
    rules = load_rules(tmp_path)

    def verdicts(shortcuts):
        plan = make_plan(Tree(tmp_path), rules, Options(shortcuts=shortcuts))
        places = [
            {found[:2] for found in findings} for findings in (plan.left, plan.undecided, plan.conflicts)
        ]
        return plan.moves, plan.edits, places

    assert verdicts(shortcuts=True) == verdicts(shortcuts=False)
