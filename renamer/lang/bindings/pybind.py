"""Python names written in C++: what pybind11, nanobind and PyTorch bind, and what C++ looks up."""

import re
from collections.abc import Iterator, Sequence

from renamer.lang.bindings.border import Border, as_use
from renamer.lang.bindings.cpp_calls import Cursor, calls_of, cursor_at
from renamer.lang.bindings.exports import Export, Exports
from renamer.lang.bindings.holders import ANY, CLASS_MAKERS, MODULE_MACROS, Holder, Holders, Root
from renamer.lang.bindings.torch_ops import schema_export
from renamer.model import Kind, Occurrence, Role, Symbol
from renamer.rules.rule import RuleKind
from renamer.rules.words import holds_words

_METHODS = ("def", "def_static")
_FIELDS = re.compile(r"def_(?:readwrite|readonly|property|rw|ro|prop)\w*")
_BINDING_LIBRARY = re.compile(rb"\b(?:pybind11|nanobind|py::|nb::|torch/extension)")
_KEYWORDS = ("arg", "arg_v")
_GETTERS = frozenset(
    {"getattr", "hasattr", "setattr", "delattr", "PyObject_CallMethod"}
    | {f"PyObject_{verb}AttrString" for verb in ("Get", "Has", "Set", "Del")}
)
_OVERRIDE = re.compile(r"(PYBIND11_OVER(?:RIDE|LOAD)|NB_OVERRIDE)(?:_PURE)?(_NAME)?")
_MEMBERS = (Kind.FUNCTION, Kind.CLASS, Kind.METHOD, Kind.FIELD, Kind.ENUMERATOR, Kind.VARIABLE)


class Bindings:
    def __init__(self, border: Border) -> None:
        self._border = border
        self._holders = Holders(border.tree)

    def exports(self, path: str) -> Iterator[Export]:
        for found in self._border.strings(path):
            string = cursor_at(self._border.tree, path, found.start)
            export = schema_export(found, string, self._holders)
            if not export and string.value == found.name and string.outer:
                export = self._keyword(found, string) or self._member(found, string, string.outer)
                export = export or self._through_helper(found, string, string.outer)
            if export:
                yield export

    def _member(self, found: Occurrence, name: Cursor, call: Cursor) -> Export | None:
        callee = call.callee.text
        if callee in CLASS_MAKERS:
            outer, given = self._holders.made_in(call)
            return (
                Export(found, outer, Kind.CLASS)
                if given and given.argument_index == name.argument_index
                else None
            )
        if call.text == "{" and name.position == 0 and (kind := _kind_of_entry(name, call)):
            return Export(found, Holder(Root.EXTENSION, _initialised_modules(name), (ANY,)), kind)
        if name.position != 0 or not call.receiver:
            return None
        holder = self._holders.of(call.receiver)
        if callee in _METHODS or _FIELDS.fullmatch(callee):
            if not holder and not _BINDING_LIBRARY.search(call.source.data):
                return None  # other libraries have a `def` too
            holder = holder or Holder(Root.EXTENSION, scope=(ANY,))
            function = Kind.METHOD if holder.maker else Kind.FUNCTION
            return Export(found, holder, function if callee in _METHODS else Kind.FIELD)
        if holder is None or holder.root is Root.IMPORTED:
            return None
        if callee == "value" and "enum" in holder.maker:
            return Export(found, holder, Kind.ENUMERATOR)
        if callee == "attr" and call.step(1).text == "=":
            return Export(found, holder, Kind.FIELD if holder.maker else Kind.VARIABLE)
        return Export(found, holder, Kind.NAMESPACE) if callee == "def_submodule" else None

    def _through_helper(self, found: Occurrence, name: Cursor, call: Cursor) -> Export | None:
        """`bind_array<float>(m, "Name")`, where that function gives its parameter to a binding as it is."""
        holder = self._holders.of(call.argument(0)) if call.text == "(" and name.argument_index else None
        if not holder or holder.root is not Root.EXTENSION:
            return None
        for parameters in calls_of(self._border.tree, call.callee.text):
            parameter = parameters.argument(name.argument_index)
            for use in parameter.uses() if parameter else ():
                is_whole = [token.text for token in use.item[1:]] in ([], [".", "c_str", "("])
                if is_whole and use.outer and (export := self._member(found, use, use.outer)):
                    return export if export.holder.maker else export._replace(holder=holder)
        return None

    def _keyword(self, found: Occurrence, name: Cursor) -> Export | None:
        call = _call_with_keyword(name)
        if not call or call.callee.text not in _METHODS or not (first := call.argument(0)):
            return None
        holder = self._holders.of(call.receiver) or Holder(Root.EXTENSION, scope=(ANY,))
        is_constructor = any(token.text in ("init", "init_alias", "new_") for token in first.item)
        return Export(found, holder.inner("__init__" if is_constructor else first.value), Kind.PARAMETER)

    def link_uses(self, paths: Sequence[str], exports: Exports) -> None:
        for path in dict.fromkeys(paths):
            if self._border.language_of(path) != "cpp":
                continue
            for found in list(self._border.files[path].values()):
                if found.role in (Role.STRING, Role.USE):
                    cursor = cursor_at(self._border.tree, path, found.start)
                    self._border.put(self._use(found, cursor, exports))

    def _use(self, found: Occurrence, cursor: Cursor, exports: Exports) -> Occurrence:
        call = cursor.outer
        if found.role is Role.STRING and _is_docstring(cursor):
            return found._replace(role=Role.COMMENT)
        if call is None or found.name not in (cursor.value, cursor.text):
            return found
        callee, index = call.callee.text, cursor.argument_index
        if index == 0 and (callee in MODULE_MACROS or callee.startswith("TORCH_LIBRARY")):
            return self._module_name(found)
        if macro := _OVERRIDE.fullmatch(callee):
            is_name = index == (0 if macro[1] == "NB_OVERRIDE" else 2)
            return self._override(found) if is_name else found
        if found.role is not Role.STRING:
            return found
        if callee in ("get_override", "get_overload") and index == 1:
            return self._override(found)
        if callee == "attr" and call.receiver:
            return self._attribute(found, self._holders.of(call.receiver), exports)
        if callee in _GETTERS and index == 1:
            return self._attribute(found, self._holders.of(call.argument(0)), exports)
        if called := _call_with_keyword(cursor):
            return self._passed_keyword(found, self._holders.of(called.step(-1)))
        return found

    def _module_name(self, found: Occurrence) -> Occurrence:
        """Python knows the module by this word, whatever it means in C++. The build spells it too."""
        if any(target.kind in (Kind.MACRO, Kind.PARAMETER) for target in found.targets):
            return found
        movers = (rule for rule in self._border.rules.renames if rule.kind is RuleKind.WORDS and rule.files)
        if self._border.tree.named(f"{found.name}.pyi") and any(
            holds_words(r.old, found.name) for r in movers
        ):
            module = Symbol("python", (), found.name, Kind.NAMESPACE, found.path)
            doubt = "its stub moves, but the build must give the module its new name"
            return found._replace(role=Role.DECLARATION, targets=(module,), guess="", doubt=doubt)
        return as_use(found, [Symbol("python", (), found.name, Kind.MODULE)])

    def _override(self, found: Occurrence) -> Occurrence:
        """A trampoline finds the Python method by this name, and may call the C++ one by it too."""
        methods = self._border.declared(found.name, "python", (Kind.METHOD,))
        if not methods:
            return found
        return as_use(found, (*found.targets, *methods), guess="a trampoline looks it up in Python")

    def _attribute(self, found: Occurrence, holder: Holder | None, exports: Exports) -> Occurrence:
        if holder and holder.root is Root.IMPORTED and ANY not in holder.scope:
            reached = self._border.python.look_up((*holder.scope, found.name), None)
            reached = reached or (Symbol("python", holder.scope, found.name, Kind.UNKNOWN, outside=True),)
            return exports.followed(as_use(found, reached))
        if holder and (own := exports.within(holder, found.name)):
            return as_use(found, own)
        return self._unknown(found, _MEMBERS, "the type of this Python object is not known")

    def _passed_keyword(self, found: Occurrence, callee: Holder | None) -> Occurrence:
        if not callee or callee.root is not Root.IMPORTED:
            return self._unknown(found, (Kind.PARAMETER, Kind.FIELD), "it is not known what is called")
        routes = (callee.scope, (*callee.scope, "__init__"))
        reached = [s for route in routes for s in self._border.python.look_up((*route, found.name), None)]
        return as_use(found, reached[:1])

    def _unknown(self, found: Occurrence, kinds: Sequence[Kind], doubt: str) -> Occurrence:
        declared = self._border.declared(found.name, "python", kinds)
        reachable = [symbol for symbol in declared if symbol.kind is Kind.PARAMETER or not symbol.is_local]
        return as_use(found, reachable, doubt=doubt) if reachable else found


def _is_docstring(string: Cursor) -> bool:
    first = string
    while first.step(-1).text.endswith('"'):
        first = first.step(-1)
    if first.step(-1).text == "=":
        return first.step(-2).text == "(" and first.step(-2).callee.text == "doc"
    callee = string.outer.callee.text if string.outer and first.step(-1).text == "," else ""
    if callee in CLASS_MAKERS or callee == "value":  # other things have a `value` with a default
        return string.argument_index > 1
    return callee in (*_METHODS, "def_submodule") or _FIELDS.fullmatch(callee) is not None


def _call_with_keyword(name: Cursor) -> Cursor | None:
    """The call that is given `"name"_a` or `arg("name")`."""
    if name.step(1).text == "_a":
        return name.outer
    return (
        name.outer.outer
        if name.outer and name.outer.callee.text in _KEYWORDS and name.position == 0
        else None
    )


def _kind_of_entry(name: Cursor, entry: Cursor) -> Kind | None:
    """What an entry in one of CPython's own tables declares."""
    if any(token.text.startswith("METH_") for token in name.tokens):
        return Kind.FUNCTION
    table_type = entry.outer.step(-4).text if entry.outer else ""  # TYPE name[] = {
    return Kind.FIELD if table_type in ("PyMemberDef", "PyGetSetDef") else None


def _initialised_modules(entry: Cursor) -> tuple[str, ...]:
    """The modules that a file written to CPython's own API makes."""
    return tuple(name.decode() for name in re.findall(rb"\bPyInit_(\w+)", entry.source.data))
