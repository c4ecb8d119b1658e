"""Whose request is being served. A door sets it, and whatever keeps callers apart reads it."""

from contextvars import ContextVar

from youju.entries import LOCAL

ANONYMOUS = "anonymous"
"""Everyone who reaches a public address that is served without tokens. Unlike LOCAL, not this machine's user."""

current_principal: ContextVar[str] = ContextVar("principal", default=LOCAL)
