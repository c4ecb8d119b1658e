"""Names that must be in the evidence to the letter: URLs, titles, code names, and names with a near twin."""

from collections.abc import Iterator, Sequence

from youju.facts.claim import Claim, values_in
from youju.facts.finding import Finding
from youju.facts.reading import Reading
from youju.facts.retrieval import chunks_holding, passages_of
from youju.sources.corpus import Corpus
from youju.text.calls import find_calls
from youju.text.names import find_titles, near_miss
from youju.text.values import Url, compare
from youju.text.words import is_negated

_URL_CHUNKS = 20


def unknown_reference(claim: Claim, corpora: Sequence[Corpus]) -> Finding | None:
    """The first thing that the claim cites or names as code and that no source has."""
    for url in claim.values:
        if isinstance(url, Url) and not _has_url(url, corpora):
            return Finding("unsupported", 0, "unknown_url", details={"name": url.text})
    for title in find_titles(claim.text):
        if not chunks_holding(title.text, corpora, 1):
            return Finding("unsupported", 0, "unknown_title", details={"name": title.text})
    for name in _code_names(claim):
        if not chunks_holding(name.rpartition(".")[2].lstrip("-@:$"), corpora, 1):
            return Finding("unsupported", 0, "unknown_name", details={"name": name})
    return None


def mistaken_name(reading: Reading, corpora: Sequence[Corpus]) -> Finding | None:
    """A name that no source has, while the passage that fits the claim has one a character or two away."""
    for name in reading.claim.names:
        for passage in reading.full.passages:
            twin = near_miss(name.text, f"{passage.heading}\n{passage.segment.text}")
            if twin and not chunks_holding(name.text, corpora, 1):
                return Finding("unsupported", 0, "similar_name", [passage], {"name": name.text, "twin": twin})
    return None


def _has_url(url: Url, corpora: Sequence[Corpus]) -> bool:
    chunks = chunks_holding(url.host + url.path, corpora, _URL_CHUNKS)
    texts = (text for passage in passages_of(chunks) for text in (passage.segment.text, passage.segment.quote))
    return any(compare(url, found).agrees for text in texts for found in values_in(text))


def _code_names(claim: Claim) -> Iterator[str]:
    """Without the values of arguments, which are the speaker's own, and not at all if the claim denies something."""
    if is_negated(claim.text):
        return
    own = [
        range(argument.end - len(argument.value), argument.end)
        for call in find_calls(claim.text)
        for argument in call.arguments
    ]
    yield from (name.text for name in claim.code_names if not any(name.start in stretch for stretch in own))
