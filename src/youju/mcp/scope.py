"""The conversation that one of Youju's own tools is answering."""

from contextvars import ContextVar

from youju.entries import Scope

current_scope: ContextVar[Scope | None] = ContextVar("youju_scope", default=None)
"""Set by the proxy. `youju serve` sees no other tool's calls, so it has none."""
