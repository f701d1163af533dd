"""C names that Python reaches as attributes of a loaded library: ctypes, cffi and `load_inline`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from renamer.lang.bindings.border import Border, as_use, with_targets
from renamer.lang.bindings.by_name import doubt_whole_strings
from renamer.lang.bindings.embedded import CDEF_SUFFIX
from renamer.lang.bindings.python_calls import is_put_together
from renamer.lang.docs.mentions import could_be_english
from renamer.lang.python.standard import is_loader
from renamer.lang.python.syntax import above, field
from renamer.lang.python.templates import Template, pattern_of, templates_of
from renamer.lang.python.values import Outside, Unknown
from renamer.model import Kind, Occurrence, Role, Symbol

if TYPE_CHECKING:
    from tree_sitter import Node

    from renamer.lang.python.scopes import Scope

_LIBRARY_CLASSES = ("CDLL", "PyDLL", "WinDLL", "OleDLL")
_LOADS_A_LIBRARY = (b"DLL(", b"cdll", b"LoadLibrary(", b"load_library(", b"dlopen(", b"cl.Program(")
_BEFORE_C_TYPE = re.compile(rb"""\.(?:new|cast|sizeof|typeof|alignof|offsetof|callback)\(\s*["'][^"']*$""")
_COMPUTED_INDEX = re.compile(rb"""(?i)(?:lib|dll)\w*\[\s*(?!["']\w*["']\])""")


def link_loaded(border: Border) -> None:
    loaded = _Loaded(border)
    for found in border.occurrences("python"):
        if found.role in (Role.USE, Role.BUILT):
            border.put(loaded.followed(found))
        elif found.role is Role.STRING and border.language_of(found.path):
            border.put(loaded.in_string(found))
    names = [name for name in border.sought.qualifiers if border.exported(name)]
    is_quoted = any(
        found.role is Role.STRING and found.name in names for found in border.occurrences("python")
    )
    for path in (border.python_look_ups if is_quoted else border.builders) if names else ():
        for node, templates in loaded.computed_names(path):
            _follow_computed(border, path, node, templates, names)


def _follow_computed(
    border: Border, path: str, node: Node, templates: Sequence[Template], names: Sequence[str]
) -> None:
    built = [pattern_of(template) for template in templates if is_put_together(template)]
    for name in (name for name in names if any(pattern.fullmatch(name) for pattern in built)):
        doubt = "the name may be put together here"
        border.put(Occurrence(path, *node.byte_range, name, Role.BUILT, border.exported(name), doubt=doubt))
    if len(built) < len(templates):
        doubt_whole_strings(border, path)


def _is_library(route: tuple[str, ...]) -> bool:
    if route[:1] == ("ctypes",):
        return route[-1] in _LIBRARY_CLASSES or is_loader(route) or route[-2:-1] in (("cdll",), ("windll",))
    return bool(route) and (is_loader(route) or route[-1] == "lib")


class _Loaded:
    def __init__(self, border: Border) -> None:
        self._border = border
        self._in_cdef: dict[str, list[Symbol]] = {}
        for path in border.hosts:
            for found in border.files.get(path, {}).values() if path.endswith(CDEF_SUFFIX) else ():
                self._in_cdef.setdefault(found.name, []).extend(t for t in found.targets if not t.outside)

    def followed(self, found: Occurrence) -> Occurrence:
        border, name = self._border, found.name
        if not (border.functions(name) or border.constants(name) or self._in_cdef.get(name)):
            return found
        targets: list[Symbol] = []
        doubt = found.doubt
        for target in found.targets:
            reached = self._in_library(target) if target.outside and _is_library(target.scope) else ()
            targets += border.nearest(reached, found.path) or [target]
            if reached and not found.guess and self._lacks_c_linkage(target):
                doubt = 'the C++ function of this name is not seen to be `extern "C"`'
        if found.guess and not self._is_keyword(found) and self._loads_libraries:
            native = [*border.exported(name), *self._in_cdef.get(name, ())]
            if any(target.scope[:1] == ("pyopencl",) for target in targets):  # a program has its kernels
                native += border.kernels(name)
            if native and not could_be_english(name) and self._is_member_of_a_library(found):
                targets = [target for target in targets if not target.outside]
            targets += native
        return with_targets(found, targets)._replace(doubt=doubt)

    def _is_member_of_a_library(self, found: Occurrence) -> bool:
        site = self._border.python.program.source(found.path).scope.at(found.start, found.end)
        is_member = bool(site.parents) and site.parents[0].type == "attribute"
        return is_member and self._may_be_a_library(field(site.parents[0], "object"), site.scope)

    def _is_a_library(self, node: Node, scope: Scope) -> bool:
        values = self._border.python.program.types.of(node, scope)
        return any(isinstance(value, Outside) and _is_library(value.route) for value in values)

    def _may_be_a_library(self, node: Node, scope: Scope) -> bool:
        """Going by its type, or else by its name."""
        if self._is_a_library(node, scope):
            return True
        is_untyped = Unknown.VALUE in self._border.python.program.types.of(node, scope)
        return is_untyped and re.search(r"(?i)lib|dll", scope.source.last_name(node)) is not None

    def _in_library(self, member: Symbol) -> tuple[Symbol, ...]:
        border, name, loader = self._border, member.name, member.scope[-1]
        in_cdef = tuple(symbol for symbol in self._in_cdef.get(name, ()) if symbol.kind is not Kind.FIELD)
        if loader == "lib":  # of a module that cffi has built
            return in_cdef or ((*border.exported(name), *border.constants(name)) if self._uses_cffi else ())
        if loader == "dlopen" and not in_cdef and border.constants(name):  # cffi was given a header's text
            return border.constants(name)
        if loader == "load":  # an extension: it has only what it binds
            return ()
        return in_cdef or border.exported(name) or tuple(s for s in border.functions(name) if not s.scope)

    def _lacks_c_linkage(self, member: Symbol) -> bool:
        border, name = self._border, member.name
        is_known = self._in_cdef.get(name) or border.exported(name) or not border.functions(name)
        return not is_known and member.scope[-1] != "load_inline"

    def _is_keyword(self, found: Occurrence) -> bool:
        data = self._border.tree.read(found.path)
        return data.startswith(b"=", found.end) and not data.endswith(b".", 0, found.start)

    def in_string(self, found: Occurrence) -> Occurrence:
        """`library["name"]`, `prototype(("name", library))`, and a C type given to cffi."""
        data = self._border.tree.read(found.path)
        types = [symbol for symbol in self._in_cdef.get(found.name, ()) if symbol.kind is Kind.CLASS]
        if types and _BEFORE_C_TYPE.search(data, max(found.start - 200, 0), found.start):
            return as_use(found, types)
        if not self._border.exported(found.name) or data[found.end : found.end + 1] not in b"\"'":
            return found
        source = self._border.python.program.source(found.path)
        site = source.scope.at(found.start, found.end)
        string, holder = site.parents[:2]
        if (call := site.parent.call_given) and source.last_name(call) == "addressof":
            return as_use(found, self._border.exported(found.name))
        if source.literal(string) != found.name or holder.type not in ("subscript", "tuple"):
            return found
        library = field(holder, "value") if holder.type == "subscript" else holder.named_children[-1]
        if self._is_a_library(library, site.scope):
            return as_use(found, self._border.exported(found.name))
        if holder.type == "subscript" and self._may_be_a_library(library, site.scope):
            return as_use(found, self._border.exported(found.name), doubt="what is indexed may be a library")
        return found

    def computed_names(self, path: str) -> Iterator[tuple[Node, Sequence[Template]]]:
        """The names other than literals that a file gives to `getattr` on a library, or indexes one with."""
        program = self._border.python.program
        source = program.source(path)
        for lookup in program.lookups.within(source.scope):
            if self._may_be_a_library(above(lookup.node).named_children[0], lookup.scope):
                yield lookup.node, lookup.templates
            elif Unknown.VALUE in lookup.holders and self._loads_libraries:
                yield lookup.node, list(filter(is_put_together, lookup.templates))
        for match in _COMPUTED_INDEX.finditer(source.data):
            site = source.scope.at(match.start(), match.start() + 1)
            subscript = next((node for node in site.parents[:2] if node.type == "subscript"), None)
            if subscript and self._is_a_library(field(subscript, "value"), site.scope):
                index = field(subscript, "subscript")
                yield index, templates_of(program, index, site.scope)

    @cached_property
    def _loads_libraries(self) -> bool:
        return bool(self._in_cdef or self._holding(_LOADS_A_LIBRARY))

    @cached_property
    def _uses_cffi(self) -> bool:
        return bool(self._holding((b"set_source(",)))

    def _holding(self, marks: tuple[bytes, ...]) -> dict[str, list[bytes]]:
        tree = self._border.tree
        return tree.holding(marks, [path for path in tree.paths if path.endswith(".py")])
