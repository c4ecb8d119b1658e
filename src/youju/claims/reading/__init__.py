"""Finds what a closing report claims, in Chinese or English. No model is used."""

from youju.claims.assertion import Assertion
from youju.claims.reading.checks import check_claims_in
from youju.claims.reading.clauses import clauses_of
from youju.claims.reading.deeds import deeds_in
from youju.claims.reading.layout import passages

__all__ = ["read_claims"]


def read_claims(report: str) -> list[Assertion]:
    """The report's claims in order. Plans, conditions, questions, quotations and "not run" give none."""
    sentences = [clauses_of(passage) for passage in passages(report)]
    claims = check_claims_in(sentences, report)
    claims += [claim for sentence in sentences for claim in deeds_in(sentence, report)]
    return sorted(dict.fromkeys(claims), key=lambda claim: claim.start)
