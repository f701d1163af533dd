"""C names that Python reaches as attributes of a loaded library: ctypes, cffi and `load_inline`."""

import re
from functools import cached_property

from renamer.lang.bindings.border import Border, as_use, with_targets
from renamer.lang.bindings.by_name import doubt_whole_strings
from renamer.lang.bindings.embedded import CDEF_SUFFIX
from renamer.lang.python.standard import is_loader
from renamer.lang.python.syntax import above, field
from renamer.lang.python.values import Outside, Unknown
from renamer.model import Kind, Occurrence, Role, Symbol

_LIBRARY_CLASSES = ("CDLL", "PyDLL", "WinDLL", "OleDLL")
_LOADS_A_LIBRARY = (b"DLL(", b"LoadLibrary(", b"load_library(", b"dlopen(", b"cl.Program(")
_BEFORE_C_TYPE = re.compile(rb"""\.(?:new|cast|sizeof|typeof|alignof|offsetof|callback)\(\s*["'][^"']*$""")


def link_loaded(border: Border) -> None:
    loaded = _Loaded(border)
    for found in border.occurrences("python"):
        if found.role in (Role.USE, Role.BUILT):
            border.put(loaded.followed(found))
        elif found.role is Role.STRING and border.language_of(found.path):
            border.put(loaded.in_string(found))
    for path in border.with_strings("python", (b"getattr(",)):
        if loaded.looks_up_any_name(path):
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
        if not border.functions(name) and not self._in_cdef.get(name):
            return found
        targets: list[Symbol] = []
        doubt = found.doubt
        for target in found.targets:
            reached = self._in_library(target) if target.outside and _is_library(target.scope) else ()
            targets += reached or [target]
            if reached and not found.guess and self._lacks_c_linkage(target):
                doubt = 'the C++ function of this name is not seen to be `extern "C"`'
        if found.guess and not self._is_keyword(found) and self._loads_libraries:
            targets += [*border.exported(name), *self._in_cdef.get(name, ())]
        return with_targets(found, targets)._replace(doubt=doubt)

    def _in_library(self, member: Symbol) -> tuple[Symbol, ...]:
        border, name, loader = self._border, member.name, member.scope[-1]
        in_cdef = tuple(symbol for symbol in self._in_cdef.get(name, ()) if symbol.kind is not Kind.FIELD)
        if loader == "lib":  # of a module that cffi has built
            return in_cdef or (border.exported(name) if self._uses_cffi else ())
        if loader == "load":  # an extension: it has only what it binds
            return ()
        return in_cdef or border.exported(name) or tuple(s for s in border.functions(name) if not s.scope)

    def _lacks_c_linkage(self, member: Symbol) -> bool:
        is_known = self._in_cdef.get(member.name) or self._border.exported(member.name)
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
        if source.literal(string) != found.name or holder.type not in ("subscript", "tuple"):
            return found
        library = field(holder, "value") if holder.type == "subscript" else holder.named_children[-1]
        values = self._border.python.program.types.of(library, site.scope)
        if any(isinstance(value, Outside) and _is_library(value.route) for value in values):
            return as_use(found, self._border.exported(found.name))
        if (
            holder.type == "subscript"
            and Unknown.VALUE in values
            and _is_named_like_one(source.last_name(library))
        ):
            return as_use(found, self._border.exported(found.name), doubt="what is indexed may be a library")
        return found

    def looks_up_any_name(self, path: str) -> bool:
        """Whether a file calls `getattr` on a library with a name that it does not spell there."""
        program = self._border.python.program
        source = program.source(path)
        for lookup in program.lookups.within(source.scope):
            holder = source.last_name(above(lookup.node).named_children[0])
            for value in lookup.holders:
                if isinstance(value, Outside) and _is_library(value.route):
                    return True
                if value is Unknown.VALUE and _is_named_like_one(holder):
                    return True
        return False

    @cached_property
    def _loads_libraries(self) -> bool:
        return bool(self._in_cdef or self._holding(_LOADS_A_LIBRARY))

    @cached_property
    def _uses_cffi(self) -> bool:
        return bool(self._holding((b"set_source(",)))

    def _holding(self, marks: tuple[bytes, ...]) -> dict[str, list[bytes]]:
        tree = self._border.tree
        return tree.holding(marks, [path for path in tree.paths if path.endswith(".py")])


def _is_named_like_one(name: str) -> bool:
    return re.search(r"(?i)lib|dll", name) is not None
