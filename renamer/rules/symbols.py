"""`symbol` rules: the scope and the last part that they name, and what that part becomes."""

from functools import cache
from typing import NamedTuple

from renamer.model import Kind, Symbol
from renamer.rules.patterns import carry_stars, star_pattern
from renamer.rules.rule import Rule
from renamer.rules.styles import to_case


class Named(NamedTuple):
    language: str  # "" for a bare name
    qualifier: tuple[str, ...]
    last: str
    absolute: bool  # written with a leading `::`

    @property
    def is_pattern(self) -> bool:
        return "*" in self.last


@cache
def parse_symbol(text: str) -> Named:
    language, separator = ("cpp", "::") if "::" in text else ("python" if "." in text else "", ".")
    *qualifier, last = text.removeprefix("::").split(separator)
    return Named(language, tuple(qualifier), last, text.startswith("::"))


def new_name(rule: Rule, name: str) -> str | None:
    """What the rule makes of a name; None if it does not match, or has its new form already."""
    old = parse_symbol(rule.old).last
    if rule.case:
        return to_case(name, rule.case) if star_pattern(old).fullmatch(name) else None
    new = carry_stars(old, rule.to, name)
    grows = "*" in old and new is not None and star_pattern(old).fullmatch(new)
    return None if grows and len(rule.to) > len(old) and star_pattern(rule.to).fullmatch(name) else new


def fits_kind(rule: Rule, symbol: Symbol) -> bool:
    """Whether the symbol is of the rule's language and kind. What a library declares has no known kind."""
    if symbol.kind is Kind.MODULE or parse_symbol(rule.old).language not in ("", symbol.language):
        return False
    kinds = (symbol.kind, Kind.FUNCTION) if symbol.kind is Kind.KERNEL else (symbol.kind,)
    return rule.symbol_kind is None or rule.symbol_kind in kinds or symbol.kind is Kind.UNKNOWN


def fits_scope(named: Named, symbol: Symbol) -> bool:
    """A qualifier may be shortened, but `Buffer::name` is no parameter of `Buffer::Buffer`."""
    if named.absolute:
        return symbol.scope == named.qualifier
    in_constructor = symbol.language == "cpp" and symbol.is_local and symbol.scope[-2:] == named.qualifier * 2
    return ends_with(symbol.scope, named.qualifier) and not (named.qualifier and in_constructor)


def ends_with(scope: tuple[str, ...], qualifier: tuple[str, ...]) -> bool:
    return not qualifier or scope[-len(qualifier) :] == qualifier
