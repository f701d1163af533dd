"""Running a method's steps on one side, and judging the two sides' steps."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from renamer.lang.filetypes import language_of
from renamer.verify.loading import Loaded, libraries_among, load
from renamer.verify.methods import Method, Step
from renamer.verify.problems import Blame
from renamer.verify.processes import Finished, Processes
from renamer.verify.progress import stage
from renamer.verify.result import Check, Outcome
from renamer.verify.scratch import Side, digest
from renamer.verify.units import Unit

_TEST_LINES = 3


class Built(NamedTuple):
    steps: Mapping[str, tuple[Step, Finished]]
    units: list[Unit]
    generated: Mapping[str, bytes]  # C and C++ files that the repository does not hold
    libraries: Mapping[str, Loaded]

    @property
    def completed(self) -> bool:
        """Whether it got as far as it must for its units and libraries to mean anything."""
        return not any(
            done.status and step.required and step.name != "test" for step, done in self.steps.values()
        )


def build(method: Method, side: Side, processes: Processes, progress: bool) -> Built:
    """That side must be showing."""
    scratch, environment = method.job.scratch, method.environment()
    steps = {}
    for step in method.steps():
        with stage(f"{step.name.capitalize()}, {side}", None, progress):
            done = _run_step(method, step, side, processes, environment)
        steps[step.name] = step, done
        if done.status and step.required:
            break
    moved_in = {move.new for move in method.job.plan.moves}
    products = [path for path in scratch.products() if path not in moved_in]
    libraries = {path: scratch.root / path for path in libraries_among(products, scratch.root)}
    files = list(libraries.values())
    with stage(f"Load, {side}", len(files), progress) as advance:
        loaded = processes.each(lambda file: load(file, files, processes), files, advance)
    sources = (
        path for path in products if language_of(path) == "cpp" and os.path.isfile(scratch.root / path)
    )
    generated = {path: (scratch.root / path).read_bytes() for path in sources}
    return Built(steps, method.units(side), generated, dict(zip(libraries, loaded, strict=True)))


def _run_step(
    method: Method, step: Step, side: Side, processes: Processes, environment: Mapping[str, str]
) -> Finished:
    """A step that passed on the same "before" side is not run again."""
    scratch = method.job.scratch
    kept = scratch.records / step.name
    recipe = digest(step.command)
    if side is Side.BEFORE:
        with suppress(FileNotFoundError, ValueError):
            known_recipe, output = json.loads(kept.read_bytes())
            if known_recipe == recipe:
                return Finished(0, output)
    done = processes.run(step.command, scratch.root, environment)
    if side is Side.BEFORE and not done.status:
        kept.write_text(json.dumps([recipe, done.output]))
    return done


def judge_steps(before: Built, after: Built, blame: Blame) -> list[Check]:
    checks = []
    for name, (step, done) in after.steps.items():
        passed_before = name in before.steps and not before.steps[name][1].status
        if not done.status:
            detail = "before and after" if passed_before else "after the rename, though not before"
            output = blame.tail(done.output, _TEST_LINES) if name == "test" else ""
            checks.append(Check(name, Outcome.PASSED, detail, output=output))
        elif passed_before:
            problems = blame.problems(done.output)
            checks.append(
                Check(name, Outcome.FAILED, "fails after the rename", (), problems, blame.tail(done.output))
            )
        else:
            outcome = Outcome.FAILED if step.required else Outcome.NOT_CHECKED
            detail = "it fails without the rename too, in a copy that lacks .git and what git ignores"
            checks.append(Check(name, outcome, detail, output=blame.tail(done.output)))
    return checks
