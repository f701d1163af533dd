"""Where a document or a comment holds code: Markdown, reStructuredText and Doxygen blocks."""

import re
from bisect import bisect_right
from functools import cached_property

_FENCE = rb"(?m)^[ \t>*/!#]*(```+|~~~+)[^`\n]*\n(?s:(.*?))(?:^[ \t>*/!#]*\1|\Z)"
_DOXYGEN = rb"(?s)([@\\]code\b|<pre\b|<code\b)(.*?)(?:[@\\]endcode|</pre>|</code>|\Z)"
_LITERAL_BLOCK = (
    rb"(?m)^([ \t]*)(?:\.\. (?:code-block|code|sourcecode|testcode|autosummary)::.*"
    rb"|(?![ \t]|\.\. ).*::[ \t\r]*)\n"
    rb"((?:\1[ \t]+[^ \t\n].*\n?|[ \t\r]*\n)*)"
)
_INDENTED_BLOCK = rb"(?m)^(?![ \t]|[-*+] |\d+\. )(.+)\n\r?\n((?:(?:    |\t).*\n?|\r?\n)+)"
_CURRENT_MODULE = rb"(?m)^[ \t]*\.\. (?:py:|cpp:)?(?:currentmodule|module|namespace)::[ \t]*([\w.:]+)"


class Markup:
    def __init__(self, path: str, data: bytes) -> None:
        self.path, self.data = path, data

    def in_code_block(self, offset: int) -> bool:
        index = bisect_right(self._blocks, (offset, len(self.data) + 1)) - 1
        return index >= 0 and offset < self._blocks[index][1]

    def current_module(self, offset: int) -> tuple[str, ...]:
        """The scope that Sphinx looks in first."""
        index = bisect_right(self._modules, (offset, ())) - 1
        return self._modules[index][1] if index >= 0 else ()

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
    def _modules(self) -> list[tuple[int, tuple[str, ...]]]:
        found = re.finditer(_CURRENT_MODULE, self.data) if b".. " in self.data else ()
        return [(match.start(), tuple(re.findall(r"\w+", match[1].decode()))) for match in found]
