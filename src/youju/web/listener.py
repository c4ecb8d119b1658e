"""Opens the port and serves an application on it."""

import errno
import socket
from ipaddress import ip_address

import uvicorn
from starlette.types import ASGIApp

from youju.errors import InputError

# Event streams stay open for as long as their clients like, and would hold up a shutdown for ever.
_SHUTDOWN_SECONDS = 2


def loopback_address(host: str) -> str:
    """The address to bind for a host. It is judged as written, with no name looked up."""
    address = "127.0.0.1" if host.lower() == "localhost" else host.strip("[]")
    try:
        if ip_address(address).is_loopback:
            return address
    except ValueError:
        pass
    raise InputError(
        f"Cannot serve on {host}: the server has no authentication, so anyone who reached it could read your "
        "documents. Use 127.0.0.1, localhost or ::1, and an SSH tunnel from other machines."
    )


def listen(host: str, port: int) -> socket.socket:
    address = loopback_address(host)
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


def run(app: ASGIApp, listener: socket.socket) -> None:
    config = uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=_SHUTDOWN_SECONDS)
    uvicorn.Server(config).run([listener])
