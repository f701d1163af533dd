"""What the standard library's functions return, where their source does not say."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from renamer.lang.python import containers
from renamer.lang.python.annotations import class_of
from renamer.lang.python.scopes import Scope, ScopeKind
from renamer.lang.python.syntax import field, parts_of, positional_arguments, words
from renamer.lang.python.values import (
    UNKNOWN,
    Class,
    Container,
    Instance,
    Outside,
    Returning,
    Route,
    Stage,
    Super,
    Unknown,
    Values,
    fixed_tuple,
    plain,
    sequence,
    union,
)

if TYPE_CHECKING:
    from tree_sitter import Node

    from renamer.lang.python.program import Program

# These stand in for objects of any class.
MOCKS = ("Mock", "MagicMock", "AsyncMock", "NonCallableMock", "NonCallableMagicMock")
TEXT_METHODS = words("strip lstrip rstrip lower upper casefold splitlines rsplit removeprefix removesuffix")
_PLAIN_MODULES = words("""
    re os pathlib time datetime subprocess tempfile hashlib textwrap io socket struct shutil base64 urllib
    string zipfile tarfile gzip platform shlex uuid decimal fractions sqlite3 csv glob fnmatch codecs zlib
    posixpath configparser
""")
_PLAIN_BUILTINS = {"str", "bytes", "bytearray", "int", "float", "bool", "len", "repr", "format", "chr", "ord"}
_PLAIN_BUILTINS |= {"open", "range", "hex", "input", "dir", "id", "hash"}
_PLAIN_ROUTES = (("json", "dumps"), ("sys", "argv"), ("sys", "path"))
_CATCHING = words("raises assertRaises assertRaisesRegex")
_LOADERS = ("LoadLibrary", "dlopen", "load_library", "load_inline")


class Call(NamedTuple):
    program: Program
    node: Node
    scope: Scope

    def argument(self, index: int | None, keyword: str = "") -> Node | None:
        return self.scope.source.argument(self.node, index, keyword)

    def value(self, index: int | None, keyword: str = "") -> Values:
        """Nothing, for an argument that is not given."""
        node = self.argument(index, keyword)
        if node is not None and node.type == "list_splat":
            return UNKNOWN
        return self.program.types.of(node, self.scope) if node else ()

    def items(self, index: int) -> Values:
        return self.program.types.items(self.value(index))


def returns_plain(route: Route) -> bool:
    is_builtin = route[0] == "builtins" and len(route) > 1 and route[1] in _PLAIN_BUILTINS
    return is_builtin or route[0] in _PLAIN_MODULES or route[:2] in _PLAIN_ROUTES


def is_loader(route: Route) -> bool:
    """Whether it loads a native library, whose functions are then the result's attributes."""
    return route[-1] in _LOADERS or route[-2:] == ("cpp_extension", "load")


def standard_result(route: Route, call: Call) -> Values | None:
    if route[-1] in _CATCHING and (expected := call.argument(0)):
        caught = Container(containers.CAUGHT, call.program.annotations.instances(expected, call.scope))
        return (Container(containers.CONTEXT_MANAGER, (caught,)),)
    if route[-1] in (*MOCKS, "create_autospec"):
        specs = call.value(0, "spec")
        return tuple(Instance(each.scope) if isinstance(each, Class) else each for each in specs) or UNKNOWN
    if len(route) != 2:
        return None
    return _container(route, call) or _derived(route, call)


def _container(route: Route, call: Call) -> Values | None:
    count = len(positional_arguments(call.node))
    match route:
        case "builtins", "list" | "set" | "frozenset" | "tuple" | "sorted" | "reversed" | "iter" as name:
            return (sequence(call.items(0), name if name in ("set", "frozenset", "tuple") else "list"),)
        case "collections", "deque":
            return (Container(route, call.items(0)),)
        case ("builtins", "dict") | ("collections", "OrderedDict"):
            return (_dictionary(route, call),)
        case "collections", "defaultdict":
            made = [(Instance(v.scope, True),) if isinstance(v, Class) else UNKNOWN for v in call.value(0)]
            return (Container(route, UNKNOWN, union(made)),)
        case "builtins", "vars" | "globals" | "locals":
            return (Container(("builtins", "dict"), plain("str"), UNKNOWN),)
        case "builtins", "enumerate":
            return (sequence((fixed_tuple(plain("int"), call.items(0)),)),)
        case "builtins", "zip" if (
            b"*" not in call.scope.source.data[call.node.start_byte : call.node.end_byte]
        ):
            return (sequence((fixed_tuple(*map(call.items, range(count))),)),)
        case "builtins", "filter":
            return (sequence(call.items(1)),)
        case "itertools", "chain" | "islice" | "cycle" as name:
            return (sequence(union(map(call.items, range(count if name == "chain" else 1)))),)
    return None


def _dictionary(route: Route, call: Call) -> Container:
    types, keys, entries = call.program.types, [], []
    for given in call.value(0):
        is_mapping = isinstance(given, Container) and given.entries is not None
        pairs = types.items((given,))
        keys.append(pairs if is_mapping else types.unpacked(pairs, 0))
        entries.append(types.indexed((given,), None) if is_mapping else types.unpacked(pairs, 1))
    for node in parts_of(field(call.node, "arguments")):
        if node.type in ("keyword_argument", "dictionary_splat"):
            keys.append(plain("str"))
            entries.append(
                types.of(field(node, "value"), call.scope) if node.type == "keyword_argument" else UNKNOWN
            )
    return Container(route, union(keys), union(entries))


def _derived(route: Route, call: Call) -> Values | None:
    """Results that the arguments decide."""
    program, first = call.program, call.argument(0)
    match route:
        case "builtins", "super":
            cls = call.scope.enclosing(ScopeKind.CLASS)
            named = [Super(value.scope) for value in call.value(0) if isinstance(value, Class)]
            return tuple(named) or ((Super(cls),) if cls else UNKNOWN)
        case "builtins", "type":
            return tuple(map(class_of, call.value(0))) if call.argument(1) is None else UNKNOWN
        case "builtins", "next":
            return union((call.items(0), call.value(1)))
        case "builtins", "min" | "max":
            return call.items(0) if call.argument(1) is None else union((call.value(0), call.value(1)))
        case "builtins", "getattr":
            name = call.scope.source.literal(call.argument(1))
            return union((program.members.values(call.value(0), name), call.value(2))) if name else UNKNOWN
        case (
            ("copy", "copy" | "deepcopy" | "replace") | ("dataclasses", "replace") | ("functools", "partial")
        ):
            return call.value(0)
        case "builtins", "staticmethod" | "classmethod":
            return call.value(0)
        case "random", "choice":
            return call.items(0)
        case "contextlib", "closing" | "nullcontext":
            return (Container(containers.CONTEXT_MANAGER, call.value(0)),)
        case "typing" | "typing_extensions", "cast" if first:
            return program.annotations.instances(first, call.scope)
        case ("importlib", "import_module") | ("pytest", "importorskip") if first:
            return program.calls.module_named(first, call.scope)
        case "builtins", "__import__" if first:
            is_top = "." not in call.scope.source.text(first)
            return program.calls.module_named(first, call.scope) if is_top else (Unknown.MODULE,)
        case "logging", "getLogger":
            return (Outside(("logging", "Logger"), Stage.INSTANCE),)
        case ("collections", "namedtuple") | ("typing", "NamedTuple"):
            return (Returning((Outside(("collections", "namedtuple"), Stage.INSTANCE),)),)
        case ("builtins", "object" | "property") | ("types", "SimpleNamespace"):
            return UNKNOWN
    return None
