"""A path as a pattern that matches it alone."""

import re


def gitignore_literal(path: str) -> str:
    return "/" + re.sub(r"[*?\[\]]| $", r"\\\g<0>", path)
