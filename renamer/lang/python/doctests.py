"""The examples in a docstring or a document, as code."""

import re

from renamer.lang.python.scopes import Scope, ScopeKind
from renamer.lang.python.source import Source
from renamer.lang.python.syntax import Span

_EXAMPLE = rb"(?m)^[ \t]*>>> [^\n]*\n?(?:[ \t]*\.\.\.(?: [^\n]*|\r?)(?:\n|\Z))*"
_LINE = rb"(?:>>>|\.\.\.) ?([^\n]*\n?)"


class Doctest:
    """Examples share their variables. Those of a docstring also see the module's."""

    def __init__(self, source: Source, start: int, end: int, module: Scope | None) -> None:
        text = source.data[start:end]
        self._lines: list[Span] = [
            (start + line.start(1), start + line.end(1))
            for example in re.finditer(_EXAMPLE, text)
            for line in re.compile(_LINE).finditer(text, *example.span())
        ]
        self.scope = (
            Scope(ScopeKind.DOCTEST, source.fragment(*self._lines), source, module) if self._lines else None
        )

    def holds(self, offset: int) -> bool:
        return any(start <= offset < end for start, end in self._lines)

    def prints_as_text(self, data: bytes, start: int, end: int) -> bool:
        """Whether a span is a quoted word in the output that an example expects."""
        before = max((line_end for _, line_end in self._lines if line_end <= start), default=None)
        is_output = before is not None and not re.search(rb"\n[ \t\r]*\n", data[before - 1 : start])
        return is_output and data[start - 1 : start] + data[end : end + 1] in (b"''", b'""')
