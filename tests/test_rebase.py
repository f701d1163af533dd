"""Carrying a branch across rename commits."""

import json
import re

import pytest
from repositories import PROJECT, Repository

EDITED = PROJECT["app/main.cc"].replace("1, 2", "3, 4")
ADDED = '#include "lib/util.h"\nint twice(int a) { return old_sum(a, a); }\n'


def renamed(text):
    return text.replace("old_sum", "new_sum").replace("lib/util.h", "core/sums.h")


@pytest.fixture
def repository(tmp_path):
    """On `main`, with a branch `topic` that edits a line to be renamed and adds a use."""
    repository = Repository.create(tmp_path / "repository")
    repository.git("switch", "-qc", "topic")
    author = ("--author=Author <author@example.invalid>", "--date=2020-02-02T02:02:02+02:00")
    repository.commit({"app/main.cc": EDITED}, "Call old_sum anew\n\n#1 is why, é.", *author)
    repository.commit({"app/twice.cc": ADDED}, "fixup! Call old_sum anew")
    repository.git("switch", "-q", "main")
    return repository


def rename_upstream(repository, *arguments):
    repository.renamer("apply", "--commit", *arguments)
    repository.git("switch", "-q", "topic")


def history(repository):
    return repository.git("log", "--format=%an %ae %ai %B", "main..topic")


def assert_carried(repository):
    assert repository.git("show", "topic:app/main.cc") == renamed(EDITED).strip()
    assert repository.git("show", "topic:app/twice.cc") == renamed(ADDED).strip()
    assert repository.git("branch", "--show-current") == "topic"
    assert repository.git("rev-list", "topic..main") == ""
    assert repository.status() == []


def test_the_rename_causes_no_conflict_where_git_has_one(repository):
    repository.git("config", "rebase.autoSquash", "true")
    repository.git("config", "rebase.missingCommitsCheck", "error")
    rename_upstream(repository)
    before, original = history(repository), repository.git("rev-parse", "HEAD")
    assert "CONFLICT" in repository.git("rebase", "main", status=1)
    repository.git("rebase", "--abort")
    repository.renamer("rebase", "main")
    assert_carried(repository)
    assert history(repository) == before
    assert repository.git("rev-parse", "ORIG_HEAD") == original
    assert "old_sum" not in repository.git("diff", "main", "topic~")


def test_several_renames_with_other_work_between(repository):
    repository.renamer("apply", "--commit", "old_sum", "mid_sum")
    repository.commit({"notes.txt": "later\n"})
    repository.renamer("apply", "--commit", "mid_sum", "new_sum")
    repository.git("mv", "lib", "core")
    repository.git("mv", "core/util.h", "core/sums.h")
    rename_upstream(repository, "--moved")
    repository.renamer("rebase", "main")
    assert_carried(repository)
    assert repository.read("notes.txt") == "later\n"


def test_renames_that_were_squashed_into_upstream(repository):
    repository.git("switch", "-qc", "rename")
    repository.renamer("apply", "--commit", "old_sum", "mid_sum")
    repository.renamer("apply", "--commit", "mid_sum", "new_sum")
    repository.renamer("apply", "--commit")
    repository.git("switch", "-q", "main")
    repository.git("merge", "--squash", "rename")
    repository.git("commit", "--no-edit")
    repository.git("switch", "-q", "topic")
    repository.renamer("rebase", "main")
    assert_carried(repository)


@pytest.mark.parametrize("abbreviated", ["false", "true"])
@pytest.mark.parametrize("merge", ["--ff-only", "--no-ff"])
def test_a_reverted_rename_is_not_replayed(repository, merge, abbreviated):
    repository.git("config", "revert.reference", abbreviated)
    repository.git("switch", "-qc", "rename")
    repository.renamer("apply", "--commit")
    repository.git("switch", "-q", "main")
    repository.git("merge", merge, "--no-edit", "rename")
    repository.git("revert", "--no-edit", "-m1", "HEAD")
    repository.git("switch", "-q", "topic")
    repository.renamer("rebase", "main")
    assert repository.read("app/twice.cc") == ADDED
    repository.git("switch", "-q", "main")
    repository.git("revert", "--no-edit", "HEAD")
    repository.git("switch", "-q", "topic")
    repository.renamer("rebase", "main")
    assert_carried(repository)


def test_a_rename_of_something_newer_than_the_branch(repository):
    repository.commit({"newer.cc": "int newer_name;\n"})
    rename_upstream(repository, "newer_name", "newest_name")
    repository.renamer("rebase", "main")
    assert repository.read("newer.cc") == "int newest_name;\n"


def test_a_swap_is_made_once(repository):
    repository.git("switch", "-q", "topic")
    repository.git("branch", "-f", "main")
    more = ADDED.replace("int twice(int a)", "int twice(int a);\nint more(int a)")
    repository.commit({"app/more.cc": more + "int y = twice(1);\n"})
    repository.git("switch", "-q", "main")
    rule = '[[rename]]\nsymbol = "{}"\nto = "{}"\n'
    repository.commit({"renamer.toml": rule.format("old_sum", "twice") + rule.format("twice", "old_sum")})
    rename_upstream(repository)
    for _ in range(2):
        repository.renamer("rebase", "main")
        assert repository.read("app/more.cc").endswith("return twice(a, a); }\nint y = old_sum(1);\n")


def test_a_swap_that_the_branch_already_holds_is_not_made_again(tmp_path):
    rule = '[[rename]]\nsymbol = "{}"\nto = "{}"\n'
    rules = rule.format("left", "right") + rule.format("right", "left")
    repository = Repository.create(tmp_path, {"a.h": "int left;\nlong right;\n", "renamer.toml": rules})
    repository.renamer("apply", "--commit")
    repository.git("switch", "-qc", "topic")
    repository.commit({"use.cc": '#include "a.h"\nlong x = left;\n'})
    repository.git("switch", "-q", "main")
    repository.commit({"notes.txt": ""}, "Swap", "--amend", "-m", repository.git("log", "-1", "--format=%B"))
    repository.git("switch", "-q", "topic")
    repository.renamer("rebase", "main")
    assert repository.git("diff", "--name-only", "main") == "use.cc"
    assert repository.read("use.cc").endswith("x = left;\n")


def test_a_commit_that_made_the_same_rename_is_dropped(repository):
    rename_upstream(repository)
    before = history(repository)
    repository.renamer("apply", "--commit")
    repository.renamer("rebase", "main")
    assert_carried(repository)
    assert history(repository) == before


@pytest.mark.parametrize("way_out", ["--abort", "--continue"])
def test_a_true_conflict_stops_as_git_does(repository, way_out):
    repository.commit({"app/main.cc": PROJECT["app/main.cc"].replace("1, 2", "5, 6")})
    rename_upstream(repository)
    before = repository.state()
    assert "CONFLICT" in repository.renamer("rebase", "main", status=1)
    assert repository.status() == ["UU app/main.cc"]
    assert "old_sum(" not in repository.read("app/main.cc")
    assert "in progress" in repository.renamer("rebase", "main", status=1)
    repository.git("checkout", "--theirs", "app/main.cc")
    repository.git("add", "app/main.cc")
    repository.git("rebase", way_out)
    if way_out == "--abort":
        assert repository.state() == before
        assert repository.git("branch", "--show-current") == "topic"
    else:
        assert_carried(repository)


def test_a_branch_that_takes_the_new_name_is_refused(repository):
    rename_upstream(repository)
    repository.commit({"app/twice.cc": ADDED + "int new_sum(int a, int b) { return 0; }\n"})
    before = repository.state()
    assert "new_sum" in repository.renamer("rebase", "main", status=1)
    assert repository.state() == before


def test_a_clash_that_upstream_cleared_first_takes_two_steps(tmp_path):
    clashes = {
        "lib/old.cc": '#include "lib/util.h"\nint new_sum(int a, int b);\n',
        "core/sums.h": "// stale\n",
    }
    repository = Repository.create(tmp_path)
    repository.commit(clashes)
    repository.git("switch", "-qc", "topic")
    repository.commit({"app/main.cc": EDITED, "app/twice.cc": ADDED})
    repository.git("switch", "-q", "main")
    repository.git("rm", "-q", *clashes)
    repository.commit({})
    rename_upstream(repository)
    advice = re.search(r"`git rebase (\w+\^)`", repository.renamer("rebase", "main", status=1))
    repository.git("rebase", advice[1])
    repository.renamer("rebase", "main")
    assert_carried(repository)


def test_a_branch_that_has_merged_upstream_before(repository):
    repository.commit({"notes.txt": "later\n"})
    repository.git("switch", "-q", "topic")
    repository.git("merge", "--no-edit", "main")
    repository.commit({"notes.txt": "later still\n"})
    repository.git("switch", "-q", "main")
    rename_upstream(repository)
    repository.renamer("rebase", "main")
    assert_carried(repository)
    assert repository.read("notes.txt") == "later still\n"


def test_in_a_sparse_checkout(repository):
    rename_upstream(repository)
    repository.git("sparse-checkout", "set", "core")
    repository.renamer("rebase", "main")
    assert_carried(repository)


def test_uncommitted_work_is_not_lost(repository):
    rename_upstream(repository)
    repository.write({"notes.txt": "unsaved\n"})
    before = repository.state()
    assert "unstaged changes" in repository.renamer("rebase", "main", status=1)
    assert repository.state() == before


def test_line_ends_are_stored_as_git_would(repository):
    rename_upstream(repository)
    repository.git("config", "core.autocrlf", "true")
    for path in repository.git("ls-files").split():
        (repository.root / path).unlink()
    repository.git("checkout", "-q", ".")
    repository.renamer("rebase", "main")
    assert_carried(repository)


def test_a_branch_with_no_commits_of_its_own(repository):
    repository.git("branch", "-f", "topic", "main")
    rename_upstream(repository)
    assert repository.renamer("rebase", "main", TERM="xterm").startswith("Successfully")
    assert repository.git("rev-parse", "topic") == repository.git("rev-parse", "main")


def test_json_and_quiet(repository):
    rename_upstream(repository)
    result = json.loads(repository.renamer("rebase", "main", "--format", "json"))
    assert (result["finished"], len(result["crossed"])) == (True, 1)
    assert repository.renamer("rebase", "main", "-q") == ""


def test_an_unknown_upstream(repository):
    assert "names no commit" in repository.renamer("rebase", "nowhere", status=2)


CLASSES = "class Job:\n    def run(self): ...\nclass Other:\n    def run(self): ...\n"
USES = "def first(job):\n    job.run()\n    return 1\n\n\ndef second(other):\n    other.run()\n    return 2\n"


@pytest.fixture
def answered(tmp_path):
    """Upstream has renamed `job.run()` and kept `other.run()`."""
    repository = Repository.create(tmp_path / "repository", {"jobs.py": CLASSES, "uses.py": USES})
    repository.git("branch", "topic")
    repository.renamer("apply", "--commit", "-i", "jobs.Job.run", "start", stdin=b"r\nk\n")
    repository.git("switch", "-q", "topic")
    return repository


def test_upstream_answers_are_replayed(answered):
    answered.commit({"uses.py": USES.replace("return ", "return -")})
    answered.renamer("rebase", "main")
    assert answered.read("uses.py") == USES.replace("return ", "return -").replace("job.run", "job.start")


@pytest.mark.parametrize("name", ["job", "thing"])
def test_a_new_undecided_use_needs_an_answer(answered, name):
    answered.commit({"uses.py": f"{USES}\n\ndef third({name}):\n    {name}.run()\n"})
    before = answered.state()
    assert "uses.py:12" in answered.renamer("rebase", "main", status=1)
    assert answered.state() == before
    answered.renamer("rebase", "main", "--undecided", "rename")
    assert answered.read("uses.py").endswith(f"{name}.start()\n")
    assert "other.run()" in answered.read("uses.py")


def test_the_recorded_undecided_option_is_replayed(tmp_path):
    repository = Repository.create(tmp_path, {"jobs.py": CLASSES, "uses.py": USES})
    repository.git("branch", "topic")
    rename_upstream(repository, "--undecided", "rename", "jobs.Job.run", "start")
    repository.commit({"uses.py": USES.replace("job.run()", "print(job.run())")})
    assert "uses.py:2" in repository.renamer("rebase", "main")
    assert "print(job.start())" in repository.read("uses.py")
