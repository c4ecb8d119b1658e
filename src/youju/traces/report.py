"""The report on one run."""

from typing import Literal

from pydantic import BaseModel, Field

from youju.config import Speed
from youju.traces.codes import Dimension
from youju.traces.replay import Tier
from youju.traces.ruling import Severity


class Excerpt(BaseModel):
    """Some words of the run, with a little of the text around them."""

    step: int
    index: int
    kind: str = Field(description="What they stand in: a `call`, a `result`, or a message of some role.")
    text: str
    start: int = Field(description="Where the words start in `text`.")
    end: int


class FailureMode(BaseModel):
    code: str
    step: int = Field(description="From 1.")
    index: int = Field(description="From 0: the position in the input's own `messages` or `trajectory`.")
    agent: str | None = None
    severity: Severity = Field(description="`low` is advice.")
    message: str
    words: Excerpt = Field(description="What is at fault.")
    evidence: list[Excerpt]
    source: Tier
    confidence: float = Field(ge=0, le=1)

    @property
    def is_alarm(self) -> bool:
        return self.severity != "low"


class StepCheck(BaseModel):
    type: str = Field(description="The failure code that was looked for.")
    verdict: Literal["pass", "advice", "fail"]
    detail: str
    source: Tier
    confidence: float = Field(ge=0, le=1)


class Step(BaseModel):
    step: int
    agent: str | None = None
    tools: list[str]
    checks: list[StepCheck] = Field(description="Empty when there was nothing that could be checked.")


class Propagation(BaseModel):
    """Where a bad value went."""

    from_step: int
    to_steps: list[int]
    claim: str
    reaches_answer: bool
    confidence: float = Field(ge=0, le=1)


class Score(BaseModel):
    """Both are null for a dimension that was not assessed."""

    score: float | None = Field(default=None, ge=0, le=1)
    confidence: float | None = Field(default=None, ge=0, le=1)


class TraceReport(BaseModel):
    """Which steps of a run are at fault, on what evidence, and where the errors spread."""

    assessment: Literal["faulty", "clean", "unchecked"] = Field(
        description="`clean`: the checks found nothing. `unchecked`: they found nothing, but some could not run, "
        "or part of the run could not be read."
    )
    format: str
    failure_modes: list[FailureMode]
    dimensions: dict[Dimension, Score]
    steps: list[Step]
    propagation: list[Propagation]
    hallucinated_steps: int = Field(description="How many steps have a failure that is more than advice.")
    total_steps: int
    not_assessed: list[str] = Field(description="The codes that this speed, or a missing model, left unexamined.")
    speed: Speed
    llm_calls: int = 0
    llm_tokens: int = 0
    warnings: list[str] = []
    result_hash: str | None = Field(
        default=None, description="For a ledger: SHA-256 of its calls and the verdicts on their approvals and retries."
    )

    @property
    def alarms(self) -> list[FailureMode]:
        return [failure for failure in self.failure_modes if failure.is_alarm]
