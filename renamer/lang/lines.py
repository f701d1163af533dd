"""The line around a byte offset."""


def line_start(data: bytes, offset: int) -> int:
    return data.rfind(b"\n", 0, offset) + 1


def line_end(data: bytes, offset: int) -> int:
    """Just before the line's own ending."""
    end = data.find(b"\n", offset)
    return len(data) if end < 0 else end - (data[end - 1 : end] == b"\r")


def line_before(data: bytes, offset: int) -> bytes:
    return data[line_start(data, offset) : offset]


def line_number(data: bytes, offset: int) -> int:
    """From 1."""
    return data.count(b"\n", 0, offset) + 1


def newline_at(data: bytes, offset: int) -> bytes:
    """The ending of this line; for a last line that has none, that of the one before."""
    end = data.find(b"\n", offset)
    end = end if end >= 0 else data.rfind(b"\n")
    return b"\r\n" if end > 0 and data[end - 1 : end] == b"\r" else b"\n"
