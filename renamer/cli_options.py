"""The options that commands share. The global ones may stand before or after the command's name."""

import os
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import click

from renamer.report.console import Console

if TYPE_CHECKING:
    from renamer.api import Change, Options, Project

Command = TypeVar("Command", bound=Callable[..., Any])


class Session:
    """One run's options, and what follows from them."""

    folder = "."
    rules_file: str | None = None
    format = "text"
    undecided = ""
    jobs: int | None = None
    quiet = False
    verbose = False

    # Of the commands that take `OLD NEW`.
    names: tuple[str, ...] = ()
    words = False
    moved = False
    html: str | None = None

    @cached_property
    def console(self) -> Console:
        return Console(self.quiet)

    @cached_property
    def project(self) -> "Project":
        from renamer.api import Project

        return Project(self.folder, self.jobs)

    @property
    def options(self) -> "Options":
        from renamer.api import Options

        return Options(undecided=self.undecided, progress=self.console.stage.show)

    def path(self, given: str) -> str:
        """A path on the command line starts from `-C`, as in git."""
        return os.path.join(self.folder, given)

    def plan(self, options: "Options | None" = None) -> "Change":
        """The rename that the command line asks for."""
        if len(self.names) not in (0, 2):
            raise click.UsageError("Give both OLD and NEW, or neither to use the rules file.")
        if self.words and not self.names:
            raise click.UsageError("--words needs OLD and NEW.")
        if self.moved and self.names:
            raise click.UsageError("--moved takes its rules from git, so leave out OLD and NEW.")
        project, options = self.project, options or self.options
        if self.names:
            return project.plan(
                project.one_rule(*self.names, words=self.words, file=self.rules_file), options
            )
        rules = project.load_rules(self.rules_file, required=not self.moved)
        return project.plan_moved(rules, options) if self.moved else project.plan(rules, options)


def _remember(context: click.Context, parameter: click.Parameter, value: object) -> None:
    if value not in (None, False, ()):
        setattr(context.ensure_object(Session), str(parameter.name), value)


def _option(*names: str, **settings: Any) -> Callable[[Command], Command]:
    return click.option(*names, callback=_remember, expose_value=False, **settings)


def _together(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def global_options(*formats: str) -> Callable[[Command], Command]:
    folder = click.Path(exists=True, file_okay=False)
    return _together(
        _option("-C", "folder", type=folder, metavar="DIR", help="Run as if started in DIR."),
        _option(
            "-r", "--rules", "rules_file", type=click.Path(), metavar="FILE", help="Read the rules from FILE."
        ),
        _option("--format", type=click.Choice(("text", "json", *formats)), help="How to print the result."),
        _option(
            "--undecided", type=click.Choice(("rename", "keep")), help="Settle every undecided occurrence."
        ),
        _option(
            "-j", "--jobs", type=click.IntRange(min=1), metavar="N", help="Use N processes, not all cores."
        ),
        _option("-q", "--quiet", is_flag=True, help="Leave out the summary and progress."),
        _option(
            "-v", "--verbose", is_flag=True, help="List every move and every occurrence that is not edited."
        ),
    )


def rename_options(command: Command) -> Command:
    page = click.Path(dir_okay=False)
    return _together(
        click.argument(
            "names", nargs=-1, metavar="[OLD NEW]", type=click.Path(), callback=_remember, expose_value=False
        ),
        _option("--words", is_flag=True, help="OLD and NEW are words inside names and file names."),
        _option("--moved", is_flag=True, help="Take the rules from moves already made with git mv."),
        _option("--html", type=page, metavar="FILE", help="Also write a page for reviewers to FILE."),
    )(command)
