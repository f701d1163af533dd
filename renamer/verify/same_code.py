"""The verdict on each translation unit that the rename reaches."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

from renamer.lang.filetypes import CPP_SOURCES, suffix
from renamer.lang.layout import name_of
from renamer.model import EditKind
from renamer.verify.building import Built
from renamer.verify.changes import changed_paths, changes_of
from renamer.verify.compare import compare, lost_definitions
from renamer.verify.compiling import Compiled, Compiler
from renamer.verify.listing import Listing
from renamer.verify.methods import Job
from renamer.verify.problems import Blame
from renamer.verify.processes import Processes
from renamer.verify.progress import stage
from renamer.verify.reach import includers
from renamer.verify.result import Check, Outcome
from renamer.verify.scratch import Side
from renamer.verify.spellings import Spellings
from renamer.verify.toolchain import INSTALL_NVCC
from renamer.verify.units import Unit


class _Pair(NamedTuple):
    path: str  # before the rename, from the root if it lies within
    before: Unit
    after: Unit


class Compared(NamedTuple):
    units: list[Check]
    steps: list[Check]
    unreached: int = 0
    reused: int = 0


class SameCode:
    def __init__(
        self, job: Job, processes: Processes, spellings: Spellings, blame: Blame, progress: bool
    ) -> None:
        self._job, self._processes, self._spellings, self._blame = job, processes, spellings, blame
        self._progress = progress
        self._compiler = Compiler(job.tree, job.scratch, processes, job.launcher)
        self._moves = {move.old: move.new for move in job.plan.moves}

    def check(self, before: Built, after: Built, linked: bool) -> Compared:
        pairs, checks = self._paired(before.units, after.units)
        compiled = {pair.path for pair in pairs}
        pairs = self._reached(pairs, before, after)
        missing = {pair.before.compiler for pair in pairs if not self._compiler.program(pair.before)}
        checks += (
            Check(pair.path, Outcome.NOT_CHECKED, f"{pair.before.compiler} was not found")
            for pair in pairs
            if pair.before.compiler in missing
        )
        steps = [_missing_compiler(compiler) for compiler in sorted(missing)]
        pairs = [pair for pair in pairs if pair.before.compiler not in missing]

        olds = self._on(Side.BEFORE, lambda pair: self._compiler.before(pair.before), pairs)
        checks += (self._failed_before(pair, old) for pair, old in olds.items() if not old.listing)
        pairs = [pair for pair in pairs if olds[pair].listing]
        news = self._on(Side.AFTER, lambda pair: self._compiler.like(olds[pair], pair.after), pairs)
        verdicts = {pair: self._verdict(pair, olds[pair], news[pair]) for pair in pairs}
        verdicts |= self._second_look(
            [pair for pair in pairs if verdicts[pair].outcome is Outcome.DIFFERENT], olds
        )
        checks += verdicts.values()
        if not linked and not any(check.outcome is Outcome.FAILED for check in checks):
            steps += self._link(olds, news)
        checks += self._without_command(before.units)
        unreached = compiled - {check.subject for check in checks}
        reused = {pair.path for pair, old in olds.items() if old.reused}
        return Compared(_one_for_each_file(checks), steps, len(unreached), len(reused))

    def _path(self, file: str) -> str:
        return file.removeprefix(os.path.join(self._job.scratch.root, ""))

    def _paired(self, before: Sequence[Unit], after: Sequence[Unit]) -> tuple[list[_Pair], list[Check]]:
        """A file that is compiled several times is paired in order."""
        waiting: dict[str, list[Unit]] = {}
        for unit in after:
            waiting.setdefault(self._path(unit.file), []).append(unit)
        pairs, dropped = [], []
        for unit in before:
            path = self._path(unit.file)
            if partners := waiting.get(self._moves.get(path, path)):
                pairs.append(_Pair(path, unit, partners.pop(0)))
            elif path in self._job.tree:
                dropped.append(Check(path, Outcome.FAILED, "the build no longer compiles it"))
            else:
                dropped.append(Check(path, Outcome.NOT_CHECKED, "the build no longer generates this file"))
        return pairs, dropped

    def _reached(self, pairs: Sequence[_Pair], before: Built, after: Built) -> list[_Pair]:
        """Through includes, generated ones among them, through `-include`, or by a changed command."""
        tree, reached = self._job.tree, set(self._job.reached)
        reached |= {path for path, data in before.generated.items() if after.generated.get(path) != data}
        if before.generated:
            reached = includers(tree.overlay(before.generated), reached)
        names = set(map(name_of, reached))
        return [
            pair
            for pair in pairs
            if pair.path in reached
            or (pair.path not in tree and pair.path not in before.generated)
            or pair.before != pair.after
            or not names.isdisjoint(map(name_of, pair.before.flags))
        ]

    def _on(
        self, side: Side, work: Callable[[_Pair], Compiled], pairs: Sequence[_Pair]
    ) -> dict[_Pair, Compiled]:
        with (
            self._job.scratch.showing(side),
            stage(f"Compile, {side}", len(pairs), self._progress) as advance,
        ):
            return dict(zip(pairs, self._processes.each(work, pairs, advance), strict=True))

    def _failed_before(self, pair: _Pair, old: Compiled) -> Check:
        detail = f"it did not compile before the rename: {self._blame.first_error(old.output)}"
        return Check(pair.path, Outcome.NOT_CHECKED, detail)

    def _verdict(self, pair: _Pair, old: Compiled, new: Compiled) -> Check:
        if not old.listing or not new.listing:
            problems, output = self._blame.problems(new.output), self._blame.tail(new.output)
            return Check(pair.path, Outcome.FAILED, "no longer compiles", (), problems, output)
        functions, expected = compare(
            Listing.unpacked(old.listing), Listing.unpacked(new.listing), self._spellings
        )
        if functions:
            return Check(pair.path, Outcome.DIFFERENT, "the generated code is not the same", functions)
        return Check(pair.path, Outcome.EXPECTED_TEXT if expected else Outcome.IDENTICAL, ", ".join(expected))

    def _second_look(self, pairs: Sequence[_Pair], olds: dict[_Pair, Compiled]) -> dict[_Pair, Check]:
        """Text can turn into code, as a hash or as stores to an array. So compare with no text changed."""
        if not pairs:
            return {}
        scratch = self._job.scratch
        scratch.write(changes_of(self._job.plan, leaving_out=EditKind.STRING), scratch.home / Side.AFTER)
        aliased = bool(self._spellings.aliased)
        again = partial(self._compiler.without_names, fold_aliases=aliased)
        before = self._on(Side.BEFORE, lambda pair: again(olds[pair], pair.before), pairs)
        after = self._on(Side.AFTER, lambda pair: again(olds[pair], pair.after), pairs)
        detail = (
            "aliases, or " * aliased + "code computed from __FILE__, __func__ or a string that a rule changed"
        )
        verdicts = {pair: self._verdict(pair, before[pair], after[pair]) for pair in pairs}
        return {
            pair: check
            if check.outcome is Outcome.DIFFERENT
            else Check(pair.path, Outcome.EXPECTED_TEXT, detail)
            for pair, check in verdicts.items()
            if check.outcome is not Outcome.FAILED
        }

    def _link(self, olds: dict[_Pair, Compiled], news: dict[_Pair, Compiled]) -> Iterator[Check]:
        listings = (
            (Listing.unpacked(olds[pair].listing), Listing.unpacked(new.listing))
            for pair, new in news.items()
        )
        problems = tuple(
            self._blame.problem(pair.path, 0, f"undefined reference to `{name}`")
            for pair, lost in zip(news, lost_definitions(listings, self._spellings), strict=True)
            for name in lost
        )
        if problems:
            yield Check("link", Outcome.FAILED, "a use and its definition no longer agree", problems=problems)

    def _without_command(self, units: Sequence[Unit]) -> Iterator[Check]:
        known = {self._path(unit.file) for unit in units}
        for path in changed_paths(self._job.plan) - known if units else ():
            if suffix(path) in CPP_SOURCES:
                yield Check(path, Outcome.NOT_CHECKED, "the build has no command that compiles it")


def _one_for_each_file(checks: Iterable[Check]) -> list[Check]:
    return [_merged(list(group)) for _, group in groupby(sorted(checks), key=lambda check: check.subject)]


def _merged(verdicts: Sequence[Check]) -> Check:
    """A file that several targets compile gets the worst verdict of those that could be checked."""
    checked = [check for check in verdicts if check.outcome is not Outcome.NOT_CHECKED]
    worst = max((check.outcome for check in checked or verdicts), key=list(Outcome).index)
    alike = [check for check in verdicts if check.outcome is worst]
    details = [check.detail for check in alike if check.detail]
    if checked:
        details += (f"in another target, {check.detail}" for check in verdicts if check not in checked)
    return alike[0]._replace(
        detail="; ".join(dict.fromkeys(details)),
        functions=tuple(dict.fromkeys(name for check in alike for name in check.functions)),
        problems=tuple(dict.fromkeys(problem for check in alike for problem in check.problems)),
    )


def _missing_compiler(compiler: str) -> Check:
    remedy = INSTALL_NVCC if name_of(compiler) == "nvcc" else "install it"
    return Check("compiler", Outcome.FAILED, f"{compiler} was not found; {remedy}")
