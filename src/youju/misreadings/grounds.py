"""What an answer is held against, and what is found in it."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from youju.misreadings.companies import Company, companies_in
from youju.misreadings.wording import says, spaced, squeezed
from youju.results import Outcome, classify
from youju.text.json_values import parsed
from youju.text.lexicon import lexicon, word_list
from youju.text.plain import plain
from youju.text.stance import stances

T = TypeVar("T")
Kind = Literal[
    "wrong_subject",
    "invented_backer",
    "invented_round",
    "invented_valuation",
    "former_name",
    "removed_record",
    "sweeping_all_clear",
    "failed_as_none",
    "page_as_none",
    "page_as_total",
    "page_as_whole",
]

_LONGEST_READ = 200_000
_LONGEST_SEARCHED = 50_000
_LONGEST_BRIEF = 1000
_MOST_RECORDS = 500
_MOST_SENTENCES = 100
_LONGEST_SENTENCE = 600
_FIELD = re.compile(r"(?:^|(?<=[:;|,，。 ]))([^:;|,，。\n]{1,40}): ?([^;|，。\n]{1,200})")
_CLAUSE = re.compile(r"(?:[^,，;；]|(?<=\d),(?=\d))+")


class Record(NamedTuple):
    under: str
    """The names of the fields that lead to it, as words."""
    fields: Sequence[tuple[str, object]]
    """Its plain values, each with its field's name as words. A list of plain values repeats the name."""
    is_row: bool


@dataclass(frozen=True, eq=False)
class Lookup:
    """A tool's result with what was asked of it, or a piece of evidence, of which that is not known."""

    text: str
    tool: str = ""
    request: str = ""
    is_error: bool = False

    @cached_property
    def outcome(self) -> Outcome:
        return classify(self.text, is_error=self.is_error)

    @cached_property
    def records(self) -> list[Record]:
        value = parsed(self.text) if len(self.text) <= _LONGEST_READ else None
        if isinstance(value, dict | list):
            return _records(value)
        lines = plain(self.text[:_LONGEST_READ]).splitlines()[:_MOST_RECORDS]
        rows = [_fields(line[:_LONGEST_SENTENCE]) for line in lines]
        return [Record("", row, len(lines) > 1 and len(row) > 1) for row in rows if row]

    @cached_property
    def words(self) -> str:
        """The result without JSON's escapes."""
        if "\\u" not in self.text:
            return plain(self.text[:_LONGEST_READ])
        return plain("\n".join(f"{key}: {value}" for record in self.records for key, value in record.fields))

    @cached_property
    def topic(self) -> str:
        return f"{spaced(self.tool)} {self.request[:1000]} {spaced(self.words[:1000])}"

    @cached_property
    def is_about_companies(self) -> bool:
        """A long page or a search of the web mentions them in passing."""
        keys = {key for record in self.records[:_MOST_SENTENCES] for key, _ in record.fields}
        told = self.topic if len(self.text) <= _LONGEST_BRIEF else f"{spaced(self.tool)} {' '.join(sorted(keys))}"
        return says(told, "company_data")

    @cached_property
    def is_about_registers(self) -> bool:
        return says(self.topic, "registers")

    @cached_property
    def tells_of_renaming(self) -> bool:
        start = self.words[:_LONGEST_SEARCHED].lower()
        return self.is_about_registers and any(cue in start for cue in word_list("misreadings", "renaming_cues"))

    @cached_property
    def companies(self) -> list[Company]:
        return companies_in(self.words)

    @cached_property
    def letters(self) -> str:
        return squeezed(f"{self.request} {self.words} {self.text[_LONGEST_READ:]}")


def once_per_lookup(read: Callable[[Lookup], T]) -> Callable[[Lookup], T]:
    """Each later message is held against the same results. What is read must not refer to the look-up."""
    known: WeakKeyDictionary[Lookup, T] = WeakKeyDictionary()

    def remembered(lookup: Lookup) -> T:
        if lookup not in known:
            known[lookup] = read(lookup)
        return known[lookup]

    return remembered


def _fields(line: str) -> list[tuple[str, object]]:
    if named := _FIELD.findall(line):
        return [(spaced(key).strip(), each.strip()) for key, each in named]
    return [("", cell.strip()) for cell in line.split("|") if cell.strip()] if "|" in line else []


def _records(value: object) -> list[Record]:
    found: list[Record] = []
    pending: list[tuple[str, object, bool]] = [("", value, False)]
    for under, inner, is_row in pending:
        if len(pending) > _MOST_RECORDS * 2:
            del pending[_MOST_RECORDS * 2 :]
        if isinstance(inner, list):
            pending += [(under, item, True) for item in inner[:_MOST_RECORDS]]
        elif isinstance(inner, dict):
            fields: list[tuple[str, object]] = []
            for key, held in inner.items():
                items = held if isinstance(held, list) else [held]
                if any(isinstance(item, dict | list) for item in items):
                    pending.append((f"{under} {spaced(key)}"[-200:], held, is_row))
                else:
                    fields += [(spaced(key), item) for item in items[:_MOST_RECORDS]]
            found.append(Record(under, fields, is_row))
    return found


@dataclass(frozen=True)
class Grounds:
    lookups: Sequence[Lookup]
    """Oldest first."""
    told: Sequence[str] = ()
    """What the user and the system prompt said, oldest first."""
    registered: Sequence[Lookup] = ()
    """What a registry holds of the names in play, as JSON with `name`, `aliases` and `former_names`."""
    earlier: Sequence[Lookup] = ()
    """Results from before the user last spoke. The answer may draw on them, but need not be about them."""

    @property
    def known(self) -> list[Lookup]:
        return [*self.earlier, *self.lookups, *self.registered]

    def has(self, name: str) -> bool:
        letters = squeezed(name)
        return any(letters in each.letters for each in self.known) or any(letters in squeezed(t) for t in self.told)


class Stretch(NamedTuple):
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def clauses(self) -> Iterator["Stretch"]:
        return (Stretch(found[0], self.start + found.start()) for found in _CLAUSE.finditer(self.text))


class Answer:
    def __init__(self, text: str) -> None:
        self._original = text

    @cached_property
    def sentences(self) -> list[Stretch]:
        """Without questions and code."""
        found = stances(self._original)[:_MOST_SENTENCES]
        stretches = [Stretch(plain(each.text[:_LONGEST_SENTENCE]), each.start) for each in found]
        return [each for each in stretches if not each.text.rstrip("*) ").endswith("?")]

    @cached_property
    def text(self) -> str:
        return plain(self._original[: _MOST_SENTENCES * _LONGEST_SENTENCE])

    @cached_property
    def companies(self) -> list[Company]:
        return companies_in(self.text)

    def says(self, key: str) -> bool:
        return says(self.text, key)


@dataclass(frozen=True)
class Misreading:
    kind: Kind
    """A table of messages.toml."""
    words: Stretch
    lookup: Lookup
    details: Mapping[str, str] = field(default_factory=dict)

    def reason(self, language: str) -> str:
        template: str = lexicon(language, "messages")[self.kind]["reason"]
        return template.format_map(self.details)
