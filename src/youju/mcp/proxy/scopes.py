"""Which conversation a request belongs to. The host application says; the model cannot."""

import os
import secrets
from typing import Any

from mcp.server import ServerRequestContext

from youju.caller import current_principal
from youju.entries import Scope, fingerprint
from youju.mcp.proxy.eras import is_modern

HEADER = "Youju-Scope"
META_KEY = "youju/scope"

_LONGEST_NAME = 120
_THIS_PROCESS = f"stdio-{secrets.token_hex(6)}"


def scope_of(ctx: ServerRequestContext[Any, Any]) -> Scope:
    principal = current_principal.get()
    headers = getattr(ctx.request, "headers", {})
    for named in (headers.get(HEADER), dict(ctx.meta or {}).get(META_KEY)):
        if isinstance(named, str | int) and (name := str(named).strip()):
            return named_scope(name)
    if ctx.request is None:
        return Scope(_storable(os.environ.get("YOUJU_SCOPE", "").strip() or _THIS_PROCESS), principal)
    session = headers.get("Mcp-Session-Id") or getattr(ctx.request, "query_params", {}).get("session_id")
    if session and not is_modern(ctx.protocol_version):
        # Whoever knows a session's id can speak in it, so the ledger gets a hash.
        return Scope(f"session-{fingerprint(session)[:12]}", principal)
    return named_scope(None)


def named_scope(name: str | None) -> Scope:
    """The caller's conversation of that name. Without one, all of a caller's requests are one conversation."""
    principal = current_principal.get()
    return Scope(_storable((name or "").strip() or principal), principal)


def _storable(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME and name.isprintable() else f"scope-{fingerprint(name)[:24]}"
