"""The terminal: colour, progress, and what goes to which stream."""

import os
import sys
from collections.abc import Iterable
from typing import Any, TextIO

import click

from renamer.model import RenamerError
from renamer.report.positions import decoded, encoded, printable
from renamer.report.stage import StageLine

_PATCH_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def styled(text: str, colour: str | None = None, *, bold: bool = False, dim: bool = False) -> str:
    """Text for `Console.say`. Whatever comes from the repository passes through here, to be defused."""
    text = printable(text)
    return click.style(text, fg=colour, bold=bold or None, dim=dim or None) if colour or bold or dim else text


def error_lines(error: RenamerError) -> list[str]:
    where = f"{error.path}:{error.line}" if error.line else error.path
    prefix = styled(f"{where or 'renamer'}:", bold=True)
    cause = f"{prefix} {styled('error:', 'red', bold=True)} {styled(error.cause)}"
    return [cause, f"  fix: {styled(error.fix)}"] if error.fix else [cause]


def is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def _takes_colour(stream: TextIO) -> bool:
    return is_terminal(stream) and not os.environ.get("NO_COLOR")


class Console:
    def __init__(self, quiet: bool = False) -> None:
        self.quiet = quiet
        self.stage = StageLine(enabled=not quiet and is_terminal(sys.stderr))

    def say(self, lines: Iterable[str], *, err: bool = False) -> None:
        stream = sys.stderr if err else sys.stdout
        text = "".join(line + "\n" for line in lines)
        self._write(stream, encoded(text if _takes_colour(stream) else click.unstyle(text)))

    def inform(self, lines: Iterable[str], *, err: bool = False) -> None:
        """Say what `-q` leaves out."""
        if not self.quiet:
            self.say(lines, err=err)

    def prompt(self, question: str) -> None:
        self._write(sys.stderr, encoded(question))

    def json(self, data: dict[str, Any]) -> None:
        import json

        self._write(sys.stdout, json.dumps(data).encode() + b"\n")

    def patch(self, patch: bytes) -> None:
        if sys.stdout.isatty():
            self.say(map(_patch_line, decoded(patch).split("\n")[:-1]))
        else:
            self._write(sys.stdout, patch)

    def _write(self, stream: TextIO, data: bytes) -> None:
        self.stage.show("")
        try:
            stream.buffer.write(data)
            stream.buffer.flush()
        except BrokenPipeError:
            # The reader has seen enough. The work goes on, and its status stands.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _patch_line(line: str) -> str:
    is_header = line.startswith(("diff ", "rename ", "new file ", "--- ", "+++ "))
    return styled(
        line.removesuffix("\r"), None if is_header else _PATCH_COLOURS.get(line[:1]), bold=is_header
    )
