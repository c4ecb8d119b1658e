"""One connection to an upstream, in whichever era it speaks."""

from contextlib import suppress

import anyio
from mcp import types
from mcp.shared import inbound
from mcp.shared.dispatcher import CallOptions
from mcp.shared.exceptions import ConnectionClosedError, MCPError, SessionNotFoundError
from mcp.shared.jsonrpc_dispatcher import JSONRPCDispatcher
from mcp.types.version import LATEST_HANDSHAKE_VERSION, LATEST_MODERN_VERSION

from youju.mcp.proxy.eras import Json, Profile, for_upstream, is_modern
from youju.mcp.proxy.errors import UpstreamLost, reason
from youju.mcp.proxy.pipes import UNREADABLE
from youju.mcp.proxy.remote import never_connected

# Some legacy servers ignore a method that they do not know.
_DISCOVER_SECONDS = 3
# The SDK's HTTP transport reports these as if the server had refused the request. It may well have acted on it.
_NO_ANSWER = (
    "Failed to parse SSE message",
    "Failed to parse JSON response",
    "SSE stream failed",
    "Server returned an error response",
    "Unexpected content type",
    "server answered a request with 202",
)


class Link:
    def __init__(self, dispatcher: JSONRPCDispatcher, profile: Profile) -> None:
        self._dispatcher, self._profile = dispatcher, profile
        self.version = ""
        self.greeting: Json = {}
        """The answer to initialize or server/discover."""
        self.broken = anyio.Event()
        self.closed = anyio.Event()
        self.cause: str | None = None

    @property
    def is_modern(self) -> bool:
        return is_modern(self.version)

    def offers(self, capability: str) -> bool:
        return self.capabilities.get(capability) is not None

    @property
    def capabilities(self) -> Json:
        declared = self.greeting.get("capabilities")
        return declared if isinstance(declared, dict) else {}

    def abandon(self, cause: str) -> None:
        self.cause = self.cause or cause
        self.broken.set()

    async def greet(self, *, modern_first: bool) -> None:
        if modern_first:
            with anyio.move_on_after(_DISCOVER_SECONDS), suppress(MCPError):
                return await self._discover()
        try:
            await self._initialize()
        except ConnectionClosedError:
            raise
        except MCPError as refusal:
            try:
                await self._discover()
            except MCPError:
                raise refusal from None

    async def _discover(self) -> None:
        self.version = LATEST_MODERN_VERSION
        self.greeting = await self._send("server/discover", {}, {"cancel_on_abandon": False})
        if self.version not in self.greeting.get("supportedVersions", ()):
            raise MCPError(types.UNSUPPORTED_PROTOCOL_VERSION, "it speaks no protocol version that Youju knows")

    async def _initialize(self) -> None:
        profile = self._profile
        wanted = LATEST_HANDSHAKE_VERSION if profile.is_modern else profile.version
        hello = {"protocolVersion": wanted, "capabilities": profile.capabilities, "clientInfo": profile.info}
        self.greeting = await self._dispatcher.send_raw_request("initialize", hello, {"cancel_on_abandon": False})
        self.version = str(self.greeting.get("protocolVersion", wanted))
        await self.notify("notifications/initialized")

    async def notify(self, method: str, params: Json | None = None) -> None:
        await self._dispatcher.notify(method, params, {"headers": {inbound.MCP_PROTOCOL_VERSION_HEADER: self.version}})

    async def request(
        self, method: str, params: Json, *, log_level: str | None = None, schema: Json | None = None
    ) -> Json:
        """Raises MCPError only for the upstream's own refusal. `schema` is the called tool's."""
        try:
            return await self._send(method, params, {}, log_level, schema)
        except SessionNotFoundError:
            self.abandon("it has forgotten the session")
            raise UpstreamLost("it has forgotten the session", was_sent=False) from None
        except ConnectionClosedError as error:
            cause = reason(error.__cause__) if error.__cause__ else None
            if never_connected(error.__cause__):
                self.abandon(f"it cannot be reached ({cause})")
                raise UpstreamLost(f"it cannot be reached ({cause})", was_sent=False) from None
            if cause is None and error.message == "Connection closed":
                with anyio.move_on_after(2):
                    await self.closed.wait()  # for the exit status
            raise UpstreamLost(cause or self.cause or reason(error), was_sent=True) from None
        except MCPError as error:
            if error.code == UNREADABLE or error.message.startswith(_NO_ANSWER):
                raise UpstreamLost(reason(error), was_sent=True) from None
            raise

    async def _send(
        self, method: str, params: Json, options: CallOptions, log_level: str | None = None, schema: Json | None = None
    ) -> Json:
        headers = {inbound.MCP_PROTOCOL_VERSION_HEADER: self.version}
        if self.is_modern:
            headers[inbound.MCP_METHOD_HEADER] = method
            if key := inbound.NAME_BEARING_METHODS.get(method):
                headers[inbound.MCP_NAME_HEADER] = inbound.encode_header_value(params[key])
            if schema:
                headers |= inbound.mcp_param_headers(inbound.x_mcp_header_map(schema), params.get("arguments") or {})
        params = for_upstream(params, self.version, self._profile, log_level)
        return await self._dispatcher.send_raw_request(method, params, {**options, "headers": headers})
