"""Build globs, and names put together from variables, that would lose a moved source file."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from renamer.lang.buildfiles.anchors import Anchors, Base
from renamer.lang.buildfiles.mentions import VARIABLE, Mention, Scanner
from renamer.lang.buildfiles.systems import System, build_files
from renamer.lang.buildfiles.text import Setting, Text
from renamer.lang.filetypes import language_of
from renamer.lang.layout import folder_of, joined, name_of, starting
from renamer.lang.relocation import Relocation, Shift
from renamer.model import Finding

_RECURSIVE = re.compile(rb"GLOB_RECURSE|glob_recurse|rglob|rwildcard")
_FIND = re.compile(rb"""\bfind\s+([^|;]*?)\s*-[^|;]*["'\\]\Z""")
_COMPILES = re.compile(rb"\b(?:nvcc|hipcc|gcc|clang|cc)\b|\+\+\s|\$[({]?(?:CC|CXX|NVCC)\b")
_ASSIGNED = re.compile(rb"(?i:GLOB(?:_RECURSE)?)[\s(]+(\w+)|(\w+)\s*[+:?]?=")
_FIX = "widen the glob first, or answer `keep` to move the file and leave the glob"


class _Glob(NamedTuple):
    mention: Mention
    group: object  # globs that fill one list
    before: str  # from the root
    after: str
    spelled_out: bool  # by a variable's values, which the file lists


def lost_files(relocation: Relocation, scanner: Scanner) -> Iterator[Finding]:
    shift = relocation.pending
    sources = sorted(path for path in shift.moves if language_of(path))
    marks = {
        f"{mark}.{path.rpartition('.')[2]}".encode() for path in sources for mark in ("*", "}", ")", "%s")
    }
    endings = {mark.rpartition(b".")[2] for mark in marks}
    for path in build_files(relocation.tree.paths) if sources else ():
        data = relocation.tree.read(path)
        if not any(mark in data for mark in marks) and not (b"*" in data and _may_glob(data, endings)):
            continue
        text = Text(path, data)
        anchors = Anchors(text, path, shift)
        mentions = scanner.mentions(text, [(0, len(data))], _is_open)
        globs = [
            glob
            for each in mentions
            if each.setting is Setting.BUILD
            for glob in _read(text, each, anchors, shift)
        ]
        for glob in globs:
            fellows = [_regex(other.after) for other in globs if other.group == glob.group]
            if lost := _lost(glob, fellows, sources, shift, data):
                yield _finding(text, glob, lost, shift)


def _may_glob(data: bytes, endings: set[bytes]) -> bool:
    stars = re.finditer(rb"\*([\w-]*)(?:\.([\w*]+)|(?=[\"')\s]))", data)
    return any(
        star[2] in endings
        or b"*" in (star[2] or b"")
        or (not star[2] and data[star.start() - 1] in b"/\"'_.")
        for star in stars
    )


def _is_open(name: str) -> bool:
    return "*" in name or ("." in name and re.search(VARIABLE, name) is not None)


def _read(text: Text, mention: Mention, anchors: Anchors, shift: Shift) -> Iterator[_Glob]:
    names = [re.sub(VARIABLE, "*", name) for name in mention.names]
    spelled_out = "*" not in "".join(mention.names)
    line = re.sub(rb"\\\r?\n", b" ", text.before(mention.start)).rpartition(b"\n")[2]
    if text.system is System.SHELL and not _COMPILES.search(line):
        return
    bracket = text.open_bracket(mention.start) if text.system is not System.MAKE else -1
    head = line if bracket < 0 else text.line_before(bracket) + text.data[bracket : mention.start]
    prefixes: Sequence[str] = [""]
    if find := _FIND.search(line):
        prefixes = os.fsdecode(find[1]).split()
    if find or _RECURSIVE.search(head):
        names.insert(-1, "**")
    assigned = _ASSIGNED.search(head)
    group = (
        assigned[0].strip(b"+:?= \t")
        if assigned and text.system is not System.BAZEL
        else max(bracket, mention.start - len(line))
    )
    for prefix in prefixes:
        pattern = "/".join([prefix, *names] if prefix else names)
        fixed = folder_of(pattern.partition("*")[0])
        for base in _bases(mention, anchors, bool(fixed)):
            folder = joined(base.old, fixed)
            if shift.start.has_folder(folder):
                rest = pattern[len(fixed) :].lstrip("/")
                new = shift.folder_after(folder) if fixed else base.new
                yield _Glob(mention, group, joined(folder, rest), joined(new, rest), spelled_out)
                break


def _bases(mention: Mention, anchors: Anchors, has_folders: bool) -> list[Base]:
    if known := mention.lead and anchors.of(mention.lead):
        return [known]
    if mention.lead and (anchors.is_generated(mention.lead) or not has_folders):
        return []
    return [anchors.own, *anchors.around[1:]]


def _regex(glob: str) -> re.Pattern[str]:
    wildcards = {r"\*\*/": "(?:.*/)?", r"\*\*": ".*", r"\*": "[^/]*", r"\{": "(?:", r"\}": ")", ",": "|"}
    if glob.count("{") != glob.count("}") or "{" not in glob:
        wildcards = {mark: regex for mark, regex in wildcards.items() if "*" in mark}
    return re.compile(
        re.sub("|".join(map(re.escape, wildcards)), lambda mark: wildcards[mark[0]], re.escape(glob))
    )


def _lost(
    glob: _Glob, fellows: Sequence[re.Pattern[str]], sources: Sequence[str], shift: Shift, data: bytes
) -> list[str]:
    reached = filter(_regex(glob.before).fullmatch, starting(sources, re.split(r"[*{]", glob.before)[0]))
    if glob.spelled_out:
        words = set(re.findall(rb"[\w-]+(?![\w.-])", data))
        listed = (path for path in reached if os.fsencode(name_of(path).partition(".")[0]) in words)
        return [path for path in listed if shift.after(path) != joined(folder_of(glob.after), name_of(path))]
    return [path for path in reached if not any(each.fullmatch(shift.after(path)) for each in fellows)]


def _finding(text: Text, glob: _Glob, lost: Sequence[str], shift: Shift) -> Finding:
    more = f" and {len(lost) - 1} more" if len(lost) > 1 else ""
    written = os.fsdecode(text.data[glob.mention.start : glob.mention.end])
    rule = shift.moves[lost[0]].rule
    if glob.spelled_out:
        reason, fix = (
            f"this may put together the path of {lost[0]}{more}",
            "write that path out in full first",
        )
    else:
        reason, fix = f"this glob would no longer reach {lost[0]}{more}", _FIX
    return Finding(text.path, glob.mention.start, written, reason, rule, "lost-by-glob", fix=fix)
