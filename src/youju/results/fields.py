"""Reads a result that is JSON.

Only the envelope is read: the top object and the payload that it wraps. A record's own fields are data, so an order
whose status is "failed" has been found.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from youju.results.outcome import Reason
from youju.results.wording import read_remark, read_wording
from youju.text.json_values import parsed
from youju.text.lexicon import word_list

_DEEPEST_WRAPPING = 4
_MOST_FIELDS = 200
_MOST_ITEMS = 1000
_RECORD_FIELDS = 4
_ENVELOPE_ROLES = ("success", "failure", "error", "status", "exit", "message", "total", "more", "paging", "bookkeeping")
_SEPARATORS = str.maketrans("", "", "_- ")


class Sign(NamedTuple):
    reason: Reason
    key: str | None = None
    """The field that tells."""


_CONTENT = Sign("content")


class _Fields:
    """An object's fields, by the part that their names give them."""

    def __init__(self, value: dict[str, object]) -> None:
        self._fields = [(bare(key), key, inner) for key, inner in value.items()]

    def of(self, role: str) -> Iterator[tuple[str, object]]:
        names = word_list("results", f"{role}_fields")
        return ((key, value) for name, key, value in self._fields if name in names)

    def data(self) -> dict[str, object]:
        """The fields that are not about the call itself."""
        payloads = word_list("results", "payload_fields")
        return {key: value for name, key, value in self._fields if name in payloads or not _is_envelope(name)}


def read_value(value: object, depth: int = 0) -> Sign:
    if value is None or value == {}:
        return Sign("blank")
    if depth > _DEEPEST_WRAPPING:
        return _CONTENT
    if isinstance(value, str):
        inner = parsed(value) if value[:1] in ("{", "[") else None
        return Sign(read_wording(value).reason) if inner is None else read_value(inner, depth + 1)
    if isinstance(value, list):
        return _read_list(value, depth)
    if not isinstance(value, dict) or len(value) > _MOST_FIELDS:
        return _CONTENT
    fields = _Fields(value)
    if sign := _batch(fields) or _failure(fields) or _no_effect(fields) or _more(fields) or _inapplicable(fields):
        return sign
    sign = _payload(fields, depth)
    return (_counted_elsewhere(fields) or sign) if sign.reason in ("nothing", "blank") else sign


def _read_list(items: list[object], depth: int) -> Sign:
    if not items:
        return Sign("nothing")
    if len(items) == 1 and isinstance(items[0], dict) and items[0].get("type") == "text":
        return read_value(items[0].get("text"), depth + 1)
    failures = [
        _failure(_Fields(item), in_list=True) if isinstance(item, dict) else None for item in items[:_MOST_ITEMS]
    ]
    first = next(filter(None, failures), None)
    return _CONTENT if first is None else Sign("error" if all(failures) else "some_failed", first.key)


def _batch(fields: _Fields) -> Sign | None:
    succeeded = [_count(value) for _, value in fields.of("successes") if not isinstance(value, bool)]
    for key, value in fields.of("failures"):
        if _count(value) and succeeded:
            return Sign("some_failed" if any(succeeded) else "error", key)
    tests = list(fields.of("test_count"))
    if tests and all(type(count) is int and count == 0 for _, count in tests):
        return Sign("tests", tests[0][0])
    return None


def _failure(fields: _Fields, *, in_list: bool = False) -> Sign | None:
    for role, bad in (("success", False), ("failure", True)):
        for key, value in fields.of(role):
            if value is bad or value == str(bad).lower():
                return Sign("error", key)
    errors = [key for key, value in fields.of("error") if tells_of_error(value)]
    if in_list and not errors:
        return None
    data = fields.data()
    if len(data) >= _RECORD_FIELDS:
        return None
    has_payload = any(value and isinstance(value, dict | list) for _, value in fields.of("payload"))
    if errors:
        return Sign("some_failed" if has_payload else "error", errors[0])
    for key, value in fields.of("exit"):
        if _code(value) not in (None, 0, 200) and not has_payload:
            told = (read_wording(text).reason for text in data.values() if isinstance(text, str))
            return Sign("tests" if "tests" in told else "error", key)
    return _bad_status(fields, has_data=any(data.values()))


def _bad_status(fields: _Fields, *, has_data: bool) -> Sign | None:
    messages = [value for _, value in fields.of("message") if isinstance(value, str) and value]
    all_well = any(bare(message) in word_list("results", "good_statuses") for message in messages)
    for key, value in fields.of("status"):
        if (code := _code(value)) is None:
            if isinstance(value, str) and bare(value) in word_list("results", "failed_statuses"):
                return Sign("error", key)
            if isinstance(value, str) and bare(value) in word_list("results", "partial_statuses"):
                return Sign("some_failed", key)
        elif bare(key) not in word_list("results", "payload_fields") and not all_well:
            is_http = 400 <= code < 600 and (messages or not has_data or bare(key) != "code")
            is_vendors = (code < 0 or code >= 600) and messages and not has_data
            if is_http or is_vendors:
                return Sign("error", key)
    return None


def _no_effect(fields: _Fields) -> Sign | None:
    changes = [(key, value) for key, value in fields.of("changed") if isinstance(value, int)]
    # Beside other data or an id, "deleted": false describes a record.
    if len(fields.data()) > len(changes) or any(key == "id" for key, _ in fields.of("bookkeeping")):
        changes = [(key, value) for key, value in changes if not isinstance(value, bool)]
    if changes and not any(value for _, value in changes) and len(fields.data()) - len(changes) < _RECORD_FIELDS - 1:
        return Sign("no_effect", changes[0][0])
    return None


def _more(fields: _Fields) -> Sign | None:
    paging = [_Fields(value) for _, value in fields.of("paging") if isinstance(value, dict)]
    pages = [value for _, value in fields.of("payload") if isinstance(value, list) and value]
    for place in (fields, *paging):
        for key, value in place.of("more"):
            if value and value != "false":
                return Sign("more", key)
        for key, value in place.of("total"):
            if len(pages) == 1 and bare(key) != "total" and _count(value) > len(pages[0]):
                return Sign("more", key)
    return None


def _inapplicable(fields: _Fields) -> Sign | None:
    keys = [key for key, value in fields.of("applicable") if value is False]
    statuses = word_list("results", "inapplicable_statuses")
    keys += [key for key, value in fields.of("status") if isinstance(value, str) and bare(value) in statuses]
    has_data = any(value for key, value in fields.data().items() if key not in keys)
    return Sign("inapplicable", keys[0]) if keys and not has_data else None


def _counted_elsewhere(fields: _Fields) -> Sign | None:
    """An empty list beside a total above zero is an empty page."""
    paging = [_Fields(value) for _, value in fields.of("paging") if isinstance(value, dict)]
    keys = [key for place in (fields, *paging) for key, value in place.of("total") if _count(value) > 0]
    return Sign("more", keys[0]) if keys else None


def _payload(fields: _Fields, depth: int) -> Sign:
    data = fields.data()
    remarks = [(key, value) for key, value in fields.of("message") if isinstance(value, str)]
    if not any(data.values()):
        read = read_remark if data else lambda text: read_wording(text).reason
        for key, remark in remarks:
            if (reason := read(remark)) not in ("content", "blank"):
                return Sign(reason, key)
    if all(value is None or value == [] for value in data.values()):
        for key, value in (*data.items(), *fields.of("total")):
            if value == [] or (value == 0 and not data):
                return Sign("nothing", key)
    wrapped = list(fields.of("payload"))
    if len(wrapped) == len(data) == 1:
        key, value = wrapped[0]
        inner = read_value(value, depth + 1)
        if inner.reason == "nothing" and (why := [key for key, text in remarks if read_remark(text) == "error"]):
            return Sign("error", why[0])
        return Sign(inner.reason, inner.key or key)
    return _CONTENT


def tells_of_error(value: object) -> bool:
    if isinstance(value, str):
        harmless = word_list("results", "null_words") | word_list("results", "good_statuses")
        return bool(value) and bare(value) not in harmless and value not in ("0", "false")
    if isinstance(value, dict):
        return bool(value) and value.get("code") not in (0, "0", "ok")
    return isinstance(value, list) and bool(value)


def _code(value: object) -> int | None:
    if isinstance(value, str) and len(value) < 10 and value.removeprefix("-").isdecimal():
        return int(value)
    return value if type(value) is int else None


def _count(value: object) -> int:
    return len(value) if isinstance(value, list) else _code(value) or 0


def bare(name: str) -> str:
    return name[:40].lower().translate(_SEPARATORS)


@lru_cache(maxsize=1024)
def _is_envelope(name: str) -> bool:
    return any(name in word_list("results", f"{role}_fields") for role in _ENVELOPE_ROLES)
