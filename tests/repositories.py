"""Real git repositories for the tests of apply, undo, the hook and rebase."""

import os
import stat
import subprocess
import sys
from pathlib import Path

ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_EDITOR": "true",
}
RENAMER = (sys.executable, "-m", "renamer")

PROJECT = {
    "lib/util.h": "#ifndef LIB_UTIL_H\n#define LIB_UTIL_H\nint old_sum(int a, int b);\n#endif\n",
    "lib/util.cc": '#include "lib/util.h"\nint old_sum(int a, int b) { return a + b; }\n',
    "app/main.cc": '#include "lib/util.h"\nint main() {\n  return old_sum(1, 2);\n}\n',
    "notes.txt": "nothing to see\n",
}
RULES = """\
[[rename]]
symbol = "old_sum"
to = "new_sum"

[[rename]]
path = "lib/util.*"
to = "core/sums.*"
"""


class Repository:
    def __init__(self, root):
        self.root = root

    @classmethod
    def create(cls, root, files=None, *init_options):
        root.mkdir(exist_ok=True)
        repository = cls(root.resolve())
        repository.git("init", "-q", "-b", "main", *init_options)
        repository.git("config", "user.name", "Test")
        repository.git("config", "user.email", "test@example.invalid")
        repository.commit({**PROJECT, "renamer.toml": RULES} if files is None else files, "Start")
        return repository

    def run(self, *command, status=0, stdin=None, **env):
        """Return stdout and stderr together."""
        done = subprocess.run(command, cwd=self.root, env=ENVIRONMENT | env, input=stdin, capture_output=True)
        output = os.fsdecode(done.stdout + done.stderr)
        assert done.returncode == status and "Traceback" not in output, output
        return output

    def git(self, *arguments, **options):
        return self.run("git", *arguments, **options).rstrip("\n")

    def renamer(self, *arguments, **options):
        return self.run(*RENAMER, *arguments, **options)

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def commit(self, files, message="Change", *options):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message, *options)

    def hook(self, name, script):
        self.write({f".git/hooks/{name}": f"#!/bin/sh\n{script}\n"})
        (self.root / ".git/hooks" / name).chmod(0o755)

    def status(self):
        return self.git("status", "--porcelain").splitlines()

    def files(self):
        """Every file, link and folder, with its mode and content."""
        found = {}
        for folder, subfolders, names in os.walk(self.root):
            subfolders[:] = [name for name in subfolders if name != ".git"]
            for path in (Path(folder, name) for name in (*subfolders, *names) if name != ".git"):
                mode = path.lstat().st_mode
                content = (
                    os.readlink(path) if stat.S_ISLNK(mode) else stat.S_ISREG(mode) and path.read_bytes()
                )
                found[str(path.relative_to(self.root))] = mode, content
        return found

    def state(self):
        """All that a user could lose: the files, the index and the branch."""
        return self.files(), self.git("ls-files", "--stage"), self.git("rev-parse", "HEAD")
