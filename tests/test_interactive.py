"""`apply -i`, through a real terminal, and the saving of its answers."""

import pytest
from command_line import Checkout

from renamer.answers import with_answers

RULES = """\
# Why we rename.
[[rename]]
symbol = "shop.Cart.total"  # the old name
to = "price"

# The next rule.
[[rename]]
symbol = "shop.Order"
to = "Purchase"
"""
FILES = {
    "renamer.toml": RULES,
    "shop.py": "class Cart:\n    def total(self): ...\n\n\nclass Order:\n    def total(self): ...\n",
    "a.py": "def bill(thing):\n    return thing.total()\n",
    "b [1].py": "def bill(thing):\n    return thing.total()\n",
    "c.py": "def bill(thing):\r\n    thing.total()\r\n    thing.total()\r\n",
}


@pytest.fixture
def checkout(tmp_path):
    return Checkout.create(tmp_path, FILES)


def test_answers_are_applied_and_saved(checkout):
    screen = checkout.on_terminal("apply", "-i", replies=["?", "r", "keep", "r", "k", "y"], NO_COLOR="1")

    assert "(1/4) a.py:2:18  total -> price" in screen
    assert "      1 | def bill(thing):\n>     2 |     return thing.total()\n" in screen
    assert "thing.price()" in checkout.read("a.py")
    assert checkout.read("b [1].py") == FILES["b [1].py"]
    assert checkout.read("c.py").endswith("thing.price()\r\n    thing.total()  # renamer: keep\r\n")
    saved = r'undecided = {keep = ["/b \\[1\\].py"], rename = ["/a.py"]}'
    assert checkout.read("renamer.toml") == RULES.replace('"price"\n', f'"price"\n{saved}\n')
    assert "ndecided" not in checkout.call("diff").stderr


def test_all_like_this(checkout):
    checkout.on_terminal("apply", "-i", replies=["k", "a", "r", "n"])

    assert [checkout.read(path).count("price") for path in ("a.py", "b [1].py", "c.py")] == [0, 1, 2]
    assert checkout.read("renamer.toml") == RULES


def test_quitting_writes_nothing(checkout):
    checkout.on_terminal("apply", "-i", replies=["r", "q"], status=1)

    assert checkout.status() == []


def test_answers_do_not_outlive_an_edit(checkout):
    def edit_and_answer():
        checkout.write({"a.py": "# a note\n" + FILES["a.py"]})
        return "r"

    assert "was edited" in checkout.on_terminal("apply", "-i", replies=["a", edit_and_answer], status=1)
    assert checkout.status() == [" M a.py"]


def test_input_that_ends_early_writes_nothing(checkout):
    assert "--undecided" in checkout.call("apply", "-i", stdin="r\n", status=1).stderr
    assert checkout.status() == []


@pytest.mark.parametrize("kept", ["thing.total() + \\\n        1", 'thing.total("""\n""")'])
def test_no_comment_goes_where_it_would_change_the_code(tmp_path, kept):
    source = f"def bill(thing):\n    thing.total()\n    {kept}\n"
    checkout = Checkout.create(tmp_path, {"renamer.toml": RULES, "shop.py": FILES["shop.py"], "a.py": source})

    assert "not saved" in checkout.call("apply", "-i", stdin="r\nk\ny\n").stderr
    assert checkout.read("a.py") == source.replace("total", "price", 1)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            '\ufeff[[rename]]\r\nto = "b"\r\n',
            '\ufeff[[rename]]\r\nto = "b"\r\nundecided = {keep = ["/x.py"]}\r\n',
        ),
        ('[[rename]]\nto = "b"', '[[rename]]\nto = "b"\nundecided = {keep = ["/x.py"]}\n'),
        (
            '[[tool.renamer.rename]]\nundecided = { keep = ["old/"] }  # why\n[tool.other]\n',
            '[[tool.renamer.rename]]\nundecided = { keep = ["old/", "/x.py"] }  # why\n[tool.other]\n',
        ),
        ('rename = [{to = "b"}]\n', 'rename = [{to = "b",undecided = {keep = ["/x.py"]}}]\n'),
    ],
)
def test_saving_leaves_the_rest_as_written(before, after):
    assert with_answers(before, {(0, "keep"): ["x.py"]}) == after
