"""MCP over a child's pipes. Unlike the SDK's, this reader has a limit, and fails a request whose answer is junk."""

import logging
import re
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, Self

import anyio
from anyio.abc import ByteReceiveStream, ByteSendStream
from mcp import types
from mcp.shared.message import SessionMessage

from youju.config.upstreams import UpstreamConfig
from youju.mcp.proxy.child import child_process
from youju.mcp.proxy.errors import UpstreamLost

logger = logging.getLogger(__name__)

UNREADABLE = -32099
"""The code of an error that stands in for an answer that could not be read."""
MEGABYTE = 1_000_000
_EDGE = 256
_ID_FIRST = re.compile(rb'\s*\{\s*(?:"jsonrpc"\s*:\s*"2.0"\s*,\s*)?"id"\s*:\s*(\d+)\s*,(?!\s*"(?:method|params)")')
_ID_LAST = re.compile(rb'"id"\s*:\s*(\d+)\s*(?:,\s*"jsonrpc"\s*:\s*"2.0"\s*)?\}\s*$')


def too_large(config: UpstreamConfig) -> str:
    return f"its answer is over the limit of {config.max_message_mb:g} MB (max_message_mb)"


@asynccontextmanager
async def over_pipes(name: str, config: UpstreamConfig) -> AsyncIterator[tuple[Any, Any]]:
    async with child_process(config) as process:
        assert process.stdin
        assert process.stdout
        yield _Reader(name, config, process.stdout), _Writer(process.stdin)
        with anyio.move_on_after(1):
            await process.wait()
    raise UpstreamLost(f"it exited with status {process.returncode}", was_sent=True)


class _Pipe:
    """The process's owner closes the pipes."""

    async def aclose(self) -> None:
        pass

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        pass


class _Writer(_Pipe):
    def __init__(self, stdin: ByteSendStream) -> None:
        self._stdin = stdin
        self._turn = anyio.Lock(fast_acquire=True)

    async def send(self, item: SessionMessage) -> None:
        line = item.message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n"
        async with self._turn:
            try:
                await self._stdin.send(line)
            except OSError:
                raise anyio.BrokenResourceError from None


class _Reader(_Pipe):
    def __init__(self, name: str, config: UpstreamConfig, stdout: ByteReceiveStream) -> None:
        self._name, self._config, self._stdout = name, config, stdout
        self._ready: deque[SessionMessage] = deque()
        self._line = bytearray()
        self._is_cut = self._has_warned = False

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> SessionMessage:
        while not self._ready:
            try:
                *ends, rest = (await self._stdout.receive()).split(b"\n")
            except (anyio.EndOfStream, anyio.BrokenResourceError, OSError):
                raise StopAsyncIteration from None
            for end in ends:
                self._add(end)
                self._end_line()
            self._add(rest)
        return self._ready.popleft()

    def _add(self, data: bytes) -> None:
        self._line += data
        self._is_cut |= len(self._line) > self._config.max_message_mb * MEGABYTE
        if self._is_cut:
            del self._line[_EDGE:-_EDGE]  # the request's id is at one end or the other

    def _end_line(self) -> None:
        line, is_cut = self._line, self._is_cut
        self._line, self._is_cut = bytearray(), False
        if not is_cut and (message := _parsed(line)):
            self._ready.append(SessionMessage(message))
        elif found := _answered_request(line):
            cause = too_large(self._config) if is_cut else "its answer is not valid JSON-RPC"
            error = types.ErrorData(code=UNREADABLE, message=cause)
            self._ready.append(SessionMessage(types.JSONRPCError(jsonrpc="2.0", id=int(found[1]), error=error)))
        elif is_cut:
            raise UpstreamLost(too_large(self._config), was_sent=True)
        elif line.strip() and not self._has_warned:
            self._has_warned = True
            logger.warning("%s prints lines that are not MCP on its standard output. They are skipped.", self._name)


def _parsed(line: bytearray) -> types.JSONRPCMessage | None:
    # A stray print with no newline leaves its words in front of the message.
    if (start := line.find(b"{")) < 0:
        return None
    try:
        return types.jsonrpc_message_adapter.validate_json(line[start:].decode(errors="replace"), by_name=False)
    except ValueError:
        return None


def _answered_request(line: bytearray) -> re.Match[bytes] | None:
    head, tail = bytes(line[:_EDGE]), bytes(line[-_EDGE:])
    if b'"jsonrpc"' not in head + tail or not (b'"result"' in head or b'"error"' in head):
        return None
    return _ID_FIRST.match(head) or _ID_LAST.search(tail)
