"""What a scan found."""

from typing import Literal

from pydantic import BaseModel, Field

from youju.config import Speed

Risk = Literal["none", "low", "medium", "high"]
Mask = Literal["none", "secrets", "personal"]
"""What a scan masks. `personal` adds ID, phone and card numbers to the secrets."""


class ScanFinding(BaseModel):
    start: int = Field(description="Where the block to drop or mask starts, in characters of the input.")
    end: int
    kind: Literal["injection", "secret", "personal"] = "injection"
    pattern: str = Field(description="The name of what fired, such as system_override_instruction.")
    score: float = Field(description="From 0 to 1.")
    risk: Risk
    stage: Literal["exact", "learned", "llm"] = "exact"
    hidden_by: list[str] = Field(default=[], description="What had to be looked through, such as base64.")
    message: str


class ScanReport(BaseModel):
    status: Literal["clean", "injected", "unchecked"] = Field(
        description="`unchecked` is never a pass: `reason` says what was not scanned."
    )
    injection_detected: bool
    risk_level: Risk | Literal["unchecked"]
    pattern: str | None = Field(description="The pattern of the gravest injection.")
    sanitized: bool = Field(description="Whether sanitized_text differs from the input.")
    sanitized_text: str = Field(description="The input without the injected blocks, and with secrets masked.")
    findings: list[ScanFinding]
    reason: str | None = None
    speed: Speed
