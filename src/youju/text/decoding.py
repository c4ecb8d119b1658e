"""The one place where bytes become text."""

from youju.errors import InputError

# What Chinese and English users' programs write, strictest first. Guessing by statistics instead misreads short files,
# such as a GBK config with one Chinese path.
_ENCODINGS = ["utf-8", "gbk", "cp950", "gb18030", "cp1252"]


def decode(data: bytes, *, keep_line_ends: bool = False) -> str:
    """The text of a file, without a byte order mark and, unless they are kept, with "\\n" ending each line."""
    from bs4.dammit import UnicodeDammit

    text = UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup or "" if data else ""
    text = text.rstrip("\0")
    if text.count("\0") > 2 + len(text) // 1000:  # a log may have a stray one
        raise InputError("it is not text in UTF-8, UTF-16, GBK, Big5 or Windows-1252; save it as UTF-8")
    return text if keep_line_ends else text.replace("\r\n", "\n").replace("\r", "\n")
