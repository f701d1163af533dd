"""Finding the compilers, and the environment in which builds run."""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Mapping, Sequence
from pathlib import Path

INSTALL_NVCC = "put nvcc on PATH, set CUDA_HOME, or install renamer with its `cuda` extra"
_COMPILER_NAMES = ("cc", "c++", "gcc", "g++", "clang", "clang++")
_OUTER_MAKE = ("MAKEFLAGS", "MFLAGS", "MAKELEVEL")


def find_nvcc() -> str | None:
    """From PATH, else CUDA_HOME, else the `cuda` extra."""
    homes = [Path(home) for name in ("CUDA_HOME", "CUDA_PATH") if (home := os.environ.get(name))]
    packaged = (
        home for site in sys.path for home in sorted(Path(site).glob("nvidia/cu[0-9]*"), reverse=True)
    )
    folders = os.pathsep.join(str(home / "bin") for home in (*homes, *packaged))
    return shutil.which("nvcc") or shutil.which("nvcc", path=folders)


def build_environment() -> dict[str, str]:
    """Ours, with the `cuda` extra's tools in reach, and without what ties git and make to our caller."""
    dropped = {*_OUTER_MAKE, *_git_hook_variables()}
    environment = {name: value for name, value in os.environ.items() if name not in dropped}
    folders = [*os.get_exec_path(), sysconfig.get_path("scripts")]
    if nvcc := find_nvcc():
        folders.append(os.path.dirname(nvcc))
    return environment | {
        "PATH": os.pathsep.join(dict.fromkeys(map(os.path.abspath, folders))),
        "LANGUAGE": "en",  # errors are recognised by their wording
        "CMAKE_EXPORT_COMPILE_COMMANDS": "ON",
    }


def _git_hook_variables() -> list[str]:
    if not any(name.startswith("GIT_") for name in os.environ) or not shutil.which("git"):
        return []
    command = ["git", "rev-parse", "--local-env-vars"]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.split()


def which(program: str, environment: Mapping[str, str]) -> str | None:
    return shutil.which(program, path=environment["PATH"])


def write_shims(folder: Path, launcher: Sequence[str], environment: Mapping[str, str]) -> dict[str, str]:
    """Put stand-ins for the compilers first on PATH, so that any build goes through the launcher.

    Returns what to add to the environment.
    """
    folder.mkdir(exist_ok=True)
    for name in filter(lambda name: which(name, environment), _COMPILER_NAMES):
        path, command = shlex.quote(environment["PATH"]), shlex.join([*launcher, name])
        shim, script = folder / name, os.fsencode(f'#!/bin/sh\nPATH={path} exec {command} "$@"\n')
        if not shim.exists() or shim.read_bytes() != script:  # a new date would make it a new compiler
            shim.write_bytes(script)
            shim.chmod(0o755)
    return {"PATH": f"{folder}{os.pathsep}{environment['PATH']}"}


def launches_nvcc(launcher: Sequence[str]) -> bool:
    """Compiler caches know nvcc's options; distcc and its kin do not."""
    return any(os.path.basename(word).endswith("cache") for word in launcher)
