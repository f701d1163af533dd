"""What look-ups and type inference give. Throughout, None is a type that is not known."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from renamer.lang.cpp.scopes import Declaration


class Nature(Enum):
    CLASS = auto()  # or an enum, of the repository
    NAMESPACE = auto()
    OUTSIDE = auto()  # built in, or a library's


Bindings = tuple[tuple[Declaration, "Type | None"], ...]  # template parameters and their arguments


class Arguments(Sequence["Type | None"]):
    """A template's arguments, worked out when one is first needed. Most members need none of them."""

    def __init__(self, count: int, work_out: "Callable[[int], Type | None]") -> None:
        self._count, self._work_out = count, work_out
        self._known: dict[int, Type | None] = {}

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> "Type | None":  # type: ignore[override]
        if index >= self._count:
            raise IndexError(index)
        if index not in self._known:
            self._known[index] = None
            self._known[index] = self._work_out(index)
        return self._known[index]

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Sequence) and tuple(self) == tuple(other))

    def __hash__(self) -> int:
        return hash(tuple(self))


TypeList = Sequence["Type | None"]


class Type(NamedTuple):
    """A type, or a namespace: anything that may stand before `::`. References and `const` are ignored."""

    nature: Nature
    name: tuple[str, ...]
    definitions: tuple[Declaration, ...] = ()  # with its specialisations, and those in other `#if` arms
    arguments: TypeList = ()
    bindings: Bindings = ()
    pointers: int = 0

    def pointer(self, more: int = 1) -> "Type":
        return self._replace(pointers=max(0, self.pointers + more)) if more else self

    def argument(self, index: int) -> "Type | None":
        return self.arguments[index] if index < len(self.arguments) else None

    @property
    def is_wholly_outside(self) -> bool:
        """Whether nothing of the repository can be reached from it."""
        return self.nature is Nature.OUTSIDE and all(
            each and each.is_wholly_outside for each in self.arguments
        )


def outside(*name: str, of: TypeList = ()) -> Type:
    return Type(Nature.OUTSIDE, name, arguments=of)


SOMETHING_OUTSIDE = outside()
GLOBAL = Type(Nature.NAMESPACE, ())
BUILTIN = outside("int")


class Found(NamedTuple):
    """What a name was found to be. With no field set, nothing was found."""

    declarations: tuple[Declaration, ...] = ()
    bindings: Bindings = ()
    library: Type | None = None  # the outside class or namespace in which it is, or also is
    is_open: bool = False  # it may be in a class that is not known


NOT_FOUND = Found()


def agreed(types: list[Type | None]) -> Type | None:
    """The type that overloads, specialisations or `#if` arms have in common."""
    first = types[0] if types else None
    if first is None or len(types) == 1 or all(each == first for each in types):
        return first
    if all(each and each.is_wholly_outside for each in types):
        return SOMETHING_OUTSIDE
    if all(
        each and (each.nature, each.name, each.pointers) == (first.nature, first.name, first.pointers)
        for each in types
    ):
        return first._replace(arguments=(None,) * len(first.arguments), bindings=())
    return None
