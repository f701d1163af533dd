"""Carrying rebuilt guards to every use, and refusing two that become one."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence

from renamer.lang.cpp.guards import GuardChange, guard_of
from renamer.lang.cpp.includes import Includes
from renamer.lang.cpp.lexer import RegionKind, regions
from renamer.lang.filetypes import language_of
from renamer.lang.relocation import Relocation
from renamer.model import Edit, EditKind, Finding, Place, Proposal

_NAME = re.compile(rb"(?:-[DU])?([\w$]+)")
_DEFINITION = re.compile(rb"#\s*define[\s\\]+([\w$]+)")


def follow_guards(relocation: Relocation, includes: Includes) -> Proposal:
    proposal = Proposal.empty()
    changes = relocation.guards
    names = {name for change in changes.values() for name in (change.old, change.new)}
    users = [path for path, held in relocation.holders.items() if not names.isdisjoint(held)]
    definitions: dict[bytes, list[Place]] = {}
    for path in users:
        for match in _DEFINITION.finditer(relocation.tree.read(path)) if language_of(path) == "cpp" else ():
            if match[1] in names:
                definitions.setdefault(match[1], []).append(Place(path, match.start(1)))
    proposal.conflicts.extend(_mergers(changes, definitions))
    owners: dict[bytes, list[str]] = {}
    for path, change in changes.items():
        owners.setdefault(change.old, []).append(path)
    for name, paths in owners.items():
        paths += _other_headers(relocation, name, definitions.get(name, ()), paths)
    for path in users:
        _follow_in(relocation, includes, path, owners, proposal)
    return proposal


def _other_headers(
    relocation: Relocation, name: bytes, definitions: Sequence[Place], known: list[str]
) -> list[str]:
    """Those with a guard of the same spelling."""
    paths = sorted({place.path for place in definitions}.difference(known))
    return [path for path in paths if guard_of(relocation.tree.read(path)) == os.fsdecode(name)]


def _follow_in(
    relocation: Relocation,
    includes: Includes,
    path: str,
    owners: Mapping[bytes, list[str]],
    proposal: Proposal,
) -> None:
    data = relocation.tree.read(path)
    for match in _NAME.finditer(data):
        headers = owners.get(match[1])
        if headers is None:
            continue
        rule = relocation.guards[headers[0]].rule
        finding = Finding(path, match.start(1), os.fsdecode(match[1]), "", rule)
        changes = [relocation.guards.get(header) for header in _meant(includes, path, headers)]
        edits = [Edit(path, *match.span(1), each.new, EditKind.GUARD, each.rule) for each in changes if each]
        if not edits:
            proposal.left.append(finding._replace(reason="is another header's guard"))
        elif language_of(path) == "cpp" and _is_in_string(data, match.start(1)):
            proposal.left.append(finding._replace(reason="is in a string, which is data"))
        elif len(edits) == len(changes) and len({edit.new for edit in edits}) == 1:
            proposal.edits.append(edits[0])
        else:
            reason = f"is the guard of several headers: {', '.join(headers)}"
            proposal.undecided.append(finding._replace(reason=reason, code="shared-guard", edit=edits[0]))


def _meant(includes: Includes, path: str, headers: list[str]) -> list[str]:
    """Which of the headers that share a guard this file has in mind."""
    if len(headers) == 1 or path in headers:
        return headers if len(headers) == 1 else [path]
    included = {includes.resolve(path, each.spelling, each.angled) for each in includes.of(path)}
    return [header for header in headers if header in included] or headers


def _is_in_string(data: bytes, position: int) -> bool:
    return any(start < position < end and kind is RegionKind.STRING for start, end, kind in regions(data))


def _mergers(
    changes: Mapping[str, GuardChange], definitions: Mapping[bytes, list[Place]]
) -> Iterator[Finding]:
    first: dict[bytes, str] = {}
    for path, change in changes.items():
        rivals = [
            place
            for place in definitions.get(change.new, ())
            if place.path not in changes or changes[place.path].old != change.new
        ]
        earlier = first.setdefault(change.new, path)
        if changes[earlier].old != change.old:
            rivals.append(Place(earlier, changes[earlier].start))
        if rivals:
            reason = f"the guard of {path} would become {os.fsdecode(change.new)}, as in {rivals[0].path}"
            fix = "choose another path, or first give one of them a guard that does not spell its name"
            old = os.fsdecode(change.old)
            yield Finding(path, change.start, old, reason, change.rule, "same-guard", (rivals[0],), fix)
