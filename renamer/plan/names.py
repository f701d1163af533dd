"""`symbol` and `words` rules, from candidate spellings to checked edits."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from renamer.lang.hits import seek
from renamer.lang.protocol import Facts, Sought
from renamer.lang.table import Codebase
from renamer.limits import check_source
from renamer.model import Edit, EditKind, Finding, Kind, Place, Proposal, Rename, Role, Symbol
from renamer.plan.assembly import without_overlaps
from renamer.plan.candidates import Candidates, qualifiers_of
from renamer.plan.captures import find_captures
from renamer.plan.choice import Choice, choose
from renamer.plan.index import Index
from renamer.plan.settle import Settler
from renamer.plan.validity import invalid_names
from renamer.plan.verdicts import judge_code, unaccounted


class Names(NamedTuple):
    proposal: Proposal  # settled
    renames: dict[Symbol, Rename]
    spared: dict[Symbol, str]
    done: dict[Symbol, Rename]  # made by an earlier run
    unmet: Candidates


def plan_names(code: Codebase, candidates: Candidates, settler: Settler) -> Names:
    sought = seek(code.tree, qualifiers_of(candidates))
    for path in sought.hits:
        if code.language_of(path):
            check_source(path, code.tree.read(path))
    index = Index(code, sought, _facts(code, sought, candidates))
    choice = choose(index, candidates)
    proposal = judge_code(index, candidates, choice)
    _spare_kept_declarations(index, choice, proposal, settler)
    proposal = settler.settle(proposal)
    code_edits = without_overlaps(code.tree, proposal.edits, proposal.conflicts)
    proposal.conflicts.extend(choice.conflicts)
    proposal.conflicts.extend(_conflicts(index, choice.renames, code_edits))

    done: dict[Symbol, Rename] = {}
    if choice.unmet:
        from renamer.plan.done import follow_done_rules

        done, stragglers = follow_done_rules(
            index, choice.unmet, {Place(edit.path, edit.start) for edit in code_edits}
        )
        proposal.extend(settler.settle(stragglers))
    proposal.extend(settler.settle(_beyond_code(index, candidates, choice.renames, done)))
    return Names(proposal, choice.renames, choice.spared, done, choice.unmet)


def _facts(code: Codebase, sought: Sought, candidates: Candidates) -> Facts:
    """For an `external` rule, a use that reaches nothing is the dependency's, in the scope written."""
    external = {name for name, rules in candidates.items() if any(rule.external for rule in rules)}
    if not external:
        return code.bind(sought)
    from renamer.lang.docs.markup import Markup
    from renamer.lang.docs.mentions import read_mention

    facts = code.bind(sought._replace(qualifiers={**sought.qualifiers, **dict.fromkeys(external, ((),))}))
    for number, found in enumerate(facts.occurrences):
        if found.name in external and found.role is Role.USE and not found.targets:
            mention = read_mention(Markup(found.path, code.tree.read(found.path)), found.start, found.end)
            symbol = Symbol(
                code.language_of(found.path), mention.qualifier, found.name, Kind.UNKNOWN, outside=True
            )
            facts.occurrences[number] = found._replace(targets=(symbol,))
    return facts


def _spare_kept_declarations(index: Index, choice: Choice, proposal: Proposal, settler: Settler) -> None:
    """Where the answer keeps every declaration of a symbol, its family and their uses stay too."""
    kept = {
        (found.path, found.start): found for found in proposal.undecided if settler.answer(found) == "keep"
    }
    doubts: dict[Symbol, Finding] = {}
    for symbol, rename in choice.renames.items() if kept else ():
        if rename.declarations and all(place in kept for place in rename.declarations):
            doubts.update(dict.fromkeys(index.family(symbol), kept[rename.declarations[0]]))
    if not doubts:
        return
    shared = {
        (found.path, found.start): doubts[symbol]
        for found in index.occurrences
        for symbol in found.targets
        if symbol in doubts
    }
    for edit in proposal.edits:
        if doubt := shared.get((edit.path, edit.start)):
            proposal.undecided.append(
                doubt._replace(path=edit.path, start=edit.start, edit=None, blocks=False)
            )
    proposal.edits[:] = [edit for edit in proposal.edits if (edit.path, edit.start) not in shared]
    for symbol, doubt in doubts.items():
        choice.renames.pop(symbol, None)
        choice.spared[symbol] = doubt.reason


def _conflicts(index: Index, renames: Mapping[Symbol, Rename], edits: list[Edit]) -> list[Finding]:
    if invalid := list(invalid_names(index.code, renames.values(), edits)):
        return invalid  # such code does not parse, so nothing more can be learnt from it
    conflicts = find_captures(index, renames, edits)
    if native := [
        each for each in renames.values() if each.symbol.language == "cpp" and each.new[:2] == "__"
    ]:
        from renamer.lang.bindings.mangling import mangled_uses

        conflicts += mangled_uses(index.code, native, edits)
    for language in sorted({symbol.language for symbol in renames}):
        own = [
            rename
            for symbol, rename in renames.items()
            if symbol.language == language and rename.declarations
        ]
        conflicts += index.code[language].clashes(own)
    return conflicts


def _beyond_code(
    index: Index, candidates: Candidates, pending: Mapping[Symbol, Rename], done: Mapping[Symbol, Rename]
) -> Proposal:
    """Comments, documents, data and build flags. A done rule's doubts block nothing."""
    renames = {**done, **pending}
    proposal = Proposal.empty()
    if any(
        found.role in (Role.COMMENT, Role.STRING, Role.PATH) for found in index.occurrences
    ) or unaccounted(index):
        from renamer.plan.mentions import MentionJudge

        proposal = MentionJudge(index, candidates, renames).judge()
    flags = list(_macro_flags(index.code, renames))
    flagged = {(edit.path, edit.start) for edit in flags}
    pending_names = {symbol.name for symbol in pending}
    return proposal._replace(
        edits=[edit for edit in proposal.edits if (edit.path, edit.start) not in flagged] + flags,
        undecided=[
            found._replace(blocks=found.old in pending_names)
            for found in proposal.undecided
            if (found.path, found.start) not in flagged
        ],
    )


def _macro_flags(code: Codebase, renames: Mapping[Symbol, Rename]) -> Iterator[Edit]:
    macros = {symbol.name.encode(): rename for symbol, rename in renames.items() if symbol.kind is Kind.MACRO}
    for path, names in code.tree.holding(macros).items():
        from renamer.lang.buildfiles.defines import macro_settings

        for name in names:
            for start, end in macro_settings(path, code.tree.read(path), name):
                yield Edit(path, start, end, macros[name].new.encode(), EditKind.BUILD, macros[name].rule)
