"""Stops an agent from writing back a result that Youju has cut or masked."""

from youju.gateway.guards.base import Guard


class MarkerGuard(Guard):
    pass
