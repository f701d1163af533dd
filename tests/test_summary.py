"""What the summary shows, and what it keeps for `-v`."""

from command_line import Checkout

RULES = """
[[rename]]
symbol = "geo::area_of"
to = "surface"

[[rename]]
symbol = "geo::side_of"
to = "edge"
"""
SOURCE = """
namespace geo { int surface(); int side_of(); }
namespace land { int area_of(); }
int total() { return land::area_of() + geo::side_of(); }
"""


def test_what_a_done_rule_leaves_takes_one_line(tmp_path):
    checkout = Checkout.create(tmp_path, {"renamer.toml": RULES, "a.cc": SOURCE})

    brief, full = checkout.call("diff").stderr, checkout.call("diff", "-v").stderr

    assert "2 by rules with nothing to change" in brief
    assert "a.cc:3" not in brief
    assert "a.cc:3" in full
