"""Judges one statement against a `sql` rule."""

from contextlib import suppress

from sqlglot import exp

from youju.config.policy import SqlRule
from youju.policy.objection import Objection
from youju.policy.sql.ambiguity import check_other_reading, check_reading
from youju.policy.sql.dialects import canonical, dialect_names, is_dialect
from youju.policy.sql.effects import Effects, check_into, effects
from youju.policy.sql.every_row import check_every_row
from youju.policy.sql.functions import check_calls
from youju.policy.sql.parsing import parse_first
from youju.policy.sql.reading import Reading, readings
from youju.policy.sql.refusals import RefusedError, UnparsedError, shown, too_large


def check_sql(text: str, rule: SqlRule) -> Objection | None:
    if rule.dialect is not None and not is_dialect(rule.dialect):
        return Objection(
            "sql.unparsed",
            f"the policy names an unknown SQL dialect, {shown(rule.dialect)}",
            f"The policy's owner can choose one of: {', '.join(dialect_names())}.",
        )
    dialect = canonical(rule.dialect) if rule.dialect else None
    allowed = set(rule.allow) | ({"insert", "update", "delete"} if "write" in rule.allow else set())
    try:
        candidates = readings(text, dialect)
        parsed, tree = _parse(candidates[:1] if dialect else candidates)
        found = inspect(parsed, tree, candidates, dialect, frozenset(name.lower() for name in rule.allow_functions))
        for action, cause in found.actions.items():
            if action not in allowed:
                return Objection(
                    "sql.action",
                    f"{cause} needs `{action}`, and this tool allows only: {', '.join(rule.allow) or 'nothing'}",
                    "Keep to what the tool allows, or ask a person to run this statement.",
                )
        return check_every_row(found.changes)
    except RefusedError as refused:
        return refused.objection
    except RecursionError:
        return too_large("nested too deeply").objection


def _parse(candidates: list[Reading]) -> tuple[Reading, exp.Expr]:
    try:
        return parse_first(candidates)
    except UnparsedError:
        # sqlglot does not parse INTO OUTFILE, which deserves its own reason.
        if {"OUTFILE", "DUMPFILE"}.intersection(candidates[0].words):
            check_into(candidates[0])
        raise


def inspect(
    parsed: Reading, tree: exp.Expr, candidates: list[Reading], dialect: str | None, allowed_functions: frozenset[str]
) -> Effects:
    """What the statement does, once sure that no server finds more in it."""
    check_reading(parsed)
    found = effects(parsed, tree, dialect, allowed_functions)
    for other in candidates:
        if other is parsed:
            continue
        check_other_reading(parsed, other)
        check_calls(other, dialect, allowed_functions, found.table_names)
        if found.changes and other.words != parsed.words:
            # Another server may take the WHERE for part of a comment.
            with suppress(RefusedError):
                found.changes += effects(*parse_first([other]), dialect, allowed_functions).changes
    return found
