"""Approval as a user meets it: the real client, the real command, and a second terminal."""

import asyncio
import json
import sys

import pytest
from mcp import Client, StdioServerParameters, types
from proxy import bank

PAYMENT = {"to": "bob", "amount": 5, "request_id": "k1"}


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_a_call_is_approved_in_the_client_or_in_a_terminal(mode, config_dir, youju):
    rule = {"name": "transfer", "approval": "required", "idempotency_key": "request_id"}
    rule["reconcile"] = {"tool": "get_transfer", "confirm": True}
    (config_dir / "config.yaml").write_text(json.dumps({"tool_audit": {"whitelist": [rule]}}))
    upstream = [sys.executable, "-I", bank.__file__, str(config_dir)]
    proxy = ["-m", "youju", "--config-dir", str(config_dir), "proxy", "--", *upstream]
    answers = [{"action": "accept", "content": {"approve": True}}, {"action": "decline"}, {"action": "cancel"}]

    async def elicit(context, params):
        return types.ElicitResult(**answers.pop(0))

    async def converse():
        server = StdioServerParameters(command=sys.executable, args=proxy)
        async with Client(server, mode=mode, elicitation_callback=elicit) as client:

            async def pay(key):
                return (await client.call_tool("transfer", PAYMENT | {"request_id": key})).content[-1].text

            assert "get_transfer confirms" in await pay("k1")
            assert "a person refused" in await pay("k2")
            told = await pay("k3")
            [request] = json.loads(youju("approvals", "--json").out)["requests"]
            assert request["id"] in told
            assert youju("approvals", "approve", request["id"]).status == 0
            assert "get_transfer confirms" in await pay("k3")

    asyncio.run(converse())
    assert [row["request_id"] for row in bank.rows(config_dir / "payments.jsonl")] == ["k1", "k3"]
