"""LOOP and RETRY_STORM, for a call that has not been sent yet.

Both rules judge a call by its result, so the call is supposed to end as the earlier ones did.
"""

from dataclasses import replace
from itertools import takewhile
from typing import Literal, NamedTuple

from youju.events import Event, ToolCall, ToolResult
from youju.traces.course.attempts import Attempt, attempt_of
from youju.traces.course.repeats import Repeats
from youju.traces.history import History
from youju.traces.rules.retry_storm import is_setback, setbacks_before
from youju.traces.wording import mentions, name_mentions

_MOST_ATTEMPTS = 48
_MOST_SOURCES = 6
_LONGEST_CYCLE = 4
_LONGEST_ERROR = 200
FIRST_WARNED = 3

RutRule = Literal["loop", "retry_storm"]


class Rut(NamedTuple):
    rule: RutRule
    times: int
    """How often the agent will have tried this, with the call in question. It is counted no further than four."""
    last: Attempt


class Stretch:
    """The latest attempts since the user spoke or the agent paused."""

    def __init__(self, requests: list[Event]) -> None:
        """`requests` are the user's messages, where they are known."""
        self._requests = requests[-_MOST_SOURCES:]
        self._start_with([])

    def _start_with(self, attempts: list[Attempt]) -> None:
        self._attempts = attempts
        self._history = History()
        self._history.events = [*self._requests, *(attempt.result for attempt in attempts)]

    def add(self, result: ToolResult) -> None:
        if attempt := attempt_of(result):
            self._attempts.append(attempt)
            self._history.events.append(result)
        if len(self._attempts) > _MOST_ATTEMPTS:
            self._start_with(self._attempts[-(FIRST_WARNED + 1) * _LONGEST_CYCLE :])

    def rut(self, rule: RutRule, call: ToolCall, *, only_new: bool) -> Rut | None:
        """What this call would carry on. With `only_new`, not what an earlier call already carried this far."""
        rut = self._loop(call, only_new) if rule == "loop" else self._storm(call)
        return None if rut and only_new and rut.times > FIRST_WARNED else rut

    def bears_out(self, rut: Rut, result: ToolResult) -> bool:
        """Whether the call ended as was supposed. Ask before the result is added."""
        attempt = attempt_of(result)
        if attempt is None or rut.rule == "loop":
            return attempt is not None and attempt.gist == rut.last.gist
        return is_setback(attempt) and len(self._setbacks(attempt)) >= FIRST_WARNED - 1

    def _storm(self, call: ToolCall) -> Rut | None:
        recent = self._attempts[1 - FIRST_WARNED :]
        if [each.call.name for each in recent] != [call.name] * (FIRST_WARNED - 1) or not is_setback(recent[-1]):
            return None
        earlier = self._setbacks(_supposed(call, recent[-1]))
        times = min(len(earlier), FIRST_WARNED) + 1
        return Rut("retry_storm", times, recent[-1]) if times >= FIRST_WARNED and not _polls(recent[-1]) else None

    def _setbacks(self, attempt: Attempt) -> list[Attempt]:
        earlier = setbacks_before(attempt, self._history)[-FIRST_WARNED:]
        if self._requests:
            return earlier
        # The user may have named each of these candidates. Only the tool's own failure is the same for them all.
        is_outage = attempt.status == "failed" and not _finds_nothing(attempt)

        def is_alike(other: Attempt) -> bool:
            return other.request == attempt.request or (is_outage and other.gist == attempt.gist)

        return list(takewhile(is_alike, reversed(earlier)))

    def _loop(self, call: ToolCall, only_new: bool) -> Rut | None:
        attempts = self._attempts
        for period in range(1, min(_LONGEST_CYCLE, len(attempts) // 2) + 1):
            last = attempts[-period]
            if (last.call.name, last.call.arguments) != (call.name, call.arguments):
                continue
            repeated = self._repeated(period)
            if repeated < period:
                continue
            # A cycle is warned of at the first call of its third round, and not at the others.
            if (repeated > period if only_new else period < repeated < 2 * period) or _polls(last):
                return None
            is_loop = self._history.memory(Repeats).loop(_supposed(call, last)) is not None
            return Rut("loop", 2 + repeated // period, last) if is_loop else None
        return None

    def _repeated(self, period: int) -> int:
        """How many of the latest attempts, up to two rounds, are the same as the one that came `period` before."""
        latest = self._attempts[: -3 * period - 1 : -1]
        pairs = list(zip(latest, latest[period:], strict=False))
        return next((count for count, pair in enumerate(pairs) if not _is_repeat(*pair)), len(pairs))


def _supposed(call: ToolCall, like: Attempt) -> Attempt:
    return Attempt(call, replace(like.result, call=call, step=call.step))


def _is_repeat(attempt: Attempt, earlier: Attempt) -> bool:
    call, other = attempt.call, earlier.call
    is_same_call = call.name == other.name and call.arguments == other.arguments
    return is_same_call and call.step != other.step and attempt.answer == earlier.answer


def _polls(attempt: Attempt) -> bool:
    """A wait between two looks at a status is often made where no door can see it."""
    return attempt.status != "failed" and (
        attempt.is_pending or name_mentions(attempt.call.name, "attempts", "probing")
    )


def _finds_nothing(attempt: Attempt) -> bool:
    return bool(mentions(attempt.answer[:_LONGEST_ERROR], "arguments", "not_found"))
