"""Imports made at run time, whose names are relative or put together."""

import re

from renamer.lang.layout import folder_of, name_of
from renamer.lang.python.modules import join
from renamer.lang.python.move_file import MovedNames, Target, Zone, place_of
from renamer.lang.python.move_map import anchor_of, common_folder, parts_below
from renamer.lang.python.move_targets import Spelling, locate, spell
from renamer.lang.python.move_text import Word
from renamer.lang.python.move_uses import modules_among
from renamer.model import EditKind, Finding, Occurrence

IMPORTERS = (b"import_module", b"__import__")
_CALL = rb"""(?x)\b(?:import_module|__import__)\(\s*(?:name\s*=\s*)?
    (?P<head>(?:f["']\{)?__(?:name|package)__(?:\}|\s*\+\s*f?["'])|[rfu]*["'])
    (?P<dots>\.*)(?P<name>[\w.]*)(?P<built>\{|%s|["']\s*\+)?
    (?:[^()]*?,\s*(?:package\s*=\s*)?(?:["'](?P<package>[\w.]+)["']|(?P<own>__name__|__package__))\s*,?\s*\))?"""


def follow_dynamic_imports(file: MovedNames) -> None:
    if not file.is_source or not any(importer in file.data for importer in IMPORTERS):
        return
    for call in re.finditer(_CALL, file.data):
        if file.zone(call.start()) is not Zone.CODE or (package := _package(file, call)) is None:
            continue
        if call["built"]:
            _ask_about_built(file, call, package)
        elif call["dots"]:
            _follow_relative(file, call, package)


def _package(file: MovedNames, call: re.Match[bytes]) -> str | None:
    """The folder from which the literal starts."""
    own = call["own"] or (call["head"] if b"__" in call["head"] else b"")
    if not call["dots"]:
        parts = tuple(call["name"].decode().split(".")[:-1])
        target = locate(file, parts) if parts and not own else None
        return target.root if target else None
    if own:
        is_module = b"name" in own and not name_of(file.path).startswith("__init__.")
        package = file.relocation.before.of(file.path).stem if is_module else folder_of(file.path)
    elif call["package"] and (target := locate(file, tuple(call["package"].decode().split(".")))):
        package = target.stem
    else:
        return None
    return anchor_of(package, len(call["dots"]) - 1)


def _follow_relative(file: MovedNames, call: re.Match[bytes], anchor: str) -> None:
    relocation = file.relocation
    old = Spelling(len(call["dots"]), tuple(filter(None, call["name"].decode().split("."))))
    stem = "/".join(filter(None, (anchor, *old.parts)))
    move = relocation.files.get(file.path)
    rule = relocation.rule_of(stem)
    if (rule := move.rule if rule is None and move else rule) is None:
        return
    if call["package"] and (target := locate(file, tuple(call["package"].decode().split(".")))):
        package, new_stem = relocation.destination(target.stem), relocation.destination(stem)
        shared = common_folder(package, new_stem)
        new = Spelling(len(parts_below(package, shared)) + 1, parts_below(new_stem, shared))
        if len(shared) <= len(relocation.after.root_of(new_stem)):
            new = Spelling(0, relocation.usual_name(stem))
    else:
        extra = old.level - len(parts_below(folder_of(file.path), anchor)) - 1  # `__name__` of a plain module
        new = spell(file, Target(stem, None), old._replace(level=old.level - extra))[0]
        new = new._replace(level=new.level + extra) if new.level else new
    start, end = call.start("dots"), call.end("name")
    file.settled.update(hit.start for hit in file.hits_within(start, end))
    if b"__" in call["head"] and new.level != 1:
        _ask(file, Word(start, end, str(old)), stem, rule)
    else:
        file.propose(file.replacing(start, end, str(new), EditKind.STRING, rule))


def _ask_about_built(file: MovedNames, call: re.Match[bytes], anchor: str) -> None:
    *parts, prefix = call["name"].decode().split(".")
    package = "/".join(filter(None, (anchor, *parts)))
    for stem, move in file.relocation.displaced.items():
        if stem.startswith(join(package, prefix)) and folder_of(stem) == package:
            _ask(file, Word(call.start("dots"), call.end("name"), name_of(stem)), stem, move.rule)
            return


def ask_about_look_up(file: MovedNames, found: Occurrence) -> None:
    """`getattr(package, name)` may reach a module too."""
    for stem in modules_among(file, found)[:1]:
        _ask(file, Word(found.start, found.end, found.name), stem, file.relocation.displaced[stem].rule)


def _ask(file: MovedNames, word: Word, stem: str, rule: int) -> None:
    reason = f"the name of `{stem}` may be put together here at run time"
    related = (place_of(file.relocation, stem),) if file.relocation.before.at(stem) else ()
    file.proposal.undecided.append(Finding(file.path, word.start, word.name, reason, rule, "built", related))
