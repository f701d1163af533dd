"""The other tools, each asked for one rename from cold, as its documentation advises."""

import json
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import unquote, urlparse

from speed_names import CPP, Name
from speed_runs import Failed, Run, Site, git, timed

_IDENTIFIERS = ("identifier", "type_identifier", "field_identifier", "namespace_identifier")
_ROPE = """
import sys
from rope.base.project import Project
from rope.refactor.rename import Rename
path, line, column, new = sys.argv[1:]
project = Project(".", ropefolder=None, ignore_syntax_errors=True)
file = project.get_file(path)
offset = sum(map(len, file.read().splitlines(True)[: int(line) - 1])) + int(column)
for change in Rename(project, file, offset).get_changes(new).changes:
    pairs = zip(change.resource.read().split("\\n"), change.new_contents.split("\\n"))
    for number, (before, after) in enumerate(pairs, 1):
        if before != after:
            print(change.resource.path, number)
"""


class Peers:
    def __init__(self, folder: Path, limit: float) -> None:
        self._folder, self._limit = folder, limit

    def ast_grep(self, tree: Path, renames: Mapping[str, str], prefiltered: bool = False) -> Run:
        """With a rule on identifier kinds, and every C++ suffix mapped: a bare pattern misses most uses."""
        with TemporaryDirectory() as scratch:
            Path(scratch, "rules").mkdir()
            for old, new in renames.items():
                rule = {"any": [{"kind": kind} for kind in _IDENTIFIERS], "regex": f"^{old}$"}
                text = json.dumps({"id": old, "language": "cpp", "rule": rule, "fix": new})
                Path(scratch, "rules", f"{old}.yml").write_text(text)
            config = Path(scratch, "sgconfig.yml")
            config.write_text(json.dumps({"ruleDirs": ["rules"], "languageGlobs": {"cpp": CPP}}))
            command = [str(self._folder / "ast-grep"), "scan", "-c", str(config), "--json=stream"]
            if prefiltered:
                search = ["git", "grep", "-lzwF", *(f"-e{old}" for old in renames), "--", *CPP]
                command = ["sh", "-c", f"{shlex.join(search)} | xargs -0 {shlex.join(command)}"]
            run, output = timed([*command, *([] if prefiltered else ["."])], tree, self._limit)
        matches = map(json.loads, output.splitlines())
        return _with(run, [(match["file"], match["range"]["start"]["line"] + 1) for match in matches])

    def git_grep(self, tree: Path, text: str) -> Run:
        return timed(["git", "grep", "-nwF", text], tree, self._limit, (0, 1))[0]

    def repren(self, tree: Path, renames: Mapping[str, str], with_files: bool = False) -> Run:
        with TemporaryDirectory() as scratch:
            patterns = Path(scratch, "patterns")
            patterns.write_text("".join(f"{old}\t{new}\n" for old, new in renames.items()))
            options = ["--literal", "--word-breaks", "--dry-run", *(["--full"] if with_files else [])]
            return timed([self._folder / "repren", "-p", patterns, *options, "."], tree, self._limit)[0]

    def rope(self, tree: Path, name: Name) -> Run:
        arguments = [name.path, str(name.line), str(name.column), name.new]
        run, output = timed([self._folder / "python", "-c", _ROPE, *arguments], tree, self._limit)
        rows = (row.rpartition(" ") for row in output.decode().splitlines())
        return _with(run, [(path, int(line)) for path, _, line in rows])

    def ty(self, tree: Path, name: Name, is_module: bool = False) -> Run:
        return self._serve([self._folder / "ty", "server"], tree, name, is_module)

    def pyrefly(self, tree: Path, name: Name) -> Run:
        options = ["--indexing-mode", "lazy-blocking", "--workspace-indexing-limit", "100000"]
        return self._serve([self._folder / "pyrefly", "lsp", *options], tree, name)

    def clangd(self, tree: Path, name: Name) -> Run:
        """Every source is indexed first. It is compiled with each folder called `include` or `src`."""
        files = git(tree, "ls-files", "--", *CPP).splitlines()
        roots = {
            folder for path in files for folder in Path(path).parents if folder.name in ("include", "src")
        }
        flags = ["-std=c++17", *(f"-I{root}" for root in sorted(roots))]
        sources = [path for path in files if path.endswith((".cc", ".cpp"))]
        entries = [
            {"directory": str(tree), "file": path, "arguments": ["c++", *flags, "-c", path]}
            for path in sources
        ]
        with TemporaryDirectory() as scratch:
            Path(scratch, "compile_commands.json").write_text(json.dumps(entries))
            options = [
                f"--compile-commands-dir={scratch}",
                "--background-index-priority=normal",
                "--log=error",
            ]
            return self._serve([self._folder / "clangd", *options, "--rename-file-limit=0"], tree, name)

    def _serve(self, command: Sequence[str | Path], tree: Path, name: Name, is_file: bool = False) -> Run:
        sites: list[Site] = []

        def converse(process: subprocess.Popen[bytes]) -> None:
            with suppress(EOFError, BrokenPipeError):  # stopped at the limit
                sites.extend(_Client(process, tree).rename(name, is_file))

        return _with(timed(command, tree, self._limit, converse=converse)[0], sites)


def _with(run: Run, sites: Sequence[Site]) -> Run:
    return run if run.capped else run._replace(sites=frozenset(sites))


class _Client:
    """As much of the Language Server Protocol as one rename takes."""

    def __init__(self, process: subprocess.Popen[bytes], tree: Path) -> None:
        assert process.stdin and process.stdout
        self._input, self._output, self._tree = process.stdin, process.stdout, tree
        self._requests = 0

    def rename(self, name: Name, is_file: bool) -> list[Site]:
        root, file = self._tree.as_uri(), self._tree / name.path
        language = "python" if file.suffix == ".py" else "cpp"
        capabilities = {
            "window": {"workDoneProgress": language == "cpp"},
            "workspace": {"fileOperations": {"willRename": True}},
        }
        folders = [{"uri": root, "name": self._tree.name}]
        self._call(
            "initialize", processId=None, rootUri=root, workspaceFolders=folders, capabilities=capabilities
        )
        self._send(method="initialized", params={})
        document = {"uri": file.as_uri(), "languageId": language, "version": 1, "text": file.read_text()}
        self._send(method="textDocument/didOpen", params={"textDocument": document})
        while language == "cpp" and self._receive().get("params", {}).get("value", {}).get("kind") != "end":
            pass  # the index is complete when its progress ends
        if is_file:
            move = {"oldUri": file.as_uri(), "newUri": (self._tree / name.new_path).as_uri()}
            answer = self._call("workspace/willRenameFiles", files=[move])
        else:
            place = {"line": name.line - 1, "character": name.column}
            answer = self._call(
                "textDocument/rename", textDocument={"uri": file.as_uri()}, position=place, newName=name.new
            )
        self._call("shutdown")
        self._send(method="exit")
        self._input.close()
        changes = (answer or {}).get("changes") or {}
        return [
            (self._path(uri), edit["range"]["start"]["line"] + 1) for uri in changes for edit in changes[uri]
        ]

    def _path(self, uri: str) -> str:
        return unquote(urlparse(uri).path).removeprefix(f"{self._tree}/")

    def _call(self, method: str, **params: Any) -> Any:
        self._requests += 1
        self._send(id=self._requests, method=method, **({"params": params} if params else {}))
        while "method" in (message := self._receive()):
            pass
        if "error" in message:
            raise Failed(f"{method}: {message['error']['message']}")
        return message.get("result")

    def _send(self, **message: Any) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._input.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self._input.flush()

    def _receive(self) -> dict[str, Any]:
        length = 0
        while line := self._output.readline().strip():
            if line.lower().startswith(b"content-length:"):
                length = int(line.partition(b":")[2])
        body = self._output.read(length)
        if not length or len(body) < length:
            raise EOFError
        message: dict[str, Any] = json.loads(body)
        if "method" in message and "id" in message:
            self._send(id=message["id"], result=None)
        return message
