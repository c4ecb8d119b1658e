"""Runs the trace rules as the calls are made."""

from youju.gateway.guards.base import Guard


class LiveRulesGuard(Guard):
    pass
