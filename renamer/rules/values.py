"""The bytes that a name or a string's value is written as."""


def spellings(name: str) -> set[bytes]:
    """The name in UTF-8 and, where that differs and is possible, in Latin-1."""
    return {name.encode(), name.encode("latin-1") if max(name, default="") <= "\xff" else name.encode()}


def value_spellings(value: str) -> set[bytes]:
    """The value as it stands in a raw literal, and between either kind of quote."""
    return set().union(*map(spellings, (value, escaped(value, '"'), escaped(value, "'"))))


def escaped(value: str, quote: str) -> str:
    return value.translate(
        str.maketrans({"\\": "\\\\", quote: "\\" + quote, "\n": "\\n", "\t": "\\t", "\r": "\\r"})
    )
