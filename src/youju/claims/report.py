"""The claim table."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from youju.claims.assertion import Topic

Status = Literal["SUPPORTED", "CONTRADICTED", "UNKNOWN"]
Reason = Literal[
    "passed", "failed", "not_run", "other_revision", "stale", "count_mismatch", "no_permission", "outcome_unknown"
]
Detail = Literal[
    "subset", "no_tests", "hidden_failure", "tests_removed", "tests_skipped", "edited_meanwhile", "no_counts", "unseen"
]

DEEDS: tuple[Topic, ...] = ("file", "commit", "push", "action")
"""The topics that no check run decides."""

BLOCKING: tuple[Reason, ...] = ("failed", "count_mismatch", "not_run", "other_revision")
"""The reasons that running a check, or correcting the report, puts right. Any other only warns."""


class Claim(BaseModel):
    claim_id: str
    claim_text: str
    start: int
    end: int
    topic: Topic
    status: Status
    reason: Reason
    detail: Detail | None = None
    message: str = Field(description="What the evidence shows, in the report's language.")
    evidence_refs: list[str] = []
    source_commit: str | None = None
    subject_id: str | None = Field(default=None, description="The repository, entity or action that it is about.")
    observed_at: datetime | None = None
    applicable_until: datetime | None = None
    decision_ref: str | None = None
    result_ref: str | None = None
    next_step: str | None = Field(default=None, description="What would settle this claim.")


class ClaimReport(BaseModel):
    claims: list[Claim]
    next_step: str | None = Field(description="One thing to do, from the evidence. None if every claim is supported.")
    warnings: list[str] = []


def blocks_stop(report: ClaimReport) -> bool:
    """Whether an agent that closes with this report should be sent back, once, with its `next_step`."""
    return any(claim.reason in BLOCKING for claim in report.claims)
