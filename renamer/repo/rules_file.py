"""Writing the rules file."""

import os
import shutil
from pathlib import Path

from renamer.model import RenamerError


def create_rules_file(path: Path, text: str) -> None:
    if os.path.lexists(path):
        raise RenamerError("already exists", "name a new file with -r", str(path))
    with path.open("xb") as file:
        file.write(text.encode(errors="replace"))


def replace_rules_file(path: Path, text: str) -> None:
    """Written aside first, so that a failure cannot cut the user's rules short."""
    path = path.resolve()
    aside = path.with_name(f".renamer-{os.getpid()}")
    try:
        create_rules_file(aside, text)
        shutil.copymode(path, aside)
        aside.replace(path)
    finally:
        aside.unlink(missing_ok=True)
