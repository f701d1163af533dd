"""Running `renamer` with its streams apart, or on a terminal."""

import os
import subprocess
import sys

import repositories
from repositories import RENAMER, Repository

ENVIRONMENT = repositories.ENVIRONMENT | {
    "PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"],
    "TERM": "xterm",
    "NO_COLOR": "",
}


class Checkout(Repository):
    def call(self, *arguments, status=0, folder="", stdin=""):
        options = {"cwd": self.root / folder, "env": ENVIRONMENT, "input": stdin, "errors": "replace"}
        done = subprocess.run((*RENAMER, *arguments), capture_output=True, **options)
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    def on_terminal(self, *arguments, replies=(), status=0, **environment):
        """Type each reply, or what it returns, once its prompt has appeared. Returns all that was shown."""
        terminal, device = os.openpty()
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), device)
        process = subprocess.Popen(
            (*RENAMER, *arguments), cwd=self.root, env=ENVIRONMENT | environment, **streams
        )
        os.close(device)
        screen, replies = b"", list(replies)
        with open(terminal, "r+b", buffering=0) as user:
            while chunk := _read_until_closed(user):
                screen += chunk
                if screen.endswith((b"uit: ", b"]o: ")):
                    reply = replies.pop(0)
                    user.write((reply() if callable(reply) else reply).encode() + b"\n")
        assert process.wait() == status, screen.decode()
        assert not replies
        return screen.decode().replace("\r\n", "\n")


def _read_until_closed(terminal):
    try:
        return terminal.read(65536)
    except OSError:  # how Linux reports that the other side is gone
        return b""
