"""Reads the file, or the standard input, that a verb was given."""

import sys
from pathlib import Path

from youju.errors import InputError
from youju.text.decoding import decode

STDIN = "-"
MAX_BYTES = 256 * 1024 * 1024


def read_text(name: str) -> str:
    shown = "standard input" if name == STDIN else name
    try:
        if name == STDIN:
            content = sys.stdin.buffer.read(MAX_BYTES + 1)
        else:
            with Path(name).expanduser().open("rb") as file:
                content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {shown}: {error.strerror}. Check the path.") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"Cannot read {shown}: it is larger than {MAX_BYTES >> 20} MB. Split it.")
    try:
        return decode(content)
    except InputError as error:
        raise InputError(f"Cannot read {shown}: {error}.") from None
