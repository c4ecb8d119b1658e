import logging
import re
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from youju.config.policy import SqlRule
from youju.policy.sql import check_plain_query, check_sql, dialect_names, find_keyword, is_dialect

CONTROLS = str.maketrans("␤␍␁", "\n\r\x01")


def table(name):
    for line in (Path(__file__).parent / "cases" / name).read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            group = line[1:-1]
        elif line and not line.startswith("#"):
            outcome, _, text = line.partition(" |")
            yield group, outcome, text.strip().translate(CONTROLS)


def rule_of(group):
    dialect, *allow = group.split()
    return SqlRule(dialect=None if dialect == "none" else dialect, allow=allow)


def keywords_of(group):
    return group.split(", ") if group else []


CASES = list(table("sql.txt"))
PLAIN_CASES = list(table("sql_plain.txt"))


@pytest.mark.parametrize(("group", "outcome", "text"), CASES)
def test_statement(group, outcome, text):
    objection = check_sql(text, rule_of(group))
    assert (objection.rule.removeprefix("sql.") if objection else "allow") == outcome, objection
    if objection:
        assert objection.decision == ("escalate" if outcome == "every_row" else "block")


@pytest.mark.parametrize(("group", "outcome", "text"), PLAIN_CASES)
def test_query_under_the_simple_keys(group, outcome, text):
    forbidden = keywords_of(group)
    objection = check_plain_query(text, forbidden, "query")
    if outcome in forbidden:
        assert (objection.rule, objection.reason) == (
            "forbidden_keywords",
            f"query contains forbidden keyword: {outcome}",
        )
    else:
        assert (objection.rule.removeprefix("sql.") if objection else "allow") == outcome, objection


def test_keywords_are_found_in_the_stated_dialect():
    assert find_keyword("SELECT [union] FROM t", ["UNION"], "mssql") is None
    assert find_keyword("SELECT 1 # 2 UNION SELECT 3", ["union"], "postgres") == "union"
    assert find_keyword("SELECT 1 # 2 UNION SELECT 3", ["union"], "mysql") is None


def test_a_listed_function_is_let_through_and_no_other():
    rule = SqlRule(dialect="postgres", allow_functions=["NextVal", "cron.schedule"])
    assert check_sql("SELECT nextval('s'), cron.schedule('a', 'b')", rule) is None
    assert check_sql("SELECT nextval('s'), setval('s', 1)", rule).rule == "sql.function"


@pytest.mark.parametrize("dialect", dialect_names())
def test_every_dialect_tells_a_read_from_a_write(dialect):
    rule = SqlRule(dialect=dialect)
    assert check_sql("SELECT a FROM t WHERE b = 'drop;'", rule) is None
    for text in ("DROP TABLE t", "SELECT 1; DELETE FROM t", "EXPLAIN DELETE FROM t", "SELECT sleep(1)"):
        assert check_sql(text, rule)


def test_dialect_names():
    assert all(map(is_dialect, ["PostgreSQL", "mssql", "SQLServer", "MariaDB", "duckdb"]))
    assert not any(map(is_dialect, ["", "postgress", "prql"]))


@pytest.mark.parametrize(
    "text",
    [
        "SELECT " + "(" * 5000 + "1" + ")" * 5000,
        "SELECT " + "NOT " * 5000 + "a",
        "SELECT " + "CASE WHEN a THEN " * 2000 + "1" + " END" * 2000,
        "SELECT '" + "a" * 200_000 + "'",
    ],
    ids=["brackets", "operators", "cases", "length"],
)
def test_past_a_limit_is_refused(text):
    assert check_sql(text, SqlRule(dialect="postgres")).rule == "sql.limit"
    assert check_plain_query(text, [], "query").rule == "sql.limit"


def test_long_and_deep_queries_within_the_limits_pass():
    rule = SqlRule(dialect="postgres", allow=["read", "delete"])
    assert check_sql("SELECT * FROM (" * 25 + "SELECT 1" + ") q" * 25, rule) is None
    assert check_sql("SELECT " + "abs(" * 25 + "1" + ")" * 25, rule) is None
    assert check_sql("DELETE FROM t WHERE " + " OR ".join(f"id = {n}" for n in range(2000)), rule) is None


def test_sqlglot_logs_nothing(caplog):
    with caplog.at_level(logging.DEBUG):
        assert check_sql("CREATE EXTENSION dblink", SqlRule(dialect="postgres"))
    assert not caplog.records


def refused(cases):
    """A comment inside a string or after a line comment would make another statement, not another spelling."""
    return [(group, text) for group, outcome, text in cases if outcome != "allow" and not re.search(r"--|/\*|#", text)]


FILLERS = [" ", "\n", "\t", "\r\n", "\f", " /**/ ", "/* ' */", "/* ; SELECT */", " -- '\n", " -- where id = 1\r\n"]


def respelt(text, random):
    # After a quote that never closes, a filler lies inside the string, and its own quote would close it.
    fillers = [filler for filler in FILLERS if "'" not in filler or text.count("'") % 2 == 0]
    pieces = []
    for piece in re.split(r"""('[^']*'|"[^"]*"| |(?=[(),;]))""", f" {text} "):
        if piece in {" ", ""}:
            pieces.append(random.choice(fillers) if piece or random.random() < 0.3 else "")
        else:
            pieces.append("".join(random.choice([letter.lower(), letter.upper()]) for letter in piece))
    return "".join(pieces)


@pytest.mark.parametrize(("group", "text"), refused(CASES))
def test_comments_case_and_white_space_never_let_a_refused_statement_pass(group, text):
    random = Random(text)
    for _ in range(8):
        assert check_sql(spelling := respelt(text, random), rule_of(group)), spelling


@pytest.mark.parametrize(("group", "text"), refused(PLAIN_CASES))
def test_nor_under_the_simple_keys(group, text):
    random = Random(text)
    for _ in range(8):
        assert check_plain_query(spelling := respelt(text, random), keywords_of(group), "query"), spelling


PIECES = sorted({piece for _, _, text in CASES + PLAIN_CASES for piece in re.findall(r"\w+|\S", text)})


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.sampled_from(CASES), st.lists(st.sampled_from(PIECES), max_size=6), st.integers(0, 60))
def test_no_text_before_it_hides_a_second_statement(case, pieces, at):
    group, _, text = case
    text = f"{text[:at]} {' '.join(pieces)} {text[at:]}\n; DROP TABLE a"
    objection = check_sql(text, rule_of(group))
    assert objection or "ddl" in group
    assert check_plain_query(text, ["DROP"], "query").rule == "forbidden_keywords"
