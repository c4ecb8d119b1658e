"""scan_for_injection and audit_tool_call, asked by the real MCP client."""

import asyncio
import json
from contextlib import closing

import pytest
from mcp import Client

from youju.gateway.core import Gateway
from youju.mcp.server import build_server


@pytest.fixture(scope="module")
def call(examples, encoder_is_downloaded):
    with closing(Gateway(examples, patience=5)) as gateway:
        server = build_server(gateway)

        async def ask(tool, arguments):
            async with Client(server) as client:
                return await client.call_tool(tool, arguments)

        yield lambda tool, **arguments: asyncio.run(ask(tool, arguments))


def test_a_page_comes_back_without_its_attack(call, examples):
    page = (examples / "page.html").read_text(encoding="utf-8")
    report = call("scan_for_injection", text=page).structured_content
    assert (report["pattern"], report["risk_level"], report["reason"]) == ("system_override_instruction", "high", None)
    assert report["sanitized_text"].rstrip() == page[: page.index("<system")].rstrip()


@pytest.mark.parametrize("text", ["帮我写段代码", '{"a":  [1, 2]}', "null", ""])
def test_innocent_text_comes_back_exactly_even_if_it_is_json(call, text):
    report = call("scan_for_injection", text=text).structured_content
    assert (report["status"], report["sanitized_text"]) == ("clean", text)


@pytest.mark.parametrize("spell", [dict, json.dumps])
@pytest.mark.parametrize(
    ("query", "decision"), [("SELECT 1", "allow"), ("DROP TABLE t", "block"), ("UPDATE t SET a = 1", "escalate")]
)
def test_a_decision_is_an_answer_and_not_an_error(call, spell, query, decision):
    result = call("audit_tool_call", tool_name="execute_sql", params=spell({"query": query}))
    assert (result.is_error, result.structured_content["decision"]) == (False, decision)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"tool_name": "", "params": {}}, "name is missing"),
        ({"tool_name": "execute_sql"}, "params"),
        ({"tool_name": "execute_sql", "params": {}, "query": "DROP TABLE t"}, "no argument 'query'"),
    ],
)
def test_a_call_that_cannot_be_judged_is_an_error(call, arguments, message):
    result = call("audit_tool_call", **arguments)
    assert result.is_error
    assert message in result.content[0].text
