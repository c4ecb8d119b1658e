"""The data in a text that is JSON or a Python literal, as tool results often are."""

import ast
import json
from collections.abc import Iterator

from youju.text.caching import text_cache

Path = tuple[str | int, ...]

# Python's own parser takes about a hundred times the text's size in memory.
_LONGEST_LITERAL = 200_000


@text_cache
def parsed(text: str) -> object | None:
    """The text's value, or None if it has none. Callers share the value, and must not change it."""
    text = text.strip()
    try:
        value: object = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return _literal(text)
    return value


def _literal(text: str) -> object | None:
    if len(text) > _LONGEST_LITERAL or text[:1] + text[-1:] not in ("{}", "[]", "()"):
        return None
    try:
        return _as_json(ast.literal_eval(text))
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return None


def _as_json(value: object) -> object:
    if isinstance(value, dict):
        return {str(key): _as_json(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(inner) for inner in value]
    return value if value is None or isinstance(value, str | int | float) else str(value)


def leaves(value: object) -> Iterator[tuple[Path, object]]:
    """Every string, number, boolean and null in the value, in order, with the keys and positions that lead to it."""
    pending: list[tuple[Path, object]] = [((), value)]
    while pending:
        path, inner = pending.pop()
        if isinstance(inner, dict):
            pending.extend(((*path, key), inner[key]) for key in reversed(inner))
        elif isinstance(inner, list):
            pending.extend(((*path, place), inner[place]) for place in reversed(range(len(inner))))
        else:
            yield path, inner
