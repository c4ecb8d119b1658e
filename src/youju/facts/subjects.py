"""Catches a claim about one thing that the evidence makes about another."""

from collections.abc import Iterator, Sequence

from youju.facts.claim import Claim, WordKey
from youju.facts.finding import Finding
from youju.facts.reading import Reading
from youju.facts.retrieval import chunks_holding
from youju.sources.corpus import Corpus
from youju.text.names import find_names, near_miss
from youju.text.plain import plain
from youju.text.terms import has_han
from youju.text.words import is_listed


def mistaken_name(reading: Reading, corpora: Sequence[Corpus]) -> Finding | None:
    """The passage that fits the claim is about a name a character or two from the one claimed."""
    for rank, passage in enumerate(reading.full.passages):
        for name, twin in _twins(reading.claim, passage.headed_text):
            if rank == 0 or not chunks_holding(name, corpora, 1):
                return Finding("unsupported", 0, "similar_name", [passage], {"name": name, "twin": twin})
    return None


def unknown_record(reading: Reading, corpora: Sequence[Corpus]) -> Finding | None:
    """The claim names something that no source has, and the row that fits it is about something else."""
    best = reading.full.passages[0]
    keys = [key for key in reading.claim.keys if isinstance(key, WordKey)]
    label = best.segment.text.partition("; ")[0].partition(": ")[2]
    if best.segment.kind != "row" or has_han(label) != has_han(reading.claim.text):
        return None
    if any(key.said_in(f"{label}\n{best.heading}") == 1 for key in keys if key.is_name):
        return None
    for name in reading.claim.names:
        if not chunks_holding(name.text, corpora, 1) and not any(key.said_in(label) > 0.5 for key in keys):
            return Finding("unsupported", 0, "not_mentioned", [best], {"words": f'"{name.text}"'})
    return None


def _twins(claim: Claim, text: str) -> Iterator[tuple[str, str]]:
    for name in claim.names:
        if twin := near_miss(name.text, text):
            yield name.text, twin
    # A misspelt Chinese name is often no longer recognised as a name, so look from the evidence's side too.
    for found in find_names(text) if has_han(claim.text) else ():
        if len(found.text) > 2 and (slip := _one_character_off(found.text, claim.text)) and slip not in text:
            yield slip, found.text


def _one_character_off(name: str, text: str) -> str | None:
    """A stretch of `text` that opens as the Chinese `name` does, and differs from it in one character."""
    name, text = plain(name), plain(text)
    if name in text or not has_han(name):
        return None
    stretches = (
        text[start : start + len(name)] for start in range(len(text) - len(name) + 1) if text[start] == name[0]
    )
    for stretch in stretches:
        changed = [ours for ours, theirs in zip(stretch, name, strict=True) if ours != theirs]
        if len(changed) == 1 and has_han(changed[0]) and not is_listed(changed[0], "function_words"):
            return stretch
    return None
