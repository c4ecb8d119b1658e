"""Finds the upstreams for a request. A legacy client declares itself once, and a modern one in every request."""

from dataclasses import dataclass

from mcp import types

from youju.mcp.proxy.clients import Caller, Client, Context
from youju.mcp.proxy.eras import Json, Profile, is_modern, meta_of
from youju.mcp.proxy.fleet import Fleet, Fleets
from youju.mcp.proxy.scopes import scope_of

_KEY = "youju.session"


@dataclass
class _Session:
    profile: Profile
    client: Client
    fleet: Fleet | None = None

    async def join(self, fleets: Fleets) -> Fleet:
        if self.fleet is None or self.fleet.is_closed:
            self.fleet = await fleets.serving(self.profile, self.client)
            if self.client not in self.fleet.clients:
                self.fleet.admit(self.client)
        return self.fleet

    def leave(self) -> None:
        if self.fleet is None or self.fleet.is_closed:
            return
        self.fleet.clients.remove(self.client)
        if "roots" in self.profile.capabilities:
            self.fleet.close()
            return
        for uri in self.client.subscriptions:
            self.fleet.tasks.start_soon(self.fleet.unsubscribe, uri)


async def begin_session(ctx: Context, hello: Json, version: str) -> Fleet:
    connection = ctx.session._connection  # a handler is given no public way to a session's state or its end
    if _KEY not in connection.state:
        profile = Profile.of(version, hello.get("capabilities"), hello.get("clientInfo"))
        connection.state[_KEY] = _Session(profile, Client(ctx.session, connection.initialized))
        connection.exit_stack.callback(connection.state[_KEY].leave)
    session: _Session = connection.state[_KEY]
    return await session.join(ctx.lifespan_context)


async def visit(ctx: Context, params: Json) -> tuple[Fleet, Caller] | None:
    """None for a legacy client that has not said `initialize`."""
    fleets: Fleets = ctx.lifespan_context
    if is_modern(ctx.protocol_version):
        meta, scope = meta_of(params), scope_of(ctx)
        capabilities, info = meta.get(types.CLIENT_CAPABILITIES_META_KEY), meta.get(types.CLIENT_INFO_META_KEY)
        who = scope if ctx.request else None
        return await fleets.serving(Profile.of(ctx.protocol_version, capabilities, info), who), Caller(ctx, who, None)
    if session := ctx.session._connection.state.get(_KEY):
        return await session.join(fleets), Caller(ctx, session.client, session.client)
    return None
