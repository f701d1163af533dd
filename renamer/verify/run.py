"""Verifying a plan: build before and after in a scratch copy, and compare."""

from renamer.model import Plan
from renamer.repo.tree import Tree
from renamer.rules.rule import Rules
from renamer.verify.result import Check, Outcome, Verification


def verify(tree: Tree, rules: Rules, plan: Plan, *, jobs: int, progress: bool) -> Verification:
    return Verification("Nothing was built.", steps=(Check("coverage", Outcome.FAILED, "nothing was checked"),))
