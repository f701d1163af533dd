"""The words of a name, and the case styles that join them."""

CASES = ("PascalCase", "camelCase", "snake_case", "kebab-case", "UPPER_CASE")
SEPARATORS = "_- "
_LONGEST_ACRONYM = 4


def starts_word(name: str, index: int) -> bool:
    """Whether a capital begins a new word here: `foo|Bar`, `TLS|Key`, `Sha256|Key`."""
    if not name[index].isupper():
        return False
    return not name[index - 1].isupper() or name[index + 1 : index + 2].islower()


def split_words(name: str) -> list[str]:
    words, start = [], 0
    for index, letter in enumerate(name):
        if letter in SEPARATORS:
            words.append(name[start:index])
            start = index + 1
        elif index > start and starts_word(name, index):
            words.append(name[start:index])
            start = index
    return [word for word in (*words, name[start:]) if word]


def to_case(name: str, case: str) -> str:
    """The name in one of `CASES`, with its leading and trailing underscores. One that conforms stays."""
    core = name.strip("_")
    words = split_words(core)
    if not words:
        return name
    if case in ("PascalCase", "camelCase"):
        shouted = core.isupper() and len(words) > 1 and not core.isalnum()
        words = [word.capitalize() if shouted else word[0].upper() + word[1:] for word in words]
        if case == "camelCase":
            words[0] = words[0].lower()
        styled = "".join(words)
        if styled.isupper() and styled.isalpha() and len(styled) > _LONGEST_ACRONYM:
            styled = styled.capitalize()
    elif case == "UPPER_CASE":
        styled = core.replace("-", "_").replace(" ", "_") if core.isupper() else "_".join(words).upper()
    else:
        separator = "-" if case == "kebab-case" else "_"
        conforms = core == core.lower() and not any(
            mark in core for mark in SEPARATORS.replace(separator, "")
        )
        styled = core if conforms else separator.join(words).lower()
    lead = len(name) - len(name.lstrip("_"))
    return name[:lead] + styled + name[lead + len(core) :]
