"""Secrets that their shape gives away: see formats.toml."""

import re
from collections.abc import Iterator
from functools import cache

from youju.masking.found import Sensitive
from youju.masking.patterns import pattern, tables
from youju.masking.values import is_placeholder, looks_random

_LOOK_BACK = 200
_INSIDE_WORD = re.compile(r"(?<=[A-Za-z0-9])(?<!\\[nrt])(?<!%[0-9A-F]{2})(?<!\\u[0-9a-fA-F]{4})[A-Za-z0-9]")
_FILLER = re.compile(r"(?i)x{6}|0{12}|example|your[_-]")


@cache
def formats_by_start() -> dict[str, list[str]]:
    by_start: dict[str, list[str]] = {}
    for name, rule in tables("formats").items():
        for start in rule["starts"]:
            by_start.setdefault(start, []).append(name)
    return by_start


def formatted_secrets(text: str, place: int, start: str, read_to: dict[str, int]) -> Iterator[Sensitive]:
    """The secrets of the formats that begin with `start`, which stands at `place`.

    `read_to` keeps how far each format has matched, so that a long run of one prefix is read once.
    """
    if _INSIDE_WORD.match(text, place):
        return
    for name in formats_by_start().get(start, ()):
        if place < read_to.get(name, 0) or not (match := pattern("formats", name, "pattern").match(text, place)):
            continue
        read_to[name] = match.end()
        rule = tables("formats")[name]
        if "before" in rule:
            before = pattern("formats", name, "before").search(text, max(0, place - _LOOK_BACK), place)
            if not before:
                continue
            match = before if before.lastgroup else match
        value = match[match.lastgroup or 0]
        stands_in = (
            is_placeholder(value) if name.endswith("password") else name != "private_key" and _FILLER.search(value)
        )
        if not stands_in and (not rule.get("varied") or looks_random(value)):
            yield Sensitive(*match.span(match.lastgroup or 0), "secret", name)
