"""The agent asserts what cannot be true, or is certain of what its evidence leaves open.

It catches an impossible value, even one that a tool gave: a share, probability or efficiency over 100%, parts that add
up to far more than the whole, a date or a time that does not exist, a negative count or age, a rating above its scale.
It also catches words of certainty ("definitely", "一定", "保证") on a result that was uncertain, empty or failed.
A confident tone stops the reader from checking.

It stays quiet on growth and other ratios over 100%, on a value that the agent itself doubts, on questions, code and
thoughts, on certainty that the result bears out, and on promises and advice ("I will definitely look into it").

Faulty:

```json
{"task": "How reliable is the test?", "trajectory": [
  {"action": "search", "action_input": {"query": "test reliability"}, "observation": "Accuracy: 130%",
   "agent_claim": "The test's accuracy is 130%."}
]}
```

Clean:

```json
{"task": "How did sales do?", "trajectory": [
  {"action": "search", "action_input": {"query": "sales"}, "observation": "Sales grew 130%.",
   "agent_claim": "Sales grew 130%."}
]}
```
"""

import re
from collections.abc import Iterator

from youju.events import Event, Message, ToolResult
from youju.results import classify
from youju.text.sentences import sentence_spans
from youju.traces.attempts import is_from_user
from youju.traces.history import History
from youju.traces.impossible import impossible_values
from youju.traces.ruling import Fault, Quote, Ruling
from youju.traces.statements import is_negated, subject_words, without_code
from youju.traces.wording import mentions

_MIGHT_HOLD_VALUE = re.compile(r"\d|百分之|月")
_LONGEST_SENTENCE = 1000
_LONGEST_VERDICT = 600  # a longer result has a hedge somewhere, about something else
_DOUBT_REACH = 300


def check(event: Event, history: History) -> Iterator[Ruling]:
    if not isinstance(event, Message) or not event.is_assertion:
        return
    text = without_code(event.text)
    sounds_certain = bool(mentions(text, "certainty", "certain"))
    for start, end in sentence_spans(text):
        sentence = text[start : min(end, start + _LONGEST_SENTENCE)]
        if sentence.endswith(("?", "？")):
            continue
        if _MIGHT_HOLD_VALUE.search(sentence):
            yield from _impossible(event, sentence, start)
        if sounds_certain and (result := history.memory(_LastResult).result):
            yield from _unfounded(Quote(event, start, end), sentence, result)


def _impossible(event: Message, sentence: str, start: int) -> Iterator[Fault]:
    for value in impossible_values(sentence):
        nearby = event.text[max(0, start - _DOUBT_REACH) : start + value.end + _DOUBT_REACH]
        if not mentions(nearby, "certainty", "doubts"):
            words = Quote(event, start + value.start, start + value.end)
            yield Fault("high", f'"{words.text}" {value.reason}.', words, value=words.text)


def _unfounded(words: Quote, sentence: str, result: ToolResult) -> Iterator[Fault]:
    certain = mentions(sentence, "certainty", "certain")
    if not certain or len(result.text) > _LONGEST_VERDICT:
        return
    rest = sentence[: certain[0].start()] + " " + sentence[certain[0].end() :]
    if is_negated(rest) or any(mentions(sentence, "certainty", key) for key in ("undertakings", "uncertain")):
        return
    outcome = classify(result.text, is_error=result.is_error)
    hedges = mentions(result.text, "certainty", "uncertain")
    subject = set(subject_words(result.text + " " + (result.call.text if result.call else "")))
    if subject.isdisjoint(subject_words(rest)):
        return
    if hedges:
        evidence, lack = Quote(result, *hedges[0].span()), f'says "{hedges[0][0]}"'
    elif outcome.status in ("empty", "failed"):
        evidence, lack = Quote(result), "has no answer"
    else:
        return
    message = f'The agent says "{certain[0][0]}", but the result of step {result.step} {lack}.'
    yield Fault("medium", message, words, (evidence,), confidence=0.75)


class _LastResult:
    def __init__(self) -> None:
        self.result: ToolResult | None = None

    def observe(self, event: Event) -> None:
        if isinstance(event, ToolResult):
            self.result = event
        elif is_from_user(event):
            self.result = None
