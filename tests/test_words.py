import random

import pytest

from renamer.rules.loader import rules_from_table
from renamer.rules.styles import CASES, split_words, to_case
from renamer.rules.words import replace_words, reword, word_needles


def words_rules(*pairs):
    return rules_from_table({"rename": [{"words": old, "to": new} for old, new in pairs]}).renames


@pytest.mark.parametrize(
    ("old", "new", "name", "expected"),
    [
        ("KeyStore", "SecretVault", "keyStore", "secretVault"),
        ("KeyStore", "SecretVault", "KEY_STORE_SLOTS", "SECRET_VAULT_SLOTS"),
        ("KeyStore", "SecretVault", "key-store-main.cc", "secret-vault-main.cc"),
        ("KeyStore", "SecretVault", "TLSKeyStore", "TLSSecretVault"),
        ("KeyStore", "SecretVault", "MonkeyStore", "MonkeyStore"),
        ("KeyStore", "SecretVault", "keystore", "keystore"),
        ("Key", "Token", "Sha256Key", "Sha256Token"),
        ("KeyStore", "SecretVault", "keyStore2", "secretVault2"),
        ("float", "real", "float32", "float32"),
        ("Sha", "Hash", "Sha256Key", "Sha256Key"),
        ("utils", "store_utils", "utils", "store_utils"),
        ("utils", "store_utils", "utilsCache", "storeUtilsCache"),
        ("utils", "store_utils", "UTILS", "STORE_UTILS"),
        ("utils", "store_utils", "store_utils_ready", "store_utils_ready"),
        ("utils", "StoreUtils", "utils", "storeUtils"),
        ("utils", "StoreUtils", "init_utils", "init_store_utils"),
        ("dag_engine", "engine", "DAGEngine", "Engine"),
        ("tls", "ssl", "TLSKey", "SSLKey"),
        ("TLS", "SSL", "TlsKey", "SslKey"),
        ("Gpu", "GPU", "GpuBuffer", "GPUBuffer"),
        ("Gpu", "GPU", "gpu_buffer", "gpu_buffer"),
        ("conv2d", "convolve", "Conv2DLayer", "ConvolveLayer"),
        ("ElementWise", "Elementwise", "element_wise_add", "elementwise_add"),
    ],
)
def test_each_style_keeps_itself(old, new, name, expected):
    (rule,) = words_rules((old, new))
    assert replace_words(rule, name) == expected
    assert name == expected or any(needle in name.encode() for needle in word_needles(old))


def test_rules_act_at_once():
    assert reword(words_rules(("left", "right"), ("right", "left")), "left_to_right").name == "right_to_left"


def test_rules_that_want_the_same_words_disagree():
    assert reword(words_rules(("row_count", "rows"), ("count", "total")), "row_count").disagree == (0, 1)


@pytest.mark.parametrize(
    ("name", "case", "expected"),
    [
        ("ParseXMLHeader", "snake_case", "parse_xml_header"),
        ("__rowCount_", "snake_case", "__row_count_"),
        ("conv2d_nchw", "PascalCase", "Conv2dNchw"),
        ("MAX_ROWS", "camelCase", "maxRows"),
        ("XMLParser", "PascalCase", "XMLParser"),
        ("rowCount", "UPPER_CASE", "ROW_COUNT"),
        ("RowCount", "kebab-case", "row-count"),
    ],
)
def test_case(name, case, expected):
    assert to_case(name, case) == expected


def test_a_second_conversion_changes_nothing():
    generator = random.Random(1)
    pieces = ["row", "Row", "XML", "a", "B", "_", "2", "2d", "count"]
    for _ in range(2000):
        name = "".join(generator.choices(pieces, k=generator.randint(1, 6)))
        for case in CASES:
            once = to_case(name, case)
            assert to_case(once, case) == once, (name, case)
            assert "".join(split_words(once)).lower() == "".join(split_words(name)).lower()
