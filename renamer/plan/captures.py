"""The check of the result: after the edits, each use reaches the declaration that it reached before."""

import re
from collections.abc import Iterator, Mapping, Sequence

from renamer.lang.hits import seek
from renamer.lang.lines import line_before
from renamer.model import Edit, Finding, Occurrence, Place, Rename, Role, Symbol
from renamer.plan.index import CODE_ROLES, Index
from renamer.plan.trial import Trial


def find_captures(before: Index, renames: Mapping[Symbol, Rename], edits: Sequence[Edit]) -> list[Finding]:
    contested = _contested(before, renames)
    if not contested:
        return []
    trial = Trial(before.code, edits)
    new_names = {rename.symbol.name: rename.new for rename in renames.values()}
    qualifiers: dict[str, set[tuple[str, ...]]] = {}
    for rename in contested.values():
        scope = rename.symbol.scope[-1:]
        qualifiers.setdefault(rename.new, set()).update(
            {scope, tuple(new_names.get(part, part) for part in scope)}
        )
    edited = {Place(edit.path, edit.start) for edit in edits}
    check = _Check(before, contested, edited, trial, trial.bind(qualifiers))
    conflicts = list(check.conflicts())
    if check.unresolved:  # only an unqualified binding says what these reach instead
        unqualified = qualifiers | {name: {()} for name in check.unresolved}
        conflicts = list(_Check(before, contested, edited, trial, trial.bind(unqualified)).conflicts())
    return conflicts


def _contested(before: Index, renames: Mapping[Symbol, Rename]) -> dict[Symbol, Rename]:
    """The renames whose new name is already spelled in source, or is given to another old name too."""
    olds: dict[str, set[str]] = {}
    for rename in renames.values():
        olds.setdefault(rename.new, set()).add(rename.symbol.name)
    spelled = before.code.spelled(olds.keys())
    return {
        symbol: rename
        for symbol, rename in renames.items()
        if rename.new in spelled or len(olds[rename.new]) > 1 or _turns_private(rename)
    }


def _turns_private(rename: Rename) -> bool:
    """In Python, leading underscores take a name out of star imports, or have it mangled."""
    old, new = (len(name) - len(name.lstrip("_")) for name in (rename.symbol.name, rename.new))
    return rename.symbol.language == "python" and new > old


class _Check:
    def __init__(
        self, before: Index, renames: Mapping[Symbol, Rename], edited: set[Place], trial: Trial, after: Index
    ) -> None:
        self.before, self.renames, self.edited, self.trial, self.after = before, renames, edited, trial, after
        self.unresolved: set[str] = set()
        self._was = {
            Place(found.path, found.start): found for found in before.occurrences if found.role in CODE_ROLES
        }
        self._reached: dict[str, dict[Place, list[Place]]] = {}
        self._images: dict[Symbol, set[Symbol]] = {}  # what each renamed symbol has become
        self._sources: dict[Symbol, Rename] = {}
        for symbol, declarations in after.declarations.items():
            for found in declarations:
                for rename in filter(lambda rename: rename.declarations, self._renames_at(found)[:1]):
                    self._images.setdefault(rename.symbol, set()).add(symbol)
                    self._sources.setdefault(symbol, rename)

    def conflicts(self) -> Iterator[Finding]:
        redeclared = dict(self._redeclarations())
        yield from redeclared.values()
        for found in self.after.occurrences:
            if found.role is Role.USE and not found.guess:
                conflict = (
                    self._captured(found)
                    if self.trial.origin(found) in self.edited
                    else self._capturing(found)
                )
                if conflict and conflict[0] not in redeclared:
                    yield conflict[1]

    def _renames_at(self, found: Occurrence) -> list[Rename]:
        place = self.trial.origin(found)
        was = self._was.get(place) if place in self.edited else None
        return [self.renames[symbol] for symbol in was.targets if symbol in self.renames] if was else []

    def _redeclarations(self) -> Iterator[tuple[Symbol, Finding]]:
        """Declarations that were apart, and now share a scope or a family of overrides."""
        in_scope: dict[tuple[object, ...], list[Symbol]] = {}
        for symbol in self.after.declarations:
            in_scope.setdefault(_slot(symbol), []).append(symbol)
        for symbol, rename in self._sources.items():
            kin = set(self.before.family(rename.symbol))
            neighbours = in_scope[_slot(symbol)]
            for other in dict.fromkeys([*neighbours, *self.after.family(symbol)]):
                strangers = [
                    found
                    for found in self.after.declarations.get(other, ())
                    if not self._was_called(found, rename, kin)
                ]
                if not strangers:
                    continue
                if other in neighbours:
                    code, reason = (
                        "already-declared",
                        f"`{rename.new}` is already declared in the scope of `{rename.symbol}`",
                    )
                else:
                    code, reason = (
                        "becomes-override",
                        f"`{rename.symbol}` would become an override of `{other}`, or the reverse",
                    )
                yield (
                    rename.symbol,
                    self._refusal(
                        rename.declarations[0], rename, code, reason, [self.trial.origin(strangers[0])]
                    ),
                )
                break

    def _was_called(self, found: Occurrence, rename: Rename, kin: set[Symbol]) -> bool:
        """Whether this declaration shared the renamed one's name before, as a class and a function may."""
        place = self.trial.origin(found)
        was = self._was.get(place)
        return (
            place in self.edited
            and was is not None
            and (was.name == rename.symbol.name or bool(kin & {*was.targets}))
        )

    def _captured(self, found: Occurrence) -> tuple[Symbol, Finding] | None:
        place = self.trial.origin(found)
        renames = self._renames_at(found)
        if not renames or self._was[place].guess or self._was[place].doubt:
            return None
        rename = renames[0]
        if not found.targets:
            self.unresolved.add(found.name)
            if not _turns_private(rename):
                return None
            reason = f"`{rename.new}` is private, so this use of `{rename.symbol}` would reach nothing"
            return rename.symbol, self._refusal(place, rename, "unreachable", reason, rename.declarations[:1])
        expected = {image for was in renames for image in self._images.get(was.symbol, ())}
        culprits = [symbol for symbol in found.targets if symbol not in expected and not symbol.outside]
        if not rename.declarations:  # a dependency's name, which only one of our own can capture
            culprits = [symbol for symbol in culprits if self.after.own_declarations(symbol)]
        if not culprits or (rename.declarations and not expected):
            return None
        reason = (
            f"renamed, this use of `{rename.symbol}` would refer to the {culprits[0].kind} `{culprits[0]}`"
        )
        culprit = [self.trial.origin(site) for site in self.after.declarations.get(culprits[0], ())[:1]]
        return rename.symbol, self._refusal(
            place, rename, "captured", reason, [*rename.declarations[:1], *culprit]
        )

    def _capturing(self, found: Occurrence) -> tuple[Symbol, Finding] | None:
        rename = next((self._sources[symbol] for symbol in found.targets if symbol in self._sources), None)
        if rename is None or self.after.is_kept(found):
            return None
        reason = f"this use of `{found.name}` would refer to the renamed `{rename.symbol}` instead"
        place = self.trial.origin(found)
        earlier = self._declared_before(found.name).get(place, [])
        if any(map(self._names_an_edited_import, earlier)):
            return None
        refusal = self._refusal(place, rename, "captures", reason, [rename.declarations[0], *earlier])
        return rename.symbol, refusal._replace(old=found.name)

    def _names_an_edited_import(self, alias: Place) -> bool:
        """Whether this is the `new` of `import old as new`, which meant the renamed thing all along."""
        before = line_before(self.before.code.tree.read(alias.path), alias.start)
        imported = re.search(rb"\w+\s+as\s+$", before)
        return imported is not None and Place(alias.path, alias.start - len(imported[0])) in self.edited

    def _declared_before(self, name: str) -> dict[Place, list[Place]]:
        """For each use of a name in today's tree, where what it reaches is declared."""
        if name not in self._reached:
            today = Index(self.before.code, seek(self.before.code.tree, [name]))
            self._reached[name] = {
                Place(found.path, found.start): [
                    Place(site.path, site.start)
                    for symbol in found.targets[:1]
                    for site in today.declarations.get(symbol, ())[:1]
                ]
                for found in today.occurrences
            }
        return self._reached[name]

    def _refusal(
        self, at: Place, rename: Rename, code: str, reason: str, related: Sequence[Place]
    ) -> Finding:
        origin = self.before.code.rules.renames[rename.rule].origin
        fix = f"choose another name at {origin}, or rename what is in its way too"
        return Finding(*at, rename.symbol.name, reason, rename.rule, code, tuple(related), fix)


def _slot(symbol: Symbol) -> tuple[object, ...]:
    return symbol.language, symbol.scope, symbol.name, symbol.home
