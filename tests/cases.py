"""The format of fixtures: a description, `key: value` lines, then files under `-- path --` lines."""

import re
from pathlib import Path
from typing import NamedTuple

FIXTURES = sorted((Path(__file__).parent / "fixtures").rglob("*.txtar"))


class Case(NamedTuple):
    before: dict[str, bytes]
    after: dict[str, bytes]
    status: int
    says: list[str]
    build: list[str]
    once: bool


def load_case(path):
    head, *parts = re.split(r"^-- (.+) --\n", path.read_text("utf-8"), flags=re.M)

    def values(key):
        return re.findall(rf"^{key}: (.+)$", head, flags=re.M)

    before, changed = {}, {}
    for title, text in zip(parts[::2], parts[1::2], strict=True):
        name, _, forms = title.partition(" | ")
        (changed if name.startswith("after/") else before)[name.removeprefix("after/")] = _stored(
            text, forms.split()
        )
    moves = dict(move.split(" -> ") for move in values("move"))
    after = {moves.get(name, name): data for name, data in before.items()} | changed
    return Case(
        before,
        after,
        int((values("status") or [0])[0]),
        values("says"),
        values("build"),
        bool(values("once")),
    )


def _stored(text, forms):
    if "no-final-newline" in forms:
        text = text.removesuffix("\n")
    if "crlf" in forms:
        text = text.replace("\n", "\r\n")
    return text.encode(next((form for form in forms if form not in ("crlf", "no-final-newline")), "utf-8"))


def write_files(root, files):
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data.encode() if isinstance(data, str) else data)


def read_files(root):
    files = (file for file in root.rglob("*") if file.is_file() and file.relative_to(root).parts[0] != ".git")
    return {file.relative_to(root).as_posix(): file.read_bytes() for file in files}
