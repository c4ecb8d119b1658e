"""Classifies the reply to a look-up, knowing what was asked.

A reply that repeats the question beside an empty list has found nothing, though `classify` alone sees a record.
So what only repeats the question is set aside first, and the classifier reads the rest.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from youju.results.classifier import classify
from youju.results.fields import bare, read_value
from youju.results.outcome import Outcome, Reason, Status
from youju.results.verdicts import without_names, without_verdicts
from youju.text.json_values import leaves, parsed
from youju.text.lexicon import word_list

LONGEST_EMPTY = 4000
"""Characters. A longer reply is classified as it stands."""
_DEEPEST = 6
_FIRST_BAD_CODE = 300
_MOST_NAMES = 50
_MOST_BLOCKS = 1000
_PRECEDENCE: tuple[Reason, ...] = ("error", "some_failed", "more", "inapplicable", "nothing")


class Reading(NamedTuple):
    reason: Reason
    field: str | None = None
    """The one list that is empty, where the reply gives it a name of its own."""
    is_empty_page: bool = False

    @property
    def status(self) -> Status:
        return Outcome(self.reason).status


def names_in(arguments: Mapping[str, Any]) -> list[str]:
    texts = (leaf for _, leaf in leaves(dict(arguments)) if isinstance(leaf, str) and 0 < len(leaf) <= LONGEST_EMPTY)
    return list(dict.fromkeys(texts))[:_MOST_NAMES]


def read_lookup(
    texts: Sequence[str], structured: Any, arguments: Mapping[str, Any], names: Collection[str], first_page: int = 1
) -> Reading:
    """`names` are the words of the question and the subject's names."""
    texts = [text for text in texts if text.strip()]
    parts = [] if structured in (None, {}) else [json.dumps(structured, ensure_ascii=False, default=str)]
    values = [_data_in(text) for text in texts[:_MOST_BLOCKS]]
    if len(values) > 1 and all(isinstance(value, dict) for value in values):
        parts.append(json.dumps(values, ensure_ascii=False))  # one record to a block
    elif values and values[0] is not None:
        parts += texts[:2]
    else:
        parts.append("\n".join(texts))
    first, *others = (_read(part, arguments, names, first_page) for part in parts)
    if first.status != "empty":
        return first
    if any(len(part) > LONGEST_EMPTY for part in parts):
        return Reading("content")
    telling = [each for each in (first, *others) if each.reason in _PRECEDENCE]
    reading = min(telling, key=lambda each: _PRECEDENCE.index(each.reason), default=first)
    return _EMPTY_PAGE if reading.status == "empty" and _is_later_page(arguments, first_page) else reading


_EMPTY_PAGE = Reading("more", is_empty_page=True)


def _data_in(text: str) -> object | None:
    value = parsed(text) if text.lstrip()[:1] in ("{", "[") and len(text) <= LONGEST_EMPTY else None
    return value if isinstance(value, dict | list) else None


def _read(text: str, arguments: Mapping[str, Any], names: Collection[str], first_page: int) -> Reading:
    if len(text) > LONGEST_EMPTY:
        return Reading(classify(text).reason)
    if (value := _data_in(text)) is None:
        return Reading(classify(_own_words(text, names) or text).reason)
    rest = _findings(value, arguments, names, 0)
    if value and not rest:
        return Reading("content")
    reason, key = read_value(rest)
    lists = list(_empty_lists(rest, 0))
    if reason == "error" and not lists and _is_a_records_status(value, key):
        return Reading("content")
    if reason in ("nothing", "blank") and (doubt := _doubt(rest, is_told=key == "message")):
        return Reading(doubt)
    has_records = any(isinstance(step, int) for path, _ in leaves(rest) for step in path)
    if reason == "more" and lists and not has_records:
        return _EMPTY_PAGE
    if reason == "nothing" and isinstance(value, dict) and _is_later_page(value, first_page, cursors=False):
        return _EMPTY_PAGE
    is_named = reason == "nothing" and len(lists) == 1 and bare(lists[0]) not in word_list("results", "payload_fields")
    return Reading(reason, lists[0] if is_named else None)


def _findings(value: Any, arguments: Mapping[str, Any], names: Collection[str], depth: int) -> Any:
    """The value without what repeats the question, and with the tool's comments as one message."""
    if isinstance(value, str):
        inner = _data_in(value)
        return _own_words(value, names) or value if inner is None else _findings(inner, arguments, names, depth + 1)
    if not isinstance(value, dict) or depth > _DEEPEST:
        return value
    kept, remarks = {}, []
    for key, inner in value.items():
        name = bare(key)
        if name in word_list("empties", "remark_fields") or name in word_list("results", "message_fields"):
            said = inner if isinstance(inner, list) else [inner]
            if all(isinstance(each, str | None) for each in said):
                remarks += [_own_words(each, names) for each in said if each]
                continue
        if _repeats(key, inner, arguments, names):
            continue
        rest = _findings(inner, arguments, names, depth + 1)
        if rest != {} or inner == {}:
            kept[key] = rest
    return kept | ({"message": "; ".join(filter(None, remarks))} if any(remarks) else {})


def _repeats(key: str, value: object, arguments: Mapping[str, Any], names: Collection[str]) -> bool:
    if isinstance(value, dict) and bare(key) in word_list("empties", "subject_objects"):
        return True
    if isinstance(value, list | dict):
        return bool(value) and arguments.get(key) == value
    if any(bare(key) in word_list("results", f"{role}_fields") for role in ("error", "status", "total", "payload")):
        return bare(key) in ("code", "type") and isinstance(value, str) and value in names
    if bare(key) in word_list("empties", "subject_fields") or (key in arguments and arguments[key] == value):
        return True
    return isinstance(value, str) and (value in names or (bool(value) and not _own_words(value, names)))


def _own_words(text: str, names: Collection[str]) -> str:
    words = without_names(without_verdicts(text, names), names)
    return words if any(character.isalnum() for character in words) else ""


def _empty_lists(value: object, depth: int) -> list[str]:
    if not isinstance(value, dict) or depth > _DEEPEST:
        return []
    here = [
        key for key, inner in value.items() if inner == [] and bare(key) not in word_list("results", "error_fields")
    ]
    return here + [key for inner in value.values() for key in _empty_lists(inner, depth + 1)]


def _doubt(value: object, *, is_told: bool) -> Reason | None:
    """Beside a status such as "pending", or one that is not understood, an empty list is no finished search."""
    code = value.get("code") if isinstance(value, dict) and "message" not in value else None
    if isinstance(code, int) and not 0 <= code < _FIRST_BAD_CODE:
        return "content"
    for path, leaf in leaves(value):
        if not path or bare(str(path[-1])) not in word_list("empties", "progress_fields") or not isinstance(leaf, str):
            continue
        if leaf.lower() in word_list("attempts", "pending") | word_list("empties", "unfinished_statuses"):
            return "some_failed"
        known = word_list("results", "good_statuses") | word_list("empties", "empty_statuses")
        if leaf and not (is_told or leaf.isdecimal() or bare(leaf) in known):
            return "content"
    return None


def _is_a_records_status(value: object, key: str | None) -> bool:
    """`{"order": "A1", "status": "failed"}` is an order that was found."""
    if isinstance(value, dict) and len(value) == 1:
        return any(_is_a_records_status(inner, key) for inner in value.values())
    if not isinstance(value, dict) or not isinstance(status := value.get(key), str):
        return False
    envelope = word_list("results", "message_fields") | word_list("results", "error_fields")
    is_bare = not any(bare(name) in envelope or inner is None for name, inner in value.items())
    return is_bare and bare(status) in word_list("empties", "record_statuses")


def _is_later_page(fields: Mapping[str, Any], first_page: int, *, cursors: bool = True) -> bool:
    for path, leaf in leaves(dict(fields)):
        name = bare(str(path[-1]))
        number = int(leaf) if isinstance(leaf, str) and leaf.isdecimal() and len(leaf) < 10 else leaf
        for role, first in (("page", first_page), ("offset", 0)):
            if (
                name in word_list("records", f"{role}_parameters")
                and isinstance(number, int | float)
                and number > first
            ):
                return True
        if cursors and name in word_list("records", "cursor_parameters") and number and number != "*":
            return True
    return False
