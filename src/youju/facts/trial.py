"""One statement on trial: decides each of its sentences, part by part."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from youju.config import Speed
from youju.errors import UnavailableError
from youju.facts.code_calls import check_call, claimed_calls, says_more
from youju.facts.exact import exact_finding
from youju.facts.finding import Finding, unchecked
from youju.facts.heads import Heads
from youju.facts.judge import Judge, weigh
from youju.facts.llm_judge import ask_llm
from youju.facts.reading import Reading
from youju.facts.splitting import Part, Sentence
from youju.models.llm import Llm
from youju.sources.corpus import Corpus

_OPEN = 0.2
"""An unsupported claim that scores more than this is left open, for the LLM if there is one."""
_WHOLE_SHARE = 0.5
_TELLING_WORD = 0.45


@dataclass
class Trial:
    statement: str
    corpora: Sequence[Corpus]
    threshold: float
    speed: Speed
    heads: Heads
    judge: Judge
    llm: Llm | None
    llm_calls: int = 0
    warnings: list[str] = field(default_factory=list)

    def decide(self, sentence: Sentence) -> Iterator[tuple[Part, Finding]]:
        source = self.statement[sentence.start : sentence.end]
        calls = claimed_calls(source, self.statement, is_code=sentence.is_code)
        for call in calls:
            for piece in check_call(call, self.statement, self.corpora):
                yield Part(piece.text, sentence.start + piece.start, sentence.start + piece.end), piece.finding
        if not sentence.is_code and (not calls or says_more(source, calls)):
            try:
                findings = self._decide_prose(sentence)
            except UnavailableError as error:
                findings = [unchecked("unavailable", why=str(error))] * len(sentence.parts)
            yield from zip(sentence.parts, findings, strict=True)

    def _decide_prose(self, sentence: Sentence) -> list[Finding]:
        readings = [Reading(part.text, self.corpora) for part in sentence.parts]
        settled = [exact_finding(reading, self.corpora) for reading in readings]
        if self.speed == "deep":
            return [finding or self._ask_llm(reading) for finding, reading in zip(settled, readings, strict=True)]
        if self.speed == "fast":
            return [finding or self._by_wording(reading) for finding, reading in zip(settled, readings, strict=True)]
        if len(readings) == 1 or any(settled):
            odds = [0 if done else self.judge.support(reading) for done, reading in zip(settled, readings, strict=True)]
        else:
            odds = self._support_of_parts(sentence, readings)
        return [
            finding or self._second_opinion(reading, self.judge.finding(reading, log_odds, self.threshold))
            for finding, reading, log_odds in zip(settled, readings, odds, strict=True)
        ]

    def _support_of_parts(self, sentence: Sentence, readings: Sequence[Reading]) -> list[float]:
        """A part may have lost context in the split, so the whole sentence has a say in the weakest part's score."""
        odds = [self.judge.support(reading) for reading in readings]
        whole = Reading(sentence.text, self.corpora)
        blended = _WHOLE_SHARE * self.judge.support(whole) + (1 - _WHOLE_SHARE) * min(odds)
        return [blended if own == min(odds) else max(own, blended) for own in odds]

    def _by_wording(self, reading: Reading) -> Finding:
        features = reading.features
        log_odds = self.heads.wording.log_odds(features)
        # With no model to notice what one changed word does to the meaning, any such word is enough.
        if features["polarity_differs"] or features["opposite"] or features["missing_rarest"] > _TELLING_WORD:
            log_odds = min(log_odds, 0)
        finding = weigh(reading, log_odds, self.threshold)
        if finding.cause == "not_stated":
            return Finding("unsupported", finding.score, "not_in_these_words", finding.passages)
        return finding

    def _second_opinion(self, reading: Reading, finding: Finding) -> Finding:
        if self.llm is None or self.warnings or finding.verdict != "unsupported" or finding.score < _OPEN:
            return finding
        try:
            return self._ask_llm(reading)
        except UnavailableError as error:
            self.warnings.append(str(error))
            return finding

    def _ask_llm(self, reading: Reading) -> Finding:
        if self.llm is None:
            raise UnavailableError("deep speed needs an LLM; set llm.base_url and llm.model in config.yaml")
        self.llm_calls += 1
        return ask_llm(self.llm, reading)
