"""The clear grounds that decide a claim whatever a model would say."""

from collections.abc import Sequence

from youju.facts.finding import Finding
from youju.facts.reading import Reading
from youju.facts.references import mistaken_name, unknown_reference
from youju.facts.value_check import ValueCheck
from youju.sources.corpus import Corpus
from youju.text.words import is_negated

_SAME_MATTER = 0.75
"""The fit from which a value is surely about what the claim is about."""
# By how much a conflicting value must fit better than an agreeing one. A table's cells are labelled; clauses are not.
_ROW_MARGIN, _PROSE_MARGIN = 0.03, 0.3


def exact_finding(reading: Reading, corpora: Sequence[Corpus]) -> Finding | None:
    if unknown := unknown_reference(reading.claim, corpora):
        return unknown
    if not reading.search.candidates:
        return Finding("unsupported", 0, "nothing_found")
    if mistaken := mistaken_name(reading, corpora):
        return mistaken
    if is_negated(reading.claim.text):  # "the port is not 80" is true because the values differ
        return None
    findings = (rule(check) for rule in (_disagreement, _conflict, _limit) for check in reading.values)
    return next(filter(None, findings), None)


def _disagreement(check: ValueCheck) -> Finding | None:
    agreeing, conflicting = check.agreeing, check.conflicting
    if not agreeing or not conflicting or agreeing.passage.chunk.source == conflicting.passage.chunk.source:
        return None
    if min(agreeing.fit, conflicting.fit) < max(_SAME_MATTER, agreeing.fit - _ROW_MARGIN):
        return None
    details = {"claimed": agreeing.value.text, "found": conflicting.value.text}
    return Finding("unsupported", 0.5, "sources_disagree", [agreeing.passage, conflicting.passage], details)


def _conflict(check: ValueCheck) -> Finding | None:
    found = check.conflicting
    if found is None or found.fit < _SAME_MATTER:
        return None
    if found.fit - check.agreement < (_ROW_MARGIN if found.passage.segment.kind == "row" else _PROSE_MARGIN):
        return None
    details = {"claimed": check.claimed.text, "found": found.value.text}
    return Finding("contradicted", 0, "value_conflict", [found.passage], details)


def _limit(check: ValueCheck) -> Finding | None:
    found = check.only_a_limit
    if found is None or found.fit <= check.agreement or found.fit < _SAME_MATTER / 2:
        return None
    details = {"claimed": check.claimed.text, "found": found.value.text}
    return Finding("unsupported", 0, "only_a_limit", [found.passage], details)
