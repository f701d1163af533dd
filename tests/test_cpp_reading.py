"""The C++ analysis on damaged and extreme input, and its answers to the planner's other questions."""

import random

import pytest
from cases import FIXTURES, load_case, write_files

from renamer.lang.cpp.buffer import find_word
from renamer.lang.cpp.language import Cpp
from renamer.lang.cpp.lexer import regions
from renamer.lang.cpp.words import WORD
from renamer.lang.filetypes import language_of
from renamer.lang.hits import seek
from renamer.model import Place, RenamerError, Role
from renamer.repo.tree import Tree
from renamer.rules.loader import rules_from_table

SCRAPS = [*"(){}[]<>;,:*&=#.\"'~\n", "::", "->", "##", " template ", " struct ", " operator ", "\n#else\n"]


def analysis_of(root, files, jobs=1):
    write_files(root, files)
    tree = Tree(root, jobs)
    return tree, Cpp(tree, rules_from_table({}))


def damaged(data, chance):
    for _ in range(chance.randint(1, 6)):
        at = chance.randrange(len(data) + 1)
        scrap = chance.choice(SCRAPS).encode() if chance.random() < 0.6 else b""
        data = data[:at] + scrap + data[at + chance.randrange(8) :]
    return data


@pytest.mark.parametrize("seed", range(4))
def test_every_hit_in_damaged_code_gets_one_occurrence(seed, tmp_path):
    chance = random.Random(seed)
    for path in (path for path in FIXTURES if path.parent.name in ("cpp", "cuda", "symbols")):
        sources = {name: data for name, data in load_case(path).before.items() if language_of(name) == "cpp"}
        files = {name: damaged(data, chance) for name, data in sources.items()}
        tree, cpp = analysis_of(tmp_path / path.stem, files)
        sought = seek(
            tree, {word for data in files.values() for word in WORD.findall(data.decode("latin-1"))}
        )

        found = [each for each in cpp.bind(sought).occurrences if each.role is not Role.BUILT]

        hits = [(name, hit.start) for name, hits in sought.hits.items() for hit in hits]
        assert sorted((each.path, each.start) for each in found) == sorted(hits), files


@pytest.mark.parametrize(
    "expression",
    [
        "(" * 3000 + "box" + ")" * 3000,
        "box" + ".self()" * 3000,
        "TWICE(" * 40 + "box" + ")" * 40,
    ],
    ids=["brackets", "calls", "macros"],
)
def test_an_extreme_receiver_is_never_taken_for_another_class(expression, tmp_path):
    source = (
        "#define TWICE(x) (x, x)\n"
        "struct Box { int size; Box& self(); };\n"
        "struct Bag { int size; };\n"
        f"int Get(Box box) {{ return {expression}.size; }}\n"
    )
    tree, cpp = analysis_of(tmp_path, {"deep.cc": source.encode()})

    use = max(cpp.bind(seek(tree, ["size"])).occurrences, key=lambda found: found.start)

    assert "Box::size" in map(str, use.targets)
    assert len(use.targets) == 1 or use.guess


def test_a_template_that_branches_for_ever_ends(tmp_path):
    source = b"""
        template <class T> struct Wrap {};
        template <class T> auto Grow(T seed) { if (1) return Grow(Wrap<T>()); return Grow(&seed); }
        template <class T> struct Deep : Deep<Wrap<T>>, Deep<T*> { using Next = typename Deep<T**>::Next; };
        struct Box { int size; };
        int Get(Deep<Box>::Next next, Deep<Box> deep) { return Grow(Box()).size + next.size + deep.size; }
    """
    tree, cpp = analysis_of(tmp_path, {"grow.cc": source})

    uses = [found for found in cpp.bind(seek(tree, ["size"])).occurrences if found.role is Role.USE]

    assert [bool(found.guess) for found in uses] == [True, True, True]


def test_workers_give_the_same_occurrences(tmp_path):
    files = {"types.h": b"struct Box { int size; };\nstruct Bag { int size; };\n"}
    for number in range(40):
        uses = "box.size + bag.size + any.size + " * 15
        body = f"template <class T> int Sum{number}(Box box, Bag bag, T any) {{ return {uses}0; }}"
        files[f"use{number}.cc"] = f'#include "types.h"\n{body}\n'.encode()

    def occurrences(jobs):
        tree, cpp = analysis_of(tmp_path, files, jobs)
        return sorted(cpp.bind(seek(tree, ["size"])).occurrences)

    assert occurrences(1) == occurrences(3)


LIBRARY = b"""
namespace geo { inline namespace v1 { namespace {
enum Side { kLeft };
struct Base { int area(int scale); };
struct Shape : Base {
  /// Uses `scale` and `area`.
  int grow(int scale);
  int width;  ///< See `height`.
  int height;
};
using Form = Shape;
} } }
"""


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("geo::Side::kLeft", "geo::Side::kLeft"),
        ("geo::kLeft", "geo::Side::kLeft"),
        ("geo::v1::Shape", "geo::Shape"),
        ("geo::Form::area", "geo::Base::area"),
        ("geo::Form::grow::scale", "geo::Shape::grow::scale"),
    ],
)
def test_a_rule_may_use_any_spelling(written, meant, tmp_path):
    _, cpp = analysis_of(tmp_path, {"geo.h": LIBRARY})

    assert [str(symbol) for symbol in cpp.look_up(written.split("::"), None)] == [meant]


@pytest.mark.parametrize(
    ("name", "meant"),
    [("scale", "geo::Shape::grow::scale"), ("area", "geo::Base::area"), ("height", "geo::Shape::height")],
)
def test_a_comment_sees_what_it_documents(name, meant, tmp_path):
    _, cpp = analysis_of(tmp_path, {"geo.h": LIBRARY})
    comment = Place("geo.h", LIBRARY.index(f"`{name}`".encode()) + 1)

    assert [str(symbol) for symbol in cpp.look_up([name], comment)] == [meant]


def test_declared_names_hold_the_members_and_not_the_bases(tmp_path):
    _, cpp = analysis_of(tmp_path, {"geo.h": LIBRARY})

    names = cpp.declared_names(["geo.h"], ("geo", "Shape"))

    assert {"grow", "width", "height"} <= names
    assert "area" not in names


@pytest.mark.parametrize(
    ("source", "masked"),
    [
        (b"1'000'000 + 0xA'B + 'a'", [b"'a'"]),
        (b"else'\"' x", [b"'\"'"]),
        (b'u8R"x(a)")x" b', [b'"x(a)")x"']),
        (b'R""""(a"b)"""" c', [b'""""(a"b)""""']),
        (b"// a \\ \nb\nc", [b"// a \\ \nb"]),
        (b"#include <a//b.h>\n", []),
        (b"#error don't\nint a; /* b", [b"/* b"]),
    ],
)
def test_the_lexer_masks_comments_and_literals(source, masked):
    assert [source[start:end] for start, end, kind in regions(source) if kind != "directive"] == masked


def test_classes_nested_beyond_reason_are_refused_with_a_cause(tmp_path):
    source = "".join(f"struct Level{depth} {{" for depth in range(900)) + "int size;" + "};" * 900
    tree, cpp = analysis_of(tmp_path, {"deep.h": source.encode()})

    with pytest.raises(RenamerError, match="too deep"):
        cpp.bind(seek(tree, ["size"]))


def test_the_empty_name_of_the_global_namespace_is_found_nowhere():
    assert find_word("{ return ::io::size; }", "", 0, 22) == -1
