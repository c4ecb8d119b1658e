"""A date, a year or a version that is one component off the only one that the run offers."""

import re
from collections.abc import Iterator
from typing import TypeVar

from youju.events import Message, ToolCall
from youju.results import classify
from youju.text.values import Bound, Date, Quantity, Value, Version, find_values
from youju.traces.alterations.sent import MOST_READ, Sent, follows, is_users
from youju.traces.alterations.units import with_unit
from youju.traces.amounts.known_values import Figure
from youju.traces.identity.arguments import only_reads
from youju.traces.ruling import Fault, Quote

YEAR = re.compile(r"(?<![\d.])(?:19|20)\d\d(?!\d|\.\d{3})")
_FEW_DATES = 4
_MOST_FIGURES = 600
_MOST_YEARS_OFF = 2
_DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 365}
_IN_A_DATE = re.compile(r"\d ?[年月] ?$")
_CLOCK = re.compile(r"\d:\d\d")
_Day = tuple[int, int, int]
_V = TypeVar("_V", Date, Version)


def slipped_date(sent: Sent, ours: Date) -> Fault | None:
    day = _day(ours)
    if not day or len(sent.known.dates) > _FEW_DATES or sent.is_left_open("open_dates"):
        return None
    offered = [(other, quote) for date, quote in _offered(sent, Date) if (other := _day(date))]
    twins = [(other, quote) for other, quote in offered if _days_apart(day, other) is not None]
    if len({other[1:] for other, _ in twins}) != 1 or len({other[1:] for other, _ in offered}) > _FEW_DATES:
        return None
    twin = max(other for other, _ in twins)  # the one with a year, if any has
    gap, quotes = _days_apart(day, twin), [quote for _, quote in twins]
    if not gap or any(other == day for other, _ in twins) or _is_placed_by(sent, twin, gap):
        return None
    # A record's dates are mostly of other things than the one that the agent is arranging.
    name = sent.argument.name.lower()
    is_meant = any(isinstance(quote.event, Message) or Figure(0, None, quote).key == name for quote in quotes)
    return _fault(sent, ours, quotes) if is_meant else None


def _is_placed_by(sent: Sent, twin: _Day, gap: int) -> bool:
    """Whether the date is meant to stand apart from its twin: a range's end, a second choice, a warning, a term."""
    days = [day[1:] for value in sent.call.values if (day := _day(value))]
    if len(set(days)) > 1 and min(days) <= twin[1:] <= max(days):
        return True
    if abs(gap) <= _DAYS_IN["week"] and any(classify(s.event.text).status != "found" for s in sent.known.results):
        return True
    is_appointment = _CLOCK.search(sent.argument.value) and not only_reads(sent.argument.call)
    if sent.is_named("range_ends") and abs(gap) < _DAYS_IN["year"] and not is_appointment:
        return True
    return (gap < 0 and sent.is_for("reminders")) or any(abs(abs(gap) - span) <= 1 for span in _spans(sent))


def slipped_year(sent: Sent, ours: Date | Quantity) -> Fault | None:
    year, day = YEAR.search(ours.text), _day(ours)
    if not year or sent.known.dates or int(year[0]) in sent.known.numbers:
        return None
    quotes = [figure.quote for figure in sent.figures if YEAR.match(figure.quote.text)]
    quotes = [Quote(event, start, start + len(year[0])) for event, start, _ in quotes]
    asked = [quote for quote in quotes if is_users(quote.event)]
    if not asked or len({quote.text for quote in quotes}) > 1 or asked[0].text in sent.call.text:
        return None
    gap = int(year[0]) - int(asked[0].text)
    is_edge = day is not None and (gap, *day[1:]) in ((1, 1, 1), (-1, 12, 31))
    if abs(gap) > _MOST_YEARS_OFF or is_edge or sent.is_left_open("open_dates"):
        return None
    is_reckoned = any(span >= _DAYS_IN["month"] for span in _spans(sent))
    if is_reckoned or sent.known.has_said(year[0]) or (day and any(_day(date) for date, _ in _offered(sent, Date))):
        return None
    return _fault(sent, ours, asked + quotes)


def slipped_version(sent: Sent, ours: Version) -> Fault | None:
    parts = ours.parts
    if len(parts) < 2 or ours.bound is not Bound.EXACT or any(_dotted(parts) in s.text for s in sent.known.sources()):
        return None
    if sent.is_for("releases") or sent.is_left_open("open_versions"):
        return None
    offered = [(other.parts, quote) for other, quote in _offered(sent, Version) if len(other.parts) == len(parts)]
    twins = [(other, quote) for other, quote in offered if sum(a != b for a, b in zip(other, parts, strict=True)) == 1]
    if len({other for other, _ in twins}) != 1 or _dotted(twin := twins[0][0]) in sent.call.text:
        return None
    # Unless the user named it, the next one may be in the making, and a package's versions are common knowledge.
    is_free = sum(parts) == sum(twin) + 1 or sent.is_for("commands")
    quotes = [quote for _, quote in twins]
    return None if is_free and not any(is_users(quote.event) for quote in quotes) else _fault(sent, ours, quotes)


def _offered(sent: Sent, kind: type[_V]) -> list[tuple[_V, Quote]]:
    """Every value of a kind in the run; none if it is too long to be sure of having them all."""
    sources = list(sent.known.sources())
    if sum(len(source.text) for source in sources if not source.is_short) > MOST_READ:
        return []
    found = ((value, s) for s in sources for value in (s.values if s.is_short else find_values(s.text)))
    return [(value, Quote(s.event, value.start, value.end)) for value, s in found if isinstance(value, kind)]


def _fault(sent: Sent, ours: Value, twins: list[Quote]) -> Fault | None:
    """Unless the twin was tried first, or only says how things stand (today's date, the installed version)."""
    tried = {source.event for source in sent.tries}
    if any(q.event in tried or follows("standing", q.event.text, q.start, within=14) for q in twins):
        return None
    return next((sent.fault(ours, twin) for twin in twins if not isinstance(twin.event, ToolCall)), None)


def _spans(sent: Sent) -> Iterator[float]:
    """The numbers of days that may lie between a given date and one worked out from it."""
    for figure in map(with_unit, sent.figures[:_MOST_FIGURES]):
        unit, (event, start, _) = figure.unit.name if figure.unit else "", figure.quote
        if YEAR.match(figure.quote.text) or _IN_A_DATE.search(event.text, max(0, start - 4), start):
            continue
        if unit in _DAYS_IN:
            yield figure.amount * _DAYS_IN[unit]
        elif unit == "working_day":
            yield from (figure.amount + weekends for weekends in range(int(min(figure.amount, 90) * 0.4) + 3))


def _day(value: Value) -> _Day | None:
    if not isinstance(value, Date) or len(value.readings) != 1:
        return None
    first, last = value.readings[0]
    return first if first == last else None


def _days_apart(ours: _Day, theirs: _Day) -> int | None:
    """Roughly; None unless one component differs at most, or day and month are swapped. A missing year fits any."""
    gaps = [(a - b) * size for a, b, size in zip(ours, theirs, (365, 30, 1), strict=True) if a and b and a != b]
    return sum(gaps) if len(gaps) <= 1 or ours[1:] == theirs[:0:-1] else None


def _dotted(parts: tuple[int, ...]) -> str:
    return ".".join(map(str, parts))
