"""A verdict on one claim, before it is put into the user's language."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from youju.facts.report import Citation, Proposition, Verdict
from youju.facts.retrieval import Passage
from youju.facts.voices import voice_of
from youju.text.lexicon import lexicon

MAX_CITATIONS = 4


@dataclass(frozen=True)
class Side:
    """What one source says in a dispute."""

    passage: Passage
    value: str
    """Empty if the dispute is not about a value."""
    agrees: bool
    """With the claim."""
    dated: date | None = None

    def citation(self) -> Citation:
        return self.passage.citation().model_copy(update={"dated": self.dated})

    def in_words(self, language: str) -> str:
        phrases, chunk = lexicon(language, "messages")["sides"], self.passage.chunk
        when = self.dated or phrases["read"].format(date=chunk.observed_at.date())
        template: str = phrases["gives" if self.value else "affirms" if self.agrees else "denies"]
        return template.format(source=voice_of(chunk), date=when, value=self.value)


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    score: float
    cause: str
    """A table of messages.toml."""
    passages: Sequence[Passage] = ()
    details: Mapping[str, str] = field(default_factory=dict)
    """What the message's blanks are filled with."""
    sides: Sequence[Side] = ()
    """When the sources disagree. All of them are cited, in place of `passages`."""
    agreeing_sources: int | None = None

    def proposition(self, text: str, start: int, end: int, language: str) -> Proposition:
        cited = self.sides or self.passages[: max(MAX_CITATIONS, self.agreeing_sources or 0)]
        citations = [each.citation() for each in cited]
        return Proposition(
            text=text,
            start=start,
            end=end,
            verdict=self.verdict,
            score=self.score,
            cause=self.cause,
            reason=self._message(language, "reason") or self.cause,
            evidence=f"{citations[0].place}: {' '.join(citations[0].quote.split())}" if citations else "",
            citations=citations,
            suggestion=self._message(language, "suggestion"),
            conflict_detected=bool(self.sides),
            agreeing_sources=self.agreeing_sources,
        )

    def _message(self, language: str, key: str) -> str | None:
        template: str | None = lexicon(language, "messages")[self.cause].get(key)
        sides = lexicon(language, "messages")["sides"]["between"].join(side.in_words(language) for side in self.sides)
        return template.format_map({**self.details, "sides": sides}) if template else None


def unchecked(cause: str, **details: str) -> Finding:
    return Finding("unchecked", 0, cause, details=details)
