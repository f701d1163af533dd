"""How a name is written where no compiler reads it: its qualifier, and whether it is marked as code."""

import re
from typing import NamedTuple

from renamer.lang.docs.examples import callee_at
from renamer.lang.docs.markup import Markup

_CONTEXT_BYTES = 300
_NOT_ENGLISH = r"_|[a-z][A-Z]|[A-Z]{2}[a-z]|[A-Za-z]\d"
_JOINT_REVERSED = r"(::|>-|\.|#|:)~?(?:\)\(|>[\w ,]*<)?(\w+)"
_COMMAND = (
    r"(?:[@\\](?:ref|copydoc|copybrief|copydetails|see|sa|link|class|struct|union|enum|fn|var|def|typedef"
    r"|namespace|relates|relatesalso|memberof|extends|implements|throws?|exception|retval|c|p|a)"
    r"|(?:\.\. |\{)(?:\w+:|auto|doxygen)\w+(?:::|\})"
    r"|\.\. (?:class|function|method|attribute|data|exception|decorator|property|\w+method)::"
    r"|\}[ \t;]*/[/*]+ *(?:end )?(?:of )?(?:namespace|class|struct|enum)?"
    r"|#[ \t]*(?:endif|else)[ \t]*/[/*]+[ \t!]*(?:(?:if|ifn?def|defined)\b[ (!]*)*"
    r"|:raises?|:rtype:|:type \w+:|# type:.*|^\s+\w+ : |:(?:exclude-)?members:[\w, ]*|<(?:tt|code)>"
    r"|:pyobject:|[@\\](?:see|sa)(?: +[\w:.#()]+,)+)"
    r"[ \t]*~?$"
)
_PARAMETER_TAG = (
    r"(?:[@\\]t?param(?:\[[\w, ]*\])?[ \t]+(?:\w+, ?)*|:(?:param|(?:var)?type|arg|keyword|[ic]?var)\b[^:]* )$"
)
_PARAMETER_ENTRY = r" \([^)]*\):|(?:, \w+)* :(?:\s|$)|:\s+\S"
_CALL_OR_SCOPE = r"\((?!e?s\)|[a-z]{2,}(?: [a-z]{2,})+\))|::\w"  # but not `name(s)` or `size(in bytes)`
_FILE_ENDING = (
    r"[\w-]*\.(?:h|hh|hpp|hxx|inl|inc|c|cc|cpp|cxx|cu|cuh|cl|py|pyi|pyx|o|so"
    r"|md|rst|txt|json|html|cmake|sh|csv|png|jpg|svg|toml|xml|ya?ml)\b(?!\()"
)


class Mention(NamedTuple):
    qualifier: tuple[str, ...]
    joint: str  # between the qualifier and the name: `::`, `.`, `->`, `#`, or an entry point's `:`
    marked: bool  # as code
    is_parameter: bool  # `@param name`, and its kin
    is_link: bool  # `#name` and `@ref name`, which no parameter can be
    callee: str  # where it names an argument: `callee(name=1)`, `callee(/*name=*/1)`
    is_data: bool  # a string within an example
    is_file_name: bool
    beside_slash: bool


def could_be_english(name: str) -> bool:
    return re.search(_NOT_ENGLISH, name) is None


def read_mention(markup: Markup, start: int, end: int) -> Mention:
    data = markup.data
    before = data[max(start - _CONTEXT_BYTES, 0) : start].rpartition(b"\n")[2].decode(errors="replace")
    after = data[end : end + _CONTEXT_BYTES].partition(b"\n")[0].decode(errors="replace")
    qualifier, joint, lead = _qualifier(before)
    in_block = markup.in_code_block(start)
    span = _code_span("`" * _continues_span(data, start, f"{before} {after}") + before, after)
    code_before = before if in_block else span
    is_parameter = bool(
        re.search(_PARAMETER_TAG, before)
        or (
            (before.isspace() or (re.fullmatch(r"\s+(?:\w+, )+", before) and " :" in after))
            and re.match(_PARAMETER_ENTRY, after)
            and not (in_block or markup.path.endswith(".md"))
        )
    )
    is_prose = in_block and re.search(r"\w.*(?:\s#\s|//\s)|^\s*#\s", before) is not None
    is_code = code_before is not None and not is_prose
    is_option = re.search(r"(?<![\d )\]])-$| -$", before) or re.match(r"-[a-z]", after)
    is_label = before.endswith(("/*", "/* ")) and re.match(r" ?=? ?\*/", after) is not None
    is_keyword = (is_code or is_label) and re.match(r"=(?!=)| = ?\*/", after) is not None
    is_link = re.search(r"^\s*(?://|/?\*).* (?:#|::)$|[@\\]ref +$", before) is not None
    marked = (
        (is_code and not is_option and not markup.in_foreign_block(start))
        or is_parameter
        or joint not in ("", ":")
        or re.match(_CALL_OR_SCOPE, after) is not None
        or is_link
        or (data[start:end].istitle() and re.match(r"[.#][a-z_]\w", after) is not None)
        or (before.isspace() and not after.strip() and _follows_heading(data, start - len(before)))
        or re.search(_COMMAND, lead) is not None
        or is_label
    )
    return Mention(
        qualifier=qualifier,
        joint=joint,
        marked=marked,
        is_parameter=is_parameter,
        is_link=is_link,
        callee=callee_at(data, start) if is_keyword and not joint else "",
        is_data=is_code and _in_quotes(code_before or "") and not markup.path.endswith(".ipynb"),
        is_file_name=re.match(_FILE_ENDING, after) is not None
        or re.search(r"://\S*$|(?<![\w.])\./$", before) is not None,
        beside_slash=bool(re.search(r"[\w.]/$", before) or re.match(r"/(?![/*])", after)),
    )


def _follows_heading(data: bytes, line: int) -> bool:
    """Whether numpydoc expects a type or a name on this line."""
    heading = rb"(?:Returns|Yields|Raises|See Also)\s+-+\r?\n\Z"
    return re.search(heading, data[max(line - _CONTEXT_BYTES, 0) : line]) is not None


def _qualifier(before: str) -> tuple[tuple[str, ...], str, str]:
    """The parts before the name, the last joint, and the text before them all."""
    backwards, position = before[::-1].removeprefix("~"), 0
    parts: list[str] = []
    joints = []
    while match := re.compile(_JOINT_REVERSED).match(backwards, position):
        if match[1] == ":" and not re.match(r"\w+\.|\w+[\"' =]", backwards[match.start(2) :]):
            break
        joints.append(match[1][::-1])
        parts.insert(0, match[2][::-1])
        position = match.end()
    if not parts and (value := re.match(r"\.([)\]}])", backwards)):
        return ("dict",) * (value[1] == "}"), ".", before
    return tuple(parts), joints[0] if joints else "", backwards[position:][::-1]


def _continues_span(data: bytes, offset: int, line: str) -> bool:
    """Whether this line closes a span that the one above left open."""
    if len(re.findall("`+", line)) % 2 == 0:
        return False
    above = b"".join(data[max(offset - 2 * _CONTEXT_BYTES, 0) : offset].split(b"\n")[-2:-1])
    return b"```" not in above and len(re.findall(b"`+", above)) % 2 == 1


def _code_span(before: str, after: str) -> str | None:
    """The part before the name of the backticked span that holds it. A role's title is prose."""
    pieces = re.split(r"`+", before)
    if len(pieces) % 2 or "`" not in after:
        return None
    rest = after.partition("`")[0]
    is_title = re.search(r" <[^<>]+>$", rest) is not None and "<" not in pieces[-1]
    is_hyperlink = after.startswith("`_", len(rest))
    return None if is_title or is_hyperlink else pieces[-1]


def _in_quotes(code_before: str) -> bool:
    closed = re.sub(r"""\\.|"(?:[^"\\]|\\.)*"|(?<!\w)'(?:[^'\\]|\\.)*'""", "", code_before)
    opening = re.search(r"""(\w*)"|(?<!\w)(\w?)'""", closed)
    is_field = opening is not None and "f" in opening[0] and closed.rfind("{") > closed.rfind("}")
    return opening is not None and not is_field and not re.search(r"-c +$", closed[: opening.start()])
