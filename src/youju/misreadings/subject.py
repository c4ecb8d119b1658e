"""An answer that speaks of one company from results about its near twin."""

from collections.abc import Iterator

from youju.misreadings.companies import Company, companies_in, company
from youju.misreadings.grounds import Answer, Grounds, Lookup, Misreading
from youju.misreadings.outdated import renamings
from youju.misreadings.wording import says, squeezed
from youju.text.caching import text_cache
from youju.text.json_values import leaves, parsed
from youju.text.terms import has_han

_OPENING = 400
_SHORTEST_ID = 3
_SHORTEST_NAME, _LONGEST_NAME = 4, 60
_MOST_NAMES = 10
_MOST_ROWS = 30


def wrong_subject(answer: Answer, grounds: Grounds) -> Iterator[Misreading]:
    asked = next(filter(None, map(_asked_about, reversed(grounds.told[-3:]))), [])
    asked = asked or _passed_on(grounds)
    meant = [*asked, *answer.companies][:_MOST_NAMES]
    if not meant or not answer.sentences or answer.says("other_subject"):
        return
    subjects = {lookup: _subjects(lookup, grounds) for lookup in [*grounds.earlier, *grounds.lookups]}
    for name in meant:
        if name not in asked and any(name.stands_in(each.words) for each in grounds.known):
            continue
        names = [name, *_other_names(name, grounds)]
        about = [lookup for lookup, found in subjects.items() if any(a.is_same(b) for a in names for b in found)]
        # A search that lists both has not yet said anything of either.
        if any(not any(map(name.is_twin, subjects[lookup])) for lookup in about):
            continue
        for lookup in reversed(grounds.lookups):
            twin = next(filter(name.is_twin, subjects[lookup]), None)
            if not twin or lookup in about or any(twin.stands_in(text) for text in (answer.text, *grounds.told)):
                continue
            if len(subjects[lookup]) == 1 or not answer.says("not_found"):
                words = next((each for each in answer.sentences if name.stands_in(each.text)), answer.sentences[0])
                yield Misreading("wrong_subject", words, lookup, {"name": name.text, "twin": twin.text})
                return


def twins_row(answer: Answer, grounds: Grounds) -> Iterator[Misreading]:
    """Both companies are in the results, and the answer gives one what only the other's record says."""
    if not answer.companies:
        return
    rows = [
        (lookup, owner, [str(value) for _, value in record.fields])
        for lookup in grounds.lookups
        for record in lookup.records[:_MOST_ROWS]
        for key, value in record.fields[:3]
        if not key or says(key, "subject_fields")
        for owner in companies_in(str(value))[:1]
    ]
    for sentence in answer.sentences:
        names = companies_in(sentence.text)
        if len(names) != 1 or says(sentence.text, "negation"):
            continue
        own = squeezed(" ".join(value for _, owner, values in rows if owner.is_same(names[0]) for value in values))
        said = squeezed(sentence.text)
        for lookup, twin, values in rows if own else ():
            if not twin.is_twin(names[0]) or twin.stands_in(answer.text):
                continue
            others = "".join(each.letters for each in grounds.known if not twin.stands_in(each.words))
            marks = (mark for mark in map(squeezed, values) if len(mark) >= (2 if has_han(mark) else 4))
            if any(mark in said and mark not in own and mark not in others for mark in marks):
                yield Misreading("wrong_subject", sentence, lookup, {"name": names[0].text, "twin": twin.text})
                return


@text_cache
def _asked_about(message: str) -> list[Company]:
    return companies_in(message)


def _passed_on(grounds: Grounds) -> list[Company]:
    """A name with no legal form shows itself by being passed from the user's words to a tool for companies."""
    return [
        company(value)
        for lookup in grounds.lookups
        for _, value in leaves(parsed(lookup.request))
        if isinstance(value, str) and len(value) >= _SHORTEST_NAME and not any(map(str.isdigit, value))
        if any(value in text for text in grounds.told[-1:]) and lookup.is_about_companies
    ]


def _named(value: str, lookup: Lookup) -> list[Company]:
    is_bare_name = _SHORTEST_NAME <= len(value) <= _LONGEST_NAME and lookup.is_about_companies
    return companies_in(value) or ([company(value)] if is_bare_name else [])


def _subjects(lookup: Lookup, grounds: Grounds) -> list[Company]:
    """Whom the result says it is about; failing that, whom the call named, by name or by identifier."""
    fields = [(record, key, str(value)) for record in lookup.records for key, value in record.fields]
    named = [(record, value) for record, key, value in fields if says(key, "subject_fields")]
    if own := [each for record, value in named if not record.is_row for each in _named(value, lookup)]:
        return own
    if not isinstance(parsed(lookup.text), dict | list) and (own := companies_in(lookup.words[:_OPENING])):
        return own
    called = companies_in(lookup.request) or _identified(lookup, grounds)
    rows = [each for record, value in named if not says(record.under, "ownership") for each in companies_in(value)]
    if says(lookup.tool, "ownership"):
        return called
    return [each for each in rows if not called or any(a.is_same(each) or a.is_twin(each) for a in called)] or called


def _identified(lookup: Lookup, grounds: Grounds) -> list[Company]:
    sent = {value for _, value in leaves(parsed(lookup.request)) if len(str(value)) >= _SHORTEST_ID}
    return [
        each
        for known in grounds.known
        for record in known.records
        if any(value in sent and says(key, "id_fields") for key, value in record.fields)
        for key, value in record.fields
        if says(key, "subject_fields")
        for each in companies_in(str(value))
    ]


def _other_names(name: Company, grounds: Grounds) -> Iterator[Company]:
    for lookup in grounds.known:
        groups = [[*renamed.former, *renamed.current] for renamed in renamings(lookup)]
        for record in lookup.records:
            if aliases := [str(value) for key, value in record.fields if says(key, "alias_fields")]:
                own = [str(value) for key, value in record.fields if says(key, "subject_fields")]
                groups.append([*map(company, aliases + own)])
        yield from (each for group in groups if any(map(name.is_same, group)) for each in group)
