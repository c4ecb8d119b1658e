"""What a rule says about an event. It says nothing where it had nothing to check."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from youju.events import Event

Severity = Literal["high", "medium", "low"]


class Quote(NamedTuple):
    """A stretch of an event's text."""

    event: Event
    start: int = 0
    end: int | None = None

    @property
    def text(self) -> str:
        return self.event.text[self.start : self.end]


@dataclass(frozen=True)
class Fault:
    severity: Severity
    """`low` is advice, and sets no exit status."""
    message: str
    words: Quote
    """What is at fault, in the event that was checked or in the call that it answers."""
    evidence: Sequence[Quote] = ()
    value: str | None = None
    """The bad value, as the agent wrote it, if there is one to follow through the later steps."""
    confidence: float = 0.9


@dataclass(frozen=True)
class Passed:
    """The rule had something to check, and it held."""

    detail: str


Ruling = Fault | Passed
