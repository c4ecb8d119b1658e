"""What each agent has already tried since the user last spoke, and whether trying it again is a loop."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from youju.events import Event
from youju.traces.course.attempts import Attempt, attempt_of, is_from_user


class Loop(NamedTuple):
    kind: Literal["repeat", "cycle", "edit", "rewording"]
    earlier: Attempt
    times: int


class _Seen(NamedTuple):
    attempt: Attempt
    position: int
    times: int
    """How often it has given this answer with no possible change in between."""


@dataclass
class _Turn:
    position: int = 0
    last_news: int = 0
    last_change: int = 0
    seen: dict[object, _Seen] = field(default_factory=dict)
    edits: Counter[object] = field(default_factory=Counter)
    rewordings: list[Attempt] = field(default_factory=list)
    reported: set[object] = field(default_factory=set)
    is_looping: bool = False

    def loop(self, attempt: Attempt) -> Loop | None:
        if attempt.effect in ("waiting", "stepping"):
            return None
        seen = self.seen.get(attempt.request)
        if seen and seen.attempt.call.step == attempt.call.step:
            return None
        if seen and attempt.effect == "editing" and self.edits[attempt.request] >= 2:
            return Loop("edit", seen.attempt, self.edits[attempt.request] + 1)
        if seen and seen.attempt.gist == attempt.gist:
            return None if attempt.is_pending else self._repeat(attempt, seen)
        if len(self.rewordings) >= 2 and self._rewords(attempt) and not attempt.is_pending:
            return Loop("rewording", self.rewordings[0], len(self.rewordings) + 1)
        return None

    def _repeat(self, attempt: Attempt, seen: _Seen) -> Loop | None:
        times = self._times(attempt, seen)
        is_respelled = attempt.arguments != seen.attempt.arguments
        deserves_retry = attempt.is_transient or (is_respelled and attempt.is_fruitless)
        is_exact = seen.attempt.answer == attempt.answer
        if times >= 3 or (is_exact and seen.position >= self.last_news and not deserves_retry):
            return Loop("repeat" if seen.position == self.position else "cycle", seen.attempt, max(times, 2))
        return None

    def _times(self, attempt: Attempt, seen: _Seen | None) -> int:
        if seen and seen.attempt.gist == attempt.gist and seen.position >= self.last_change:
            return seen.times + 1
        return 1

    def _rewords(self, attempt: Attempt) -> bool:
        """Whether it only adds words to the query that began the current stretch, or drops some, to no effect."""
        if not self.rewordings or attempt.effect != "reading":
            return False
        first, last = self.rewordings[0], self.rewordings[-1]
        return (
            (first.call.name, first.gist) == (attempt.call.name, attempt.gist)
            and last.call.step != attempt.call.step
            and (first.words < attempt.words or attempt.words < first.words)
            and not attempt.is_fruitless
        )

    def add(self, attempt: Attempt) -> None:
        if self.loop(attempt):
            self.is_looping = True
            self.reported.add(attempt.request)
        seen = self.seen.get(attempt.request)
        times, rewords = self._times(attempt, seen), self._rewords(attempt)
        self.position += 1
        is_new = not seen or seen.attempt.gist != attempt.gist
        if attempt.effect in ("waiting", "stepping") or (is_new and not rewords):
            self.last_news, self.is_looping = self.position, False
            if attempt.effect != "reading":
                self.last_change = self.position
        if not rewords:
            self.rewordings.clear()
        self.rewordings.append(attempt)
        self.edits[attempt.request] += attempt.effect == "editing"
        self.seen[attempt.request] = _Seen(attempt, self.position, times)


class Repeats:
    def __init__(self) -> None:
        self._turns: defaultdict[str | None, _Turn] = defaultdict(_Turn)

    def observe(self, event: Event) -> None:
        if is_from_user(event):
            self._turns.clear()
        elif attempt := attempt_of(event):
            self._turns[attempt.call.agent].add(attempt)

    def loop(self, attempt: Attempt) -> Loop | None:
        """The loop that this attempt closes or carries on."""
        return self._turns[attempt.call.agent].loop(attempt)

    def has_earlier(self, attempt: Attempt) -> bool:
        return bool(self._turns[attempt.call.agent].seen)

    def is_reported(self, attempt: Attempt) -> bool:
        turn = self._turns[attempt.call.agent]
        return turn.is_looping or attempt.request in turn.reported
