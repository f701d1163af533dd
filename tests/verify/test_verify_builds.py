"""Each way to build a project, what is rebuilt, and what counts as a pass."""

import json
import subprocess

import pytest
from verifying import needs, outcomes

from renamer.api import Project
from renamer.model import EditKind
from renamer.report.verification import as_json, render
from renamer.verify.run import verify
from renamer.verify.toolchain import build_environment

SOURCES = {
    "include/lib/area.h": "int area(int side);\n",
    "include/lib/all.h": '#include "area.h"\n',
    "src/area.cc": '#include "lib/area.h"\nint area(int side) { return side * side; }\n',
    "src/main.cc": "#include <lib/all.h>\nint main() { return area(2) - 4; }\n",
    "src/other.cc": "int other() { return 1; }\n",
}
REACHED = {"src/area.cc": "identical", "src/main.cc": "identical"}
CMAKE = "cmake_minimum_required(VERSION 3.18)\nproject(p CXX)\ninclude_directories(include)\n"
MAKEFILE = "app: src/area.o src/main.o src/other.o\n\tc++ -o $@ $^\n%.o: %.cc\n\tc++ -Iinclude -c -o $@ $<\n"


def database(sample, *flags, files=("src/area.cc", "src/main.cc", "src/other.cc")):
    entries = [
        {
            "directory": str(sample.root / "out"),
            "file": f"../{file}",
            "arguments": [
                "c++",
                "-I../include",
                *flags,
                "-MD",
                "-MF",
                "x.d",
                "-o",
                "x.o",
                "-c",
                f"../{file}",
            ],
        }
        for file in files
    ]
    sample.write({"out/compile_commands.json": json.dumps(entries)})


def test_with_no_build_the_reached_files_are_compiled_directly(sample):
    sample.write(SOURCES | {"include/lib/alone.h": "inline int twice(int area) { return 2 * area; }\n"})

    found = sample.verify({"area": "surface"}, {"include/lib/area.h": "include/lib/surface.h"})

    assert found.passed
    assert "compiled directly" in found.method
    assert outcomes(found.units) == REACHED | {"include/lib/alone.h": "identical"}


def test_a_database_is_mapped_through_the_moves(sample):
    sample.write(SOURCES)
    database(sample)
    moves = {path: path.replace("include/", "api/").replace("area.cc", "Area.cc") for path in SOURCES}

    found = sample.verify(moves={old: new for old, new in moves.items() if old != new})

    assert outcomes(found.units) == REACHED | {"src/other.cc": "identical"}


def test_a_database_keeps_ignored_headers_and_follows_definitions(sample):
    subprocess.run(["git", "init", "-q", sample.root], check=True)
    source = '#include "config.h"\n#ifdef FAST\nint speed() { return SPEED; }\n#endif\n'
    sample.write({"a.cc": source, ".gitignore": "out/\n", "out/config.h": "#define SPEED 2\n"})
    sample.write({"flags.mk": "CXXFLAGS = -DFAST\n", "out/more.rsp": "-I . -DFAST"})
    database(sample, "@more.rsp", files=["a.cc"])

    found = sample.verify(texts=[("FAST", "QUICK", EditKind.CODE)])

    assert outcomes(found.units) == {"a.cc": "identical"}


def test_a_missed_include_is_traced_to_its_file_and_rule(sample):
    sample.write(SOURCES)
    database(sample)
    moves = {"include/lib/area.h": "include/lib/shape.h", "src/area.cc": "src/shape.cc"}

    found = sample.verify(
        moves=moves, texts=[("area.h", "shape.h", EditKind.INCLUDE)], missing=["src/area.cc"]
    )

    assert outcomes(found.units) == {"src/area.cc": "failed", "src/main.cc": "identical"}
    assert "src/area.cc:1: error: lib/area.h: No such file" in render(found)
    assert "caused by `path include/lib/area.h -> include/lib/shape.h` at renamer.toml" in render(found)
    assert as_json(found)["units"][0]["problems"][0]["line"] == 1


def test_a_use_that_declares_the_name_itself_is_caught_without_a_linker(sample):
    sample.write({"a.cc": "int seed() { return 4; }\n", "b.cc": "int seed();\nint f() { return seed(); }\n"})

    for missed in ("a.cc", "b.cc"):
        found = sample.verify({"seed": "start"}, missing=[missed])

        assert outcomes(found.steps) == {"link": "failed"}
        assert found.steps[0].problems[0].path == "b.cc"


def test_a_unit_that_failed_before_is_neither_blamed_nor_counted(sample):
    sample.write({"bad.cc": "#include <no/such.h>\nint size;\n"})
    assert outcomes(sample.verify({"size": "length"}).checks) == {
        "bad.cc": "not checked",
        "coverage": "failed",
    }

    sample.write({"good.cc": "extern int size;\nint f() { return size; }\n"})
    found = sample.verify({"size": "length"})

    assert found.passed
    assert outcomes(found.units) == {"bad.cc": "not checked", "good.cc": "identical"}


def test_a_missing_compiler_is_never_a_pass(sample):
    entries = [
        {"directory": ".", "file": f, "command": f"{c} -c {f}"}
        for f, c in (("a.cc", "c++"), ("b.cc", "no++"))
    ]
    sample.write(
        {"a.cc": "int n;\n", "b.cc": "extern int n;\n", "compile_commands.json": json.dumps(entries)}
    )

    found = sample.verify({"n": "m"})

    assert outcomes(found.checks) == {"a.cc": "identical", "b.cc": "not checked", "compiler": "failed"}


def test_before_results_are_kept_until_what_they_read_changes(sample):
    sample.write(SOURCES)
    database(sample)

    first = sample.verify({"side": "edge"})
    assert (first.reused, first.unreached) == (0, 1)
    assert sample.verify({"side": "length"}).reused == 2
    sample.write({"include/lib/all.h": "#define area(x) 4\n#include <lib/area.h>\n#error broken\n"})
    found = sample.verify({"side": "length"})

    assert (found.reused, outcomes(found.units)["src/main.cc"]) == (1, "not checked")


def test_own_commands_build_and_test_but_give_nothing_to_compare(sample):
    sample.write(SOURCES | {"Makefile": MAKEFILE})

    found = sample.verify({"side": "edge"}, build="make", test="./app && echo all good")

    assert found.passed
    assert "built, not compared" in render(found)
    assert "| all good" in render(found)


def test_own_commands_are_compared_with_a_database(sample):
    sample.write(SOURCES | {"Makefile": MAKEFILE})
    database(sample)

    assert outcomes(sample.verify({"side": "edge"}, build="make").units) == REACHED


def test_only_reached_units_are_built_again(sample, tmp_path):
    sample.write(SOURCES | {"Makefile": MAKEFILE + f"\techo $< >> {tmp_path}/log\n"})

    for new in ("edge", "length"):
        assert sample.verify({"side": new}, build="make").passed

    built = (tmp_path / "log").read_text().split()
    assert (built.count("src/other.cc"), built.count("src/main.cc")) == (1, 3)


def test_stale_objects_do_not_hide_a_broken_build(sample):
    sample.write(SOURCES | {"Makefile": MAKEFILE})

    assert outcomes(sample.verify(moves={"src/other.cc": "src/Other.cc"}, build="make").steps) == {
        "build": "failed"
    }
    found = sample.verify(texts=[("area(", "size(", EditKind.CODE)], missing=["src/main.cc"], build="make")
    assert found.steps[0].problems[0][:2] == ("src/main.cc", 2)


def test_a_test_that_fails_is_a_failure_and_says_whether_it_did_before(sample):
    sample.write({"a.py": "def first(): ...\n"})

    assert "fails after the rename" in render(sample.verify({"first": "second"}, test="grep first a.py"))
    found = sample.verify({"first": "second"}, test="false")
    assert not found.passed
    assert "fails without the rename too" in render(found)


@needs("cmake", "ninja")
def test_cmake_generates_headers_and_compiles_only_what_is_reached(sample):
    listed = """
        configure_file(limit.h.in limit.h)
        add_custom_command(OUTPUT made.h COMMAND ${CMAKE_COMMAND} -E touch made.h)
        add_executable(app src/area.cc src/main.cc src/other.cc src/limit.cc made.h)
        target_include_directories(app PRIVATE ${CMAKE_BINARY_DIR})
    """
    limit = '#include "limit.h"\n#include "made.h"\nint limit() { return most(1); }\n'
    template = "inline int most(int side) { return side; }\n"
    sample.write(SOURCES | {"CMakeLists.txt": CMAKE + listed, "src/limit.cc": limit, "limit.h.in": template})

    found = sample.verify({"side": "edge"})

    assert (outcomes(found.units), found.unreached) == (REACHED | {"src/limit.cc": "identical"}, 1)


@needs("cmake")
def test_a_file_that_several_targets_compile_is_listed_once_with_its_worst_verdict(sample):
    listed = """
        add_library(plain OBJECT src/area.cc src/other.cc src/limit.cc)
        add_library(capped OBJECT src/area.cc src/other.cc src/limit.cc)
        target_compile_definitions(capped PRIVATE CAPPED)
        add_library(broken OBJECT src/area.cc)
        target_compile_options(broken PRIVATE -include absent.h)
    """
    limit = "int side = 1;\n#ifdef CAPPED\nint most(int edge) { return side + edge; }\n#endif\n"
    sample.write(SOURCES | {"CMakeLists.txt": CMAKE + listed, "src/limit.cc": limit})

    found = sample.verify({"side": "edge"})

    assert [check[:2] for check in found.units] == [
        ("src/area.cc", "identical"),
        ("src/limit.cc", "different"),
    ]
    assert found.units[0].detail.startswith("in another target, it did not compile before the rename")
    assert found.unreached == 1


@needs("cmake")
def test_a_source_that_cmake_misses_is_traced_to_its_line(sample):
    sample.write(SOURCES | {"CMakeLists.txt": CMAKE + "add_library(p src/area.cc src/other.cc)\n"})

    problem = sample.verify(moves={"src/other.cc": "src/more.cc"}).steps[0].problems[0]

    assert problem[:3] == ("CMakeLists.txt", 4, "Cannot find source file: src/other.cc")
    assert "src/other.cc -> src/more.cc" in problem.rule


@needs("cmake")
def test_a_source_that_leaves_a_glob_is_a_failure(sample):
    sample.write(
        SOURCES | {"CMakeLists.txt": CMAKE + "file(GLOB all src/*.cc)\nadd_executable(app ${all})\n"}
    )

    found = sample.verify(moves={"src/other.cc": "misc/other.cc"})

    assert outcomes(found.units) == {"src/other.cc": "failed"}


@needs("cmake")
@pytest.mark.parametrize("folder", ["build", "."])
def test_a_configured_folder_that_git_does_not_ignore_is_not_built_in(sample, folder):
    sample.write(SOURCES | {"CMakeLists.txt": CMAKE + "add_library(p src/area.cc)\n"})
    for command in (["git", "init", "-q"], ["cmake", "-B", folder]):
        subprocess.run(command, cwd=sample.root, env=build_environment(), check=True, capture_output=True)

    assert not sample.verify({"side": "edge"}, build=f"make -C {folder}").passed
    assert sample.verify({"side": "edge"}, build=f"cmake -B {folder} && make -C {folder}").passed


def git(folder, *arguments):
    identity = ["-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def commit_all(folder):
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(folder, *arguments)


def test_moves_already_made_are_compared_with_the_tree_before_them(sample):
    sample.write(SOURCES)
    commit_all(sample.root)
    git(sample.root, "mv", "include/lib/area.h", "include/lib/shape.h")
    project = Project(sample.root)
    tree, rules, plan, _, moved = project.plan_moved(project.load_rules(required=False))

    assert outcomes(verify(tree, rules, plan, jobs=1, progress=False, moved=moved).units) == REACHED


def test_submodules_are_copied(sample):
    sample.write({"a.py": "first = 1\n", "vendor/kept.h": ""})
    commit_all(sample.root / "vendor")
    git(sample.root, "init")
    git(sample.root, "submodule", "add", "./vendor", "vendor")

    assert sample.verify({"first": "second"}, build="test -f vendor/kept.h").passed


LOAD_ORDER = {
    "src/table.cc": "int* table = new int(7);\n",
    "src/use_table.cc": "extern int* table;\nint first = *table;\n",
}


@needs("cmake")
def test_a_changed_load_order_is_caught_and_names_the_moved_file(sample):
    sample.write(
        LOAD_ORDER | {"CMakeLists.txt": CMAKE + "file(GLOB all src/*.cc)\nadd_library(p SHARED ${all})\n"}
    )

    assert outcomes(sample.verify(moves={"src/use_table.cc": "src/user.cc"}).libraries) == {
        "build/libp.so": "passed"
    }
    found = sample.verify(moves={"src/use_table.cc": "src/UseTable.cc"})

    assert not found.passed
    assert outcomes(found.units) == {"src/use_table.cc": "identical"}
    assert found.libraries[0].detail == (
        "no longer loads: loading ends in SIGSEGV; "
        "the static initialisers of these moved files changed order: "
        "src/use_table.cc -> src/UseTable.cc"
    )


def test_libraries_of_own_commands_are_loaded(sample, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    sample.write(LOAD_ORDER | {"gone.cc": "extern int nowhere;\nint copy = nowhere;\n"})
    build = "c++ -shared -fPIC -o libp.so src/*.cc && c++ -shared -fPIC -o plugin.so gone.cc"

    found = sample.verify(moves={"src/use_table.cc": "src/UseTable.cc"}, build=build)

    assert outcomes(found.libraries) == {"libp.so": "failed", "plugin.so": "not checked"}


def test_a_build_cannot_reach_the_users_files_through_a_link(sample):
    sample.write({"a.py": "first = 1\n", "data/kept.txt": "mine\n"})
    (sample.root / "link").symlink_to(sample.root / "data")

    assert sample.verify(
        {"first": "second"}, build="grep -q . link/kept.txt && echo new > link/kept.txt"
    ).passed


def test_python_compiles_and_its_imports_resolve(sample):
    user = "import numpy\nfrom pkg.io import load\nfrom pkg import _native\n"
    sample.write({"pkg/__init__.py": "", "pkg/io.py": "def load(): ...\n", "user.py": user})

    assert outcomes(sample.verify({"load": "read"}).checks) == {"pkg/io.py": "passed", "user.py": "passed"}
    for found in (
        sample.verify({"load": "read"}, missing=["user.py"]),
        sample.verify(moves={"pkg/io.py": "pkg/files.py"}),
    ):
        assert outcomes(found.checks) == {"pkg/io.py": "passed", "user.py": "failed"}
        assert [problem[:2] for problem in found.python[1].problems] == [("user.py", 2)]


def test_python_that_no_longer_compiles_is_a_failure(sample):
    sample.write({"a.py": "def f(a, b): ...\n", "old.py": "print a\n"})

    assert outcomes(sample.verify({"a": "b"}).checks) == {"a.py": "failed", "old.py": "not checked"}


def test_python_does_not_vouch_for_cpp(sample):
    sample.write({"a.py": "size = 1\n", "a.cc": "#error no\nint size;\n"})

    assert not sample.verify({"size": "length"}).passed
