import pytest

from renamer.model import RenamerError
from renamer.rules.loader import load_rules, rules_from_table

SOUND = '[[rename]]\nsymbol = "a"\nto = "b"\n\n'


@pytest.mark.parametrize(
    ("text", "line", "cause", "fix"),
    [
        ('[[rename]]\nsymbol = "a\n', 6, "not valid TOML", "syntax"),
        ('[[rename]]\nsymbol = "a"\nto = "b"\nexlude = []\n', 8, "`exlude`", "`exclude`"),
        ('[[rename]]\nsymbol = "a"\n', 6, "no new name", "`to` or `case`"),
        ('[[rename]]\nto = "a"\n', 5, "what to rename", "`symbol`"),
        ('[[rename]]\nsymbol = "a"\nwords = "a"\nto = "b"\n', 6, "both", "its own"),
        ('[[rename]]\nsymbol = "a"\nto = "b"\ncase = "snake_case"\n', 8, "both", "remove"),
        ('[[rename]]\nsymbol = "a"\ncase = "snakecase"\n', 7, "`snakecase`", "`snake_case`"),
        ('[[rename]]\nsymbol = "a"\nto = "n::b"\n', 7, "qualified", "`b`"),
        ('[[rename]]\nsymbol = "*::a"\nto = "b"\n', 6, "not the name", "last part"),
        ('[[rename]]\nsymbol = "a"\nto = "b*"\n', 7, "more `*`", "carries over"),
        ('[[rename]]\nsymbol = "a"\nto = "b"\nin = "src"\n', 8, "list", 'in = ["..."]'),
        ('[[rename]]\nsymbol = "a"\nto = "b"\nin = ["[z-a]"]\n', 8, "no gitignore pattern", "range"),
        ('[[rename]]\nsymbol = "a"\nto = "b"\nonly = ["a"]\n', 8, "no meaning", "remove"),
        ('[[rename]]\nsymbol = "a"\nto = "b"\nundecided = { skip = [] }\n', 8, "`skip`", "rename, keep"),
        ('[[rename]]\nstring = "a"\nto = "{func}"\n', 7, "`{func}`", "{function}"),
        ("[verify]\ntimeout = true\n", 6, "seconds", "600"),
    ],
)
def test_a_bad_rule_names_its_line_cause_and_remedy(tmp_path, text, line, cause, fix):
    (tmp_path / "renamer.toml").write_text(SOUND + text)

    with pytest.raises(RenamerError) as raised:
        load_rules(tmp_path)

    error = raised.value
    assert (error.path, error.line, error.status) == ("renamer.toml", line, 2)
    assert cause in error.cause
    assert fix in error.fix


def test_the_rules_file_beats_pyproject(tmp_path):
    (tmp_path / "pyproject.toml").write_text('[[tool.renamer.rename]]\nsymbol = "x"\nto = "y"\n')
    assert load_rules(tmp_path).renames[0].origin == "pyproject.toml:1"

    (tmp_path / "renamer.toml").write_text(SOUND)
    assert load_rules(tmp_path).renames[0].origin == "renamer.toml:1"


def test_rules_come_back_from_their_table(tmp_path):
    (tmp_path / "renamer.toml").write_text('exclude = ["./vendor/"]\n' + SOUND)

    again = rules_from_table(load_rules(tmp_path).table)

    assert [str(rule) for rule in again.renames] == ["symbol a -> b"]
    assert "vendor/x.h" in again.exclude
    assert "src/vendor/x.h" not in again.exclude
