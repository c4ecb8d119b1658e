"""Masks secrets in the results of the tools that ask for it."""

from youju.gateway.guards.base import Guard


class SecretsGuard(Guard):
    pass
