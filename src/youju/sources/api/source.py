"""An API as a source. Nothing is kept between checks, so the evidence is always what the API says now."""

import math
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError, Future, wait
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from time import monotonic
from typing import TYPE_CHECKING

from youju.config.sources import SourceConfig
from youju.errors import InputError, UnavailableError
from youju.sources.api import request
from youju.sources.api.answer import AnswerReader, Classify, Record
from youju.sources.corpus import Chunk, Corpus
from youju.sources.documents import digest_of
from youju.sources.evidence import MemoryCorpus
from youju.sources.readers import read_document, read_text
from youju.sources.status import SourceStatus

if TYPE_CHECKING:
    from youju.sources.api.transfer import Transfers

DEFAULT_TIMEOUT = 3.0
MOST_QUERIES = 20
LONGEST_QUERY = 500
_MOST_BYTES = 1_000_000
"""Of all the answers in one check, since they are read before the judging starts."""
_PROBE = "test"
_GRACE = 0.1
"""Seconds for a transfer to report its own timeout."""


class Records(MemoryCorpus):
    def __init__(self, name: str, version: str, read: Callable[[], list[Chunk]], read_at: datetime) -> None:
        super().__init__(name, version, read)
        self.read_at = read_at


@dataclass(frozen=True)
class Reply:
    corpus: Corpus | None
    """None if no question was answered."""
    problem: str | None
    """Names the source, and says why it was not checked, or not fully."""


class ApiSource:
    def __init__(self, config: SourceConfig, classify: Classify) -> None:
        self.config = config
        self.name = config.name
        self._reader = AnswerReader(config, classify)
        self._lock = threading.Lock()
        self._transfers: Transfers | None = None
        self._status = SourceStatus(name=config.name, type=config.type, path=request.origin(config))

    def ask(self, queries: Sequence[str], patience: float | None = None) -> Callable[[], Reply]:
        """Sends the queries and returns at once. The function that it gives waits for the reply."""
        from youju.sources.api.transfer import Transfers

        queries = list(dict.fromkeys(query[:LONGEST_QUERY] for query in queries))
        seconds = min(self.config.timeout or DEFAULT_TIMEOUT, patience or math.inf)
        with self._lock:
            self._transfers = self._transfers or Transfers(self.config)
            pending = {query: self._transfers.start(query, seconds) for query in queries[:MOST_QUERIES]}
        gaps = [f"it was asked about the first {MOST_QUERIES} sentences only"] if queries[MOST_QUERIES:] else []
        return partial(self._collect, pending, gaps, seconds, monotonic() + seconds + _GRACE)

    def status(self) -> SourceStatus:
        """How the last question went. Asks nothing, since a request may cost money."""
        return self._status.model_copy(deep=True)

    def update(self, *, refresh: bool = False, wait_for_vectors: bool = False) -> SourceStatus:
        """There is nothing to index, so this tries the API with one word."""
        self.ask([_PROBE])()
        return self.status()

    def warnings(self) -> list[str]:
        return []

    def close(self) -> None:
        with self._lock:
            if self._transfers:
                self._transfers.close()
            self._transfers = None

    def _collect(self, pending: dict[str, Future[bytes]], gaps: list[str], seconds: float, until: float) -> Reply:
        from youju.sources.api.transfer import too_slow

        wait(pending.values(), max(until - monotonic(), 0))
        answers, room = [], max(self.config.max_bytes, _MOST_BYTES)
        for query, transfer in pending.items():
            transfer.cancel()
            try:
                room -= len(data := transfer.result())
                if room < 0:
                    raise UnavailableError("its answers together are too large; check fewer sentences at once")
                answers.append(self._reader.read(data, query))
            except CancelledError:
                gaps.append(too_slow(seconds))
            except UnavailableError as error:
                gaps.append(str(error))
        gaps += [answer.gap for answer in answers if answer.gap]
        now = datetime.now(UTC)
        corpus = self._corpus((record for answer in answers for record in answer.records), now) if answers else None
        how = "checked only in part" if answers else "not checked"
        problem = f"Source {self.name!r} was {how}: {'; '.join(dict.fromkeys(gaps))}." if gaps else None
        answered_at = now if answers else self._status.indexed_at
        self._status = self._status.model_copy(update={"error": problem, "indexed_at": answered_at})
        return Reply(corpus, problem)

    def _corpus(self, found: Iterable[Record], now: datetime) -> Corpus:
        records: dict[tuple[str | None, str], Record] = {}
        for record in found:
            records.setdefault((record.address, record.text), record)

        def read() -> list[Chunk]:
            chunks: list[Chunk] = []
            for record in records.values():
                chunks += self._chunks(record, len(chunks), now)
            return chunks

        return Records(self.name, digest_of(list(records.values())), read, now)

    def _chunks(self, record: Record, first: int, now: datetime) -> list[Chunk]:
        try:
            document = read_document(record.text.encode(), ".jsonl") if record.is_json else read_text(record.text)
        except InputError:
            document = read_text(record.text)
        path, row = (record.address, None) if record.address else (self.name, record.position)
        return [
            Chunk(
                self.name,
                path,
                position,
                tuple(passage.headings),
                tuple(replace(segment, line=None, row=row) for segment in passage.segments),
                digest_of(record.text),
                now,
            )
            for position, passage in enumerate(document.passages, first)
        ]
