"""A cache for functions of a whole text, which holds only so much text."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

_MOST_TEXTS = 64
_MOST_CHARACTERS = 2_000_000


def text_cache(function: F) -> F:
    """As `lru_cache`, but it starts afresh after so many characters. The newest text is kept, however long."""
    taken_in = 0

    @lru_cache(maxsize=_MOST_TEXTS)
    @wraps(function)
    def cached(text: str, **options: object) -> object:
        nonlocal taken_in
        taken_in += len(text)
        if taken_in > _MOST_CHARACTERS:
            cached.cache_clear()
            taken_in = len(text)
        return function(text, **options)

    return cast(F, cached)
