import sys
from pathlib import Path

import pytest

from tests.relayed import proxied

SERVER = {"command": sys.executable, "args": [str(Path(__file__).with_name("empty_server.py"))], "timeout": 2}


@pytest.mark.anyio
async def test_a_real_client_is_told_what_each_reply_establishes(tmp_path):
    """The client holds every success to its output schema."""
    async with proxied(tmp_path, {"courts": SERVER}, config={"results": [{"tools": "get_*"}]}) as client:
        await client.list_tools()

        async def ask(tool):
            result = await client.call_tool(tool, {"company": "Acme Ltd"})
            return result, "\n".join(getattr(block, "text", "") for block in result.content)

        for tool in ("get_list", "get_nothing", "get_screening"):
            result, text = await ask(tool)
            assert not result.is_error
            assert f'Checked and empty: {tool} of courts, asked (with company="Acme Ltd")' in text
        assert "safe" not in text
        assert "judgement or advice is not a finding" in text
        assert set(result.structured_content) == {"company", "records", "verdict"}

        result, _ = await ask("get_list")
        assert result.structured_content["result"] == []
        assert result.structured_content["youju_note"].startswith("Checked and empty")

        assert (await ask("get_logo"))[1] == ""
        for tool in ("get_error", "get_late"):
            result, text = await ask(tool)
            assert result.is_error
            assert "not an empty" in text
