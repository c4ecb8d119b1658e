"""youju serve: offers the checks as MCP tools."""

import os
import signal
import sys
from typing import TYPE_CHECKING, Annotated

from typer import Option

from youju.cli import terminal
from youju.cli.options import ConfigDir
from youju.cli.session import open_gateway

if TYPE_CHECKING:
    from youju.gateway.core import Gateway

# Some clients give up on a call after ten seconds, and the check itself needs a few of them.
_PATIENCE_SECONDS = 5


def serve(
    host: Annotated[str | None, Option(metavar="H", help="Serve HTTP on this loopback address.")] = None,
    port: Annotated[
        int | None, Option(metavar="P", min=0, max=65535, help="Serve HTTP on this port (8321; 0 picks a free one).")
    ] = None,
    config_dir: ConfigDir = None,
) -> None:
    """Serve MCP: over stdio, or over HTTP with --host or --port."""
    with open_gateway(config_dir, patience=_PATIENCE_SECONDS) as (gateway, _):
        if host is None and port is None:
            _serve_stdio(gateway)
        else:
            settings = gateway.config.server
            _serve_http(gateway, host or settings.host, settings.port if port is None else port)
    # Python's orderly exit aborts if a background thread is inside a model runtime, so the process ends here instead.
    os._exit(0)


def _start(gateway: "Gateway") -> None:
    # Else, after Ctrl+C, the SDK would wait for one more line of input. Index and cache both survive a sudden end.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    gateway.warm_up()


def _serve_stdio(gateway: "Gateway") -> None:
    from youju.mcp.server import build_server

    if sys.stdin.isatty():
        terminal.note("Waiting for an MCP client on stdin. `youju init` shows how to connect one; --port serves HTTP.")
    _start(gateway)
    build_server(gateway).run()


def _serve_http(gateway: "Gateway", host: str, port: int) -> None:
    from youju.mcp.server import build_server
    from youju.web.app import build_app, url_host
    from youju.web.listener import listen, run

    with listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        _start(gateway)
        terminal.note(f"Serving MCP at http://{url_host(address)}:{port}/mcp (SSE at /sse). Ctrl+C stops it.")
        run(build_app(build_server(gateway), address), listener)
