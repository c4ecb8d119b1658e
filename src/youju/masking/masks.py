"""Find and mask in a text. JSON is read string by string, so that no mask crosses a quote or splits an escape."""

import re
from collections.abc import Iterable, Iterator

from youju.masking.found import MASK_OPENING, Sensitive, mask_for
from youju.masking.patterns import tables
from youju.masking.search import in_plain_text, may_be_sensitive
from youju.text.json_strings import string_leaves
from youju.text.rewriting import Rewritten

Quoted = tuple[Sensitive, str]
"""A finding, and the quote that its mask needs on both sides: a JSON number must become a string."""

_DEEPEST_QUOTING = 8
"""JSON inside a JSON string, inside another, and so on. What lies deeper is read as plain text."""
_MOST_ROUNDS = 3
_NUMBER = re.compile(r"-?[0-9][0-9.eE+-]*+")
_STILL_IN_LIST = re.compile(r"[\s,]*+")
_OPENS_VALUE = re.compile(r"\s*+:[\s\[]*+")


def find_sensitive(text: str, personal: bool = False) -> list[Sensitive]:
    """The secrets in the text, and with `personal` the ID, mobile and card numbers: in order, never overlapping."""
    return [found for found, _ in findings(text, personal)]


def mask(text: str, personal: bool = False) -> str:
    """The text with each finding replaced by `[youju:masked PATTERN]`. JSON stays JSON."""
    return replaced(text, findings(text, personal))


def masked(text: str, found: list[Sensitive]) -> str:
    """The text with these of its findings replaced."""
    quotes = {}
    if any(_NUMBER.fullmatch(text, item.start, item.end) for item in found):
        quotes = dict(findings(text, personal=any(item.kind == "personal" for item in found)))
    return replaced(text, [(item, quotes.get(item, "")) for item in sorted(found)])


def replaced(text: str, found: list[Quoted]) -> str:
    if not found:
        return text
    parts = []
    place = 0
    for item, quote in found:
        parts += [text[place : item.start], quote, mask_for(item.pattern), quote]
        place = item.end
    return "".join([*parts, text[place:]])


def findings(text: str, personal: bool, key: str = "", depth: int = 0) -> list[Quoted]:
    """`key` is the JSON key whose value the text is."""
    if not may_be_sensitive(text, personal):
        return _settled(text, False, key) if key and may_be_sensitive(key, False) else []
    if depth < _DEEPEST_QUOTING and (found := _in_json(text, personal, depth)) is not None:
        return found
    return _settled(text, personal, key)


def _settled(text: str, personal: bool, key: str) -> list[Quoted]:
    """The findings in plain text, and those that masking them would lay bare, as when two keys are glued together."""
    found = _apart(text, in_plain_text(text, personal, key))
    for _ in range(_MOST_ROUNDS if found else 0):
        view = Rewritten(text, ((item.start, item.end, mask_for(item.pattern)) for item in found))
        if not (more := _apart(view.text, in_plain_text(view.text, personal, key))):
            break
        moved = [Sensitive(*view.original(item.start, item.end), item.kind, item.pattern) for item in more]
        found = _apart(text, found + moved)
    return [(item, "") for item in found]


def _apart(text: str, found: Iterable[Sensitive]) -> list[Sensitive]:
    """Findings that overlap become one, named by the first. A mask is never masked again."""
    merged: list[Sensitive] = []
    for item in sorted(found, key=lambda item: (item.start, item.pattern not in tables("formats"))):
        if MASK_OPENING in text[item.start : item.end + len(MASK_OPENING) - 1]:
            continue
        if merged and item.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(item.end, merged[-1].end))
        else:
            merged.append(item)
    return merged


def _in_json(text: str, personal: bool, depth: int) -> list[Quoted] | None:
    leaves = string_leaves(text)
    if leaves is None:
        return None
    found: list[Quoted] = []
    key = previous = named = ""
    place = 0
    for leaf in leaves:
        gap = text[place : leaf.start - 1]
        found += _in_numbers(gap, place, personal, key)
        if leaf.is_key or not (_OPENS_VALUE.fullmatch(gap) or _STILL_IN_LIST.fullmatch(gap)):
            key = ""
        string = leaf.text
        for item, quote in findings(string, personal, previous if previous.startswith("--") else key, depth + 1):
            start, end = leaf.original(item.start, item.end)
            found.append((item._replace(start=start, end=end), quote.replace("\\", "\\\\").replace('"', '\\"')))
        if leaf.is_key:
            key, previous = named if string == "value" and named else string, ""
        else:
            named, previous = string if key in ("name", "key") else "", string if is_flag(string) else ""
        place = leaf.end + 1
    return [*found, *_in_numbers(text[place:], place, personal, key)]


def is_flag(argument: object) -> bool:
    """Whether the next item of a list of arguments is this one's value."""
    return isinstance(argument, str) and argument.startswith("--") and "=" not in argument


def _in_numbers(gap: str, offset: int, personal: bool, key: str) -> Iterator[Quoted]:
    """The findings among the numbers between two strings."""
    if len(gap) < 4:
        return
    for number in _NUMBER.finditer(gap):
        if found := findings(number[0], personal, key):
            yield found[0][0]._replace(start=offset + number.start(), end=offset + number.end()), '"'
