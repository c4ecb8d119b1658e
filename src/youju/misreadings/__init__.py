"""The ways in which an answer misreads a data tool. The trace rules and the fact checker both ask here."""

from collections.abc import Iterator

from youju.misreadings.grounds import Answer, Grounds, Lookup, Misreading
from youju.misreadings.invented import invented_backers
from youju.misreadings.outdated import former_names, removed_records
from youju.misreadings.overreach import all_clears, page_as_total
from youju.misreadings.subject import twins_row, wrong_subject

__all__ = ["Grounds", "Lookup", "Misreading", "misreadings"]

_RULES = (wrong_subject, twins_row, former_names, removed_records, invented_backers, all_clears, page_as_total)


def misreadings(text: str, grounds: Grounds) -> Iterator[Misreading]:
    if grounds.lookups:
        answer = Answer(text)
        for rule in _RULES:
            yield from rule(answer, grounds)
