"""Whole calls against a whole policy, through the Python door."""

import socket
from types import MappingProxyType

import pytest

from youju import InputError, Youju

POLICY = """
tool_audit:
  whitelist:
    - name: "open_note"
      allowed_params: ["path", "encoding"]
    - name: "run_sql"
      allowed_params: ["query"]
      max_query_length: 80
      forbidden_keywords: ["DROP", "TRUNCATE", "DELETE"]
    - {name: report, params: {query: {sql: {dialect: PostgreSQL, allow: [read]}}}}
    - {name: bash, params: {command: {shell: {allow: [ls, git status]}}}}
    - {name: read, params: {options.path: {path: {roots: [data]}}}}
    - {name: fetch, params: {url: {url: {hosts: [docs.example.com]}}}}
    - name: pay
      effect: write
      approval: required
      idempotency_key: request_id
      schema: {properties: {amount: {type: number, maximum: 100}}}
    - {name: "get_*"}
"""
CALLS = [
    ("open_note", {"path": "a.md"}, "allow", "whitelist"),
    ("open_note", {"path": "a.md", "mode": "w"}, "block", "allowed_params"),
    ("Open_Note", {}, "block", "whitelist"),
    ("get_order", None, "allow", "whitelist"),
    ("forget_order", {}, "block", "whitelist"),
    ("run_sql", {"query": "SELECT deleted_at FROM t WHERE note = 'drop'"}, "allow", "whitelist"),
    ("run_sql", {"query": "ALTER TABLE members DROP COLUMN nickname;"}, "block", "forbidden_keywords"),
    ("run_sql", {"query": "UPDATE members SET nickname = NULL;"}, "escalate", "sql.every_row"),
    ("run_sql", {"query": "UPDATE members SET nickname = NULL WHERE id = 4"}, "allow", "whitelist"),
    ("run_sql", {"query": "SELECT " + "1, " * 30 + "1"}, "block", "max_query_length"),
    ("run_sql", {"query": ("SELECT 1", "DROP TABLE t")}, "block", "forbidden_keywords"),
    ("run_sql", {"query": b"DROP TABLE t"}, "block", "forbidden_keywords"),
    ("run_sql", {"query": object()}, "block", "not_json"),
    ("report", {"query": "SELECT 1"}, "allow", "whitelist"),
    ("report", {"Query": "INSERT INTO t VALUES (1)"}, "block", "sql.action"),
    ("report", {"query": {"text": "SELECT 1"}}, "block", "not_text"),
    ("bash", {"command": "git status && ls"}, "allow", "whitelist"),
    ("bash", {"command": ["git", "push"]}, "block", "shell.program"),
    ("read", {"options": {"path": ["a", "b/../c"]}}, "allow", "whitelist"),
    ("read", {"options": MappingProxyType({"path": ["a", "../c"]})}, "block", "path.outside"),
    ("fetch", {"url": "https://docs.example.com/a"}, "allow", "whitelist"),
    ("fetch", {"url": "https://docs.example.com.other.example/"}, "block", "url.host"),
    ("pay", {"amount": 100, "request_id": "r1"}, "escalate", "approval"),
    ("pay", {"amount": 100}, "block", "idempotency_key"),
    ("pay", {"amount": 101, "request_id": "r1"}, "block", "schema"),
    ("pay", {"amount": float("nan"), "request_id": "r1"}, "block", "schema"),
]


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("policy")
    (folder / "config.yaml").write_text(POLICY, encoding="utf-8")
    return Youju(folder).audit_tool_call


@pytest.mark.parametrize(("tool", "params", "decision", "rule"), CALLS)
def test_a_decision_names_its_rule_and_a_way_forward(audit, tool, params, decision, rule):
    report = audit(tool, params)
    assert (report.decision, report.rule, report.allowed) == (decision, rule, decision == "allow")
    assert report.reason
    assert bool(report.suggestion) is not report.allowed


def test_no_whitelist_allows_all_and_an_empty_one_nothing(config_dir):
    assert Youju().audit_tool_call("sql", {"query": "DROP TABLE t", "db": object()}).rule == "no_policy"
    (config_dir / "config.yaml").write_text("tool_audit: {whitelist: []}", encoding="utf-8")
    assert Youju().audit_tool_call("sql").decision == "block"


def test_arguments_that_nest_without_end_are_blocked(audit):
    params = {}
    params["again"] = params
    assert audit("get_order", params).rule == "not_json"


def test_the_tools_own_schema_holds_too(audit):
    schema = {"required": ["id"], "properties": {"id": {"type": "int"}, "note": {"type": "string"}}}
    assert audit("get_order", {"id": 4, "note": None}, schema=schema).allowed
    report = audit("get_order", {"id": "4"}, schema=schema)
    assert (report.rule, report.param) == ("schema", "id")


@pytest.mark.parametrize("keyword", ["$ref", "$dynamicRef"])
def test_a_remote_reference_is_never_fetched(audit, keyword):
    with socket.create_server(("127.0.0.1", 0)) as server:
        remote = {keyword: f"http://127.0.0.1:{server.getsockname()[1]}/id.json"}
        schema = {"properties": {"id": remote, "count": {"type": "integer"}}}
        assert audit("get_order", {"id": 4, "count": 1}, schema=schema).allowed
        assert not audit("get_order", {"count": "one"}, schema=schema).allowed
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(("tool", "params", "schema"), [(" ", {}, None), ("a", "{}", None), ("a", {}, "{}")])
def test_what_is_no_call_is_an_error(audit, tool, params, schema):
    with pytest.raises(InputError):
        audit(tool, params, schema=schema)
