"""The whole job on the bundled kernel suite: diff, build before and after, commit."""

import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from renamer.api import Project
from renamer.model import RenamerError
from renamer.report.console import Console, styled
from renamer.report.summary import summary_lines, totals
from renamer.report.verification import render
from renamer.verify.toolchain import INSTALL_NVCC, build_environment, find_nvcc, which

SUITE = Path(__file__).with_name("suite")
_TOOLS = {
    "git": "install git",
    "g++": "install g++",
    "cmake": "install CMake, or install renamer with its `cuda` extra",
}


def run_demo(folder: Path | None, jobs: int) -> int:
    """Works in `folder`, which must be new or empty, or in a temporary one. Either is left to look at."""
    nvcc = _require_tools()
    root = create_repository(folder or Path(tempfile.mkdtemp(prefix="renamer-demo-")))
    console = Console()
    project = Project(root, jobs)
    change = project.plan(project.load_rules())

    def heading(text: str) -> None:
        console.say(["", styled(text, "cyan", bold=True)])

    heading(f"1. The kernel suite is in a new git repository, {root}. Its renamer.toml asks for this:")
    console.patch(change.patch())
    console.say(["", *summary_lines(change.plan, change.rules)])

    heading(f"2. Building and testing it before and after the rename, with {nvcc}")
    verification = change.verify(progress=True)
    if verification.passed:
        change.apply(commit=True)
        heading(f"3. Committed {totals(change.plan)}.")
        place = shlex.quote(str(root))
        console.say([styled(f"See it with `git -C {place} show`; `renamer -C {place} undo` takes it back.")])
    else:
        heading("3. Nothing was committed.")

    heading("4. What the rename did to the generated code")
    console.say(map(styled, render(verification).splitlines()))
    return 0 if verification.passed else 1


def _require_tools() -> str:
    environment = build_environment()
    for tool, remedy in _TOOLS.items():
        if not which(tool, environment):
            raise RenamerError(f"the demo needs {tool}, which was not found", remedy)
    if nvcc := find_nvcc():
        return nvcc
    raise RenamerError("the demo needs nvcc, which was not found", INSTALL_NVCC)


def create_repository(root: Path) -> Path:
    """A repository whose one commit holds the suite."""
    if root.exists() and any(root.iterdir()):
        raise RenamerError("is not empty", "name a new or an empty folder", str(root), status=2)
    leftovers = shutil.ignore_patterns("__pycache__", "build")
    shutil.copytree(SUITE, root, ignore=leftovers, dirs_exist_ok=True)
    environment = build_environment()
    for arguments in (
        ("init", "--quiet"),
        # A new machine has no identity, and the user's key and hooks are not meant for a demo.
        ("config", "user.name", "renamer demo"),
        ("config", "user.email", "demo@renamer.invalid"),
        ("config", "commit.gpgsign", "false"),
        ("config", "core.hooksPath", ".git/hooks"),
        ("add", "--all", "--force"),
        ("commit", "--quiet", "--message", "Add the kernel suite"),
    ):
        done = subprocess.run(["git", *arguments], cwd=root, env=environment, capture_output=True, text=True)
        if done.returncode:
            raise RenamerError(f"git {arguments[0]} failed: {done.stderr.strip()}", path=str(root))
    return root.resolve()
