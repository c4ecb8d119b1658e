"""Finds an UPDATE, DELETE or MERGE whose condition leaves no row out."""

from collections.abc import Iterable

from sqlglot import exp

from youju.policy.objection import Objection
from youju.policy.sql.refusals import shown

_TRUE_OF_EQUALS = (exp.EQ, exp.GTE, exp.LTE, exp.NullSafeEQ, exp.Like, exp.ILike, exp.Is)
_OPPOSITES: dict[type[exp.Expr], type[exp.Expr]] = {exp.EQ: exp.NEQ, exp.GT: exp.LTE, exp.LT: exp.GTE}


def check_every_row(changes: Iterable[exp.Update | exp.Delete | exp.Merge]) -> Objection | None:
    for change in changes:
        if isinstance(change, exp.Merge):
            condition = change.args.get("on")
            if not condition or not _always(_caseless(condition)):
                continue
            cause = "a condition that every row meets"
        elif where := change.args.get("where"):
            condition = _caseless(where.this)
            if not _always(condition) and not _wipes_column(change, condition):
                continue
            cause = "a WHERE that does not tell rows apart"
        else:
            cause = "no WHERE"
        table = change.find(exp.Table)
        return Objection(
            "sql.every_row",
            f"{change.key.upper()} with {cause} changes every row of {shown(table.name) if table else 'the table'}",
            "Add a WHERE that names the rows to change, or have a person approve the change to all of them.",
            "escalate",
        )
    return None


def _caseless(condition: exp.Expr) -> exp.Expr:
    condition = condition.copy()
    for name in condition.find_all(exp.Identifier):
        name.set("this", name.name.lower())
        name.set("quoted", False)
    return condition


def _wipes_column(change: exp.Expr, condition: exp.Expr) -> bool:
    """`SET a = NULL WHERE a IS NOT NULL` spares only the rows that it would not change."""
    negated = isinstance(condition, exp.Not)
    test = condition.this.unnest() if negated else condition
    if not isinstance(test, exp.Is) or test.expression != exp.null() or negated == bool(test.args.get("negate")):
        return False
    return any(
        isinstance(pair, exp.EQ) and pair.expression == exp.null() and pair.this.name.lower() == test.this.name
        for pair in change.expressions
    )


def _always(condition: exp.Expr) -> bool:
    condition = condition.unnest() if isinstance(condition, exp.Paren) else condition
    if isinstance(condition, exp.And):
        return all(_always(part) for part in condition.flatten())
    if isinstance(condition, exp.Or):
        parts = list(condition.flatten())
        return any(_always(part) for part in parts) or _has_opposites(parts)
    if isinstance(condition, exp.Not) and isinstance(inner := condition.this.unnest(), exp.NEQ | exp.GT | exp.LT):
        return bool(inner.this == inner.expression) or not _depends_on_row(inner)
    if isinstance(condition, _TRUE_OF_EQUALS) and condition.this.unnest() == condition.expression.unnest():
        return not condition.args.get("negate")
    if isinstance(condition, exp.Like | exp.ILike) and set(condition.expression.name) == {"%"}:
        return not condition.args.get("negate")
    return not _depends_on_row(condition) and not _never(condition)


def _depends_on_row(condition: exp.Expr) -> bool:
    return condition.find(exp.Column) is not None


def _never(condition: exp.Expr) -> bool:
    """`false` and `1 = 0`, which query builders write."""
    if isinstance(condition, exp.EQ) and condition.this.is_int and condition.expression.is_int:
        return bool(condition.this.to_py() != condition.expression.to_py())
    return condition == exp.false()


def _has_opposites(parts: list[exp.Expr]) -> bool:
    present = set(parts)
    for part in parts:
        if isinstance(part, exp.Not) and part.this.unnest() in present:
            return True
        opposite = type(part) if part.args.get("negate") else _OPPOSITES.get(type(part))
        if opposite and opposite(this=part.this.copy(), expression=part.expression.copy()) in present:
            return True
    return False
