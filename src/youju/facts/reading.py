"""What the evidence shows about one claim before any model has read it."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from youju.facts.claim import Claim, Key, WordKey, denies_something
from youju.facts.premise import Premise, for_model, full_premise, minimal_premise
from youju.facts.retrieval import Passage, Search
from youju.facts.value_check import ValueCheck, check_values, respell
from youju.sources.corpus import Corpus
from youju.text.terms import has_han, index_terms
from youju.text.words import is_listed, says_opposite

Features = dict[str, float]


class Reading:
    def __init__(self, text: str, corpora: Sequence[Corpus]) -> None:
        self.claim = Claim(text)
        self.search = Search(self.claim, corpora)

    @cached_property
    def full(self) -> Premise:
        return full_premise(self.search)

    @cached_property
    def minimal(self) -> Premise:
        return minimal_premise(self.search)

    @cached_property
    def values(self) -> Sequence[ValueCheck]:
        return check_values(self.search)

    @cached_property
    def cited(self) -> Sequence[Passage]:
        """The passages of the full premise that say something of the claim that those before them do not."""
        cited: list[Passage] = []
        unsaid = set(self.claim.keys)
        for passage in self.full.passages:
            said = {key for key in unsaid if key.said_in(f"{passage.heading}\n{passage.segment.text}") > 0.5}
            if said or not cited:
                cited.append(passage)
            unsaid -= said
        return cited

    def pair(self, premise: Premise) -> tuple[str, str]:
        """What the entailment model is asked."""
        return for_model(premise.text), for_model(respell(self.claim.text, self.values, premise.passages))

    @cached_property
    def unsaid(self) -> Sequence[float]:
        """For each key of the claim, how far the full premise fails to say it."""
        return [1 - key.said_in(self.full.text) for key in self.claim.keys]

    @cached_property
    def is_translated(self) -> bool:
        return has_han(self.claim.text) != has_han(self.minimal.text)

    @cached_property
    def is_word_for_word(self) -> bool:
        """Whether one passage says every word of the claim, mostly in its order, and nothing that turns it round."""
        best = Premise(self.minimal.passages[:1], self.search.topics).text
        is_complete = all(key.said_in(best) > 0.5 for key in self.claim.keys if not _is_generic(key))
        is_turned = self.features["polarity_differs"] or self.features["opposite"]
        is_misplaced = any(check.conflict for check in self.values)
        return is_complete and not is_turned and not is_misplaced and _keeps_order(self.claim, self.minimal.passages[0])

    @cached_property
    def values_agree(self) -> bool:
        """Whether the claim is mainly about values, and the evidence gives just those."""
        agree = all(check.agreement > 0.3 and not check.conflict for check in self.values)
        return bool(self.values) and agree and not self.features["polarity_differs"] and not self.features["opposite"]

    @cached_property
    def features(self) -> Features:
        """The exact layer's measurements, as the fitted heads read them."""
        search, claim, best = self.search, self.claim.text, self.minimal.text
        lacking = list(zip(self.claim.keys, self.unsaid, strict=True))
        polarity_differs = self.claim.is_negated != denies_something(self.minimal.passages[0].segment.text)
        return {
            "missing": search.share(self.unsaid),
            "missing_from_best": search.share(1 - key.said_in(best) for key in self.claim.keys),
            "missing_name": max((gap for key, gap in lacking if isinstance(key, WordKey) and key.is_name), default=0),
            "word_order": _shared_pairs(self.pair(self.full)[1], self.full.text),
            "value_agreement": min((check.agreement for check in self.values), default=0),
            "value_conflict": max((check.conflict for check in self.values if not check.agreeing), default=0),
            "polarity_differs": polarity_differs,
            "opposite": says_opposite(claim, best),
            "chinese": has_han(claim) or has_han(self.full.text),
        }


def _is_generic(key: Key) -> bool:
    return is_listed(key.text, "generic_words")


def _shared_pairs(claim: str, premise: str) -> float:
    """The share of the claim's neighbouring terms that are neighbours in the premise too."""
    claimed = set(pairwise(index_terms(claim)))
    return len(claimed.intersection(pairwise(index_terms(premise)))) / max(1, len(claimed))


def _keeps_order(claim: Claim, passage: Passage) -> bool:
    """Whether the terms that both have come in the same order, as they do not in "B overrides A"."""
    if passage.segment.kind == "row":
        return True  # its cells are named, so their order means nothing
    claimed, said = (dict.fromkeys(index_terms(text)) for text in (claim.text, passage.segment.text))
    return [term for term in claimed if term in said] == [term for term in said if term in claimed]
