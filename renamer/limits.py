"""How much input is too much. Each limit lies well above what real projects bring."""

from renamer.model import RenamerError

MAX_FILE_BYTES = 32 << 20
MAX_LINE_BYTES = 4 << 20
MAX_NESTING = 1000
MAX_RULES = 10_000

_FIX = "if it is generated, have git ignore it and generate it again after the rename"


def check_source(path: str, data: bytes) -> None:
    """Refuse a source file that holds a sought name and is past a limit."""
    if len(data) > MAX_FILE_BYTES:
        raise RenamerError(f"is larger than the limit of {MAX_FILE_BYTES >> 20} MB", _FIX, path)
