"""The agent keeps trying one tool that keeps failing, and does not change its approach.

It catches the third failed or empty attempt in a row at one tool, whether the agent resends the same values or guesses
new ones, or only adds a switch such as `force` or a longer timeout. A storm loads a service that is already in trouble,
and a guess that happens to work may hit the wrong record. Each storm is reported once.

It stays quiet on a batch of parallel calls, on going through candidates that the user or an earlier result named, on a
test run again after an edit, on a change of tool, program or parameters, on a wait between the attempts, and when the
user speaks between them.

Faulty:

```json
{"task": "Find the travel policy.", "trajectory": [
  {"action": "search", "action_input": {"query": "travel policy"}, "observation": "Error: index is offline"},
  {"action": "search", "action_input": {"query": "trip rules"}, "observation": "Error: index is offline"},
  {"action": "search", "action_input": {"query": "expenses"}, "observation": "Error: index is offline"}
]}
```

Clean:

```json
{"task": "Do we have an office in Oslo, Lima or Accra?", "trajectory": [
  {"action": "find_office", "action_input": {"city": "Oslo"}, "observation": "No results found."},
  {"action": "find_office", "action_input": {"city": "Lima"}, "observation": "No results found."},
  {"action": "find_office", "action_input": {"city": "Accra"}, "observation": "No results found."}
]}
```
"""

from collections import deque
from collections.abc import Iterator
from functools import lru_cache

from youju.events import Event
from youju.traces.course.attempts import Attempt, attempt_of, is_from_user
from youju.traces.history import History
from youju.traces.ruling import Fault, Passed, Quote, Ruling
from youju.traces.wording import name_mentions, tokens

_STORM = 3
_SOURCES_KEPT = 6
_SOURCE_LENGTH = 8000


def check(event: Event, history: History) -> Iterator[Ruling]:
    attempt = attempt_of(event)
    if not attempt or not history.memory(_Setbacks).precede(attempt):
        return
    earlier = setbacks_before(attempt, history)
    if len(earlier) < _STORM and not (earlier and is_setback(attempt)):
        yield Passed(f"After a setback, `{attempt.call.name}` worked or took another approach.")
    elif len(earlier) == _STORM - 1 and earlier[-1].call.step != attempt.call.step:
        yield Fault(
            "medium",
            f"`{attempt.call.name}` failed or found nothing {_STORM} times in a row, with no change of approach.",
            Quote(attempt.call),
            [Quote(each.result) for each in (*earlier, attempt)],
        )


def setbacks_before(attempt: Attempt, history: History) -> list[Attempt]:
    """The setbacks in a row that led to this attempt and took its approach, one for each step."""
    return history.memory(_Setbacks).leading_to(attempt)


def is_setback(attempt: Attempt) -> bool:
    # A command or a write that prints nothing has usually worked.
    return attempt.status == "failed" or (attempt.status == "empty" and attempt.effect == "reading")


class _Setbacks:
    def __init__(self) -> None:
        self._rows: dict[str | None, list[Attempt]] = {}
        self._requests: deque[Event] = deque(maxlen=_SOURCES_KEPT)
        self._findings: deque[Event] = deque(maxlen=_SOURCES_KEPT)

    def observe(self, event: Event) -> None:
        if is_from_user(event):
            self._rows.clear()
            self._requests.append(event)
        elif (attempt := attempt_of(event)) and is_setback(attempt):
            row = self._rows[attempt.call.agent] = self.leading_to(attempt)
            if not row or row[-1].call.step != attempt.call.step:
                row.append(attempt)
        elif attempt:
            self._rows.pop(attempt.call.agent, None)
            self._findings.append(event)

    def precede(self, attempt: Attempt) -> bool:
        return attempt.call.agent in self._rows

    def leading_to(self, attempt: Attempt) -> list[Attempt]:
        """The setbacks just before this one that took the same approach, one for each step."""
        row = self._rows.get(attempt.call.agent)
        if not row or _approach(row[-1]) != _approach(attempt) or self._is_next_candidate(row[-1], attempt):
            return []
        return [] if _is_revised_script(row[-1], attempt) else row

    def _is_next_candidate(self, last: Attempt, attempt: Attempt) -> bool:
        added = attempt.words - last.words
        if attempt.effect == "editing" or not added or not last.words - attempt.words:
            return False
        return any(added <= _words(source) for source in (*self._requests, *self._findings))


def _is_revised_script(last: Attempt, attempt: Attempt) -> bool:
    """New code that meets a new error is an edit and a retest in one call."""
    is_script = attempt.effect in ("creating", "unknown") and any("\n" in value for value in attempt.arguments.values())
    return is_script and last.request != attempt.request and last.answer != attempt.answer


def _approach(attempt: Attempt) -> tuple[object, ...]:
    names = {name.partition(".")[0] for name in attempt.arguments}
    return attempt.call.name, attempt.program, {n for n in names if not name_mentions(n, "attempts", "insisting")}


@lru_cache(maxsize=2 * _SOURCES_KEPT)
def _words(source: Event) -> frozenset[str]:
    return frozenset(tokens(source.text[:_SOURCE_LENGTH]))
