"""Half a surrogate pair, as a text cut off inside an emoji has it. JSON can spell one; UTF-8 cannot."""

import re

_HALF_PAIR = re.compile("[\ud800-\udfff]")


def encodable(text: str) -> str:
    """The text with U+FFFD for each half. Offsets stay, and a text without any is the same object."""
    return text if text.isascii() else _HALF_PAIR.sub("\ufffd", text)
