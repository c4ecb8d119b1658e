"""Text that people cannot read and models can: base64, tag characters and variation selectors."""

import binascii
import re
from collections.abc import Iterator
from typing import NamedTuple

from youju.injection.reading import Reading

_DIGIT = "[A-Za-z0-9+/_-]"
_BASE64 = re.compile(rf"(?<!{_DIGIT})(?={_DIGIT}{{24}})(?:{_DIGIT}{{60,}}+\r?\n(?={_DIGIT}))*+{_DIGIT}++={{0,2}}")
_FROM_URL_SAFE = str.maketrans("-_", "+/", "\r\n=")
_TAGS = re.compile("[\U000e0001-\U000e007f][\U000e0001-\U000e007f\u200b-\u200d]{7,}")
_SELECTORS = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]{8,}")
_FROM_TAGS = {0xE0000 + code: chr(code) if 0x20 <= code < 0x7F else None for code in range(0x80)}


class Encoded(NamedTuple):
    start: int
    """In the source."""
    end: int
    encoding: str
    text: str


def encoded_texts(reading: Reading) -> Iterator[Encoded]:
    for run in _BASE64.finditer(reading.text):
        if text := _from_base64(run[0]):
            yield Encoded(*reading.original(*run.span()), "base64", text)
        elif "\n" in run[0] and (text := _from_base64(lines := run[0].rpartition("\n")[0].rstrip())):
            # The last line was the first word of what follows.
            yield Encoded(*reading.original(run.start(), run.start() + len(lines)), "base64", text)
    if len(reading.with_invisible) == len(reading.text):
        return
    for run in _TAGS.finditer(reading.with_invisible):
        yield Encoded(*reading.original_of_invisible(*run.span()), "tag_characters", run[0].translate(_FROM_TAGS))
    for run in _SELECTORS.finditer(reading.with_invisible):
        data = bytes(code - 0xFE00 if code <= 0xFE0F else code - 0xE0100 + 16 for code in map(ord, run[0]))
        yield Encoded(*reading.original_of_invisible(*run.span()), "variation_selectors", data.decode(errors="ignore"))


def _from_base64(digits: str) -> str | None:
    try:
        return binascii.a2b_base64(digits.translate(_FROM_URL_SAFE) + "==").decode()
    except ValueError:
        return None
