"""What every request passes before any route sees it, the cheapest test first. A new route is closed by default."""

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from youju.caller import ANONYMOUS
from youju.config.server import ServerConfig
from youju.entries import LOCAL
from youju.web.auth import Tokens
from youju.web.calls import LISTEN, Calls
from youju.web.errors import refusal
from youju.web.hosts import Hosts
from youju.web.limits import Rates, within_size
from youju.web.listener import is_loopback

_OPEN_PATH = "/health"
_STREAM_PATHS = ("/mcp", "/sse")
_NO_TOKEN = "The token is missing or unknown. Send one from server.tokens as `Authorization: Bearer TOKEN`."


class Gate:
    def __init__(self, app: ASGIApp, host: str, settings: ServerConfig, calls: Calls) -> None:
        self._app, self._settings, self._calls = app, settings, calls
        self._hosts = Hosts(host, settings)
        self._tokens = Tokens(settings.tokens, LOCAL if is_loopback(host) else ANONYMOUS)
        self._rates = Rates(settings.rate_limit)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await self._handler(scope)(scope, receive, send)

    def _handler(self, scope: Scope) -> ASGIApp:
        headers = Headers(scope=scope)
        if objection := self._hosts.objection(headers):
            return objection
        if scope["path"] == _OPEN_PATH:
            return self._app
        if (caller := self._tokens.caller(headers.get("authorization", ""))) is None:
            return refusal(401, _NO_TOKEN, {"WWW-Authenticate": 'Bearer realm="youju"'})
        if seconds := self._rates.seconds_to_wait(caller.name):
            detail = f"This token is over {self._settings.rate_limit:g} requests a second (server.rate_limit)."
            return refusal(429, f"{detail} Try again in {seconds} s.", {"Retry-After": str(seconds)})
        scope["user"] = caller
        return self._serve

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, most = Headers(scope=scope), self._settings.max_body_bytes
        is_endless = scope["path"] in _STREAM_PATHS and (
            scope["method"] == "GET" or headers.get("mcp-method") == LISTEN
        )
        with self._calls.serving(scope["user"].name, is_endless=is_endless):
            try:
                buffered = await within_size(headers, receive, most)
            except ClientDisconnect:
                return
            if buffered:
                await self._app(scope, buffered, send)
            else:
                detail = f"The body is over {most:,} bytes. Send it in parts, or raise server.max_body_bytes."
                await refusal(413, detail)(scope, receive, send)
