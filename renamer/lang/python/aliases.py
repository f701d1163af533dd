"""Leaving old Python names behind, so that their callers keep working and get a `DeprecationWarning`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from renamer.lang.filetypes import language_of
from renamer.lang.layout import folder_of, name_of
from renamer.lang.lines import line_before, line_end, newline_at
from renamer.lang.protocol import Aliases
from renamer.lang.python import alias_text, syntax
from renamer.lang.python.alias_text import Lazy
from renamer.lang.python.modules import stem_of
from renamer.lang.python.move_file import attribute
from renamer.lang.python.move_map import Relocation
from renamer.lang.python.move_text import names_of, statements
from renamer.model import Edit, EditKind, Finding, Kind, Move, Moves, Place, Rename

if TYPE_CHECKING:
    from tree_sitter import Node

    from renamer.lang.python.language import Python

_DEFINITIONS = ("function_definition", "class_definition")
_PREAMBLE = ("comment", "import_statement", "import_from_statement", "future_import_statement")
_MAIN_GUARD = re.compile(rb"""(?m)^if __name__ == ["']__main__["']""")
_TESTS = re.compile(rb"(?m)^(?:(?:async )?def test|class Test)")
_LISTS_EXPORTS = re.compile(rb"(?m)^__all__\b")
_WITHOUT_ALIAS = "give it a rule of its own, without `alias`"


def aliases(python: Python, renames: Sequence[Rename], moves: Moves) -> Aliases:
    writer = _Writer(python, renames)
    for rename in sorted(renames):
        writer.alias_symbol(rename)
    if moves.pending:
        writer.alias_modules(Relocation(python.tree, python.modules, moves.pending, {}))
    return writer.finish()


class _Exports:
    """The aliases that go at the end of one module."""

    def __init__(self, rule: int) -> None:
        self.rule = rule
        self.definitions: list[str] = []
        self.lazy: list[Lazy] = []
        self.names: list[str] = []


class _Writer:
    def __init__(self, python: Python, renames: Sequence[Rename]) -> None:
        self.python, self.tree = python, python.tree
        self.result = Aliases([], {}, [])
        self._renamed = {(*rename.symbol.scope, rename.symbol.name) for rename in renames}
        self._taken = {(*rename.symbol.scope, rename.new) for rename in renames}
        self._exports: dict[str, _Exports] = {}
        self._insertions: dict[tuple[str, int], tuple[list[str], int]] = {}
        self._helped: set[str] = set()

    def alias_symbol(self, rename: Rename) -> None:
        symbol = rename.symbol
        if any(language_of(path, self.tree.read(path)) != "python" for path, _ in rename.declarations):
            fix = "alias the C++ side alone with a `::` name, and rename the Python side without `alias`"
            return self._refuse(rename, "no alias is possible: it is a compiled module's name", fix)
        if symbol.kind is Kind.PARAMETER:
            return self._refuse(rename, "a parameter cannot have an alias")
        if symbol.is_local or symbol.name.startswith("__"):
            return  # a local or a private name has no callers elsewhere
        if (*symbol.scope, symbol.name) in self._taken:
            return self._refuse(rename, f"no alias is possible: another rule reuses `{symbol.name}`")
        places = {place.path: place for place in sorted(rename.declarations, reverse=True)}
        for place in places.values():
            if self.python.modules.of(place.path).parts == symbol.scope:
                self._alias_global(rename, place)
            else:
                self._alias_member(rename, place)

    def _node(self, place: Place) -> Node:
        root = syntax.parse(self.tree.read(place.path))
        return root.descendant_for_byte_range(place.start, place.start + 1) or root

    def _alias_global(self, rename: Rename, place: Place) -> None:
        """A plain function gets a wrapper. Anything else must stay the same object, so it is looked up."""
        old, definition = rename.symbol.name, syntax.above(self._node(place))
        is_plain = definition.type == "function_definition" and not syntax.decorators_of(definition)
        for path in {place.path: None, **dict.fromkeys(self._reexporters(rename, place.path))}:
            data = self.tree.read(path)
            exports = self._exports.setdefault(path, _Exports(rename.rule))
            if old in exports.names:
                continue
            exports.names.append(old)
            if path.endswith(".pyi"):
                exports.definitions.append(alias_text.in_stub(old, rename.new))
            elif not is_plain:
                exports.lazy.append(Lazy(old, rename.new))
            elif old.encode() in data:  # otherwise a star import brings the wrapper
                exports.definitions.append(alias_text.function(old, rename.new))

    def _reexporters(self, rename: Rename, home: str) -> Iterator[str]:
        """The modules that offer a name as theirs: packages, and those that list it or import it unused."""
        name = rename.symbol.name
        holders = self.tree.holding([name.encode()])
        for path in sorted({*holders, *self._star_importers}):
            if not path.endswith((".py", ".pyi")) or path in self.python.rules.exclude or path == home:
                continue
            data, module = self.tree.read(path), self.python.modules.of(path)
            spelled = len(re.findall(rb"\b%b\b" % re.escape(name.encode()), data))
            is_marked = _is_listed(data, name) or f"{name} as {name}".encode() in data
            is_offered = module.is_package or is_marked or spelled == 1
            is_offered = is_offered and (spelled > 0 or not path.endswith(".pyi"))
            if is_offered and rename.symbol in attribute(self.python, module, name):
                yield path

    @cached_property
    def _star_importers(self) -> list[str]:
        return [path for path in self.tree.holding([b"import *"]) if path.endswith((".py", ".pyi"))]

    @cached_property
    def _starred(self) -> set[str]:
        """The modules that the repository imports with a star, which must not set off a warning."""
        found = (
            self.python.modules.resolve(names_of(statement.source), path, statement.level)
            for path in self._star_importers
            for statement in statements(self.tree.read(path), "utf-8")
            if not statement.items
        )
        return {module.stem for module in found if module}

    def _alias_member(self, rename: Rename, place: Place) -> None:
        data, node, old = self.tree.read(place.path), self._node(place), rename.symbol.name
        definition = syntax.above(node) if syntax.above(node).type in _DEFINITIONS else None
        holders = [holder for holder in _holders(definition or node) if holder.type in _DEFINITIONS]
        owner = next((holder for holder in holders if holder.type == "class_definition"), None)
        if owner is None:
            return self._refuse(rename, f"no alias is possible: `{old}` is set outside its class")
        if self._inherits_alias(rename, owner, place.path):
            return
        body, in_body = syntax.field(owner, "body"), holders[0] == owner
        indent = line_before(data, body.start_byte)
        if indent.strip():
            return self._refuse(
                rename, "no alias fits in a class of one line", "put its body on its own lines"
            )
        if in_body and _is_constructor_keyword(data, node, owner):
            return self._refuse(rename, f"no alias is possible: `{old}` may be a keyword of the constructor")
        if place.path.endswith(".pyi"):
            text = alias_text.in_stub(old, rename.new)
        elif definition and definition.type == "function_definition":
            text = _member_function(data, definition, rename)
        else:
            of_class = in_body and node.type == "identifier"  # not a string in `__slots__`
            text = alias_text.attribute(old, rename.new, of_class)
            if of_class:
                self._add_class_property(place.path, holders[-1], rename.rule)
        end = line_end(data, syntax.parts_of(body)[-1].end_byte)
        self._insert(place.path, end, "\n\n" + _indented(text, indent.decode(), data), rename.rule)

    def _inherits_alias(self, rename: Rename, owner: Node, path: str) -> bool:
        """An override needs none of its own, and in a protocol an alias would be one more demand."""
        data, bases = self.tree.read(path), owner.child_by_field_name("superclasses")
        for base in syntax.parts_of(bases) if bases else ():
            parts = (
                data[base.start_byte : base.end_byte].decode(errors="replace").partition("[")[0].split(".")
            )
            if parts[-1] == "Protocol":
                return True
            for found in self.python.look_up(parts, Place(path, owner.start_byte)):
                is_protocol = found.home in self.tree and b"Protocol" in self.tree.read(found.home)
                inherited = (*found.scope, found.name, rename.symbol.name)
                if inherited in self._renamed and inherited[:-1] != rename.symbol.scope and not is_protocol:
                    return True
        return False

    def _add_class_property(self, path: str, outermost: Node, rule: int) -> None:
        data = self.tree.read(path)
        first_use = data.find(b"class _ClassProperty(")
        if path in self._helped or 0 <= first_use < outermost.start_byte:
            return
        self._helped.add(path)
        top = next(
            node
            for node in syntax.parse(data).children
            if node.type not in _PREAMBLE and not _is_docstring(node)
        )
        start = top.start_byte
        while (previous := top.prev_sibling) and previous.type == "comment" and previous.start_point.row > 1:
            if previous.end_point.row + 1 != top.start_point.row or previous.start_point.column:
                break
            top, start = previous, previous.start_byte
        self._insert(path, start, _indented(alias_text.CLASS_PROPERTY, "", data) + "\n\n\n", rule)

    def alias_modules(self, relocation: Relocation) -> None:
        arrivals = {move.new for move in relocation.files.values()}
        for path, move in sorted(relocation.files.items()):
            data, stem = self.tree.read(path), stem_of(path)
            is_test = name_of(path) == "conftest.py" or ("test" in name_of(path) and _TESTS.search(data))
            if not path.endswith((".py", ".pyi", ".pyx")) or is_test or stem == relocation.destination(stem):
                continue
            if path in arrivals or not relocation.after.at(stem_of(move.new)):
                reason = f"no alias is possible: {path} is taken by another file, or is no module afterwards"
                self.result.conflicts.append(
                    Finding(path, 0, path, reason, move.rule, "alias", fix=_WITHOUT_ALIAS)
                )
                continue
            text = _forwarder(relocation, move).encode().replace(b"\n", newline_at(data, 0))
            self.result.created[path.removesuffix("x")] = text
            if stem in relocation.displaced:
                self._alias_in_package(relocation, stem, move.rule)

    def _alias_in_package(self, relocation: Relocation, stem: str, rule: int) -> None:
        """`import pkg` gave old callers `pkg.old`, where the package imported it."""
        name, package = name_of(stem), relocation.before.at(folder_of(stem))
        path = package.files[0] if package and package.files else ""
        if not package or not path.endswith(".py") or name.encode() not in self.tree.read(path):
            return
        symbols = attribute(self.python, package, name)
        exports = self._exports.get(path) or _Exports(rule)
        if all(symbol.kind is Kind.MODULE for symbol in symbols) and name not in exports.names:
            exports.lazy.append(Lazy(name, name, ".".join(relocation.usual_name(stem))))
            exports.names.append(name)
            self._exports[path] = exports

    def finish(self) -> Aliases:
        for path, exports in self._exports.items():
            self._append(path, exports)
        for (path, offset), (texts, rule) in self._insertions.items():
            data = self.tree.read(path)
            text = "".join(texts).replace("\n", newline_at(data, offset).decode())
            new = text.encode(syntax.encoding(data))
            self.result.edits.append(Edit(path, offset, offset, new, EditKind.ALIAS, rule))
        return self.result

    def _append(self, path: str, exports: _Exports) -> None:
        data, blocks = self.tree.read(path), list(exports.definitions)
        is_starred = stem_of(path) in self._starred
        silent = {lazy.old for lazy in exports.lazy if is_starred}
        names = [name for name in exports.names if name not in silent]
        has_earlier = re.search(rb"(?m)^(?:def __getattr__\b|__getattr__\b.*=)", data) is not None
        starred = []
        if _LISTS_EXPORTS.search(data):
            if listed := [name for name in names if _is_listed(data, name) or name.encode() not in data]:
                blocks.append(alias_text.exported(listed))
        elif not has_earlier or b'if name == "__all__"' in data:
            starred = [
                lazy.old for lazy in exports.lazy if lazy.old in names and not lazy.old.startswith("_")
            ]
        if exports.lazy:
            blocks.append(alias_text.module_getattr(exports.lazy, starred, has_earlier))
        if not blocks:
            return
        text = _indented("\n\n".join(blocks), "", data)
        last = syntax.parts_of(syntax.parse(data))[-2:]
        if len(last) == 2 and _MAIN_GUARD.match(data, last[1].start_byte):
            self._insert(path, line_end(data, last[0].end_byte), "\n\n\n" + text, exports.rule)
        else:
            self._insert(path, line_end(data, max(len(data.rstrip()) - 1, 0)), "\n\n\n" + text, exports.rule)

    def _insert(self, path: str, offset: int, text: str, rule: int) -> None:
        texts = self._insertions.setdefault((path, offset), ([], rule))[0]
        if text not in texts:
            texts.append(text)

    def _refuse(self, rename: Rename, reason: str, fix: str = _WITHOUT_ALIAS) -> None:
        path, start = rename.declarations[0]
        self.result.conflicts.append(
            Finding(path, start, rename.symbol.name, reason, rename.rule, "alias", fix=fix)
        )


def _is_docstring(node: Node) -> bool:
    return node.type == "expression_statement" and node.children[0].type == "string"


def _holders(node: Node) -> Iterator[Node]:
    while node.parent:
        node = node.parent
        yield node


def _is_listed(data: bytes, name: str) -> bool:
    return b"__all__" in data and re.search(rb"[\"']%b[\"']" % re.escape(name.encode()), data) is not None


def _is_constructor_keyword(data: bytes, name: Node, owner: Node) -> bool:
    """An annotated field is one in a dataclass, a named tuple and their kin."""
    annotation = syntax.above(name).child_by_field_name("type")
    if annotation is None or re.search(rb"ClassVar", data[annotation.start_byte : annotation.end_byte]):
        return False
    return bool(syntax.decorators_of(owner) or owner.child_by_field_name("superclasses"))


def _member_function(data: bytes, definition: Node, rename: Rename) -> str:
    decorators = b" ".join(data[node.start_byte : node.end_byte] for node in syntax.decorators_of(definition))
    if b"property" in decorators:
        return alias_text.attribute(rename.symbol.name, rename.new, of_class=False)
    of_class = b"classmethod" in decorators or b"staticmethod" in decorators
    return alias_text.method(rename.symbol.name, rename.new, of_class)


def _forwarder(relocation: Relocation, move: Move) -> str:
    """What takes a moved module's place."""
    module = relocation.module(stem_of(move.old))
    old, new = ".".join(module.parts), ".".join(relocation.usual_name(module.stem))
    if move.old.endswith(".pyi"):
        return alias_text.moved_stub(new)
    arguments, folder = f'"{new}"', folder_of(module.stem)
    is_loose = len(module.parts) > 1 and not relocation.before.is_regular_package(folder)
    if is_loose and not module.is_package and folder_of(stem_of(move.new)) == folder:
        # Its folder may be on `sys.path`, or be a namespace package.
        arguments = f'("." if __package__ else "") + "{name_of(stem_of(move.new))}", __package__'
    is_script = name_of(move.old) == "__main__.py" or _MAIN_GUARD.search(relocation.tree.read(move.old))
    return alias_text.moved_module(old, new, arguments, module.is_package, bool(is_script))


def _indented(text: str, indent: str, data: bytes) -> str:
    """In the file's own unit of indentation, without the last line's end."""
    unit = re.search(rb"(?m)^(?:class|def) .*:\r?\n(?:\r?\n)*([ \t]+)", data)
    step = unit[1].decode() if unit else "    "
    lines = (re.sub(r"^(?:    )+", lambda run: step * (len(run[0]) // 4), line) for line in text.splitlines())
    return "\n".join(line and indent + line for line in lines)
