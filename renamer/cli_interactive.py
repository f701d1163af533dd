"""`apply -i`: asking about each undecided occurrence."""

import sys
from collections.abc import Iterator, Mapping, Sequence

from renamer.answers import sort_answers, with_answers, with_keep_comments
from renamer.api import Change
from renamer.cli_options import Session
from renamer.lang.table import Codebase
from renamer.model import Finding, Place, RenamerError
from renamer.repo.rules_file import replace_rules_file
from renamer.report.console import styled
from renamer.report.findings import excerpt_of, source_line
from renamer.report.positions import Locator, decoded

CONTEXT = 3
_KEYS = {"r": "[r]ename", "k": "[k]eep", "a": "[a]ll like this", "q": "[q]uit", "y": "[y]es", "n": "[n]o"}


def settle(session: Session, change: Change) -> Change:
    """The change as the user's answers make it."""
    answers: dict[Finding, bool] = {}
    while not change.plan.conflicts:
        pending = [finding for finding in change.plan.undecided if finding.blocks and finding not in answers]
        # Code that may build several names is asked about once.
        distinct = {finding[:2]: finding for finding in pending}
        if not pending or not _walk(session, Locator(change.plan.sources), list(distinct.values()), answers):
            break
        answers |= {finding: answers[distinct[finding[:2]]] for finding in pending}
        change = _replanned(session, change, answers)
    if answers and change.rules.renames[0].source:
        question = f"Save the answers in {styled(change.rules.source)}?"
        if _choose(session, question, "yn", at_end="n") == "y":
            return _saved(session, change, answers)
    return change


def _walk(
    session: Session, locator: Locator, pending: Sequence[Finding], answers: dict[Finding, bool]
) -> bool:
    """Ask about each. False if the user quits."""
    alike: dict[tuple[object, ...], list[Finding]] = {}
    for finding in pending:
        alike.setdefault(_likeness(finding), []).append(finding)
    for number, finding in enumerate(pending, 1):
        if finding in answers:
            continue
        rest = alike[_likeness(finding)]
        _say(session, *_question(locator, finding, f"({number}/{len(pending)})"))
        answers_offered = "rk" if finding.edit else "k"
        key = _choose(session, "", answers_offered + "a" * (len(rest) > 1) + "q")
        settled = [rest.pop(0)]
        if key == "a":
            settled += rest
            key = _choose(session, f"All {len(settled)} with this reason:", answers_offered + "q")
        if key == "q":
            answers.clear()
            return False
        answers |= dict.fromkeys(settled, key == "r")
    return True


def _likeness(finding: Finding) -> tuple[object, ...]:
    return finding.rule, finding.reason, finding.edit is None


def _question(locator: Locator, finding: Finding, counter: str) -> Iterator[str]:
    at = locator.position(finding.path, finding.start)
    change = f"{finding.old} -> {decoded(finding.edit.new)}" if finding.edit else finding.old
    yield ""
    yield f"{counter} {styled(str(at), 'cyan')}  {styled(change, bold=True)}"
    yield f"  {styled(finding.reason)}"
    for number, text in locator.lines(finding.path, at.line - CONTEXT, at.line + CONTEXT):
        if number == at.line:
            before, name, after = excerpt_of(locator, finding)
            yield f"> {number:>5} | {styled(before)}{styled(name, 'yellow', bold=True)}{styled(after)}"
        else:
            yield styled(f"  {number:>5} | {text}", dim=True)
    if finding.edit is None:
        yield "  No edit can follow this one. Keep it, and mend it yourself if it needs that."


def _say(session: Session, *lines: str) -> None:
    session.console.say(lines, err=True)


def _choose(session: Session, question: str, keys: str, at_end: str = "") -> str:
    """One of `keys`, typed alone or as its word. `at_end` is the answer once the input has ended."""
    prompt = f"{question} {', '.join(_KEYS[key] for key in keys)}: ".lstrip()
    while True:
        session.console.prompt(prompt)
        line = sys.stdin.readline()
        if not line and not at_end:
            raise RenamerError("the input ended before every answer", "use a terminal, or pass --undecided")
        typed = line.strip().lower() if line else at_end
        for key in keys:
            if typed and _KEYS[key].replace("[", "").replace("]", "").startswith(typed):
                return key


def _replanned(session: Session, asked: Change, answers: Mapping[Finding, bool]) -> Change:
    origins = {new: old for old, new in asked.moved.items()}  # `--moved` plans from the old paths
    places = {Place(origins.get(f.path, f.path), f.start): answer for f, answer in answers.items()}
    change = session.plan(session.options._replace(answers=places))
    for path in sorted({finding.path for finding in answers}):
        if change.tree.read(path) != asked.tree.read(path):  # its answers would land on other places
            raise RenamerError("was edited while you answered", "run the command again", path)
    return change


def _saved(session: Session, change: Change, answers: Mapping[Finding, bool]) -> Change:
    paths, lines = sort_answers(answers)
    if paths:
        file = change.tree.root / change.rules.source
        replace_rules_file(file, with_answers(file.read_bytes().decode(), paths))
        _say(session, f"Saved. {styled(change.rules.source)} is left for you to commit.", "")
        change = _replanned(session, change, answers)  # so that a commit records the rules as they now are
    plan, unmarked = with_keep_comments(change.plan, Codebase(change.tree, change.rules), lines)
    if marked := len(lines) - len(unmarked):
        _say(session, f"Where a file's answers differ, `renamer: keep` marks the {marked} kept.")
    if unmarked:
        locator = Locator({finding.path: change.tree.read(finding.path) for finding in unmarked})
        _say(session, "Kept, but not saved, since these lines can take no comment:")
        _say(session, *(f"  {source_line(locator, finding)}" for finding in unmarked))
    return change._replace(plan=plan)
