"""Moves that a fixture cannot express: links, submodules, and random trees judged by the preprocessor."""

import posixpath
import random
import subprocess

import pytest
from cases import write_files

from renamer.model import EditKind
from renamer.pipeline import Options, make_plan
from renamer.repo.tree import Tree
from renamer.rules.loader import rules_from_table
from renamer.rules.paths import path_rule_problem


def plan_of(root, moves, only=None, **settings):
    rules = rules_from_table({"rename": [{"path": old, "to": new} for old, new in moves.items()], **settings})
    return make_plan(Tree(root), rules, Options(only=only))


def test_links_keep_their_targets(tmp_path):
    write_files(tmp_path, {"src/a.h": b"", "src/b.h": b"", "data/x.txt": b""})
    for link, target in {"a.h": "src/a.h", "src/own": "b.h", "assets": "./data/", "far": "/src/a.h"}.items():
        (tmp_path / link).symlink_to(target)

    plan = plan_of(tmp_path, {"src/a.h": "src/c.h", "src/own": "lib/own", "data": "share/data"})

    assert plan.edited_contents() == {"a.h": b"src/c.h", "src/own": b"../src/b.h", "assets": b"./share/data/"}
    assert {edit.kind for edit in plan.edits} == {EditKind.LINK}


def test_an_include_follows_through_a_linked_folder(tmp_path):
    write_files(tmp_path, {"src/a.h": b"", "src/b.h": b"", "app/main.cc": b"#include <lib/a.h>\n"})
    (tmp_path / "include").mkdir()
    (tmp_path / "include/lib").symlink_to("../src")

    plan = plan_of(tmp_path, {"src/a.h": "src/deep/c.h"})

    assert plan.edited_contents() == {"app/main.cc": b"#include <lib/deep/c.h>\n"}


def test_nothing_lands_behind_a_link_or_in_a_submodule(tmp_path):
    write_files(tmp_path, {"a.h": b"a", "b.h": b"b", "real/c.h": b"", "vendor/.git": b"gitdir: elsewhere"})
    (tmp_path / "linked").symlink_to("real")

    plan = plan_of(tmp_path, {"a.h": "linked/a.h", "b.h": "vendor/b.h"})

    assert [found.reason.partition(", but ")[2] for found in plan.conflicts] == [
        "linked is a symbolic link",
        "vendor is another repository",
    ]


def test_check_finds_a_stale_object_name(tmp_path):
    write_files(tmp_path, {"src/syntax.cc": b"", "Makefile": b"OBJS = src/parse.o\n"})

    plan = plan_of(tmp_path, {"src/parse.cc": "src/syntax.cc"}, only=["Makefile"])

    assert plan.edited_contents() == {"Makefile": b"OBJS = src/syntax.o\n"}


@pytest.mark.parametrize(
    ("old", "to", "words"),
    [
        ("src/*.h", "include/all.h", "same number"),
        ("src/**/*.h", "include/*.h", "same number"),
        ("src/{a,b}.h", "src/{x,y,z}.h", "as many choices"),
        ("src/{a,b.h", "", "not closed"),
        ("../a.h", "b.h", "inside the repository"),
        ("{a,b}" * 26, "", "alternatives"),
    ],
)
def test_bad_globs_are_explained(old, to, words):
    assert words in path_rule_problem(old, to)


FOLDERS = ("include", "include/net", "src", "src/net", "src/net/tls", "tools")
NAMES = ("one", "two", "three", "four")
SEARCHED = ("include", "src")


def random_project(chance):
    headers = sorted({f"{chance.choice(FOLDERS)}/{chance.choice(NAMES)}.h" for _ in range(8)})
    sources = sorted({f"{chance.choice(FOLDERS)}/{chance.choice(NAMES)}.c" for _ in range(3)})
    files = {header: f"was {header}\n".encode() for header in headers}
    for source in sources:
        lines = []
        for header in chance.sample(headers, 3):
            beside = posixpath.relpath(header, posixpath.dirname(source))
            forms = [f'"{beside}"', f'"./{beside}"']
            if header.startswith(SEARCHED):
                forms += [f'"{header.partition("/")[2]}"', f"<{header.partition('/')[2]}>"]
            lines.append(f"#include {chance.choice(forms)}\n")
        files[source] = "".join(lines).encode()
    return files, sources


def preprocessed(root, sources, folders):
    command = ["g++", "-E", "-P", *(f"-I{folder}" for folder in folders), *sources]
    return subprocess.run(command, cwd=root, capture_output=True, check=True).stdout


@pytest.mark.parametrize("seed", [*range(20), 141])
@pytest.mark.parametrize("settings", [{"include-dirs": list(SEARCHED)}, {}], ids=["given", "inferred"])
def test_each_include_keeps_its_header_or_the_plan_stops(seed, settings, tmp_path):
    chance = random.Random(seed)
    files, sources = random_project(chance)
    files["Makefile"] = b"CPPFLAGS = -Iinclude -Isrc\n"
    write_files(tmp_path / "before", files)
    moves = {
        old: f"{chance.choice((*FOLDERS, 'src/new'))}/{chance.choice((*NAMES, 'five', 'six'))}{old[-2:]}"
        for old in chance.sample(sorted(files.keys() - {"Makefile"}), 2)
    }

    plan = plan_of(tmp_path / "before", {old: new for old, new in moves.items() if old != new}, **settings)

    if not plan.blocked:
        after = {moves.get(path, path): data for path, data in (files | plan.edited_contents()).items()}
        write_files(tmp_path / "after", after)
        folders = [flag[2:] for flag in after["Makefile"].decode().split()[2:]]
        moved = [moves.get(source, source) for source in sources]
        assert preprocessed(tmp_path / "after", moved, folders) == preprocessed(
            tmp_path / "before", sources, SEARCHED
        )
