"""clangd's opinion of a rename, over the language server protocol."""

import json
import re
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

from soak_declarations import Declaration

Site = tuple[str, int, int]  # path, line and column, from 1


class Clangd:
    """A server for one project, which needs a compile_commands.json or a compile_flags.txt."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._opened: set[str] = set()
        self._requests = 0
        command = ["clangd", "--background-index=false", "--log=error", "-j=1"]
        self._server = subprocess.Popen(
            command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        self._ask("initialize", {"rootUri": root.as_uri(), "capabilities": {}})

    def close(self) -> None:
        self._server.kill()
        self._server.communicate()

    def sites(self, declaration: Declaration, paths: Iterable[str]) -> set[Site] | None:
        """What clangd would edit once it has parsed `paths`, or None if it refuses."""
        for path in {declaration.path, *paths} - self._opened:
            self._open(path)
        line = self._text(declaration.path).split("\n")[declaration.line - 1]
        spelled = re.search(rf"\b{declaration.name}\b", line)
        position = {"line": declaration.line - 1, "character": spelled.start() if spelled else 0}
        request = {"textDocument": self._document(declaration.path), "position": position}
        edit = self._ask("textDocument/rename", request | {"newName": declaration.new_name})
        if not edit:
            return None
        return {
            (self._path(uri), start["line"] + 1, start["character"] + 1)
            for uri, changes in edit["changes"].items()
            for start in (change["range"]["start"] for change in changes)
        }

    def _open(self, path: str) -> None:
        self._opened.add(path)
        document = self._document(path) | {"languageId": "cpp", "version": 1, "text": self._text(path)}
        self._send({"method": "textDocument/didOpen", "params": {"textDocument": document}})
        self._ask(
            "textDocument/documentSymbol", {"textDocument": self._document(path)}
        )  # waits for the parse

    def _text(self, path: str) -> str:
        return (self._root / path).read_text(errors="replace")

    def _document(self, path: str) -> dict[str, Any]:
        return {"uri": (self._root / path).as_uri()}

    def _path(self, uri: str) -> str:
        return Path(unquote(urlparse(uri).path)).relative_to(self._root).as_posix()

    def _send(self, message: dict[str, Any]) -> None:
        assert self._server.stdin
        body = json.dumps({"jsonrpc": "2.0"} | message).encode()
        self._server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._server.stdin.flush()

    def _ask(self, method: str, params: dict[str, Any]) -> Any:
        assert self._server.stdout
        self._requests += 1
        self._send({"id": self._requests, "method": method, "params": params})
        while True:
            length = int(self._server.stdout.readline().removeprefix(b"Content-Length:"))
            self._server.stdout.readline()
            message = json.loads(self._server.stdout.read(length))
            if message.get("id") == self._requests and "method" not in message:
                return message.get("result")
