"""Seeded fuzzing of the C++ lexer and the rules loader."""

import json
import random

import pytest

from renamer.lang.cpp.lexer import masked
from renamer.model import RenamerError
from renamer.rules.loader import load_rules

CODE = (
    b"name",
    b"1'000",
    b"0xFF'AB",
    b"a / b",
    b"a * b",
    b"FOOR",
    b"\n#define M(x) x \\\n",
    b"\r\n",
    b"\xe9",
)
TEXT = (
    *(b"'a'", b"'\\''", b"'\"'", b"'\\\\'", b'"a\\"b"', b'"/*"', b'"\\\\"', b'"a\\\r\nb"'),
    *(b"/* ' \" // */", b"/**/", b"/***/"),
)
FRAGMENTS = (*b'" \' \\ // /* */ R" R"x( )x" ( ) # u8 1 a \0 \xff'.split(), b"\n", b"\r\n", b" ")


@pytest.mark.parametrize("seed", range(3))
def test_the_lexer_finds_exactly_the_text_that_was_put_in(seed):
    chance = random.Random(seed)
    for _ in range(1000):
        data, expected = b"", []
        for piece in chance.choices(CODE + TEXT, k=12):
            if piece in TEXT:
                expected.append((len(data), len(data) + len(piece)))
            data += piece + b" "
        assert masked(data) == expected, data


@pytest.mark.parametrize("seed", range(3))
def test_the_lexer_gives_ordered_spans_for_any_bytes(seed):
    chance = random.Random(seed)
    for _ in range(3000):
        data = b"".join(chance.choices(FRAGMENTS, k=chance.randrange(25)))
        bounds = [0, *(bound for span in masked(data) for bound in span), len(data)]
        assert bounds == sorted(bounds), data


STRINGS = [
    json.dumps(text)
    for text in (
        *(
            "",
            "a",
            "a::b",
            "a.b",
            "::",
            "_",
            "é",
            "a\0",
            "a\n",
            "rename",
            "snake_case",
            "function",
            "{function}",
        ),
        *("*", "**", "a/*", "/", "../x", "!", "\\", "[", "[z-a]", "{a,b}", "{a,", "{,}", "{a,b}" * 12),
    )
]
VALUES = [
    *STRINGS,
    *(f"[{text}]" for text in STRINGS),
    *("1", "nan", "true", "false", "1979-05-27", "[]", "[1]", "[[]]", "{}", "{keep = 1}", '{rename = ["a"]}'),
]
KINDS = ("path", "words", "symbol", "string")
KEYS = ("case", "in", "exclude", "only", "kind", "files", "strings", "alias", "function", "undecided", "path")


def rules_file(chance):
    def settings(keys, most):
        return "".join(
            f"{key} = {chance.choice(VALUES)}\n" for key in chance.sample(keys, chance.randint(0, most))
        )

    rule = f"[[rename]]\n{chance.choice(KINDS)} = {chance.choice(STRINGS)}\nto = {chance.choice(STRINGS)}\n"
    data = bytearray((settings(("exclude", "include-dirs", "verify"), 1) + rule + settings(KEYS, 2)).encode())
    if chance.random() < 0.15:
        data[chance.randrange(len(data))] = chance.randrange(256)
    return data


@pytest.mark.parametrize("seed", range(3))
def test_any_rules_file_is_usable_or_refused_with_a_remedy(tmp_path, seed):
    chance, loaded = random.Random(seed), 0
    for _ in range(1500):
        (tmp_path / "renamer.toml").write_bytes(data := rules_file(chance))
        try:
            rules = load_rules(tmp_path)
        except RenamerError as error:
            assert (error.status, error.path) == (2, "renamer.toml") and error.fix, data
            continue
        loaded += 1
        assert json.loads(json.dumps(rules.table)) == rules.table, "a commit can record it"
        for rule in rules.renames:
            for paths in (rules.exclude, rule.within, rule.exclude, rule.strings):
                assert "no/such" not in paths or paths.lines, data
    assert loaded > 20
