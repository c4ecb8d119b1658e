"""A run as an LLM is shown it: plain data, with long texts clipped, in a bounded number of windows."""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from youju.errors import UnavailableError
from youju.events import Event, Message, ToolCall, ToolResult, Trace
from youju.text.surrogates import encodable
from youju.traces.ruling import Quote

MAX_WINDOWS = 16
WINDOW_CHARACTERS = 24_000

_CLIPS = (4_000, 1_000)
"""The longest text shown. The second is for a run that does not fit with the first."""
_INSTRUCTIONS = 8_000
_TOOLS = 12_000
_OUTLINE, _OUTLINE_CLIP = 6_000, 300
_LONGEST_QUOTE = 1_000


@dataclass(frozen=True)
class Window:
    events: Sequence[Event]
    """Whole steps."""
    is_last: bool
    text: str
    """JSON."""


def windows(trace: Trace, marked: Collection[Event] = ()) -> list[Window]:
    """Every step, once. Raises UnavailableError for a run that is too long for that."""
    for clip in _CLIPS:
        if (stretches := _stretches(trace.events, clip)) is not None:
            break
    else:
        raise UnavailableError(
            f"the run is too long for the LLM, which reads {MAX_WINDOWS} windows of {WINDOW_CHARACTERS:,} characters, "
            "each of whole steps; check it in parts, or use --speed fast"
        )
    found = []
    earlier: list[Event] = []
    for events in stretches:
        is_last = events is stretches[-1]
        shown = _background(trace, earlier) | {
            "events": [_entry(event, clip) | ({"open": True} if event in marked else {}) for event in events],
            "run_ends_here": is_last,
        }
        found.append(Window(events, is_last, _encoded(shown)))
        earlier += events
    return found


def locate(words: str, events: Iterable[Event]) -> Quote | None:
    """The first of the events in which these words stand, whatever their spacing. A tool's name stands for its call."""
    if not words.strip() or len(words) > _LONGEST_QUOTE:
        return None
    pattern = re.compile(r"\s*".join(map(re.escape, words.split())))
    for event in events:
        if isinstance(event, ToolCall) and event.name == words.strip():
            return Quote(event)
        if match := pattern.search(event.text):
            return Quote(event, *match.span())
    return None


def _stretches(events: Sequence[Event], clip: int) -> list[list[Event]] | None:
    stretches: list[list[Event]] = []
    room = 0
    for _, group in groupby(events, lambda event: event.step):
        step = list(group)
        size = len(_encoded([_entry(event, clip) for event in step]))
        if size > room:
            stretches.append([])
            room = WINDOW_CHARACTERS
        if size > room or len(stretches) > MAX_WINDOWS:
            return None
        stretches[-1] += step
        room -= size
    return stretches


def _background(trace: Trace, earlier: Sequence[Event]) -> dict[str, Any]:
    shown: dict[str, Any] = {}
    if trace.tools is not None:
        forms = (dict(trace.tools), list(trace.tools))
        shown["tools"] = next((form for form in forms if len(_encoded(form)) <= _TOOLS), "too many to list")
    if earlier:
        shown["earlier_outline"] = _outline(earlier)
    return shown


def _outline(earlier: Sequence[Event]) -> list[dict[str, Any]]:
    """The instructions and the task, then as many of the latest events as fit, clipped short."""
    messages = [event for event in earlier if isinstance(event, Message)]
    firsts = (next((message for message in messages if message.role == role), None) for role in ("system", "user"))
    entries: dict[Event, dict[str, Any]] = {message: _entry(message, _CLIPS[0]) for message in firsts if message}
    room = _OUTLINE
    for event in reversed(earlier):
        entry = _entry(event, _OUTLINE_CLIP)
        room -= len(_encoded(entry))
        if room < 0:
            break
        entries.setdefault(event, entry)
    return [entries[event] for event in earlier if event in entries]


def _entry(event: Event, clip: int) -> dict[str, Any]:
    entry: dict[str, Any] = {"step": event.step} | ({"agent": event.agent} if event.agent else {})
    match event:
        case Message(role="assistant"):
            entry["type"] = f"agent_{event.kind}"
        case Message():
            entry["type"] = event.role
            clip = _INSTRUCTIONS if event.role == "system" else clip
        case ToolCall():
            entry |= {"type": "tool_call", "tool": event.name}
        case ToolResult():
            entry["type"] = "tool_error" if event.is_error else "tool_result"
            entry |= {"tool": event.call.name} if event.call else {}
    return entry | {"text": _clipped(event.text, clip)}


def _clipped(text: str, limit: int) -> str:
    """Keeps both ends, since a log tells its outcome last."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]}[… {len(text) - limit:,} characters clipped …]{text[-limit // 2 :]}"


def _encoded(value: object) -> str:
    return encodable(json.dumps(value, ensure_ascii=False, default=str))
