"""Judges the `query` of a tool with no `sql` rule, which may be SQL or a search in plain words."""

from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from youju.policy.objection import Objection
from youju.policy.sql.ambiguity import check_reading
from youju.policy.sql.check import inspect
from youju.policy.sql.effects import check_into, is_read
from youju.policy.sql.every_row import check_every_row
from youju.policy.sql.functions import check_calls
from youju.policy.sql.keywords import keyword_in_sql, keyword_in_text, keyword_objection
from youju.policy.sql.parsing import first_word, parse, parse_first, starts_like_sql
from youju.policy.sql.prose import could_be_prose, expects_sql, has_shape
from youju.policy.sql.reading import MAX_LENGTH, Reading, readings
from youju.policy.sql.refusals import RefusedError, UnparsedError, stacked, too_large
from youju.policy.sql.vocabulary import words

_STATEMENTS_TRIED = 20
_CALLERS = {"CALL", "DO", "EXEC", "EXECUTE", "SET"}


def check_plain_query(text: str, forbidden: Sequence[str], param: str) -> Objection | None:
    sql_expected = expects_sql(forbidden)
    try:
        candidates = readings(text[:MAX_LENGTH], None)
        parsed, failure = _as_sql(candidates, sql_expected) if len(text) <= MAX_LENGTH else (None, None)
        if parsed:
            keyword = keyword_in_sql(parsed[0], candidates, forbidden)
        else:
            keyword = keyword_in_text(text, candidates, forbidden)
        if keyword is not None:
            return keyword_objection(param, keyword)
        if parsed:
            return _check_statement(*parsed, candidates)
        if len(text) > MAX_LENGTH:
            raise too_large(f"longer than {MAX_LENGTH:,} characters")
        for reading in candidates:
            _check_unparsed(reading, sql_expected)
        if any(_is_shaped_like_sql(reading, failure, sql_expected) for reading in candidates):
            return _with_dialect_advice(failure or UnparsedError("it changes data in a way that cannot be checked"))
    except RefusedError as refused:
        return refused.objection
    except RecursionError:
        return too_large("nested too deeply").objection
    return None


def _as_sql(
    candidates: list[Reading], sql_expected: bool
) -> tuple[tuple[Reading, exp.Expr] | None, RefusedError | None]:
    """The statement, or why there is none. Neither, for a phrase that happens to parse."""
    try:
        reading, tree = parse_first(candidates)
    except RefusedError as failure:
        return None, failure
    if ";" not in reading.words and could_be_prose(reading.words, tree, sql_expected):
        return None, None
    return (reading, tree), None


def _check_statement(parsed: Reading, tree: exp.Expr, candidates: list[Reading]) -> Objection | None:
    found = inspect(parsed, tree, candidates, None, frozenset())
    hidden = [cause for action, cause in found.actions.items() if action != "read"]
    if is_read(tree) and hidden:
        return Objection("sql.action", f"the query hides a write: {hidden[0]}", "Send the write as its own statement.")
    return check_every_row(found.changes)


def _check_unparsed(reading: Reading, sql_expected: bool) -> None:
    """Lets prose pass, but not SQL that is stacked or that calls a dangerous function."""
    spans = list(reading.statements())
    opens_as_sql = _opens_as_sql(reading)
    if "/*" in reading.text and (not spans or opens_as_sql or reading.text.lstrip().startswith("/*")):
        check_reading(reading)
    if len(spans) > 1 and (opens_as_sql or sql_expected):
        too_many = len(spans) > _STATEMENTS_TRIED
        if too_many or any(_is_statement(reading, span, sql_expected) for span in spans):
            raise stacked(reading.tokens[spans[1].start].text)
    if not opens_as_sql:
        return
    if _may_call(reading, spans[0], sql_expected):
        check_calls(reading, None, frozenset(), _asides(reading))
        if {"OUTFILE", "DUMPFILE"}.intersection(reading.words):
            check_into(reading)
    if "SELECT" in reading.words:
        reading.check_depth()


def _opens_as_sql(reading: Reading) -> bool:
    first = next(reading.statements(), None)
    return first is not None and starts_like_sql(reading, first)


def _may_call(reading: Reading, span: range, sql_expected: bool) -> bool:
    """Not `use sleep(1) in bash`, nor `select() vs sleep()`."""
    first = first_word(reading, span)
    if sql_expected:
        return "SELECT" in reading.words or first in words("others") | {"SHOW", "VALUES"}
    if "SELECT" in reading.words:
        return reading.words[span.start : span.start + 3] != ["SELECT", "(", ")"]
    return first in _CALLERS and reading.words[span[-1]] == ")"


def _is_shaped_like_sql(reading: Reading, failure: RefusedError | None, sql_expected: bool) -> bool:
    opens_as_sql = _opens_as_sql(reading)
    if failure and opens_as_sql and failure.objection.rule == "sql.limit":
        return True
    if failure and opens_as_sql and sql_expected and has_shape(reading, "likely"):
        return True
    return (opens_as_sql or sql_expected) and has_shape(reading, "sure")


def _with_dialect_advice(failure: RefusedError) -> Objection:
    if not isinstance(failure, UnparsedError):
        return failure.objection
    advice = "If the statement is valid, the policy's owner can name its dialect in a `sql` rule."
    return replace(failure.objection, suggestion=f"{failure.objection.suggestion} {advice}")


def _asides(reading: Reading) -> set[int]:
    """Words before a bracketed word and more words, as in `show sleep (REM) charts`. A SELECT has none."""
    if "SELECT" in reading.words:
        return set()
    return {
        token.start
        for index, token in enumerate(reading.tokens)
        if reading.word(index + 3) == ")" and reading.word(index + 2).isalpha() and reading.word(index + 4).isalpha()
    }


def _is_statement(reading: Reading, span: range, sql_expected: bool) -> bool:
    try:
        return not could_be_prose(reading.words[span.start : span.stop], parse(reading, span), sql_expected)
    except RefusedError:
        return False
