"""Symbolic links that lead to a moved file, or that move themselves."""

import os
from collections.abc import Iterator

from renamer.lang.layout import folder_of, joined, respelled
from renamer.lang.relocation import Relocation
from renamer.model import Edit, EditKind


def follow_links(relocation: Relocation) -> Iterator[Edit]:
    tree = relocation.tree
    for path in tree.links:
        data = tree.read(path)
        spelling = os.fsdecode(data)
        if spelling.startswith("/"):
            continue
        for shift, link in relocation.views(path):
            old = joined(folder_of(link), spelling)
            is_there = old in shift.start or shift.start.has_folder(old)
            if not is_there and (shift.retired or relocation.moves.retired) and link not in shift.moves:
                continue
            target = shift.place_after(old)
            new = respelled(spelling, old, target, folder_of(link), folder_of(shift.after(link)))
            if new != spelling:
                yield Edit(path, 0, len(data), os.fsencode(new), EditKind.LINK, shift.rule_for(old, link))
            break
