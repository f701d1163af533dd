"""Bazel's and GN's labels: `//package:name`."""

import os
import re

from renamer.lang.layout import Layout, ancestors, joined, name_of, relative
from renamer.lang.relocation import Shift

LABEL = re.compile(rb"(?<![\w:/])//([\w./+-]*)(?::([\w./+=@-]+))?")
_PACKAGE_FILES = ("BUILD", "BUILD.bazel", "BUILD.gn", "BUCK", "TARGETS")


def _package_file(layout: Layout, folder: str) -> str | None:
    return next((path for name in _PACKAGE_FILES if (path := joined(folder, name)) in layout), None)


def package_of(layout: Layout, path: str) -> str:
    return next((folder for folder in ancestors(path) if _package_file(layout, folder)), "")


def label_of(layout: Layout, path: str) -> str:
    package = package_of(layout, path)
    return f"//{package}:{relative(path, package)}"


def relabelled(label: re.Match[bytes], shift: Shift) -> tuple[str, str] | None:
    """The label after the moves, and the file behind it; None if it names no package."""
    written, name = os.fsdecode(label[1]), os.fsdecode(label[2] or b"")
    package = written.removesuffix("/...")
    build_file = _package_file(shift.start, package)
    if build_file is None:
        return None
    path = joined(package, name)
    if name and path in shift.start:
        return label_of(shift.end, shift.after(path)), path
    new = package_of(shift.end, shift.after(build_file))
    if not name and package == written and name_of(new) != name_of(package):
        name = name_of(package)  # `//mem` is short for `//mem:mem`, and target names stay
    return f"//{new}{written[len(package) :]}" + f":{name}" * bool(name), build_file
