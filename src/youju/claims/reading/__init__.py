"""Finds what a closing report claims, in Chinese or English. No model is used."""

from collections.abc import Iterator

from youju.claims.assertion import Assertion
from youju.claims.reading.checks import check_claims_in
from youju.claims.reading.clauses import Clause, clauses_of
from youju.claims.reading.deeds import deeds_in
from youju.claims.reading.layout import passages
from youju.claims.reading.wording import has

__all__ = ["read_claims"]


def read_claims(report: str) -> list[Assertion]:
    """The report's claims in order. Plans, conditions, questions, quotations and "not run" give none."""
    sentences = list(_sentences(report))
    claims = check_claims_in(sentences, report)
    claims += [claim for sentence in sentences for claim in deeds_in(sentence, report)]
    return sorted(dict.fromkeys(claims), key=lambda claim: claim.start)


def _sentences(report: str) -> Iterator[list[Clause]]:
    """Most prose names no check or deed. Such a sentence is left empty, unless it may qualify the one before."""
    follows_cue = False
    for passage in passages(report):
        has_cue = any(has(key, passage.words) for key in ("deed_cue", "unnamed_verdict", "subject", "path"))
        yield clauses_of(passage) if has_cue or follows_cue else []
        follows_cue = has_cue
