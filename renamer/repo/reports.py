"""Recognising renamer's own output. Saved in the repository, it spells every old name, yet uses none."""

import re

_OWN_REPORT = re.compile(
    rb"<!DOCTYPE html>\n<!-- Written by renamer\. -->"
    rb'|\{"rules": \[\{"rule": '
    rb'|diff --git [^\n]*\n(?:--- "?a/|rename from )'  # git's own patches go on with `index` or `similarity`
)


def is_own_report(data: bytes) -> bool:
    return _OWN_REPORT.match(data) is not None
