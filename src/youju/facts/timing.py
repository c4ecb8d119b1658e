"""What a check needs of its deadline."""

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol, TypeVar

from youju.errors import UnavailableError
from youju.facts.finding import Finding, unchecked
from youju.facts.judge import Entails
from youju.facts.splitting import Part, Sentence

Result = TypeVar("Result")
Decided = tuple[Part, Finding]


class Timer(Protocol):
    """Both raise UnavailableError once the time is up."""

    def require_time(self) -> None: ...

    def in_time(self, work: Callable[[], Result]) -> Result: ...


def decided_in_time(
    decide: Callable[[Sentence], Iterable[Decided]], sentence: Sentence, timer: Timer | None
) -> list[Decided]:
    if timer is None:
        return list(decide(sentence))
    try:
        return timer.in_time(lambda: list(decide(sentence)))
    except UnavailableError as error:
        return [(part, unchecked("unavailable", why=str(error))) for part in sentence.parts]


def while_time_lasts(entails: Entails, timer: Timer | None) -> Entails:
    """Work that was left behind stops at its next question to the model."""

    def ask(premise: str, hypothesis: str) -> Sequence[float]:
        if timer:
            timer.require_time()
        return entails(premise, hypothesis)

    return ask
