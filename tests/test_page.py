"""The page for reviewers, in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from renamer.model import Edit, EditKind, Finding, Move, Plan
from renamer.report.page import render_page
from renamer.report.shapes import fold, word_diff
from renamer.rules.loader import rules_from_table
from renamer.verify.result import Check, Outcome, Verification

RULES = rules_from_table({"rename": [{"symbol": "old_name", "to": "new_name"}, {"path": "a.h", "to": "b.h"}]})
MARKUP = "</code></script><script>document.title='ran'</script><img src=x>&amp;{{ 1 }}"


def plan_of(sources, **more):
    """Every `old_name` is edited."""
    edits = [
        Edit(path, start, start + 8, b"new_name", EditKind.DOC if path.endswith(".md") else EditKind.CODE, 0)
        for path, data in sorted(sources.items())
        for start in range(len(data))
        if data.startswith(b"old_name", start)
    ]
    return Plan((), tuple(edits), {}, (), (), (), (), {}, sources)._replace(**more)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def show(browser, tmp_path):
    page = browser.new_page()
    trouble = []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or trouble.append(request.url))

    def show(plan, verification=None):
        (tmp_path / "page.html").write_text(render_page(plan, RULES, "project", verification), "utf-8")
        page.goto((tmp_path / "page.html").as_uri())
        return page

    yield show
    page.close()
    assert trouble == []


def shown(page):
    return [" ".join(text.split()) for text in page.locator("summary:visible .what").all_inner_texts()]


def test_filters(show):
    sources = {"one.cc": b"old_name(1);\nold_name(2);\n", "two.md": b"`old_name`\n", "three.cc": b"other\n"}
    left = Finding("three.cc", 0, "other", "is data", 0)
    page = show(plan_of(sources, moves=(Move("a.h", "b.h", 1),), left=(left,)))
    assert shown(page) == ["a.h → b.h", "old_name → new_name", "old_name → new_name", "is data"]

    page.check("[name=rule][value='1']")
    assert shown(page) == ["a.h → b.h"]
    page.check("[name=kind][value=doc]")
    assert page.is_visible("#nothing")
    page.check("[name=rule][value='0']")
    assert page.locator("h3:visible").all_inner_texts() == ["two.md"]
    page.check("[name=kind][value='']")
    page.fill("[name=text]", "(2)")
    assert page.locator(".row:visible code").all_inner_texts() == ["old_namenew_name(2);"]


def test_source_text_stays_text(show):
    path = MARKUP + ".cc"
    finding = Finding(path, 0, MARKUP, MARKUP, 0, fix=MARKUP)
    plan = plan_of(
        {path: f"{MARKUP} old_name".encode()}, undecided=(finding,), created={MARKUP: MARKUP.encode()}
    )

    page = show(plan, Verification(MARKUP, steps=(Check("build", Outcome.FAILED, MARKUP),)))

    assert page.title() == "Rename in project"
    assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
    assert page.text_content("#undecided mark") == MARKUP
    assert MARKUP in page.text_content("#verification")
    assert page.text_content("nav .bad") == "verification failed"


def test_20000_edits_read_as_two(show):
    data = b"x = Type::old_name;\n" * 39 + b"y.old_name();\n"
    page = show(plan_of({f"file{number}.cc": data for number in range(500)}))

    assert page.locator("summary .count").all_inner_texts() == ["19,500", "500"]
    page.fill("[name=text]", "file499")
    assert page.locator(".file:not([hidden]) .row:not([hidden])").count() == 40


def test_rare_shapes_fold_together():
    shapes = fold(plan_of({"a.cc": b"".join(b"Type%d::old_name;\n" % number for number in range(30))}))

    assert [shape.edits for shape in shapes] == [1, 1, 1, 1, 26]
    assert sum(len(shape.rows["a.cc"]) for shape in shapes) == 30


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("ClQuantizationLayer", "ClQuantizeLayer", ("Cl", "Quantization", "Quantize", "Layer")),
        ("kv/utils.h", "kv/kv_utils.h", ("kv/", "", "kv_", "utils.h")),
        ("a_a", "a", ("a", "_a", "", "")),
    ],
)
def test_word_diff(old, new, expected):
    assert word_diff(old, new) == expected
