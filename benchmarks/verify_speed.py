"""Time `renamer verify` on a one-header rename against two full builds, in a generated CMake project.

python benchmarks/verify_speed.py [--units 100] [--reached 5] [--jobs N]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from renamer.verify.toolchain import build_environment
from renamer.workers import default_jobs

HEADER = """#pragma once
#include <map>
#include <string>
struct Tally{group} {{
  std::map<std::string, int> counts;
  int bump{group}(const std::string& key) {{ return ++counts[key]; }}
}};
"""
SOURCE = """#include <vector>
#include "tally{group}.h"
int busiest{unit}(const std::vector<std::string>& words) {{
  Tally{group} tally;
  int most = {unit};
  for (const auto& word : words) most = std::max(most, tally.bump{group}(word));
  return most;
}}
"""
CMAKE = """cmake_minimum_required(VERSION 3.18)
project(tallies CXX)
file(GLOB sources *.cc)
add_library(tallies {kind} ${{sources}})
"""


class Seconds(NamedTuple):
    wall: float
    cpu: float


def write_project(root: Path, kind: str, units: int, reached: int) -> None:
    root.mkdir()
    (root / "CMakeLists.txt").write_text(CMAKE.format(kind=kind))
    (root / "renamer.toml").write_text('[[rename]]\nsymbol = "Tally0::bump0"\nto = "increase"\n')
    for unit in range(units):
        group = unit // reached
        (root / f"tally{group}.h").write_text(HEADER.format(group=group))
        (root / f"unit{unit}.cc").write_text(SOURCE.format(group=group, unit=unit))


def timed(commands: list[list[str]], environment: dict[str, str]) -> Seconds:
    started, before = time.perf_counter(), os.times()
    for command in commands:
        subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Seconds(time.perf_counter() - started, cpu)


def measure(folder: Path, kind: str, units: int, reached: int, jobs: str) -> None:
    root = folder / "project"
    write_project(root, kind, units, reached)
    environment = build_environment() | {"XDG_CACHE_HOME": str(folder / "cache")}
    builds = [
        command
        for build in (str(folder / "before"), str(folder / "after"))
        for command in (
            ["cmake", "-G", "Ninja", "-S", str(root), "-B", build],
            ["cmake", "--build", build, "-j", jobs],
        )
    ]
    verify = [[sys.executable, "-m", "renamer", "-C", str(root), "-j", jobs, "verify"]]
    full = timed(builds, environment)
    print(f"| {kind.lower()} library | two full builds | {full.wall:.1f} | {full.cpu:.1f} | | |", flush=True)
    for name in ("first verify", "later verify"):
        took = timed(verify, environment)
        ratios = f"{full.wall / took.wall:.1f}x | {full.cpu / took.cpu:.1f}x"
        print(f"| | {name} | {took.wall:.1f} | {took.cpu:.1f} | {ratios} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--units", type=int, default=100)
    parser.add_argument("--reached", type=int, default=5, help="how many units include the renamed header")
    parser.add_argument("--jobs", default=str(default_jobs()))
    options = parser.parse_args()
    print("| project | job | wall s | CPU s | faster, wall | faster, CPU |\n|---|---|---|---|---|---|")
    for kind in ("STATIC", "SHARED"):
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder), kind, options.units, options.reached, options.jobs)


if __name__ == "__main__":
    main()
