"""Hears each source by itself: to count those that agree, and to settle a dispute as the user's policy says."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache

from youju.config.verification import Level, VerificationConfig
from youju.facts.claim import Claim
from youju.facts.crossing.copies import independent
from youju.facts.crossing.dating import Modified, date_of
from youju.facts.crossing.disputes import disagreement, is_a_rival
from youju.facts.finding import Finding, Side
from youju.facts.splitting import Part, Sentence
from youju.facts.trial import Trial
from youju.facts.voices import voice_of, voices

_Opinions = dict[str, Finding]
"""What each voice makes of one part."""


@dataclass(frozen=True)
class Standard:
    """What a check asks of its sources."""

    level: Level = "L1"
    config: VerificationConfig = field(default_factory=VerificationConfig)
    modified: Modified = lambda _: None

    @property
    def needed(self) -> int:
        return self.config.min_sources if self.level == "L2" else 1


def too_few(finding: Finding, count: int, needed: int, *, has_copies: bool = False) -> Finding:
    details = {"count": str(count), "needed": str(needed)}
    cause = "copied_sources" if has_copies else "too_few_sources"
    return replace(finding, verdict="unsupported", score=min(finding.score, 0.5), cause=cause, details=details)


class Panel:
    def __init__(self, trial: Trial, standard: Standard, unavailable: Sequence[str]) -> None:
        self._trial, self._standard, self._unavailable = trial, standard, unavailable

    def decide(self, sentence: Sentence) -> Iterator[tuple[Part, Finding]]:
        @cache
        def hearings() -> dict[str, list[tuple[Part, Finding]]]:
            text = self._trial.statement[sentence.start : sentence.end]
            alone = voices(text, self._trial.corpora)
            return {name: list(replace(self._trial, corpora=[own]).decide(sentence)) for name, own in alone.items()}

        for part, pooled in self._trial.decide(sentence):

            def opinions(part: Part = part) -> _Opinions:
                return {name: found for name, heard in hearings().items() for each, found in heard if each == part}

            yield part, self._weigh(part, pooled, opinions)

    def _weigh(self, part: Part, finding: Finding, opinions: Callable[[], _Opinions]) -> Finding:
        is_thorough = self._standard.level == "L2"
        if is_thorough and not finding.sides and finding.verdict != "unchecked":
            finding = self._dispute(part, opinions()) or finding
        if finding.sides:
            finding = replace(finding, sides=[self._dated(side) for side in finding.sides])
            finding = self._settled(finding, opinions)
        return self._counted(finding, opinions()) if is_thorough and finding.verdict == "supported" else finding

    def _dispute(self, part: Part, opinions: _Opinions) -> Finding | None:
        cited = [found for found in opinions.values() if found.passages]
        allies = [Side(found.passages[0], "", True) for found in cited if found.verdict == "supported"]
        rivals = [
            Side(found.passages[0], found.details.get("found", ""), False)
            for found in cited
            if allies and found.verdict == "contradicted"
            if is_a_rival(Claim(part.text), found, allies[0].passage, self._trial.corpora)
        ]
        return disagreement([*allies, *rivals]) if rivals else None

    def _dated(self, side: Side) -> Side:
        passage = side.passage
        return replace(side, dated=date_of(passage.chunk, passage.index, self._trial.corpora, self._standard.modified))

    def _settled(self, finding: Finding, opinions: Callable[[], _Opinions]) -> Finding:
        # The source that is down may be the one that the policy would pick.
        winner = None if self._unavailable or finding.verdict == "contradicted" else self._pick(finding.sides)
        if winner is None:
            return finding
        name = voice_of(winner.passage.chunk)
        details = {"winner": name, "policy": self._standard.config.conflict_policy}
        sides = [winner, *(side for side in finding.sides if side is not winner)]
        if not winner.agrees:
            return Finding("contradicted", 0, "denied_by_policy", details=details, sides=sides)
        # It gives the disputed value, but must bear out the rest of the claim too.
        own = opinions().get(name)
        if own is None or own.verdict != "supported":
            return finding
        return Finding("supported", own.score, "stated_by_policy", details=details, sides=sides)

    def _pick(self, sides: Sequence[Side]) -> Side | None:
        policy = self._standard.config.conflict_policy
        if policy == "priority":
            first = min(map(self._rank, sides))
            best = [side for side in sides if self._rank(side) == first]
        elif policy == "newest" and all(side.dated for side in sides):
            latest = max(side.dated or date.min for side in sides)
            best = [side for side in sides if side.dated == latest]
        else:
            return None
        return best[0] if len({side.agrees for side in best}) == 1 else None

    def _rank(self, side: Side) -> tuple[int, int]:
        """Sources in their configured order, then tools; the caller's texts in the order given."""
        chunk, corpora = side.passage.chunk, self._trial.corpora
        texts = [path for corpus in corpora for path in getattr(corpus, "paths", ())]
        names = [corpus.name for corpus in corpora]
        return (
            names.index(chunk.source) if chunk.source in names else len(names),
            texts.index(chunk.path) if chunk.path in texts else 0,
        )

    def _counted(self, finding: Finding, opinions: _Opinions) -> Finding:
        agreeing = [found.passages[0] for found in opinions.values() if found.verdict == "supported" and found.passages]
        distinct = independent(agreeing)
        needed = self._standard.needed
        finding = replace(finding, passages=distinct or finding.passages, agreeing_sources=len(distinct))
        if len(distinct) >= needed:
            details = {"count": str(len(distinct))}
            return finding if finding.sides or needed == 1 else replace(finding, cause="corroborated", details=details)
        short = too_few(finding, len(distinct), needed, has_copies=len(agreeing) > len(distinct))
        unheard = [found.details["why"] for found in opinions.values() if found.cause == "unavailable"]
        if why := "; ".join(dict.fromkeys([*self._unavailable, *unheard])):
            return replace(short, verdict="unchecked", cause="too_few_reached", details={**short.details, "why": why})
        return replace(short, passages=agreeing or finding.passages)
