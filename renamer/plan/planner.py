"""One plan in the making. `pipeline` runs its stages; each imports only what this run's rules need."""

from collections.abc import Collection

from renamer.lang.filetypes import language_of
from renamer.lang.table import LANGUAGES, Codebase
from renamer.model import Edit, EditKind, Moves, Plan, Proposal, Rename, Symbol
from renamer.plan.assembly import assemble, without_overlaps, yield_to_moves
from renamer.plan.candidates import Candidates, find_candidates
from renamer.plan.relevance import concerns_moves, old_needles
from renamer.plan.settle import Settler
from renamer.plan.validity import in_file_encoding, utf16_holders
from renamer.rules.rule import Rule, RuleKind

_LINKS_FILES = (EditKind.INCLUDE, EditKind.IMPORT, EditKind.CODE)


class Planner:
    def __init__(self, code: Codebase, settler: Settler, only: Collection[str] | None) -> None:
        self.code, self.tree, self.rules, self.settler, self.only = code, code.tree, code.rules, settler, only
        self.proposal = Proposal.empty()
        self.candidates: Candidates = {}
        self.unmet: Candidates = {}
        self.renames: dict[Symbol, Rename] = {}
        self.done: dict[Symbol, Rename] = {}
        self.spared: dict[Symbol, str] = {}
        self.moves = Moves({}, {})
        self.created: dict[str, bytes] = {}

    def scan(self) -> None:
        """Search for every old and new spelling in one pass. Later stages find the answers kept."""
        if self.only is None:
            named = (rule for rule in self.rules.renames if rule.kind is not RuleKind.PATH)
            needles = {needle for rule in named for needle in old_needles(rule) or ()}
            if any(rule.kind in (RuleKind.SYMBOL, RuleKind.WORDS) for rule in self.rules.renames):
                # C++ asks which macros paste names together, and which files look one up at run time.
                needles |= {b"##", b"dlsym", b"GetProcAddress"}
            symbols = (rule for rule in self.rules.renames if rule.kind is RuleKind.SYMBOL)
            self.tree.holding(
                needles | {rule.to.encode() for rule in symbols if rule.to and "*" not in rule.to}
            )
        self.candidates = find_candidates(self.code, self.only)

    def rename_names(self) -> None:
        if self.candidates:
            from renamer.plan.names import plan_names

            self.proposal, self.renames, self.spared, self.done, self.unmet = plan_names(
                self.code, self.candidates, self.settler
            )

    def move_files(self) -> None:
        movers = [rule for rule in self.rules.renames if rule.kind is RuleKind.PATH or rule.files]
        if not movers or (self.only is not None and not concerns_moves(self.tree, movers, self.only)):
            return
        from renamer.lang.buildfiles.paths import follow_moves
        from renamer.plan.moves import plan_moves

        self.moves, conflicts = plan_moves(
            self.tree, self.rules, [*self.renames.values(), *self.done.values()]
        )
        self.proposal.conflicts.extend(conflicts)
        if conflicts or not (self.moves.pending or self.moves.retired):
            return
        followed = follow_moves(self.tree, self.rules, self.moves)
        for language in self._languages_of_moves():
            followed.extend(self.code[language].follow_moves(self.moves, self.proposal.edits))
        followed = self.settler.settle(followed)
        self.proposal = yield_to_moves(self.proposal, followed)
        self.proposal.extend(followed)
        if self.done and self.moves.retired:
            self._follow_repaired(followed.edits)

    def _follow_repaired(self, edits: list[Edit]) -> None:
        retired = {move.rule for move in self.moves.retired.values()}
        repairs = [edit for edit in edits if edit.rule in retired and edit.kind in _LINKS_FILES]
        if repairs:
            from renamer.plan.done import follow_after_repairs

            found = follow_after_repairs(self.code, self.unmet, without_overlaps(self.tree, repairs, []))
            self.proposal.extend(self.settler.settle(Proposal(found, [], [], [])))

    def _languages_of_moves(self) -> list[str]:
        """C++ can include any file; Python imports only its own."""
        paths = [
            *self.moves.pending,
            *self.moves.retired,
            *(move.new for move in self.moves.pending.values()),
        ]
        return (
            ["cpp", "python"] if any(language_of(path) in ("python", "cython") for path in paths) else ["cpp"]
        )

    def rename_strings(self) -> None:
        for rule in self.rules.renames:
            if rule.kind is RuleKind.STRING and (
                self.only is None or self.tree.holding(old_needles(rule) or (), self.only)
            ):
                from renamer.plan.strings import rename_literals

                self.proposal.extend(self.settler.settle(rename_literals(self.code, rule)))
            elif rule.kind is RuleKind.WORDS and (rule.strings or self.only is None):
                from renamer.plan.strings import rename_hyphenated

                self.proposal.extend(self.settler.settle(rename_hyphenated(self.code, rule)))

    def finish_edits(self) -> None:
        """Encodings, layout and aliases, which depend on all the other edits."""
        edits, _, _, conflicts = self.proposal
        self._refuse_utf16()
        edits[:] = without_overlaps(self.tree, list(in_file_encoding(self.code, edits, conflicts)), conflicts)
        if edits:
            from renamer.plan.layout import follow_layout

            edits += follow_layout(self.code, edits)
        self._add_aliases()

    def _refuse_utf16(self) -> None:
        names = {rename.symbol.name: rename.rule for rename in self.renames.values()}
        for finding, matters in utf16_holders(self.code, names, self.moves):
            (self.proposal.conflicts if matters else self.proposal.left).append(finding)

    def _add_aliases(self) -> None:
        wanted = {rule.number for rule in self.rules.renames if rule.alias}
        moves = Moves({old: move for old, move in self.moves.pending.items() if move.rule in wanted}, {})
        for language in LANGUAGES if wanted and not self.proposal.conflicts else ():
            renames = [
                rename
                for symbol, rename in self.renames.items()
                if rename.rule in wanted and symbol.language == language and rename.declarations
            ]
            if renames or any(language_of(path) == language for path in moves.pending):
                aliases = self.code[language].aliases(renames, moves, self.proposal.edits[:])
                self.proposal.edits.extend(aliases.edits)
                self.proposal.conflicts.extend(aliases.conflicts)
                self.created |= aliases.created

    def plan(self, strict: bool) -> Plan:
        notes = self._notes(strict) if self.only is None else {}
        return assemble(
            self.tree, self.proposal, self.moves.pending.values(), self.created, self.renames.values(), notes
        )

    def _notes(self, strict: bool) -> dict[int, str]:
        edits, _, undecided, conflicts = self.proposal
        busy = {edit.rule for edit in edits} | {move.rule for move in self.moves.pending.values()}
        busy |= {found.rule for found in (*undecided, *conflicts) if found.blocks}
        idle = [rule for rule in self.rules.renames if rule.number not in busy]
        if not idle:
            return {}
        from renamer.plan.idle import why_idle

        done = {rename.rule for rename in self.done.values()}
        return {
            rule.number: self._shared_moves_note(rule) or why_idle(self.code, rule, done, self.spared, strict)
            for rule in idle
        }

    def _shared_moves_note(self, rule: Rule) -> str:
        if not (self.moves.pending or self.moves.retired):
            return ""
        from renamer.plan.moves import shared_moves_note

        return shared_moves_note(self.rules, rule, self.moves)
