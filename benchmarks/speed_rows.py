"""The work that is timed. Each row yields trials: one job for renamer, and the same for each rival."""

import json
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import speed_names as names
from speed_names import Name
from speed_peers import Peers
from speed_runs import Failed, Run, git, timed

Job = Callable[[], Run]
Table = Mapping[str, str]
_OUR_LIMIT = 600
_IN_CODE = ("code", "import", "string")


class Refused(Failed):
    """Renamer will not make this rename. Any other failure ends the row."""


class Trial(NamedTuple):
    label: str
    ours: Job
    rivals: Mapping[str, Job]


class Row(NamedTuple):
    title: str
    tree: str  # the option that gives it; "" where the row makes its own
    targets: Mapping[str, float | None]  # for each rival, the least that its time over ours should be
    trials: Callable[["Bench"], Iterator[Trial]]


class Bench:
    def __init__(self, renamer: Path, peers: Peers, tree: Path, scratch: Path, random: Random) -> None:
        self.renamer, self.peers, self.tree, self.scratch, self.random = renamer, peers, tree, scratch, random
        self._plans: dict[tuple[tuple[str, str], Path], dict[str, Any]] = {}

    def rules(self, tables: Sequence[Table]) -> tuple[str, str]:
        """The options that give renamer these rules."""
        lines = (
            ["[[rename]]", *(f"{key} = {json.dumps(value)}" for key, value in t.items())] for t in tables
        )
        text = "".join(line + "\n" for table in lines for line in table)
        file = self.scratch / f"rules-{hash(text):x}.toml"
        file.write_text(text)
        return "-r", str(file)

    def run(self, *arguments: str | Path, tree: Path | None = None, statuses: Sequence[int] = (0, 1)) -> Run:
        return timed([self.renamer, *arguments], tree or self.tree, _OUR_LIMIT, statuses)[0]

    def plan(self, tables: Sequence[Table], tree: Path | None = None) -> dict[str, Any]:
        """Untimed. It also brings the tree into the page cache, for every tool alike."""
        rules, tree = self.rules(tables), tree or self.tree
        if (rules, tree) not in self._plans:
            command = [str(self.renamer), "diff", *rules, "--format", "json"]
            self._plans[rules, tree] = json.loads(timed(command, tree, _OUR_LIMIT, (0, 1, 2))[1] or "{}")
        if "edits" not in self._plans[rules, tree]:
            raise Refused(f"renamer made no plan for {tables[:2]}")
        return self._plans[rules, tree]

    def diff(self, tables: Sequence[Table], *options: str | Path, tree: Path | None = None) -> Job:
        rules = self.rules(tables)
        plan = self.plan(tables, tree)
        if plan["conflicts"]:
            raise Refused(f"refused: {plan['conflicts'][0]['reason']}")
        sites = frozenset((edit["path"], edit["line"]) for edit in plan["edits"] if edit["kind"] in _IN_CODE)
        return lambda: self.run("diff", *rules, *options, tree=tree)._replace(sites=sites)

    def accepted(self, drawn: Sequence[Name], rule: Callable[[Name], Table]) -> Iterator[tuple[Name, Job]]:
        """A refusal ends early, and so is no fair timing. Each is told, and another name drawn."""
        for name in drawn:
            try:
                yield name, self.diff([rule(name)])
            except Refused as error:
                print(f"  {name.symbol}: passed over, {error}", file=sys.stderr)

    @cached_property
    def clone(self) -> Path:
        """A copy to write in."""
        git(self.scratch, "clone", "-q", "--shared", self.tree, "clone")
        git(self.scratch / "clone", "config", "user.name", "benchmark")
        git(self.scratch / "clone", "config", "user.email", "benchmark@example.invalid")
        return self.scratch / "clone"


def _symbol(name: Name) -> Table:
    return {"symbol": name.symbol, "to": name.new}


def _file(name: Name) -> Table:
    return {"path": name.symbol, "to": name.new_path}


def _ast_greps(bench: Bench, renames: Mapping[str, str]) -> dict[str, Job]:
    alone = partial(bench.peers.ast_grep, bench.tree, renames)
    return {"ast-grep": alone, "git grep + ast-grep": partial(alone, prefiltered=True)}


def cpp_symbol(bench: Bench) -> Iterator[Trial]:
    for name, ours in bench.accepted(names.cpp_types(bench.tree, bench.random), _symbol):
        yield Trial(name.symbol, ours, _ast_greps(bench, {name.old: name.new}))


def enumerators(bench: Bench) -> Iterator[Trial]:
    renames = {"QuantisedAsymm8": "QAsymmU8", "QuantisedSymm16": "QSymmS16"}
    ours = bench.diff([{"symbol": f"armnn::DataType::{old}", "to": new} for old, new in renames.items()])
    while True:
        yield Trial(", ".join(renames), ours, _ast_greps(bench, renames))


def cpp_member(bench: Bench) -> Iterator[Trial]:
    for name, ours in bench.accepted(names.common_members(bench.tree, bench.random), _symbol):
        clangd = partial(bench.peers.clangd, bench.tree, name)
        yield Trial(name.symbol, ours, {"clangd": clangd, **_ast_greps(bench, {name.old: name.new})})


def python_global(bench: Bench) -> Iterator[Trial]:
    for name, ours in bench.accepted(names.python_globals(bench.tree, bench.random), _symbol):
        rivals = {"ty": bench.peers.ty, "rope": bench.peers.rope}
        yield Trial(name.symbol, ours, {key: partial(ask, bench.tree, name) for key, ask in rivals.items()})


def python_module(bench: Bench) -> Iterator[Trial]:
    for name, ours in bench.accepted(names.python_modules(bench.tree, bench.random), _file):
        yield Trial(name.symbol, ours, {"ty": partial(bench.peers.ty, bench.tree, name, is_module=True)})


def python_method(bench: Bench) -> Iterator[Trial]:
    for name, ours in bench.accepted(names.python_methods(bench.tree, bench.random), _symbol):
        yield Trial(name.symbol, ours, {"pyrefly": partial(bench.peers.pyrefly, bench.tree, name)})


def _beside_grep(
    draw: Callable[[Path, Random], list[Name]], rule: Callable[[Name], Table], bench: Bench
) -> Iterator[Trial]:
    for name, ours in bench.accepted(draw(bench.tree, bench.random), rule):
        yield Trial(name.symbol, ours, {"git grep": partial(bench.peers.git_grep, bench.tree, name.old)})


def _agreeable(bench: Bench, count: int) -> list[Name]:
    """So many type names, none of which is refused."""
    drawn = names.cpp_types(bench.tree, bench.random, 3, 500)
    while True:
        refused = {found["old"] for found in bench.plan([*map(_symbol, drawn[:count])])["conflicts"]}
        kept = [name for name in drawn if not refused & {name.old, name.new}]
        if len(kept) == len(drawn):
            return drawn[:count]
        drawn = kept


def many_rules(bench: Bench) -> Iterator[Trial]:
    while True:
        drawn = _agreeable(bench, 500)
        repren = partial(bench.peers.repren, bench.tree, {name.old: name.new for name in drawn})
        yield Trial(f"{len(drawn)} rules", bench.diff([*map(_symbol, drawn)]), {"repren": repren})


def convention(bench: Bench) -> Iterator[Trial]:
    tables = [
        {"path": f"{folder}/**/*.{{h,cc,py}}", "case": "PascalCase"} for folder in ("include", "src", "tests")
    ]
    moves = bench.plan(tables)["moves"]
    renames = {Path(move["from"]).name: Path(move["to"]).name for move in moves}
    ours, repren = bench.diff(tables), partial(bench.peers.repren, bench.tree, renames, with_files=True)
    while True:
        yield Trial(f"{len(moves)} files", ours, {"repren": repren})


def _beside_diff(job: Callable[[Bench, list[str], Name], Run], bench: Bench) -> Iterator[Trial]:
    """Another command on the same rule as `diff`, in a copy that is then put back."""
    start = git(bench.clone, "rev-parse", "HEAD").strip()

    def ours(name: Name) -> Run:
        try:
            return job(bench, [*bench.rules([_symbol(name)]), "--undecided", "keep"], name)
        finally:
            git(bench.clone, "checkout", "-qfB", "work", start)

    for name, diff in bench.accepted(names.cpp_types(bench.tree, bench.random), _symbol):
        yield Trial(name.symbol, partial(ours, name), {"diff": diff})


def _command(*words: str) -> Callable[[Bench, list[str], Name], Run]:
    def job(bench: Bench, rules: list[str], _: Name) -> Run:
        arguments = [word.format(scratch=bench.scratch) for word in words]
        return bench.run(*arguments, *rules, tree=bench.clone, statuses=(0,))

    return job


def _undo(bench: Bench, rules: list[str], name: Name) -> Run:
    _command("apply", "--commit")(bench, rules, name)
    return bench.run("undo", tree=bench.clone, statuses=(0,))


def _rebase(bench: Bench, rules: list[str], name: Name) -> Run:
    """A branch of one commit that uses the old name."""
    git(bench.clone, "checkout", "-qB", "upstream")
    _command("apply", "--commit")(bench, rules, name)
    git(bench.clone, "checkout", "-qB", "topic", "HEAD^")
    with (bench.clone / name.path).open("a") as file:
        file.write(f"// See {name.old}.\n")
    git(bench.clone, "commit", "-qam", "Mention it")
    return bench.run("rebase", "upstream", "--undecided", "keep", tree=bench.clone, statuses=(0,))


def _check(draw: Callable[[Path, Random], list[Name]], bench: Bench) -> Iterator[Trial]:
    """The hook's usual run: the rules were applied long ago, so that the files hold no old name."""
    files = git(bench.tree, "ls-files", "--", *names.CPP, *names.PYTHON).splitlines()
    python = bench.renamer.with_name("python")
    bench.run("check", *bench.rules([{"symbol": "warm", "to": "up"}]), files[0])
    while True:
        rules = bench.rules(
            [{"symbol": name.new, "to": name.old} for name in draw(bench.tree, bench.random)[:50]]
        )
        ours = partial(bench.run, "check", *rules, *bench.random.sample(files, 5), statuses=(0,))
        yield Trial(
            "5 files", ours, {"python -c pass": lambda: timed([python, "-c", "pass"], bench.tree, 60)[0]}
        )


def _generated(bench: Bench, files: int, uses: int, classes: int) -> Job:
    tree = bench.scratch / f"generated-{files}-{uses}-{classes}"
    tree.mkdir()
    declarations = "".join(f"struct Shape{n} {{ int area; }};\n" for n in range(classes))
    (tree / "shapes.h").write_text(f"namespace geo {{\n{declarations}}}\n")
    for file in range(files):
        lines = (
            f"int Area{file}_{n}(geo::Shape{(file + n) % classes} s) {{ return s.area; }}\n"
            for n in range(uses)
        )
        (tree / f"part{file}.cc").write_text('#include "shapes.h"\n' + "".join(lines))
    git(tree, "init", "-q")
    git(tree, "add", ".")
    return bench.diff([{"symbol": f"geo::Shape{n}", "to": f"Form{n}"} for n in range(classes)], tree=tree)


def _tenfold(small: tuple[int, int, int], large: tuple[int, int, int], bench: Bench) -> Iterator[Trial]:
    ours, tenth = _generated(bench, *large), _generated(bench, *small)
    while True:
        yield Trial("{} files of {} uses, {} rules".format(*large), ours, {"a tenth": tenth})


def _text_rule(kind: str) -> Callable[[Name], Table]:
    return lambda name: {kind: name.old, "to": "Novel" if kind == "words" else name.new}


_AST_GREP = {"ast-grep": 4, "git grep + ast-grep": 2}
_GREP = {"git grep": 1 / 1.5}
_START_UP = {"python -c pass": 1 / 8}
_LINEAR = {"a tenth": 1 / 12}
ROWS = {
    "enumerators": Row("`diff`, two enumerators", "armnn", _AST_GREP, enumerators),
    "symbol": Row("`diff`, C++ type", "armnn", _AST_GREP, cpp_symbol),
    "symbol-tvm": Row("`diff`, C++ type", "tvm", _AST_GREP, cpp_symbol),
    "member": Row("`diff`, common member name", "tvm", {"clangd": 10, "ast-grep": 1}, cpp_member),
    "function": Row("`diff`, Python function or class", "tvm", {"ty": 2, "rope": 100}, python_global),
    "module": Row("`diff`, Python module move", "tvm", {"ty": 1}, python_module),
    "method": Row("`diff`, Python method", "tvm", {"pyrefly": 5}, python_method),
    "linux-symbol": Row(
        "`diff`, C function", "linux", _GREP, partial(_beside_grep, names.c_functions, _symbol)
    ),
    "linux-header": Row(
        "`diff`, header move", "linux", _GREP, partial(_beside_grep, names.public_headers, _file)
    ),
    "rules": Row("`diff`, 500 rules", "tvm", {"repren": 4}, many_rules),
    "convention": Row("`diff`, file naming convention", "tvm", {"repren": 4}, convention),
    "apply": Row("`apply`", "armnn", {"diff": 1 / 2}, partial(_beside_diff, _command("apply"))),
    "check": Row("`check`, 50 rules", "tvm", _START_UP, partial(_check, names.cpp_types)),
    "check-linux": Row("`check`, 50 rules", "linux", _START_UP, partial(_check, names.c_functions)),
    "files": Row("ten times the files", "", _LINEAR, partial(_tenfold, (500, 5, 1), (5000, 5, 1))),
    "hits": Row("ten times the hits", "", _LINEAR, partial(_tenfold, (20, 200, 1), (20, 2000, 1))),
    "tenfold-rules": Row("ten times the rules", "", _LINEAR, partial(_tenfold, (50, 20, 50), (500, 20, 500))),
    "words": Row(
        "`diff`, `words` rule",
        "tvm",
        {"git grep": None},
        partial(_beside_grep, names.words, _text_rule("words")),
    ),
    "string": Row(
        "`diff`, `string` rule",
        "tvm",
        {"git grep": None},
        partial(_beside_grep, names.strings, _text_rule("string")),
    ),
    "json": Row(
        "`diff --format json`",
        "armnn",
        {"diff": None},
        partial(_beside_diff, _command("diff", "--format", "json")),
    ),
    "html": Row(
        "`diff --html`",
        "armnn",
        {"diff": None},
        partial(_beside_diff, _command("diff", "--html", "{scratch}/report.html")),
    ),
    "commit": Row(
        "`apply --commit`", "armnn", {"diff": None}, partial(_beside_diff, _command("apply", "--commit"))
    ),
    "undo": Row("`undo` of a commit", "armnn", {"diff": None}, partial(_beside_diff, _undo)),
    "rebase": Row("`rebase`, one commit", "armnn", {"diff": None}, partial(_beside_diff, _rebase)),
}
