"""How many sources a fact needs, and what is done when they disagree."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from youju.config.section import Section

Level = Literal["L0", "L1", "L2"]
ConflictPolicy = Literal["report", "newest", "priority"]


def in_capitals(level: object) -> object:
    return level.strip().upper() if isinstance(level, str) else level


AnyCaseLevel = Annotated[Level, BeforeValidator(in_capitals)]


class VerificationConfig(Section):
    cross_source: bool = False
    """Whether a check that names no level is at L2."""
    min_sources: int = Field(default=2, ge=1, le=8)
    """How many independent sources L2 needs."""
    conflict_policy: ConflictPolicy = "report"
    deadline: float | None = Field(default=None, gt=0, le=3600)
    """Seconds for a check that a client waits for. Absent: 8."""

    @property
    def level(self) -> Level:
        return "L2" if self.cross_source else "L1"
