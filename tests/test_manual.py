"""The manual's examples. Each section starts from the kernel suite, with its own rules if it has any."""

import doctest
import json
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import click
import pytest
from cases import load_case, read_files
from command_line import ENVIRONMENT, Checkout
from jsonschema import validate

from renamer.cli import cli
from renamer.rules.loader import rules_from_table
from renamer.rules.validation import RULE_KEYS
from renamer.schema import schema_text

ROOT = Path(__file__).parent.parent
PAGES = {
    page.relative_to(ROOT).as_posix(): page.read_text("utf-8")
    for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
}
SESSIONS = {
    f"{page}: {section.partition(chr(10))[0].lstrip('# ')}": section
    for page in ("README.md", "docs/recipes.md")
    for section in re.split(r"(?m)^## ", PAGES[page])
    if "```console" in section
}


def blocks(text, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


@pytest.fixture
def suite(tmp_path):
    files = read_files(ROOT / "renamer/suite")
    return Checkout.create(
        tmp_path / "suite", {path: files[path] for path in files if "__pycache__" not in path}
    )


@pytest.mark.parametrize("section", SESSIONS)
def test_sessions(suite, section):
    """A command shown with output must print it, `...` standing for any text. Any other must succeed."""
    for rules in blocks(SESSIONS[section], "toml"):
        suite.commit({"renamer.toml": rules})
    for step in re.split(r"(?m)^\$ ", "".join(blocks(SESSIONS[section], "console")))[1:]:
        command, _, shown = step.partition("\n")
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        done = subprocess.run(command, shell=True, cwd=suite.root, env=ENVIRONMENT, **options)
        if shown:
            assert doctest.OutputChecker().check_output(shown, done.stdout, doctest.ELLIPSIS), done.stdout
        else:
            assert done.returncode == 0, done.stdout


def test_the_python_example(suite):
    (example,) = blocks(PAGES["docs/commands.md"], "python")

    assert "src/kvstore/utils.h -> src/kvstore/kvstore_utils.h" in suite.run(sys.executable, "-c", example)
    assert suite.git("rev-list", "--count", "HEAD") == "2"


def test_the_example_fixture(tmp_path):
    (tmp_path / "case.txtar").write_text(*blocks(PAGES["CONTRIBUTING.md"], "txtar"))
    case = load_case(tmp_path / "case.txtar")
    checkout = Checkout.create(tmp_path / "project", case.before)

    checkout.call("apply")

    assert checkout.read("a.cc").encode() == case.after["a.cc"] != case.before["a.cc"]


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(PAGES[page], "toml")])
def test_rules_load_and_fit_the_schema(page):
    for table in map(tomllib.loads, blocks(PAGES[page], "toml")):
        assert rules_from_table(table)
        validate(table, json.loads(schema_text()))


def test_links_lead_somewhere():
    links = [
        (page, target) for page, text in PAGES.items() for target in re.findall(r"\]\(([^):#]+)[)#]", text)
    ]

    assert [link for link in links if not (ROOT / link[0]).parent.joinpath(link[1]).exists()] == []


def test_every_command_option_and_key_is_described():
    options = {name for command in cli.commands.values() for each in command.params for name in each.opts}
    names = [f"renamer {name}" for name in cli.commands] + [name for name in options if name.startswith("-")]

    assert [name for name in names if f"`{name}" not in PAGES["docs/commands.md"]] == []
    assert [
        key for keys in RULE_KEYS.values() for key in keys if f"`{key}`" not in PAGES["docs/rules.md"]
    ] == []


def test_the_examples_in_help_parse():
    texts = [command.help for command in (cli, *cli.commands.values())]
    examples = re.findall(r"(?m)^ +(?:.* && )?renamer (.+?)(?:  | [>|]|$)", "\n".join(texts))

    assert len(examples) > 20
    for name, *arguments in map(shlex.split, examples):
        cli.commands[name].make_context(name, arguments, click.Context(cli))
