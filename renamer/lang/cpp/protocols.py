"""Members that the language or the standard library uses by name, in code that never spells it."""

import re
from collections.abc import Iterator

from renamer.lang.cpp.analysis import Analysis
from renamer.lang.cpp.buffer import ANGLES, Tokens, index_of, split
from renamer.lang.cpp.scopes import Declaration, Level
from renamer.lang.cpp.sites import Site, locate
from renamer.lang.cpp.values import Type
from renamer.lang.cpp.words import word_set
from renamer.model import Occurrence, Role, Symbol

_LOOPS = "for"
_LOCKS = word_set("lock_guard scoped_lock shared_lock unique_lock")
_RANGES = word_set("begin cbegin end cend") | {_LOOPS}
# Each member, with the words of the code that calls it.
_CALLERS = {
    **dict.fromkeys(("begin", "end"), _RANGES),
    **dict.fromkeys(("lock", "unlock", "try_lock", "lock_shared", "unlock_shared"), _LOCKS),
    "push_back": word_set("back_inserter"),
    "push_front": word_set("front_inserter"),
    "insert": word_set("inserter"),
    "value_type": word_set("back_inserter front_inserter inserter"),
}
# A class that declares the first is written to be read by the library, which then requires the rest.
_CONTRACTS = (
    ("iterator_category", word_set("iterator_category difference_type pointer reference value_type")),
    ("is_transparent", word_set("is_transparent")),
    ("await_resume", word_set("await_ready await_resume await_suspend")),
    ("promise_type", word_set("promise_type")),
    (
        "get_return_object",
        word_set(
            "await_transform final_suspend get_return_object initial_suspend return_value return_void "
            "unhandled_exception yield_value"
        ),
    ),
    ("rebind", word_set("allocate construct deallocate destroy rebind value_type")),
)
_REQUIRED = frozenset(name for _, members in _CONTRACTS for name in members)


def is_required(analysis: Analysis, member: Declaration) -> bool:
    """Whether its class fulfils a contract of the library's that names it."""
    body = member.scope.real
    if member.name not in _REQUIRED or body.level is not Level.CLASS:
        return False
    declared = analysis.index.declared
    is_allocator = member.name in ("allocate", "deallocate", "value_type") and all(
        declared(body, name) for name in ("allocate", "deallocate", "value_type")
    )
    return is_allocator or any(
        member.name in members and declared(body, mark) for mark, members in _CONTRACTS
    )


def unspelled_uses(analysis: Analysis, name: str) -> Iterator[Occurrence]:
    """The loops, guards and inserters that call a member of this name."""
    members = [each for each in analysis.index.sought[name] if each.scope.real.level is Level.CLASS]
    if not members or name not in _CALLERS:
        return
    declaring = {member.place.path for member in members}
    project = analysis.project
    caller = re.compile("|".join(map(_pattern_of, sorted(_CALLERS[name]))))
    for path in project.holders(_CALLERS[name]):
        if declaring.isdisjoint(project.closure(path)):
            continue
        unit = analysis.preprocessor.units(path)[0]
        for match in caller.finditer(unit.buffer.code):
            if targets := _members_called(analysis, locate(unit, match.start()), name):
                doubt = f"`{match[0]}` calls `{name}` by that name"
                yield Occurrence(path, *match.span(), name, Role.BUILT, targets, doubt=doubt)


def _pattern_of(caller: str) -> str:
    if caller == _LOOPS:
        return r"\bfor(?=\s*\([^;]*?[^:]:[^:])"
    return rf"(?<=std::){caller}\b" if caller in _RANGES else rf"\b{caller}\b"


def _members_called(analysis: Analysis, site: Site, name: str) -> tuple[Symbol, ...]:
    operand = _operand_type(analysis, site)
    found = analysis.lookup.member(operand, name).declarations if operand and not operand.pointers else ()
    return tuple(dict.fromkeys(filter(None, map(analysis.symbols.of, found))))


def _operand_type(analysis: Analysis, site: Site) -> Type | None:
    """What a loop runs over, or what a template or a call is given first."""
    buffer, frame = site.scope.unit.buffer, site.frames[-1]
    if frame.at(1).text == ANGLES:
        return next(iter(analysis.types.arguments(frame.at(1), site.scope, ())), None)
    group = frame.at(2) if frame.at(1).is_word else frame.at(1)
    if group.text not in ("(", "{"):
        return None
    tokens: Tokens = buffer.inside(group)
    tokens = (
        tokens[index_of(tokens, (":",)) + 1 :] if site.token.text == _LOOPS else next(iter(split(tokens)), ())
    )
    return analysis.expressions.type_of(tokens, site.scope)
