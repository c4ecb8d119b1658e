"""Chinese resident IDs, Chinese mobile numbers and payment cards: see `personal` in names.toml."""

import re
from collections.abc import Iterator

from youju.masking.found import Sensitive
from youju.masking.patterns import pattern

_LOOK_BACK = 32
_ENOUGH_DIGITS = re.compile(r"[0-9０-９](?:[ \-－\u3000]?[0-9０-９]){10}")
_FULL_WIDTH = re.compile("[０-９Ｘｘ＋－（）\u3000]")
# Digits that go on from a word, a fraction or a longer code are part of it.
_START = re.compile(
    r"[0-9+(](?:(?<![A-Za-z0-9_].)(?<![0-9]\..)(?<![A-Za-z0-9-][A-Za-z0-9]{3}-.)|(?<=\\[nrt].))(?=[0-9+]{2})"
)
_GOES_ON = re.compile(r"[A-Za-z0-9_]|\.[0-9]|-[A-Za-z0-9]")
_NOT_DIGITS = re.compile(r"[ -]")


def may_have_personal(text: str) -> bool:
    return bool(_ENOUGH_DIGITS.search(text))


def personal_numbers(text: str, label: str = "") -> Iterator[Sensitive]:
    """`label` is what the text is called, when that stands outside it, as a JSON key does."""
    if not may_have_personal(text):
        return
    text = _FULL_WIDTH.sub(lambda wide: " " if wide[0].isspace() else chr(ord(wide[0]) - 0xFEE0), text)
    place = 0
    while first := _START.search(text, place):
        start, place = first.span()
        if not (number := _number_at(text, start)):
            continue
        place = number.end
        before = (text[max(0, start - _LOOK_BACK) : start] if start else label[-_LOOK_BACK:]).lower()
        if number.pattern == "resident_id" or not _is_other_number(before, text, number.end):
            yield number


def _number_at(text: str, start: int) -> Sensitive | None:
    for name, is_valid in (("resident_id", _is_resident_id), ("mobile", bool), ("card", _is_card)):
        match = pattern("names", "personal", name).match(text, start)
        if not match:
            continue
        # What follows four groups may be the end of a long card number, or an expiry date.
        for end in (match.end(), start + 19) if name == "card" and len(match[0]) > 20 else (match.end(),):
            if not _GOES_ON.match(text, end) and is_valid(_NOT_DIGITS.sub("", text[start:end])):
                return Sensitive(start, end, "personal", name)
    return None


def _is_other_number(before: str, text: str, end: int) -> bool:
    if pattern("names", "personal", "owners").search(before):
        return False
    return bool(
        pattern("names", "personal", "other_numbers").search(before)
        or pattern("names", "personal", "units").match(text, end)
    )


def _is_resident_id(number: str) -> bool:
    # Not `ric.is_valid`: it also wants the county in its table, and IDs outlive their counties.
    from stdnum.cn import ric
    from stdnum.exceptions import ValidationError

    try:
        ric.get_birth_date(number)
    except ValidationError:
        return False
    return ric.calc_check_digit(number) == number[-1].upper()


def _is_card(number: str) -> bool:
    from stdnum import luhn

    return bool(pattern("names", "personal", "issuers").fullmatch(number)) and luhn.is_valid(number)
