"""Who says a thing. A configured source, a tool and each of the caller's texts speak with one voice each."""

from collections.abc import Iterable, Sequence
from itertools import islice

from youju.facts.claim import Claim
from youju.facts.retrieval import query_for
from youju.sources.corpus import Chunk, Corpus, Query
from youju.sources.evidence import CALLER

MAX_VOICES = 16
"""Of one corpus: the caller's texts, or the tools, that best match a claim."""

_WIDE = 200
"""Chunks fetched from a corpus that several voices share, so that a talkative one does not hide the rest."""


def voice_of(chunk: Chunk) -> str:
    return chunk.path if chunk.source == CALLER else chunk.source


def voices(text: str, corpora: Sequence[Corpus]) -> dict[str, Corpus]:
    """Each voice that may have something to say of the text, with its own part of the evidence."""
    query = query_for(Claim(text))
    found: dict[str, Corpus] = {}
    for corpus in corpora:
        chunks = corpus.search(query, 1)
        if chunks and voice_of(chunks[0]) == corpus.name:
            found[corpus.name] = corpus
        elif chunks:
            names = dict.fromkeys(map(voice_of, corpus.search(query, _WIDE)))
            found |= {name: _OneVoice(corpus, name) for name in islice(names, MAX_VOICES)}
    return found


class _OneVoice:
    def __init__(self, shared: Corpus, name: str) -> None:
        self.name, self.version, self.size = name, shared.version, shared.size
        self._shared = shared

    def frequency(self, term: str) -> int:
        return self._shared.frequency(term)

    def search(self, query: Query, limit: int) -> Sequence[Chunk]:
        return self._own(self._shared.search(query, _WIDE), limit)

    def containing(self, literal: str, limit: int) -> Sequence[Chunk]:
        return self._own(self._shared.containing(literal, _WIDE), limit)

    def _own(self, chunks: Iterable[Chunk], limit: int) -> list[Chunk]:
        return list(islice((chunk for chunk in chunks if voice_of(chunk) == self.name), limit))
