"""Wires the configuration to the checks. Every door goes through one Gateway."""

import os
from collections.abc import Sequence
from functools import partial

from youju.config.loading import CONFIG_NAME, StrPath, find_config_dir, load_config, sources_at
from youju.errors import ConfigError
from youju.gateway.background import in_background
from youju.gateway.facts import Facts
from youju.gateway.knowledge import Knowledge
from youju.models.download import DownloadListener
from youju.models.embedding import open_embedder
from youju.models.judges import Judges
from youju.models.llm import Llm
from youju.sources.files import OnProgress
from youju.store.cache import ResultCache


class Gateway:
    """Making one reads the config and nothing else.

    `paths` replace the configured sources. With `patience`, a check waits that many seconds in all for indexing and
    the judges' graphs, and not at all for a download; then it answers `unchecked`, and the work goes on behind it.
    """

    def __init__(
        self,
        config_dir: StrPath | None = None,
        *,
        paths: Sequence[StrPath] | None = None,
        patience: float | None = None,
        on_download: DownloadListener | None = None,
        on_progress: OnProgress | None = None,
    ) -> None:
        self.config_dir = find_config_dir(config_dir)
        self.state_dir = self.config_dir / "state"
        self.config = config = load_config(self.config_dir)
        wait = patience is None
        paths = [paths] if isinstance(paths, str | os.PathLike) else paths
        self.knowledge = Knowledge(
            config.knowledge_sources if paths is None else sources_at(paths),
            self.state_dir,
            partial(open_embedder, config=config, wait=wait, on_download=on_download),
            patience=patience,
            on_progress=on_progress,
        )
        self.judges = Judges(config.models, wait=wait, on_download=on_download)
        self.llm = Llm(config.llm) if config.llm and config.llm.model else None
        self._cache = ResultCache(self.state_dir / "cache.db", config.cache.ttl) if config.cache.enabled else None
        self.facts = Facts(self.knowledge, self.judges, self.llm, self._cache, patience)

    def require_sources(self) -> None:
        if not self.knowledge.select():
            raise ConfigError(
                f"No source is configured. List your documents under knowledge_sources in "
                f"{self.config_dir / CONFIG_NAME}; `youju init --source PATH` shows how."
            )

    def warm_up(self) -> None:
        """Starts indexing and loading the judges, and returns. A failure shows in the first check that meets it."""
        in_background(self.knowledge.describe)
        in_background(self.judges.prepare)

    def close(self) -> None:
        self.knowledge.close()
        if self._cache:
            self._cache.close()
