import pytest

from renamer.report.positions import Locator


@pytest.mark.parametrize(
    ("before", "line", "column"),
    [
        (b"", 1, 1),
        (b"\xef\xbb\xbfint ", 1, 5),
        (b"a\r\n\tb ", 2, 4),
        ("// größe \N{ROCKET} ".encode(), 1, 12),
        ("// größe ".encode("latin-1"), 1, 10),
        (b"a\fb\n\n", 3, 1),
    ],
)
def test_columns_count_characters(before, line, column):
    assert Locator({"a": before + b"name\n"}).position("a", len(before)) == ("a", line, column)


def test_the_order_of_questions_does_not_matter():
    sources = {"a": "é x é x\né x".encode(), "b": b"x x"}
    places = [("a", 3), ("a", 8), ("b", 2), ("a", 13), ("a", 8), ("a", 3)]
    shared = Locator(sources)

    assert [shared.position(*at) for at in places] == [Locator(sources).position(*at) for at in places]


def test_a_long_line_is_cut_around_the_span():
    before, text, after = Locator({"a": b"x" * 5000 + b"name" + b"y" * 5000}).excerpt("a", 5000, 5004)

    assert (before, text, after) == ("…" + "x" * 100, "name", "y" * 100 + "…")
