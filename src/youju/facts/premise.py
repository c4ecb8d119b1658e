"""Assembles the few segments that together cover a claim into one text for the judge."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from youju.facts.retrieval import Candidate, Passage, Search
from youju.text.terms import HAN, fold, normalise

FULL_TOKENS = 170
MINIMAL_TOKENS = 100

_LEAST_GAIN = 0.08
_RIVAL = 0.85
_CONSIDERED = 20
# Words gathered from several subjects can cover a claim that none of them makes.
_SAME_FILE, _OTHER_SUBJECT = 0.7, 0.3
_LONGEST_HEADING = 160
_TOKEN = re.compile(rf"[{HAN}]|[^\W{HAN}]{{1,5}}|\S")


@dataclass(frozen=True)
class Premise:
    passages: Sequence[Passage]
    """Most telling first."""
    topics: Sequence[str] = ()

    @cached_property
    def text(self) -> str:
        in_order = sorted(self.passages, key=lambda passage: (passage.file, passage.chunk.position, passage.index))
        body = "\n".join(_section(list(group)) for _, group in groupby(in_order, lambda passage: passage.section))
        unsaid = [topic for topic in self.topics if fold(topic) not in fold(body)]
        return f"{' '.join(unsaid)} {body}" if unsaid else body


def for_model(text: str) -> str:
    """The model was trained on plain Simplified prose."""
    return normalise(text).replace("`", "")


def full_premise(search: Search) -> Premise:
    """The segments that cover the claim's words, then their most relevant neighbours."""
    chosen = _cover(search, search.candidates, FULL_TOKENS)
    sections = {candidate.section for candidate in chosen}
    for candidate in search.candidates[:_CONSIDERED]:
        is_rival = candidate.relevance >= _RIVAL * chosen[0].relevance
        is_context = candidate.segment.kind == "prose" and (is_rival or candidate.section in sections)
        if is_context and candidate not in chosen and _tokens([*chosen, candidate]) <= FULL_TOKENS:
            chosen.append(candidate)
    return Premise(chosen, search.topics)


def minimal_premise(search: Search) -> Premise:
    """The best segment, with at most one more of its section. Whatever it contradicts is no accident of assembly."""
    nearby = [candidate for candidate in search.candidates if candidate.section == search.candidates[0].section]
    return Premise(_cover(search, nearby, MINIMAL_TOKENS)[:2], search.topics)


def _cover(search: Search, candidates: Sequence[Candidate], budget: int) -> list[Candidate]:
    chosen = list(candidates[:1])
    while chosen:
        covered = [max(column) for column in zip(*(candidate.touched for candidate in chosen), strict=True)]
        gains = ((_gain(search, candidate, covered, chosen), candidate) for candidate in candidates)
        useful = sorted((pair for pair in gains if pair[0] >= _LEAST_GAIN), key=lambda pair: -pair[0])
        best = next((candidate for _, candidate in useful if _tokens([*chosen, candidate]) <= budget), None)
        if best is None:
            break
        chosen.append(best)
    return chosen


def _gain(search: Search, candidate: Candidate, covered: Sequence[float], chosen: Sequence[Candidate]) -> float:
    added = search.share(max(0, new - old) for new, old in zip(candidate.touched, covered, strict=True))
    kinship = max(_kinship(candidate, other) for other in chosen)
    return added * kinship * (0.4 + candidate.relevance)


def _kinship(one: Passage, other: Passage) -> float:
    if one.segment.kind == other.segment.kind == "row" and one.segment.row != other.segment.row:
        return _OTHER_SUBJECT
    if one.section == other.section:
        return 1
    is_same_subject = one.file == other.file and one.segment.row == other.segment.row
    return _SAME_FILE if is_same_subject else _OTHER_SUBJECT


def _section(passages: Sequence[Passage]) -> str:
    headings = passages[0].chunk.headings
    title = " > ".join(heading[:_LONGEST_HEADING] for heading in (*headings[:1], *headings[1:][-2:]))
    body = " ".join(_closed(passage.segment.text) for passage in passages if passage.segment.kind != "heading")
    return f"{title}: {body}" if title and body else title or body


def _closed(text: str) -> str:
    return text + "." if text[-1:].isalnum() else text


def _tokens(passages: Sequence[Passage]) -> int:
    """An estimate that needs no tokenizer, so that every speed and model reads the same premise."""
    return len(_TOKEN.findall(Premise(passages).text))
