"""Claims that say of a look-up only what became of it: that it found nothing, failed, or gave one page."""

import re
from collections.abc import Sequence
from typing import Literal

from youju.misreadings.companies import companies_in
from youju.misreadings.extent import is_empty, is_page, page_sizes, stated_total, topics_in, whole_numbers
from youju.misreadings.grounds import Lookup, Stretch
from youju.misreadings.wording import pattern, says, spaced
from youju.text.names import find_names
from youju.text.plain import plain
from youju.text.terms import HAN
from youju.text.values import find_values
from youju.text.words import content_words, look_up, vocabulary

Account = tuple[Literal["found_nothing", "lookup_failed", "one_page"], Lookup]

_MODIFIER = rf"(?:(?![和或及与的且但])[{HAN}]){{0,2}}"


def true_account(claim: str, lookups: Sequence[Lookup]) -> Account | None:
    """The look-up that bears the claim out, if every word of the claim is accounted for."""
    clauses = [each.text for each in Stretch(plain(claim), 0).clauses()]
    # "That does not mean there is no risk" claims nothing.
    claim = ", ".join(each for each in clauses if not says(each, "reservations"))
    if not claim or not lookups or says(claim, "sweeping"):
        return None
    return _failure(claim, lookups) or _nothing(claim, lookups) or _page(claim, lookups)


def _nothing(claim: str, lookups: Sequence[Lookup]) -> Account | None:
    if not says(claim, "none_found") or len(pattern("negation").findall(claim)) != 1:
        return None
    rest = _without(claim, "none_found", "fillers")
    bearing = _bearing(rest, lookups)
    # A retry replaces the failure before it.
    latest = list({(each.tool, each.request) if each.tool else each: each for each in bearing}.values())
    return ("found_nothing", latest[-1]) if latest and all(map(is_empty, latest)) and _covers(rest, latest) else None


def _failure(claim: str, lookups: Sequence[Lookup]) -> Account | None:
    if not says(claim, "admissions") or says(claim, "none_found"):
        return None
    rest = _without(claim, "admissions", "failure_fillers", "fillers")
    lookup = (_bearing(rest, lookups) or lookups)[-1]
    is_true = lookup.outcome.reason == "error" and not says(rest, "absence") and _covers(rest, [lookup])
    is_doubt = all(says(each.text, "admissions") or not topics_in(each.text) for each in Stretch(claim, 0).clauses())
    return ("lookup_failed", lookup) if is_true and is_doubt else None


def _page(claim: str, lookups: Sequence[Lookup]) -> Account | None:
    shown = [number for found in pattern("shown").finditer(claim) for number in whole_numbers(found[0])]
    if len(shown) != 1 or says(claim, "negation"):
        return None
    rest = _without(re.sub(r"\d[\d,]*", " ", claim), "page_fillers", "fillers")
    for lookup in filter(is_page, reversed(lookups)):
        numbers = whole_numbers(claim)
        numbers.remove(shown[0])
        if shown[0] in page_sizes(lookup) and numbers in ([], [stated_total(lookup)]) and _covers(rest, [lookup]):
            return "one_page", lookup
    return None


def _without(text: str, *keys: str) -> str:
    for key in keys:
        text = pattern(key).sub(" ", text)
    return text


def _bearing(matter: str, lookups: Sequence[Lookup]) -> list[Lookup]:
    topics, names = topics_in(matter), companies_in(matter)
    for name in names:
        matter = matter.replace(name.text, " ")
    words = [look_up(word) for word in content_words(matter)]
    return [
        lookup
        for lookup in lookups
        if any(topic.search(lookup.topic) for topic in topics)
        or any(word.said_in(vocabulary(spaced(lookup.tool) or lookup.topic)) > 0.5 for word in words)
    ]


def _covers(matter: str, lookups: Sequence[Lookup]) -> bool:
    """Whether these look-ups were of this matter, for these names and values."""
    texts = [f"{each.topic} {plain(each.request)}" for each in lookups]
    for name in companies_in(matter):
        if not all(name.stands_in(f"{each.request} {each.words}") for each in lookups):
            return False
        matter = matter.replace(name.text, " ")
    marks = [*(each.text for each in find_names(matter)), *(each.text for each in find_values(matter))]
    if any(mark.lower() not in text.lower() for mark in marks for text in texts):
        return False
    asked = " ".join(texts)
    for topic in topics_in(matter):
        if not topic.search(asked):
            return False
    for topic in topics_in(matter):
        matter = re.sub(rf"{_MODIFIER}(?:{topic.pattern})[a-z]*", " ", matter, flags=re.IGNORECASE)
    said = vocabulary(asked)
    return all(word in asked or look_up(word).said_in(said) > 0.5 for word in content_words(matter))
