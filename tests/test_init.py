"""`renamer init`."""

import json
import re
import tomllib

import pytest
from command_line import Checkout

SOURCES = ["src/ring_buffer.cc", "src/ring_buffer.h", "src/log.cc", "src/text_io.cc", "src/HashMap.cc"]
SOURCES += ["gui/MainWindow.cpp", "gui/Menu.cpp", "gui/ToolBar.cpp"]
SOURCES += [
    "third_party/zlib/BadName.c",
    "py/_vendor/six.py",
    "libs/fmt/LICENSE",
    "libs/fmt/fmt.h",
    "src/extern/a.h",
]


def test_what_it_finds(tmp_path):
    checkout = Checkout.create(tmp_path, dict.fromkeys([*SOURCES, "Makefile"], ""))

    checkout.call("init", folder="src")

    text = checkout.read("renamer.toml")
    assert tomllib.loads(text) == {
        "exclude": ["/py/_vendor/", "/third_party/"],
        "verify": {"build": "make -j4"},
    }
    assert '# "/libs/fmt/",  # has a licence of its own' in text
    assert '# Wholly PascalCase already: 1 folder\n#   "gui"' in text
    assert "no [[rename]] rule yet" in checkout.call("diff").stderr


def test_a_suggestion_works_once_uncommented(tmp_path):
    checkout = Checkout.create(tmp_path, dict.fromkeys(SOURCES, ""))
    checkout.call("init")
    suggestion = re.search(r"# \[\[rename\]\]  # 4 of 5 files fit\n(# .*\n)+", checkout.read("renamer.toml"))[
        0
    ]

    checkout.write({"renamer.toml": re.sub("(?m)^# ", "", suggestion)})

    moves = json.loads(checkout.call("diff", "--format", "json").stdout)["moves"]
    assert [(move["from"], move["to"]) for move in moves] == [("src/HashMap.cc", "src/hash_map.cc")]


def test_odd_names_cannot_escape_their_comment(tmp_path):
    folder = 'a"\nexclude = 1\n\udce9'
    checkout = Checkout.create(tmp_path, {f"{folder}/{path}": "" for path in SOURCES[:8]})

    checkout.call("init")

    assert tomllib.loads(checkout.read("renamer.toml")) == {"exclude": [], "verify": {}}


@pytest.mark.parametrize("files", [{"renamer.toml": "# mine\n"}, {"pyproject.toml": "[tool.renamer]\n"}])
def test_existing_rules_are_not_overwritten_or_hidden(tmp_path, files):
    checkout = Checkout.create(tmp_path, files)

    checkout.call("init", status=1)
    checkout.call("init", "-r", *files, status=1)

    assert checkout.status() == []
