"""PARAM_FABRICATION, for a call that has not been sent yet."""

import re
from collections.abc import Iterator
from itertools import islice

from youju.events import ToolCall
from youju.traces.history import History
from youju.traces.identity.identifier_forms import key_of, neighbours, shape_of
from youju.traces.identity.identifiers import Identifiers
from youju.traces.rules import param_fabrication
from youju.traces.ruling import Fault

_STRIDE = 2
_SERIES = 3
_NUMBER = re.compile(r"\d+")


def slips(call: ToolCall, history: History, *, has_user: bool) -> Iterator[Fault]:
    if has_user:
        rulings = param_fabrication.check(call, history)
        return (ruling for ruling in rulings if isinstance(ruling, Fault) and ruling.severity != "low")
    faults = param_fabrication.unknown_identifiers(param_fabrication.mentions_in(call), history)
    return (fault for fault in faults if not _may_be_meant(fault, history))


def _may_be_meant(fault: Fault, history: History) -> bool:
    """Whether the user may have said it, or the agent have counted its way to it."""
    known, key, twin = history.memory(Identifiers), key_of(fault.value or ""), fault.evidence[0]
    if any(known.source(other) or known.was_sent(other) for other in _counted_from(key)):
        return True
    if _is_in_series(key, known):
        return True
    earlier = (event for event in history.events if event.index < twin.event.index)
    # The agent wrote the twin itself, and a result only read it back.
    return any(isinstance(event, ToolCall) and key_of(twin.text) in key_of(event.text) for event in earlier)


def _counted_from(key: str) -> Iterator[str]:
    """The keys in which one number is a little higher or lower, if that is the last number or a short one."""
    for number in _NUMBER.finditer(key):
        if number.end() == len(key) or len(number[0]) > 1:
            for value in range(max(0, int(number[0]) - _STRIDE), int(number[0]) + _STRIDE + 1):
                yield f"{key[: number.start()]}{value:0{len(number[0])}}{key[number.end() :]}"


def _is_in_series(key: str, known: Identifiers) -> bool:
    """Where the results' identifiers lie close together, every other member is one slip from some of them."""
    alike = (other for other in dict.fromkeys(neighbours(key)) if shape_of(other) == shape_of(key))
    return len(list(islice(filter(known.source, alike), _SERIES))) == _SERIES
