"""The entities that a text names exactly, and whether two names are near twins."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from rapidfuzz.distance import Indel

from youju.entities.names import normalised
from youju.entities.report import Entity
from youju.text.lexicon import lexicon
from youju.text.phrases import any_of
from youju.text.terms import HAN, has_han

Lookup = Callable[[str], Sequence[Entity]]
"""The entities that have exactly this name or identifier."""

CREDIT_CODE = re.compile(r"(?<![0-9A-Za-z])[159Y][0-9]{7}[0-9A-Z]{10}(?![0-9A-Za-z])", re.IGNORECASE)

_MOST_LOOKUPS = 400
_LONGEST_HAN_NAME = 30
_LONGEST_LATIN_NAME = 7  # words
_SHORTEST = 4
_HAN_STRETCH = re.compile(rf"[{HAN}A-Za-z0-9（）()·]+$")
_CAPITALISED = re.compile(r"[A-Z0-9][\w'’-]*(?:[.,]? (?:(?:&|and|of) )?[A-Z0-9][\w'’-]*)*", re.ASCII)
_LATIN_WORD = re.compile(rf"[^\W{HAN}]+")
_IDENTIFIER = re.compile(r"(?<![A-Za-z0-9])[A-Za-z]+-?\d[A-Za-z0-9-]*")
_TWIN_LIKENESS = {True: 0.65, False: 0.72}
"""By whether the name is Chinese. Letters agree by chance more often than characters do."""


class Mention(NamedTuple):
    start: int
    end: int
    entities: Sequence[Entity]
    """Several, if they share the name."""


def mentions(text: str, lookup: Lookup) -> list[Mention]:
    """In order. A name inside a longer one, as a company's is in its branch's, is no mention."""
    found: list[Mention] = []
    spans = dict.fromkeys(span for _, span in zip(range(_MOST_LOOKUPS), _spans(text), strict=False))
    for start, end in sorted(spans, key=lambda span: span[0] - span[1]):
        is_inside = any(start < other.end and other.start < end for other in found)
        if not is_inside and (entities := lookup(text[start:end])):
            found.append(Mention(start, end, entities))
    return sorted(found, key=lambda mention: mention.start)


def are_twins(one: str, other: str) -> bool:
    one, other = stem(one), stem(other)
    shorter, longer = sorted((one, other), key=len)
    is_part = len(shorter) >= _SHORTEST and shorter in longer
    return is_part or Indel.normalized_similarity(one, other) >= _TWIN_LIKENESS[has_han(one)]


def stem(name: str) -> str:
    """The normalised name without its legal form, which unrelated companies share."""
    return normalised(_final_form().sub("", name.strip())) or normalised(name)


def has_legal_form(name: str) -> bool:
    return _final_form().search(name.strip()) is not None


def _spans(text: str) -> Iterator[tuple[int, int]]:
    yield from (match.span() for pattern in (CREDIT_CODE, _IDENTIFIER) for match in pattern.finditer(text))
    for form in _forms().finditer(text):
        end = form.end()
        if not has_han(form[0]):
            words = list(_LATIN_WORD.finditer(text, max(0, end - 120), form.start()))[-_LONGEST_LATIN_NAME:]
            yield from ((word.start(), end) for word in words)
        elif stretch := _HAN_STRETCH.search(text, max(0, end - _LONGEST_HAN_NAME), end):
            end += text[end : end + 1] in (")", "）") and form[0] == "有限合伙"
            yield from ((start, end) for start in range(stretch.start(), end - _SHORTEST + 1))
    for run in _CAPITALISED.finditer(text):
        # Only the start may be dropped, since a sentence opens with a capital: "Acme" is not "Acme Holdings".
        starts = [word.start() for word in _LATIN_WORD.finditer(text, *run.span())][:2]
        yield from ((start, run.end()) for start in starts if not text[start : run.end()].isdigit())


@cache
def _forms() -> re.Pattern[str]:
    latin, han = (any_of(lexicon(language, "subjects")["legal_forms"]) for language in ("en", "zh"))
    return re.compile(rf"(?<![a-z]){latin}(?![a-z])|{han}", re.IGNORECASE)


@cache
def _final_form() -> re.Pattern[str]:
    return re.compile(rf"(?:[\s,(（]{{0,3}}(?:{_forms().pattern})[.)）]?){{1,2}}$", re.IGNORECASE)
