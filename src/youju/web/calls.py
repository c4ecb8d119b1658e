"""The calls that are being served: whose each is, which queue it joins, and whether a shutdown must wait for it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from mcp.server import ServerRequestContext
from mcp.server.context import CallNext, HandlerResult

from youju.caller import current_principal
from youju.gateway.queue import ModelQueue, current_queue

LISTEN = "subscriptions/listen"


class Calls:
    def __init__(self, queue: ModelQueue) -> None:
        self.queue = queue
        self.in_flight = 0

    @contextmanager
    def serving(self, principal: str, *, is_endless: bool) -> Iterator[None]:
        named, queued = current_principal.set(principal), current_queue.set(self.queue)
        self.in_flight += not is_endless
        try:
            yield
        finally:
            self.in_flight -= not is_endless
            current_queue.reset(queued)
            current_principal.reset(named)

    async def mcp_middleware(self, ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
        """A session's messages are handled in a task of its own, which may outlast the request that brought them."""
        principal = ctx.request.scope["user"].name if ctx.request else current_principal.get()
        with self.serving(principal, is_endless=ctx.method == LISTEN):
            return await call_next(ctx)
