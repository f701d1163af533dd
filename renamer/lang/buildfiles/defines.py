"""Macros that the build sets: `-DNAME`, and the lists that build tools turn into it."""

import re
from collections.abc import Iterator

from renamer.lang.filetypes import is_changelog, language_of

_LOOK_BACK = 2000
_DEFINITION_LIST = (
    rb"(?i)(?:(?:target_compile_definitions|add_compile_definitions)\s*\(|\bCOMPILE_DEFINITIONS\b"
    rb"|\b(?:(?:local_)?defines|define_macros|undef_macros|CPPDEFINES)[\"']?\s*\+?[=:]\s*\[)"
    rb"(?:[^()\[\]]|\([^()]*\))*(?:\([\"']?)?\Z"
)
# Autoconf and Meson write these into a header, and Doxygen reads the sources as if they were set.
_OTHER_SETTING = (
    rb"(?:\bAC_DEFINE(?:_UNQUOTED)?\(\s*\[?|\w*(?:conf|cdata|cfg)\w*\.set(?:10|_quoted)?\(\s*'"
    rb"|--define-macro[ =]|\bPREDEFINED\s*\+?=(?:[^\n]|\\\r?\n)*(?<=[\s\"=]))\Z"
)
# On cmake's own command line, `-DNAME` sets a CMake variable, unless it stands within compiler flags.
_CMAKE_OPTION = (
    rb"\bcmake(?:3|\.exe)?[\"']?,?\s(?:(?!FLAGS=[\"']|&&|; )[^\n]|(?<=\\)\n|(?<=\\\r)\n)*"
    rb"(?:FLAGS=\"[^\"]*\"[^\n\"]*)*\Z"
)


def is_configured(template: bytes, name: str) -> bool:
    """Whether this template defines the macro only if CMake has a variable of the same name."""
    return re.search(rb"#\s*cmakedefine(?:01)?\s+%b\b" % name.encode(), template) is not None


def macro_settings(path: str, data: bytes, name: bytes) -> Iterator[tuple[int, int]]:
    """The spans at which this file defines or undefines the macro for the compiler."""
    language = language_of(path, data)
    if is_changelog(path):
        return
    for match in re.finditer(re.escape(name) + rb"\b", data):
        before = data[max(match.start() - _LOOK_BACK, 0) : match.start()]
        if flag := re.search(rb"(?:^|[\s\"'`(=:;,])(?:-[DU] ?|/D)$", before[-6:]):
            is_flag = language != "cpp" or re.search(
                rb"(?:\"|//|\*)[^\n]*$", before[: len(before) - len(flag[0]) + 1]
            )
            if is_flag and not re.search(_CMAKE_OPTION, before):
                yield match.span()
        elif (not language and re.search(_OTHER_SETTING, before)) or (
            language != "cpp"
            and re.search(rb"[\s\"'(:;]$", before[-1:])
            and re.search(_DEFINITION_LIST, before)
        ):
            yield match.span()
