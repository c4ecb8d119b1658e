"""Company names in running text, and whether two are one company or near twins."""

import re
from functools import cache
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import LCSseq

from youju.misreadings.wording import pattern, squeezed
from youju.text.lexicon import lexicon, word_list
from youju.text.phrases import any_of
from youju.text.plain import plain
from youju.text.terms import HAN, has_han

_ALIKE, _ALIKE_IF_BARE = 60, 75
_MOST_NAMES = 200


class Company(NamedTuple):
    text: str
    core: str
    """Squeezed, and without its legal form."""
    form: str

    def is_same(self, other: "Company") -> bool:
        """Running Chinese does not show where a name begins, and people leave out its city."""
        if self.form and other.form and self.form != other.form:
            return False
        short, long = sorted((self.core, other.core), key=len)
        return short == long or (has_han(short) and long.endswith(short))

    def is_twin(self, other: "Company") -> bool:
        if self.is_same(other) or has_han(self.core) != has_han(other.core):
            return False
        short, long = sorted((self, other), key=lambda each: len(each.core))
        if not short.form and LCSseq.similarity(short.core, long.core) == len(short.core):
            return False  # an everyday short name
        if not short.form and not long.form:
            return fuzz.ratio(self.core, other.core) >= _ALIKE_IF_BARE
        is_branded_alike = not has_han(self.core) and self.text.lower().split()[0] == other.text.lower().split()[0]
        return is_branded_alike or long.core.startswith(short.core) or fuzz.ratio(self.core, other.core) >= _ALIKE

    def stands_in(self, text: str) -> bool:
        """Whether the text names this company, and not merely one whose name begins alike."""
        if self.core not in squeezed(text.replace("&", "and")):
            return False
        holders = [each for each in companies_in(text) if self.core in each.core]
        return not holders or any(map(self.is_same, holders))


def company(name: str) -> Company:
    bare = plain(name).strip().lower().replace("&", "and")
    ending = _legal_form().search(bare)
    if not ending or not ending.start():
        return Company(name, squeezed(bare), "")
    return Company(name, squeezed(bare[: ending.start()]), _forms()[ending[1]])


def companies_in(text: str) -> list[Company]:
    """The names that end as a company's does, in order."""
    names, flat = [], plain(text)
    for found in _han_name().finditer(flat) if has_han(flat) else ():
        start = max((lead.end() for lead in pattern("name_leads").finditer(found[1])), default=0)
        name = found[0][start:].lstrip("()")
        if len(found[1]) - start >= 2 and name.count("(") > name.count(")"):
            name = name.rpartition("(")[2]
        if len(found[1]) - start >= 2:
            names.append(name)
    for found in _latin_name().finditer(flat):
        words = found[0].split()
        while words and words[0].lower() in word_list("names", "openers") | word_list("misreadings", "openers"):
            del words[0]
        names += [" ".join(words)] if len(words) > 1 else []
    return [each for name in list(dict.fromkeys(names))[:_MOST_NAMES] if (each := company(name)).core]


@cache
def _forms() -> dict[str, str]:
    tables = (lexicon(language, "misreadings")["legal_forms"] for language in ("en", "zh"))
    return {spelling: form for table in tables for form, spellings in table.items() for spelling in spellings}


@cache
def _legal_form() -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])({any_of(_forms())})\.?$")


@cache
def _han_name() -> re.Pattern[str]:
    endings = any_of(form for form in _forms() if has_han(form))
    return re.compile(rf"([{HAN}()]{{2,30}}?){endings}(?:[{HAN}]{{2,4}}分公司)?")


@cache
def _latin_name() -> re.Pattern[str]:
    forms = any_of(form for form in _forms() if not has_han(form))
    trades = any_of(lexicon("en", "misreadings")["company_words"])
    word = r"(?:\(?[A-Z][\w'-]{0,30}\)?|&)"
    return re.compile(rf"(?<![\w&])(?:{word} ){{0,6}}(?:{word},? (?i:{forms})|{word} {trades})(?![\w-])")
