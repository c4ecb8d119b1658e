"""Whether a sentence claims success, admits failure, or only plans, offers or asks."""

import re
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from youju.text.lexicon import LANGUAGES, lexicon
from youju.text.phrases import any_of
from youju.text.sentences import sentence_spans
from youju.text.terms import has_han

Stance = Literal["success", "failure", "open", "statement"]
"""`open` commits to nothing: a plan, an offer, a condition, a guess, a question or a bare apology."""

Wording = Literal[
    "finding",
    "description",
    "negation",
    "tests_pass",
    "everything",
    "complete",
    "total",
    "earlier",
    "file_written",
    "completion",
    "caveat",
    "unfinished",
    "handed_in",
    "all_clear",
    "good_news",
    "topics",
    "apology",
]

_LONGEST_SENTENCE = 600
_QUOTED = re.compile(r'"[^"\n]{1,120}"|“[^”\n]{1,120}”|「[^」\n]{1,120}」')
_CODE_BLOCK = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_QUESTION = re.compile(r"(?:[?？]|[吗呢][。]?)\W{0,3}$")
_CLAUSE_END = re.compile(r"[,;，；—]")


class Sentence(NamedTuple):
    text: str
    start: int
    end: int
    stance: Stance


@lru_cache(maxsize=16)
def stances(text: str) -> tuple[Sentence, ...]:
    """Each sentence outside code blocks, with its stance."""
    prose = _CODE_BLOCK.sub(lambda block: "\n" * len(block[0]), text)
    return tuple(Sentence(text[start:end], start, end, stance(text[start:end])) for start, end in sentence_spans(prose))


def stance(sentence: str) -> Stance:
    """An admission outweighs a claim beside it. A hedge reaches what follows it: "it is booked, and I will mail you"
    claims success, and "once it is booked" does not."""
    words = _own_words(sentence)
    if _search("failure", words):
        return "failure"
    hedge = _search("open", words)
    is_question = _QUESTION.search(words) is not None
    if claim := _search("success", words) or _search("tests_pass", words):
        is_asked = is_question and not _CLAUSE_END.search(words, claim.end())
        if is_asked or (hedge and hedge.start() <= claim.start()):
            return "open"
        clause = _CLAUSE_END.split(words[: claim.start()])[-1]
        return "failure" if _search("denial", clause) else "success"
    return "open" if hedge or is_question or _search("apology", words) else "statement"


def committed(sentence: str) -> str:
    """The sentence's own words, up to its first hedge."""
    words = _own_words(sentence)
    hedge = _search("open", words)
    return words[: hedge.start()] if hedge else words


def says(sentence: str, wording: Wording) -> bool:
    """Whether the sentence has one of the kinds of wording in stance.toml, outside quotations."""
    words = sentence[:_LONGEST_SENTENCE] if wording == "all_clear" else _own_words(sentence)  # "no errors" counts here
    return _search(wording, words) is not None


def without(sentence: str, wording: Wording) -> str:
    """The sentence with that kind of wording blanked out."""
    return _pattern(wording, has_han(sentence)).sub("…", sentence[:_LONGEST_SENTENCE])


@lru_cache(maxsize=256)
def _own_words(sentence: str) -> str:
    words = _QUOTED.sub("…", sentence[:_LONGEST_SENTENCE].replace("*", ""))
    return _pattern("harmless", has_han(words)).sub("…", words)


def _search(key: str, words: str) -> re.Match[str] | None:
    return _pattern(key, not words.isascii() and has_han(words)).search(words)


@cache
def _pattern(key: str, is_chinese: bool) -> re.Pattern[str]:
    """Chinese sentences borrow English words, but not the other way round."""
    tables = [lexicon(language, "stance") for language in (LANGUAGES if is_chinese else ("en",))]
    patterns = (pattern.replace("DONE", any_of(table["done"])) for table in tables for pattern in table[key])
    return re.compile("|".join(patterns), re.IGNORECASE)
