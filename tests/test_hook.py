"""The plain git hook and the pre-commit framework, each through `git commit`."""

import os
import sys
from pathlib import Path

import pytest
import yaml
from repositories import Repository

RULES = """\
[[rename]]
symbol = "lib::old_sum"
to = "new_sum"

[[rename]]
path = "kernels/*.cu"
case = "PascalCase"
"""
FILES = {"renamer.toml": RULES, "lib.h": "namespace lib { int new_sum(); }\n", "kernels/GoodName.cu": ""}
RETIRED = '#include "lib.h"\nint x = lib::old_sum();\n'
MENDED = RETIRED.replace("old_sum", "new_sum")
LOOKALIKES = 'struct S { int old_sum(); };\nint old_summary = S().old_sum();\nauto key = "old_sum";\n'
MANIFEST = Path(__file__).parent.parent / ".pre-commit-hooks.yaml"


@pytest.fixture
def repository(tmp_path):
    return Repository.create(tmp_path / "repository", FILES)


def use_framework(repository, hook_id):
    """Serve the real manifest from a local repository, with the installed renamer in place of a new one."""
    hooks = Repository.create(repository.root.with_name("hooks"), {MANIFEST.name: MANIFEST.read_text()})
    chosen = {"id": hook_id, "language": "system"}
    config = {"repos": [{"repo": str(hooks.root), "rev": hooks.git("rev-parse", "HEAD"), "hooks": [chosen]}]}
    repository.commit({".pre-commit-config.yaml": yaml.safe_dump(config)})
    env = {
        "PRE_COMMIT_HOME": str(repository.root.with_name("cache")),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }
    repository.run(sys.executable, "-m", "pre_commit", "install", **env)
    return env


@pytest.fixture(params=["plain", "framework"])
def env(request, repository):
    if request.param == "framework":
        return use_framework(repository, "renamer")
    repository.renamer("hook", "install")
    return {}


def commit(repository, files, env, *options, status=0):
    repository.write(files)
    repository.git("add", "--", *files)
    return repository.git("commit", "-m", "Change", *options, status=status, **env)


def test_a_retired_name_is_stopped_and_lookalikes_pass(repository, env):
    assert "use.cc:2:14:" in commit(repository, {"use.cc": RETIRED}, env, status=1)
    commit(repository, {"use.cc": MENDED, "other.cc": LOOKALIKES}, env)


def test_a_new_file_must_keep_the_convention(repository, env):
    assert "BadName.cu" in commit(repository, {"kernels/bad_name.cu": ""}, env, status=1)


def test_what_is_staged_counts(repository, env):
    commit(repository, {"use.cc": RETIRED}, env, status=1)
    repository.write({"use.cc": MENDED})
    repository.git("commit", "-m", "Change", status=1, **env)
    repository.git("add", "use.cc")
    repository.write({"use.cc": RETIRED, "untracked.cc": RETIRED})
    repository.git("commit", "-m", "Change", **env)
    assert repository.read("use.cc") == RETIRED


def test_a_rename_commit_passes_its_own_hook(repository, env):
    repository.write({"renamer.toml": RULES + '[[rename]]\npath = "lib.h"\nto = "sums.h"\n'})
    repository.git("commit", "-am", "Add a rule", "--no-verify")
    repository.renamer("apply", "--commit", **env)
    assert repository.git("ls-files", "*.h") == "sums.h"


@pytest.mark.parametrize("files", ["--all-files", "--files=use.cc"])
def test_the_framework_run_by_hand_checks_the_working_tree(repository, files):
    repository.commit({"use.cc": MENDED})
    env = use_framework(repository, "renamer")
    repository.write({"use.cc": RETIRED})
    assert "use.cc:2:14:" in repository.run(sys.executable, "-m", "pre_commit", "run", files, status=1, **env)


def test_the_fixing_hook_mends_and_the_next_commit_passes(repository):
    env = use_framework(repository, "renamer-fix")
    commit(repository, {"use.cc": RETIRED}, env, status=1)
    assert repository.read("use.cc") == MENDED
    repository.git("commit", "-am", "Change", **env)


def test_the_fixing_hook_does_not_let_a_bad_file_name_through(repository):
    env = use_framework(repository, "renamer-fix")
    commit(repository, {"kernels/bad_name.cu": "int x;\n"}, env, status=1)
    assert repository.read("kernels/BadName.cu") == "int x;\n"


@pytest.mark.parametrize("options", [["-a"], ["use.cc"]])
def test_the_index_that_git_names_is_the_one_read(repository, options):
    repository.commit({"use.cc": MENDED})
    repository.renamer("hook", "install")
    repository.write({"use.cc": RETIRED})
    assert "use.cc:2:14:" in repository.git("commit", "-m", "Change", *options, status=1)


def test_checking_takes_no_lock_and_writes_nothing(repository):
    repository.write({"use.cc": RETIRED})
    repository.git("add", "use.cc")
    repository.write({".git/index.lock": "", "lib.h": FILES["lib.h"]})
    index = (repository.root / ".git/index").read_bytes()
    assert "::error file=use.cc,line=2" in repository.renamer(
        "check", "--staged", "--format=github", status=1
    )
    assert (repository.root / ".git/index").read_bytes() == index


def test_a_change_that_git_is_told_to_overlook_does_not_count(repository):
    repository.git("update-index", "--assume-unchanged", "lib.h")
    repository.write({"lib.h": "namespace other { int old_sum(); }\nnamespace lib = other;\n"})
    repository.renamer("hook", "install")
    assert "use.cc:2:14:" in commit(repository, {"use.cc": RETIRED}, {}, status=1)


def test_the_first_commit_of_a_repository(repository):
    repository.renamer("hook", "install")
    repository.git("checkout", "-q", "--orphan", "fresh")
    commit(repository, {"use.cc": RETIRED}, {}, status=1)


def test_a_branch_without_rules_is_not_blocked(repository):
    repository.renamer("hook", "install")
    repository.git("rm", "-q", "renamer.toml")
    commit(repository, {"use.cc": RETIRED}, {})


def test_the_hook_keeps_the_rules_file_that_it_was_given(repository):
    repository.git("mv", "renamer.toml", "kernels/my $rules.toml")
    repository.renamer("hook", "install")
    repository.renamer("-C", "kernels", "hook", "install", "-r", "my $rules.toml")
    assert "use.cc:2:14:" in commit(repository, {"use.cc": RETIRED}, {}, status=1)


def test_the_hook_imports_nothing_from_the_repository(repository):
    repository.renamer("hook", "install")
    commit(repository, {"click.py": "raise SystemExit(9)\n"}, {})


def test_hooks_path_and_linked_worktrees(repository, tmp_path):
    repository.git("config", "core.hooksPath", tmp_path / "my hooks")
    repository.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Repository(tmp_path / "linked")
    assert "my hooks/pre-commit" in linked.renamer("hook", "install")
    assert "use.cc:2:14:" in commit(linked, {"use.cc": RETIRED}, {}, status=1)


def test_another_hook_is_never_overwritten(repository):
    repository.renamer("hook", "install")
    repository.renamer("hook", "install")
    extended = repository.read(".git/hooks/pre-commit").replace("\n", "\nmake lint\n", 1)
    repository.write({".git/hooks/pre-commit": extended})
    assert "check --staged" in repository.renamer("hook", "install", status=1)
    assert repository.read(".git/hooks/pre-commit") == extended
