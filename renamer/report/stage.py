"""One line of progress on a terminal: the stage that is running, and for how long."""

import os
import signal
import time

TICK = 0.5  # seconds; quicker work shows nothing
_STDERR = 2


class StageLine:
    """Redrawn by a timer signal, since a thread would not be safe beside the forks that share the work."""

    def __init__(self, enabled: bool) -> None:
        self._enabled = enabled
        self._stage = ""
        self._started = 0.0
        self._width = 0

    def show(self, stage: str) -> None:
        """Name what runs now. "" wipes the line."""
        if not self._enabled or stage == self._stage:
            return
        was_running, self._stage = bool(self._stage), stage
        if not stage:
            signal.setitimer(signal.ITIMER_REAL, 0)
            self._draw("")
        elif not was_running:
            self._started = time.monotonic()
            signal.signal(signal.SIGALRM, self._tick)
            signal.setitimer(signal.ITIMER_REAL, TICK, TICK)

    def _tick(self, *_: object) -> None:
        if self._stage:
            self._draw(f"{self._stage}… {time.monotonic() - self._started:.0f} s")

    def _draw(self, text: str) -> None:
        if text or self._width:
            os.write(_STDERR, f"{text:{self._width}}\r".encode())
        self._width = len(text)
