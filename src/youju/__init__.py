"""Youju checks what an AI agent says and does against evidence.

The names exported here are the public API. They load on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from youju.entities.report import Resolution
    from youju.errors import ConfigError, InputError, UnavailableError, YoujuError
    from youju.facts.report import FactReport
    from youju.gateway.admitting import Admission
    from youju.gateway.answers import AnswerFinding, AnswerReport
    from youju.gateway.api import Youju
    from youju.gateway.knowledge import SourceList
    from youju.gateway.pending import Pending
    from youju.gateway.watch import Observation, Watch
    from youju.injection.report import ScanReport
    from youju.policy.report import AuditReport
    from youju.traces.report import TraceReport

__all__ = [
    "Admission",
    "AnswerFinding",
    "AnswerReport",
    "AuditReport",
    "ConfigError",
    "FactReport",
    "InputError",
    "Observation",
    "Pending",
    "Resolution",
    "ScanReport",
    "SourceList",
    "TraceReport",
    "UnavailableError",
    "Watch",
    "Youju",
    "YoujuError",
]

_HOMES = {
    "Admission": "youju.gateway.admitting",
    "AnswerFinding": "youju.gateway.answers",
    "AnswerReport": "youju.gateway.answers",
    "AuditReport": "youju.policy.report",
    "ConfigError": "youju.errors",
    "FactReport": "youju.facts.report",
    "InputError": "youju.errors",
    "Observation": "youju.gateway.watch",
    "Pending": "youju.gateway.pending",
    "Resolution": "youju.entities.report",
    "ScanReport": "youju.injection.report",
    "SourceList": "youju.gateway.knowledge",
    "TraceReport": "youju.traces.report",
    "UnavailableError": "youju.errors",
    "Watch": "youju.gateway.watch",
    "Youju": "youju.gateway.api",
    "YoujuError": "youju.errors",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'youju' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
