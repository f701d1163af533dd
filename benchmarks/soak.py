"""Rename a project's declarations at random, one at a time, and let its own build or tests judge each rename.

    python benchmarks/soak.py FOLDER 'make -j2 check' --count 100 --pick 'src/*'

The folder is copied first. A rename is right, undecided, refused or broken; it is broken if the command
fails, renamer crashes, or a namesake is renamed too. The command finds the edited files in $CHANGED.
With --batch N it runs once for N renames, and again on fewer until each failure has its culprit.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, NamedTuple

from soak_clangd import Clangd
from soak_declarations import Declaration, declarations, sample

VERDICTS = ("right", "undecided", "refused", "broken")
OVERRIDABLE = {"method", "field", "parameter"}


class Outcome(NamedTuple):
    declaration: Declaration
    verdict: str
    detail: str = ""
    edits: Sequence[dict[str, Any]] = ()


class Project:
    """A scratch copy under git, so that each trial starts from the same files."""

    def __init__(self, root: Path, options: argparse.Namespace) -> None:
        self.root, self._command, self._renamer = root, options.command, options.renamer
        shutil.copytree(options.folder, root, symlinks=True, ignore=shutil.ignore_patterns(".git"))
        self._git("init")
        self._git("add", "--all")
        self.declarations = declarations(root, self._git("ls-files", "-z").split("\0"), options.define)

    def check_baseline(self) -> None:
        if failure := self._build(self._git("ls-files").splitlines()):
            sys.exit(f"The command fails before any rename:\n{failure}")
        products = self._git("ls-files", "--others", "--exclude-standard", "--directory").splitlines()
        (self.root / ".git/info/exclude").write_text("".join(f"/{path}\n" for path in products))
        # Python trusts a cache of the same size and second, which two trials can share.
        os.environ["PYTHONDONTWRITEBYTECODE"] = "1"

    def trial(self, batch: Sequence[Declaration]) -> Iterator[Outcome]:
        """Apply each rename on top of the last, build, and narrow a failure down to single renames."""
        outcomes = [self.rename(declaration, "apply", "--no-verify") for declaration in batch]
        yield from (outcome for outcome in outcomes if outcome.verdict != "right")
        applied = [outcome for outcome in outcomes if outcome.verdict == "right"]
        failure = self._build(self._git("diff", "--name-only").splitlines()) if applied else ""
        self._git("checkout", "--", ".")
        if not failure:
            yield from applied
        elif len(batch) == 1:
            yield applied[0]._replace(verdict="broken", detail=_gist(failure))
        else:
            for part in _split([outcome.declaration for outcome in applied], failure):
                yield from self.trial(part)

    def rename(self, declaration: Declaration, *command: str) -> Outcome:
        arguments = [*command, "--format", "json", "-j", "1", declaration.qualified, declaration.new_name]
        run = subprocess.run([*self._renamer, *arguments], cwd=self.root, capture_output=True, text=True)
        if "Traceback" in run.stderr or run.returncode not in (0, 1, 2):
            return Outcome(declaration, "broken", run.stderr[-600:])
        report = json.loads(run.stdout or "{}")
        for verdict, key in (("refused", "conflicts"), ("undecided", "undecided")):
            if run.returncode and report.get(key):
                first = [f"{item['path']}:{item['line']}: {item['reason']}" for item in report[key][:3]]
                return Outcome(declaration, verdict, "\n".join(first))
        if run.returncode or not report["edits"]:
            return Outcome(
                declaration,
                "refused",
                run.stderr[-600:] or json.dumps(report.get("error") or report["rules"]),
            )
        if namesake := self._renamed_namesake(declaration, report["edits"]):
            return Outcome(declaration, "broken", f"also renamed {namesake.qualified}")
        return Outcome(declaration, "right", edits=report["edits"])

    def holding(self, name: str) -> list[str]:
        sources = {declaration.path for declaration in self.declarations}
        return [path for path in self._git("grep", "-lwF", name).splitlines() if path in sources]

    def _renamed_namesake(self, renamed: Declaration, edits: list[dict[str, Any]]) -> Declaration | None:
        """Another scope's declaration, spelled once on its line, that was edited and can be no override."""
        edited = {(edit["path"], edit["line"]) for edit in edits if edit["kind"] == "code"}
        for other in self.declarations:
            if other.name != renamed.name or (other.path, other.line) not in edited:
                continue
            # Under `using namespace`, a definition spells only the end of its qualified name.
            same = all(a == b for a, b in zip(other.parts[::-1], renamed.parts[::-1], strict=False))
            line = (self.root / other.path).read_bytes().split(b"\n")[other.line - 1]
            spared = re.search(rb"\b%s\b" % other.name.encode(), line)
            if not (same or spared or {other.kind, renamed.kind} <= OVERRIDABLE):
                return other
        return None

    def _build(self, changed: list[str]) -> str:
        """The command's output if it fails."""
        run = subprocess.run(
            self._command,
            shell=True,
            cwd=self.root,
            env=os.environ | {"CHANGED": "\n".join(changed)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        )
        return run.stdout or f"status {run.returncode}" if run.returncode else ""

    def _git(self, *arguments: str) -> str:
        return subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, text=True).stdout


def _split(batch: list[Declaration], failure: str) -> list[list[Declaration]]:
    """Each rename that the first errors name, alone, and the others together; failing that, two halves."""
    words = set(re.findall(r"\w+", _gist(failure)))
    suspects = [each for each in batch if {each.name, each.new_name} & words]
    if not suspects:
        return [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
    return [*([each] for each in suspects), [each for each in batch if each not in suspects]]


def _gist(failure: str) -> str:
    lines = failure.splitlines()
    errors = [line for line in lines if re.search(r"error\b|Error\b|undefined reference|^E ", line)]
    return "\n".join(line[:300] for line in errors[:4] or lines[-6:])


def batches(picks: Sequence[Declaration], size: int) -> list[list[Declaration]]:
    """Groups in which no rename changes a part of another's qualified name."""
    groups: list[list[Declaration]] = []
    for pick in picks:
        for group in groups:
            if len(group) < size and not any(pick.name in x.parts or x.name in pick.parts for x in group):
                group.append(pick)
                break
        else:
            groups.append([pick])
    return groups


def soak(project: Project, picks: Sequence[Declaration], options: argparse.Namespace) -> bool:
    project.check_baseline()
    counts: Counter[str] = Counter()
    for batch in batches(picks, options.batch):
        for declaration, verdict, detail, _ in project.trial(batch):
            counts[verdict] += 1
            print(f"{verdict:9} {declaration.kind:10} {declaration.qualified}", flush=True)
            if verdict != "right":
                again = ["-C", str(options.folder), declaration.qualified, declaration.new_name]
                for line in (shlex.join(["renamer", "diff", *again]), *detail.splitlines()):
                    print(f"    {line}", flush=True)
    print(f"{counts.total()} renames:", ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS))
    return not counts["broken"]


def compare_with_clangd(project: Project, picks: Sequence[Declaration]) -> bool:
    """List the sites that only one tool edits. clangd passes over inactive arms and macro bodies."""
    counts: Counter[str] = Counter()
    with closing(Clangd(project.root)) as clangd:
        for pick in picks:
            outcome = project.rename(pick, "diff")
            theirs = clangd.sites(pick, project.holding(pick.name)) if outcome.edits else None
            ours = {(e["path"], e["line"], e["column"]) for e in outcome.edits if e["kind"] == "code"}
            verdict = "skipped" if theirs is None else "same" if ours == theirs else "different"
            counts[verdict] += 1
            print(f"{verdict:9} {len(ours):4} sites {pick.qualified}", flush=True)
            for site in sorted(ours ^ theirs) if theirs is not None else ():
                print("    only", "renamer" if site in ours else "clangd", "{}:{}:{}".format(*site))
    print(", ".join(f"{count} {verdict}" for verdict, count in counts.items()))
    return not counts["different"]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    judge = parser.add_mutually_exclusive_group(required=True)
    judge.add_argument("command", nargs="?", help="builds or tests the project, from its root")
    judge.add_argument("--clangd", action="store_true", help="compare the edited sites with clangd's instead")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--batch", type=int, default=1, help="renames for each run of the command")
    parser.add_argument("--pick", action="append", metavar="GLOB", help="files whose declarations to rename")
    parser.add_argument("--name", action="append", help="rename this qualified name, not random ones")
    parser.add_argument("--namesakes", action="store_true", help="only names declared in several scopes")
    parser.add_argument("--define", action="append", default=[], help="a macro that ctags must expand")
    parser.add_argument("--renamer", type=shlex.split, default=[sys.executable, "-m", "renamer"])
    return parser.parse_args()


def choose(everything: list[Declaration], options: argparse.Namespace) -> list[Declaration]:
    scopes = Counter(parts[-1] for parts in {each.parts for each in everything})
    candidates = (
        each
        for each in everything
        if any(fnmatch(each.path, glob) for glob in options.pick or ["*"])
        and (not options.name or each.qualified in options.name)
        and (not options.namesakes or scopes[each.name] > 1)
    )
    return sample(candidates, options.seed)[: options.count]


def main() -> int:
    options = parse_options()
    with tempfile.TemporaryDirectory(prefix="soak-") as scratch:
        project = Project(Path(scratch).resolve() / "tree", options)
        picks = choose(project.declarations, options)
        passed = compare_with_clangd(project, picks) if options.clangd else soak(project, picks, options)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
