"""Where a document or a comment holds code: Markdown, reStructuredText and Doxygen blocks."""

import re
from bisect import bisect_right
from codecs import BOM_UTF8
from functools import cached_property

from renamer.lang.lines import line_start

_FENCE = rb"(?m)^[ \t>*/!#]*(```+|~~~+)[^`\n]*\n(?s:(.*?))(?:^[ \t>*/!#]*\1|\Z)"
_DOXYGEN = rb"(?s)([@\\]code\b|<pre\b|<code\b)(.*?)(?:[@\\]endcode|</pre>|</code>|\Z)"
_LITERAL_BLOCK = (
    rb"(?m)^([ \t]*)(?:\.\. (?:code-block|code|sourcecode|testcode|autosummary)::.*"
    rb"|(?![ \t]|\.\. ).*::[ \t\r]*)\n"
    rb"((?:\1[ \t]+[^ \t\n].*\n?|[ \t\r]*\n)*)"
)
_INDENTED_BLOCK = rb"(?m)^(?![ \t]|[-*+] |\d+\. |!!!|\?\?\?|=== |:::)(.+)\n\r?\n((?:(?:    |\t).*\n?|\r?\n)+)"
_BLOCK_LANGUAGE = rb"(?:```+|~~~+|\.\. (?:code-block|code|sourcecode)::)[ \t]*\{?\.?([\w+-]*)[^\n]*\n\Z"
_OWN_LANGUAGES = (
    rb"(?i)|c|cc|cpp|c\+\+|cxx|h|hpp|cu|cuda.*|hip|opencl|i?py.*|cython|doctest|code.*|test.*|eval.*"
)
_SPHINX_SCOPE = (
    rb"(?m)^[ \t]*\.\. (?:py:|cpp:)?"
    rb"(?:(currentmodule|(?:auto)?module|namespace)|(?:auto|doxygen)?(?:class|struct))"
    rb"::[ \t]*([\w.:]+).*\n?((?:[ \t]+(?!\.\. (?:auto)?class::).*\n?|\r?\n)*)"
)


class Markup:
    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.data = b"\n" * len(BOM_UTF8) + data.removeprefix(BOM_UTF8) if data.startswith(BOM_UTF8) else data

    def in_code_block(self, offset: int) -> bool:
        return self._block_start(offset) is not None

    def in_foreign_block(self, offset: int) -> bool:
        """Whether the block here says that it is in another language: a shell session, YAML, R."""
        start = self._block_start(offset) or 0
        opening = self.data[line_start(self.data, max(start - 1, 0)) : start]
        language = re.search(_BLOCK_LANGUAGE, opening)
        return language is not None and not re.fullmatch(_OWN_LANGUAGES, language[1])

    def _block_start(self, offset: int) -> int | None:
        index = bisect_right(self._blocks, (offset, len(self.data) + 1)) - 1
        return self._blocks[index][0] if index >= 0 and offset < self._blocks[index][1] else None

    def current_scope(self, offset: int) -> tuple[str, ...]:
        """The module, or the class within it, that Sphinx looks in first."""
        index = bisect_right(self._scopes, offset, key=lambda scope: scope[0]) - 1
        return self._scopes[index][1] if index >= 0 else ()

    @cached_property
    def _blocks(self) -> list[tuple[int, int]]:
        data, is_markdown = self.data, self.path.endswith((".md", ".markdown"))
        patterns = [_INDENTED_BLOCK] if is_markdown else []
        if not is_markdown and re.search(rb"::(?:[ \t\r]*\n| )", data):
            patterns.append(_LITERAL_BLOCK)
        if b"```" in data or (is_markdown and b"~~~" in data):
            patterns.append(_FENCE if is_markdown else _FENCE.replace(b"|~~~+", b""))
        if b"code" in data or b"<pre" in data:
            patterns.append(_DOXYGEN)
        merged: list[tuple[int, int]] = []
        for start, end in sorted(
            match.span(2) for pattern in patterns for match in re.finditer(pattern, data)
        ):
            if merged and start <= merged[-1][1]:
                merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
            else:
                merged.append((start, end))
        return merged

    @cached_property
    def _scopes(self) -> list[tuple[int, tuple[str, ...]]]:
        """Each scope, with the offset from which it holds. That of a class lasts for its indented body."""
        scopes: list[tuple[int, tuple[str, ...]]] = []
        module: tuple[str, ...] = ()
        for match in re.finditer(_SPHINX_SCOPE, self.data) if b".. " in self.data else ():
            parts = tuple(re.findall(r"\w+", match[2].decode()))
            if match[1]:
                module = parts
            else:
                scopes.append((match.start(3), parts if len(parts) > 1 else module + parts))
            scopes.append((match.end(2 if match[1] else 3), module))
        return scopes
