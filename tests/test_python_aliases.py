"""Aliases of Python names, judged by running callers that were written before the rename."""

import subprocess
import sys

import pytest
from cases import read_files, write_files

from renamer.pipeline import make_plan
from renamer.repo.tree import Tree
from renamer.rules.loader import rules_from_table

SHOP = {
    "shop/__init__.py": "from . import tax\nfrom .cart import *\nfrom .tax import RATE, Region, rate_for\n\n"
    '__all__ = ["RATE", "Region", "rate_for", "tax", "Cart", "checkout"]\n',
    "shop/tax.py": '''"""Taxes."""
import enum
import functools

RATE = 10


class Region(enum.Enum):
    NORTH = 1


def rate_for(region, *, reduced=False):
    return RATE // (2 if reduced else 1)


@functools.cache
def table():
    return [RATE]


if __name__ == "__main__":
    print("rate", rate_for(None))
''',
    "shop/cart.py": """from . import tax


class Cart:
    LIMIT = 5

    def __init__(self):
        self.items = [1]

    def total(self):
        return sum(self.items) + tax.RATE

    @property
    def size(self):
        return len(self.items)

    @classmethod
    def empty(cls):
        return cls()

    @staticmethod
    def fee(times):
        return 2 * times


class Basket(Cart):
    def total(self):
        return 0


def checkout(cart):
    return 1
""",
    "shop/pay/__init__.py": "from .card import Card\n",
    "shop/pay/card.py": "class Card:\n    pass\n",
    "shop/pay/cash.py": "COINS = 3\n",
}


def plan_for(root, *rules):
    return make_plan(Tree(root), rules_from_table({"rename": [rule | {"alias": True} for rule in rules]}))


def rename(root, *rules):
    plan = plan_for(root, *rules)
    assert not plan.blocked, (plan.conflicts, plan.undecided)
    write_files(root, plan.edited_contents())
    for move in plan.moves:
        write_files(root, {move.new: (root / move.old).read_bytes()})
        (root / move.old).unlink()
    write_files(root, plan.created)
    again = plan_for(root, *rules)
    assert not again.changes_anything and not again.blocked


def run(root, *arguments, warnings="default"):
    command = [sys.executable, "-B", "-W", f"{warnings}::DeprecationWarning", *arguments]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def assert_deprecated(root, code):
    """The caller works, and the warning points at it."""
    assert "<string>:1: DeprecationWarning" in run(root, "-c", code).stderr


@pytest.mark.parametrize(
    ("symbol", "new", "caller"),
    [
        ("tax.rate_for", "rate", "from shop.tax import rate_for; assert rate_for(0, reduced=True) == 5"),
        ("tax.rate_for", "rate", "import shop; assert shop.rate_for(0) == 10"),
        ("tax.rate_for", "rate", "from shop import *; assert rate_for(0) == 10"),
        ("cart.checkout", "settle", "from shop import *; assert checkout(0) == 1"),
        ("tax.table", "rates", "from shop.tax import table; table.cache_clear()"),
        ("tax.RATE", "PERCENT", "from shop import RATE; assert RATE == 10"),
        ("tax.RATE", "PERCENT", "from shop.tax import *; assert RATE == PERCENT == 10"),
        ("tax.Region", "Zone", "import shop; assert shop.Region is shop.tax.Region is shop.Zone"),
        ("tax.Region.NORTH", "UP", "from shop import Region as R; assert [R.NORTH] == list(R) == [R.UP]"),
        ("cart.Cart", "Trolley", "from shop import *; assert isinstance(Trolley(), Cart)"),
        ("cart.Cart.total", "price", "from shop.cart import *; assert Basket().total() < Cart().total()"),
        ("cart.Cart.size", "count", "from shop import Cart; assert Cart().size == 1"),
        ("cart.Cart.empty", "blank", "from shop.cart import Basket; assert type(Basket.empty()) is Basket"),
        ("cart.Cart.fee", "charge", "from shop import Cart; assert Cart.fee(2) == Cart().fee(2) == 4"),
        ("cart.Cart.LIMIT", "MOST", "from shop import Cart; assert Cart.LIMIT == Cart().LIMIT == 5"),
        (
            "cart.Cart.items",
            "goods",
            "from shop import Cart; c = Cart(); c.items = [2]; assert c.goods == [2]",
        ),
    ],
)
def test_old_callers_of_a_name_work_and_are_warned(tmp_path, symbol, new, caller):
    write_files(tmp_path, SHOP)

    rename(tmp_path, {"symbol": f"shop.{symbol}", "to": new})

    assert_deprecated(tmp_path, caller)
    run(tmp_path, "-c", "import shop; shop.cart.Basket().__class__", warnings="error")
    assert run(tmp_path, "shop/tax.py", warnings="error").stdout == "rate 10\n"


@pytest.mark.parametrize(
    ("old", "new", "caller"),
    [
        ("tax.py", "levy.py", "import shop.tax, shop.levy; assert shop.tax is shop.levy"),
        ("tax.py", "levy.py", "from shop.tax import RATE"),
        ("tax.py", "pay/levy.py", "import shop; assert shop.tax.RATE == 10"),
        ("pay", "money", "from shop.pay.card import Card; from shop import money; assert money.Card is Card"),
        ("pay", "money", "from shop.pay import *; from shop.pay import cash; assert Card and cash.COINS"),
    ],
)
def test_old_importers_of_a_module_work_and_are_warned(tmp_path, old, new, caller):
    write_files(tmp_path, SHOP)

    rename(tmp_path, {"path": f"shop/{old}", "to": f"shop/{new}"})

    assert_deprecated(tmp_path, caller)
    run(tmp_path, "-c", "import shop", warnings="error")


def test_a_moved_script_still_runs_by_its_old_name(tmp_path):
    write_files(tmp_path, {"tools/report.py": 'if __name__ == "__main__":\n    print("done")\n'})

    rename(tmp_path, {"path": "tools/report.py", "to": "tools/summary.py"})

    assert run(tmp_path, "tools/report.py").stdout == run(tmp_path, "-m", "tools.report").stdout == "done\n"


def test_a_later_alias_joins_an_earlier_one(tmp_path):
    write_files(tmp_path, SHOP)

    rename(tmp_path, {"symbol": "shop.tax.RATE", "to": "PERCENT"})
    rename(tmp_path, {"symbol": "shop.tax.Region", "to": "Zone"})

    assert_deprecated(tmp_path, "from shop.tax import *; assert RATE and Region is Zone")


@pytest.mark.parametrize(
    ("rule", "stale", "mended"),
    [
        (
            {"symbol": "shop.tax.rate_for", "to": "rate"},
            "from shop import rate_for\n",
            "from shop import rate\n",
        ),
        ({"symbol": "shop.tax.Region", "to": "Zone"}, "from shop import Region\n", "from shop import Zone\n"),
        ({"path": "shop/tax.py", "to": "shop/levy.py"}, "import shop.tax\n", "import shop.levy\n"),
    ],
)
def test_a_new_use_of_an_alias_is_still_renamed(tmp_path, rule, stale, mended):
    write_files(tmp_path, SHOP)
    rename(tmp_path, rule)
    write_files(tmp_path, {"late.py": stale})

    assert plan_for(tmp_path, rule).edited_contents() == {"late.py": mended.encode()}


def test_line_ends_and_tabs_are_the_files_own(tmp_path):
    write_files(tmp_path, {"cart.py": "class Cart:\r\n\tdef total(self):\r\n\t\treturn 1"})

    rename(tmp_path, {"symbol": "cart.Cart.total", "to": "price"})

    text = read_files(tmp_path)["cart.py"]
    assert b"    " not in text and text.count(b"\n") == text.count(b"\r\n") and not text.endswith(b"\n")
    assert_deprecated(tmp_path, "import cart; assert cart.Cart().total() == 1")


def test_every_line_that_spells_the_old_name_is_kept(tmp_path):
    write_files(tmp_path, SHOP | {"shop/tax.pyi": "def rate_for(region: object) -> int: ...\n"})

    rename(
        tmp_path,
        {"symbol": "shop.tax.rate_for", "to": "rate"},
        {"symbol": "shop.cart.Cart.LIMIT", "to": "MOST"},
    )

    lines = [line for data in read_files(tmp_path).values() for line in data.decode().splitlines()]
    spelling = [line for line in lines if "rate_for" in line or "LIMIT" in line]
    assert "rate_for = rate  # renamer: keep" in spelling
    assert all(line.endswith("# renamer: keep") for line in spelling)


@pytest.mark.parametrize(
    ("source", "rules", "reason"),
    [
        ("def fit(steps):\n    return steps\n", [("m.fit.steps", "rounds")], "parameter"),
        ("import dataclasses\n@dataclasses.dataclass\nclass P:\n    x: int\n", [("m.P.x", "y")], "keyword"),
        ("LEFT = 1\nRIGHT = 2\n", [("m.LEFT", "RIGHT"), ("m.RIGHT", "LEFT")], "reuses"),
    ],
)
def test_an_impossible_alias_is_refused(tmp_path, source, rules, reason):
    write_files(tmp_path, {"m.py": source})

    plan = plan_for(tmp_path, *({"symbol": old, "to": new} for old, new in rules))

    assert plan.conflicts and all(reason in conflict.reason for conflict in plan.conflicts)


def test_words_alias_a_module_and_what_it_declares_at_once(tmp_path):
    source = (
        "from __future__ import annotations\n\n\nclass JobQueue:\n    __slots__ = ('last_job',)\n\n"
        "    class JobInfo:\n        job_kind = 1\n\n"
        "    async def next_job(self):\n        job = 1\n        return job\n"
    )
    write_files(tmp_path, {"kit/__init__.py": "", "kit/job_queue.py": source})

    rename(tmp_path, {"words": "job", "to": "task"})

    assert_deprecated(
        tmp_path,
        "import asyncio; from kit.job_queue import JobQueue as Q; q = Q(); q.last_job = 1; "
        "assert q.last_task == asyncio.run(q.next_job()) == Q.JobInfo.job_kind",
    )
