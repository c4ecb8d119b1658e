"""Vectors on disk, by a hash of the text they stand for, and in memory, by chunk."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from youju.sources.search import WordCorpus

Matrix = NDArray[np.float32]

_BUSY_SECONDS = 5.0
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class VectorTable:
    """One model's vectors for the distinct texts of a corpus. It only ever gains rows, so a reader needs no lock."""

    def __init__(self, words: WordCorpus, file: Path) -> None:
        self.words = words
        self.file = file
        self._chunks: dict[int, list[int]] = defaultdict(list)
        for chunk_id, content in words.contents():
            self._chunks[content].append(chunk_id)
        self.missing = dict.fromkeys(self._chunks)
        self.done = 0
        """The number of chunks that have a vector."""
        self.rows: list[int] = []
        """The content hash of each row of the matrix."""
        self.fingerprint = 0
        """Tells one set of rows from another, in whatever order they came."""
        self._matrix: Matrix | None = None

    def first_chunk(self, content: int) -> int:
        return self._chunks[content][0]

    def fits(self, vector: Matrix) -> bool:
        return self._matrix is None or self._matrix.shape[1] == len(vector)

    def add(self, vectors: Iterable[tuple[int, Matrix]]) -> None:
        for content, vector in vectors:
            if content in self.missing and self.fits(vector):
                if self._matrix is None:
                    self._matrix = np.empty((len(self._chunks), len(vector)), dtype=np.float32)
                self._matrix[len(self.rows)] = vector
                self.rows.append(content)
                self.fingerprint ^= content
                self.done += len(self._chunks[content])
                del self.missing[content]

    def nearest(self, vector: Matrix, limit: int, rows: int) -> list[int]:
        """The ids of the chunks most like `vector`, best first, among the first `rows` rows."""
        if self._matrix is None:
            return []
        # A row's place in the matrix can change the last bits of its product.
        likeness = np.round(self._matrix[:rows] @ vector, 5)
        floor = np.partition(likeness, -limit)[-limit] if limit < rows else -np.inf
        best = sorted(
            (-likeness[row], chunk_id)
            for row in np.flatnonzero(likeness >= floor)
            for chunk_id in self._chunks[self.rows[row]][:limit]
        )
        return [chunk_id for _, chunk_id in best[:limit]]


def read_vectors(file: Path, contents: Sequence[int] | None = None) -> Iterator[tuple[int, Matrix]]:
    """The stored vectors for `contents`, or all of them."""
    only = "" if contents is None else f" WHERE content IN ({','.join('?' * len(contents))})"
    with _database(file) as database:
        for content, blob in database.execute(f"SELECT content, vector FROM vectors{only}", contents or ()):
            yield content, np.frombuffer(blob, dtype=np.float32)


def write_vectors(file: Path, vectors: Iterable[tuple[int, Matrix]]) -> None:
    with _database(file) as database:
        rows = [(content, vector.astype(np.float32).tobytes()) for content, vector in vectors]
        database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)


def prune_vectors(file: Path, keep: Iterable[int]) -> None:
    with _database(file) as database:
        unused = {content for (content,) in database.execute("SELECT content FROM vectors")}.difference(keep)
        database.executemany("DELETE FROM vectors WHERE content = ?", [(content,) for content in unused])


@contextmanager
def _database(file: Path) -> Iterator[sqlite3.Connection]:
    """One transaction. A damaged file is deleted, so that the next attempt starts afresh."""
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(file, timeout=_BUSY_SECONDS)) as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS vectors (content INTEGER PRIMARY KEY, vector BLOB NOT NULL)")
            yield database
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF in _DAMAGED:
            file.unlink(missing_ok=True)
        raise
