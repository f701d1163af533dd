"""Expanding the macro calls that matter to a name, one call at a time."""

import re
from functools import partial
from typing import NamedTuple

from renamer.lang.cpp.buffer import NOTHING, Buffer, Token
from renamer.lang.cpp.macros import Expander, Expansion, Macro, Piece, pieces_of
from renamer.lang.cpp.project import Project
from renamer.lang.cpp.scopes import Level, Scope, Unit
from renamer.lang.cpp.sites import locate
from renamer.lang.cpp.words import KEYWORDS
from renamer.model import Place

PLACEHOLDER = "\xff"  # a letter that no UTF-8 text holds
_NAMED_BY_A_MACRO = re.compile(rb"namespace\s++[A-Z_][A-Z0-9_]{2,}+\s*+[{(]")
_CAPITALS = re.compile(r"[A-Z_](?<!\w.)[A-Z0-9_]{2,}+(?!\w)")
_BRACE = re.compile(r"(inline )?namespace ?([\w:]*)[^{};]*\{|[{}]")
_MOST_ENTRIES = 8  # of one fragment that are read apart


class Call(NamedTuple):
    """A macro's name, where it is called."""

    scope: Scope
    name: Token
    level: Level  # of the code that it stands for


class Preprocessor:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._units: dict[tuple[str, Buffer], list[Unit]] = {}
        self._expansions: dict[tuple[Unit, int, Macro | None], Expansion] = {}
        self._rehearsals: dict[tuple[Macro, int], Expansion] = {}
        self._hiding: dict[str, bool] = {}
        self._unpaired: dict[Macro, bool] = {}
        self._mentions: dict[Macro, frozenset[str]] = {}

    def units(self, path: str, offset: int | None = None) -> list[Unit]:
        """The file, with the `#if` arms that hold `offset`; a fragment once for each includer."""
        source = self._project.source(path)
        buffer = source.code if offset is None else source.code_at(offset)
        units = self._units.get((path, buffer))
        if units is None:
            code, opened = self._with_macro_braces(path, buffer)
            units = self._units[path, buffer] = [Unit(code, path, Level.NAMESPACE, None, 0)]
            if surroundings := self._surroundings(path):
                units = [Unit(code, path, scope.level, scope, entry) for scope, entry in surroundings]
            for unit in units:
                unit.opened_by_macros = opened
            self._units[path, buffer] = units
        return units

    def _surroundings(self, path: str) -> list[tuple[Scope, int]]:
        found: dict[object, tuple[Scope, int]] = {}
        for entry in self._project.entries(path)[:_MOST_ENTRIES]:
            scope = locate(self.units(entry.path)[0], entry.start).scope
            is_alike = scope.level is Level.NAMESPACE and not self._follows_a_definition(entry)
            found.setdefault(scope.namespace if is_alike else entry, (scope, entry.start))
        return [] if list(found) == [()] else list(found.values())

    def _follows_a_definition(self, include: Place) -> bool:
        """As the include of a list does, which gives that macro each of its items."""
        earlier = [each for each in self._project.source(include.path).directives if each.end < include.start]
        return bool(earlier) and earlier[-1].name == b"define"

    def may_hide_namespaces(self, path: str) -> bool:
        if path not in self._hiding:
            data = self._project.tree.read(path)
            self._hiding[path] = (
                b"NAMESPACE" in data or b"_NS" in data or _NAMED_BY_A_MACRO.search(data) is not None
            )
        return self._hiding[path]

    def _with_macro_braces(self, path: str, buffer: Buffer) -> tuple[Buffer, dict[int, tuple[str, bool]]]:
        """Write out the braces that macros such as `BEGIN_NAMESPACE` open and close."""
        code = buffer.code
        if code.count("{") == code.count("}") and not self.may_hide_namespaces(path):
            return buffer, {}
        texts: list[str] = []
        opened: dict[int, tuple[str, bool]] = {}
        done = 0
        for word in _CAPITALS.finditer(code):
            at = Place(path, word.start())
            start, end = self._span_that_opens(buffer, at, word[0]) if at.start >= done else (0, 0)
            if not end:
                continue
            pieces = Expander(partial(self.macro, at=at)).run(pieces_of(code, path, start, end))
            closed, heads = _unpaired_braces(" ".join(piece.text for piece in pieces).replace(" :: ", "::"))
            if 0 < closed + len(heads) <= end - start:
                opened |= {start + closed + number: head for number, head in enumerate(heads)}
                texts += code[done:start], ("}" * closed + "{" * len(heads)).ljust(end - start)
                done = end
        return (Buffer("".join(texts) + code[done:]) if texts else buffer), opened

    def _span_that_opens(self, buffer: Buffer, at: Place, name: str) -> tuple[int, int]:
        """The call of a macro with unpaired braces, the head of a namespace that it names, or zeros."""
        macro = self.macro(name, at)
        if macro is None:
            return 0, 0
        end = call_end(buffer, at.start + len(name)) if macro.is_function else at.start + len(name)
        previous, start = buffer.before(at.start)
        following, past = buffer.after(end)
        if previous == "namespace" and following == "{":
            before, inline = buffer.before(start)
            return inline if before == "inline" else start, past
        return (at.start, end) if self._has_unpaired_braces(macro) else (0, 0)

    def _has_unpaired_braces(self, macro: Macro) -> bool:
        if macro not in self._unpaired:
            texts = [piece.text for piece in self._made_up_call(macro, len(macro.parameters))[0]]
            self._unpaired[macro] = texts.count("{") != texts.count("}")
        return self._unpaired[macro]

    def macro(self, name: str, at: Place, preferred: Macro | None = None) -> Macro | None:
        """One definition to expand by: of several `#if` arms, the one that says most."""
        macros = self._project.macros(name, at)
        if preferred in macros:
            return preferred
        if not macros or name in KEYWORDS:
            return None
        own = [macro for macro in macros if macro.path == at.path] or macros
        return max(own, key=lambda macro: len(macro.body))

    def called(self, unit: Unit, name: Token) -> Macro | None:
        """The macro that this word calls. Nothing in an expansion is one."""
        if isinstance(unit, Expansion) or not name.is_word:
            return None
        macro = self._macro_in(unit, name.text, name.start, None)
        return macro if macro and (not macro.is_function or unit.buffer.after(name.end)[0] == "(") else None

    def _macro_in(self, unit: Unit, name: str, offset: int, preferred: Macro | None) -> Macro | None:
        """A fragment's macros are first those in force where it is included."""
        includer = unit.root.parent
        outer = includer and self.macro(name, Place(includer.unit.path, unit.entry), preferred)
        return outer or self.macro(name, Place(unit.path, offset), preferred)

    def expand(self, call: Call, preferred: Macro | None = None) -> Expansion:
        """It ends in `{}` where the call heads a block, and else in `;`."""
        unit, name = call.scope.unit, call.name
        key = unit, name.start, preferred
        if key not in self._expansions:
            written = self._project.source(unit.path).code_at(name.start)
            end = call_end(written, name.end)
            pieces = pieces_of(written.code, unit.path, name.start, end)
            expander = Expander(partial(self._macro_in, unit, offset=name.start, preferred=preferred))
            ending = "{}" if written.after(end)[0] == "{" else "" if call.level is Level.ENUM else ";"
            pieces = expander.run(pieces) + [Piece(text, None) for text in ending]
            self._expansions[key] = Expansion(pieces, expander, call.level, call.scope, name.start)
        return self._expansions[key]

    def expand_each_way(self, call: Call) -> list[Expansion]:
        """Once for each definition of the macro that `#if` may choose."""
        first = self.called(call.scope.unit, call.name)
        rivals = self._project.macros(call.name.text, Place(call.scope.unit.path, call.name.start))
        others = [each for each in rivals if each is not first and call.scope.unit.root.parent is None]
        return [self.expand(call, macro) for macro in (None, *others)]

    def rehearse(self, macro: Macro, count: int = -1) -> Expansion:
        """Expand a macro where it is defined, as a block, with placeholders for `count` arguments."""
        count = len(macro.parameters) if count < 0 else count
        if (macro, count) not in self._rehearsals:
            pieces, expander = self._made_up_call(macro, count)
            scope = locate(self.units(macro.path)[0], macro.start).scope
            rehearsal = Expansion(
                [*pieces, Piece(";", None)], expander, Level.BLOCK, scope, macro.last_use.start
            )
            rehearsal.is_rehearsal = True
            self._rehearsals[macro, count] = rehearsal
        return self._rehearsals[macro, count]

    def _made_up_call(self, macro: Macro, count: int) -> tuple[list[Piece], Expander]:
        pieces = [Piece(macro.name, None)]
        if macro.is_function:
            arguments = [piece for at in range(count) for piece in (Piece(",", None), placeholder(at))]
            pieces += Piece("(", None), *arguments[1:], Piece(")", None)
        expander = Expander(partial(self.macro, at=macro.last_use, preferred=macro))
        return expander.run(pieces), expander

    def mentions(self, macro: Macro) -> frozenset[str]:
        """The words in its body, and in those of the macros that it uses."""
        if macro not in self._mentions:
            words, pending = set(macro.words), list(macro.words)
            while pending:
                for inner in self._project.macros(pending.pop(), macro.last_use):
                    pending += inner.words - words
                    words |= inner.words
            self._mentions[macro] = frozenset(words)
        return self._mentions[macro]


def placeholder(number: int) -> Piece:
    return Piece(PLACEHOLDER, Place("", number))


def call_end(buffer: Buffer, name_end: int) -> int:
    following, end = buffer.after(name_end)
    return buffer.group_ends.get(end - 1, name_end) if following == "(" else name_end


def arguments_of(buffer: Buffer, name: Token) -> Token:
    following, end = buffer.after(name.end)
    return Token("(", end - 1, call_end(buffer, name.end)) if following == "(" else NOTHING


def _unpaired_braces(text: str) -> tuple[int, list[tuple[str, bool]]]:
    """How many braces this closes, and for each that it leaves open, a namespace and whether it is inline."""
    closed = 0
    opened: list[tuple[str, bool]] = []
    for brace in _BRACE.finditer(text):
        if brace[0] != "}":
            opened.append((brace[2] or "", bool(brace[1]) or brace[0] == "{"))
        elif opened:
            opened.pop()
        else:
            closed += 1
    return closed, opened
