"""A step fetches a result that the run already had, or does again what was already done.

It catches a lookup that returns nothing but what an earlier one returned, when it asks the same tool the same thing or
asks any tool about the same subject; the order of fields, request numbers and timings do not count. It also catches a
successful call that creates or sends something and is made again with the same arguments, which may leave a duplicate.
And it catches a shotgun call: both a current tool and its history twin about one subject, when the user's words do not
ask about the past. The answer is not harmed, so this is advice.

It stays quiet on a second read after a write or after the user has spoken, on polling, on errors and empty results, on
a write sent again after it failed, on different questions that happen to have the same answer, and on what is already
reported as a loop.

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
from youju.traces.course import shotgun
from youju.traces.course.attempts import Attempt, attempt_of, is_from_user
from youju.traces.course.repeats import Repeats
from youju.traces.history import History
from youju.traces.ruling import Fault, Passed, Quote, Ruling
from youju.traces.wording import mentions, name_mentions

_LONGEST_RECEIPT = 60


def check(event: Event, history: History) -> Iterator[Ruling]:
    yield from shotgun.check(event, history)
    attempt = attempt_of(event)
    if not attempt or attempt.is_fruitless:
        return
    work = history.memory(_Work)
    if earlier := work.made.get(_deed(attempt)):
        message = f"`{attempt.call.name}` had already done this at step {earlier.call.step}: there may be a duplicate."
    elif not work.by_gist or not _only_reads(attempt):
        return
    elif earlier := work.covering(attempt):
        message = f"`{attempt.call.name}` returned what `{earlier.call.name}` had returned at step {earlier.call.step}."
    else:
        yield Passed(f"`{attempt.call.name}` returned something that the earlier lookups had not.")
        return
    is_probe = name_mentions(attempt.call.name, "attempts", "probing") and earlier.call.name == attempt.call.name
    is_polling = (attempt.is_pending or is_probe) and attempt.effect != "creating"
    if not is_polling and not history.memory(Repeats).loop(attempt):
        yield Fault("low", message, Quote(attempt.call), (Quote(earlier.result),))


def _deed(attempt: Attempt) -> tuple[str, str]:
    return attempt.call.name, attempt.call.text


def _only_reads(attempt: Attempt) -> bool:
    """Many lookups are named by a noun alone, so a tool is taken for one unless something points to a change."""
    if attempt.effect != "unknown" or attempt.program:
        return attempt.effect == "reading"
    if any(value[:7].lower() == "select " for value in attempt.arguments.values()):
        return True
    is_receipt = len(attempt.answer) <= _LONGEST_RECEIPT and mentions(attempt.answer, "attempts", "acknowledgements")
    return not is_receipt and not name_mentions(attempt.call.name, "attempts", "changing")


class _Work:
    """What has been read, and what has been made, since anything else could have changed it."""

    def __init__(self) -> None:
        self.by_gist: dict[object, Attempt] = {}
        self._by_subject: dict[frozenset[str], Attempt] = {}
        self.made: dict[tuple[str, str], Attempt] = {}

    def observe(self, event: Event) -> None:
        attempt = attempt_of(event)
        if attempt and _only_reads(attempt):
            self.by_gist.setdefault(attempt.gist, attempt)
            self._by_subject[attempt.words] = attempt
        elif attempt or is_from_user(event):
            self.by_gist.clear()
            self._by_subject.clear()
            if not attempt or attempt.effect != "creating":
                self.made.clear()
            elif attempt.arguments and not attempt.is_fruitless:
                self.made[_deed(attempt)] = attempt

    def covering(self, attempt: Attempt) -> Attempt | None:
        """The earlier lookup on the same subject whose answer holds all of this one's."""
        same = self.by_gist.get(attempt.gist)
        if same and (same.words <= attempt.words or attempt.words <= same.words):
            return same
        wider = self._by_subject.get(attempt.words)
        return wider if wider and attempt.words and attempt.fields and attempt.fields <= wider.fields else None
