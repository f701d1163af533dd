"""The stages in order: rules, scan, bind, verdicts, check, `Plan`."""

from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from renamer.model import Place, Plan
from renamer.plan.relevance import concerns
from renamer.repo.tree import Tree
from renamer.rules.rule import Rules


class Options(NamedTuple):
    undecided: str = ""  # "rename" or "keep" settles what the rules do not
    answers: Mapping[Place, bool] = {}  # true renames that undecided occurrence
    only: Collection[str] | None = None  # report on these files alone
    fix: bool = False  # with `only`: a rename that is still pending there is planned whole, not half
    typos: bool = True  # whether a rule that names nothing is an error; never with `only`
    shortcuts: bool = True
    progress: Callable[[str], None] = lambda stage: None


def make_plan(tree: Tree, rules: Rules, options: Options | None = None) -> Plan:
    options = options or Options()
    only = None if options.only is None else frozenset(options.only)
    if only is not None and not concerns(tree, rules, only):
        return Plan((), (), {}, (), (), (), (), {}, {})
    # A hook that finds nothing, as most do, never pays for these imports.
    from renamer.lang.table import Codebase
    from renamer.plan.assembly import restricted
    from renamer.plan.planner import Planner
    from renamer.plan.settle import Settler
    from renamer.repo.sparse import refuse_hidden_changes, with_hidden_files

    tree, hidden = with_hidden_files(tree, rules.exclude) if only is None else (tree, frozenset())
    code = Codebase(tree, rules, options.shortcuts)
    planner = Planner(code, Settler(code, options.undecided, options.answers), only)
    for stage, run in (
        ("scanning", planner.scan),
        ("binding names", planner.rename_names),
        ("following moves", planner.move_files),
        ("rewriting strings", planner.rename_strings),
        ("laying out", planner.finish_edits),
    ):
        options.progress(stage)
        run()
    plan = planner.plan(strict=options.typos)
    if only is None:
        return refuse_hidden_changes(plan, hidden)
    part = restricted(plan, only)
    return plan if options.fix and part.changes_anything and (plan.renames or plan.moves) else part
