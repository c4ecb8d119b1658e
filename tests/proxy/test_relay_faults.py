"""Upstreams that die, hang, babble or say too much, and the settings that describe them."""

import json
import os
import socket
import subprocess
import sys

import anyio
import pytest
from pydantic import ValidationError
from relayed import PLAIN_SERVER, gateway_for, heard, plain, proxied, said

from youju.config.upstreams import UpstreamConfig
from youju.errors import ConfigError

pytestmark = [pytest.mark.anyio, pytest.mark.filterwarnings("ignore::mcp.shared.exceptions.MCPDeprecationWarning")]


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.mark.parametrize(
    ("tool", "cause", "is_restarted"),
    [
        ("die", "exited with status 7", True),
        ("hang", "timed out", True),
        ("wait", "timed out", False),
        ("huge", "over the limit of 1 MB", False),
        ("garbled", "not valid JSON-RPC", False),
    ],
)
async def test_a_lost_call_is_explained_and_sent_once(tmp_path, tool, cause, is_restarted):
    log = tmp_path / "heard"
    upstream = plain("a", timeout=1, max_message_mb=1, env={"HEARD": str(log)})
    async with proxied(tmp_path, {"a": upstream}) as client:
        before = json.loads(await said(client, "hello"))["pid"]
        result = await client.call_tool(tool)
        assert result.is_error
        assert cause in result.content[0].text
        assert (json.loads(await said(client, "hello"))["pid"] != before) == is_restarted
    assert [call["name"] for call in heard(log, "tools/call")] == ["hello", tool, "hello"]


async def test_a_waiting_upstream_holds_up_no_other(tmp_path):
    async with proxied(tmp_path, {"a": plain("a"), "b": plain("b")}) as client, anyio.create_task_group() as tasks:
        tasks.start_soon(client.call_tool, "a__wait")
        assert await said(client, "b__junk") == "b:junk"
        tasks.cancel_scope.cancel()


async def test_a_server_that_cannot_start_is_tried_ever_more_slowly(tmp_path):
    starts = tmp_path / "starts"
    crash = {"command": sys.executable, "args": ["-Sc", f"open({str(starts)!r}, 'a').write('x'); raise SystemExit(3)"]}
    async with proxied(tmp_path, {"a": crash}) as client:
        for number in range(10):
            assert "is down (it exited with status 3)" in await said(client, "echo", {"n": number})
    assert len(starts.read_text()) < 8


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_command_gets_the_environment_and_ends_with_the_proxy(tmp_path, config_dir, is_killed):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        # The child holds a connection, which closes when it ends. It would outstay the end of its input.
        held = f"import socket, runpy; s = socket.create_connection({listener.getsockname()})"
        child = [sys.executable, "-Sc", f"{held}; runpy.run_path({PLAIN_SERVER!r})", "a"]
        with subprocess.Popen(
            [sys.executable, "-m", "youju", "proxy", "--", *child],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=tmp_path,
            env={**os.environ, "COLOR": "teal", "LINGER": "90"},
        ) as proxy:
            hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
            for method, params in [("initialize", hello), ("tools/call", {"name": "hello"})]:
                proxy.stdin.write(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode())
                proxy.stdin.write(b"\n")
                proxy.stdin.flush()
                answer = json.loads(proxy.stdout.readline())
            seen = json.loads(answer["result"]["content"][0]["text"])
            assert seen == {**hello, "pid": seen["pid"], "cwd": str(tmp_path), "color": "teal"}
            if is_killed:
                proxy.kill()
        with listener.accept()[0] as connection:
            connection.settimeout(20)
            assert connection.recv(1) == b""


def test_a_proxy_with_nothing_behind_it_says_so(youju):
    assert "upstreams" in youju("proxy").err
    assert "no such program" in youju("proxy", "--", "no-such-server").err


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ({"url": "http://localhost/mcp", "type": "streamableHttp", "autoApprove": ["x"]}, {"type": "http"}),
        ({"serverUrl": "http://localhost/sse", "transportType": "SSE", "timeout": 60}, {"type": "sse", "timeout": 60}),
        ({"command": "x", "timeout": 60000, "isActive": False}, {"timeout": 60, "disabled": True}),
        ({"command": "x", "args": ["-p", 80], "env": {"ON": True}}, {"args": ("-p", "80"), "env": {"ON": "true"}}),
    ],
)
def test_entries_are_read_as_clients_write_them(entry, expected):
    assert UpstreamConfig.model_validate(entry).model_dump(include=set(expected)) == expected


@pytest.mark.parametrize(
    "entry", [{}, {"command": "x", "url": "http://localhost"}, {"url": "localhost"}, {"command": "x", "type": "sse"}]
)
def test_an_entry_needs_one_way_in(entry):
    with pytest.raises(ValidationError):
        UpstreamConfig.model_validate(entry)


async def test_one_servers_invalid_tool_does_not_spoil_the_list(tmp_path):
    async with proxied(tmp_path, {"a": plain("a"), "sloppy": plain("sloppy")}) as client:
        names = {tool.name for tool in (await client.list_tools()).tools}
    assert {"a__echo", "sloppy__echo"} <= names
    assert "shapeless" not in names


async def test_a_server_that_never_starts_holds_up_no_other(tmp_path):
    mute = {"command": sys.executable, "args": ["-Sc", "import sys; sys.stdin.read()"], "timeout": 1}
    async with proxied(tmp_path, {"mute": mute, "a": plain("a")}) as client:
        assert await said(client, "junk") == "a:junk"


async def test_an_abandoned_question_stops_no_later_clock(tmp_path):
    async with proxied(tmp_path, {"a": plain("a", timeout=0.5)}, mode="auto") as client:
        asked = await client.session.call_tool("ask", {"method": "roots/list"}, allow_input_required=True)
        assert asked.input_requests
        assert "timed out" in await said(client, "wait")


def test_a_proxy_does_not_start_behind_itself(youju, config_dir, monkeypatch):
    config_dir.mkdir(exist_ok=True)
    with gateway_for(config_dir, {"youju": {"command": "youju", "args": ["proxy"]}}):
        monkeypatch.setenv("YOUJU_BEHIND_PROXY", str(config_dir.resolve()))
    assert "this same proxy" in youju("proxy").err


@pytest.mark.parametrize("key", ["enabled", "isActive"])
def test_a_clients_switch_is_read_from_the_config_file(tmp_path, key):
    with gateway_for(tmp_path, {"on": plain("a", **{key: True}), "off": plain("b", **{key: False})}) as gateway:
        assert {name: each.disabled for name, each in gateway.config.upstreams.items()} == {"on": False, "off": True}
    with pytest.raises(ConfigError, match=f"`{key}`, which should be true or false"):
        gateway_for(tmp_path, {"a": plain("a", **{key: "perhaps"})})
