"""Past a limit comes a refusal that names the file. Below it, or without the name, nothing blocks."""

import pytest
from repositories import RENAMER, Repository

from renamer.limits import (
    MAX_FILE_BYTES,
    MAX_LINE_BYTES,
    MAX_NESTING,
    MAX_PYTHON_BYTES,
    MAX_RULES,
    check_source,
)
from renamer.model import RenamerError

PAST_A_LIMIT = {
    "larger": lambda: b"int filler;\n" * (50_000_000 // 12),
    "longer": lambda: b"int table[] = {" + b"1," * 5_000_000 + b"};\n",
    "deeper": lambda: b"int deep = " + b"(" * 10_000 + b"1" + b")" * 10_000 + b";\n",
}


def under_a_memory_cap(folder, *arguments, status=0):
    return folder.run("sh", "-c", 'ulimit -d 1000000 && exec "$@"', "sh", *RENAMER, *arguments, status=status)


@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_only_a_file_that_holds_the_name_is_refused(tmp_path, limit):
    folder, content = Repository(tmp_path), PAST_A_LIMIT[limit]()
    folder.write({"api.h": "int old_sum();\n", "made.h": content + b"int x = old_sum();\n"})
    output = under_a_memory_cap(folder, "apply", "old_sum", "new_sum", status=1)
    assert "made.h" in output
    assert f"{limit} than the limit" in output
    folder.write({"made.h": content, "use.cc": '#include "api.h"\n#include "made.h"\nint x = old_sum();\n'})
    under_a_memory_cap(folder, "apply", "old_sum", "new_sum")
    assert "new_sum" in folder.read("use.cc")


@pytest.mark.parametrize(
    ("name", "start", "opening", "closing"),
    [
        ("deep.cc", "int old_sum;\nint x = ", "(", ")"),
        ("deep.cc", "int old_sum;\nvoid f() ", "{", ";}"),
        ("deep.py", "old_sum = 1\nx = ", "[", "]"),
    ],
)
def test_nesting_at_the_limit_is_renamed(tmp_path, name, start, opening, closing):
    folder = Repository(tmp_path)
    text = f"{start}{opening * MAX_NESTING}old_sum{closing * MAX_NESTING};\n"
    folder.write({name: text})
    under_a_memory_cap(folder, "apply", "old_sum", "new_sum")
    assert folder.read(name) == text.replace("old_sum", "new_sum")


def test_python_has_a_lower_limit():
    data = b"\n" * (MAX_PYTHON_BYTES + 1)
    check_source("a.cc", data)
    with pytest.raises(RenamerError, match="8 MB"):
        check_source("a.py", data)


def test_too_many_rules(tmp_path):
    folder = Repository(tmp_path)
    folder.write({"renamer.toml": '[[rename]]\nsymbol = "a"\nto = "b"\n' * (MAX_RULES + 1)})
    assert "renamer.toml" in under_a_memory_cap(folder, "diff", status=2)


@pytest.mark.parametrize(
    "make",
    [
        lambda extra: b"\n" * (MAX_FILE_BYTES + extra),
        lambda extra: b"a\n" + b"x" * (MAX_LINE_BYTES + extra) + b"\nb\n",
        lambda extra: b"()" * 5000 + b"[" * (MAX_NESTING + extra) + b"]" * (MAX_NESTING + extra),
    ],
)
def test_each_limit_is_exact(make):
    check_source("a.cc", make(0))
    with pytest.raises(RenamerError, match=r"a\.cc"):
        check_source("a.cc", make(1))


@pytest.mark.parametrize(
    "line", [b'f("(");\n', b"f('{');\n", b"// (\n", b"/* [ */\n", b"# (\n", b'"""\n(\n"""\n']
)
def test_brackets_in_text_do_not_nest(line):
    check_source("a.cc", line * 2 * MAX_NESTING)
    with pytest.raises(RenamerError, match="deeper"):
        check_source("a.cc", (line + b"(") * 2 * MAX_NESTING)
