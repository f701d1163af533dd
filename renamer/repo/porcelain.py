"""The git commands that run the user's hooks, signing and identity, through GitPython."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen

from git import Git

_PROGRESS = re.compile(r"(?m)^.*\r(?!\n)(?:\x1b\[K)?")  # lines that a carriage return overwrites


def run_porcelain(root: Path, *arguments: str, env: Mapping[str, str]) -> tuple[bool, str]:
    """Return whether git succeeded, and what it and its hooks printed."""
    # GitPython would give the hooks the C locale.
    locale = {name: os.environ.get(name, "") for name in ("LC_ALL", "LANGUAGE")}
    running = Git(root).execute(["git", *arguments], as_process=True, env={**locale, **env})
    assert running.proc
    with _ending_with_us(running.proc) as process:
        output, errors = process.communicate()
    said = _PROGRESS.sub("", (output + errors).decode(errors="replace"))
    return process.returncode == 0, said.strip()


@contextmanager
def _ending_with_us(process: Popen[bytes]) -> Iterator[Popen[bytes]]:
    """Git must not go on to commit what has been rolled back. Asked to end, it removes its lock files."""
    watcher = None
    try:
        # If this process is killed, the watcher's input ends without a line.
        command = ["sh", "-c", 'read done || kill "$0"', str(process.pid)]
        watcher = Popen(command, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL)
        yield process
    finally:
        process.terminate()
        process.wait()
        if watcher:
            watcher.communicate(b"\n")
