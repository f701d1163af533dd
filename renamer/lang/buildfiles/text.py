"""One file's text, and what stands at each place in it: code, a string or prose."""

import re
from bisect import bisect_right
from codecs import BOM_UTF8
from enum import Enum, auto
from functools import cached_property

from renamer.lang.buildfiles.systems import CURLY_SOURCES, System, system_of
from renamer.lang.cpp.lexer import RegionKind, regions
from renamer.lang.filetypes import language_of

_REACH = 400  # bytes before a path in which its context is sought
_STATEMENT_REACH = 8000
_HASH_COMMENTED = re.compile(
    rb'''#[^\n]*|""".*?(?:"""|\Z)|\'\'\'.*?(?:\'\'\'|\Z)|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?''',
    re.DOTALL,
)
_BEFORE_DOCSTRING = re.compile(rb"[ \t]*[rRuU]?")
_COMMENTED_OUT = re.compile(rb"""(?:[^"'#]|"[^"]*"|'[^']*'|(?<=\S)#)*+#|\s*// """)
_SLASH_COMMENTED = (".bp", ".gradle", *CURLY_SOURCES)


class Setting(Enum):
    BUILD = auto()  # a tool reads it as a path
    STRING = auto()  # a literal in source code
    PROSE = auto()
    CODE = auto()  # `utils.h` is an attribute there, and `a/b` a quotient


class Text:
    def __init__(self, path: str, data: bytes) -> None:
        self.path, self.data = path, data
        self.system = system_of(path, data)

    @property
    def has_literals(self) -> bool:
        return self.system in (System.SOURCE, System.SCRIPTED, System.BAZEL)

    def setting_at(self, position: int) -> Setting:
        if self.system is System.DOCUMENT:
            return Setting.PROSE
        if not self.has_literals:
            return Setting.PROSE if _COMMENTED_OUT.match(self.line_before(position)) else Setting.BUILD
        if self.line_before(position).startswith(b"# distutils:"):
            return Setting.BUILD
        region = self.region_at(position)
        if region is None:
            in_define = self.data[position - 1 : position] == b"<" and self.line_before(
                position
            ).lstrip().startswith(b"#")
            return Setting.STRING if in_define else Setting.CODE
        return (
            Setting.BUILD if region[2] is Setting.STRING and self.system is not System.SOURCE else region[2]
        )

    def region_at(self, position: int) -> tuple[int, int, Setting] | None:
        """The comment or literal around this place."""
        index = bisect_right(self._regions, position, key=lambda region: region[0]) - 1
        return self._regions[index] if index >= 0 and position < self._regions[index][1] else None

    def before(self, position: int, reach: int = _REACH) -> bytes:
        return self.data[max(position - reach, 0) : position]

    def line_before(self, position: int) -> bytes:
        return self.before(position).rpartition(b"\n")[2].removeprefix(BOM_UTF8)

    def statement_before(self, position: int) -> bytes:
        """As `line_before`, with the lines that backslashes join to it."""
        return re.sub(rb"\\\r?\n", b" ", self.before(position, _STATEMENT_REACH)).rpartition(b"\n")[2]

    def open_bracket(self, position: int) -> int:
        """The innermost `(` or `[` that is open here, or -1."""
        index = bisect_right(self._brackets, (position, -1)) - 1
        return self._brackets[index][1] if index >= 0 else -1

    @cached_property
    def words(self) -> set[bytes]:
        return set(re.findall(rb"[\w.-]+", self.data))

    @cached_property
    def _brackets(self) -> list[tuple[int, int]]:
        """Each bracket's place, with the bracket that is open after it."""
        opened, found = [], []
        for match in re.finditer(rb"[][()]", self.data):
            if self.has_literals and self.region_at(match.start()):
                continue
            if match[0] in b"([":
                opened.append(match.start())
            elif opened:
                opened.pop()
            found.append((match.start(), opened[-1] if opened else -1))
        return found

    @cached_property
    def _regions(self) -> list[tuple[int, int, Setting]]:
        if language_of(self.path) == "cpp" or self.path.endswith(_SLASH_COMMENTED):
            settings = {RegionKind.COMMENT: Setting.PROSE, RegionKind.STRING: Setting.STRING}
            return [
                (start, end, settings[kind]) for start, end, kind in regions(self.data) if kind in settings
            ]
        return [(*match.span(), self._hash_setting(match)) for match in _HASH_COMMENTED.finditer(self.data)]

    def _hash_setting(self, match: re.Match[bytes]) -> Setting:
        is_docstring = match[0].startswith((b'"""', b"'''")) and _BEFORE_DOCSTRING.fullmatch(
            self.line_before(match.start())
        )
        return Setting.PROSE if is_docstring or match[0].startswith(b"#") else Setting.STRING
