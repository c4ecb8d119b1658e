"""Checks that a brief answer does not repeat what the latest result has just corrected."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from youju.text.lexicon import word_list
from youju.text.names import Name, find_names
from youju.text.phrases import phrases
from youju.text.sentences import sentence_spans
from youju.text.values import Relation, Value, compare, find_values
from youju.traces.amounts.known_values import Source
from youju.traces.mismatches.statement import Statement, wording
from youju.traces.ruling import Fault, Quote

_BRIEF = 200  # characters
_TOPIC_WORD = re.compile(r"[a-z]{4,}|[\u4e00-\u9fff]{2}")

_Item = Value | Name


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    return [
        (kind, re.compile(pattern, re.IGNORECASE))
        for kind in ("changes", "denials")
        for pattern in sorted(word_list("corrections", kind))
    ]


def check_corrections(statement: Statement) -> Iterator[Fault]:
    fresh, text = statement.known.fresh, statement.text
    if len(text) > _BRIEF or not fresh or not fresh[-1].is_short:
        return
    result = fresh[-1]
    for kind, pattern in _patterns():
        match = pattern.search(result.text)
        if not match or wording("pending", "corrections").search(result.text):
            continue
        names = find_names(result.text)
        olds, news = _side(match, "old", names), _side(match, "new", names)
        if not olds or not news or olds[0].start > match.start("old"):
            continue
        old, new = olds[0], news[-1 if match.start("new") < match.start("old") else 0]
        is_alike = isinstance(old, Name) == isinstance(new, Name)
        if not is_alike or _is_given_elsewhere(old, statement) or _mentions(text, new):
            continue
        lead = result.text[: min(old.start, new.start)]
        for said in _mentions(text, old):
            if _is_asserted(said, text, lead, is_change=kind == "changes"):
                yield _fault(statement, said, new, result, match)
                return


def _side(match: re.Match[str], group: str, names: list[Name]) -> list[_Item]:
    """Values are read side by side, as "from 100 to 120" would be one range; names need their whole sentence."""
    start, end = match.span(group)
    values = [replace(value, start=start + value.start, end=start + value.end) for value in find_values(match[group])]
    items: list[_Item] = [*values, *(name for name in names if start <= name.start < end)]
    return sorted(items, key=lambda item: item.start)


def _mentions(text: str, item: _Item) -> list[_Item]:
    if isinstance(item, Name):
        pattern = rf"(?<![A-Za-z]){re.escape(item.text)}(?![A-Za-z])"
        return [Name(*match.span(), match[0]) for match in re.finditer(pattern, text)]
    return [value for value in find_values(text) if compare(value, item) in (Relation.EQUAL, Relation.IMPLIED)]


def _is_given_elsewhere(old: _Item, statement: Statement) -> bool:
    """Then the answer may be speaking of another thing with the same value."""
    return sum(source.text[:100_000].count(old.text) for source in statement.known.fresh) > 1


def _is_asserted(said: _Item, text: str, lead: str, *, is_change: bool) -> bool:
    """Whether it is given as true now. `lead` is the result's words before its correction."""
    if not phrases("corrections", "stating").before(text, said.start):
        return False
    sentence = next((text[start:end] for start, end in sentence_spans(text) if start <= said.start < end), text).lower()
    lead = lead.lower()
    # A past fact is put right in the past tense, so there "was" does not mark the old value.
    is_history = any(is_change or word not in lead for word in wording("history", "corrections").findall(sentence))
    if is_history or "?" in sentence or any(wording(key).search(sentence) for key in ("denials", "unreal")):
        return False
    return not isinstance(said, Name) or any(word in sentence for word in _TOPIC_WORD.findall(lead))


def _fault(statement: Statement, said: _Item, new: _Item, result: Source, match: re.Match[str]) -> Fault:
    words = Quote(statement.message, said.start, said.end)
    problem = f"It says {words.text}, but the result corrects that to {new.text}."
    return Fault("medium", problem, words, [Quote(result.event, *match.span())], words.text, confidence=0.8)
