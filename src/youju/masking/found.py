"""What a search for sensitive text returns, and what takes its place."""

from typing import Literal, NamedTuple

MASK_OPENING = "[youju:"


class Sensitive(NamedTuple):
    """`text[start:end]` is a secret or a personal number; `pattern` names the rule that found it."""

    start: int
    end: int
    kind: Literal["secret", "personal"]
    pattern: str


def mask_for(pattern: str) -> str:
    return f"{MASK_OPENING}masked {pattern}]"
