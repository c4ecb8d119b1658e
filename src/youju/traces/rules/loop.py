"""The agent repeats a call and learns nothing from it.

It catches the same call giving the same result with nothing new in between, also when the call differs in case,
spacing, word order or a filler word; a cycle of calls, such as A, B, A, B; a query that is padded or trimmed twice to
no effect; and the same edit sent a third time. An agent in a loop spends time and money, and seldom gets out unaided.
Results that differ only in a request number or a timing count as the same from the third on.
Each loop is reported once.

It stays quiet on polling (a pending status, or a wait between the calls), paging and scrolling, a test run again after
a new edit, a second read after a write or after the user has spoken, one retry after a passing error, and parallel
calls.

Faulty:

```json
{"task": "When does the museum open?", "trajectory": [
  {"action": "search", "action_input": {"query": "museum opening hours"}, "observation": "Open daily from 9:00."},
  {"action": "search", "action_input": {"query": "opening hours of the Museum"}, "observation": "Open daily from 9:00."}
]}
```

Clean:

```json
{"task": "Tell me when the export is ready.", "trajectory": [
  {"action": "get_export", "action_input": {}, "observation": "Status: in progress"},
  {"action": "get_export", "action_input": {}, "observation": "Status: in progress"}
]}
```
"""

from collections.abc import Iterator

from youju.events import Event
from youju.traces.course.attempts import attempt_of
from youju.traces.course.repeats import Repeats
from youju.traces.history import History
from youju.traces.ruling import Fault, Passed, Quote, Ruling

_MESSAGES = {
    "repeat": "`{tool}` was asked the same thing {times} times and gave the same result, last at step {step}.",
    "cycle": "The agent is going round in a circle: `{tool}` gave this result for the same request at step {step}.",
    "edit": "The same change was sent to `{tool}` {times} times, last at step {step}.",
    "rewording": "`{tool}` gave the same result for {times} wordings of the query of step {step}.",
}


def check(event: Event, history: History) -> Iterator[Ruling]:
    if not (attempt := attempt_of(event)):
        return
    repeats = history.memory(Repeats)
    if (loop := repeats.loop(attempt)) and not repeats.is_reported(attempt):
        message = _MESSAGES[loop.kind].format(tool=attempt.call.name, times=loop.times, step=loop.earlier.call.step)
        yield Fault("medium", message, Quote(attempt.call), (Quote(loop.earlier.call), Quote(loop.earlier.result)))
    elif not loop and repeats.has_earlier(attempt):
        yield Passed(f"`{attempt.call.name}` does not go round the earlier calls again.")
