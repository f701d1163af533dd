"""The ways to build a project: its own commands, a compilation database, CMake, or the bare compiler."""

import json
import os
import re
import shlex
import subprocess
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from renamer.lang.cpp.compile_database import DATABASE, CompileCommand, find_database
from renamer.lang.cpp.includes import Includes
from renamer.lang.filetypes import CPP_SOURCES, language_of, suffix
from renamer.lang.layout import folder_of, name_of
from renamer.model import Plan
from renamer.repo.tree import Tree
from renamer.rules.rule import Rules, VerifySettings
from renamer.verify.changes import changed_paths
from renamer.verify.reach import is_includable
from renamer.verify.scratch import Scratch, Side, walk
from renamer.verify.toolchain import launches_nvcc, which, write_shims
from renamer.verify.units import Unit, into_scratch, read_units, through_plan, unit_of

_CMAKE_CACHE = "CMakeCache.txt"
_CONFIGURED = re.compile(r"(?:^|/)(?:CMakeFiles/.*|CMakeCache\.txt|Makefile|\w+\.ninja)$")


class Job(NamedTuple):
    tree: Tree
    rules: Rules
    plan: Plan
    scratch: Scratch
    reached: Collection[str]  # the files that the rename can affect, by their old and new paths
    environment: Mapping[str, str]
    jobs: int

    @property
    def settings(self) -> VerifySettings:
        return self.rules.verify or VerifySettings()

    @property
    def launcher(self) -> list[str]:
        return shlex.split(self.settings.launcher)


class Step(NamedTuple):
    name: str
    command: Sequence[str]
    required: bool = True  # else it may fail, if it also did before the rename


class Method:
    """What all have in common. Each call is about the side of the scratch copy that is showing."""

    description = ""
    links = False  # whether its steps link everything

    def __init__(self, job: Job) -> None:
        self.job = job
        self._units_before: list[Unit] = []

    def files(self) -> Iterator[str]:
        """What the scratch copy needs. Not what CMake configured, which would build in the user's folders."""
        tree = self.job.tree
        configured = tuple(path.removesuffix(_CMAKE_CACHE) for path in tree.named(_CMAKE_CACHE))
        for path in tree.paths:
            in_place = any(
                f"{folder}CMakeLists.txt" in tree for folder in configured if path.startswith(folder)
            )
            if not path.startswith(configured) or (in_place and not _CONFIGURED.search(path)):
                yield path
        if (self.job.tree.root / ".gitmodules").exists():
            command = ["git", "-C", str(self.job.tree.root), "ls-files", "-z", "--recurse-submodules"]
            listed = subprocess.run(command, capture_output=True, check=False, env=self.job.environment)
            yield from os.fsdecode(listed.stdout).split("\0")[:-1]

    def environment(self) -> dict[str, str]:
        """What the steps need beyond the job's."""
        job = self.job
        environment = {"CMAKE_BUILD_PARALLEL_LEVEL": str(job.jobs)}
        if job.launcher:
            environment |= write_shims(job.scratch.home / "shims", job.launcher, job.environment)
        if launches_nvcc(job.launcher):
            environment["CMAKE_CUDA_COMPILER_LAUNCHER"] = ";".join(job.launcher)
        return environment

    def steps(self) -> Iterator[Step]:
        """Lazily: each may depend on what the one before it made."""
        if self.job.settings.test:
            yield Step("test", ["sh", "-c", self.job.settings.test])

    def units(self, side: Side) -> list[Unit]:
        """Those of the build's own database; else the user's, mapped through the plan."""
        root = self.job.scratch.root
        made = [
            path
            for path in self.job.scratch.products()
            if name_of(path) == DATABASE and (root / path).is_file()
        ]
        if made:
            return list(dict.fromkeys(unit for path in made for unit in read_units(root / path, root)))
        if side is Side.AFTER:
            return through_plan(self._units_before, self.job.plan, root)
        self._units_before = self._given_units()
        return self._units_before

    def _given_units(self) -> list[Unit]:
        origin = self.job.tree.root
        database = find_database(origin)
        return into_scratch(read_units(database, origin), origin, self.job.scratch.root) if database else []


class OwnCommands(Method):
    description = "Built before and after the rename with the [verify] commands."
    links = True

    def steps(self) -> Iterator[Step]:
        yield Step("build", ["sh", "-c", self.job.settings.build])
        yield from super().steps()


class Database(Method):
    description = f"Compiled before and after the rename with the commands in {DATABASE}; nothing was linked."

    def files(self) -> Iterator[str]:
        """With the generated sources that git ignores, since no build will make them again."""
        yield from super().files()
        yield from (path for path in walk(self.job.tree.root) if suffix(path) and is_includable(path))


class CMake(Method):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        in_use = any(path == "build" or path.startswith("build/") for path in self.files())
        self._folder = job.scratch.root / ("renamer-build" if in_use else "build")
        self._has_ninja = which("ninja", job.environment) is not None
        self.links = bool(job.settings.test) or not self._has_ninja
        self.description = "Built before and after the rename with CMake" + (
            "." if self.links else ": only what the rename reaches; no executable was linked."
        )

    def steps(self) -> Iterator[Step]:
        query = self._folder / ".cmake/api/v1/query/codemodel-v2"
        query.parent.mkdir(parents=True, exist_ok=True)
        query.touch()
        generator = ["-G", "Ninja" if self._has_ninja else "Unix Makefiles"]
        configure = ["cmake", "-S", ".", "-B", str(self._folder), *generator]
        yield Step("configure", [*configure, *self.job.settings.cmake_args])
        build = ["cmake", "--build", str(self._folder), "--", *(["-k", "0"] if self._has_ninja else ["-k"])]
        if self.links:
            yield Step("build", build, required=bool(self.job.settings.test))
        elif targets := self._needed_targets():
            yield Step("build", [*build, *targets], required=False)
        yield from super().steps()

    def _needed_targets(self) -> list[str]:
        """What makes generated sources, and the shared libraries that hold a reached unit."""
        reply = self._folder / ".cmake/api/v1/reply"
        targets = {
            each["id"]: each
            for file in reply.glob("target-*.json")
            if (each := json.loads(file.read_bytes()))
        }
        reached = {
            key
            for key, target in targets.items()
            if any(source["path"] in self.job.reached for source in target.get("sources", ()))
        }
        needed = []
        for key, target in targets.items():
            held = {key, *(each["id"] for each in target.get("dependencies", ()))}
            if target["type"] in ("SHARED_LIBRARY", "MODULE_LIBRARY") and held & reached:
                needed.append(target["name"])
            elif target.get("compileGroups"):
                needed.append(f"cmake_object_order_depends_target_{target['name']}")
        return sorted(set(needed))


class Direct(Method):
    description = (
        f"With no [verify] build, {DATABASE} or CMakeLists.txt, the affected files were compiled directly, "
        "with guessed flags; nothing was linked."
    )

    def _given_units(self) -> list[Unit]:
        """Each reached source, and each changed header that none of them includes."""
        tree, plan = self.job.tree, self.job.plan
        includes = Includes(tree, self.job.rules)
        reached = sorted(path for path in self.job.reached if path in tree and language_of(path) == "cpp")
        changed = changed_paths(plan)
        sources = [path for path in reached if suffix(path) in CPP_SOURCES]
        units, covered = [], set[str]()
        for path in sources + [path for path in reached if path in changed]:
            if path not in covered and suffix(path) not in ("cl", "hip", "mm") and not path.endswith(".in"):
                read, folders = _closure(includes, path)
                covered |= {each for each in read if each == path or each not in sources}
                units.append(self._unit(path, folders))
        return units

    def _unit(self, path: str, folders: Collection[str]) -> Unit:
        root, environment = self.job.scratch.root, self.job.environment
        if suffix(path) in ("cu", "cuh"):
            command = ["nvcc", "-x", "cu", "-std=c++20", "--expt-relaxed-constexpr", "--extended-lambda"]
        elif suffix(path) == "c":
            command = shlex.split(environment.get("CC") or "cc")
        else:
            command = [*shlex.split(environment.get("CXX") or "c++"), "-std=gnu++20", "-x", "c++"]
            if suffix(path) not in CPP_SOURCES:
                command.append("-fkeep-inline-functions")  # or a header alone would give no code
        flags = [part for folder in folders for part in ("-I", os.path.normpath(root / folder))]
        return unit_of(CompileCommand(str(root), str(root / path), (*command, *flags)))


def _closure(includes: Includes, path: str) -> tuple[Collection[str], Collection[str]]:
    """The files that compiling `path` reads, and the include folders that it needs to find them."""
    read, folders = [path], dict[str, None]()
    for file in read:  # grows
        for include in includes.of(file):
            for found in includes.look_up(file, include.spelling, include.angled).found[:1]:
                if include.angled or found.base != folder_of(file):
                    folders[found.base] = None
                if found.path not in read:
                    read.append(found.path)
    return read, folders


def choose_method(job: Job) -> Method:
    has_cmake = "CMakeLists.txt" in job.tree
    # A database cannot make a header again from its edited template, nor build what a test would run.
    needs_building = job.settings.test or any(edit.path.endswith(".in") for edit in job.plan.edits)
    if job.settings.build:
        return OwnCommands(job)
    if find_database(job.tree.root) and not (has_cmake and needs_building):
        return Database(job)
    return CMake(job) if has_cmake else Direct(job)
