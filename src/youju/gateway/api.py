"""The Python door."""

from collections.abc import Sequence
from typing import Self

from youju.config import DEFAULT_THRESHOLD, Speed
from youju.config.loading import StrPath
from youju.facts.report import FactReport
from youju.gateway.core import Gateway
from youju.gateway.facts import caller_evidence
from youju.gateway.knowledge import SourceList
from youju.gateway.traces import check_trajectory
from youju.traces.report import TraceReport


class Youju:
    """Checks statements and runs against evidence. One object may be shared between threads.

    Args:
        config_dir: Holds config.yaml and all state. Absent: `$YOUJU_CONFIG_DIR`, then `~/.youju`.
        paths: Folders and files to check against, in place of the configured sources.

    Raises:
        ConfigError: config.yaml cannot be used.
        InputError: One of `paths` does not exist.
    """

    def __init__(self, config_dir: StrPath | None = None, *, paths: Sequence[StrPath] | None = None) -> None:
        self._gateway = Gateway(config_dir, paths=paths)

    def check_facts(
        self,
        statement: str,
        threshold: float = DEFAULT_THRESHOLD,
        evidence: Sequence[str] | None = None,
        sources: Sequence[str] | None = None,
        *,
        speed: Speed = "standard",
    ) -> FactReport:
        """Says which parts of a statement the evidence supports, contradicts or does not mention.

        A missing model or source is no exception: the report's assessment is then `unchecked`, with the reason.

        Args:
            statement: One or more sentences, in Chinese or English.
            threshold: The score that a part needs to count as supported.
            evidence: Texts to check against. When given, they alone are used.
            sources: Names of the sources to consult. Absent: all of them.
            speed: `fast` uses no model, `standard` the local judge, `deep` the configured LLM.

        Raises:
            InputError: An argument cannot be used.
        """
        return self._gateway.facts.check(
            statement, threshold=threshold, speed=speed, evidence=caller_evidence(evidence), sources=sources
        )

    def check_trajectory(self, trace: object, *, speed: Speed = "fast", tools: object = None) -> TraceReport:
        """Says which steps of an agent's run are at fault, of what kind, and where the error spread.

        Args:
            trace: A run in any supported format, parsed or as JSON text.
            speed: `fast` uses rules, `standard` adds the local judge and the LLM, `deep` asks the LLM about all.
            tools: Tool definitions, or "demo", in place of the trace's own list.

        Raises:
            InputError: The trace or the tools cannot be read.
        """
        return check_trajectory(self._gateway.detector, trace, speed, tools)

    def list_sources(self) -> SourceList:
        """Brings each source up to date, and says what it holds."""
        return self._gateway.knowledge.describe()

    def close(self) -> None:
        self._gateway.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
