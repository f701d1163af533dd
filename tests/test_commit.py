"""`apply --commit`, and its undo."""

import re
import shutil
from pathlib import Path

import pytest
from repositories import PROJECT, RULES, Repository

from renamer.model import RenamerError
from renamer.repo.message import read_records

TOUCHED = ["app/main.cc", "core/sums.cc", "core/sums.h", "lib/util.cc", "lib/util.h"]


@pytest.fixture
def repository(tmp_path):
    return Repository.create(tmp_path / "repository")


def committed(repository):
    return repository.git("show", "--name-only", "--no-renames", "--format=").splitlines()


def test_the_commit_takes_the_rename_alone(repository):
    repository.write({"notes.txt": "staged\n", "added.txt": "staged\n", "intended.txt": "soon\n"})
    repository.git("add", "notes.txt", "added.txt")
    repository.git("add", "-N", "intended.txt")
    repository.write({"notes.txt": "unstaged\n", "untracked.txt": ""})
    status, before = repository.status(), repository.state()
    repository.renamer("apply", "--commit")
    assert committed(repository) == TOUCHED
    assert repository.status() == status
    assert repository.git("show", ":notes.txt") == "staged"
    assert "and its commit" in repository.renamer("undo")
    assert (repository.status(), repository.state()) == (status, before)


def test_the_message_says_what_was_renamed_and_records_the_rules(repository):
    repository.commit({"renamer.toml": 'exclude = ["vendor/"]\n' + RULES})
    repository.renamer("apply", "--commit")
    message = repository.git("log", "-1", "--format=%B")
    assert message.startswith("Rename old_sum to new_sum, lib/util.* to core/sums.*\n")
    assert repository.git("log", "-1", "--format=%(trailers:key=Renamer-Format,valueonly)") == "1"
    renames = [{"symbol": "old_sum", "to": "new_sum"}, {"path": "lib/util.*", "to": "core/sums.*"}]
    assert read_records("", message) == [({"exclude": ["vendor/"], "rename": renames}, "renamer.toml", "")]


def test_the_subject_cannot_pass_for_a_record(repository):
    repository.renamer("apply", "--commit", "-m", "Subject\n\nRenamer-Format: 9")
    assert len(read_records("", repository.git("log", "-1", "--format=%B"))) == 1


def test_the_subject_stays_text(repository):
    subject = "#12 `id` $(id) --amend é"
    repository.git("config", "commit.cleanup", "strip")
    repository.renamer("apply", "--commit", "-m", subject)
    assert repository.git("log", "-1", "--format=%s") == subject


@pytest.mark.parametrize(
    "message", ["Renamer-Format: 2", "Renamer-Format: 1\nRenamer-Rule: {", "Renamer-Rule: {}"]
)
def test_a_record_that_cannot_be_read_names_its_commit(message):
    with pytest.raises(RenamerError, match="commit abc"):
        read_records("abc", message)


@pytest.mark.parametrize("how", ["unstaged", "staged", "staged only", "untracked", "assume-unchanged"])
def test_uncommitted_changes_in_a_touched_file_are_refused(repository, how):
    path = "app/new.cc" if how == "untracked" else "app/main.cc"
    if how == "assume-unchanged":
        repository.git("update-index", "--assume-unchanged", path)
    repository.write({path: PROJECT["app/main.cc"] + "// mine\n"})
    if how.startswith("staged"):
        repository.git("add", path)
    if how == "staged only":
        repository.write({path: PROJECT[path]})
    before = repository.state()
    assert f"uncommitted changes: {path}" in repository.renamer("apply", "--commit", status=1)
    assert repository.state() == before


def test_a_use_that_only_head_still_has_is_not_left_behind(repository):
    repository.write({"app/main.cc": "int main() {}\n"})
    assert "would keep: app/main.cc" in repository.renamer("apply", "--commit", status=1)
    assert repository.status() == [" M app/main.cc"]


@pytest.mark.parametrize("hook", ["pre-commit", "commit-msg"])
def test_a_hook_that_rejects_rolls_everything_back(repository, hook):
    repository.hook(hook, "echo not today >&2; exit 1")
    before = repository.state()
    assert "not today" in repository.renamer("apply", "--commit", "--no-verify", status=1)
    assert repository.state() == before
    assert not (repository.root / ".git/renamer").exists()


@pytest.mark.parametrize(
    "ending", ["exit 1", "kill -INT $(cut -d' ' -f4 /proc/$PPID/stat); exit 1"], ids=["no", "ctrl-c"]
)
def test_a_rollback_keeps_what_was_edited_while_the_hook_ran(repository, ending):
    repository.hook("pre-commit", f"echo mine | tee core/sums.h app/main.cc; rm core/sums.cc; {ending}")
    before = repository.state()
    kept = re.search("are kept in (.*)", repository.renamer("apply", "--commit", status=1))[1]
    assert repository.state() == before
    copies = {path: content for path, (_, content) in Repository(Path(kept)).files().items() if content}
    assert copies == {"app/main.cc": b"mine\n", "core/sums.h": b"mine\n"}


def test_undo_gives_back_what_was_staged_before_a_hook_staged_over_it(repository):
    repository.write({"notes.txt": "staged\n"})
    repository.git("add", "notes.txt")
    repository.write({"notes.txt": "unstaged\n"})
    repository.hook("pre-commit", "git add -u")
    before = repository.state()
    repository.renamer("apply", "--commit")
    repository.renamer("undo")
    assert repository.state() == before


def test_a_hook_that_reformats_is_followed_and_undone(repository):
    repository.hook("pre-commit", 'echo "// $LC_ALL" >> core/sums.h; git add core/sums.h')
    before = repository.state()
    repository.renamer("apply", "--commit", LC_ALL="C.UTF-8")
    assert repository.git("show", "HEAD:core/sums.h").endswith("// C.UTF-8")
    assert repository.status() == []
    repository.renamer("undo")
    assert repository.state() == before


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="needs ssh-keygen")
def test_signing_and_identity_apply(repository, tmp_path):
    repository.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key")
    for name, value in {
        "gpg.format": "ssh",
        "user.signingKey": tmp_path / "key",
        "commit.gpgSign": "on",
    }.items():
        repository.git("config", name, value)
    repository.renamer("apply", "--commit", GIT_AUTHOR_NAME="Author")
    commit = repository.git("cat-file", "commit", "HEAD")
    assert "BEGIN SSH SIGNATURE" in commit
    assert "\nauthor Author <" in commit


def test_a_locked_index_rolls_everything_back(repository):
    repository.write({".git/index.lock": ""})
    before = repository.state()
    assert "index.lock" in repository.renamer("apply", "--commit", status=1)
    assert repository.state() == before
    repository.renamer("diff")


def test_undo_does_not_drop_later_commits(repository):
    repository.renamer("apply", "--commit")
    repository.commit({"notes.txt": "later\n"})
    before = repository.state()
    assert "git revert" in repository.renamer("undo", status=1)
    assert repository.state() == before


@pytest.mark.parametrize("start", ["HEAD", "HEAD^"])
def test_undo_on_another_branch_is_refused(repository, start):
    before = repository.state()
    repository.renamer("apply", "--commit")
    repository.git("switch", "-qc", "other", start)
    assert "on the branch main" in repository.renamer("undo", status=1)
    repository.git("switch", "-q", "main")
    repository.renamer("undo")
    assert repository.state() == before


def test_undo_does_not_drop_later_staged_work(repository):
    repository.renamer("apply", "--commit")
    renamed = repository.read("app/main.cc")
    repository.write({"app/main.cc": "only in the index\n"})
    repository.git("add", "app/main.cc")
    repository.write({"app/main.cc": renamed})
    assert "app/main.cc" in repository.renamer("undo", status=1)


def test_a_detached_head(repository):
    repository.git("switch", "-q", "--detach")
    before = repository.state()
    repository.renamer("apply", "--commit")
    assert committed(repository) == TOUCHED
    repository.renamer("undo")
    assert repository.state() == before
