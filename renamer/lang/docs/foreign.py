"""Text that is neither source nor document: other languages, generators' input, settings and data."""

from codecs import BOM_UTF8

from renamer.lang.cpp.words import word_set
from renamer.lang.filetypes import suffix
from renamer.lang.lines import line_before

_CODE = word_set(
    """
    fbs proto capnp thrift idl td i swg rs java scala kt groovy clj go js jsx mjs ts tsx cs swift m r jl lua
    pl pm xs rb php sh bash bat ps1 f f90 s asm ll ptx glsl hlsl metal comp wgsl ispc zig y yy l j2 jinja
    jinja2 mako tmpl tpl template map lds sym exp
    """
)
_GENERATOR_INPUT = frozenset(
    {"native_functions.yaml", "derivatives.yaml", "deprecated.yaml", "Declarations.cwrap"}
)
_SETTINGS = frozenset({"toml", "cfg", "ini", "yaml", "yml"})


def is_foreign_code(path: str) -> bool:
    return suffix(path).lower() in _CODE or path.rpartition("/")[2] in _GENERATOR_INPUT


def may_hold_entry_points(path: str) -> bool:
    return suffix(path) in _SETTINGS or path.rpartition("/")[2] in ("setup.py", "entry_points.txt")


def _line_before(data: bytes, offset: int) -> bytes:
    return line_before(data, offset).removeprefix(BOM_UTF8)


def in_hash_comment(data: bytes, offset: int) -> bool:
    """Whether a `#` comment, as build files and settings write them, holds this offset."""
    code, mark, _ = (b" " + _line_before(data, offset).replace(b"\t", b" ")).partition(b" # ")
    return bool(mark) and code.count(b'"') % 2 == 0


def in_foreign_comment(data: bytes, offset: int) -> bool:
    """Whether this line is a comment from here on, as the languages with C's syntax write them."""
    code, mark, _ = _line_before(data, offset).partition(b"//")
    if code.lstrip().startswith((b"/*", b"* ")) and b"*/" not in code:
        return True
    return bool(mark) and code.count(b'"') % 2 == 0 and not code[-1:].strip()
