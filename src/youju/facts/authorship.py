"""Takes the agent's own words out of a tool's result, so that it cannot be its own witness.

Texts are compared as sets of atoms, so layout, order, escapes and line numbers make no difference. Only calls made
before a result count against it. In doubt the words are the agent's: that costs a "supported", and never gives one.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import NamedTuple

from youju.facts.supplied import (
    STATEMENT,
    Atoms,
    Piece,
    Supplied,
    atoms,
    figures,
    name_atoms,
    reports_a_search,
    text_pieces,
    weight,
)
from youju.sources.corpus import Chunk, Segment

_MOSTLY = 0.75
_ROUGHLY = 0.6
"""`_MOSTLY`, by count and not by weight."""
_SHORT_NOTE = 2
"""In a call that carries little else, two words are a statement."""
_LONGEST_TAIL = 200
_NEARBY = 4
"""Fragments make a sentence only if the agent gave them within so many pieces of each other."""
_SENTENCE_END = re.compile(r"[\n。！？]|[.!?]\s")
_FIELD = re.compile(r"(?:^|; )(?=[^;:]{1,80}: )")
_NUMBERING = re.compile(r"^\W*\d+[\s.:)|→、]+")


class _Said(NamedTuple):
    piece: Piece
    seq: int
    call: Supplied
    place: int


class AgentWords:
    """All that one agent has put into its calls, in any conversation."""

    def __init__(self) -> None:
        self._said: list[_Said] = []
        self._sizes: list[int] = []
        self._places: defaultdict[str, list[int]] = defaultdict(list)
        self._known: set[tuple[Piece, Atoms]] = set()
        self._tails: dict[object, str] = {}

    def add(self, seq: int, tool: str, call: Supplied) -> None:
        """Calls come oldest first."""
        pieces = [piece for piece in call.pieces if piece.role != "name" or call.writes]
        names = call.of("name")
        for key, text in call.texts:
            # A text that is sent in parts may be cut anywhere, even inside a word.
            for stream in filter(None, ((tool, key), names)):
                tail = self._tails.get(stream, "")
                pieces += text_pieces(tail + text[:_LONGEST_TAIL]) if tail else ()
                self._tails[stream] = _SENTENCE_END.split((tail + text)[-_LONGEST_TAIL:])[-1]
        for piece in pieces:
            known = piece, names or call.of("value")
            if piece.atoms and known not in self._known:
                self._known.add(known)
                for atom in piece.atoms:
                    self._places[atom].append(len(self._said))
                self._said.append(_Said(piece, seq, call, len(self._said)))
                self._sizes.append(len(piece.atoms))

    def resembling(self, found: Atoms, before: int) -> list[_Said]:
        """The pieces that lie mostly in `found`, or that hold most of it, in the order in which they were given."""
        counts: Counter[int] = Counter()
        for atom in found:
            counts.update(self._places.get(atom, ()))
        near = (place for place, count in counts.items() if count >= _ROUGHLY * min(len(found), self._sizes[place]))
        return [said for place in sorted(near) if (said := self._said[place]).seq < before]


@dataclass(frozen=True)
class Origin:
    """Where a result came from."""

    seq: int
    call: Supplied


class Screen:
    """One chunk of a result, held against what the agent had supplied by then."""

    def __init__(self, chunk: Chunk, origin: Origin, words: AgentWords) -> None:
        self._origin = origin
        self._resembling = lru_cache(maxsize=4)(partial(words.resembling, before=origin.seq))
        self._asked = origin.call.of()
        self._names = origin.call.of("name")
        self._around = self._asked | name_atoms("\n".join([*chunk.headings, *(each.text for each in chunk.segments)]))
        headings = tuple(heading for heading in chunk.headings if not self._is_agents(heading))
        segments = tuple(filter(None, map(self._remainder, chunk.segments)))
        told = atoms(" ".join(value for segment in segments for _, value in _fields(segment)))
        self._chunk = replace(chunk, headings=headings, segments=() if told <= self._asked else segments)

    def evidence(self, claim: str = "") -> Chunk | None:
        """What is left. A name or a query stays in it as the subject of a fact, and so must not be the whole claim."""
        chunk, claimed = self._chunk, atoms(claim)
        if claimed and self._was_asked(claimed):
            headings = tuple(heading for heading in chunk.headings if not _says(atoms(heading), claimed))
            above = atoms(" ".join(headings))
            segments = tuple(each for each in chunk.segments if not _says(above | atoms(each.text), claimed))
            chunk = replace(chunk, headings=headings, segments=segments)
        return chunk if chunk.segments else None

    def _was_asked(self, claimed: Atoms) -> bool:
        labels = (piece.label for piece in self._origin.call.pieces)
        return claimed <= self._asked.union(*labels) or any(
            said.piece.role == "name" and claimed <= said.piece.atoms for said in self._resembling(claimed)
        )

    def _remainder(self, segment: Segment) -> Segment | None:
        fields = _fields(segment)
        if segment.kind != "row":
            return None if self._is_agents(segment.text) else segment
        kept = [
            (label, value)
            for label, value in fields
            if not self._is_agents(value, label) and not self._repeats_a_statement(atoms(f"{label} {value}"))
        ]
        if len(kept) == len(fields):
            # A sentence with a colon in it, or a line of a table, is split among the fields.
            return None if self._repeats_a_statement(atoms(segment.text)) else segment
        text = "; ".join(f"{label}: {value}" if label else value for label, value in kept)
        return replace(segment, text=text, quote=text) if kept and not self._repeats_a_statement(atoms(text)) else None

    def _is_agents(self, text: str, label: str = "") -> bool:
        found = atoms(_NUMBERING.sub("", text)) or atoms(text)
        whole = atoms(text)
        if self._repeats_a_statement(whole):
            return True
        whole |= figures(text)
        for said in self._resembling(whole):
            piece = said.piece
            if piece.role == "query":
                is_repeated = weight(piece.atoms) >= 2 and _holds(whole, piece.atoms)
                if is_repeated and reports_a_search(f"{label} {text}", piece.atoms):
                    return True
            elif piece.role != "name" and not whole <= self._names:
                is_excerpt = piece.role == "text" and _holds(piece.atoms, found)
                if is_excerpt and weight(found) >= STATEMENT:
                    return True
                is_put_here = is_excerpt or (piece.atoms <= whole and not piece.atoms <= self._names)
                if is_put_here and self._is_about_the_same(said):
                    return True
        return False

    def _repeats_a_statement(self, found: Atoms) -> bool:
        """Whether it holds one of the agent's sentences, or enough of its fragments to make one."""
        repeated: set[str] = set()
        last = 0
        for piece, _, call, place in self._resembling(found):
            is_just_the_name = piece.atoms <= self._names and piece.may_be_a_name
            if piece.role == "text" and _holds(found, piece.atoms) and not is_just_the_name:
                repeated = (repeated if place - last <= _NEARBY else set()) | (piece.atoms & found)
                last = place
                if weight(repeated) >= (_SHORT_NOTE if len(call.pieces) <= _NEARBY else STATEMENT):
                    return True
        return False

    def _is_about_the_same(self, said: _Said) -> bool:
        """Whether the call that supplied a value is this one, or has its parameter or another argument near by."""
        if said.call.pieces == self._origin.call.pieces or (said.piece.label and said.piece.label <= self._around):
            return True
        others = (piece.atoms for piece in said.call.pieces if piece.role != "text")
        return any(other <= self._around and not other & said.piece.atoms for other in others)


def _fields(segment: Segment) -> list[tuple[str, str]]:
    if segment.kind != "row":
        return [("", segment.text)]
    parts = (part.partition(": ") for part in _FIELD.split(segment.text) if part)
    return [(label, value) if colon else ("", label) for label, colon, value in parts]


def _holds(whole: Atoms, part: Atoms) -> bool:
    return bool(part) and weight(part & whole) >= _MOSTLY * weight(part)


def _says(found: Atoms, claimed: Atoms) -> bool:
    """With another number it may contradict the claim, which the agent's own words would not."""
    return _holds(found, claimed) and all(atom in found for atom in claimed if atom[0].isdigit())
