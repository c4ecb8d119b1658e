"""What the gateway asks of a configured source."""

from typing import Protocol

from youju.config import SourceConfig
from youju.sources.corpus import Corpus
from youju.sources.status import SourceStatus


class Source(Protocol):
    config: SourceConfig
    name: str

    def snapshot(self) -> Corpus:
        """Raises UnavailableError, naming the source, if it cannot be consulted."""

    def status(self) -> SourceStatus: ...

    def update(self, *, refresh: bool = False, wait_for_vectors: bool = False) -> SourceStatus: ...

    def warnings(self) -> list[str]:
        """What the latest snapshot could not consult."""

    def close(self) -> None: ...
