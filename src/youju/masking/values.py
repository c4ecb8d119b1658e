"""Whether a value could be a secret, or only stands where one would."""

import re
from functools import cache

from youju.masking.patterns import pattern, tables

_RUNS = re.compile(r"[A-Z]?[a-z]++|[A-Z]++|[0-9]++")
_WORDS = re.compile(r"[a-z]++")


@cache
def _word_list(key: str) -> frozenset[str]:
    return frozenset(tables("names")["values"][key].split())


def is_placeholder(value: str) -> bool:
    return value.lower() in _word_list("words") or bool(pattern("names", "values", "placeholder").search(value))


def is_prose(value: str) -> bool:
    if not value.isascii() or not _word_list("prose").isdisjoint(_WORDS.findall(value.lower())):
        return True
    return not (value.islower() or any(map(str.isdigit, value)))


def looks_random(value: str) -> bool:
    """Unlike a name, whose runs of letters are words: it changes often between digits, capitals and small letters."""
    runs = _RUNS.findall(value)
    digits = sum(map(str.isdigit, runs))
    if digits >= 3 or any(len(run) >= 6 and run.isdigit() for run in runs):
        return True
    length = sum(map(len, runs))
    if digits and length > 8 * len(runs) > 8:
        return True
    return len(runs) >= 5 and length < 3.2 * len(runs) and not (value.islower() or value.isupper())
