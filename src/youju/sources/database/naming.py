"""Keeps a claim about "order 1042" away from the other orders, whose cells would pass for rival values."""

import re
from collections.abc import Iterator, Sequence

from youju.sources.corpus import Chunk
from youju.sources.schema import plain_text
from youju.text.lexicon import word_list
from youju.text.terms import fold, has_han, index_terms
from youju.text.values import Quantity, find_values

_LEAD_IN = 80


def without_other_rows(claim: str, chunks: Sequence[Chunk]) -> list[Chunk]:
    """A row's first heading is its table. The number may stand in any column, since it need not be the key."""
    named = list(_numbers_with_lead_ins(claim))
    wanted = {
        table: [number for lead_in, number in named if _ends_with_name(lead_in, table)]
        for table in {chunk.headings[0] for chunk in chunks}
    }
    return [chunk for chunk in chunks if not (numbers := wanted[chunk.headings[0]]) or _holds(chunk, numbers)]


def _numbers_with_lead_ins(claim: str) -> Iterator[tuple[str, str]]:
    for value in find_values(claim):
        if isinstance(value, Quantity) and value.unit is None and value.text.isdecimal():
            lead_in = fold(claim[max(value.start - _LEAD_IN, 0) : value.start]).rstrip()
            marks = [mark for mark in word_list("rows", "number_marks") if _ends_with_word(lead_in, mark)]
            yield lead_in.removesuffix(max(marks, key=len, default="")).rstrip(), fold(value.text)


def _ends_with_word(text: str, word: str) -> bool:
    return text.endswith(f" {word}" if word.isascii() and word[0].isalpha() else word)


def _ends_with_name(lead_in: str, table: str) -> bool:
    name = fold(table.rpartition(".")[2]).replace("_", " ").strip()
    if has_han(name):
        return lead_in.endswith(name)
    stems = index_terms(name)
    return bool(stems) and index_terms(" ".join(lead_in.split()[-len(name.split()) :])) == stems


def _holds(chunk: Chunk, numbers: Sequence[str]) -> bool:
    """The path too, since a long row's later chunks do not repeat its key."""
    text = fold(f"{chunk.path}\n{plain_text(chunk)}")
    return any(re.search(rf"(?<![\d.])0*{number}(?!\.?\d)", text) for number in numbers)
