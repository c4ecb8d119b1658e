"""A driver's values as a person would write them."""

import json
import math
from datetime import timedelta
from decimal import Decimal

NULL = "null"
_LONGEST_BINARY_ID = 16


def written(value: object) -> str | None:
    """None: it is binary data, with nothing to read."""
    match value:
        case None:
            return NULL
        case str():
            return value.strip()
        case bool():
            return "true" if value else "false"
        case float() if math.isfinite(value):
            return format(Decimal(repr(value)), "f").removesuffix(".0")
        case Decimal():
            return format(value, "f")
        case timedelta():
            return _clock(value)
        case bytes():
            return _identifier(value)
        case list() | dict():
            return _nested(value)
    return str(value)


def _clock(span: timedelta) -> str:
    """MySQL's TIME."""
    minutes, seconds = divmod(int(abs(span).total_seconds()), 60)
    return f"{'-' if span < timedelta() else ''}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"


def _identifier(data: bytes) -> str | None:
    """MySQL gives a BIT, or a packed UUID, as bytes."""
    if len(data) == 1:
        return str(data[0])
    return data.hex() if len(data) <= _LONGEST_BINARY_ID else None


def _nested(value: list[object] | dict[str, object]) -> str:
    if isinstance(value, list) and not any(isinstance(item, list | dict) for item in value):
        return ", ".join(filter(None, map(written, value)))
    return json.dumps(value, ensure_ascii=False, default=written)
