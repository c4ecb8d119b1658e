"""The way back to a client, for what an upstream says or asks."""

from collections.abc import Hashable
from typing import Any, get_args

import anyio
from mcp import types
from mcp.server import ServerRequestContext
from mcp.server.session import ServerSession
from mcp.shared.message import ServerMessageMetadata
from pydantic import RootModel

from youju.mcp.proxy.eras import Json, is_modern, meta_of

Context = ServerRequestContext[Any, Any]

LOG_LEVELS = get_args(types.LoggingLevel)
_Request = types.Request[Json | None, str]
_Notification = types.Notification[Json | None, str]
_Answer = RootModel[Json]


class Client:
    """A legacy client's session, which can be reached between its requests."""

    def __init__(self, session: ServerSession, initialized: anyio.Event) -> None:
        self._session, self._initialized = session, initialized
        self.log_level = "debug"
        self.subscriptions: set[str] = set()

    async def tell(self, method: str, params: Json) -> None:
        await self._initialized.wait()
        if method != "notifications/message" or _is_wanted(params, self.log_level):
            await _tell(self._session, method, params, None)

    async def ask(self, method: str, params: Json) -> Json:
        await self._initialized.wait()
        return await _ask(self._session, method, params, None)


class Caller:
    """A client with a request in flight. What is said to it arrives in order, and before the answer."""

    def __init__(self, ctx: Context, who: Hashable, client: Client | None) -> None:
        self.ctx, self.who, self.client = ctx, who, client
        self._turn = anyio.Lock(fast_acquire=True)

    @property
    def is_modern(self) -> bool:
        return is_modern(self.ctx.protocol_version)

    @property
    def meta(self) -> Json:
        return meta_of(dict(self.ctx.params or {}))

    @property
    def log_level(self) -> str | None:
        return self.client.log_level if self.client else self.meta.get(types.LOG_LEVEL_META_KEY)

    async def tell(self, method: str, params: Json) -> None:
        if method == "notifications/progress":
            params = {**params, "progressToken": self.meta.get("progressToken")}
            if params["progressToken"] is None:
                return
        elif method == "notifications/message" and not _is_wanted(params, self.log_level):
            return
        async with self._turn:
            await _tell(self.ctx.session, method, params, self.ctx.request_id)

    async def all_told(self) -> None:
        if self._turn.locked():
            async with self._turn:
                pass

    async def ask(self, method: str, params: Json) -> Json:
        return await _ask(self.ctx.session, method, params, self.ctx.request_id)


def _is_wanted(message: Json, least: str | None) -> bool:
    return least in LOG_LEVELS and message.get("level") not in LOG_LEVELS[: LOG_LEVELS.index(least)]


async def _tell(session: ServerSession, method: str, params: Json, request: types.RequestId | None) -> None:
    notice: Any = _Notification(method=method, params=params or None)
    await session.send_notification(notice, request)


async def _ask(session: ServerSession, method: str, params: Json, request: types.RequestId | None) -> Json:
    question: Any = _Request(method=method, params=params or None)
    metadata = ServerMessageMetadata(related_request_id=request)
    return (await session.send_request(question, _Answer, metadata=metadata)).root
