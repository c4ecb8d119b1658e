"""What the policy says of a call."""

from typing import Literal

from pydantic import BaseModel, Field

Decision = Literal["allow", "block", "escalate"]


class AuditReport(BaseModel):
    allowed: bool = Field(description="True only for the decision `allow`.")
    decision: Decision = Field(description="`escalate` means that a person must approve this exact call.")
    rule: str = Field(description="The check that decided, such as forbidden_keywords or sql.stacked.")
    entry: str | None = Field(default=None, description="The name of the whitelist entry that matched.")
    param: str | None = Field(default=None, description="The argument at fault.")
    reason: str
    suggestion: str | None = Field(default=None, description="A way forward.")
