"""The scopes of a Cython file and what each declares, read from its logical lines."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from renamer.model import Kind

_TOKEN = re.compile(
    r"""(?P<comment>\#[^\n]*)
    |(?P<string>[rbufcRBUF]{0,2}(?:(?P<triple>\"{3}|'{3})(?:\\.|[^\\])*?(?:(?P=triple)|\Z)
        |(?P<quote>["'])(?:\\\r\n|\\.|[^\\\n])*?(?:(?P=quote)|$)))
    |(?P<name>[A-Za-z_\x80-\xff][\w\x80-\xff]*)|(?P<joint>\\\r?\n)|(?P<newline>\n)
    |(?P<sign>\d[\w.]*|[=!<>+\-*/|&%:]=|\S)""",
    re.VERBOSE | re.DOTALL | re.MULTILINE | re.ASCII,
)
_C_STATEMENTS = frozenset({"cdef", "cpdef", "ctypedef"})
_MODIFIERS = _C_STATEMENTS | {"public", "api", "inline", "readonly", "packed", "const", "extern", "async"}
_TYPE_WORDS = frozenset({"class", "cppclass", "struct", "union", "enum", "fused"})
_AFTER_DECLARATOR = frozenset({"=", ":", "not", "or"})
_OPENERS, _CLOSERS = frozenset("([{"), frozenset(")]}")


class Token(NamedTuple):
    kind: str  # "name", "string", "sign" or "comment"
    text: str  # one character for each byte
    start: int


class Imported(NamedTuple):
    level: int
    parts: tuple[str, ...]


class Binding(NamedTuple):
    name: str
    kind: Kind
    scope: "Scope"
    native: tuple[str, ...] | None = None  # the C++ scope and name that an `extern` declaration stands for
    quoted: bool = False  # whether C spells it otherwise, so that this name is Cython's own
    type_name: str = ""
    members: "Scope | None" = None
    imported: Imported | None = None
    header: str = ""  # of its `extern from`


class Scope:
    __slots__ = ("bases", "bindings", "kind", "names", "parent", "start")

    def __init__(self, kind: Kind, name: str = "", parent: "Scope | None" = None, start: int = 0) -> None:
        self.kind, self.parent, self.start = kind, parent, start
        self.names: tuple[str, ...] = (*parent.names, name) if parent else ()
        self.bindings: dict[str, Binding] = {}
        self.bases: list[str] = []  # a class's, as dotted names

    def find(self, name: str) -> Binding | None:
        """What a plain name means here. A method's body does not see its class."""
        scope: Scope | None = self
        while scope:
            if name in scope.bindings and (scope is self or scope.kind is not Kind.CLASS):
                return scope.bindings[name]
            scope = scope.parent
        return None


class Block(NamedTuple):
    """How the lines at one depth are read."""

    indent: int
    scope: Scope
    holds: str = "statements"  # or "declarations", "enumerators"
    native: tuple[str, ...] | None = None
    header: str = ""


class Line(NamedTuple):
    tokens: list[Token]
    block: Block


class Outline:
    def __init__(self, data: bytes) -> None:
        self.module = Scope(Kind.MODULE)
        self.lines: list[Line] = []
        self.comments: list[Token] = []
        self.declared: dict[int, Binding] = {}  # by the start of the name, and of a quoted C name
        self.stars: list[Imported] = []
        self.imports: list[Imported] = []
        self._globals: set[tuple[Scope, str]] = set()
        blocks = [Block(-1, self.module)]
        for indent, tokens in self._logical_lines(
            data.decode("latin-1").replace("\xef\xbb\xbf", "\f" * 3, 1)
        ):
            while indent <= blocks[-1].indent:
                blocks.pop()
            opened = self._read(tokens, blocks[-1]._replace(indent=indent))
            self.lines.append(Line(tokens, blocks[-1]))
            if opened:
                blocks.append(opened)
                body = next((i for i, token in outermost(tokens) if token.text == ":"), len(tokens)) + 1
                if tokens[body:]:
                    self.lines[-1:] = Line(tokens[:body], blocks[-2]), Line(tokens[body:], opened)
                    self._read(tokens[body:], opened)

    def _logical_lines(self, text: str) -> Iterator[tuple[int, list[Token]]]:
        tokens: list[Token] = []
        depth = line_start = 0
        for match in _TOKEN.finditer(text + "\n\n"):
            token = Token(match.lastgroup or "", match[0], match.start())
            if token.kind == "comment":
                self.comments.append(token)
            elif token.kind == "newline" and (depth <= 0 or token.start > len(text)):
                if tokens:
                    yield len(text[line_start : tokens[0].start].strip("\f")), tokens
                tokens, depth, line_start = [], 0, match.end()
            elif token.kind not in ("newline", "joint"):
                depth += (token.text in _OPENERS) - (token.text in _CLOSERS)
                tokens.append(token)

    def _read(self, tokens: list[Token], block: Block) -> Block | None:
        """Record what a line declares, and return the block that it opens."""
        modifiers, rest = _split_modifiers(tokens)
        first = rest[0].text if rest else ""
        if "extern" in modifiers:
            block = block._replace(native=_namespace(rest), header=text_at(rest, 1).strip("\"'<>"))
        in_c = not modifiers.isdisjoint(_C_STATEMENTS) or block.holds == "declarations"
        if first in (":", "from") and in_c:
            return block._replace(holds="declarations")
        if first == "class" or (in_c and first in _TYPE_WORDS):
            return self._type(rest, block)
        if block.holds == "enumerators":
            for item in split(tokens):
                self._enumerator(item, block)
        elif first in ("from", "import", "cimport"):
            self._import(rest, block.scope)
        elif first == "def" or (in_c and first not in ("pass", "@")):
            return self._declarations(rest, block, "ctypedef" in modifiers)
        else:
            self._assignments(tokens, block.scope)
        return None

    def _declare(
        self, tokens: Sequence[Token], index: int, kind: Kind, block: Block, type_name: str = ""
    ) -> Binding:
        name = tokens[index]
        c_name = next((token for token in tokens[index + 1 : index + 2] if token.kind == "string"), None)
        spelled = re.findall(r"\w+", c_name.text.partition("<")[0]) if c_name else [name.text]
        native = None if block.native is None else (*block.native, *spelled)
        if native and len(spelled) > 1:
            native = tuple(spelled)
        binding = Binding(
            name.text, kind, block.scope, native, c_name is not None, type_name, header=block.header
        )
        self.declared[name.start] = binding = block.scope.bindings.setdefault(name.text, binding)
        if c_name:
            self.declared[c_name.start] = binding._replace(native=native)
        return binding

    def _type(self, tokens: list[Token], block: Block) -> Block:
        index = 2 if tokens[0].text == "enum" and tokens[1:2] and tokens[1].text in _TYPE_WORDS else 1
        holds = {"class": "statements", "fused": "statements", "enum": "enumerators"}.get(tokens[0].text)
        block = block._replace(holds=holds or "declarations")
        if index >= len(tokens) or tokens[index].kind != "name":
            return block
        binding = self._declare(tokens, index, Kind.CLASS, block)
        members = binding.members or Scope(Kind.CLASS, binding.name, block.scope)
        opening = next((i for i, token in enumerate(tokens) if token.text in ("(", ":")), 0)
        if tokens[opening].text == "(":
            closing = next((i for i, token in outermost(tokens) if token.text == ")"), opening)
            members.bases = [_type_name(base) for base in split(tokens[opening + 1 : closing])]
        block.scope.bindings[binding.name] = binding._replace(members=members)
        return block._replace(scope=members, native=binding.native)

    def _enumerator(self, item: list[Token], block: Block) -> None:
        if item and item[0].kind == "name" and item[0].text != "pass":
            binding = self._declare(item, 0, Kind.ENUMERATOR, block)
            (block.scope.parent or block.scope).bindings.setdefault(binding.name, binding)

    def _declarations(self, tokens: list[Token], block: Block, are_types: bool) -> Block | None:
        in_class = block.scope.kind is Kind.CLASS
        type_name = ""
        for item in split(tokens):
            if (index := _declarator(item)) is None:
                continue
            type_name = type_name or _type_name(item[:index])
            after = [token for token in item[index + 1 :] if token.kind != "string"]
            opening = next((i for i, token in outermost(after) if token.text in ("(", "=")), None)
            if opening is not None and after[opening].text == "(" and after[0].text != ")":
                self._declare(item, index, Kind.METHOD if in_class else Kind.FUNCTION, block, type_name)
                return self._function(item[index], after[opening:], block)
            kind = Kind.CLASS if are_types else Kind.FIELD if in_class else Kind.VARIABLE
            self._declare(item, index, kind, block, type_name)
        return None

    def _function(self, name: Token, signature: list[Token], outer: Block) -> Block:
        block = Block(outer.indent, Scope(Kind.FUNCTION, name.text, outer.scope, name.start))
        end = next((i for i, token in outermost(signature) if token.text == ")"), len(signature))
        for written in split(signature[1:end]):
            item = _split_modifiers(written)[1]
            index = _declarator(item)
            # In a prototype, a lone name is a type.
            if index is not None and (index or outer.native is None):
                annotation = item[index + 2 :] if text_at(item, index + 1) == ":" else []
                self._declare(item, index, Kind.PARAMETER, block, _type_name(item[:index] or annotation))
        return block

    def _import(self, tokens: list[Token], scope: Scope) -> None:
        verb = next((i for i, token in enumerate(tokens) if token.text in ("import", "cimport")), 0)
        source = "".join(token.text for token in tokens[1:verb])
        package = Imported(len(source) - len(source.lstrip(".")), tuple(filter(None, source.split("."))))
        for item in split([token for token in tokens[verb + 1 :] if token.text not in ("(", ")")]):
            names = [token for token in item if token.kind == "name"]
            if not names:
                self.stars += [package] if item else []
                continue
            renamed = text_at(names, len(names) - 2) == "as"
            route = package
            for token in names[:-2] if renamed else names:
                route = route._replace(parts=(*route.parts, token.text))
                binding = Binding(token.text, Kind.UNKNOWN, scope, imported=route)
                self.declared[token.start] = binding
                if not renamed and token is names[0]:
                    scope.bindings[token.text] = binding
            self.imports.append(route)
            if renamed:
                local = Binding(names[-1].text, Kind.VARIABLE, scope, imported=route)
                self.declared[names[-1].start] = scope.bindings[local.name] = local

    def _assignments(self, tokens: list[Token], scope: Scope) -> None:
        if tokens[0].text in ("global", "nonlocal"):
            self._globals.update((scope, token.text) for token in tokens[1:])
        for index in _assigned(tokens):
            if (scope, tokens[index].text) not in self._globals:
                kind = Kind.FIELD if scope.kind is Kind.CLASS else Kind.VARIABLE
                self._declare(tokens[: index + 1], index, kind, Block(0, scope))


outline = lru_cache(maxsize=256)(Outline)


def outermost(tokens: Sequence[Token]) -> Iterator[tuple[int, Token]]:
    """The tokens outside all brackets, and those brackets."""
    depth = 0
    for index, token in enumerate(tokens):
        depth -= token.text in _CLOSERS
        if depth <= 0:
            yield index, token
        depth += token.text in _OPENERS


def split(tokens: list[Token]) -> list[list[Token]]:
    commas = [-1, *(index for index, token in outermost(tokens) if token.text == ","), len(tokens)]
    return [tokens[commas[n] + 1 : commas[n + 1]] for n in range(len(commas) - 1)]


def text_at(tokens: Sequence[Token], index: int) -> str:
    return tokens[index].text if 0 <= index < len(tokens) else ""


def _split_modifiers(tokens: list[Token]) -> tuple[set[str], list[Token]]:
    count = 0
    while text_at(tokens, count) in _MODIFIERS and text_at(tokens, count + 1) not in ("=", ".", ""):
        count += 1
    return {token.text for token in tokens[:count]}, tokens[count:]


def _namespace(tokens: list[Token]) -> tuple[str, ...]:
    quoted = (text_at(tokens, i + 1) for i, token in enumerate(tokens) if token.text == "namespace")
    return tuple(re.findall(r"\w+", next(quoted, "")))


def _declarator(tokens: list[Token]) -> int | None:
    """Where the name stands in `unsigned int[:] name = 0`, `T name(...)` or `T (*name)(...)`."""
    name = None
    for index, token in outermost(tokens):
        if token.text == "(" and text_at(tokens, index + 1) == "*" and text_at(tokens, index + 3) == ")":
            return index + 2
        if token.text in _AFTER_DECLARATOR or token.kind == "string" or (token.text == "(" and index):
            break
        if token.kind == "name" or token.text in ("*", "&"):
            name = index if token.kind == "name" else None
    return name


def _type_name(tokens: list[Token]) -> str:
    """The dotted name of a declared type, without its qualifiers and arguments."""
    words = [token.text for _, token in outermost(tokens) if token.kind == "name" or token.text == "."]
    return re.sub(r" ?\. ?", ".", " ".join(words)).rpartition(" ")[2]


def _assigned(tokens: list[Token]) -> Iterator[int]:
    """Where the names stand that `=`, `for`, `as` and `lambda` bind."""
    top = dict(outermost(tokens))
    last_equals = max((index for index, token in top.items() if token.text == "="), default=0)
    in_targets = False
    for index, token in enumerate(tokens):
        before, after = text_at(tokens, index - 1), text_at(tokens, index + 1)
        if token.text in ("for", "lambda", "in", "from", ":", "="):
            in_targets = token.text in ("for", "lambda")
        elif token.kind == "name" and before != "." and after not in (".", "[", "("):
            is_target = index < last_equals and index in top and before in ("", ",", "=", "*", "DEF")
            if in_targets or is_target or before == "as" or after == ":=" or (after == "=" and index in top):
                yield index
