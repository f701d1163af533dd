"""Spreading pure work over forked processes, which inherit everything already read and parsed."""

import os
import sys
from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def default_jobs() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def spread(work: Callable[[Item], Result], items: Sequence[Item], jobs: int) -> list[Result]:
    """`[work(item) for item in items]` on `jobs` processes. What `work` caches in a child is lost.

    A pool would cost more to import and start than a small rename takes in all.
    """
    jobs = min(jobs, len(items))
    if jobs < 2 or not hasattr(os, "fork"):
        return [work(item) for item in items]
    import pickle
    import signal

    children = []
    results: list[Result] = [None] * len(items)  # type: ignore[list-item]
    try:
        for share in range(1, jobs):
            reader, writer = os.pipe()
            if (pid := os.fork()) == 0:
                try:
                    os.close(reader)
                    with open(writer, "wb") as answer:
                        try:
                            answer.write(pickle.dumps([work(item) for item in items[share::jobs]]))
                        except Exception as error:
                            answer.write(pickle.dumps(error))
                finally:
                    os._exit(0)
            os.close(writer)
            children.append((share, pid, open(reader, "rb")))  # noqa: SIM115
        results[::jobs] = [work(item) for item in items[::jobs]]
        for share, _, pipe in children:
            outcome = pickle.load(pipe)
            if isinstance(outcome, Exception):
                raise outcome
            results[share::jobs] = outcome
    finally:
        for _, pid, pipe in children:
            pipe.close()
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
    return results
