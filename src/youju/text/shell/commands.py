"""What a command line is read into."""

import re
from dataclasses import dataclass, field
from typing import Literal

from youju.errors import InputError

WordKind = Literal["literal", "pattern", "several", "value", "fields"]
Enclosure = Literal["substitution", "subshell", "block"]


class UnreadableCommandError(InputError):
    """The text is not bash, is past a limit, or could be read in more than one way."""


@dataclass(frozen=True)
class Word:
    source: str
    """As written."""
    prefix: str
    """The start that is known, after quote removal: the whole of a literal word."""
    kind: WordKind = "literal"
    """`pattern`: a glob or `~`. `value`: one word with an unknown end, such as `"a$x"`. `several`: some number of
    those, such as `a{b,c}`. `fields`: any number of wholly unknown words, such as `$x`."""

    @property
    def text(self) -> str | None:
        """What the program receives, or None if only running the line would tell."""
        return self.prefix if self.kind == "literal" else None


@dataclass(frozen=True)
class Assignment:
    name: str
    value: str | None
    """None unless literal."""


@dataclass(frozen=True)
class Redirection:
    operator: str
    target: Word
    """For a here-document, its delimiter."""
    descriptor: str = ""
    """The `2` of `2>`."""

    @property
    def duplicates(self) -> bool:
        """Whether it only copies or closes a descriptor, as `2>&1` does."""
        return self.operator in (">&", "<&") and bool(re.fullmatch(r"[0-9]+-?|-", self.target.text or ""))

    @property
    def writes(self) -> bool:
        return ">" in self.operator and not self.duplicates


@dataclass
class Command:
    """A simple command. It has no words if it only assigns (as the head of a `for` loop does) or redirects."""

    words: list[Word] = field(default_factory=list)
    assignments: list[Assignment] = field(default_factory=list)
    redirections: list[Redirection] = field(default_factory=list)
    """Those after a subshell or block are listed with its last command."""
    joiner: str | None = None
    """What follows it, or the subshell or block that it ends: `|`, `|&`, `&&`, `||`, `&`, `;` (also for a new line)."""
    within: tuple[Enclosure, ...] = ()
    """Outermost first. A block is `{ }`, `if`, `case` or a loop."""
    negated: bool = False
    kind: Literal["simple", "function", "evaluation"] = "simple"
    """`function`: the head of a definition. `evaluation`: a construct that is not looked into, in which bash may
    assign, or run the value of a variable as code: `$((x))`, `${!x}`, `${x@P}`, `a=(…)`. Its one word is its source."""

    @property
    def argv(self) -> list[str | None]:
        return [word.text for word in self.words]
