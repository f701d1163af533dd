"""The JSON Schema accepts the shapes that the loader accepts, and no others."""

import json
from contextlib import suppress

import pytest
from jsonschema import Draft7Validator

from renamer.model import RenamerError
from renamer.rules.loader import rules_from_table
from renamer.rules.validation import RULE_KEYS, TOP_KEYS, VERIFY_KEYS
from renamer.schema import schema_text

VALIDATOR = Draft7Validator(json.loads(schema_text()))
VALUES = ["keep", "snake_case", "method", True, 3, ["a"], [1], {"keep": ["a"]}, {"other": ["a"]}]
EVERY_KEY = sorted({key for keys in RULE_KEYS.values() for key in keys} | {"unknown"})


def loads(table):
    with suppress(RenamerError):
        return bool(rules_from_table(table))
    return False


def test_it_is_a_valid_schema():
    Draft7Validator.check_schema(VALIDATOR.schema)


@pytest.mark.parametrize("kind", RULE_KEYS)
def test_rules(kind):
    bases = {kind.value: "old"}, {kind.value: "old", "to": "new"}
    tables = [{"rename": [base | {key: value}]} for base in bases for key in EVERY_KEY for value in VALUES]

    assert any(map(loads, tables))
    assert [table for table in tables if VALIDATOR.is_valid(table) != loads(table)] == []


def test_settings():
    tables = [{key: value} for key in (*TOP_KEYS, "unknown") for value in VALUES]
    tables += [{"verify": {key: value}} for key in (*VERIFY_KEYS, "unknown") for value in VALUES]

    assert [table for table in tables if VALIDATOR.is_valid(table) != loads(table)] == []
