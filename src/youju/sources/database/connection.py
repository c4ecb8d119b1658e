"""A connection that cannot write, and whose statements the database itself cuts short."""

import math
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic
from typing import Any

from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event

from youju.errors import InputError, require_extra
from youju.sources.database.address import Address
from youju.text.decoding import decode

CONNECT_SECONDS = 5
_SQLITE_STEPS_BETWEEN_LOOKS = 10_000
# Python has no date for `infinity`, and would turn an interval of one month into 30 days.
_POSTGRESQL_TYPES_KEPT_AS_TEXT = ("date", "timestamp", "timestamptz", "interval")


@contextmanager
def read_only(address: Address, timeout: float) -> Iterator[Connection]:
    """One transaction, so that all tables are seen as of one moment. It is never committed."""
    engine = {"postgresql": _postgresql, "mysql": _mysql, "sqlite": _sqlite}[address.kind](address, timeout)
    with engine.connect() as connection:
        connection.execution_options(no_parameters=True)  # a % in a query is the user's own
        for statement in _opening(connection, timeout):
            connection.exec_driver_sql(statement)
        yield connection


def _opening(connection: Connection, timeout: float) -> list[str]:
    milliseconds = math.ceil(timeout * 1000)
    if connection.dialect.name == "sqlite":
        return ["PRAGMA query_only = ON", "BEGIN"]
    if connection.dialect.name == "postgresql":
        # For the transaction alone, so that nothing is left on a connection that a pooler shares.
        return [
            "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY",
            f"SET LOCAL statement_timeout = {milliseconds}",
            "SET LOCAL DateStyle = ISO",
        ]
    is_mariadb = getattr(connection.dialect, "is_mariadb", False)
    limit = f"max_statement_time = {milliseconds / 1000}" if is_mariadb else f"max_execution_time = {milliseconds}"
    # For the session, since DDL would end a transaction and run outside it.
    return [f"SET SESSION {limit}", "SET SESSION TRANSACTION READ ONLY", "START TRANSACTION WITH CONSISTENT SNAPSHOT"]


def _postgresql(address: Address, timeout: float) -> Engine:
    require_extra("psycopg", "postgres")
    from psycopg.types.string import TextLoader

    silence = str(math.ceil(timeout))
    defaults = {"application_name": "youju", "client_encoding": "utf8", "keepalives_idle": silence}
    engine = _server("postgresql+psycopg", address, defaults)

    @event.listens_for(engine, "connect")
    def keep_text(driver: Any, _: object) -> None:
        for name in _POSTGRESQL_TYPES_KEPT_AS_TEXT:
            driver.adapters.register_loader(name, TextLoader)

    return engine


def _mysql(address: Address, timeout: float) -> Engine:
    require_extra("pymysql", "mysql")
    silence = str(math.ceil(timeout) + CONNECT_SECONDS)
    return _server("mysql+pymysql", address, {"charset": "utf8mb4", "read_timeout": silence})


def _server(driver: str, address: Address, defaults: dict[str, str]) -> Engine:
    user, password, host, database = address.user, address.password, address.host, address.database
    options = {"connect_timeout": str(CONNECT_SECONDS), **defaults, **address.options}
    url = URL.create(driver, user or None, password or None, host or None, address.port, database or None, options)
    return create_engine(url, poolclass=NullPool)


def _sqlite(address: Address, timeout: float) -> Engine:
    deadline = math.inf

    def connect() -> sqlite3.Connection:
        driver = sqlite3.connect(f"{Path(address.database).absolute().as_uri()}?mode=ro", timeout, uri=True)
        driver.text_factory = _text
        driver.set_progress_handler(lambda: monotonic() > deadline, _SQLITE_STEPS_BETWEEN_LOOKS)
        return driver

    engine = create_engine("sqlite://", creator=connect, poolclass=NullPool)

    @event.listens_for(engine, "before_cursor_execute")
    def start_the_clock(*_: object) -> None:
        nonlocal deadline
        deadline = monotonic() + timeout

    return engine


def _text(data: bytes) -> str | bytes:
    """SQLite keeps whatever bytes it was given, GBK included."""
    try:
        return data.decode("ascii") if data.isascii() else decode(data)
    except InputError:
        return data
