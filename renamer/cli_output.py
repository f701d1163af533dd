"""What the commands print, in the format that was asked for."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from renamer.cli_options import Session
from renamer.model import Plan, RenamerError
from renamer.report.console import error_lines, styled
from renamer.report.positions import plural

if TYPE_CHECKING:
    from renamer.api import Change
    from renamer.repo.rebase import Rebase
    from renamer.verify.result import Verification


def show_plan(session: Session, change: "Change", *, err: bool = False) -> None:
    """The summary. What blocks the plan goes to stderr, even with `-q`."""
    from renamer.report.findings import finding_lines
    from renamer.report.summary import summary_lines

    if session.format == "json":
        return
    rules, plan = change.rules, change.plan
    session.console.inform(summary_lines(plan, rules, session.verbose), err=err)
    if plan.blocked:
        session.console.say(finding_lines(plan, rules, session.verbose), err=True)
    else:
        session.console.inform(finding_lines(plan, rules, session.verbose), err=err)


def show_verification(session: Session, verification: "Verification") -> None:
    from renamer.report.verification import render

    if session.format != "json":
        show = session.console.inform if verification.passed else session.console.say
        show(["", *map(styled, render(verification).splitlines())], err=not verification.passed)


def conclude(
    session: Session,
    change: "Change",
    verdict: str,
    verification: "Verification | None" = None,
    *,
    err: bool = False,
    **facts: Any,
) -> int:
    """End a command that planned a rename, and give its status. `{}` in `verdict` stands for the totals."""
    from renamer.report.summary import totals

    refusal = _refusal(change.plan, verification)
    if session.format == "json":
        from renamer.report.data import plan_data

        session.console.json(plan_data(change.plan, change.rules, verification) | facts)
    if refusal:
        session.console.say(["", f"{styled(refusal, 'red', bold=True)} Nothing was changed."], err=True)
    elif session.format != "json":
        text = (
            verdict.format(totals(change.plan))
            if change.plan.changes_anything
            else _why_nothing(session, change)
        )
        if facts.get("commit") and not change.plan.changes_anything:
            text += " Committed the moves."
        session.console.inform(["", styled(text, bold=True)], err=err)
        if facts.get("commit"):
            _remind_of_rules(session, change)
    return 1 if refusal else 0


def _remind_of_rules(session: Session, change: "Change") -> None:
    """The commit holds the rename alone, so the repository's own rules may be left over."""
    from renamer.repo.commit import is_uncommitted

    is_own = not (session.rules_file or session.names or session.moved)
    if is_own and is_uncommitted(change.tree.root, change.rules.source):
        session.console.inform([styled(f"Commit {change.rules.source} too, to keep its rules as a lint.")])


def _why_nothing(session: Session, change: "Change") -> str:
    if session.moved and not change.moved:
        return "Nothing to change: git has no staged moves."
    if not change.rules.renames:
        return f"Nothing to change: {change.rules.source} has no [[rename]] rule yet."
    return "Nothing refers to the old paths." if change.moved else "Nothing to change."


def _refusal(plan: Plan, verification: "Verification | None") -> str:
    if plan.conflicts:
        return f"Refused: {plural(len(plan.conflicts), 'conflict')}."
    if undecided := sum(finding.blocks for finding in plan.undecided):
        return f"Stopped: {plural(undecided, 'undecided occurrence')} to settle."
    return (
        "Refused: the rename did not verify." if verification is not None and not verification.passed else ""
    )


def write_page(session: Session, change: "Change", verification: "Verification | None" = None) -> None:
    if session.html:
        from renamer.report.page import render_page

        page = render_page(change.plan, change.rules, change.tree.root.name, verification)
        Path(session.path(session.html)).write_text(page, "utf-8", errors="replace")


def show_lint(session: Session, change: "Change") -> None:
    from renamer.report.lint import lint_messages

    if session.format == "json":
        from renamer.report.data import plan_data

        session.console.json(plan_data(change.plan, change.rules))
        return
    messages = lint_messages(change.plan, change.rules)
    session.console.say(styled(m.annotation() if session.format == "github" else str(m)) for m in messages)


def show_message(session: Session, message: str) -> None:
    if session.format == "json":
        session.console.json({"message": message})
    else:
        session.console.inform([styled(message)])


def show_rebase(session: Session, rebase: "Rebase") -> int:
    if session.format == "json":
        session.console.json(rebase._asdict())
    else:
        console = session.console
        console.inform((f"Carrying the branch across {styled(each)}" for each in rebase.crossed), err=True)
        console.say(map(styled, rebase.settled), err=True)
        (console.inform if rebase.finished else console.say)([styled(rebase.git_output)], err=True)
    return 0 if rebase.finished else 1


def show_error(session: Session, error: RenamerError) -> int:
    session.console.say(error_lines(error), err=True)
    if session.format == "json":
        from renamer.report.data import error_data

        session.console.json(error_data(error))
    return error.status


def show_repair(session: Session, change: "Change") -> None:
    from renamer.report.summary import totals

    outcome = "Nothing was changed." if change.plan.blocked else f"Fixed: {totals(change.plan)}."
    session.console.inform([outcome], err=True)


def show_bug(session: Session) -> None:
    import traceback

    session.console.say([styled(traceback.format_exc()), "This is a fault in renamer itself."], err=True)
