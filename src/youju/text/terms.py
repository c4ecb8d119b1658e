"""Folding of text, and the terms under which it is indexed."""

import re
import threading
import unicodedata
from functools import cache, lru_cache
from typing import Any

import Stemmer

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"

_HAN_CHARACTER = re.compile(f"[{HAN}]")
_RUN = re.compile(rf"([{HAN}]+)|(?:[vV](?=\d+\.\d))?(\d+(?:\.\d+)+|[^\W{HAN}]+)")
_NAME_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_THOUSANDS_SEPARATOR = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_stemmer = Stemmer.Stemmer("english")
_stemmer_lock = threading.Lock()  # a stemmer keeps state between calls


def has_han(text: str) -> bool:
    return _HAN_CHARACTER.search(text) is not None


@cache
def _simplifier() -> Any:
    import opencc

    return opencc.OpenCC("t2s")


def normalise(text: str) -> str:
    """Text in one width and in Simplified characters. Its length may change."""
    text = unicodedata.normalize("NFKC", text)
    if not has_han(text):
        return text
    # OpenCC takes a C string of valid UTF-8.
    return str(_simplifier().convert(text.replace("\0", " ").encode(errors="replace").decode()))


def fold(text: str) -> str:
    """Text without differences of width, script or case."""
    return normalise(text).casefold()


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    with _stemmer_lock:
        return str(_stemmer.stemWord(word.casefold()))


@lru_cache(maxsize=65536)
def _word_terms(word: str) -> tuple[str, ...]:
    parts = _NAME_PART.findall(word) if word.isascii() and "." not in word else []
    return (stem(word), *map(stem, parts)) if len(parts) > 1 else (stem(word),)


def index_terms(text: str) -> list[str]:
    """Stems of words, the parts of camelCase and snake_case names, and pairs of Chinese characters."""
    terms: list[str] = []
    for han, word in _RUN.findall(_THOUSANDS_SEPARATOR.sub("", normalise(text))):
        if word:
            terms += _word_terms(word)
        else:
            terms += [han[i : i + 2] for i in range(max(1, len(han) - 1))]
    return terms
