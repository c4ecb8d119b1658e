"""Follows a bad value through what the agent says and does afterwards."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from youju.events import Event, Message, ToolCall
from youju.text.values import Relation, Value, compare, find_values
from youju.traces.report import Propagation
from youju.traces.ruling import Fault

MAX_CHAINS = 20
MAX_FOLLOWED = 500
"""Events of the agent after the fault. The answer is always looked at."""

_TELLING_LENGTH = 3
_COINCIDENCE = 0.6
"""The confidence that is left when the value is so short that it may recur by chance."""


def follow(faults: Sequence[Fault], events: Sequence[Event]) -> list[Propagation]:
    acts = [event for event in events if isinstance(event, ToolCall) or _is_said(event)]
    answer = next((event for event in reversed(acts) if isinstance(event, Message) and event.is_assertion), None)
    first_faults: dict[str, Fault] = {}
    for fault in faults:
        if fault.value and fault.severity != "low" and len(first_faults) < MAX_CHAINS:
            first_faults.setdefault(fault.value, fault)
    places = {event: place for place, event in enumerate(events)} if first_faults else {}
    values_in = cache(find_values)
    chains = []
    for value, fault in first_faults.items():
        later = [act for act in acts if places[act] > places.get(fault.words.event, len(events))]
        followed = dict.fromkeys([*later[:MAX_FOLLOWED], *(act for act in later if act is answer)])
        if carriers := list(_carriers(value, list(followed), values_in)):
            chains.append(
                Propagation(
                    from_step=fault.words.event.step,
                    to_steps=sorted({carrier.step for carrier in carriers}),
                    claim=value,
                    reaches_answer=answer in carriers,
                    confidence=round(fault.confidence * (1 if len(value) >= _TELLING_LENGTH else _COINCIDENCE), 3),
                )
            )
    return chains


def _is_said(event: Event) -> bool:
    return isinstance(event, Message) and event.role == "assistant"


def _carriers(value: str, acts: Sequence[Event], values_in: Callable[[str], list[Value]]) -> Iterator[Event]:
    """The acts that hold the value, in any spelling."""
    literal = re.compile(rf"(?<![A-Za-z0-9.]){re.escape(value)}(?![A-Za-z0-9]|\.\d)")
    parsed = values_in(value)[:1]
    for act in acts:
        respelt = (compare(bad, found) is Relation.EQUAL for bad in parsed for found in values_in(act.text))
        if literal.search(act.text) or any(respelt):
            yield act
