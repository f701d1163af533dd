"""Finding what is written like a path, whole or joined from literals, and rewriting part of it."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from renamer.lang.buildfiles.systems import System
from renamer.lang.buildfiles.text import Setting, Text
from renamer.lang.layout import name_of

VARIABLE = r"\$\{\{[^}\n]*\}\}|\$(?:ENV)?\{\w+\}|\$\(\w+\)|\$\w+|@\w+@|\{[\w.]*\}|%s"
_LETTER = (
    rb"(?!\xe2|\xe3\x80|\xef[\xbb\xbc])[\xc3-\xf4][\x80-\xbf]*"  # beyond ASCII, but for punctuation and a BOM
)
_PIECE = VARIABLE.encode() + rb"|[\w.*+-]++|[/%]|\{[\w.,]+\}|" + _LETTER
_PLAIN_NAME = re.compile(rb"(?:" + _PIECE + rb")+")
_LONGEST_PATH = 512  # a longer run is encoded data, such as a notebook's image
_WINDOWS_FILES = (".bat", ".cmd", ".ps1", ".sln", "proj", ".filters", ".props", ".targets")
_FLAG = re.compile(rb"-(?:I|L|C|isystem|iquote|include)")
_STEM = re.compile(rb"(?:^-(?:[ILC]|isystem|iquote|include))?(\.\.|\.?[^/\\.*]+)[^/\\]*")
_PLAIN_JOINT = re.compile(rb"""[/\\]+|/?(["'])[^()"'f]*\1/?""")
_EMPHASIS = re.compile(rb"(\*+)([^*]+)\1")
_SUBSTITUTION_END = re.compile(rb"""[)}]"?\Z|\$\w+"\Z|dirname [^`]*`\Z""")
_LITERAL = rb"""[rf]?(?:"([^"\n]*)"|'([^'\n]*)')"""
_OPERATOR = rb"(\s*\)?\s*(?:\+\s*os\.(?:path\.)?sep\s*\+|[,/+]|\.joinpath\()?\s*)"
_NEXT_LITERAL = re.compile(_OPERATOR + _LITERAL)
_JOINING_CALL = re.compile(
    rb"(?:path\.join|(?<![\w.])p?join|\bosp\.join|joinpath|join_paths|Path|file\.path|Paths\.get)\s*\Z"
)
_OPERAND = re.compile(rb"((?:[\w.]|\[\d+\]|\((?:[^()]|\([^()]*\))*\))+)\s*(?:[/+]|\.joinpath\()\s*[rf]?\Z")


class Part(NamedTuple):
    start: int
    end: int
    name: str


class Mention(NamedTuple):
    parts: Sequence[Part]
    setting: Setting
    lead: str = ""  # what it is relative to: a variable, an expression, "/", "//" or SCons's "#"
    is_folder: bool = False  # written with a last slash

    @property
    def start(self) -> int:
        return self.parts[0].start

    @property
    def end(self) -> int:
        return self.parts[-1].end

    @property
    def names(self) -> list[str]:
        return [part.name for part in self.parts]

    def change_to(self, names: Sequence[str], data: bytes) -> tuple[int, int, bytes]:
        """The least span to replace, and its new text."""
        old = self.names
        most = min(len(old), len(names)) - 1
        head = next((index for index in range(most) if old[index] != names[index]), most)
        tail = next(
            (index for index in range(most - head) if old[-1 - index] != names[-1 - index]), most - head
        )
        changed, new = self.parts[head : len(old) - tail], names[head : len(names) - tail]
        joints = [
            data[left.end : right.start] for left, right in zip(self.parts, self.parts[1:], strict=False)
        ]
        usual = joints[min(head, len(joints) - 1)] if joints else b"/"
        at_slash = data.endswith(b"/", 0, changed[0].start) or data.startswith(b"/", changed[0].end)
        if at_slash or not _PLAIN_JOINT.fullmatch(usual):
            usual = b"/"
        inner = joints[head : head + len(changed) - 1]
        if not all(map(_PLAIN_JOINT.fullmatch, inner[len(new) - 1 :])):
            new = ["."] * (len(changed) - len(new)) + [*new]  # a joint with a bracket cannot go
        kept = iter(inner)
        written = data[self.start : self.end]
        space = next((space for space in (b"%20", b"\\ ") if space in written), b" ")
        pieces = [os.fsencode(name).replace(b" ", space) for name in new]
        text = pieces[0] + b"".join(next(kept, usual) + piece for piece in pieces[1:])
        return changed[0].start, changed[-1].end, text


class Scanner:
    def __init__(self, paths: Iterable[str]) -> None:
        """`paths` are those to find even though their names hold spaces or other odd characters."""
        names = {os.fsencode(name) for path in paths for name in path.split("/")}
        odd = {
            name.replace(b" ", space)
            for name in names
            if not _PLAIN_NAME.fullmatch(name)
            for space in (b" ", b"\\ ")
        }
        pieces = [*map(re.escape, sorted(odd, key=len, reverse=True)), _PIECE]
        self._token = re.compile(rb"(?:" + b"|".join(pieces) + rb")++")
        self._pieces = pieces

    def mentions(
        self, text: Text, spans: Iterable[tuple[int, int]], matters: Callable[[bytes], object]
    ) -> Iterator[Mention]:
        """Those in `spans` with a piece whose text `matters`, in order."""
        token = self._windows_token if text.path.endswith(_WINDOWS_FILES) else self._token
        done = 0
        for start, end in spans:
            for match in token.finditer(text.data, start, end):
                is_wanted = match.start() >= done and len(match[0]) <= _LONGEST_PATH and matters(match[0])
                mention = _whole(text, *match.span()) if is_wanted else None
                if mention is None or (setting := text.setting_at(mention.start)) is Setting.CODE:
                    continue
                if text.has_literals and setting is not Setting.PROSE:
                    mention = _joined(text, *match.span()) or mention
                done = mention.end
                yield mention._replace(setting=setting)

    @cached_property
    def _windows_token(self) -> re.Pattern[bytes]:
        return re.compile(rb"(?:" + b"|".join(self._pieces) + rb"|\\)++")


def stems_of(token: bytes) -> list[bytes]:
    """Of each name in it, the text before the first dot, and `..`; perhaps more."""
    return _STEM.findall(token.replace(b"%20", b" ").replace(b"\\ ", b" "))


def _whole(text: Text, start: int, end: int) -> Mention | None:
    data = text.data
    start, end = _trimmed(text, start, end)
    parts = _parts(data, start, end)
    if not parts:
        return None
    lead = os.fsdecode(data[start : parts[0].start])
    if name_of(text.path).lower().startswith("scons") and data.endswith((b'"#', b"'#"), 0, start):
        lead = "#"
    elif lead == "/" and _SUBSTITUTION_END.search(line := text.line_before(start)):
        lead = os.fsdecode(re.split(rb"""[=;]|\s(?="?\$(?!0|\{?BASH))""", line)[-1])
    return _with_lead(parts, lead, data[end - 1 : end] == b"/")


def _trimmed(text: Text, start: int, end: int) -> tuple[int, int]:
    """Without a compiler's flag, the letter of an escape, a sentence's end and Markdown's emphasis."""
    data = text.data
    if flag := _FLAG.match(data, start, end):
        start = flag.end()
    if text.system is not System.DOCUMENT and data.startswith((b"\\n", b"\\t"), max(start - 1, 0)):
        start += 1
    if data.endswith(b".. _", 0, start + 1):  # the label of a link in reStructuredText
        start += 1
    stripped = data[start:end].rstrip(b".")
    if stripped and not stripped.endswith(b"/"):
        end = start + len(stripped)
    emphasis = _EMPHASIS.fullmatch(data, start, end) if text.system is System.DOCUMENT else None
    return emphasis.span(2) if emphasis else (start, end)


def _parts(data: bytes, start: int, end: int) -> list[Part]:
    found = re.compile(rb"(?:[^/\\]|\\ )+").finditer(data, start, end)
    return [
        Part(*match.span(), os.fsdecode(match[0]).replace("\\ ", " ").replace("%20", " ")) for match in found
    ]


def _with_lead(parts: list[Part], lead: str, is_folder: bool) -> Mention:
    if len(parts) > 1 and re.fullmatch(VARIABLE, parts[0].name):
        lead = parts.pop(0).name
    return Mention(parts, Setting.BUILD, lead, is_folder)


def _joined(text: Text, start: int, end: int) -> Mention | None:
    """The path that the literal with this content is joined into, with what it is joined to."""
    data = text.data
    region = text.region_at(start)
    if region is None or region[:2] != (start - 1, end + 1):
        return None
    bracket = text.open_bracket(start)
    in_call = (
        bracket >= 0 and data[bracket] == ord("(") and bool(_JOINING_CALL.search(text.line_before(bracket)))
    )
    literals = [(start, end)]
    while (earlier := _literal_before(text, literals[0][0])) and _next(data, earlier, in_call) == literals[0]:
        literals.insert(0, earlier)
    while later := _next(data, literals[-1], in_call):
        literals.append(later)
    first = literals[0][0]
    parts = [part for span in literals for part in _parts(data, *span)]
    if operand := _OPERAND.search(text.line_before(first - 1)):
        lead = operand[1]
    elif in_call:
        lead = data[bracket + 1 : first - 1].strip().rstrip(b"rf").strip().rstrip(b",")
    else:
        lead = b""
    if len(literals) == 1 and not lead:
        return None
    absolute = "/" * (data[first] == ord("/"))
    return _with_lead(parts, os.fsdecode(lead) or absolute, data[literals[-1][1] - 1] == ord("/"))


def _literal_before(text: Text, start: int) -> tuple[int, int] | None:
    before = text.before(start - 1)
    closing = start - 1 - len(before) + max(before.rfind(b'"'), before.rfind(b"'"))
    region = text.region_at(closing)
    return (region[0] + 1, region[1] - 1) if region and region[2] is Setting.STRING else None


def _next(data: bytes, literal: tuple[int, int], in_call: bool) -> tuple[int, int] | None:
    """The content of the literal that continues this one as a path."""
    match = _NEXT_LITERAL.match(data, literal[1] + 1)
    if match is None:
        return None
    start, end = match.span(match.lastindex or 0)
    operator = match[1].strip()
    at_slash = b"/" in (data[literal[1] - 1 : literal[1]], data[start : start + 1])
    joins = (
        operator.endswith((b"/", b"("))
        or b"sep" in operator
        or (in_call if operator == b"," else at_slash and b")" not in operator)
    )
    return (start, end) if joins else None
