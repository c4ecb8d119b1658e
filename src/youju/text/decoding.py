"""The one place where bytes become text."""

from charset_normalizer import from_bytes

from youju.errors import InputError

# What Chinese and English users' programs write. Left to choose among all code pages, the library takes short GBK
# for Korean and short cp1252 for Baltic.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "gb18030", "big5", "cp1252"]


def decode(data: bytes) -> str:
    """The text of a file, without a byte order mark and with "\\n" ending each line."""
    # A charset that the text names is not obeyed: documentation often speaks of other encodings than its own.
    # No language reaches the threshold: scoring by language only misleads on text that is mostly code.
    match = from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=0.5, language_threshold=2, preemptive_behaviour=False
    ).best()
    if match is None:
        raise InputError("it is not text in UTF-8, UTF-16, GBK, Big5 or Windows-1252; save it as UTF-8")
    return str(match).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
