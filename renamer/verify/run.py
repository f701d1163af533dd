"""Verifying a plan: build before and after in a scratch copy, and compare."""

import os
from collections.abc import Iterator, Mapping, Sequence

from renamer.lang.filetypes import is_document, language_of
from renamer.model import Plan, RenamerError
from renamer.repo.moved import put_back
from renamer.repo.tree import Tree
from renamer.rules.rule import Rules
from renamer.verify.building import Built, build, judge_steps
from renamer.verify.changes import Changes, changes_of, with_moves_made
from renamer.verify.gpu import find_gpu
from renamer.verify.loading import check_libraries
from renamer.verify.methods import CMake, Direct, Job, Method, choose_method
from renamer.verify.problems import Blame
from renamer.verify.processes import Processes, TimeLimitError, terminations_interrupt
from renamer.verify.python import check_python
from renamer.verify.reach import includers, redeclarers
from renamer.verify.result import Check, Outcome, Verification
from renamer.verify.same_code import Compared, SameCode
from renamer.verify.scratch import Scratch, Side, digest, open_scratch, touch
from renamer.verify.spellings import Spellings
from renamer.verify.toolchain import INSTALL_NVCC, build_environment, find_nvcc, which

_BUILD_VARIABLES = ("PATH", "CC", "CXX", "CUDACXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "CUDAFLAGS", "LDFLAGS")


def verify(
    tree: Tree, rules: Rules, plan: Plan, *, jobs: int, progress: bool, moved: Mapping[str, str] = {}
) -> Verification:
    """Leaves the user's tree alone. An interrupt ends everything that this started.

    `moved` holds the moves that the user has made with `git mv`; "before" is the tree without them.
    """
    if moved:
        tree, plan = put_back(tree, moved), with_moves_made(plan, rules, moved)
    if not plan.changes_anything:
        return Verification("The rules change nothing, so there is nothing to verify.")
    try:
        with terminations_interrupt(), open_scratch(tree.root.resolve(), moved) as scratch:
            changes = changes_of(plan)
            reached = includers(tree, {*changes.paths, *redeclarers(tree, plan)})
            job = Job(tree, rules, plan, scratch, reached, _environment(scratch), jobs)
            return _Verifier(job, changes, progress).run()
    except OSError as error:
        fix = "free some space there, or point XDG_CACHE_HOME at another folder"
        raise RenamerError(f"the scratch copy cannot be made: {error}", fix) from error


def _environment(scratch: Scratch) -> dict[str, str]:
    environment = build_environment()
    environment["GIT_CEILING_DIRECTORIES"] = str(scratch.home)  # the cache may lie within another repository
    if search_path := environment.get("PYTHONPATH"):
        folders = (os.path.join(folder, "") for folder in search_path.split(os.pathsep) if folder)
        origin, copy = os.path.join(scratch.origin, ""), os.path.join(scratch.root, "")
        environment["PYTHONPATH"] = os.pathsep.join(folder.replace(origin, copy, 1) for folder in folders)
    return environment


class _Verifier:
    def __init__(self, job: Job, changes: Changes, progress: bool) -> None:
        self._job, self._changes, self._progress = job, changes, progress
        self._processes = Processes(job.environment, job.jobs, job.settings.timeout)
        self._spellings = Spellings(job.plan)
        self._blame = Blame(job.tree, job.rules, job.plan, job.scratch.root)
        self._reaches_cpp = any(language_of(path) == "cpp" for path in job.reached)

    def run(self) -> Verification:
        job = self._job
        python = tuple(check_python(job.tree, job.plan, self._changes, self._spellings, self._blame))
        method = choose_method(job)
        asked = job.settings.build or job.settings.test
        inert = all(language_of(path) == "python" or is_document(path) for path in self._changes.paths)
        if not asked and not self._reaches_cpp and (inert or not isinstance(method, CMake)):
            found = Verification("The rename reaches no C, C++ or CUDA file, so nothing was built.")
        elif missing := tuple(self._missing_tools()):
            found = Verification("Nothing was built.", steps=missing)
        else:
            try:
                found = self._build_and_compare(method)
            except TimeLimitError as error:
                detail = f"a command {error}, and was ended; raise `timeout` under [verify]"
                found = Verification(method.description, steps=(Check("time limit", Outcome.FAILED, detail),))
        if job.settings.test and isinstance(method, Direct) and not self._reaches_cpp:
            found = found._replace(method="Tested before and after the rename with the [verify] command.")
        found = found._replace(python=python)
        return found._replace(steps=(*found.steps, *self._coverage(found)))

    def _missing_tools(self) -> Iterator[Check]:
        for program in self._job.launcher[:1]:
            if not which(program, self._job.environment):
                yield Check(
                    "launcher", Outcome.FAILED, f"{program} was not found; install it, or remove `launcher`"
                )
        if self._reaches_cpp and not which("c++filt", self._job.environment):
            yield Check("compiler", Outcome.FAILED, "c++filt was not found; install g++ and binutils")

    def _build_and_compare(self, method: Method) -> Verification:
        before, after = self._build(method)
        steps = judge_steps(before, after, self._blame)
        compared, libraries = Compared([], []), []
        if after.completed:
            same_code = SameCode(self._job, self._processes, self._spellings, self._blame, self._progress)
            compared = same_code.check(before, after, method.links)
            moves = self._changes.moves
            libraries = check_libraries(
                before.libraries, after.libraries, moves, self._spellings, self._blame
            )
            if self._reaches_cpp and method.links and not before.units:
                detail = "built, not compared: the build gives no compile_commands.json"
                steps.append(Check("generated code", Outcome.NOT_CHECKED, detail))
        steps += [*compared.steps, *self._cuda(after)]
        units = tuple(compared.units)
        return Verification(method.description, units, (), tuple(libraries), tuple(steps), *compared[2:])

    def _build(self, method: Method) -> tuple[Built, Built]:
        """Includers are touched, since a Makefile need not know which headers a source depends on."""
        job, scratch = self._job, self._job.scratch
        variables = [
            item for item in job.environment.items() if item[0] in _BUILD_VARIABLES or "CMAKE_" in item[0]
        ]
        stale = scratch.fill(method.files(), digest(method.description, job.settings, sorted(variables)))
        with scratch.showing(Side.BEFORE):
            touch(includers(job.tree, stale), scratch.root)
            before = build(method, Side.BEFORE, self._processes, self._progress)
        scratch.fork(self._changes)
        with scratch.showing(Side.AFTER):
            touch(map(self._changes.after, job.reached), scratch.root)
            return before, build(method, Side.AFTER, self._processes, self._progress)

    def _cuda(self, after: Built) -> Iterator[Check]:
        """Say whether kernels could run."""
        if not any(path.endswith(".cu") for path in self._job.reached):
            return
        if not after.completed:
            if not find_nvcc():
                yield Check("compiler", Outcome.FAILED, f"nvcc was not found; {INSTALL_NVCC}")
        elif "test" not in after.steps:
            yield Check("GPU", Outcome.NOT_CHECKED, "no kernel was run, as there is no `test` under [verify]")
        elif gpu := find_gpu(self._processes):
            yield Check("GPU", Outcome.PASSED, f"the tests ran with {gpu} to run kernels on")
        else:
            yield Check("GPU", Outcome.NOT_CHECKED, "none was found, so no kernel was run")

    def _coverage(self, found: Verification) -> Iterator[Check]:
        """Python files that compile do not vouch for C++ that nothing compiled."""
        asked = {"build": self._job.settings.build, "test": self._job.settings.test}
        evidence: Sequence[Check] = [*found.units, *(step for step in found.steps if asked.get(step.subject))]
        if not self._reaches_cpp:
            evidence = [*evidence, *found.python]
        if found.passed and all(check.outcome is Outcome.NOT_CHECKED for check in evidence):
            what = "no C, C++ or CUDA file" if found.python and self._reaches_cpp else "nothing"
            remedy = "give [verify] a `build` command, or generate compile_commands.json"
            yield Check("coverage", Outcome.FAILED, f"{what} could be checked; {remedy}")
