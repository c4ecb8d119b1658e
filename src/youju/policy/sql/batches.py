"""T-SQL needs no semicolon. sqlglot takes the DELETE of `SELECT 1 DELETE FROM t` for an alias; the server runs it."""

import unicodedata
from collections.abc import Collection

from youju.policy.sql.reading import Reading
from youju.policy.sql.refusals import stacked
from youju.policy.sql.vocabulary import words

_HINTS = {("MERGE", "JOIN"), ("MERGE", "UNION"), ("USE", "HINT"), ("USE", "PLAN")}
_NAME_FOLLOWS = {"AS", "WITH", "@", "#"}


def check_batch(reading: Reading, aliases: Collection[int], *, reserved: bool, only_reads: bool) -> None:
    """`reserved`: the dialect is known to be T-SQL, so that none of its statement words can be a bare name."""
    starters = words("tsql_statements", "tsql_lesser_statements") if reserved else words("tsql_statements")
    for index, word in enumerate(reading.words):
        # A number ends where its digits end: `0xAshutdown`, `£1.DELETE`.
        if _starts_a_number(word) and word.endswith(tuple(starters)):
            raise stacked(word)
        if word not in starters or reading.word(index - 1) in _NAME_FOLLOWS:
            continue
        if reading.word(index - 1) == ".":
            is_statement = _starts_a_number(reading.word(index - 2))
        elif reserved and only_reads:
            is_statement = (word, reading.word(index + 1)) not in _HINTS
        else:
            is_statement = reading.tokens[index].start in aliases
        if is_statement:
            raise stacked(word)


def _starts_a_number(word: str) -> bool:
    return bool(word) and (word[0].isdigit() or unicodedata.category(word[0]) == "Sc")
