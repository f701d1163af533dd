"""`--moved`: repairing what a plain `git mv` broke."""

import os
import re
import sys

import pytest
from repositories import PROJECT, Repository

from renamer import Project

FILES = {
    **PROJECT,
    "lib/more.h": '#include "util.h"\n#include "../app/config.h"\n',
    "app/config.h": "#define FAST 1\n",
    "CMakeLists.txt": "add_executable(app app/main.cc lib/util.cc)\n",
    "pkg/__init__.py": "",
    "pkg/a/__init__.py": "",
    "pkg/a/tool.py": "from ..b import other\n",
    "pkg/b/__init__.py": "",
    "pkg/b/other.py": "from pkg.a import tool\n",
}


@pytest.fixture
def repository(tmp_path):
    return Repository.create(tmp_path / "repository", FILES)


def rules_of(repository):
    project = Project(repository.root)
    return {
        rule.old: rule.to for rule in project.plan_moved(project.load_rules(required=False)).rules.renames
    }


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("lib/util.h", "app/sums.h"),
        ("lib", "app/lib"),
        ("pkg/a", "pkg/b/c"),
        ("pkg/a/tool.py", "pkg/tool.py"),
    ],
)
def test_the_result_is_that_of_a_path_rule(repository, tmp_path, old, new):
    direct = Repository.create(tmp_path / "direct", FILES)
    direct.renamer("apply", old, new)
    repository.git("mv", old, new)
    for _ in range(2):
        repository.renamer("apply", "--moved")
        assert repository.git("ls-files", "-d") == ""
        assert {path: file for path, file in repository.files().items() if file[1] is not False} == {
            path: file for path, file in direct.files().items() if file[1] is not False
        }


def test_the_patch_fits_the_moved_tree(repository):
    repository.git("mv", "lib/util.h", "lib/sums.h")
    repository.run("sh", "-c", '"$0" -m renamer diff --moved | git apply', sys.executable)
    assert "#ifndef LIB_SUMS_H" in repository.read("lib/sums.h")
    assert '"lib/sums.h"' in repository.read("app/main.cc")


def test_commit_takes_the_moves_and_undo_stages_them_again(repository):
    repository.git("mv", "lib", "core")
    repository.write({"notes.txt": "staged\n"})
    repository.git("add", "notes.txt")
    before = repository.state()
    repository.renamer("apply", "--moved", "--commit")
    assert repository.status() == ["M  notes.txt"]
    assert "core/util.cc" in repository.git("show", "HEAD:CMakeLists.txt")
    repository.renamer("undo")
    assert repository.state() == before


def test_a_move_that_breaks_nothing_is_still_committed(repository):
    repository.git("mv", "notes.txt", "app/notes.txt")
    assert "Committed" in repository.renamer("apply", "--moved", "--commit")
    assert repository.status() == []


def test_a_file_that_was_edited_after_its_move(repository):
    repository.git("mv", "lib/util.h", "lib/sums.h")
    repository.write({"lib/sums.h": PROJECT["lib/util.h"] + "// more\n"})
    repository.git("add", "-A")
    assert "lib/sums.h" in repository.renamer("apply", "--moved", "--commit", status=1)
    repository.renamer("apply", "--moved")
    assert repository.read("lib/sums.h").startswith("#ifndef LIB_SUMS_H")
    assert repository.read("lib/sums.h").endswith("// more\n")


@pytest.mark.parametrize(
    ("moves", "rewritten"),
    [
        ({"lib/util.h": "app/util.h"}, "app/util.h"),
        ({"lib/util.h": "lib/sums.h", "lib/util.cc": "lib/sums.cc"}, "lib/sums.h"),
        ({"pkg/a": "pkg/y", "pkg/b": "pkg/z"}, "pkg/y/__init__.py pkg/z/__init__.py"),
    ],
)
def test_a_file_that_was_rewritten_after_its_move(repository, moves, rewritten):
    for old, new in moves.items():
        repository.git("mv", old, new)
    repository.write({path: f"# // nothing like it was, {path}\n" for path in rewritten.split()})
    repository.git("add", "-A")
    assert rules_of(repository) == moves


def test_a_rewritten_file_that_may_have_moved_is_asked_about(repository):
    repository.git("mv", "notes.txt", "app/notes.txt")
    repository.git("mv", "app/config.h", "app/settings.h")
    repository.write({"app/settings.h": "// nothing like it was\n"})
    repository.git("add", "-A")
    refusal = repository.renamer("apply", "--moved", status=1)
    assert "lib/more.h:2" in refusal
    repository.renamer(*re.search("`renamer (.*)`", refusal)[1].split())
    repository.renamer("apply", "--moved")
    assert '"../app/settings.h"' in repository.read("lib/more.h")


def test_a_deleted_file_that_nothing_needs_is_no_move(repository):
    repository.git("mv", "lib/util.h", "lib/sums.h")
    repository.git("rm", "-q", "lib/more.h")
    repository.write({"app/unrelated.h": "int unrelated;\n"})
    repository.git("add", "-A")
    assert rules_of(repository) == {"lib/util.h": "lib/sums.h"}


@pytest.mark.parametrize(
    ("answer", "include"),
    [(["--undecided", "keep"], "util.h"), (["-i"], "../lib/util.h")],
    ids=["keep", "ask"],
)
def test_a_new_line_that_suits_both_places_is_undecided(repository, answer, include):
    repository.commit({"app/util.h": "", "lib/only.h": "", "lib/x.cc": "int x;\n"})
    repository.git("mv", "lib/x.cc", "app/x.cc")
    repository.write({"app/x.cc": 'int x;\n#include "util.h"\n#include "only.h"\n'})
    assert "app/x.cc:2:" in repository.renamer("apply", "--moved", status=1)
    repository.renamer("apply", "--moved", *answer, stdin=b"r\n")
    assert repository.read("app/x.cc") == f'int x;\n#include "{include}"\n#include "../lib/only.h"\n'


def test_a_name_that_no_rule_can_hold(repository):
    repository.git("mv", "notes.txt", "notes*.txt")
    assert "notes*.txt: error: its move from notes.txt" in repository.renamer("apply", "--moved", status=1)


def test_empty_files_go_with_their_neighbours(repository):
    repository.git("mv", "pkg/a", "pkg/z")
    repository.git("mv", "pkg/b", "pkg/y")
    assert rules_of(repository) == {"pkg/a": "pkg/z", "pkg/b": "pkg/y"}


def test_swaps_and_chains(repository):
    for old, new in [("lib/more.h", "lib/x.h"), ("lib/util.h", "lib/more.h")]:
        repository.git("mv", old, new)
    assert rules_of(repository) == {"lib/more.h": "lib/x.h", "lib/util.h": "lib/more.h"}
    repository.git("mv", "lib/x.h", "lib/util.h")
    assert rules_of(repository) == {"lib/more.h": "lib/util.h", "lib/util.h": "lib/more.h"}


def test_a_moved_link_is_pointed_at_its_file_again(repository):
    (repository.root / "link.txt").symlink_to("notes.txt")
    repository.commit({})
    repository.git("mv", "link.txt", "app/link.txt")
    repository.renamer("apply", "--moved")
    assert os.readlink(repository.root / "app/link.txt") == "../notes.txt"


def test_a_copy_is_no_move(repository):
    repository.write({"lib/copy.h": PROJECT["lib/util.h"], "lib/util.h": "changed\n"})
    repository.git("add", "-A")
    assert "no staged moves" in repository.renamer("apply", "--moved")


def test_moves_that_are_not_staged_are_pointed_out(repository):
    repository.run("mv", "lib/util.h", "lib/sums.h")
    assert "git add" in repository.renamer("apply", "--moved", status=2)
    repository.commit({})
    assert "reset --soft" in repository.renamer("apply", "--moved", status=2)
    repository.git("reset", "--soft", "HEAD^")
    repository.renamer("apply", "--moved", "--commit")
    assert "Nothing to change" in repository.renamer("apply", "--moved", "--commit")
