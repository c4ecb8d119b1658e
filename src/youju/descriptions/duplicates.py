"""Tools whose descriptions give a model nothing to choose by."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from youju.descriptions.listing import Tool
from youju.descriptions.twins import spaced
from youju.descriptions.wording import pattern, says
from youju.text.plain import plain
from youju.text.terms import stem

_SHARED = 0.8
_MOST_RIVALS = 20
_WORD = re.compile(r"[a-z\d]+|[^\W_]")


class _Gist(NamedTuple):
    tool: Tool
    order: tuple[str, ...]
    words: frozenset[str]


def near_duplicates(tools: Sequence[Tool]) -> Iterator[tuple[Tool, Tool]]:
    """Each tool, after an earlier one that it repeats.

    If one description's words are all in another, its rarest word is too. So a tool is compared only with those
    filed under one of its own words, and time grows with the length of the list.
    """
    gists = [_Gist(tool, order, frozenset(order)) for tool in tools if (order := _words(tool.description))]
    counts = Counter(word for gist in gists for word in gist.words)
    filed: dict[str, deque[_Gist]] = defaultdict(lambda: deque(maxlen=_MOST_RIVALS))
    for gist in sorted(gists, key=lambda gist: len(gist.words)):
        rarest = sorted(gist.words, key=lambda word: (counts[word], word))
        spare = int(len(rarest) * (1 - _SHARED) + 0.01)
        rivals = (rival for word in rarest[: spare + 1] for rival in filed.get(word, ()))
        if original := next((rival for rival in rivals if _repeats(gist, rival)), None):
            yield original.tool, gist.tool
        else:
            filed[rarest[0]].append(gist)


def _words(text: str) -> tuple[str, ...]:
    """Stems and Chinese characters, without those that tell no tool from another."""
    return tuple(dict.fromkeys(map(stem, _WORD.findall(pattern("idle_words").sub(" ", plain(text).lower())))))


def _repeats(longer: _Gist, shorter: _Gist) -> bool:
    if not shorter.words <= longer.words or len(shorter.words) < _SHARED * len(longer.words):
        return False
    one, other = longer.tool, shorter.tool
    in_name = set(_words(spaced(one.name))) - set(_words(spaced(other.name)))
    if (longer.words - shorter.words) & in_name or _narrowings(one) != _narrowings(other):
        return False
    is_in_order = shorter.order == tuple(word for word in longer.order if word in shorter.words)
    return is_in_order or not says(one.description, "direction")  # "JSON to YAML" is not "YAML to JSON"


def _narrowings(tool: Tool) -> int:
    return len(pattern("narrowing").findall(plain(tool.description)))
