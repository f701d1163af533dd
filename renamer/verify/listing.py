"""Host assembly and PTX, reduced to definitions that do not depend on numbering, layout or mangling."""

import gzip
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

_NAME = r"[A-Za-z_.$\x80-\U0010ffff][\w.$\x80-\U0010ffff]*"
_STRING = r'"(?:[^"\\\n]|\\.)*"'
# Not a mnemonic (they start the line), a register, a relocation's suffix, or the `$` of an immediate.
_OPERAND = re.compile(
    rf"({_STRING}|(?<=[ \t,(\[{{+\-*:=$])(?!\$[\d\-._]){_NAME}|^{_NAME}(?=[:,]))", re.MULTILINE
)
_LOCAL_LABEL = re.compile(r"\.L|\$L__|__local_depot|prototype_\d|GCC_except_table")
_CONSTANT = re.compile(r"\.L(?:C\d|CPI|\.|__|switch|ref\.tmp|constinit)|\$str|__unnamed_\d")

_LABEL = re.compile(rf"^({_NAME}):$|^\.(comm|lcomm|set)[ \t]+({_NAME})", re.MULTILINE)
_NOTES = re.compile(r"^\.section\s+\.note.*\n(?:(?!\.(?:section|text|data|bss)\b).*\n)*", re.MULTILINE)
_NO_CODE = re.compile(
    r"^(?:\.(?:file|loc|cfi_\w+|(?:p2|b)?align|size|type|section|text|data|bss|previous|ident|globl|global|weak"
    r"|local|hidden|protected|addrsig\w*)\b|\.quad 0x|#|//).*\n",
    re.MULTILINE,
)
_TEXT_RUN = re.compile(
    rf"(?:^\.(?:string|ascii|asciz)[ \t]+{_STRING}\n)+(?:\.zero[ \t]+\d+\n)?", re.MULTILINE
)

_PTX_START = re.compile(
    r"^(?=\.(?:visible|weak|extern|common|entry|func|global|const|shared)\s)", re.MULTILINE
)
_PTX_NO_CODE = re.compile(r"//.*|^\s*\.(?:file|loc)\s.*", re.MULTILINE)
_PTX_NAME = re.compile(r"(?:\s*(?:\.[\w.]+|\d+|\([^)]*\)+))*\s*([\w$]+)")
_PTX_BYTES = re.compile(r"\[\d+\] = \{([\d, ]+)\}")

_LENGTH = re.compile(r"[STA]\d+_|L[a-z]n?\d+E|[CD][0-5]|(\d+)")  # the others are numbers of other kinds

# What nvcc and GCC name after the file, its hash, its first symbol, or another mangled name.
_GENERATED = re.compile(
    r"\b(_INTERNAL_|_GLOBAL__sub_[ID]_|_GLOBAL__[ID]_|__device_stub_|__wrapper__device_stub_"
    r"|__fatbinwrap_|__cudaRegisterLinkedBinary_|__sti___)[\w.$]*"
)
# nvcc's tables of mangled names, which repeat what the symbols tell.
_NAME_TABLE = re.compile(r"__module_id_str|hostRef(?:Kernel|Device|Constant)Array")
_REGISTRATION = "__nv_cudaEntityRegisterCallback"


class Definition(NamedTuple):
    """A function or a variable."""

    name: str
    code: str  # with `@` for each symbol and `""` for each text
    symbols: Sequence[str]
    texts: Sequence[str]


class Listing(NamedTuple):
    """What one unit compiles to, for the host and for each GPU architecture."""

    parts: Mapping[str, Sequence[Definition]]  # by "host" or the PTX target
    readable: Mapping[str, str]  # each symbol, demangled

    def packed(self) -> bytes:
        """Small enough to hold for thousands of units."""
        return gzip.compress(json.dumps(self).encode(), compresslevel=1)

    @staticmethod
    def unpacked(data: bytes) -> "Listing":
        parts, readable = json.loads(gzip.decompress(data))
        return Listing(
            {part: [Definition(*each) for each in found] for part, found in parts.items()}, readable
        )


HOST = "host"


def read_listing(assembly: str, ptx: Iterable[str], demangle: Callable[[list[str]], list[str]]) -> Listing:
    parts = {HOST: _definitions(_host_bodies(assembly))}
    for text in ptx:
        target = re.search(r"^\.target\s+(\w+)", text, re.MULTILINE)
        parts[target[1] if target else "PTX"] = _definitions(_ptx_bodies(text))
    every = (definition for part in parts.values() for definition in part)
    symbols = list(dict.fromkeys(name for each in every for name in (each.name, *each.symbols)))
    demangled = demangle(list(map(_without_module_id, symbols)))
    readable = {
        symbol: _GENERATED.sub(r"\1", _spelled_out(name))
        for symbol, name in zip(symbols, demangled, strict=True)
    }
    parts[HOST] = [
        each._replace(texts=()) if readable[each.name].startswith(_REGISTRATION) else each
        for each in parts[HOST]
        if not _NAME_TABLE.match(readable[each.name])
    ]
    return Listing(parts, readable)


def _spelled_out(name: str) -> str:
    """Where the demangler is older than the compiler and gives up, take the lengths out of the name."""
    if not name.startswith("_Z"):
        return name
    pieces, done = list[str](), 0
    while found := _LENGTH.search(name, done):
        end = found.end() + int(found[1] or 0)
        pieces += name[done : found.start(1) if found[1] else end], name[found.end() : end]
        done = end
    return " ".join([*pieces, name[done:]])


def _without_module_id(symbol: str) -> str:
    """With relocatable device code, nvcc puts the file's id, and its length, before each static symbol."""
    prefix = re.match(r"__nv_static_(\d+)_", symbol)
    return symbol[prefix.end() + int(prefix[1]) + 1 :] if prefix else symbol


def _host_bodies(assembly: str) -> Iterator[tuple[str, str]]:
    assembly = _NO_CODE.sub("", _NOTES.sub("", _trimmed(assembly)))
    assembly = _TEXT_RUN.sub(_joined_text, assembly)
    name, start = "(top-level assembly)", 0
    for label in _LABEL.finditer(assembly):
        found = label[1] or label[3]
        if _CONSTANT.match(found) or not _LOCAL_LABEL.match(found):
            yield name, assembly[start : label.start()]
            name, start = found, label.end()
    yield name, assembly[start:]


def _joined_text(run: re.Match[str]) -> str:
    """A long string comes in pieces, and the padding after one depends on its length."""
    return '.string "' + "".join(piece[1:-1] for piece in re.findall(_STRING, run[0])) + '"\n'


def _ptx_bodies(ptx: str) -> Iterator[tuple[str, str]]:
    for statement in _PTX_START.split(_PTX_NO_CODE.sub("", ptx))[1:]:
        if named := _PTX_NAME.match(statement):
            body = statement[: named.start(1)] + statement[named.end(1) :]
            body = body.replace(f"{named[1]}_param_", "%param_")
            if " .b8 " in named[0]:
                body = _PTX_BYTES.sub(_decoded_bytes, body)
            yield named[1], _trimmed(body)


def _decoded_bytes(array: re.Match[str]) -> str:
    values = map(int, array[1].split(","))
    text = "".join(chr(c) if 32 <= c < 127 and c not in b'"\\' else f"\\{c:03o}" for c in values)
    return f' "{text}"'


def _trimmed(text: str) -> str:
    return "".join(f"{line}\n" for line in map(str.strip, text.split("\n")) if line)


def _definitions(bodies: Iterable[tuple[str, str]]) -> list[Definition]:
    """Constants without a name of their own are written into each definition that uses them."""
    named, constants = [], {}
    for name, body in bodies:
        if _CONSTANT.match(name):
            constants[name] = body
        else:
            named.append((name, body))
    return [_definition(name, body, constants) for name, body in named]


def _definition(name: str, body: str, constants: Mapping[str, str]) -> Definition:
    if name.startswith("_ZTS"):  # a type's mangled name, which the symbol already tells
        return Definition(name, "", (), ())
    code, symbols, texts = [], [], []
    labels: dict[str, int] = {}
    bodies = [body]
    for each in bodies:  # grows by the constants that it meets
        pieces = _OPERAND.split(each)
        for index in range(1, len(pieces), 2):
            operand = pieces[index]
            if operand[0] == '"':
                texts.append(operand[1:-1])
                pieces[index] = '""'
            elif operand in constants:
                if each is body or constants[operand] not in bodies:  # constants may refer to each other
                    bodies.append(constants[operand])
                pieces[index] = "constant"
            elif _LOCAL_LABEL.match(operand):
                pieces[index] = f"L{labels.setdefault(operand, len(labels))}"
            else:
                symbols.append(operand)
                pieces[index] = "@"
        code += pieces
    return Definition(name, "".join(code), symbols, texts)
