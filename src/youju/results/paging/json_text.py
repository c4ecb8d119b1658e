"""JSON that is read and written again with its numbers as they were spelt: 1.10 is not 1.1 on an invoice."""

import json
import re
from typing import Any, Self

from youju.text.json_values import parsed

_SPACE = re.compile(r"[\s\ufeff]*")


class _Spelt(float):
    spelling: str

    def __new__(cls, spelling: str) -> Self:
        number = super().__new__(cls, spelling)
        number.spelling = spelling
        return number


_DECODER = json.JSONDecoder(parse_float=_Spelt, strict=False)


def values_in(text: str) -> list[Any]:
    """The objects and lists that stand one after another in a text. None at all if it holds anything else."""
    values, place = [], _after_space(text, 0)
    while place < len(text):
        if text[place] not in "[{":
            return []
        try:
            value, place = _DECODER.raw_decode(text, place)
        except (ValueError, RecursionError):
            literal = parsed(text)
            return [literal] if isinstance(literal, dict | list) else []
        values.append(value)
        place = _after_space(text, place)
    return values


def dumped(value: Any) -> str:
    if isinstance(value, _Spelt):
        return value.spelling
    if isinstance(value, dict):
        return "{" + ", ".join([f"{dumped(str(key))}: {dumped(inner)}" for key, inner in value.items()]) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(dumped, value)) + "]"
    return json.dumps(value, ensure_ascii=False, default=str)


def with_part(value: Any, path: tuple[Any, ...], part: Any) -> Any:
    """A copy of the value with another part at the end of the path."""
    if not path:
        return part
    copy = value.copy()
    copy[path[0]] = with_part(value[path[0]], path[1:], part)
    return copy


def _after_space(text: str, place: int) -> int:
    space = _SPACE.match(text, place)
    return space.end() if space else place
