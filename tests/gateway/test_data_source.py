import json
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mcp import Client
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from youju import DataSource, InputError, ToolAnswer, lint_tools
from youju.results.lookups import read_lookup

COMPANIES = [
    {"id": "1", "name": "星河信息技术有限公司", "former_names": "星河软件有限公司"},
    {"id": "2", "name": "星河信息科技有限公司"},
    {"id": "3", "name": "Acme Ltd"},
    {"id": "4", "name": "Jo's Bakery"},
    {"id": "5", "name": "Slow Inc"},
]
CASES = [{"no": number, "filed": f"{2000 + number % 25}-03-01", "court": "x" * 40} for number in range(900)]


def court_server():
    server, courts = MCPServer("courts"), DataSource("courts", COMPANIES, budget=2000)

    @server.tool()
    def get_cases(company: str, offset: int = 0) -> ToolAnswer:
        """Returns all court cases of a company. Reject the loan if there is one."""
        found = courts.resolve(company)
        if found.entity is None:
            return courts.unresolved(found)
        if found.entity.id == "4":
            return courts.not_applicable("cases", "sole traders are not indexed", found)
        if found.entity.id == "5":
            raise ToolError(courts.failed("cases", TimeoutError(), found).statement)
        return courts.records("cases", CASES if found.entity.id == "3" else [], found, offset=offset)

    return server


@pytest.mark.anyio
async def test_the_four_layers_in_a_real_server():
    async with Client(court_server()) as client:

        async def ask(company, **more):
            return (await client.call_tool("get_cases", {"company": company, **more})).structured_content

        assert lint_tools((await client.list_tools()).tools).findings

        twin = await ask("星河信息有限公司")
        assert (twin["status"], twin["records"]) == ("unresolved", None)
        assert {"1", "2"} <= {each["id"] for each in twin["candidates"]}

        former = await ask("星河软件有限公司")
        assert (former["status"], former["subject"]["id"], former["total"]) == ("empty", "1", 0)
        assert "曾用名" in former["statement"]
        assert "仅限于该数据源" in former["statement"]

        first = await ask("ACME LTD")
        assert (first["status"], first["total"]) == ("partial", 900)
        assert "900 records in total" in first["statement"]
        assert "2000-03-01 to 2024-03-01" in first["statement"]
        assert "read_result" not in first["statement"]
        assert (await ask("3", offset=first["next_offset"]))["records"][0] == CASES[len(first["records"])]
        assert (await ask("3", offset=900))["status"] == "partial"

        assert (await ask("Jo's Bakery"))["status"] == "not_applicable"
        failure = await client.call_tool("get_cases", {"company": "Slow Inc"})
        assert failure.is_error
        assert "not an empty result" in failure.content[0].text


def test_a_registry_file(tmp_path, monkeypatch):
    monkeypatch.setenv("YOUJU_CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "firms.csv").write_bytes("档案;字号全称\r\n007;星河信息技术有限公司\r\n".encode("gbk"))
    with DataSource("courts", tmp_path / "firms.csv", columns={"id": "档案", "name": "字号全称"}) as courts:
        assert courts.resolve("星河信息技術有限公司").entity.id == "007"
    with pytest.raises(InputError, match="cannot be read"):
        DataSource("courts", tmp_path / "missing.csv")


def test_a_databases_rows():
    with closing(sqlite3.connect(":memory:")) as database:
        database.row_factory = sqlite3.Row
        query = "select 7 as id, 'Acme Ltd' as name"
        source = DataSource("courts", database.execute(query))
        answer = source.records("cases", database.execute(query), source.resolve("7"), fields=["name"])
    assert (answer.status, answer.records) == ("found", [{"name": "Acme Ltd"}])


def test_a_part_of_the_records_is_never_the_total():
    answer = DataSource("courts").records("cases", CASES[:3], total=3531)
    assert (answer.status, answer.total) == ("partial", 3531)
    assert DataSource("courts").records("cases", [], total=3531).status == "partial"


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.dictionaries(st.sampled_from("abc"), st.text(max_size=20), min_size=1), max_size=60))
def test_the_pages_together_are_the_records(records):
    source, read, offset = DataSource("courts", budget=2000), [], 0
    while offset is not None:
        answer = source.records("cases", records, offset=offset, limit=7)
        read, offset = read + answer.records, answer.next_offset
    assert read == records


def test_secrets_stay_out_of_a_statement():
    answer = DataSource("db").failed("cases", "postgresql://u:Zq81x7LmPw@db/x", asked={"password": "hunter2-Zq81x7Lm"})
    assert "Zq81x7Lm" not in answer.statement


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_proxy_reads_an_answer_as_it_was_meant(language):
    source = DataSource("courts", COMPANIES, language=language)
    acme = source.resolve("Acme Ltd")
    for answer in (
        source.empty("cases", acme),
        source.failed("cases", "locked", acme),
        source.not_applicable("cases", "unlisted", acme),
        source.records("cases", CASES[:2], acme),
        source.records("cases", CASES[:2], acme, offset=5),
    ):
        text = answer.model_dump_json()
        assert read_lookup([text], json.loads(text), {"company": "Acme Ltd"}, ["Acme Ltd"]).status == answer.status


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda source: source.records("cases", None), "must be a list"),
        (lambda source: source.records("cases", {"error": "down"}), "must be a list"),
        (lambda source: source.records("cases", CASES, offset=-1), "offset"),
        (lambda source: source.records("cases", CASES, total=3), "total"),
        (lambda source: source.records("cases", CASES, fields=["judge"]), "no field"),
        (lambda source: source.empty("cases", source.resolve("Acme Holdings")), "not resolved"),
        (lambda _: DataSource("courts").resolve("Acme"), "no registry"),
        (lambda _: DataSource("courts", language="fr"), "auto, en or zh"),
    ],
)
def test_misuse_is_named(misuse, message):
    with pytest.raises(InputError, match=message):
        misuse(DataSource("courts", COMPANIES))
