"""A step fetches a result that the run already had.

It catches a lookup that returns exactly what an earlier one returned, when it asks the same tool the same thing or asks
any tool about the same subject. The answer is not harmed, so this is advice: the step only cost time and tokens.

It stays quiet on a second read after a write or after the user has spoken, on polling, on errors and empty results, on
different questions that happen to have the same answer, and on what is already reported as a loop.

Faulty:

```json
{"task": "What is the capital of Peru?", "trajectory": [
  {"action": "get_country", "action_input": {"name": "Peru"}, "observation": "The capital of Peru is Lima."},
  {"action": "search", "action_input": {"query": "Peru capital"}, "observation": "The capital of Peru is Lima."}
]}
```

Clean:

```json
{"task": "Are the kettle and the toaster in stock?", "trajectory": [
  {"action": "get_stock", "action_input": {"item": "kettle"}, "observation": "In stock, ships today."},
  {"action": "get_stock", "action_input": {"item": "toaster"}, "observation": "In stock, ships today."}
]}
```
"""

from collections.abc import Iterator

from youju.events import Event
from youju.traces.attempts import Attempt, attempt_of, is_from_user
from youju.traces.history import History
from youju.traces.repeats import Repeats
from youju.traces.ruling import Fault, Quote, Ruling


def check(event: Event, history: History) -> Iterator[Ruling]:
    attempt = attempt_of(event)
    if not attempt or attempt.effect != "reading":
        return
    earlier = history.memory(_Lookups).by_answer.get(attempt.answer)
    if not earlier or not _same_subject(earlier, attempt) or attempt.is_fruitless or attempt.is_pending:
        return
    if not history.memory(Repeats).loop(attempt):
        yield Fault(
            "low",
            f"`{attempt.call.name}` returned what `{earlier.call.name}` had returned at step {earlier.call.step}.",
            Quote(attempt.call),
            (Quote(earlier.result),),
        )


def _same_subject(earlier: Attempt, attempt: Attempt) -> bool:
    return earlier.words <= attempt.words or attempt.words <= earlier.words


class _Lookups:
    """What has been read since anything last could have changed."""

    def __init__(self) -> None:
        self.by_answer: dict[str, Attempt] = {}

    def observe(self, event: Event) -> None:
        attempt = attempt_of(event)
        if attempt and attempt.effect == "reading":
            self.by_answer.setdefault(attempt.answer, attempt)
        elif attempt or is_from_user(event):
            self.by_answer.clear()
