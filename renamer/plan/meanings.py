"""Which thing a comment or a document means by a name."""

from collections.abc import Mapping, Sequence

from renamer.lang.docs.examples import imported_from, is_standard_member, type_shown
from renamer.lang.docs.markup import Markup
from renamer.lang.docs.mentions import Mention, could_be_english
from renamer.lang.filetypes import is_document
from renamer.model import Kind, Occurrence, Place, Rename, Symbol
from renamer.plan.index import CODE_ROLES, Index
from renamer.rules.paths import squashed
from renamer.rules.symbols import ends_with

_MEMBERS = (Kind.METHOD, Kind.FIELD, Kind.ENUMERATOR)
_DOCUMENTED_BY_ENTRY = (Kind.PARAMETER, Kind.FIELD, Kind.CLASS, Kind.ENUMERATOR)
_JOINTS = {"::": {"cpp"}, "#": {"cpp"}, ".": {"python"}, "->": set()}
OTHER = "mentions something else"
_SHARED = "mentions a name that more than one thing has"


class Meanings:
    def __init__(self, index: Index, renames: Mapping[Symbol, Rename]) -> None:
        self.index, self.code, self.renames = index, index.code, renames
        self.by_name: dict[str, list[Rename]] = {}
        for rename in renames.values():
            self.by_name.setdefault(rename.symbol.name, []).append(rename)
        self._from_the_top: dict[tuple[str, tuple[str, ...]], tuple[Symbol, ...]] = {}
        self._namesakes: dict[str, tuple[set[Symbol | None], dict[str, set[Rename | None]]]] = {}
        self._markup = Markup("", b"")

    def of(self, found: Occurrence, mention: Mention, markup: Markup) -> Rename | str:
        """The rename that this mention takes, or why it takes none."""
        self._markup = markup
        if mention.joint not in ("", ":"):
            return self._qualified(found, mention)
        if mention.callee and (meant := self._argument(found, mention.callee)):
            return meant
        if markup.in_code_block(found.start) and (
            module := imported_from(markup.data, found.end, found.name)
        ):
            return self._imported(found, mention, module)
        return self._unqualified(found, mention)

    def _argument(self, found: Occurrence, callee: str) -> Rename | str:
        """Nothing where the callee is not known to take it, and the name may speak for itself."""
        taken = [
            symbol
            for symbol in self._known(found.name)
            if symbol.kind in (Kind.PARAMETER, Kind.FIELD)
            and (symbol.scope[-1:] == (callee,) or symbol.scope[-2:] == (callee, "__init__"))
        ]
        parameters = [symbol for symbol in taken if symbol.kind is Kind.PARAMETER]
        if taken:
            return self.agreed(parameters or taken, found.name) or OTHER
        return OTHER if could_be_english(found.name) else ""

    def _imported(self, found: Occurrence, mention: Mention, module: tuple[str, ...]) -> Rename | str:
        if reached := self._look_up(found, (*module, found.name), "."):
            return self.agreed(reached, found.name) or OTHER
        is_own = any(module[0] in rename.symbol.scope for rename in self.by_name[found.name])
        return self._unqualified(found, mention) if is_own or not could_be_english(found.name) else OTHER

    def _known(self, name: str) -> list[Symbol]:
        return list(dict.fromkeys([*(each.symbol for each in self.by_name[name]), *self.index.symbols(name)]))

    def _qualified(self, found: Occurrence, mention: Mention) -> Rename | str:
        name, qualifier = found.name, mention.qualifier
        known = self._known(name)
        fitting = [symbol for symbol in known if qualifier and ends_with(symbol.scope, qualifier)]
        namesakes = self._namesakes_of(name)[0]
        if fitting and not namesakes and (rename := self.agreed(fitting, name)):
            return rename
        if reached := qualifier and self._look_up(found, (*qualifier, name), mention.joint):
            return self.agreed(reached, name) or OTHER
        fitting = fitting or [symbol for symbol in known if qualifier and _in_order(qualifier, symbol.scope)]
        if fitting:
            here = [symbol for symbol in fitting if self._is_declared_in(found.path, symbol)]
            return self.agreed(here or fitting, name) or OTHER
        if mention.joint == "::" or (qualifier and qualifier[-1][0].isupper()):
            return OTHER
        if qualifier in (("self",), ("this",), ("cls",)):
            return self._unqualified(found, mention)
        return self._through_value(found, mention)

    def _through_value(self, found: Occurrence, mention: Mention) -> Rename | str:
        """The qualifier is some value, or a module's local name."""
        name, value = found.name, "".join(mention.qualifier[-1:])
        renamed = [rename.symbol for rename in self.by_name[name] if not rename.symbol.is_local]
        members = [symbol for symbol in renamed if symbol.kind in _MEMBERS and symbol.scope]
        is_standard = any(is_standard_member(name, symbol.language) for symbol in members)
        if could_be_english(name):
            renamed = members
        if not members or not (is_standard or self._namesakes_of(name)[0]):
            return self._sole_meaning(found, renamed)
        if shown := value and type_shown(self._markup.data, found.start, value, mention.joint):
            owned = [symbol for symbol in self._known(name) if symbol.scope[-1:] == (shown,)]
            return self.agreed(owned or self._look_up(found, (shown, name), ""), name) or OTHER
        if alike := [symbol for symbol in members if squashed(symbol.scope[-1]) == squashed(value)]:
            return self.agreed(alike, name) or OTHER
        if is_standard and not (is_document(found.path) and self._names_owner(members)):
            return _SHARED
        return self._sole_meaning(found, renamed)

    def _names_owner(self, members: Sequence[Symbol]) -> bool:
        return any(owner.encode() in self._markup.data for symbol in members for owner in symbol.scope[-1:])

    def _is_declared_in(self, path: str, symbol: Symbol) -> bool:
        return any(found.path == path for found in self.index.declarations.get(symbol, ()))

    def _unqualified(self, found: Occurrence, mention: Mention) -> Rename | str:
        name = found.name
        renamed = [rename.symbol for rename in self.by_name[name]]
        if mention.is_parameter:
            renamed = list(filter(_is_documented_by_entry, renamed))
        is_distinct = not could_be_english(name)
        if is_distinct and not self._namesakes_of(name)[0]:
            return self.agreed(renamed, name) or self.by_name[name][0]
        reached = self._look_up(found, (name,), mention.joint) or self._in_current_scope(found)
        if mention.is_link and reached and reached[0].is_local:
            return self._sole_meaning(found, [symbol for symbol in renamed if not symbol.is_local])
        if reached:
            is_entry = not mention.is_parameter or is_distinct or _is_documented_by_entry(reached[0])
            return (is_entry and self.agreed(reached, name)) or OTHER
        fates = self._namesakes_of(name)[1].get(found.path, set())
        if len(fates) == 1 and not mention.is_parameter:
            return next(iter(fates)) or OTHER
        are_members = all(symbol.kind in _MEMBERS for symbol in renamed)
        if not is_distinct and are_members and self._namesakes_of(name)[0] and not self._names_owner(renamed):
            return _SHARED  # far from its class, the word may as well be some function's parameter
        return self._sole_meaning(found, [symbol for symbol in renamed if not symbol.is_local])

    def _in_current_scope(self, found: Occurrence) -> tuple[Symbol, ...]:
        scope = self._markup.current_scope(found.start)
        return tuple(symbol for symbol in self._known(found.name) if scope and ends_with(symbol.scope, scope))

    def _sole_meaning(self, found: Occurrence, renamed: Sequence[Symbol]) -> Rename | str:
        """The renamed symbol, unless something else that can be named from afar is spelled the same."""
        rename = self.agreed(renamed, found.name)
        if rename is None:
            return OTHER
        rivals = [symbol for symbol in self._namesakes_of(found.name)[0] if not (symbol and symbol.is_local)]
        if not could_be_english(found.name):  # a project's own text means its own thing by such a name
            rivals = [symbol for symbol in rivals if symbol and not symbol.outside]
        return _SHARED if rivals else rename

    def _look_up(self, found: Occurrence, parts: tuple[str, ...], joint: str) -> tuple[Symbol, ...]:
        """From where the mention stands, else from the top, in the language that its joint suggests."""
        own = self.code.language_of(found.path)
        languages = {rename.symbol.language for rename in self.by_name[found.name]}
        if own in languages and (reached := self.code[own].look_up(parts, Place(found.path, found.start))):
            return reached
        scope = self._markup.current_scope(found.start)
        for language in sorted(languages & _JOINTS.get(joint, languages)):
            for whole in dict.fromkeys([(*scope, *parts), (*scope[:-1], *parts), parts]):
                if len(whole) > 1 and (language, whole) not in self._from_the_top:
                    self._from_the_top[language, whole] = self.code[language].look_up(whole, None)
                if reached := self._from_the_top.get((language, whole), ()):
                    return reached
        return ()

    def agreed(self, symbols: Sequence[Symbol], name: str) -> Rename | None:
        """The one rename that all of these take. An alias stands for what it was renamed to."""
        renames = [
            self.by_name[name][0] if self.index.is_alias(symbol) else self.renames.get(symbol)
            for symbol in symbols
        ]
        return renames[0] if len({rename and rename.new for rename in renames}) == 1 else None

    def _namesakes_of(self, name: str) -> tuple[set[Symbol | None], dict[str, set[Rename | None]]]:
        """What else code means by this name (None: unresolved), and what becomes of it in each file."""
        if name not in self._namesakes:
            namesakes: set[Symbol | None] = set()
            fates: dict[str, set[Rename | None]] = {}
            first_by_new = {rename.new: rename for rename in reversed(self.by_name[name])}
            for found in self.index.by_name.get(name, ()):
                if found.role in CODE_ROLES and not found.guess and not self.index.is_kept(found):
                    for symbol in found.targets or (None,):
                        rename = self.renames.get(symbol) if symbol else None
                        fates.setdefault(found.path, set()).add(rename and first_by_new[rename.new])
                        if rename is None and not (symbol and self.index.is_alias(symbol)):
                            namesakes.add(symbol)
            self._namesakes[name] = namesakes, fates
        return self._namesakes[name]


def _is_documented_by_entry(symbol: Symbol) -> bool:
    """A Python class lists its fields as it does its parameters. Doxygen does not."""
    is_cpp_field = symbol.language == "cpp" and symbol.kind is Kind.FIELD
    return symbol.kind in _DOCUMENTED_BY_ENTRY and not (is_cpp_field and could_be_english(symbol.name))


def _in_order(qualifier: tuple[str, ...], scope: tuple[str, ...]) -> bool:
    """`pkg.name` for `pkg.impl.name`, or `ns::Value` for `ns::Enum::Value`."""
    parts = iter(scope)
    return all(part in parts for part in qualifier)
