"""The names that C++ gives to `dlsym`, `cuModuleGetFunction` and their like."""

import re
from collections.abc import Iterator

from renamer.lang.bindings.border import Border
from renamer.lang.bindings.cpp_calls import Cursor, calls_in
from renamer.lang.bindings.look_up import LookUp

# The position of the name among each function's arguments.
_POSITIONS = {
    **dict.fromkeys(("dlsym", "GetProcAddress", "clCreateKernel"), 1),
    **dict.fromkeys(("nvrtcAddNameExpression", "nvrtcGetLoweredName"), 1),
    **dict.fromkeys(
        ("cuModuleGetFunction", "hipModuleGetFunction", "cuLibraryGetKernel", "cudaLibraryGetKernel"), 2
    ),
    **dict.fromkeys(
        ("cuModuleGetGlobal", "hipModuleGetGlobal", "cuLibraryGetGlobal", "cudaLibraryGetGlobal"), 3
    ),
}
_CONVERSION = re.compile(r"%[-\d.l]*[a-z]")


def look_ups_in_cpp(border: Border, path: str) -> Iterator[LookUp]:
    for function, index in _POSITIONS.items():
        for call in calls_in(border.tree, path, function):
            if name := call.argument(index):
                found = [_cpp_name(name), *_through_wrapper(border, name)]
                yield from (look_up._replace(function=function) for look_up in found)


def _through_wrapper(border: Border, name: Cursor) -> Iterator[LookUp]:
    """What callers give to the function that passes its parameter on, or to the macro that quotes it."""
    is_quoted = name.step(-1).text == "#"
    if is_quoted:
        parameter = name.macro_parameter()
    else:
        name = _without_accessor(name)
        parameter = name.definition() if name.token.is_word else None
    if not parameter or parameter.text != name.text or not parameter.outer:
        return
    wrapper = parameter.outer.callee.text
    for path in (path for path in list(border.files) if wrapper and border.language_of(path) == "cpp"):
        for call in calls_in(border.tree, path, wrapper):
            given = call.argument(parameter.argument_index)
            if given and is_quoted and len(given.item) == 1:
                span = given.token.start, given.token.end
                yield LookUp(path, *span, [span], [], is_open=False)
            elif given and not is_quoted and (len(given.item) == 1 or not given.item[-1].is_word):
                yield _cpp_name(given)


def _without_accessor(name: Cursor) -> Cursor:
    is_accessor = name.text == "(" and name.callee.text in ("c_str", "data")
    return (name.receiver or name) if is_accessor else name


def _cpp_name(name: Cursor) -> LookUp:
    place = name.path, name.item[0].start, name.token.end
    name, data = _without_accessor(name), name.source.data
    if name.token.is_word:
        word = re.escape(name.text.encode("latin-1"))
        if defined := list(re.finditer(rb"""#\s*define\s+%s\s+"(\w+)"\s*$""" % word, data, re.MULTILINE)):
            return LookUp(*place, [match.span(1) for match in defined], [], is_open=False)
        if forms := re.findall(rb'''printf\w*\(\s*%s\s*,[^";]*"([^"]*)"''' % word, data):
            pieces = (_CONVERSION.split(form.decode("latin-1")) for form in forms)
            patterns = [".*".join(map(re.escape, each)) for each in pieces if any(each)]
            return LookUp(*place, [], patterns, is_open=len(patterns) < len(forms))
        name = name.definition() or name
    if name.text in ("(", "{") and len(name.arguments()) == 1:
        name = name.arguments()[0]
    first = max(
        (i for i, t in enumerate(name.tokens[: name.position]) if t.text in ("=", ",", ";")), default=-1
    )
    parts = [name._replace(position=index) for index in range(first + 1, name.position + 1)]
    if len(parts) == 1 and (span := name.value_span):
        return LookUp(*place, [span], [], is_open=False)
    parts = [part.argument(0) or part if part.text == "(" else part for part in parts if part.text != "+"]
    pattern = "".join(re.escape(part.value) or ".*" for part in parts)
    patterns = [pattern] if any(part.value for part in parts) else []
    return LookUp(*place, [], patterns, is_open=not patterns)
