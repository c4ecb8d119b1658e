"""Text that remembers where in the statement each character came from."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

from youju.text.sentences import Span
from youju.text.terms import has_han, normalise

CODE = r"``[^\n]{1,300}?``|`[^`\n]{1,300}`"
URL = r"https?://[!-'*-;=?-~]*[A-Za-z0-9/]"

_PAIRS = ("“”", "‘’", "「」", "『』", "《》", "〈〉", "【】", "[]", "{}", '""')
_SEALED = re.compile(
    "|".join(
        [
            CODE,
            URL,
            r"[(（](?:[^()（）]|[(（][^()（）]{0,200}[)）]){0,400}[)）]",
            *(rf"{re.escape(pair[0])}[^{re.escape(pair)}]{{0,400}}{re.escape(pair[1])}" for pair in _PAIRS),
            r"(?<![A-Za-z0-9])'[^'\s][^']{0,200}'(?![A-Za-z0-9])",
            r"(?<=\d)[,，](?=\d{3}(?!\d))|(?<=\d)[,:](?=\d)|&#?\w{1,8};",
        ]
    )
)
SEAL = "X"


@dataclass(frozen=True)
class Excerpt:
    text: str
    offsets: Sequence[int]

    def __getitem__(self, where: slice) -> "Excerpt":
        return Excerpt(self.text[where], self.offsets[where])

    @property
    def span(self) -> Span:
        return self.offsets[0], self.offsets[-1] + 1

    def strip(self, characters: str | None = None) -> "Excerpt":
        start = len(self.text) - len(self.text.lstrip(characters))
        return self[start : len(self.text.rstrip(characters))]

    def without(self, spans: Iterable[Span]) -> "Excerpt":
        kept, position = [], 0
        for start, end in sorted(spans):
            kept.append(self[position:start])
            position = max(position, end)
        return concatenate([*kept, self[position:]])


def concatenate(excerpts: Sequence[Excerpt]) -> Excerpt:
    return Excerpt("".join(e.text for e in excerpts), list(chain.from_iterable(e.offsets for e in excerpts)))


def sealed_spans(text: str) -> list[Span]:
    """Code, addresses, quotations, brackets and the marks inside numbers: nothing is cut there."""
    return [match.span() for match in _SEALED.finditer(text)]


def outline(text: str) -> str:
    """What the rules read: Simplified and half-width, with each sealed span as one name. Offsets stay the same."""
    text = _SEALED.sub(lambda match: SEAL * len(match[0]), text)
    if text.isascii():
        return text
    folded = {character: normalise(character) for character in set(text)}
    folded["’"] = "'"
    return "".join(folded[character] if len(folded[character]) == 1 else character for character in text)


def join_words(left: str, right: str) -> str:
    """Two stretches of text, with a space between them unless Chinese meets Chinese."""
    if not left or not right:
        return left + right
    closes_up = left[-1] in "，：；、" or (_is_wide(left[-1]) and _is_wide(right[0]))
    return left + right if closes_up else f"{left} {right}"


def _is_wide(character: str) -> bool:
    return has_han(character) or character in "，。：；、《》「」（）“”"
