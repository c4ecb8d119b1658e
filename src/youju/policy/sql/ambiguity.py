"""Finds text that is a comment or a string to sqlglot but may be code to the server."""

import re

from youju.policy.sql.reading import QUOTED, Reading
from youju.policy.sql.refusals import ambiguous, shown
from youju.policy.sql.vocabulary import words

_NESTING_FAMILIES = {"postgres", "tsql", "duckdb"}
_LINE_COMMENTS = {
    "mysql": ("--", "#"),
    "bigquery": ("--", "#"),
    "clickhouse": ("--", "#", "//"),
    "snowflake": ("--", "//"),
}
_COMMENT_MARK = re.compile(r"/\*|\*/")
_EXECUTABLE = re.compile(r"/\*(?:M?!|T!)", re.IGNORECASE)
_ACTIVE_HINT = re.compile(r"""['"`]|SET_VAR|\bSet\s*+\(""", re.IGNORECASE)
_LINE_BREAK = re.compile("[\r\x85\u2028\u2029]")
# T-SQL takes these for white space, sqlglot for part of a name.
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_SQLITE_VARIABLE = re.compile(r"[$@:#][0-9A-Za-z_\x80-\U0010ffff]*+\([^ \t\r\n\f)]*+")


def check_reading(reading: Reading) -> None:
    """Refuses the spellings on which sqlglot and this very server are known to part ways."""
    text, family = reading.text, reading.server.family
    if "\0" in text:
        raise ambiguous("it holds a NUL character")
    if "UESCAPE" in reading.words:
        raise ambiguous("UESCAPE changes how a name is spelt")
    pieces: list[str] = []
    end = 0
    for index, (token, word) in enumerate(zip(reading.tokens, reading.words, strict=True)):
        if token.start > end:
            pieces.append(_masked_gap(text[end : token.start], family))
        end = token.end + 1
        if word == QUOTED:
            _check_quoted(reading, index)
            pieces.append(QUOTED)
        elif " " in word:  # ORDER BY and its like are one token, with any comment between the two words
            pieces.append(_masked_phrase(text[token.start : end], word, family))
        else:
            pieces.append(text[token.start : end])
    if reading.complete:
        _masked_gap(text[end:], family)
    _check_code("".join(pieces), family)


def _check_code(code: str, family: str) -> None:
    if found := _INVISIBLE.search(code):
        raise ambiguous(f"it holds the invisible character U+{ord(found[0]):04X}")
    if "/*" in code or ("--" in code and family != "mysql"):
        raise ambiguous("an operator runs into the start of a comment")
    if family == "sqlite" and any(QUOTED in found[0] for found in _SQLITE_VARIABLE.finditer(code)):
        raise ambiguous("SQLite reads the brackets after a variable, quotes and all, as part of its name")


def _check_quoted(reading: Reading, index: int) -> None:
    text, token = reading.text, reading.tokens[index]
    before = text[token.start - 1] if token.start else " "
    if text[token.start] in "$eE" and (not before.isascii() or before.isalnum() or before in "_$"):
        raise ambiguous("a string's prefix touches the word before it")
    if reading.server.family == "oracle" and before in "qQ":
        raise ambiguous("it uses q'…' quoting")
    if reading.word(index - 1) == QUOTED and "\\'" in text[token.start : token.end + 1]:
        raise ambiguous("a continued string holds a backslash before a quote")


def _masked_phrase(source: str, phrase: str, family: str) -> str:
    if source.upper().split() != phrase.split():
        first, *_, last = phrase.split()
        _masked_gap(source[len(first) : -len(last)], family)
    return phrase


def _masked_gap(gap: str, family: str) -> str:
    """Checks that what lies between two tokens is only comments to the server too, and masks them as quoted."""
    if gap.isspace():
        return gap
    masked, at = [], 0
    while at < len(gap):
        if gap[at].isspace():
            masked.append(gap[at])
            at += 1
            continue
        masked.append(QUOTED)
        if gap.startswith("/*", at):
            at = _block_comment_end(gap, at, family)
        elif gap.startswith(_LINE_COMMENTS.get(family, "--"), at):
            at = _line_comment_end(gap, at)
        else:
            raise ambiguous(f"{shown(gap[at:])} is not a comment to every server")
    return "".join(masked)


def _line_comment_end(gap: str, start: int) -> int:
    end = gap.find("\n", start)
    if end < 0 and "\r" in gap[start:]:
        raise ambiguous("a comment ends at a bare carriage return")
    end = len(gap) if end < 0 else end
    if _LINE_BREAK.search(gap[start:end].rstrip()):
        raise ambiguous("a comment holds a line break that only some servers honour")
    return end


def _block_comment_end(gap: str, start: int, family: str) -> int:
    if _EXECUTABLE.match(gap, start):
        raise ambiguous("MySQL runs what stands in a /*! comment")
    depth = 0
    for mark in _COMMENT_MARK.finditer(gap, start):
        depth += 1 if mark[0] == "/*" else -1
        if depth > 1 and family not in _NESTING_FAMILIES:
            raise ambiguous("one comment opens inside another")
        if depth == 0:
            if gap.startswith("/*+", start) and _ACTIVE_HINT.search(gap, start, mark.end()):
                raise ambiguous("an optimiser hint holds quotes or changes a setting")
            return mark.end()
    raise ambiguous("a comment does not close")


def exposed(parsed: Reading, other: Reading) -> list[int]:
    """The tokens that are code in `other` but lie in a string or comment of `parsed`."""
    known = {token.start for token, word in zip(parsed.tokens, parsed.words, strict=True) if word != QUOTED}
    known.update(token.end for token, word in zip(parsed.tokens, parsed.words, strict=True) if " " in word)
    return [
        index
        for index, token in enumerate(other.tokens[: other.runnable])
        if token.start not in known and token.end not in known and other.words[index] != QUOTED
    ]


def check_other_reading(parsed: Reading, other: Reading) -> None:
    """Refuses what another server would find in the strings and comments of the statement that was judged."""
    if other.complete:
        check_reading(other)
    if other.server.family == "tsql" and other.complete and "`" in other.words:
        return  # T-SQL rejects the whole batch
    for index in exposed(parsed, other):
        if _could_act(other, index):
            raise ambiguous(f"a {other.server.name} server may find {shown(other.words[index])} outside the quotes")


def _could_act(reading: Reading, index: int) -> bool:
    word, before, after = reading.word(index), reading.word(index - 1), reading.word(index + 1)
    if word == ";":
        return bool(after) or not reading.complete
    if word == "INTO" or (before, word) in {("FOR", "UPDATE"), ("FOR", "SHARE"), ("LOCK", "IN")}:
        return True
    if reading.server.family == "tsql" and word in words("tsql_statements", "tsql_lesser_statements"):
        return True
    if before == ";":
        return word != "-"  # `; --done` is no comment to MySQL, but no statement either
    return before in {"", "(", ")"} and word in words("writes", "others")
