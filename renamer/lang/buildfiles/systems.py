"""Which tool reads a file, by its name."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto

from renamer.lang.filetypes import is_document, language_of
from renamer.lang.layout import name_of


class System(Enum):
    CMAKE = auto()
    MAKE = auto()
    BAZEL = auto()  # and GN and Buck, which write `//folder:file` too
    SCRIPTED = auto()  # SCons, Meson, Android.bp, setup.py: paths are string literals
    PATTERNS = auto()  # gitignore's syntax: CODEOWNERS, .gitattributes
    SHELL = auto()  # and CI, whose steps are shell
    DATA = auto()
    SOURCE = auto()
    DOCUMENT = auto()


# Files that a tool finds by their name, in the folder whose paths they list.
_ENTRY_FILES = {
    System.CMAKE: r"CMakeLists\.txt(\.in)?",
    System.MAKE: r"(GNUm|M|m)akefile(\..*)?|Makevars(\..*)?|Kbuild|Android\.mk|build\.ninja",
    System.BAZEL: r"(BUILD|WORKSPACE|MODULE)(\.bazel|\.gn)?|BUCK|TARGETS",
    System.SCRIPTED: r"SCons(truct|cript)(\..*)?|meson\.build|Android\.bp|setup\.py|wscript",
    System.PATTERNS: r"CODEOWNERS|\.(git|docker|clang-format-?|R?build)ignore|\.gitattributes",
    System.SHELL: r"configure(\.ac)?",
}
_OTHER_FILES = {
    System.CMAKE: r".*\.cmake(\.in)?",
    System.MAKE: r".*\.(mk|mak|make|am|ninja)",
    System.BAZEL: r".*\.(bzl|bazel|BUILD|gn|gni)",
    System.SCRIPTED: r".*\.(scons|bp|gypi?|gradle)",
    System.SHELL: r".*\.(sh|bash|zsh|bat|cmd|ps1|ya?ml|groovy)|Dockerfile.*|Jenkinsfile.*|Kconfig.*",
}
_BUILD_ENDINGS = (
    *(
        "CMakeLists.txt",
        ".cmake",
        "akefile",
        "Makevars",
        "Makevars.in",
        "Kbuild",
        ".mk",
        ".am",
        "BUILD",
        ".bazel",
    ),
    *(
        ".bzl",
        "BUCK",
        "TARGETS",
        "SConstruct",
        "SConscript",
        "meson.build",
        ".bp",
        "setup.py",
        "wscript",
        ".sh",
    ),
)
CURLY_SOURCES = (".java", ".scala", ".kt", ".rs", ".go", ".js", ".ts", ".swift", ".cs", ".m", ".i")


def _by_name(patterns: dict[System, str]) -> re.Pattern[str]:
    return re.compile("|".join(f"(?P<{system.name}>{pattern})" for system, pattern in patterns.items()))


_ENTRY_FILE, _OTHER_FILE = _by_name(_ENTRY_FILES), _by_name(_OTHER_FILES)


def is_entry_file(path: str) -> bool:
    return _ENTRY_FILE.fullmatch(name_of(path)) is not None


def build_files(paths: Iterable[str]) -> Iterator[str]:
    """Those that may say which sources are built."""
    return (path for path in paths if path.endswith(_BUILD_ENDINGS))


def system_of(path: str, data: bytes = b"") -> System:
    name = name_of(path)
    if match := _ENTRY_FILE.fullmatch(name) or _OTHER_FILE.fullmatch(name):
        return System[match.lastgroup or ""]
    if language_of(path, data) or name.endswith((*CURLY_SOURCES, ".jl", ".R")):
        return System.SOURCE
    if is_document(path):
        return System.DOCUMENT
    return System.SHELL if data.startswith(b"#!") else System.DATA
