"""MCP over this process's stdin and stdout.

The SDK hands every read, write and flush to a thread, which costs a short call as much as its checks. Where the system
can say that a pipe is ready, no thread is needed.
"""

import os
import select
import stat
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any, cast

import anyio
from mcp.server.stdio import stdio_server

_STDIN, _STDOUT, _STDERR = 0, 1, 2
_CHUNK = 1 << 16


@asynccontextmanager
async def stdio_streams() -> AsyncIterator[tuple[Any, Any]]:
    if not (_is_pipe(_STDIN) and _is_pipe(_STDOUT)):
        async with stdio_server() as streams:
            yield streams
        return
    # As in the SDK, a stray print goes to stderr, and a child cannot read the client's messages.
    with (
        Path(os.devnull).open("rb") as nothing,
        _diverted(_STDIN, nothing.fileno()) as incoming,
        _diverted(_STDOUT, _STDERR) as outgoing,
    ):
        async with stdio_server(cast(Any, _lines(incoming)), cast(Any, _Output(outgoing))) as streams:
            yield streams


def _is_pipe(descriptor: int) -> bool:
    """Node gives its children sockets for pipes. Windows can wait on neither."""
    mode = os.fstat(descriptor).st_mode
    return sys.platform != "win32" and (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode))


@contextmanager
def _diverted(descriptor: int, to: int) -> Iterator[int]:
    original = os.dup(descriptor)
    os.dup2(to, descriptor)
    try:
        yield original
    finally:
        os.dup2(original, descriptor)
        os.close(original)


async def _lines(descriptor: int) -> AsyncIterator[str]:
    pending = bytearray()
    while True:
        await anyio.wait_readable(descriptor)
        try:
            chunk = os.read(descriptor, _CHUNK)
        except ConnectionResetError:
            chunk = b""
        if not chunk:
            break
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            line, pending = pending + end, bytearray()
            yield line.decode(errors="replace")
        pending += rest
    if pending:
        yield pending.decode(errors="replace")


class _Output:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    async def write(self, text: str) -> None:
        data = memoryview(text.encode())
        while data:
            # A pipe that is ready takes PIPE_BUF bytes without blocking.
            if not select.select([], [self._descriptor], [], 0)[1]:
                await anyio.wait_writable(self._descriptor)
            data = data[os.write(self._descriptor, data[: select.PIPE_BUF]) :]

    async def flush(self) -> None:
        pass
