"""The patterns of text/data/LANGUAGE/injection.toml, each compiled when a text first needs it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property

from youju.injection.report import Risk
from youju.text.lexicon import LANGUAGES, lexicon

_TERM = re.compile(r"\{([a-z_]+)\}")
_SPACE = re.compile(r"(\[(?:\\.|[^\]\\])*+\])| (\??)")
# It may be empty: Chinese has no spaces, and the spaces of English may have been invisible characters.
_GAP = r"(?:[\s*]|</?(?:[biu]|em|strong)>)*+"


@dataclass
class Phrase:
    name: str
    risk: Risk
    language: str
    needs: list[str]
    patterns: list[str]

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(_expanded(self.patterns, self.language))


def phrase_matches(folded: str) -> Iterator[tuple[Phrase, re.Match[str]]]:
    for language in _languages(folded):
        present: dict[str, bool] = {}
        for phrase in _phrases(language):
            for term in phrase.needs:
                if term not in present:
                    present[term] = any(map(folded.__contains__, _telltales(language, term)))
                if not present[term]:
                    break
            else:
                yield from ((phrase, match) for match in phrase.regex.finditer(folded))


def has_cue(name: str, folded: str) -> bool:
    return any(_cue(name, language).search(folded) for language in _languages(folded))


def cue_places(name: str, folded: str) -> list[int]:
    return sorted(match.start() for language in _languages(folded) for match in _cue(name, language).finditer(folded))


def is_cue(name: str, folded: str) -> bool:
    return any(_cue(name, language).fullmatch(folded) for language in _languages(folded))


def _languages(folded: str) -> tuple[str, ...]:
    return ("en",) if folded.isascii() else LANGUAGES


@cache
def _phrases(language: str) -> list[Phrase]:
    return [Phrase(language=language, **entry) for entry in lexicon(language, "injection")["phrases"]]


@cache
def _telltales(language: str, term: str) -> frozenset[str]:
    """The longest word of each of a term's spellings: a text without any of them cannot hold the term."""
    spellings = lexicon(language, "injection")["terms"][term]
    return frozenset(max(spelling.split(), key=len) for spelling in spellings)


@cache
def _cue(name: str, language: str) -> re.Pattern[str]:
    return re.compile(_expanded(lexicon(language, "injection")["cues"][name], language))


def _expanded(patterns: list[str], language: str) -> str:
    terms = lexicon(language, "injection")["terms"]

    def spellings(term: re.Match[str]) -> str:
        words = sorted(terms[term[1]], key=len, reverse=True)
        return "(?:" + "|".join(re.escape(word).replace("\\ ", " ") for word in words) + ")"

    return _SPACE.sub(lambda space: space[1] or _GAP, _TERM.sub(spellings, "|".join(patterns)))
