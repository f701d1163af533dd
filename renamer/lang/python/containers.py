"""What the standard containers hold and hand out."""

from renamer.lang.python.syntax import words
from renamer.lang.python.values import (
    UNKNOWN,
    Container,
    Outside,
    Stage,
    Values,
    fixed_tuple,
    plain,
    sequence,
    union,
)

CONTEXT_MANAGER = ("contextlib", "AbstractContextManager")
CAUGHT = ("pytest", "ExceptionInfo")  # holds the exception that a test expects
MAPPINGS = words("""
    dict Dict Mapping MutableMapping defaultdict DefaultDict OrderedDict ChainMap MappingProxyType
    WeakValueDictionary WeakKeyDictionary
""")
SEQUENCES = words("""
    list List set Set frozenset FrozenSet deque Deque WeakSet Queue SimpleQueue Sequence MutableSequence
    AbstractSet MutableSet Collection Reversible Iterable Iterator Generator AsyncIterable AsyncIterator
    AsyncGenerator KeysView ValuesView
""")
ADDING = ("append", "appendleft", "add", "insert", "put", "setdefault")  # their last argument
ADDING_ALL = ("extend", "extendleft", "update")
_TAKING = ("pop", "popleft", "get", "get_nowait", "setdefault", "__getitem__", "__next__")
_COPYING = ("copy", "difference")


def is_plain(values: Values) -> bool:
    return bool(values) and all(isinstance(value, Outside) and value.stage is Stage.PLAIN for value in values)


def merged(container: Container, items: Values, entries: Values) -> Container:
    """A container that holds more."""
    held = None if container.entries is None else union((container.entries, entries))
    return Container(container.route, union((container.items, items)), held)


def method_result(container: Container, name: str, default: Values) -> Values:
    """`default` is the second argument, which a mapping may return."""
    items, entries = container.items, container.entries
    if name in _COPYING:
        return (container,)
    if name in ("index", "count"):
        return plain("int")
    if entries is None:
        return (items or UNKNOWN) if name in _TAKING else UNKNOWN
    pair = (fixed_tuple(items, entries),)
    views = {
        "keys": (sequence(items),),
        "values": (sequence(entries),),
        "items": (sequence(pair),),
        "popitem": pair,
    }
    return union((entries or UNKNOWN, default)) if name in _TAKING else views.get(name, UNKNOWN)
