"""Which declarations have C linkage, and so can be found by name in a compiled library."""

import re
from bisect import bisect_left
from functools import cached_property, lru_cache

from renamer.lang.cpp.buffer import Buffer, Token, Tokens, token_at
from renamer.lang.cpp.macros import read_macros
from renamer.lang.cpp.scopes import Declaration, Form, Level, Scope, Unit
from renamer.lang.cpp.sites import Site, locate
from renamer.lang.cpp.source import source_of
from renamer.lang.cpp.syntax import LINKAGE
from renamer.lang.cpp.words import looks_like_macro
from renamer.lang.filetypes import CPP_HEADERS, suffix
from renamer.repo.tree import Tree

_EXTERN_C = re.compile(r'extern\s*" "')  # as code is held
_OPENS_A_BLOCK = re.compile(rf"{_EXTERN_C.pattern}\s*\{{$")
_OPENS_OR_CLOSES = re.compile(r"(?i)extern_?c(?![a-z])|(?:begin|end)_(?:c_)?decls")


def is_local(scope: Scope | None) -> bool:
    while scope and scope.level not in (Level.BLOCK, Level.FUNCTION):
        scope = scope.parent
    return scope is not None


def has_c_linkage(declaration: Declaration) -> bool:
    """Going by its own file alone."""
    scope = declaration.scope
    if declaration.form not in (Form.FUNCTION, Form.VARIABLE) or scope.level is not Level.NAMESPACE:
        return False
    return scope.unit.path.endswith(".c") or LINKAGE in declaration.words or _is_in_extern_block(scope)


def _is_in_extern_block(scope: Scope) -> bool:
    while scope.parent:
        if _OPENS_A_BLOCK.search(scope.unit.buffer.code, max(scope.start - 200, 0), scope.start):
            return True
        scope = scope.parent
    return False


def site_at(tree: Tree, path: str, start: int) -> Site:
    """What is written at a place, read from its file alone."""
    code = source_of(tree.read(path)).code_at(start)
    return locate(unit_of(code), start)


@lru_cache(maxsize=256)
def unit_of(code: Buffer) -> Unit:
    return Unit(code, "", Level.NAMESPACE, None, 0)


@lru_cache(maxsize=256)
def _macro_braces(code: Buffer) -> list[int]:
    """Where macros stand that open and close `extern "C"`, in turn."""
    return [match.start() for match in _OPENS_OR_CLOSES.finditer(code.code)]


class Linkage:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._macros: dict[str, bool] = {}
        self._c_headers: dict[str, bool] = {}

    def is_extern_c(self, path: str, start: int) -> bool:
        """Whether the declaration at this place, or a block around it, says so."""
        if suffix(path) == "c":
            return False
        site = site_at(self._tree, path, start)
        tokens = [token for token in site.statement.tokens if token.start < start]
        if self.specifier_end(tokens) >= 0 or _is_in_extern_block(site.scope):
            return True
        return bisect_left(_macro_braces(site.scope.unit.buffer), start) % 2 == 1

    def is_c_file(self, path: str) -> bool:
        """Whether a C compiler may read it."""
        if suffix(path) != "h":
            return suffix(path) in ("c", "cl")
        if path not in self._c_headers:
            source = source_of(self._tree.read(path))
            is_plain = not re.search(r"\b(?:namespace|class|template|constexpr)\b|::", source.code.code)
            self._c_headers[path] = is_plain and (b"__cplusplus" in source.data or self._has_c_sources)
        return self._c_headers[path]

    def specifier_end(self, tokens: Tokens) -> int:
        """The offset past the `extern "C"` among these tokens, or past the macro for it; -1 without one."""
        for index, token in enumerate(tokens):
            following = token_at(tokens, index + 1)
            if token.text == "extern" and following.text == '" "':
                return following.end
            if self._is_macro(token):
                return (following if following.text == "(" else token).end
        return -1

    def _is_macro(self, token: Token) -> bool:
        return token.is_word and looks_like_macro(token.text) and self._expands_to_it(token.text)

    def _expands_to_it(self, name: str) -> bool:
        if name not in self._macros:
            self._macros[name] = False  # a macro may mention itself
            definition = re.compile(rb"define\s+%s\b" % re.escape(name.encode("latin-1")))
            self._macros[name] = any(
                _EXTERN_C.search(macro.source.text.code, macro.body_start, macro.end)
                or any(self._expands_to_it(word) for word in macro.words if looks_like_macro(word))
                for path in self._tree.holding([name.encode("latin-1")], self._headers)
                if definition.search(self._tree.read(path))
                for macro in read_macros(path, source_of(self._tree.read(path))).get(name, ())
            )
        return self._macros[name]

    @cached_property
    def _has_c_sources(self) -> bool:
        return any(path.endswith(".c") for path in self._tree.paths)

    @cached_property
    def _headers(self) -> list[str]:
        return [path for path in self._tree.paths if suffix(path) in CPP_HEADERS]
