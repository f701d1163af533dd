"""What real repositories and real git configurations bring."""

import os

import pytest
from repositories import PROJECT, RULES, Repository


@pytest.fixture
def repository(tmp_path):
    return Repository.create(tmp_path / "repository")


def assert_commit_and_undo(repository):
    before, status = repository.state(), repository.status()
    repository.renamer("apply", "--commit")
    assert "new_sum" in repository.git("show", "HEAD:core/sums.h")
    assert '"core/sums.h"' in repository.read("app/main.cc")
    assert repository.status() == status
    repository.renamer("check", "--staged")
    repository.renamer("undo")
    assert (repository.state(), repository.status()) == (before, status)


def test_a_linked_worktree_has_its_own_journal(repository, tmp_path):
    repository.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Repository(tmp_path / "linked")
    assert_commit_and_undo(linked)
    linked.renamer("apply")
    assert "Nothing to undo" in repository.renamer("undo")
    assert repository.status() == []


@pytest.mark.parametrize("option", ["--index-version=4", "--split-index", "--untracked-cache"])
def test_index_formats(repository, option):
    repository.git("update-index", *option.split("="))
    assert_commit_and_undo(repository)


def test_sha256(tmp_path):
    assert_commit_and_undo(Repository.create(tmp_path, None, "--object-format=sha256"))


def test_unusual_configuration(repository):
    settings = (
        "color.ui=always diff.noprefix=true diff.renames=copies diff.external=false "
        "grep.patternType=perl grep.column=true status.showUntrackedFiles=no log.showSignature=true "
        "core.abbrev=5 core.commentChar=R core.ignoreStat=true commit.verbose=true submodule.recurse=true"
    )
    for setting in settings.split():
        repository.git("config", *setting.split("="))
    assert_commit_and_undo(repository)


def test_autocrlf(repository):
    repository.git("config", "core.autocrlf", "true")
    for path in PROJECT:
        (repository.root / path).unlink()
    repository.git("checkout", "-q", ".")
    assert_commit_and_undo(repository)
    repository.renamer("apply", "--commit")
    assert repository.read("core/sums.cc").count("\r\n") == 2
    assert "\r" not in repository.git("show", "HEAD:core/sums.cc")


def test_a_mode_that_only_the_index_holds(repository):
    repository.git("config", "core.fileMode", "false")
    repository.git("update-index", "--chmod=+x", "lib/util.cc")
    repository.commit({})
    repository.renamer("apply", "--commit")
    assert repository.git("ls-tree", "HEAD", "core/sums.cc").startswith("100755")


def test_odd_paths(repository):
    names = ["-rf.cc", "a b\t'\".cc", ":(top)[x].cc", "é\n.cc", os.fsdecode(b"latin\xe9.cc")]
    repository.commit({name: f"int x{number} = old_sum(1, 2);\n" for number, name in enumerate(names)})
    assert_commit_and_undo(repository)
    repository.renamer("apply")
    assert all("new_sum" in repository.read(name) for name in names)


def test_a_move_that_changes_only_letter_case(repository):
    before = repository.state()
    repository.renamer("apply", "--commit", "lib/util.h", "lib/Util.h")
    assert repository.git("ls-files", "lib").split() == ["lib/Util.h", "lib/util.cc"]
    assert sorted(os.listdir(repository.root / "lib")) == ["Util.h", "util.cc"]
    repository.renamer("undo")
    assert repository.state() == before


def test_a_link_follows_the_file_that_it_points_to(repository):
    (repository.root / "app/util.h").symlink_to("../lib/util.h")
    repository.commit({})
    assert_commit_and_undo(repository)
    repository.renamer("apply")
    assert os.readlink(repository.root / "app/util.h") == "../core/sums.h"


def test_a_link_is_never_written_through(repository, tmp_path):
    (tmp_path / "outside.cc").write_text("int x = old_sum(1, 2);\n")
    (repository.root / "app/outside.cc").symlink_to(tmp_path / "outside.cc")
    os.link(repository.root / "app/main.cc", tmp_path / "hard.cc")
    repository.renamer("apply")
    assert "old_sum" in (tmp_path / "outside.cc").read_text()
    assert "old_sum" in (tmp_path / "hard.cc").read_text()
    assert (repository.root / "app/outside.cc").is_symlink()


def test_ignored_files_are_neither_edited_nor_overwritten(repository):
    repository.commit({".gitignore": "*.gen.cc\ncore/\n", "lib/x.gen.cc": "int x = old_sum(1, 2);\n"})
    assert_commit_and_undo(repository)
    repository.write({"core/sums.h": "ignored, but precious\n"})
    before = repository.state()
    assert "core/sums.h" in repository.renamer("apply", status=1)
    assert repository.state() == before


@pytest.fixture
def submodule(repository, tmp_path):
    inner = Repository.create(tmp_path / "inner", {"inner.cc": "int y = old_sum(1, 2);\n"})
    repository.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", inner.root, "vendor/inner")
    repository.commit({"vendor/list.txt": ""})
    return Repository(repository.root / "vendor/inner")


def test_a_submodule_is_never_entered(repository, submodule):
    assert_commit_and_undo(repository)
    repository.renamer("apply", "notes.txt", "vendor/inner/notes.txt", status=1)
    repository.renamer("apply")
    assert submodule.status() == []


def test_a_rename_inside_a_submodule(submodule):
    submodule.write({"inner.h": "int old_sum(int, int);\n"})
    submodule.renamer("apply", "old_sum", "new_sum")
    assert "new_sum" in submodule.read("inner.cc")
    submodule.renamer("undo")
    assert submodule.status() == ["?? inner.h"]


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_a_sparse_checkout_keeps_what_it_hides(repository, index):
    repository.commit({"far/away.cc": "int unrelated;\n"})
    repository.git("sparse-checkout", "set", index, "app", "lib", "core")
    assert_commit_and_undo(repository)
    repository.renamer("apply", "--commit")
    assert repository.git("ls-files", "-t", "far") == "S far/away.cc"


def test_a_reference_outside_a_sparse_checkout_is_refused(repository):
    repository.git("sparse-checkout", "set", "lib", "core")
    before = repository.state()
    for command in ("diff", "apply"):
        output = repository.renamer(command, status=1)
        assert "app/main.cc" in output
        assert "sparse-checkout add" in output
    assert repository.state() == before


def test_what_a_partial_clone_lacks_is_not_passed_over(repository, tmp_path):
    repository.git("config", "uploadpack.allowFilter", "true")
    repository.git(
        "clone", "-q", "--sparse", "--filter=blob:none", repository.root.as_uri(), tmp_path / "clone"
    )
    clone = Repository(tmp_path / "clone")
    clone.git("sparse-checkout", "add", "lib")
    assert "app/main.cc" in clone.renamer("apply", status=1)
    clone.write({"renamer.toml": 'exclude = ["app/"]\n' + RULES})
    clone.renamer("apply")


def test_a_merge_in_progress(repository):
    repository.git("switch", "-qc", "side")
    repository.commit({"app/main.cc": PROJECT["app/main.cc"].replace("1, 2", "3, 4")})
    repository.git("switch", "-q", "main")
    repository.commit({"app/main.cc": PROJECT["app/main.cc"].replace("1, 2", "5, 6")})
    repository.git("merge", "side", status=1)
    assert "app/main.cc: error: has unresolved conflicts" in repository.renamer("apply", status=1)
    repository.git("checkout", "--theirs", "app/main.cc")
    repository.git("add", "app/main.cc")
    assert "a merge is in progress" in repository.renamer("apply", "--commit", status=1)
    repository.renamer("apply")
    assert "new_sum(3, 4)" in repository.read("app/main.cc")
    assert repository.git("rev-parse", "MERGE_HEAD") == repository.git("rev-parse", "side")
