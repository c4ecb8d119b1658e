"""The time between the dates, or the times of day, that a text gives."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from itertools import combinations, permutations

from youju.text.values import Date, Time, Value

_DAY = 86400
_LEAP_YEAR = 2000
_MOST_CLOCKS = 12
_MOST_DATES = 6


def seconds_between(values: Sequence[Value]) -> Iterator[float]:
    clocks = [3600 * at[0] + 60 * at[1] for value in values if isinstance(value, Time) for at in value.readings]
    yield from ((late - early) % _DAY for early, late in permutations(clocks[:_MOST_CLOCKS], 2))
    yield from (days * _DAY for days in days_between(values))


def days_between(values: Iterable[Value]) -> Iterator[float]:
    """For each two dates, without the last day and with it."""
    periods = [value.readings[0] for value in values if isinstance(value, Date) and value.possible][:_MOST_DATES]
    ends = list(periods[0]) if len(periods) == 1 and len(set(periods[0])) == 2 else [first for first, _ in periods]
    usual_year = max((year for year, _, _ in ends), default=0) or _LEAP_YEAR
    days = [date(year or usual_year, month or 1, 1) + timedelta((day or 1) - 1) for year, month, day in ends]
    for early, late in combinations(sorted(days), 2):
        yield from ((late - early).days, (late - early).days + 1)
