"""What the clients want to hear of from one upstream. It outlasts a restart, and is asked for in either era's way."""

from collections import Counter
from contextlib import suppress

import anyio
from mcp.shared.exceptions import MCPError

from youju.mcp.proxy.eras import Json
from youju.mcp.proxy.errors import UpstreamLost
from youju.mcp.proxy.link import Link

_RELISTEN_SECONDS = 2


class Subscriptions:
    def __init__(self) -> None:
        self._uris: Counter[str] = Counter()
        self._stream = anyio.CancelScope()
        self._acknowledged = anyio.Event()

    async def add(self, link: Link, uri: str) -> None:
        if not link.is_modern:
            await link.request("resources/subscribe", {"uri": uri})
        self._uris[uri] += 1
        if link.is_modern and self._uris[uri] == 1:
            await self._listen_anew()

    async def remove(self, link: Link | None, uri: str) -> None:
        self._uris -= Counter([uri])
        if link and uri not in self._uris:
            await (self._listen_anew() if link.is_modern else link.request("resources/unsubscribe", {"uri": uri}))

    def acknowledged(self) -> None:
        self._acknowledged.set()

    async def restore(self, link: Link) -> None:
        if link.is_modern:
            await self._listen_anew()
        for uri in [] if link.is_modern else list(self._uris):
            with suppress(MCPError, UpstreamLost):
                await link.request("resources/subscribe", {"uri": uri})

    async def keep(self, link: Link) -> None:
        """A modern server speaks only on a stream that is held open."""
        while link.is_modern:
            wanted: Json = {f"{kind}ListChanged": True for kind in ("tools", "prompts", "resources")}
            with anyio.CancelScope() as self._stream:
                try:
                    with suppress(UpstreamLost):
                        notifications = wanted | {"resourceSubscriptions": list(self._uris)}
                        await link.request("subscriptions/listen", {"notifications": notifications})
                except MCPError:
                    self.acknowledged()
                    return
                await anyio.sleep(_RELISTEN_SECONDS)

    async def _listen_anew(self) -> None:
        if self._acknowledged.is_set():
            self._acknowledged = anyio.Event()
        self._stream.cancel()
        with anyio.move_on_after(_RELISTEN_SECONDS):
            await self._acknowledged.wait()
