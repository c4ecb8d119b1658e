"""Cuts injected instructions from a result, or warns of them."""

from youju.gateway.guards.base import Guard


class InjectionGuard(Guard):
    pass
