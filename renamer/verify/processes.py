"""Running compilers and builds so that none outlives a time limit or an interrupt."""

import os
import signal
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_GRACE_SECONDS = 2
_NOT_RUNNABLE = 127  # as a shell reports it


class TimeLimitError(Exception):
    """A command ran for longer than it may."""


class Finished(NamedTuple):
    status: int  # negative for a signal
    output: str  # stdout and stderr together


class Processes:
    """Starts each command in a session of its own, so that all it spawns can be ended with it."""

    def __init__(self, environment: Mapping[str, str], jobs: int, timeout: float) -> None:
        self.environment, self.jobs, self.timeout = environment, jobs, timeout
        self._running: set[subprocess.Popen[bytes]] = set()
        self._lock = threading.Lock()
        self._stopping = False

    def run(
        self,
        command: Sequence[str],
        folder: str | Path,
        environment: Mapping[str, str] | None = None,
        timeout: float = 0,
    ) -> Finished:
        # A file, because a daemon that the command starts (sccache's) would hold a pipe open.
        with tempfile.TemporaryFile() as log:
            with self._lock:
                if self._stopping:
                    raise InterruptedError
                try:
                    process = subprocess.Popen(
                        command,
                        cwd=folder,
                        env={**self.environment, "PWD": str(folder), **(environment or {})},
                        stdin=subprocess.DEVNULL,
                        stdout=log,
                        stderr=log,
                        start_new_session=True,
                    )
                except OSError as error:
                    return Finished(_NOT_RUNNABLE, f"{command[0]}: {error.strerror}")
                self._running.add(process)
            status = self._wait(process, timeout or self.timeout)
            log.seek(0)
            return Finished(status, log.read().decode(errors="replace"))

    def _wait(self, process: subprocess.Popen[bytes], timeout: float) -> int:
        try:
            return process.wait(timeout or None)
        except BaseException as error:
            _end([process])
            if isinstance(error, subprocess.TimeoutExpired):
                raise TimeLimitError(f"did not finish within {timeout:g} s") from error
            raise
        finally:
            with self._lock:
                self._running.discard(process)

    def each(
        self, work: Callable[[Item], Result], items: Sequence[Item], advance: Callable[[], None]
    ) -> list[Result]:
        """`work` for each item, `jobs` at a time. The first exception ends all of them."""
        with ThreadPoolExecutor(self.jobs) as pool:
            try:
                futures = [pool.submit(work, item) for item in items]
                for future in as_completed(futures):
                    future.result()
                    advance()
            except BaseException:
                pool.shutdown(wait=False, cancel_futures=True)
                with self._lock:
                    self._stopping = True
                    running = list(self._running)
                _end(running)
                raise
        return [future.result() for future in futures]


def _end(processes: Sequence[subprocess.Popen[bytes]]) -> None:
    # Politely first: Ninja gives each compiler a process group of its own, and passes the signal on.
    for ending in (signal.SIGTERM, signal.SIGKILL):
        for process in processes:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, ending)
        for process in processes:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_GRACE_SECONDS)


@contextmanager
def terminations_interrupt() -> Iterator[None]:
    """Treat `kill` and a closed terminal like Ctrl-C, since our children no longer get them."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    endings = (signal.SIGTERM, signal.SIGHUP) if in_main_thread else ()
    unhandled = [ending for ending in endings if signal.getsignal(ending) is signal.SIG_DFL]
    for ending in unhandled:
        signal.signal(ending, signal.default_int_handler)
    try:
        yield
    finally:
        for ending in unhandled:
            signal.signal(ending, signal.SIG_DFL)
