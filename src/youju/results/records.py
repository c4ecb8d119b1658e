"""Finds the list of records in a JSON result, and what the upstream says of the rest of them."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from youju.results.fields import bare
from youju.text.lexicon import word_list

_DEEPEST_WRAPPING = 4
_MOST_FIELDS = 200
_ENVELOPE_FIELDS = 3
"""With more fields of its own, an object is a record, and its `total` may be a sum of money."""
_ENVELOPE_ROLES = ("success", "error", "status", "message", "total", "whole", "more", "paging", "bookkeeping")
_NO = ("false", "no", "0", "none", "null", "否")

Fields = list[tuple[str, Any]]


class Records(NamedTuple):
    items: list[Any]
    path: tuple[str, ...] = ()
    """The keys that lead to the list."""
    total: int | None = None
    """How many there are in all, if the upstream says."""
    more: str | None = None
    """The field or parameter by which there are, or may be, further records upstream."""

    @property
    def is_paged(self) -> bool:
        """If so, the number of `items` is not the total."""
        return self.more is not None


def find_records(value: object, arguments: Mapping[str, Any] | None = None, limit: int | None = None) -> Records | None:
    """The main list of a parsed result, which may be empty. None if it holds no list.

    With the call's `arguments`, a page that is as long as their limit, or that is not the first, counts as paged.
    `limit` is for one that was sent under an unusual name.
    """
    found = max(_lists(value, (), []), key=_rank, default=None)
    if found is None:
        return None
    items, path, holders = found
    around = _fields_around(holders)
    is_envelope = _is_envelope(holders, path) and (_is_payload(path) or not items or isinstance(items[0], dict | list))
    if not is_envelope:
        around = [(key, value) for key, value in around if bare(key) not in _names("plain_fields")]
    total, total_field = _total(around, len(items))
    if total is not None:
        more = total_field if total > len(items) else _flag(around)
        # Beside a cursor, a total that equals the page has counted the page.
        return Records(items, path, None if more and total == len(items) else total, more)
    more = _flag(around) or _cursor(around)
    says_no_more = any(value is False for _, value in _named(around, "more_fields"))
    sent = list((arguments or {}).items())
    if items and not more and not says_no_more:
        more = "limit" if limit == len(items) else _full_page([*sent, *around], len(items))
    return Records(items, path, None, more or _later_page(sent))


_Found = tuple[list[Any], tuple[str, ...], list[dict[str, Any]]]


def _lists(value: object, path: tuple[str, ...], holders: list[dict[str, Any]]) -> Iterator[_Found]:
    if isinstance(value, list):
        yield value, path, holders
    elif isinstance(value, dict) and len(path) < _DEEPEST_WRAPPING and len(value) <= _MOST_FIELDS:
        for key, inner in value.items():
            if isinstance(inner, dict | list) and bare(str(key)) not in _names("error_fields"):
                yield from _lists(inner, (*path, key), [*holders, value])


def _rank(found: _Found) -> tuple[bool, bool, int]:
    items, path, _ = found
    return bool(items) and isinstance(items[0], dict | list), _is_payload(path), len(items)


def _is_payload(path: tuple[str, ...]) -> bool:
    return bool(path) and bare(str(path[-1])) in _names("payload_fields") | _names("list_fields")


def _is_envelope(holders: list[dict[str, Any]], path: tuple[str, ...]) -> bool:
    if not holders:
        return False
    known = frozenset[str]().union(*(_names(f"{role}_fields") for role in _ENVELOPE_ROLES))
    known |= _names("limit_parameters") | _names("offset_parameters") | _names("page_parameters")
    own = [key for key in holders[-1] if key != path[-1] and bare(str(key)) not in known]
    is_money = any(bare(str(key)) in _names("money_fields") for key in holders[-1])
    return len(own) <= _ENVELOPE_FIELDS and not is_money


def _fields_around(holders: list[dict[str, Any]]) -> Fields:
    """The nearest first."""
    fields: Fields = [(str(key), value) for holder in reversed(holders) for key, value in holder.items()]
    for _ in range(2):  # as in meta.pagination.total
        paging = [value for _, value in _named(fields, "paging_fields") if isinstance(value, dict)]
        fields += [(str(key), inner) for value in paging for key, inner in value.items()]
    return fields


def _total(around: Fields, count: int) -> tuple[int | None, str | None]:
    for key, value in [*_named(around, "whole_fields"), *_named(around, "total_fields")]:
        stated = _whole_number(value.get("value") if isinstance(value, dict) else value)
        if stated is not None and stated >= count and not (bare(key) == "count" and stated == count):
            return stated, key
    return None, None


def _flag(around: Fields) -> str | None:
    flags = (key for key, value in _named(around, "more_fields") if value and str(value).lower() not in _NO)
    pages = (key for key, value in _named(around, "page_count_fields") if (_whole_number(value) or 0) > 1)
    return next(flags, None) or next(pages, None)


def _cursor(around: Fields) -> str | None:
    if _named(around, "more_fields"):
        return None
    return next((key for key, value in _named(around, "cursor_fields") if value and value != "0"), None)


def _full_page(fields: Fields, count: int) -> str | None:
    return next((key for key, value in _named(fields, "limit_parameters") if _whole_number(value) == count), None)


def _later_page(sent: Fields) -> str | None:
    later = [key for key, value in _named(sent, "offset_parameters") if _whole_number(value)]
    later += [key for key, value in _named(sent, "page_parameters") if (_whole_number(value) or 0) > 1]
    later += [key for key, value in _named(sent, "cursor_parameters") if value]
    return next(iter(later), None)


def _whole_number(value: object) -> int | None:
    if isinstance(value, str) and len(value) < 20 and (digits := value.replace(",", "")).isdecimal():
        return int(digits)
    return value if type(value) is int and value >= 0 else None


def _named(fields: Fields, role: str) -> Fields:
    return [(key, value) for key, value in fields if bare(key) in _names(role)]


@cache
def _names(role: str) -> frozenset[str]:
    return word_list("records", role) | word_list("results", role)
