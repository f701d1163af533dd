"""The verifier raises no alarm on any fixture that builds before and after its rename."""

import pytest
from cases import FIXTURES, load_case, write_files

from renamer.api import Project
from renamer.report.verification import render
from renamer.verify.toolchain import find_nvcc

BUILDING = [path for path in FIXTURES if (case := load_case(path)).build and case.after != case.before]


@pytest.mark.parametrize("path", BUILDING, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_no_false_alarm(path, tmp_path, monkeypatch):
    files = load_case(path).before
    if any(name.endswith((".cu", ".cuh")) for name in files) and not find_nvcc():
        pytest.skip("needs nvcc")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    write_files(tmp_path / "project", files)
    project = Project(tmp_path / "project")

    found = project.plan(project.load_rules()).verify()

    # Some need flags or packages that only their own build command knows, so nothing can be checked.
    failures = (check for check in found.checks if check.outcome.is_failure and check.subject != "coverage")
    alarms = [check for check in failures if "without the rename too" not in check.detail]
    assert alarms == [], render(found)
