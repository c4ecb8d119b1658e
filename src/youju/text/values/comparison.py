"""What a value found in the evidence says about a claimed one."""

import re
from fractions import Fraction

from youju.text.values.amount_comparison import compare_quantities
from youju.text.values.dates import YEAR, months_of
from youju.text.values.kinds import Date, Identifier, Period, Quantity, Relation, Time, Url, Value, Version
from youju.text.values.order_comparison import compare_dates, compare_times, compare_versions

_COMPACT_DATE = re.compile(rf"({YEAR})(0[1-9]|1[0-2])([0-3]\d)")
_LONGEST_NUMBER = 30
_SHORTEST_PHONE_NUMBER = 7


def compare(claimed: Value, found: Value) -> Relation:
    """The relation is directional: 1,234,567 implies "about 1.2 million", but not the other way round."""
    match claimed, found:
        case Quantity(), Quantity():
            return compare_quantities(claimed, found)
        case Date(), Date():
            return compare_dates(claimed, found)
        case Time(), Time():
            return compare_times(claimed, found)
        case Version(), Version():
            return compare_versions(claimed, found)
        case Identifier(), Identifier():
            return _compare_identifiers(claimed, found)
        case Url(), Url():
            return _compare_urls(claimed, found)
    return _compare_across_kinds(claimed, found)


def _compare_across_kinds(claimed: Value, found: Value) -> Relation:
    """Bare digits may be a year, a version or an identifier. That guess can agree, but seldom conflicts."""
    if recast := _recast(claimed, found):
        claimed = recast
    elif recast := _recast(found, claimed):
        found = recast
    else:
        return Relation.UNRELATED
    relation = compare(claimed, found)
    if isinstance(claimed, Version) and isinstance(found, Version) and claimed.parts[0] == found.parts[0]:
        return relation
    return Relation.OPEN if relation is Relation.CONFLICT else relation


def _recast(value: Value, like: Value) -> Value | None:
    place = value.start, value.end, value.text
    if isinstance(value, Identifier) and isinstance(like, Quantity) and not like.digits:
        is_number = value.text.isdecimal() and value.key[0] != "0" and len(value.key) <= _LONGEST_NUMBER
        return Quantity(*place, Fraction(value.key)) if is_number else None
    if not isinstance(value, Quantity) or not value.digits:
        return None
    if isinstance(like, Date) and re.fullmatch(YEAR, value.digits):
        return Date(*place, (months_of(int(value.digits), 1, 12),), value.bound)
    if isinstance(like, Date) and (compact := _COMPACT_DATE.fullmatch(value.digits)):
        day = int(compact[1]), int(compact[2]), int(compact[3])
        return Date(*place, (Period(day, day),), value.bound)
    if isinstance(like, Version) and value.digits[0] != ".":
        parts = tuple(map(int, value.digits.split(".")))
        is_version = len(parts) == 2 or (parts == like.parts and value.unit is None)
        return Version(*place, parts, bound=value.bound) if is_version else None
    if isinstance(like, Identifier) and like.key.isdigit():
        return Identifier(*place, value.digits, "number")
    return None


def _compare_identifiers(claimed: Identifier, found: Identifier) -> Relation:
    if claimed.key == found.key:
        return Relation.EQUAL
    families = {claimed.family, found.family}
    shorter, longer = sorted((claimed.key, found.key), key=len)
    abridged = Relation.IMPLIED if shorter == claimed.key else Relation.OPEN
    if "phone" in families and families <= {"phone", "number"}:
        lacks_prefix = len(shorter) >= _SHORTEST_PHONE_NUMBER and longer.endswith(shorter.lstrip("0"))
        return abridged if lacks_prefix else Relation.CONFLICT
    if "hash" in families and len(shorter) >= 7 and longer.startswith(shorter):
        return abridged
    if len(families) > 1:
        return Relation.UNRELATED
    # ISO 27001 and ISO 27001:2022, or GPT-4 and GPT-4o, may or may not be the same thing.
    is_variant = claimed.family != "email" and longer.startswith(shorter) and not longer[len(shorter)].isdigit()
    return Relation.OPEN if is_variant else Relation.CONFLICT


def _compare_urls(claimed: Url, found: Url) -> Relation:
    if claimed.host != found.host:
        return Relation.CONFLICT
    if claimed.path != found.path:
        shorter, longer = sorted((claimed.path, found.path), key=len)
        return Relation.OPEN if longer.startswith((f"{shorter}/", f"{shorter}?")) else Relation.CONFLICT
    if (claimed.scheme, claimed.fragment) == (found.scheme, found.fragment):
        return Relation.EQUAL
    says_less = claimed.scheme in ("", found.scheme) and claimed.fragment in ("", found.fragment)
    return Relation.IMPLIED if says_less else Relation.OPEN
