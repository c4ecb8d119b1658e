"""Whose request is being served. A door sets it, and whatever keeps callers apart reads it."""

from contextvars import ContextVar

from youju.entries import LOCAL

current_principal: ContextVar[str] = ContextVar("principal", default=LOCAL)
