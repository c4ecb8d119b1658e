"""A sentence's clauses, and how much of each is said outright."""

from dataclasses import dataclass

from youju.claims.reading.layout import Passage
from youju.claims.reading.wording import blanked, has, pattern


@dataclass(frozen=True)
class Clause:
    words: str
    start: int
    end: int
    joiner: str
    """What stands between it and the clause before."""
    firm_until: int
    """From this place in its words on, it is a plan, a condition, a guess, hearsay or history."""
    passage: Passage


def clauses_of(passage: Passage) -> list[Clause]:
    words = blanked("other_sense", passage.words, "~")
    breaks = [match for match in pattern("clause_break").finditer(words) if not match[0].startswith("`")]
    starts = [0, *(match.end() for match in breaks)]
    ends = [*(match.start() for match in breaks), len(words)]
    joiners = ["", *(match[0] for match in breaks)]
    is_row = words.startswith("|")
    asked_from = _question_start(words)
    clauses: list[Clause] = []
    is_open = is_past = False
    joiner = ""
    for start, end, before in zip(starts, ends, joiners, strict=True):
        joiner += before
        own = words[start:end]
        if not own.strip():
            continue
        turns = has("turn", joiner)
        is_open = is_open and not turns
        is_past = is_past and not turns and not has("present", own)
        opening = pattern("opening").search(own) or (None if clauses and not turns else pattern("order").match(own))
        past = None if has("present", own) else pattern("past").search(own)
        hedges = [match.start() for match in (opening, pattern("hedge").search(own)) if match]
        if is_open or is_past or past or end > asked_from or has("afterthought", own):
            hedges.append(-1)
        is_open, is_past = is_open or opening is not None, is_past or past is not None
        first = passage.start + start + len(own) - len(own.lstrip())
        span = (passage.start, passage.end) if is_row else (first, first + len(own.strip()))
        clauses.append(Clause(own, *span, joiner, min(hedges, default=len(own)), passage))
        joiner = ""
    return clauses


def _question_start(words: str) -> int:
    """ "Tests pass, shall I push?" asks only its last part."""
    if not has("question", words):
        return len(words)
    if pattern("question_opening").match(words):
        return 0
    return max((pause.end() for pause in pattern("pause").finditer(words)), default=0)
