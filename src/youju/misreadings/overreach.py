"""Conclusions that an empty, failed or partial result does not bear."""

from collections.abc import Iterator

from youju.misreadings.extent import is_page, is_thin, page_sizes, stated_total, topics_in, whole_numbers
from youju.misreadings.grounds import Answer, Grounds, Lookup, Misreading
from youju.misreadings.wording import pattern, says
from youju.text.stance import stance


def all_clears(answer: Answer, grounds: Grounds) -> Iterator[Misreading]:
    if not any(each.is_about_registers for each in grounds.lookups):
        return
    for sentence in answer.sentences:
        for clause in sentence.clauses():
            if says(clause.text, "disclaimers"):
                break
            if found := pattern("sweeping").search(clause.text):
                thin = (each for each in reversed(grounds.lookups) if each.is_about_registers and is_thin(each))
                if (lookup := next(thin, None)) and not any(found[0] in each.words for each in grounds.lookups):
                    yield Misreading("sweeping_all_clear", sentence, lookup, {"words": found[0]})
                    return
            if says(clause.text, "absence") and (lookup := _sole_source(clause.text, grounds)):
                if lookup.outcome.reason == "error" and not answer.says("admissions"):
                    yield Misreading("failed_as_none", sentence, lookup)
                    return
                if is_page(lookup) and not answer.says("bounds") and not _gives_total(answer, lookup):
                    yield Misreading("page_as_none", sentence, lookup)
                    return


def page_as_total(answer: Answer, grounds: Grounds) -> Iterator[Misreading]:
    if not answer.says("totals") and not answer.says("whole"):
        return
    for lookup in filter(is_page, grounds.lookups):
        pages = [each for each in grounds.lookups if each.tool == lookup.tool]
        if not all(map(is_page, pages)) or _gives_total(answer, lookup):
            continue
        sizes = {*page_sizes(lookup), sum(max(page_sizes(each), default=0) for each in pages)} - {0, 1}
        if (total := stated_total(lookup)) and max(sizes, default=0) >= total:
            continue
        for sentence in (each for each in answer.sentences if not says(each.text, "bounds")):
            if says(sentence.text, "whole") and not answer.says("bounds") and not _is_denied(sentence.text):
                yield Misreading("page_as_whole", sentence, lookup)
                return
            for found in pattern("totals").finditer(sentence.text):
                if counts := sizes.intersection(whole_numbers(found[0])):
                    yield Misreading("page_as_total", sentence, lookup, {"count": f"{min(counts):,}"})
                    return


def _is_denied(sentence: str) -> bool:
    rest = pattern("whole").sub(" ", sentence)
    return says(rest, "negation") or says(rest, "hedges") or stance(sentence) == "open"


def _sole_source(clause: str, grounds: Grounds) -> Lookup | None:
    """The latest look-up of what the clause denies, unless one of them gave a whole answer."""
    topics = topics_in(clause)
    bearing = [lookup for lookup in grounds.lookups if any(topic.search(lookup.topic) for topic in topics)]
    is_open = all(each.outcome.reason == "error" or is_page(each) for each in bearing)
    return bearing[-1] if bearing and is_open and bearing[-1].is_about_registers else None


def _gives_total(answer: Answer, lookup: Lookup) -> bool:
    return stated_total(lookup) in whole_numbers(answer.text)
