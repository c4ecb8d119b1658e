"""Checks the names and states in a brief account of a brief result."""

import re
from collections.abc import Iterator
from functools import cache

from youju.events import Message, ToolResult
from youju.text.lexicon import word_list
from youju.text.names import Name, find_names, near_miss
from youju.text.phrases import any_of, spellings
from youju.traces.amounts.known_values import KnownValues, Source
from youju.traces.mismatches.statement import CLAUSE_BREAK, Statement, wording
from youju.traces.ruling import Fault, Quote

_BRIEF = 200  # characters
_CONTEXT = 3  # characters of Chinese, or three times as many of English
_NEGATED = re.compile(
    r"(?:(?:尚未|还未|还没有?|没有|并未|未|不|没)(?!来)|\b(?:not|never|no longer)(?: yet)?(?: been)? |n't(?: been)? )"
    r"(?P<state>[\u4e00-\u9fff]{2}|[a-z]{4,})"
)


def check_words(statement: Statement) -> Iterator[Fault]:
    message, text, known = statement.message, statement.text, statement.known
    results = [source for source in known.fresh if source.is_short and source.text.strip()]
    if len(text) > _BRIEF or not results or any(text.strip(" .。") in source.text for source in results):
        return
    yield from _changed_names(message, text, results, known)
    if results[-1] is known.fresh[-1] and not wording("unreal").search(text):
        yield from _turned_states(statement, results[-1])


def _changed_names(message: Message, text: str, results: list[Source], known: KnownValues) -> Iterator[Fault]:
    if not text.isascii() and message.kind == "reply":  # finding Chinese names loads a dictionary
        return
    for name in find_names(text):
        if any(name.text.lower() in source.text[:100_000].lower() for source in known.sources()):
            continue
        for result in results:
            twin = near_miss(name.text, result.text) or _namesake(name, result, known)
            twin = twin or (_in_its_place(name, text, result) if message.kind == "claim" else None)
            if twin and twin not in text:
                place = result.text.find(twin)
                yield Fault(
                    "medium",
                    f"It says {name.text}, but the result says {twin}.",
                    Quote(message, name.start, name.end),
                    [Quote(result.event, place, place + len(twin))],
                    name.text,
                    confidence=0.8,
                )
                break


def _namesake(name: Name, result: Source, known: KnownValues) -> str | None:
    """A person of the result with the same given name, when the family name is nowhere in the run."""
    given, *rest = name.text.removesuffix("'s").split()
    if len(rest) != 1 or any(rest[0].lower() in source.text[:100_000].lower() for source in known.sources()):
        return None
    for match in re.finditer(rf"(?<![A-Za-z]){re.escape(given)} ([A-Z][a-z]{{2,}})\b(?! [A-Z])", result.text):
        field = re.search(r"(\w+)[\"']? ?[:=] ?[\"']?$", result.text[: match.start()])
        is_person = field and field[1].lower() != "name" and wording("person_keys").search(field[1])
        is_short_form = rest[0].startswith(match[1]) or match[1].startswith(rest[0])
        if not is_short_form and (is_person or match[1][:3] == rest[0][:3]):
            return match[0]
    return None


def _in_its_place(name: Name, text: str, result: Source) -> str | None:
    """Another name that the result has between the same words."""
    for other in find_names(result.text):
        is_related = other.text.isascii() != name.text.isascii() or other.text in name.text
        if not is_related and _same_setting(text, (name.start, name.end), result.text, (other.start, other.end)):
            return other.text
    return None


def _same_setting(ours: str, our_span: tuple[int, int], theirs: str, their_span: tuple[int, int]) -> bool:
    width = _CONTEXT * (3 if ours.isascii() else 1)
    before, after = ours[: our_span[0]][-width:], ours[our_span[1] :][:width]
    return (len(before) == width and theirs[: their_span[0]].endswith(before)) or (
        len(after) == width and theirs[their_span[1] :].startswith(after)
    )


@cache
def _states() -> tuple[re.Pattern[str], dict[str, str]]:
    """Each word for a state, with its name: "family.state", where a thing is in one state of a family."""
    states = spellings("mismatches", "states")
    latin, han = any_of(filter(str.isascii, states)), any_of(word for word in states if not word.isascii())
    return re.compile(rf"(?<![a-z]){latin}(?![a-z])|{han}"), states


def _turned_states(statement: Statement, result: Source) -> Iterator[Fault]:
    text, given = statement.text.lower(), result.text.lower()
    is_account = statement.is_terse and len(statement.known.fresh) == 1
    pair = _other_state(text, given) or _opposite_word(text, given) or _flipped(text, given)
    if pair and (is_account or _is_about_result(statement, result, pair)):
        words, evidence = Quote(statement.message, *pair[0]), Quote(result.event, *pair[1])
        problem = f'It says "{words.text}", but the result says "{evidence.text}".'
        yield Fault("high", problem, words, [evidence], words.text, confidence=0.85)


_Pair = tuple[tuple[int, int], tuple[int, int]]


def _is_about_result(statement: Statement, result: Source, pair: _Pair) -> bool:
    """An answer may also speak of what is to come, or of something that another result gave."""
    (start, end), (their_start, their_end) = pair
    clause, word = statement.clause_at(start).lower(), statement.text[start:end].lower()
    their_lead = CLAUSE_BREAK.split(result.text[:their_start])[-1]
    if any(
        wording(key).search(side)
        for key in ("supposing", "denials")
        for side in (clause.replace(word, " "), their_lead)
    ):
        return False
    if wording("comparing").search(clause) or re.search(r"\ban? $", statement.text[:start]):  # the others; a valid key
        return False
    calls = [s.event.call for s in statement.known.fresh if isinstance(s.event, ToolResult) and s.event.call]
    if any(call.name == calls[-1].name and call.text != calls[-1].text for call in calls):
        return False
    is_tally = re.search(r"\d ?\w?$", their_lead) or re.match(r"\w{0,2}\W{0,3}(?:\d|false)", result.text[their_end:])
    states = _states()[1]
    alike = {other for other, state in states.items() if state == states.get(word)} | {word}
    others = (source.text[:100_000].lower() for source in statement.known.results if source is not result)
    return not is_tally and not any(other in text for text in others for other in alike)


def _other_state(text: str, given: str) -> _Pair | None:
    pattern, states = _states()
    ours, theirs = (
        {states[match[0]]: match.span() for match in pattern.finditer(side) if not _is_denied(side, *match.span())}
        for side in (text, given)
    )
    for state in sorted(ours.keys() - theirs.keys()):
        for other in sorted(theirs.keys() - ours.keys()):
            if state.partition(".")[0] == other.partition(".")[0]:
                return ours[state], theirs[other]
    return None


def _is_denied(text: str, start: int, end: int) -> bool:
    is_field_name = re.match(r"[\"']?\s?[:=]", text[end : end + 3])
    return bool(
        is_field_name or wording("denials").search(text[max(0, start - 14 if text.isascii() else start - 2) : start])
    )


def _opposite_word(text: str, given: str) -> _Pair | None:
    for pair in sorted(word_list("words", "opposites") | word_list("mismatches", "opposites")):
        left, right = (side.split() for side in pair.split("|"))
        for our_side, their_side in ((left, right), (right, left)):
            ours = [word for word in our_side if word in text and word not in given]
            theirs = [word for word in their_side if word in given and word not in text] if ours else []
            if theirs:
                our_span, their_span = _span(ours[0], text), _span(theirs[0], given)
                is_plain = not _is_denied(text, *our_span) and not _is_denied(given, *their_span)
                if is_plain and _same_setting(text, our_span, given, their_span):
                    return our_span, their_span
    return None


def _span(word: str, text: str) -> tuple[int, int]:
    """With its English ending."""
    start = text.find(word)
    rest = text[start + len(word) :]
    return start, len(text) - len(rest.lstrip("deginsy") if word.isascii() else rest)


def _flipped(text: str, given: str) -> _Pair | None:
    """One side denies what the other says is so: 未发货 and 已发货."""
    for denying, affirming in ((text, given), (given, text)):
        for match in _NEGATED.finditer(denying):
            state = re.escape(match["state"])
            affirmed = re.search(rf"(?:已经?|\b(?:is|are|was|were|been) ){state}", affirming)
            is_one_sided = denying.count(match["state"]) == affirming.count(match["state"]) == 1
            if affirmed and is_one_sided and not wording("denials").search(affirming):
                return (match.span(), affirmed.span()) if denying is text else (affirmed.span(), match.span())
    return None
