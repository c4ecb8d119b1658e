"""A proxy in this process, in front of real child processes."""

import json
import sys
from contextlib import asynccontextmanager, closing
from pathlib import Path

import anyio
from mcp import Client
from mcp.client._memory import InMemoryTransport

from youju.gateway.core import Gateway
from youju.mcp.proxy.relay import build_proxy

PLAIN_SERVER = str(Path(__file__).parent / "proxy" / "plain_server.py")
OWN_TOOLS = {"check_facts", "list_sources", "check_trajectory", "check_claims", "scan_for_injection", "audit_tool_call"}


def plain(label, *tools, **settings):
    return {"command": sys.executable, "args": ["-S", PLAIN_SERVER, label, *tools], **settings}


def gateway_for(folder, upstreams, **config):
    (folder / "config.yaml").write_text(json.dumps({"upstreams": upstreams, **config}), encoding="utf-8")
    return closing(Gateway(folder))


@asynccontextmanager
async def proxied(folder, upstreams, *, config=None, mode="legacy", **options):
    with gateway_for(folder, upstreams, **config or {}) as gateway, anyio.fail_after(30):
        async with Client(InMemoryTransport(build_proxy(gateway)), mode=mode, cache=None, **options) as client:
            yield client


async def said(client, tool, arguments=None, **options):
    return (await client.call_tool(tool, arguments or {}, **options)).content[0].text


async def tool_names(client):
    return {tool.name for tool in (await client.list_tools()).tools} - OWN_TOOLS - {"read_result"}


def heard(path, method):
    messages = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [message.get("params") for message in messages if message.get("method") == method]
