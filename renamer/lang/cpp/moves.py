"""Keeping includes and guards in step with moved files."""

from renamer.lang.cpp.guard_uses import follow_guards
from renamer.lang.cpp.include_moves import IncludeFollower
from renamer.lang.relocation import relocation_of
from renamer.model import Moves, Proposal
from renamer.repo.tree import Tree
from renamer.rules.rule import Rules


def follow_moves(tree: Tree, rules: Rules, moves: Moves) -> Proposal:
    proposal = Proposal.empty()
    if moves.pending or moves.retired:
        relocation = relocation_of(tree, rules, moves)
        includes = IncludeFollower(relocation, proposal)
        for path, spans in relocation.lines.items():
            includes.follow(path, spans)
        for path in sorted(relocation.travellers):
            includes.refuse_utf16(path)
        proposal.extend(follow_guards(relocation, includes.now))
    return proposal
