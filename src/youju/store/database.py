"""Opens the ledger's database, and gives transactions on it that threads and processes can share."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, create_engine, event, inspect, text
from sqlalchemy.exc import SQLAlchemyError

from youju.errors import UnavailableError
from youju.store.tables import REVISION

_BUSY_SECONDS = 5


class Database:
    """Making one touches nothing. Any failure of the database is an UnavailableError."""

    def __init__(self, url: str) -> None:
        # Parsed as a URL, a folder's name would lose what follows a question mark.
        self.path = Path(url.removeprefix("sqlite:///"))
        self._url = URL.create("sqlite", database=str(self.path))
        self._engine: Engine | None = None
        self._opening = threading.Lock()
        self._writing = threading.Lock()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._explained("read"), self._open().connect() as connection:
            yield connection

    @contextmanager
    def writing(self, *, durable: bool = False) -> Iterator[Connection]:
        """No other writer runs meanwhile. A commit outlives the process; a `durable` one also a power cut."""
        with self._explained("written"), self._writing, self._open().connect() as connection:
            if connection.info.get("durable") != durable:
                connection.exec_driver_sql(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                connection.info["durable"] = durable
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    def close(self) -> None:
        if self._engine:
            self._engine.dispose()

    def _open(self) -> Engine:
        with self._opening:
            if self._engine is None:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                self.path.touch(mode=0o600)
                engine = create_engine(self._url, connect_args={"timeout": _BUSY_SECONDS}, pool_use_lifo=True)
                event.listen(engine, "connect", _leave_transactions_to_us)
                with FileLock(f"{self.path}.lock", timeout=60), engine.connect() as connection:
                    connection.exec_driver_sql("PRAGMA journal_mode = WAL")
                    _migrate(connection)
                self._engine = engine
            return self._engine

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except (SQLAlchemyError, OSError) as error:
            cause = getattr(error, "orig", None) or error
            advice = "Check the disk and the file's permissions, or set store.url to another place."
            raise UnavailableError(f"The ledger {self.path} cannot be {verb}: {cause}. {advice}") from error


def _leave_transactions_to_us(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None


def _migrate(connection: Connection) -> None:
    # Alembic takes most of a second to import, so it is asked only when there is work for it.
    is_versioned = inspect(connection).has_table("alembic_version")
    if is_versioned and connection.scalar(text("SELECT version_num FROM alembic_version")) == REVISION:
        return
    from youju.store.migrations import upgrade

    connection.exec_driver_sql("BEGIN IMMEDIATE")
    upgrade(connection)
    connection.commit()
