"""Which module, class or operator library a C++ expression stands for."""

import re
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from renamer.lang.bindings.cpp_calls import Cursor, calls_of
from renamer.lang.cpp.buffer import ANGLES
from renamer.lang.cpp.words import looks_like_macro
from renamer.repo.tree import Tree

ANY = "?"  # in place of a name that is computed
CLASS_MAKERS = frozenset(
    {
        "class_",
        "classh",
        "enum_",
        "native_enum",
        "exception",
        "register_exception",
        "register_local_exception",
    }
    | {"bind_vector", "bind_map"}
)
MODULE_MACROS = ("PYBIND11_MODULE", "PYBIND11_EMBEDDED_MODULE", "NB_MODULE", "BOOST_PYTHON_MODULE")
_IMPORTS = ("import", "import_", "PyImport_ImportModule")
_CHAINED = re.compile(r"def(?!_submodule)\w*|value|export_values|impl")
_CONVERSIONS = re.compile(r"move|borrow|steal|\w*cast|reinterpret_\w+|module_?|object|handle")
_EXTENSION = re.compile(
    rb"""Extension\(\s*(?:name\s*=\s*)?["']([\w.]+)["']|(?:pybind11|nanobind)_add_module\(\s*(\w+)"""
)
_DEEPEST = 12


class Root(Enum):
    EXTENSION = auto()
    OPERATORS = auto()  # torch.ops
    TORCH_CLASSES = auto()
    IMPORTED = auto()  # a module that C++ imports; its name is the start of the scope


class Holder(NamedTuple):
    root: Root
    modules: tuple[str, ...] = ()  # the names that its module or library may have; none if that is unknown
    scope: tuple[str, ...] = ()  # submodules, then classes
    maker: str = ""  # what made it, if it is a class
    types: tuple[str, ...] = ()  # its C++ class, then that one's bases

    def inner(self, name: str) -> "Holder":
        return Holder(self.root, self.modules, (*self.scope, name or ANY))


class Holders:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._known: dict[tuple[str, int], Holder | None] = {}

    def of(self, end: Cursor | None, depth: int = 0) -> Holder | None:
        """What the expression that ends at this token is."""
        passed = []
        while end and end.text == "(" and _CHAINED.fullmatch(end.callee.text) and end.receiver:
            if (end.path, end.token.start) in self._known:
                break
            passed.append((end.path, end.token.start))
            end = end.receiver
        if end is None or depth > _DEEPEST:
            return None
        key = end.path, end.token.start
        if key not in self._known:
            self._known[key] = None  # a function may call itself
            self._known[key] = self._read(end, depth + 1)
        self._known.update(dict.fromkeys(passed, self._known[key]))
        return self._known[key]

    def made_in(self, call: Cursor, depth: int = 0) -> tuple[Holder, Cursor | None]:
        """For a call that makes a class: what holds that class, and its name."""
        first = call.argument(0)
        if first and first.value:  # PyTorch's take the name first
            library = self.of(call.receiver, depth)
            modules = library.modules if library else (first.value,)
            return Holder(Root.TORCH_CLASSES, modules), first if library else call.argument(1)
        return self.of(first, depth) or Holder(Root.EXTENSION), call.argument(1)

    def _read(self, end: Cursor, depth: int) -> Holder | None:
        if end.token.is_word:
            found = None if end.step(-1).text in (".", "->") else end.definition()
            is_parameter = found and found.text == end.text and found.outer and found.outer.text == "("
            return self._parameter(found, depth) if found and is_parameter else self.of(found, depth)
        if end.text not in ("(", "{"):
            return None
        callee, first = end.callee, end.argument(0)
        name = first.value if first else ""
        if callee.text in CLASS_MAKERS:
            holder, given = self.made_in(end, depth)
            arguments = callee.step(1).arguments() if callee.step(1).text == ANGLES else []
            types = tuple(each.text for each in arguments if each.token.is_word)
            return holder.inner(given.value if given else "")._replace(maker=callee.text, types=types)
        if callee.text in _IMPORTS and name:
            return Holder(Root.IMPORTED, scope=tuple(name.split(".")))
        if callee.text in ("def_submodule", "attr"):
            outer = self.of(end.receiver, depth)
            outer = outer or (Holder(Root.EXTENSION) if callee.text == "def_submodule" else None)
            return outer.inner(name) if outer else None
        return self.of(first, depth) if _CONVERSIONS.fullmatch(callee.text) else None

    def _parameter(self, parameter: Cursor, depth: int) -> Holder | None:
        assert parameter.outer
        function, first = parameter.outer.callee.text, parameter.outer.arguments()[0].text
        if function in MODULE_MACROS:
            return Holder(
                Root.EXTENSION, self._built_from(parameter.path) if looks_like_macro(first) else (first,)
            )
        if "TORCH_LIBRARY" in function:
            return Holder(
                Root.OPERATORS, () if looks_like_macro(first) and "EXTENSION" in first else (first,)
            )
        words = {token.text for token in parameter.item}
        given = self._given(function, parameter, depth) if words.isdisjoint({"object", "handle"}) else None
        if maker := min(words & CLASS_MAKERS, default=""):
            return given or Holder(Root.EXTENSION, scope=(ANY,), maker=maker)
        if "Library" in words:
            return given or Holder(Root.OPERATORS)
        return given or (Holder(Root.EXTENSION) if words & {"module", "module_"} else None)

    def _given(self, function: str, parameter: Cursor, depth: int) -> Holder | None:
        """What the callers of a function pass, if they agree."""
        arguments = (call.argument(parameter.argument_index) for call in calls_of(self._tree, function))
        given = {
            self.of(each, depth) for each in arguments if each and (len(each.item) == 1 or each.text == "(")
        }
        given.discard(None)
        return given.pop() if len(given) == 1 else None

    def _built_from(self, path: str) -> tuple[str, ...]:
        """The extensions whose build lists this source; failing that, all of them."""
        name = path.rpartition("/")[2].encode()
        listing = [
            module for module, text in self._extensions if re.search(rb"\b%s\b" % re.escape(name), text)
        ]
        return tuple(dict.fromkeys(listing or [module for module, _ in self._extensions]))

    @cached_property
    def _extensions(self) -> list[tuple[str, bytes]]:
        """Each extension that a build file names, with the text that follows."""
        found = []
        for path in (*self._tree.named("setup.py"), *self._tree.named("CMakeLists.txt")):
            _, *pieces = _EXTENSION.split(self._tree.read(path))
            found += [
                ((a or b).decode(), text)
                for a, b, text in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True)
            ]
        return found
