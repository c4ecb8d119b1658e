"""How alike two keys are, and the pieces under which a key is found."""

from rapidfuzz.distance import OSA, Indel, LCSseq, Prefix

from youju.entities.names import core
from youju.text.terms import has_han

LEAST = 0.45
_ALL_BUT_EQUAL = 0.99


def pieces(key: str) -> set[str]:
    """Pairs of characters for Chinese, triples for the rest. The edges count, so that a short name has some."""
    text, size = f" {core(key)} ", 2 if has_han(key) else 3
    return {text[start : start + size] for start in range(len(text) - size + 1)}


def likeness(asked: str, held: str) -> float:
    """From 0 to below 1. The legal form counts for little, as thousands of names share it."""
    one, other = core(asked), core(held)
    close = max(_spelling(one, other), _shortening(one, other), 0.9 * _shortening(other, one))
    return min(0.9 * close + 0.1 * Indel.normalized_similarity(asked, held), _ALL_BUT_EQUAL)


def _spelling(one: str, other: str) -> float:
    if has_han(one):
        return Indel.normalized_similarity(one, other)
    # Any two Latin names have letters in common, so these are held to their order, their words or their opening.
    words, others = set(one.split()), set(other.split())
    shared = 2 * sum(map(len, words & others)) / (sum(map(len, words)) + sum(map(len, others)))
    opening = Prefix.similarity(one, other)
    by_opening = 0.4 + 0.5 * opening / max(len(one), len(other)) if opening >= 4 else 0.0
    return max(OSA.normalized_similarity(one, other), 0.95 * shared, by_opening)


def _shortening(short: str, long: str) -> float:
    """华信 for 北京华信科技, 中石化 for 中国石油化工, Berkshire for Berkshire Hathaway."""
    if not 2 <= len(short) < len(long):
        return 0.0
    share = len(short) / len(long)
    if not has_han(short):
        return 0.65 + 0.3 * share if f" {short} " in f" {long} " else 0.0
    if short in long:
        return 0.65 + 0.3 * share
    return 0.55 + 0.3 * share if len(short) > 2 and LCSseq.similarity(short, long) == len(short) else 0.0
