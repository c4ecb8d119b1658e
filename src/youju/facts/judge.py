"""Weighs the entailment model's reading of a claim together with the exact layer's measurements."""

import math
from collections.abc import Callable, Sequence

from youju.facts.claim import ValueKey
from youju.facts.finding import Finding
from youju.facts.heads import Heads, probability
from youju.facts.premise import Premise
from youju.facts.reading import Features, Reading
from youju.text.terms import has_han

Entails = Callable[[str, str], Sequence[float]]
"""From a premise and a hypothesis to the log-probabilities of entailment, neutral and contradiction."""

_SURE = 7
"""Log odds beyond this are noise."""
_WORTH_A_SECOND_LOOK = -1.0
_LOOSELY_RELATED = 0.75
_WORDS_NAMED = 3


class Judge:
    def __init__(self, heads: Heads, entails: Entails) -> None:
        self._heads = heads
        self._entails = entails

    def features(self, reading: Reading) -> Features:
        entailed, contradicted = self._read(reading, reading.full)
        return reading.features | {"entailed": entailed, "contradicted": contradicted}

    def denial_features(self, reading: Reading) -> Features | None:
        """None when the first reading leaves no suspicion of a contradiction, which saves the second."""
        features = self.features(reading)
        if features["contradicted"] < _WORTH_A_SECOND_LOOK:
            return None
        return features | {"contradicted_alone": self._read(reading, reading.minimal)[1]}

    def support(self, reading: Reading) -> float:
        return self._heads.support.log_odds(self.features(reading))

    def finding(self, reading: Reading, log_odds: float, threshold: float) -> Finding:
        score = probability(log_odds)
        if score >= threshold:
            return Finding("supported", score, "stated", reading.cited)
        features = self.denial_features(reading) if log_odds < 1 else None
        if features is None or self._heads.contradiction.log_odds(features) <= 0:
            return not_supported(reading, score)
        for check in reading.values:
            if check.conflicting and not check.agreeing and check.conflicting.passage in reading.minimal.passages:
                details = {"claimed": check.claimed.text, "found": check.conflicting.value.text}
                return Finding("contradicted", score, "value_conflict", [check.conflicting.passage], details)
        return Finding("contradicted", score, "denied", reading.minimal.passages)

    def _read(self, reading: Reading, premise: Premise) -> tuple[float, float]:
        """The log odds of entailment and of contradiction."""
        entailed, neutral, contradicted = self._entails(*reading.pair(premise))
        return _against(entailed, neutral, contradicted), _against(contradicted, neutral, entailed)


def not_supported(reading: Reading, score: float) -> Finding:
    """Names what the closest evidence lacks, if that can be told."""
    closest = reading.minimal.passages[:1]
    if reading.features["missing"] > _LOOSELY_RELATED and not reading.features["translated"]:
        return Finding("unsupported", score, "nothing_found")
    lacking = [
        (key, weight)
        for key, weight, gap in zip(reading.claim.keys, reading.search.weights, reading.unsaid, strict=True)
        if gap > 0.5 and (key.text.isascii() or has_han(reading.full.text))
    ]
    for key, _ in lacking:
        if isinstance(key, ValueKey):
            return Finding("unsupported", score, "value_not_found", closest, {"claimed": key.text})
    if rarest := sorted(lacking, key=lambda pair: -pair[1])[:_WORDS_NAMED]:
        words = ", ".join(f'"{key.text}"' for key, weight in lacking if (key, weight) in rarest)
        return Finding("unsupported", score, "not_mentioned", closest, {"words": words})
    return Finding("unsupported", score, "not_stated", closest)


def _against(one: float, *others: float) -> float:
    return max(-_SURE, min(_SURE, one - math.log(sum(map(math.exp, others)) + 1e-12)))
