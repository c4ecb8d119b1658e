"""MCP over HTTP and SSE, by the SDK's transports, with a limit on an answer's size."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx2
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from youju.config.upstreams import UpstreamConfig
from youju.mcp.proxy.errors import UpstreamLost
from youju.mcp.proxy.pipes import MEGABYTE, too_large

_CONNECT_SECONDS = 10


@asynccontextmanager
async def over_http(config: UpstreamConfig, *, is_sse: bool) -> AsyncIterator[tuple[Any, Any]]:
    url, limit = str(config.url), int(config.max_message_mb * MEGABYTE)

    async def inspect(response: httpx2.Response) -> None:
        if response.status_code in (401, 403) and response.request.method == "POST":
            raise UpstreamLost(f"it answered HTTP {response.status_code}; check its `headers`", was_sent=False)
        if "text/event-stream" not in response.headers.get("content-type", ""):
            response.stream = _Limited(response.stream, limit, too_large(config))

    def client(*_: object, **__: object) -> httpx2.AsyncClient:
        # Silence is timed for each request, by the caller: a stream of notices may rightly be quiet for hours.
        timeout = httpx2.Timeout(None, connect=_CONNECT_SECONDS)
        return httpx2.AsyncClient(headers=config.headers, timeout=timeout, event_hooks={"response": [inspect]})

    try:
        if is_sse:
            async with sse_client(url, httpx_client_factory=client, max_sse_event_size=limit) as streams:
                yield streams
        else:
            async with (
                client() as http,
                streamable_http_client(
                    url, http_client=http, max_sse_event_size=limit, keep_open_on_network_error=True
                ) as streams,
            ):
                yield streams
    except httpx2.HTTPStatusError as error:  # its own words hold the URL, which may hold a key
        raise UpstreamLost(f"it answered HTTP {error.response.status_code}", was_sent=False) from None


def never_connected(error: BaseException | None) -> bool:
    return isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout)


class _Limited(httpx2.AsyncByteStream):
    def __init__(self, stream: Any, limit: int, complaint: str) -> None:
        self._stream, self._left, self._complaint = stream, limit, complaint

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._stream:
            self._left -= len(chunk)
            if self._left < 0:
                raise httpx2.ReadError(self._complaint)
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
