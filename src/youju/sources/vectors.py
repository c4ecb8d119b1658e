"""Search by meaning: vectors made in the background, and fused with word search."""

import atexit
import logging
import sqlite3
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from youju.errors import YoujuError
from youju.models.embedding import Embedder
from youju.sources.corpus import Chunk, Corpus, Query
from youju.sources.documents import digest_of
from youju.sources.schema import plain_text
from youju.sources.search import WordCorpus
from youju.sources.status import VectorStatus
from youju.sources.vector_table import VectorTable, prune_vectors, read_vectors, write_vectors

_FIRST_RETRY_SECONDS = 2.0
_LAST_RETRY_SECONDS = 60.0
_STOP_SECONDS = 5.0
_BATCH_SECONDS = 0.5
"""Batches grow until one takes about this long, which is also what an exiting process waits."""
_FIRST_BATCH, _LARGEST_BATCH = 2, 64
_MAX_CHARACTERS = 4000
_FUSION_DEPTH = 30
_FUSION_OFFSET = 1
"""The customary 60 favours chunks that are middling in both rankings over the best of either."""

_log = logging.getLogger(__name__)


class Vectors:
    """Follows a source's word index with vectors, on a thread of its own. A check takes those that are there."""

    def __init__(self, embedder: Embedder, folder: Path) -> None:
        self.embedder = embedder
        self._folder = folder
        self._changed = threading.Condition()
        self._table: VectorTable | None = None
        self._error: str | None = None
        self._worker: threading.Thread | None = None
        self._failures = 0
        self._hurry = threading.Event()
        """Cuts short the worker's pause after a failure."""
        self._closed = False
        # A thread that is inside the model's native code when the interpreter exits takes the process down with it.
        atexit.register(self.close)

    def follow(self, words: WordCorpus) -> None:
        """Take up the stored vectors for a new state of the index, and start on the missing ones."""
        table = VectorTable(words, self._folder / f"vectors-{digest_of(self.embedder.identity)}.sqlite")
        with suppress(sqlite3.Error):  # the worker will mend it, or report it
            table.add(read_vectors(table.file))
        with self._changed:
            self._table = table
            self._start()

    def corpus(self, words: WordCorpus) -> Corpus:
        with self._changed:
            table = self._table
            if table is None or table.words is not words or self._error or not table.rows:
                return words
            return _FusedCorpus(table, self)

    def status(self) -> VectorStatus:
        with self._changed:
            done, total = (self._table.done, self._table.words.size) if self._table else (0, 0)
            return VectorStatus(
                model=self.embedder.identity,
                state="unavailable" if self._error else "ready" if done == total else "building",
                done=done,
                total=total,
                error=self._error,
            )

    def wait(self, progress: Callable[[int, int], None]) -> None:
        """Return once every chunk has its vector, or the model fails."""
        failures = self._failures
        self._hurry.set()
        finished = False
        while not finished:
            with self._changed:
                finished = self._changed.wait_for(lambda: not self._worker or self._failures > failures, _BATCH_SECONDS)
                status = self.status()
            progress(status.done, status.total)

    def fail(self, error: Exception) -> None:
        """Go by words alone until the model answers again."""
        _log.debug("Embedding failed", exc_info=error)
        with self._changed:
            self._error = str(error) if isinstance(error, YoujuError) else f"{type(error).__name__}: {error}"
            self._failures += 1
            self._changed.notify_all()
            self._start()

    def discard(self, table: VectorTable) -> None:
        """Start again, since the model now gives vectors of another width: an endpoint has swapped it."""
        with self._changed:
            if table is self._table:
                table.file.unlink(missing_ok=True)
                self.follow(table.words)

    def close(self) -> None:
        atexit.unregister(self.close)
        self._closed = True
        self._hurry.set()
        if worker := self._worker:
            worker.join(_STOP_SECONDS)

    def _start(self) -> None:
        if self._worker is None and self._unfinished():
            self._worker = threading.Thread(target=self._work, name="youju-vectors", daemon=True)
            self._worker.start()

    def _unfinished(self) -> VectorTable | None:
        table = self._table
        return table if table and (table.missing or self._error) and not self._closed else None

    def _work(self) -> None:
        size, pause = _FIRST_BATCH, _FIRST_RETRY_SECONDS
        while table := self._next_table():
            started = time.monotonic()
            try:
                self._embed_batch(table, size)
            except Exception as error:  # nobody above this thread could catch it
                self.fail(error)
                self._hurry.wait(pause)
                self._hurry.clear()
                size, pause = _FIRST_BATCH, min(2 * pause, _LAST_RETRY_SECONDS)
            else:
                quick = time.monotonic() - started < _BATCH_SECONDS / 2
                size, pause = min(2 * size, _LARGEST_BATCH) if quick else size, _FIRST_RETRY_SECONDS

    def _next_table(self) -> VectorTable | None:
        with self._changed:
            table = self._unfinished()
            if table is None:
                self._worker = None
            self._changed.notify_all()
            return table

    def _embed_batch(self, table: VectorTable, size: int) -> None:
        batch = list(islice(table.missing, size))
        vectors = dict(read_vectors(table.file, batch))  # another process may be at the same work
        if new := [content for content in batch if content not in vectors]:
            texts = [plain_text(table.words.chunk(table.first_chunk(content)))[:_MAX_CHARACTERS] for content in new]
            vectors.update(zip(new, self.embedder.embed(texts), strict=True))
            write_vectors(table.file, vectors.items())
        elif self._error:
            self.embedder.embed([table.words.name])  # only to learn whether the model is back
        if not all(map(table.fits, vectors.values())):
            self.discard(table)
            return
        if batch and len(batch) == len(table.missing) and table is self._table:
            prune_vectors(table.file, keep=[*table.rows, *batch])
        with self._changed:
            table.add(vectors.items())
            self._error = None


class _FusedCorpus:
    """Word search and the vectors that were ready at one moment, merged by reciprocal rank."""

    def __init__(self, table: VectorTable, vectors: Vectors) -> None:
        self._table = table
        self._vectors = vectors
        self._words = table.words
        self._rows = len(table.rows)
        self.name = table.words.name
        self.size = table.words.size
        self.version = digest_of(table.words.version, table.file.name, table.fingerprint)

    def frequency(self, term: str) -> int:
        return self._words.frequency(term)

    def containing(self, literal: str, limit: int) -> Sequence[Chunk]:
        return self._words.containing(literal, limit)

    def search(self, query: Query, limit: int) -> Sequence[Chunk]:
        if limit <= 0:
            return []
        depth = max(limit, _FUSION_DEPTH)
        scores: dict[Chunk, float] = defaultdict(float)
        for ranking in (self._words.search(query, depth), self._by_meaning(query.text, depth)):
            for rank, chunk in enumerate(ranking, start=1):
                scores[chunk] += 1 / (_FUSION_OFFSET + rank)
        # The sort is stable, so a tie goes to word search.
        return sorted(scores, key=lambda chunk: -scores[chunk])[:limit]

    def _by_meaning(self, text: str, limit: int) -> list[Chunk]:
        if not self._rows or not text.strip():
            return []
        try:
            [vector] = self._vectors.embedder.embed([text[:_MAX_CHARACTERS]])
        except YoujuError as error:
            self._vectors.fail(error)
        else:
            if self._table.fits(vector):
                return [self._words.chunk(chunk_id) for chunk_id in self._table.nearest(vector, limit, self._rows)]
            self._vectors.discard(self._table)
        # From here on this is word search alone, and its answers must not be cached as anything more.
        self._rows, self.version = 0, self._words.version
        return []
