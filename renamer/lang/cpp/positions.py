"""What the tokens around a name say about it, before any look-up."""

from renamer.lang.cpp.buffer import ANGLES, NOTHING, Token
from renamer.lang.cpp.macros import Expansion
from renamer.lang.cpp.scopes import ANY_FORM, QUALIFIER_FORMS, TYPE_FORMS, Form, Forms, Level
from renamer.lang.cpp.sites import Site
from renamer.lang.cpp.words import CLASS_KEYS, KEYWORDS, OPERATOR_WORDS


def is_no_name(site: Site) -> bool:
    """Whether the word belongs to the language, or to an attribute or inline assembly."""
    token = site.token
    if not token.is_word or token.text in KEYWORDS:
        return True
    return len(site.frames) > 1 and (_is_attribute(site) or _is_operand_label(site))


def is_specifier(site: Site) -> bool:
    """`final` and `override` are keywords only after a class's name or a function's parameters."""
    if site.token.text not in ("final", "override") or len(site.frames) > 1 or site.declaration:
        return False
    previous = site.frames[-1].at(-1)
    is_after_a_head = previous.text in ("(", "&", ANGLES) and site.scope.level is not Level.BLOCK
    return is_after_a_head or (previous.is_word and previous.text not in OPERATOR_WORDS)


def _is_attribute(site: Site) -> bool:
    """The name of one, as opposed to its arguments."""
    inner = site.frames[-2]
    if len(site.frames) == 2 or inner.at(-1).text == "__declspec":
        return inner.at(-1).text == "__declspec"
    outer = site.frames[-3]
    is_doubled = site.scope.unit.buffer.code.startswith("[[", outer.at(0).start)
    return outer.at(-1).text == "__attribute__" or (is_doubled and outer.at(0).end == inner.at(0).end + 1)


def _is_operand_label(site: Site) -> bool:
    """Inline assembly's `[name] "r" (value)`, whose name the instructions spell in a string."""
    outer = site.frames[-2]
    return outer.at(0).text == "[" and outer.at(1).text.startswith('"')


def forms_of(site: Site, previous: Token) -> Forms:
    """The kinds of declaration that a name can mean, given the token before its qualifier."""
    frame = site.frames[-1]
    following = frame.at(2) if frame.at(1).text == ANGLES else frame.at(1)
    if following.text == "::" or previous.text == "namespace":
        return QUALIFIER_FORMS
    is_destructor = frame.at(-1).text == "~" and frame.at(-2).text in (".", "->", "::")
    return TYPE_FORMS if previous.text in CLASS_KEYS or is_destructor else ANY_FORM


def is_called(site: Site) -> bool | None:
    """None where it may be either: before `<`, or at the end of brackets or of a macro."""
    following = site.frames[-1].at(1)
    ends_a_macro = following.text == ";" and isinstance(site.scope.unit, Expansion)
    if following is NOTHING or following.text in ("<", ANGLES, ",") or ends_a_macro:
        return None
    return following.text == "("


def is_trailing_return(site: Site, arrow: int) -> bool:
    tokens, scope = site.frames[-1].tokens, site.scope
    if tokens[arrow].text != "->" or scope.level is not Level.FUNCTION:
        return False
    if scope.owner is None:  # a lambda
        return tokens[0].start < scope.start <= tokens[arrow].start
    return len(site.frames) == 1 and scope.owner.form in (Form.FUNCTION, Form.CONSTRUCTOR)


def macro_taking(site: Site) -> str:
    """The library's macro, outside any function, of which this name is a whole argument."""
    frame = site.frames[-1]
    is_whole = frame.at(-1).text in ("", ",") and frame.at(1).text in ("", ",")
    is_outermost = len(site.frames) == 2 and site.scope.level is not Level.BLOCK
    return site.frames[0].at(-1).text if is_whole and is_outermost else ""
