"""Keeps one upstream connected, and starts it again, ever more slowly, when it is lost."""

import logging
from collections.abc import Callable, Coroutine
from contextlib import AbstractAsyncContextManager, suppress
from typing import Any
from urllib.parse import urlsplit

import anyio
from mcp.shared.dispatcher import OnNotify, OnRequest
from mcp.shared.exceptions import ConnectionClosedError, MCPError
from mcp.shared.jsonrpc_dispatcher import JSONRPCDispatcher

from youju.config.upstreams import UpstreamConfig
from youju.mcp.proxy.eras import Profile
from youju.mcp.proxy.errors import UpstreamLost, reason
from youju.mcp.proxy.link import Link
from youju.mcp.proxy.pipes import over_pipes
from youju.mcp.proxy.remote import over_http

logger = logging.getLogger(__name__)

OnConnect = Callable[[Link, anyio.Event], Coroutine[Any, Any, None]]
"""Runs beside a new link, and sets the event once that is fit for requests."""

_PAUSES = (0, 0.5, 1, 2, 4, 8, 15, 30)
_STEADY_SECONDS = 10
_LEAST_START_SECONDS = 30
_PROBE_SECONDS = 3


class Supervisor:
    def __init__(self, name: str, config: UpstreamConfig, profile: Profile) -> None:
        self._name, self._config, self._profile = name, config, profile
        self.link: Link | None = None
        self.trouble: str | None = None
        """Why the last attempt to start it failed."""
        self._settled = anyio.Event()
        self._failures = 0
        self._modern_first = profile.is_modern
        self._is_sse = config.type == "sse" or (not config.type and urlsplit(config.url or "").path.endswith("/sse"))

    async def ready(self) -> Link:
        """Waits for a start or a probe that is under way, but not for an upstream that keeps failing."""
        if not self._settled.is_set() or (self.link and self.link.broken.is_set()):
            with anyio.move_on_after(max(self._config.timeout, _LEAST_START_SECONDS)):
                if self.link and self.link.broken.is_set():
                    await self.link.closed.wait()
                await self._settled.wait()
        if self.link is None or self.link.broken.is_set():
            raise UpstreamLost(self.trouble or "it is still starting", was_sent=False)
        return self.link

    def served(self) -> None:
        self._failures = 0

    async def probe(self, link: Link) -> None:
        """After a request has timed out, tells one slow request from a server that has hung."""
        if link is not self.link or not self._settled.is_set():
            return
        settled = self._settled = anyio.Event()
        try:
            with anyio.fail_after(_PROBE_SECONDS), suppress(MCPError):
                await link.request("server/discover" if link.is_modern else "ping", {})
        except (TimeoutError, UpstreamLost):
            link.abandon("it stopped answering")
        else:
            if not link.broken.is_set():
                settled.set()

    async def run(self, on_request: OnRequest, on_notify: OnNotify, on_connect: OnConnect) -> None:
        while True:
            began = anyio.current_time()
            cause = await self._live(on_request, on_notify, on_connect)
            if anyio.current_time() - began > _STEADY_SECONDS and not self.trouble:
                self._failures = 0
            pause = _PAUSES[min(self._failures, len(_PAUSES) - 1)]
            self._failures += 1
            logger.warning("The server %s is down: %s. Trying again in %g s.", self._name, cause, pause)
            if pause > 1:
                self.trouble = cause
                self._settled.set()
            await anyio.sleep(pause)

    async def _live(self, on_request: OnRequest, on_notify: OnNotify, on_connect: OnConnect) -> str:
        """One connection, from its start to the cause of its end."""
        link, cause = None, "the connection closed"
        try:
            async with self._transport() as (read, write), anyio.create_task_group() as tasks:
                dispatcher: JSONRPCDispatcher = JSONRPCDispatcher(read, write)
                link = Link(dispatcher, self._profile)

                async def read_all(*, task_status: Any) -> None:
                    try:
                        await dispatcher.run(on_request, on_notify, task_status=task_status)
                    finally:
                        link.broken.set()

                await tasks.start(read_all)
                await self._greet(link)
                if not link.broken.is_set():
                    tasks.start_soon(on_connect, link, restored := anyio.Event())
                    with anyio.move_on_after(_PROBE_SECONDS):
                        await restored.wait()
                    self.link, self.trouble = link, None
                    self._settled.set()
                    await link.broken.wait()
                tasks.cancel_scope.cancel()
        except Exception as error:
            logger.debug("The connection to %s ended", self._name, exc_info=True)
            cause = reason(error)
        if link:
            cause = link.cause = link.cause or cause
            link.closed.set()
        if self.link is None:
            self._failed_to_start(cause)
        elif self._settled.is_set():
            self._settled = anyio.Event()
        self.link = None
        return cause

    async def _greet(self, link: Link) -> None:
        patience = max(self._config.timeout, _LEAST_START_SECONDS)
        try:
            with anyio.fail_after(patience):
                await link.greet(modern_first=self._modern_first and not self._is_sse)
        except TimeoutError:
            link.abandon(f"it did not start within {patience:g} s")
        except ConnectionClosedError as error:
            if error.__cause__:
                link.abandon(f"it cannot be reached ({reason(error.__cause__)})")
            link.broken.set()
        except MCPError as error:
            link.abandon(f"it refused the handshake ({reason(error)})")

    def _failed_to_start(self, cause: str) -> None:
        """Some legacy servers exit on a modern greeting, and a bare URL may be of either kind: the other is tried."""
        self._modern_first = False
        if self._config.url and not self._config.type:
            self._is_sse = not self._is_sse
        if self._failures % 2 == 0 or not self.trouble:
            self.trouble = cause
        if self._failures:
            self._settled.set()

    def _transport(self) -> AbstractAsyncContextManager[tuple[Any, Any]]:
        if self._config.command:
            return over_pipes(self._name, self._config)
        return over_http(self._config, is_sse=self._is_sse)
