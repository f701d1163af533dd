"""Commands, options and exit status."""

import json
import os
import subprocess
import sys
from importlib.metadata import version

import pytest
from command_line import ENVIRONMENT, RENAMER, Checkout

RULES = '[[rename]]\nsymbol = "geo::area_of"\nto = "surface"\n'
FILES = {
    "renamer.toml": RULES,
    "src/shape.h": "#pragma once\nnamespace geo {\nint area_of(int side);\n}\n",
    "src/main.cc": '#include "shape.h"\n/* é */ int main() { return geo::area_of(2); }\n'
    'auto key = "area_of";\n',
}
STRAY = '#include "shape.h"\nint stray = geo::area_of(1);\n'


@pytest.fixture
def checkout(tmp_path):
    return Checkout.create(tmp_path / "project", FILES)


@pytest.fixture
def renamed(checkout):
    checkout.call("apply", "--commit")
    return checkout


def test_diff_prints_the_patch_and_the_summary_apart(checkout):
    done = checkout.call("diff")

    assert done.stdout.startswith("diff --git a/src/main.cc b/src/main.cc\n")
    assert "2 edits: code 2" in done.stderr
    assert 'src/main.cc:3:13: auto key = "area_of";' in done.stderr
    assert "\x1b" not in done.stdout + done.stderr
    assert checkout.status() == []


def test_json_accounts_for_every_occurrence(checkout):
    report = json.loads(checkout.call("diff", "--format", "json").stdout)

    use = {"path": "src/main.cc", "line": 2, "column": 34, "old": "area_of", "new": "surface", "kind": "code"}
    assert report["edits"][0] == use | {"rule": 0}
    assert [(item["line"], item["column"], item["old"]) for item in report["left"]] == [(3, 13, "area_of")]
    assert report["moves"] == report["undecided"] == report["conflicts"] == []


def test_saved_reports_are_not_renamed(checkout):
    names = "src/shape.h", "src/form.h"
    patch = checkout.call("diff", *names, "--html", "review.html").stdout
    checkout.write({"a.patch": patch, "plan.json": checkout.call("diff", *names, "--format", "json").stdout})

    assert checkout.call("diff", *names).stdout == patch
    checkout.call("apply", "--commit")


def test_shared_options_stand_on_either_side_of_the_command(checkout):
    checkout.write({"other.toml": RULES.replace("surface", "extent")})
    options = ("-C", "project", "-r", "other.toml", "-j", "1", "-q")

    before, after = checkout.call(*options, "diff", folder=".."), checkout.call("diff", *options, folder="..")

    assert "+int extent(int side);" in before.stdout
    assert (before.stdout, before.stderr) == (after.stdout, "")


@pytest.mark.parametrize(
    ("folder", "arguments", "moves", "new"),
    [
        ("", ("area_of", "extent"), [], "extent"),
        ("", ("--words", "Area", "Extent"), [], "extent_of"),
        ("", ("src/shape.*", "src/form.*"), ["src/form.h"], "form"),
        ("src", ("shape.h", "form.h"), ["src/form.h"], "form"),
        ("src", ("src/shape.h", "src/form.h"), ["src/form.h"], "form"),
        ("src", ("shape.h", "../lib/"), ["lib/shape.h"], "lib/"),
    ],
)
def test_old_and_new_replace_the_rules(checkout, folder, arguments, moves, new):
    report = json.loads(checkout.call("diff", "--format", "json", *arguments, folder=folder).stdout)

    assert [move["to"] for move in report["moves"]] == moves
    assert report["edits"] and all(new in edit["new"] for edit in report["edits"])


def test_a_move_can_be_asked_for_twice(checkout):
    checkout.call("apply", "shape.h", "form.h", folder="src")

    assert "Nothing to change" in checkout.call("apply", "shape.h", "form.h", folder="src").stdout


def test_an_ignored_file_does_not_make_a_symbol_a_path(checkout):
    checkout.write({".gitignore": "area_of\n", "area_of": "a built program"})

    assert "+int extent(int side);" in checkout.call("diff", "area_of", "extent").stdout


def test_moved_repairs_a_plain_git_mv(checkout):
    checkout.git("mv", "src/shape.h", "src/form.h")

    checkout.call("apply", "--moved", "--commit", "-m", "Call it form")

    assert checkout.read("src/main.cc").startswith('#include "form.h"')
    assert checkout.status() == []
    assert checkout.git("log", "-1", "--format=%s") == "Call it form"


def test_a_conflict_shows_both_places_and_no_patch(checkout):
    checkout.write({"src/more.h": '#include "shape.h"\nnamespace geo { int surface; }\n'})

    done = checkout.call("diff", "-q", status=1)

    assert done.stdout == ""
    assert "int area_of(int side);" in done.stderr and "namespace geo { int surface; }" in done.stderr
    assert "renamer.toml:1" in done.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        (),
        ("diff", "only_one"),
        ("diff", "--words"),
        ("apply", "", "new"),
        ("apply", "src", ""),
        ("diff", "nowhere.h", "new.h"),
        ("diff", "--moved", "a", "b"),
        ("apply", "-m", "no commit"),
        ("diff", "--format", "github"),
        ("diff", "-j", "0"),
        ("-C", "nowhere", "diff"),
        ("diff", "-r", "nowhere.toml"),
        ("check", "../outside.cc"),
        ("check", "src/nowhere.cc"),
    ],
)
def test_bad_usage(checkout, arguments):
    assert checkout.call(*arguments, status=2).stderr
    assert checkout.status() == []


def test_bad_rules_name_the_file_the_line_and_the_fix(checkout):
    checkout.write({"renamer.toml": RULES + "alais = true\n"})

    done = checkout.call("apply", "--format", "json", status=2)

    assert (
        done.stderr
        == "renamer.toml:4: error: unknown key `alais` in [[rename]]\n  fix: did you mean `alias`?\n"
    )
    assert json.loads(done.stdout)["error"]["line"] == 4


def test_a_page_that_cannot_be_written_stops_apply(checkout):
    assert "nowhere/page.html" in checkout.call("apply", "--html", "nowhere/page.html", status=1).stderr
    assert checkout.status() == []


def test_a_failed_build_applies_nothing_unless_it_is_skipped(checkout):
    checkout.write({"renamer.toml": RULES + '[verify]\nbuild = "grep -q area_of src/shape.h"\n'})

    report = json.loads(checkout.call("apply", "--format", "json", status=1).stdout)
    assert (report["applied"], report["verification"]["passed"]) == (False, False)
    assert "area_of" in checkout.read("src/shape.h")

    checkout.call("apply", "--no-verify")
    assert "surface" in checkout.read("src/shape.h")


def test_a_commit_that_would_be_refused_starts_no_build(checkout, tmp_path):
    rules = RULES + f'[verify]\nbuild = "touch {tmp_path}/built"\n'
    checkout.write({"renamer.toml": rules, "src/main.cc": FILES["src/main.cc"] + "// unsaved\n"})

    assert "src/main.cc" in checkout.call("apply", "--commit", status=1).stderr
    assert not (tmp_path / "built").exists()


@pytest.mark.parametrize("added", ["", "# a new line\n"])
def test_a_commit_says_when_it_leaves_the_rules_uncommitted(checkout, added):
    checkout.write({"renamer.toml": RULES + added})

    assert ("Commit renamer.toml too" in checkout.call("apply", "--commit").stdout) == bool(added)


def test_check_reports_a_name_that_comes_back(renamed):
    assert renamed.call("check").stdout == ""
    renamed.write({"src/a,b.cc": STRAY})

    line = "src/a,b.cc:2:18: `area_of` should be `surface` (renamer.toml:1)\n"
    assert renamed.call("check", status=1).stdout == line
    assert renamed.call("check", "a,b.cc", folder="src", status=1).stdout == line
    assert renamed.call("check", "src", status=1).stdout == line
    assert renamed.call("check", "src/main.cc").stdout == ""
    annotation = renamed.call("check", "--format", "github", status=1).stdout
    assert annotation.startswith("::error file=src/a%2Cb.cc,line=2,col=18,title=renamer::`area_of` should")


def test_check_staged_reads_the_index(renamed):
    renamed.write({"src/new.cc": STRAY})
    renamed.call("check", "--staged")

    renamed.git("add", "src/new.cc")
    renamed.call("check", "--staged", "--fix", status=1)
    assert "surface" in renamed.read("src/new.cc")
    renamed.call("check", "--staged", status=1)


def test_fix_mends_only_the_named_files(renamed):
    renamed.write({"src/a.cc": STRAY, "src/b.cc": STRAY})

    renamed.call("check", "--fix", "src/a.cc")

    assert (renamed.read("src/a.cc"), renamed.read("src/b.cc")) == (
        STRAY.replace("area_of", "surface"),
        STRAY,
    )


def test_fix_does_not_hide_what_is_undecided(checkout):
    checkout.write({"shape.proto": "int32 area_of = 1;\n"})

    assert "shape.proto:1:7: undecided" in checkout.call("check", "--fix", status=1).stdout
    assert checkout.status() == ["?? shape.proto"]


def test_fix_never_makes_half_a_rename(checkout):
    checkout.call("check", "--fix", "src/main.cc")

    assert checkout.status() == [" M src/main.cc", " M src/shape.h"]


def test_colour_only_on_a_terminal_that_wants_it(checkout):
    assert "\x1b[32m+int surface(int side);" in checkout.on_terminal("diff")
    assert "\x1b[3" not in checkout.on_terminal("diff", NO_COLOR="1")


def test_source_text_cannot_command_the_terminal(checkout):
    checkout.write({"src/odd.cc": '/* \x1b]0;title\x07 */ auto other = "area_of";\n' + STRAY})

    screen = checkout.on_terminal("diff")

    assert screen.count("]0;title") == 2
    assert "\x1b]" not in screen and "\x07" not in screen


def test_a_closed_pipe_is_quiet_and_the_work_is_done(checkout):
    reader, writer = os.pipe()
    os.close(reader)

    done = subprocess.run((*RENAMER, "apply"), cwd=checkout.root, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)

    assert (done.returncode, done.stderr) == (0, b"")
    assert "surface" in checkout.read("src/shape.h")


def test_the_summary_of_a_large_rename_fits_a_screen(tmp_path):
    names = [f"name_{number}" for number in range(40)]
    files = {f"src/{name}.cc": f'int {name};\nauto key = "{name}";\n' for name in names}
    rules = "".join(f'[[rename]]\nsymbol = "{name}"\nto = "new_{name}"\nfiles = true\n' for name in names)
    checkout = Checkout.create(tmp_path, files | {"renamer.toml": rules})

    assert len(checkout.call("diff").stderr.splitlines()) <= 40
    assert checkout.call("diff", "-v").stderr.count("auto key") == len(names)


def test_check_imports_nothing_heavy(renamed):
    command = (sys.executable, "-X", "importtime", "-m", "renamer", "check", "src/shape.h")
    listing = subprocess.run(command, cwd=renamed.root, capture_output=True, text=True, check=True).stderr

    imported = {line.rpartition("|")[2].strip() for line in listing.splitlines()}
    assert not imported & {"git", "jinja2", "libcst", "rich", "tomlkit"}


def test_version(checkout):
    assert checkout.call("--version").stdout == f"renamer {version('renamer')}\n"


def test_bash_completes_commands_and_options():
    script = """
        eval "$(renamer completion bash)"
        COMP_WORDS=(renamer reb); COMP_CWORD=1; _renamer_completion renamer
        COMP_WORDS=(renamer diff --undecided k); COMP_CWORD=3; _renamer_completion renamer
        echo "${COMPREPLY[@]}"
    """

    assert subprocess.check_output(("bash", "-c", script), env=ENVIRONMENT, text=True) == "rebase keep\n"
