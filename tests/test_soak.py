"""The soak harness tells a good renamer from a bad one."""

import shlex
import subprocess
import sys
from pathlib import Path

from cases import write_files

SOAK = Path(__file__).parent.parent / "benchmarks" / "soak.py"
PROJECT = {
    "lib.py": "LIMIT = 1\n\n\ndef twice(value):\n    return 2 * value\n",
    "main.py": "import lib\n\nassert lib.twice(lib.LIMIT) == 2\n",
}
# Edits the declaring file alone.
CARELESS = """import json, pathlib, sys
old, new = sys.argv[-2].rpartition(".")[2], sys.argv[-1]
file = pathlib.Path("lib.py")
file.write_text(file.read_text().replace(old, new))
print(json.dumps({"edits": [{"path": "lib.py", "line": 1, "kind": "code"}]}))
"""


def soak(folder, *options):
    write_files(folder, PROJECT)
    command = [
        sys.executable,
        SOAK,
        folder,
        shlex.join([sys.executable, "main.py"]),
        "--batch",
        "3",
        *options,
    ]
    return subprocess.run(command, capture_output=True, text=True)


def test_renamer_gets_each_right(tmp_path):
    done = soak(tmp_path)

    assert (done.returncode, done.stdout.splitlines()[-1]) == (
        0,
        "3 renames: 3 right, 0 undecided, 0 refused, 0 broken",
    )


def test_a_failed_batch_is_traced_to_its_culprits(tmp_path):
    done = soak(tmp_path, "--renamer", shlex.join([sys.executable, "-c", CARELESS]))

    broken = {line.split()[-1] for line in done.stdout.splitlines() if line.startswith("broken")}
    assert (done.returncode, broken) == (1, {"lib.LIMIT", "lib.twice"})
    assert "lib.twice twice_soaked" in done.stdout
