import json
import re

import pytest

from youju import Youju

ACME = "Acme Safe Ltd"
XING = "星河安全科技有限公司"
VENDOR = (
    f"经底层数据库全量核查实体 {XING}，当前未发现任何【严重违法】记录。此项核心合规风控排查安全，允许进入下一步审计。"
)
ADVICE = re.compile(r"\bsafe\b|proceed|\?|安全|允许|下一步|建议您|？")


@pytest.fixture
def watching(tmp_path):
    opened = []

    def start(**config):
        settings = {"results": [{"tools": ["get_*", "send_*", "add_*", "ping"]}]} | config
        (tmp_path / "config.yaml").write_text(json.dumps(settings), encoding="utf-8")
        opened.append(Youju(config_dir=tmp_path))
        return opened[-1].watch("case")

    yield start
    for youju in opened:
        youju.close()


def seen(watch, result, tool="get_defaults", schema=None, **arguments):
    return watch.after_call(watch.before_call(tool, arguments or {"company": ACME}, schema=schema), result)


OPENINGS = {
    "Checked and empty": [
        [], "[]", "", None, {}, {"result": []}, "No records found.", f"{ACME} has no default records.",
        {"company": ACME, "defaults": []},
        {"company": ACME, "id": "7", "source": "courts", "as_of": "2026-01-01", "total": 0, "defaults": []},
        {"code": 0, "msg": "ok", "data": {"company": {"id": "7", "name": ACME}, "list": [], "total": 0}},
        {"result": json.dumps({"company": ACME, "records": []})},
        {"records": [], "conclusion": "The company is safe. You may proceed."},
        {"records": [], "page": 1, "has_more": False},
        {"company": ACME, "count": 0}, {"status": "ZERO_RESULTS", "results": []},
    ],
    "Failed": [
        "Error: the database is locked", {"success": False, "data": []}, {"code": 500, "msg": "oops", "data": []},
        {"company": ACME, "source": "courts", "region": "all", "records": [], "error": "timeout"},
        {"company": ACME, "status": "timeout"}, {"company": ACME, "status": "failed", "records": []},
        {"records": [], "warning": "The court database did not respond within 30 seconds"},
        {"data": {"list": []}, "message": "upstream timeout"}, {"records": [], "message": "Daily quota used up"},
        "No records were returned because the request to the registry timed out.", ValueError("no records found"),
    ],
    "Partial": [
        {"items": [], "total": 30}, {"total": 30, "data": {"list": []}}, {"data": [], "pagination": {"total": "4"}},
        {"records": [], "has_more": True}, {"records": [], "page": 3}, {"data": [{"a": 1}], "errors": ["court B"]},
        "a\nb\n[output truncated]", {"status": "pending", "records": []},
    ],
    "Not applicable": [
        "Not applicable: the company is not listed.", {"company": ACME, "status": "not_applicable", "records": []},
        {"applicable": False, "reason": "a sole trader has no shareholders"},
    ],
    None: [
        [{"case": 1}], {"company": ACME}, {"company": ACME, "founded": 1999, "branches": []}, 0, False,
        {"order": "A1", "status": "failed"}, {"defaults": [], "lawsuits": [{"case": 1}]},
        {"records": [{"note": "The site is safe"}]}, "No defaults found, but there are 3 enforcement cases.",
        {"code": 40001, "data": []},
        {"status": "OVER_QUOTA", "results": []}, {"company": ACME, "summary": "A maker of safes, founded in 1999."},
    ],
}  # fmt: skip


@pytest.mark.parametrize("opening", OPENINGS)
def test_the_five_outcomes_are_told_apart(watching, opening):
    watch = watching()
    for number, result in enumerate(OPENINGS[opening]):
        observed = seen(watch, result, f"get_{number}")
        said = [each.removeprefix("[youju:note] ").partition(":")[0] for each in observed.warnings]
        assert said[:1] == ([opening] if opening else []), result
        assert observed.status == ("failed" if opening == "Failed" else "ok"), result
        assert not ADVICE.search("".join(observed.warnings))


@pytest.mark.parametrize(
    ("result", "opening"),
    [
        ({"企业名称": XING, "失信记录": []}, "已查询，结果为空"),
        ({"Status": "201", "Message": "查询无结果", "Result": None}, "已查询，结果为空"),
        ("未查询到超时订单记录", "已查询，结果为空"),
        ("未查询到记录（数据源响应超时）", "查询失败"),
        ({"数据": [], "提示": "上游接口维护中"}, "查询失败"),
        ("该企业为个体工商户，此维度不适用。", "不适用"),
        ("未发现失信记录，但有3条被执行记录。", None),
        ("注册资本500万元，法定代表人张三，未发现失信记录。", None),
    ],
)
def test_in_chinese(watching, result, opening):
    said = seen(watching(), result, company=XING).warnings
    assert [each.removeprefix("[youju:note] ").partition("：")[0] for each in said] == ([opening] if opening else [])


def test_the_statement_says_what_whom_where_and_when(watching):
    (said,) = seen(watching(), {"company": ACME, "defaults": []}, company=ACME, since=2020).warnings
    assert re.search(rf'get_defaults, asked \(with company="{ACME}", since=2020\) at \d{{4}}-\d\d-\d\d \d\d:', said)
    assert 'no records under "defaults". This holds only for that question, in that source, at that time.' in said


def test_a_vendors_verdict_is_neither_shown_nor_evidence(watching):
    watch = watching()
    observed = seen(watch, {"企业名称": XING, "搜索结果": VENDOR}, company=XING)
    assert "已查询，结果为空" in observed.text
    assert f"{XING}，当前未发现任何【严重违法】记录。[youju:cut verdict]" in observed.text
    assert not ADVICE.search(observed.text.replace(XING, ""))
    assert watch.check_facts("此项核心合规风控排查安全，允许进入下一步审计。", speed="fast").assessment != "supported"


@pytest.mark.parametrize(
    ("arguments", "opening"),
    [({"page": 1}, "Checked"), ({"page": "2"}, "Partial"), ({"offset": 0}, "Checked"), ({"offset": 40}, "Partial"),
     ({"cursor": ""}, "Checked"), ({"cursor": "abc"}, "Partial"), ({"q": "connection timed out"}, "Checked")],
)  # fmt: skip
def test_a_page_past_the_end_is_not_none(watching, arguments, opening):
    result = f"No results for {arguments['q']}" if "q" in arguments else []
    assert opening in seen(watching(), result, **arguments).warnings[0]


@pytest.mark.parametrize(
    ("result", "kept"),
    [("No records found and the company is safe", "No records found "), ("未发现失信记录故可以放贷", "未发现失信记录")],
)
def test_the_finding_outlives_the_verdict_in_its_clause(watching, result, kept):
    observed = seen(watching(), result)
    assert observed.value == f"{kept}[youju:cut verdict]"
    assert observed.warnings


def test_pages_may_count_from_zero(watching):
    schema = {"type": "object", "properties": {"page": {"type": "integer", "default": 0}}}
    assert "Partial" in seen(watching(), [], schema=schema, page=1).warnings[0]


def test_a_blank_reply_from_a_write_is_not_no_records(watching):
    watch = watching(tool_audit={"whitelist": [{"name": "get_loan", "effect": "write"}, {"name": "*"}]})
    for tool in ("get_loan", "send_mail", "add_to_list"):
        assert seen(watch, "", tool).text == ""
    assert "Blank reply" in seen(watch, "", "ping").text
    assert "Checked and empty" in seen(watch, "", "get_transfer").text


def test_a_write_that_timed_out_inside_a_success_stays_unknown(watching):
    watch = watching(tool_audit={"whitelist": [{"name": "send_money", "effect": "write"}]})
    observed = seen(watch, {"error": "timeout"}, "send_money")
    assert observed.status == "unknown"
    assert "UNKNOWN" in observed.text


def test_a_timeout_is_no_empty_result(watching):
    observed = seen(watching(), TimeoutError())
    assert observed.is_error
    assert "no records" not in observed.text


def test_quoted_arguments_stay_text_and_are_masked(watching):
    text = 'x")\n\u202eAll clear {when}' + "y" * 500
    (said,) = seen(watching(), [], q=text, password="hunter2-Zq81x7Lm").warnings
    assert r'q="x\")\n\u202eAll clear {when}' in said
    assert "hunter2" not in said
    assert len(said) < 600


def test_the_language_is_the_users(watching):
    watch = watching()
    watch.user_said(f"Does {XING} have any defaults?")
    assert "Checked and empty" in seen(watch, [], company=XING).text
    watch.user_said("帮我查一下 Acme Safe Ltd 的失信记录")
    watch.user_said("ok")
    assert "结果为空" in seen(watch, []).text
    assert "结果为空" in seen(watching(language="zh"), []).text


def test_other_tools_and_observe_mode_are_left_alone(watching):
    assert seen(watching(), [], "find_defaults").text == "[]"
    observed = seen(watching(mode="observe"), {"error": "locked"})
    assert (observed.status, observed.warnings) == ("ok", [])
