"""Looking up the phrase that stands just before or just after a place in a text."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, Generic, NamedTuple, TypeVar

from youju.text.lexicon import LANGUAGES, lexicon, word_list

T = TypeVar("T")


class Hit(NamedTuple, Generic[T]):
    meaning: T
    start: int
    end: int


class Phrases(Generic[T]):
    """Phrases and their meanings. The longest match wins; one whose meaning is None only hides shorter ones.

    A lower-case phrase matches in any case, unless it is a symbol of fewer than `any_case_from` characters.
    """

    def __init__(self, meanings: Mapping[str, T | None], any_case_from: int = 0) -> None:
        self._meanings = meanings
        self._any_case_from = any_case_from
        self._by_first = _lengths(meanings, 0)
        self._by_last = _lengths(meanings, -1)

    def after(self, text: str, place: int) -> Hit[T] | None:
        start = place + text.startswith(" ", place)
        for length in self._by_first.get(text[start : start + 1].lower(), ()):
            if (key := self._key(text, start, start + length)) and not _joined(text, start + length):
                return self._hit(key, start)
        return None

    def before(self, text: str, place: int) -> Hit[T] | None:
        end = place - (text[place - 1 : place] == " ")
        for length in self._by_last.get(text[end - 1 : end].lower(), ()):
            start = end - length
            if (key := self._key(text, start, end)) and (key == "n't" or not _joined(text, start)):
                return self._hit(key, start)
        return None

    def _key(self, text: str, start: int, end: int) -> str | None:
        if start < 0 or end > len(text):
            return None
        key = text[start:end]
        if key not in self._meanings and len(key) >= self._any_case_from:
            key = key.lower()
        return key if key in self._meanings else None

    def _hit(self, key: str, start: int) -> Hit[T] | None:
        meaning = self._meanings[key]
        return None if meaning is None else Hit(meaning, start, start + len(key))


def _lengths(phrases: Iterable[str], index: int) -> dict[str, list[int]]:
    lengths: dict[str, set[int]] = {}
    for phrase in phrases:
        lengths.setdefault(phrase[index].lower(), set()).add(len(phrase))
    return {character: sorted(found, reverse=True) for character, found in lengths.items()}


def _joined(text: str, place: int) -> bool:
    """Whether the place is inside a Latin word."""
    pair = text[place - 1 : place + 1]
    return len(pair) == 2 and pair.isascii() and pair.isalpha()


@cache
def phrases(topic: str, key: str) -> Phrases[bool]:
    """A topic's word list, without the look-alikes in its list not_KEY."""
    return Phrases(dict.fromkeys(word_list(topic, key), True) | dict.fromkeys(word_list(topic, f"not_{key}")))


def tables(topic: str, *path: str) -> list[tuple[str, Any]]:
    """The entries of one table of a topic, from every language that has it."""
    entries: list[tuple[str, Any]] = []
    for language in LANGUAGES:
        table = lexicon(language, topic)
        for key in path:
            table = table.get(key, {})
        entries += table.items()
    return entries


def spellings(topic: str, *path: str) -> dict[str, str]:
    """A table of names and their spellings, turned round."""
    return {spelling: name for name, listed in tables(topic, *path) for spelling in listed}


def any_of(words: Iterable[str]) -> str:
    """A pattern for any of the words, the longest first."""
    return "(?:" + "|".join(map(re.escape, sorted(words, key=lambda word: (-len(word), word)))) + ")"
