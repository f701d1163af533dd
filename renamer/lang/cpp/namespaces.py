"""The members of namespaces that a place can see, through its includes and its using directives."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from renamer.lang.cpp import standard
from renamer.lang.cpp.index import fitting, precedes
from renamer.lang.cpp.project import is_main_file
from renamer.lang.cpp.scopes import ANY_FORM, DIRECTIVE_NAME, Declaration, Forms, Level, Scope
from renamer.lang.cpp.values import Nature, Type
from renamer.model import Place

if TYPE_CHECKING:
    from renamer.lang.cpp.analysis import Analysis

Namespace = tuple[str, ...]
Passed = list[tuple[Scope, int]]  # the scopes searched so far, each with a position in it


class Namespaces:
    def __init__(self, analysis: "Analysis") -> None:
        self._analysis, self._index = analysis, analysis.index
        self._nominated: dict[Declaration, Type | None] = {}

    def within(self, space: Namespace, name: str, at: Place, forms: Forms) -> list[Declaration]:
        """What `space::name` finds."""
        for candidates in self._candidates(name, at, forms, looks_afar=not is_main_file(at.path)):
            found = [each for each in candidates if each.scope.namespace == space]
            if not found and candidates:
                reached = self._reached_from(space, self._directives(at))
                found = [each for each in candidates if each.scope.namespace in reached]
            if found:
                return found
        return []

    def around(
        self, space: Namespace, name: str, at: Place, forms: Forms, passed: Passed
    ) -> list[Declaration]:
        """What an unqualified name finds, from `space` outwards."""
        return self._nearest(space, name, at, forms, passed)[1]

    def finds_globally(self, name: str, start: Scope, offset: int) -> bool:
        """Whether the search for an unqualified name goes on as far as the global namespace."""
        passed = list(self._analysis.lookup.enclosing(start, offset))
        if any(
            scope.level is not Level.NAMESPACE and self._index.declared(scope, name) for scope, _ in passed
        ):
            return False
        return (
            self._nearest(passed[-1][0].namespace, name, start.unit.place(offset), ANY_FORM, passed)[0] == 0
        )

    def _nearest(
        self, space: Namespace, name: str, at: Place, forms: Forms, passed: Passed
    ) -> tuple[int, list[Declaration]]:
        """The depth of the namespace in which the search ends, and what it finds there."""
        looks_afar = not (self._analysis.project.is_very_large and is_main_file(at.path))
        for candidates in filter(None, self._candidates(name, at, forms, looks_afar)):
            depths = {space[:depth]: depth for depth in range(len(space) + 1)}
            if any(each.scope.namespace not in depths for each in candidates):
                depths = self._nominated_depths(space, at, passed) | depths
            deepest = max(depths.get(each.scope.namespace, -1) for each in candidates)
            if deepest >= 0:
                return deepest, [each for each in candidates if depths.get(each.scope.namespace) == deepest]
        return -1, []

    def _candidates(
        self, name: str, at: Place, forms: Forms, looks_afar: bool
    ) -> Iterator[list[Declaration]]:
        """First those declared before this place; then more, since a header need not include what it uses."""
        seen = fitting(self._index.seen_from(at.path, name), forms)
        earlier = [each for each in seen if each.scope.unit.path != at.path or each.place.start <= at.start]
        yield earlier
        if len(earlier) < len(seen):
            yield seen
        if name in self._index.sought or (looks_afar and not standard.is_standard_name(name)):
            yield fitting(self._index.in_headers(name), forms)

    def _nominated_depths(self, space: Namespace, at: Place, passed: Passed) -> dict[Namespace, int]:
        """A using directive shows names as if in the namespace that encloses both it and its target."""
        directives = self._directives(at)
        starts = [(space[:depth], space[:depth]) for depth in range(len(space) + 1)]
        starts += ((space, target.name) for target in self.opened_in_blocks(passed))
        depths: dict[Namespace, int] = {}
        for origin, first in starts:
            for reached in self._reached_from(first, directives):
                depths[reached] = max(_shared_depth(origin, reached), depths.get(reached, 0))
        return depths

    def opened_in_blocks(self, passed: Passed) -> Iterator[Type]:
        """The namespaces and enums that `using` opens in these scopes."""
        for scope, position in passed:
            directives = self._index.declared(scope, DIRECTIVE_NAME) if scope.level is Level.BLOCK else []
            yield from filter(
                None, (self._target(each) for each in directives if precedes(each, scope, position))
            )

    def opened_library(self, scope: Scope, offset: int) -> Namespace:
        """The outside namespace that a using directive opens here, if there is just one."""
        in_blocks = self.opened_in_blocks(list(self._analysis.lookup.enclosing(scope, offset)))
        targets = [*in_blocks, *map(self._target, self._directives(scope.unit.place(offset)))]
        opened = {target.name for target in targets if target and target.nature is Nature.OUTSIDE}
        return opened.pop() if len(opened) == 1 else ()

    def _directives(self, at: Place) -> list[Declaration]:
        seen = self._index.seen_from(at.path, DIRECTIVE_NAME)
        return [each for each in seen if each.scope.unit.path != at.path or each.place.start < at.start]

    def _reached_from(self, first: Namespace, directives: list[Declaration]) -> set[Namespace]:
        reached, pending = {first}, [first]
        while pending:
            current = pending.pop()
            for directive in directives:
                target = self._target(directive) if directive.scope.namespace == current else None
                if target and target.name not in reached:
                    reached.add(target.name)
                    pending.append(target.name)
        return reached

    def _target(self, directive: Declaration) -> Type | None:
        if directive not in self._nominated:
            self._nominated[directive] = None
            self._nominated[directive] = self._analysis.types.named(directive.type.name, directive.scope)
        return self._nominated[directive]


def _shared_depth(first: Namespace, second: Namespace) -> int:
    return max(depth for depth in range(len(first) + 1) if first[:depth] == second[:depth])
