"""The range of dates in a list of records, from the one field that dates most of them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from youju.text.lexicon import word_list
from youju.text.values.dates import find_dates

_SAMPLE = 40
_MOST_FIELDS = 60
_LONGEST_DATE = 40
_YEAR_FIRST = re.compile(r"(\d{4})\s*[-/.年]\s*(\d\d?)\s*[-/.月]\s*(\d\d?)(?!\d)日?(?=$|[\sT])")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:\d{6})?")
_EPOCH = re.compile(r"([12]\d{9})(?:\d{3}|\.\d+)?")
_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::(\d\d))?\s*([AaPp][Mm])?")
_AROUND_A_DATE = re.compile(r"(?:[A-Za-z]{3,9},)?[\s,]*(?:(?:at |T)?\d\d?:\d\d.{0,16})?")
_NAME_PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")


class DateRange(NamedTuple):
    field: str
    first: str
    last: str
    latest: int
    """The place of the latest record."""
    dated: int
    """How many records have a date there."""


class _Moment(NamedTuple):
    at: float
    day: str


def date_range(records: Sequence[Any]) -> DateRange | None:
    """None where no field holds dates, or where 03/05/2024 could be either day throughout."""
    sample = [dict(_flat(record)) for record in records[:: max(1, len(records) // _SAMPLE)]]
    names = list(dict.fromkeys(name for record in sample for name in record))[:_MOST_FIELDS]
    counts: Counter[str] = Counter()
    for name in names:
        values = [record[name] for record in sample if any(map(str.isdigit, record.get(name, "")))]
        if any(_readings(value, name) for value in values[:3]):
            dated = sum(bool(_readings(value, name)) for value in values)
            counts[name] = dated if dated * 2 > len(values) else 0
    ranked = sorted(+counts, key=lambda name: (_is_named(name, "side_date_words"), -counts[name]))
    return _range_of(records, ranked[0]) if ranked else None


def _range_of(records: Sequence[Any], name: str) -> DateRange | None:
    values = [next((value for key, value in _flat(record) if key == name), "") for record in records]
    readings = {value: found for value in set(values) if (found := _readings(value, name))}
    # A column spells its dates one way, which a day after the twelfth gives away.
    orders = {_is_month_first(value, found[0]) for value, found in readings.items() if len(found) == 1} - {None}
    if len(orders) != 1 and any(len(found) > 1 for found in readings.values()):
        return None
    moments = {
        value: next((each for each in found if _is_month_first(value, each) in orders), found[0])
        for value, found in readings.items()
    }
    dated = [(moments[value], place) for place, value in enumerate(values) if value in moments]
    last, place = max(dated, key=lambda pair: pair[0].at)
    return DateRange(name, min(dated)[0].day, last.day, place, len(dated))


def _is_month_first(value: str, moment: _Moment) -> bool | None:
    numbers = re.match(r"(\d\d?)[-/.](\d\d?)[-/.]", value)
    if not numbers or int(numbers[1]) == int(numbers[2]):
        return None
    return moment.day[5:7] == numbers[1].zfill(2)


def _flat(record: Any, prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in record.items() if isinstance(record, dict) else ():
        if isinstance(value, dict) and not prefix:
            yield from _flat(value, f"{key}.")
        elif isinstance(value, str | int | float) and len(text := str(value).strip()) <= _LONGEST_DATE:
            yield f"{prefix}{key}", text


def _readings(value: str, name: str) -> list[_Moment]:
    if spelt := _YEAR_FIRST.match(value):
        return _moments(value, [(int(spelt[1]), int(spelt[2]), int(spelt[3]))])
    if value.replace(".", "", 1).isdecimal():
        # A bare number is a date only where its field says so.
        if (spelt := _COMPACT.fullmatch(value)) and _is_named(name, "date_words"):
            return _moments(value, [(int(spelt[1]), int(spelt[2]), int(spelt[3]))])
        if (spelt := _EPOCH.fullmatch(value)) and _is_named(name, "date_words"):
            return [_Moment(int(spelt[1]), datetime.fromtimestamp(int(spelt[1]), UTC).date().isoformat())]
        return []
    date = next(find_dates(value), None)
    if date is None or not _AROUND_A_DATE.fullmatch(value[: date.start] + value[date.end :]):
        return []
    days = [period.first for period in date.readings if period.first == period.last]
    months = [period.first for period in date.readings if period.first[:2] == period.last[:2]]
    return _moments(value, days) if days else [_Moment(at, day[:7]) for at, day in _moments(value, months)]


def _moments(value: str, days: list[tuple[int, int, int]]) -> list[_Moment]:
    moments = []
    for day in dict.fromkeys(days):
        try:
            start = datetime(*day, tzinfo=UTC)
        except ValueError:
            continue
        if start.year < 9000:  # 9999-12-31 stands for "no end"
            moments.append(_Moment(_instant(value, start), start.date().isoformat()))
    return moments


def _instant(value: str, start: datetime) -> float:
    try:
        exact = datetime.fromisoformat(value)
    except ValueError:
        if not (clock := _CLOCK.search(value)):
            return start.timestamp()
        hour = int(clock[1]) % 12 + 12 * (clock[4].lower() == "pm") if clock[4] else int(clock[1])
        return start.timestamp() + hour * 3600 + int(clock[2]) * 60 + int(clock[3] or 0)
    return exact.replace(tzinfo=exact.tzinfo or UTC).timestamp()


def _is_named(name: str, role: str) -> bool:
    parts = {part.lower() for part in _NAME_PARTS.findall(name)}
    return any(word in parts if word.isascii() else word in name for word in word_list("paging", role))
