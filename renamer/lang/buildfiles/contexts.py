"""What the text around a path says about it."""

import os
import re

from renamer.lang.buildfiles.mentions import Mention
from renamer.lang.buildfiles.systems import System
from renamer.lang.buildfiles.text import Setting, Text

_LINK = re.compile(
    rb"""(?:\]\(\s*<?|^\s*\[[^\]]+\]:\s*<?|\b(?:href|src)=["']|:(?:doc|download):`(?:[^`<]*<)?|:file:\s+|`[^`<]+<"""
    rb"""|(?:\.\. (?:\|.*\| )?|\{)(?:(?:literal)?include|image|figure)(?:::|\})\s+)/?\Z"""
)
_FILE_TAG = re.compile(rb"[@\\]file[ \t]+\Z")
_TOCTREE_ENTRY = re.compile(rb"\s*(?:.*<)?/?")
_FOLDER_OPTION = re.compile(
    rb"(?:-[ILCS]|-isystem|-iquote|\b(?:cd|pushd|find)|vpath \S+|^(?:graft|prune|recursive-\w+))\s*[\"']?\Z"
    rb"|\b(?:pytest|flake8|mypy|ruff|black|isort|pylint|cpplint|cp -\w*[rRa]\w*|ls)"
    rb"(?:\s+[\w./-]+)*(?<!-k)\s+\Z"
)
_KEY = re.compile(rb"""([\w.-]+)["']?\s*[:+?]?[:=]""")
_ASSIGNED = re.compile(rb"""(\w+)(?:\s*[:?]?=\s*|\s+)["']?\Z""")
_FOLDER_WORD = re.compile(
    rb"(?i)(?:dirs?|directory|directories|paths?|folders?)\b|\b(?:includes|sconscript|where|input)\b"
)
_CMAKE_COMMAND = re.compile(rb"(\w+)\s*\Z")
_FIRST_ARGUMENT = re.compile(rb'\s*"?')
_COMMAND_LINE = re.compile(rb"\s-\w|\b(?:python\d?|bash|sh|nvcc|gcc|cc|clang|g\+\+|cat|cp|source)\s")


def is_link(text: Text, mention: Mention) -> bool:
    """Whether a documentation tool resolves it from the page's folder."""
    return mention.setting is Setting.PROSE and (
        _LINK.search(text.line_before(mention.start)) is not None or _is_toctree_entry(text, mention)
    )


def _is_toctree_entry(text: Text, mention: Mention) -> bool:
    data, start = text.data, mention.start
    if text.system is not System.DOCUMENT or not _TOCTREE_ENTRY.fullmatch(text.line_before(start)):
        return False
    directive = data.rfind(b"toctree", 0, start)
    ends = rb"\n```" if data[directive - 1 : directive] == b"{" else rb"\n\S"
    return directive >= 0 and not re.compile(ends).search(data, directive, start)


def is_file_tag(text: Text, mention: Mention) -> bool:
    """Doxygen's `\\file`."""
    return mention.setting is Setting.PROSE and _FILE_TAG.search(text.line_before(mention.start)) is not None


def is_cmake_module(text: Text, mention: Mention) -> bool:
    """The name in `include(Name)`."""
    is_name = text.system is System.CMAKE and len(mention.parts) == 1 and "." not in mention.parts[0].name
    return is_name and re.search(rb"(?i)^\s*include\s*\(\s*\Z", text.line_before(mention.start)) is not None


def added_prefix(text: Text, mention: Mention) -> str:
    """The folder that Make's `addprefix` puts before it, or ""."""
    statement = text.statement_before(mention.start) if text.system is System.MAKE else b""
    match = re.search(rb"\$[({]addprefix\s+([^\s,]+)/,[^(){}]*\Z", statement)
    return os.fsdecode(match[1]) if match else ""


def is_install_place(text: Text, mention: Mention) -> bool:
    before = text.before(mention.start).rstrip(b' \t\r\n"')
    return text.system is System.CMAKE and before.endswith((b"DESTINATION", b"INSTALL_INTERFACE:"))


def is_message(text: Text, mention: Mention) -> bool:
    region = text.region_at(mention.start) if mention.setting is Setting.STRING else None
    if region is None:
        return False
    around = text.data[region[0] : mention.start] + text.data[mention.end : region[1]]
    return b" " in around and not _COMMAND_LINE.search(around)


def takes_folder(text: Text, mention: Mention) -> bool:
    """Whether a lone word here is a path, rather than the name of a target or anything else."""
    line = text.line_before(mention.start)
    if mention.setting is not Setting.PROSE and _is_prefix_variable(text, line):
        return True
    if mention.setting is not Setting.BUILD:
        return False
    if _FOLDER_OPTION.search(line) or text.system is System.PATTERNS:
        return True
    if text.system is System.CMAKE:
        bracket = text.open_bracket(mention.start)
        return bracket >= 0 and _cmake_takes_folder(text, bracket, mention.start)
    return _FOLDER_WORD.search(_receiver(text, mention)) is not None


def _is_prefix_variable(text: Text, line: bytes) -> bool:
    """Whether the word is the value of a variable that paths start with."""
    assigned = _ASSIGNED.search(line)
    if assigned is None or not (b"=" in assigned[0] or b"set(" in line.lower().replace(b" ", b"")):
        return False
    uses = rb"""\$[({]?%s[)}]?/|-I\s*\$[({]?%s\b|\{%s\}/|(?:join|Path)\(%s\b""".replace(b"%s", assigned[1])
    return re.search(uses, text.data) is not None


def _receiver(text: Text, mention: Mention) -> bytes:
    """The name of the setting, variable or function that is given this word."""
    line = text.statement_before(mention.start)
    if text.has_literals:
        bracket = text.open_bracket(mention.start)
        if text.data[mention.end + 1 : mention.end + 2] == b":":
            return b""  # a dictionary's key
        if bracket >= 0 and b"=" not in text.data[bracket : mention.start]:
            line = text.line_before(bracket)
        return b" ".join(re.findall(rb"\w+", line.rpartition(b",")[2])[-1:])
    key = _KEY.search(line)
    is_command = text.system is System.SHELL or line.startswith(b"\t")
    if key is None or (is_command and len(line[key.end() :].split()) + line.endswith(b" ") > 1):
        return b""
    return key[1] if text.system is not System.MAKE or key[0].endswith(b"=") else b""


def _cmake_takes_folder(text: Text, bracket: int, start: int) -> bool:
    name = _CMAKE_COMMAND.search(text.line_before(bracket))
    command, arguments = name[1].lower() if name else b"", text.data[bracket + 1 : start]
    is_first = _FIRST_ARGUMENT.fullmatch(arguments) is not None
    if command in (b"add_subdirectory", b"aux_source_directory"):
        return is_first
    if command.endswith(b"directories"):
        return not (is_first and command.startswith(b"target_"))
    if command in (b"set", b"list", b"foreach"):
        return not is_first and _FOLDER_WORD.search(b" ".join(arguments.split()[:2])) is not None
    keywords = re.findall(rb"\b[A-Z_]{3,}\b(?!\})", arguments)
    return bool(keywords) and _FOLDER_WORD.search(keywords[-1]) is not None
