"""The routes of the HTTP server, and who may reach them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from fastapi import FastAPI, Request
from mcp.server import MCPServer, Server
from mcp.server.sse import SseServerTransport
from mcp.server.transport_security import TransportSecurityMiddleware, TransportSecuritySettings
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send


def build_app(server: MCPServer | Server[Any], host: str) -> FastAPI:
    security = _local_only(host)
    streamable = server.streamable_http_app(transport_security=security)
    sse = (
        server.sse_app(transport_security=security).routes if isinstance(server, MCPServer) else _sse(server, security)
    )

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with server.session_manager.run():
            yield

    app = FastAPI(routes=[*streamable.routes, *sse], lifespan=lifespan, openapi_url=None)
    app.add_middleware(_OneResponse)
    app.add_middleware(_SameMachine, security=security)

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    return app


def _sse(server: Server[Any], security: TransportSecuritySettings) -> list[BaseRoute]:
    transport = SseServerTransport("/messages/", security_settings=security)

    async def connect(request: Request) -> Response:
        async with transport.connect_sse(request.scope, request.receive, request._send) as (read, write):
            await server.run(read, write, server.create_initialization_options())
        return Response()

    return [Route("/sse", connect, methods=["GET"]), Mount("/messages/", transport.handle_post_message)]


def url_host(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _local_only(host: str) -> TransportSecuritySettings:
    names = dict.fromkeys([url_host(host), "localhost", "127.0.0.1", "[::1]"])
    hosts = [name + port for name in names for port in ("", ":*")]
    return TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=[f"http://{name}" for name in hosts])


class _SameMachine:
    """Keeps web pages out, by Host and Origin. The SDK checks only its own routes; this covers all of them."""

    def __init__(self, app: ASGIApp, security: TransportSecuritySettings) -> None:
        self._app = app
        self._guard = TransportSecurityMiddleware(security)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = await self._guard.validate_request(Request(scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send)


class _OneResponse:
    """The SDK follows an event stream with a second, empty response, which at shutdown would print a traceback."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        responses = 0

        async def send_the_first(message: Message) -> None:
            nonlocal responses
            responses += message["type"] == "http.response.start"
            if responses <= 1:
                await send(message)

        await self._app(scope, receive, send_the_first)
