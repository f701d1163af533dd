"""A plain apply, and its undo."""

import os

import pytest
from repositories import PROJECT, RULES, Repository

from renamer.model import Move, RenamerError
from renamer.pipeline import Options, make_plan
from renamer.repo import journal
from renamer.repo.apply import apply_plan
from renamer.repo.tree import Tree
from renamer.rules.loader import load_rules


@pytest.fixture
def repository(tmp_path):
    return Repository.create(tmp_path / "repository")


def planned(repository):
    rules = load_rules(repository.root)
    return make_plan(Tree(repository.root), rules, Options()), rules


def refusal(repository, plan, rules):
    before = repository.state()
    with pytest.raises(RenamerError) as caught:
        apply_plan(repository.root, plan, rules)
    assert repository.state() == before
    return str(caught.value)


def test_undo_gives_back_uncommitted_work_modes_and_folders(repository):
    repository.write(
        {"lib/util.cc": PROJECT["lib/util.cc"] + "// unsaved\n", "new.cc": "int x = old_sum(1, 1);\n"}
    )
    (repository.root / "lib/util.h").chmod(0o444)
    (repository.root / "core").mkdir()
    before = repository.state()
    repository.renamer("apply")
    assert not (repository.root / "lib").exists()
    assert (repository.root / "core/sums.h").stat().st_mode & 0o777 == 0o444
    assert repository.read("new.cc") == "int x = new_sum(1, 1);\n"
    assert repository.state()[1:] == before[1:]
    assert "4 files restored" in repository.renamer("undo")
    assert repository.state() == before
    assert "Nothing to undo" in repository.renamer("undo")


@pytest.mark.parametrize("path", ["app/main.cc", "core/sums.h", "lib/util.h"])
def test_undo_does_not_overwrite_later_edits(repository, path):
    repository.renamer("apply")
    repository.write({path: "later\n"})
    before = repository.state()
    assert path in repository.renamer("undo", status=1)
    assert repository.state() == before


def test_undo_leaves_later_work_in_other_files(repository):
    repository.renamer("apply")
    repository.write({"core/later.h": "later\n", "notes.txt": "later\n"})
    repository.renamer("undo")
    assert repository.status() == [" M notes.txt", "?? core/"]


def test_an_edited_file_can_be_moved_out_of_the_way_of_an_interrupted_apply(repository):
    repository.write({"app/main.cc": PROJECT["app/main.cc"] + "// unsaved\n"})
    before = repository.state()
    repository.renamer("apply")
    journal.reopen(repository.root)
    repository.write({"app/main.cc": "later\n"})
    assert "move those files away" in repository.renamer("undo", status=1)
    (repository.root / "app/main.cc").unlink()
    repository.renamer("undo")
    assert repository.state() == before


@pytest.mark.parametrize("folder", ["core", ":[c] *"])
def test_a_tracked_file_that_moves_to_an_ignored_path_stays_tracked(repository, folder):
    repository.commit({".gitignore": "core\n:*\n"})
    repository.write({"lib/untracked.txt": ""})
    before = repository.state()
    plan, rules = planned(repository)
    moves = tuple(Move(f"lib/{name}", f"{folder}/{name}", 0) for name in ("untracked.txt", "util.h"))
    apply_plan(repository.root, plan._replace(moves=moves, edits=()), rules)
    assert repository.git("ls-files", "-ci", "--exclude-standard") == f"{folder}/util.h"
    repository.renamer("undo")
    assert repository.state() == before


def test_a_run_that_changes_nothing_keeps_the_journal(repository):
    repository.renamer("apply")
    repository.renamer("apply")
    repository.renamer("undo")
    assert repository.status() == []


def test_outside_git(tmp_path):
    folder = Repository(tmp_path)
    folder.write({**PROJECT, "renamer.toml": RULES})
    before = folder.files()
    assert "git repository" in folder.renamer("apply", "--commit", status=2)
    folder.renamer("apply")
    assert "new_sum" in folder.read("core/sums.h")
    folder.renamer("undo")
    assert folder.files() == before


def test_a_file_that_changed_since_it_was_read(repository):
    plan, rules = planned(repository)
    repository.write({"app/main.cc": "// saved meanwhile\n" + PROJECT["app/main.cc"]})
    assert refusal(repository, plan, rules) == "app/main.cc: has changed since it was read"


def test_a_file_that_appeared_at_a_destination(repository):
    plan, rules = planned(repository)
    repository.write({"core/sums.h": "new work\n"})
    assert "core/sums.h: already exists" in refusal(repository, plan, rules)


def test_a_folder_is_never_entered_through_a_link(repository, tmp_path):
    plan, rules = planned(repository)
    (tmp_path / "elsewhere").mkdir()
    (repository.root / "core").symlink_to(tmp_path / "elsewhere")
    assert "core: is a file or a symbolic link" in refusal(repository, plan, rules)
    assert not os.listdir(tmp_path / "elsewhere")


@pytest.mark.parametrize("destination", ["../out.txt", ".git/notes.txt"])
def test_nothing_is_written_outside_the_working_tree(repository, destination):
    plan, rules = planned(repository)
    plan = plan._replace(moves=(Move("notes.txt", destination, 0),))
    assert "outside the working tree" in refusal(repository, plan, rules)


def test_one_writer_at_a_time(repository):
    with journal.locked(repository.root):
        assert "another renamer" in repository.renamer("apply", status=1)
    assert repository.status() == []


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: data.replace(b'"format": 1', b'"format": 2'), "format 2"),
        (lambda data: data[:-5], "damaged"),
        (lambda data: data.replace(b'"lib/util.h"', b'"../util.h"', 2), "outside the working tree"),
    ],
)
def test_a_journal_that_cannot_be_trusted_is_not_used(repository, spoil, message):
    repository.renamer("apply")
    path = repository.root / ".git/renamer/finished"
    path.write_bytes(spoil(path.read_bytes()))
    before = repository.state()
    assert message in repository.renamer("undo", status=1)
    assert repository.state() == before


def test_gitpython_is_not_imported(repository):
    imports = repository.renamer("apply", PYTHONPROFILEIMPORTTIME="1")
    assert "renamer.repo.files" in imports
    assert "gitdb" not in imports
