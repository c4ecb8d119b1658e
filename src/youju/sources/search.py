"""Search by word over one moment of an index.

tantivy's statistics count deleted chunks until their segment is merged, so its scores depend on the history of edits.
It therefore only nominates candidates. They are ranked here, by BM25 over the statistics of the live chunks.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache, partial
from typing import cast

import tantivy

from youju.sources.corpus import Chunk, Query
from youju.sources.schema import LITERAL_ANALYZER, SCHEMA, exactly, flatten, spellings, stored_chunk
from youju.text.terms import index_terms

_K1, _B = 1.2, 0.75  # tantivy's own, which cannot be set
_NAME_WEIGHT = 0.25
"""What a term in the file's name is worth, beside one mention in the chunk."""
_SPARE_CANDIDATES = 10
_SAME_SCORE = 1e-5
"""tantivy sums in single precision, in no fixed order."""
_WIDENING = 8

_NAME_CHARACTER = "[0-9a-z_\u00df-\u052f]"  # of the scripts that put spaces between words


class WordCorpus:
    def __init__(self, name: str, version: str, searcher: tantivy.Searcher, size: int, length: int) -> None:
        """`size` and `length` are the numbers of live chunks and of the terms in them."""
        self.name = name
        self.version = version
        self.size = size
        self._searcher = searcher
        self._mean_length = max(length, 1) / max(size, 1)
        self._ever_stored = sum(searcher.doc_freq("kind", kind) for kind in ("chunk", "manifest"))
        self._has_deletions = searcher.doc_freq("kind", "chunk") > size
        self._count_live = lru_cache(maxsize=4096)(partial(_count_live, searcher))

    def frequency(self, term: str) -> int:
        return self._count_live(term) if self._has_deletions else self._searcher.doc_freq("terms", term)

    def search(self, query: Query, limit: int) -> Sequence[Chunk]:
        if limit <= 0:
            return []
        weights = self._weights(query.terms)
        candidates = self._nominate(self._any_of(weights), limit + _SPARE_CANDIDATES)
        return [stored_chunk(document) for document in self._ranked(candidates, weights)[:limit]]

    def containing(self, literal: str, limit: int) -> Sequence[Chunk]:
        wanted = flatten(literal)
        if not wanted or limit <= 0:
            return []
        weights = self._weights(dict.fromkeys(index_terms(literal), 1.0))
        query = tantivy.Query.boolean_query(
            [(tantivy.Occur.Must, _phrase(wanted)), (tantivy.Occur.Should, self._any_of(weights))]
        )
        pattern = _as_a_whole(wanted)
        count = limit + _SPARE_CANDIDATES
        while True:
            candidates = self._nominate(query, count)
            found = []
            for chunk in map(stored_chunk, self._ranked(candidates, weights)):
                if any(pattern.search(flatten(text)) for text in spellings(chunk)):
                    found.append(chunk)
                    if len(found) == limit:
                        return found
            if len(candidates) < count:
                return found
            count *= _WIDENING

    def contents(self) -> list[tuple[int, int]]:
        """Each chunk's id, with a hash of its text, in order of id."""
        hits = self._searcher.search(exactly("kind", "chunk"), limit=max(self.size, 1), count=False).hits
        addresses = [address for _, address in hits]
        return sorted(zip(self._numbers("id", addresses), self._numbers("content", addresses), strict=True))

    def chunk(self, chunk_id: int) -> Chunk:
        [(_, address)] = self._searcher.search(exactly("id", chunk_id), limit=1, count=False).hits
        return stored_chunk(self._searcher.doc(address))

    def _numbers(self, field: str, addresses: list[tantivy.DocAddress]) -> list[int]:
        return cast(list[int], self._searcher.fast_field_values(field, addresses))

    def _weights(self, terms: Mapping[str, float]) -> dict[str, float]:
        return {
            term: weight * _rarity(self.frequency(term), self.size)
            for term, weight in sorted(terms.items())
            if weight > 0
        }

    def _any_of(self, weights: Mapping[str, float]) -> tantivy.Query:
        clauses = []
        for term, weight in weights.items():
            if stored := self._searcher.doc_freq("terms", term):
                in_text = tantivy.Query.term_query(SCHEMA, "terms", term, index_option="freq")
                clauses.append(tantivy.Query.boost_query(in_text, weight / _rarity(stored, self._ever_stored)))
            if self._searcher.doc_freq("name", term):
                clauses.append(tantivy.Query.const_score_query(exactly("name", term), weight * _NAME_WEIGHT))
        return tantivy.Query.boolean_query([(tantivy.Occur.Should, clause) for clause in clauses])

    def _nominate(self, query: tantivy.Query, count: int) -> list[tantivy.DocAddress]:
        """The `count` best hits. A tie for the last places goes by id, as tantivy would go by the age of a chunk."""
        asked = min(4 * count, self.size) + 1  # room for most ties, which saves a second search
        hits = self._searcher.search(query, limit=asked, count=False).hits
        if len(hits) <= count:
            return [address for _, address in hits]
        last = hits[count - 1][0]
        low, high = last * (1 - _SAME_SCORE), last * (1 + _SAME_SCORE)
        while len(hits) == asked and hits[-1][0] >= low:
            asked *= _WIDENING
            hits = self._searcher.search(query, limit=asked, count=False).hits
        ahead = [address for score, address in hits if score > high]
        tied = [address for score, address in hits if low <= score <= high]
        by_id = dict(zip(self._numbers("id", tied), tied, strict=True))
        return ahead + [by_id[chunk_id] for chunk_id in sorted(by_id)[: count - len(ahead)]]

    def _ranked(self, addresses: list[tantivy.DocAddress], weights: Mapping[str, float]) -> list[tantivy.Document]:
        documents = dict(zip(self._numbers("id", addresses), map(self._searcher.doc, addresses), strict=True))
        order = sorted(documents, key=lambda chunk_id: (-self._score(documents[chunk_id], weights), chunk_id))
        return [documents[chunk_id] for chunk_id in order]

    def _score(self, document: tantivy.Document, weights: Mapping[str, float]) -> float:
        terms = document["terms"][0].split()
        mentions = Counter(filter(weights.__contains__, terms))
        damping = _K1 * (1 - _B + _B * len(terms) / self._mean_length)
        in_text = (weights[term] * (_K1 + 1) * count / (count + damping) for term, count in mentions.items())
        in_name = (weights[term] * _NAME_WEIGHT for term in weights.keys() & document["name"][0].split())
        return math.fsum([*in_text, *in_name])


def _count_live(searcher: tantivy.Searcher, term: str) -> int:
    return int(searcher.search(exactly("terms", term), limit=1).count)  # type: ignore[attr-defined]


def _rarity(frequency: int, size: int) -> float:
    return math.log(1 + (size - frequency + 0.5) / (frequency + 0.5))


def _phrase(literal: str) -> tantivy.Query:
    tokens = LITERAL_ANALYZER.analyze(literal)
    if len(tokens) == 1:
        query = exactly("literal", tokens[0])
    else:
        query = tantivy.Query.phrase_query(SCHEMA, "literal", list(tokens))
    return tantivy.Query.const_score_query(query, 0)


def _as_a_whole(literal: str) -> re.Pattern[str]:
    """Matches `literal`, but not as part of a longer name (is_ok), number (3.1.2) or hyphenated name (--force-all)."""
    before, after = [], []
    if re.match(_NAME_CHARACTER, literal[0]):
        before.append(_NAME_CHARACTER)
    if re.match(_NAME_CHARACTER, literal[-1]):
        after.append(_NAME_CHARACTER)
    if literal[0].isdigit():
        before.append(r"\d\.")
    if literal[-1].isdigit():
        after.append(r"\.\d")
    if "-" in literal and " " not in literal:
        before.append(f"{_NAME_CHARACTER}-")
        after.append(f"-{_NAME_CHARACTER}")
    return re.compile(_never("?<!", before) + re.escape(literal) + _never("?!", after))


def _never(direction: str, patterns: Iterable[str]) -> str:
    return "".join(f"({direction}{pattern})" for pattern in patterns)
