"""Holds a parameter to the values that earlier results gave."""

from youju.gateway.guards.base import Guard


class FromResultGuard(Guard):
    pass
