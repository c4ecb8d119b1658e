"""HTTP and SSE, behind the proxy and in front of it."""

import json
import socket
from contextlib import asynccontextmanager
from typing import Annotated

import anyio
import pytest
import uvicorn
from mcp import Client, types
from mcp.client.sse import sse_client
from mcp.server import MCPServer
from mcp.server.mcpserver import Context, Elicit, Resolve
from mcp.shared.exceptions import MCPError
from pydantic import BaseModel
from relayed import gateway_for, plain, proxied, said, tool_names

from youju.mcp.proxy.relay import build_proxy
from youju.web.app import build_app

pytestmark = [pytest.mark.anyio, pytest.mark.filterwarnings("ignore::mcp.shared.exceptions.MCPDeprecationWarning")]


@pytest.fixture
def anyio_backend():
    return "asyncio"


class Name(BaseModel):
    name: str


def ask_name():
    return Elicit("Name?", Name)


async def elicit(context, params):
    return types.ElicitResult(action="accept", content={"name": "Ada"})


def greeter(*, modern_only=False):
    async def refuse_handshakes(ctx, call_next):
        if modern_only and ctx.method == "initialize":
            raise MCPError(types.UNSUPPORTED_PROTOCOL_VERSION, "Modern only")
        return await call_next(ctx)

    server = MCPServer("greeter", log_level=None)
    server.middleware.append(refuse_handshakes)

    @server.tool()
    def greet(who: Annotated[Name, Resolve(ask_name)]) -> str:
        return f"Hello, {who.name}"

    @server.tool()
    def repeat(times: int) -> str:
        return "x" * times

    @server.tool()
    async def change(ctx: Context) -> str:
        await ctx.notify_tools_changed()
        return "changed"

    return server


@asynccontextmanager
async def served(server, port=0):
    with socket.create_server(("127.0.0.1", port)) as listener:
        web = uvicorn.Server(
            uvicorn.Config(build_app(server, "127.0.0.1"), log_config=None, timeout_graceful_shutdown=0)
        )
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(web.serve, [listener])
            try:
                yield f"http://127.0.0.1:{listener.getsockname()[1]}"
            finally:
                web.should_exit = True


@pytest.mark.parametrize("mode", ["legacy", "auto"])
@pytest.mark.parametrize(("path", "modern_only"), [("/mcp", False), ("/mcp", True), ("/sse", False)])
async def test_a_remote_upstream_can_ask_a_client_of_either_era(tmp_path, mode, path, modern_only):
    async with (
        served(greeter(modern_only=modern_only)) as url,
        proxied(tmp_path, {"g": {"url": url + path}}, mode=mode, elicitation_callback=elicit) as client,
    ):
        assert await tool_names(client) == {"greet", "repeat", "change"}
        assert (await client.call_tool("greet")).structured_content == {"result": "Hello, Ada"}


async def test_a_modern_upstreams_change_reaches_a_legacy_client(tmp_path):
    news, inbox = anyio.create_memory_object_stream(20)
    async with (
        news,
        inbox,
        served(greeter(modern_only=True)) as url,
        proxied(tmp_path, {"g": {"url": f"{url}/mcp"}}, message_handler=news.send) as client,
    ):
        await said(client, "change")
        assert isinstance(await inbox.receive(), types.ToolListChangedNotification)


@pytest.mark.parametrize(("mode", "path"), [("legacy", "/mcp"), ("auto", "/mcp"), ("legacy", "/sse")])
async def test_an_oversized_remote_answer_fails_its_call_alone(tmp_path, mode, path):
    async with (
        served(greeter()) as url,
        proxied(tmp_path, {"g": {"url": url + path, "max_message_mb": 0.1}}, mode=mode) as client,
    ):
        assert "gave no answer" in await said(client, "repeat", {"times": 200_000})
        assert await said(client, "repeat", {"times": 2}) == "xx"


async def test_clients_of_one_proxy_keep_their_own_capabilities_and_roots(tmp_path):
    def with_root(uri):
        async def roots(context):
            return types.ListRootsResult(roots=[types.Root(uri=uri)])

        return {"mode": "legacy", "list_roots_callback": roots}

    with gateway_for(tmp_path, {"a": plain("a")}) as gateway:
        async with (
            served(build_proxy(gateway)) as url,
            Client(f"{url}/mcp", **with_root("file:///one")) as one,
            Client(f"{url}/mcp", **with_root("file:///two")) as two,
            Client(f"{url}/mcp") as modern,
            Client(sse_client(f"{url}/sse"), mode="legacy") as old,
        ):
            assert "file:///one" in await said(one, "ask", {"method": "roots/list"})
            assert "file:///two" in await said(two, "ask", {"method": "roots/list"})
            seen = [json.loads(await said(client, "hello")) for client in (one, two, modern, old)]
    assert [list(each["capabilities"]) for each in seen] == [["roots"], ["roots"], [], []]
    assert seen[0]["pid"] != seen[1]["pid"]


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_a_remote_upstream_is_found_again_after_it_restarts(tmp_path, mode):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    async with proxied(tmp_path, {"g": {"url": f"http://127.0.0.1:{port}/mcp", "type": "http"}}, mode=mode) as client:
        for life in (1, 2):
            assert "the server g" in await said(client, "repeat", {"times": 0})
            async with served(greeter(), port):
                while (await client.call_tool("repeat", {"times": life})).is_error:
                    await anyio.sleep(0.3)
                assert await said(client, "repeat", {"times": 3}) == "xxx"
