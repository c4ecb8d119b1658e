"""Remembers answers for a while, in a SQLite file that threads and processes may share."""

import logging
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from youju.config import CacheConfig
from youju.store.redis_cache import RedisCache

logger = logging.getLogger(__name__)

MAX_BYTES = 64 * 1024 * 1024
_BUSY_SECONDS = 0.5
_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, stored_at REAL NOT NULL, value TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS answers_by_age ON answers (stored_at);
"""


class ResultCache:
    """A cache that fails by missing: a locked, read-only or damaged file costs only speed."""

    def __init__(
        self, path: Path, ttl: float, *, max_bytes: int = MAX_BYTES, clock: Callable[[], float] = time.time
    ) -> None:
        self._path = path
        self._ttl = ttl
        self._max_bytes = max_bytes
        self._clock = clock
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None

    def get(self, key: str) -> str | None:
        now = self._clock()
        query = "SELECT value FROM answers WHERE key = ? AND stored_at > ? AND stored_at <= ?"
        rows: list[tuple[str]] = []
        with self._forgiving():
            rows = self._open().execute(query, (key, now - self._ttl, now)).fetchall()
        return rows[0][0] if rows else None

    def put(self, key: str, value: str) -> None:
        now = self._clock()
        with self._forgiving(), self._open() as database:
            database.execute("DELETE FROM answers WHERE stored_at <= ?", (now - self._ttl,))
            if _bytes_used(database) > self._max_bytes:
                database.execute(
                    "DELETE FROM answers WHERE key IN "
                    "(SELECT key FROM answers ORDER BY stored_at LIMIT (SELECT count(*) / 4 + 1 FROM answers))"
                )
            database.execute("INSERT OR REPLACE INTO answers VALUES (?, ?, ?)", (key, now, value))

    def close(self) -> None:
        with self._lock:
            self._disconnect()

    def _open(self) -> sqlite3.Connection:
        if self._connection is None:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(self._path, timeout=_BUSY_SECONDS, check_same_thread=False)
            self._connection.executescript(_SCHEMA)
        return self._connection

    def _disconnect(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except (sqlite3.Error, OSError) as error:
                logger.info("Going on without the result cache at %s: %s", self._path, error)
                self._disconnect()
                if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                    with suppress(OSError):
                        self._path.unlink()


Cache = ResultCache | RedisCache


def open_cache(config: CacheConfig, state_dir: Path) -> Cache | None:
    """Touches nothing yet."""
    if not config.enabled:
        return None
    return RedisCache(config.url, config.ttl) if config.url else ResultCache(state_dir / "cache.db", config.ttl)


def _bytes_used(database: sqlite3.Connection) -> int:
    pages, free, size = (
        int(database.execute(f"PRAGMA {name}").fetchone()[0]) for name in ("page_count", "freelist_count", "page_size")
    )
    return (pages - free) * size
