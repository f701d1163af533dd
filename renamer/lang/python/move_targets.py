"""Which module an import names, and how to name it once it has moved."""

from typing import NamedTuple

from renamer.lang.hits import find_hits
from renamer.lang.layout import folder_of, is_within, name_of
from renamer.lang.python.modules import Module
from renamer.lang.python.move_file import MovedNames, Target, Zone, attribute
from renamer.lang.python.move_map import Parts, anchor_of, common_folder, parts_below
from renamer.lang.python.move_text import names_of, words_after

_ON_PATH = "only `sys.path` can tell whether this is `{}`"
_OFF_PATH = "`{}` may no longer be on `sys.path` here"


class Spelling(NamedTuple):
    level: int
    parts: Parts

    def __str__(self) -> str:
        return "." * self.level + ".".join(self.parts)


def locate(file: MovedNames, parts: Parts, level: int = 0) -> Target | None:
    """The module that an import names, if it is the repository's."""
    if level:
        return Target("/".join(filter(None, (anchor_of(file.path, level), *parts))), None)
    if parts not in file.located:
        file.located[parts] = _locate_absolute(file, parts)
    return file.located[parts]


def _locate_absolute(file: MovedNames, parts: Parts) -> Target | None:
    relocation = file.relocation
    for count in range(len(parts), 0, -1):
        if found := relocation.before.candidates(parts[:count], file.path):
            affected = [module for module in found if relocation.rule_of(module.stem) is not None]
            module = (affected or found)[0]
            root = anchor_of(module.stem, count)
            target = Target("/".join((module.stem, *parts[count:])), root)
            if _cannot_mean(file, module, root, parts[count:]) or _is_a_library(file, module, count):
                return None
            if len(found) > 1:
                return target._replace(doubt=_ON_PATH.format(module.stem))
            matters = affected or file.path in relocation.files
            return (
                _by_members(file, target, parts)
                if matters and not _is_on_path(file, module, root)
                else target
            )
    return None


def _cannot_mean(file: MovedNames, module: Module, root: str, rest: Parts) -> bool:
    """Within a package, `import dask` means the `dask.py` beside it only in a script."""
    if not file.relocation.before.is_regular_package(root):
        return False
    is_no_script = name_of(file.path).startswith("__init__.") or any(found.level for found in file.statements)
    return is_no_script or file.path in module.files or (bool(rest) and not module.is_package)


def _is_on_path(file: MovedNames, module: Module, root: str) -> bool:
    before = file.relocation.before
    return root == before.root_of(module.stem) or (
        is_within(file.path, root) and not before.is_regular_package(root)
    )


def _is_a_library(file: MovedNames, module: Module, count: int) -> bool:
    """Whether a lone name means a library, and not a module that may once have been here."""
    if count > 1 or module.is_package or module.files[0] not in file.relocation.vacated:
        return False
    successor = file.relocation.module(file.relocation.destination(module.stem))
    declared = _declared(file, successor, (name_of(module.stem),))
    return bool(declared) and not all(declared)


def _by_members(file: MovedNames, target: Target, parts: Parts) -> Target | None:
    """`import onnx` seldom means some far `onnx.py`, but may: ask whether that has what the file uses."""
    relocation = file.relocation
    module = relocation.module(target.stem)
    if relocation.vacated.intersection(module.files):
        module = relocation.module(relocation.destination(target.stem))
    declared = _declared(file, module, parts)
    if file.path in module.files or (declared and not any(declared)):
        return None
    is_sure = declared and all(declared) and not relocation.before.is_regular_package(target.root or "")
    return target if is_sure else target._replace(doubt=_ON_PATH.format(target.stem))


def _declared(file: MovedNames, module: Module, parts: Parts) -> list[bool]:
    """For each name that the file takes from `parts`, whether this module has it."""
    sources = (found for found in file.statements if not found.level and names_of(found.source) == parts)
    used = {item.words[0].name for statement in sources for item in statement.items}
    dotted = ".".join(parts)
    for hit in find_hits(file.data, dotted.encode(), dotted):
        if file.zone(hit.start) is Zone.CODE and file.data[hit.start - 1 : hit.start] != b".":
            used.update(names_of(words_after(file.data, hit.end, file.codec, True)[:1]))
    return [bool(attribute(file.python, module, name)) for name in used if not name.startswith("__")]


def spell(file: MovedNames, target: Target, old: Spelling, as_member: bool = False) -> tuple[Spelling, str]:
    """The new spelling of a module, or of the package to import it from, and any doubt about it."""
    relocation = file.relocation
    new = relocation.destination(target.stem)
    if target.root is None:
        package = folder_of(new) if as_member else new
        if found := _same_shape(file, package, old) or relocation.relative_name(
            package, old.level, file.path
        ):
            return Spelling(*found), ""
    root = relocation.before.root_of(target.stem) if target.root is None else target.root
    parts, is_sure = relocation.absolute_name(target.stem, root, file.path)
    doubt = target.doubt or ("" if is_sure else _OFF_PATH.format(new))
    return Spelling(0, parts[:-1] if as_member else parts), doubt


def _same_shape(file: MovedNames, stem: str, old: Spelling) -> Spelling | None:
    """A spelling that had more dots than it needed keeps them, where they still lead to the same package."""
    relocation = file.relocation
    anchor = anchor_of(file.path, old.level)
    was_shortest = common_folder(folder_of(file.path), "/".join(filter(None, (anchor, *old.parts)))) == anchor
    new_anchor = anchor_of(relocation.path_after(file.path), old.level)
    if was_shortest or new_anchor != relocation.destination(anchor) or not is_within(stem, new_anchor):
        return None
    parts = parts_below(stem, new_anchor)
    return Spelling(old.level, parts) if len(parts) == len(old.parts) else None
