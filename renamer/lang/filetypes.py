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
_DOCUMENTS = frozenset({"md", "markdown", "mdx", "rst", "dox", "adoc", "html", "ipynb", "rmd", "tex"})
_DOC_FOLDERS = frozenset({"doc", "docs", "documentation", "manual"})
_LOG = r"(?:news|change[-_]?logs?|changes|history|release[-_. ]?notes?|whats[-_]?new)"
_CHANGELOG = rf"(?i)(?:^|/)(?:{_LOG}|releases?(?=[-_.]))(?:[-_. ]?v?\d[^/]*|\.\w+)?$"
_CHANGELOG_FOLDER = rf"(?i)(?:^|/)(?:{_LOG}(?:\.d)?/|releases?/v?\d)"
_PYTHON_SHEBANG = re.compile(rb"#![^\n]*\bpython")


def suffix(path: str) -> str:
    """The last extension, without its dot; that of what a `.in` template makes."""
    name = path.rpartition("/")[2].removesuffix(".in")
    return name.rpartition(".")[2] if "." in name else ""


def language_of(path: str, data: bytes = b"") -> str:
    """Return "cpp", "python", "cython" or "". Pass the content to recognise a script by its shebang."""
    return _LANGUAGES.get(suffix(path)) or ("python" if _PYTHON_SHEBANG.match(data) else "")


def is_document(path: str) -> bool:
    """Plain text is as often data, so it counts only if named like `INSTALL.txt`, or within `docs`."""
    folder, _, name = path.rpartition("/")
    if suffix(path) == "txt":
        is_manual = name[:-4].isupper() or name.lower() == "readme.txt"
        return is_manual or (
            name != "CMakeLists.txt" and not _DOC_FOLDERS.isdisjoint(folder.lower().split("/"))
        )
    return name == "README" or suffix(path).lower() in _DOCUMENTS


def is_changelog(path: str) -> bool:
    lowered = path.lower()
    if not any(word in lowered for word in ("change", "new", "history", "release")):
        return False
    if re.search(_CHANGELOG, path):
        return is_document(path) or suffix(path) in ("", "txt")
    return is_document(path) and re.search(_CHANGELOG_FOLDER, path) is not None
