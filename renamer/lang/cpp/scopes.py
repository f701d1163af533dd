"""Scopes and what they declare. A scope's statements are found, and each is read, only when asked for."""

import re
from bisect import bisect_right
from enum import Enum, auto
from functools import cached_property

from renamer.lang.cpp.buffer import NOTHING, Buffer, Token, Tokens
from renamer.lang.cpp.syntax import Name, TypeSyntax
from renamer.model import Place


class Level(Enum):
    NAMESPACE = auto()
    CLASS = auto()
    ENUM = auto()
    TEMPLATE = auto()  # a template's parameters
    FUNCTION = auto()  # a function's or a lambda's parameters
    BLOCK = auto()


class Form(Enum):
    NAMESPACE = auto()
    NAMESPACE_ALIAS = auto()
    CLASS = auto()  # and enums
    FORWARD = auto()
    TYPEDEF = auto()
    TYPE_PARAMETER = auto()
    ENUMERATOR = auto()
    FUNCTION = auto()
    CONSTRUCTOR = auto()  # and destructors and deduction guides, which declare no name of their own
    VARIABLE = auto()
    PARAMETER = auto()
    USING = auto()
    USING_DIRECTIVE = auto()  # declared under the name `namespace`
    LABEL = auto()


Forms = frozenset[Form]
ANY_FORM: Forms = frozenset(Form)
TYPE_FORMS = frozenset({Form.CLASS, Form.FORWARD, Form.TYPEDEF, Form.TYPE_PARAMETER})
QUALIFIER_FORMS = TYPE_FORMS | {Form.NAMESPACE, Form.NAMESPACE_ALIAS}
DIRECTIVE_NAME = "namespace"


class Unit:
    """Code that is read as one piece: a file, or what a macro call in it expands to."""

    def __init__(self, buffer: Buffer, path: str, level: Level, parent: "Scope | None", entry: int) -> None:
        self.buffer = buffer
        self.path = path
        self.entry = entry  # its offset in the parent's code
        self.opened_by_macros: dict[int, tuple[str, bool]] = {}  # by brace: a namespace, and if it is inline
        self.root = Scope(level, self, 0, len(buffer.code), parent, has_body=True)
        self.root.is_transparent = parent is not None

    @cached_property
    def uses_enum(self) -> bool:
        return "using enum" in self.buffer.code

    def origin(self, offset: int) -> Place:
        """Where the token at this offset is written."""
        return Place(self.path, offset)

    def in_file(self, offset: int) -> int:
        """Where in the file this offset takes effect."""
        return offset

    def place(self, offset: int) -> Place:
        return Place(self.path, self.in_file(offset))


class Scope:
    owner: "Declaration | None" = None  # the namespace, class, enum or function that it belongs to
    is_transparent = False  # its names belong to its parent: `extern "C"`, an expansion, an included file
    macro = NOTHING  # the name of the macro whose call heads it, as in `TEST(a, b) {...}`

    def __init__(
        self, level: Level, unit: Unit, start: int, end: int, parent: "Scope | None", has_body: bool = False
    ) -> None:
        self.level, self.unit, self.start, self.end, self.parent = level, unit, start, end, parent
        self.has_body = has_body  # it holds statements; other scopes hold only `fixed`
        self.fixed: list[Declaration] = []
        self.statements: dict[int, Statement] = {}  # those read so far, by index
        self.namespace: tuple[str, ...] = parent.namespace if parent else ()
        self.is_private: bool = parent.is_private if parent else False  # within an unnamed namespace

    @property
    def real(self) -> "Scope":
        scope = self
        while scope.is_transparent and scope.parent:
            scope = scope.parent
        return scope

    @cached_property
    def bounds(self) -> list[int]:
        """Where each statement starts, and where the last one ends."""
        return [self.start, self.end] if self.level is Level.ENUM else _statement_bounds(self)

    def statement_index(self, offset: int) -> int:
        return max(0, min(bisect_right(self.bounds, offset), len(self.bounds) - 1) - 1)


class Declaration:
    qualifier: Name = ()
    type = TypeSyntax()  # a function's is that of its result; that of a `using` is what it names
    words: frozenset[str] = frozenset()  # its specifiers, `override`, and the macros among them
    inner: Scope | None = None  # its body, or a function's parameters
    value: Tokens = ()  # its initialiser, or the range that it runs over
    is_element = False  # of that range
    binding_index = -1  # within a structured binding
    bases: tuple[Name, ...] = ()
    is_specialisation = False
    is_callable = False  # a pointer to a function
    is_reference = (
        False  # it only names what is declared elsewhere: an explicit instantiation, a friend class
    )
    macro = NOTHING  # the call in whose argument it stands; it counts only if that macro cannot be expanded
    arity = (0, 0)  # the fewest and most arguments that a function takes
    body: Scope | None = None  # a function's

    def __init__(self, name: str, start: int, form: Form, scope: Scope, context: Scope | None = None) -> None:
        self.name, self.start, self.form, self.scope = name, start, form, scope
        self.context = context or scope  # where the names in its type are looked up

    @property
    def place(self) -> Place:
        """Where in a file it takes effect."""
        return self.scope.unit.place(self.start)

    @property
    def head(self) -> Scope:
        """The scope in which it is written: that of its template head, if it has one."""
        return self.context.parent if self.context.owner is self and self.context.parent else self.context

    @property
    def template_parameters(self) -> "list[Declaration]":
        return self.head.fixed if self.head.level is Level.TEMPLATE else []


class Statement:
    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.declarations: list[Declaration] = []  # those that it adds to its own scope
        self.marks: dict[int, Declaration] = {}  # all, its parameters too, by the offset of their names
        self.scopes: list[Scope] = []  # each before those within it
        self.open_scopes: list[Scope] = []  # those whose names are also seen outside them
        self.macros: list[Token] = []  # the names of macro calls that may declare something
        self.unspelled: list[Declaration] = []  # the namespaces that a macro opens here
        self.initialisers: set[int] = set()  # where a constructor names a member or a base
        self.nested: dict[int, Scope] = {}  # lambdas and blocks within expressions, as they are entered


_STATEMENT_MARK = re.compile(r"[;{(\[]")
_CLASS_HEAD = re.compile(
    r"\b(?:class|struct|union|enum)\b(?:\s*+(?:[A-Z_][A-Z0-9_]++|__\w++|alignas)\s*+\([^{};]*?\))*+[^(){};=]*+$"
)
_CONTINUED = re.compile(r"\s*+(?:(else|catch)\b|([;,.{]))")


def _statement_bounds(scope: Scope) -> list[int]:
    code, ends = scope.unit.buffer.code, scope.unit.buffer.group_ends
    bounds = [scope.start]
    position = head = scope.start
    while match := _STATEMENT_MARK.search(code, position, scope.end):
        at, mark = match.start(), match[0]
        position = at + 1 if mark == ";" else ends[at]
        if mark in "([":
            continue
        follower = _CONTINUED.match(code, position, scope.end)
        continues = follower is not None and bool(follower[1])
        if mark == "{" and not continues:
            if follower and scope.unit.opened_by_macros.keys().isdisjoint((at, follower.end() - 1)):
                continues = follower[2] != "{" or scope.level is not Level.BLOCK
            continues = continues or _CLASS_HEAD.search(code, head, at) is not None
        head = position
        if not continues and position < scope.end:
            bounds.append(position)
    return [*bounds, scope.end]
