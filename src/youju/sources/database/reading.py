"""Streams the configured tables and queries. Nothing of a claim comes here: rows are searched in the index."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import NamedTuple

import sqlalchemy as sql
from sqlalchemy.exc import NoSuchTableError, SQLAlchemyError

from youju.config.sources import QueryConfig, SourceConfig, TableConfig
from youju.errors import UnavailableError
from youju.sources.database.address import Address
from youju.sources.database.cells import written
from youju.sources.database.connection import read_only
from youju.sources.status import some_of

DEFAULT_TIMEOUT = 30.0
MAX_CELL_CHARACTERS = 100_000
_LONGEST_KEY = 200
_LONGEST_CAUSE = 300
_ROWS_A_FETCH = 500


class Row(NamedTuple):
    table: str
    key: str
    cells: list[tuple[str, str]]


@dataclass(frozen=True)
class _Selection:
    name: str
    statement: sql.Executable | str
    key: Sequence[str]


class Reading:
    """One pass over a database."""

    def __init__(self, config: SourceConfig, address: Address) -> None:
        self.warnings: dict[str, None] = {}
        self._config = config
        self._address = address
        self._timeout = config.timeout or DEFAULT_TIMEOUT

    def rows(self) -> Iterator[Row]:
        if self._address.kind == "sqlite" and not Path(self._address.database).is_file():
            raise UnavailableError(f"there is no file {self._address.database}. Correct its `url`.")
        parts: list[tuple[str, TableConfig | QueryConfig]] = [(table.name, table) for table in self._config.tables]
        parts += [(query.name or f"query{number}", query) for number, query in enumerate(self._config.queries, 1)]
        current, started = None, monotonic()
        try:
            with read_only(self._address, self._timeout) as connection:
                for current, part in parts:
                    started = monotonic()
                    yield from self._stream(connection, self._selection(connection, current, part), started)
        # Drivers raise the last three for an option in the URL that they do not know, and for text they cannot decode.
        except (SQLAlchemyError, TimeoutError, TypeError, ValueError, AttributeError) as error:
            raise UnavailableError(self._explain(error, current, monotonic() - started)) from None

    def _selection(self, connection: sql.Connection, name: str, part: TableConfig | QueryConfig) -> _Selection:
        if isinstance(part, QueryConfig):
            return _Selection(name, part.sql.strip().rstrip(";"), part.key)
        schema, _, table = name.rpartition(".")
        inspector = sql.inspect(connection)
        try:
            known = [column["name"] for column in inspector.get_columns(table, schema or None)]
        except NoSuchTableError:
            choices = some_of(sorted(inspector.get_table_names(schema or None))) or "none"
            raise UnavailableError(f"there is no table `{name}` (it has {choices}). Correct `tables`.") from None
        shown = _among(part.columns, known, name) or known
        primary = inspector.get_pk_constraint(table, schema or None)["constrained_columns"]
        key = _among(part.key, known, name) or primary or shown[:1]
        # Untyped columns, since SQLAlchemy's types refuse the odd values that SQLite lets a column hold.
        selected = sql.table(table, *map(sql.column, dict.fromkeys([*key, *shown])), schema=schema or None)
        statement = sql.select(selected).order_by(*(selected.c[column] for column in primary if column in selected.c))
        return _Selection(name, statement.limit(self._config.max_rows + 1), key)

    def _stream(self, connection: sql.Connection, selection: _Selection, started: float) -> Iterator[Row]:
        name, statement, limit = selection.name, selection.statement, self._config.max_rows
        if connection.dialect.name == "mysql":  # its driver reads to the end even what is not wanted
            connection.exec_driver_sql(f"SET SESSION sql_select_limit = {limit + 1}")
        options = {"stream_results": True, "max_row_buffer": _ROWS_A_FETCH}
        with (
            connection.exec_driver_sql(statement, execution_options=options)
            if isinstance(statement, str)
            else connection.execute(statement, execution_options=options)
        ) as result:
            columns = list(result.keys())
            key = [columns.index(column) for column in _among(selection.key, columns, name) or columns[:1]]
            for count, values in enumerate(result):
                if count == limit:
                    advice = "Raise `max_rows`, or narrow it with a query."
                    self.warnings[f"{name} has more than {limit:,} rows, and the rest were not read. {advice}"] = None
                    return
                if monotonic() - started > self._timeout:  # PostgreSQL times each fetch on its own
                    raise TimeoutError
                texts = [written(value) for value in values]
                cited = ", ".join(f"{columns[place]}={texts[place] or ''}" for place in key)
                cells = [self._cell(name, column, text) for column, text in zip(columns, texts, strict=True) if text]
                yield Row(name, " ".join(cited[:_LONGEST_KEY].split()), cells)

    def _cell(self, table: str, column: str, text: str) -> tuple[str, str]:
        if len(text) > MAX_CELL_CHARACTERS:
            self.warnings[f"{table}.{column} was read only up to {MAX_CELL_CHARACTERS:,} characters a row."] = None
        return column, text[:MAX_CELL_CHARACTERS]

    def _explain(self, error: Exception, table: str | None, seconds: float) -> str:
        if table is not None and seconds >= self._timeout:
            return f"reading {table} took over {self._timeout:g} s and was stopped. Narrow it, or raise `timeout`."
        # SQLAlchemy's own text adds the statement and a link.
        said = str(getattr(error, "orig", None) or error).strip().partition("\n")[0]
        cause = self._address.without_secrets(said)[:_LONGEST_CAUSE].rstrip(".")
        if table is None:
            return f"cannot connect to {self._address}: {cause}. Check that it is running, and the source's `url`."
        return f"cannot read {table}: {cause}. It must be one read-only SELECT that this user may run."


def _among(wanted: Sequence[str], columns: Sequence[str], table: str) -> list[str]:
    """The columns so named, in any letter case."""
    spellings = {column.lower(): column for column in columns} | {column: column for column in columns}
    for name in wanted:
        if name not in spellings and name.lower() not in spellings:
            raise UnavailableError(f"{table} has no column `{name}`. Choose from {', '.join(columns)}.")
    return [spellings.get(name) or spellings[name.lower()] for name in wanted]
