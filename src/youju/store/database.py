"""Opens the ledger's SQLite file, and gives transactions on it that threads and processes can share."""

import os
import sqlite3
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import cast

from sqlalchemy import URL, Connection, Engine, create_engine, event, inspect, text
from sqlalchemy.exc import SQLAlchemyError

from youju.errors import UnavailableError
from youju.store.tables import REVISION

_BUSY_SECONDS = 5
_MIGRATION_SECONDS = 60
_IDLE_LOG_BYTES = 16 * 1024 * 1024
_DAMAGED = "It is damaged, or is not a ledger. Restore it from a backup, or move it away to begin a new one."
_ADVICE = {
    "SQLITE_NOTADB": _DAMAGED,
    "SQLITE_CORRUPT": _DAMAGED,
    "SQLITE_BUSY": "Another program holds it. Close that program, or try again.",
}


class Database:
    """Making one touches nothing. Any failure of the database is an UnavailableError."""

    def __init__(self, url: str) -> None:
        # Parsed as a URL, a folder's name would lose what follows a question mark.
        self.path = Path(url.removeprefix("sqlite:///"))
        self.name = str(self.path)
        self._url = URL.create("sqlite", database=str(self.path))
        self._engine: Engine | None = None
        self._opening = threading.Lock()
        self._writing = threading.Lock()
        self._writer: Connection | None = None

    def exists(self) -> bool:
        """A transaction would create it."""
        with self._explained("read"):
            try:
                self.path.stat()
            except FileNotFoundError:
                return False
            return True

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._explained("read"), self._open().connect() as connection:
            yield connection

    @contextmanager
    def writing(self, *, durable: bool = False, principals: Collection[str] = ()) -> Iterator[Connection]:
        """No other writer runs meanwhile. A commit outlives the process; a `durable` one also a power cut."""
        with self._explained("written"), self._writing:
            # Each call writes twice. A trip to the pool, and a BEGIN through SQLAlchemy, cost as much as its rows.
            connection, self._writer = self._writer or self._open().connect(), None
            try:
                driver = cast(sqlite3.Connection, connection.connection.driver_connection)
                if connection.info.get("durable") != durable:
                    driver.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                    connection.info["durable"] = durable
                with connection.begin():
                    driver.execute("BEGIN IMMEDIATE")
                    yield connection
            except BaseException:
                connection.close()
                raise
            self._writer = connection

    def size(self) -> int:
        with self._explained("read"):
            return self.path.stat().st_size

    def close(self) -> None:
        with self._writing:
            if self._writer:
                self._writer.close()
            self._writer = None
        if self._engine:
            self._engine.dispose()

    def _open(self) -> Engine:
        with self._opening:
            if self._engine is None:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                # Never opened if it is there: closing it would drop the locks that SQLite holds in this process.
                with suppress(FileExistsError):
                    self.path.touch(mode=0o600, exist_ok=False)
                engine = create_engine(
                    self._url,
                    connect_args={"timeout": _BUSY_SECONDS},
                    pool_use_lifo=True,
                    max_overflow=-1,
                    hide_parameters=True,
                )
                event.listen(engine, "connect", _set_up)
                try:
                    with engine.connect() as connection:
                        self._prepare(connection)
                except BaseException:
                    engine.dispose()
                    raise
                self._engine = engine
            return self._engine

    def _prepare(self, connection: Connection) -> None:
        is_shared = connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
        if is_current(connection) and (is_shared or not os.access(self.path, os.W_OK)):
            return
        # Alembic takes most of a second to import, so it is asked only when there is work for it.
        from filelock import FileLock

        from youju.store.migrations import upgrade

        with FileLock(f"{self.path}.lock", timeout=_MIGRATION_SECONDS):
            if not is_current(connection):
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                upgrade(connection, self.name)
                connection.commit()
            # Last, so that a file that was refused is left as it was.
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except (SQLAlchemyError, sqlite3.Error, OSError) as error:
            cause = getattr(error, "orig", None) or error
            advice = _ADVICE.get(
                getattr(cause, "sqlite_errorname", ""),
                "Check the disk and the file's permissions, or set store.url to another place.",
            )
            raise UnavailableError(f"The ledger {self.path} cannot be {verb}: {cause}. {advice}") from error


def _set_up(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # transactions are begun by hand
    connection.execute("PRAGMA secure_delete = ON")  # or what is pruned stays readable in free pages
    connection.execute(f"PRAGMA journal_size_limit = {_IDLE_LOG_BYTES}")


def is_current(connection: Connection) -> bool:
    is_versioned = inspect(connection).has_table("alembic_version")
    return is_versioned and connection.scalars(text("SELECT version_num FROM alembic_version")).all() == [REVISION]
