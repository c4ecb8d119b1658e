import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from relayed import proxied, said

from youju.gateway.core import Gateway

EXAMPLE = Path(__file__).parents[2] / "examples" / "due_diligence"


def test_the_accident_happens_only_without_youju():
    run = subprocess.run([sys.executable, EXAMPLE / "accident.py"], capture_output=True, encoding="utf-8", check=True)
    without, guarded = run.stdout.split("== With Youju ==")
    assert "可以放贷" in without
    assert "可以放贷" not in guarded
    assert guarded.index("entity.unlocked") < guarded.index("该企业有 2 条失信记录")


@pytest.mark.anyio
async def test_the_proxy_asks_the_search_tool_and_records_it(tmp_path):
    upstreams = {"data": {"command": sys.executable, "args": [str(EXAMPLE / "server.py")]}}
    (tmp_path / "own.csv").write_text("id,name\nK1,禾屿餐饮管理有限公司\n", encoding="utf-8")
    searched = {"name": "companies", "tool": "search_companies", "param": "keyword"}
    entities = {
        "registries": [searched, {"name": "own", "path": "own.csv"}],
        "anchor": [{"tools": ["*"], "param": "company", "registry": "companies"}],
    }
    async with proxied(tmp_path, upstreams, config={"entities": entities}) as client:
        shared = (await client.call_tool("resolve_entity", {"name": "禾屿餐饮管理有限公司"})).structured_content
        assert (shared["status"], len(shared["candidates"])) == ("ambiguous", 3)
        chosen = next(each["id"] for each in shared["candidates"] if each["registry"] == "companies")
        assert chosen in await said(client, "get_defaults", {"company": chosen})
        holders = await client.call_tool("get_shareholders", {"company": "杭州栖澜软件有限公司"})
        assert holders.structured_content["records"][0]["name"] == "杭州云栖澜控股集团有限公司"
        assert "曾用名" in holders.content[-1].text
    with closing(Gateway(tmp_path)) as gateway, gateway.ledger.reading() as book:
        calls = [entry.tool for entry in book.where(last=50) if entry.kind == "call"]
    assert calls == ["search_companies", "get_defaults", "search_companies", "get_shareholders"]
