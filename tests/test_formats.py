"""What released versions have stored stays readable. Add samples for a new version, and never change one."""

import shutil
from pathlib import Path

import pytest
from repositories import ENVIRONMENT, RULES, Repository

from renamer.repo import journal, message

SAMPLES = Path(__file__).parent / "samples"
START = {"renamer.toml": 'exclude = ["vendor/"]\n' + RULES, "lib/util.h": "int old_sum();\n"}


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """Its commits have the same ids on every run."""
    for variable in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
        monkeypatch.setitem(ENVIRONMENT, variable, "2020-02-02T02:02:02Z")
    return Repository.create(tmp_path, START, "--object-format=sha1")


def commit_the_rename(repository):
    """As version 1 did, without renamer."""
    shutil.rmtree(repository.root / "lib")
    repository.commit({"core/sums.h": "int new_sum();\n"}, (SAMPLES / "commit-1.txt").read_text())


def test_the_current_versions_have_samples():
    assert (SAMPLES / f"commit-{message.FORMAT}.txt").exists()
    assert (SAMPLES / f"journal-{journal.FORMAT}.txt").exists()


def test_the_record_is_written_as_in_its_sample(repository):
    repository.renamer("apply", "--commit", "--undecided", "keep")
    sample = (SAMPLES / f"commit-{message.FORMAT}.txt").read_text()
    assert repository.git("log", "-1", "--format=%(trailers)") == sample.strip().rpartition("\n\n")[2]


def test_a_commit_of_version_1_is_replayed(repository):
    repository.git("branch", "topic")
    commit_the_rename(repository)
    repository.git("switch", "-q", "topic")
    repository.commit({"use.cc": '#include "lib/util.h"\nint x = old_sum();\n'})
    repository.renamer("rebase", "main")
    assert repository.read("use.cc") == '#include "core/sums.h"\nint x = new_sum();\n'


@pytest.mark.parametrize("name", ["finished", "unfinished"])
def test_a_journal_of_version_1_is_undone(repository, name):
    start = repository.git("rev-parse", "HEAD")
    commit_the_rename(repository)
    repository.write({f".git/renamer/{name}": (SAMPLES / "journal-1.txt").read_bytes()})
    assert "and its commit" in repository.renamer("undo")
    assert (repository.git("rev-parse", "HEAD"), repository.status()) == (start, [])
