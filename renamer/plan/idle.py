"""Rules that change nothing: a typo is an error, and any other says why."""

import re
from collections.abc import Collection, Iterable, Mapping

from renamer.lang.hits import names_holding, seek
from renamer.lang.table import Codebase
from renamer.model import Kind, RenamerError, Symbol
from renamer.plan.index import Index
from renamer.repo.search import searchable
from renamer.rules.loader import rules_text
from renamer.rules.paths import path_occurs
from renamer.rules.patterns import star_pattern
from renamer.rules.rule import Rule, RuleKind
from renamer.rules.styles import split_words
from renamer.rules.symbols import ends_with, fits_kind, fits_scope, parse_symbol
from renamer.rules.values import spellings, value_spellings
from renamer.rules.words import holds_words, word_needles

_MOST_LISTED = 8


def why_idle(
    code: Codebase, rule: Rule, done: Collection[int], spared: Mapping[Symbol, str], strict: bool
) -> str:
    """`strict` raises for a rule that names nothing."""
    if rule.number in done:
        return "done: only the new name is declared"
    if not _occurs(code, rule):
        if not strict:
            return "neither name occurs"
        nearest = _nearest(code, rule)
        fix = f"did you mean `{nearest}`?" if nearest else "check the spelling, or remove the rule"
        raise RenamerError(
            f"`{rule.old}` occurs nowhere, nor does its new form", fix, rule.source, rule.line, 2
        )
    if rule.kind is RuleKind.PATH:
        return "every file that it matches has its new name, or is excluded"
    if rule.kind is RuleKind.STRING:
        return "no literal that it applies to has the old value"
    if strict and rule.kind is RuleKind.SYMBOL and parse_symbol(rule.old).is_pattern:
        _require_scope(code, rule)
    if rule.kind is RuleKind.WORDS or parse_symbol(rule.old).is_pattern:
        return "every name that it applies to has its new form, or is not the repository's"
    return _why_symbol_is_idle(code, rule, spared, strict)


def _require_scope(code: Codebase, rule: Rule) -> None:
    """A pattern cannot list the scopes that it missed, but a scope that nothing spells is mistyped."""
    for part in parse_symbol(rule.old).qualifier:
        is_spelled = any(part in path for path in code.tree.paths) or code.spelled([part])
        is_renamed = any(
            holds_words(other.old, part) if other.kind is RuleKind.WORDS else part in other.old
            for other in code.rules.renames
            if other is not rule
        )
        if not (is_spelled or is_renamed):
            nearest = _nearest(code, rule._replace(old=part))
            fix = f"did you mean `{nearest}`?" if nearest else "check the spelling"
            raise RenamerError(
                f"`{rule.old}` names no scope: `{part}` occurs nowhere", fix, rule.source, rule.line, 2
            )


def _why_symbol_is_idle(code: Codebase, rule: Rule, spared: Mapping[Symbol, str], strict: bool) -> str:
    named = parse_symbol(rule.old)
    index = Index(code, seek(code.tree, {named.last, rule.to or named.last}))
    old, new = (
        [
            symbol
            for symbol in index.symbols(name)
            if index.own_declarations(symbol) and symbol.kind is not Kind.MODULE
        ]
        for name in (named.last, rule.to)
    )
    in_scope = [
        symbol for symbol in old if named.language in ("", symbol.language) and fits_scope(named, symbol)
    ]
    if in_scope:
        if reason := next((spared[symbol] for symbol in in_scope if symbol in spared), ""):
            return reason
        if not any(fits_kind(rule, symbol) for symbol in in_scope):
            return f"`{named.last}` is a {in_scope[0].kind}, not a {rule.symbol_kind}"
        return "`in`, `exclude`, another rule or `renamer: keep` leaves it no declaration"
    modules = [symbol for symbol in index.symbols(named.last) if symbol.kind is Kind.MODULE]
    modules = [
        symbol for symbol in modules if ends_with(symbol.scope, named.qualifier) and not symbol.outside
    ]
    if modules and strict and not new:
        fix = f'a module is renamed by moving it: use `path = "{modules[0].home}"`, or give paths as OLD NEW'
        raise RenamerError(f"`{modules[0]}` is a module", fix, rule.source, rule.line, 2)
    if new:
        elsewhere = f"; `{new[0]}` is" if named.qualifier else ""
        return f"neither name is declared in that scope{elsewhere}"
    is_library = any(
        symbol.outside and ends_with(symbol.scope, named.qualifier) for symbol in index.symbols(named.last)
    )
    if old and strict and not rule.external and not is_library:
        listed = ", ".join(sorted(set(map(str, old)))[:_MOST_LISTED])
        cause = f"`{rule.old}` is not declared; `{named.last}` is declared only as: {listed}"
        raise RenamerError(cause, "name one of those in `symbol`", rule.source, rule.line, 2)
    if rule.external:
        return "nothing uses the old name"
    return "the repository does not declare it; say `external = true` if a dependency renamed it"


def _occurs(code: Codebase, rule: Rule) -> bool:
    if rule.kind is RuleKind.PATH:
        return path_occurs(rule, code.tree.paths)
    if rule.kind is RuleKind.WORDS:
        return any(_words_occur(code, words) for words in (rule.old, rule.to))
    if rule.kind is RuleKind.STRING:
        parts = re.split(r"\{(?:function|class|file)\}", rule.to)
        forms = [[value] for value in value_spellings(rule.old)] + _encoded(parts)
        return any(_spelled(code, pieces, rb".*?", b"") for pieces in forms)
    globs = filter(None, (parse_symbol(rule.old).last, rule.to))
    return any(
        _spelled(code, pieces, rb"\w*", rb"\w") for glob in globs for pieces in _encoded(glob.split("*"))
    )


def _encoded(pieces: list[str]) -> list[list[bytes]]:
    return [spelling.split(b"\0") for spelling in spellings("\0".join(pieces))]


def _spelled(code: Codebase, pieces: list[bytes], gap: bytes, letter: bytes) -> bool:
    """Whether the pieces stand outside the rules, with `gap` between them and no `letter` around."""
    longest = max(pieces, key=len)
    if not longest:
        return True
    pattern = gap.join(map(re.escape, pieces))
    if letter:
        pattern = rb"(?<!%b)%b(?!%b)" % (letter, pattern, letter)
    return any(re.search(pattern, _without_rules(code, path)) for path in code.tree.holding([longest]))


def _words_occur(code: Codebase, words: str) -> bool:
    if any(holds_words(words, path) for path in code.tree.paths):
        return True
    return any(
        holds_words(words, name) and any(name.encode() in _without_rules(code, path) for path in paths)
        for name, paths in names_holding(code.tree, word_needles(words)).items()
    )


def _without_rules(code: Codebase, path: str) -> bytes:
    data = code.tree.read(path)
    for start, end in reversed(rules_text(code.rules, path, data)):
        data = data[:start] + data[end:]
    return searchable(data)


def _nearest(code: Codebase, rule: Rule) -> str:
    from difflib import get_close_matches

    if rule.kind is RuleKind.PATH:
        paths = {path[: slash.start()] for path in code.tree.paths for slash in re.finditer("/|$", path)}
        return next(iter(get_close_matches(rule.old, sorted(paths), n=1)), "")
    old = parse_symbol(rule.old).last.replace("*", "") if rule.kind is RuleKind.SYMBOL else rule.old
    # A slip leaves one end of the name whole.
    length = max(len(old) // 2 - 1, 2)
    found = names_holding(code.tree, {old[:length].encode(), old[-length:].encode()})
    names: Iterable[str] = found
    if rule.kind is RuleKind.WORDS:
        names = {*found, *(word for name in found for word in split_words(name))}
    pattern = star_pattern(old)
    close = get_close_matches(old, sorted(name for name in names if not pattern.fullmatch(name)), n=5)
    return next(
        (
            name
            for name in close
            if any(name.encode() in _without_rules(code, path) for path in found.get(name, ()))
            or name not in found
        ),
        "",
    )
