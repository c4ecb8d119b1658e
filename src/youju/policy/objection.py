"""What a check has against a call. It returns None where it has nothing."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Objection:
    rule: str
    """A short, stable name, such as `sql.stacked`."""
    reason: str
    suggestion: str
    """A way forward, for the agent."""
    decision: Literal["block", "escalate", "warn"] = "block"
    param: str | None = None
