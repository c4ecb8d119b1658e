"""Opens the port and serves an application on it."""

import asyncio
import errno
import signal
import socket
from collections.abc import Callable
from ipaddress import ip_address

import uvicorn
from sse_starlette.sse import AppStatus
from starlette.types import ASGIApp

from youju.errors import InputError

_LAST_WRITE_SECONDS = 0.1


def is_loopback(host: str) -> bool:
    """A host is judged as written, with no name looked up."""
    try:
        return ip_address(_address(host)).is_loopback
    except ValueError:
        return False


def _address(host: str) -> str:
    return "127.0.0.1" if host.lower() == "localhost" else host.strip("[]")


def address_to_bind(host: str, *, may_be_public: bool) -> str:
    if may_be_public or is_loopback(host):
        return _address(host)
    raise InputError(
        f"Cannot serve on {host}: the server has no authentication, so anyone who reached it could read your "
        "documents. Add a token under server.tokens, or use 127.0.0.1. If the network itself keeps strangers out, "
        "say so with --allow-anonymous."
    )


def listen(host: str, port: int, *, may_be_public: bool = False) -> socket.socket:
    address = address_to_bind(host, may_be_public=may_be_public)
    try:
        listener = socket.create_server((address, port), family=socket.AF_INET6 if ":" in address else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"Port {port} is in use. Stop what is using it, or choose another with --port.") from None
        raise InputError(
            f"Cannot serve on {host}, port {port}: {error.strerror}. Try another --host or --port."
        ) from None
    # asyncio leaves Nagle's algorithm on for a socket made so, and a body would wait 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(app: ASGIApp, listener: socket.socket, *, is_busy: Callable[[], bool], shutdown_timeout: float) -> None:
    """Returns after SIGTERM, once the calls in flight have been answered or `shutdown_timeout` has passed."""
    # The SDK answers calls on event streams, which would all be cut at the signal.
    AppStatus.enable_automatic_graceful_drain = False
    config = uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=int(shutdown_timeout) + 2)
    server = _DrainingServer(config, is_busy, shutdown_timeout)
    # When it has stopped, uvicorn sends the signal again to the handler that it found. The default one would kill us.
    signal.signal(signal.SIGTERM, server.handle_exit)
    server.run([listener])


class _DrainingServer(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, is_busy: Callable[[], bool], timeout: float) -> None:
        super().__init__(config)
        self._is_busy, self._timeout = is_busy, timeout

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        hanging_up = asyncio.create_task(self._hang_up_when_idle())
        await super().shutdown(sockets)
        hanging_up.cancel()

    async def _hang_up_when_idle(self) -> None:
        """Event streams stay open for as long as their clients like, and would hold up a shutdown for ever."""
        clock = asyncio.get_running_loop().time
        deadline, was_busy = clock() + self._timeout, True
        while clock() < deadline:
            await asyncio.sleep(_LAST_WRITE_SECONDS)
            if not (was_busy or self._is_busy()):
                break
            was_busy = self._is_busy()
        for connection in list(self.server_state.connections):
            connection.transport.close()
