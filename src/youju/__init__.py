"""Youju checks what an AI agent says and does against evidence.

The names exported here are the public API. They load on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from youju.errors import ConfigError, InputError, YoujuError
    from youju.facts.report import FactReport
    from youju.gateway.api import Youju
    from youju.gateway.knowledge import SourceList
    from youju.injection.report import ScanReport
    from youju.policy.report import AuditReport
    from youju.traces.report import TraceReport

__all__ = [
    "AuditReport",
    "ConfigError",
    "FactReport",
    "InputError",
    "ScanReport",
    "SourceList",
    "TraceReport",
    "Youju",
    "YoujuError",
]

_HOMES = {
    "AuditReport": "youju.policy.report",
    "ConfigError": "youju.errors",
    "FactReport": "youju.facts.report",
    "InputError": "youju.errors",
    "ScanReport": "youju.injection.report",
    "SourceList": "youju.gateway.knowledge",
    "TraceReport": "youju.traces.report",
    "Youju": "youju.gateway.api",
    "YoujuError": "youju.errors",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'youju' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
