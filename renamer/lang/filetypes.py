"""What a file is, by its name."""

import re

CPP_HEADERS = frozenset(
    {"h", "hh", "hpp", "hxx", "h++", "cuh", "inl", "inc", "ipp", "tcc", "tpp", "txx", "def"}
)
CPP_SOURCES = frozenset({"c", "cc", "cpp", "cxx", "c++", "cu", "hip", "cl", "mm"})
_LANGUAGES = (
    dict.fromkeys(CPP_HEADERS | CPP_SOURCES, "cpp")
    | dict.fromkeys(("py", "pyi"), "python")
    | dict.fromkeys(("pyx", "pxd", "pxi"), "cython")
)
_DOCUMENTS = frozenset({"md", "markdown", "mdx", "rst", "txt", "dox", "adoc", "html", "ipynb", "rmd", "tex"})
_CHANGELOG = re.compile(
    r"(?i)(?:^|/)(?:news|change[-_]?logs?|changes|history|release[-_. ]?notes?|whats[-_]?new)"
    r"(?:\.d)?(?:/|$|[-_.][^/]*$)"
)
_PYTHON_SHEBANG = re.compile(rb"#![^\n]*\bpython")


def suffix(path: str) -> str:
    """The last extension, without its dot; that of what a `.in` template makes."""
    name = path.rpartition("/")[2].removesuffix(".in")
    return name.rpartition(".")[2] if "." in name else ""


def language_of(path: str, data: bytes = b"") -> str:
    """Return "cpp", "python", "cython" or "". Pass the content to recognise a script by its shebang."""
    return _LANGUAGES.get(suffix(path)) or ("python" if _PYTHON_SHEBANG.match(data) else "")


def is_document(path: str) -> bool:
    name = path.rpartition("/")[2]
    return name == "README" or (suffix(path).lower() in _DOCUMENTS and not name.startswith("CMakeLists"))


def is_changelog(path: str) -> bool:
    return (is_document(path) or not suffix(path)) and _CHANGELOG.search(path) is not None
