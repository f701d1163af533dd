"""Module names in text that no scope governs: documents, comments, strings, settings and Cython."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from renamer.lang.docs.mentions import could_be_english
from renamer.lang.layout import folder_of, is_within, name_of
from renamer.lang.protocol import Hit
from renamer.lang.python.modules import PROJECT_FILES, join
from renamer.lang.python.move_file import MovedNames, Zone, attribute
from renamer.lang.python.move_imports import MAY_BE_RUN
from renamer.lang.python.move_map import anchor_of, parts_below
from renamer.lang.python.move_text import Word, names_of, words_after, words_before
from renamer.lang.python.move_uses import bound_modules, follow_chain
from renamer.model import Edit, Role

# What stands before the name of a module, or of something within one. Each is compiled on use.
_BEFORE_MODULE = rb"""(?x)(?:
      (?:python|pypy|PYTHON|Python|coverage\ run|torchrun|pdb|cProfile)[^\n|;&]*?\s-m\s*["']?
    | ["']-m["']\s*,\s*["'] | --(?:cov|pyargs)[=\ ] | \[mypy-
    | \b(?:import_module|__import__|importorskip|find_spec|run_module|PyImport_ImportModule|module_?::import_?
          |resources\.\w+|get_data|resource_\w+)\(\s*(?:\w+\s*=\s*)?[rbfu]?["']
    | \bmodules(?:\[|\.(?:get|pop)\()\s*["']
    | \bpytest_plugins\s*=[\s\[(]*(?:["'][\w.]+["'][\s,]*)*["']
    | (?:\.\.\ |\{)(?:py:)?(?:auto|current)?module(?:::|\})\s* | (?::mod:|\{(?:py:)?mod\})`(?:[^`<]*<)?[~!.]*
    )\Z"""
_BEFORE_MEMBER = rb"""(?x)(?:
      \b(?:patch(?:\.dict|\.multiple)?|monkeypatch\.(?:set|del)attr|resolve_name|import_string)
        \(\s*(?:target\s*=\s*)?[rfu]?["']
    | (?:^|\n):::\ +
    )\Z"""
_ENTRY_POINT = rb"[ \t]*:[ \t]*([A-Za-z_]\w*)[\w.]*(?:[ \t]*(?:[\[\"'\r\n#,]|$)| +-)"
_IMPORTS_A_VARIABLE = rb"(?:import_module|__import__|import_string|resolve_name)\(\s*[\w.]+\s*[,)\[]"
_CONTEXT = 240  # bytes searched for what stands before a name
_SETTINGS = (*PROJECT_FILES, "tox.ini", "mypy.ini", ".mypy.ini", "pytest.ini", ".coveragerc", ".importlinter")
_KEY = rb"(?m)^\[(?P<table>[^\]\n]+)\]+[ \t]*\r?$|(?P<key>[\w-]+)[\"']?[ \t]*=(?!=)|\w*Extension(?=\()"
_MODULE_KEY = (
    rb"(?:^|[-_])(?:packages?|modules?|pkgs|first[-_]party)$"
    rb"|^(?:source|module[-_]name)$|Extension|package[-_]d"
)
_FILE_SUFFIX = (
    r"py[icx]?|pxd|[ch](?:pp)?|cc|cuh?|s?o|dll|md|rst|txt|html|json|toml|ya?ml|cfg|ini|sh|cmake"
    r"|egg|git|png|svg|zip|tar|whl|log|js|rs|go|java|com|org|io|net"
)
_OF_EVERY_MODULE = ("__file__", "__path__", "__all__", "__version__")


class Mention(NamedTuple):
    words: Sequence[Word]  # up to the module's own name
    member: str  # the name after it, if any
    wants_module: bool  # its context takes nothing but a module
    is_name: bool  # its context makes it a name that a program looks up


def follow_mentions(file: MovedNames, ambiguous: Collection[str]) -> None:
    """`ambiguous` names may belong to other things too, so that alone they say nothing."""
    for hit in reversed(file.hits):
        found = file.occurrences.get(hit.start)
        if hit.start in file.settled or (found and found.role is Role.DECLARATION):
            continue
        zone = file.zone(hit.start)
        is_bound = found and found.role is Role.USE and (found.targets or zone is Zone.CODE)
        if not is_bound and zone is not Zone.CPP and (mention := _read(file, hit)):
            _follow(file, mention, hit.name in ambiguous)


def _read(file: MovedNames, hit: Hit) -> Mention | None:
    data = file.data
    words = [*words_before(data, hit.start, file.codec, False), Word(*hit)]
    rest = words_after(data, hit.end, file.codec, False)
    start, end = words[0].start, (rest or words)[-1].end
    in_path = data[start - 1 : start] in (b"/", b"\\") or data[end : end + 1] == b"/"
    if in_path or data[hit.end : hit.end + 1] == b"(":
        return None
    member = rest[0].name if rest else ""
    before = data[max(start - _CONTEXT, 0) : start]
    is_dotted = len(words) + len(rest) > 1
    wants_module = bool(re.search(_BEFORE_MODULE, before)) or (is_dotted and before.endswith(b" -m "))
    is_name = wants_module or bool(re.search(_BEFORE_MEMBER, before))
    if not is_name and (data[start - 1 : start] == b"-" or re.match(rb"-\w", data[end : end + 2])):
        return None
    if re.match(_ENTRY_POINT, data[end : end + _CONTEXT]):
        is_setting = before.rstrip(b" \t\"'").endswith(b"=") and name_of(file.path) in _SETTINGS
        if is_setting or (is_dotted and file.zone(start) is not Zone.STRING):
            wants_module = is_name = True
    if not is_name and name_of(file.path) in _SETTINGS and file.zone(start) in (Zone.STRING, Zone.SETTINGS):
        wants_module = _is_listed_as_module(data, start)
        is_name = wants_module or is_dotted
    if re.fullmatch(_FILE_SUFFIX, member) and len(rest) == 1 and not _has_module(file, hit.name, member):
        return None
    return Mention(words, member, wants_module, is_name)


def _has_module(file: MovedNames, package: str, name: str) -> bool:
    return any(file.relocation.before.at(join(stem, name)) for stem in file.relocation.namesakes(package))


def _is_listed_as_module(data: bytes, start: int) -> bool:
    """Whether the setting that this is a value of, or the table that it is a key of, takes modules."""
    keys = list(re.finditer(_KEY, data[:start]))
    table = next((key["table"] for key in reversed(keys) if key["table"]), b"")
    key = b"" if not keys or keys[-1]["table"] else keys[-1]["key"] or keys[-1][0]
    if re.search(rb"entry[-_]points|poetry\.plugins|flit\.module", table):
        return data[:start].rstrip(b" \t\"'").endswith(b"=")
    if key in (b"include", b"exclude"):
        return b"packages.find" in table or any(found["key"] == b"packages" for found in keys[-3:])
    return bool(re.search(_MODULE_KEY, key) or re.search(rb"package[-_]d", table))


def _follow(file: MovedNames, mention: Mention, is_ambiguous: bool) -> None:
    relocation, word = file.relocation, mention.words[-1]
    imported = _imported_module(file, mention)
    stem = imported or _named_module(file, mention, is_ambiguous)
    if stem not in relocation.displaced:
        return
    rule, zone = relocation.displaced[stem].rule, file.zone(word.start)
    if zone is Zone.CODE:  # Cython, whose scopes are not read
        if imported:
            is_sure = mention.member or len(mention.words) > 1
            doubt = "" if is_sure else f"`{word.name}` may be the moved module, or a Cython variable"
            file.propose(follow_chain(file, mention.words, stem, rule), doubt)
            file.reached.setdefault(stem, word.start)
        return
    is_script = zone is Zone.SETTINGS and imported  # Python within a shell script or a CI file
    is_asked_for = file.path in file.python.rules.renames[rule].strings
    is_wanted = zone is Zone.PROSE or mention.is_name or is_script or is_asked_for
    if not is_wanted and imported and _is_imported_in_a_string(file, mention.words[0]):
        file.propose(follow_chain(file, mention.words, stem, rule), MAY_BE_RUN)
    elif not is_wanted and zone is Zone.STRING and _may_be_imported(file, mention, stem):
        file.propose(_respelling(file, mention.words, stem, rule), "may be imported by this name at run time")
    elif not is_wanted:
        file.leave(word, "is data that spells the module's name", rule, "equal-string")
    elif imported and not mention.is_name:
        file.propose(follow_chain(file, mention.words, stem, rule))
    else:
        file.propose(_respelling(file, mention.words, stem, rule))
        if mention.is_name and zone is not Zone.PROSE:
            file.reached.setdefault(stem, word.start)


def _is_imported_in_a_string(file: MovedNames, word: Word) -> bool:
    return any(file.zone(statement.start) is Zone.STRING for statement, _ in file.bindings(word.name))


def _may_be_imported(file: MovedNames, mention: Mention, stem: str) -> bool:
    """A string that starts with a module's name, in a file that imports whatever a variable names."""
    before = file.data[max(mention.words[0].start - _CONTEXT, 0) : mention.words[0].start]
    is_whole = before.endswith((b'"', b"'")) and not before[:-1].rstrip().endswith(b"getLogger(")
    is_whole = is_whole and file.relocation.module(stem).parts == names_of(mention.words)
    return is_whole and re.search(_IMPORTS_A_VARIABLE, file.data) is not None


def _imported_module(file: MovedNames, mention: Mention) -> str:
    """The module that the name is by the file's own imports, as in a document's examples."""
    words, start = mention.words, mention.words[0].start
    if mention.is_name or file.data[start - 1 : start] == b".":
        return ""
    bound = bound_modules(file, words[0].name)
    above = [binding for binding in bound if binding[0].start < start] or bound
    if not above or not above[-1][2] or (above[-1][1].alias and len(words) == 1):
        return ""
    stem = "/".join((above[-1][2], *names_of(words[1:])))
    if stem not in file.relocation.displaced:
        return ""
    if file.zone(start) is Zone.CODE:
        return stem
    is_example = not file.language and (file.zone(start) is Zone.SETTINGS or file.markup.in_code_block(start))
    is_evident = (is_example or _declares(file, stem, mention.member)) if mention.member else len(words) > 1
    return stem if is_evident and not _is_overshadowed(file, stem, mention) else ""


def _named_module(file: MovedNames, mention: Mention, is_ambiguous: bool) -> str:
    """The one module whose name is, or ends with, these words."""
    relocation, parts = file.relocation, names_of(mention.words)
    route = "/" + "/".join(parts)
    stems = [stem for stem in relocation.namesakes(parts[-1]) if f"/{stem}".endswith(route)]
    if not any(stem in relocation.displaced for stem in stems):
        return ""
    usual = [stem for stem in stems if relocation.module(stem).parts == parts]
    if mention.is_name or len(parts) > 1:
        found = relocation.before.resolve(parts, file.path) if usual else None
        stems = [found.stem] if found else stems
        if not usual and mention.is_name and file.zone(mention.words[0].start) is not Zone.PROSE:
            stems = [stem for stem in stems if is_within(file.path, anchor_of(stem, len(parts)))]
    elif mention.member and (owners := [stem for stem in stems if _declares(file, stem, mention.member)]):
        # A package may gain any member at run time, so it stays a candidate.
        packages = [stem for stem in stems if relocation.before.is_regular_package(stem)]
        stems = [stem for stem in owners if stem in usual] or list({*owners, *packages})
    elif mention.member[:1].isupper() and not could_be_english(parts[0]) and file.language != "cpp":
        # A class that no namesake declares: its package is meant, rather than a module within that.
        stems = [stem for stem in stems if all(is_within(other, stem) for other in stems)]
        stems = [stem for stem in stems if relocation.module(stem).is_package]
    elif is_ambiguous or not _stands_out(file, mention) or not relocation.module(stems[0]).files:
        return ""
    is_one = len(stems) == 1 and not _is_overshadowed(file, stems[0], mention)
    return stems[0] if is_one else ""


def _declares(file: MovedNames, stem: str, name: str) -> bool:
    relocation = file.relocation
    if relocation.before.at(join(stem, name)) or name in _OF_EVERY_MODULE:
        return True
    for module in (relocation.module(stem), relocation.before.at(relocation.destination(stem))):
        if module and attribute(file.python, module, name):
            return True
    return False


def _is_overshadowed(file: MovedNames, stem: str, mention: Mention) -> bool:
    is_evident = mention.wants_module or (mention.member and _declares(file, stem, mention.member))
    return not is_evident and file.is_hidden(stem)


def _stands_out(file: MovedNames, mention: Mention) -> bool:
    """Whether a name on its own is code: marked so, or no English word."""
    word = mention.words[0]
    if file.language == "cpp" or _is_project_name(file, word.name):
        return False
    is_quoted = (
        file.data[word.start - 1 : word.start] == file.data[word.end : word.end + 1] in (b"`", b'"', b"'")
    )
    is_marked = is_quoted and (file.data[word.end] == ord("`") or file.zone(word.start) is Zone.STRING)
    return is_marked or not could_be_english(word.name)


def _is_project_name(file: MovedNames, name: str) -> bool:
    """A distribution or a command often has its package's name, and keeps it."""
    tree = file.python.tree
    spelled = re.escape(name.encode()).replace(b"_", b"[-_]")
    setting = re.compile(
        rb"(?im)\bname\s*=\s*[\"']?%b(?![\w.-])|(?:^\s*|[\"'])%b\s*=.*:" % (spelled, spelled)
    )
    return any(setting.search(tree.read(path)) for project in PROJECT_FILES for path in tree.named(project))


def _respelling(file: MovedNames, words: Sequence[Word], stem: str, rule: int) -> list[Edit]:
    relocation, kind = file.relocation, file.kind_at(words[0].start)
    new, top = relocation.destination(stem), anchor_of(stem, len(words) - 1)
    if not relocation.changes_package(stem):
        return file.respelling(words[-1:], (name_of(new),), kind, rule)
    if relocation.module(stem).parts != names_of(words):
        if top == stem:
            return file.respelling(words, (name_of(new),), kind, rule)
        if is_within(folder_of(new), relocation.destination(top)):
            return file.respelling(words[1:], parts_below(new, relocation.destination(top)), kind, rule)
    return file.respelling(words, relocation.usual_name(stem), kind, rule)
