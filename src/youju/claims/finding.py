"""What the evidence shows of one claim, before it becomes a row."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from youju.claims.evidence import Sighting
from youju.claims.report import BLOCKING, Detail, Reason, Status
from youju.runs.record import CheckRun

GRAVITY: tuple[Reason, ...] = (*BLOCKING, "stale", "no_permission", "outcome_unknown", "passed")


@dataclass(frozen=True)
class Finding:
    reason: Reason
    message: str
    step: str | None = None
    detail: Detail | None = None
    runs: tuple[CheckRun, ...] = ()
    """The deciding run comes first."""
    until: datetime | None = None
    sighting: Sighting | None = None

    @property
    def status(self) -> Status:
        if self.reason == "passed":
            return "SUPPORTED"
        return "CONTRADICTED" if self.reason in ("failed", "count_mismatch") else "UNKNOWN"


def gravest(findings: Iterable[Finding]) -> Finding:
    return min(findings, key=lambda finding: GRAVITY.index(finding.reason))
