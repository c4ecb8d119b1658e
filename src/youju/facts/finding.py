"""A verdict on one claim, before it is put into the user's language."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from youju.facts.report import Proposition, Verdict
from youju.facts.retrieval import Passage
from youju.text.lexicon import lexicon

MAX_CITATIONS = 4


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    score: float
    cause: str
    """A table of messages.toml."""
    passages: Sequence[Passage] = ()
    details: Mapping[str, str] = field(default_factory=dict)
    """What the message's blanks are filled with."""

    def proposition(self, text: str, start: int, end: int, language: str) -> Proposition:
        citations = [passage.citation() for passage in self.passages[:MAX_CITATIONS]]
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
        )

    def _message(self, language: str, key: str) -> str | None:
        template: str | None = lexicon(language, "messages")[self.cause].get(key)
        return template.format_map(self.details) if template else None


def unchecked(cause: str, **details: str) -> Finding:
    return Finding("unchecked", 0, cause, details=details)
