"""Quantities: a number with its sign, scale, unit, range and bound."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

from youju.text.phrases import phrases
from youju.text.values import han_numerals as han
from youju.text.values.bounds import read_bound
from youju.text.values.kinds import Bound, Quantity, Unit
from youju.text.values.numerals import Numeral, find_numerals, numeral_at, scale_after
from youju.text.values.units import counts_things, currencies, rate_after, rate_before, unit_after, unit_named

_LIST_NUMBER = re.compile(
    rf"^[ \t>#*-]{{0,12}}(?:\d{{1,2}}(?:[.)](?=\s+\S|[^\x00-\x7f])|、(?! ?\d))|{han.NUMERAL}{{1,3}}、)"
    rf"|(?<![A-Za-z0-9_)\]])\((?:\d{{1,2}}|{han.NUMERAL}{{1,3}})\)(?= ?\w)"
    r"|(?<![=:] )(?<![=:(])\[\^?\d{1,3}\]",
    re.MULTILINE,
)
_MINUS = re.compile(r"(?<![A-Za-z0-9%)\-\0])-")
_MIXED_UNITS = ("time", "length", "mass")


@dataclass
class _Amount:
    """A quantity while it is being read."""

    start: int
    end: int
    amount: Fraction
    step: Fraction
    numeral: Numeral
    upper: Fraction | None = None
    unit: Unit | None = None
    scale: int = 1
    odd: bool = False

    def multiply(self, scale: int) -> None:
        self.amount, self.step, self.scale = self.amount * scale, self.step * scale, self.scale * scale
        self.upper = self.upper and self.upper * scale


def find_quantities(text: str) -> Iterator[Quantity]:
    text = _LIST_NUMBER.sub(lambda match: "\0" * len(match[0]), text)
    done = 0
    for numeral in find_numerals(text):
        if numeral.start < done:
            continue
        amount = _read_amount(text, numeral, done)
        _extend_to_range(text, amount)
        if amount.unit or not numeral.needs_unit or amount.scale > 1 or amount.odd:
            quantity = _finish(text, amount, done)
            done = quantity.end
            yield quantity


def _read_amount(text: str, numeral: Numeral, floor: int) -> _Amount:
    """The numeral with what belongs to it on either side, but nothing before `floor`."""
    amount = _Amount(numeral.start, numeral.end, numeral.amount, numeral.step, numeral, numeral.upper)
    _read_prefixes(text, amount, floor)
    if numeral.unit:
        amount.unit = unit_named(numeral.unit)
    if amount.unit and amount.unit.dimension != "money":
        return amount
    _read_half(text, amount)
    _read_odd(text, amount)
    if scale := scale_after(text, amount.end, money=amount.unit is not None):
        amount.multiply(scale.meaning)
        amount.end = scale.end
        _read_odd(text, amount)
    unit = unit_after(text, amount.end)
    if unit and (amount.unit is None or unit.meaning.dimension == "money"):
        amount.unit, amount.end = unit.meaning, unit.end
        if unit.meaning.dimension == "discount" and amount.amount > 10:  # 85折 is 8.5折
            amount.amount, amount.step = amount.amount / 10, amount.step / 10
        if unit.meaning.dimension in _MIXED_UNITS:
            _read_half(text, amount)
            _read_smaller_units(text, amount, unit.meaning)
    return amount


def _read_prefixes(text: str, amount: _Amount, floor: int) -> None:
    lead = text[max(floor, amount.start - 2) : amount.start]
    if lead.removesuffix(" ").endswith(han.WORDS["ordinal_mark"]):
        amount.start -= 1 + lead.endswith(" ")
        amount.unit = unit_named("ordinal")
        return
    _read_sign(text, amount, floor)
    currency = currencies().before(text, amount.start)
    if currency and currency.start >= floor:
        amount.unit, amount.start = currency.meaning, currency.start
        _read_sign(text, amount, floor)


def _read_sign(text: str, amount: _Amount, floor: int) -> None:
    if amount.start > floor + (floor > 0) and _MINUS.match(text, amount.start - 1):
        amount.amount, amount.start = -amount.amount, amount.start - 1
    elif (word := phrases("numbers", "minus").before(text, amount.start)) and word.start > floor - (floor == 0):
        amount.amount, amount.start = -amount.amount, word.start


def _read_half(text: str, amount: _Amount) -> None:
    """The half of 两年半, 一个半小时 and "two and a half hours"."""
    half = phrases("numbers", "and_a_half").after(text, amount.end)
    if half and (amount.unit or unit_after(text, half.end) or scale_after(text, half.end)):
        amount.amount, amount.step, amount.end = amount.amount + Fraction(1, 2), Fraction(1, 10), half.end


def _read_odd(text: str, amount: _Amount) -> None:
    if amount.amount % 10 == 0 and (odd := phrases("numbers", "odd").after(text, amount.end)):
        amount.odd, amount.end = True, odd.end


def _read_smaller_units(text: str, amount: _Amount, unit: Unit) -> None:
    """The rest of "1 hour 30 minutes" or 1h30m, giving the whole in the smallest unit."""
    while numeral := numeral_at(text, amount.end + text.startswith(" ", amount.end)):
        hit = unit_after(text, numeral.end)
        if hit is None or (numeral.digits is None and numeral.weak):
            return
        smaller = unit_named("minute") if (unit.name, hit.meaning.name) == ("hour", "metre") else hit.meaning
        ratio = unit.sizes[1] / smaller.sizes[1]
        if (smaller.dimension, smaller.system) != (unit.dimension, unit.system) or not numeral.amount < ratio > 1:
            return
        amount.amount, amount.step, amount.end = amount.amount * ratio + numeral.amount, numeral.step, hit.end
        amount.unit = unit = smaller


def _extend_to_range(text: str, low: _Amount) -> None:
    opener = phrases("numbers", "range_openers").before(text, low.start)
    joint = phrases("numbers", "range_words").after(text, low.end)
    joint = joint or (opener and phrases("numbers", "range_closers").after(text, low.end))
    high = _amount_at(text, joint.end) if joint else None
    if high is None or (low.unit and low.unit.dimension == "ordinal"):
        return
    is_change = phrases("numbers", "change_openers").before(text, low.start)
    if (is_change and (low.unit or not high.unit)) or (low.unit and high.unit and low.unit != high.unit):
        return
    # 3-5万 shares its scale; 8000-1万 does not.
    shared = high.scale if low.scale == 1 and low.amount * high.scale < high.amount else 1
    if low.amount * shared >= high.amount or (high.numeral.needs_unit and not high.unit):
        return
    low.multiply(shared)
    low.start = opener.start if opener else low.start
    low.end, low.upper, low.unit = high.end, high.amount, high.unit or low.unit


def _amount_at(text: str, place: int) -> _Amount | None:
    start = place + text.startswith(" ", place)
    if currency := currencies().after(text, start):
        start = currency.end
    numeral = numeral_at(text, start + text.startswith("-", start))
    return _read_amount(text, numeral, place) if numeral else None


def _finish(text: str, amount: _Amount, floor: int) -> Quantity:
    unit, end, numeral = amount.unit, amount.end, amount.numeral
    plain_digits = unit is None and (amount.start, end) == (numeral.start, numeral.end)
    bound, start, end = read_bound(text, amount.start, end, "quantity")
    if unit is None and end > amount.end and (late_unit := unit_after(text, end)):  # 10+ years
        unit, end, plain_digits = late_unit.meaning, late_unit.end, False
    if unit is None and counts_things(text, end):
        unit = unit_named("count")
    if (rate := rate_after(text, end)) and (unit is None or unit.dimension != "ordinal"):
        unit, end = replace(unit or unit_named("count"), per=rate.meaning), rate.end
        if bound is Bound.EXACT:  # 100次/秒以上
            bound, start, end = read_bound(text, amount.start, end, "quantity")
    if start < floor:
        bound, start = Bound.EXACT, amount.start
    if unit and not unit.per and (rate := rate_before(text, start)):
        unit = replace(unit, per=rate.meaning)
    if amount.odd and bound.direction == 0:
        bound = Bound.JUST_OVER
    measured = unit is not None and unit.dimension not in ("count", "ordinal") and not numeral.unit
    is_article = text[numeral.start : numeral.end].lower() in ("a", "an")
    weak = numeral.weak and amount.upper is None and bound is Bound.EXACT and (is_article or not measured)
    digits = numeral.digits if plain_digits else None
    return Quantity(start, end, text[start:end], amount.amount, amount.step, unit, bound, amount.upper, weak, digits)
