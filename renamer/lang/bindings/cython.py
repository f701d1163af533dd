"""What each hit in a Cython file refers to: its own declarations, C++'s, or Python's."""

import builtins
import re
import sys
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property

from renamer.lang.bindings.border import Border, as_use
from renamer.lang.bindings.cython_scopes import (
    Binding,
    Imported,
    Line,
    Outline,
    Scope,
    Token,
    outline,
    text_at,
)
from renamer.lang.bindings.exports import Export
from renamer.lang.bindings.holders import Holder, Root
from renamer.lang.docs.examples import is_standard_member
from renamer.lang.layout import folder_of, joined, name_of
from renamer.lang.protocol import Hit
from renamer.lang.python.meaning import COMMENT, DATA, NOTHING, Meaning
from renamer.model import Kind, Occurrence, Role, Symbol

_MEMBERS = (Kind.METHOD, Kind.FIELD, Kind.ENUMERATOR)
_CONSTRUCTORS = ("__init__", "__cinit__")
_INCLUDE = re.compile(rb"""(?m)^(?:\xef\xbb\xbf)?\s*include\s+["']([^"'\n]+)""")
_DEEPEST = 20  # imports of imports

Found = tuple["_File", Binding]


def bind_cython(border: Border, paths: Sequence[str]) -> list[Export]:
    """Give each hit its occurrence, and return what Python may reach."""
    files = _Files(border)
    exports = [export for path in paths for export in files[path].declare()]
    for path in paths:
        files[path].bind_uses()
    return exports


class _Files(dict[str, "_File"]):
    def __init__(self, border: Border) -> None:
        self.border = border
        self.members: dict[str, list[Symbol]] = {}  # the C++ ones that `extern` blocks restate

    def __missing__(self, path: str) -> "_File":
        self[path] = _File(self, path)
        return self[path]

    @cached_property
    def inclusions(self) -> dict[str, list[str]]:
        """The files that each one includes as text."""
        tree = self.border.tree
        sources = (path for path in tree.paths if path.endswith((".pyx", ".pxd", ".pxi")))
        return {
            path: [
                found
                for name in _INCLUDE.findall(tree.read(path))
                if (found := joined(folder_of(path), name.decode())) in tree
            ]
            for path in sources
        }


class _File:
    def __init__(self, files: _Files, path: str) -> None:
        self._files, self._border, self.path = files, files.border, path
        self._outline: Outline = outline(self._border.tree.read(path))
        self._starts = [line.tokens[0].start for line in self._outline.lines]

    @cached_property
    def _main(self) -> str:
        """The file of the module that this one is a part of."""
        path, seen = self.path, set()
        while path not in seen:
            seen.add(path)
            path = next((outer for outer, held in self._files.inclusions.items() if path in held), path)
        return path

    @cached_property
    def _parts(self) -> list["_File"]:
        """All that share its global names, itself first."""
        stem = self._main.rpartition(".")[0]
        paths = [
            self.path,
            *(p for p in (f"{stem}.pyx", f"{stem}.pxd") if p != self.path and p in self._border.tree),
        ]
        for path in paths:
            paths += [held for held in self._files.inclusions.get(path, ()) if held not in paths]
        return [self._files[path] for path in paths]

    @cached_property
    def _module(self) -> tuple[str, ...]:
        return self._border.python.modules.of(self._main).parts

    def symbol(self, binding: Binding) -> Symbol:
        scope = binding.scope
        is_local = scope.kind is Kind.FUNCTION and binding.kind is not Kind.PARAMETER
        home = f"{self.path}:{scope.start}" if is_local else self._main.rpartition(".")[0] + ".pyx"
        return Symbol("python", (*self._module, *scope.names), binding.name, binding.kind, home)

    def declare(self) -> Iterator[Export]:
        for hit in self._border.sought.hits[self.path]:
            binding = self._outline.declared.get(hit.start)
            if binding and not _is_own(binding) and binding.kind in _MEMBERS:
                self._files.members.setdefault(hit.name, []).extend(self._native(binding))
            if not binding or not _is_own(binding):
                continue
            symbol, scope = self.symbol(binding), binding.scope
            found = Occurrence(self.path, *hit, Role.DECLARATION, (symbol,))
            self._border.put(found)
            if scope.kind is Kind.MODULE and self._is_public(hit):
                self._link_callers_in_c(symbol)
            if binding.native is None and (scope.kind is not Kind.FUNCTION or binding.kind is Kind.PARAMETER):
                maker = "class" if scope.kind is Kind.CLASS else ""
                types = (scope.names[-1], *scope.bases) if maker else ()
                holder = Holder(Root.EXTENSION, (".".join(self._module),), scope.names, maker, types)
                yield Export(found, holder, binding.kind, symbol)

    def _line_at(self, offset: int) -> Line | None:
        return self._outline.lines[max(bisect_right(self._starts, offset) - 1, 0)] if self._starts else None

    def _is_public(self, hit: Hit) -> bool:
        line = self._line_at(hit.start)
        return (
            line is not None
            and text_at(line.tokens, 0) == "cdef"
            and text_at(line.tokens, 1) in ("public", "api")
        )

    def _link_callers_in_c(self, symbol: Symbol) -> None:
        """They see it through a header that Cython writes."""
        for found in self._border.occurrences("cpp"):
            is_undeclared = all(target.outside and not target.scope for target in found.targets)
            if found.name == symbol.name and found.role is Role.USE and is_undeclared:
                self._border.put(as_use(found, (symbol,)))

    def bind_uses(self) -> None:
        for hit in self._border.sought.hits[self.path]:
            binding = self._outline.declared.get(hit.start)
            if not binding or not _is_own(binding):
                meaning = self._meaning((self, binding)) if binding else self._use(hit)
                self._border.put(Occurrence(self.path, hit.start, hit.end, hit.name, *meaning))

    def _use(self, hit: Hit) -> Meaning:
        line = self._line_at(hit.start)
        tokens = line.tokens if line else []
        index = bisect_right([token.start for token in tokens], hit.start) - 1
        if not line or index < 0 or hit.start >= tokens[index].start + len(tokens[index].text):
            return COMMENT
        if tokens[index].kind == "string":
            return self._in_string(hit, line, index)
        if tokens[0].text == "from" or tokens[index].start != hit.start:
            return NOTHING
        if text_at(tokens, index + 1) == "=" and (callee := _callee(tokens, index)) is not None:
            return self._keyword(hit.name, _dotted(tokens, callee), line.block.scope)
        return self._name(_dotted(tokens, index), line.block.scope)

    def _in_string(self, hit: Hit, line: Line, index: int) -> Meaning:
        tokens, token = line.tokens, line.tokens[index]
        before = token.text[: hit.start - token.start]
        if (named := self._outline.declared.get(token.start)) and named.native:
            if named.native[-1] == hit.name:
                return Meaning(Role.USE, self._native(named))
            return self._scope_in_cpp(hit.name)
        if text_at(tokens, index - 1) == "namespace":
            return self._scope_in_cpp(hit.name)
        if text_at(tokens, index - 1) in ("from", "include"):
            return Meaning(Role.PATH)
        if len(tokens) == 1 and line.block.native is not None:
            return Meaning(Role.USE, self._border.declared(hit.name, "cpp"), doubt="it stands in verbatim C")
        if len(tokens) == 1:
            return COMMENT
        if re.match(r"(?i)r?f", before) and (field := re.search(r"(?<!\{)\{[^{}]*?([\w.]*)$", before)):
            return self._name(f"{field[1]}{hit.name}".split("."), line.block.scope)
        if token.text[1:-1] != hit.name:
            return DATA
        if tokens[0].text == "__all__":
            return self._name([hit.name], self._outline.module)
        callee = _callee(tokens, index)
        is_look_up = callee is not None and tokens[callee].text in ("getattr", "hasattr", "setattr")
        return self._any_member(hit.name, "the object") if is_look_up else DATA

    def _scope_in_cpp(self, name: str) -> Meaning:
        return Meaning(Role.USE, self._border.declared(name, "cpp", (Kind.NAMESPACE, Kind.CLASS)))

    def _name(self, dotted: list[str], scope: Scope) -> Meaning:
        reached = self._resolve(dotted, scope)
        if isinstance(reached, Meaning):
            return reached
        if reached:
            return self._meaning(reached)
        return self._any_member(dotted[-1], ".".join(dotted[:-1]) or "the object") if dotted[1:] else NOTHING

    def _resolve(self, dotted: Sequence[str], scope: Scope, depth: int = 0) -> Found | Meaning | None:
        """A declaration in Cython, or what the name means in Python."""
        if not dotted[0] or depth > _DEEPEST:
            return None
        if dotted[0] == "self" and dotted[1:] and scope.parent and scope.parent.kind is Kind.CLASS:
            return self._resolve([*scope.parent.names, *dotted[1:]], self._outline.module, depth + 1)
        if (binding := scope.find(dotted[0])) and binding.scope.kind is not Kind.MODULE:
            return self._follow(binding, dotted[1:], depth)
        owners = [
            (part, found) for part in self._parts if (found := part._outline.module.bindings.get(dotted[0]))
        ]
        for part, found in owners:
            if reached := part._follow(found, dotted[1:], depth):
                return reached
        stars = () if owners else ((part, star) for part in self._parts for star in part._outline.stars)
        reachable = (part._imported(star, dotted, depth) for part, star in stars)
        return next((each for each in reachable if each and not _is_outside(each)), None)

    def _follow(self, binding: Binding, rest: Sequence[str], depth: int) -> Found | Meaning | None:
        if binding.imported and (rest or not _is_own(binding)):
            return self._imported(binding.imported, rest, depth)
        if not rest:
            return self, binding
        if binding.members and (member := binding.members.bindings.get(rest[0])):
            return self._follow(member, rest[1:], depth)
        types = binding.members.bases if binding.members else [binding.type_name]
        reachable = (self._resolve([*name.split("."), *rest], binding.scope, depth + 1) for name in types)
        return next(filter(None, reachable), None)

    def _imported(self, route: Imported, rest: Sequence[str], depth: int) -> Found | Meaning | None:
        python, parts = self._border.python, (*route.parts, *rest)
        for count in range(len(parts), -1 + (not route.level), -1):
            module = python.modules.resolve(parts[:count], self._main, route.level)
            if module and count == len(parts):
                return Meaning(Role.USE, (module.symbol,))
            if module:
                sources = [path for path in module.files if path.endswith((".pyx", ".pxd"))]
                file = self._files[sources[0]] if sources else None
                if file and (reached := file._resolve(parts[count:], file._outline.module, depth + 1)):
                    return reached
                symbols = python.look_up((*module.parts, *parts[count:]), None)
                return Meaning(Role.USE, symbols) if symbols else None
        return (
            Meaning(Role.USE, (Symbol("python", parts[:-1], parts[-1], Kind.UNKNOWN, outside=True),))
            if parts
            else None
        )

    def _meaning(self, found: Found) -> Meaning:
        file, binding = found
        if _is_own(binding):
            return Meaning(Role.USE, (file.symbol(binding),))
        if not binding.imported:
            return Meaning(Role.USE, file._native(binding))
        reached = file._imported(binding.imported, (), 0)
        return reached if isinstance(reached, Meaning) else self._meaning(reached) if reached else NOTHING

    def _native(self, binding: Binding) -> tuple[Symbol, ...]:
        """The C++ declaration that an `extern` one restates."""
        assert binding.native
        *scope, name = binding.native
        if scope[-1:] == [name]:  # a constructor
            scope.pop()
        declared = [s for s in self._border.declared(name, "cpp") if not s.is_local]
        exact = [symbol for symbol in declared if list(symbol.scope) == scope]
        # Either side may leave out the name of an enum.
        near = [
            symbol
            for symbol in declared
            if (symbol.kind is Kind.ENUMERATOR and list(symbol.scope[:-1]) == scope)
            or (binding.kind is Kind.ENUMERATOR and list(symbol.scope) == scope[:-1])
        ]
        found = tuple(exact or near) or self._border.cpp.look_up((*scope, name), None)  # bases and typedefs
        if own := tuple(symbol for symbol in found if not symbol.outside):
            return own
        # Cython may give a struct of the repository's any name, so long as it makes no variable of it.
        is_here = binding.kind in _MEMBERS and self._border.tree.named(name_of(binding.header))
        members = [symbol for symbol in declared if is_here and symbol.kind is binding.kind]
        return tuple(members) or (Symbol("cpp", tuple(scope), name, Kind.UNKNOWN, outside=True),)

    def _any_member(self, name: str, subject: str) -> Meaning:
        own = (*self._border.declared(name, "python", _MEMBERS), *self._files.members.get(name, ()))
        library = Symbol("python", (), name, Kind.UNKNOWN, outside=True)
        may_be_outside = (
            self._imports_libraries
            or any(hasattr(kind, name) for kind in vars(builtins).values())
            or (b"libcpp" in self._border.tree.read(self.path) and is_standard_member(name, "cpp"))
        )
        return Meaning(Role.USE, (*own, *[library] * may_be_outside), f"the type of `{subject}` is not known")

    @cached_property
    def _imports_libraries(self) -> bool:
        modules = self._border.python.modules
        routes = (route for part in self._parts for route in (*part._outline.imports, *part._outline.stars))
        tops = {route.parts[0] for route in routes if not route.level and route.parts}
        return any(
            not modules.resolve((top,), self._main)
            for top in tops - sys.stdlib_module_names - {"cython", "libc", "libcpp"}
        )

    def _keyword(self, name: str, callee: list[str], scope: Scope) -> Meaning:
        reached = self._name(callee, scope)
        candidates = self._border.declared(name, "python", (Kind.PARAMETER, Kind.FIELD))
        if reached.guess or not reached.targets:
            named = [symbol for symbol in candidates if symbol.scope[-1:] == (callee[-1],)]
            return Meaning(Role.USE, tuple(named), doubt="it is not known what is called")
        routes = {(*target.scope, target.name) for target in reached.targets}
        routes |= {(*route, constructor) for route in routes for constructor in _CONSTRUCTORS}
        fields = [symbol for symbol in self._files.members.get(name, ()) if symbol.scope in routes]
        parameters = [
            symbol for symbol in candidates if symbol.scope in routes and symbol.kind is Kind.PARAMETER
        ]
        return Meaning(Role.USE, tuple(parameters or fields or (s for s in candidates if s.scope in routes)))


def _is_own(binding: Binding) -> bool:
    """Whether Cython chooses this name, rather than taking it from C++ or from an import."""
    return binding.kind is not Kind.UNKNOWN and (binding.native is None or binding.quoted)


def _is_outside(reached: Found | Meaning) -> bool:
    return isinstance(reached, Meaning) and all(target.outside for target in reached.targets)


def _dotted(tokens: Sequence[Token], index: int) -> list[str]:
    """The dotted name that ends here. It starts with "" where it hangs from another kind of expression."""
    names = [tokens[index].text]
    while text_at(tokens, index - 1) == ".":
        index -= 2
        if index < 0 or tokens[index].kind != "name":
            return [*_cast_ending_at(tokens, index), *names]
        names.insert(0, tokens[index].text)
    return names


def _cast_ending_at(tokens: Sequence[Token], index: int) -> list[str]:
    """The dotted name of the type in `(<Type*> value)`, or just ""."""
    before = "".join(token.text for token in tokens[max(index - 20, 0) : index + 1])
    cast = re.search(r"\(<([\w.]+)[*?]?>[\w.&]+\)$", before)
    return cast[1].split(".") if cast else [""]


def _callee(tokens: Sequence[Token], index: int) -> int | None:
    """The last token of what is called, if this token is directly among its arguments."""
    depth = 0
    for at in range(index - 1, 0, -1):
        depth += (tokens[at].text in (")", "]", "}")) - (tokens[at].text in ("(", "[", "{"))
        if depth < 0:
            return at - 1 if tokens[at].text == "(" else None
    return None
