"""What an expression may be. A set of possibilities is a tuple; an empty one is `None` or nothing."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from renamer.lang.python.bindings import Binding
from renamer.lang.python.modules import Module
from renamer.model import Kind, Symbol

if TYPE_CHECKING:
    from renamer.lang.python.scopes import Scope

Route = tuple[str, ...]
CONSTRUCTORS = ("__init__", "__new__")


class Unknown(Enum):
    VALUE = auto()
    MODULE = auto()  # any module: it is imported by a computed name
    OWN_MODULE = auto()  # one of the repository's, which a module's `__getattr__` hands out
    GLOBAL = auto()  # whatever else that hands out: a global of the same name in another module
    PROXY = auto()  # whatever an object's `__getattr__` answers


class Stage(Enum):
    NAMED = auto()  # reached by names from a module
    INSTANCE = auto()  # of the class at the route, or the library loaded by the function there
    DECLARED = auto()  # annotated as the class at the route; it may be one of the repository's subclasses
    MEMBER = auto()  # of an instance; it may hold anything
    ABSENT = auto()  # not in its package; perhaps an extension module that is built later
    PLAIN = auto()  # text, numbers and the like, from which nothing of the repository's can be reached


class Outside(NamedTuple):
    """Something without Python source in the repository."""

    route: Route
    stage: Stage = Stage.NAMED

    @property
    def symbol(self) -> Symbol:
        return Symbol("python", self.route[:-1], self.route[-1], Kind.UNKNOWN, outside=True)


class Class(NamedTuple):
    scope: Scope
    exact: bool = True  # else it may be a subclass


class Instance(NamedTuple):
    scope: Scope
    exact: bool = False
    arguments: tuple[Values, ...] = ()  # of a generic class


class Function(NamedTuple):
    scope: Scope
    receiver: Value | None = None

    @property
    def is_bound(self) -> bool:
        """Whether a call leaves out its first parameter."""
        is_given = isinstance(self.receiver, Instance) or (
            self.receiver is not None and self.scope.takes_class
        )
        return is_given and self.scope.receiver is not None


class Super(NamedTuple):
    scope: Scope  # the class in which `super()` stands


class Container(NamedTuple):
    """A standard container."""

    route: Route
    items: Values  # what iterating gives
    entries: Values | None = None  # a mapping's values
    places: tuple[Values, ...] = ()  # a tuple's items, where their number is fixed


class ContainerMethod(NamedTuple):
    container: Container
    name: str


class Returning(NamedTuple):
    """Anything callable of which only the result is known."""

    result: Values


Value: TypeAlias = (
    Unknown | Outside | Module | Class | Instance | Function | Super | Container | ContainerMethod | Returning
)
Values: TypeAlias = tuple[Value, ...]
Origin: TypeAlias = Binding | Module | Outside | Unknown  # where a name leads, once imports are followed

UNKNOWN: Values = (Unknown.VALUE,)


def union(groups: Iterable[Values]) -> Values:
    # Named tuples of different classes can be equal, so the class is part of the key.
    return tuple({(type(value), value): value for group in groups for value in group}.values())


def plain(name: str) -> Values:
    """An instance of a builtin class such as `str`."""
    return (Outside(("builtins", name), Stage.PLAIN),)


def sequence(items: Values, name: str = "list") -> Container:
    return Container(("builtins", name), items)


def mapping(keys: Values, entries: Values) -> Container:
    return Container(("builtins", "dict"), keys, entries)


def fixed_tuple(*places: Values) -> Container:
    return Container(("builtins", "tuple"), union(places), None, places)


def is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def is_mangled(name: str) -> bool:
    return name.startswith("__") and not name.endswith("__")
