"""Word lists and patterns, kept as data files per language under text/data/."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

LANGUAGES = ("en", "zh")


def data_file(*parts: str) -> str:
    return files("youju.text").joinpath("data", *parts).read_text(encoding="utf-8")


@cache
def lexicon(language: str, topic: str) -> dict[str, Any]:
    """The tables of data/LANGUAGE/TOPIC.toml."""
    return tomllib.loads(data_file(language, f"{topic}.toml"))


@cache
def word_list(topic: str, key: str) -> frozenset[str]:
    """One list of a topic, from every language that has it."""
    return frozenset(word for language in LANGUAGES for word in lexicon(language, topic).get(key, ()))
