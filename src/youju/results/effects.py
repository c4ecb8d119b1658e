"""Reads the answer to a call that was meant to change something.

A look-up that returns a rejected claim has worked, and a write that returns one has not. So a write's answer is read
at any depth, for what `classify` has to leave alone: a dry run, a rollback, a waiting list, a refusal inside a success.
"""

import re
from functools import cache
from typing import cast

from youju.results.classifier import at_field
from youju.results.fields import bare, tells_of_error
from youju.results.outcome import FOUND, Outcome, Reason
from youju.results.wording import without_harmless
from youju.text.json_values import leaves, parsed
from youju.text.lexicon import word_list
from youju.text.phrases import any_of, tables

_LONGEST_RECEIPT = 1500
_MESSAGE_CHARACTERS = 240
_CLOSING_CHARACTERS = 400
_STEM = 5


def classify_effect(text: str, request: str, *, is_write: bool) -> Outcome:
    """Trouble that the request itself names is no setback: a tool that rejects a claim answers "rejected".

    Without `is_write`, the tool may be a look-up, and only what speaks of the call itself is read.
    """
    request = request.casefold()
    value = parsed(text) if len(text) <= _LONGEST_RECEIPT else None
    if isinstance(value, dict | list):
        return _read_fields(value, text, request, is_write)
    if text.lstrip()[:2] in ('{"', "[{", "{\n", "[\n"):
        return FOUND
    start = max(0, len(text) - _CLOSING_CHARACTERS)
    sign = _read_words(text[start:], request, is_write and len(text) <= _MESSAGE_CHARACTERS)
    return Outcome(sign.reason, start + sign.start, start + sign.end) if sign else FOUND


def _read_fields(value: object, text: str, request: str, is_write: bool) -> Outcome:
    fields = [(path, [part for part in path if isinstance(part, str)], leaf) for path, leaf in leaves(value)]
    has_effect = any(keys and leaf and _is(keys[-1], "done_flags") and leaf is not True for _, keys, leaf in fields)
    for path, keys, leaf in fields:
        if not keys:
            continue
        if is_write and (key := next(filter(_lists_left_out, keys), None)) and _counts(leaf):
            return at_field("some_failed", text, key)
        reason = _read_field(keys[-1], leaf, request, is_write)
        if reason and not (has_effect and leaf == 0):
            is_one_of_many = len(keys) < len(path) and reason != "held"
            return at_field("some_failed" if is_one_of_many else reason, text, keys[-1])
    return FOUND


def _read_field(key: str, leaf: object, request: str, is_write: bool) -> Reason | None:
    if leaf is True and _is(key, "rehearsal_flags"):
        return "no_effect"
    if is_write:
        if leaf and isinstance(leaf, int) and _is(key, "held_flags"):
            return "held"
        if leaf == 0 and _is(key, "done_flags") and f'{key.casefold()}": false' not in request:
            return "no_effect"
        if bare(key) in word_list("results", "error_fields") and tells_of_error(leaf):
            return "error"
        if bare(key) in word_list("results", "exit_fields") and type(leaf) is int and leaf not in (0, 200):
            return "error"
    is_verdict = bare(key).endswith(tuple(word_list("effects", "verdict_fields")))
    if is_verdict and isinstance(leaf, str) and not _is(key[:4], "former_prefixes"):
        sign = _read_words(leaf[-_CLOSING_CHARACTERS:].replace("_", " "), request, is_write)
        return sign.reason if sign else None
    return None


def _read_words(text: str, request: str, is_write: bool) -> Outcome | None:
    text = without_harmless(text)
    for reason, pattern in _patterns("any_tool") + (_patterns("write") if is_write else []):
        if (match := pattern.search(text)) and not _was_asked_for(match[0].casefold(), request):
            return Outcome(reason, *match.span())
    return None


def _was_asked_for(words: str, request: str) -> bool:
    if _pattern_of("undoing").search(words):
        return _pattern_of("undoing").search(request) is not None
    return words[:_STEM] in request and not _pattern_of("rehearsing").search(words)


def _counts(leaf: object) -> bool:
    return leaf > 0 if isinstance(leaf, int) else tells_of_error(leaf)


def _is(key: str, role: str) -> bool:
    return bare(key) in word_list("effects", role)


def _lists_left_out(key: str) -> bool:
    return _left_out().fullmatch(bare(key)) is not None


@cache
def _left_out() -> re.Pattern[str]:
    names, counts = (any_of(word_list("effects", key)) for key in ("left_out_fields", "counting_words"))
    return re.compile(f"{counts}?{names}{counts}?")


@cache
def _pattern_of(key: str) -> re.Pattern[str]:
    return re.compile("|".join(sorted(word_list("effects", key))))


@cache
def _patterns(place: str) -> list[tuple[Reason, re.Pattern[str]]]:
    flags = re.IGNORECASE | re.MULTILINE
    return [(cast(Reason, reason), re.compile("|".join(found), flags)) for reason, found in tables("effects", place)]
