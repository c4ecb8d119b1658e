"""The words by which readers know titles, captions and headings, in every language."""

import re
from functools import cache

from youju.text.lexicon import word_list


@cache
def pattern(key: str, flags: re.RegexFlag = re.IGNORECASE) -> re.Pattern[str]:
    """Any of the patterns listed under `key` in documents.toml."""
    return re.compile("|".join(f"(?:{source})" for source in sorted(word_list("documents", key))), flags)
