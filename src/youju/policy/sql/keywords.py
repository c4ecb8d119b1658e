"""Finds forbidden keywords: in SQL only where they are code, in other text as whole words."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress

from youju.policy.objection import Objection
from youju.policy.sql.ambiguity import check_other_reading, check_reading, exposed
from youju.policy.sql.dialects import canonical, is_dialect
from youju.policy.sql.parsing import parse_first
from youju.policy.sql.reading import QUOTED, Reading, readings
from youju.policy.sql.refusals import RefusedError

_PIECE = re.compile(r"\w+|[^\w\s]+")
_COMMENT_MARKS = ("--", "/*", "*/", "#")
_ZERO_WIDTH = re.compile("[\xad\u200b-\u200f\u2060\ufeff]")


def find_keyword(text: str, forbidden: Sequence[str], dialect: str | None = None) -> str | None:
    """The first entry of `forbidden` that the text uses, as the entry is spelt."""
    if not forbidden:
        return None
    dialect = canonical(dialect) if dialect and is_dialect(dialect) else None
    candidates: list[Reading] = []
    try:
        candidates = readings(text, dialect)
        parsed, _ = parse_first(candidates)
    except RefusedError:
        return keyword_in_text(text, candidates, forbidden)
    return keyword_in_sql(parsed, candidates, forbidden)


def keyword_objection(param: str, keyword: str) -> Objection:
    return Objection(
        "forbidden_keywords",
        f"{param} contains forbidden keyword: {keyword}",
        f"Do without {keyword}, or ask a person to do this. Do not seek the same effect in other words.",
    )


def keyword_in_sql(parsed: Reading, candidates: list[Reading], forbidden: Sequence[str]) -> str | None:
    others = [other for other in candidates if other is not parsed]
    try:
        check_reading(parsed)
        for other in others:
            check_other_reading(parsed, other)
    except RefusedError:
        return keyword_in_text(parsed.text, candidates, forbidden)
    code = [_code(parsed)]
    for other in others:
        if exposed(parsed, other):
            with suppress(RefusedError):
                code.append(_code(parse_first([other])[0]))
    for entry in forbidden:
        if entry.strip() in _COMMENT_MARKS and entry.strip() in _without_quoted(parsed):
            return entry
        if any(map(_pattern(entry, in_sql=True).search, code)):
            return entry
    return None


def keyword_in_text(text: str, candidates: list[Reading], forbidden: Sequence[str]) -> str | None:
    """The text may be broken SQL, so its readings are searched too: they join `DROP/**/TABLE`."""
    text = _folded(text)
    forms = {text, _ZERO_WIDTH.sub("", text), *map(_code, candidates)}
    return next((entry for entry in forbidden if any(map(_pattern(entry, in_sql=False).search, forms))), None)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).upper()


def _code(reading: Reading) -> str:
    """The words that can be keywords or function names."""
    kept = []
    for index, word in enumerate(reading.words):
        if reading.word(index + 1) == "(":
            kept.append(reading.name(index).upper())
        else:
            kept.append(QUOTED if reading.word(index - 1) in {".", "@"} else word)
    return " ".join(kept)


def _without_quoted(reading: Reading) -> str:
    pieces, end = [], 0
    for token, word in zip(reading.tokens, reading.words, strict=True):
        if word == QUOTED:
            pieces.append(reading.text[end : token.start])
            end = token.end + 1
    return QUOTED.join([*pieces, reading.text[end:]])


def _pattern(entry: str, in_sql: bool) -> re.Pattern[str]:
    entry = _folded(entry).strip()
    if not entry:
        return re.compile("(?!)")
    body = r"\s*+".join(map(re.escape, _PIECE.findall(entry)))
    if in_sql:
        edge, before, after = r"\w", r"(?<![\w$])", r"(?![\w$])"
    else:  # Chinese has no word boundaries, and servers end a number at a letter: `1DROP`
        edge, before, after = "[A-Z0-9_]", "(?<![A-Z_])", "(?![A-Z0-9_])"
    # An entry such as `xp_` is a prefix.
    is_prefix = entry.endswith("_") or not re.match(edge, entry[-1])
    return re.compile((before if re.match(edge, entry) else "") + body + ("" if is_prefix else after))
