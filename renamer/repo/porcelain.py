"""The git commands that run the user's hooks, signing and identity, through GitPython."""

import os
from collections.abc import Mapping
from pathlib import Path
from subprocess import Popen

from git import Git


def run_porcelain(root: Path, *arguments: str, env: Mapping[str, str]) -> tuple[bool, str]:
    """Return whether git succeeded, and what it and its hooks printed."""
    # GitPython would give the hooks the C locale.
    locale = {name: os.environ.get(name, "") for name in ("LC_ALL", "LANGUAGE")}
    running = Git(root).execute(["git", *arguments], as_process=True, env={**locale, **env})
    process: Popen[bytes] | None = running.proc
    assert process
    try:
        output, errors = process.communicate()
    except BaseException:
        # Nothing may be rolled back while git can still finish. It removes its lock files on this signal.
        process.terminate()
        process.wait()
        raise
    return process.returncode == 0, (output + errors).decode(errors="replace").strip()
