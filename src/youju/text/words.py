"""The words of a text, and how far another text says each of them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

from youju.text.lexicon import data_file, word_list
from youju.text.terms import HAN, has_han, index_terms, normalise, stem

Terms = tuple[str, ...]

_RUN = re.compile(rf"([{HAN}]+)|\d+(?:\.\d+)+|[^\W{HAN}]+")
_WONT = re.compile(r"\b(?:can|won)['’]t\b", re.IGNORECASE)
_ROOT_LENGTH = 5

# How much of a word is said by a text that has not the word itself, but...
_BY_TRANSLATION = 0.9
_BY_SYNONYM = 0.75
_BY_ROOT = 0.7
_BY_PARTS = 0.6
_BY_CHARACTERS = 0.5


def split_words(text: str) -> Iterator[str]:
    """Words in Simplified characters, their case kept."""
    for run in _RUN.finditer(_WONT.sub("cannot", normalise(text))):
        if run[1]:
            import rjieba

            yield from rjieba.cut(run[1])
        else:
            yield run[0]


def content_words(text: str) -> list[str]:
    """The distinct words that carry a text's subject matter."""
    empty = word_list("words", "function_words") | word_list("words", "negations")
    return list({stem(word): word for word in split_words(text) if word.casefold() not in empty}.values())


def is_chinese_noun(word: str) -> bool:
    if len(word) < 2 or not has_han(word):
        return False
    import rjieba

    return bool(rjieba.tag(word)[-1][1].startswith("n"))


def is_negated(text: str) -> bool:
    return any(word.casefold() in word_list("words", "negations") for word in split_words(text))


@cache
def _stems(key: str) -> frozenset[str]:
    return frozenset(map(stem, word_list("words", key)))


def is_listed(word: str, key: str) -> bool:
    """Whether a word, in any inflection, is on one of the lists in words.toml."""
    return stem(word) in _stems(key)


def mentions_any(text: str, key: str) -> bool:
    return any(is_listed(word, key) for word in split_words(text))


@lru_cache(maxsize=4096)
def vocabulary(text: str) -> frozenset[str]:
    """What `Word.said_in` looks up: index terms, single Chinese characters, and the roots of long words."""
    terms = set(index_terms(text))
    for term in tuple(terms):
        terms.update(term if has_han(term) else [_root(term)])
    return frozenset(terms)


def _root(term: str) -> str:
    return f"{term[:_ROOT_LENGTH]}*" if len(term) >= _ROOT_LENGTH and term.isalpha() else term


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    terms: Terms
    synonyms: tuple[Terms, ...]
    translations: tuple[Terms, ...]

    def said_in(self, said: frozenset[str]) -> float:
        """From 0 to 1: how far a text with this `vocabulary` says the word."""
        literal = self._literally_in(said)
        if literal < _BY_TRANSLATION and any(said.issuperset(terms) for terms in self.translations):
            return _BY_TRANSLATION
        if literal < _BY_SYNONYM and any(said.issuperset(terms) for terms in self.synonyms):
            return _BY_SYNONYM
        return literal

    def _literally_in(self, said: frozenset[str]) -> float:
        if has_han(self.text):
            pairs = sum(term in said for term in self.terms) / len(self.terms)
            return max(pairs, _BY_CHARACTERS * (sum(character in said for character in self.text) / len(self.text)))
        whole, *parts = self.terms
        if whole in said:
            return 1.0
        if parts:
            return _BY_PARTS * sum(part in said for part in parts) / len(parts)
        return _BY_ROOT * (_root(whole) in said)


@lru_cache(maxsize=4096)
def look_up(text: str) -> Word:
    """A word with its synonyms and translations from the glossary."""
    related = dict.fromkeys(other for concept in _glossary().get(stem(text), ()) for other in concept)
    spellings = [(has_han(other), _phrase_terms(other)) for other in related if stem(other) != stem(text)]
    return Word(
        text,
        terms=tuple(index_terms(text)) or (text,),
        synonyms=tuple(terms for is_chinese, terms in spellings if terms and is_chinese == has_han(text)),
        translations=tuple(terms for is_chinese, terms in spellings if terms and is_chinese != has_han(text)),
    )


def _phrase_terms(phrase: str) -> Terms:
    # One Chinese character stands inside too many other words to be evidence of anything.
    return () if len(phrase) == 1 else tuple(index_terms(phrase))


@cache
def _glossary() -> dict[str, list[list[str]]]:
    concepts = defaultdict(list)
    for line in data_file("glossary.txt").splitlines():
        if "|" in line and not line.startswith("#"):
            concept = [entry.strip() for entry in line.replace("|", ",").split(",")]
            for entry in concept:
                concepts[stem(entry) if entry.isascii() else entry].append(concept)
    return concepts


@cache
def _opposites() -> dict[str, set[str]]:
    opposites: defaultdict[str, set[str]] = defaultdict(set)
    for pair in word_list("words", "opposites"):
        left, right = ({stem(word) for word in side.split()} for side in pair.split("|"))
        for side, other in ((left, right), (right, left)):
            for word in side:
                opposites[word] |= other
    return opposites


def says_opposite(claim: str, passage: str) -> bool:
    """Whether a word of the claim is missing from the passage, and its opposite stands there instead."""
    claimed, said = ({stem(word) for word in split_words(text)} for text in (claim, passage))
    return any(_opposites().get(word, set()) & (said - claimed) for word in claimed - said)
