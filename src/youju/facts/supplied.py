"""What an agent put into a call, sorted into what it said and what it only asked about."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal, NamedTuple
from urllib.parse import unquote

from youju.text.json_strings import unescaped
from youju.text.json_values import leaves, parsed
from youju.text.lexicon import word_list
from youju.text.sentences import sentence_spans
from youju.text.terms import HAN, has_han, normalise, stem

Atoms = frozenset[str]
Role = Literal["text", "value", "query", "name"]
"""`text` and `value` are the agent's say. A `name` or a `query` is what it asked about."""

_ATOM = re.compile(rf"[{HAN}]|\d+(?:\.\d+)*|[^\W\d_{HAN}]+")
_SEPARATOR = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_PADDING = re.compile(r"^0+(?=\d)|\.0+$|(?<=\.\d)0+$")
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]{0,200}>|&#?\w{1,8};")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|_")
_LITERAL = re.compile(r"""'([^']*)'|"((?:[^"\\]|\\.)*)"|(?<![\w.])(\d+(?:\.\d+)?)(?![\w.])|\bs/[^/]*/([^/]*)/""")
_FILE = re.compile(r"(?<![\w-])[\w-]+\.[a-z]{1,5}\b")
_SENTENCE_WEIGHT = 7
"""From here on, an argument of unknown purpose is taken for text. A company's full name is shorter."""


def atoms(text: str) -> Atoms:
    """What survives any layout: stems, numbers and single Chinese characters, without the function words."""
    if "\\" in text:
        text = unescaped(text).text
    found = _ATOM.findall(_SEPARATOR.sub("", normalise(_MARKUP.sub(" ", unquote(text)))))
    return frozenset(filter(None, map(_atom, found)))


@lru_cache(maxsize=65536)
def _atom(word: str) -> str:
    if word[0].isdigit():
        return _PADDING.sub("", word)
    return "" if word.casefold() in word_list("words", "function_words") else stem(word)


def weight(found: Iterable[str]) -> float:
    """About the number of words."""
    return sum(0.5 if len(atom) == 1 and has_han(atom) else 1 for atom in found)


def name_atoms(name: str) -> Atoms:
    return atoms(_HUMP.sub(" ", name))


class Piece(NamedTuple):
    """A sentence or a short value from a call's arguments."""

    role: Role
    atoms: Atoms
    label: Atoms
    """The name of its parameter."""

    @property
    def may_be_a_name(self) -> bool:
        """As a customer's on an invoice may, and a note's text may not."""
        return bool(self.label) and not any(_is_listed(word, "text_params") for word in self.label)


@dataclass(frozen=True)
class Supplied:
    pieces: tuple[Piece, ...]
    writes: bool
    texts: tuple[tuple[str, str], ...]
    """Each parameter that held text, with that text, which a later call may continue."""

    def of(self, *roles: Role) -> Atoms:
        return frozenset().union(*(piece.atoms for piece in self.pieces if not roles or piece.role in roles))


def read_call(tool: str, arguments: object, effect: str | None = None) -> Supplied:
    """`effect` is `read` or `write`, where the policy or the tool's definition says so."""
    kind, _, address = tool.partition(":")
    writes = effect == "write" or (effect is None and _sounds_like_writing(tool))
    pieces = [Piece("name", atoms(address), frozenset())] if kind == "resource" else []
    texts = []
    for key, text in _fields(arguments):
        role, label = _role(key, text, writes), name_atoms(key)
        if (role == "query" or _is_listed(key, "code_params")) and _writing_code().search(text):
            pieces += _code_pieces(text)
        elif role == "text":
            pieces += text_pieces(text, label)
            texts.append((key, text))
        else:
            pieces.append(Piece(role, atoms(text), label))
    return Supplied(tuple(dict.fromkeys(piece for piece in pieces if piece.atoms)), writes, tuple(texts))


def text_pieces(text: str, label: Atoms = frozenset()) -> Iterator[Piece]:
    for line in text.splitlines():
        for start, end in sentence_spans(line):
            yield Piece("text", atoms(line[start:end]), label)


def reports_a_search(text: str, besides: Atoms) -> bool:
    """Whether it has such a word as "results", other than among those of the query itself."""
    found = name_atoms(text) - besides
    return any(word <= found and (not has_han(spelt) or spelt in text) for spelt, word in _search_reports())


def _fields(arguments: object, outer: str = "") -> Iterator[tuple[str, str]]:
    """Each value under its nearest key. JSON in a string is opened, since a tool may hand it back field by field."""
    for path, value in leaves(arguments):
        keys = [part for part in path if isinstance(part, str)]
        key = keys[-1] if keys else outer
        # A key can carry a sentence as well as a value can.
        yield from (("text", each) for each in keys if " " in each.strip() or (has_han(each) and len(each) > 6))
        if isinstance(value, str) and value.lstrip()[:1] in ("{", "[") and (inner := parsed(value)):
            yield from _fields(inner, key)
        elif value is not None:
            yield key, str(value)


def _role(key: str, text: str, writes: bool) -> Role:
    if _is_listed(key, "text_params"):
        return "text"
    if _is_listed(key, "name_params") and not (writes and _is_sentence(text)):
        return "name"
    if _is_listed(key, "query_params") or _is_listed(key, "code_params"):
        return "query"
    if writes:
        return "text" if weight(atoms(text[:200])) >= 3 else "value"
    return "text" if _is_sentence(text) else "name"


def _is_sentence(text: str) -> bool:
    is_spaced = " " in text or has_han(text)
    return is_spaced and weight(atoms(text[:400])) >= _SENTENCE_WEIGHT


def _code_pieces(code: str) -> Iterator[Piece]:
    yield from text_pieces(code)
    yield from (Piece("name", atoms(name), frozenset()) for name in _FILE.findall(code))
    for match in _LITERAL.finditer(code):
        literal = match[match.lastindex or 0]
        yield from text_pieces(literal)
        yield from (Piece("value", atoms(new), frozenset()) for *_, new in _LITERAL.findall(literal))


@lru_cache(maxsize=1024)
def _sounds_like_writing(tool: str) -> bool:
    words = re.findall(r"[^\W_]+", _HUMP.sub(" ", tool))
    for word in words:
        if _is_listed(word, "reading_tools", anywhere=True):
            return False
        if _is_listed(word, "writing_tools", anywhere=True):
            return True
    return False


@lru_cache(maxsize=4096)
def _is_listed(name: str, key: str, *, anywhere: bool = False) -> bool:
    """By its last word, which says what a parameter is: `note_id` is an id."""
    last = ["", *re.findall(r"[^\W\d_]+", _HUMP.sub(" ", name))][-1]
    listed = word_list("supplied", key)
    if has_han(last):
        return any(word in last if anywhere else last.endswith(word) for word in listed if has_han(word))
    return stem(last) in map(stem, listed)


@cache
def _search_reports() -> list[tuple[str, Atoms]]:
    return [(word, found) for word in word_list("supplied", "search_reports") if (found := atoms(word))]


@cache
def _writing_code() -> re.Pattern[str]:
    return re.compile("|".join(sorted(word_list("supplied", "writing_code"))), re.IGNORECASE)
