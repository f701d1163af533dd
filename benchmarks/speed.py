"""Time renamer beside its peers on the same work, and print a Markdown table. See docs/figures.md."""

import argparse
import sys
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from random import Random
from statistics import geometric_mean
from tempfile import TemporaryDirectory

from speed_peers import Peers
from speed_rows import ROWS, Bench, Row
from speed_runs import Failed, Run

TREES = ("armnn", "tvm", "linux")
SLOW_PEERS = ("clangd", "rope", "repren")
HEADINGS = "work,tree,runs,ours,peak,beside,its time,its peak,wall,CPU,target,met,lines: both / ours / its"

Pair = tuple[Run, Run]  # ours, and a rival's on the same work


def measure(row: Row, bench: Bench, count: int, slow_count: int) -> dict[str, list[Pair]]:
    """The tools take turns within each trial, and a different one goes first each time."""
    pairs: dict[str, list[Pair]] = {rival: [] for rival in row.targets}
    for number, trial in enumerate(islice(row.trials(bench), count)):
        rivals = [rival for rival in row.targets if number < slow_count or rival not in SLOW_PEERS]
        if not rivals:
            break
        jobs = [("renamer", trial.ours), *((rival, trial.rivals[rival]) for rival in rivals)]
        first = number % len(jobs)
        runs = {}
        for tool, job in jobs[first:] + jobs[:first]:
            try:
                runs[tool] = job()
            except Failed as error:
                if tool == "renamer":
                    raise
                print(f"  {trial.label}: {tool} gave no answer, {error}", file=sys.stderr)
        times = ", ".join(
            f"{tool} {run.wall:.3f} s ({run.cpu:.3f} CPU)" for tool, run in sorted(runs.items())
        )
        print(f"  {trial.label}: {times}", file=sys.stderr)
        for rival in runs.keys() & rivals:
            pairs[rival].append((runs["renamer"], runs[rival]))
    return pairs


def cells(pairs: Sequence[Pair], rival: str, target: float | None) -> list[str]:
    ours, theirs = zip(*pairs, strict=True)
    is_bound = any(run.capped for run in theirs)
    wall = geometric_mean(other.wall / run.wall for run, other in pairs)
    cpu = "" if is_bound else _ratio(geometric_mean(other.cpu / run.cpu for run, other in pairs))
    over = "over " if is_bound else ""
    met = "" if target is None else "yes" if wall >= target else "unknown" if is_bound else "no"
    return [
        str(len(pairs)),
        _seconds(ours),
        _peak(ours),
        rival,
        over + _seconds(theirs),
        "" if is_bound else _peak(theirs),
        over + _ratio(wall),
        cpu,
        "" if target is None else _ratio(target),
        met,
        "" if rival in ("diff", "a tenth") else _agreement(pairs),
    ]


def _seconds(runs: Iterable[Run]) -> str:
    return f"{geometric_mean(run.wall for run in runs):.3g} s"


def _peak(runs: Iterable[Run]) -> str:
    return f"{max(run.megabytes for run in runs):.0f} MB"


def _ratio(speed_up: float) -> str:
    size = max(speed_up, 1 / speed_up)
    return f"{size:.{0 if size >= 20 else 1}f}x {'faster' if speed_up >= 1 else 'slower'}"


def _agreement(pairs: Sequence[Pair]) -> str:
    sets = [
        (ours.sites, other.sites)
        for ours, other in pairs
        if ours.sites is not None and other.sites is not None
    ]
    counts = [(len(ours & other), len(ours - other), len(other - ours)) for ours, other in sets]
    return " / ".join(str(sum(column)) for column in zip(*counts, strict=True))


def _print_row(values: Iterable[str]) -> None:
    print(f"| {' | '.join(values)} |", flush=True)


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}; default: all")
    for tree in TREES:
        parser.add_argument(f"--{tree}", type=Path, metavar="DIR", help="a git checkout, which is only read")
    parser.add_argument("--peers", type=Path, required=True, metavar="DIR", help="the peers' bin folder")
    parser.add_argument("--renamer", type=Path, default=Path(sys.executable).with_name("renamer"))
    parser.add_argument("--names", type=int, default=10, metavar="N", help="names drawn for a row (10)")
    parser.add_argument("--slow-names", type=int, default=10, metavar="N", help=f"of those, for {SLOW_PEERS}")
    parser.add_argument(
        "--limit", type=float, default=600, metavar="S", help="stop a peer after so long (600)"
    )
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_intermixed_args()
    for key in options.rows:
        if key not in ROWS:
            parser.error(f"there is no row `{key}`")
        if ROWS[key].tree and not getattr(options, ROWS[key].tree):
            parser.error(f"the row `{key}` needs --{ROWS[key].tree}")
    return options


def main() -> int:
    options, status = _options(), 0
    peers = Peers(options.peers.absolute(), options.limit)
    headings = HEADINGS.split(",")
    _print_row(headings)
    _print_row("---" for _ in headings)
    for key in options.rows or ROWS:
        row = ROWS[key]
        if row.tree and not getattr(options, row.tree):
            continue
        print(key, file=sys.stderr)
        with TemporaryDirectory() as scratch:
            tree = getattr(options, row.tree).resolve() if row.tree else Path(scratch)
            bench = Bench(
                options.renamer.absolute(), peers, tree, Path(scratch), Random(f"{options.seed} {key}")
            )
            try:
                measured = measure(row, bench, options.names, options.slow_names)
            except Failed as error:
                print(f"  failed: {error}", file=sys.stderr)
                status = 1
                continue
        for rival, pairs in measured.items():
            if pairs:
                _print_row([row.title, row.tree or "generated", *cells(pairs, rival, row.targets[rival])])
    return status


if __name__ == "__main__":
    sys.exit(main())
