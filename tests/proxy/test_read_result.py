"""Paging between the real MCP client, which checks output schemas, and a real server."""

import json
import re
import sys
from pathlib import Path

import anyio
from relayed import plain, proxied, tool_names

SERVER = {"command": sys.executable, "args": [str(Path(__file__).with_name("records_server.py"))]}
RULES = [
    {"tools": ["list_*"], "budget": 2000},
    {"tools": ["count_asked"], "limit": {"param": "page_size", "value": 7}},
]


async def rest(client, result, key):
    receipt, offset = re.search(r'receipt="(\w+)", offset=(\d+)', result.content[0].text).groups()
    parts, offset = [], int(offset)
    while offset is not None:
        read = await client.call_tool("read_result", {"receipt": receipt, "offset": offset})
        assert sum(len(block.text) for block in read.content) <= 2000
        parts += read.structured_content[key]
        offset = read.structured_content["next_offset"]
    return parts


def test_a_servers_long_results_are_paged_within_their_schemas(tmp_path):
    async def run():
        async with proxied(tmp_path, {"court": SERVER}, config={"results": RULES}) as client:
            await client.list_tools()
            cases = await client.call_tool("list_cases", {})
            summary, body = (block.text for block in cases.content)
            assert "300 records in total" in summary
            assert '"filed" runs from 2000-03-01 to 2019-03-01' in summary
            assert len(summary + body) <= 2000 >= len(json.dumps(cases.structured_content))
            assert "300 records in total" in cases.structured_content["youju_note"]
            whole = cases.structured_content["result"] + await rest(client, cases, "records")
            assert [case["id"] for case in whole] == list(range(300))

            docket = await client.call_tool("list_docket", {})
            assert list(docket.structured_content) == ["cases"]
            assert len(docket.structured_content["cases"]) == 60

            names = await client.call_tool("list_names", {})
            whole = names.structured_content["result"] + await rest(client, names, "records")
            assert whole == [f"Company {number}" for number in range(400)]

            log = await client.call_tool("list_log", {})
            assert log.structured_content["result"] == log.content[1].text
            whole = log.content[1].text.partition("[youju:cut page]")[0] + "".join(await rest(client, log, "text"))
            assert whole == "".join(f"Line {number} of the log\n" for number in range(400))

            pushed = await client.call_tool("count_asked", {})
            assert pushed.structured_content["result"] == list(range(7))
            assert "7 is not the total" in pushed.content[-1].text

            unknown = await client.call_tool("read_result", {"receipt": "r0"})
            assert unknown.is_error
            assert "no result with the receipt 'r0'" in unknown.content[0].text

    anyio.run(run)


def test_it_is_not_offered_where_nothing_is_paged(tmp_path):
    async def run():
        async with proxied(tmp_path, {"a": plain("a", "echo")}) as client:
            assert "read_result" not in {tool.name for tool in (await client.list_tools()).tools}
            assert "echo" in await tool_names(client)

    anyio.run(run)
