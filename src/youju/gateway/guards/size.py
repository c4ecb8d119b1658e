"""Withholds a result that is too long to check."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from youju.gateway.guards.base import Call, Guard, Reply
from youju.gateway.guards.contents import is_media

MOST_CHARACTERS = 10_000_000
"""For the texts together, and for the structured content, which often repeats them. No model's context holds it."""
DEEPEST = 200
_AROUND_A_VALUE = 4
"""Its quotes and separators, or the digits of a number."""


class SizeGuard(Guard):
    def after(self, call: Call, reply: Reply) -> Reply:
        if (size := sum(map(len, reply.texts))) > MOST_CHARACTERS:
            excess: str | None = f"it has {size:,} characters of text, and the limit is {MOST_CHARACTERS:,}"
        else:
            excess = _excess_of(reply.structured)
        if not excess:
            return reply
        advice = "Ask for a part of it, with a range, a filter or a page." if not call.is_write else "Do not repeat it."
        reason = f"The call ran, but its result is too large to check: {excess}. {advice}"
        return replace(reply, withheld=reason, findings=(*reply.findings, {"rule": "too_large", "message": excess}))


def _excess_of(structured: Any) -> str | None:
    """Stops at the limit, however much lies beyond it."""
    size = 0
    pending = [([structured], 0)]
    while pending:
        values, depth = pending.pop()
        if depth > DEEPEST:
            return f"its structured content nests more than {DEEPEST} deep"
        size += _AROUND_A_VALUE * len(values)
        for value in values:
            if isinstance(value, str):
                size += len(value)
            elif isinstance(value, list | tuple):
                pending.append((list(value), depth + 1))
            elif isinstance(value, Mapping):
                pending.append(([*value, *(value[key] for key in value if not is_media(value, key))], depth + 1))
            if size > MOST_CHARACTERS:
                return f"its structured content has more than {MOST_CHARACTERS:,} characters, which is the limit"
    return None
