"""Two copies of one text are one source, however they are laid out."""

from collections.abc import Sequence

from youju.facts.retrieval import Passage
from youju.text.terms import index_terms

_NEARLY_ALL = 0.85
_MOST_SENTENCES = 0.8
_NO_COINCIDENCE = 14
"""Terms in a sentence that two writers would not arrive at separately."""

_Terms = Sequence[str]


def independent(passages: Sequence[Passage]) -> list[Passage]:
    """One of each set of copies. A text that resembles two others joins them."""
    groups: list[list[Passage]] = []
    for passage in passages:
        alike = [group for group in groups if any(_is_copy(passage, other) for other in group)]
        groups = [group for group in groups if group not in alike]
        groups.append([*(other for group in alike for other in group), passage])
    return sorted((group[0] for group in groups), key=passages.index)


def _is_copy(one: Passage, other: Passage) -> bool:
    if one.chunk.version == other.chunk.version:
        return True
    quoted, its_twin = index_terms(one.segment.text), index_terms(other.segment.text)
    if len(quoted) >= _NO_COINCIDENCE and _is_alike(quoted, its_twin):
        return True
    shorter, longer = sorted((_sentences(one), _sentences(other)), key=lambda text: len(_joined(text)))
    repeated = [sentence for sentence in shorter if any(_is_alike(sentence, each) for each in longer)]
    is_excerpt = len(_joined(repeated)) >= _MOST_SENTENCES * len(_joined(shorter))
    return is_excerpt or _is_alike(_joined(shorter), _joined(longer))


def _sentences(passage: Passage) -> list[_Terms]:
    body = [segment for segment in passage.chunk.segments if segment.kind != "heading"]
    return [index_terms(segment.text) for segment in body or [passage.segment]]


def _joined(sentences: Sequence[_Terms]) -> _Terms:
    return [term for sentence in sentences for term in sentence]


def _is_alike(one: _Terms, other: _Terms) -> bool:
    from rapidfuzz.distance import Indel

    return Indel.normalized_similarity(one, other) >= _NEARLY_ALL
