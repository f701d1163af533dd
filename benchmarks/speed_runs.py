"""Timing whole processes."""

import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import NamedTuple

Site = tuple[str, int]  # a path and a line, from 1
# An installed program has its bytecode, and buffers its output.
_ENVIRONMENT = {
    k: v for k, v in os.environ.items() if k not in ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED")
}


class Run(NamedTuple):
    wall: float  # seconds
    cpu: float
    megabytes: float  # the peak of its largest process
    capped: bool = False  # stopped at the time limit, so that `wall` is a lower bound
    sites: frozenset[Site] | None = None  # the lines that it would edit


class Failed(Exception):
    pass


def timed(
    command: Sequence[str | Path],
    folder: Path,
    limit: float,
    statuses: Collection[int] = (0,),
    converse: Callable[[subprocess.Popen[bytes]], None] | None = None,
) -> tuple[Run, bytes]:
    """Run a command to its end or to `limit`, and return its output too. `converse` talks to a server.

    GNU time reads the memory, since a child of this process would start from this process's own peak.
    """
    with tempfile.TemporaryDirectory() as scratch:
        usage, out, err = (Path(scratch, name) for name in ("usage", "out", "err"))
        with out.open("wb") as stdout, err.open("wb") as stderr:
            start = time.perf_counter()
            process = subprocess.Popen(
                ["time", "-f", "%M", "-o", usage, *command],
                cwd=folder,
                env=_ENVIRONMENT,
                stdin=subprocess.PIPE if converse else subprocess.DEVNULL,
                stdout=subprocess.PIPE if converse else stdout,
                stderr=stderr,
                start_new_session=True,
            )
            alarm = threading.Timer(limit, os.killpg, (process.pid, signal.SIGKILL))
            alarm.start()
            try:
                if converse:
                    converse(process)
                _, status, used = os.wait4(process.pid, 0)
            except BaseException:
                os.killpg(process.pid, signal.SIGKILL)
                raise
            finally:
                alarm.cancel()
            wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if wall >= limit:
            return Run(wall, 0, 0, capped=True), b""
        if process.returncode not in statuses:
            raise Failed(f"{Path(command[0]).name} exited {process.returncode}: {err.read_text()[-400:]}")
        kilobytes = int(usage.read_text().split()[-1])
        return Run(wall, used.ru_utime + used.ru_stime, kilobytes / 1024), out.read_bytes()


def git(tree: Path, *arguments: str | Path) -> str:
    identity = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
    done = subprocess.run(["git", *identity, *arguments], cwd=tree, capture_output=True)
    if done.returncode and done.stderr:
        raise Failed(done.stderr.decode(errors="replace"))
    return done.stdout.decode(errors="replace")
