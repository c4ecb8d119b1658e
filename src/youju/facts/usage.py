"""How documentation speaks of a name in code."""

import re
from collections.abc import Iterator

from youju.text.lexicon import word_list


def whole_name(name: str) -> str:
    """A pattern for the name where it is not part of a longer one."""
    return rf"(?<![\w$-]){re.escape(name)}(?![\w$-])"


def holds_name(text: str, name: str) -> bool:
    return re.search(whole_name(name), text, re.ASCII) is not None


def calls_it_a_function(text: str, name: str) -> bool:
    return any(re.search(pattern, text, re.ASCII) for pattern in _patterns("function_mentions", name))


def denies(text: str, name: str) -> bool:
    """Whether the text says that the name is not accepted, or is gone."""
    return any(re.search(pattern, text, re.ASCII | re.IGNORECASE) for pattern in _patterns("denials", name))


def _patterns(key: str, name: str) -> Iterator[str]:
    return (pattern.replace("NAME", f"`?{whole_name(name)}`?") for pattern in word_list("usage", key))
