"""Turns a run of tokens into the tree of one statement, or refuses it."""

import logging
from contextvars import ContextVar

from sqlglot import exp
from sqlglot.errors import ParseError
from sqlglot.tokenizer_core import Token, TokenType

from youju.policy.sql.reading import QUOTED, Reading
from youju.policy.sql.refusals import RefusedError, UnparsedError, shown, stacked, too_large
from youju.policy.sql.vocabulary import first_words, words

# sqlglot logs the statements it gives up on. Only ours are silenced: the host program may use it too.
_parsing: ContextVar[bool] = ContextVar("parsing", default=False)
logging.getLogger("sqlglot").addFilter(lambda _record: not _parsing.get())

_NODES_PER_TOKEN = 50
_READS = (exp.Query, exp.Values, exp.Summarize, exp.Pivot)
_WRITES = (exp.Insert, exp.Update, exp.Delete, exp.Merge)
DDL = (exp.Create, exp.Alter, exp.Drop, exp.TruncateTable, exp.Comment)


class UnsupportedError(RefusedError):
    def __init__(self, what: str) -> None:
        super().__init__(
            "sql.statement",
            f"{what} is a kind of statement that no SQL rule allows",
            "Use a plain query, or ask a person to run this statement.",
        )


def first_word(reading: Reading, span: range) -> str:
    return reading.words[span[0]].partition(" ")[0]


def parse(reading: Reading, span: range) -> exp.Expr:
    """EXPLAIN gives the statement explained, since some of its forms run it. SHOW and its like give an empty `Show`."""
    if not reading.complete and span.stop == len(reading.tokens):
        raise UnparsedError("a string, quoted name or comment does not close")
    first = first_word(reading, span)
    if first in words("explains", "inspections") and reading.server.family == "tsql":
        raise UnsupportedError(f"{first}, which T-SQL takes for a procedure,")
    if first == "SHOW":
        return _show(reading, span)
    if first == "PRAGMA":
        return _pragma(reading, span)
    if first in words("explains"):
        span = _explained(reading, span)
        if _is_table_name(reading, span):
            return exp.Show()
        first = first_word(reading, span)
    if first in words("others"):
        raise UnsupportedError(first)
    if first not in words("reads", "writes"):
        raise UnparsedError(f"no statement starts with {shown(reading.tokens[span[0]].text)}")
    return _tree(reading, span, first)


def _tree(reading: Reading, span: range, first: str) -> exp.Expr:
    tokens = reading.tokens[span.start : span.stop]
    if first == "REPLACE":
        tokens[0] = Token(TokenType.INSERT, "INSERT")
    # The cap on nodes stops input that makes the parser back up and retry exponentially.
    parser = reading.server.dialect.parser(max_nodes=1000 + _NODES_PER_TOKEN * len(tokens))
    quiet = _parsing.set(True)
    try:
        (tree,) = parser.parse(tokens, reading.text)
    except RecursionError:
        raise too_large("nested too deeply") from None
    except ParseError as error:
        if isinstance(error.__cause__, RecursionError):
            raise too_large("nested too deeply") from None
        place = error.errors[0] if error.errors else {}
        near = f"near {shown(place['highlight'])} on line {place['line']}" if place.get("highlight") else "in it"
        raise UnparsedError(f"there is a syntax error {near}") from None
    except Exception:  # sqlglot's function builders fail in many ways on odd arguments
        raise UnparsedError("it is not well formed") from None
    finally:
        _parsing.reset(quiet)
    if not isinstance(tree, (*_READS, *_WRITES, *DDL)):
        raise UnparsedError(f"this form of {first} is not understood")
    if isinstance(tree, exp.Select | exp.Update) and not tree.expressions:
        raise UnparsedError(f"the {first} is unfinished")
    if first == "REPLACE":
        tree.set("alternative", "REPLACE")
    return tree


def _explained(reading: Reading, span: range) -> range:
    at = span.start + 1
    if reading.word(at) == "(" and reading.word(at + 1) not in words("reads", "writes"):
        at = next((index + 1 for index in span if reading.words[index] == ")"), span.stop)
    while at < span.stop - 1 and all(part in words("explain_options") for part in reading.words[at].split()):
        at += 1
    if at >= span.stop:
        raise UnparsedError("there is nothing to explain")
    return range(at, span.stop)


def _is_table_name(reading: Reading, span: range) -> bool:
    if len(span) % 2 == 0 or any(reading.words[index] != "." for index in span[1::2]):
        return False
    if reading.server.family == "duckdb" and QUOTED in reading.words:
        return False  # it may be a file
    return len(span) > 1 or reading.words[span[0]] not in words("tsql_statements")


def _show(reading: Reading, span: range) -> exp.Show:
    rest = [reading.words[index] for index in span[1:]]
    if not rest:
        raise UnparsedError("there is nothing to show")
    for word in rest[rest[0] == "CREATE" :]:
        if word in words("tsql_statements") or word in {"SELECT", ":="}:
            raise UnparsedError(f"{word} does not belong in SHOW")
    return exp.Show()


def _pragma(reading: Reading, span: range) -> exp.Show:
    at = span.start + (3 if reading.word(span.start + 2) == "." else 1)
    name, argument = reading.word(at), reading.words[at + 1 : span.stop]
    if not argument and name in words("reporting_pragmas", "setting_pragmas"):
        return exp.Show()
    if name in words("reporting_pragmas") and len(argument) == 3 and argument[::2] == ["(", ")"]:
        return exp.Show()
    raise UnsupportedError("a PRAGMA that may change the database")


def starts_like_sql(reading: Reading, span: range) -> bool:
    return first_word(reading, span) in first_words()


def parse_first(candidates: list[Reading]) -> tuple[Reading, exp.Expr]:
    """The first reading that is one statement and parses. Failing that, the first reading's own refusal."""
    failures: list[RefusedError] = []
    for reading in candidates:
        try:
            return reading, _parse_only_statement(reading)
        except RefusedError as failure:
            failures.append(failure)
    raise failures[0]


def _parse_only_statement(reading: Reading) -> exp.Expr:
    spans = list(reading.statements())
    if len(spans) > 1:
        raise stacked(reading.tokens[spans[1].start].text)
    if not reading.complete:
        raise UnparsedError("a string, quoted name or comment does not close")
    if not spans:
        raise UnparsedError("it is empty")
    reading.check_depth()
    return parse(reading, spans[0])
