"""The folder that a variable or an expression before a path stands for."""

import os
import re
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from renamer.lang.buildfiles.systems import System
from renamer.lang.buildfiles.text import Text
from renamer.lang.layout import ancestors, folder_of, joined, name_of
from renamer.lang.relocation import Shift
from renamer.rules.styles import split_words

_OWN_FOLDER = re.compile(
    r"CMAKE_CURRENT_(SOURCE|LIST)_DIR|srcdir|src|obj|CURDIR|LOCAL_PATH|meson\.current_source_dir\(\)"
)
_SCRIPT_FOLDER = re.compile(r"dirname\b.*(\$\{?0|BASH_SOURCE|MAKEFILE_LIST)|\$\(dir .*MAKEFILE_LIST|my-dir")
_TOP_FOLDER = re.compile(
    r"#|CMAKE_SOURCE_DIR|top_srcdir|srctree|GITHUB_WORKSPACE|\s*github\.workspace\s*|meson\.\w*root\(\)"
)
_BUILD_FOLDER = re.compile(r".*(BINARY_DIR|INSTALL_\w+|builddir)|DESTDIR|PREFIX|HOME")
_GENERIC_WORDS = re.compile(
    r"(abs|base|cur|curr|current|cwd|dir|directory|file|folder|here|home|name|package|path|pkg|proj|project"
    r"|pwd|repo|root|script|self|sources?|src|this|top|workspace)+"
)
_NAME = re.compile(r'[\s"]*(?:\$(?:ENV)?[({]*|[@{])?\s*([\w.]+)[\s)}@"]*')
_VPATH = re.compile(rb"(?m)^(?:VPATH\s*[:+]?=|vpath\s+\S+)([^#\n]*)")
_DEEPEST = 6  # variables defined by variables


class Base(NamedTuple):
    """A folder that paths start from, before and after the moves."""

    old: str
    new: str


class Anchors:
    def __init__(self, text: Text, holder: str, shift: Shift) -> None:
        self._text, self._holder, self._shift = text, holder, shift
        self.own = Base(folder_of(holder), folder_of(shift.after(holder)))
        self._known: dict[str, Base | None] = {}

    def fixed(self, folder: str) -> Base:
        return Base(folder, self._shift.folder_after(folder))

    @cached_property
    def around(self) -> list[Base]:
        """The file's folder and those above it, which stay where they are if it leaves."""
        return [self.fixed(folder) for folder in ancestors(self._holder)]

    @cached_property
    def searched(self) -> list[Base]:
        """Where Make's VPATH looks for a file, and MkDocs for a page."""
        if name_of(self._holder) in ("mkdocs.yml", "mkdocs.yaml"):
            chosen = re.search(rb"(?m)^docs_dir:[ \"']*([^\s\"']+)", self._text.data)
            return [self.fixed(joined(self.own.old, os.fsdecode(chosen[1]) if chosen else "docs"))]
        settings = _VPATH.findall(self._text.data) if self._text.system is System.MAKE else ()
        folders = (
            folder for setting in settings for folder in os.fsdecode(setting).replace(":", " ").split()
        )
        return [base for folder in folders if (base := self.written(folder))]

    def written(self, folder: str) -> Base | None:
        """A folder as this file would write it in a variable's value."""
        return self._value(folder, 0)

    def is_generated(self, lead: str) -> bool:
        return _BUILD_FOLDER.fullmatch(variable_name(lead)) is not None

    def of(self, lead: str, depth: int = 0) -> Base | None:
        if lead not in self._known:
            self._known[lead] = self._evaluate(lead, depth + 1) if depth < _DEEPEST else None
        return self._known[lead]

    def _evaluate(self, lead: str, depth: int) -> Base | None:
        name = variable_name(lead)
        if not re.fullmatch(r"\w+", name):
            return self._built_in(name) or self._expression(lead, depth)
        values = set(_values(self._text, name))
        if not values:
            return self._built_in(name) or self._inherited(name, depth)
        bases = {self._value(value, depth) for value in values}
        return bases.pop() if len(bases) == 1 else None

    def _built_in(self, name: str) -> Base | None:
        if _OWN_FOLDER.fullmatch(name):
            return self._working if "SOURCE" in name else self.own
        if _TOP_FOLDER.fullmatch(name):
            marked = (base for base in reversed(self.around) if self._is_top(base.old))
            return next(marked, self.around[-1])
        if name.endswith("_SOURCE_DIR"):
            project = r"\w" if name == "PROJECT_SOURCE_DIR" else re.escape(name.removesuffix("_SOURCE_DIR"))
            declares = re.compile(rf'(?i)\bproject\s*\(\s*"?(?:{project}|\$)'.encode())
            return next((base for base in self.around if declares.search(self._list_file(base.old))), None)
        return None

    @cached_property
    def _working(self) -> Base:
        """A `.cmake` file works in the folder of the list file that includes it, likely the nearest."""
        if not self._holder.endswith(".cmake"):
            return self.own
        return next((base for base in self.around if self._list_file(base.old)), self.around[-1])

    def _is_top(self, folder: str) -> bool:
        name = {System.CMAKE: "CMakeLists.txt", System.SCRIPTED: "SConstruct"}.get(self._text.system)
        return name is not None and joined(folder, name) in self._shift.start

    def _list_file(self, folder: str) -> bytes:
        layout, path = self._shift.start, joined(folder, "CMakeLists.txt")
        return layout.tree.read(layout.origin(path)) if path in layout else b""

    def _inherited(self, name: str, depth: int) -> Base | None:
        """CMake's variables reach down into subdirectories."""
        for folder in ancestors(self._holder) if self._text.system is System.CMAKE else ():
            path = joined(folder, "CMakeLists.txt")
            outer = Text(path, self._list_file(folder))
            if path != self._holder and _values(outer, name):
                return Anchors(outer, path, self._shift).of(name, depth)
        return None

    def _value(self, value: str, depth: int) -> Base | None:
        if self._text.has_literals or _SCRIPT_FOLDER.search(value):
            return self._expression(value, depth)
        value = value.replace('"', "")
        if not re.fullmatch(r"[^\s/]\S*", value):
            return None
        first, _, rest = value.partition("/")
        if "$" not in first:
            return self.fixed(joined(self._working.old, value))
        base = self.of(first, depth)
        return base and (self.fixed(joined(base.old, rest)) if rest else base)

    def _expression(self, code: str, depth: int) -> Base | None:
        """Python that climbs from `__file__` or a variable, or the shell's `dirname $0`."""
        if _SCRIPT_FOLDER.search(code):
            way_up = re.search(r"/(\.\.(?:/\.\.)*)", code)
            return self.fixed(joined(self.own.old, way_up[1])) if way_up else self.own
        literals = [found[1] for found in re.findall(r"""(["'])(.*?)\1""", code)]
        bare = re.sub(r"""(["']).*?\1""", "", code)
        climbs = len(re.findall(r"dirname|\.parent\b", bare)) + sum(
            int(n) + 1 for n in re.findall(r"parents\[(\d+)", bare)
        )
        variables = re.findall(r"(?<![\w.])(?!os\b|osp\b|pathlib\b)([A-Za-z_]\w*+)(?!\s*\()", bare)
        if variables == ["__file__"]:
            base: Base | None = Base(self._holder, self._shift.after(self._holder))
        elif len(variables) == 1 and variables[0] != code:
            base = self.of(variables[0], depth)
        else:
            base = self.fixed(self.own.old) if literals and not variables and "(" not in bare else None
        if base is None:
            return None
        old, new = (next(islice([folder, *ancestors(folder)], climbs, None), "") for folder in base)
        return self.fixed(joined(old, "/".join(literals).lstrip("/"))) if literals else Base(old, new)

    def is_about(self, lead: str, path: str) -> bool:
        """Whether an unknown variable's name, unlike CUDA_HOME, suggests a folder on the way to `path`."""
        words = {
            word.lower()
            for name in re.findall(r"[A-Za-z]\w*", variable_name(lead))
            for word in split_words(name)
        }
        own = {word.lower() for name in path.split("/") for word in split_words(name)}
        return all(
            word in own or is_project_name(self._shift, word)
            for word in words
            if not _GENERIC_WORDS.fullmatch(word)
        )


def variable_name(lead: str) -> str:
    match = _NAME.fullmatch(lead)
    return match[1] if match else lead


def is_project_name(shift: Shift, word: str) -> bool:
    """Whether the checkout, its package or its include folder is called this."""
    if word == name_of(shift.start.tree.root.as_posix()).lower():
        return True
    return any(shift.start.has_folder(folder + word) for folder in ("", "include/", "python/", "src/"))


def _values(text: Text, name: str) -> list[str]:
    if name.encode() not in text.data:
        return []
    if text.system is System.CMAKE:
        pattern = rf"(?i:\bset)\s*\(\s*{name}\s+([^\s)]+)"
    else:
        pattern = rf"(?m)^[ \t]*(?:export )?{name}[ \t]*[:?]?=(?!=)[ \t]*([^#\r\n]*)"
    return [os.fsdecode(value).strip() for value in re.findall(pattern.encode(), text.data)]
