"""Units of measure and currencies, and reading them beside a number."""

import re
import tomllib
from dataclasses import replace
from fractions import Fraction
from functools import cache

from youju.text.lexicon import data_file, word_list
from youju.text.phrases import Hit, Phrases, phrases, spellings, tables
from youju.text.values.kinds import Unit

SYMBOL_LENGTH = 3  # shorter spellings keep their case: 5 m is not 5M

_NOUN = re.compile(r" (?:[A-Z]{2,6} )?([a-z]{2,30})\b")
_HAN_NOUN = re.compile(r"[\u4e00-\u9fff]{1,3}(?=/)")


@cache
def _units() -> dict[str, Unit]:
    units = {}
    for dimension, table in tomllib.loads(data_file("units.toml")).items():
        for name, entry in table.items():
            details = entry if isinstance(entry, dict) else {"size": entry}
            size = details.get("size", 1)
            first, second = map(Fraction, size if isinstance(size, list) else [size, size])
            zero = Fraction(details.get("zero", 0))
            units[name] = Unit(name, dimension, (first, second), zero, details.get("system", ""))
    return units


def unit_named(name: str) -> Unit:
    return _units()[name]


@cache
def _unit_words() -> Phrases[Unit]:
    words: dict[str, Unit | None] = dict.fromkeys(word_list("units", "not_units"))
    words |= {word: unit_named(name) for word, name in spellings("units", "units").items()}
    words |= {word: replace(unit_named(top), per=unit_named(per)) for word, (top, per) in tables("units", "rates")}
    return Phrases(words, SYMBOL_LENGTH)


@cache
def currencies() -> Phrases[Unit]:
    """Currencies as they are written before a number."""
    return Phrases({word: unit_named(name) for word, name in spellings("units", "currencies").items()}, SYMBOL_LENGTH)


def unit_after(text: str, place: int) -> Hit[Unit] | None:
    hyphenated = text.startswith("-", place) and text[place + 1 : place + 2].isalpha()  # a 30-day trial
    hit = _unit_words().after(text, place + hyphenated)
    if hit and hit.start > place and hit.meaning.dimension == "money" and text[hit.end : hit.end + 1].isdigit():
        return None  # the sign belongs to the next number: 3 $20 tickets
    return hit


def counts_things(text: str, place: int) -> bool:
    """Whether an English plural follows, as in "5 users"."""
    noun = _NOUN.match(text, place)
    return noun is not None and noun[1].endswith("s") and noun[1] not in word_list("units", "not_plurals")


def rate_after(text: str, place: int) -> Hit[Unit] | None:
    """The "second" of "/s", " per second" or " requests per second"."""
    per_words = phrases("units", "per")
    per = per_words.after(text, place)
    if not per and (noun := _NOUN.match(text, place) or _HAN_NOUN.match(text, place)):
        per = per_words.after(text, noun.end())
    unit = _unit_words().after(text, per.end) if per else None
    return unit if unit and unit.meaning.dimension not in ("count", "share", "multiple") else None


def rate_before(text: str, place: int) -> Hit[Unit] | None:
    """The 秒 of 每秒 100 次, which may stand a verb's length before the number."""
    match = _leading_rate().search(text, max(0, place - 12), place)
    unit = _unit_words().after(text, match.start(1)) if match else None
    return unit if unit and unit.meaning.dimension in ("time", "length", "area", "volume", "mass") else None


@cache
def _leading_rate() -> re.Pattern[str]:
    marks = "".join(word for word in word_list("units", "per") if not word.isascii())
    return re.compile(rf"[{marks}]([\u4e00-\u9fff]{{1,8}}) ?$")
