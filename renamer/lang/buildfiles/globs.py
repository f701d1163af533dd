"""Build globs, and names put together from variables, that would lose a moved source file."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile
from typing import NamedTuple

from renamer.lang.buildfiles.anchors import Anchors, Base
from renamer.lang.buildfiles.mentions import VARIABLE, Mention, Part, Scanner
from renamer.lang.buildfiles.systems import System, build_files
from renamer.lang.buildfiles.targets import glob_regex
from renamer.lang.buildfiles.text import Setting, Text
from renamer.lang.filetypes import language_of
from renamer.lang.layout import ancestors, folder_of, joined, name_of, starting, stem_of
from renamer.lang.relocation import Relocation, Shift, line_around
from renamer.model import Edit, EditKind, Finding, Proposal

_RECURSIVE = re.compile(rb"GLOB_RECURSE|glob_recurse|rglob|rwildcard")
_FIND = re.compile(rb"""\bfind\s+([^|;]*?)\s*-[^|;]*["'\\]\Z""")
_COMPILES = re.compile(rb"\b(?:nvcc|hipcc|gcc|clang|cc)\b|\+\+\s|\$[({]?(?:CC|CXX|NVCC)\b")
_ASSIGNED = re.compile(rb"(?i:GLOB(?:_RECURSE)?)[\s(]+(\w+)|(\w+)\s*[+:?]?=")
_SIGN = re.compile(  # of a pattern for source files
    rb"""\*[\w-]*\.(?:[chimpt*{]|\w*\*)|\*(?<=[\w/"'.*]\*)(?![^"')\s])|[})]\.[chp]|%s\.[chp]"""
)
_WAY = re.compile(rb"\*\*|\$(?=[({]\w+[)}]/\*)|[\w.+-]+")
_WHOLE_FOLDER = re.compile(rb"(?i:aux_source_directory)\s*\(\s*(\S+)")


class _Glob(NamedTuple):
    mention: Mention
    group: object  # globs that fill one list
    before: str  # from the root
    after: str
    spelled_out: bool  # by a variable's values, which the file lists


def follow_globs(relocation: Relocation, scanner: Scanner) -> Proposal:
    shift, proposal = relocation.pending, Proposal.empty()
    moved = sorted(path for path in shift.moves if language_of(path))
    folders = {folder for path in moved for folder in ancestors(path)}
    ways_in = {b"..", b"**", b"$", *(os.fsencode(name_of(folder)) for folder in folders)}
    for path in build_files(relocation.tree.paths if moved else sorted(shift.moves)):
        data, sources = relocation.tree.read(path), moved
        if path in relocation.travellers:  # its globs may lose the files that it leaves behind
            sources = sorted({*moved, *filter(language_of, shift.start.under(folder_of(path)))})
        elif folder_of(path) not in folders and b"*" not in data:
            continue
        text = Text(path, data)
        lines = sorted({line_around(data, match.start()) for match in _SIGN.finditer(data)})
        if folder_of(path) not in folders and sources is moved and not text.has_literals:
            # From elsewhere, a glob gets to these files only by naming the way.
            lines = [line for line in lines if not ways_in.isdisjoint(_WAY.findall(data, *line))]
        globs = list(_globs_in(text, lines, scanner, Anchors(text, path, shift), shift))
        for glob in globs:
            if lost := _lost(glob, globs, sources, shift, text):
                if edits := _with_inner_folders_renamed(text, glob, lost, shift):
                    proposal.edits.extend(edits)
                else:
                    proposal.undecided.append(_finding(text, glob, lost, shift))
    return proposal


def _globs_in(
    text: Text, lines: Sequence[tuple[int, int]], scanner: Scanner, anchors: Anchors, shift: Shift
) -> Iterator[_Glob]:
    for mention in scanner.mentions(text, lines, _is_open):
        if mention.setting is Setting.BUILD:
            yield from _read(text, mention, anchors, shift)
    for match in _WHOLE_FOLDER.finditer(text.data) if text.system is System.CMAKE else ():
        for mention in scanner.mentions(text, [match.span(1)], bool):
            parts = [*mention.parts, Part(mention.end, mention.end, "*.{c,cc,cpp,cxx,cu}")]
            yield from _read(text, mention._replace(parts=parts), anchors, shift)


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


def _lost(glob: _Glob, globs: Sequence[_Glob], sources: Sequence[str], shift: Shift, text: Text) -> list[str]:
    near = starting(sources, re.split(r"[*{]", glob.before)[0])
    reached = [path for path in near if glob_regex(glob.before).fullmatch(path)]
    if not reached:
        return []
    if glob.spelled_out:
        listed = (path for path in reached if stem_of(path) in text.words)
        return [path for path in listed if shift.after(path) != joined(folder_of(glob.after), name_of(path))]
    fellows = [other.after for other in globs if other.group == glob.group]
    return [
        path for path in reached if not any(glob_regex(each).fullmatch(shift.after(path)) for each in fellows)
    ]


def _with_inner_folders_renamed(text: Text, glob: _Glob, lost: Sequence[str], shift: Shift) -> list[Edit]:
    """`impl` in `ops/*/impl/*.h` follows, if the glob then reaches just the files that it did."""
    on_the_way = (shift.folder_moves.get(folder) for folder in ancestors(lost[0]))
    renamed = {
        name_of(move.old): move for move in on_the_way if move and name_of(move.old) != name_of(move.new)
    }
    inner = dropwhile(lambda part: "*" not in part.name, glob.mention.parts[:-1])
    parts = [part for part in inner if part.name in renamed]
    fixed, star, rest = glob.after.partition("*")
    for part in parts:
        rest = rest.replace(f"/{part.name}/", f"/{name_of(renamed[part.name].new)}/", 1)
    reached = set(filter(glob_regex(glob.before).fullmatch, shift.start.under(""))) if parts else set()
    reaches = glob_regex(fixed + star + rest).fullmatch
    if not parts or set(map(shift.after, reached)) != set(filter(reaches, shift.end.under(""))):
        return []
    return [
        Edit(text.path, part.start, part.end, os.fsencode(name_of(move.new)), EditKind.BUILD, move.rule)
        for part in parts
        for move in [renamed[part.name]]
    ]


def _finding(text: Text, glob: _Glob, lost: Sequence[str], shift: Shift) -> Finding:
    files = lost[0] + (f" and {len(lost) - 1} more" if len(lost) > 1 else "")
    reason = f"is a glob that would no longer reach {files}"
    fix = "widen the glob first, or answer `keep` to move the file and leave the glob"
    if glob.spelled_out:
        reason, fix = f"may put together the path of {files}", "write that path out in full first"
    written = os.fsdecode(text.data[glob.mention.start : glob.mention.end])
    rule = shift.rule_for(lost[0], text.path)
    return Finding(text.path, glob.mention.start, written, reason, rule, "lost-by-glob", fix=fix)
