"""Installing `check --staged` as a plain git hook."""

import os
import re
import shlex
import sys
from pathlib import Path

from renamer.model import RenamerError
from renamer.repo.plumbing import git_line, require_git

# -P keeps the repository off Python's import path. A branch without rules has nothing to check.
_SCRIPT = """\
#!/bin/sh
# Written by `renamer hook install`.
python={python}
rules={rules}
[ -f "${{rules:-renamer.toml}}" ] || grep -qs 'tool\\.renamer' "${{rules:-pyproject.toml}}" || exit 0
set -- check --staged ${{rules:+--rules "$rules"}}
[ -x "$python" ] && exec "$python" -P -m renamer "$@"
exec renamer "$@"
"""


def install_hook(root: Path, rules_file: str = "") -> Path:
    """Write the pre-commit hook where git looks for it, unless another is there."""
    require_git(root, "the hook")
    hook = root / git_line(root, "rev-parse", "--git-path", "hooks/pre-commit")
    script = _SCRIPT.format(python=shlex.quote(sys.executable), rules=shlex.quote(rules_file))
    try:
        if hook.is_symlink() or (hook.exists() and not _is_ours(hook.read_bytes())):
            fix = (
                "add `renamer check --staged` to it; with the pre-commit framework, use the hook id `renamer`"
            )
            raise RenamerError("another hook is already installed", fix, str(hook))
        hook.parent.mkdir(parents=True, exist_ok=True)
        hook.write_bytes(os.fsencode(script))
        hook.chmod(0o755)
    except OSError as error:
        fix = "check `git config core.hooksPath`, and that folder's permissions"
        raise RenamerError(f"cannot be written: {error.strerror}", fix, str(hook)) from error
    return hook


def _is_ours(script: bytes) -> bool:
    return (
        re.sub(rb"(?m)^(python|rules)=.*$", rb"\1=", script) == _SCRIPT.format(python="", rules="").encode()
    )
