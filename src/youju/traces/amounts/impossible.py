"""Values that cannot be true, whatever the evidence says."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from youju.text.lexicon import word_list
from youju.text.phrases import any_of
from youju.text.values import Date, Quantity, find_values
from youju.traces.wording import lowered, mentions

_CLAUSE_BREAK = re.compile(r"[，;；|]|,(?!\d)")
_PERCENT = re.compile(r"%|percent|百分之")
_ODD_DAY = re.compile(r"(?<![\d:$.])(?:29|3\d)(?![\d:])|\d{4}[-/]1[3-9][-/]|三十|二十九")
_FULL_DATE = re.compile(r"[^\d\W]|\d{4}")
_CLOCK = re.compile(r"(?<![\d:.a-z])(\d\d?)[:点](\d\d)(?![\d.]\d|\d)分?")
_NEGATIVE = re.compile(r"(?<![a-z0-9)%-])(?<!\d )-\d+(?![\d.]*[%\d])")
_DAY = re.compile(r"\d{4}-\d\d-\d\d|\d ?月 ?\d\d? ?[日号]")
_MARK = r"(?<![\d./-])(?P<mark>\d{1,3}(?:\.\d{1,2})?)"
_SCALE = r"(?P<scale>\d{1,3})(?![\d/]|\.0*[1-9])"
_SCALES = (5, 10, 100)
_REACH = 30  # how many characters may stand between a number and the word that says what it is
_NEAR = 5
_FAR_OVER_WHOLE = 110


class Impossible(NamedTuple):
    start: int
    end: int
    reason: str


def impossible_values(sentence: str) -> Iterator[Impossible]:
    text = lowered(sentence)
    if _PERCENT.search(text):
        yield from _shares(sentence)
    if _ODD_DAY.search(text):
        yield from _dates(sentence)
    yield from _times(text)
    yield from _counts(text)
    yield from _ratings(text)


def has_bounded_value(sentence: str) -> bool:
    """Whether it gives a share, a rating, a date or a time: a value that could have been out of range."""
    text = lowered(sentence)
    if _DAY.search(text) or (_PERCENT.search(text) and _says(text, "shares")):
        return True
    if _CLOCK.search(text) and _says(text, "clock"):
        return True
    return _says(text, "ratings") and any(pattern.search(text) for pattern in _rating_patterns())


def _says(text: str, key: str) -> bool:
    return bool(mentions(text, "certainty", key))


def _around(text: str, start: int, end: int, before: int, after: int) -> str:
    """The stretch with some of its own clause on each side."""
    head = _CLAUSE_BREAK.split(text[max(0, start - before) : start])[-1]
    return head + text[start:end] + _CLAUSE_BREAK.split(text[end : end + after])[0]


def _shares(text: str) -> Iterator[Impossible]:
    values = find_values(text)
    shares = [value for value in values if isinstance(value, Quantity) and value.dimension == "share"]
    shares = [share for share in shares if share.unit and share.unit.name == "percent"]
    for share in shares:
        clause = _around(text, share.start, share.end, 2 * _REACH, _REACH)
        if share.amount > 100 and _is_share(text, share) and not _says(clause, "changes"):
            yield Impossible(share.start, share.end, "is more than the whole")
    total = sum(share.amount for share in shares)
    if total < _FAR_OVER_WHOLE or any(share.amount >= 100 for share in shares):
        return
    # Dates set several wholes side by side.
    is_one_whole = not any(isinstance(value, Date) or re.fullmatch(r"20\d\d", value.text) for value in values)
    may_overlap = _says(text, "changes") or _says(text, "overlapping")
    if len(shares) >= 3 and is_one_whole and _says(text, "parts") and not may_overlap:
        yield Impossible(shares[0].start, shares[-1].end, f"adds up to {float(total):g}%")


def _is_share(text: str, percentage: Quantity) -> bool:
    """Whether a word for a share stands before it in its clause, or just after it."""
    before = _around(text, percentage.start, percentage.start, 2 * _REACH, 0)
    after = _around(text, percentage.end, percentage.end, 0, _REACH)
    return _says(before, "shares") or any(found.start() < _NEAR for found in mentions(after, "certainty", "shares"))


def _dates(text: str) -> Iterator[Impossible]:
    for value in find_values(text):
        if isinstance(value, Date) and not value.possible and _FULL_DATE.search(value.text):
            yield Impossible(value.start, value.end, "is not in the calendar")


def _times(text: str) -> Iterator[Impossible]:
    for time in _CLOCK.finditer(text):
        if int(time[1]) > 24 or int(time[2]) > 59:
            clause = _around(text, *time.span(), 2 * _REACH, _REACH)
            if _says(clause, "clock") and not _says(clause, "elapsed"):
                yield Impossible(*time.span(), "is not a time of day")


def _counts(text: str) -> Iterator[Impossible]:
    for number in _NEGATIVE.finditer(text):
        clause = _around(text, *number.span(), _REACH, _REACH)
        named = _around(text, *number.span(), 3 * _NEAR if text.isascii() else _NEAR, 2 * _NEAR)
        is_count = _says(named, "counts") or _has_measure_word(text, number)
        if is_count and "+" not in text and not (_says(clause, "changes") or _says(clause, "differences")):
            yield Impossible(*number.span(), "is below zero, which no count or age can be")


def _has_measure_word(text: str, number: re.Match[str]) -> bool:
    """Whether it counts things, and its sign is neither a bullet nor a dash between a name and a number."""
    lead = text[: number.start()]
    if not lead.strip() or not lead.endswith((" ", *word_list("certainty", "copulas"))):
        return False
    value = next(iter(find_values(text[number.start() : number.end() + _NEAR])), None)
    return isinstance(value, Quantity) and value.dimension == "count" and value.amount < 0


@cache
def _rating_patterns() -> tuple[re.Pattern[str], ...]:
    out_of, full_marks = (any_of(word_list("certainty", key)) for key in ("out_of", "full_marks"))
    return (
        re.compile(rf"{_MARK} ?(?:stars |[分星])?{out_of} ?{_SCALE}"),
        re.compile(rf"{_MARK} ?[分星][ ,，(]{{0,2}}{full_marks}[为是 ]?{_SCALE}"),
        re.compile(rf"{full_marks}[为是 ]?{_SCALE} ?[分星]?\D{{1,8}}{_MARK} ?[分星]"),
    )


def _ratings(text: str) -> Iterator[Impossible]:
    for pattern in _rating_patterns():
        for rating in pattern.finditer(text):
            scale = int(rating["scale"])
            is_over = scale in _SCALES and scale < float(rating["mark"]) < 2 * scale + 1
            if is_over and _says(_around(text, *rating.span(), _REACH, 2 * _NEAR), "ratings"):
                yield Impossible(*rating.span(), f"is above its scale of {scale}")
