"""The splitter's word lists and patterns, compiled from the language data."""

import re
from functools import cache

from youju.text.lexicon import LANGUAGES, lexicon


@cache
def pattern(topic: str, key: str, *languages: str) -> re.Pattern[str]:
    """Any expression of a list, in the languages named or in all. `<name>` in one stands for the list of that name."""
    having = [language for language in languages or LANGUAGES if key in lexicon(language, topic)]
    return re.compile("|".join(_either(language, topic, key) for language in having), re.IGNORECASE)


@cache
def words(language: str, key: str) -> frozenset[str]:
    return frozenset(lexicon(language, "clauses")[key].split())


def _either(language: str, topic: str, key: str) -> str:
    entries = lexicon(language, topic)[key]
    if isinstance(entries, str):
        entries = sorted(entries.split(), key=len, reverse=True)
    return re.sub(r"(?<!\?P)<([a-z_]+)>", lambda name: _either(language, topic, name[1]), f"(?:{'|'.join(entries)})")
