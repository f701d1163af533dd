"""Tiny projects, and plans made by blind replacement, some of which the real planner would refuse."""

import re
from pathlib import Path
from textwrap import dedent

import pytest

from renamer.lang.filetypes import language_of
from renamer.model import Edit, EditKind, Kind, Move, Plan, Rename, Symbol
from renamer.repo.tree import Tree
from renamer.report.verification import render
from renamer.rules.loader import rules_from_table
from renamer.verify.run import verify
from renamer.verify.toolchain import build_environment, find_nvcc, which

needs_nvcc = pytest.mark.skipif(not find_nvcc(), reason="needs nvcc")


def needs(*programs):
    missing = [program for program in programs if not which(program, build_environment())]
    return pytest.mark.skipif(bool(missing), reason=f"needs {', '.join(missing)}")


class Sample:
    def __init__(self, root: Path):
        self.root = root
        root.mkdir()

    def write(self, files):
        for path, text in files.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_text(dedent(text).lstrip("\n"))

    def snapshot(self):
        return {path: path.read_bytes() for path in self.root.rglob("*") if path.is_file()}

    def verify(self, names=(), moves=(), *, texts=(), missing=(), **settings):
        """Replace each of `names` wherever it is a word, and each of `texts`, but in the files `missing`.

        `texts` holds (old, new, kind). Each name has a rule; moves and texts share the last.
        """
        tree, names, moves = Tree(self.root), dict(names), dict(moves)
        tables = [{"symbol": old, "to": new} for old, new in names.items()]
        tables.append({"path": next(iter(moves), "none"), "to": next(iter(moves.values()), "other")})
        rules = rules_from_table(
            {"rename": tables} | ({"verify": settings} if settings else {}), "renamer.toml"
        )
        patterns = [
            (rf"\b{old}\b", new, EditKind.CODE, rule) for rule, (old, new) in enumerate(names.items())
        ]
        patterns += [(re.escape(old), new, kind, len(names)) for old, new, kind in texts]
        sources = {path: tree.read(path) for path in tree.paths}
        edits = [
            Edit(path, *found.span(), new.encode(), kind, rule)
            for path, source in sources.items()
            if path not in missing and not path.endswith(".json")
            for pattern, new, kind, rule in patterns
            for found in re.finditer(pattern.encode(), source)
        ]
        language = "cpp" if any(language_of(path) == "cpp" for path in sources) else "python"
        renames = [
            Rename(Symbol(language, (), old, Kind.FUNCTION), new, rule, ())
            for rule, (old, new) in enumerate(names.items())
        ]
        moved = tuple(Move(old, new, len(names)) for old, new in moves.items())
        plan = Plan(moved, tuple(sorted(edits)), {}, tuple(renames), (), (), (), {}, sources)
        before = self.snapshot()
        verification = verify(tree, rules, plan, jobs=2, progress=False)
        assert self.snapshot() == before
        print(render(verification))
        return verification


def outcomes(checks):
    return {check.subject: str(check.outcome) for check in checks}
