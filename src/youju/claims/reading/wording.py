"""The patterns of text/data/*/reports.toml."""

import re
from functools import cache

from youju.text.lexicon import LANGUAGES, lexicon

_HAN_CLASS = re.compile(r"\[\^?一-鿿\]")
_REFERENCE = re.compile(r"<([a-z_]+)>")


@cache
def pattern(key: str) -> re.Pattern[str]:
    """Any of the key's patterns, in either language: reports mix them within one clause."""
    # Folding the case of 21,000 characters that have none is slow, and a hook pays for it.
    return re.compile(_HAN_CLASS.sub(r"(?-i:\g<0>)", _source(key)), re.IGNORECASE | re.ASCII)


def has(key: str, words: str) -> bool:
    return pattern(key).search(words) is not None


def blanked(key: str, words: str, filling: str = " ") -> str:
    """The words without that wording, and with all else in its place."""
    return pattern(key).sub(lambda match: filling * len(match[0]), words)


def is_filler(words: str) -> bool:
    """Whether the words add nothing of their own: "are now all", "也都", "(42/42)"."""
    return not any(map(str.isalpha, pattern("filler").sub("", words)))


def _source(key: str) -> str:
    listed = "|".join(source for language in LANGUAGES for source in lexicon(language, "reports").get(key, ()))
    if not listed:
        raise KeyError(key)
    return "(?:" + _REFERENCE.sub(lambda reference: _source(reference[1]), listed) + ")"
