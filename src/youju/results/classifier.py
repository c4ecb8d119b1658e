"""Chooses how to read a result, and points at the words that decided."""

import re

from youju.results.fields import read_value
from youju.results.outcome import FOUND, Outcome, Reason
from youju.results.wording import read_wording
from youju.text.caching import text_cache
from youju.text.json_values import parsed

_LONGEST_PARSED = 1_000_000
_LONGEST_QUOTE = 120
_DATA = re.compile(r'\s*[\[{"]')


@text_cache
def classify(text: str, *, is_error: bool = False) -> Outcome:
    """Whether a tool's result, in Chinese or English, as text or JSON, is found, empty, partial and so on.

    `is_error` is the transport's own mark, which is believed. JSON of over a million characters is read as text.
    """
    outcome = _read(text)
    if is_error and outcome.status != "failed":
        return Outcome("error", 0, min(len(text), _LONGEST_QUOTE))
    return outcome


def _read(text: str) -> Outcome:
    value = parsed(text) if len(text) <= _LONGEST_PARSED and _DATA.match(text) else None
    if value is None:
        return read_wording(text)
    reason, key = read_value(value)
    if reason == "content":
        return FOUND
    return at_field(reason, text, key)


def at_field(reason: Reason, text: str, key: str | None) -> Outcome:
    """An outcome that points at a field of a JSON text, or else at its start."""
    field = key and re.search(rf"""["']{re.escape(key)}["']\s*:\s*(?:"[^"]{{0,80}}"?|[^,}}\n]{{0,80}})""", text)
    return Outcome(reason, *field.span()) if field else Outcome(reason, 0, min(len(text), _LONGEST_QUOTE))
