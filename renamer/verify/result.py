"""What a verification found, as plain values. Paths and lines are those of the user's tree as it stands."""

from enum import StrEnum
from typing import NamedTuple


class Outcome(StrEnum):
    """From best to worst."""

    IDENTICAL = "identical"
    EXPECTED_TEXT = "expected text"  # the same code, but for text that a rename must change
    PASSED = "passed"  # for what has no generated code to compare
    NOT_CHECKED = "not checked"
    DIFFERENT = "different"
    FAILED = "failed"

    @property
    def is_failure(self) -> bool:
        return self in (Outcome.DIFFERENT, Outcome.FAILED)


class Problem(NamedTuple):
    """An error from a compiler or a linker."""

    path: str
    line: int
    message: str
    rule: str = ""  # the rule that caused it and where that is written, if it can be told


class Check(NamedTuple):
    """The verdict on one translation unit, Python file, shared library or step of the build."""

    subject: str  # a path, or the step: "configure", "build", "link", "test", "compiler", "GPU", "coverage"
    outcome: Outcome
    detail: str = ""
    functions: tuple[str, ...] = ()  # whose code is different
    problems: tuple[Problem, ...] = ()
    output: str = ""  # the end of what the command printed


class Verification(NamedTuple):
    method: str  # a sentence that says how the project was built
    units: tuple[Check, ...] = ()  # the translation units that the rename reaches
    python: tuple[Check, ...] = ()
    libraries: tuple[Check, ...] = ()
    steps: tuple[Check, ...] = ()
    unreached: int = 0  # translation units that needed no rebuilding
    reused: int = 0  # "before" results kept from an earlier run

    @property
    def checks(self) -> tuple[Check, ...]:
        return self.units + self.python + self.libraries + self.steps

    @property
    def passed(self) -> bool:
        """A run that could check nothing has a failed "coverage" step."""
        return not any(check.outcome.is_failure for check in self.checks)
