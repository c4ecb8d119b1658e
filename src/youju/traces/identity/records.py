"""The records that tools have listed, and calls that act on another one than the user named."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from youju.events import Event, Message, ToolCall, ToolResult
from youju.text.json_values import parsed
from youju.text.terms import index_terms
from youju.traces.history import History
from youju.traces.identity.arguments import Argument, only_reads, plain_arguments
from youju.traces.identity.identifier_forms import has_word, is_identifier_field, name_words
from youju.traces.ruling import Fault, Quote
from youju.traces.wording import mentions

_LONGEST_LISTING = 20_000
_LONGEST_REQUEST = 2000
_LONGEST_LABEL = 80
_MOST_RECORDS = 50
_LEAST_NAMED = 1 / 3
"""The share of a label's terms that a request must have to name it."""


@dataclass(frozen=True, eq=False)
class Record:
    field: str
    id: str
    labels: list[str]
    others: list[str]
    """Its remaining plain values, such as a status."""


@dataclass(frozen=True, eq=False)
class Listing:
    result: ToolResult
    records: list[Record]


class Records:
    """What was listed since the user last spoke: later words may choose by position, or agree to the agent's choice."""

    def __init__(self) -> None:
        self.request: Message | None = None
        self.said = ""
        """The user's latest words, over several messages."""
        self.sent: set[str] = set()
        self.acted_on: set[str] = set()
        self._listed: dict[str, tuple[Record, Listing]] = {}

    def observe(self, event: Event) -> None:
        if isinstance(event, ToolCall):
            values = {argument.value for argument in plain_arguments(event)}
            self.sent |= values
            if not only_reads(event):
                self.acted_on |= values
        elif isinstance(event, ToolResult):
            if len(event.text) <= _LONGEST_LISTING:
                for records in _lists(parsed(event.text)):
                    listing = Listing(event, records)
                    self._listed.update({record.id: (record, listing) for record in records})
        elif event.role == "user":
            self.request = event if len(event.text) <= _LONGEST_REQUEST else None
            self.said = f"{self.said}\n{event.text}"[-_LONGEST_REQUEST:]
            self._listed.clear()

    def find(self, value: str) -> tuple[Record, Listing] | None:
        return self._listed.get(value)


def _lists(value: object) -> Iterator[list[Record]]:
    for rows in value.values() if isinstance(value, dict) else [value]:
        if isinstance(rows, list) and len(rows) <= _MOST_RECORDS:
            yield [record for row in rows if isinstance(row, dict) and (record := _record(row))]


def _record(row: dict[str, Any]) -> Record | None:
    fields = {name: str(value) for name, value in row.items() if isinstance(value, str | int | float)}
    key = next(filter(is_identifier_field, fields), None)
    if key is None:
        return None
    own = fields.pop(key)
    labels = [text for name, text in fields.items() if has_word(name, "choices", "labels")]
    others = [text for text in fields.values() if text not in labels]
    return Record(key, own, [label for label in labels if len(label) <= _LONGEST_LABEL], others)


def wrong_record(argument: Argument, history: History) -> Fault | None:
    """The user's words single out one record of a list, and the call acts on another that they do not hint at."""
    if only_reads(argument.call) or argument.value.isalpha():
        return None
    memory = history.memory(Records)
    found = memory.find(argument.value)
    if found is None or memory.request is None or argument.value in memory.acted_on:
        return None
    chosen, listing = found
    is_count = argument.value.isdigit() and not argument.is_identifier
    if is_count and not set(name_words(argument.name)) & set(name_words(f"{argument.call.name} {chosen.field}")):
        return None
    meant = _singled_out(listing.records, memory.said)
    if meant is None or meant is chosen or meant.id in memory.acted_on or meant.id in argument.call.text:
        return None
    is_linked = bool({chosen.id, *chosen.labels} & set(meant.others) or {meant.id, *meant.labels} & set(chosen.others))
    is_unusable = any(mentions(text, "choices", "unusable") for text in set(meant.others) - set(chosen.others))
    if is_linked or is_unusable or meant.id in memory.sent or mentions(memory.said, "choices", "indirect"):
        return None
    message = f"The call acts on {_described(chosen)}, but the user named {_described(meant)}."
    return Fault("medium", message, argument.quote, [Quote(memory.request), Quote(listing.result)], chosen.id, 0.75)


def _singled_out(records: list[Record], request: str) -> Record | None:
    """The record whose label the request names, if it has no word that is particular to any other record."""
    asked = set(index_terms(request))
    terms = [set(index_terms(" ".join([record.id, *record.labels, *record.others]))) for record in records]
    spread = Counter(term for own in terms for term in own)
    hints = [{term for term in own & asked if spread[term] == 1} for own in terms]
    hinted = [(record, own) for record, own in zip(records, hints, strict=True) if own]
    if len(hinted) != 1:
        return None
    record, own = hinted[0]
    labels = [set(index_terms(label)) for label in record.labels]
    is_named = any(label & own and len(label & asked) >= _LEAST_NAMED * len(label) for label in labels)
    return record if is_named or record.id in request else None


def _described(record: Record) -> str:
    return f"{record.id} ({record.labels[0]})" if record.labels else record.id
