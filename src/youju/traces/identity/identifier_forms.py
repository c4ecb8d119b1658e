"""What an identifier looks like in a text, and what the words around it say about it."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from string import ascii_lowercase, digits
from typing import NamedTuple

from youju.text.lexicon import word_list
from youju.text.phrases import any_of, phrases
from youju.text.plain import plain

LONGEST = 80
"""A longer token is data, such as base64, and no identifier."""
TOKEN = re.compile(r"[A-Za-z0-9](?:[A-Za-z0-9_.@+-]*[A-Za-z0-9])?")
_SEPARATORS = re.compile(r"[\W_]+")
_DIGIT = re.compile(r"\d")
_EMAIL = re.compile(r"[^@]+@[^@.]+\.[^@]*[a-z]", re.I)
_DATE = re.compile(
    r"(?:19|20)\d\d(?:[-.]\d\d?[-.]\d\d?(?:T.*)?|-\d\d?|-(?:19|20)\d\d|[01]\d[0-3]\d)|\d\d?-\d\d?-(?:19|20)\d\d"
)
# A product, a standard or a quantity has this form as often as an identifier has: RTX4090, sha256, 250mg, 100-200.
_WORDLIKE = re.compile(r"[a-z_-]*\d{0,4}[a-z_-]*|\d+[a-z_-]*|\d{1,6}-\d{1,6}|\w*[a-z]{3}\w*-[\w-]*[a-z]{3}[\w-]*", re.I)
_PASSENGER_RECORD = re.compile(r"[A-Z]+\d[A-Z]+|\d[A-Z]{5}|[A-Z]{5}\d")
_FIELD = re.compile(r"""(\w+)["']?\s*[:=]\s*(?:\[[^\[\]]*)?["']?#?$""")
_NAME_WORDS = re.compile(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+|[^\x00-\x7f]+")
_CONTEXT = 60
_RECORD_LENGTH = 6


def key_of(value: str) -> str:
    """What is left when case and separators, which reformatting may change, are gone."""
    return _SEPARATORS.sub("", plain(value)).lower()


def shape_of(value: str) -> str:
    return _DIGIT.sub("0", key_of(value))


def could_identify(token: str) -> bool:
    """Whether it has a digit or an @, or is in capitals as a booking reference may be."""
    if token.isalpha():
        return token.isupper() and len(token) == _RECORD_LENGTH
    return len(token) <= LONGEST and ("@" in token or _DIGIT.search(token) is not None)


def neighbours(key: str) -> Iterator[str]:
    """Every key one slip away. Trying each costs the same however many identifiers are known."""
    alphabet = digits + ascii_lowercase
    cuts = [(key[:place], key[place:]) for place in range(len(key))]
    yield from (head + character + tail[1:] for head, tail in cuts for character in alphabet)
    yield from (head + tail[1] + tail[0] + tail[2:] for head, tail in cuts[:-1])
    yield from (head + tail[1:] for head, tail in cuts)
    yield from (head + character + tail for head, tail in [*cuts, (key, "")] for character in alphabet)


def name_words(name: str) -> list[str]:
    """The words of a field's or a tool's name."""
    return [word.lower() for word in _NAME_WORDS.findall(name)]


@lru_cache(maxsize=4096)
def has_word(name: str, topic: str, key: str) -> bool:
    """Whether a field's or a tool's name has a word of that list."""
    listed = word_list(topic, key)
    return any(
        word in listed if word.isascii() else any(entry in word for entry in listed) for word in name_words(name)
    )


def is_public(name: str) -> bool:
    """Whether it names a code that is common knowledge, such as an airport's, or a number that only counts."""
    return has_word(name, "identifiers", "public")


def is_identifier_field(name: str) -> bool:
    last = "".join(name_words(name)[-1:])
    endings = word_list("identifiers", "field_endings")
    return (last in endings or (not last.isascii() and last.endswith(tuple(endings)))) and not is_public(name)


@cache
def _announcement(*lists: str) -> re.Pattern[str]:
    label = r"[ _-]?".join(any_of(word_list("identifiers", key)) for key in lists)
    link = any_of(word_list("identifiers", "links"))
    return re.compile(rf"(?<![a-z]){label}(?:[\s*`\"'“「:#(=]|{link}){{0,9}}$", re.I)


@cache
def _example() -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z]){any_of(word_list('identifiers', 'examples'))}(?![a-z])[^\n。]*$", re.I)


class Mention(NamedTuple):
    """A token that may be an identifier, in its text."""

    text: str
    start: int
    end: int

    @property
    def value(self) -> str:
        return self.text[self.start : self.end]

    @property
    def _before(self) -> str:
        return plain(self.text[max(0, self.start - _CONTEXT) : self.start])

    @property
    def is_email(self) -> bool:
        return _EMAIL.fullmatch(self.value) is not None

    @property
    def is_distinctive(self) -> bool:
        """Whether its form alone shows it to be an identifier."""
        return self.is_email or bool(_PASSENGER_RECORD.fullmatch(self.value)) or not _WORDLIKE.fullmatch(self.value)

    @property
    def is_labelled(self) -> bool:
        """Whether a field's name or the words before it call it an identifier."""
        field = _FIELD.search(self._before)
        return bool(field and is_identifier_field(field[1])) or self._is_announced("labels")

    @property
    def is_issued(self) -> bool:
        """Whether it is announced as one that only a system of record can know, such as a tracking number."""
        is_round = self.value.endswith("000") or len(self.value) < _RECORD_LENGTH
        return self._is_announced("issued", "issued_endings") or (not is_round and self._is_announced("issued"))

    @property
    def is_amount(self) -> bool:
        return self.value.isdigit() and phrases("identifiers", "counted").after(self.text, self.end) is not None

    def _is_announced(self, *lists: str) -> bool:
        before = self._before
        label = _announcement(*lists).search(before)
        return label is not None and not phrases("identifiers", "public").before(before, label.start())

    @property
    def is_illustration(self) -> bool:
        """Whether it is an example, a suggestion or a masked form."""
        before = self._before
        return (
            "xxx" in self.value.lower()
            or re.search(r"(?:\*{3}|…|\.{3}|•{2})[ -]?$", before) is not None
            or re.match(r"\*{3}|…|\.{3}", self.text[self.end : self.end + 3]) is not None
            or phrases("identifiers", "masks").before(before, len(before)) is not None
            or _example().search(before) is not None
        )


def find_mentions(text: str) -> Iterator[Mention]:
    """What could identify something: not dates, decimals, amounts, file names or the numbers of public documents."""
    for match in TOKEN.finditer(plain(text)):
        token = match[0]
        if not could_identify(token) or _DATE.fullmatch(token) or _public_document().match(token):
            continue
        mention = Mention(text, *match.span())
        is_money = text.endswith(("$", "¥", "￥", "€", "£"), 0, match.start())
        if mention.is_email or not ("." in token or is_money or mention.is_amount):
            yield mention


def find_ranges(text: str) -> Iterator[tuple[str, str]]:
    """The first and last keys of spans such as "INV-101 to INV-108"."""
    text = plain(text)
    for first, last in pairwise(match for match in TOKEN.finditer(text) if not match[0].isalpha()):
        between = text[first.end() : last.start()].strip(" #").lower()
        if between in word_list("identifiers", "ranges") and shape_of(first[0]) == shape_of(last[0]):
            yield key_of(first[0]), key_of(last[0])


@cache
def _public_document() -> re.Pattern[str]:
    return re.compile(rf"{any_of(word_list('codes', 'standards') | word_list('identifiers', 'catalogues'))}-?\d", re.I)
