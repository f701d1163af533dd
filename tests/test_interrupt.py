"""Whenever an apply or an undo stops, nothing is lost."""

import errno
import itertools
import os
import select
import shutil
import signal
import stat
import subprocess
import sys
import tempfile
import threading
import traceback
from functools import partial

import pytest
from repositories import ENVIRONMENT, RENAMER, Repository

import renamer.repo.commit  # noqa: F401  (imported before the forks, which would each import GitPython)
from renamer.model import Edit, EditKind, Move, Plan, RenamerError
from renamer.repo.apply import apply_plan
from renamer.repo.journal import is_unfinished, require_settled
from renamer.repo.undo import undo
from renamer.rules.loader import rules_from_table

FILES = {
    "edited": "old",
    "one": "1",
    "two": "2",
    "deep/er/tool": "old",
    "file": "f",
    "folder/x": "x",
    "other": "",
}
MOVES = {
    "one": "two",
    "two": "one",
    "deep/er/tool": "new/place/tool",
    "file": "file/inner",
    "folder/x": "folder",
    "link": "new/link",
}
PLAN = Plan(
    moves=tuple(Move(old, new, 0) for old, new in sorted(MOVES.items())),
    edits=tuple(Edit(path, 0, 3, b"new", EditKind.CODE, 0) for path in ("deep/er/tool", "edited")),
    created={"link": b"alias"},
    renames=(),
    left=(),
    undecided=(),
    conflicts=(),
    notes={},
    sources={"deep/er/tool": b"old", "edited": b"old"},
)
RULES = rules_from_table({"rename": [{"symbol": "old", "to": "new"}]})
WRITING = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod", "os.symlink", "subprocess.Popen"}
DONE, FAILED, WRONG = range(3)


def press_ctrl_c():
    raise KeyboardInterrupt


def fill_disk():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def watched(work, before_step, scratch):
    """Do `work` in a child that calls `before_step` ahead of each write and each git command."""
    if pid := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        assert status in (DONE, FAILED)
        return status
    busy = threading.Lock()

    def watch(event, arguments):
        writes = event in WRITING or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
        if writes and not busy.locked():
            with busy:
                before_step(event, arguments)

    try:
        tempfile.tempdir = str(scratch)
        sys.addaudithook(watch)
        work()
        os._exit(DONE)
    except (RenamerError, KeyboardInterrupt):
        os._exit(FAILED)
    except BaseException:
        traceback.print_exc()
        os._exit(WRONG)


def stopped_at(step, stop, work, scratch):
    """Call `stop` before the nth step of `work`. False if there is none."""
    steps, reached = itertools.count(), scratch / f"reached-{step}"

    def before_step(event, _):
        if (stop, event) != (fill_disk, "os.rmdir") and next(steps) == step:
            reached.touch()
            stop()

    assert watched(work, before_step, scratch) == DONE or reached.exists()
    return reached.exists()


def killed_at_every_step(root, work, scratch):
    """Each state that `kill -9` can leave, which is what the disk holds at that moment."""
    copies, steps, last = scratch / "copies", itertools.count(), []

    def copy_if_changed(event, arguments):
        target = arguments[0]
        opens_pipe = event == "open" and isinstance(target, int) and stat.S_ISFIFO(os.fstat(target).st_mode)
        if opens_pipe or target in ("sh", os.devnull):
            return  # `git commit` may be under way, and would tear the copy; a test below kills it for real
        now = [(path, path.lstat()[:7], path.lstat().st_mtime_ns) for path in sorted(root.rglob("*"))]
        if now != last:
            last[:] = now
            shutil.copytree(root, copies / str(next(steps)), symlinks=True)

    assert watched(work, copy_if_changed, scratch) == DONE
    states = [Repository(copy) for copy in copies.iterdir()]
    assert len(states) > 20
    return states


@pytest.fixture
def repository(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    repository = Repository.create(tmp_path / "repository", FILES, "--template=")
    repository.git("config", "maintenance.auto", "false")
    (repository.root / "deep/er/tool").chmod(0o750)
    (repository.root / "deep").chmod(0o700)
    (repository.root / "link").symlink_to("other")
    repository.commit({})
    repository.write({"other": "staged"})
    repository.git("add", "other")
    repository.write({"other": "unstaged", "untracked": "u"})
    return repository


@pytest.mark.parametrize("commit", [False, True], ids=["plain", "commit"])
@pytest.mark.parametrize("stop", [press_ctrl_c, fill_disk])
def test_apply_stopped_at_every_step(repository, tmp_path, stop, commit):
    root, old = repository.root, repository.state()

    def apply():
        apply_plan(root, PLAN, RULES, commit=commit)

    apply()
    new = repository.files()
    undo(root)
    for step in itertools.count():
        if not stopped_at(step, stop, apply, tmp_path):
            break
        assert not is_unfinished(root), step
        if repository.files() == new:  # the failed step did not matter
            undo(root)
        assert repository.state() == old, step
    assert step > 25
    assert repository.files() == new


@pytest.mark.parametrize("commit", [False, True], ids=["plain", "commit"])
@pytest.mark.parametrize("command", ["apply", "undo"])
def test_killed_at_every_step(repository, tmp_path, command, commit):
    root, old = repository.root, repository.state()
    work = partial(apply_plan, root, PLAN, RULES, commit=commit)
    work()
    new = repository.files()
    if command == "undo":
        work = partial(undo, root)
    else:
        undo(root)
    for killed in killed_at_every_step(root, work, tmp_path):
        if is_unfinished(killed.root):
            with pytest.raises(RenamerError, match="interrupted"):
                require_settled(killed.root)
        else:
            assert killed.files() == new or killed.state() == old, killed.root
        undo(killed.root)
        assert killed.state() == old, killed.root


def test_a_failed_apply_keeps_the_one_before_it_undoable(repository):
    old = repository.state()
    first = PLAN._replace(moves=(Move("untracked", "moved", 0),), edits=(), created={})
    apply_plan(repository.root, first, RULES)
    repository.hook("pre-commit", "exit 1")
    with pytest.raises(RenamerError, match="rolled back"):
        apply_plan(repository.root, PLAN, RULES, commit=True)
    undo(repository.root)
    assert repository.state() == old


def test_kill_9_in_a_rename_of_3000_files(tmp_path):
    uses = {
        f"src/{n % 30}/f{n}.c": f'#include "api.h"\nint f{n}() {{ return old_sum(); }}\n' for n in range(3000)
    }
    rules = '[[rename]]\nsymbol = "old_sum"\nto = "new_sum"\n[[rename]]\npath = "src"\nto = "lib"\n'
    repository = Repository.create(tmp_path, {**uses, "api.h": "int old_sum();\n", "renamer.toml": rules})
    repository.write({"src/0/f0.c": "int uncommitted() { return old_sum(); }\n"})
    old = repository.state()
    with subprocess.Popen([*RENAMER, "apply", "-q"], cwd=tmp_path, env=ENVIRONMENT) as process:
        while process.poll() is None and (tmp_path / "src/0/f0.c").exists():
            pass
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert repository.files() != old[0]
    for command in ("diff", "apply", "check", "verify"):
        assert "renamer undo" in repository.renamer(command, status=1)
    assert "interrupted" in repository.renamer("undo")
    assert repository.state() == old


def test_git_does_not_go_on_to_commit_after_a_kill_9(tmp_path):
    repository = Repository.create(tmp_path)
    os.mkfifo(signals := tmp_path / ".git/signals")
    repository.hook("pre-commit", "exec > .git/signals; while kill -0 $PPID 2>&1; do sleep 0.05; done")
    old = repository.state()
    with (
        subprocess.Popen([*RENAMER, "apply", "-q", "--commit"], cwd=tmp_path, env=ENVIRONMENT) as process,
        open(signals) as from_hook,
    ):
        process.kill()
        assert select.select([from_hook], [], [], 60)[0], "git is still running"
    repository.renamer("undo")
    assert repository.state() == old


def can_mount():
    command = ["unshare", "-rm", "mount", "-t", "tmpfs", "none", "/mnt"]
    return shutil.which("unshare") and subprocess.run(command, capture_output=True).returncode == 0


@pytest.mark.skipif(not can_mount(), reason="needs a mount namespace for a small disk")
@pytest.mark.parametrize("kilobytes", [1200, 2400], ids=["journal", "files"])
def test_a_full_disk(tmp_path, kilobytes):
    source = Repository(tmp_path / "source")
    padding = "// padding\n" * 9000
    source.write({f"m{n}.c": f"int old_sum();\n{padding}" for n in range(10)})
    (tmp_path / "disk").mkdir()
    script = f"""
        mount -t tmpfs -o size={kilobytes}k none ../disk && cp *.c ../disk || exit 9
        "$@" -C ../disk apply old_sum new_sum
        echo "status $?"
        diff -r . ../disk
    """
    output = source.run("unshare", "-rm", "sh", "-c", script, "sh", *RENAMER)
    assert "No space left on device; nothing was changed" in output
    assert "status 1" in output
