"""What a statement is split into."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Part:
    """One claim. `text` stands on its own; the offsets, into the statement, leave out the words carried into it."""

    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Sentence:
    """A sentence, list item, table row or call that claims something. A simple one has one part, equal to itself."""

    text: str
    start: int
    end: int
    parts: tuple[Part, ...]
    is_code: bool = False


@dataclass(frozen=True)
class Clause:
    """A stretch of one sentence, as a language's rules cut it."""

    start: int
    end: int
    carried: str = ""
    """The frame and subject that go in front of it."""
    skipped: int = 0
    """How many of its first characters are a pronoun that `carried` replaces."""
    text: str | None = None
    """Its wording, where words are dropped from the middle."""
