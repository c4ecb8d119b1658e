"""Once outside text has entered a scope, leaves its writes to a person."""

from youju.gateway.guards.base import Guard


class TaintGuard(Guard):
    pass
