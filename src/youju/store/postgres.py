"""The ledger's database on a PostgreSQL server, which replicas share.

A writer holds an advisory lock from before its first read until its commit: on its principals, or on the whole
ledger. So one principal's entries are committed in the order of `seq`, and a reader that follows it misses none.
"""

import threading
import time
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, cast

import psycopg
from psycopg.abc import RV, PQGen
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import Connection, create_engine
from sqlalchemy.exc import SQLAlchemyError

from youju.config.stores import server_name
from youju.errors import UnavailableError
from youju.store.database import is_current

_LOCK_SECONDS = 5
_ANSWER_SECONDS = 6.0
_LONG_SECONDS = 60
"""For a migration, or a listing of a large ledger."""
_STALLED_SECONDS = 15
"""After this the server ends the transaction of a replica that has frozen, and so frees its locks."""
_SLOW_FAILURE_SECONDS = 1.5
_PAUSE_SECONDS = 2
_WRITERS = 8
_LEDGER, _PRINCIPAL, _MIGRATION = range(0x796A0001, 0x796A0004)
"""The first halves of the advisory locks' keys. Replicas of different releases must agree on them."""
_DEFAULTS = {"connect_timeout": "2", "application_name": "youju", "keepalives_idle": "30", "tcp_user_timeout": "6000"}
_ADVICE = {
    "55P03": "Another writer holds it. Try again.",
    "42501": "Grant this user the right to create and change tables there, or set store.url to another database.",
}


class _Link(psycopg.Connection[Any]):
    """libpq waits for ever on a server that accepts bytes and answers nothing."""

    patience = _ANSWER_SECONDS

    def wait(self, gen: PQGen[RV], *args: Any, **options: Any) -> RV:
        return super().wait(self._limited(gen), *args, **options)

    def _limited(self, steps: PQGen[RV]) -> PQGen[RV]:
        deadline = time.monotonic() + self.patience
        try:
            wanted = next(steps)
            while (ready := (yield wanted)) or time.monotonic() < deadline:
                wanted = steps.send(ready)
        except StopIteration as end:
            return cast(RV, end.value)
        self.close()
        raise psycopg.OperationalError(f"the server gave no answer in {self.patience:g} s")


class PostgresDatabase:
    """Making one touches nothing. Any failure of the database is an UnavailableError, and nothing is tried twice."""

    def __init__(self, url: str) -> None:
        self.name = server_name(url)
        self._url = "postgresql://" + url.partition("://")[2]
        self._engine = create_engine(
            "postgresql+psycopg://",
            creator=self._connect,
            isolation_level="AUTOCOMMIT",  # transactions are begun by hand, in one trip with their locks
            use_native_hstore=False,
            pool_pre_ping=True,  # finds a restarted server before anything is sent that could not be sent again
            pool_size=_WRITERS + 2,
            max_overflow=15,
            pool_timeout=_LOCK_SECONDS,
            pool_use_lifo=True,
            hide_parameters=True,
        )
        self._turns = [threading.Lock() for _ in range(_WRITERS)]
        self._is_prepared = False
        self._paused_until, self._last_failure = 0.0, ""

    def exists(self) -> bool:
        return True

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._explained("read"), self._connected() as connection, _patiently(connection):
            yield connection

    @contextmanager
    def writing(self, *, durable: bool = False, principals: Collection[str] = ()) -> Iterator[Connection]:
        """No other writer for these principals runs meanwhile; with none, no other at all. Every commit is durable."""
        keys = sorted({zlib.crc32(each.encode("utf-8", "backslashreplace")) >> 1 for each in principals})
        locks = [f"pg_advisory_xact_lock{'_shared' if keys else ''}({_LEDGER}, 0)"]
        locks += [f"pg_advisory_xact_lock({_PRINCIPAL}, {key})" for key in keys]
        with (
            self._explained("written"),
            self._turn(min(keys, default=0)),
            self._connected() as connection,
            _transaction(connection, locks, _LOCK_SECONDS, _STALLED_SECONDS),
        ):
            yield connection

    def size(self) -> int:
        with self.reading() as connection:
            return int(connection.exec_driver_sql("SELECT pg_total_relation_size('entries')").scalar_one())

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _turn(self, key: int) -> Iterator[None]:
        """Threads that would wait for the same lock wait here, where they take up no connection."""
        turn = self._turns[key % _WRITERS]
        if not turn.acquire(timeout=_LOCK_SECONDS):
            raise TimeoutError(f"earlier writes have not ended in {_LOCK_SECONDS} s")
        try:
            yield
        finally:
            turn.release()

    @contextmanager
    def _connected(self) -> Iterator[Connection]:
        with self._checked_out() as connection:
            if not self._is_prepared:
                self._prepare(connection)
                self._is_prepared = True
            yield connection

    def _checked_out(self) -> Connection:
        """A call reads and writes several times, and must not wait out a timeout for each."""
        if (started := time.monotonic()) < self._paused_until:
            raise TimeoutError(self._last_failure)
        try:
            return self._engine.connect()
        except SQLAlchemyError as error:
            if time.monotonic() - started > _SLOW_FAILURE_SECONDS:
                self._paused_until, self._last_failure = time.monotonic() + _PAUSE_SECONDS, _cause(error)
            raise

    def _connect(self) -> _Link:
        try:
            settings: dict[str, Any] = _DEFAULTS | conninfo_to_dict(self._url) | {"client_encoding": "utf8"}
        except psycopg.Error:
            # libpq's own words would quote the password.
            raise psycopg.OperationalError("store.url has an unknown option, or a % that escapes nothing") from None
        return _Link.connect(prepare_threshold=None, **settings)

    def _prepare(self, connection: Connection) -> None:
        is_ready = is_current(connection)
        connection.rollback()
        if is_ready:
            return
        from youju.store.migrations import upgrade

        lock = f"pg_advisory_xact_lock({_MIGRATION}, 0)"
        with _patiently(connection), _transaction(connection, [lock], _LONG_SECONDS, _LONG_SECONDS):
            upgrade(connection, self.name)

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except (SQLAlchemyError, psycopg.Error, TimeoutError) as error:
            advice = _ADVICE.get(
                getattr(getattr(error, "orig", error), "sqlstate", ""),
                "Check that PostgreSQL is running, and that store.url names it rightly.",
            )
            raise UnavailableError(f"The ledger {self.name} cannot be {verb}: {_cause(error)}. {advice}") from error


@contextmanager
def _transaction(connection: Connection, locks: list[str], lock_seconds: int, idle_seconds: int) -> Iterator[None]:
    # Under a stricter isolation level, what was committed during the wait for the lock would stay unseen.
    statements = [
        "BEGIN ISOLATION LEVEL READ COMMITTED",
        f"SET LOCAL lock_timeout = '{lock_seconds}s'",
        f"SET LOCAL idle_in_transaction_session_timeout = '{idle_seconds}s'",
        *(f"SELECT {lock}" for lock in locks),
    ]
    with connection.begin():
        connection.exec_driver_sql("; ".join(statements))
        yield


@contextmanager
def _patiently(connection: Connection) -> Iterator[None]:
    link = cast(_Link, connection.connection.driver_connection)
    link.patience = _LONG_SECONDS
    try:
        yield
    finally:
        del link.patience


def _cause(error: Exception) -> str:
    """The first line alone: the others may quote a row."""
    cause = getattr(error, "orig", None) or error
    return str(cause.args[0] if cause.args else type(cause).__name__).partition("\n")[0].rstrip(". ")
