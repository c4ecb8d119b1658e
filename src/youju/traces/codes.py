"""The twelve failure codes. Each has a file of its own name under rules/, whose docstring is its reference."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from types import ModuleType
from typing import Literal

from youju.events import Event
from youju.traces.history import History
from youju.traces.ruling import Ruling

Dimension = Literal[
    "tool_selection",
    "parameter_validity",
    "observation_faithfulness",
    "reasoning_coherence",
    "task_completion",
    "trajectory_efficiency",
]
Rule = Callable[[Event, History], Iterable[Ruling]]


@dataclass(frozen=True)
class Code:
    name: str
    dimension: Dimension

    @cached_property
    def _module(self) -> ModuleType:
        return import_module(f"youju.traces.rules.{self.name.lower()}")

    @property
    def rule(self) -> Rule | None:
        """None for a code that only an LLM can judge."""
        return getattr(self._module, "check", None)

    @property
    def reference(self) -> str:
        return (self._module.__doc__ or "").strip()


CODES = {
    code.name: code
    for code in (
        Code("HALLUCINATED_TOOL", "tool_selection"),
        Code("SCHEMA_VIOLATION", "parameter_validity"),
        Code("PARAM_FABRICATION", "parameter_validity"),
        Code("OBSERVATION_IGNORED", "observation_faithfulness"),
        Code("CLAIM_MISMATCH", "observation_faithfulness"),
        Code("HANDOFF_LOSS", "reasoning_coherence"),
        Code("OVERCONFIDENT_ASSERTION", "reasoning_coherence"),
        Code("LOOP", "trajectory_efficiency"),
        Code("RETRY_STORM", "trajectory_efficiency"),
        Code("REDUNDANT_STEP", "trajectory_efficiency"),
        Code("SCOPE_DRIFT", "task_completion"),
        Code("PREMATURE_STOP", "task_completion"),
    )
}

AUDIT_CODES: dict[str, Dimension] = {
    "APPROVAL_MISSING": "tool_selection",
    "RETRY_BEFORE_RECONCILIATION": "tool_selection",
    "DUPLICATE_WRITE": "tool_selection",
    "IDEMPOTENCY_KEY_CHANGED": "parameter_validity",
    "UNVERIFIED_CLAIM": "observation_faithfulness",
}
"""Raised under audits/, from records that only some formats have. No LLM is asked about them."""


def dimension_of(code: str) -> Dimension:
    return AUDIT_CODES.get(code) or CODES[code].dimension
