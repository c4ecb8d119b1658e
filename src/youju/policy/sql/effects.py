"""What a parsed statement does, and the side effects that no rule allows."""

import re
from dataclasses import dataclass, field

from sqlglot import exp

from youju.policy.sql import functions
from youju.policy.sql.batches import check_batch
from youju.policy.sql.parsing import DDL, UnsupportedError
from youju.policy.sql.reading import QUOTED, Reading
from youju.policy.sql.refusals import RefusedError, UnparsedError, shown
from youju.policy.sql.vocabulary import words

_FILE_NAME = re.compile(r"[/\\]|\.(?:[ct]sv|(?:nd)?jsonl?|parquet|txt|xlsx|gz|zst|db|duckdb)$", re.IGNORECASE)
# A condition, because ClickHouse names scalars in WITH.
_IN_WITH = (exp.Query, exp.Values, exp.Pivot, exp.Condition, exp.Insert, exp.Update, exp.Delete, exp.Merge)


@dataclass
class Effects:
    actions: dict[str, str] = field(default_factory=dict)
    """Each action that the statement needs, with the SQL that asks for it."""
    changes: list[exp.Update | exp.Delete | exp.Merge] = field(default_factory=list)
    table_names: set[int] = field(default_factory=set)
    aliases: set[int] = field(default_factory=set)
    """Like `table_names`, as offsets in the text."""


def is_read(tree: exp.Expr) -> bool:
    return not isinstance(tree, (exp.Insert, exp.Update, exp.Delete, exp.Merge, *DDL))


def effects(reading: Reading, tree: exp.Expr, dialect: str | None, allowed_functions: frozenset[str]) -> Effects:
    found = Effects()
    for node in tree.walk():
        if isinstance(node, exp.Identifier):
            _note_name(node, found)
        elif isinstance(node, exp.Column | exp.Dot):
            functions.check_attribute(node, dialect, allowed_functions)
        elif isinstance(node, (exp.Insert, exp.Update, exp.Delete, exp.Merge, *DDL)):
            _note_write(node, node is tree, found)
        else:
            _check_side_effect(node, is_read(tree), dialect, allowed_functions)
    if is_read(tree):
        found.actions["read"] = "a query"
    check_into(reading)
    _check_assignment(reading)
    functions.check_calls(reading, dialect, allowed_functions, found.table_names)
    if dialect is None or reading.server.family == "tsql":
        check_batch(reading, found.aliases, reserved=dialect is not None, only_reads=is_read(tree))
    return found


def _note_write(node: exp.Expr, is_root: bool, found: Effects) -> None:
    if isinstance(node, DDL):
        kind = str(node.args.get("kind") or "TABLE").upper()
        verb = "TRUNCATE" if isinstance(node, exp.TruncateTable) else node.key.upper()
        if node.args.get("is_database") or (is_root and kind not in words("ddl_objects")):
            raise UnsupportedError(f"{verb} {'DATABASE' if node.args.get('is_database') else kind}")
        found.actions.setdefault("ddl", f"{verb} {kind}")
    elif isinstance(node, exp.Insert):
        _note_insert(node, found)
    elif isinstance(node, exp.Merge):
        found.changes.append(node)
        for when in node.args["whens"].expressions:
            if when.args["then"].name.upper() == "DELETE":
                found.actions["delete"] = "MERGE … THEN DELETE"
        if not found.actions:
            found.actions["update" if node.find(exp.Update) else "insert"] = "MERGE"
    elif isinstance(node, exp.Update | exp.Delete):
        found.actions.setdefault(node.key, node.key.upper() + ("" if is_root else " inside another statement"))
        if not isinstance(node.parent, exp.When):
            found.changes.append(node)


def _note_insert(node: exp.Insert, found: Effects) -> None:
    if isinstance(node.this, exp.Directory) or node.args.get("is_function"):
        raise _into()
    found.actions.setdefault("insert", "INSERT" if node.parent is None else "INSERT inside another statement")
    if node.args.get("overwrite") or node.args.get("where") or str(node.args.get("alternative")).upper() == "REPLACE":
        found.actions.setdefault("delete", "an INSERT that replaces rows")
    conflict = node.args.get("conflict")
    if conflict and conflict.expressions:
        found.actions.setdefault("update", "an INSERT that updates rows")


def _note_name(node: exp.Identifier, found: Effects) -> None:
    parent, start = node.parent, node.meta.get("start", -1)
    if isinstance(parent, exp.TableAlias) or (isinstance(parent, exp.Table) and isinstance(parent.parent, exp.Schema)):
        found.table_names.add(start)
    if isinstance(parent, exp.Alias | exp.TableAlias):
        found.aliases.add(start)


def _check_side_effect(node: exp.Expr, in_read: bool, dialect: str | None, allowed_functions: frozenset[str]) -> None:
    if isinstance(node, exp.Command):
        raise UnparsedError("a part of it is not understood")
    if isinstance(node, exp.Into):
        raise _into()
    if in_read and (isinstance(node, exp.Lock) or _is_lock_hint(node)):
        raise RefusedError("sql.lock", "the query locks the rows that it reads", "Leave out the locking clause.")
    if isinstance(node, exp.NextValueFor) and "nextval" not in allowed_functions:
        raise functions.refusal("NEXT VALUE FOR", "sequences")
    if isinstance(node, exp.QueryTransform):
        raise functions.refusal("TRANSFORM", "programs")
    if isinstance(node, exp.Table) and _FILE_NAME.search(_path(node, dialect)):
        raise RefusedError("sql.function", f"{shown(node.name)} names a file on the server", "Query a table instead.")
    if isinstance(node, exp.CTE) and not isinstance(node.this, _IN_WITH):
        raise UnsupportedError(f"{node.this.key.upper()} inside WITH")


def _path(table: exp.Table, dialect: str | None) -> str:
    """Where a table's name may be a file's."""
    if dialect not in {"duckdb", "spark", "spark2", "databricks", "drill"}:
        return ""
    return ".".join(part.name for part in table.parts)


def _is_lock_hint(node: exp.Expr) -> bool:
    """Also the old spelling without WITH, which parses as a call or a list of column aliases."""
    if isinstance(node, exp.WithTableHint) or (isinstance(node, exp.Anonymous) and isinstance(node.parent, exp.Table)):
        hints = node.expressions
    elif isinstance(node, exp.TableAlias):
        hints = node.columns
    else:
        return False
    return any(hint.name.upper() in words("lock_hints") for hint in hints)


def _check_assignment(reading: Reading) -> None:
    """Among the tokens, since PostgreSQL's parser takes MySQL's `@a := 1` for an operator on a named argument."""
    for index, word in enumerate(reading.words):
        if word != ":=":
            continue
        name = index - 1
        while reading.word(name - 1) == ".":
            name -= 2
        if any(reading.word(at).startswith("@") for at in (name - 1, name)):
            raise RefusedError("sql.statement", "the query assigns a session variable", "Select the value instead.")


def check_into(reading: Reading) -> None:
    for index, word in enumerate(reading.words):
        if word == "INTO" and reading.word(index - 1) != ".":
            to_file = reading.word(index + 1) in {"OUTFILE", "DUMPFILE"} and reading.word(index + 2) == QUOTED
            if to_file or reading.word(index - 1) not in words("before_into"):
                raise _into()


def _into() -> RefusedError:
    return RefusedError(
        "sql.into", "INTO writes the result to a table, a variable or a file", "Leave out INTO to get the rows back."
    )
