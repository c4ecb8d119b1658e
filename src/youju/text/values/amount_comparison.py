"""How two quantities relate, allowing for units, rounding, ranges and bounds."""

from fractions import Fraction
from math import inf
from typing import NamedTuple

from youju.text.values.kinds import Bound, Quantity, Relation, Unit

_CLOSE = Fraction(5, 100)  # a rounding within this share of the number is the same fact
_FAR = Fraction(30, 100)  # beyond this share, no rounding or "about" explains the gap
_CONVERSION_SLACK = Fraction(3, 100)  # people say 100 miles is 160 km


class _Amount(NamedTuple):
    """A quantity in a unit that it shares with the other."""

    low: Fraction
    high: Fraction
    step: Fraction
    bound: Bound
    scaled: bool
    """Written with 万 or "million", and so perhaps cut off rather than rounded."""


def compare_quantities(claimed: Quantity, found: Quantity) -> Relation:
    if _might_be_other_versions(claimed, found):
        return Relation.OPEN
    ours, theirs = claimed.unit, found.unit
    if ours is None or theirs is None:
        return _compare_with_bare(claimed, found)
    if ours.dimension != theirs.dimension:
        same = {ours.dimension, theirs.dimension} in ({"share", "points"}, {"count", "multiple"})
        return Relation.OPEN if same and claimed.amount == found.amount else Relation.UNRELATED
    if ours.system != theirs.system:
        if "degree" in (ours.name, theirs.name) and (relation := _compare_as_written(claimed, found)).agrees:
            return relation
        return Relation.OPEN
    if ours.per and theirs.per and (ours.per.dimension, ours.per.system) != (theirs.per.dimension, theirs.per.system):
        return Relation.UNRELATED
    relation = _compare_converted(claimed, ours, found, theirs)
    if bool(ours.per) != bool(theirs.per):  # "$10" against "$10 a month"
        return Relation.IMPLIED if relation.agrees and theirs.per else Relation.OPEN
    is_whole = ours.dimension == "share" and claimed.amount * ours.sizes[0] == 100 and claimed.bound is Bound.EXACT
    return Relation.OPEN if is_whole and relation is Relation.IMPLIED else relation  # 99.9% is not 100%


def _might_be_other_versions(claimed: Quantity, found: Quantity) -> bool:
    """3.1 against 3.10 or 3.12: one amount, but two versions."""
    shorter, longer = sorted((claimed.digits or "", found.digits or ""), key=len)
    same_start = "." in shorter and longer[:-1] == shorter and len(shorter.partition(".")[2]) == 1
    return same_start and not shorter.endswith(".0")


def _compare_with_bare(claimed: Quantity, found: Quantity) -> Relation:
    relation = _compare_as_written(claimed, found)
    unit = claimed.unit or found.unit
    if relation.agrees or unit is None or (unit.dimension == "count" and not unit.per):
        return relation
    bare, measured = (found, claimed) if claimed.unit else (claimed, found)
    is_share = unit.dimension == "share" and bare.amount < 1 and bare.amount * 100 == measured.amount * unit.sizes[0]
    # Otherwise the bare number may be in any unit: timeout=5000 against 5 seconds.
    return Relation.EQUAL if is_share and bare.bound is measured.bound and not measured.upper else Relation.OPEN


def _compare_as_written(claimed: Quantity, found: Quantity) -> Relation:
    return _compare(_amount(claimed), _amount(found))


def _compare_converted(claimed: Quantity, ours: Unit, found: Quantity, theirs: Unit) -> Relation:
    """The most agreeing relation over the units' readings, reckoned in the claim's unit."""
    relations = []
    for reading in (0, 1):
        ratio = theirs.sizes[reading] / ours.sizes[reading]
        if ours.per and theirs.per:
            ratio *= ours.per.sizes[reading] / theirs.per.sizes[reading]
        converted = _amount(found, ratio, (theirs.zero - ours.zero) / ours.sizes[reading])
        relation = _compare(_amount(claimed), converted)
        is_near = abs(converted.low - claimed.amount) <= abs(claimed.amount) * _CONVERSION_SLACK
        relations.append(Relation.OPEN if relation is Relation.CONFLICT and ratio != 1 and is_near else relation)
    return min(relations, key=list(Relation).index)


def _amount(quantity: Quantity, ratio: Fraction = Fraction(1), shift: Fraction = Fraction(0)) -> _Amount:
    low, high = quantity.amount, quantity.amount if quantity.upper is None else quantity.upper
    return _Amount(low * ratio + shift, high * ratio + shift, quantity.step * ratio, quantity.bound, quantity.step > 1)


def _compare(claimed: _Amount, found: _Amount) -> Relation:
    same = (claimed.low, claimed.high) == (found.low, found.high)
    if same and claimed.bound is found.bound:
        return Relation.EQUAL
    if claimed.low != claimed.high and found.low != found.high:
        return _compare_ranges(claimed, found)
    if claimed.low == claimed.high and found.low == found.high:
        if claimed.bound is found.bound and (claimed.bound is Bound.EXACT or claimed.bound.is_limit):
            return _compare_points(claimed, found)
        if _follows(claimed, found):
            return Relation.IMPLIED
        if same and {claimed.bound, found.bound} == {Bound.MORE_THAN, Bound.LESS_THAN}:
            return Relation.CONFLICT
    (our_low, our_high), (their_low, their_high) = _reach(claimed), _reach(found)
    return Relation.CONFLICT if our_high < their_low or their_high < our_low else Relation.OPEN


def _compare_points(claimed: _Amount, found: _Amount) -> Relation:
    gap = abs(claimed.low - found.low)
    size = max(abs(claimed.low), abs(found.low))
    if gap == 0:
        return Relation.EQUAL
    coarse = max(claimed, found, key=lambda amount: amount.step)
    if claimed.step == found.step or gap > size * _FAR:
        return Relation.CONFLICT if not _is_round_figure(claimed, found) else Relation.OPEN
    if gap <= coarse.step / 2:
        has_two_digits = abs(claimed.low) >= claimed.step * 10
        is_close = gap <= size * (_CLOSE if has_two_digits else _CLOSE / 5)
        rounds = gap <= claimed.step / 2 and claimed.step * 2 > found.step
        return Relation.IMPLIED if rounds and is_close else Relation.OPEN
    is_cut_off = coarse.scaled and gap < coarse.step and abs(coarse.low) < size
    return Relation.OPEN if is_cut_off or _is_round_figure(claimed, found) else Relation.CONFLICT


def _is_round_figure(one: _Amount, other: _Amount) -> bool:
    """Whether one might be the other rounded without saying so: 1,200,000 and 1,234,567, but not 8000 and 8080."""
    gap = abs(one.low - other.low)
    place = max(_last_place(one.low), _last_place(other.low))
    return place >= 1000 and gap <= place / 2 and gap <= abs(one.low) * _CLOSE and abs(one.low) >= 10_000


def _last_place(number: Fraction) -> Fraction:
    """The place value of the last digit that is not zero."""
    place = Fraction(1)
    while number and number % (place * 10) == 0:
        place *= 10
    return place


def _compare_ranges(claimed: _Amount, found: _Amount) -> Relation:
    ends = {
        _compare_points(claimed, found),
        _compare_points(claimed._replace(low=claimed.high), found._replace(low=found.high)),
    }
    if all(end.agrees for end in ends):
        return Relation.IMPLIED if found.bound is Bound.EXACT or found.bound is claimed.bound else Relation.OPEN
    nested = (claimed.low - found.low) * (claimed.high - found.high) <= 0
    is_firm = claimed.bound is found.bound is Bound.EXACT or claimed.high < found.low or found.high < claimed.low
    return Relation.CONFLICT if Relation.CONFLICT in ends and is_firm and not nested else Relation.OPEN


def _follows(claimed: _Amount, found: _Amount) -> bool:
    """Whether the found number makes an estimate or a bound true, and is near enough to be what it speaks of."""
    excess, size = found.low - claimed.low, abs(claimed.low)
    is_estimate = found.bound in (Bound.EXACT, Bound.ABOUT, Bound.NEARLY, Bound.JUST_OVER)
    is_floor = found.bound in (Bound.EXACT, Bound.JUST_OVER, Bound.MORE_THAN, Bound.AT_LEAST)
    is_above = excess > 0 or (excess == 0 and found.bound in (Bound.JUST_OVER, Bound.MORE_THAN))
    match claimed.bound:
        case Bound.ABOUT:
            rounds = abs(excess) <= min(max(claimed.step, _last_place(claimed.low)) / 2, size * 2 * _CLOSE)
            return is_estimate and (rounds or abs(excess) <= size * _CLOSE / 2)
        case Bound.NEARLY:
            return found.bound is Bound.EXACT and 0 <= -excess <= size * 2 * _CLOSE
        case Bound.JUST_OVER:
            return is_floor and is_above and excess < _odd_room(claimed)
        case Bound.MORE_THAN:
            return is_floor and is_above and excess <= size * (1 if found.bound is Bound.EXACT else _FAR)
        case Bound.AT_LEAST:  # "at least 8 characters" does not follow from a rule that says 10
            return is_floor and (excess == 0 or (size >= 100 and 0 < excess <= size * _FAR))
        case Bound.LESS_THAN:
            is_below = found.bound is Bound.EXACT and 0 < -excess <= size / 2
            return is_below or (excess == 0 and found.bound is Bound.NEARLY)
        case Bound.AT_MOST:
            return excess == 0 and found.bound in (Bound.EXACT, Bound.LESS_THAN)
    return False


def _odd_room(amount: _Amount) -> Fraction:
    """How far above its number 200多 reaches."""
    return _last_place(amount.low) if amount.step >= 1 else amount.step


def _reach(amount: _Amount) -> tuple[Fraction | float, Fraction | float]:
    """Everything that the words could describe, read generously."""
    slack = amount.step / 2 if amount.scaled or amount.step < 1 else Fraction(0)
    if amount.bound in (Bound.ABOUT, Bound.NEARLY):
        slack = max(amount.step / 2, abs(amount.high) * _FAR)
    low, high = amount.low - slack, amount.high + slack
    if amount.bound is Bound.JUST_OVER:
        return low, high + max(_odd_room(amount), abs(amount.high) * _CLOSE)
    return -inf if amount.bound.direction < 0 else low, inf if amount.bound.direction > 0 else high
