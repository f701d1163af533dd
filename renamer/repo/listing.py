"""Finding the repository and its files."""

import os
import subprocess
from pathlib import Path

from renamer.model import RenamerError

_SUBMODULE = "160000"
_NEVER_ENTERED = frozenset({".git", ".hg", ".svn", ".renamer", "__pycache__", "node_modules"})


def in_git(root: Path) -> bool:
    return (root / ".git").exists()


def find_root(start: Path) -> Path:
    """The enclosing git repository; else the nearest folder with rules; else `start`."""
    start = start.resolve()
    folders = (start, *start.parents)
    for has_marker in (in_git, _has_rules):
        if root := next(filter(has_marker, folders), None):
            return root
    return start


def _has_rules(folder: Path) -> bool:
    project = folder / "pyproject.toml"
    return (folder / "renamer.toml").is_file() or (
        project.is_file() and b"tool.renamer" in project.read_bytes()
    )


def list_files(root: Path) -> list[str]:
    return sorted(_git_files(root) if in_git(root) else _walked_files(root))


def _git_files(root: Path) -> list[str]:
    """In git's order, which is quick to sort. Its walk for untracked files runs beside the rest."""
    with _ls_files(root, "--others", "--exclude-standard") as walk:
        # Each entry is `TAG MODE BLOB STAGE<tab>path`. R is deleted, and S is outside a sparse checkout.
        entries = _entries(_ls_files(root, "-t", "--stage", "--deleted"))
        tracked = {entry[entry.index("\t") + 1 :]: entry[0] for entry in entries if entry[2:8] != _SUBMODULE}
        present = [path for path, tag in tracked.items() if tag not in "RS" or os.path.lexists(root / path)]
        return present + [path for path in _entries(walk) if not path.endswith("/")]


def _ls_files(root: Path, *options: str) -> subprocess.Popen[bytes]:
    command = ["git", "-C", str(root), "ls-files", "-z", *options]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def _entries(listing: subprocess.Popen[bytes]) -> list[str]:
    output, complaint = listing.communicate()
    if listing.returncode:
        raise RenamerError(f"git cannot list the files: {os.fsdecode(complaint).strip()}", status=2)
    return os.fsdecode(output).split("\0")[:-1]


def submodules(root: Path) -> set[str]:
    if not (root / ".gitmodules").exists():
        return set()
    command = ["git", "config", "-z", "-f", str(root / ".gitmodules"), "--get-regexp", r"\.path$"]
    listed = os.fsdecode(subprocess.run(command, capture_output=True, check=False).stdout)
    paths = {entry.partition("\n")[2] for entry in listed.split("\0")}
    return {path for path in paths if not (root / path).is_file()}


def _walked_files(root: Path) -> set[str]:
    found = set()
    for folder, subfolders, names in os.walk(root):
        links = [name for name in subfolders if os.path.islink(os.path.join(folder, name))]
        subfolders[:] = [name for name in subfolders if _is_own_folder(Path(folder, name))]
        prefix = Path(folder).relative_to(root)
        found |= {(prefix / name).as_posix() for name in names + links}
    return found


def _is_own_folder(folder: Path) -> bool:
    foreign = (".git", "pyvenv.cfg", "CMakeCache.txt")
    return folder.name not in _NEVER_ENTERED and not any((folder / name).exists() for name in foreign)
