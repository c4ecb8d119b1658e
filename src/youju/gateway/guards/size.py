"""Withholds a result that is too long to check."""

from youju.gateway.guards.base import Guard


class SizeGuard(Guard):
    pass
