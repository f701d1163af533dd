"""Files that the build makes from a moved one, and that the tree does not list: `x.pb.h` from `x.proto`."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from renamer.lang.buildfiles.systems import build_files
from renamer.lang.buildfiles.text import Setting, Text
from renamer.lang.layout import folder_of, name_of, relative, reshaped
from renamer.lang.relocation import Relocation
from renamer.model import Edit, EditKind, Finding, Move, Proposal, by_path
from renamer.repo.search import is_binary
from renamer.repo.tree import Tree

# By its input's extension, what a generator puts after the stem.
_OUTPUTS = {
    ".proto": (".pb.h", ".pb.cc", ".grpc.pb.h", ".grpc.pb.cc", ".pb-c.h", ".pb-c.c", "_pb2", "_pb2_grpc"),
    ".fbs": ("_generated.h",),
    ".capnp": (".capnp.h", ".capnp.c++"),
    ".in": ("",),
}


class _Output(NamedTuple):
    old: str
    new: str
    source: Move


def follow_outputs(relocation: Relocation, so_far: Proposal) -> Proposal:
    """A generator names its output after its input. A template's is named by the build, so that is asked."""
    tree, proposal = relocation.tree, Proposal.empty()
    outputs: dict[bytes, list[_Output]] = {}
    for move in relocation.moves.pending.values():
        for output in _outputs_of(tree, move):
            outputs.setdefault(os.fsencode(name_of(output.old)), []).append(output)
    edited = by_path(so_far.edits if outputs else ())
    for path, names in tree.holding(outputs).items() if outputs else ():
        text = Text(path, tree.read(path))
        for name in () if is_binary(text.data) else names:
            for match in re.finditer(
                rb"(?<![\w.-])(?:[\w-]+/)*%b(?![\w-]|\.in\b)" % re.escape(name), text.data
            ):
                if not any(
                    edit.start < match.end() and match.start() < edit.end for edit in edited.get(path, ())
                ):
                    _follow(tree, text, match, outputs[name], proposal)
    return proposal


def _outputs_of(tree: Tree, move: Move) -> Iterator[_Output]:
    (stem, extension), (new_stem, new_extension) = map(os.path.splitext, move[:2])
    if extension != new_extension or (extension == ".in" and "." not in name_of(stem)):
        return
    for ending in _OUTPUTS.get(extension, ()):
        name = name_of(stem + ending)
        if not tree.named(name) and not tree.named(name + ".py"):
            yield _Output(stem + ending, new_stem + ending, move)


def _follow(
    tree: Tree, text: Text, match: re.Match[bytes], outputs: list[_Output], proposal: Proposal
) -> None:
    spelling = os.fsdecode(match[0])
    output = next((each for each in outputs if f"/{each.old}".endswith(f"/{spelling}")), outputs[0])
    source, new = output.source, _respelled(spelling, output)
    is_module = "." not in name_of(spelling)
    changes_package = is_module and folder_of(output.old) != folder_of(output.new) and _imports(text, match)
    is_relative = text.data.endswith(b"./", 0, match.start()) and name_of(new) == name_of(spelling)
    if (new == spelling and not changes_package) or is_relative:
        return
    is_prose = text.setting_at(match.start()) is Setting.PROSE
    kind = EditKind.COMMENT if is_prose else EditKind.BUILD
    edit = Edit(text.path, *match.span(), os.fsencode(new), kind, source.rule)
    reason = f"may be made from {source.old}, and so move with it"
    finding = Finding(text.path, match.start(), spelling, reason, source.rule, "generated", edit=edit)
    if source.old.endswith(".in"):
        keeps_name = folder_of(new) == folder_of(spelling) and _is_listed(tree, source.old)
        if keeps_name or is_prose:
            proposal.left.append(
                finding._replace(reason="is a template's output, which the build names", edit=None)
            )
        else:
            proposal.undecided.append(finding)
    elif changes_package:
        proposal.undecided.append(finding._replace(edit=None, fix="import it from its new package"))
    elif len(tree.named(name_of(source.old))) > 1 and not folder_of(spelling):
        (proposal.left if is_prose else proposal.undecided).append(finding)
    elif not _is_a_namesakes(tree, spelling, source):
        proposal.edits.append(edit)


def _respelled(spelling: str, output: _Output) -> str:
    """From the same folder, where the spelling shows which; else part for part."""
    if "/" in spelling and f"/{output.old}".endswith(f"/{spelling}"):
        new = relative(output.new, output.old.removesuffix(spelling).rstrip("/"))
        if not new.startswith("../"):
            return new
    return reshaped(spelling, output.old, output.new)


def _imports(text: Text, match: re.Match[bytes]) -> bool:
    return re.match(rb"\s*(?:from|import)\s", text.line_before(match.start())) is not None


def _is_listed(tree: Tree, template: str) -> bool:
    """A build file that names a template also says what to make of it."""
    return bool(tree.holding([os.fsencode(name_of(template))], list(build_files(tree.paths))))


def _is_a_namesakes(tree: Tree, spelling: str, source: Move) -> bool:
    """Whether the spelling's last folder is that of another input of the same name."""
    folder = name_of(folder_of(spelling))
    owners = [path for path in tree.named(name_of(source.old)) if name_of(folder_of(path)) == folder]
    return bool(folder and owners) and source.old not in owners
