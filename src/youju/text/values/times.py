"""Times of day."""

import re
from collections.abc import Iterator
from functools import cache

from youju.text.phrases import any_of, tables
from youju.text.values.bounds import read_bound
from youju.text.values.dates import SMALL_NUMBER, small_number
from youju.text.values.kinds import Time

_MIGHT_HOLD_TIME = re.compile(r"\d(?::\d| ?[apAP]\.?[mM]| o'| in the)|[点时]")
_UTC = re.compile(r"Z|(?:UTC|GMT)?(?:[+-]00:?00)?")


@cache
def _listed(key: str) -> list[str]:
    return [word for name, words in reversed(tables("dates", "clock")) if name == key for word in words]


@cache
def _patterns() -> list[re.Pattern[str]]:
    parts = {
        "hour": r"(?P<hour>\d\d?)",
        "minute": r"(?P<minute>[0-5]\d)",
        "second": r"(?P<second>[0-5]\d)",
        "han_hour": f"(?P<hour>{SMALL_NUMBER})",
        "han_minute": f"(?P<minute>{SMALL_NUMBER})",
        "period": f"(?P<period>(?i:{any_of(_listed('am') + _listed('pm') + _listed('noon'))}))",
        # 9:00-17:00 is two times, so an offset counts only after seconds or a zone's name.
        "zone": rf"(?P<zone>Z|{any_of(_listed('zones'))}(?:[+-]\d\d?(?::\d\d)?)?|(?<=\d\d:\d\d:\d\d)\+\d\d:?\d\d"
        r"|(?:(?<=T\d\d:\d\d:\d\d)|(?<=\.\d{3})|(?<=\.\d{6}))[+-]\d\d:?\d\d)",
    }
    start, end = r"(?:(?<=[\d\0]T)|(?<![A-Za-z0-9_.])(?<!\d:))", r"(?:(?<![A-Za-z0-9])|(?![A-Za-z0-9]|:\d))"
    return [re.compile(f"{start}(?:{source.format_map(parts)}){end}") for source in _listed("patterns")]


def find_times(text: str) -> Iterator[Time]:
    """Candidates, the fuller spellings first; they may overlap."""
    if not _MIGHT_HOLD_TIME.search(text):
        return
    for pattern in _patterns():
        for match in pattern.finditer(text):
            parts = match.groupdict()
            hour = small_number(parts["hour"])
            minute = 30 if parts.get("half") else small_number(parts.get("minute") or "0")
            if not (0 <= hour <= 24 and 0 <= minute < 60):
                continue
            rest = (minute, int(parts["second"])) if parts.get("second") else (minute,)
            zone = parts.get("zone")
            bound, start, end = read_bound(text, *match.span(), "date")
            readings = tuple((reading, *rest) for reading in _hours(hour, parts))
            yield Time(start, end, text[start:end], readings, "UTC" if zone and _UTC.fullmatch(zone) else zone, bound)


def _hours(hour: int, parts: dict[str, str]) -> tuple[int, ...]:
    period = (parts.get("period") or "").lower()
    if hour > 12 or (not period and (parts["hour"].startswith("0") or parts.get("second") or not hour)):
        return (hour,)
    if not period:
        return (hour, (hour + 12) % 24)
    if period in _listed("noon"):
        return (hour if hour > 9 else hour + 12,)
    if hour == 12 and period in _listed("night"):
        return (0,)
    return (hour % 12 + 12 * (period in _listed("pm")),)
