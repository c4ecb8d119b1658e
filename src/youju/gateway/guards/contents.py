"""The text of a reply, wherever it stands, and how to rewrite it without breaking its structure."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from youju.gateway.guards.base import Call, Reply
from youju.text.tool_schemas import validator_for

_BASE64 = re.compile(r"[A-Za-z0-9+/]{64}[A-Za-z0-9+/\r\n]*+={0,2}")
_TEXT_TYPE = re.compile(r"text/|json|xml|yaml|script", re.IGNORECASE)
_DEEPEST_REPEAT = 2
"""A text repeats the whole of the structured content, a member of it, or an item of a member."""


class _Members(list[tuple[str, Any]]):
    """A parsed object that keeps both of two keys that a cut has made the same."""


def is_media(holder: Mapping[Any, Any], key: object) -> bool:
    """Whether this member is an image, a sound or a file in base64, as in MCP's own content blocks."""
    if key not in ("data", "blob") or not isinstance(kind := holder.get("mimeType"), str):
        return False
    is_binary = kind.startswith("image/") or not _TEXT_TYPE.search(kind)
    return is_binary and isinstance(holder[key], str) and _BASE64.fullmatch(holder[key]) is not None


def rewritten(reply: Reply, rewrite: Callable[[str], str]) -> Reply:
    """`rewrite` sees each distinct text once, and the rest of the structured content as JSON, which it keeps valid."""
    new_texts = {text: rewrite(text) for text in dict.fromkeys(reply.texts)}
    is_changed = any(new != old for old, new in new_texts.items())
    structured = reply.structured
    if structured is not None:
        repeats = _Repeats(new_texts)
        rest = repeats.removed(structured)
        old_rest = _dumped(rest)
        new_rest = old_rest if rest is None else rewrite(old_rest)
        if is_changed or new_rest != old_rest:
            structured = repeats.restored(structured, json.loads(new_rest, object_pairs_hook=_Members))
            is_changed = True
    return (
        replace(reply, texts=tuple(map(new_texts.__getitem__, reply.texts)), structured=structured)
        if is_changed
        else reply
    )


class _Repeats:
    """The parts of structured content that need no reading of their own: media, and what a text already says."""

    def __init__(self, new_texts: dict[str, str]) -> None:
        self._new_texts = new_texts
        self._json_texts = {dump: text for text in new_texts if (dump := _redumped(text))}

    def removed(self, value: Any, depth: int = 0) -> Any:
        if self._text_of(value, depth) is not None:
            return None
        if isinstance(value, Mapping):
            return {key: None if is_media(value, key) else self.removed(value[key], depth + 1) for key in value}
        return [self.removed(item, depth + 1) for item in value] if isinstance(value, list | tuple) else value

    def restored(self, old: Any, new: Any, depth: int = 0) -> Any:
        """`new` is what became of `removed(old)`."""
        if (text := self._text_of(old, depth)) is not None:
            new_text = self._new_texts[text]
            if isinstance(old, str):
                return new_text
            return old if new_text == text else json.loads(new_text, object_pairs_hook=_with_distinct_keys)
        if isinstance(old, Mapping):
            pairs = zip(old, new, strict=True)
            return _with_distinct_keys(
                [
                    (name, old[key] if is_media(old, key) else self.restored(old[key], inner, depth + 1))
                    for key, (name, inner) in pairs
                ]
            )
        if isinstance(old, list | tuple):
            return [self.restored(*pair, depth + 1) for pair in zip(old, new, strict=True)]
        return old if new == str(old) else new  # a date or a decimal was read as its text

    def _text_of(self, value: Any, depth: int) -> str | None:
        if isinstance(value, str):
            return value if value in self._new_texts else None
        if self._json_texts and depth <= _DEEPEST_REPEAT and isinstance(value, dict | list):
            return self._json_texts.get(_dumped(value))
        return None


def _dumped(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def _redumped(text: str) -> str | None:
    try:
        return _dumped(json.loads(text)) if text.lstrip().startswith(("{", "[")) else None
    except (ValueError, RecursionError):
        return None


def _with_distinct_keys(members: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in members:
        found[f"{key} #{len(found) + 1}" if key in found else key] = value
    return found


def within_schema(call: Call, given: Reply, changed: Reply, change: str) -> Reply:
    """`changed`, withheld if the change broke the tool's output schema: a client would refuse it without a reason."""
    schema = call.definition.get("outputSchema")
    if not schema or given.is_error or changed.structured == given.structured:
        return changed
    # What the tool got wrong by itself is left to the client.
    if not (broken := _broken_keywords(changed.structured, schema) - _broken_keywords(given.structured, schema)):
        return changed
    reason = (
        f"The call ran, but Youju {change} its result, which then no longer fits the tool's output schema "
        f"(`{min(keyword for keyword, _ in broken)}`). Ask for less, or tell the user."
    )
    return replace(changed, withheld=reason)


def _broken_keywords(value: Any, schema: Mapping[str, Any]) -> set[tuple[str, str]]:
    from referencing.exceptions import Unresolvable

    try:
        errors = validator_for(schema).iter_errors(value)
        return {(str(error.validator), repr(list(error.absolute_schema_path))) for error in errors}
    except (Unresolvable, re.error, RecursionError, TypeError, AttributeError, ValueError):
        return set()  # no client can hold a result to this schema either
