"""Judges the `query` of a tool with no `sql` rule, which may be SQL or a search in plain words."""

import re
from collections.abc import Sequence
from itertools import islice

from sqlglot import exp

from youju.policy.objection import Objection
from youju.policy.sql.ambiguity import check_reading
from youju.policy.sql.check import inspect
from youju.policy.sql.effects import check_into, is_read
from youju.policy.sql.every_row import check_every_row
from youju.policy.sql.functions import check_calls
from youju.policy.sql.keywords import keyword_in_sql, keyword_in_text
from youju.policy.sql.parsing import first_word, parse, parse_first, starts_like_sql
from youju.policy.sql.reading import MAX_LENGTH, Reading, readings
from youju.policy.sql.refusals import RefusedError, UnparsedError, stacked, too_large
from youju.policy.sql.vocabulary import words

_STATEMENTS_TRIED = 20
# Runs of words that prose does not have: text with one of them is SQL even if it does not parse.
_SQL_SHAPE = re.compile(
    r"\bUPDATE (?:\S++ ){1,12}SET (?:\S++ ){1,5}="
    r"|\bDELETE (?:\S++ ){0,4}FROM \S++ (?:\. \S++ )?(?:WHERE |RETURNING |OUTPUT |LIMIT \d|[;)])"
    r"|\bAS (?:NOT )?(?:MATERIALIZED )?\( (?:INSERT|UPDATE|DELETE|MERGE) "
    r"|\bSELECT (?:\*|\d++) (?:INTO|(?:DELETE|INSERT|DROP|TRUNCATE|ALTER|EXEC)) "
    r"|\bCOPY (?:\S++ ){1,40}(?:TO|FROM) (?:PROGRAM )?' "
    r"|^DO (?:LANGUAGE \S++ )?' "
)


def check_plain_query(text: str, forbidden: Sequence[str], param: str) -> Objection | None:
    try:
        candidates = readings(text[:MAX_LENGTH], None)
        parsed = _as_sql(candidates) if len(text) <= MAX_LENGTH else None
        if parsed:
            keyword = keyword_in_sql(parsed[0], candidates, forbidden)
        else:
            keyword = keyword_in_text(text, candidates, forbidden)
        if keyword is not None:
            return Objection(
                "forbidden_keywords",
                f"{param} contains forbidden keyword: {keyword}",
                f"Do without {keyword}, or ask a person to do this. Do not seek the same effect in other words.",
            )
        if parsed:
            return _check_statement(*parsed, candidates)
        if len(text) > MAX_LENGTH:
            raise too_large(f"longer than {MAX_LENGTH:,} characters")
        for reading in candidates:
            _check_unparsed(reading)
    except RefusedError as refused:
        return refused.objection
    except RecursionError:
        return too_large("nested too deeply").objection
    return None


def _as_sql(candidates: list[Reading]) -> tuple[Reading, exp.Expr] | None:
    try:
        reading, tree = parse_first(candidates)
    except RefusedError:
        return None
    return None if _could_be_prose(reading, tree) and ";" not in reading.words else (reading, tree)


def _could_be_prose(reading: Reading, tree: exp.Expr) -> bool:
    """`select red shoes`, `show me cats` and `delete account` all parse."""
    if isinstance(tree, exp.Show):
        return True
    if isinstance(tree, exp.Delete):
        return not {"FROM", "WHERE"}.intersection(reading.words)
    if isinstance(tree, exp.Select) and reading.word(0) in {"FROM", "TABLE"}:
        return "(" not in reading.words
    if isinstance(tree, exp.Select) and not tree.args.get("from_"):
        return all(isinstance(node, exp.Select | exp.Alias | exp.Column | exp.Identifier) for node in tree.walk())
    return False


def _check_statement(parsed: Reading, tree: exp.Expr, candidates: list[Reading]) -> Objection | None:
    found = inspect(parsed, tree, candidates, None, frozenset())
    hidden = [cause for action, cause in found.actions.items() if action != "read"]
    if is_read(tree) and hidden:
        return Objection("sql.action", f"the query hides a write: {hidden[0]}", "Send the write as its own statement.")
    return check_every_row(found.changes)


def _check_unparsed(reading: Reading) -> None:
    """Lets prose pass, but not SQL that is stacked or that only the server understands."""
    spans = list(reading.statements())
    if "/*" in reading.text and (not spans or starts_like_sql(reading, spans[0]) or reading.text.startswith("/*")):
        check_reading(reading)
    if not spans or not starts_like_sql(reading, spans[0]):
        return
    if len(spans) > 1 and any(_is_statement(reading, span) for span in islice(spans, _STATEMENTS_TRIED)):
        raise stacked(reading.tokens[spans[1].start].text)
    if len(spans) > _STATEMENTS_TRIED:
        raise stacked(reading.tokens[spans[1].start].text)
    if "SELECT" in reading.words or first_word(reading, spans[0]) in words("others") | {"SHOW", "VALUES"}:
        check_calls(reading, None, frozenset(), _spaced_names(reading))
        if {"OUTFILE", "DUMPFILE"}.intersection(reading.words):
            check_into(reading)
    if "SELECT" in reading.words:
        reading.check_depth()
    if _SQL_SHAPE.search(" ".join(reading.words) + " "):
        raise UnparsedError("it changes data in a way that cannot be checked")


def _spaced_names(reading: Reading) -> set[int]:
    """Prose puts a space before a bracket and a word after it: `show sleep (REM) charts`."""
    return {
        token.start
        for index, token in enumerate(reading.tokens)
        if reading.text.startswith(" (", token.end + 1) and reading.word(index + 2).isalpha()
    }


def _is_statement(reading: Reading, span: range) -> bool:
    try:
        return not _could_be_prose(reading, parse(reading, span))
    except RefusedError:
        return False
