"""Commands, options and exit status. Each command imports what it needs: start-up is most of a small job."""

import gc
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import click

from renamer import cli_output as output
from renamer.cli_options import Session, global_options, rename_options
from renamer.model import RenamerError

BUG = 70
INTERRUPTED = 130
with_session = click.make_pass_decorator(Session)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@global_options("github")
@click.version_option(package_name="renamer", message="renamer %(version)s")
def cli() -> None:
    """Rename files, symbols, words and strings across C++, CUDA and Python.

    Each occurrence of an old name is edited, left with a reason, or reported as undecided.
    Rules come from renamer.toml or [tool.renamer] in pyproject.toml, or are given as OLD NEW.

    \b
    Examples:
      renamer diff nn::Tensor::dims shape    preview one rename
      renamer init                           write a starting renamer.toml
      renamer diff --html review.html        preview its rules, with a page for reviewers
      renamer apply --verify --commit        build before and after, then commit
      renamer undo                           take that back

    Exit status: 0 done or nothing to do; 1 findings, a refusal or a failed build; 2 bad usage or rules.
    """


@cli.command()
@rename_options
@global_options()
@with_session
def diff(session: Session) -> int:
    """Preview a rename as a patch. Changes nothing.

    The patch goes to stdout and the summary to stderr. OLD is a path or glob where it names files, and
    otherwise a symbol: a::b::c in C++ and CUDA, pkg.mod.name in Python, or a bare name in any language.
    For a symbol, NEW is the new last part.

    \b
    Examples:
      renamer diff                                    the rules in renamer.toml
      renamer diff nn::DataType::Half Float16         a C++ enumerator
      renamer diff pkg.io.Reader.load read            a Python method
      renamer diff 'src/utils.*' 'src/kv_utils.*'     files, with their includes and guards
      renamer diff --words Quantization Quantize      a word, in every case style
      renamer diff --html review.html > /dev/null     the summary, and a page for reviewers
    """
    change = session.plan()
    if session.format != "json" and not change.plan.conflicts:
        session.console.patch(change.patch())
    output.write_page(session, change)
    output.show_plan(session, change, err=True)
    return output.conclude(session, change, "Would make {}.", err=True)


@cli.command()
@rename_options
@click.option("-i", "--interactive", is_flag=True, help="Ask about each undecided occurrence.")
@click.option("--commit", is_flag=True, help="Make one git commit that holds the rename alone.")
@click.option("-m", "--message", "subject", default="", metavar="SUBJECT", help="The subject of that commit.")
@click.option(
    "--verify/--no-verify",
    default=None,
    help="Build before and after first; on where the rules have [verify]. Git's hooks always run.",
)
@global_options()
@with_session
def apply(session: Session, interactive: bool, commit: bool, subject: str, verify: bool | None) -> int:
    """Make a rename: all of it, or none.

    OLD and NEW are as for diff. A conflict, an undecided occurrence or a failed build stops it before
    anything is written.

    \b
    Examples:
      renamer apply --commit                          the rules in renamer.toml, as one commit
      renamer apply -i pkg.io.Reader.load read        ask where the evidence does not say
      renamer apply --verify nn::Tensor::dims shape   only if the generated code stays the same
      git mv a.h lib/a.h && renamer apply --moved     repair what a plain move broke
    """
    if subject and not commit:
        raise click.UsageError("-m needs --commit.")
    change = session.plan()
    if interactive:
        from renamer.cli_interactive import settle

        change = settle(session, change)
    output.show_plan(session, change)
    ready = (change.plan.changes_anything or (commit and bool(change.moved))) and not change.plan.blocked
    verification = None
    verify = change.rules.verify is not None if verify is None else verify
    if ready and verify:
        if commit:
            change.require_committable()
        verification = change.verify(progress=not session.quiet)
        output.show_verification(session, verification)
        ready = verification.passed
    output.write_page(session, change, verification)
    commit_id = change.apply(commit=commit, subject=subject) if ready else None
    verdict = f"{'Committed' if commit else 'Made'} {{}}. `renamer undo` takes it back."
    return output.conclude(session, change, verdict, verification, applied=ready, commit=commit_id)


@cli.command()
@click.argument("files", nargs=-1, metavar="[FILE]...", type=click.Path())
@click.option("--staged", is_flag=True, help="Read the index, and report on the staged files.")
@click.option("--fix", is_flag=True, help="Mend what is found, in the working tree.")
@global_options("github")
@with_session
def check(session: Session, files: tuple[str, ...], staged: bool, fix: bool) -> int:
    """Report what the rules would still change.

    Prints path:line:column: message for each, and exits 1 if there is any.

    \b
    Examples:
      renamer check                    every file
      renamer check --fix src/new.cc   mend one
      renamer check --staged           what the git hook runs
      renamer check --format github    annotations in GitHub Actions
    """
    rules = session.project.load_rules(session.rules_file)
    found = session.project.check(rules, files, session.options, staged=staged)
    failed = found.plan.changes_anything or found.plan.blocked
    if fix and found.plan.changes_anything:
        found = session.project.repair(found, session.options)
        if not found.plan.blocked:
            found.apply()
            failed = staged  # the index is still as it was
    output.show_lint(session, found)
    if fix and found.plan.changes_anything:
        output.show_repair(session, found)
    return int(failed)


@cli.command()
@rename_options
@global_options()
@with_session
def verify(session: Session) -> int:
    """Build before and after a rename, and compare. Changes nothing.

    Builds in a scratch folder, with [verify] from the rules, else compile_commands.json, else CMake.

    \b
    Examples:
      renamer verify                      the rules in renamer.toml
      renamer verify --html review.html   with the result on the page for reviewers
    """
    change = session.plan()
    output.show_plan(session, change)
    verification = None
    if (change.plan.changes_anything or change.moved) and not change.plan.blocked:
        verification = change.verify(progress=not session.quiet)
        output.show_verification(session, verification)
    output.write_page(session, change, verification)
    return output.conclude(session, change, "Verified {}. Nothing was changed.", verification)


@cli.command()
@global_options()
@with_session
def undo(session: Session) -> None:
    """Take back the last apply, and its commit.

    Also restores the tree after an apply that was interrupted. Never overwrites later edits.
    """
    output.show_message(session, session.project.undo())


@cli.command()
@click.argument("upstream")
@global_options()
@with_session
def rebase(session: Session, upstream: str) -> int:
    """Carry this branch across the renames in UPSTREAM.

    Applies the rules that `apply --commit` recorded to each commit of the branch, then rebases it.
    A true conflict stops as git rebase does.

    \b
    Example:
      git fetch && renamer rebase origin/main
    """
    return output.show_rebase(session, session.project.rebase(upstream, session.options))


@cli.group()
@global_options()
def hook() -> None:
    """Keep old names from coming back, with a git hook."""


@hook.command()
@global_options()
@with_session
def install(session: Session) -> None:
    """Install `renamer check --staged` as the pre-commit hook.

    Never overwrites another hook. With the pre-commit framework, use the hook id `renamer` instead.
    """
    from renamer.repo.hook import install_hook

    project = session.project
    source = project.load_rules(session.rules_file).source if session.rules_file else ""
    output.show_message(session, f"Installed {install_hook(project.root, source)}")


@cli.command()
@global_options()
@with_session
def init(session: Session) -> None:
    """Write a starting renamer.toml from what the repository shows.

    It names vendored folders and how to build, and suggests a rule for each folder where a few file names
    break the prevailing case. With -r FILE it writes there instead. Never overwrites a file.
    """
    path = session.project.init(session.rules_file)
    output.show_message(session, f"Wrote {path}. Add a rule to it, then run `renamer diff`.")


@cli.command()
@with_session
def schema(session: Session) -> None:
    """Print the JSON Schema of the rules, for editors.

    \b
    Example:
      renamer schema > renamer.schema.json
      then start renamer.toml with the line:  #:schema ./renamer.schema.json
    """
    from renamer.schema import schema_text

    session.console.say([schema_text()])


@cli.command()
@click.argument("shell", type=click.Choice(("bash", "zsh", "fish")))
def completion(shell: str) -> None:
    """Print the script that completes commands and options.

    \b
    Examples:
      eval "$(renamer completion bash)"    in ~/.bashrc
      eval "$(renamer completion zsh)"     in ~/.zshrc, after compinit
      renamer completion fish | source     in config.fish
    """
    from click.shell_completion import shell_complete

    shell_complete(cli, {}, "renamer", "_RENAMER_COMPLETE", f"{shell}_source")


@cli.command()
@click.argument("target", required=False, metavar="[DIR]", type=click.Path(file_okay=False))
@global_options()
@with_session
def demo(session: Session, target: str | None) -> int:
    """Rename the bundled CUDA kernels, and rebuild them with nvcc.

    Works in a new git repository, in DIR or a temporary folder. Needs git, g++ and the extra `cuda`.
    """
    from renamer.demo import run_demo

    return run_demo(Path(session.path(target)) if target else None, session.project.jobs)


def main() -> NoReturn:
    gc.set_threshold(200_000)  # a run makes many objects and few cycles
    session = Session()
    status = None
    with suppress(MemoryError):
        status = _run(session)
    if status is None:
        gc.collect()  # even saying so needs memory, which the failed run held until now
        status = output.show_error(
            session, RenamerError("out of memory", "try -j 1, or fewer rules at a time")
        )
    gc.freeze()  # spares the interpreter a last collection
    sys.exit(status)


def _run(session: Session) -> int:
    try:
        return cli.main(prog_name="renamer", obj=session, standalone_mode=False) or 0
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except click.Abort:
        session.console.say(["Interrupted."], err=True)
        return INTERRUPTED
    except RenamerError as error:
        return output.show_error(session, error)
    except OSError as error:
        return output.show_error(
            session, RenamerError(error.strerror or str(error), path=error.filename or "")
        )
    except MemoryError:
        raise
    except Exception:
        output.show_bug(session)
        return BUG
