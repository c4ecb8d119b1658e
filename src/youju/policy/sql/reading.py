"""A text as one server would split it into words, strings and comments."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from sqlglot.errors import TokenError
from sqlglot.tokenizer_core import Token, TokenType

from youju.policy.sql.dialects import Server, servers
from youju.policy.sql.refusals import too_large

MAX_LENGTH = 200_000
MAX_DEPTH = 30

QUOTED = "'"
"""Stands in `Reading.words` for a string or a quoted name."""

_QUOTABLE = frozenset(kind for kind in TokenType if kind.name.endswith(("STRING", "IDENTIFIER")))
_QUOTE_ENDS = "'\"`]$”’"
_DEPTH = {"(": 1, "[": 1, ")": -1, "]": -1}


@dataclass(frozen=True)
class Reading:
    text: str
    server: Server
    tokens: list[Token]
    complete: bool
    """False where a string or comment never closes. The tokens then stop there."""

    @cached_property
    def words(self) -> list[str]:
        """One for each token, in upper case."""
        return [self._word(token) for token in self.tokens]

    def _word(self, token: Token) -> str:
        if token.token_type in _QUOTABLE and self.text[token.end] in _QUOTE_ENDS:
            return QUOTED
        word = token.text
        return (word if word.isascii() else unicodedata.normalize("NFKC", word)).upper()

    @cached_property
    def runnable(self) -> int:
        """How many tokens could run. A server rejects a statement with an open quote, but not those before it."""
        if self.complete:
            return len(self.tokens)
        return max((index + 1 for index, word in enumerate(self.words) if word == ";"), default=0)

    def word(self, index: int) -> str:
        return self.words[index] if 0 <= index < len(self.words) else ""

    def name(self, index: int) -> str:
        """The token as a name, quoted or not, in lower case."""
        return unicodedata.normalize("NFKC", self.tokens[index].text).strip().lower()

    def statements(self) -> Iterator[range]:
        """The runs of tokens between semicolons."""
        start = 0
        for index, word in enumerate([*self.words, ";"]):
            if word == ";":
                if index > start:
                    yield range(start, index)
                start = index + 1

    def check_depth(self) -> None:
        depth = 0
        for word in self.words:
            depth += _DEPTH.get(word, 0)
            if depth > MAX_DEPTH:
                raise too_large(f"nested more than {MAX_DEPTH} brackets deep")


def readings(text: str, dialect: str | None) -> list[Reading]:
    if len(text) > MAX_LENGTH:
        raise too_large(f"longer than {MAX_LENGTH:,} characters")
    text = text.removeprefix("\ufeff")
    return [_read(text, server) for server in servers(dialect, text)]


def _read(text: str, server: Server) -> Reading:
    tokenizer = server.tokenizer(server.dialect)
    try:
        tokens, complete = tokenizer.tokenize(text), True
    except TokenError:
        tokens, complete = tokenizer.tokens, False
    # An optimiser hint is a comment, and is checked as one.
    return Reading(text, server, [token for token in tokens if token.token_type is not TokenType.HINT], complete)
