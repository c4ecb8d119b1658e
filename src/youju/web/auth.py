"""Who is calling, by bearer token, and what their role lets them do."""

import hashlib
import hmac
from collections.abc import Awaitable, Callable, Sequence

from fastapi import HTTPException, Request
from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken

from youju.config.server import Role, TokenConfig


class Caller(AuthenticatedUser):
    """The SDK ties a session, on either transport, to the user of this type that began it."""

    def __init__(self, name: str, role: Role) -> None:
        super().__init__(AccessToken(token="", client_id=name, scopes=[role]))
        self.name = name
        self.role = role


class Tokens:
    """With none configured, everyone is the agent `nameless`."""

    def __init__(self, tokens: Sequence[TokenConfig], nameless: str) -> None:
        self._callers = [(_digest(each.token), Caller(each.name, each.role)) for each in tokens]
        self._nameless = None if tokens else Caller(nameless, "agent")

    def caller(self, authorization: str) -> Caller | None:
        scheme, _, token = authorization.partition(" ")
        if self._nameless or scheme.lower() != "bearer":
            return self._nameless
        # Digests are all of one length, and every one is compared, so the time taken tells nothing.
        given = _digest(token.strip())
        matches = [caller for digest, caller in self._callers if hmac.compare_digest(digest, given)]
        return matches[0] if matches else None


def require(role: Role) -> Callable[[Request], Awaitable[Caller]]:
    """A dependency that gives the caller. A reviewer may do all that an agent may."""

    async def caller_in_role(request: Request) -> Caller:
        caller: Caller = request.scope["user"]
        if role == "reviewer" and caller.role != "reviewer":
            raise HTTPException(403, "This needs a reviewer's token: one with `role: reviewer` under server.tokens.")
        return caller

    return caller_in_role


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()
