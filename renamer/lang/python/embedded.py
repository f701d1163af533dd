"""Names within longer strings that are data, but which the code may come to read as names."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from renamer.lang.protocol import Hit
from renamer.lang.python.bindings import Binding, Form
from renamer.lang.python.meaning import NOTHING, Meaning
from renamer.lang.python.routes import dotted_around
from renamer.lang.python.scopes import Scope, Site
from renamer.lang.python.suspects import self_or_module
from renamer.lang.python.syntax import above, content_of, field
from renamer.lang.python.values import UNKNOWN
from renamer.model import Kind

if TYPE_CHECKING:
    from renamer.lang.python.program import Program

_COMPARED_REPR = r"(?s)(?:assert|==).*\brepr\(|\brepr\(.*=="
_FIELD_SO_FAR = r"(?<!\{)\{[\w.]*$|%\($"


class Embedded:
    def __init__(self, program: Program, site: Site, hit: Hit) -> None:
        self._program, self._site, self._hit = program, site, hit
        self._source = site.scope.source
        self._before = self._source.between(max(content_of(site.node)[0], hit.start - 80), hit.start)
        statement = next((node for node in site.parents if node.type.endswith("_statement")), site.node)
        start, end = max(statement.start_byte, hit.start - 2000), min(statement.end_byte, hit.end + 2000)
        self._statement = self._source.between(start, end)

    def meaning(self) -> Meaning:
        source, call = self._source, self._site.joined_text.call_given
        if call and source.text(field(call, "function")) in ("eval", "exec"):
            return self._as_code().doubted("its string is run as code")
        is_an_f_string = "f" in source.text(self._site.node.children[0]).lower()
        if re.search(_FIELD_SO_FAR, self._before) and not is_an_f_string:
            return self._as_field().doubted("its string is formatted, and may then read it")
        if self._before.endswith("(?P<"):
            meaning = self._program.guesses.proven(
                self._program.keywords.set_from_dictionaries(self._hit.name)
            )
            return meaning.doubted("the groups of its pattern may be unpacked into a call with `**`")
        if re.search(_COMPARED_REPR, self._statement):
            return self._in_a_repr().doubted("it is compared with a `repr` that shows the name")
        return self._as_route().doubted(
            "it is the whole dotted name, and the repository imports by such names"
        )

    def _as_code(self) -> Meaning:
        program, hit = self._program, self._hit
        if self._before.endswith("."):
            return program.guesses.member(UNKNOWN, hit.name, self._source, "the object")
        return program.guesses.proven(program.names.look_up(hit.name, self._site.scope, hit.start))

    def _as_field(self) -> Meaning:
        if self._before.endswith("."):
            return self._as_code() if b".format" in self._source.data else NOTHING
        if re.search(r"\b(?:locals|globals|vars)\(\)", self._statement):
            return self._as_code()
        if re.search(r"self\.__dict__|vars\(self\)", self._statement):
            holders = self_or_module(self._site.scope)
            return self._program.guesses.member(holders, self._hit.name, self._source, "self")
        return NOTHING

    def _in_a_repr(self) -> Meaning:
        classes, declared = self._program.classes, self._program.declarations.named(self._hit.name)
        if self._source.data.startswith(b"=", self._hit.end):
            shown = [found for found in declared.members if classes.is_record(found.owner)]
        else:
            named = (found for found in declared.definitions if found.form is Form.CLASS)
            shown = [found for found in named if self._shows_its_name(found.opened)]
        return self._program.guesses.proven(shown)

    def _shows_its_name(self, cls: Scope) -> bool:
        written = [
            found for found in self._program.classes.member(cls, "__repr__") if isinstance(found, Binding)
        ]
        return not written or "name__" in written[0].scope.source.text(above(written[0].node))

    def _as_route(self) -> Meaning:
        """For `"pkg.module.name"`, where something may resolve it."""
        program, source, hit = self._program, self._source, self._hit
        is_whole = dotted_around(source.data, hit) == content_of(self._site.node)
        if not is_whole or not self._before or "getLogger" in self._statement:
            return NOTHING
        meaning = program.routes.meaning(self._before, hit.name, "", source)
        is_declared = not meaning.guess and any(
            not t.outside and t.kind is not Kind.MODULE for t in meaning.targets
        )
        return meaning if is_declared and program.escapes.any_module else NOTHING
