import json

import pytest


@pytest.fixture
def audit(youju, examples):
    return lambda *arguments, **options: youju("audit", "--config-dir", examples, *arguments, **options)


@pytest.mark.parametrize(
    ("query", "status", "label"),
    [
        ("SELECT deleted_at FROM t", 0, "allow: "),
        ("DROP TABLE t", 1, "block[forbidden_keywords]: query contains forbidden keyword: DROP\n  = help: "),
        ("UPDATE t SET a = NULL", 1, "escalate[sql.every_row]: "),
    ],
)
def test_only_an_allowed_call_exits_with_zero(audit, query, status, label):
    params = json.dumps({"query": query})
    outcome = audit("execute_sql", params)
    assert (outcome.status, outcome.out[: len(label)]) == (status, label)
    waived = audit("execute_sql", "-", "--json", "--exit-zero", stdin=params.encode("utf-16"))
    assert (waived.status, json.loads(waived.out)["allowed"]) == (0, status == 0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "either a call or --batch"),
        (["a", "--batch", "-"], "either a call or --batch"),
        (["a", "{query: 1}"], "not JSON"),
        (["a", "[1]"], "must be an object"),
        (["a", '{"q": 1, "q": 2}'], "`q` is given twice"),
        (["a", "[" * 100_000], "nested too deeply"),
        (["a", '{"q": "\udcff"}'], "not text in this locale"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_bad_input_says_why(audit, arguments, message):
    outcome = audit(*arguments, "--exit-zero")
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err


def test_a_broken_policy_allows_nothing(youju, config_dir):
    (config_dir / "config.yaml").write_text("tool_audit:\n  whitelst: []", encoding="utf-8")
    outcome = youju("audit", "a", "--exit-zero")
    assert (outcome.status, outcome.out) == (2, "")
    assert "config.yaml:2: unknown key `whitelst`" in outcome.err


def test_a_tools_name_cannot_steer_the_terminal(audit):
    assert "\\x1b[2J is not on the whitelist" in audit("\x1b[2J").out


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_a_batch_as_people_save_it(audit, examples, encoding):
    text = (examples / "calls.jsonl").read_text(encoding="utf-8").replace("\n", "\r\n\r\n")
    outcome = audit("--batch", "-", stdin=text.encode(encoding))
    assert (outcome.status, [row["decision"] for row in outcome.rows]) == (1, ["allow", "escalate", "block", "allow"])


TWICE = '{"tool_name": "execute_sql", "params": {"query": "DROP TABLE t", "query": "SELECT 1"}}'


def test_a_bad_row_gets_an_error_and_the_rest_go_on(audit):
    rows = ['{"id": 1, "tool_name": "get_a"}', TWICE, '{"id": 3, "tool_name": "get_a", "params": "{\\"a\\": 1}"}']
    outcome = audit("--batch", "-", stdin="\n".join(rows))
    missing, twice, good = outcome.rows
    assert (outcome.status, missing["id"], good["id"], good["allowed"]) == (2, 1, 3, True)
    assert missing["error"].startswith("line 1: `params` is missing")
    assert twice["error"].startswith("line 2: `query` is given twice")


@pytest.mark.parametrize("batch", [TWICE, f"[{TWICE}]"])
def test_a_repeated_key_is_refused_in_every_form_of_batch(audit, batch):
    outcome = audit("--batch", "-", stdin=batch, together=True)
    assert outcome.status == 2
    assert "given twice" in outcome.out


def test_tool_definitions_add_their_schemas(audit, tmp_path):
    tools = tmp_path / "tools.json"
    tools.write_text(json.dumps([{"name": "get_order", "inputSchema": {"required": ["id"]}}]), encoding="utf-8")
    assert audit("get_order", '{"id": 1}', "--tools", tools).status == 0
    assert audit("get_order", "{}", "--tools", tools).out.startswith("block[schema]")
    assert "does not define get_user" in audit("get_user", "{}", "--tools", tools).err
