"""Whatever the plan, `git apply` of its patch gives the tree that the plan describes."""

import os
import random
import subprocess

import pytest

from renamer.model import Edit, EditKind, Move, Plan
from renamer.report.patch import render_patch


def plan_of(sources, edits=(), moves=(), created=None):
    edits = tuple(sorted(Edit(*edit, EditKind.CODE, 0) for edit in edits))
    return Plan(tuple(Move(*move, 0) for move in moves), edits, created or {}, (), (), (), (), {}, sources)


def write(root, files):
    for path, data in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(data)


def git_apply(root, plan):
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    command = ["git", "apply", "-v", "--whitespace=nowarn", "--allow-empty"]
    done = subprocess.run(command, cwd=root, input=render_patch(plan), capture_output=True)
    assert done.returncode == 0, done.stderr
    assert b"offset" not in done.stderr  # every hunk's line numbers are right
    files = (file for file in root.rglob("*") if file.is_file() and ".git" not in file.parts)
    return {file.relative_to(root).as_posix(): file.read_bytes() for file in files}


@pytest.mark.parametrize("seed", range(4))
def test_random_edits(tmp_path, seed):
    chance = random.Random(seed)

    def text(most):
        pieces = [b"a", b"bb", b"\n", b"\n", b"\r\n", b"\r", b"\xe9", b"\f", b"-- "]
        return b"".join(chance.choices(pieces, k=chance.randrange(most)))

    sources = {f"{number}.cc": text(chance.choice((3, 20, 200))) for number in range(150)}
    edits = []
    for path, data in sources.items():
        for start in sorted(
            chance.sample(range(0, len(data) + 1, 4), min(chance.randrange(6), len(data) // 4 + 1))
        ):
            edits.append((path, start, min(start + chance.randrange(5), len(data)), text(4)))
    plan = plan_of(sources, edits)
    write(tmp_path, sources)

    assert git_apply(tmp_path, plan) == sources | plan.edited_contents()


def test_hunks_are_those_that_git_would_print():
    data = b"".join(b"line %d\n" % number for number in range(1, 21))
    second, last = data.index(b"line 2\n"), data.index(b"line 20")

    patch = render_patch(
        plan_of({"a": data}, [("a", second, second, b"new\n"), ("a", last, last + 4, b"row")])
    )

    assert patch.decode() == (
        "diff --git a/a b/a\n--- a/a\n+++ b/a\n"
        "@@ -1,4 +1,5 @@\n line 1\n+new\n line 2\n line 3\n line 4\n"
        "@@ -17,4 +18,4 @@\n line 17\n line 18\n line 19\n-line 20\n+row 20\n"
    )


def test_swaps_chains_and_files_left_behind(tmp_path):
    sources = {"a": b"A\n", "b": b"B\n", "c": b"C\n", "d": b"D\n", "empty": b""}
    moves = [("a", "b"), ("b", "a"), ("c", "d"), ("d", "e/d"), ("empty", "e/__init__.py")]
    plan = plan_of(sources, [("a", 0, 1, b"A2"), ("d", 0, 1, b"D2")], moves, {"c": b"alias", "blank": b""})
    write(tmp_path, sources)

    expected = {"a": b"B\n", "b": b"A2\n", "c": b"alias", "d": b"C\n", "e/d": b"D2\n"}
    assert git_apply(tmp_path, plan) == expected | {"e/__init__.py": b"", "blank": b""}


@pytest.mark.parametrize(
    "name", ["a b", "é", 'q"uote', "back\\slash", "tab\t", "new\nline", "\udce9", "x b/y "]
)
def test_odd_paths(tmp_path, name):
    sources = {name: b"old\n", f"1/{name}": b"old\n", f"2/{name}": b"old\n"}
    edits = [(name, 0, 3, b"new"), (f"1/{name}", 0, 3, b"new")]
    plan = plan_of(
        sources, edits, [(f"1/{name}", f"3/{name}"), (f"2/{name}", "plain")], {f"4/{name}": b"x\n"}
    )
    write(tmp_path, sources)

    assert git_apply(tmp_path, plan) == {
        name: b"new\n",
        f"3/{name}": b"new\n",
        "plain": b"old\n",
        f"4/{name}": b"x\n",
    }


def test_modes_and_links_survive(tmp_path):
    write(tmp_path, {"run": b"old\n"})
    (tmp_path / "run").chmod(0o755)
    (tmp_path / "link").symlink_to("run")
    (tmp_path / "moved-link").symlink_to("run")
    sources = {"run": b"old\n", "link": b"run", "moved-link": b"run"}
    edits = [("run", 0, 3, b"new"), ("link", 0, 3, b"bin/go"), ("moved-link", 0, 3, b"go")]

    git_apply(tmp_path, plan_of(sources, edits, [("run", "bin/go"), ("moved-link", "bin/link")]))

    assert os.access(tmp_path / "bin/go", os.X_OK)
    assert (os.readlink(tmp_path / "link"), os.readlink(tmp_path / "bin/link")) == ("bin/go", "go")
