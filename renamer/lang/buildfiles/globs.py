"""Build globs, and names put together from variables, that would lose a moved source file."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from renamer.lang.buildfiles.anchors import Anchors, Base
from renamer.lang.buildfiles.mentions import VARIABLE, Mention, Scanner
from renamer.lang.buildfiles.systems import System, build_files
from renamer.lang.buildfiles.text import Setting, Text
from renamer.lang.filetypes import language_of
from renamer.lang.layout import ancestors, folder_of, joined, name_of, starting, stem_of
from renamer.lang.relocation import Relocation, Shift, line_around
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
    extensions = {re.escape(path.rpartition(".")[2]) for old in sources for path in (old, shift.after(old))}
    ending = rf"\.(?:{'|'.join(sorted(extensions))}|\w*[*{{][\w,}}]*)(?!\w)"
    candidate = re.compile(
        os.fsencode(rf"""\*(?:[\w-]*{ending}|(?<=[\w/"'.*]\*)(?![^"')\s]))|[}})]{ending}|%s{ending}""")
    )
    folders = {folder for path in sources for folder in ancestors(path)}
    for path in build_files(relocation.tree.paths) if sources else ():
        data = relocation.tree.read(path)
        if folder_of(path) not in folders and b"*" not in data:
            continue
        lines = sorted({line_around(data, match.start()) for match in candidate.finditer(data)})
        text = Text(path, data)
        anchors = Anchors(text, path, shift)
        mentions = (each for each in scanner.mentions(text, lines, _is_open) if each.setting is Setting.BUILD)
        globs = [glob for mention in mentions for glob in _read(text, mention, anchors, shift)]
        for glob in globs:
            if lost := _lost(glob, globs, sources, shift, text):
                yield _finding(text, glob, lost, shift)


def _is_open(token: bytes) -> bool:
    return b"*" in token or any(mark in token.rpartition(b"/")[2] for mark in (b"}.", b").", b"%s."))


def _read(text: Text, mention: Mention, anchors: Anchors, shift: Shift) -> Iterator[_Glob]:
    names = [re.sub(VARIABLE, "*", name) for name in mention.names]
    spelled_out = "*" not in "".join(mention.names)
    line = text.statement_before(mention.start)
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


@cache
def _regex(glob: str) -> re.Pattern[str]:
    wildcards = {r"\*\*/": "(?:.*/)?", r"\*\*": ".*", r"\*": "[^/]*", r"\{": "(?:", r"\}": ")", ",": "|"}
    if glob.count("{") != glob.count("}") or "{" not in glob:
        wildcards = {mark: regex for mark, regex in wildcards.items() if "*" in mark}
    return re.compile(
        re.sub("|".join(map(re.escape, wildcards)), lambda mark: wildcards[mark[0]], re.escape(glob))
    )


def _lost(glob: _Glob, globs: Sequence[_Glob], sources: Sequence[str], shift: Shift, text: Text) -> list[str]:
    near = starting(sources, re.split(r"[*{]", glob.before)[0])
    reached = [path for path in near if _regex(glob.before).fullmatch(path)]
    if not reached:
        return []
    if glob.spelled_out:
        listed = (path for path in reached if stem_of(path) in text.words)
        return [path for path in listed if shift.after(path) != joined(folder_of(glob.after), name_of(path))]
    fellows = [other.after for other in globs if other.group == glob.group]
    return [
        path for path in reached if not any(_regex(each).fullmatch(shift.after(path)) for each in fellows)
    ]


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
